/* SPDX-License-Identifier: MIT */

#include "vk_gpu_av_meta.h"

#include "vk_command_buffer.h"
#include "vk_shader_module.h"

bool
vk_gpu_av_meta_init(struct vk_gpu_av_device *av, struct vk_gpu_av_meta *meta, nir_shader *nir)
{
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
