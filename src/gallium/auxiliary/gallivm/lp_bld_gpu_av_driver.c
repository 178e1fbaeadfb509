/* SPDX-License-Identifier: MIT */

#include "lp_bld_gpu_av_driver.h"

#include "util/gpu_av/gpu_av_options.h"
#include "lp_bld_limits.h"

static_assert(LP_GPU_AV_RECORD_SLOT == LP_MAX_TGSI_CONST_BUFFERS - 1, "it must be the last");

/* llvmpipe allocates what a shader asks for.  This holds every check of the advertised 32 KiB. */
#define WORKGROUP_MEMORY (2 << 20)

struct nir_gpu_av_driver
lp_gpu_av_compiler(const struct gpu_av_options *options)
{
   return (struct nir_gpu_av_driver){
      /* gallivm takes an offset for signed, and tests it against the range. */
      .blocked_offset = 0xc0000000,
      /* The quick clock does not wait for earlier instructions, which would blur lines. */
      .clock_scope = options->flags & GPU_AV_LINES ? LP_GPU_AV_FENCED_CLOCK : LP_GPU_AV_QUICK_CLOCK,
      .clock_bits = 32,
      /* A barrier switches to the workgroup's next coroutine. */
      .clock_counts_others = true,
      .subgroup_barriers_yield = true,
      .compute_memory = WORKGROUP_MEMORY,
      .task_memory = WORKGROUP_MEMORY,
      .mesh_memory = WORKGROUP_MEMORY,
      .ballot_bits = 32,
      .native = true,
   };
}
