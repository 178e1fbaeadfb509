/* SPDX-License-Identifier: MIT */

#include "gpu_av_files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "util/simple_mtx.h"
#include "util/u_atomic.h"
#include "gpu_av_log.h"
#include "gpu_av_text.h"

/** Perfetto's viewer could not load much more. */
#define MAX_TRACE_BYTES (1 << 30)

static struct {
   pid_t opened_by;

   simple_mtx_t log_lock;
   int log_fd;
   char *log_path;
   bool log_is_pipe;

   simple_mtx_t trace_lock;
   int trace_fd;
   char *trace_path;
   /** Where GPU_AV_TRACE_END starts. */
   off_t trace_end;

   /** Held open, since the application may change its working directory. */
   int save_fd;
   const char *save_path;
   uint32_t save_failures;
} files = { .log_fd = -1, .trace_fd = -1, .save_fd = -1 };

static char *
expand_pid(const char *pattern)
{
   struct gpu_av_text text;
   FILE *out = gpu_av_text_begin(&text);
   if (!out)
      return NULL;

   for (const char *mark; (mark = strstr(pattern, "%p")); pattern = mark + 2)
      fprintf(out, "%.*s%ld", (int)(mark - pattern), pattern, (long)getpid());
   fputs(pattern, out);
   return gpu_av_text_end(&text);
}

static void
open_log(const char *pattern)
{
   char *path = expand_pid(pattern);
   int fd = path ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY, 0666) : -1;
   if (fd < 0)
      gpu_av_warn("MESA_GPU_AV_LOG: cannot open %s: %s", path ? path : pattern, strerror(errno));

   struct stat status;
   free(files.log_path);
   files.log_path = path;
   files.log_is_pipe = fd >= 0 && !fstat(fd, &status) && S_ISFIFO(status.st_mode);
   p_atomic_set(&files.log_fd, fd);
}

static void
open_trace(const char *pattern)
{
   static const char start[] =
      "[{\"ph\":\"M\",\"pid\":%ld,\"name\":\"process_name\",\"args\":{\"name\":\"gpu-av\"}}";

   /* It is emptied only once it is known to be ours.  A FIFO must not block. */
   char *path = expand_pid(pattern);
   int fd = path ? open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666) : -1;
   const char *problem = NULL;
   struct stat status;

   if (fd >= 0 && !fstat(fd, &status) && !S_ISREG(status.st_mode))
      problem = "it is not a regular file";
   else if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
      problem = "another process is writing it; put %p in the name";
   else if (fd < 0 || ftruncate(fd, 0) ||
            (files.trace_end = dprintf(fd, start, (long)getpid())) < 0 ||
            dprintf(fd, GPU_AV_TRACE_END) < 0)
      problem = strerror(errno);

   if (problem) {
      gpu_av_warn("MESA_GPU_AV_TRACE: cannot open %s: %s", path ? path : pattern, problem);
      if (fd >= 0)
         close(fd);
   }

   free(files.trace_path);
   files.trace_path = path;
   p_atomic_set(&files.trace_fd, problem ? -1 : fd);
}

/** Makes the directory and its parents.  Returns -1 with errno set if it cannot. */
static int
make_directory(const char *path)
{
   char *parent = strdup(path);
   if (!parent)
      return -1;

   /* A parent that cannot be made explains the failure better than its absence does. */
   int error = 0;
   for (char *slash = parent; slash && !error;) {
      slash = strchr(slash + 1, '/');
      if (slash)
         *slash = '\0';
      if (mkdir(parent, 0777) && errno != EEXIST)
         error = errno;
      if (slash)
         *slash = '/';
   }
   free(parent);

   errno = error;
   return error ? -1 : open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

void
gpu_av_files_open(const struct gpu_av_options *options)
{
   if (files.opened_by == getpid())
      return;

   if (!files.opened_by && options->save_dir) {
      files.save_path = options->save_dir;
      files.save_fd = make_directory(options->save_dir);
      if (files.save_fd < 0)
         gpu_av_warn("MESA_GPU_AV_SAVE: cannot make %s: %s", options->save_dir, strerror(errno));
   }

   /* A forked child has another %p, and may have inherited the lock taken. */
   files.opened_by = getpid();
   simple_mtx_init(&files.log_lock, mtx_plain);
   if (files.log_fd >= 0)
      close(p_atomic_xchg(&files.log_fd, -1));
   if (options->log_path)
      open_log(options->log_path);

   simple_mtx_init(&files.trace_lock, mtx_plain);
   if (files.trace_fd >= 0)
      close(p_atomic_xchg(&files.trace_fd, -1));
   if (options->trace_path)
      open_trace(options->trace_path);
}

/** Returns 0 or an errno. */
static int
write_all(int fd, const char *data, size_t size)
{
   while (size) {
      ssize_t written = write(fd, data, size);
      if (written < 0 && errno != EINTR)
         return errno;
      if (written > 0) {
         data += written;
         size -= written;
      }
   }
   return 0;
}

/** A reader that has gone must not kill the application with SIGPIPE. */
static int
write_to_pipe(int fd, const char *data, size_t size)
{
   sigset_t sigpipe, previous;
   sigemptyset(&sigpipe);
   sigaddset(&sigpipe, SIGPIPE);
   pthread_sigmask(SIG_BLOCK, &sigpipe, &previous);

   int error = write_all(fd, data, size);
   if (error == EPIPE)
      sigtimedwait(&sigpipe, NULL, &(struct timespec){ 0 });

   pthread_sigmask(SIG_SETMASK, &previous, NULL);
   return error;
}

bool
gpu_av_files_logging(void)
{
   return p_atomic_read(&files.log_fd) >= 0;
}

void
gpu_av_files_log(const char *record, size_t size)
{
   simple_mtx_lock(&files.log_lock);
   int fd = files.log_fd;
   int error = fd < 0 ? 0 : (files.log_is_pipe ? write_to_pipe : write_all)(fd, record, size);
   if (error) {
      gpu_av_warn("MESA_GPU_AV_LOG: cannot write %s, which ends here: %s", files.log_path,
                  strerror(error));
      p_atomic_set(&files.log_fd, -1);
      close(fd);
   }
   simple_mtx_unlock(&files.log_lock);
}

bool
gpu_av_files_tracing(void)
{
   return p_atomic_read(&files.trace_fd) >= 0;
}

/** Returns 0 or an errno. */
static int
write_at_trace_end(const char *data, size_t size)
{
   return lseek(files.trace_fd, files.trace_end, SEEK_SET) < 0
             ? errno
             : write_all(files.trace_fd, data, size);
}

static void
end_trace(const char *reason)
{
   const size_t size = strlen(GPU_AV_TRACE_END);
   const bool is_whole = !write_at_trace_end(GPU_AV_TRACE_END, size) &&
                         !ftruncate(files.trace_fd, files.trace_end + (off_t)size);

   gpu_av_warn("MESA_GPU_AV_TRACE: cannot write %s, which %s here: %s", files.trace_path,
               is_whole ? "ends" : "breaks off", reason);
   close(p_atomic_xchg(&files.trace_fd, -1));
}

void
gpu_av_files_trace(const char *events, size_t size)
{
   simple_mtx_lock(&files.trace_lock);
   if (files.trace_fd >= 0 && files.trace_end + size > MAX_TRACE_BYTES) {
      end_trace("it has reached 1 GiB; MESA_GPU_AV_FRAMES selects fewer frames");
   } else if (files.trace_fd >= 0) {
      const int error = write_at_trace_end(events, size);
      if (error)
         end_trace(strerror(error));
      else
         files.trace_end += (off_t)(size - strlen(GPU_AV_TRACE_END));
   }
   simple_mtx_unlock(&files.trace_lock);
}

bool
gpu_av_files_save(const char *name, const void *data, size_t size)
{
   if (files.save_fd < 0 || p_atomic_read(&files.save_failures))
      return false;

   int fd = openat(files.save_fd, name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
   int error = fd < 0 ? errno : write_all(fd, data, size);
   if (fd >= 0) {
      close(fd);
      if (error)
         unlinkat(files.save_fd, name, 0);
   }

   if (error && p_atomic_inc_return(&files.save_failures) == 1)
      gpu_av_warn("MESA_GPU_AV_SAVE: cannot write %s/%s: %s", files.save_path, name,
                  strerror(error));
   return !error;
}
