/* SPDX-License-Identifier: MIT */

#ifndef NIR_GPU_AV_PRIVATE_H
#define NIR_GPU_AV_PRIVATE_H

/* What only the passes in this directory use. */

#include "compiler/nir/gpu_av/checks/nir_gpu_av_checks.h"
#include "compiler/nir/gpu_av/profile/nir_gpu_av_profile.h"

/* nir_gpu_av_log_stats.c */

/* Prints the shader, if the options ask for that.  when is "before" or "after". */
void nir_gpu_av_dump(nir_shader *shader, const struct nir_gpu_av_options *options,
                     const char *when);

/* nir_gpu_av_nofma.c */

void nir_gpu_av_forbid_fusing(nir_shader *shader);

#endif
