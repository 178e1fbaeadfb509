/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_GLSL_H
#define GPU_AV_GLSL_H

/* OpenGL's source, wrapped in a SPIR-V module that has nothing but debug information.
 * So one reader finds the lines of both APIs, and one format stores them in caches.
 * Each function appends to an array of words, and returns 0 without memory.
 */

#include "util/u_dynarray.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Starts the module.  Returns its size. */
uint32_t gpu_av_glsl_begin(struct util_dynarray *module);

/** Add the main file first.  text may be NULL.  Returns the file's id. */
uint32_t gpu_av_glsl_add_file(struct util_dynarray *module, const char *name, const char *text);

/** The positions that follow are in this function. */
uint32_t gpu_av_glsl_add_function(struct util_dynarray *module, const char *name);

/** Returns an offset at which gpu_av_spirv_locate() finds that line. */
uint32_t gpu_av_glsl_add_position(struct util_dynarray *module, uint32_t file, uint32_t line);

/** Whether a module, which may be NULL, was made here. */
bool gpu_av_glsl_is_wrapper(const uint32_t *words, size_t word_count);

/** The text of all its files, one after the other, as a ralloc string. */
char *gpu_av_glsl_unwrap(void *mem_ctx, const uint32_t *words, size_t word_count);

#ifdef __cplusplus
}
#endif

#endif
