/* SPDX-License-Identifier: MIT */

#include "gpu_av_str_view.h"

#include <stdlib.h>
#include <string.h>

struct gpu_av_str_view
gpu_av_trim(const char *start, size_t length)
{
   while (length && strchr(GPU_AV_BLANKS, start[0])) {
      start++;
      length--;
   }
   while (length && strchr(GPU_AV_BLANKS, start[length - 1]))
      length--;
   return (struct gpu_av_str_view){ start, length };
}

bool
gpu_av_str_view_is(struct gpu_av_str_view view, const char *word)
{
   if (strlen(word) != view.length)
      return false;

   for (size_t i = 0; i < view.length; i++) {
      char c = view.start[i];
      if ((c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c) != word[i])
         return false;
   }
   return true;
}

bool
gpu_av_str_view_to_number(struct gpu_av_str_view view, uint32_t max, uint32_t *number)
{
   if (!view.length || strspn(view.start, "0123456789") != view.length)
      return false;

   unsigned long long value = strtoull(view.start, NULL, 10);
   if (value > max)
      return false;

   *number = value;
   return true;
}
