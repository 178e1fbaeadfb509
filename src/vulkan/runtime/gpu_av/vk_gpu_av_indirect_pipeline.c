/* SPDX-License-Identifier: MIT */

/* The pipeline that checks indirect arguments.  It is made with the device, since
 * making it may wait for a queue, which recording a command must not do.
 */

#include "vk_gpu_av_indirect.h"
#include "vk_shader_module.h"

static bool
create_table(struct vk_gpu_av_device *av)
{
   /* No shader of the application's has this key. */
   struct gpu_av_site_table *table = gpu_av_site_table_create(NULL, 0);
   struct gpu_av_site error = { .facts = { .kind = GPU_AV_SITE_RULE } };
   struct gpu_av_site legal = { .facts = { .kind = GPU_AV_SITE_RULE,
                                           .excuse = GPU_AV_EXCUSE_BUFFER_ACCESS_2 } };

   av->indirect.table = table;
   return table && gpu_av_site_table_add(table, &error) == GPU_AV_INDIRECT_ERROR &&
          gpu_av_site_table_add(table, &legal) == GPU_AV_INDIRECT_LEGAL;
}

static bool
create_pipeline(struct vk_gpu_av_device *av)
{
   VkDevice device = vk_device_to_handle(av->vk);
   const VkPipelineLayoutCreateInfo layout_info = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .pushConstantRangeCount = 1,
      .pPushConstantRanges =
         &(VkPushConstantRange){ VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(uint64_t) },
   };
   VkPipelineLayout layout;
   if (av->next->CreatePipelineLayout(device, &layout_info, NULL, &layout) != VK_SUCCESS)
      return false;
   av->indirect.layout = layout;

   /* Not every driver looks for NIR in the stage's pNext chain. */
   nir_shader *nir = nir_gpu_av_build_indirect(av->indirect.table);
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
   const VkResult result = av->next->CreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL,
                                                            &av->indirect.pipeline);
   ralloc_free(nir);
   return result == VK_SUCCESS;
}

const char *
vk_gpu_av_indirect_init(struct vk_gpu_av_device *av)
{
   if (!gpu_av_check_enabled(&av->options, GPU_AV_INDIRECT_ARGS))
      return NULL;
   if (!av->driver->dispatch)
      return "the driver cannot run the shader that checks arguments";
   return create_table(av) && create_pipeline(av) ? NULL : "out of memory";
}

void
vk_gpu_av_indirect_finish(struct vk_gpu_av_device *av)
{
   av->next->DestroyPipeline(vk_device_to_handle(av->vk), av->indirect.pipeline, NULL);
   av->next->DestroyPipelineLayout(vk_device_to_handle(av->vk), av->indirect.layout, NULL);
   ralloc_free(av->indirect.table);
}
