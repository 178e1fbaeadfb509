/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_LOCK_H
#define GPU_AV_LOCK_H

#include "c11/threads.h"
#include "util/timespec.h"

/** For a lock whose holder may have crashed, or be the thread that a signal has interrupted. */
static inline bool
gpu_av_lock_within(mtx_t *lock, uint64_t nanoseconds)
{
   struct timespec deadline;
   timespec_get(&deadline, TIME_UTC);
   timespec_add_nsec(&deadline, &deadline, nanoseconds);
   return mtx_timedlock(lock, &deadline) == thrd_success;
}

#endif
