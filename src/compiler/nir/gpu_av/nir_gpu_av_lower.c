/* SPDX-License-Identifier: MIT */

/* The third pass: builds the report loops and the address look-ups.
 *
 * They are most of what checks add, and an optimizer has little to gain from
 * them.  So a driver can leave them as intrinsics until it has finished
 * optimizing.  Those carry all that is needed, and survive serialization.
 */

#include "nir_gpu_av_private.h"

/* NULL if it can be anything. */
static nir_def *
word(nir_builder *b, nir_def *words, unsigned component)
{
   const nir_scalar scalar = nir_scalar_resolved(words, component);
   return nir_scalar_is_undef(scalar) ? NULL : nir_mov_scalar(b, scalar);
}

static void
add_member(nir_builder *b, struct nir_gpu_av_report *report, nir_intrinsic_instr *marker)
{
   assert(report->count < NIR_GPU_AV_MAX_GROUP_SIZE);
   nir_def **words = report->words[report->count];
   words[NIR_GPU_AV_WORD_ROW] = nir_imm_int(b, nir_intrinsic_base(marker) - (int)report->count);
   for (unsigned i = NIR_GPU_AV_WORD_DETAIL; i < NIR_GPU_AV_WORD_COUNT; i++)
      words[i] = word(b, marker->src[0].ssa, i - NIR_GPU_AV_WORD_DETAIL);

   report->mask = marker->src[1].ssa;
   report->count++;
}

static void
lower_report(nir_builder *b, struct nir_gpu_av_report *report, nir_intrinsic_instr *marker)
{
   report->identity = marker->src[0].ssa;
   report->record = marker->src[1].ssa;
   report->with_peak = nir_intrinsic_flags(marker) & NIR_GPU_AV_REPORT_PEAK;

   nir_gpu_av_build_report(b, report);
   report->count = 0;
}

static nir_def *
lower_value(nir_builder *b, nir_intrinsic_instr *intr)
{
   nir_def *value = intr->src[0].ssa, *condition = intr->src[1].ssa;

   switch (intr->intrinsic) {
   case nir_intrinsic_gpu_av_address_room:
      return nir_gpu_av_find_room(b, intr);
   case nir_intrinsic_gpu_av_null_if:
      return nir_bcsel(b, condition, nir_imm_int(b, (int)NIR_GPU_AV_NULL_ELEMENT), value);
   case nir_intrinsic_gpu_av_clip:
      return nir_bcsel(b, nir_i2b(b, condition), value,
                       nir_imm_int(b, (int)NIR_GPU_AV_NULL_ELEMENT));
   case nir_intrinsic_gpu_av_set_bit:
      return nir_gpu_av_set_bit_if(b, condition, value, nir_intrinsic_base(intr));
   default:
      UNREACHABLE("expansion has left an intrinsic of its own");
   }
}

static bool
lower_impl(nir_function_impl *impl, unsigned ballot_bits)
{
   /* A loop splits its block, so they are found first. */
   struct util_dynarray found = UTIL_DYNARRAY_INIT;
   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block) {
         if (nir_gpu_av_is_own(instr) &&
             !nir_gpu_av_as_intrinsic(instr, nir_intrinsic_gpu_av_fence))
            util_dynarray_append(&found, nir_instr_as_intrinsic(instr));
      }
   }

   nir_builder b = nir_builder_create(impl);
   struct nir_gpu_av_report report = { .ballot_bits = ballot_bits };

   util_dynarray_foreach(&found, nir_intrinsic_instr *, each) {
      nir_intrinsic_instr *intr = *each;
      b.cursor = nir_before_instr(&intr->instr);

      if (intr->intrinsic == nir_intrinsic_gpu_av_fault)
         add_member(&b, &report, intr);
      else if (intr->intrinsic == nir_intrinsic_gpu_av_flush)
         lower_report(&b, &report, intr);
      else
         nir_def_rewrite_uses(&intr->def, lower_value(&b, intr));
      nir_instr_remove(&intr->instr);
   }

   const bool progress = found.size > 0;
   util_dynarray_fini(&found);
   return nir_progress(progress, impl, nir_metadata_none);
}

bool
nir_gpu_av_lower(nir_shader *shader, unsigned ballot_bits)
{
   bool progress = false;
   nir_foreach_function_impl(impl, shader)
      progress |= lower_impl(impl, ballot_bits);
   return progress;
}
