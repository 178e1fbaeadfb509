/* SPDX-License-Identifier: MIT */

#ifndef NIR_GPU_AV_PROBES_H
#define NIR_GPU_AV_PROBES_H

/* What the rest of the compiler does for "lines" and "counts".  It is inline, so that it
 * is there even where the feature is compiled out.
 *
 * A front end leaves signs of the source's control flow, which nir_gpu_av_mark() reads.
 * That leaves probes, which count how often each part of the source runs:
 *
 *    marker(reached, condition)     one counter has reached && condition,
 *                                   and the next has reached && !condition
 *
 * A probe for the arms of a branch stands before it, so the branch can still become a select.
 */

#include "util/u_dynarray.h"
#include "nir_gpu_av_hooks.h"

/** The BASE of a marker. */
enum nir_gpu_av_sign_kind {
   /** These two enclose a call. */
   NIR_GPU_AV_ENTER = -192,
   NIR_GPU_AV_LEAVE,
   /** marker(condition): the "if" that follows is one of the source's. */
   NIR_GPU_AV_TEST,
   /** marker(condition, number): a branch's arm is taken where the condition holds. */
   NIR_GPU_AV_ARM,
   /** The source has a statement here that may leave no instruction. */
   NIR_GPU_AV_STATEMENT,
};

/** In an instruction's column, before it is marked: its position is only its neighbour's. */
#define NIR_GPU_AV_BORROWED_POSITION UINT32_MAX

/** A probe's BASE is this, less the number of its counter. */
#define NIR_GPU_AV_FIRST_PROBE (-256)

/**
 * Expansion leaves markers of two forms to a native driver, which counts in memory of the
 * thread's own, and adds that to one of the timer's banks when the shader ends.
 *
 *    marker(the timer, how many counters)   with this BASE, at the top
 *    marker(condition, amount)              a probe, which adds the amount for each invocation,
 *                                           or if that is 0, the subgroup's size for them all
 */
#define NIR_GPU_AV_BEGIN_COUNTS (-224)

/** A shader with more gets the portable code. */
#define NIR_GPU_AV_MAX_NATIVE_COUNTERS 2048

/** condition may be NULL. */
static inline void
nir_gpu_av_sign(nir_builder *b, enum nir_gpu_av_sign_kind sign, nir_def *condition, uint32_t number)
{
   nir_def *first = condition ? condition : nir_imm_true(b);
   nir_gpu_av_marker(b, first, nir_imm_int(b, (int)number), .base = sign);
}

/** Sorts a switch's arms by the first of their uint64_t values, with the default last. */
static inline uint32_t
nir_gpu_av_case_number(const struct util_dynarray *values, bool is_default)
{
   if (is_default)
      return UINT32_MAX;
   return MIN2((uint32_t)(*(const uint64_t *)values->data) ^ (1u << 31), UINT32_MAX - 1);
}

static inline void
nir_gpu_av_insert_call(nir_builder *b, nir_call_instr *call, bool with_signs)
{
   if (with_signs)
      nir_gpu_av_sign(b, NIR_GPU_AV_ENTER, NULL, 0);
   nir_builder_instr_insert(b, &call->instr);
   if (with_signs)
      nir_gpu_av_sign(b, NIR_GPU_AV_LEAVE, NULL, 0);
}

/** Whether the instruction is a probe, or tells one where it is reached. */
static inline bool
nir_gpu_av_is_probe(const nir_instr *instr)
{
   if (instr->type != nir_instr_type_intrinsic)
      return false;

   const nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
   if (intr->intrinsic == nir_intrinsic_gpu_av_guard)
      return nir_intrinsic_range(intr) == NIR_GPU_AV_AND ||
             nir_intrinsic_range(intr) == NIR_GPU_AV_AND_NOT;
   return intr->intrinsic == nir_intrinsic_gpu_av_marker &&
          nir_intrinsic_base(intr) <= NIR_GPU_AV_FIRST_PROBE;
}

/** For an instruction that is being taken out of one arm of an "if". */
static inline void
nir_gpu_av_predicate_probe(nir_intrinsic_instr *intr, nir_def *condition, bool is_else)
{
   if (intr->intrinsic != nir_intrinsic_gpu_av_marker)
      return;

   nir_builder b = nir_builder_at(nir_before_instr(&intr->instr));
   nir_def *reached = intr->src[0].ssa;

   /* Until expansion, the arithmetic must not count towards what the optimizer decides. */
   if (intr->src[1].ssa->bit_size == 1) {
      reached = nir_gpu_av_guard(&b, reached, condition,
                                 .range = is_else ? NIR_GPU_AV_AND_NOT : NIR_GPU_AV_AND);
   } else {
      reached = nir_iand(&b, reached, is_else ? nir_inot(&b, condition) : condition);
   }
   nir_src_rewrite(&intr->src[0], reached);
}

#endif
