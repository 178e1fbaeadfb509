/* SPDX-License-Identifier: MIT */

/* Times each source line.  A run of two pieces becomes
 *
 *    before = clock();
 *    t0 = clock();  first piece;  t1 = clock();  second piece;  t2 = clock();
 *    if (first in the subgroup) {
 *       invocations += active;  clock += t0 - before;
 *       first line += t1 - t0;  second line += t2 - t1;
 *    }
 *
 * So the counting is never measured, and each difference has the cost of exactly
 * one reading, which the host subtracts.  Nor are branches between runs measured:
 * a time carried across one would include the side that other invocations took.
 */

#include "nir_gpu_av_lines.h"

/* On a clock that runs on while the thread does not, a piece that takes longer than
 * this many ticks, and so many for each unit of its weight, was interrupted.
 * Left whole, one interruption would outweigh a million executions.
 */
#define LONGEST_PIECE  1000
#define LONGEST_WEIGHT 250

struct meter {
   struct nir_gpu_av_pass *pass;
   nir_def *shards;
   /* Whether the invocation can write, and the timer has room for the counters. */
   nir_variable *counts;
};

static nir_def *
read_clock(const struct meter *m)
{
   nir_gpu_av_fence(m->pass);
   return nir_gpu_av_read_clock(m->pass);
}

static nir_def *
difference(const struct meter *m, nir_def *start, nir_def *end, uint32_t weight)
{
   nir_builder *b = &m->pass->b;
   const struct nir_gpu_av_driver *driver = m->pass->options->driver;
   nir_def *ticks = nir_iand_imm(b, nir_isub(b, end, start), BITFIELD_MASK(driver->clock_bits));

   if (!driver->clock_counts_others)
      return ticks;
   return nir_umin_imm(b, ticks,
                       MIN2(LONGEST_PIECE + (uint64_t)LONGEST_WEIGHT * weight, UINT32_MAX));
}

static void
add_at(const struct meter *m, size_t offset, nir_def *amount)
{
   nir_builder *b = &m->pass->b;
   nir_gpu_av_atomic_add(b, nir_iadd_imm(b, m->shards, offset), nir_u2u64(b, amount));
}

static void
add_to_counter(const struct meter *m, uint32_t counter, nir_def *amount)
{
   add_at(m, GPU_AV_TIMER_SHARDS * sizeof(struct gpu_av_timer_shard) + counter * sizeof(uint64_t),
          amount);
}

/* Opens a branch that one invocation takes for all that count, and returns how many they are. */
static nir_def *
push_first(const struct meter *m)
{
   nir_builder *b = &m->pass->b;
   nir_def *active =
      nir_ballot(b, 1, m->pass->options->driver->ballot_bits, nir_load_var(b, m->counts));

   nir_push_if(b, nir_ieq(b, nir_load_subgroup_invocation(b), nir_find_lsb(b, active)));
   return nir_bit_count(b, active);
}

static void
measure_run(const struct meter *m, const struct nir_gpu_av_run *run)
{
   nir_builder *b = &m->pass->b;
   nir_def *before = NULL, *times[NIR_GPU_AV_RUN_PIECES + 1] = { 0 };

   /* Only the last piece can be empty. */
   const uint32_t timed = run->piece_count - !run->pieces[run->piece_count - 1].weight;
   for (uint32_t i = 0; i < timed; i++) {
      b->cursor = nir_before_instr(run->pieces[i].first);
      if (!i)
         before = read_clock(m);
      times[i] = read_clock(m);
   }

   b->cursor = run->end;
   if (timed)
      times[timed] = read_clock(m);

   add_to_counter(m, run->sites[0].run + GPU_AV_RUN_INVOCATIONS, push_first(m));
   if (timed)
      add_to_counter(m, run->sites[0].run + GPU_AV_RUN_CLOCK, difference(m, before, times[0], 0));

   nir_def *sums[NIR_GPU_AV_RUN_PIECES] = { 0 };
   for (uint32_t i = 0; i < timed; i++) {
      nir_def **sum = &sums[run->pieces[i].site];
      nir_def *ticks = difference(m, times[i], times[i + 1], run->pieces[i].weight);
      *sum = *sum ? nir_iadd(b, *sum, ticks) : ticks;
   }
   for (uint32_t i = 0; i < run->site_count; i++) {
      if (sums[i])
         add_to_counter(m, run->sites[i].counter, sums[i]);
   }
   nir_pop_if(b, NULL);
}

/* A demoted invocation goes on, and what it adds is lost. */
static void
stop_counting(const struct meter *m, const struct nir_gpu_av_exit *exit)
{
   nir_builder *b = &m->pass->b;
   b->cursor = nir_before_instr(exit->instr);
   nir_def *stays = exit->condition ? nir_inot(b, exit->condition) : nir_imm_false(b);
   nir_store_var(b, m->counts, nir_iand(b, nir_load_var(b, m->counts), stays), 1);
}

void
nir_gpu_av_time_lines(struct nir_gpu_av_pass *pass, const struct util_dynarray *exits,
                      const struct util_dynarray *runs)
{
   nir_builder *b = &pass->b;
   b->cursor = nir_before_impl(b->impl);
   pass->record = nir_load_gpu_av_record(b);

   const struct meter m = {
      .pass = pass,
      .shards = nir_gpu_av_find_shards(pass),
      .counts = nir_local_variable_create(b->impl, glsl_bool_type(), "gpu_av_counts"),
   };
   nir_def *room = nir_gpu_av_load_field(b, m.shards, struct gpu_av_timer_shard, line_counters);
   nir_def *fits = nir_uge_imm(b, room, gpu_av_site_table_line_counters(pass->options->table));
   nir_store_var(b, m.counts, nir_iand(b, fits, nir_gpu_av_is_real(b)), 1);

   add_at(&m, offsetof(struct gpu_av_timer_shard, invocations), push_first(&m));
   nir_pop_if(b, NULL);

   util_dynarray_foreach(runs, struct nir_gpu_av_run, run)
      measure_run(&m, run);

   util_dynarray_foreach(exits, struct nir_gpu_av_exit, exit) {
      if (b->shader->info.stage == MESA_SHADER_FRAGMENT)
         stop_counting(&m, exit);
   }
}
