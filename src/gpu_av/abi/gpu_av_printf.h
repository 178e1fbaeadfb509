/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_PRINTF_H
#define GPU_AV_PRINTF_H

#include <stdint.h>

#include "util/macros.h"

#ifdef __cplusplus
extern "C" {
#endif

/**
 * The shape of one argument of debugPrintfEXT.  Arguments follow each other
 * without padding.  A 64-bit component takes two words, the low one first; any
 * other takes one word, zero-extended.
 */
struct gpu_av_printf_arg {
   /** 1, 8, 16, 32 or 64 */
   uint8_t bit_size;
   uint8_t components;
   uint8_t is_float;
};

static inline unsigned
gpu_av_printf_arg_words(struct gpu_av_printf_arg arg)
{
   return arg.components * DIV_ROUND_UP(arg.bit_size, 32);
}

/**
 * Formats a print as GL_EXT_debug_printf describes, into a ralloc string.
 * Where the format does not suit the arguments, the text is as near as can be
 * and *problem says what is wrong; otherwise *problem is NULL.
 */
char *gpu_av_printf_format(void *mem_ctx, const char *format, const struct gpu_av_printf_arg *args,
                           unsigned arg_count, const uint32_t *words, const char **problem);

/** Says what is wrong with a format, given its arguments' types, or returns NULL. */
const char *gpu_av_printf_problem(const char *format, const struct gpu_av_printf_arg *args,
                                  unsigned arg_count);

#ifdef __cplusplus
}
#endif

#endif
