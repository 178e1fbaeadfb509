/* SPDX-License-Identifier: MIT */

#include "vk_gpu_av_meta.h"

#include "vk_command_buffer.h"
#include "vk_command_pool.h"
#include "vk_physical_device.h"
#include "vk_shader_module.h"

#define MAX_QUEUE_FAMILIES 32

static uint32_t
find_compute_families(struct vk_physical_device *physical)
{
   VkQueueFamilyProperties2 families[MAX_QUEUE_FAMILIES];
   uint32_t count = MAX_QUEUE_FAMILIES, mask = 0;

   for (uint32_t i = 0; i < count; i++)
      families[i] = (VkQueueFamilyProperties2){ VK_STRUCTURE_TYPE_QUEUE_FAMILY_PROPERTIES_2 };
   physical->dispatch_table.GetPhysicalDeviceQueueFamilyProperties2(
      vk_physical_device_to_handle(physical), &count, families);

   for (uint32_t i = 0; i < count; i++)
      mask |= families[i].queueFamilyProperties.queueFlags & VK_QUEUE_COMPUTE_BIT ? 1u << i : 0;
   return mask;
}

bool
vk_gpu_av_can_dispatch(const struct vk_gpu_av_device *av, VkCommandBuffer handle)
{
   return av->compute_families &
          BITFIELD_BIT(vk_command_buffer_from_handle(handle)->pool->queue_family_index);
}

bool
vk_gpu_av_meta_init(struct vk_gpu_av_device *av, struct vk_gpu_av_meta *meta, nir_shader *nir)
{
   av->compute_families = find_compute_families(av->vk->physical);

   VkDevice device = vk_device_to_handle(av->vk);
   const VkPipelineLayoutCreateInfo layout_info = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .pushConstantRangeCount = 1,
      .pPushConstantRanges =
         &(VkPushConstantRange){ VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(uint64_t) },
   };
   VkPipelineLayout layout;
   if (av->next->CreatePipelineLayout(device, &layout_info, NULL, &layout) != VK_SUCCESS) {
      ralloc_free(nir);
      return false;
   }
   meta->layout = layout;

   /* Not every driver looks for NIR in the stage's pNext chain. */
   const VkComputePipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {
         .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
         .stage = VK_SHADER_STAGE_COMPUTE_BIT,
         .module = vk_shader_module_handle_from_nir(nir),
         .pName = "main",
      },
      .layout = layout,
   };
   const VkResult result =
      av->next->CreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &meta->pipeline);
   ralloc_free(nir);
   return result == VK_SUCCESS;
}

void
vk_gpu_av_meta_finish(struct vk_gpu_av_device *av, struct vk_gpu_av_meta *meta)
{
   av->next->DestroyPipeline(vk_device_to_handle(av->vk), meta->pipeline, NULL);
   av->next->DestroyPipelineLayout(vk_device_to_handle(av->vk), meta->layout, NULL);
   ralloc_free(meta->table);
}

void
vk_gpu_av_meta_dispatch(const struct vk_gpu_av_device *av, const struct vk_gpu_av_meta *meta,
                        VkCommandBuffer handle, uint64_t record, uint32_t workgroups,
                        bool conditional)
{
   const struct vk_gpu_av_dispatch dispatch = { meta->pipeline, meta->layout, record, workgroups,
                                                conditional };
   av->driver->dispatch(vk_command_buffer_from_handle(handle), &dispatch);
}

void
vk_gpu_av_meta_barrier(const struct vk_gpu_av_device *av, VkCommandBuffer handle,
                       VkPipelineStageFlags2 stages, VkAccessFlags2 access)
{
   const VkMemoryBarrier2 barrier = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
      .srcStageMask = stages,
      .srcAccessMask = VK_ACCESS_2_SHADER_WRITE_BIT,
      .dstStageMask = stages,
      .dstAccessMask = access,
   };
   const VkDependencyInfo info = { .sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                   .memoryBarrierCount = 1,
                                   .pMemoryBarriers = &barrier };
   av->next->CmdPipelineBarrier2(handle, &info);
}
