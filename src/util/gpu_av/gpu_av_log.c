/* SPDX-License-Identifier: MIT */

/* mesa_log() would hide the text below MESA_LOG_LEVEL, or else head a profile
 * with "error".  Its file takes a whole message in one write, so that threads
 * do not mix their lines.
 */

#include "gpu_av_log.h"

#include <stdarg.h>
#include <stdlib.h>

#include "util/log.h"
#include "util/ralloc.h"
#include "gpu_av_text.h"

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
      gpu_av_put_span(out, lines, length);
      fputc('\n', out);
      lines += length + (lines[length] != '\0');
   }

   char *message = gpu_av_text_end(&text);
   if (message) {
      FILE *log = mesa_log_get_file();
      fputs(message, log);
      fflush(log);
   }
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
