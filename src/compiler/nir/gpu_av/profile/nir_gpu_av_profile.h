/* SPDX-License-Identifier: MIT */

#ifndef NIR_GPU_AV_PROFILE_H
#define NIR_GPU_AV_PROFILE_H

/* Times a shader, and counts its lines. */

#include "compiler/nir/gpu_av/emit/nir_gpu_av_emit.h"

/* nir_gpu_av_time.c */

void nir_gpu_av_time(struct nir_gpu_av_pass *pass, const struct util_dynarray *exits);

/* The clock's low word. */
nir_def *nir_gpu_av_read_clock(struct nir_gpu_av_pass *pass);

/* Whether the clock must stop during the instruction. */
bool nir_gpu_av_lets_others_run(const struct nir_gpu_av_pass *pass, nir_instr *instr);

/* The address of the shader's timer. */
nir_def *nir_gpu_av_find_shards(struct nir_gpu_av_pass *pass);

/* nir_gpu_av_probes.c */

/* Reads the front end's signs, and removes those of branches.  It comes before any other marking.
 */
void nir_gpu_av_mark_lines(struct nir_gpu_av_pass *pass, nir_shader *shader);

/* nir_gpu_av_frames.c */

/* Takes the body of a clone that was made before timing, for the frames that are not profiled. */
void nir_gpu_av_add_untimed_copy(nir_function_impl *impl, nir_function_impl *copy);

#endif
