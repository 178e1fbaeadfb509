/* SPDX-License-Identifier: MIT */

#include "gpu_av/abi/gpu_av_native.h"
#include "result_buffer_fixture.h"

static struct {
   struct counted_fault faults[4];
   unsigned count;
} taken;

static void
take_from(struct gpu_av_backlog *from)
{
   struct util_dynarray faults = UTIL_DYNARRAY_INIT;
   take_faults(from, &faults);
   taken.count = 0;

   util_dynarray_foreach(&faults, struct counted_fault, fault) {
      CHECK(taken.count < ARRAY_SIZE(taken.faults));
      taken.faults[taken.count++] = *fault;
   }
   util_dynarray_fini(&faults);
}

/* Ends the backlog's execution, and begins the next. */
static struct gpu_av_losses
run_again(void)
{
   const struct gpu_av_losses losses = gpu_av_backlog_leave(&backlog);
   gpu_av_backlog_join(&backlog, &result_buffer, BATCH_COMMANDS);
   return losses;
}

static struct gpu_av_fault
at_site(uint32_t site)
{
   return (struct gpu_av_fault){ .stamp.site = site, .values = { 7, 8, 9 } };
}

TEST(a_failure_is_taken_once)
{
   open_result_buffer(4, false);
   plant(main_slot(0), at_site(2), 5);
   plant(main_slot(results()->slot_mask), at_site(3), 1);

   take_from(&backlog);
   CHECK_EQ(taken.count, 2);
   CHECK_EQ(taken.faults[0].fault.stamp.site, 2);
   CHECK_EQ(taken.faults[0].fault.values[2], 9);
   CHECK_EQ(taken.faults[0].count, 5);
   CHECK_EQ(taken.faults[1].fault.stamp.site, 3);

   CHECK_EQ(run_again().faults, 0);
   CHECK_EQ(slot_at(main_slot(0))->key, 0);
   take_from(&backlog);
   CHECK_EQ(taken.count, 0);
}

TEST(a_reserve_slot_gives_one_failure_and_the_overflow_slot_none)
{
   open_result_buffer(4, false);
   plant(FIRST_RESERVE_SLOT, at_site(0), 10);
   plant(main_slot(0) - 1, at_site(1), 100);
   plant(OVERFLOW_SLOT, at_site(0), 1000);

   take_from(&backlog);
   CHECK_EQ(taken.count, 2);
   CHECK_EQ(taken.faults[0].count, 1);
   CHECK_EQ(taken.faults[1].count, 1);
   CHECK_EQ(close_result_buffer().faults, 9 + 99 + 1000);
   CHECK_EQ(live_allocations, 0);
}

TEST(reading_in_flight_leaves_slots_and_takes_only_what_is_new)
{
   open_result_buffer(4, false);
   plant(main_slot(1), at_site(2), 5);

   take_from(&backlog);
   CHECK_EQ(taken.faults[0].count, 5);
   CHECK_EQ(slot_at(main_slot(1))->count, 5);
   take_from(&backlog);
   CHECK_EQ(taken.count, 0);

   slot_at(main_slot(1))->count += 3;
   take_from(&backlog);
   CHECK_EQ(taken.faults[0].count, 3);

   run_again();
   plant(main_slot(1), at_site(2), 2);
   take_from(&backlog);
   CHECK_EQ(taken.faults[0].count, 2);
}

TEST(a_half_written_fault_hides_no_other_and_is_dropped_if_never_finished)
{
   open_result_buffer(4, false);
   struct gpu_av_fault *late = plant(main_slot(0), at_site(0), 4);
   late->slot = 0;
   plant(main_slot(1), at_site(1), 5)->slot = 0;
   plant(main_slot(2), at_site(2), 6);

   take_from(&backlog);
   CHECK_EQ(taken.count, 1);
   CHECK_EQ(taken.faults[0].count, 6);

   late->slot = main_slot(0) + 1;
   take_from(&backlog);
   CHECK_EQ(taken.count, 1);
   CHECK_EQ(taken.faults[0].count, 4);

   CHECK_EQ(run_again().faults, 5);
   CHECK_EQ(slot_at(main_slot(1))->key, 0);
}

static void
fail_in(const struct gpu_av_backlog *batch, uint32_t command)
{
   gpu_av_native_report(batch->header.map, &(struct gpu_av_fault){ .stamp.command = command }, 1);
}

TEST(batches_that_share_a_result_buffer_each_get_their_own_faults)
{
   struct gpu_av_backlog others[40];
   open_result_buffer(256, false);
   for (unsigned i = 0; i < ARRAY_SIZE(others); i++) {
      CHECK(gpu_av_backlog_init(&others[i], &host_allocator));
      gpu_av_backlog_join(&others[i], &result_buffer, i + 2);
   }

   /* The same site, in each one's first and last command. */
   for (unsigned i = 0; i < ARRAY_SIZE(others); i++) {
      fail_in(&others[i], 0);
      fail_in(&others[i], i + 1);
   }

   for (unsigned i = 0; i < ARRAY_SIZE(others); i++) {
      take_from(&others[i]);
      CHECK_EQ(taken.count, 2);
      CHECK_EQ(taken.faults[0].fault.stamp.command, 0);
      CHECK_EQ(taken.faults[1].fault.stamp.command, i + 1);
      CHECK_EQ(taken.faults[1].count, 1);
      gpu_av_backlog_leave(&others[i]);
   }

   /* One that has left writes nothing there. */
   fail_in(&others[0], 1);
   CHECK_EQ(gpu_av_result_buffer_faults(&result_buffer), 2 * ARRAY_SIZE(others));
   take_from(&backlog);
   CHECK_EQ(taken.count, 0);
   CHECK_EQ(close_result_buffer().faults, 0);
}

TEST(a_result_buffer_that_has_a_fault_has_no_room_until_it_is_cleared)
{
   const struct gpu_av_result_size room = { 64, 64 };
   open_result_buffer(64, false);
   CHECK(gpu_av_result_buffer_has_room(&result_buffer, room));
   CHECK(!gpu_av_result_buffer_has_room(&result_buffer, (struct gpu_av_result_size){ 65, 64 }));
   CHECK(!gpu_av_result_buffer_has_room(&result_buffer, (struct gpu_av_result_size){ 64, 65 }));

   fail_in(&backlog, 0);
   CHECK(!gpu_av_result_buffer_has_room(&result_buffer, room));
   run_again();
   CHECK(gpu_av_result_buffer_has_room(&result_buffer, room));
}

static const struct gpu_av_print *
print(unsigned index)
{
   return util_dynarray_element(&backlog.prints, struct gpu_av_print, index);
}

/* Returns how many are new, and takes them for reported. */
static unsigned
take_prints(bool finished)
{
   util_dynarray_clear(&backlog.prints);
   gpu_av_result_buffer_read(&result_buffer, finished);

   const unsigned count = util_dynarray_num_elements(&backlog.prints, struct gpu_av_print);
   result_buffer.prints_reported += count;
   return count;
}

static uint32_t *
print_at(uint32_t site, uint32_t word_count)
{
   return plant_print((struct gpu_av_stamp){ .site = site }, (uint32_t[]){ 10, 20, 30 },
                      word_count);
}

TEST(without_memory_for_prints_a_result_buffer_still_counts_them)
{
   open_result_buffer(4, false);
   allocations_left = 0;
   CHECK(!gpu_av_result_buffer_add_prints(&result_buffer));

   attempt_print();
   CHECK_EQ(take_prints(true), 0);
   CHECK_EQ(close_result_buffer().prints, 1);
   CHECK_EQ(live_allocations, 0);
}

TEST(prints_come_in_order_and_those_lost_are_counted)
{
   open_result_buffer(0, true);
   print_at(5, 1);
   plant_print((struct gpu_av_stamp){ .command = BATCH_COMMANDS }, (uint32_t[]){ 1 }, 1);
   print_at(3, 3);
   attempt_print();

   CHECK_EQ(take_prints(true), 2);
   CHECK_EQ(print(0)->stamp.site, 5);
   CHECK_EQ(print(1)->stamp.site, 3);
   CHECK_EQ(print(1)->word_count, 3);
   CHECK_EQ(print(1)->words[2], 30);

   CHECK_EQ(run_again().prints, 2);
   CHECK_EQ(print_counts()->used, 0);
   CHECK_EQ(take_prints(true), 0);
   CHECK_EQ(run_again().prints, 0);
}

TEST(reading_in_flight_stops_at_a_half_written_print)
{
   open_result_buffer(0, true);
   print_at(1, 1);
   uint32_t *header = print_at(2, 1);
   print_at(3, 1);
   const uint32_t finished = *header;
   *header = 0;
   CHECK_EQ(take_prints(false), 1);

   *header = finished;
   CHECK_EQ(take_prints(true), 2);
   CHECK_EQ(print(0)->stamp.site, 2);
}

TEST(a_print_that_was_cut_short_hides_no_later_one)
{
   for (unsigned executions = 1; executions <= 2; executions++) {
      open_result_buffer(0, true);
      if (executions > 1)
         gpu_av_backlog_join(&backlog, &result_buffer, BATCH_COMMANDS);
      *print_at(1, 3) = 0;
      print_at(2, 1);

      CHECK_EQ(take_prints(true), 1);
      CHECK_EQ(print(0)->stamp.site, 2);
      if (executions > 1)
         gpu_av_backlog_leave(&backlog);
      CHECK_EQ(close_result_buffer().prints, 1);
   }
}
