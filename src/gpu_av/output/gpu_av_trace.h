/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_TRACE_H
#define GPU_AV_TRACE_H

/* One session's track in MESA_GPU_AV_TRACE.  Each function takes NULL for a
 * trace, and then does nothing.  The caller locks.
 */

#include "gpu_av_session.h"

struct gpu_av_report;
struct gpu_av_timer;
struct gpu_av_trace;

/** Returns a ralloc context, or NULL without memory. */
struct gpu_av_trace *gpu_av_trace_create(const struct gpu_av_session_info *info);

/** Ends what is open. */
void gpu_av_trace_destroy(struct gpu_av_trace *trace);

/** Between the first and the last come only the command's stages. */
void gpu_av_trace_begin_command(struct gpu_av_trace *trace, const struct gpu_av_command *command,
                                const struct gpu_av_timer *timers, uint32_t count);
void gpu_av_trace_add_stage(struct gpu_av_trace *trace, struct gpu_av_shader *shader,
                            uint64_t cycles);
void gpu_av_trace_end_command(struct gpu_av_trace *trace);

void gpu_av_trace_end_frame(struct gpu_av_trace *trace, uint32_t frame, uint64_t wall_ns);

/** Marks a finding at the start of its command, or else at the end of the track. */
void gpu_av_trace_mark(struct gpu_av_trace *trace, const struct gpu_av_report *report);

#endif
