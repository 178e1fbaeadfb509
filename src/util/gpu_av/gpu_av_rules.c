/* SPDX-License-Identifier: MIT */

#include "gpu_av_rules.h"

#include <inttypes.h>
#include <stddef.h>

#define RULE(name, check, ...) [GPU_AV_RULE_##name] = { GPU_AV_##check, __VA_ARGS__ }
#define ARGUMENT(name, what, limit)                                                                \
   RULE(INDIRECT_##name, INDIRECT_ARGS, what " is %" PRIu64 ", but " limit, GPU_AV_VALUES_ARGUMENT)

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

   ARGUMENT(DISPATCH_X, "the workgroup count x", "maxComputeWorkGroupCount[0] is %u"),
   ARGUMENT(DISPATCH_Y, "the workgroup count y", "maxComputeWorkGroupCount[1] is %u"),
   ARGUMENT(DISPATCH_Z, "the workgroup count z", "maxComputeWorkGroupCount[2] is %u"),
   ARGUMENT(TASK_X, "groupCountX", "maxTaskWorkGroupCount[0] is %u"),
   ARGUMENT(TASK_Y, "groupCountY", "maxTaskWorkGroupCount[1] is %u"),
   ARGUMENT(TASK_Z, "groupCountZ", "maxTaskWorkGroupCount[2] is %u"),
   ARGUMENT(TASK_TOTAL, "the product of the group counts", "maxTaskWorkGroupTotalCount is %u"),
   ARGUMENT(MESH_X, "groupCountX", "maxMeshWorkGroupCount[0] is %u"),
   ARGUMENT(MESH_Y, "groupCountY", "maxMeshWorkGroupCount[1] is %u"),
   ARGUMENT(MESH_Z, "groupCountZ", "maxMeshWorkGroupCount[2] is %u"),
   ARGUMENT(MESH_TOTAL, "the product of the group counts", "maxMeshWorkGroupTotalCount is %u"),
   ARGUMENT(WIDTH, "the trace's width", "the device allows %u"),
   ARGUMENT(HEIGHT, "the trace's height", "the device allows %u"),
   ARGUMENT(DEPTH, "the trace's depth", "the device allows %u"),
   ARGUMENT(RAYS, "width * height * depth", "maxRayDispatchInvocationCount is %u"),
   ARGUMENT(INSTANCE, "firstInstance", "must be %u without drawIndirectFirstInstance"),
   ARGUMENT(INDEXED_INSTANCE, "firstInstance", "must be %u without drawIndirectFirstInstance"),
   ARGUMENT(DIVISOR, "firstInstance", "on this device a divisor other than 1 needs it to be %u"),
   ARGUMENT(DYNAMIC_DIVISOR, "firstInstance",
            "on this device a divisor other than 1 needs it to be %u"),
   ARGUMENT(INDICES, "firstIndex + indexCount", "the bound index buffer holds %u"),
   ARGUMENT(COUNT, "the draw count", "maxDrawIndirectCount is %u"),
   ARGUMENT(OVERRUN, "the number of commands", "the buffer holds the arguments of %u"),
   ARGUMENT(CAPPED, "the draw count",
            "the buffer holds the arguments of %u; only maxDrawCount keeps the draws inside it"),
};
