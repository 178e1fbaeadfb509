/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_LAYERING_H
#define GPU_AV_LAYERING_H

/* zink's shaders have been instrumented as OpenGL's, and the Vulkan driver below
 * must not do it again.  The engine's name cannot tell it so: the system's zink has
 * the same one, and no instrumentation.  The engine's version does.
 */

#include <string.h>

#include "gpu_av/gpu_av_config.h"
#include "gpu_av_options.h"

#define GPU_AV_INSTRUMENTED_ZINK 0x00677061

static inline uint32_t
gpu_av_zink_engine_version(void)
{
   return HAVE_GPU_AV && gpu_av_enabled(gpu_av_options_get()) ? GPU_AV_INSTRUMENTED_ZINK : 0;
}

static inline bool
gpu_av_is_instrumented_zink(const char *engine_name, uint32_t engine_version)
{
   return engine_version == GPU_AV_INSTRUMENTED_ZINK && engine_name &&
          !strcmp(engine_name, "mesa zink");
}

#endif
