/* SPDX-License-Identifier: MIT */

#include "ledger_fixture.h"

static struct {
   struct gpu_av_failure failures[4];
   unsigned count;
   uint64_t dropped;
} taken;

static void
take_failures(bool idle)
{
   struct util_dynarray failures = UTIL_DYNARRAY_INIT;
   taken.dropped = gpu_av_ledger_take_failures(&ledger, idle, &failures);
   taken.count = 0;

   util_dynarray_foreach(&failures, struct gpu_av_failure, failure) {
      CHECK(taken.count < ARRAY_SIZE(taken.failures));
      taken.failures[taken.count++] = *failure;
   }
   util_dynarray_fini(&failures);
}

static struct gpu_av_fault
at_site(uint32_t site)
{
   return (struct gpu_av_fault){ .stamp.site = site, .values = { 7, 8, 9 } };
}

TEST(a_failure_is_taken_once)
{
   open_ledger(4, false);
   plant(main_slot(0), at_site(2), 5);
   plant(main_slot(results()->slot_mask), at_site(3), 1);

   take_failures(true);
   CHECK_EQ(taken.count, 2);
   CHECK_EQ(taken.dropped, 0);
   CHECK_EQ(taken.failures[0].fault.stamp.site, 2);
   CHECK_EQ(taken.failures[0].fault.values[2], 9);
   CHECK_EQ(taken.failures[0].count, 5);
   CHECK_EQ(taken.failures[1].fault.stamp.site, 3);
   CHECK_EQ(slot_at(main_slot(0))->key, 0);

   take_failures(true);
   CHECK_EQ(taken.count, 0);
}

TEST(a_reserve_slot_gives_one_failure_and_drops_the_rest)
{
   open_ledger(4, false);
   plant(FIRST_RESERVE_SLOT, at_site(0), 10);
   plant(main_slot(0) - 1, at_site(1), 100);

   take_failures(true);
   CHECK_EQ(taken.count, 2);
   CHECK_EQ(taken.failures[0].count, 1);
   CHECK_EQ(taken.failures[1].count, 1);
   CHECK_EQ(taken.dropped, 9 + 99);
}

TEST(the_overflow_slot_is_dropped_once_shaders_have_ended)
{
   open_ledger(4, false);
   plant(OVERFLOW_SLOT, at_site(0), 12);

   take_failures(false);
   CHECK_EQ(taken.count + taken.dropped, 0);
   take_failures(true);
   CHECK_EQ(taken.count, 0);
   CHECK_EQ(taken.dropped, 12);
}

TEST(reading_in_flight_leaves_slots_and_takes_only_what_is_new)
{
   open_ledger(4, false);
   plant(main_slot(1), at_site(2), 5);

   take_failures(false);
   CHECK_EQ(taken.failures[0].count, 5);
   CHECK_EQ(slot_at(main_slot(1))->count, 5);
   take_failures(false);
   CHECK_EQ(taken.count, 0);

   slot_at(main_slot(1))->count += 3;
   take_failures(true);
   CHECK_EQ(taken.failures[0].count, 3);

   plant(main_slot(1), at_site(2), 2);
   take_failures(true);
   CHECK_EQ(taken.failures[0].count, 2);
}

TEST(a_half_written_fault_is_waited_for_and_dropped_if_never_finished)
{
   open_ledger(4, false);
   for (unsigned i = 0; i < 2; i++) {
      plant(main_slot(i), at_site(i), 4 + i);
      fault_at(main_slot(i))->key = 0;
   }

   take_failures(false);
   CHECK_EQ(taken.count + taken.dropped, 0);

   fault_at(main_slot(0))->key = slot_at(main_slot(0))->key;
   take_failures(true);
   CHECK_EQ(taken.count, 1);
   CHECK_EQ(taken.failures[0].count, 4);
   CHECK_EQ(taken.dropped, 5);
}

TEST(room_grows_with_demand_and_is_kept)
{
   open_ledger(4, false);
   CHECK(gpu_av_ledger_reserve(&ledger, &(struct gpu_av_demand){ 20000, 500, 10000000 }));
   CHECK(results()->reserve_mask >= 500 && results()->slot_mask >= 20000);
   CHECK(results()->slot_mask < 1000000);

   allocations_left = 0;
   CHECK(gpu_av_ledger_reserve(&ledger, &(struct gpu_av_demand){ 1, 1, 1 }));
   CHECK(results()->slot_mask >= 20000);

   gpu_av_ledger_finish(&ledger);
   CHECK_EQ(live_allocations, 0);
}

static struct {
   uint32_t sites[4], last_word, word_count;
   unsigned count;
} printed;

/* A print at site 0 makes no sense. */
static bool
note_print(void *data, const struct gpu_av_stamp *stamp, const uint32_t *words, uint32_t count)
{
   CHECK(printed.count < ARRAY_SIZE(printed.sites));
   printed.sites[printed.count++] = stamp->site;
   printed.word_count = count;
   printed.last_word = words[count - 1];
   return stamp->site != 0;
}

static uint64_t
take_prints(bool idle)
{
   printed.count = 0;
   return gpu_av_ledger_take_prints(&ledger, idle, note_print, NULL);
}

static uint32_t *
print_at(uint32_t site, uint32_t word_count)
{
   return plant_print((struct gpu_av_stamp){ .site = site }, (uint32_t[]){ 10, 20, 30 },
                      word_count);
}

TEST(without_memory_a_ledger_still_counts)
{
   for (unsigned granted = 0; granted < 2; granted++) {
      allocations_left = 1 + granted;
      CHECK(gpu_av_ledger_init(&ledger, &host_allocator));
      CHECK(!gpu_av_ledger_reserve(&ledger, &(struct gpu_av_demand){ 1, 50, 50, true }));

      plant(main_slot(0), at_site(1), 2);
      plant(OVERFLOW_SLOT, at_site(2), 3);
      take_failures(true);
      CHECK_EQ(taken.count, 1);
      CHECK_EQ(taken.dropped, 3);

      attempt_print();
      CHECK_EQ(take_prints(true), 1);

      gpu_av_ledger_finish(&ledger);
      CHECK_EQ(live_allocations, 0);
   }
}

TEST(prints_come_in_order_and_those_lost_are_counted)
{
   open_ledger(0, true);
   print_at(5, 1);
   print_at(0, 2);
   print_at(3, 3);
   attempt_print();

   CHECK_EQ(take_prints(true), 2);
   CHECK_EQ(printed.count, 3);
   CHECK_EQ(printed.sites[0], 5);
   CHECK_EQ(printed.sites[2], 3);
   CHECK_EQ(printed.word_count, 3);
   CHECK_EQ(printed.last_word, 30);

   CHECK_EQ(results()->print_used, 0);
   CHECK_EQ(take_prints(true) + printed.count, 0);
}

TEST(reading_in_flight_stops_at_a_half_written_print)
{
   open_ledger(0, true);
   print_at(1, 1);
   uint32_t *header = print_at(2, 1);
   print_at(3, 1);
   const uint32_t finished = *header;
   *header = 0;

   CHECK_EQ(take_prints(false), 0);
   CHECK_EQ(printed.count, 1);

   *header = finished;
   CHECK_EQ(take_prints(true), 0);
   CHECK_EQ(printed.count, 2);
   CHECK_EQ(printed.sites[0], 2);
}

TEST(a_print_that_a_crash_cut_short_hides_no_later_one)
{
   open_ledger(0, true);
   *print_at(1, 3) = 0;
   print_at(2, 1);

   CHECK_EQ(take_prints(true), 1);
   CHECK_EQ(printed.count, 1);
   CHECK_EQ(printed.sites[0], 2);
}
