/* SPDX-License-Identifier: MIT */

#ifndef NIR_GPU_AV_USES_H
#define NIR_GPU_AV_USES_H

/* A bad value is harmless if the shader throws it away:
 *
 *    s = sqrt(x);  result = x >= 0 ? s : 0;
 *
 * This finds the places at which a value starts to matter, and on what conditions.
 */

#include "nir_gpu_av_analysis.h"

/** A value that more selects than this have let through counts as used. */
#define NIR_GPU_AV_MAX_CONDITIONS 4
/** A value is followed to this many places. */
#define NIR_GPU_AV_MAX_CONSUMERS 8

struct nir_gpu_av_consumer {
   /** The value, its operands and the conditions are all defined here. */
   nir_cursor cursor;

   unsigned condition_count;
   struct {
      nir_scalar value;
      bool expected;
   } conditions[NIR_GPU_AV_MAX_CONDITIONS];
};

struct nir_gpu_av_uses;

/**
 * With through_variables, it follows values through local variables, in a copy
 * of the shader.  Afterwards the caller may add instructions, but not blocks.
 */
struct nir_gpu_av_uses *nir_gpu_av_analyze_uses(struct nir_gpu_av_pass *pass,
                                                nir_function_impl *impl, bool through_variables);

/** The value must be an ALU instruction's.  Returns how many places there are. */
unsigned nir_gpu_av_find_uses(struct nir_gpu_av_uses *uses, nir_scalar value,
                              struct nir_gpu_av_consumer found[NIR_GPU_AV_MAX_CONSUMERS]);

#endif
