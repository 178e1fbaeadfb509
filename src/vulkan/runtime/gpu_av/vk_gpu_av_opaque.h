/* SPDX-License-Identifier: MIT */

#ifndef VK_GPU_AV_OPAQUE_H
#define VK_GPU_AV_OPAQUE_H

/* The host's side of gpu_av_opaque.h. */

#include "vk_gpu_av_commands.h"

/** The checks that read the table. */
#define VK_GPU_AV_OPAQUE_CHECKS                                                                    \
   (BITFIELD_BIT(GPU_AV_DESCRIPTOR_INVALID) | BITFIELD_BIT(GPU_AV_DESCRIPTOR_MISMATCH) |           \
    BITFIELD_BIT(GPU_AV_BUFFER_BOUNDS))

/** Returns false without memory. */
bool vk_gpu_av_opaque_init(struct vk_gpu_av_device *av);

/** A descriptor that the driver has just made. */
struct vk_gpu_av_made {
   const void *bytes;
   size_t size;
   VkDescriptorType type;
   /** The view or image that it refers to, and a view's sampler.  Either may be NULL. */
   struct vk_object_base *object, *sampler;
   /** Or else its part of a buffer, and a texel buffer's format.  A null one has no address. */
   VkDeviceAddressRangeKHR range;
   VkFormat format;
};

void vk_gpu_av_add_opaque(struct vk_gpu_av_device *av, const struct vk_gpu_av_made *made);

/** For a resource that has died, and whose range is removed.  Needs the device's lock. */
void vk_gpu_av_release_opaque_entries(struct vk_gpu_av_resource *resource);

/* vk_gpu_av_descriptor_buffers.c */

/** The size of a binding's descriptors, or 0 if they cannot be judged.  It is the info's ith. */
uint32_t vk_gpu_av_opaque_stride(const struct vk_gpu_av_device *av,
                                 const VkDescriptorSetLayoutCreateInfo *info, uint32_t i);

/** What gpu_av_binding::first is for a binding of an opaque layout. */
uint32_t vk_gpu_av_opaque_place(const struct vk_gpu_av_device *av, VkDescriptorSetLayout layout,
                                const struct vk_gpu_av_binding *binding);

/** Returns the address of a struct gpu_av_set for the next command's set, which has this layout. */
uint64_t vk_gpu_av_opaque_set(struct vk_gpu_av_recording *recording, struct vk_gpu_av_bound *bound,
                              uint32_t index, const struct vk_gpu_av_set_layout *layout);

/* vk_gpu_av_descriptor_heaps.c */

/** Binds what a secondary command buffer inherits. */
void vk_gpu_av_inherit_heaps(struct vk_gpu_av_command_buffer *cmd,
                             const VkCommandBufferInheritanceInfo *info);

/** Returns the address of a struct gpu_av_heaps for the next command. */
uint64_t vk_gpu_av_bound_heaps(struct vk_gpu_av_command_buffer *cmd);

#endif
