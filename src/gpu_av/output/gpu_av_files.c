/* SPDX-License-Identifier: MIT */

#include "gpu_av_files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "gpu_av/base/gpu_av_io.h"
#include "gpu_av/base/gpu_av_log.h"
#include "gpu_av/base/gpu_av_text.h"
#include "util/simple_mtx.h"
#include "util/u_atomic.h"

/** Perfetto's viewer could not load much more. */
#define MAX_TRACE_BYTES (1 << 30)

struct output {
   simple_mtx_t lock;
   struct gpu_av_file file;
   /** Absolute, since the application may close the file and change its directory. */
   char *path;
   /** May be read without the lock. */
   bool in_use;
};

static struct {
   pid_t opened_by;
   struct output log, trace;
   /** Where GPU_AV_TRACE_END starts. */
   off_t trace_end;

   const char *save_dir;
   uint32_t save_failures;
} files;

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

/** Returns the descriptor, or -1 with errno set.  A FIFO that has no reader must not block. */
static int
get_fd(struct output *output, int flags)
{
   if (!gpu_av_file_is_open(&output->file))
      output->file = gpu_av_file_open(output->path, O_WRONLY | O_NONBLOCK | flags);
   return output->file.fd;
}

static void
stop_using(struct output *output)
{
   if (output->in_use)
      gpu_av_file_close(&output->file);
   p_atomic_set(&output->in_use, false);
}

/** A forked child has another %p, and may have inherited the lock taken. */
static bool
reset(struct output *output, const char *pattern)
{
   stop_using(output);
   free(output->path);
   *output = (struct output){ .file.fd = -1, .path = pattern ? expand_pid(pattern) : NULL };
   simple_mtx_init(&output->lock, mtx_plain);
   return output->path != NULL;
}

static void
open_log(struct output *log)
{
   log->file = gpu_av_file_open(log->path, O_WRONLY | O_CREAT | O_APPEND);
   if (log->file.fd < 0)
      gpu_av_warn("MESA_GPU_AV_LOG: cannot open %s: %s", log->path, strerror(errno));
   p_atomic_set(&log->in_use, log->file.fd >= 0);
}

static void
open_trace(struct output *trace)
{
   char start[128];
   const int size = snprintf(start, sizeof(start),
                             "[{\"ph\":\"M\",\"pid\":%ld,\"name\":\"process_name\","
                             "\"args\":{\"name\":\"gpu-av\"}}" GPU_AV_TRACE_END,
                             (long)getpid());
   files.trace_end = size - (off_t)strlen(GPU_AV_TRACE_END);

   /* It is emptied only once it is known to be ours. */
   const int fd = get_fd(trace, O_CREAT);
   const char *problem = NULL;
   struct stat status;

   if (fd >= 0 && !fstat(fd, &status) && !S_ISREG(status.st_mode)) {
      problem = "it is not a regular file";
   } else if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) {
      problem = "another process is writing it; put %p in the name";
   } else {
      const int error = fd < 0 || ftruncate(fd, 0) ? errno : gpu_av_write(fd, start, size);
      problem = error ? strerror(error) : NULL;
   }

   if (problem) {
      gpu_av_warn("MESA_GPU_AV_TRACE: cannot open %s: %s", trace->path, problem);
      gpu_av_file_close(&trace->file);
   }
   p_atomic_set(&trace->in_use, !problem);
}

/** Makes the directory and its parents.  Returns 0 or an errno. */
static int
make_directory(const char *path)
{
   char *parent = strdup(path);
   if (!parent)
      return ENOMEM;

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

   struct stat status;
   return error ? error : stat(path, &status) ? errno : S_ISDIR(status.st_mode) ? 0 : ENOTDIR;
}

void
gpu_av_files_open(const struct gpu_av_options *options)
{
   if (files.opened_by == getpid())
      return;

   if (!files.opened_by && options->save_dir) {
      const int error = make_directory(options->save_dir);
      if (error)
         gpu_av_warn("MESA_GPU_AV_SAVE: cannot make %s: %s", options->save_dir, strerror(error));
      else
         files.save_dir = options->save_dir;
   }

   files.opened_by = getpid();
   if (reset(&files.log, options->log_path))
      open_log(&files.log);
   if (reset(&files.trace, options->trace_path))
      open_trace(&files.trace);
}

bool
gpu_av_files_logging(void)
{
   return p_atomic_read(&files.log.in_use);
}

void
gpu_av_files_log(const char *record, size_t size)
{
   struct output *log = &files.log;

   simple_mtx_lock(&log->lock);
   if (log->in_use) {
      const int fd = get_fd(log, O_APPEND);
      const int error = fd < 0 ? errno : gpu_av_write(fd, record, size);
      if (error) {
         gpu_av_warn("MESA_GPU_AV_LOG: cannot write %s, which ends here: %s", log->path,
                     strerror(error));
         stop_using(log);
      }
   }
   simple_mtx_unlock(&log->lock);
}

bool
gpu_av_files_tracing(void)
{
   return p_atomic_read(&files.trace.in_use);
}

/** Returns 0 or an errno. */
static int
write_at_trace_end(const char *data, size_t size)
{
   const int fd = get_fd(&files.trace, 0);
   return fd < 0 || lseek(fd, files.trace_end, SEEK_SET) < 0 ? errno : gpu_av_write(fd, data, size);
}

static void
end_trace(const char *reason)
{
   const size_t size = strlen(GPU_AV_TRACE_END);
   const bool is_whole = !write_at_trace_end(GPU_AV_TRACE_END, size) &&
                         !ftruncate(files.trace.file.fd, files.trace_end + (off_t)size);

   gpu_av_warn("MESA_GPU_AV_TRACE: cannot write %s, which %s here: %s", files.trace.path,
               is_whole ? "ends" : "breaks off", reason);
   stop_using(&files.trace);
}

void
gpu_av_files_trace(const char *events, size_t size)
{
   simple_mtx_lock(&files.trace.lock);
   if (files.trace.in_use && files.trace_end + size > MAX_TRACE_BYTES) {
      end_trace("it has reached 1 GiB; MESA_GPU_AV_FRAMES selects fewer frames");
   } else if (files.trace.in_use) {
      const int error = write_at_trace_end(events, size);
      if (error)
         end_trace(strerror(error));
      else
         files.trace_end += (off_t)(size - strlen(GPU_AV_TRACE_END));
   }
   simple_mtx_unlock(&files.trace.lock);
}

bool
gpu_av_files_save(const char *name, const void *data, size_t size)
{
   char *path;
   if (!files.save_dir || p_atomic_read(&files.save_failures) ||
       asprintf(&path, "%s/%s", files.save_dir, name) < 0)
      return false;

   struct gpu_av_file file = gpu_av_file_open(path, O_WRONLY | O_CREAT | O_TRUNC);
   const int error = file.fd < 0 ? errno : gpu_av_write(file.fd, data, size);
   if (error && file.fd >= 0)
      unlink(path);
   gpu_av_file_close(&file);

   if (error && p_atomic_inc_return(&files.save_failures) == 1)
      gpu_av_warn("MESA_GPU_AV_SAVE: cannot write %s: %s", path, strerror(error));
   free(path);
   return !error;
}
