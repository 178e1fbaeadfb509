/* SPDX-License-Identifier: MIT */

/* The handler only wakes a thread, waits for it, and passes the signal on.  To
 * report from the handler itself would be to allocate and take locks on a thread
 * that may hold them, and perhaps on a signal stack of a few kilobytes.  That
 * would turn a crash into a hang, or kill a program whose faults are routine,
 * such as one with a garbage collector.
 */

#include "gpu_av_crash.h"

#include <errno.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>

#include "util/u_atomic.h"
#include "util/u_thread.h"

#define WAIT_MILLISECONDS 5000

enum request {
   REQUEST_NONE,
   REQUEST_REPORT,
   REQUEST_FATAL,
};

enum reporter_state {
   REPORTER_ABSENT,
   REPORTER_WAITING,
   REPORTER_ENDING,
};

static struct sigaction previous_segv, previous_bus;

static void (*report_crash)(bool fatal);
static thrd_t reporter;
static int reporter_state;
static sem_t wake;

/** The gravest enum request so far, and the gravest that is no longer waited for. */
static int requested, served;

static void
raise_to(int *value, int least)
{
   for (int old = p_atomic_read(value); old < least; old = p_atomic_read(value))
      p_atomic_cmpxchg(value, old, least);
}

static int
run_reporter(void *unused)
{
   u_thread_setname("gpu-av-crash");

   do {
      sem_wait(&wake);

      int request = p_atomic_read(&requested);
      if (request > p_atomic_read(&served)) {
         report_crash(request == REQUEST_FATAL);
         raise_to(&served, request);
      }
   } while (p_atomic_cmpxchg(&reporter_state, REPORTER_ENDING, REPORTER_ABSENT) != REPORTER_ENDING);
   return 0;
}

/** Every thread that faults meanwhile waits too, or the second would cut the report short. */
static void
wait_for_report(enum request request)
{
   if (p_atomic_read(&served) >= request || p_atomic_read(&reporter_state) != REPORTER_WAITING ||
       thrd_equal(thrd_current(), reporter))
      return;

   raise_to(&requested, request);
   sem_post(&wake);
   for (unsigned i = 0; i < WAIT_MILLISECONDS && p_atomic_read(&served) < request; i++)
      poll(NULL, 0, 1);
   raise_to(&served, request);
}

static bool
has_handler(const struct sigaction *action)
{
   return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static void
handle_signal(int number, siginfo_t *info, void *context)
{
   const struct sigaction *previous = number == SIGSEGV ? &previous_segv : &previous_bus;

   /* A signal that was sent can be ignored.  A fault cannot. */
   bool sent = info->si_code <= 0;
   if (sent && previous->sa_handler == SIG_IGN)
      return;

   int saved_errno = errno;
   wait_for_report(has_handler(previous) ? REQUEST_REPORT : REQUEST_FATAL);
   errno = saved_errno;

   if (!has_handler(previous)) {
      /* A fault happens again on return, so the core file shows the real one. */
      sigaction(number, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
      if (sent)
         raise(number);
   } else if (previous->sa_flags & SA_SIGINFO) {
      previous->sa_sigaction(number, info, context);
   } else {
      previous->sa_handler(number);
   }
}

static void
install_handler(int number, struct sigaction *previous)
{
   sigaction(number, NULL, previous);

   /* With its flags and mask, the previous handler gets the stack and state that it asked for. */
   struct sigaction action = *previous;
   action.sa_sigaction = handle_signal;
   action.sa_flags =
      SA_SIGINFO | (has_handler(previous) ? previous->sa_flags : SA_ONSTACK | SA_RESTART);
   sigaction(number, &action, NULL);
}

void
gpu_av_crash_watch(void (*report)(bool fatal))
{
   if (!report_crash) {
      report_crash = report;
      sem_init(&wake, 0, 0);
      install_handler(SIGSEGV, &previous_segv);
      install_handler(SIGBUS, &previous_bus);
   }

   p_atomic_set(&requested, REQUEST_NONE);
   p_atomic_set(&served, REQUEST_NONE);

   /* Made now, because a signal handler cannot safely make a thread. */
   if (p_atomic_xchg(&reporter_state, REPORTER_WAITING) == REPORTER_ABSENT) {
      if (u_thread_create(&reporter, run_reporter, NULL) == thrd_success)
         thrd_detach(reporter);
      else
         p_atomic_set(&reporter_state, REPORTER_ABSENT);
   }
}

void
gpu_av_crash_unwatch(void)
{
   if (p_atomic_cmpxchg(&reporter_state, REPORTER_WAITING, REPORTER_ENDING) == REPORTER_WAITING)
      sem_post(&wake);
}

void
gpu_av_crash_forget(void)
{
   p_atomic_set(&reporter_state, REPORTER_ABSENT);
}
