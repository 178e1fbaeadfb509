/* SPDX-License-Identifier: MIT */

/* Times a shader.
 *
 *    start = clock();
 *    ...
 *    if (first in the subgroup) { cycles += clock() - start; invocations += active; }
 *
 * A subgroup's invocations run together, so its time counts once.  Where they
 * leave in parts, each part adds its share of the time so far.  The clock stops
 * while other shaders, or other subgroups on the same clock, run.
 */

#include "nir_gpu_av_lines.h"

struct timer {
   struct nir_gpu_av_pass *pass;
   nir_variable *start, *elapsed;
};

nir_def *
nir_gpu_av_read_clock(struct nir_gpu_av_pass *pass)
{
   nir_builder *b = &pass->b;
   return nir_channel(b, nir_shader_clock(b, .memory_scope = pass->options->driver->clock_scope),
                      0);
}

void
nir_gpu_av_add_fence(struct nir_gpu_av_pass *pass)
{
   if (pass->options->driver->lowers_late)
      nir_gpu_av_fence(&pass->b);
}

static void
start_clock(const struct timer *t)
{
   nir_store_var(&t->pass->b, t->start, nir_gpu_av_read_clock(t->pass), 1);
}

static nir_def *
time_so_far(const struct timer *t)
{
   nir_builder *b = &t->pass->b;
   nir_def *delta =
      nir_iand_imm(b, nir_isub(b, nir_gpu_av_read_clock(t->pass), nir_load_var(b, t->start)),
                   BITFIELD_MASK(t->pass->options->driver->clock_bits));
   return nir_iadd(b, nir_load_var(b, t->elapsed), nir_u2u64(b, delta));
}

bool
nir_gpu_av_lets_others_run(const struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   if (instr->type != nir_instr_type_intrinsic)
      return false;

   nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
   switch (intr->intrinsic) {
   case nir_intrinsic_trace_ray:
   case nir_intrinsic_execute_callable:
      return true;
   case nir_intrinsic_barrier:
      return pass->options->driver->clock_counts_others &&
             nir_intrinsic_execution_scope(intr) > SCOPE_SUBGROUP;
   default:
      return false;
   }
}

static nir_def *
find_entry(struct nir_gpu_av_pass *pass)
{
   nir_builder *b = &pass->b;
   nir_def *table = nir_gpu_av_load_field(b, pass->record, struct gpu_av_record, timer_table);
   if (!mesa_shader_stage_is_rt(b->shader->info.stage) && !pass->options->shares_record)
      return nir_iadd_imm(b, table, b->shader->info.stage * sizeof(struct gpu_av_timer_entry));

   const uint64_t key = pass->options->table->key;
   nir_def *mask = nir_gpu_av_load_field(b, pass->record, struct gpu_av_record, timer_mask);
   nir_variable *probe = nir_local_variable_create(b->impl, glsl_uint_type(), "gpu_av_probe");
   nir_store_var(b, probe, nir_imm_int(b, (int)key), 1);
   nir_def *entry;

   nir_push_loop(b);
   {
      nir_def *index = nir_load_var(b, probe);
      entry =
         nir_gpu_av_element(b, table, nir_iand(b, index, mask), sizeof(struct gpu_av_timer_entry));
      nir_def *found = nir_gpu_av_load_field(b, entry, struct gpu_av_timer_entry, key);
      nir_break_if(b, nir_ior(b, nir_ieq_imm(b, found, key), nir_ieq_imm(b, found, 0)));
      nir_store_var(b, probe, nir_iadd_imm(b, index, 1), 1);
   }
   nir_pop_loop(b, NULL);

   /* Only the index is safe to carry out of the loop: where no invocation gets
    * here, a CPU driver may still load through whatever the loop left.
    */
   return nir_gpu_av_element(b, table, nir_iand(b, nir_load_var(b, probe), mask),
                             sizeof(struct gpu_av_timer_entry));
}

nir_def *
nir_gpu_av_find_shards(struct nir_gpu_av_pass *pass)
{
   nir_def *mask;
   if (pass->options->find_timer)
      return pass->options->find_timer(&pass->b, &mask, pass->options->data);
   return nir_gpu_av_load_field(&pass->b, find_entry(pass), struct gpu_av_timer_entry, shards);
}

/* A CPU's thread keeps to one shard.  A GPU's subgroups that run at once tend to be neighbours,
 * and a hash keeps them apart.
 */
static nir_def *
pick_shard(struct nir_gpu_av_pass *pass, nir_def *mask)
{
   nir_builder *b = &pass->b;
   if (pass->options->driver->native)
      return nir_iand(b, nir_load_core_id(b), mask);

   nir_def *x = nir_imul_imm(b, nir_channel(b, pass->invocation, 0), gpu_av_hash_factors[0][0]);
   nir_def *y = nir_imul_imm(b, nir_channel(b, pass->invocation, 1), gpu_av_hash_factors[0][1]);
   nir_def *hash = nir_ushr_imm(b, nir_iadd(b, x, y), 32 - util_logbase2(GPU_AV_WIDE_SHARDS));
   return nir_iand(b, hash, mask);
}

nir_def *
nir_gpu_av_shard_index(struct nir_gpu_av_pass *pass)
{
   return pick_shard(pass, nir_imm_int(&pass->b, GPU_AV_TIMER_SHARDS - 1));
}

static nir_def *
find_shard(struct nir_gpu_av_pass *pass)
{
   nir_builder *b = &pass->b;
   const size_t size = sizeof(struct gpu_av_timer_shard);
   if (!pass->options->find_timer) {
      nir_def *index = nir_gpu_av_shard_index(pass);
      return nir_gpu_av_element(b, nir_gpu_av_find_shards(pass), index, size);
   }

   nir_def *mask;
   nir_def *shards = pass->options->find_timer(b, &mask, pass->options->data);
   nir_def *back = nir_imul_imm(b, pick_shard(pass, mask), size);
   return nir_iadd(b, nir_iadd_imm(b, shards, GPU_AV_FIRST_BANK - size),
                   nir_i2i64(b, nir_ineg(b, back)));
}

/* The invocations for which a condition holds, helpers apart. */
static nir_def *
ballot(const struct timer *t, nir_def *condition)
{
   nir_builder *b = &t->pass->b;
   nir_def *real = nir_gpu_av_is_real(b);
   return nir_ballot(b, 1, t->pass->options->driver->ballot_bits,
                     condition ? nir_iand(b, condition, real) : real);
}

/* The first of the invocations adds for them all.  Either amount may be NULL. */
static void
add(const struct timer *t, nir_def *invocations, nir_def *cycles, nir_def *count)
{
   nir_builder *b = &t->pass->b;

   nir_push_if(b, nir_ieq(b, nir_load_subgroup_invocation(b), nir_find_lsb(b, invocations)));
   {
      nir_def *shard = find_shard(t->pass);
      if (cycles)
         nir_gpu_av_atomic_add(
            b, nir_iadd_imm(b, shard, offsetof(struct gpu_av_timer_shard, cycles)), cycles);
      if (count) {
         nir_gpu_av_atomic_add(
            b, nir_iadd_imm(b, shard, offsetof(struct gpu_av_timer_shard, invocations)),
            nir_u2u64(b, count));
      }
   }
   nir_pop_if(b, NULL);
}

static void
add_share(const struct timer *t, const struct nir_gpu_av_exit *exit, nir_def *total)
{
   nir_builder *b = &t->pass->b;
   nir_def *leaving = ballot(t, exit->condition);

   nir_push_if(b, nir_ine_imm(b, leaving, 0));
   {
      /* In 256ths, which keeps the division small. */
      nir_def *share =
         nir_udiv(b, nir_ishl_imm(b, nir_bit_count(b, leaving), 8), nir_umax_imm(b, total, 1));
      add(t, leaving, nir_ushr_imm(b, nir_imul(b, time_so_far(t), nir_u2u64(b, share)), 8), NULL);
   }
   nir_pop_if(b, NULL);

   if (exit->resumes) {
      b->cursor = nir_after_instr(exit->instr);
      nir_store_var(b, t->elapsed, nir_imm_int64(b, 0), 1);
      start_clock(t);
   }
}

void
nir_gpu_av_time(struct nir_gpu_av_pass *pass, const struct util_dynarray *exits)
{
   nir_builder *b = &pass->b;
   const struct timer t = {
      .pass = pass,
      .start = nir_local_variable_create(b->impl, glsl_uint_type(), "gpu_av_start"),
      .elapsed = nir_local_variable_create(b->impl, glsl_uint64_t_type(), "gpu_av_elapsed"),
   };

   nir_foreach_block(block, b->impl) {
      nir_foreach_instr_safe(instr, block) {
         if (nir_gpu_av_lets_others_run(pass, instr)) {
            b->cursor = nir_before_instr(instr);
            nir_gpu_av_add_fence(pass);
            nir_store_var(b, t.elapsed, time_so_far(&t), 1);
            b->cursor = nir_after_instr(instr);
            start_clock(&t);
         }
      }
   }

   const struct nir_gpu_av_exit *first = util_dynarray_begin(exits);
   const bool leave_together = util_dynarray_num_elements(exits, struct nir_gpu_av_exit) == 1 &&
                               first->instr->block->cf_node.parent == &b->impl->cf_node;

   b->cursor = nir_after_instr_and_phis(nir_def_instr(pass->invocation));
   nir_def *started = ballot(&t, NULL);
   nir_def *total = nir_bit_count(b, started);
   if (!leave_together)
      add(&t, started, NULL, total);
   nir_store_var(b, t.elapsed, nir_imm_int64(b, 0), 1);
   start_clock(&t);

   util_dynarray_foreach(exits, struct nir_gpu_av_exit, exit) {
      b->cursor = nir_before_instr(exit->instr);

      /* What sinks past a discard is work that those who leave are spared. */
      if (!exit->condition)
         nir_gpu_av_add_fence(pass);

      if (leave_together) {
         nir_def *cycles = time_so_far(&t);
         nir_def *ended = ballot(&t, NULL);
         add(&t, ended, cycles, nir_bit_count(b, ended));
      } else {
         add_share(&t, exit, total);
      }
   }
}
