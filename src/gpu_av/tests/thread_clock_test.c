/* SPDX-License-Identifier: MIT */

#include "gpu_av/base/gpu_av_thread_clock.h"
#include "unit.h"

#define INTERVAL 50

struct thread {
   struct gpu_av_thread_clock clock;
   uint64_t wall, ran;
};

static uint64_t
read_clock(struct thread *thread)
{
   if (!gpu_av_thread_clock_follow(&thread->clock, thread->wall)) {
      gpu_av_thread_clock_set_right(&thread->clock, thread->wall, thread->ran);
      gpu_av_thread_clock_restart(&thread->clock, thread->wall);
      thread->ran = 0;
   }
   return thread->clock.value;
}

static uint64_t
measure(struct thread *thread, uint64_t sleep_before, uint64_t work, uint64_t interruption)
{
   thread->wall += sleep_before;
   const uint64_t start = read_clock(thread);

   thread->wall += work + interruption;
   thread->ran += work;
   return read_clock(thread) - start;
}

TEST(a_sleep_is_not_taken_out_of_the_work_after_it)
{
   struct thread thread = { .clock.interval = INTERVAL };
   for (unsigned i = 0; i < 10000; i++) {
      const uint64_t sleep = unit_random() % (2 * INTERVAL), work = unit_random() % (2 * INTERVAL);
      CHECK_EQ(measure(&thread, sleep, work, 0), work);
   }
}

TEST(an_interruption_adds_less_than_the_interval)
{
   struct thread thread = { .clock.interval = INTERVAL };
   for (unsigned i = 0; i < 10000; i++) {
      const uint64_t sleep = unit_random() % INTERVAL, work = unit_random() % (2 * INTERVAL);
      const uint64_t measured = measure(&thread, sleep, work, i % 3 ? 0 : unit_random() % 5000);
      CHECK(measured >= work && measured < work + INTERVAL);
   }
}

TEST(an_interruption_is_left_out_once_it_fills_the_interval)
{
   CHECK_EQ(measure(&(struct thread){ .clock.interval = INTERVAL }, 0, 10, 39), 49);
   CHECK_EQ(measure(&(struct thread){ .clock.interval = INTERVAL }, 0, 10, 40), 10);
}
