/* SPDX-License-Identifier: MIT */

/* Gathers what a program's shaders need in order to be instrumented and reported. */

#include "vk_gpu_av_programs.h"
#include "vk_physical_device.h"

#include "vk_nir_lower_descriptor_heaps.h"
#include "vk_util.h"

static void
finish_program(struct vk_gpu_av_object *object)
{
   struct vk_gpu_av_program *program = (struct vk_gpu_av_program *)object;

   util_dynarray_foreach(&program->stages, struct vk_gpu_av_stage, stage) {
      gpu_av_shader_unref(stage->shader);
      free(stage->name);
   }
   util_dynarray_fini(&program->stages);

   for (unsigned i = 0; i < GPU_AV_MAX_SETS; i++)
      vk_gpu_av_unref(program->layout.sets[i]);

   util_dynarray_foreach(&program->members, struct vk_gpu_av_program *, member)
      vk_gpu_av_unref(*member);
   util_dynarray_fini(&program->members);
   vk_gpu_av_unref(program->execution_set);
}

struct vk_gpu_av_program *
vk_gpu_av_program_create(struct vk_gpu_av_device *av, VkObjectType type)
{
   return vk_gpu_av_object_create(av, sizeof(struct vk_gpu_av_program), type, finish_program);
}

void
vk_gpu_av_program_set_flags(struct vk_gpu_av_program *program, bool indirect_bindable,
                            bool descriptor_heaps)
{
   program->is_bindable = indirect_bindable;
   program->uses_heaps = descriptor_heaps;
}

/* Without one, all is the device's default. */
static VkPipelineRobustnessCreateInfo
find_robustness(const void *pipeline_next, const void *stage_next)
{
   const VkPipelineRobustnessCreateInfo *info =
      vk_find_struct_const(stage_next, PIPELINE_ROBUSTNESS_CREATE_INFO);
   if (!info)
      info = vk_find_struct_const(pipeline_next, PIPELINE_ROBUSTNESS_CREATE_INFO);
   return info ? *info : (VkPipelineRobustnessCreateInfo){ 0 };
}

static enum gpu_av_excuse
buffer_excuse(const struct vk_features *features, VkPipelineRobustnessBufferBehavior behavior)
{
   if (behavior == VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED)
      return GPU_AV_EXCUSE_NONE;

   return behavior != VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DEVICE_DEFAULT ? GPU_AV_EXCUSE_PIPELINE
          : features->robustBufferAccess2 ? GPU_AV_EXCUSE_BUFFER_ACCESS_2
          : features->robustBufferAccess  ? GPU_AV_EXCUSE_BUFFER_ACCESS
                                          : GPU_AV_EXCUSE_NONE;
}

static enum gpu_av_excuse
image_excuse(const struct vk_features *features, VkPipelineRobustnessImageBehavior behavior)
{
   if (behavior == VK_PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_DISABLED)
      return GPU_AV_EXCUSE_NONE;

   return behavior != VK_PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_DEVICE_DEFAULT ? GPU_AV_EXCUSE_PIPELINE
          : features->robustImageAccess2 ? GPU_AV_EXCUSE_IMAGE_ACCESS_2
          : features->robustImageAccess  ? GPU_AV_EXCUSE_IMAGE_ACCESS
                                         : GPU_AV_EXCUSE_NONE;
}

static struct nir_gpu_av_excuses
find_excuses(const struct vk_features *features, const VkPipelineRobustnessCreateInfo *robustness)
{
   struct nir_gpu_av_excuses excuses = {
      .uniform_buffers = buffer_excuse(features, robustness->uniformBuffers),
      .storage_buffers = buffer_excuse(features, robustness->storageBuffers),
      .images = image_excuse(features, robustness->images),
   };

   /* VK_EXT_inline_uniform_block exempts these from robustBufferAccess, but
    * VkPipelineRobustnessCreateInfo::uniformBuffers lists them.
    */
   if (excuses.uniform_buffers == GPU_AV_EXCUSE_PIPELINE)
      excuses.inline_blocks = GPU_AV_EXCUSE_PIPELINE;
   if (excuses.storage_buffers && features->cooperativeMatrixRobustBufferAccess)
      excuses.matrices = GPU_AV_EXCUSE_MATRIX_ACCESS;
   return excuses;
}

/* A shader object's binary must not depend on the enabled features, so the driver keeps its
 * accesses in bounds on every device.
 */
static struct nir_gpu_av_excuses
portable_excuses(const struct vk_features *supported)
{
   return (struct nir_gpu_av_excuses){
      .uniform_buffers = GPU_AV_EXCUSE_ASK_BUFFERS,
      .storage_buffers = GPU_AV_EXCUSE_ASK_BUFFERS,
      .images = GPU_AV_EXCUSE_ASK_IMAGES,
      .matrices = supported->cooperativeMatrixRobustBufferAccess ? GPU_AV_EXCUSE_ASK_MATRICES
                                                                 : GPU_AV_EXCUSE_NONE,
   };
}

struct nir_gpu_av_excuses
vk_gpu_av_default_excuses(const struct vk_gpu_av_device *av)
{
   return find_excuses(&av->vk->enabled_features, &(VkPipelineRobustnessCreateInfo){ 0 });
}

static void
add_vertex_excuse(struct vk_gpu_av_program *program, VkPipelineRobustnessBufferBehavior behavior)
{
   const enum gpu_av_excuse excuse =
      buffer_excuse(&program->object.device->vk->enabled_features, behavior);
   program->vertex_excuse = MAX2(program->vertex_excuse, excuse);
}

void
vk_gpu_av_program_add_vertex_robustness(struct vk_gpu_av_program *program,
                                        const void *pipeline_next)
{
   add_vertex_excuse(program, find_robustness(pipeline_next, NULL).vertexInputs);
}

void
vk_gpu_av_program_add_layouts(struct vk_gpu_av_program *program,
                              struct vk_gpu_av_set_layout *const *layouts)
{
   for (unsigned i = 0; i < GPU_AV_MAX_SETS; i++) {
      /* A library may leave out the sets that only other libraries use. */
      const struct vk_gpu_av_set_layout *old = program->layout.sets[i];
      if (!layouts[i] || !(layouts[i]->opaque || layouts[i]->has_inline_blocks) ||
          (old && old->binding_count))
         continue;

      vk_gpu_av_unref(program->layout.sets[i]);
      program->layout.sets[i] = vk_gpu_av_ref(layouts[i]);
      program->opaque_descriptors |= layouts[i]->opaque;
   }
}

void
vk_gpu_av_program_add_stage(struct vk_gpu_av_program *program, const struct vk_gpu_av_stage *stage)
{
   if (!program)
      return;

   struct vk_gpu_av_stage *copy = util_dynarray_grow(&program->stages, struct vk_gpu_av_stage, 1);
   if (!copy) {
      gpu_av_shader_skipped(stage->shader, "out of memory");
      program->incomplete = true;
      return;
   }

   *copy = *stage;
   copy->program = program;
   gpu_av_shader_ref(stage->shader);
   copy->name = stage->name ? strdup(stage->name) : NULL;
}

static uint32_t
hash_inline_blocks(const struct vk_gpu_av_program *program)
{
   uint32_t hash = 0;
   for (unsigned i = 0; i < GPU_AV_MAX_SETS; i++) {
      const struct vk_gpu_av_set_layout *layout = program->layout.sets[i];
      if (layout && layout->has_inline_blocks)
         hash = _mesa_hash_data_with_seed(&layout->hash, sizeof(layout->hash), hash + i);
   }
   return hash;
}

static uint32_t
hash_mappings(const struct vk_gpu_av_source *source)
{
   const VkShaderDescriptorSetAndBindingMappingInfoEXT *mappings =
      vk_find_struct_const(((const VkBaseInStructure *)source->create_info)->pNext,
                           SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT);
   blake3_hash hash = { 0 };
   if (mappings)
      vk_hash_descriptor_heap_mappings(mappings, hash);
   return _mesa_hash_data(hash, sizeof(hash));
}

static const char *
why_unsupported(const struct vk_gpu_av_program *program, mesa_shader_stage stage)
{
   const struct vk_gpu_av_driver *driver = program->object.device->driver;
   const uint32_t stage_bit = BITFIELD_BIT(stage);

   if (program->uses_heaps && !(driver->heap_stages & stage_bit))
      return "the driver cannot instrument this stage with descriptor heaps";
   if (program->is_bindable && !driver->has_generated_records)
      return "device-generated commands can bind it";
   return NULL;
}

void
vk_gpu_av_program_add_shader(struct vk_gpu_av_program *program,
                             const struct vk_gpu_av_source *source, const char *name,
                             const void *pipeline_next, const void *stage_next)
{
   if (!program)
      return;

   struct vk_gpu_av_device *av = program->object.device;
   const VkPipelineRobustnessCreateInfo robustness = find_robustness(pipeline_next, stage_next);
   const struct vk_gpu_av_stage stage = {
      .shader = vk_gpu_av_identify(av, source),
      .name = (char *)name,
      .create_info = source->create_info,
      .variant = {
         .layouts = program->uses_heaps ? hash_mappings(source) : hash_inline_blocks(program),
         .excuses = program->object.type == VK_OBJECT_TYPE_SHADER_EXT
                       ? portable_excuses(&av->vk->physical->supported_features)
                       : find_excuses(&av->vk->enabled_features, &robustness),
         .opaque_descriptors = program->opaque_descriptors,
         .skips_triangles = program->skips_triangles,
         .skips_boxes = program->skips_boxes,
         .heaps = program->uses_heaps,
         .shares_record = program->is_bindable,
         .lacks_task = source->stage == MESA_SHADER_MESH && !program->has_task_stage,
      },
   };

   if (!stage.shader) {
      vk_gpu_av_out_of_memory(av, program->object.type);
      return;
   }

   const bool is_selected = gpu_av_shader_selected(stage.shader, name);
   const char *unsupported = why_unsupported(program, source->stage);
   if (is_selected) {
      if (name)
         gpu_av_shader_set_name(stage.shader, name);
      if (source->stage == MESA_SHADER_VERTEX)
         add_vertex_excuse(program, robustness.vertexInputs);

      if (unsupported)
         gpu_av_shader_skipped(stage.shader, unsupported);
      else
         vk_gpu_av_program_add_stage(program, &stage);
   }
   if (!is_selected || unsupported)
      vk_gpu_av_miss_writes(av);
   gpu_av_shader_unref(stage.shader);
}

const void *
vk_gpu_av_program_chain(const struct vk_gpu_av_program *program, const void *create_info,
                        VkShaderGpuAvCreateInfoMESA *link)
{
   const void *chain = ((const VkBaseInStructure *)create_info)->pNext;
   if (!program)
      return chain;

   util_dynarray_foreach(&program->stages, struct vk_gpu_av_stage, stage) {
      if (stage->create_info == create_info) {
         *link = (VkShaderGpuAvCreateInfoMESA){ VK_STRUCTURE_TYPE_SHADER_GPU_AV_CREATE_INFO_MESA,
                                                chain, stage };
         return link;
      }
   }
   return chain;
}

void
vk_gpu_av_program_created(struct vk_gpu_av_program *program, struct vk_object_base *base)
{
   if (!program || !base) {
      vk_gpu_av_unref(program);
      return;
   }

   struct vk_gpu_av_device *av = program->object.device;

   util_dynarray_foreach(&program->stages, struct vk_gpu_av_stage, stage) {
      stage->create_info = NULL;
      stage->table_is_new = !stage->table;
      if (!stage->table)
         stage->table = gpu_av_shader_find_table(stage->shader, vk_gpu_av_stage_key(av, stage));
   }

   if (program->opaque_descriptors || program->uses_heaps)
      vk_gpu_av_report_gap(av, GPU_AV_DESCRIPTOR_INVALID, GPU_AV_GAP_OPAQUE_DESCRIPTORS);

   vk_gpu_av_attach(program, base);
}

void
vk_gpu_av_program_name_shaders(struct vk_gpu_av_program *program)
{
   struct vk_gpu_av_device *av = program->object.device;

   simple_mtx_lock(&av->lock);
   util_dynarray_foreach(&program->stages, struct vk_gpu_av_stage, stage) {
      if (stage->program->object.name)
         gpu_av_shader_set_name(stage->shader, stage->program->object.name);
   }
   simple_mtx_unlock(&av->lock);
}
