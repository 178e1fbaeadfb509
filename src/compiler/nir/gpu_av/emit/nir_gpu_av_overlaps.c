/* SPDX-License-Identifier: MIT */

/* Keeps apart the outcomes of accesses that overlap in a buffer or behind a pointer.
 *
 *    v = p->vector;      partly outside, so all of it is zero
 *    x = p->vector.x;    inside
 *
 * The optimizer takes x from v, or the other way round, or either from a store.
 * So each load of integers has a guard with its instruction's outcome, and a load
 * that has gained other readers is repeated for them.  A store of several integers
 * is volatile meanwhile, since nothing could bring back what it seemed to overwrite.
 *
 * Floats stay as the optimizer leaves them: see NIR_GPU_AV_GUARD_YIELDS.
 */

#include "nir_gpu_av_emit.h"

#define MODES (nir_var_mem_ubo | nir_var_mem_ssbo | nir_var_mem_global)

/* Only backends set the second, so it tells ours from the application's volatile stores. */
#define HELD (ACCESS_VOLATILE | ACCESS_KEEP_SCALAR)

static bool
has_integers(const nir_deref_instr *deref)
{
   return glsl_type_is_integer(deref->type) || glsl_type_is_boolean(deref->type);
}

/* Whether an instruction of this size could fail where one of the deref's scalars would not. */
static bool
is_wide(const nir_deref_instr *deref, uint32_t size)
{
   return has_integers(deref) && size > nir_gpu_av_scalar_size(deref->type);
}

void
nir_gpu_av_keep_apart(struct nir_gpu_av_pass *pass, const struct util_dynarray *parts,
                      uint32_t size)
{
   if (!nir_gpu_av_blocks(pass))
      return;

   util_dynarray_foreach(parts, nir_intrinsic_instr *, part) {
      nir_deref_instr *deref = nir_src_as_deref((*part)->src[0]);
      const bool is_written = pass->writes_memory && !nir_deref_mode_is(deref, nir_var_mem_ubo);
      const enum gpu_av_access kind = nir_gpu_av_deref_access(*part);

      /* Each load through a pointer has an alignment of its own. */
      const bool is_aligned = has_integers(deref) && nir_deref_mode_is(deref, nir_var_mem_global);

      /* An atomic that turns out to change nothing becomes a load. */
      const bool may_load =
         kind == GPU_AV_ACCESS_LOAD ||
         ((*part)->intrinsic == nir_intrinsic_deref_atomic && has_integers(deref));

      if (may_load && (is_written || is_aligned || is_wide(deref, size))) {
         const bool whole = has_integers(deref);
         nir_gpu_av_guard_load(pass, *part, &deref->def, whole ? size : 0,
                               whole ? NIR_GPU_AV_GUARD_WHOLE : 0);
      } else if (kind == GPU_AV_ACCESS_STORE && is_wide(deref, size) &&
                 !(nir_intrinsic_access(*part) & ACCESS_VOLATILE)) {
         nir_intrinsic_set_access(*part, nir_intrinsic_access(*part) | HELD);
      }
   }
}

bool
nir_gpu_av_is_held(const nir_intrinsic_instr *intr)
{
   return (nir_intrinsic_access(intr) & HELD) == HELD;
}

nir_intrinsic_instr *
nir_gpu_av_as_whole_guard(nir_instr *instr)
{
   nir_intrinsic_instr *guard = nir_gpu_av_as_intrinsic(instr, nir_intrinsic_gpu_av_guard);
   return guard && (nir_intrinsic_flags(guard) & NIR_GPU_AV_GUARD_WHOLE) ? guard : NULL;
}

/* Returns the user, if it is the guard that the load was given. */
static nir_intrinsic_instr *
as_own_guard(nir_src *use, nir_intrinsic_instr *load)
{
   nir_intrinsic_instr *guard =
      nir_src_is_if(use) ? NULL : nir_gpu_av_as_whole_guard(nir_src_parent_instr(use));
   return guard && guard->src[1].ssa == load->src[0].ssa &&
                nir_gpu_av_spirv_offset(&guard->instr) == nir_gpu_av_spirv_offset(&load->instr)
             ? guard
             : NULL;
}

/* Without the alignment that was declared for the whole. */
static nir_deref_instr *
component(nir_builder *b, nir_deref_instr *deref, unsigned index)
{
   if (glsl_type_is_vector(deref->type))
      deref = nir_build_deref_array_imm(b, deref, index);
   return nir_build_deref_cast_with_alignment(b, &deref->def, deref->modes, deref->type, 0,
                                              nir_gpu_av_scalar_size(deref->type), 0);
}

static unsigned
repeat_for_others(nir_builder *b, nir_intrinsic_instr *load, nir_instr **repeats)
{
   nir_component_mask_t read = 0;
   nir_foreach_use_including_if(use, &load->def) {
      if (!as_own_guard(use, load))
         read |= nir_src_is_if(use) ? 1 : nir_src_components_read(use);
   }
   if (!read)
      return 0;

   b->cursor = nir_before_instr(&load->instr);
   nir_deref_instr *deref = nir_src_as_deref(load->src[0]);
   nir_def *components[NIR_MAX_VEC_COMPONENTS];
   unsigned count = 0;

   for (unsigned i = 0; i < load->def.num_components; i++) {
      if (read & BITFIELD_BIT(i)) {
         components[i] =
            nir_load_deref_with_access(b, component(b, deref, i), nir_intrinsic_access(load));
         repeats[count++] = nir_def_instr(components[i]);
      } else {
         components[i] = nir_undef(b, 1, load->def.bit_size);
      }
   }

   nir_def *value = nir_vec(b, components, load->def.num_components);
   nir_foreach_use_including_if_safe(use, &load->def) {
      if (!as_own_guard(use, load))
         nir_src_rewrite(use, value);
   }
   return count;
}

unsigned
nir_gpu_av_take_apart(struct nir_gpu_av_pass *pass, nir_instr *instr, nir_instr **repeats)
{
   nir_intrinsic_instr *intr = nir_gpu_av_as_access(instr, MODES);
   if (!intr || nir_gpu_av_is_opengl(pass) || !nir_gpu_av_blocks(pass))
      return 0;

   if (nir_gpu_av_is_held(intr))
      nir_intrinsic_set_access(intr, nir_intrinsic_access(intr) & ~HELD);
   if (intr->intrinsic != nir_intrinsic_load_deref)
      return 0;

   const bool may_fail_alone = nir_gpu_av_tested(pass, intr) &&
                               is_wide(nir_src_as_deref(intr->src[0]), pass->tested.bytes.size);
   const unsigned count = may_fail_alone ? repeat_for_others(&pass->b, intr, repeats) : 0;

   /* Blocking will make the load give zero by itself. */
   nir_intrinsic_instr *guard = NULL;
   nir_foreach_use(use, &intr->def)
      guard = guard ? guard : as_own_guard(use, intr);
   if (guard)
      nir_def_rewrite_uses(&guard->def, &intr->def);
   return count;
}
