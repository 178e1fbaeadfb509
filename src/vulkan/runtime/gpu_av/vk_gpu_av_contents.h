/* SPDX-License-Identifier: MIT */

#ifndef VK_GPU_AV_CONTENTS_H
#define VK_GPU_AV_CONTENTS_H

/* The host's side of gpu_av_contents.h.
 *
 * A false finding is worse than a missed one.  So whatever may be written in a way that is not
 * followed counts as written, and any barrier of the right kind orders all that came before it.
 */

#include "vk_gpu_av_commands.h"

struct vk_image_view;

/* vk_gpu_av_cells.c.  The resource may be NULL in all of these. */

/** Call them once the resource is tracked.  A view's parent must be set. */
void vk_gpu_av_follow_memory(struct vk_gpu_av_resource *memory, const VkMemoryAllocateInfo *info);
void vk_gpu_av_follow_image(struct vk_gpu_av_resource *image, const VkImageCreateInfo *info);
void vk_gpu_av_follow_view(struct vk_gpu_av_resource *resource, const struct vk_image_view *view);

/** Call it once a buffer or an image is bound. */
void vk_gpu_av_follow_binding(struct vk_gpu_av_resource *resource,
                              struct vk_gpu_av_resource *memory, uint64_t offset);

/** Makes some of a buffer's bytes count as written from now on.  size may reach past its end. */
void vk_gpu_av_assume_written(struct vk_gpu_av_resource *buffer, uint64_t offset, uint64_t size);

/** Shaders no longer look at the contents of the image, through any view. */
void vk_gpu_av_stop_following(struct vk_gpu_av_resource *image);

/** For a resource that has died.  The device's lock must be held. */
void vk_gpu_av_release_contents(struct vk_gpu_av_resource *resource);

/** Removes the tags that have one of these serials.  It takes the device's lock. */
void vk_gpu_av_expire_tags(struct vk_gpu_av_device *av, uint32_t first, uint32_t count);

/* vk_gpu_av_pages.c */

bool vk_gpu_av_pages_init(struct vk_gpu_av_device *av);

/** The page table's entry for an address, or NULL without memory.  Needs the device's lock. */
uint64_t *vk_gpu_av_page_entry(struct vk_gpu_av_device *av, uint64_t address);

/* vk_gpu_av_order.c */

/** Returns false without memory. */
bool vk_gpu_av_order_init(struct vk_gpu_av_device *av);

/**
 * Returns the address of a struct gpu_av_order for the next command, or 0 without memory.
 * bound is NULL for a transfer.
 */
uint64_t vk_gpu_av_add_order(struct vk_gpu_av_command_buffer *cmd,
                             const struct vk_gpu_av_bound *bound, bool is_single_draw);

/** Notes a barrier for a set of enum gpu_av_hazard, or for all of them.  cmd may be NULL. */
void vk_gpu_av_order_hazards(struct vk_gpu_av_command_buffer *cmd, uint32_t hazards);
void vk_gpu_av_order_all(struct vk_gpu_av_command_buffer *cmd);

/** Numbers the commands of an execution that is about to start.  Needs the queue lock. */
void vk_gpu_av_assign_serials(struct vk_gpu_av_recording *recording);

/* vk_gpu_av_transfers.c */

/** Returns why the checks of contents cannot be had, or NULL. */
const char *vk_gpu_av_transfers_init(struct vk_gpu_av_device *av);

/** Records that some layers are written, or with a loss, that they become undefined. */
void vk_gpu_av_define_layers(VkCommandBuffer handle, VkImage image,
                             const VkImageSubresourceRange *range);
void vk_gpu_av_define_region(VkCommandBuffer handle, VkImage image,
                             const VkImageSubresourceLayers *layers);
void vk_gpu_av_discard_layers(VkCommandBuffer handle, VkImage image,
                              const VkImageSubresourceRange *range, enum gpu_av_loss loss);

/* vk_gpu_av_attachments.c.  Call these before the driver begins the pass. */

void vk_gpu_av_follow_render_pass(VkCommandBuffer handle, const VkRenderPassBeginInfo *info);
void vk_gpu_av_follow_rendering(VkCommandBuffer handle, const VkRenderingInfo *info);

#endif
