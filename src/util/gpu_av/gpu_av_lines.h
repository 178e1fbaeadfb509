/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_LINES_H
#define GPU_AV_LINES_H

/* Time and hits by source line. */

#include "gpu_av_registry.h"
#include "gpu_av_sites.h"

struct gpu_av_line {
   struct gpu_av_shader *shader;
   /** Of one of its instructions. */
   uint32_t spirv_offset;
   struct gpu_av_location location;
   uint64_t cycles, uncertainty, hits;
};

/**
 * Adds what is new in a timer's line counters to the shader's lines, and returns
 * its sum.  A copy of the counters follows them.  period is the length of a tick.
 */
uint64_t gpu_av_take_lines(const struct gpu_av_site_table *table, uint64_t *counters,
                           double period);

/** Appends a struct gpu_av_line for each of the shader's lines that has run. */
void gpu_av_shader_lines(struct gpu_av_shader *shader, struct util_dynarray *lines);

#endif
