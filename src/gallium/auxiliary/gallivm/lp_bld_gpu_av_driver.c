/* SPDX-License-Identifier: MIT */

#include "lp_bld_gpu_av_driver.h"

#include "gpu_av/abi/gpu_av_options.h"
#include "gpu_av/gpu_av_config.h"
#include "lp_bld_limits.h"

static_assert(LP_GPU_AV_RECORD_SLOT == LP_MAX_TGSI_CONST_BUFFERS - 1, "it must be the last");

/* llvmpipe allocates what a shader asks for.  This holds every check of the advertised 32 KiB. */
#define WORKGROUP_MEMORY (2 << 20)

void
lp_gpu_av_get_driver(struct pipe_screen *screen, struct pipe_gpu_av_driver *driver)
{
#if HAVE_GPU_AV
   const struct gpu_av_options *options = gpu_av_options_get();

   driver->compiler = (struct nir_gpu_av_driver){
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
   driver->record_slot = LP_GPU_AV_RECORD_SLOT;
   driver->record_data = &lp_gpu_av_functions;
   driver->clock_period =
      options->flags & GPU_AV_TIME ? lp_gpu_av_clock_period(driver->compiler.clock_scope) : 1;
#endif
}
