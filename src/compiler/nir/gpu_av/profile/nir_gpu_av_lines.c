/* SPDX-License-Identifier: MIT */

/* Times each source line.  A run of two pieces becomes
 *
 *    before = clock();
 *    t0 = clock();  first piece;  t1 = clock();  second piece;  t2 = clock();
 *    if (first in the subgroup) {
 *       clock += t0 - before;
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

static nir_def *
read_clock(const struct nir_gpu_av_meter *m)
{
   nir_gpu_av_add_fence(m->pass);
   return nir_gpu_av_read_clock(m->pass);
}

static nir_def *
difference(const struct nir_gpu_av_meter *m, nir_def *start, nir_def *end, uint32_t weight)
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
add_to_counter(const struct nir_gpu_av_meter *m, uint32_t counter, nir_def *amount)
{
   const size_t banks =
      GPU_AV_TIMER_SHARDS * gpu_av_bank_words(m->pass->options->table->lane_counters);
   nir_gpu_av_add_at(&m->pass->b, m->shards,
                     GPU_AV_FIRST_BANK + (banks + counter) * sizeof(uint64_t), amount);
}

static void
measure_run(const struct nir_gpu_av_meter *m, const struct nir_gpu_av_run *run)
{
   nir_builder *b = &m->pass->b;
   nir_def *times[NIR_GPU_AV_RUN_PIECES + 1] = { 0 };

   b->cursor = nir_before_instr(run->pieces[0].first);
   nir_def *before = read_clock(m);
   for (uint32_t i = 0; i <= run->piece_count; i++) {
      b->cursor = i < run->piece_count ? nir_before_instr(run->pieces[i].first) : run->end;
      times[i] = read_clock(m);
   }

   nir_gpu_av_push_first(m);
   add_to_counter(m, run->sites[0].detail, difference(m, before, times[0], 0));

   nir_def *sums[NIR_GPU_AV_RUN_PIECES] = { 0 };
   for (uint32_t i = 0; i < run->piece_count; i++) {
      nir_def **sum = &sums[run->pieces[i].site];
      nir_def *ticks = difference(m, times[i], times[i + 1], run->pieces[i].weight);
      *sum = *sum ? nir_iadd(b, *sum, ticks) : ticks;
   }
   for (uint32_t i = 0; i < run->site_count; i++)
      add_to_counter(m, run->sites[i].counter, sums[i]);
   nir_pop_if(b, NULL);
}

void
nir_gpu_av_time_lines(struct nir_gpu_av_pass *pass, const struct util_dynarray *exits,
                      const struct util_dynarray *runs)
{
   const struct nir_gpu_av_meter m = nir_gpu_av_begin_meter(pass, exits);

   nir_def *invocations = nir_gpu_av_push_first(&m);
   nir_gpu_av_add_at(&pass->b, m.shards, offsetof(struct gpu_av_timer_shard, invocations),
                     invocations);
   nir_pop_if(&pass->b, NULL);

   util_dynarray_foreach(runs, struct nir_gpu_av_run, run)
      measure_run(&m, run);
}
