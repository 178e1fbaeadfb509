/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_PROCESS_H
#define GPU_AV_PROCESS_H

/* Gets each session's output written however the process ends: by tearing its
 * devices down, by exit(), by a crash, or by a signal while its work hangs.
 */

#include "util/list.h"
#include "gpu_av_session.h"

/** A session, as the process sees it. */
struct gpu_av_process_member {
   const struct gpu_av_session_info *info;
   /** Writes the profile and the summary.  It is called once. */
   void (*finish)(struct gpu_av_process_member *member, bool aborted);
   /** Follows each tick's drain.  Returns whether it needs another tick. */
   bool (*tick)(struct gpu_av_process_member *member);

   /* The rest starts as zeros, and is private. */
   struct list_head link;
   bool stopped, drained_after_crash, finished;
   int has_work;
};

/** Opens the process's files if need be, and writes the start record. */
void gpu_av_process_join(struct gpu_av_process_member *member);

/** See gpu_av_session_stop_draining(). */
void gpu_av_process_stop_draining(struct gpu_av_process_member *member);

/** Finishes the member, if nothing has yet, and forgets it. */
void gpu_av_process_leave(struct gpu_av_process_member *member);

/** See gpu_av_session_note_work().  Returns false if no thread can be made to watch it. */
bool gpu_av_process_note_work(struct gpu_av_process_member *member);

/** Asks for a tick.  Returns false if no thread can be made for it. */
bool gpu_av_process_wake(void);

/** Makes the next gpu_av_abort_if_asked() abort. */
void gpu_av_process_ask_to_abort(void);
bool gpu_av_process_aborting(void);

/**
 * Replaces the status with which the process will exit.  The first call wins.  The
 * launcher is told too, since _exit() runs no handler.
 */
void gpu_av_process_set_exit_status(int status);

#endif
