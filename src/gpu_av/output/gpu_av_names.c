/* SPDX-License-Identifier: MIT */

#include "gpu_av_names.h"

#include "gpu_av/base/gpu_av_text.h"
#include "gpu_av/shader/gpu_av_registry.h"
#include "util/format/u_format.h"
#include "util/ralloc.h"
#include "util/u_atomic.h"
#include "gpu_av_json.h"
#include "gpu_av_profiler.h"

/** How many of the innermost labels name a shader. */
#define NAMING_LABELS 3
/** A ray tracing pipeline can have thousands of shaders. */
#define NAMING_SHADERS 5

/* A GLSL source without a label is called after its hash. */
static const char *
own_name(struct gpu_av_shader *shader)
{
   const char *name = gpu_av_shader_name(shader);
   const char *file = name ? NULL : gpu_av_shader_main_file(shader);
   if (file && strncmp(file, shader->module->hash_text, GPU_AV_HASH_DIGITS) != 0)
      name = gpu_av_base_name(file);
   return gpu_av_named(name) ? name : NULL;
}

const char *
gpu_av_shader_best_name(struct gpu_av_shader *shader)
{
   const char *name = own_name(shader);
   return name ? name : p_atomic_read(&shader->labels);
}

void
gpu_av_add_name_by_labels(struct gpu_av_json *json, struct gpu_av_shader *shader)
{
   const char *labels = p_atomic_read(&shader->labels);
   if (labels && !own_name(shader)) {
      gpu_av_json_string(json, "name", labels);
      gpu_av_json_string(json, "named_by", "labels");
   }
}

bool
gpu_av_shader_wants_labels(const struct gpu_av_shader *shader)
{
   return !p_atomic_read(&shader->labels);
}

void
gpu_av_shader_ran_in(struct gpu_av_shader *shader, const struct gpu_av_command *command)
{
   gpu_av_shader_set_name(shader, command->pipeline.name);
   if (!command->label_count || !gpu_av_shader_wants_labels(shader))
      return;

   const uint32_t count = MIN2(command->label_count, NAMING_LABELS);
   simple_mtx_lock(&shader->registry->lock);
   if (!shader->labels) {
      const char *const *innermost = command->labels + command->label_count - count;
      const char *path = gpu_av_label_path(shader, innermost, count);
      p_atomic_set(&shader->labels, path);
   }
   simple_mtx_unlock(&shader->registry->lock);
}

char *
gpu_av_label_path(void *mem_ctx, const char *const *labels, uint32_t count)
{
   char *path = ralloc_strdup(mem_ctx, labels[0]);
   size_t length = strlen(labels[0]);
   for (uint32_t i = 1; path && i < count; i++)
      ralloc_asprintf_rewrite_tail(&path, &length, " > %s", labels[i]);
   return path;
}

char *
gpu_av_pipeline_name(void *mem_ctx, const struct gpu_av_command *command,
                     const struct gpu_av_timer *timers, uint32_t count)
{
   if (gpu_av_named(command->pipeline.name))
      return ralloc_strdup(mem_ctx, command->pipeline.name);

   char *text = ralloc_strdup(mem_ctx, "");
   const char *previous = "";

   for (uint32_t i = 0; text && i < MIN2(count, NAMING_SHADERS); i++) {
      struct gpu_av_shader *shader = timers[i].table->shader;
      const char *name = own_name(shader);
      if (!name)
         name = shader->module->hash_text;

      if (strcmp(name, previous) != 0)
         ralloc_asprintf_append(&text, "%s%s", i ? " + " : "", name);
      previous = name;
   }
   if (text && count > NAMING_SHADERS)
      ralloc_asprintf_append(&text, " + %u more", count - NAMING_SHADERS);
   return text;
}

const char *
gpu_av_pass_name(char name[GPU_AV_PASS_NAME_SIZE], uint32_t width, uint32_t height,
                 enum pipe_format format)
{
   snprintf(name, GPU_AV_PASS_NAME_SIZE, "%ux%u %s", width, height,
            format == PIPE_FORMAT_NONE ? "without attachments" : util_format_short_name(format));
   return name;
}
