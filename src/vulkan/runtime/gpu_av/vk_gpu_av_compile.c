/* SPDX-License-Identifier: MIT */

/* Runs the NIR passes when the driver compiles one of the application's shaders.
 *
 * The driver's own shaders come through the same functions, even in the middle of
 * the application's call.  A shader is the application's only if a program that
 * this thread is creating has the same code, stage, entry point and constants.
 */

#define XXH_INLINE_ALL
#include "c11/threads.h"
#include "compiler/spirv/nir_spirv.h"
#include "util/xxhash.h"
#include "vk_gpu_av_programs.h"
#include "vk_physical_device.h"

static thread_local struct {
   struct vk_gpu_av_program *const *programs;
   uint32_t program_count;

   /* The shader being compiled is instrumented if this has a table. */
   struct nir_gpu_av_options options;
   struct nir_gpu_av_stats stats;
} compile;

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
   static_assert(sizeof(stage->variant) == 12, "it must have no padding");
   const uint64_t key =
      XXH64(&stage->variant, sizeof(stage->variant), gpu_av_shader_key(stage->shader));

   /* 0 ends a search for a timer. */
   return MAX2(key + av->options.checks * 0x9e3779b97f4a7c15ull, 1);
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

static void
forget_shader(void)
{
   ralloc_free(compile.options.table);
   compile.options.table = NULL;
}

void
vk_gpu_av_compile_begin(struct vk_gpu_av_program *const *programs, uint32_t count)
{
   compile.programs = programs;
   compile.program_count = count;
}

void
vk_gpu_av_compile_end(void)
{
   forget_shader();
   compile.program_count = 0;
}

#define foreach_stage(stage)                                                                       \
   for (uint32_t _i = 0; _i < compile.program_count; _i++)                                         \
      if (compile.programs[_i])                                                                    \
         util_dynarray_foreach(&compile.programs[_i]->stages, struct vk_gpu_av_stage, stage)

static const struct vk_gpu_av_stage *
find_stage(struct vk_gpu_av_device *av, struct vk_gpu_av_source source)
{
   blake3_hash hash;
   foreach_stage(stage) {
      if (!source.hash && stage->code == source.code)
         source.hash = gpu_av_shader_id(stage->shader)->hash;
   }
   if (!source.hash) {
      _mesa_blake3_compute(source.code, source.size, hash);
      source.hash = hash;
   }

   /* Only then is it identified, so that no shader of the driver's enters the session. */
   struct gpu_av_shader *shader = NULL;
   const struct vk_gpu_av_stage *found = NULL;
   foreach_stage(stage) {
      if (!shader && !memcmp(gpu_av_shader_id(stage->shader)->hash, source.hash, sizeof(hash)))
         shader = vk_gpu_av_identify(av, &source);
      if (!found && stage->shader == shader)
         found = stage;
   }
   gpu_av_shader_unref(shader);
   return found;
}

void
vk_gpu_av_hash_stage(const VkPipelineShaderStageCreateInfo *info, struct mesa_blake3 *hasher)
{
   /* Pipelines are created one by one. */
   struct vk_gpu_av_source source;
   if (!compile.program_count || !compile.programs[0] || !vk_gpu_av_stage_source(info, &source))
      return;

   struct vk_gpu_av_device *av = compile.programs[0]->object.device;
   const struct vk_gpu_av_stage *stage = find_stage(av, source);
   if (stage) {
      const uint64_t key = vk_gpu_av_stage_key(av, stage);
      _mesa_blake3_update(hasher, &key, sizeof(key));
   }
}

bool
vk_gpu_av_must_compile(void)
{
   /* A driver hashes a shader object itself, and so without vk_gpu_av_hash_stage(). */
   if (compile.program_count &&
       (!compile.programs[0] || compile.programs[0]->object.type == VK_OBJECT_TYPE_SHADER_EXT))
      return true;

   foreach_stage(stage) {
      /* These words print while a shader is compiled. */
      if (!stage->table || (gpu_av_options_get()->flags & (GPU_AV_DUMP | GPU_AV_STATS)))
         return true;
   }
   return false;
}

static struct vk_gpu_av_program *
program_of(const struct vk_gpu_av_stage *wanted)
{
   foreach_stage(stage) {
      if (stage == wanted)
         return compile.programs[_i];
   }
   UNREACHABLE("the stage is of no program");
}

static bool
is_inline_block(uint32_t set, uint32_t number, void *data)
{
   const struct vk_gpu_av_set_layout *layout = ((struct vk_gpu_av_program *)data)->layout.sets[set];
   const struct vk_gpu_av_binding *binding = layout ? vk_gpu_av_find_binding(layout, number) : NULL;
   return binding && binding->type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
}

void
vk_gpu_av_begin_shader(struct vk_device *device, const uint32_t *spirv, size_t size,
                       mesa_shader_stage shader_stage, const char *entry,
                       const VkSpecializationInfo *specialization,
                       struct spirv_to_nir_options *options)
{
   struct vk_gpu_av_device *av = device->gpu_av;
   if (!av || !compile.program_count)
      return;

   forget_shader();

   const struct vk_gpu_av_stage *stage = find_stage(
      av, (struct vk_gpu_av_source){ spirv, size, NULL, shader_stage, entry, specialization });
   if (!stage)
      return;

   const struct vk_properties *limits = &device->physical->properties;
   compile.stats = (struct nir_gpu_av_stats){ 0 };
   compile.options = (struct nir_gpu_av_options){
      .user = &av->options,
      .driver = &av->driver->compiler,
      .table = gpu_av_site_table_create(stage->shader, vk_gpu_av_stage_key(av, stage)),
      .excuses = stage->variant.excuses,
      .is_inline_block = is_inline_block,
      .data = program_of(stage),
      .opaque_descriptors = stage->variant.opaque_descriptors,
      .pipeline_skips_triangles = stage->variant.skips_triangles,
      .pipeline_skips_boxes = stage->variant.skips_boxes,
      .max_mesh_workgroups = { limits->maxMeshWorkGroupCount[0], limits->maxMeshWorkGroupCount[1],
                               limits->maxMeshWorkGroupCount[2] },
      .max_mesh_workgroup_total = limits->maxMeshWorkGroupTotalCount,
   };

   if (!compile.options.table) {
      gpu_av_shader_skipped(stage->shader, "out of memory");
      return;
   }

   options->debug_offsets_only = !options->debug_info;
   options->debug_info = true;
   options->printf |= (av->options.flags & GPU_AV_PRINTF) != 0;
   options->mark_component_indices = gpu_av_check_enabled(&av->options, GPU_AV_ARRAY_BOUNDS);
   options->mark_control_flow = gpu_av_counts_lines(&av->options);
}

bool
vk_gpu_av_is_instrumenting(const struct vk_device *device)
{
   return device->gpu_av && compile.options.table;
}

void
vk_gpu_av_mark(nir_shader *nir, struct vk_device *device)
{
   if (vk_gpu_av_is_instrumenting(device))
      NIR_PASS(_, nir, nir_gpu_av_mark, &compile.options, &compile.stats);
}

const struct gpu_av_options *
vk_gpu_av_expand(nir_shader *nir, struct vk_device *device)
{
   if (!vk_gpu_av_is_instrumenting(device))
      return NULL;

   NIR_PASS(_, nir, nir_gpu_av_expand, &compile.options, &compile.stats);
   NIR_PASS(_, nir, nir_opt_dce);
   nir_gpu_av_account(nir, &compile.options, &compile.stats, device->gpu_av->session);

   vk_gpu_av_add_table(device->gpu_av, compile.options.table);
   compile.options.table = NULL;
   return compile.options.user;
}
