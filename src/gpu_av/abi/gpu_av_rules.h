/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_RULES_H
#define GPU_AV_RULES_H

/* A rule is one way to fail a check.  An API gives each its message id. */

#include <stddef.h>

#include "gpu_av_checks.h"

#ifdef __cplusplus
extern "C" {
#endif

enum gpu_av_access {
   GPU_AV_ACCESS_NONE,
   GPU_AV_ACCESS_LOAD,
   GPU_AV_ACCESS_STORE,
   GPU_AV_ACCESS_ATOMIC,
   GPU_AV_ACCESS_SAMPLE,
};

/** NULL for GPU_AV_ACCESS_NONE. */
static inline const char *
gpu_av_access_name(enum gpu_av_access access)
{
   static const char *const names[] = { NULL, "load", "store", "atomic", "sample" };
   return names[access];
}

/** Queries and traces have the same rules, in the same order, under different ids. */
#define GPU_AV_RAY_RULES(op)                                                                       \
   GPU_AV_RULE_##op##_UNBUILT, GPU_AV_RULE_##op##_INFINITE_ORIGIN,                                 \
      GPU_AV_RULE_##op##_INFINITE_DIRECTION, GPU_AV_RULE_##op##_NAN_ORIGIN,                        \
      GPU_AV_RULE_##op##_NAN_DIRECTION, GPU_AV_RULE_##op##_NAN_RANGE,                              \
      GPU_AV_RULE_##op##_NEGATIVE_RANGE, GPU_AV_RULE_##op##_REVERSED_RANGE,                        \
      GPU_AV_RULE_##op##_SKIP_FLAGS, GPU_AV_RULE_##op##_FACING_FLAGS,                              \
      GPU_AV_RULE_##op##_OPACITY_FLAGS

enum gpu_av_rule {
   GPU_AV_RULE_NONE,

   GPU_AV_RULE_DESCRIPTOR_INDEX,
   GPU_AV_RULE_DESCRIPTOR_UNWRITTEN,
   GPU_AV_RULE_DESCRIPTOR_DESTROYED,
   GPU_AV_RULE_DESCRIPTOR_TYPE,
   GPU_AV_RULE_VIEW_TYPE,
   GPU_AV_RULE_NEEDS_ONE_SAMPLE,
   GPU_AV_RULE_NEEDS_MULTISAMPLE,
   GPU_AV_RULE_NUMERIC_FORMAT,
   GPU_AV_RULE_IMAGE_ATOMICS,
   GPU_AV_RULE_TEXEL_ATOMICS,
   GPU_AV_RULE_DEPTH_COMPARE,
   GPU_AV_RULE_UNNORMALIZED_VIEW,
   GPU_AV_RULE_UNNORMALIZED_LOD,
   GPU_AV_RULE_UNNORMALIZED_OFFSET,
   GPU_AV_RULE_LINEAR_FILTER,
   GPU_AV_RULE_LINEAR_MIPMAP,
   GPU_AV_RULE_MINMAX_FILTER,
   GPU_AV_RULE_MINMAX_MIPMAP,
   GPU_AV_RULE_CUBIC_FILTER,
   GPU_AV_RULE_NEEDS_NARROW,
   GPU_AV_RULE_NEEDS_WIDE,
   GPU_AV_RULE_READ_WITHOUT_FORMAT,
   GPU_AV_RULE_WRITE_WITHOUT_FORMAT,
   GPU_AV_RULE_TEXEL_COMPONENTS,
   GPU_AV_RULE_STORAGE_FORMAT,
   GPU_AV_RULE_NULL_DESCRIPTOR,

   GPU_AV_RULE_UNIFORM_BOUNDS,
   GPU_AV_RULE_STORAGE_BOUNDS,
   GPU_AV_RULE_NULL_POINTER,
   GPU_AV_RULE_NULL_SHARED_POINTER,
   GPU_AV_RULE_TEXEL_BOUNDS,
   GPU_AV_RULE_ADDRESS_BOUNDS,
   GPU_AV_RULE_ADDRESS_ALIGNMENT,
   GPU_AV_RULE_MATRIX_ALIGNMENT,
   GPU_AV_RULE_MATRIX_OFFSET,
   GPU_AV_RULE_MATRIX_STRIDE,
   GPU_AV_RULE_ARRAY_BOUNDS,

   GPU_AV_RULE_NONUNIFORM,
   GPU_AV_RULE_NONUNIFORM_IN_DRAW,

   GPU_AV_RULE_IMAGE_X,
   GPU_AV_RULE_IMAGE_Y,
   GPU_AV_RULE_IMAGE_Z,
   GPU_AV_RULE_IMAGE_LAYER,
   GPU_AV_RULE_IMAGE_LEVEL,
   GPU_AV_RULE_IMAGE_SAMPLE,

   GPU_AV_RULE_DIVIDE_BY_ZERO,
   GPU_AV_RULE_DIVIDE_OVERFLOW,
   GPU_AV_RULE_SHIFT,
   GPU_AV_RULE_BIT_FIELD,
   GPU_AV_RULE_INT_CLAMP,
   GPU_AV_RULE_UINT_CLAMP,
   GPU_AV_RULE_INT64_CLAMP,
   GPU_AV_RULE_UINT64_CLAMP,
   GPU_AV_RULE_FLOAT_CLAMP,
   GPU_AV_RULE_SMOOTH_STEP,
   GPU_AV_RULE_MODULO_ZERO,
   GPU_AV_RULE_SQUARE_ROOT,
   GPU_AV_RULE_INVERSE_ROOT,
   GPU_AV_RULE_LOGARITHM,
   GPU_AV_RULE_POWER,
   GPU_AV_RULE_ARC_SINE,
   GPU_AV_RULE_ARC_TANGENT,
   GPU_AV_RULE_AREA_COSINE,
   GPU_AV_RULE_AREA_TANGENT,
   GPU_AV_RULE_FLOAT_TO_INT,
   GPU_AV_RULE_FLOAT_TO_UINT,
   GPU_AV_RULE_MIN_MAX,
   GPU_AV_RULE_INACTIVE_INVOCATION,

   GPU_AV_RULE_DERIVATIVE,
   GPU_AV_RULE_IMPLICIT_LOD,

   GPU_AV_RULE_UNSET_LOCAL,
   GPU_AV_RULE_UNSET_INPUT,
   GPU_AV_RULE_UNSET_PUSH_CONSTANT,

   GPU_AV_RULE_NAN,
   GPU_AV_RULE_CONTRACTION,

   GPU_AV_RULE_VERTEX_INDEX,
   GPU_AV_RULE_INSTANCE_INDEX,

   /* A launch has its rules in the order x, y, z, product. */
   GPU_AV_RULE_INDIRECT_DISPATCH_X,
   GPU_AV_RULE_INDIRECT_DISPATCH_Y,
   GPU_AV_RULE_INDIRECT_DISPATCH_Z,
   GPU_AV_RULE_INDIRECT_TASK_X,
   GPU_AV_RULE_INDIRECT_TASK_Y,
   GPU_AV_RULE_INDIRECT_TASK_Z,
   GPU_AV_RULE_INDIRECT_TASK_TOTAL,
   GPU_AV_RULE_INDIRECT_MESH_X,
   GPU_AV_RULE_INDIRECT_MESH_Y,
   GPU_AV_RULE_INDIRECT_MESH_Z,
   GPU_AV_RULE_INDIRECT_MESH_TOTAL,
   GPU_AV_RULE_INDIRECT_WIDTH,
   GPU_AV_RULE_INDIRECT_HEIGHT,
   GPU_AV_RULE_INDIRECT_DEPTH,
   GPU_AV_RULE_INDIRECT_RAYS,
   GPU_AV_RULE_INDIRECT_INSTANCE,
   GPU_AV_RULE_INDIRECT_INDEXED_INSTANCE,
   GPU_AV_RULE_INDIRECT_DIVISOR,
   GPU_AV_RULE_INDIRECT_DYNAMIC_DIVISOR,
   GPU_AV_RULE_INDIRECT_INDICES,
   GPU_AV_RULE_INDIRECT_COUNT,
   GPU_AV_RULE_INDIRECT_OVERRUN,
   GPU_AV_RULE_INDIRECT_CAPPED,

   GPU_AV_RULE_MESH_VERTEX_COUNT,
   GPU_AV_RULE_MESH_PRIMITIVE_COUNT,
   GPU_AV_RULE_MESH_VERTEX_INDEX,
   GPU_AV_RULE_MESH_PRIMITIVE_INDEX,
   GPU_AV_RULE_MESH_POINT_INDEX,
   GPU_AV_RULE_MESH_LINE_INDEX,
   GPU_AV_RULE_MESH_TRIANGLE_INDEX,
   GPU_AV_RULE_MESH_POINT_VERTEX,
   GPU_AV_RULE_MESH_LINE_VERTEX,
   GPU_AV_RULE_MESH_TRIANGLE_VERTEX,
   GPU_AV_RULE_TASK_LAUNCH_X,
   GPU_AV_RULE_TASK_LAUNCH_Y,
   GPU_AV_RULE_TASK_LAUNCH_Z,
   GPU_AV_RULE_TASK_LAUNCH_TOTAL,

   GPU_AV_RULE_SHARED_RACE,
   GPU_AV_RULE_UNINIT_SHARED,
   GPU_AV_RULE_BUFFER_RACE,
   GPU_AV_RULE_IMAGE_RACE,
   GPU_AV_RULE_UNWRITTEN_BUFFER,
   GPU_AV_RULE_UNWRITTEN_IMAGE,
   GPU_AV_RULE_BARRIER_DIVERGENCE,
   GPU_AV_RULE_LOOP_BUDGET,

   GPU_AV_RAY_RULES(QUERY),
   GPU_AV_RAY_RULES(TRACE),
   GPU_AV_RULE_PIPELINE_SKIPS_BOXES,
   GPU_AV_RULE_PIPELINE_SKIPS_TRIANGLES,
   GPU_AV_RULE_HIT_KIND,

   GPU_AV_RULE_COUNT,
};

/** How to read the values of a fault at a GPU_AV_SITE_RULE site. */
enum gpu_av_rule_values {
   GPU_AV_VALUES_UINT,
   GPU_AV_VALUES_FLOAT,
   /** Unsigned, and the first two go into the record as "index" and "limit". */
   GPU_AV_VALUES_INDEX_LIMIT,
   /**
    * An indirect argument's low word, its limit and its high word.  The message
    * takes a uint64_t and the limit.  The invocation is the draw, and whether the
    * command can have several.
    */
   GPU_AV_VALUES_ARGUMENT,
   /**
    * A cell of a shared variable, in units of the site's size.  For a race, also the
    * other access's row above its local index, and the workgroup's last x, y and z.
    */
   GPU_AV_VALUES_CELL,
   /** One more than the row that names where an unset value came from, and by which rule. */
   GPU_AV_VALUES_ORIGIN,
};

/** The width of a local index and of each of those coordinates, lowest first. */
#define GPU_AV_RACE_INDEX_BITS 10

struct gpu_av_rule_info {
   enum gpu_av_check check;
   /**
    * For a GPU_AV_SITE_RULE site, a printf format that takes the fault's values
    * in order.  A GPU_AV_SITE_OPERANDS gives it floats as strings.  For a
    * texel it takes the access, the index, the variable and the limit.
    * For a descriptor, what is wrong with it.  NULL where
    * gpu_av_explain.c words the message.
    */
   const char *message;
   enum gpu_av_rule_values values;
   /** Whether the specification lets a program do it. */
   bool warning;
};

extern const struct gpu_av_rule_info gpu_av_rules[GPU_AV_RULE_COUNT];

/** Why an access that is out of bounds is only a warning, and is not blocked. */
enum gpu_av_excuse {
   GPU_AV_EXCUSE_NONE,
   GPU_AV_EXCUSE_BUFFER_ACCESS,
   GPU_AV_EXCUSE_BUFFER_ACCESS_2,
   GPU_AV_EXCUSE_IMAGE_ACCESS,
   GPU_AV_EXCUSE_IMAGE_ACCESS_2,
   GPU_AV_EXCUSE_MATRIX_ACCESS,
   GPU_AV_EXCUSE_PIPELINE,
   /** Vulkan 1.4.360, "Image Writes" */
   GPU_AV_EXCUSE_IMAGE_STORE,
   GPU_AV_EXCUSE_ROBUST_CONTEXT,
   /** OpenGL 4.6, section 8.26 */
   GPU_AV_EXCUSE_IMAGE_UNIT,
   /** Undefined, but the block's own bytes: programs declare short arrays on purpose. */
   GPU_AV_EXCUSE_INSIDE_BLOCK,
   GPU_AV_EXCUSE_COUNT,
};

/** What the message ends with. */
extern const char *const gpu_av_excuses[GPU_AV_EXCUSE_COUNT];

#ifdef __cplusplus
}
#endif

#endif
