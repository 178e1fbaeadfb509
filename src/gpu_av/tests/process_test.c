/* SPDX-License-Identifier: MIT */

/* Each test runs a small program in a child process, and looks at how it ended. */

#include <glob.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "c11/threads.h"
#include "util/u_atomic.h"
#include "session_fixture.h"

#define ERROR   "\"type\":\"error\""
#define SUMMARY "\"type\":\"summary\""

/** Returns the exit status, or minus the signal. */
static int
run(void (*program)(void))
{
   enter_scratch();
   take("log");
   take("events");

   pid_t child = fork();
   if (child == 0) {
      /* Without a sanitizer's handlers or a core file. */
      signal(SIGSEGV, SIG_DFL);
      signal(SIGBUS, SIG_DFL);
      setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
      alarm(UNIT_TIMEOUT_SECONDS / 2);
      program();
      exit(0);
   }

   int status;
   CHECK(waitpid(child, &status, 0) == child);
   return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

static void
event(const char *name)
{
   int fd = open("events", O_WRONLY | O_CREAT | O_APPEND, 0600);
   CHECK(write(fd, name, strlen(name)) > 0);
   close(fd);
}

static unsigned
logged(const char *part)
{
   return occurrences(peek("log"), part);
}

static bool
drain_one_error(void *data, enum gpu_av_drain why)
{
   event(why == GPU_AV_DRAIN_TICK ? "tick " : why == GPU_AV_DRAIN_EXIT ? "drain " : "now ");
   report_at(NULL, 0);
   return false;
}

/* What a test may change before it runs a program. */
static const char *on_error = "MESA_GPU_AV_ON_ERROR=continue";
static bool (*drain)(void *, enum gpu_av_drain) = drain_one_error;

static void
leak_a_session(void)
{
   prepare(on_error);
   fixture.info.shaders_can_crash = true;
   fixture.info.drain = drain;
   create_session();
}

static void
report_and_tear_down(void)
{
   leak_a_session();
   report_at(NULL, 0);
   event("called-back ");
   gpu_av_abort_if_asked();
   event("went-on ");
   end();
}

static void
leak_two_of_three(void)
{
   leak_a_session();
   end();
   create_session();
   create_session();
}

TEST(exit_drains_and_finishes_the_live_sessions)
{
   CHECK_EQ(run(leak_two_of_three), 0);
   CHECK_STR(take("events"), "drain drain ");
   CHECK_EQ(logged(ERROR), 2);
   CHECK_EQ(logged(SUMMARY), 3);
}

static void
stop_draining_then_exit(void)
{
   leak_a_session();
   gpu_av_session_stop_draining(fixture.session);
}

TEST(a_session_being_torn_down_is_finished_but_not_drained)
{
   CHECK_EQ(run(stop_draining_then_exit), 0);
   CHECK_STR(take("events"), "");
   CHECK_EQ(logged(SUMMARY), 1);
}

static void
report_late_and_end(void)
{
   report_at(NULL, 0);
   end();
}

static void
tear_down_in_a_static_destructor(void)
{
   atexit(report_late_and_end);
   leak_a_session();
}

TEST(the_summary_counts_what_a_static_destructor_does)
{
   on_error = "MESA_GPU_AV_ON_ERROR=exit:42";
   drain = NULL;
   CHECK_EQ(run(tear_down_in_a_static_destructor), 42);
   CHECK_EQ(logged("\"errors\":1,"), 1);
   CHECK_EQ(logged(SUMMARY), 1);
}

static bool
drain_without_ticks(void *data, enum gpu_av_drain why)
{
   return why == GPU_AV_DRAIN_TICK || drain_one_error(data, why);
}

static void
start_work(void)
{
   gpu_av_session_note_work(fixture.session);
}

static void
work_in_a_static_destructor(void)
{
   atexit(start_work);
   leak_a_session();
}

TEST(work_that_starts_during_exit_is_drained_too)
{
   drain = drain_without_ticks;
   CHECK_EQ(run(work_in_a_static_destructor), 0);
   CHECK_STR(take("events"), "drain now ");
   CHECK_EQ(logged("\"errors\":2,"), 1);
}

static unsigned
threads(void)
{
   glob_t tasks;
   CHECK(!glob("/proc/self/task/*", 0, NULL, &tasks));
   const unsigned count = tasks.gl_pathc;
   globfree(&tasks);
   return count;
}

static void
work_then_idle_twice(void)
{
   /* A sanitizer starts a thread of its own along with the first. */
   leak_a_session();
   const unsigned before = threads();

   for (unsigned i = 0; i < 2; i++) {
      start_work();
      CHECK_EQ(threads(), before + 1);
      while (threads() > before)
         usleep(10000);
   }
   raise(SIGKILL);
}

TEST(work_is_watched_by_a_thread_that_ends_with_it)
{
   CHECK_EQ(run(work_then_idle_twice), -SIGKILL);
   CHECK_STR(take("events"), "tick tick ");
   CHECK_EQ(logged(ERROR), 2);
}

static void
hang(void)
{
   leak_a_session();
   start_work();
   pause();
}

TEST(a_program_that_hangs_is_aborted_too)
{
   on_error = "MESA_GPU_AV_ON_ERROR=abort";
   CHECK_EQ(run(hang), -SIGABRT);
   CHECK_EQ(logged(ERROR), 1);
   CHECK_EQ(logged("\"aborted\":true"), 1);
}

static void
fork_children(void)
{
   leak_a_session();
   report_at(NULL, 0);

   for (unsigned i = 0; i < 3; i++) {
      pid_t child = fork();
      if (child == 0) {
         if (i > 0)
            end();
         if (i > 1) {
            start("MESA_GPU_AV_LOG=child");
            end();
         }
         exit(7);
      }

      int status;
      CHECK(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 7);
   }
}

TEST(a_forked_child_leaves_its_parents_session_and_status_alone)
{
   on_error = "MESA_GPU_AV_ON_ERROR=exit:42";
   CHECK_EQ(run(fork_children), 42);
   CHECK_STR(take("events"), "drain ");
   CHECK_EQ(logged(SUMMARY), 1);
   CHECK_EQ(occurrences(peek("child"), SUMMARY), 1);
}

static void
note_exit_handler(void)
{
   event("handler ");
}

static void
finish_untidily(void)
{
   FILE *unflushed = fopen("unflushed", "w");
   CHECK(unflushed);
   fputs("kept", unflushed);
   atexit(note_exit_handler);
   report_and_tear_down();
   atexit(note_exit_handler);
   exit(3);
}

static void
only_warn(void)
{
   leak_a_session();
   struct gpu_av_finding finding = finding_at(NULL, 0);
   finding.warning = true;
   gpu_av_report_finding(fixture.session, &finding);
   end();
   exit(3);
}

TEST(exit_status_is_replaced_once_the_program_has_finished)
{
   CHECK_EQ(run(finish_untidily), 3);

   on_error = "MESA_GPU_AV_ON_ERROR=exit:42";
   CHECK_EQ(run(finish_untidily), 42);
   CHECK_STR(take("events"), "called-back went-on handler handler ");
   CHECK_STR(take("unflushed"), "kept");

   /* An error that only the drain at exit finds. */
   CHECK_EQ(run(leak_a_session), 42);
   CHECK_EQ(run(only_warn), 3);
}

TEST(abort_follows_the_record_and_the_callback)
{
   on_error = "MESA_GPU_AV_ON_ERROR=abort";
   CHECK_EQ(run(report_and_tear_down), -SIGABRT);
   CHECK_STR(take("events"), "called-back ");
   CHECK_EQ(logged(ERROR), 1);
   CHECK_EQ(logged("\"aborted\":true"), 1);
   CHECK_EQ(run(only_warn), 3);
}

static int draining;

static bool
drain_slowly(void *data, enum gpu_av_drain why)
{
   p_atomic_set(&draining, true);
   usleep(100000);
   return drain_one_error(data, why);
}

static int
destroy_once_draining(void *unused)
{
   while (!p_atomic_read(&draining))
      usleep(1000);
   end();
   return 0;
}

static thrd_t destroyer;

static void
join_destroyer(void)
{
   thrd_join(destroyer, NULL);
}

static void
exit_while_another_thread_destroys(void)
{
   atexit(join_destroyer);
   leak_a_session();
   CHECK(thrd_create(&destroyer, destroy_once_draining, NULL) == thrd_success);
}

TEST(destroying_waits_for_the_drain_at_exit)
{
   drain = drain_slowly;
   CHECK_EQ(run(exit_while_another_thread_destroys), 0);
   CHECK_EQ(logged(SUMMARY), 1);
   CHECK_EQ(logged("\"errors\":1,"), 1);
}

static char *page;

static void
protect_a_page(void)
{
   page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
   CHECK(page != MAP_FAILED);
}

static int
fault(void *unused)
{
   p_atomic_set(page, 1);
   return 0;
}

static void
crash(void)
{
   leak_a_session();
   protect_a_page();
   fault(NULL);
}

static void
crash_on_two_threads(void)
{
   leak_a_session();
   protect_a_page();
   thrd_t thread;
   CHECK(thrd_create(&thread, fault, NULL) == thrd_success);
   fault(NULL);
}

static void
send_sigbus(void)
{
   leak_a_session();
   raise(SIGBUS);
}

static void
crash_after_teardown(void)
{
   report_and_tear_down();
   protect_a_page();
   fault(NULL);
}

static void
crash_in_a_second_session(void)
{
   leak_a_session();
   end();
   crash();
}

TEST(a_crash_is_drained_once_and_stays_a_crash)
{
   drain = drain_slowly;
   CHECK_EQ(run(crash_on_two_threads), -SIGSEGV);
   CHECK_STR(take("events"), "now ");
   CHECK_EQ(logged(ERROR), 1);
   CHECK_EQ(logged(SUMMARY), 1);

   CHECK_EQ(run(send_sigbus), -SIGBUS);
   CHECK_STR(take("events"), "now ");

   CHECK_EQ(run(crash_in_a_second_session), -SIGSEGV);
   CHECK_STR(take("events"), "now ");

   CHECK_EQ(run(crash_after_teardown), -SIGSEGV);
   CHECK_STR(take("events"), "called-back went-on ");
}

static bool
drain_and_crash(void *data, enum gpu_av_drain why)
{
   drain_one_error(data, why);
   return fault(NULL);
}

static bool
drain_forever(void *data, enum gpu_av_drain why)
{
   while (pause())
      continue;
   return false;
}

TEST(a_drain_that_crashes_or_hangs_does_not_hide_the_crash)
{
   drain = drain_and_crash;
   CHECK_EQ(run(crash), -SIGSEGV);
   CHECK_STR(take("events"), "now ");

   drain = drain_forever;
   CHECK_EQ(run(crash), -SIGSEGV);
}

static char signal_stack[1 << 16];

static void
unprotect(int number, siginfo_t *info, void *context)
{
   const char *frame = __builtin_frame_address(0);
   CHECK(frame > signal_stack && frame < signal_stack + sizeof(signal_stack));
   CHECK(info->si_addr == page);
   mprotect(page, 1, PROT_READ | PROT_WRITE);
}

static void
handle_faults_routinely(void)
{
   sigaltstack(&(stack_t){ .ss_sp = signal_stack, .ss_size = sizeof(signal_stack) }, NULL);
   sigaction(SIGSEGV,
             &(struct sigaction){ .sa_sigaction = unprotect, .sa_flags = SA_SIGINFO | SA_ONSTACK },
             NULL);
   signal(SIGBUS, SIG_IGN);
   leak_a_session();

   raise(SIGBUS);
   for (unsigned i = 0; i < 100; i++) {
      protect_a_page();
      fault(NULL);
   }
   report_at(NULL, 0);
   end();
}

TEST(a_program_that_handles_its_faults_carries_on)
{
   CHECK_EQ(run(handle_faults_routinely), 0);
   CHECK_STR(take("events"), "now ");
   CHECK_EQ(logged("\"errors\":2,"), 1);
}

static void
note_signal(int number)
{
   event("signal ");
}

static void
crash_with_a_one_shot_handler(void)
{
   sigaction(SIGSEGV, &(struct sigaction){ .sa_handler = note_signal, .sa_flags = SA_RESETHAND },
             NULL);
   crash();
}

TEST(a_one_shot_handler_runs_once_after_the_drain)
{
   CHECK_EQ(run(crash_with_a_one_shot_handler), -SIGSEGV);
   CHECK_STR(take("events"), "now signal ");
}

TEST(no_handler_where_shaders_cannot_crash)
{
   struct sigaction before, after;
   sigaction(SIGSEGV, NULL, &before);
   start();
   sigaction(SIGSEGV, NULL, &after);
   CHECK(before.sa_handler == after.sa_handler);
}
