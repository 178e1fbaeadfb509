/* SPDX-License-Identifier: MIT */

#ifndef VK_GPU_AV_QUEUE_H
#define VK_GPU_AV_QUEUE_H

#include "vk_gpu_av_device.h"

/** Returns false without memory.  vk_gpu_av_queues_finish() must be called either way. */
bool vk_gpu_av_queues_init(struct vk_gpu_av_device *av);
void vk_gpu_av_queues_finish(struct vk_gpu_av_device *av);

/** Reports on every submission that has finished.  Never waits for the device. */
void vk_gpu_av_poll(struct vk_gpu_av_device *av);

/** The session's drain callback.  data is the struct vk_gpu_av_device. */
void vk_gpu_av_drain(void *data, bool crashed);

void vk_gpu_av_wrap_queues(struct vk_device_dispatch_table *table);

#endif
