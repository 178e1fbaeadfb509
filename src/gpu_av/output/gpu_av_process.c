/* SPDX-License-Identifier: MIT */

/* 1. One lock guards the members, and is held while any is drained or finished.
 *    So no member is freed meanwhile, and exit() waits for a summary that another
 *    thread is writing.
 * 2. It is recursive, because a signal handler may call exit() on the thread that holds it.
 * 3. exit() and a crash wait for it only so long: its holder may be stuck behind
 *    a lock of the thread that crashed.
 * 4. exit() drains first, while the driver still works, and finishes last, since
 *    the application's destructors may run more shaders.
 */

#include "gpu_av_process.h"

#include <pthread.h>
#include <unistd.h>

#include "gpu_av/base/gpu_av_io.h"
#include "gpu_av/base/gpu_av_library.h"
#include "gpu_av/base/gpu_av_lock.h"
#include "util/os_misc.h"
#include "util/u_atomic.h"
#include "gpu_av_crash.h"
#include "gpu_av_files.h"
#include "gpu_av_output.h"
#include "gpu_av_watcher.h"

#define EXIT_WAIT_NS 10000000000ull

static mtx_t lock;
static struct list_head members;
static unsigned members_that_can_crash;
static bool has_had_members, exit_handler_pending, aborting;

static pid_t exit_status_owner;
static int exit_status;

static void
finish(struct gpu_av_process_member *member, bool aborted)
{
   if (!member->finished) {
      member->finished = true;
      member->finish(member, aborted);
   }
}

static void
finish_all(bool aborted)
{
   list_for_each_entry(struct gpu_av_process_member, member, &members, link)
      finish(member, aborted);
}

/** Returns whether work is left. */
static bool
drain(struct gpu_av_process_member *member, enum gpu_av_drain why)
{
   if (member->stopped || member->finished || !member->info->drain)
      return false;

   member->stopped = true;
   const bool has_work = member->info->drain(member->info->data, why);
   member->stopped = false;
   return has_work;
}

void
gpu_av_abort_if_asked(void)
{
   if (likely(!p_atomic_read(&aborting)))
      return;

   /* The lock keeps a second thread from cutting the summary short. */
   const bool locked = gpu_av_lock_within(&lock, EXIT_WAIT_NS);
   if (locked)
      finish_all(true);

   static int said;
   if (!p_atomic_xchg(&said, true))
      gpu_av_log("stopping at the first error, as MESA_GPU_AV_ON_ERROR=abort asks");
   if (locked)
      mtx_unlock(&lock);
   abort();
}

void
gpu_av_process_ask_to_abort(void)
{
   p_atomic_set(&aborting, true);
}

bool
gpu_av_process_aborting(void)
{
   return p_atomic_read(&aborting);
}

static bool
handle_tick(void)
{
   /* Since the last tick, the application has had its turn to call its callbacks and abort. */
   gpu_av_abort_if_asked();

   bool has_work = false;
   mtx_lock(&lock);
   list_for_each_entry(struct gpu_av_process_member, member, &members, link) {
      if (p_atomic_xchg(&member->has_work, false) && drain(member, GPU_AV_DRAIN_TICK)) {
         p_atomic_set(&member->has_work, true);
         has_work = true;
      }
      has_work |= !member->finished && member->tick(member);
   }
   mtx_unlock(&lock);
   return has_work || gpu_av_process_aborting();
}

bool
gpu_av_process_wake(void)
{
   return gpu_av_watcher_wake(handle_tick);
}

bool
gpu_av_process_note_work(struct gpu_av_process_member *member)
{
   if (!p_atomic_read(&member->has_work))
      p_atomic_set(&member->has_work, true);
   return gpu_av_process_wake();
}

/* From here on a driver may be gone, so its memory is read only if it gets more work. */
static void
handle_exit(void)
{
   if (!gpu_av_lock_within(&lock, EXIT_WAIT_NS))
      return;

   list_for_each_entry(struct gpu_av_process_member, member, &members, link) {
      p_atomic_set(&member->has_work, false);
      drain(member, GPU_AV_DRAIN_EXIT);
   }
   exit_handler_pending = false;
   mtx_unlock(&lock);
   gpu_av_abort_if_asked();
}

static void
handle_end(int status, void *unused)
{
   if (!gpu_av_lock_within(&lock, EXIT_WAIT_NS))
      return;

   list_for_each_entry(struct gpu_av_process_member, member, &members, link) {
      if (p_atomic_read(&member->has_work))
         drain(member, GPU_AV_DRAIN_NOW);
   }
   gpu_av_abort_if_asked();
   finish_all(false);
   mtx_unlock(&lock);
}

/* A handler that is added now runs after every library's destructors.  One from
 * atexit() would run with this library's.
 */
__attribute__((destructor)) static void
arrange_end(void)
{
   if (p_atomic_read(&has_had_members) && on_exit(handle_end, NULL))
      handle_end(0, NULL);
}

static void
handle_crash(bool fatal)
{
   mtx_lock(&lock);
   list_for_each_entry(struct gpu_av_process_member, member, &members, link) {
      if (member->info->shaders_can_crash && (fatal || !member->drained_after_crash)) {
         member->drained_after_crash = true;
         drain(member, GPU_AV_DRAIN_NOW);
      }
   }

   if (fatal)
      finish_all(true);
   mtx_unlock(&lock);
}

static void
start_empty(void)
{
   mtx_init(&lock, mtx_timed | mtx_recursive);
   list_inithead(&members);
   members_that_can_crash = 0;
}

/** The sessions that a child inherits are its parent's to report. */
static void
handle_fork_in_child(void)
{
   list_for_each_entry_safe(struct gpu_av_process_member, member, &members, link) {
      member->finished = true;
      list_del(&member->link);
   }
   start_empty();
   aborting = false;
   gpu_av_crash_forget();
   gpu_av_watcher_forget();
}

static void
initialize(void)
{
   start_empty();
   gpu_av_show_use();
   pthread_atfork(NULL, NULL, handle_fork_in_child);
   p_atomic_set(&has_had_members, true);
}

void
gpu_av_process_join(struct gpu_av_process_member *member)
{
   static once_flag once = ONCE_FLAG_INIT;
   call_once(&once, initialize);

   mtx_lock(&lock);
   gpu_av_files_open(member->info->options);
   gpu_av_write_start_record(member->info);
   list_addtail(&member->link, &members);

   if (!exit_handler_pending)
      exit_handler_pending = !atexit(handle_exit);

   if (member->info->shaders_can_crash) {
      members_that_can_crash++;
      gpu_av_crash_watch(handle_crash);
   }
   mtx_unlock(&lock);
}

void
gpu_av_process_stop_draining(struct gpu_av_process_member *member)
{
   mtx_lock(&lock);
   member->stopped = true;
   mtx_unlock(&lock);
}

void
gpu_av_process_leave(struct gpu_av_process_member *member)
{
   gpu_av_abort_if_asked();

   mtx_lock(&lock);
   finish(member, false);
   if (list_is_linked(&member->link)) {
      list_del(&member->link);
      if (member->info->shaders_can_crash && !--members_that_can_crash)
         gpu_av_crash_unwatch();
   }
   mtx_unlock(&lock);
}

/* When a handler calls exit(), glibc runs the remaining handlers, flushes stdio
 * and ends with the new status.  _exit() would skip the first two.
 */
static void
replace_exit_status(void)
{
   if (p_atomic_read(&exit_status_owner) == getpid())
      exit(exit_status);
}

void
gpu_av_process_set_exit_status(int status)
{
   /* A handler that is added while the process exits still runs. */
   pid_t self = getpid();
   if (p_atomic_xchg(&exit_status_owner, self) != self) {
      exit_status = status;
      atexit(replace_exit_status);

      char line[32];
      snprintf(line, sizeof(line), "exit %d\n", status);
      gpu_av_tell_launcher(line);
   }
}
