/* SPDX-License-Identifier: MIT */

#ifndef NIR_GPU_AV_LINES_H
#define NIR_GPU_AV_LINES_H

#include "nir_gpu_av_private.h"

/* Consecutive instructions of one source line. */
struct nir_gpu_av_piece {
   nir_instr *first;
   /* Its struct gpu_av_line_site's place in the run. */
   uint32_t site;
   /* The most that it can cost, in arithmetic instructions.  With 0 it is only counted. */
   uint32_t weight;
};

#define NIR_GPU_AV_RUN_PIECES 24

/* Pieces that are executed together or not at all. */
struct nir_gpu_av_run {
   struct nir_gpu_av_piece pieces[NIR_GPU_AV_RUN_PIECES];
   struct gpu_av_line_site sites[NIR_GPU_AV_RUN_PIECES];
   uint32_t piece_count, site_count;
   nir_cursor end;
};

/* nir_gpu_av_time.c */

/* Adds what nir_gpu_av_fence.h describes, if the driver takes it. */
void nir_gpu_av_fence(struct nir_gpu_av_pass *pass);

/* nir_gpu_av_runs.c */

/* Appends each struct nir_gpu_av_run, and adds their sites to the table.  Appends
 * none if the shader has too many.  No marker or nop is part of a run, so the runs
 * stay valid while the report loops are added.
 */
void nir_gpu_av_plan_runs(struct nir_gpu_av_pass *pass, const struct util_dynarray *exits,
                          struct util_dynarray *runs);

/* nir_gpu_av_lines.c */

void nir_gpu_av_time_lines(struct nir_gpu_av_pass *pass, const struct util_dynarray *exits,
                           const struct util_dynarray *runs);

#endif
