/* SPDX-License-Identifier: MIT */

#ifndef NIR_GPU_AV_PROBES_H
#define NIR_GPU_AV_PROBES_H

/* What the rest of the compiler does for "lines" and "counts".  It is inline, so that it
 * is there even where the feature is compiled out.
 *
 * A front end leaves signs of the source's control flow, which nir_gpu_av_mark() reads.
 * That leaves probes, which count how often each part of the source runs:
 *
 *    gpu_av_probe(reached, condition)     counter BASE has reached && condition,
 *                                         and the next has reached && !condition
 *
 * A probe for the arms of a branch stands before it, so the branch can still become a select.
 */

#include "util/u_dynarray.h"
#include "nir_gpu_av_hooks.h"

/** In an instruction's column, before it is marked: its position is only its neighbour's. */
#define NIR_GPU_AV_BORROWED_POSITION UINT32_MAX

/** A shader with more counters gets the portable code, even from a native driver. */
#define NIR_GPU_AV_MAX_NATIVE_COUNTERS 2048

/** condition may be NULL. */
static inline void
nir_gpu_av_sign(nir_builder *b, enum nir_gpu_av_note_kind sign, nir_def *condition, uint32_t number)
{
   nir_def *first = condition ? condition : nir_imm_true(b);
   nir_gpu_av_note(b, first, nir_imm_int(b, (int)number), .note_kind = sign);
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
      nir_gpu_av_sign(b, NIR_GPU_AV_NOTE_ENTER, NULL, 0);
   nir_builder_instr_insert(b, &call->instr);
   if (with_signs)
      nir_gpu_av_sign(b, NIR_GPU_AV_NOTE_LEAVE, NULL, 0);
}

/** Whether the instruction counts, or tells a probe where it is reached. */
static inline bool
nir_gpu_av_is_probe(const nir_instr *instr)
{
   return nir_gpu_av_as_intrinsic(instr, nir_intrinsic_gpu_av_probe) ||
          nir_gpu_av_as_intrinsic(instr, nir_intrinsic_gpu_av_count) ||
          nir_gpu_av_as_intrinsic(instr, nir_intrinsic_gpu_av_predicate);
}

/** For an instruction that is being taken out of one arm of an "if". */
static inline void
nir_gpu_av_predicate_probe(nir_intrinsic_instr *intr, nir_def *condition, bool is_else)
{
   nir_builder b = nir_builder_at(nir_before_instr(&intr->instr));
   nir_def *reached = intr->src[0].ssa;

   /* Until expansion, the arithmetic must not count towards what the optimizer decides. */
   if (intr->intrinsic == nir_intrinsic_gpu_av_probe) {
      reached = nir_gpu_av_predicate(&b, reached, condition,
                                     .flags = is_else ? NIR_GPU_AV_PREDICATE_NEGATED : 0u);
   } else if (intr->intrinsic == nir_intrinsic_gpu_av_count) {
      reached = nir_iand(&b, reached, is_else ? nir_inot(&b, condition) : condition);
   }
   nir_src_rewrite(&intr->src[0], reached);
}

#endif
