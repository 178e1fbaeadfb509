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
   RULE(LINEAR_FILTER, DESCRIPTOR_MISMATCH, "has a format that a linear filter cannot sample"),
   RULE(LINEAR_MIPMAP, DESCRIPTOR_MISMATCH, "has a format that linear mipmapping cannot sample"),
   RULE(MINMAX_FILTER, DESCRIPTOR_MISMATCH, "has a format that a min/max filter cannot sample"),
   RULE(MINMAX_MIPMAP, DESCRIPTOR_MISMATCH, "has a format that min/max mipmapping cannot sample"),
   RULE(CUBIC_FILTER, DESCRIPTOR_MISMATCH, "has a format that a cubic filter cannot sample"),
   RULE(NEEDS_NARROW, DESCRIPTOR_MISMATCH, "has 64-bit components, but the shader expects 32 bits"),
   RULE(NEEDS_WIDE, DESCRIPTOR_MISMATCH, "has narrower components than the shader's 64 bits"),
   RULE(READ_WITHOUT_FORMAT, DESCRIPTOR_MISMATCH,
        "has a format that cannot be read unless the shader declares it"),
   RULE(WRITE_WITHOUT_FORMAT, DESCRIPTOR_MISMATCH,
        "has a format that cannot be written unless the shader declares it"),
   RULE(TEXEL_COMPONENTS, DESCRIPTOR_MISMATCH, "has more components than the shader writes"),
   RULE(STORAGE_FORMAT, DESCRIPTOR_MISMATCH, "has another format, so the texel is undefined",
        .warning = true),
   RULE(NULL_DESCRIPTOR, NULL_DESCRIPTOR, "is a null descriptor", .warning = true),

   RULE(UNIFORM_BOUNDS, BUFFER_BOUNDS, NULL),
   RULE(STORAGE_BOUNDS, BUFFER_BOUNDS, NULL),
   RULE(NULL_POINTER, BUFFER_BOUNDS, NULL),
   RULE(NULL_SHARED_POINTER, ARRAY_BOUNDS, NULL),
   RULE(TEXEL_BOUNDS, TEXEL_BOUNDS, NULL),
   RULE(ADDRESS_BOUNDS, ADDRESS_BOUNDS, NULL),
   RULE(ADDRESS_ALIGNMENT, ADDRESS_ALIGNMENT, NULL),
   RULE(MATRIX_ALIGNMENT, ADDRESS_ALIGNMENT, NULL),
   RULE(MATRIX_OFFSET, ADDRESS_ALIGNMENT,
        "a cooperative matrix starts at byte %u, which is not a multiple of %u"),
   RULE(MATRIX_STRIDE, ADDRESS_ALIGNMENT,
        "a cooperative matrix has a stride of %u bytes, which is not a multiple of %u"),
   RULE(ARRAY_BOUNDS, ARRAY_BOUNDS, NULL),

   RULE(NONUNIFORM, NONUNIFORM, NULL),
   RULE(NONUNIFORM_IN_DRAW, NONUNIFORM, NULL, .warning = true),

   RULE(IMAGE_X, IMAGE_BOUNDS, "%s at x = %d%s is outside an image with a width of %u"),
   RULE(IMAGE_Y, IMAGE_BOUNDS, "%s at y = %d%s is outside an image with a height of %u"),
   RULE(IMAGE_Z, IMAGE_BOUNDS, "%s at z = %d%s is outside an image with a depth of %u"),
   RULE(IMAGE_LAYER, IMAGE_BOUNDS, "%s at layer %d%s is outside an image whose layer count is %u"),
   RULE(IMAGE_LEVEL, IMAGE_BOUNDS, "%s at level %d%s is outside an image whose level count is %u"),
   RULE(IMAGE_SAMPLE, IMAGE_BOUNDS,
        "%s at sample %d%s is outside an image whose sample count is %u"),

   RULE(DIVIDE_BY_ZERO, UNDEFINED_OP, "an integer is divided by zero"),
   RULE(DIVIDE_OVERFLOW, UNDEFINED_OP,
        "the lowest signed integer is divided by -1, which overflows"),
   RULE(SHIFT, UNDEFINED_OP, "a shift by %u is undefined for a value of %u bits"),
   RULE(BIT_FIELD, UNDEFINED_OP,
        "a bit field at offset %d with %d bits is undefined for a value of %u bits"),
   RULE(INT_CLAMP, UNDEFINED_OP, "clamp is undefined, as its minimum %d is above its maximum %d"),
   RULE(UINT_CLAMP, UNDEFINED_OP, "clamp is undefined, as its minimum %u is above its maximum %u"),
   RULE(INT64_CLAMP, UNDEFINED_OP, "clamp is undefined, as its minimum is above its maximum"),
   RULE(UINT64_CLAMP, UNDEFINED_OP, "clamp is undefined, as its minimum is above its maximum"),
   RULE(FLOAT_CLAMP, UNDEFINED_OP, "clamp is undefined, as its minimum %s is above its maximum %s",
        GPU_AV_VALUES_FLOAT),
   RULE(SMOOTH_STEP, UNDEFINED_OP,
        "smoothstep is undefined, as its first edge %s is not below its second, %s",
        GPU_AV_VALUES_FLOAT),
   RULE(MODULO_ZERO, UNDEFINED_OP, "mod is undefined for a divisor of %s", GPU_AV_VALUES_FLOAT),
   RULE(SQUARE_ROOT, UNDEFINED_OP, "sqrt is undefined for %s, which is negative",
        GPU_AV_VALUES_FLOAT),
   RULE(INVERSE_ROOT, UNDEFINED_OP, "inversesqrt is undefined for %s, which is not positive",
        GPU_AV_VALUES_FLOAT),
   RULE(LOGARITHM, UNDEFINED_OP, "a logarithm is undefined for %s, which is not positive",
        GPU_AV_VALUES_FLOAT),
   RULE(POWER, UNDEFINED_OP, "pow is undefined for a base of %s and an exponent of %s",
        GPU_AV_VALUES_FLOAT),
   RULE(ARC_SINE, UNDEFINED_OP, "asin and acos are undefined for %s, which is outside [-1, 1]",
        GPU_AV_VALUES_FLOAT),
   RULE(ARC_TANGENT, UNDEFINED_OP, "atan is undefined where both y and x are 0",
        GPU_AV_VALUES_FLOAT),
   RULE(AREA_COSINE, UNDEFINED_OP, "acosh is undefined for %s, which is below 1",
        GPU_AV_VALUES_FLOAT),
   RULE(AREA_TANGENT, UNDEFINED_OP, "atanh is undefined for %s, which is outside (-1, 1)",
        GPU_AV_VALUES_FLOAT),
   RULE(FLOAT_TO_INT, UNDEFINED_OP, "%s does not fit the signed integer that it is converted to",
        GPU_AV_VALUES_FLOAT),
   RULE(FLOAT_TO_UINT, UNDEFINED_OP, "%s does not fit the unsigned integer that it is converted to",
        GPU_AV_VALUES_FLOAT),
   RULE(MIN_MAX, UNDEFINED_OP, "min and max are undefined for %s and %s", GPU_AV_VALUES_FLOAT),
   RULE(INACTIVE_INVOCATION, UNDEFINED_OP,
        "a value is read from invocation %u of the subgroup, which is inactive or does not exist",
        .warning = true),

   RULE(DERIVATIVE, DERIVATIVE, "a derivative is undefined, as only part of the quad computes it",
        .warning = true),
   RULE(IMPLICIT_LOD, DERIVATIVE,
        "a sample's level of detail is undefined, as only part of the quad takes the sample",
        .warning = true),

   RULE(UNSET_LOCAL, UNINIT_LOCAL, "nothing has set", GPU_AV_VALUES_ORIGIN, true),
   RULE(UNSET_INPUT, UNINIT_LOCAL, "the stage before never writes", GPU_AV_VALUES_ORIGIN, true),
   RULE(UNSET_PUSH_CONSTANT, UNINIT_LOCAL, "no command has pushed", GPU_AV_VALUES_ORIGIN, true),

   RULE(NAN, NAN, NULL),
   RULE(CONTRACTION, CONTRACTION, NULL),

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

   RULE(BUFFER_RACE, MEMORY_RACE, NULL, .warning = true),
   RULE(IMAGE_RACE, MEMORY_RACE, NULL, .warning = true),
   RULE(UNWRITTEN_BUFFER, UNINIT_MEMORY, NULL, .warning = true),
   RULE(UNWRITTEN_IMAGE, UNINIT_MEMORY, NULL, .warning = true),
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

const char *const gpu_av_excuses[GPU_AV_EXCUSE_COUNT] = {
   [GPU_AV_EXCUSE_BUFFER_ACCESS] = "robustBufferAccess makes this legal",
   [GPU_AV_EXCUSE_BUFFER_ACCESS_2] = "robustBufferAccess2 makes this legal",
   [GPU_AV_EXCUSE_IMAGE_ACCESS] = "robustImageAccess makes this legal",
   [GPU_AV_EXCUSE_IMAGE_ACCESS_2] = "robustImageAccess2 makes this legal",
   [GPU_AV_EXCUSE_MATRIX_ACCESS] = "cooperativeMatrixRobustBufferAccess makes this legal",
   [GPU_AV_EXCUSE_PIPELINE] = "pipelineRobustness makes this legal",
   [GPU_AV_EXCUSE_IMAGE_STORE] = "Vulkan discards such a store",
   [GPU_AV_EXCUSE_ROBUST_CONTEXT] = "the context's robust buffer access makes this legal",
   [GPU_AV_EXCUSE_IMAGE_UNIT] = "OpenGL makes this legal for an image",
   [GPU_AV_EXCUSE_INSIDE_BLOCK] = "it reaches what follows the array in its block",
};
