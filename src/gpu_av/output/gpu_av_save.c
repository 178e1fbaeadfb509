/* SPDX-License-Identifier: MIT */

/* MESA_GPU_AV_SAVE */

#include "gpu_av/shader/gpu_av_glsl.h"
#include "util/ralloc.h"
#include "gpu_av_files.h"
#include "gpu_av_output.h"

static bool
save_module(struct gpu_av_module *module)
{
   char name[GPU_AV_HASH_DIGITS + sizeof(".glsl")];
   snprintf(name, sizeof(name), "%s.%s", module->hash_text, gpu_av_module_suffix(module));
   if (!module->is_glsl)
      return gpu_av_files_save(name, module->spirv, module->spirv_size);

   char *text = gpu_av_glsl_unwrap(NULL, module->spirv, module->spirv_size / 4);
   const bool saved = text && gpu_av_files_save(name, text, strlen(text));
   ralloc_free(text);
   return saved;
}

bool
gpu_av_shader_save(struct gpu_av_shader *shader)
{
   struct gpu_av_module *module = shader->module;
   if (!shader->registry->options->save_dir)
      return false;

   simple_mtx_lock(&shader->registry->lock);
   if (!module->saved && module->spirv)
      module->saved = save_module(module);
   bool saved = module->saved;
   simple_mtx_unlock(&shader->registry->lock);
   return saved;
}
