/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_EXCERPT_H
#define GPU_AV_EXCERPT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GPU_AV_EXCERPT_LINES 10

/** An instruction, which is the last, and the nearest of those that made its operands. */
struct gpu_av_excerpt {
   unsigned count;
   struct {
      uint32_t spirv_offset;
      const char *text;
   } lines[GPU_AV_EXCERPT_LINES];
};

/**
 * Disassembles the instruction at that byte offset.  Returns a ralloc context, or NULL if
 * SPIRV-Tools is not built in or cannot read the module up to there.
 */
struct gpu_av_excerpt *gpu_av_excerpt_create(const uint32_t *words, size_t word_count,
                                             uint32_t offset);

#ifdef __cplusplus
}
#endif

#endif
