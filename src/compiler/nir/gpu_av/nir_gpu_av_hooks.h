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

/** What a gpu_av_note says.  Each gives the meaning of the two sources that it uses. */
enum nir_gpu_av_note_kind {
   /** The invocation's id, which is carried through optimization. */
   NIR_GPU_AV_NOTE_INVOCATION,
   /** A vector's deref and the index of a component, from a front end. */
   NIR_GPU_AV_NOTE_COMPONENT_LOAD,
   NIR_GPU_AV_NOTE_COMPONENT_STORE,
   /** While OpenGL links: a storage access's deref, and its kind, start and end. */
   NIR_GPU_AV_NOTE_STORAGE,

   /** The local index and subgroup size, and the workgroup's size. */
   NIR_GPU_AV_NOTE_WORKGROUP,
   /** A store to workgroup memory, as nir_gpu_av_mark_cells() describes it. */
   NIR_GPU_AV_NOTE_WRITE,
   /** These four order accesses to workgroup memory. */
   NIR_GPU_AV_NOTE_BARRIER,
   NIR_GPU_AV_NOTE_SUBGROUP_BARRIER,
   NIR_GPU_AV_NOTE_ATOMIC_READ,
   NIR_GPU_AV_NOTE_ACQUIRE,

   /** The rest are signs of the source's control flow.  These two enclose a call. */
   NIR_GPU_AV_NOTE_ENTER,
   NIR_GPU_AV_NOTE_LEAVE,
   /** A condition: the "if" that follows is one of the source's. */
   NIR_GPU_AV_NOTE_TEST,
   /** A condition and a number: that arm of a branch is taken where the condition holds. */
   NIR_GPU_AV_NOTE_ARM,
   /** The source has a statement here that may leave no instruction. */
   NIR_GPU_AV_NOTE_STATEMENT,
};

/** Returns the instruction if it is that intrinsic. */
static inline nir_intrinsic_instr *
nir_gpu_av_as_intrinsic(const nir_instr *instr, nir_intrinsic_op op)
{
   return instr->type == nir_instr_type_intrinsic && nir_instr_as_intrinsic(instr)->intrinsic == op
             ? nir_instr_as_intrinsic(instr)
             : NULL;
}

/** Returns the instruction if it is a note of that kind. */
static inline nir_intrinsic_instr *
nir_gpu_av_as_note(const nir_instr *instr, enum nir_gpu_av_note_kind kind)
{
   nir_intrinsic_instr *note = nir_gpu_av_as_intrinsic(instr, nir_intrinsic_gpu_av_note);
   return note && nir_intrinsic_note_kind(note) == kind ? note : NULL;
}

/** Whether the instruction is any of the gpu_av_* intrinsics. */
static inline bool
nir_gpu_av_is_own(const nir_instr *instr)
{
   if (instr->type != nir_instr_type_intrinsic)
      return false;

   switch (nir_instr_as_intrinsic(instr)->intrinsic) {
   case nir_intrinsic_gpu_av_site:
   case nir_intrinsic_gpu_av_note:
   case nir_intrinsic_gpu_av_probe:
   case nir_intrinsic_gpu_av_pending:
   case nir_intrinsic_gpu_av_fault:
   case nir_intrinsic_gpu_av_flush:
   case nir_intrinsic_gpu_av_fence:
   case nir_intrinsic_gpu_av_identify:
   case nir_intrinsic_gpu_av_report:
   case nir_intrinsic_gpu_av_print_word:
   case nir_intrinsic_gpu_av_print:
   case nir_intrinsic_gpu_av_begin_counts:
   case nir_intrinsic_gpu_av_count:
   case nir_intrinsic_gpu_av_guard:
   case nir_intrinsic_gpu_av_predicate:
   case nir_intrinsic_gpu_av_set_bit:
   case nir_intrinsic_gpu_av_address_room:
   case nir_intrinsic_gpu_av_null_if:
   case nir_intrinsic_gpu_av_clip:
   case nir_intrinsic_gpu_av_address_fits:
      return true;
   default:
      return false;
   }
}

/** A marker is one of those that has no result. */
static inline bool
nir_gpu_av_is_marker(const nir_instr *instr)
{
   return nir_gpu_av_is_own(instr) &&
          !nir_intrinsic_infos[nir_instr_as_intrinsic(instr)->intrinsic].has_dest;
}

/** Removes one of our intrinsics as if it had found nothing.  Returns false for any other. */
static inline bool
nir_gpu_av_strip(nir_intrinsic_instr *intr)
{
   if (nir_gpu_av_is_marker(&intr->instr))
      nir_instr_remove(&intr->instr);
   else if (nir_gpu_av_is_own(&intr->instr))
      nir_def_replace(&intr->def, intr->src[0].ssa);
   else
      return false;
   return true;
}

/** The innermost loop around the node, or NULL. */
static inline nir_loop *
nir_gpu_av_enclosing_loop(const nir_cf_node *node)
{
   nir_cf_node *parent = node->parent;
   while (parent && parent->type != nir_cf_node_loop)
      parent = parent->parent;
   return parent ? nir_cf_node_as_loop(parent) : NULL;
}

/**
 * spirv_to_nir turns the index of a vector's component into selects.  This shows
 * it to nir_gpu_av_mark() first.  Returns false if there is nothing to check.
 */
static inline bool
nir_gpu_av_mark_component(nir_builder *b, nir_deref_instr *deref, enum nir_gpu_av_note_kind kind)
{
   if (deref->deref_type != nir_deref_type_array)
      return false;

   nir_deref_instr *vector = nir_deref_instr_parent(deref);
   if (!glsl_type_is_vector(vector->type) ||
       !nir_deref_mode_is_one_of(vector, NIR_GPU_AV_ARRAY_MODES) ||
       (nir_src_is_const(deref->arr.index) &&
        nir_src_as_uint(deref->arr.index) < vector->type->vector_elements))
      return false;

   nir_gpu_av_note(b, &vector->def, deref->arr.index.ssa, .note_kind = kind);
   return true;
}

/** The FLAGS of a gpu_av_guard. */
enum nir_gpu_av_guard_flag {
   /**
    * The value is a float.  If the optimizer forwards a store to the load, a guard between
    * the two would change which inexact rules apply, and so a correct program's bits.  Such
    * a guard gives way, and a bad load then gives what the bad store tried to write.
    */
   NIR_GPU_AV_GUARD_YIELDS = 1 << 0,
   /**
    * The value is zero if any part of its instruction's access is bad.  RANGE is the size of
    * that access, so that only guards with the same outcome are merged.
    */
   NIR_GPU_AV_GUARD_WHOLE = 1 << 1,
};

/** The FLAGS of a gpu_av_predicate: it is src[0] && !src[1]. */
#define NIR_GPU_AV_PREDICATE_NEGATED 1u

/** What gpu_av_null_if and gpu_av_clip give for a descriptor that must not be used. */
#define NIR_GPU_AV_NULL_ELEMENT UINT32_MAX

/** The length that a guard's index must be below, or 0 if it has a deref and no index. */
static inline uint32_t
nir_gpu_av_guard_limit(const nir_intrinsic_instr *guard)
{
   return nir_intrinsic_flags(guard) & NIR_GPU_AV_GUARD_WHOLE ? 0 : nir_intrinsic_range(guard);
}

/** For constant folding: the value that a guard passes on, if the guard is of no more use. */
static inline nir_def *
nir_gpu_av_fold_guard(const nir_intrinsic_instr *guard)
{
   if (nir_src_is_const(guard->src[1]))
      return nir_src_as_uint(guard->src[1]) < nir_gpu_av_guard_limit(guard) ? guard->src[0].ssa
                                                                            : NULL;

   const nir_intrinsic_instr *load = guard;
   while (load && load->intrinsic == nir_intrinsic_gpu_av_guard)
      load = nir_src_as_intrinsic(load->src[0]);

   const bool forwarded = !load && !nir_def_is_undef(guard->src[0].ssa);
   return forwarded && (nir_intrinsic_flags(guard) & NIR_GPU_AV_GUARD_YIELDS) ? guard->src[0].ssa
                                                                              : NULL;
}

/** The same for an intrinsic that changes src[0] only where src[1] is true. */
static inline nir_def *
nir_gpu_av_fold_condition(const nir_intrinsic_instr *intr)
{
   if (intr->intrinsic == nir_intrinsic_gpu_av_predicate &&
       nir_intrinsic_flags(intr) != NIR_GPU_AV_PREDICATE_NEGATED)
      return NULL;
   return nir_src_is_const(intr->src[1]) && !nir_src_as_bool(intr->src[1]) ? intr->src[0].ssa
                                                                           : NULL;
}

#endif
