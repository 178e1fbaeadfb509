/* SPDX-License-Identifier: MIT */

#include "gpu_av_watcher.h"

#include "util/os_time.h"
#include "util/u_atomic.h"
#include "util/u_thread.h"

/** 0 while there is no thread. */
static int ticks_left;

static bool (*on_tick)(void);

static int
run_watcher(void *unused)
{
   u_thread_setname("gpu-av-watch");

   do {
      os_time_sleep(1000000 / GPU_AV_TICKS_PER_SECOND);
      if (on_tick())
         p_atomic_set(&ticks_left, GPU_AV_TICKS_PER_SECOND);
   } while (p_atomic_dec_return(&ticks_left));
   return 0;
}

bool
gpu_av_watcher_wake(bool (*tick)(void))
{
   if (p_atomic_read(&ticks_left) == GPU_AV_TICKS_PER_SECOND ||
       p_atomic_xchg(&ticks_left, GPU_AV_TICKS_PER_SECOND))
      return true;

   thrd_t thread;
   on_tick = tick;
   if (u_thread_create(&thread, run_watcher, NULL) != thrd_success) {
      p_atomic_set(&ticks_left, 0);
      return false;
   }
   thrd_detach(thread);
   return true;
}

void
gpu_av_watcher_forget(void)
{
   p_atomic_set(&ticks_left, 0);
}
