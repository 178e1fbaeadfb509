/* SPDX-License-Identifier: MIT */

#include "gpu_av_span.h"

#include <stdlib.h>
#include <string.h>

struct gpu_av_span
gpu_av_trim(const char *start, size_t length)
{
   while (length && strchr(GPU_AV_BLANKS, start[0])) {
      start++;
      length--;
   }
   while (length && strchr(GPU_AV_BLANKS, start[length - 1]))
      length--;
   return (struct gpu_av_span){ start, length };
}

bool
gpu_av_span_is(struct gpu_av_span span, const char *word)
{
   if (strlen(word) != span.length)
      return false;

   for (size_t i = 0; i < span.length; i++) {
      char c = span.start[i];
      if ((c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c) != word[i])
         return false;
   }
   return true;
}

bool
gpu_av_span_to_number(struct gpu_av_span span, uint32_t max, uint32_t *number)
{
   if (!span.length || strspn(span.start, "0123456789") != span.length)
      return false;

   unsigned long long value = strtoull(span.start, NULL, 10);
   if (value > max)
      return false;

   *number = value;
   return true;
}
