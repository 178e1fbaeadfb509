/* SPDX-License-Identifier: MIT */

/* The timer's clock.  Asking the system for the time costs as much as a short shader. */

#include "util/os_time.h"
#include "util/u_call_once.h"
#include "lp_bld_const.h"
#include "lp_bld_gpu_av.h"
#include "lp_bld_gpu_av_calls.h"
#include "lp_bld_init.h"
#include "lp_bld_intr.h"

#if DETECT_ARCH_X86_64 && defined(__GNUC__)
#include <cpuid.h>
#define HAS_TSC 1
#else
#define HAS_TSC 0
#endif

/* So that 32 bits last for several seconds. */
#define TSC_SHIFT 2

/* 0 unless the time stamp counter runs at a constant rate. */
static double tsc_period;

#if HAS_TSC
/* Reads both clocks, again if the thread was interrupted in between. */
static void
read_clocks(uint64_t *ticks, int64_t *ns)
{
   uint64_t best = UINT64_MAX;
   for (unsigned i = 0; i < 8; i++) {
      const uint64_t before = __builtin_ia32_rdtsc();
      const int64_t now = os_time_get_nano();
      const uint64_t gap = __builtin_ia32_rdtsc() - before;
      if (gap < best) {
         best = gap;
         *ticks = before + gap / 2;
         *ns = now;
      }
   }
}
#endif

static void
measure_tsc(void)
{
#if HAS_TSC
   unsigned eax, ebx, ecx, edx;
   if (!__get_cpuid(0x80000007, &eax, &ebx, &ecx, &edx) || !(edx & BITFIELD_BIT(8)))
      return;

   uint64_t ticks[2] = { 0 };
   int64_t ns[2] = { 0 };
   read_clocks(&ticks[0], &ns[0]);
   os_time_sleep(500);
   read_clocks(&ticks[1], &ns[1]);
   tsc_period = (double)(ns[1] - ns[0]) / (double)(ticks[1] - ticks[0]) * (1 << TSC_SHIFT);
#endif
}

static bool
has_tsc(void)
{
   static util_once_flag once = UTIL_ONCE_FLAG_INIT;
   util_call_once(&once, measure_tsc);
   return tsc_period > 0;
}

static bool
uses_tsc(mesa_scope scope)
{
   return (scope == LP_GPU_AV_QUICK_CLOCK || scope == LP_GPU_AV_FENCED_CLOCK) && has_tsc();
}

double
lp_gpu_av_clock_period(mesa_scope scope)
{
   return uses_tsc(scope) ? tsc_period : 1;
}

uint32_t
lp_gpu_av_read_clock(mesa_scope scope)
{
#if HAS_TSC
   if (uses_tsc(scope))
      return __builtin_ia32_rdtsc() >> TSC_SHIFT;
#endif
   return os_time_get_nano();
}

/* Threads' stacks lie side by side, and are 8 MiB each unless the system says otherwise. */
LLVMValueRef
lp_build_gpu_av_thread(struct gallivm_state *gallivm)
{
   LLVMBuilderRef builder = gallivm->builder;
   LLVMValueRef level = lp_build_const_int32(gallivm, 0);
   LLVMValueRef frame =
      lp_build_intrinsic(builder, "llvm.frameaddress.p0",
                         LLVMPointerType(LLVMInt8TypeInContext(gallivm->context), 0), &level, 1, 0);
   LLVMValueRef address = LLVMBuildPtrToInt(builder, frame, LLVMTypeOf(level), "");
   return LLVMBuildLShr(builder, address, lp_build_const_int32(gallivm, 23), "");
}

uint32_t
lp_gpu_av_read_fenced_clock(void)
{
#if HAS_TSC
   /* The device has asked for the period. */
   if (tsc_period > 0) {
      __builtin_ia32_lfence();
      const uint64_t ticks = __builtin_ia32_rdtsc();
      __builtin_ia32_lfence();
      return ticks >> TSC_SHIFT;
   }
#endif
   return os_time_get_nano();
}

LLVMValueRef
lp_build_gpu_av_clock(struct gallivm_state *gallivm)
{
   LLVMBuilderRef builder = gallivm->builder;
   if (!has_tsc())
      return NULL;

   LLVMValueRef ticks = lp_build_intrinsic(builder, "llvm.readcyclecounter",
                                           LLVMInt64TypeInContext(gallivm->context), NULL, 0, 0);
   ticks = LLVMBuildLShr(builder, ticks, lp_build_const_int64(gallivm, TSC_SHIFT), "");
   return LLVMBuildTrunc(builder, ticks, LLVMInt32TypeInContext(gallivm->context), "");
}
