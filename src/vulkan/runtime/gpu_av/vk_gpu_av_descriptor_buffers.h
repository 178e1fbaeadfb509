/* SPDX-License-Identifier: MIT */

#ifndef VK_GPU_AV_DESCRIPTOR_BUFFERS_H
#define VK_GPU_AV_DESCRIPTOR_BUFFERS_H

/* The host's side of gpu_av_opaque.h. */

#include "vk_gpu_av_commands.h"

/** Returns false without memory. */
bool vk_gpu_av_descriptor_buffers_init(struct vk_gpu_av_device *av);

/** What gpu_av_binding::first is for a binding of an opaque layout. */
uint32_t vk_gpu_av_opaque_place(const struct vk_gpu_av_device *av, VkDescriptorSetLayout layout,
                                const struct vk_gpu_av_binding *binding);

/** Returns the address of a struct gpu_av_set for the next command's set, which has this layout. */
uint64_t vk_gpu_av_opaque_set(struct vk_gpu_av_recording *recording, struct vk_gpu_av_bound *bound,
                              uint32_t index, const struct vk_gpu_av_set_layout *layout);

#endif
