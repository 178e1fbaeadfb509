/* SPDX-License-Identifier: MIT */

#ifndef NIR_GPU_AV_FENCE_H
#define NIR_GPU_AV_FENCE_H

/* A fence stands before a reading of the timer's clock.  No instruction sinks past it,
 * and the backend waits there for every load.  Otherwise the clock, which depends on
 * nothing, would be read before the work that it is to measure.
 *
 * It uses none of the shader's values: one more reader of a float changes what is fused.
 */

#include "nir.h"

/** The BASE of its marker. */
#define NIR_GPU_AV_FENCE (-128)

static inline bool
nir_gpu_av_is_fence(const nir_instr *instr)
{
   return instr->type == nir_instr_type_intrinsic &&
          nir_instr_as_intrinsic(instr)->intrinsic == nir_intrinsic_gpu_av_marker &&
          nir_intrinsic_base(nir_instr_as_intrinsic(instr)) == NIR_GPU_AV_FENCE;
}

#endif
