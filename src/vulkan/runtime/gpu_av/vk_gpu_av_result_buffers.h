/* SPDX-License-Identifier: MIT */

#ifndef VK_GPU_AV_RESULT_BUFFERS_H
#define VK_GPU_AV_RESULT_BUFFERS_H

/* A device's result buffers.  A recording is in one only while it runs, and shares it with the
 * others that do.  The queue lock must be held, except where it says otherwise.
 */

#include "vk_gpu_av_recording.h"

/** Counts one more execution as running, with the secondaries that it calls. */
void vk_gpu_av_start_execution(struct vk_gpu_av_recording *recording);

/** The opposite, once all has been reported. */
void vk_gpu_av_end_execution(struct vk_gpu_av_recording *recording);

/** Whether it, or a secondary that it calls, is running. */
bool vk_gpu_av_is_running(const struct vk_gpu_av_recording *recording);

/** Whether any shader has left a fault or a print. */
bool vk_gpu_av_has_results(const struct vk_gpu_av_device *av);

/** Whether there has been a fault since the next function was called.  Needs no lock. */
bool vk_gpu_av_has_unexplained_faults(struct vk_gpu_av_device *av);

/** Hands the faults so far to their recordings, which the caller must then have explain them. */
void vk_gpu_av_read_result_buffers(struct vk_gpu_av_device *av);

void vk_gpu_av_result_buffers_finish(struct vk_gpu_av_device *av);

#endif
