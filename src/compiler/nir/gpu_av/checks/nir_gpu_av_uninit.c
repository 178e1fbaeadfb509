/* SPDX-License-Identifier: MIT */

/* uninit-shared.
 *
 *    tile[i] = value;  value = tile[j];
 *
 * becomes
 *
 *    written[i] = 1;  tile[i] = value;  if (!written[j]) report;  value = tile[j];
 *
 * Whatever orders the application's two accesses also orders ours.
 */

#include "nir_gpu_av_workgroup.h"

/* Whether the outcome depends on what the memory held. */
static bool
reads(const struct nir_gpu_av_shared_access *access)
{
   nir_intrinsic_instr *intr = access->intr;
   if (!nir_intrinsic_has_atomic_op(intr))
      return access->use == NIR_GPU_AV_LOAD || access->use == NIR_GPU_AV_ATOMIC_LOAD;

   /* Without atomic stores, these two stand in for one. */
   const nir_atomic_op op = nir_intrinsic_atomic_op(intr);
   const bool replaces =
      op == nir_atomic_op_xchg || (op == nir_atomic_op_iand && nir_src_is_const(intr->src[1]) &&
                                   !nir_src_as_uint(intr->src[1]));
   return !replaces || !nir_def_is_unused(&intr->def);
}

static void
mark(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   struct nir_gpu_av_shared_access access;
   if (!nir_gpu_av_checks_workgroup(pass, GPU_AV_UNINIT_SHARED) ||
       pass->workgroup->has_unknown_write || !nir_gpu_av_find_shared_access(pass, instr, &access) ||
       access.region->is_zeroed)
      return;

   struct nir_gpu_av_region *region = access.region;
   if (!region->uninit_words) {
      region->uninit_words = pass->workgroup->uninit_words + 1;
      pass->workgroup->uninit_words += nir_gpu_av_cell_count(region);
   }

   if (reads(&access))
      nir_gpu_av_mark_cells(pass, &access, GPU_AV_RULE_UNINIT_SHARED, region->uninit_words - 1);

   /* This is no site, so that no limit on sites can leave it out. */
   if (access.use == NIR_GPU_AV_STORE || access.use == NIR_GPU_AV_ATOMIC_WRITE)
      nir_gpu_av_mark_cells(pass, &access, GPU_AV_RULE_NONE, region->uninit_words - 1);
}

static nir_intrinsic_instr *
as_marker(const struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   nir_intrinsic_instr *write = nir_gpu_av_as_note(instr, NIR_GPU_AV_NOTE_WRITE);
   return write ? write : nir_gpu_av_as_rule_marker(pass, instr, GPU_AV_RULE_UNINIT_SHARED);
}

struct shadow {
   nir_builder *b;
   uint32_t first_word;
};

static void
build_cell(const void *data, nir_intrinsic_instr *marker, struct nir_gpu_av_verdict *verdict)
{
   const struct shadow *shadow = data;
   nir_builder *b = shadow->b;
   nir_def *word = nir_iadd_imm(b, verdict->cell,
                                shadow->first_word + nir_gpu_av_cell_of_marker(marker).first_word);

   if (nir_gpu_av_as_note(&marker->instr, NIR_GPU_AV_NOTE_WRITE)) {
      nir_gpu_av_store_word(b, word, nir_imm_int(b, 1));
   } else {
      verdict->bad = nir_ieq_imm(b, nir_gpu_av_load_word(b, word), 0);
      verdict->value = nir_imm_int(b, 0);
   }
}

static void
expand_marker(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *marker, uint32_t first_word)
{
   const struct shadow shadow = { &pass->b, first_word };
   const struct nir_gpu_av_verdict verdict =
      nir_gpu_av_build_cells(pass, marker, build_cell, &shadow);

   if (nir_gpu_av_as_note(&marker->instr, NIR_GPU_AV_NOTE_WRITE))
      nir_instr_remove(&marker->instr);
   else
      nir_gpu_av_judge(&pass->b, marker, verdict.bad, GPU_AV_RULE_UNINIT_SHARED, verdict.cell, NULL,
                       NULL);
}

static void
expand(struct nir_gpu_av_pass *pass, const struct util_dynarray *instrs)
{
   if (!nir_gpu_av_checks_workgroup(pass, GPU_AV_UNINIT_SHARED))
      return;

   uint32_t words = 0;
   util_dynarray_foreach(instrs, nir_instr *, instr) {
      nir_intrinsic_instr *marker = as_marker(pass, *instr);
      if (marker) {
         const struct nir_gpu_av_cell cell = nir_gpu_av_cell_of_marker(marker);
         words = MAX2(words, cell.first_word + cell.count);
      }
   }

   const int first = words ? nir_gpu_av_reserve_words(pass, GPU_AV_UNINIT_SHARED, words) : -1;

   util_dynarray_foreach(instrs, nir_instr *, instr) {
      nir_intrinsic_instr *marker = as_marker(pass, *instr);
      if (marker && first >= 0)
         expand_marker(pass, marker, first);
      else if (marker)
         nir_instr_remove(*instr);
   }
}

const struct nir_gpu_av_family nir_gpu_av_uninit = { .mark = mark, .expand = expand };
