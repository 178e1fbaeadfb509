/* SPDX-License-Identifier: MIT */

/* Finds the checks whose tests can wait for their report.
 *
 *    for (...) value = data[i];
 *
 * needs no comparison in the loop.  The site keeps its peak, the largest i that it has used, and
 * some i has failed if and only if that one has.  So the peak is also a true value to report.
 * A site with a constant descriptor and a constant offset has only to note that it ran.
 */

#include "nir_gpu_av_emit.h"

/* Above the parts that nir_gpu_av_split_checks() numbers. */
#define FIRST_PART 8

/* The copies of a site that fit none of these are tested where they are. */
#define MAX_SHAPES 8

bool
nir_gpu_av_lasts(nir_def *value)
{
   nir_block *block = nir_def_block(value);
   return nir_def_is_const(value) || (block->cf_node.parent->type == nir_cf_node_function &&
                                      nir_cf_node_is_first(&block->cf_node));
}

nir_def *
nir_gpu_av_reuse(nir_builder *b, nir_def *lasting)
{
   return nir_def_is_const(lasting) ? nir_imm_int(b, (int)nir_src_as_uint(nir_src_for_ssa(lasting)))
                                    : lasting;
}

nir_def *
nir_gpu_av_index_limit(nir_builder *b, const struct nir_gpu_av_extent *extent)
{
   const uint32_t end = extent->start + extent->size;
   nir_def *range = nir_gpu_av_reuse(b, extent->range);
   if (end == extent->stride)
      return nir_udiv_imm(b, range, extent->stride);

   /* (range - end) / stride + 1, or 0 */
   nir_def *last = nir_udiv_imm(b, nir_iadd_imm(b, range, -(int64_t)end), extent->stride);
   return nir_gpu_av_zero_if(b, nir_ult_imm(b, range, end), nir_iadd_imm(b, last, 1));
}

nir_def *
nir_gpu_av_exceeds(nir_builder *b, const struct nir_gpu_av_extent *extent)
{
   if (!nir_def_is_const(extent->index))
      return nir_uge(b, extent->index, nir_gpu_av_index_limit(b, extent));

   const uint64_t end = nir_src_as_uint(nir_src_for_ssa(extent->index)) * extent->stride +
                        extent->start + extent->size;
   return end > UINT32_MAX ? nir_imm_true(b)
                           : nir_ult_imm(b, nir_gpu_av_reuse(b, extent->range), end);
}

static bool
lasts_or_is_absent(nir_def *value)
{
   return !value || nir_gpu_av_lasts(value);
}

static bool
can_wait(const struct nir_gpu_av_fault *fault)
{
   bool lasts = nir_gpu_av_is_deferred(fault) && lasts_or_is_absent(fault->extent.range) &&
                lasts_or_is_absent(fault->detail);
   for (unsigned i = fault->extent.range != NULL; i < GPU_AV_FAULT_VALUES; i++)
      lasts &= lasts_or_is_absent(fault->values[i]);
   return lasts;
}

static bool
same_word(nir_def *a, nir_def *c)
{
   return a && c ? nir_gpu_av_same_value(a, c) : a == c;
}

static bool
same_shape(const struct nir_gpu_av_fault *a, const struct nir_gpu_av_fault *c)
{
   bool same = same_word(a->extent.range, c->extent.range) && same_word(a->detail, c->detail) &&
               a->extent.stride == c->extent.stride && a->extent.start == c->extent.start &&
               a->extent.size == c->extent.size && (a->extent.range || a->bad == c->bad);
   for (unsigned i = 1; i < GPU_AV_FAULT_VALUES; i++)
      same &= same_word(a->values[i], c->values[i]);
   return same;
}

void
nir_gpu_av_defer_checks(struct nir_gpu_av_pass *pass, struct util_dynarray *checks)
{
   struct row {
      const struct nir_gpu_av_fault *shapes[MAX_SHAPES];
   } *rows = rzalloc_array(pass->mem_ctx, struct row, gpu_av_site_table_rows(pass->options->table));

   util_dynarray_foreach(checks, struct nir_gpu_av_check, check) {
      const struct nir_gpu_av_fault **shapes = rows[check->row].shapes;
      unsigned i = can_wait(&check->fault) ? 0 : MAX_SHAPES;
      while (i < MAX_SHAPES && shapes[i] && !same_shape(shapes[i], &check->fault))
         i++;

      if (i < MAX_SHAPES) {
         shapes[i] = &check->fault;
         check->part = FIRST_PART + i;
      } else {
         check->fault.extent.range = NULL;
         check->fault.steady = false;
      }
   }
}
