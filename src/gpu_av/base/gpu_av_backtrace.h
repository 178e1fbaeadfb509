/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_BACKTRACE_H
#define GPU_AV_BACKTRACE_H

/* The host's call stack, for MESA_GPU_AV=backtrace. */

#include "util/ralloc.h"

#ifdef __cplusplus
extern "C" {
#endif

#define GPU_AV_BACKTRACE_FRAMES 32

struct gpu_av_backtrace {
   unsigned count;
   /** Return addresses, innermost first.  The driver's own are left out. */
   void *frames[GPU_AV_BACKTRACE_FRAMES];
};

/** The count is 0 where the C library cannot unwind. */
void gpu_av_capture_backtrace(struct gpu_av_backtrace *trace);

/** The same in new memory.  Returns NULL without any. */
const struct gpu_av_backtrace *gpu_av_linear_backtrace(linear_ctx *linear);

/** Such as "draw_scene (/usr/bin/game+0x1a2f)".  The offset is the call's, as addr2line takes it.
 */
char *gpu_av_describe_frame(void *mem_ctx, const struct gpu_av_backtrace *trace, unsigned frame);

#ifdef __cplusplus
}
#endif

#endif
