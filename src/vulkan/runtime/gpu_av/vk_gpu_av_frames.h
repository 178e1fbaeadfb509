/* SPDX-License-Identifier: MIT */

#ifndef VK_GPU_AV_FRAMES_H
#define VK_GPU_AV_FRAMES_H

#include "gpu_av/shader/gpu_av_finding.h"

struct vk_gpu_av_device;

/** The frame of work that is submitted now, if the device has frames.  Under the queue lock. */
struct gpu_av_number vk_gpu_av_current_frame(const struct vk_gpu_av_device *av);

/** Takes the pNext of a submission whose work has been added, and ends the frame if it says so. */
void vk_gpu_av_note_boundary(struct vk_gpu_av_device *av, const void *chain);

/** The same for a present. */
void vk_gpu_av_note_present(struct vk_gpu_av_device *av, const void *chain);

#endif
