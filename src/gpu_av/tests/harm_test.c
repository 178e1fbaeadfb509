/* SPDX-License-Identifier: MIT */

/* Our output harms no program, whatever that does with its descriptors and its directory. */

#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "gpu_av/output/gpu_av_files.h"
#include "session_fixture.h"

#define ERROR "\"type\":\"error\""

/* The fixture has given the text a file of its own. */
static void
use_real_stderr(void)
{
   enter_scratch();
   stderr = fdopen(STDERR_FILENO, "w");
   CHECK(stderr);
}

static off_t
size_of(int fd)
{
   struct stat status;
   CHECK(!fstat(fd, &status));
   return status.st_size;
}

TEST(a_broken_pipe_raises_no_signal)
{
   int ends[2];
   use_real_stderr();
   CHECK(!pipe(ends) && !close(ends[0]) && dup2(ends[1], STDERR_FILENO) >= 0);
   signal(SIGPIPE, SIG_DFL);

   start();
   report_at(NULL, 0);
   CHECK(!ferror(stderr));
   CHECK_EQ(occurrences(take("log"), ERROR), 1);
}

TEST(a_limit_on_file_sizes_raises_no_signal)
{
   start();
   CHECK(!setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 0 }));
   report_at(NULL, 0);
   CHECK(!gpu_av_files_logging());
}

TEST(what_takes_a_closed_stderrs_number_gets_no_text)
{
   for (unsigned closed_first = 0; closed_first < 2; closed_first++) {
      pid_t child = fork();
      if (child == 0) {
         use_real_stderr();
         if (!closed_first)
            gpu_av_log_init();
         close(STDERR_FILENO);
         gpu_av_log_init();

         /* Our own log does not take it. */
         start();
         const int fd = memfd_create("memory", closed_first ? 0 : MFD_CLOEXEC);
         report_at(NULL, 0);
         exit(fd != STDERR_FILENO || size_of(fd) || occurrences(take("log"), ERROR) != 1);
      }

      int status;
      CHECK(waitpid(child, &status, 0) == child);
      CHECK_EQ(status, 0);
   }
}

TEST(text_follows_a_redirected_stderr)
{
   use_real_stderr();
   start();
   const int file = open("redirected", O_WRONLY | O_CREAT, 0600);
   CHECK(file >= 0 && dup2(file, STDERR_FILENO) >= 0);
   report_at(NULL, 0);
   CHECK_CONTAINS(take("redirected"), "too far");
}

TEST(files_stay_ours_when_the_program_closes_them_and_moves_on)
{
   start("MESA_GPU_AV_LOG= log\r", "MESA_GPU_AV_TRACE=trace ", "MESA_GPU_AV_SAVE=saved");
   gpu_av_log_init();
   CHECK(!mkdir("elsewhere", 0700) && !chdir("elsewhere"));
   closefrom(3);

   int own[8];
   for (unsigned i = 0; i < ARRAY_SIZE(own); i++)
      own[i] = open("own", O_WRONLY | O_CREAT | O_APPEND, 0600);

   report_at(add_shader(0, MESA_SHADER_COMPUTE, "a.comp"), 2);
   end();
   for (unsigned i = 0; i < ARRAY_SIZE(own); i++)
      CHECK_EQ(size_of(own[i]), 0);

   CHECK(!chdir(".."));
   CHECK_EQ(occurrences(take("log"), ERROR), 1);
   CHECK_CONTAINS(take("trace"), "too far");
   CHECK(!access("saved/" HASH ".spv", R_OK));
}
