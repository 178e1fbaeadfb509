/* SPDX-License-Identifier: MIT */

#ifndef VK_GPU_AV_PROGRESS_H
#define VK_GPU_AV_PROGRESS_H

#include "vk_gpu_av_recording.h"

/**
 * The last command that began on a queue.  It outlives its recording, since the
 * kernel signals a submission that hung and fails only a later one.
 */
struct vk_gpu_av_progress {
   /** NULL if there is none. */
   const char *name;
   uint32_t index;
   struct vk_gpu_av_object *command_buffer, *program;
};

/** Call after adding a command to the recording, and before the driver records it. */
void vk_gpu_av_mark_progress(struct vk_gpu_av_recording *recording, VkCommandBuffer handle);

/** Returns false, and changes nothing, if none of the recording's commands has begun. */
bool vk_gpu_av_progress_update(struct vk_gpu_av_progress *progress,
                               const struct vk_gpu_av_recording *recording);

/** Warns that the device is lost. */
void vk_gpu_av_progress_report(const struct vk_gpu_av_progress *progress);

void vk_gpu_av_progress_finish(struct vk_gpu_av_progress *progress);

#endif
