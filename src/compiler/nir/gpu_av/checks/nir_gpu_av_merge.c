/* SPDX-License-Identifier: MIT */

/* Finds the pointer accesses that can share one look-up in the address table.
 *
 *    a = p->a;  if (c) b = p->b;
 *
 * is tested as
 *
 *    outside = no buffer holds p->a to p->b;
 *    a is bad if outside && no buffer holds p->a;  and likewise b
 *
 * So sharing never changes a verdict, even where p->b is past the end and never read.
 */

#include "nir_gpu_av_checks.h"

/* An address less its constant part: root + the sum of index * stride. */
struct base {
   const nir_def *root;
   const nir_def *indices[NIR_GPU_AV_MAX_TERMS];
   uint32_t strides[NIR_GPU_AV_MAX_TERMS];
};

struct candidate {
   struct base base;
   /* From the base to the first marker's byte range. */
   int64_t start;
   struct nir_gpu_av_cover cover;
   /* An earlier one with the same base. */
   struct candidate *next;
};

/* The search for one that fits ends here, which keeps the pass linear. */
#define MAX_CANDIDATES 16

static uint32_t
hash_base(const void *base)
{
   return _mesa_hash_data(base, sizeof(struct base));
}

static bool
same_base(const void *a, const void *c)
{
   return !memcmp(a, c, sizeof(struct base));
}

/* Adds the constant part to *offset. */
static bool
find_base(nir_deref_instr *deref, struct base *base, int64_t *offset)
{
   struct nir_gpu_av_sum sum;
   if (!nir_gpu_av_split_deref(deref, &sum) || sum.root->deref_type != nir_deref_type_cast ||
       sum.constant < INT32_MIN || sum.constant > INT32_MAX)
      return false;

   for (unsigned i = 0; i < sum.term_count; i++) {
      base->indices[i] = sum.terms[i].index;
      base->strides[i] = sum.terms[i].stride;
   }
   base->root = sum.root->parent.ssa;
   *offset += sum.constant;
   return true;
}

/* Widens the cover to hold these bytes too, unless one look-up could then not vouch for it. */
static bool
widen(struct candidate *candidate, int64_t start, uint32_t size)
{
   struct nir_gpu_av_cover *cover = &candidate->cover;
   const int64_t low = MIN2(start - candidate->start, cover->offset);
   const int64_t high = MAX2(start - candidate->start + size, cover->offset + (int64_t)cover->size);
   if (high - low > GPU_AV_ADDRESS_STEP)
      return false;

   cover->offset = (int32_t)low;
   cover->size = high - low;
   return true;
}

static void
plan_marker(struct nir_gpu_av_pass *pass, struct hash_table *bases, nir_intrinsic_instr *marker)
{
   const struct gpu_av_site_facts *site =
      &gpu_av_site_table_get(pass->options->table, nir_intrinsic_base(marker))->facts;
   if (site->kind != GPU_AV_SITE_POINTER || !nir_src_is_const(marker->src[1]) ||
       nir_src_as_uint(marker->src[1]) > GPU_AV_ADDRESS_STEP)
      return;

   struct candidate own = { .start = site->offset,
                            .cover = { .first = marker, .size = nir_src_as_uint(marker->src[1]) } };
   if (!find_base(nir_src_as_deref(marker->src[0]), &own.base, &own.start))
      return;

   nir_metadata_require(pass->b.impl, nir_metadata_dominance);
   const struct hash_entry *entry = _mesa_hash_table_search(bases, &own.base);
   struct candidate *other = own.next = entry ? entry->data : NULL;

   for (unsigned i = 0; other && i < MAX_CANDIDATES; i++, other = other->next) {
      if (nir_block_dominates(other->cover.first->instr.block, marker->instr.block) &&
          widen(other, own.start, own.cover.size)) {
         _mesa_hash_table_insert(pass->covers, marker, &other->cover);
         return;
      }
   }

   struct candidate *added = ralloc_memdup(pass->mem_ctx, &own, sizeof(own));
   if (added) {
      _mesa_hash_table_insert(bases, &added->base, added);
      _mesa_hash_table_insert(pass->covers, marker, &added->cover);
   }
}

void
nir_gpu_av_plan_covers(struct nir_gpu_av_pass *pass)
{
   struct hash_table *bases = _mesa_hash_table_create(pass->mem_ctx, hash_base, same_base);

   /* Resolving guards may have added control flow. */
   nir_progress(true, pass->b.impl, nir_metadata_none);

   nir_foreach_block(block, pass->b.impl) {
      nir_foreach_instr(instr, block) {
         nir_intrinsic_instr *marker = nir_gpu_av_as_intrinsic(instr, nir_intrinsic_gpu_av_site);
         if (marker)
            plan_marker(pass, bases, marker);
      }
   }
}
