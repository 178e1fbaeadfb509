/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_CRASH_H
#define GPU_AV_CRASH_H

/* Notices SIGSEGV and SIGBUS without changing what they do to the application.
 * The caller keeps these functions from running at the same time.
 */

#include <stdbool.h>

/**
 * Has the first signal after this call, and any that is sure to be fatal, wait a
 * few seconds for report(), which runs on another thread.
 */
void gpu_av_crash_watch(void (*report)(bool fatal));

/** Ends that thread.  The handlers stay, since others may have chained to them. */
void gpu_av_crash_unwatch(void);

/** For a forked child, which has no such thread. */
void gpu_av_crash_forget(void);

#endif
