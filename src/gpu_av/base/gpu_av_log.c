/* SPDX-License-Identifier: MIT */

/* mesa_log() would hide the text below MESA_LOG_LEVEL, or else head a profile
 * with "error".  Its file takes a whole message in one write, so that threads
 * do not mix their lines.  That bypasses stdio, whose lock and error flag are
 * the application's.
 */

#include "gpu_av_log.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "c11/threads.h"
#include "util/log.h"
#include "util/ralloc.h"
#include "gpu_av_io.h"
#include "gpu_av_text.h"

static struct gpu_av_file first_seen;

/* A closed stderr's number goes to the next file that is opened, such as the driver's
 * memory.  Libraries open theirs close-on-exec, and a standard stream is not.
 */
static bool
is_stderr(int fd)
{
   return fd == STDERR_FILENO && (fcntl(fd, F_GETFD) == 0 || isatty(fd));
}

static void
find_file(void)
{
   const int fd = fileno(mesa_log_get_file());
   first_seen = gpu_av_file_of(fd != STDERR_FILENO || is_stderr(fd) ? fd : -1);
}

void
gpu_av_log_init(void)
{
   static once_flag once = ONCE_FLAG_INIT;
   call_once(&once, find_file);
}

/** Any character that is not printable, and not one of line_ends, becomes an escape. */
static void
write_message(const char *heading, const char *lines, const char *line_ends)
{
   struct gpu_av_text text;
   FILE *out = gpu_av_named(lines) ? gpu_av_text_begin(&text) : NULL;
   if (!out)
      return;

   fprintf(out, "gpu-av: %s", heading);
   while (*lines) {
      size_t length = strcspn(lines, line_ends);
      gpu_av_put_bytes(out, lines, length);
      fputc('\n', out);
      lines += length + (lines[length] != '\0');
   }

   char *message = gpu_av_text_end(&text);
   gpu_av_log_init();

   /* The application may have redirected stderr since. */
   if (message && (gpu_av_file_is_open(&first_seen) || is_stderr(first_seen.fd)))
      gpu_av_write(first_seen.fd, message, strlen(message));
   free(message);
}

void
gpu_av_text_log(struct gpu_av_text *text)
{
   char *lines = gpu_av_text_end(text);
   write_message("", lines, "\n");
   free(lines);
}

void
gpu_av_log(const char *format, ...)
{
   va_list args;
   va_start(args, format);
   char *lines = ralloc_vasprintf(NULL, format, args);
   va_end(args);

   write_message("", lines, "\n");
   ralloc_free(lines);
}

void
gpu_av_warn(const char *format, ...)
{
   va_list args;
   va_start(args, format);
   char *line = ralloc_vasprintf(NULL, format, args);
   va_end(args);

   write_message("warning: ", line, "");
   ralloc_free(line);
}
