/* SPDX-License-Identifier: MIT */

/* The timer's clock, which counts only the time that its thread has run shaders. */

#include <time.h>

#include "gpu_av/base/gpu_av_thread_clock.h"
#include "util/os_time.h"
#include "util/u_call_once.h"
#include "util/u_thread.h"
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

#define SYNC_NS 50000

/* Not initial-exec: static TLS can make the driver fail to load, even with the feature off. */
static thread_local struct {
   struct gpu_av_thread_clock clock;
   /* The thread's own time at the clock's restart. */
   int64_t synced_ns;
} this_thread;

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

double
lp_gpu_av_clock_period(mesa_scope scope)
{
   return has_tsc() ? tsc_period : 1;
}

/* The device has asked for the period. */
static uint64_t
read_wall_clock(void)
{
#if HAS_TSC
   if (tsc_period > 0)
      return __builtin_ia32_rdtsc() >> TSC_SHIFT;
#endif
   return os_time_get_nano();
}

static int64_t
read_thread_ns(void)
{
#ifdef CLOCK_THREAD_CPUTIME_ID
   struct timespec now;
   if (!clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now))
      return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
#endif
   return os_time_get_nano();
}

/* The wall clock is read last, so the system call is in no measurement. */
static void
restart_at(int64_t thread_ns)
{
   this_thread.synced_ns = thread_ns;
   gpu_av_thread_clock_restart(&this_thread.clock, read_wall_clock());
}

static ATTRIBUTE_NOINLINE void
set_right(uint64_t wall)
{
   const double period = lp_gpu_av_clock_period(LP_GPU_AV_QUICK_CLOCK);
   const int64_t thread_ns = read_thread_ns();
   const uint64_t ran = (uint64_t)((double)(thread_ns - this_thread.synced_ns) / period);

   gpu_av_thread_clock_set_right(&this_thread.clock, wall, ran);
   this_thread.clock.interval = (uint64_t)(SYNC_NS / period);
   restart_at(thread_ns);
}

uint32_t
lp_gpu_av_read_clock(void)
{
   const uint64_t wall = read_wall_clock();
   if (!gpu_av_thread_clock_follow(&this_thread.clock, wall))
      set_right(wall);
   return this_thread.clock.value;
}

void
lp_gpu_av_pause_clock(void)
{
   if (this_thread.clock.interval)
      lp_gpu_av_read_clock();
}

void
lp_gpu_av_resume_clock(void)
{
   if (this_thread.clock.interval)
      restart_at(read_thread_ns());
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

static void
finish_instructions(void)
{
#if HAS_TSC
   __builtin_ia32_lfence();
#endif
}

uint32_t
lp_gpu_av_read_fenced_clock(void)
{
   finish_instructions();
   const uint32_t ticks = lp_gpu_av_read_clock();
   finish_instructions();
   return ticks;
}

LLVMValueRef
lp_build_gpu_av_wall_clock(struct gallivm_state *gallivm)
{
   LLVMBuilderRef builder = gallivm->builder;
   if (!has_tsc())
      return NULL;

   LLVMValueRef ticks = lp_build_intrinsic(builder, "llvm.readcyclecounter",
                                           LLVMInt64TypeInContext(gallivm->context), NULL, 0, 0);
   ticks = LLVMBuildLShr(builder, ticks, lp_build_const_int64(gallivm, TSC_SHIFT), "");
   return LLVMBuildTrunc(builder, ticks, LLVMInt32TypeInContext(gallivm->context), "");
}
