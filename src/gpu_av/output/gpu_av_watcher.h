/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_WATCHER_H
#define GPU_AV_WATCHER_H

/* A thread that ticks while there is work on a device, and ends soon after. */

#include <stdbool.h>

#define GPU_AV_TICKS_PER_SECOND 4

/**
 * Has tick() called for the next second, and for as long as it returns true.
 * This costs one load while the thread is awake.  Returns false if there is no thread.
 */
bool gpu_av_watcher_wake(bool (*tick)(void));

/** For a forked child, which has no such thread. */
void gpu_av_watcher_forget(void);

#endif
