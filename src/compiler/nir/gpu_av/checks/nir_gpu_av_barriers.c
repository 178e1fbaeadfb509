/* SPDX-License-Identifier: MIT */

/* barrier-divergence.
 *
 *    barrier();
 *
 * becomes, with a counter in workgroup memory for each barrier,
 *
 *    atomicAdd(arrivals, 1);  barrier();  due += invocations;  if (arrivals < due) report;
 *
 * The counter only grows, so it does no harm that others may have come round again.
 */

#include "nir_gpu_av_workgroup.h"

static bool
is_reached_by_all(nir_instr *instr)
{
   if (instr->block->cf_node.parent->type != nir_cf_node_function)
      return false;

   /* Any other way to the end is a return or a halt. */
   nir_function_impl *impl = nir_cf_node_as_function(instr->block->cf_node.parent);
   nir_foreach_pred(block, impl->end_block) {
      if (block != nir_impl_last_block(impl))
         return false;
   }
   return true;
}

static void
mark(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   nir_builder *b = &pass->b;
   if (!nir_gpu_av_checks(pass, GPU_AV_BARRIER_DIVERGENCE) ||
       !nir_gpu_av_as_workgroup_barrier(instr) || is_reached_by_all(instr))
      return;

   if (b->shader->info.stage == MESA_SHADER_TESS_CTRL)
      nir_gpu_av_note_gap(pass, GPU_AV_GAP_CONTROL_BARRIERS);
   if (!nir_gpu_av_checks_workgroup(pass, GPU_AV_BARRIER_DIVERGENCE))
      return;

   /* Each inlined copy of a barrier is one of its own.  Unrolled copies share a counter. */
   const struct gpu_av_site site = {
      .facts = { .kind = GPU_AV_SITE_RULE, .rule = GPU_AV_RULE_BARRIER_DIVERGENCE },
   };
   b->cursor = nir_after_instr(instr);
   nir_gpu_av_add_marker(pass, instr, site, nir_imm_int(b, (int)pass->workgroup->barriers++), NULL);
}

/* Returns NULL if optimization has removed the barrier, or found that all reach it. */
static nir_intrinsic_instr *
barrier_to_check(nir_intrinsic_instr *marker)
{
   nir_instr *instr = &marker->instr;
   while (instr && !nir_gpu_av_as_workgroup_barrier(instr))
      instr = nir_instr_prev(instr);
   return instr && !is_reached_by_all(instr) ? nir_instr_as_intrinsic(instr) : NULL;
}

static void
count_arrivals(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *barrier, uint32_t word)
{
   nir_builder *b = &pass->b;
   b->cursor = nir_before_instr(&barrier->instr);

   nir_def *active = nir_ballot(b, 1, pass->options->driver->ballot_bits, nir_imm_true(b));
   nir_def *count = nir_bit_count(b, active);
   nir_push_if(b, nir_elect(b, 1));
   nir_gpu_av_update_word(b, nir_imm_int(b, (int)word), nir_atomic_op_iadd, count);
   nir_pop_if(b, NULL);

   nir_intrinsic_set_memory_scope(barrier,
                                  MAX2(nir_intrinsic_memory_scope(barrier), SCOPE_WORKGROUP));
   nir_intrinsic_set_memory_semantics(barrier,
                                      nir_intrinsic_memory_semantics(barrier) | NIR_MEMORY_ACQ_REL);
   nir_intrinsic_set_memory_modes(barrier,
                                  nir_intrinsic_memory_modes(barrier) | nir_var_mem_shared);
}

static void
test_arrivals(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *marker, uint32_t word,
              nir_variable *due)
{
   nir_builder *b = &pass->b;
   nir_def *invocations = pass->workgroup->invocations;
   b->cursor = nir_before_instr(&marker->instr);

   nir_def *before = nir_load_var(b, due);
   nir_def *arrived = nir_isub(b, nir_gpu_av_load_word(b, nir_imm_int(b, (int)word)), before);
   nir_store_var(b, due, nir_iadd(b, before, invocations), 1);

   nir_gpu_av_judge(b, marker, nir_ilt(b, arrived, invocations), GPU_AV_RULE_BARRIER_DIVERGENCE,
                    arrived, invocations, NULL);
}

static void
expand(struct nir_gpu_av_pass *pass, const struct util_dynarray *instrs)
{
   nir_builder *b = &pass->b;
   if (!nir_gpu_av_checks_workgroup(pass, GPU_AV_BARRIER_DIVERGENCE))
      return;

   struct util_dynarray markers = nir_gpu_av_new_array(pass);
   uint32_t counters = 0;

   util_dynarray_foreach(instrs, nir_instr *, instr) {
      nir_intrinsic_instr *marker =
         nir_gpu_av_as_rule_marker(pass, *instr, GPU_AV_RULE_BARRIER_DIVERGENCE);
      if (marker && barrier_to_check(marker)) {
         util_dynarray_append(&markers, marker);
         counters = MAX2(counters, nir_src_as_uint(marker->src[0]) + 1);
      } else if (marker) {
         nir_instr_remove(*instr);
      }
   }

   const int first =
      counters ? nir_gpu_av_reserve_words(pass, GPU_AV_BARRIER_DIVERGENCE, counters) : -1;
   nir_variable **due = rzalloc_array(pass->mem_ctx, nir_variable *, counters);

   util_dynarray_foreach(&markers, nir_intrinsic_instr *, marker) {
      if (first < 0) {
         nir_instr_remove(&(*marker)->instr);
         continue;
      }

      const uint32_t counter = nir_src_as_uint((*marker)->src[0]);
      if (!due[counter]) {
         due[counter] = nir_local_variable_create(b->impl, glsl_uint_type(), "gpu_av_due");
         b->cursor = nir_before_instr(pass->workgroup->start);
         nir_store_var(b, due[counter], nir_imm_int(b, 0), 1);
      }

      count_arrivals(pass, barrier_to_check(*marker), first + counter);
      test_arrivals(pass, *marker, first + counter, due[counter]);
   }
}

const struct nir_gpu_av_family nir_gpu_av_barriers = { .mark = mark, .expand = expand };
