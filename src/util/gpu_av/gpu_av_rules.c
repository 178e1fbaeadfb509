/* SPDX-License-Identifier: MIT */

#include "gpu_av_rules.h"

#include <inttypes.h>
#include <stddef.h>

#define RULE(name, check, ...) [GPU_AV_RULE_##name] = { GPU_AV_##check, __VA_ARGS__ }

#define RAY_RULES(op)                                                                              \
   RULE(op##_UNBUILT, RAY_ARGS, "is not a built top-level acceleration structure"),                \
      RULE(op##_INFINITE_ORIGIN, RAY_ARGS, "the ray's origin (%g, %g, %g) is not finite",          \
           GPU_AV_VALUES_FLOAT),                                                                   \
      RULE(op##_INFINITE_DIRECTION, RAY_ARGS, "the ray's direction (%g, %g, %g) is not finite",    \
           GPU_AV_VALUES_FLOAT),                                                                   \
      RULE(op##_NAN_ORIGIN, RAY_ARGS, "the ray's origin (%g, %g, %g) has a NaN",                   \
           GPU_AV_VALUES_FLOAT),                                                                   \
      RULE(op##_NAN_DIRECTION, RAY_ARGS, "the ray's direction (%g, %g, %g) has a NaN",             \
           GPU_AV_VALUES_FLOAT),                                                                   \
      RULE(op##_NAN_RANGE, RAY_ARGS, "the ray's tMin %g or tMax %g is a NaN",                      \
           GPU_AV_VALUES_FLOAT),                                                                   \
      RULE(op##_NEGATIVE_RANGE, RAY_ARGS, "the ray's tMin %g or tMax %g is negative",              \
           GPU_AV_VALUES_FLOAT),                                                                   \
      RULE(op##_REVERSED_RANGE, RAY_ARGS, "the ray's tMin %.9g is above its tMax %.9g",            \
           GPU_AV_VALUES_FLOAT),                                                                   \
      RULE(op##_SKIP_FLAGS, RAY_ARGS, "the ray's flags 0x%x skip both triangles and boxes"),       \
      RULE(op##_FACING_FLAGS, RAY_ARGS,                                                            \
           "the ray's flags 0x%x have more than one that skips or culls triangles"),               \
      RULE(op##_OPACITY_FLAGS, RAY_ARGS,                                                           \
           "the ray's flags 0x%x have more than one that concerns opacity")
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

   RULE(MESH_VERTEX_COUNT, MESH_OUTPUT,
        "%u vertices are announced, but the shader declares at most %u", GPU_AV_VALUES_INDEX_LIMIT),
   RULE(MESH_PRIMITIVE_COUNT, MESH_OUTPUT,
        "%u primitives are announced, but the shader declares at most %u",
        GPU_AV_VALUES_INDEX_LIMIT),
   RULE(MESH_VERTEX_INDEX, MESH_OUTPUT,
        "an output of vertex %u is outside the mesh, whose vertex count is %u",
        GPU_AV_VALUES_INDEX_LIMIT),
   RULE(MESH_PRIMITIVE_INDEX, MESH_OUTPUT,
        "an output of primitive %u is outside the mesh, whose primitive count is %u",
        GPU_AV_VALUES_INDEX_LIMIT),
   RULE(MESH_POINT_INDEX, MESH_OUTPUT, "point %u is outside the mesh, whose primitive count is %u",
        GPU_AV_VALUES_INDEX_LIMIT),
   RULE(MESH_LINE_INDEX, MESH_OUTPUT, "line %u is outside the mesh, whose primitive count is %u",
        GPU_AV_VALUES_INDEX_LIMIT),
   RULE(MESH_TRIANGLE_INDEX, MESH_OUTPUT,
        "triangle %u is outside the mesh, whose primitive count is %u", GPU_AV_VALUES_INDEX_LIMIT),
   RULE(MESH_POINT_VERTEX, MESH_OUTPUT,
        "a point names vertex %u of a mesh whose vertex count is %u", GPU_AV_VALUES_INDEX_LIMIT),
   RULE(MESH_LINE_VERTEX, MESH_OUTPUT, "a line names vertex %u of a mesh whose vertex count is %u",
        GPU_AV_VALUES_INDEX_LIMIT),
   RULE(MESH_TRIANGLE_VERTEX, MESH_OUTPUT,
        "a triangle names vertex %u of a mesh whose vertex count is %u", GPU_AV_VALUES_INDEX_LIMIT),
   RULE(TASK_LAUNCH_X, MESH_OUTPUT,
        "%u mesh workgroups are launched in x, past the device's limit of %u",
        GPU_AV_VALUES_INDEX_LIMIT),
   RULE(TASK_LAUNCH_Y, MESH_OUTPUT,
        "%u mesh workgroups are launched in y, past the device's limit of %u",
        GPU_AV_VALUES_INDEX_LIMIT),
   RULE(TASK_LAUNCH_Z, MESH_OUTPUT,
        "%u mesh workgroups are launched in z, past the device's limit of %u",
        GPU_AV_VALUES_INDEX_LIMIT),
   RULE(TASK_LAUNCH_TOTAL, MESH_OUTPUT,
        "at least %u mesh workgroups are launched in all, past the device's limit of %u",
        GPU_AV_VALUES_INDEX_LIMIT),

   RULE(SHARED_RACE, SHARED_RACE, "races with", GPU_AV_VALUES_CELL),
   RULE(UNINIT_SHARED, UNINIT_SHARED, "reads workgroup memory that nothing has written",
        GPU_AV_VALUES_CELL),
   RULE(BARRIER_DIVERGENCE, BARRIER_DIVERGENCE,
        "only %u of the workgroup's %u invocations reach this barrier"),
   RULE(LOOP_BUDGET, HANG, "the loop has not ended after %u iterations, and is left",
        GPU_AV_VALUES_INDEX_LIMIT),

   RAY_RULES(QUERY),
   RAY_RULES(TRACE),
   RULE(PIPELINE_SKIPS_BOXES, RAY_ARGS,
        "the ray's flags 0x%x skip triangles, and the pipeline skips boxes"),
   RULE(PIPELINE_SKIPS_TRIANGLES, RAY_ARGS,
        "the ray's flags 0x%x skip boxes, and the pipeline skips triangles"),
   RULE(HIT_KIND, RAY_ARGS, "hit kind %u is reported, but the highest is %u",
        GPU_AV_VALUES_INDEX_LIMIT),
};
