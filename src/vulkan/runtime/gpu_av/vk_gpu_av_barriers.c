/* SPDX-License-Identifier: MIT */

/* What barriers order, and what their layout transitions discard. */

#include "vk_gpu_av_contents.h"

static void
note_barrier(struct vk_gpu_av_device *av, VkCommandBuffer handle, uint32_t global, uint32_t buffers,
             uint32_t images)
{
   vk_gpu_av_order_hazards(vk_gpu_av_recording_into(av, handle),
                           BITFIELD_BIT(GPU_AV_AFTER_READ) |
                              (global || buffers ? BITFIELD_BIT(GPU_AV_AFTER_BUFFER_WRITE) : 0) |
                              (global || images ? BITFIELD_BIT(GPU_AV_AFTER_IMAGE_WRITE) : 0));
}

static void
note_transition(VkCommandBuffer handle, VkImage image, const VkImageSubresourceRange *range,
                VkImageLayout from, VkImageLayout to)
{
   if (from == VK_IMAGE_LAYOUT_UNDEFINED && to != from)
      vk_gpu_av_discard_layers(handle, image, range, GPU_AV_LOST_IN_TRANSITION);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_contents_CmdPipelineBarrier(VkCommandBuffer handle, VkPipelineStageFlags source,
                                      VkPipelineStageFlags destination, VkDependencyFlags flags,
                                      uint32_t global_count, const VkMemoryBarrier *globals,
                                      uint32_t buffer_count, const VkBufferMemoryBarrier *buffers,
                                      uint32_t image_count, const VkImageMemoryBarrier *images)
{
   VK_GPU_AV_FROM(handle);
   av->next->CmdPipelineBarrier(handle, source, destination, flags, global_count, globals,
                                buffer_count, buffers, image_count, images);

   note_barrier(av, handle, global_count, buffer_count, image_count);
   for (uint32_t i = 0; i < image_count; i++) {
      note_transition(handle, images[i].image, &images[i].subresourceRange, images[i].oldLayout,
                      images[i].newLayout);
   }
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_contents_CmdPipelineBarrier2(VkCommandBuffer handle, const VkDependencyInfo *info)
{
   VK_GPU_AV_FROM(handle);
   av->next->CmdPipelineBarrier2(handle, info);

   /* The chain may have barriers on ranges of memory. */
   note_barrier(av, handle, info->memoryBarrierCount || info->pNext, info->bufferMemoryBarrierCount,
                info->imageMemoryBarrierCount);
   for (uint32_t i = 0; i < info->imageMemoryBarrierCount; i++) {
      const VkImageMemoryBarrier2 *barrier = &info->pImageMemoryBarriers[i];
      note_transition(handle, barrier->image, &barrier->subresourceRange, barrier->oldLayout,
                      barrier->newLayout);
   }
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_contents_CmdWaitEvents(VkCommandBuffer handle, uint32_t count, const VkEvent *events,
                                 VkPipelineStageFlags source, VkPipelineStageFlags destination,
                                 uint32_t global_count, const VkMemoryBarrier *globals,
                                 uint32_t buffer_count, const VkBufferMemoryBarrier *buffers,
                                 uint32_t image_count, const VkImageMemoryBarrier *images)
{
   VK_GPU_AV_FROM(handle);
   vk_gpu_av_order_all(vk_gpu_av_recording_into(av, handle));
   av->next->CmdWaitEvents(handle, count, events, source, destination, global_count, globals,
                           buffer_count, buffers, image_count, images);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_contents_CmdWaitEvents2(VkCommandBuffer handle, uint32_t count, const VkEvent *events,
                                  const VkDependencyInfo *infos)
{
   VK_GPU_AV_FROM(handle);
   vk_gpu_av_order_all(vk_gpu_av_recording_into(av, handle));
   av->next->CmdWaitEvents2(handle, count, events, infos);
}
