/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_LINES_H
#define GPU_AV_LINES_H

/* Time, hits and work by source line, call stack and branch. */

#include "gpu_av/abi/gpu_av_sites.h"
#include "gpu_av_registry.h"

struct gpu_av_work {
   /** Each instruction counts for every invocation that ran it. */
   uint64_t counts[GPU_AV_COUNT_KINDS];
   /** The instructions, had every lane of their subgroups been active. */
   uint64_t lanes;
};

/** A source line, or the same in one call.  Without lines it is a stretch of SPIR-V. */
struct gpu_av_line {
   struct gpu_av_shader *shader;
   /** Of one of its instructions. */
   uint32_t spirv_offset;
   struct gpu_av_location location;
   /** In a stack, the line that called this one's function, or NULL. */
   const struct gpu_av_line *caller;

   /** The time that was measured, and the part of it that was the clock's own. */
   double measured, clock;
   uint64_t hits;
   struct gpu_av_work work;

   /** Whether it has a probe, and whether the optimizer has left something of it. */
   bool has_hits, has_code;
};

struct gpu_av_arm {
   uint32_t number;
   uint64_t taken;
};

struct gpu_av_branch {
   uint32_t spirv_offset;
   struct gpu_av_location location;
   /** Its place among those of its line. */
   uint32_t index;
   /** Of struct gpu_av_arm, in order. */
   struct util_dynarray arms;
};

/** What one shader has done.  It is a ralloc context. */
struct gpu_av_breakdown {
   struct gpu_av_work work;
   /** Of struct gpu_av_line *.  There are stacks only if the shader has a call. */
   struct util_dynarray lines, stacks;
   /** Of struct gpu_av_branch *. */
   struct util_dynarray branches;
};

static inline uint64_t
gpu_av_line_cycles(const struct gpu_av_line *line)
{
   return (uint64_t)(MAX2(line->measured - line->clock, 0) + 0.5);
}

uint64_t gpu_av_line_uncertainty(const struct gpu_av_line *line);

static inline bool
gpu_av_line_ran(const struct gpu_av_line *line)
{
   return line->hits || line->measured > 0 || line->work.counts[GPU_AV_INSTRUCTIONS];
}

static inline void
gpu_av_work_add(struct gpu_av_work *sum, const struct gpu_av_work *work)
{
   for (unsigned i = 0; i < GPU_AV_COUNT_KINDS; i++)
      sum->counts[i] += work->counts[i];
   sum->lanes += work->lanes;
}

/** With "counts", has the table's lines reported even if they never run. */
void gpu_av_declare_lines(const struct gpu_av_site_table *table);

/**
 * Adds what is new in a timer's line counters to the shader's, and returns the time in it.
 * A copy of the counters follows them.  period is the length of a tick.
 */
uint64_t gpu_av_take_lines(const struct gpu_av_site_table *table, uint64_t *counters,
                           double period);

/**
 * Of all that the shader has done, or of what no such call has returned yet.  Returns NULL
 * if it has no counters, or without memory.
 */
struct gpu_av_breakdown *gpu_av_break_down(void *mem_ctx, struct gpu_av_shader *shader,
                                           bool only_new);

#endif
