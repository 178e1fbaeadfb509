/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_PASSES_H
#define GPU_AV_PASSES_H

/* A session's time by labels, render pass, command and pipeline.  Each function takes NULL
 * for the passes, and then does nothing.  The caller locks.
 */

#include "gpu_av_output.h"

struct gpu_av_pass_row;
struct gpu_av_passes;
struct gpu_av_timer;

/** Returns a ralloc context, or NULL without memory. */
struct gpu_av_passes *gpu_av_passes_create(void *mem_ctx);

/** Counts the draws of commands that share these timers, and returns their row or NULL. */
struct gpu_av_pass_row *gpu_av_passes_add_draws(struct gpu_av_passes *passes,
                                                const struct gpu_av_command *command,
                                                const struct gpu_av_timer *timers, uint32_t count);

/** The row may be NULL. */
void gpu_av_pass_row_add_time(struct gpu_av_pass_row *row, mesa_shader_stage stage,
                              uint64_t cycles);

/** Writes a record for each row, in the order of their first use.  Returns how many. */
unsigned gpu_av_passes_write(struct gpu_av_passes *passes, struct gpu_av_record_form form);

#endif
