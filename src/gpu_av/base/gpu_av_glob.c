/* SPDX-License-Identifier: MIT */

#include "gpu_av_glob.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "gpu_av_str_view.h"
#include "gpu_av_text.h"

bool
gpu_av_glob_matches(const char *glob, const char *name)
{
   /* A name such as "lights[0]" also matches as it is spelt. */
   return name && (!strcmp(glob, name) || !fnmatch(glob, name, FNM_NOESCAPE));
}

bool
gpu_av_glob_matches_path(const char *glob, const char *path)
{
   return path &&
          (gpu_av_glob_matches(glob, path) || gpu_av_glob_matches(glob, gpu_av_base_name(path)));
}

void
gpu_av_glob_quote(FILE *out, const char *name, const char *reserved)
{
   bool after_star = false;
   for (const char *c = name; *c;) {
      bool is_no_break_space = !strncmp(c, GPU_AV_NO_BREAK_SPACE, strlen(GPU_AV_NO_BREAK_SPACE));
      unsigned length = is_no_break_space ? 0 : gpu_av_printable_length(c);
      bool would_be_trimmed = *c == ' ' && (c == name || !c[1]);

      if (!length) {
         /* Not "?": how many bytes that stands for depends on the locale. */
         if (!after_star)
            fputc('*', out);
      } else if (strchr("*?[", *c) || strchr(reserved, *c) || would_be_trimmed) {
         fprintf(out, "[%c]", *c);
      } else {
         fwrite(c, 1, length, out);
      }

      after_star = !length;
      c += MAX2(length, 1);
   }
}

bool
gpu_av_glob_list_selects(const char *list, bool (*matches)(const char *glob, void *data),
                         void *data)
{
   bool must_match = false, included = false, excluded = false;

   while (*list) {
      size_t length = strcspn(list, ",");
      struct gpu_av_str_view item = gpu_av_trim(list, length);
      list += length + (list[length] == ',');
      if (!item.length)
         continue;

      bool excludes = item.start[0] == '-';
      item = gpu_av_trim(item.start + excludes, item.length - excludes);

      char *glob = strndup(item.start, item.length);
      bool matched = glob && matches(glob, data);
      free(glob);

      must_match |= !excludes;
      included |= matched && !excludes;
      excluded |= matched && excludes;
   }

   return !excluded && (included || !must_match);
}
