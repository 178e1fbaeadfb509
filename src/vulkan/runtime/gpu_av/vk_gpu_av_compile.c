/* SPDX-License-Identifier: MIT */

/* Runs the NIR passes when the driver compiles one of the application's shaders.
 *
 * The driver's own shaders come through the same functions, even in the middle of the
 * application's call.  They have no VkShaderGpuAvCreateInfoMESA, and so are left alone.
 */

#define XXH_INLINE_ALL
#include "compiler/nir/gpu_av/nir_gpu_av_hooks.h"
#include "compiler/spirv/nir_spirv.h"
#include "util/xxhash.h"
#include "vk_gpu_av_programs.h"
#include "vk_physical_device.h"

struct gpu_av_shader *
vk_gpu_av_identify(struct vk_gpu_av_device *av, const struct vk_gpu_av_source *source)
{
   const VkSpecializationInfo *info = source->specialization;
   const uint32_t count = info ? info->mapEntryCount : 0;
   struct gpu_av_specialization *constants = calloc(MAX2(count, 1), sizeof(*constants));
   if (!constants)
      return NULL;

   for (uint32_t i = 0; i < count; i++) {
      const VkSpecializationMapEntry *entry = &info->pMapEntries[i];
      constants[i].id = entry->constantID;
      constants[i].size = MIN2(entry->size, sizeof(constants[i].value));
      memcpy(&constants[i].value, (const char *)info->pData + entry->offset, constants[i].size);
   }

   struct gpu_av_shader_id id = { .stage = source->stage,
                                  .entry = source->entry,
                                  .specialization = constants,
                                  .specialization_count = count };
   if (source->hash)
      memcpy(id.hash, source->hash, sizeof(id.hash));
   else
      _mesa_blake3_compute(source->code, source->size, id.hash);

   struct gpu_av_shader *shader = gpu_av_shader_get(av->session, &id, source->code, source->size);
   free(constants);
   return shader;
}

uint64_t
vk_gpu_av_stage_key(const struct vk_gpu_av_device *av, const struct vk_gpu_av_stage *stage)
{
   static_assert(sizeof(stage->variant) == 16, "it must have no padding");
   const uint64_t key =
      XXH64(&stage->variant, sizeof(stage->variant), gpu_av_shader_key(stage->shader));

   /* 0 ends a search for a timer. */
   return MAX2(key + av->listed_options.checks * 0x9e3779b97f4a7c15ull, 1);
}

/* Unlike sites, lines are laid out after optimization, which the key does not cover. */
static void
compare_lines(struct vk_gpu_av_device *av, const struct gpu_av_site_table *kept,
              const struct gpu_av_site_table *other)
{
   if (kept->lines.size == other->lines.size &&
       (!kept->lines.size || !memcmp(kept->lines.data, other->lines.data, kept->lines.size)))
      return;

   char *name = gpu_av_shader_describe(kept->shader, NULL);
   gpu_av_report_notice(av->session,
                        "%s is optimized differently in two pipelines, so its lines are unreliable",
                        name ? name : "a shader");
   ralloc_free(name);
}

static void
judge_formats(struct vk_gpu_av_device *av, const struct gpu_av_site_table *table)
{
   util_dynarray_foreach(&table->sites, struct gpu_av_site, site) {
      const char *problem = site->facts.kind == GPU_AV_SITE_PRINT
                               ? gpu_av_printf_problem(site->text, site->args, site->arg_count)
                               : NULL;
      if (problem)
         gpu_av_report_notice(av->session, "the format \"%s\": %s", site->text, problem);
   }
}

const struct gpu_av_site_table *
vk_gpu_av_add_table(struct vk_gpu_av_device *av, struct gpu_av_site_table *table)
{
   gpu_av_shader_instrumented(table->shader, gpu_av_site_table_checks(table));
   gpu_av_report_gaps(av->session, table->gaps);
   judge_formats(av, table);

   const struct gpu_av_site_table *kept = gpu_av_shader_add_table(table);
   if (kept != table) {
      compare_lines(av, kept, table);
      ralloc_free(table);
   }
   return kept;
}

void
vk_gpu_av_hash_stage(const struct vk_gpu_av_stage *stage, struct mesa_blake3 *hasher)
{
   if (stage) {
      const uint64_t key = vk_gpu_av_stage_key(stage->program->object.device, stage);
      _mesa_blake3_update(hasher, &key, sizeof(key));
   }
}

const void *
vk_gpu_av_copy_stage(void *mem_ctx, const void *original, const void *copied)
{
   const VkShaderGpuAvCreateInfoMESA *ours =
      vk_find_struct_const(original, SHADER_GPU_AV_CREATE_INFO_MESA);
   if (!ours)
      return copied;

   const void *rest = copied == ours ? ours->pNext : copied;
   VkShaderGpuAvCreateInfoMESA *copy = ralloc_memdup(mem_ctx, ours, sizeof(*ours));
   if (!copy) {
      gpu_av_shader_skipped(ours->stage->shader, "out of memory");
      return rest;
   }
   copy->pNext = rest;
   return copy;
}

static bool
is_inline_block(uint32_t set, uint32_t number, void *data)
{
   const struct vk_gpu_av_set_layout *layout = ((struct vk_gpu_av_program *)data)->layout.sets[set];
   const struct vk_gpu_av_binding *binding = layout ? vk_gpu_av_find_binding(layout, number) : NULL;
   return binding && binding->type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
}

void
vk_gpu_av_set_spirv_options(const struct vk_gpu_av_stage *stage,
                            struct spirv_to_nir_options *options)
{
   if (!stage)
      return;

   const struct gpu_av_options *user = &stage->program->object.device->options;
   options->gpu_av_stage = stage;
   options->debug_offsets_only = !options->debug_info;
   options->debug_info = true;
   options->printf |= (user->flags & GPU_AV_PRINTF) != 0;
   options->mark_component_indices = gpu_av_check_enabled(user, GPU_AV_ARRAY_BOUNDS);
   options->mark_control_flow = gpu_av_counts_lines(user);
}

static bool
strip(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   return nir_gpu_av_strip(intr);
}

void
vk_gpu_av_mark(nir_shader *nir, const struct vk_gpu_av_stage *stage)
{
   if (!stage)
      return;

   struct vk_gpu_av_device *av = stage->program->object.device;
   struct gpu_av_site_table *table =
      gpu_av_site_table_create(stage->shader, vk_gpu_av_stage_key(av, stage));
   struct nir_gpu_av_compilation *compilation = table ? calloc(1, sizeof(*compilation)) : NULL;
   if (!compilation) {
      ralloc_free(table);
      gpu_av_shader_skipped(stage->shader, "out of memory");
      NIR_PASS(_, nir, nir_shader_intrinsics_pass, strip, nir_metadata_control_flow, NULL);
      return;
   }

   const struct vk_properties *limits = &av->vk->physical->properties;
   compilation->options = (struct nir_gpu_av_options){
      .user = &av->options,
      .driver = &av->driver->compiler,
      .table = table,
      .excuses = stage->variant.excuses,
      .is_inline_block = is_inline_block,
      .data = stage->program,
      .opaque_descriptors = stage->variant.opaque_descriptors,
      .heaps = stage->variant.heaps,
      .buffer_alignment = limits->bufferDescriptorAlignment,
      .image_alignment = limits->imageDescriptorAlignment,
      .sampler_alignment = limits->samplerDescriptorAlignment,
      .shares_record = stage->variant.shares_record,
      .lacks_task = stage->variant.lacks_task,
      .pipeline_skips_triangles = stage->variant.skips_triangles,
      .pipeline_skips_boxes = stage->variant.skips_boxes,
      .max_mesh_workgroups = { limits->maxMeshWorkGroupCount[0], limits->maxMeshWorkGroupCount[1],
                               limits->maxMeshWorkGroupCount[2] },
      .max_mesh_workgroup_total = limits->maxMeshWorkGroupTotalCount,
   };

   nir->gpu_av = compilation;
   NIR_PASS(_, nir, nir_gpu_av_mark, &compilation->options, &compilation->stats);
}

const struct gpu_av_options *
vk_gpu_av_expand(nir_shader *nir)
{
   struct nir_gpu_av_compilation *compilation = nir->gpu_av;
   if (!compilation)
      return NULL;

   const struct vk_gpu_av_program *program = compilation->options.data;
   struct vk_gpu_av_device *av = program->object.device;

   NIR_PASS(_, nir, nir_gpu_av_expand, &compilation->options, &compilation->stats);
   NIR_PASS(_, nir, nir_opt_dce);
   nir_gpu_av_log_stats(nir, &compilation->options, &compilation->stats, av->session);

   vk_gpu_av_add_table(av, compilation->options.table);
   free(compilation);
   nir->gpu_av = NULL;
   return &av->options;
}

void
vk_gpu_av_expand_preprocessed(nir_shader *nir)
{
   if (!vk_gpu_av_expand(nir))
      return;

   NIR_PASS(_, nir, nir_lower_vars_to_ssa);
   NIR_PASS(_, nir, nir_remove_dead_variables, nir_var_function_temp, NULL);
   NIR_PASS(_, nir, nir_lower_system_values);
   nir_shader_gather_info(nir, nir_shader_get_entrypoint(nir));
}
