/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_THREAD_CLOCK_H
#define GPU_AV_THREAD_CLOCK_H

/* A clock that counts only the time that its thread has run.
 *
 * Asking the system for a thread's time costs more than a short shader.  So the clock follows the
 * wall clock, and is set right whenever an interval of that has passed.  An interruption that is
 * longer is therefore taken out of the very measurement that it hit.
 */

#include <stdbool.h>
#include <stdint.h>

#include "util/macros.h"

/** All in the wall clock's ticks. */
struct gpu_av_thread_clock {
   /** The last reading. */
   uint64_t value;
   /** When it was last set right: its value, and the wall clock's. */
   uint64_t synced_value, synced_wall;
   /** 0 until the first reading. */
   uint64_t interval;
};

/** Takes a reading.  Returns false if the clock must be set right and restarted instead. */
static inline bool
gpu_av_thread_clock_follow(struct gpu_av_thread_clock *clock, uint64_t wall)
{
   const uint64_t passed = wall - clock->synced_wall;
   if (unlikely(passed >= clock->interval))
      return false;

   clock->value = clock->synced_value + passed;
   return true;
}

/**
 * The thread has run for so many ticks since the restart.  What it lost may lie before the last
 * reading, as a short sleep between two dispatches does, so this step is cut only to all that it
 * ran.
 */
static inline void
gpu_av_thread_clock_set_right(struct gpu_av_thread_clock *clock, uint64_t wall, uint64_t ran)
{
   const uint64_t by_wall = clock->synced_value + (wall - clock->synced_wall);
   clock->value += MIN2(MAX2(by_wall, clock->value) - clock->value, ran);
}

static inline void
gpu_av_thread_clock_restart(struct gpu_av_thread_clock *clock, uint64_t wall)
{
   clock->synced_value = clock->value;
   clock->synced_wall = wall;
}

#endif
