/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_CHECKS_H
#define GPU_AV_CHECKS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum gpu_av_check {
   GPU_AV_DESCRIPTOR_INDEX,
   GPU_AV_DESCRIPTOR_INVALID,
   GPU_AV_DESCRIPTOR_MISMATCH,
   GPU_AV_BUFFER_BOUNDS,
   GPU_AV_TEXEL_BOUNDS,
   GPU_AV_ADDRESS_BOUNDS,
   GPU_AV_ADDRESS_ALIGNMENT,
   GPU_AV_ARRAY_BOUNDS,
   GPU_AV_MESH_OUTPUT,
   GPU_AV_RAY_ARGS,
   GPU_AV_INDIRECT_ARGS,
   GPU_AV_VERTEX_BOUNDS,
   GPU_AV_SHARED_RACE,
   GPU_AV_UNINIT_SHARED,
   GPU_AV_BARRIER_DIVERGENCE,
   GPU_AV_HANG,
   GPU_AV_NONUNIFORM,
   GPU_AV_UNDEFINED_OP,
   GPU_AV_IMAGE_BOUNDS,
   GPU_AV_NAN,
   GPU_AV_CONTRACTION,
   GPU_AV_DERIVATIVE,
   GPU_AV_UNINIT_LOCAL,
   GPU_AV_NULL_DESCRIPTOR,
   GPU_AV_UNINIT_MEMORY,
   GPU_AV_MEMORY_RACE,
   GPU_AV_BUILD_ARGS,
   GPU_AV_COPY_ARGS,
   GPU_AV_CHECK_COUNT,
};

/** Which words turn a check on, besides its own name. */
enum gpu_av_check_tier {
   GPU_AV_TIER_DEFAULT, /**< "1", "checks" and "all" */
   GPU_AV_TIER_OPT_IN,  /**< "all" */
   GPU_AV_TIER_NAMED,   /**< none */
};

struct gpu_av_check_info {
   /** The word in MESA_GPU_AV, in records and in suppression files. */
   const char *name;
   enum gpu_av_check_tier tier;
   /** What it finds, for "help". */
   const char *finds;
};

extern const struct gpu_av_check_info gpu_av_checks[GPU_AV_CHECK_COUNT];

#ifdef __cplusplus
}
#endif

#endif
