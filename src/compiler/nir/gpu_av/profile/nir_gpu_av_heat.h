/* SPDX-License-Identifier: MIT */

#ifndef NIR_GPU_AV_HEAT_H
#define NIR_GPU_AV_HEAT_H

#include "nir_gpu_av_profile.h"

struct nir_gpu_av_heat {
   /* How many of the subgroup's invocations are not helpers. */
   nir_def *active;
   /* For each exit, a nir_def * with the time up to it.  Empty if the shader has no heat. */
   struct util_dynarray ticks;
};

/* Call the first before the shader is timed, and the second after. */
void nir_gpu_av_measure_heat(struct nir_gpu_av_pass *pass, const struct util_dynarray *exits,
                             struct nir_gpu_av_heat *heat);
void nir_gpu_av_add_heat(struct nir_gpu_av_pass *pass, const struct util_dynarray *exits,
                         const struct nir_gpu_av_heat *heat);

#endif
