/* SPDX-License-Identifier: MIT */

#ifndef LP_BLD_GPU_AV_DRIVER_H
#define LP_BLD_GPU_AV_DRIVER_H

/* What llvmpipe must know to have gallivm run instrumented shaders.  Hidden
 * memory is the process's own.  This needs no header of LLVM's.
 */

#include "pipe/p_gpu_av.h"

struct pipe_screen;

/** The constant buffer whose user_buffer is the record.  Vulkan's sets end before it. */
#define LP_GPU_AV_RECORD_SLOT 15

/** Added to the row that a shader passes to C, if the slot's peak is wanted. */
#define LP_GPU_AV_ROW_WITH_PEAK (1u << 23)

/** What a record's driver_data must point to.  Code is cached, so it cannot hold addresses. */
extern const struct lp_gpu_av_functions lp_gpu_av_functions;

/** For pipe_screen::get_gpu_av_driver. */
void lp_gpu_av_get_driver(struct pipe_screen *screen, struct pipe_gpu_av_driver *driver);

/** The scopes with which NIR asks for our two clocks.  No application's clock has either. */
#define LP_GPU_AV_QUICK_CLOCK  SCOPE_INVOCATION
#define LP_GPU_AV_FENCED_CLOCK SCOPE_SHADER_CALL

/** Nanoseconds for each tick of either. */
double lp_gpu_av_clock_period(mesa_scope scope);

/** The quick clock, for C. */
uint32_t lp_gpu_av_read_clock(void);

struct gpu_av_timer_shard;

/** Counts invocations that ran a shader without branches in C, as if in full subgroups. */
void lp_gpu_av_count_entries(struct gpu_av_timer_shard *shards, uint64_t invocations);

/** Enclose work that a shader sets off but that is the driver's own, such as compiling. */
void lp_gpu_av_pause_clock(void);
void lp_gpu_av_resume_clock(void);

#endif
