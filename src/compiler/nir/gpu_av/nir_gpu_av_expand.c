/* SPDX-License-Identifier: MIT */

/* The second pass: resolves guards, tests markers, blocks accesses, then hands
 * the tests to the report loops and adds the timer.
 */

#include "compiler/nir/gpu_av/profile/nir_gpu_av_heat.h"
#include "compiler/nir/gpu_av/profile/nir_gpu_av_lines.h"
#include "util/bitset.h"
#include "nir_gpu_av_private.h"

static void
test_rule(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *marker,
          const struct gpu_av_site_facts *site, struct nir_gpu_av_fault *fault)
{
   if (nir_src_is_const(marker->src[0]) && nir_src_as_uint(marker->src[0]) == GPU_AV_RULE_NONE)
      return;

   /* llvmpipe abandons a workgroup soon after its first subgroup has ended. */
   fault->urgent = site->rule == GPU_AV_RULE_BARRIER_DIVERGENCE;
   fault->detail = marker->src[0].ssa;
   fault->bad = nir_ine_imm(&pass->b, fault->detail, GPU_AV_RULE_NONE);
   for (unsigned i = 0; i < GPU_AV_FAULT_VALUES; i++)
      fault->values[i] = nir_mov_scalar(&pass->b, nir_scalar_resolved(marker->src[1].ssa, i));
}

static nir_gpu_av_tester *
find_tester(enum gpu_av_site_kind kind)
{
   for (unsigned i = 0; nir_gpu_av_families[i]; i++) {
      if (nir_gpu_av_families[i]->test && nir_gpu_av_families[i]->site_kind == kind)
         return nir_gpu_av_families[i]->test;
   }
   assert(kind == GPU_AV_SITE_RULE);
   return test_rule;
}

static nir_def *
guard_is_bad(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *guard)
{
   if (nir_gpu_av_guard_limit(guard))
      return nir_gpu_av_index_is_bad(pass, nir_get_scalar(guard->src[1].ssa, 0),
                                     nir_gpu_av_guard_limit(guard));

   if (nir_def_is_unused(&guard->def))
      return NULL;

   nir_def *whole =
      nir_gpu_av_as_whole_guard(&guard->instr) ? nir_gpu_av_tested(pass, guard) : NULL;
   if (whole)
      return whole;

   /* A load that is still there gives zero by itself, once it is blocked. */
   nir_intrinsic_instr *load =
      nir_gpu_av_as_intrinsic(nir_def_instr(guard->src[0].ssa), nir_intrinsic_load_deref);
   if (load && load->src[0].ssa == guard->src[1].ssa)
      return NULL;

   nir_deref_instr *deref = nir_src_as_deref(guard->src[1]);
   const struct nir_gpu_av_byte_range bytes = nir_gpu_av_bytes_of_deref(deref);
   return nir_deref_mode_is(deref, nir_var_mem_global) ? nir_gpu_av_pointer_is_bad(pass, bytes)
                                                       : nir_gpu_av_buffer_is_bad(pass, bytes);
}

static void
resolve_guard(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *guard)
{
   pass->b.cursor = nir_before_instr(&guard->instr);
   nir_def *bad = nir_gpu_av_blocks(pass) ? guard_is_bad(pass, guard) : NULL;
   nir_def_replace(&guard->def, nir_gpu_av_zero_if(&pass->b, bad, guard->src[0].ssa));
}

static void
test_marker(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *marker, struct util_dynarray *checks)
{
   struct nir_gpu_av_check check = { .marker = marker, .row = nir_intrinsic_base(marker) };
   const struct gpu_av_site_facts *site =
      &gpu_av_site_table_get(pass->options->table, check.row)->facts;

   pass->tested.bad = NULL;
   pass->tested.spirv_offset = site->spirv_offset;
   pass->b.cursor = nir_before_instr(&marker->instr);
   find_tester(site->kind)(pass, marker, site, &check.fault);

   if (check.fault.bad) {
      marker->intrinsic = nir_intrinsic_gpu_av_pending;
      nir_intrinsic_set_base(marker,
                             (int)util_dynarray_num_elements(checks, struct nir_gpu_av_check));
      util_dynarray_append(checks, check);
   } else {
      nir_instr_remove(&marker->instr);
   }
}

/* MESA_GPU_AV_MAX_SITES must leave the other accesses as they were. */
static bool
is_beyond_sites(const struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   const struct gpu_av_site_table *table = pass->options->table;
   if (gpu_av_site_table_checks(table) < pass->options->user->max_sites)
      return false;

   util_dynarray_foreach(&table->sites, struct gpu_av_site, site) {
      if (site->facts.spirv_offset == nir_gpu_av_spirv_offset(instr))
         return false;
   }
   return true;
}

static void
block_instr(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   if (instr->type == nir_instr_type_alu || !nir_gpu_av_blocks(pass) ||
       is_beyond_sites(pass, instr))
      return;

   for (unsigned i = 0; nir_gpu_av_families[i]; i++) {
      pass->b.cursor = nir_before_instr(instr);
      if (nir_gpu_av_families[i]->block)
         nir_gpu_av_families[i]->block(pass, instr);
   }
}

static void
block_apart(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   nir_instr *repeats[NIR_MAX_VEC_COMPONENTS];
   const unsigned count = nir_gpu_av_take_apart(pass, instr, repeats);
   block_instr(pass, instr);

   nir_def *bad = pass->tested.bad;
   pass->tested.bad = NULL;
   for (unsigned i = 0; i < count; i++)
      block_instr(pass, repeats[i]);
   pass->tested.bad = bad;
}

bool
nir_gpu_av_block_arrays(nir_shader *shader, const struct nir_gpu_av_options *options,
                        unsigned modes)
{
   struct nir_gpu_av_pass pass = { .options = options };
   if (!nir_gpu_av_blocks(&pass) || !options->user->checks)
      return false;

   nir_function_impl *impl = nir_shader_get_entrypoint(shader);
   pass.mem_ctx = ralloc_context(NULL);
   pass.ranges = _mesa_pointer_hash_table_create(pass.mem_ctx);
   pass.b = nir_builder_create(impl);

   struct util_dynarray instrs = nir_gpu_av_new_array(&pass);
   nir_gpu_av_collect_instrs(impl, &instrs);
   util_dynarray_foreach(&instrs, nir_instr *, instr) {
      pass.b.cursor = nir_before_instr(*instr);
      if (!is_beyond_sites(&pass, *instr))
         nir_gpu_av_block_indices(&pass, *instr, modes);
   }

   ralloc_free(pass.mem_ctx);
   nir_progress(true, impl, nir_metadata_none);
   nir_rematerialize_derefs_in_use_blocks_impl(impl);
   return true;
}

static void
expand_families(struct nir_gpu_av_pass *pass, nir_function_impl *impl)
{
   pass->b = nir_builder_create(impl);
   for (unsigned i = 0; nir_gpu_av_families[i]; i++) {
      if (nir_gpu_av_families[i]->simplify)
         nir_gpu_av_families[i]->simplify(pass);
   }

   struct util_dynarray instrs = nir_gpu_av_new_array(pass);
   nir_gpu_av_collect_instrs(impl, &instrs);

   for (unsigned i = 0; nir_gpu_av_families[i]; i++) {
      if (nir_gpu_av_families[i]->expand)
         nir_gpu_av_families[i]->expand(pass, &instrs);
   }
}

static void
test_and_block(struct nir_gpu_av_pass *pass, nir_function_impl *impl, struct util_dynarray *checks)
{
   struct util_dynarray instrs = nir_gpu_av_new_array(pass);
   nir_gpu_av_collect_instrs(impl, &instrs);

   /* Blocking splits blocks, so note now where a marker's test stops dominating. */
   util_dynarray_foreach(&instrs, nir_instr *, instr)
      (*instr)->pass_flags = nir_instr_is_first(*instr);

   nir_gpu_av_pass_init(pass, impl);

   /* Guards that need no marker's test go first, while each load still has its own deref. */
   util_dynarray_foreach(&instrs, nir_instr *, instr) {
      nir_intrinsic_instr *guard = nir_gpu_av_as_intrinsic(*instr, nir_intrinsic_gpu_av_guard);
      if (guard && !nir_gpu_av_as_whole_guard(*instr))
         resolve_guard(pass, guard);
   }

   nir_gpu_av_plan_covers(pass);

   util_dynarray_foreach(&instrs, nir_instr *, instr) {
      if ((*instr)->pass_flags)
         pass->tested.bad = NULL;

      nir_intrinsic_instr *site = nir_gpu_av_as_intrinsic(*instr, nir_intrinsic_gpu_av_site);
      nir_intrinsic_instr *note = nir_gpu_av_as_note(*instr, NIR_GPU_AV_NOTE_INVOCATION);
      if (site) {
         test_marker(pass, site, checks);
      } else if (note) {
         pass->invocation = note->src[0].ssa;
         nir_instr_remove(*instr);
      } else if (nir_gpu_av_as_whole_guard(*instr)) {
         resolve_guard(pass, nir_instr_as_intrinsic(*instr));
      } else if (!nir_gpu_av_is_own(*instr)) {
         block_apart(pass, *instr);
      }
   }
}

/* Unrolling and inlining copy a site.  It counts as kept if any copy has a test of its own,
 * and as proved only if no copy needs a test.
 */
static void
count_sites(const struct nir_gpu_av_pass *pass, const struct util_dynarray *checks)
{
   const uint32_t words = BITSET_WORDS(gpu_av_site_table_rows(pass->options->table));
   BITSET_WORD *tested = rzalloc_array(pass->mem_ctx, BITSET_WORD, words);
   BITSET_WORD *kept = rzalloc_array(pass->mem_ctx, BITSET_WORD, words);

   util_dynarray_foreach(checks, struct nir_gpu_av_check, check) {
      BITSET_SET(tested, check->row);
      pass->stats->has_unforeseen |= !check->fault.foreseen;
      if (!check->fault.merged)
         BITSET_SET(kept, check->row);
   }

   struct nir_gpu_av_stats *stats = pass->stats;
   stats->kept = __bitset_count(kept, words);
   stats->merged = __bitset_count(tested, words) - stats->kept;
   stats->proved = gpu_av_site_table_checks(pass->options->table) - stats->merged - stats->kept;
}

/* Replaces each pending check by a gpu_av_report, for a native driver. */
static void
leave_to_driver(struct nir_gpu_av_pass *pass, const struct util_dynarray *checks)
{
   nir_builder *b = &pass->b;
   if (!checks->size && !pass->options->table->print_count)
      return;

   nir_def *zero = nir_imm_int(&pass->entry, 0);
   b->cursor = nir_after_instr_and_phis(nir_def_instr(pass->invocation));
   nir_gpu_av_identify(b, pass->invocation, nir_imm_int64(b, (int64_t)pass->options->table->key));

   util_dynarray_foreach(checks, struct nir_gpu_av_check, check) {
      nir_def *words[1 + GPU_AV_FAULT_VALUES] = { check->fault.detail ? check->fault.detail
                                                                      : zero };
      for (unsigned i = 0; i < GPU_AV_FAULT_VALUES; i++)
         words[1 + i] = check->fault.values[i] ? check->fault.values[i] : zero;

      const unsigned flags =
         (nir_gpu_av_reports_at_once(pass, &check->fault) ? NIR_GPU_AV_REPORT_AT_ONCE : 0) |
         (pass->needs_peaks ? NIR_GPU_AV_REPORT_PEAK : 0);
      b->cursor = nir_instr_remove(&check->marker->instr);
      nir_gpu_av_report(b, nir_vec(b, words, ARRAY_SIZE(words)), check->fault.bad,
                        .base = (int)check->row, .flags = flags);
   }
}

static void
add_timing(struct nir_gpu_av_pass *pass, const struct util_dynarray *exits,
           const struct nir_gpu_av_plan *plan)
{
   nir_function_impl *impl = pass->b.impl;
   nir_function_impl *untimed =
      pass->options->user->frame_count ? nir_function_impl_clone(pass->b.shader, impl) : NULL;

   struct nir_gpu_av_heat heat;
   nir_gpu_av_measure_heat(pass, exits, &heat);

   if (plan->runs.size)
      nir_gpu_av_time_lines(pass, exits, &plan->runs);
   else
      nir_gpu_av_time(pass, exits);
   nir_gpu_av_add_counts(pass, exits, &plan->counts);
   nir_gpu_av_add_heat(pass, exits, &heat);

   if (untimed)
      nir_gpu_av_add_untimed_copy(impl, untimed);
}

/* A function that the driver has not inlined has nowhere to keep its faults. */
static bool
strip_from_callee(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   struct nir_gpu_av_stats *stats = data;

   if (nir_gpu_av_is_marker(&intr->instr))
      stats->unchecked++;
   return nir_gpu_av_strip(intr);
}

bool
nir_gpu_av_expand(nir_shader *shader, const struct nir_gpu_av_options *options,
                  struct nir_gpu_av_stats *stats)
{
   nir_function_impl *entrypoint = nir_shader_get_entrypoint(shader);
   struct nir_gpu_av_pass pass = { .options = options,
                                   .stats = stats,
                                   .mem_ctx = ralloc_context(NULL) };
   pass.ranges = _mesa_pointer_hash_table_create(pass.mem_ctx);
   pass.covers = _mesa_pointer_hash_table_create(pass.mem_ctx);

   struct util_dynarray checks = nir_gpu_av_new_array(&pass), exits = nir_gpu_av_new_array(&pass);

   struct nir_gpu_av_plan plan;
   nir_gpu_av_plan_counts(&pass, entrypoint, &plan);

   expand_families(&pass, entrypoint);
   test_and_block(&pass, entrypoint, &checks);
   count_sites(&pass, &checks);

   nir_gpu_av_find_exits(entrypoint, &exits);
   nir_gpu_av_plan_runs(&pass, &plan);
   if (options->driver->native)
      leave_to_driver(&pass, &checks);
   else
      nir_gpu_av_defer_faults(&pass, &checks, &exits);
   if (options->user->flags & GPU_AV_TIME)
      add_timing(&pass, &exits, &plan);
   nir_gpu_av_remove_exits(&exits);

   nir_progress(true, entrypoint, nir_metadata_none);
   nir_rematerialize_derefs_in_use_blocks_impl(entrypoint);

   nir_foreach_function_impl(impl, shader) {
      if (impl != entrypoint)
         nir_function_intrinsics_pass(impl, strip_from_callee, nir_metadata_control_flow, stats);
   }

   if (stats->unchecked)
      options->table->gaps |= BITFIELD_BIT(GPU_AV_GAP_ACCESS_FORM);

   if (!options->driver->native && !options->driver->lowers_late)
      nir_gpu_av_lower(shader, options->driver->ballot_bits);

   /* Only the driver has a size without a shadow, and may give it for one descriptor at a time. */
   const nir_lower_non_uniform_access_options sizes = { .types =
                                                           nir_lower_non_uniform_get_ssbo_size };
   nir_lower_non_uniform_access(shader, &sizes);

   ralloc_free(pass.mem_ctx);
   return true;
}
