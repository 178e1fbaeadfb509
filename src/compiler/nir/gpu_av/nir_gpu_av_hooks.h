/* SPDX-License-Identifier: MIT */

#ifndef NIR_GPU_AV_HOOKS_H
#define NIR_GPU_AV_HOOKS_H

/* What the rest of the compiler does for nir_gpu_av.h's passes.  It is inline,
 * so that it is there even where the feature is compiled out.
 */

#include "nir_builder.h"

/** The modes of variables whose arrays have nothing but their length to bound them. */
#define NIR_GPU_AV_ARRAY_MODES                                                                     \
   (nir_var_function_temp | nir_var_shader_temp | nir_var_mem_shared | nir_var_mem_task_payload |  \
    nir_var_mem_push_const | nir_var_mem_constant | nir_var_shader_in | nir_var_shader_out |       \
    nir_var_shader_call_data | nir_var_ray_hit_attrib | nir_var_system_value)

/** The BASE of a marker that has no row in the site table. */
enum nir_gpu_av_special_marker {
   /** Carries the invocation's id through optimization. */
   NIR_GPU_AV_INVOCATION = -1,
   /** A vector's deref and an index, from spirv_to_nir. */
   NIR_GPU_AV_COMPONENT_LOAD = -2,
   NIR_GPU_AV_COMPONENT_STORE = -3,
   /** Stands for a report loop until nir_gpu_av_lower(), and so writes memory. */
   NIR_GPU_AV_FLUSH = -4,
   NIR_GPU_AV_FLUSH_WITH_PEAK = -5,
};

static inline bool
nir_gpu_av_marker_writes(const nir_intrinsic_instr *marker)
{
   return nir_intrinsic_base(marker) == NIR_GPU_AV_FLUSH ||
          nir_intrinsic_base(marker) == NIR_GPU_AV_FLUSH_WITH_PEAK;
}

/**
 * spirv_to_nir turns the index of a vector's component into selects.  This shows
 * it to nir_gpu_av_mark() first.  Returns false if there is nothing to check.
 */
static inline bool
nir_gpu_av_mark_component(nir_builder *b, nir_deref_instr *deref,
                          enum nir_gpu_av_special_marker base)
{
   if (deref->deref_type != nir_deref_type_array)
      return false;

   nir_deref_instr *vector = nir_deref_instr_parent(deref);
   if (!glsl_type_is_vector(vector->type) ||
       !nir_deref_mode_is_one_of(vector, NIR_GPU_AV_ARRAY_MODES) ||
       (nir_src_is_const(deref->arr.index) &&
        nir_src_as_uint(deref->arr.index) < vector->type->vector_elements))
      return false;

   nir_gpu_av_marker(b, &vector->def, deref->arr.index.ssa, .base = base);
   return true;
}

/**
 * In a guard's RANGE: the value is a float.  If the optimizer forwards a store to
 * the load, a guard between the two would change which inexact rules apply, and so
 * a correct program's bits.  Such a guard gives way, and a bad load then gives what
 * the bad store tried to write.
 */
#define NIR_GPU_AV_GUARD_YIELDS (1u << 31)

/** In a guard's RANGE: it stands for other code until nir_gpu_av_lower(). */
#define NIR_GPU_AV_GUARD_LATE (1u << 30)

/**
 * In a guard's RANGE: the value is zero if any part of its instruction's access is bad.
 * The access's size is added, so that only guards with one outcome are merged.
 */
#define NIR_GPU_AV_GUARD_WHOLE (1u << 29)

enum nir_gpu_av_late_guard {
   /** guard(mask, bad) sets a bit where bad.  The bit's number is added to this. */
   NIR_GPU_AV_SET_BIT = NIR_GPU_AV_GUARD_LATE,
   /** guard(low half, address and table) is the bytes from the address to its buffer's end. */
   NIR_GPU_AV_FIND_ROOM = NIR_GPU_AV_GUARD_LATE + 32,
   /** guard(element, unfit) is NIR_GPU_AV_NULL_ELEMENT where unfit. */
   NIR_GPU_AV_NULL_IF,
   /** guard(element, size) is the descriptor cut to at most size bytes, and null if that is 0. */
   NIR_GPU_AV_CLIP,
   /** guard(a, c) is a && c, or a && !c, for nir_gpu_av_probes.h. */
   NIR_GPU_AV_AND = NIR_GPU_AV_GUARD_LATE + 64,
   NIR_GPU_AV_AND_NOT,
};

#define NIR_GPU_AV_NULL_ELEMENT UINT32_MAX

/** 0 if the guard's second source is a deref, and not an index. */
static inline uint32_t
nir_gpu_av_guard_limit(const nir_intrinsic_instr *guard)
{
   const uint32_t range = nir_intrinsic_range(guard);
   return range & NIR_GPU_AV_GUARD_WHOLE ? 0 : range & ~NIR_GPU_AV_GUARD_YIELDS;
}

/** For constant folding: the value that a guard passes on, if the guard is of no more use. */
static inline nir_def *
nir_gpu_av_fold_guard(const nir_intrinsic_instr *guard)
{
   if (nir_intrinsic_range(guard) & NIR_GPU_AV_GUARD_LATE) {
      const bool never = guard->src[1].ssa->bit_size == 1 && nir_src_is_const(guard->src[1]) &&
                         !nir_src_as_bool(guard->src[1]);
      return never && nir_intrinsic_range(guard) != NIR_GPU_AV_AND ? guard->src[0].ssa : NULL;
   }

   if (nir_src_is_const(guard->src[1]))
      return nir_src_as_uint(guard->src[1]) < nir_gpu_av_guard_limit(guard) ? guard->src[0].ssa
                                                                            : NULL;

   const nir_intrinsic_instr *load = guard;
   while (load && load->intrinsic == nir_intrinsic_gpu_av_guard)
      load = nir_src_as_intrinsic(load->src[0]);

   const bool forwarded = !load && !nir_def_is_undef(guard->src[0].ssa);
   return forwarded && (nir_intrinsic_range(guard) & NIR_GPU_AV_GUARD_YIELDS) ? guard->src[0].ssa
                                                                              : NULL;
}

#endif
