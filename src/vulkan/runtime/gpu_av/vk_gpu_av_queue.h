/* SPDX-License-Identifier: MIT */

#ifndef VK_GPU_AV_QUEUE_H
#define VK_GPU_AV_QUEUE_H

#include "vk_gpu_av_device.h"

/** Returns false without memory.  vk_gpu_av_queues_finish() must be called either way. */
bool vk_gpu_av_queues_init(struct vk_gpu_av_device *av);
void vk_gpu_av_queues_finish(struct vk_gpu_av_device *av);

/** Reports what every submission has found, finished or not.  No lock may be held. */
void vk_gpu_av_report_so_far(struct vk_gpu_av_device *av);

/** The session's drain callback.  data is the struct vk_gpu_av_device. */
bool vk_gpu_av_drain(void *data, enum gpu_av_drain why);

/** What is submitted from now on is in the next frame. */
void vk_gpu_av_end_frame(struct vk_gpu_av_device *av);

#endif
