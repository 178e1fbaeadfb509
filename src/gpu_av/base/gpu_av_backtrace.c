/* SPDX-License-Identifier: MIT */

#include "gpu_av_backtrace.h"

#include <dlfcn.h>
#include <stdint.h>

#include "util/macros.h"

#if __has_include(<execinfo.h>)
#include <execinfo.h>
#else
#define backtrace(frames, size) 0
#endif

#define MAX_DRIVER_FRAMES 16

static const void *
module_of(const void *address)
{
   Dl_info info;
   return dladdr(address, &info) ? info.dli_fbase : NULL;
}

void
gpu_av_capture_backtrace(struct gpu_av_backtrace *trace)
{
   void *frames[MAX_DRIVER_FRAMES + GPU_AV_BACKTRACE_FRAMES];
   const int count = backtrace(frames, ARRAY_SIZE(frames));
   const void *driver = count ? module_of(frames[0]) : NULL;

   int first = 1;
   while (first < MIN2(count, MAX_DRIVER_FRAMES) && module_of(frames[first]) == driver)
      first++;

   trace->count = CLAMP(count - first, 0, GPU_AV_BACKTRACE_FRAMES);
   for (unsigned i = 0; i < trace->count; i++)
      trace->frames[i] = frames[first + i];
}

const struct gpu_av_backtrace *
gpu_av_linear_backtrace(linear_ctx *linear)
{
   struct gpu_av_backtrace *trace = linear_alloc(linear, struct gpu_av_backtrace);
   if (trace)
      gpu_av_capture_backtrace(trace);
   return trace;
}

char *
gpu_av_describe_frame(void *mem_ctx, const struct gpu_av_backtrace *trace, unsigned frame)
{
   const char *call = (const char *)trace->frames[frame] - 1;
   Dl_info info;
   if (!dladdr(call, &info))
      return ralloc_asprintf(mem_ctx, "%p", (const void *)call);

   return ralloc_asprintf(mem_ctx, "%s (%s+0x%tx)", info.dli_sname ? info.dli_sname : "?",
                          info.dli_fname, call - (const char *)info.dli_fbase);
}
