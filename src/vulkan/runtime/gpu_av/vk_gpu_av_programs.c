/* SPDX-License-Identifier: MIT */

/* Gathers what a program's shaders need in order to be instrumented and reported. */

#include "vk_gpu_av_programs.h"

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
   if (indirect_bindable)
      program->unsupported = "device-generated commands can bind it";
   if (descriptor_heaps)
      program->unsupported = "it uses descriptor heaps";
}

static bool
is_robust(VkPipelineRobustnessBufferBehavior behavior)
{
   return behavior != VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED;
}

void
vk_gpu_av_program_add_vertex_robustness(struct vk_gpu_av_program *program,
                                        const void *pipeline_next)
{
   struct vk_pipeline_robustness_state robustness;
   vk_pipeline_robustness_state_fill(program->object.device->vk, &robustness, pipeline_next, NULL);
   program->robust_vertices |= is_robust(robustness.vertex_inputs);
}

void
vk_gpu_av_program_add_layouts(struct vk_gpu_av_program *program,
                              struct vk_gpu_av_set_layout *const *layouts)
{
   for (unsigned i = 0; i < GPU_AV_MAX_SETS; i++) {
      /* A library may leave out the sets that only other libraries use. */
      const struct vk_gpu_av_set_layout *old = program->layout.sets[i];
      if (!layouts[i] || !layouts[i]->opaque || (old && old->binding_count))
         continue;

      vk_gpu_av_unref(program->layout.sets[i]);
      program->layout.sets[i] = vk_gpu_av_ref(layouts[i]);
      program->opaque_descriptors = true;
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
   gpu_av_shader_ref(stage->shader);
   copy->name = stage->name ? strdup(stage->name) : NULL;
}

void
vk_gpu_av_program_add_shader(struct vk_gpu_av_program *program,
                             const struct vk_gpu_av_source *source, const char *name,
                             const struct vk_pipeline_robustness_state *robustness)
{
   if (!program)
      return;

   struct vk_gpu_av_device *av = program->object.device;
   const struct vk_gpu_av_stage stage = {
      .shader = vk_gpu_av_identify(av, source),
      .name = (char *)name,
      .code = source->code,
      .robust_uniform_buffers = is_robust(robustness->uniform_buffers),
      .robust_storage_buffers = is_robust(robustness->storage_buffers),
      .robust_images = robustness->images != VK_PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_DISABLED,
      .opaque_descriptors = program->opaque_descriptors,
      .skips_triangles = program->skips_triangles,
      .skips_boxes = program->skips_boxes,
   };

   if (!stage.shader) {
      vk_gpu_av_out_of_memory(av, program->object.type);
      return;
   }

   if (gpu_av_shader_selected(stage.shader, name)) {
      if (name)
         gpu_av_shader_set_name(stage.shader, name);
      if (source->stage == MESA_SHADER_VERTEX)
         program->robust_vertices |= is_robust(robustness->vertex_inputs);

      if (program->unsupported)
         gpu_av_shader_skipped(stage.shader, program->unsupported);
      else
         vk_gpu_av_program_add_stage(program, &stage);
   }
   gpu_av_shader_unref(stage.shader);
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
      stage->code = NULL;
      stage->table_is_new = !stage->table;
      if (!stage->table)
         stage->table = gpu_av_shader_find_table(stage->shader, vk_gpu_av_stage_key(av, stage));
   }

   if (program->opaque_descriptors && av->options.checks) {
      gpu_av_report_notice(
         av->session,
         "descriptor buffers are opaque: indices into bindings and the ranges of storage and texel "
         "buffers are checked, but not uniform buffers' ranges, nor whether a descriptor is valid");
   }

   vk_gpu_av_attach(program, base);
}

void
vk_gpu_av_program_name_shaders(struct vk_gpu_av_program *program)
{
   struct vk_gpu_av_device *av = program->object.device;

   simple_mtx_lock(&av->lock);
   util_dynarray_foreach(&program->stages, struct vk_gpu_av_stage, stage) {
      if (program->object.name)
         gpu_av_shader_set_name(stage->shader, program->object.name);
   }
   simple_mtx_unlock(&av->lock);
}
