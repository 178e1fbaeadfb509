/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_OPTIONS_H
#define GPU_AV_OPTIONS_H

#include "util/macros.h"
#include "gpu_av_checks.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The words of MESA_GPU_AV that are not checks. */
enum gpu_av_flag {
   GPU_AV_TIME = BITFIELD_BIT(0),
   GPU_AV_PRINTF = BITFIELD_BIT(1),
   GPU_AV_FAST = BITFIELD_BIT(2),
   GPU_AV_STRICT = BITFIELD_BIT(3),
   GPU_AV_STATS = BITFIELD_BIT(4),
   GPU_AV_DUMP = BITFIELD_BIT(5),
   GPU_AV_HELP = BITFIELD_BIT(6),
   GPU_AV_NOFMA = BITFIELD_BIT(8),
   GPU_AV_WERROR = BITFIELD_BIT(9),
   GPU_AV_BACKTRACE = BITFIELD_BIT(12),

   /** These are never without GPU_AV_TIME. */
   GPU_AV_LINES = BITFIELD_BIT(7),
   GPU_AV_COUNTS = BITFIELD_BIT(10),
   GPU_AV_HEAT = BITFIELD_BIT(11),
   GPU_AV_NEED_TIME = GPU_AV_LINES | GPU_AV_COUNTS | GPU_AV_HEAT,
};

enum gpu_av_on_error {
   GPU_AV_ON_ERROR_CONTINUE,
   GPU_AV_ON_ERROR_ABORT,
   GPU_AV_ON_ERROR_EXIT,
};

struct gpu_av_options {
   /** A bit for each enum gpu_av_check. */
   uint32_t checks;
   /** A set of enum gpu_av_flag. */
   uint32_t flags;

   /** UINT32_MAX where there is no limit. */
   uint32_t max_sites, max_reports;

   /** The frames to profile.  A count of 0 stands for all. */
   uint32_t first_frame, frame_count;

   /** The iterations that "hang" allows, at least 1. */
   uint32_t loop_budget;

   enum gpu_av_on_error on_error;
   int exit_status;

   /** Each may be NULL.  Paths start from the directory in which they were read. */
   const char *log_path, *trace_path, *filter, *suppress_path, *save_dir;
};

/** Reads the environment, and explains each value that it cannot use.  mem_ctx may be NULL. */
void gpu_av_options_parse(void *mem_ctx, struct gpu_av_options *options);

/** The process's options, parsed on the first call. */
const struct gpu_av_options *gpu_av_options_get(void);

static inline bool
gpu_av_enabled(const struct gpu_av_options *options)
{
   return options->checks || (options->flags & (GPU_AV_TIME | GPU_AV_PRINTF | GPU_AV_NOFMA));
}

static inline bool
gpu_av_check_enabled(const struct gpu_av_options *options, enum gpu_av_check check)
{
   return options->checks & BITFIELD_BIT(check);
}

#define GPU_AV_CONTENTS_CHECKS                                                                     \
   (BITFIELD_BIT(GPU_AV_UNINIT_MEMORY) | BITFIELD_BIT(GPU_AV_MEMORY_RACE))

/** Whether buffers and images have the cells and words of gpu_av_contents.h. */
static inline bool
gpu_av_tracks_contents(const struct gpu_av_options *options)
{
   return options->checks & GPU_AV_CONTENTS_CHECKS;
}

/** Whether shaders count how often their lines run. */
static inline bool
gpu_av_counts_lines(const struct gpu_av_options *options)
{
   return options->flags & (GPU_AV_LINES | GPU_AV_COUNTS);
}

static inline bool
gpu_av_frame_is_profiled(const struct gpu_av_options *options, uint32_t frame)
{
   return !options->frame_count ||
          (frame >= options->first_frame && frame - options->first_frame < options->frame_count);
}

/**
 * Mixes every option that changes compiled code into a cache's identity, so
 * that no cache serves code that was made under other options.  Leaves the
 * bytes alone when the feature is off.
 */
void gpu_av_salt_cache_id(const struct gpu_av_options *options, void *id, size_t size);

#ifdef __cplusplus
}
#endif

#endif
