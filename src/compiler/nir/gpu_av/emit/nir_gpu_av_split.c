/* SPDX-License-Identifier: MIT */

/* An invocation keeps one set of values for a site until its group is reported.  An access that
 * runs again before that can fail another check, which would replace them.  So
 *
 *    marker(bad, detail)
 *
 * becomes a marker for each check that the detail can name, each with values of its own:
 *
 *    marker(bad && detail names descriptor-index, detail)
 *    marker(bad && detail names buffer-bounds, detail)
 *
 * gpu_av_broken_rules() is the host's reading of a detail, which this must follow.
 */

#include "nir_gpu_av_groups.h"

/* A descriptor's missing flags, by the check that they fail.  The first that applies counts. */
static const uint32_t descriptor_checks[] = {
   GPU_AV_DESC_POINTS, GPU_AV_DESC_IN_ARRAY, GPU_AV_DESC_VALIDITY,
   GPU_AV_DESC_MATCH,  GPU_AV_DESC_BUILT,
};

struct splitter {
   nir_builder *b;
   struct util_dynarray *checks;
   const struct nir_gpu_av_check *whole;
   uint8_t parts;
};

static void
add_part(struct splitter *s, struct nir_gpu_av_fault fault)
{
   const int place = (int)util_dynarray_num_elements(s->checks, struct nir_gpu_av_check);
   const struct nir_gpu_av_check part = {
      .marker = nir_gpu_av_pending(s->b, fault.bad, fault.bad, .base = place),
      .row = s->whole->row,
      .part = s->parts++,
      .fault = fault,
   };
   util_dynarray_append(s->checks, part);
}

static void
split_pointer(struct splitter *s)
{
   nir_builder *b = s->b;
   struct nir_gpu_av_fault bounds = s->whole->fault, alignment = bounds;

   bounds.detail = nir_iand_imm(b, bounds.detail, ~GPU_AV_POINTER_MISALIGNED);
   bounds.bad = nir_i2b(b, bounds.detail);
   alignment.bad = nir_test_mask(b, alignment.detail, GPU_AV_POINTER_MISALIGNED);
   alignment.detail = nir_imm_int(b, GPU_AV_POINTER_MISALIGNED);

   add_part(s, bounds);
   add_part(s, alignment);
}

static void
split_descriptor(struct splitter *s, uint32_t needs)
{
   nir_builder *b = s->b;
   const struct nir_gpu_av_fault *whole = &s->whole->fault;
   uint32_t earlier = GPU_AV_DESC_NULL;

   for (unsigned i = 0; i < ARRAY_SIZE(descriptor_checks); i++) {
      const uint32_t flags = descriptor_checks[i] & needs;
      if (!flags)
         continue;

      nir_def *is_first = nir_inot(b, nir_test_mask(b, whole->detail, earlier));
      add_part(s,
               (struct nir_gpu_av_fault){
                  .bad = nir_iand(b, is_first, nir_test_mask(b, whole->detail, flags)),
                  .detail = util_bitcount(flags) == 1 ? nir_imm_int(b, (int)flags) : whole->detail,
                  .values = { NULL, whole->values[1] },
               });
      earlier |= flags;
   }

   /* Only a site that tests a range keeps its size. */
   if (whole->values[2]) {
      struct nir_gpu_av_fault bounds = *whole;
      bounds.bad = nir_iand(b, whole->bad, nir_ieq_imm(b, whole->detail, 0));
      bounds.detail = NULL;
      add_part(s, bounds);
   }
}

static bool
has_several_checks(const struct nir_gpu_av_pass *pass, const struct gpu_av_site_facts *site)
{
   switch (site->kind) {
   case GPU_AV_SITE_POINTER:
      return site->align > 1 && nir_gpu_av_checks(pass, GPU_AV_ADDRESS_BOUNDS) &&
             nir_gpu_av_checks(pass, GPU_AV_ADDRESS_ALIGNMENT);
   case GPU_AV_SITE_BUFFER:
   case GPU_AV_SITE_STRUCTURE:
   case GPU_AV_SITE_DESCRIPTOR:
      return site->needs != 0;
   default:
      return false;
   }
}

/* What is known of a row's checks, which unrolling and inlining make several. */
struct row {
   nir_def *detail;
   bool detail_changes;
};

static void
visit(struct row *row, nir_function_impl *impl, const struct nir_gpu_av_check *check)
{
   nir_def *detail = check->fault.detail;
   row->detail_changes |= (row->detail && row->detail != detail) ||
                          (nir_gpu_av_enclosing_loop(&check->marker->instr.block->cf_node) &&
                           nir_def_block(detail) != nir_start_block(impl));
   row->detail = detail;
}

static bool
can_wait(const struct nir_gpu_av_pass *pass, const struct nir_gpu_av_check *check)
{
   return check->fault.detail && !nir_gpu_av_is_deferred(&check->fault) &&
          !nir_gpu_av_reports_at_once(pass, &check->fault);
}

void
nir_gpu_av_split_checks(struct nir_gpu_av_pass *pass, struct util_dynarray *checks)
{
   const struct gpu_av_site_table *table = pass->options->table;
   struct row *rows = rzalloc_array(pass->mem_ctx, struct row, gpu_av_site_table_rows(table));
   util_dynarray_foreach(checks, struct nir_gpu_av_check, check) {
      if (can_wait(pass, check))
         visit(&rows[check->row], pass->b.impl, check);
   }

   const unsigned count = util_dynarray_num_elements(checks, struct nir_gpu_av_check);
   for (unsigned i = 0; i < count; i++) {
      const struct nir_gpu_av_check whole =
         *util_dynarray_element(checks, struct nir_gpu_av_check, i);
      const struct gpu_av_site_facts *site = &gpu_av_site_table_get(table, whole.row)->facts;
      if (!can_wait(pass, &whole) || !rows[whole.row].detail_changes ||
          !has_several_checks(pass, site))
         continue;

      struct splitter splitter = { &pass->b, checks, &whole };
      pass->b.cursor = nir_instr_remove(&whole.marker->instr);
      if (site->kind == GPU_AV_SITE_POINTER)
         split_pointer(&splitter);
      else
         split_descriptor(&splitter, site->needs);
   }
}
