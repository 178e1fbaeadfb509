/* SPDX-License-Identifier: MIT */

#include "gpu_av_checks.h"

/* clang-format off */
const struct gpu_av_check_info gpu_av_checks[GPU_AV_CHECK_COUNT] = {
   [GPU_AV_DESCRIPTOR_INDEX]    = { "descriptor-index",    GPU_AV_TIER_DEFAULT, "an index past a descriptor array" },
   [GPU_AV_DESCRIPTOR_INVALID]  = { "descriptor-invalid",  GPU_AV_TIER_DEFAULT, "a descriptor never written, or whose resource was destroyed" },
   [GPU_AV_DESCRIPTOR_MISMATCH] = { "descriptor-mismatch", GPU_AV_TIER_DEFAULT, "a descriptor of the wrong type, view type, sample count or format" },
   [GPU_AV_BUFFER_BOUNDS]       = { "buffer-bounds",       GPU_AV_TIER_DEFAULT, "a uniform or storage buffer access outside the bound range" },
   [GPU_AV_TEXEL_BOUNDS]        = { "texel-bounds",        GPU_AV_TIER_DEFAULT, "a texel buffer access outside the view" },
   [GPU_AV_ADDRESS_BOUNDS]      = { "address-bounds",      GPU_AV_TIER_DEFAULT, "a pointer access outside every live buffer" },
   [GPU_AV_ADDRESS_ALIGNMENT]   = { "address-alignment",   GPU_AV_TIER_DEFAULT, "a pointer less aligned than the access declares" },
   [GPU_AV_ARRAY_BOUNDS]        = { "array-bounds",        GPU_AV_TIER_DEFAULT, "an index past a local, shared, push-constant, input or output array" },
   [GPU_AV_MESH_OUTPUT]         = { "mesh-output",         GPU_AV_TIER_DEFAULT, "mesh output counts or indices, or task launches, past their limits" },
   [GPU_AV_RAY_ARGS]            = { "ray-args",            GPU_AV_TIER_DEFAULT, "invalid arguments to a ray query, trace or intersection report" },
   [GPU_AV_INDIRECT_ARGS]       = { "indirect-args",       GPU_AV_TIER_DEFAULT, "indirect draw, dispatch or trace parameters past limits or buffers" },
   [GPU_AV_VERTEX_BOUNDS]       = { "vertex-bounds",       GPU_AV_TIER_DEFAULT, "an index or instance that fetches outside a vertex buffer" },
   [GPU_AV_SHARED_RACE]         = { "shared-race",         GPU_AV_TIER_OPT_IN,  "a data race on workgroup memory" },
   [GPU_AV_UNINIT_SHARED]       = { "uninit-shared",       GPU_AV_TIER_OPT_IN,  "a read of workgroup memory that nothing wrote" },
   [GPU_AV_BARRIER_DIVERGENCE]  = { "barrier-divergence",  GPU_AV_TIER_OPT_IN,  "a workgroup barrier that only some invocations reach" },
   [GPU_AV_HANG]                = { "hang",                GPU_AV_TIER_NAMED,   "a loop past MESA_GPU_AV_LOOP_BUDGET, which is then left" },
   [GPU_AV_NONUNIFORM]          = { "nonuniform",          GPU_AV_TIER_OPT_IN,  "a descriptor index that diverges without the NonUniform decoration" },
   [GPU_AV_UNDEFINED_OP]        = { "undefined-op",        GPU_AV_TIER_OPT_IN,  "division by zero, oversized shifts, arguments outside a function's domain" },
   [GPU_AV_IMAGE_BOUNDS]        = { "image-bounds",        GPU_AV_TIER_OPT_IN,  "a storage image access or texel fetch outside the image" },
   [GPU_AV_NAN]                 = { "nan",                 GPU_AV_TIER_OPT_IN,  "the first operation that makes a NaN or an infinity" },
   [GPU_AV_CONTRACTION]         = { "contraction",         GPU_AV_TIER_NAMED,   "a multiply-add whose fused and unfused results differ" },
   [GPU_AV_DERIVATIVE]          = { "derivative",          GPU_AV_TIER_OPT_IN,  "a derivative or implicit level of detail that only part of a quad computes" },
   [GPU_AV_UNINIT_LOCAL]        = { "uninit-local",        GPU_AV_TIER_OPT_IN,  "use of a local value, an input or a push constant that nothing wrote" },
   [GPU_AV_NULL_DESCRIPTOR]     = { "null-descriptor",     GPU_AV_TIER_NAMED,   "an access through a null descriptor" },
   [GPU_AV_UNINIT_MEMORY]       = { "uninit-memory",       GPU_AV_TIER_OPT_IN,  "use of buffer or image contents that nothing wrote, or that were discarded" },
   [GPU_AV_MEMORY_RACE]         = { "memory-race",         GPU_AV_TIER_OPT_IN,  "a data race on a buffer or image, in a command or between two" },
   [GPU_AV_BUILD_ARGS]          = { "build-args",          GPU_AV_TIER_DEFAULT, "bad inputs to an acceleration structure, or a ray into one whose parts are gone" },
   [GPU_AV_COPY_ARGS]           = { "copy-args",           GPU_AV_TIER_DEFAULT, "a bad indirect copy, or a copied depth outside [0, 1]" },
};
/* clang-format on */
