/* SPDX-License-Identifier: MIT */

#include "gpu_av_rules.h"

#include <stddef.h>

#define RULE(name, check, ...) [GPU_AV_RULE_##name] = { GPU_AV_##check, __VA_ARGS__ }

const struct gpu_av_rule_info gpu_av_rules[GPU_AV_RULE_COUNT] = {
   RULE(DESCRIPTOR_INDEX, DESCRIPTOR_INDEX, NULL),
   RULE(DESCRIPTOR_UNWRITTEN, DESCRIPTOR_INVALID, "was never written"),
   RULE(DESCRIPTOR_DESTROYED, DESCRIPTOR_INVALID, "refers to something that was destroyed"),
   RULE(DESCRIPTOR_TYPE, DESCRIPTOR_MISMATCH, "has the wrong type"),
   RULE(VIEW_TYPE, DESCRIPTOR_MISMATCH, "has the wrong view type"),
   RULE(NEEDS_ONE_SAMPLE, DESCRIPTOR_MISMATCH,
        "is multisampled, but the shader expects one sample"),
   RULE(NEEDS_MULTISAMPLE, DESCRIPTOR_MISMATCH, "has one sample, but the shader expects several"),
   RULE(NUMERIC_FORMAT, DESCRIPTOR_MISMATCH, "has the wrong numeric format"),
   RULE(IMAGE_ATOMICS, DESCRIPTOR_MISMATCH, "has a format without image atomics"),
   RULE(TEXEL_ATOMICS, DESCRIPTOR_MISMATCH, "has a format without texel buffer atomics"),
   RULE(DEPTH_COMPARE, DESCRIPTOR_MISMATCH, "has a format without depth comparison"),
   RULE(UNNORMALIZED_VIEW, DESCRIPTOR_MISMATCH,
        "has unnormalized coordinates, which a 3D, cube or array view does not allow"),
   RULE(UNNORMALIZED_LOD, DESCRIPTOR_MISMATCH,
        "has unnormalized coordinates, which allow no implicit level, comparison or projection"),
   RULE(UNNORMALIZED_OFFSET, DESCRIPTOR_MISMATCH,
        "has unnormalized coordinates, which allow no bias or offset"),

   RULE(UNIFORM_BOUNDS, BUFFER_BOUNDS, NULL),
   RULE(STORAGE_BOUNDS, BUFFER_BOUNDS, NULL),
   RULE(TEXEL_BOUNDS, TEXEL_BOUNDS, NULL),
   RULE(ADDRESS_BOUNDS, ADDRESS_BOUNDS, NULL),
   RULE(ADDRESS_ALIGNMENT, ADDRESS_ALIGNMENT, NULL),
   RULE(MATRIX_ALIGNMENT, ADDRESS_ALIGNMENT, NULL),
   RULE(ARRAY_BOUNDS, ARRAY_BOUNDS, NULL),

   RULE(VERTEX_INDEX, VERTEX_BOUNDS, "vertex %u is fetched from a vertex buffer that holds %u",
        GPU_AV_VALUES_INDEX_LIMIT),
   RULE(INSTANCE_INDEX, VERTEX_BOUNDS,
        "instance %u is fetched from a vertex buffer that lasts for %u instances",
        GPU_AV_VALUES_INDEX_LIMIT),
};
