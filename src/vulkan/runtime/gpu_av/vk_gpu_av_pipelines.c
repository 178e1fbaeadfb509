/* SPDX-License-Identifier: MIT */

/* Makes a program of each pipeline. */

#include "vk_gpu_av_programs.h"
#include "vk_shader_module.h"
#include "vk_util.h"

static struct vk_gpu_av_program *
create_program(struct vk_gpu_av_device *av, VkPipelineCreateFlags2 flags,
               VkPipelineLayout layout_handle, const VkPipelineLibraryCreateInfoKHR *libraries)
{
   struct vk_gpu_av_program *program = vk_gpu_av_program_create(av, VK_OBJECT_TYPE_PIPELINE);
   if (!program)
      return NULL;

   vk_gpu_av_program_set_flags(program, flags & VK_PIPELINE_CREATE_2_INDIRECT_BINDABLE_BIT_EXT,
                               flags & VK_PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT);
   program->skips_triangles = flags & VK_PIPELINE_CREATE_2_RAY_TRACING_SKIP_TRIANGLES_BIT_KHR;
   program->skips_boxes = flags & VK_PIPELINE_CREATE_2_RAY_TRACING_SKIP_AABBS_BIT_KHR;

   const struct vk_gpu_av_pipeline_layout *layout = vk_gpu_av_get(av, layout_handle);
   if (layout)
      vk_gpu_av_program_add_layouts(program, layout->sets);

   for (uint32_t i = 0; libraries && i < libraries->libraryCount; i++) {
      struct vk_gpu_av_program *library = vk_gpu_av_get(av, libraries->pLibraries[i]);
      if (!library) {
         program->incomplete = true;
         continue;
      }

      program->incomplete |= library->incomplete;
      program->vertex_excuse = MAX2(program->vertex_excuse, library->vertex_excuse);
      program->has_task_stage |= library->has_task_stage;
      if (library->vertex_input.present)
         program->vertex_input = library->vertex_input;

      if (library->stages.size && (flags & VK_PIPELINE_CREATE_2_INDIRECT_BINDABLE_BIT_EXT)) {
         gpu_av_report_notice(av->session,
                              "where device-generated commands bind a pipeline, nothing is "
                              "reported of the shaders in its libraries");
      }

      vk_gpu_av_program_add_layouts(program, library->layout.sets);
      util_dynarray_foreach(&library->stages, struct vk_gpu_av_stage, stage)
         vk_gpu_av_program_add_stage(program, stage);
   }
   return program;
}

bool
vk_gpu_av_stage_source(const VkPipelineShaderStageCreateInfo *info, struct vk_gpu_av_source *source)
{
   VK_FROM_HANDLE(vk_shader_module, module, info->module);
   const VkShaderModuleCreateInfo *code =
      vk_find_struct_const(info->pNext, SHADER_MODULE_CREATE_INFO);
   const VkPipelineShaderStageModuleIdentifierCreateInfoEXT *identifier =
      vk_find_struct_const(info->pNext, PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT);

   *source = (struct vk_gpu_av_source){
      .stage = vk_to_mesa_shader_stage(info->stage),
      .entry = info->pName,
      .specialization = info->pSpecializationInfo,
   };

   if (module) {
      source->code = module->data;
      source->size = module->size;
      source->hash = module->hash;
   } else if (code) {
      source->code = code->pCode;
      source->size = code->codeSize;
   } else if (identifier && identifier->identifierSize == sizeof(blake3_hash)) {
      /* The runtime's identifier is the module's hash. */
      source->hash = identifier->pIdentifier;
   }
   return source->code || source->hash;
}

/* Returns whether the pipeline is made of binaries, so that its modules are to be ignored. */
static bool
add_binaries(struct vk_gpu_av_device *av, struct vk_gpu_av_program *program,
             const void *pipeline_next)
{
   const VkPipelineBinaryInfoKHR *binaries =
      vk_find_struct_const(pipeline_next, PIPELINE_BINARY_INFO_KHR);
   if (!binaries || !binaries->binaryCount)
      return false;

   for (uint32_t i = 0; i < binaries->binaryCount; i++)
      vk_gpu_av_program_add_compiled(program, vk_gpu_av_get(av, binaries->pPipelineBinaries[i]));

   vk_gpu_av_program_add_vertex_robustness(program, pipeline_next);
   return true;
}

static void
add_stages(struct vk_gpu_av_device *av, struct vk_gpu_av_program *program,
           const void *pipeline_next, const VkPipelineShaderStageCreateInfo *stages, uint32_t count)
{
   if (!program || add_binaries(av, program, pipeline_next))
      return;

   for (const VkPipelineShaderStageCreateInfo *info = stages; info < stages + count; info++) {
      VK_FROM_HANDLE(vk_shader_module, module, info->module);
      const VkDebugUtilsObjectNameInfoEXT *name =
         vk_find_struct_const(info->pNext, DEBUG_UTILS_OBJECT_NAME_INFO_EXT);
      struct vk_gpu_av_source source;
      if (!vk_gpu_av_stage_source(info, &source))
         continue;

      vk_gpu_av_program_add_shader(program, &source,
                                   name     ? name->pObjectName
                                   : module ? module->base.object_name
                                            : NULL,
                                   pipeline_next, info->pNext);
   }
}

static struct vk_gpu_av_program *
compute_program(struct vk_gpu_av_device *av, const VkComputePipelineCreateInfo *info)
{
   struct vk_gpu_av_program *program =
      create_program(av, vk_compute_pipeline_create_flags(info), info->layout, NULL);
   add_stages(av, program, info->pNext, &info->stage, 1);
   return program;
}

static struct vk_gpu_av_program *
ray_tracing_program(struct vk_gpu_av_device *av, const VkRayTracingPipelineCreateInfoKHR *info)
{
   struct vk_gpu_av_program *program =
      create_program(av, vk_rt_pipeline_create_flags(info), info->layout, info->pLibraryInfo);
   add_stages(av, program, info->pNext, info->pStages, info->stageCount);
   return program;
}

/* What lies outside the parts that a call creates may be garbage. */
static struct vk_gpu_av_program *
graphics_program(struct vk_gpu_av_device *av, const VkGraphicsPipelineCreateInfo *info)
{
   const VkPipelineCreateFlags2 flags = vk_graphics_pipeline_create_flags(info);
   const VkPipelineLibraryCreateInfoKHR *libraries =
      vk_find_struct_const(info->pNext, PIPELINE_LIBRARY_CREATE_INFO_KHR);
   const VkGraphicsPipelineLibraryCreateInfoEXT *subset =
      vk_find_struct_const(info->pNext, GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);

   const bool is_whole =
      !(flags & VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR) && !(libraries && libraries->libraryCount);
   const VkGraphicsPipelineLibraryFlagsEXT parts = subset ? subset->flags : is_whole ? ~0u : 0;
   const bool has_shaders =
      parts & (VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
               VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT);
   const uint32_t stage_count = has_shaders ? info->stageCount : 0;

   struct vk_gpu_av_program *program =
      create_program(av, flags, has_shaders ? info->layout : VK_NULL_HANDLE, libraries);
   add_stages(av, program, info->pNext, info->pStages, stage_count);
   for (uint32_t i = 0; program && i < stage_count; i++)
      program->has_task_stage |= info->pStages[i].stage == VK_SHADER_STAGE_TASK_BIT_EXT;

   bool has_vertex_input =
      program && (parts & VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT);
   for (uint32_t i = 0; i < stage_count; i++)
      has_vertex_input &= info->pStages[i].stage != VK_SHADER_STAGE_MESH_BIT_EXT;

   if (has_vertex_input) {
      if (!is_whole)
         vk_gpu_av_program_add_vertex_robustness(program, info->pNext);
      vk_gpu_av_pipeline_vertex_input_init(&program->vertex_input, info);
   }
   return program;
}

/* Pipelines are created one by one, since two of a call may compile one shader
 * differently.  Returns whether to go on with the next.
 */
static bool
created(struct vk_gpu_av_program *program, VkPipelineCache cache, VkPipeline pipeline,
        VkPipelineCreateFlags2 flags, VkResult result, VkResult *overall)
{
   vk_gpu_av_compile_end();
   if (program && result < 0)
      gpu_av_report_failed_compile(program->object.device->session);
   vk_gpu_av_program_created(program, vk_gpu_av_base(pipeline));
   if (pipeline)
      vk_gpu_av_program_store_tables(program, cache);

   if (result < 0 ||
       (*overall >= 0 && result != VK_SUCCESS && *overall != VK_PIPELINE_COMPILE_REQUIRED))
      *overall = result;
   return pipeline || !(flags & VK_PIPELINE_CREATE_2_EARLY_RETURN_ON_FAILURE_BIT);
}

#define CREATE_EACH(make_program, get_flags, create, ...)                                          \
   VK_GPU_AV_FROM(device);                                                                         \
   VkResult overall = VK_SUCCESS;                                                                  \
   for (uint32_t i = 0; i < count; i++)                                                            \
      pipelines[i] = VK_NULL_HANDLE;                                                               \
   for (uint32_t i = 0; i < count; i++) {                                                          \
      struct vk_gpu_av_program *program = make_program(av, &infos[i]);                             \
      vk_gpu_av_program_load_tables(program, cache);                                               \
      vk_gpu_av_compile_begin(&program, 1);                                                        \
      const VkResult result =                                                                      \
         av->next->create(__VA_ARGS__, 1, &infos[i], allocator, &pipelines[i]);                    \
      if (!created(program, cache, pipelines[i], get_flags(&infos[i]), result, &overall))          \
         break;                                                                                    \
   }                                                                                               \
   return overall

static VKAPI_ATTR VkResult VKAPI_CALL
wrap_CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                            const VkComputePipelineCreateInfo *infos,
                            const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
   CREATE_EACH(compute_program, vk_compute_pipeline_create_flags, CreateComputePipelines, device,
               cache);
}

static VKAPI_ATTR VkResult VKAPI_CALL
wrap_CreateGraphicsPipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                             const VkGraphicsPipelineCreateInfo *infos,
                             const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
   CREATE_EACH(graphics_program, vk_graphics_pipeline_create_flags, CreateGraphicsPipelines, device,
               cache);
}

static VKAPI_ATTR VkResult VKAPI_CALL
wrap_CreateRayTracingPipelinesKHR(VkDevice device, VkDeferredOperationKHR operation,
                                  VkPipelineCache cache, uint32_t count,
                                  const VkRayTracingPipelineCreateInfoKHR *infos,
                                  const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
   CREATE_EACH(ray_tracing_program, vk_rt_pipeline_create_flags, CreateRayTracingPipelinesKHR,
               device, operation, cache);
}

VK_GPU_AV_DEFINE_DESTROY(DestroyPipeline, VkPipeline, vk_gpu_av_release)

void
vk_gpu_av_wrap_pipelines(struct vk_device_dispatch_table *table)
{
   VK_GPU_AV_WRAP(CreateComputePipelines);
   VK_GPU_AV_WRAP(CreateGraphicsPipelines);
   VK_GPU_AV_WRAP(CreateRayTracingPipelinesKHR);
   VK_GPU_AV_WRAP(DestroyPipeline);
}
