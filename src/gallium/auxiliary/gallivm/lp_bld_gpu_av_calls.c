/* SPDX-License-Identifier: MIT */

#include "lp_bld_gpu_av_calls.h"

#include "gpu_av/abi/gpu_av_native.h"
#include "gpu_av/base/gpu_av_log.h"
#include "gpu_av/gpu_av_config.h"
#include "gpu_av/nir_gpu_av.h"
#include "gpu_av/nir_gpu_av_probes.h"
#include "util/bitscan.h"
#include "util/u_atomic.h"
#include "util/u_call_once.h"
#include "util/u_math.h"
#include "util/u_thread.h"
#include "lp_bld_gpu_av.h"

/* A subgroup with 256-bit vectors, which llvmpipe uses wherever there is AVX. */
#define USUAL_LANES 8

static enum lp_gpu_av_word_form
form_of(uint32_t forms, unsigned word)
{
   return forms >> (2 * word) & 3;
}

static uint32_t
read_lane(const uint32_t *word, enum lp_gpu_av_word_form form, unsigned lane)
{
   return word[form == LP_GPU_AV_WORD_VECTOR ? lane : 0];
}

static struct gpu_av_stamp
stamp(const struct lp_gpu_av_failure *failure, uint32_t row, unsigned lane)
{
   struct gpu_av_stamp stamp = {
      .table_key = { (uint32_t)failure->table_key, failure->table_key >> 32 },
      .site = row,
      .command = failure->record->command,
   };
   for (unsigned i = 0; i < ARRAY_SIZE(failure->invocation); i++) {
      const enum lp_gpu_av_word_form form = form_of(failure->invocation_forms, i);
      if (form != LP_GPU_AV_WORD_CONSTANT)
         stamp.invocation[i] = read_lane(failure->invocation[i], form, lane);
   }
   return stamp;
}

static void
print(const struct lp_gpu_av_failure *failure, uint32_t lanes, uint32_t row,
      const uint32_t words[][LP_GPU_AV_MAX_LANES], uint32_t count)
{
   u_foreach_bit(lane, lanes) {
      gpu_av_native_print(gpu_av_native_pointer(failure->record->results),
                          stamp(failure, row, lane), &words[0][lane], LP_GPU_AV_MAX_LANES, count);
   }
}

/* Returns those of the lanes that have not reported this fault yet. */
static uint32_t
take_new(struct lp_gpu_av_failure *failure, const struct gpu_av_fault *fault, uint32_t lanes)
{
   for (uint32_t i = 0; i < MIN2(failure->reports, ARRAY_SIZE(failure->latest)); i++) {
      struct lp_gpu_av_reported *known = &failure->latest[i];
      if (known->row == fault->stamp.site && known->detail == fault->detail) {
         lanes &= ~known->lanes;
         known->lanes |= lanes;
         return lanes;
      }
   }

   failure->latest[failure->reports++ % ARRAY_SIZE(failure->latest)] =
      (struct lp_gpu_av_reported){ fault->stamp.site, fault->detail, lanes };
   return lanes;
}

static void
report_words(struct lp_gpu_av_failure *failure, uint32_t lanes, uint32_t form,
             const uint32_t *const words[LP_GPU_AV_WORDS])
{
   const uint32_t base = form >> (2 * LP_GPU_AV_WORDS);

   while (lanes) {
      const unsigned first = ffs((int)lanes) - 1;
      struct gpu_av_fault fault = {
         .stamp = stamp(failure, base & ~LP_GPU_AV_ROW_WITH_PEAK, first),
         .detail = read_lane(words[0], form_of(form, 0), first),
      };
      for (unsigned i = 0; i < GPU_AV_FAULT_VALUES; i++)
         fault.values[i] = read_lane(words[1 + i], form_of(form, 1 + i), first);

      uint32_t alike = 0;
      u_foreach_bit(lane, lanes)
         alike |= (uint32_t)(read_lane(words[0], form_of(form, 0), lane) == fault.detail) << lane;

      const uint32_t count = util_bitcount(take_new(failure, &fault, alike));
      const uint32_t with_peak = base & LP_GPU_AV_ROW_WITH_PEAK ? alike : 0;
      if (count || with_peak) {
         struct gpu_av_slot *slot =
            gpu_av_native_report(gpu_av_native_pointer(failure->record->results), &fault, count);
         u_foreach_bit(lane, with_peak)
            gpu_av_native_raise_peak(slot, read_lane(words[1], form_of(form, 1), lane));
      }
      lanes &= ~alike;
   }
}

static void
report(struct lp_gpu_av_failure *failure, uint32_t lanes, uint32_t form)
{
   static const uint32_t zero;
   const uint32_t *words[LP_GPU_AV_WORDS];

   for (unsigned i = 0; i < LP_GPU_AV_WORDS; i++)
      words[i] = form_of(form, i) == LP_GPU_AV_WORD_CONSTANT ? &zero : failure->words[i];
   report_words(failure, lanes, form, words);
}

static void
report_deferred(struct lp_gpu_av_failure *failure, const struct lp_gpu_av_deferred *sites,
                const uint8_t *lanes, uint32_t count, const uint32_t *left)
{
   for (uint32_t n = 0; n < count; n++) {
      const uint8_t failed = lanes[sites[n].lanes];
      if (!failed)
         continue;

      const uint32_t *words[LP_GPU_AV_WORDS];
      for (unsigned i = 0; i < LP_GPU_AV_WORDS; i++) {
         words[i] = form_of(sites[n].form, i) == LP_GPU_AV_WORD_CONSTANT ? &sites[n].words[i]
                                                                         : &left[sites[n].words[i]];
      }
      const uint32_t active = sites[n].active;
      report_words(failure, active == LP_GPU_AV_OWN_LANES ? failed : left[active], sites[n].form,
                   words);
   }
}

/* Lets the access's own cache miss overlap the table's.  No address can make it fault. */
static void
prefetch(uint64_t address)
{
#ifdef __GNUC__
   __builtin_prefetch(gpu_av_native_pointer(address));
#endif
}

/* The result hangs on branches and not on data, so the processor goes on to the
 * access itself while the table's loads are still under way.
 */
static uint32_t
find_outside_by_lane(const struct lp_gpu_av_query *query, uint32_t lanes, const char *table)
{
   while (lanes) {
      const unsigned lane = u_bit_scan(&lanes);
      prefetch(query->addresses[lane]);
      if (unlikely(!gpu_av_native_has_room(table, query->addresses[lane], query->sizes[lane])))
         return BITFIELD_BIT(lane) | find_outside_by_lane(query, lanes, table);
   }
   return 0;
}

/* Usually a whole subgroup asks, under one middle node, and has room.  That takes
 * few enough instructions for the processor to have all their loads under way at once.
 */
static uint32_t
find_outside(const struct lp_gpu_av_query *query, uint32_t lanes, const char *table)
{
   if (lanes != BITFIELD_MASK(USUAL_LANES))
      return find_outside_by_lane(query, lanes, table);

#pragma GCC unroll 8
   for (unsigned lane = 0; lane < USUAL_LANES; lane++)
      prefetch(query->addresses[lane]);

   const uint64_t start = ROUND_DOWN_TO(query->addresses[0], GPU_AV_NATIVE_MIDDLE_SPAN);
   const int32_t *middle = gpu_av_native_middle(table, start);

#pragma GCC unroll 8
   for (unsigned lane = 0; lane < USUAL_LANES; lane++) {
      const uint64_t offset = query->addresses[lane] - start;
      if (unlikely(offset >= GPU_AV_NATIVE_MIDDLE_SPAN ||
                   !gpu_av_native_has_room_under(table, middle, offset, query->sizes[lane])))
         return find_outside_by_lane(query, lanes, table);
   }
   return 0;
}

/* One lock costs less than an atomic for each counter.  A thread keeps to the last bank that
 * it found free, so threads spread over them.
 */
static uint64_t *
lock_bank(struct gpu_av_timer_shard *shards, uint32_t bank_words)
{
   static thread_local unsigned own_bank;

   for (unsigned tries = 1;; tries++) {
      uint64_t *bank = (uint64_t *)(shards + GPU_AV_TIMER_SHARDS) + (size_t)own_bank * bank_words;
      if (!p_atomic_cmpxchg(bank, 0, 1))
         return bank;

      own_bank = (own_bank + 1) % GPU_AV_TIMER_SHARDS;
      if (tries % GPU_AV_TIMER_SHARDS == 0)
         thrd_yield();
   }
}

static thread_local uint64_t *own_counts;
static tss_t counts_owner;

static void
create_counts_owner(void)
{
   tss_create(&counts_owner, free);
}

static uint64_t *
find_counts(void)
{
   static util_once_flag once = UTIL_ONCE_FLAG_INIT;
   static uint64_t lost[NIR_GPU_AV_MAX_NATIVE_COUNTERS];

   if (unlikely(!own_counts)) {
      util_call_once(&once, create_counts_owner);
      own_counts = calloc(1, sizeof(lost));
      tss_set(counts_owner, own_counts);
   }
   if (likely(own_counts))
      return own_counts;

   static int said;
   if (HAVE_GPU_AV && !p_atomic_xchg(&said, true))
      gpu_av_warn("out of memory: some counts are lost");
   return lost;
}

static void
add_counts(struct gpu_av_timer_shard *shards, uint64_t used_parts, uint32_t length)
{
   const uint32_t bank_words = gpu_av_bank_words(length), step = lp_gpu_av_counts_in_part(length);
   uint64_t *counts = own_counts;
   if (!counts)
      return;
   if (shards->line_counters < GPU_AV_TIMER_SHARDS * bank_words) {
      memset(counts, 0, length * sizeof(*counts));
      return;
   }

   uint64_t *bank = lock_bank(shards, bank_words);
   u_foreach_bit64(part, used_parts) {
      for (uint32_t i = part * step; i < MIN2((part + 1) * step, length); i++) {
         bank[GPU_AV_BANK_HEADER + i] += counts[i];
         counts[i] = 0;
      }
   }
   p_atomic_set(bank, 0);
}

/* Only the first bank can be found without the table. */
void
lp_gpu_av_count_entries(struct gpu_av_timer_shard *shards, uint64_t invocations)
{
   if (shards->line_counters) {
      uint64_t *bank = lock_bank(shards, 0);
      bank[GPU_AV_BANK_HEADER] += invocations;
      bank[GPU_AV_BANK_HEADER + 1] += invocations;
      p_atomic_set(bank, 0);
   }
}

const struct lp_gpu_av_functions lp_gpu_av_functions = {
   .find_counts = find_counts,
   .add_counts = add_counts,
   .report = report,
   .report_deferred = report_deferred,
   .print = print,
   .find_outside = find_outside,
   .read_clock = lp_gpu_av_read_clock,
   .read_fenced_clock = lp_gpu_av_read_fenced_clock,
};
