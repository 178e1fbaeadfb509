/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_SPIRV_H
#define GPU_AV_SPIRV_H

/* Reads source positions and source text from a SPIR-V module.  spirv_to_nir
 * keeps no text, and a shader that comes from a cache never passes through it.
 * A damaged module gives fewer answers, never a crash.
 */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A place in the application's source.  What is unknown is NULL or 0. */
struct gpu_av_location {
   const char *file;
   uint32_t line, column;
   /** The line's text, without its line end. */
   const char *source;
   const char *function;
   /** If the module's own compiler has inlined the function, where it was called. */
   const struct gpu_av_location *inlined_at;
};

struct gpu_av_spirv;

/** Whether gpu_av_spirv_parse() could find more than functions' names.  Allocates nothing. */
bool gpu_av_spirv_has_debug_info(const uint32_t *words, size_t word_count);

/** Returns a ralloc child of mem_ctx that does not refer to words, or NULL without memory. */
struct gpu_av_spirv *gpu_av_spirv_parse(void *mem_ctx, const uint32_t *words, size_t word_count);

/** Where the instruction at that byte offset came from.  The strings live as long as spirv. */
struct gpu_av_location gpu_av_spirv_locate(const struct gpu_av_spirv *spirv, uint32_t offset);

/** The module's source files, each once, the main one first. */
const char *const *gpu_av_spirv_files(const struct gpu_av_spirv *spirv, unsigned *count);

/** As gpu_av_line_index_text(), for one of those, or with their count for one without a name. */
char *gpu_av_spirv_file_text(const struct gpu_av_spirv *spirv, unsigned file, void *mem_ctx);

#ifdef __cplusplus
}
#endif

#endif
