/* SPDX-License-Identifier: MIT */

#ifndef NIR_GPU_AV_FLOATS_H
#define NIR_GPU_AV_FLOATS_H

/* What the checks on float results share.
 *
 * One more reader of a float changes what the optimizer may fuse or reassociate,
 * and so the program's bits.  These checks therefore add only rows while marking.
 * After optimization they read a replica of the arithmetic, which starts from the
 * same loads and phis, and which the optimizer must leave as it is.
 */

#include "compiler/nir/gpu_av/analysis/nir_gpu_av_uses.h"
#include "nir_gpu_av_checks.h"

struct nir_gpu_av_floats {
   /** Each nir_alu_instr * that has a replica, in order. */
   struct util_dynarray instrs;
   struct nir_gpu_av_uses *uses;

   struct hash_table *replicas;
   /** Of each phi that may be undefined, one that is a NaN instead. */
   struct hash_table *phis;
   struct hash_table_u64 *rows;
   /** A 0 that the compiler cannot see through. */
   nir_def *zero;
};

/** Builds the replica on the first call. */
struct nir_gpu_av_floats *nir_gpu_av_floats(struct nir_gpu_av_pass *pass);

/** The row that was added for the instruction's offset and the rule, or -1. */
int nir_gpu_av_float_row(const struct nir_gpu_av_floats *floats, nir_instr *instr,
                         enum gpu_av_rule rule);

bool nir_gpu_av_has_replica(const struct nir_gpu_av_floats *floats, nir_def *def);

/** Any value, in a form that a check may read. */
nir_def *nir_gpu_av_read_float(nir_builder *b, const struct nir_gpu_av_floats *floats,
                               nir_scalar value);

nir_def *nir_gpu_av_is_finite(nir_builder *b, nir_def *value);

/** Adds the marker of a GPU_AV_SITE_RESULT, at the builder's cursor. */
void nir_gpu_av_mark_result(nir_builder *b, int row, const struct nir_gpu_av_fault *fault);

nir_gpu_av_tester nir_gpu_av_test_result;

#endif
