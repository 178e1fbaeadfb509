/* SPDX-License-Identifier: MIT */

#include "gpu_av_shader.h"

#include "gpu_av/base/gpu_av_glob.h"
#include "gpu_av/base/gpu_av_text.h"
#include "util/ralloc.h"
#include "gpu_av_registry.h"

const char *
gpu_av_stage_name(mesa_shader_stage stage)
{
   static const char *const names[] = {
      [MESA_SHADER_VERTEX] = "vertex",
      [MESA_SHADER_TESS_CTRL] = "tess_ctrl",
      [MESA_SHADER_TESS_EVAL] = "tess_eval",
      [MESA_SHADER_GEOMETRY] = "geometry",
      [MESA_SHADER_FRAGMENT] = "fragment",
      [MESA_SHADER_COMPUTE] = "compute",
      [MESA_SHADER_TASK] = "task",
      [MESA_SHADER_MESH] = "mesh",
      [MESA_SHADER_RAYGEN] = "raygen",
      [MESA_SHADER_ANY_HIT] = "any_hit",
      [MESA_SHADER_CLOSEST_HIT] = "closest_hit",
      [MESA_SHADER_MISS] = "miss",
      [MESA_SHADER_INTERSECTION] = "intersection",
      [MESA_SHADER_CALLABLE] = "callable",
   };
   return (unsigned)stage < ARRAY_SIZE(names) ? names[stage] : NULL;
}

uint64_t
gpu_av_shader_key(const struct gpu_av_shader *shader)
{
   return shader->key;
}

const struct gpu_av_shader_id *
gpu_av_shader_id(const struct gpu_av_shader *shader)
{
   return &shader->id;
}

static const struct gpu_av_spirv *
parse(struct gpu_av_module *module)
{
   if (!module->debug_info && module->spirv)
      module->debug_info = gpu_av_spirv_parse(module, module->spirv, module->spirv_size / 4);
   return module->debug_info;
}

static const struct gpu_av_spirv *
get_debug_info(struct gpu_av_shader *shader)
{
   simple_mtx_lock(&shader->registry->lock);
   const struct gpu_av_spirv *debug_info = parse(shader->module);
   simple_mtx_unlock(&shader->registry->lock);
   return debug_info;
}

void
gpu_av_shader_keep_source(struct gpu_av_shader *shader)
{
   simple_mtx_lock(&shader->registry->lock);
   shader->module->keeps_source = true;
   simple_mtx_unlock(&shader->registry->lock);
}

const char *const *
gpu_av_shader_files(struct gpu_av_shader *shader, unsigned *count)
{
   const struct gpu_av_spirv *debug_info = get_debug_info(shader);
   *count = 0;
   return debug_info ? gpu_av_spirv_files(debug_info, count) : NULL;
}

char *
gpu_av_shader_file_text(struct gpu_av_shader *shader, unsigned file, void *mem_ctx)
{
   const struct gpu_av_spirv *debug_info = get_debug_info(shader);
   return debug_info ? gpu_av_spirv_file_text(debug_info, file, mem_ctx) : NULL;
}

const char *
gpu_av_module_main_file(struct gpu_av_module *module)
{
   if (!module->main_file && module->spirv &&
       gpu_av_spirv_has_debug_info(module->spirv, module->spirv_size / 4) && parse(module)) {
      unsigned count;
      const char *const *files = gpu_av_spirv_files(module->debug_info, &count);
      module->main_file = count ? ralloc_strdup(module, files[0]) : NULL;
   }
   return module->main_file;
}

const char *
gpu_av_shader_main_file(struct gpu_av_shader *shader)
{
   simple_mtx_lock(&shader->registry->lock);
   const char *file = gpu_av_module_main_file(shader->module);
   simple_mtx_unlock(&shader->registry->lock);
   return file;
}

struct gpu_av_location
gpu_av_shader_locate(struct gpu_av_shader *shader, uint32_t spirv_offset)
{
   const struct gpu_av_spirv *debug_info = spirv_offset ? get_debug_info(shader) : NULL;
   return debug_info ? gpu_av_spirv_locate(debug_info, spirv_offset)
                     : (struct gpu_av_location){ 0 };
}

struct gpu_av_excerpt *
gpu_av_shader_excerpt(struct gpu_av_shader *shader, uint32_t spirv_offset)
{
   simple_mtx_lock(&shader->registry->lock);
   const struct gpu_av_module module = *shader->module;
   simple_mtx_unlock(&shader->registry->lock);

   return module.spirv && !module.is_glsl
             ? gpu_av_excerpt_create(module.spirv, module.spirv_size / 4, spirv_offset)
             : NULL;
}

bool
gpu_av_shader_id_matches(const struct gpu_av_shader *shader, const char *glob)
{
   return gpu_av_glob_matches(glob, shader->module->hash_text) ||
          gpu_av_glob_matches(glob, gpu_av_stage_name(shader->id.stage)) ||
          gpu_av_glob_matches(glob, shader->id.entry);
}

struct filter_subject {
   struct gpu_av_shader *shader;
   const char *debug_name;
};

static bool
filter_matches(const char *glob, void *data)
{
   const struct filter_subject *subject = data;
   if (gpu_av_shader_id_matches(subject->shader, glob) ||
       gpu_av_glob_matches(glob, subject->debug_name))
      return true;

   unsigned count;
   const char *const *files = gpu_av_shader_files(subject->shader, &count);
   for (unsigned i = 0; i < count; i++) {
      if (gpu_av_glob_matches_path(glob, files[i]))
         return true;
   }
   return false;
}

bool
gpu_av_shader_selected(struct gpu_av_shader *shader, const char *debug_name)
{
   const char *filter = shader->registry->options->filter;
   struct filter_subject subject = { shader, debug_name };
   if (!filter || gpu_av_glob_list_selects(filter, filter_matches, &subject))
      return true;

   simple_mtx_lock(&shader->registry->lock);
   shader->filtered_out = true;
   simple_mtx_unlock(&shader->registry->lock);
   return false;
}

void
gpu_av_shader_set_name(struct gpu_av_shader *shader, const char *name)
{
   if (!gpu_av_named(name))
      return;

   simple_mtx_lock(&shader->registry->lock);
   if (!shader->name)
      shader->name = ralloc_strdup(shader, name);
   simple_mtx_unlock(&shader->registry->lock);
}

const char *
gpu_av_shader_name(struct gpu_av_shader *shader)
{
   simple_mtx_lock(&shader->registry->lock);
   const char *name = shader->name;
   simple_mtx_unlock(&shader->registry->lock);
   return name;
}

void
gpu_av_shader_instrumented(struct gpu_av_shader *shader, uint32_t site_count)
{
   simple_mtx_lock(&shader->registry->lock);
   shader->instrumented = true;
   shader->site_count = MAX2(shader->site_count, site_count);
   simple_mtx_unlock(&shader->registry->lock);
}

void
gpu_av_shader_add_time(struct gpu_av_shader *shader, uint64_t cycles, uint64_t invocations,
                       uint64_t draws)
{
   const struct gpu_av_options *options = shader->registry->options;

   simple_mtx_lock(&shader->registry->lock);
   shader->module->has_run = true;
   shader->module->keeps_source |= gpu_av_counts_lines(options) || options->save_dir;
   shader->time.cycles += cycles;
   shader->time.invocations += invocations;
   shader->time.draws += draws;
   simple_mtx_unlock(&shader->registry->lock);
}
