/* SPDX-License-Identifier: MIT */

/* 1. One lock guards the members, and is held while any is drained or finished.
 *    So no member is freed meanwhile, and exit() waits for a summary that another
 *    thread is writing.
 * 2. It is recursive, because a drain may reach a callback that calls exit().
 * 3. exit() and a crash wait for it only so long: its holder may be stuck behind
 *    a lock of the thread that crashed.
 */

#include "gpu_av_process.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "c11/threads.h"
#include "util/os_misc.h"
#include "util/u_atomic.h"
#include "gpu_av_crash.h"
#include "gpu_av_files.h"
#include "gpu_av_output.h"

#define EXIT_WAIT_SECONDS 10

static mtx_t lock;
static struct list_head members;
static unsigned members_that_can_crash;
static bool exit_handler_pending;
static thread_local bool exiting;

static pid_t exit_status_owner;
static int exit_status;

void
gpu_av_process_pin(void)
{
   Dl_info library;
   if (dladdr(&members, &library))
      dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

void
gpu_av_process_show_use(void)
{
   const char *path = os_get_option_secure("GPU_AV_USE_FILE");
   int fd = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY | O_NONBLOCK) : -1;
   if (fd >= 0) {
      UNUSED ssize_t written = write(fd, "\n", 1);
      close(fd);
   }
}

static void
finish(struct gpu_av_process_member *member)
{
   if (!member->finished) {
      member->finished = true;
      member->finish(member);
   }
}

static void
drain(struct gpu_av_process_member *member, bool crashed)
{
   if (member->stopped || member->finished || !member->info->drain)
      return;

   /* If a callback calls exit(), the drain must not be entered again. */
   member->stopped = true;
   member->info->drain(member->info->data, crashed);
   member->stopped = false;
}

static void
handle_exit(void)
{
   struct timespec deadline;
   timespec_get(&deadline, TIME_UTC);
   deadline.tv_sec += EXIT_WAIT_SECONDS;
   if (mtx_timedlock(&lock, &deadline) != thrd_success)
      return;

   exiting = true;
   list_for_each_entry(struct gpu_av_process_member, member, &members, link) {
      drain(member, false);
      finish(member);
   }
   exiting = false;

   exit_handler_pending = false;
   mtx_unlock(&lock);
}

static void
handle_crash(bool fatal)
{
   mtx_lock(&lock);
   list_for_each_entry(struct gpu_av_process_member, member, &members, link) {
      if (member->info->shaders_can_crash && !member->drained_after_crash) {
         member->drained_after_crash = true;
         drain(member, true);
      }
   }

   if (fatal) {
      list_for_each_entry(struct gpu_av_process_member, member, &members, link)
         finish(member);
   }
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
   gpu_av_crash_forget();
}

static void
initialize(void)
{
   start_empty();
   gpu_av_process_show_use();
   pthread_atfork(NULL, NULL, handle_fork_in_child);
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
   mtx_lock(&lock);
   finish(member);
   if (list_is_linked(&member->link)) {
      list_del(&member->link);
      if (member->info->shaders_can_crash && !--members_that_can_crash)
         gpu_av_crash_unwatch();
   }
   mtx_unlock(&lock);
}

bool
gpu_av_process_exiting(void)
{
   return exiting;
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
   }
}
