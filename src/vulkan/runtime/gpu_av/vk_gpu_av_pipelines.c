/* SPDX-License-Identifier: MIT */

/* Makes a program of each pipeline. */

#include "vk_gpu_av_programs.h"
#include "vk_pipeline_cache.h"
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

      vk_gpu_av_program_add_layouts(program, library->layout.sets);
      util_dynarray_foreach(&library->stages, struct vk_gpu_av_stage, stage)
         vk_gpu_av_program_add_stage(program, stage);
   }
   return program;
}

/* Returns false if the stage names no code. */
static bool
find_source(const VkPipelineShaderStageCreateInfo *info, struct vk_gpu_av_source *source)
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
      .create_info = info,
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
      if (!find_source(info, &source))
         continue;

      vk_gpu_av_program_add_shader(program, &source,
                                   name     ? name->pObjectName
                                   : module ? module->base.object_name
                                            : NULL,
                                   pipeline_next, info->pNext);
   }
}

/* Returns the stages for the driver, or the application's own if none is instrumented. */
static const VkPipelineShaderStageCreateInfo *
chain_stages(struct vk_gpu_av_program *program, void *mem_ctx,
             const VkPipelineShaderStageCreateInfo *stages, uint32_t count)
{
   if (!program || !program->stages.size || !count)
      return stages;

   VkPipelineShaderStageCreateInfo *copies =
      ralloc_memdup(mem_ctx, stages, count * sizeof(*stages));
   VkShaderGpuAvCreateInfoMESA *links = ralloc_array(mem_ctx, VkShaderGpuAvCreateInfoMESA, count);
   if (!copies || !links) {
      vk_gpu_av_out_of_memory(program->object.device, VK_OBJECT_TYPE_PIPELINE);
      return stages;
   }

   for (uint32_t i = 0; i < count; i++)
      copies[i].pNext = vk_gpu_av_program_chain(program, &stages[i], &links[i]);
   return copies;
}

/* Each of these three takes a copy of the create info, and makes it the driver's. */

static struct vk_gpu_av_program *
compute_program(struct vk_gpu_av_device *av, void *mem_ctx, VkComputePipelineCreateInfo *info)
{
   struct vk_gpu_av_program *program =
      create_program(av, vk_compute_pipeline_create_flags(info), info->layout, NULL);
   add_stages(av, program, info->pNext, &info->stage, 1);
   info->stage = *chain_stages(program, mem_ctx, &info->stage, 1);
   return program;
}

static struct vk_gpu_av_program *
ray_tracing_program(struct vk_gpu_av_device *av, void *mem_ctx,
                    VkRayTracingPipelineCreateInfoKHR *info)
{
   struct vk_gpu_av_program *program =
      create_program(av, vk_rt_pipeline_create_flags(info), info->layout, info->pLibraryInfo);
   add_stages(av, program, info->pNext, info->pStages, info->stageCount);
   info->pStages = chain_stages(program, mem_ctx, info->pStages, info->stageCount);
   return program;
}

/* What lies outside the parts that a call creates may be garbage. */
static struct vk_gpu_av_program *
graphics_program(struct vk_gpu_av_device *av, void *mem_ctx, VkGraphicsPipelineCreateInfo *info)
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
   for (uint32_t i = 0; program && i < stage_count; i++)
      program->has_task_stage |= info->pStages[i].stage == VK_SHADER_STAGE_TASK_BIT_EXT;
   add_stages(av, program, info->pNext, info->pStages, stage_count);
   info->pStages = chain_stages(program, mem_ctx, info->pStages, stage_count);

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

/* Pipelines are created one by one, since one may need compiling where the next is in the
 * cache.  Returns whether to go on with the next.
 */
static bool
created(struct vk_gpu_av_program *program, VkPipelineCache cache, VkPipeline pipeline,
        VkPipelineCreateFlags2 flags, VkResult result, VkResult *overall)
{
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

#define CREATE_EACH(Info, make_program, get_flags, create, ...)                                    \
   VK_GPU_AV_FROM(device);                                                                         \
   VkResult overall = VK_SUCCESS;                                                                  \
   for (uint32_t i = 0; i < count; i++)                                                            \
      pipelines[i] = VK_NULL_HANDLE;                                                               \
   for (uint32_t i = 0; i < count; i++) {                                                          \
      void *mem_ctx = ralloc_context(NULL);                                                        \
      Info info = infos[i];                                                                        \
      struct vk_pipeline_cache stand_in;                                                           \
      struct vk_gpu_av_program *program = mem_ctx ? make_program(av, mem_ctx, &info) : NULL;       \
      VkPipelineCache given = vk_gpu_av_program_load_tables(program, cache, &stand_in);            \
      const VkResult result =                                                                      \
         av->next->create(__VA_ARGS__, given, 1, &info, allocator, &pipelines[i]);                 \
      ralloc_free(mem_ctx);                                                                        \
      if (!created(program, cache, pipelines[i], get_flags(&infos[i]), result, &overall))          \
         break;                                                                                    \
   }                                                                                               \
   return overall

VKAPI_ATTR VkResult VKAPI_CALL
vk_gpu_av_CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                 const VkComputePipelineCreateInfo *infos,
                                 const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
   CREATE_EACH(VkComputePipelineCreateInfo, compute_program, vk_compute_pipeline_create_flags,
               CreateComputePipelines, device);
}

VKAPI_ATTR VkResult VKAPI_CALL
vk_gpu_av_CreateGraphicsPipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                  const VkGraphicsPipelineCreateInfo *infos,
                                  const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
   CREATE_EACH(VkGraphicsPipelineCreateInfo, graphics_program, vk_graphics_pipeline_create_flags,
               CreateGraphicsPipelines, device);
}

VKAPI_ATTR VkResult VKAPI_CALL
vk_gpu_av_CreateRayTracingPipelinesKHR(VkDevice device, VkDeferredOperationKHR operation,
                                       VkPipelineCache cache, uint32_t count,
                                       const VkRayTracingPipelineCreateInfoKHR *infos,
                                       const VkAllocationCallbacks *allocator,
                                       VkPipeline *pipelines)
{
   CREATE_EACH(VkRayTracingPipelineCreateInfoKHR, ray_tracing_program, vk_rt_pipeline_create_flags,
               CreateRayTracingPipelinesKHR, device, operation);
}

VK_GPU_AV_DEFINE_DESTROY(vk_gpu_av, DestroyPipeline, VkPipeline, vk_gpu_av_release)
