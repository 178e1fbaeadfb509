/* SPDX-License-Identifier: MIT */

/* Drops the marker of a workgroup load that only repeats an earlier one.
 *
 * Unrolling copies a load with its marker.  The optimizer then merges the equal loads, but not
 * their markers: a 4 x 4 tile of products is left with 8 loads and 32 markers.
 *
 * A repeat has the same site and cells as an earlier marker of its block, with nothing between
 * them that writes or orders workgroup memory.  It would leave the same stamp.  If another
 * subgroup stores in between, that store finds the stamp, and has the finding.
 */

#include "nir_gpu_av_workgroup.h"

static uint32_t
hash_marker(const void *key)
{
   const nir_intrinsic_instr *marker = key;
   const uintptr_t words[] = { nir_intrinsic_base(marker), (uintptr_t)marker->src[0].ssa,
                               (uintptr_t)marker->src[1].ssa };
   return _mesa_hash_data(words, sizeof(words));
}

static bool
same_marker(const void *first, const void *second)
{
   const nir_intrinsic_instr *a = first, *c = second;
   return nir_intrinsic_base(a) == nir_intrinsic_base(c) && nir_srcs_equal(a->src[0], c->src[0]) &&
          nir_srcs_equal(a->src[1], c->src[1]);
}

static nir_intrinsic_instr *
as_cell_marker(const struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   nir_intrinsic_instr *race = nir_gpu_av_as_rule_marker(pass, instr, GPU_AV_RULE_SHARED_RACE);
   return race ? race : nir_gpu_av_as_rule_marker(pass, instr, GPU_AV_RULE_UNINIT_SHARED);
}

static void
simplify(struct nir_gpu_av_pass *pass)
{
   if (!nir_gpu_av_checks(pass, GPU_AV_SHARED_RACE) &&
       !nir_gpu_av_checks(pass, GPU_AV_UNINIT_SHARED))
      return;

   /* For each marker, the last stretch of plain loads that had it. */
   struct hash_table *seen = _mesa_hash_table_create(pass->mem_ctx, hash_marker, same_marker);
   uintptr_t stretch = 0;

   nir_foreach_block(block, pass->b.impl) {
      stretch++;
      nir_foreach_instr_safe(instr, block) {
         nir_intrinsic_instr *marker = as_cell_marker(pass, instr);
         if (!marker || nir_gpu_av_cell_of_marker(marker).use != NIR_GPU_AV_LOAD) {
            stretch += marker || nir_gpu_av_as_intrinsic(instr, nir_intrinsic_gpu_av_note);
            continue;
         }

         const struct hash_entry *entry = _mesa_hash_table_search(seen, marker);
         if (entry && (uintptr_t)entry->data == stretch)
            nir_instr_remove(instr);
         else
            _mesa_hash_table_insert(seen, marker, (void *)stretch);
      }
   }
}

const struct nir_gpu_av_family nir_gpu_av_repeats = { .simplify = simplify };
