/* SPDX-License-Identifier: MIT */

/* array-bounds.
 *
 *    value = a[i];  a[j] = value;
 *
 * becomes
 *
 *    value = i < length ? a[i < length ? i : 0] : 0;
 *    if (j < length) a[j] = value;
 *
 * The index is replaced only after optimization, since the loop unroller looks
 * for induction variables in it.
 */

#include "nir_gpu_av_private.h"

/* The indices of a deref that may be out of range, innermost first. */
struct levels {
   unsigned count;
   nir_def *indices[NIR_MAX_VEC_COMPONENTS];
   uint32_t lengths[NIR_MAX_VEC_COMPONENTS];
   /* The outermost array with such an index. */
   nir_deref_instr *array;
};

/* 0 unless the deref picks an element of something whose length is known. */
static uint32_t
indexed_length(nir_deref_instr *deref)
{
   if (deref->deref_type != nir_deref_type_array)
      return 0;

   const glsl_type *type = nir_deref_instr_parent(deref)->type;
   return glsl_type_is_vector(type) ? glsl_get_vector_elements(type) : glsl_get_length(type);
}

/* component, which may be NULL, picks one of the vector that the deref is. */
static struct levels
find_levels(const struct nir_gpu_av_pass *pass, nir_deref_instr *deref, nir_def *component)
{
   struct levels levels = { 0 };
   if (component)
      levels =
         (struct levels){ 1, { component }, { glsl_get_vector_elements(deref->type) }, deref };

   for (; deref && levels.count < NIR_MAX_VEC_COMPONENTS; deref = nir_deref_instr_parent(deref)) {
      const uint32_t length = indexed_length(deref);
      if (!length || nir_gpu_av_is_mesh_element(pass, deref) ||
          (nir_src_is_const(deref->arr.index) && nir_src_as_uint(deref->arr.index) < length))
         continue;

      levels.indices[levels.count] = deref->arr.index.ssa;
      levels.lengths[levels.count++] = length;
      levels.array = nir_deref_instr_parent(deref);
   }
   return levels;
}

static nir_deref_instr *
array_source(nir_intrinsic_instr *intr, unsigned index)
{
   nir_deref_instr *deref = nir_src_as_deref(intr->src[index]);
   return deref && nir_deref_mode_must_be(deref, NIR_GPU_AV_ARRAY_MODES) ? deref : NULL;
}

static bool
is_variable_pointer(nir_deref_instr *deref)
{
   while (deref && deref->deref_type != nir_deref_type_var &&
          deref->deref_type != nir_deref_type_ptr_as_array)
      deref = nir_deref_instr_parent(deref);
   return !deref || deref->deref_type != nir_deref_type_var;
}

/* The only markers that nir_gpu_av_mark() is given are those of spirv_to_nir. */
static bool
is_component_marker(const nir_intrinsic_instr *intr)
{
   return intr->intrinsic == nir_intrinsic_gpu_av_marker;
}

/* spirv_to_nir stores one component by loading its vector and storing all of it. */
static bool
loads_for_store(nir_intrinsic_instr *intr)
{
   const uint32_t spirv_offset = nir_gpu_av_spirv_offset(&intr->instr);
   if (intr->intrinsic != nir_intrinsic_load_deref || !spirv_offset)
      return false;

   nir_foreach_use(use, intr->src[0].ssa) {
      nir_instr *user = nir_src_parent_instr(use);
      if (nir_gpu_av_as_intrinsic(user, nir_intrinsic_store_deref) &&
          nir_gpu_av_spirv_offset(user) == spirv_offset)
         return true;
   }
   return false;
}

/* The parts of a composite, and the load and store that replace a vector's
 * component, are one instruction to the application: the first speaks for all.
 */
static void
cover_later_parts(const struct nir_gpu_av_pass *pass, nir_intrinsic_instr *intr,
                  const struct levels *levels)
{
   const uint32_t spirv_offset = nir_gpu_av_spirv_offset(&intr->instr);
   const bool is_component = is_component_marker(intr) || loads_for_store(intr);

   for (nir_instr *next = nir_instr_next(&intr->instr); next; next = nir_instr_next(next)) {
      if (next->type != nir_instr_type_intrinsic)
         continue;
      if (!spirv_offset || nir_gpu_av_spirv_offset(next) != spirv_offset)
         break;

      nir_intrinsic_instr *other = nir_gpu_av_as_access(next, NIR_GPU_AV_ARRAY_MODES);
      if (!other || (other->intrinsic != intr->intrinsic && !is_component))
         continue;

      const struct levels part = find_levels(pass, nir_src_as_deref(other->src[0]), NULL);
      if (part.count > levels->count)
         continue;

      const unsigned skip = levels->count - part.count;
      next->pass_flags |=
         !memcmp(part.indices, levels->indices + skip, part.count * sizeof(nir_def *)) &&
         !memcmp(part.lengths, levels->lengths + skip, part.count * sizeof(uint32_t));
   }
}

/* A 64-bit index that does not fit stays out of range. */
static nir_def *
narrow(nir_builder *b, nir_def *index)
{
   return nir_u2u32(b, index->bit_size == 64 ? nir_umin_imm(b, index, UINT32_MAX) : index);
}

static bool
add_marker(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *intr, enum gpu_av_access access,
           const struct levels *levels)
{
   nir_builder *b = &pass->b;
   nir_def *indices[NIR_MAX_VEC_COMPONENTS], *lengths[NIR_MAX_VEC_COMPONENTS];

   /* Not every number of components makes a vector. */
   const unsigned count = nir_round_up_components(levels->count);
   for (unsigned i = 0; i < count; i++) {
      indices[i] = i < levels->count ? narrow(b, levels->indices[i]) : nir_imm_int(b, 0);
      lengths[i] = nir_imm_int(b, i < levels->count ? (int)levels->lengths[i] : 1);
   }

   const struct gpu_av_site site = {
      .facts = { .kind = GPU_AV_SITE_ARRAY, .access = access },
      .text = nir_gpu_av_deref_name(pass->mem_ctx, levels->array, NULL),
   };
   return nir_gpu_av_add_marker(pass, &intr->instr, site, nir_vec(b, indices, count),
                                nir_vec(b, lengths, count));
}

static void
mark(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   if (instr->type != nir_instr_type_intrinsic || !nir_gpu_av_checks(pass, GPU_AV_ARRAY_BOUNDS))
      return;

   nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
   enum gpu_av_access access = nir_gpu_av_deref_access(intr);
   if (is_component_marker(intr))
      access = nir_intrinsic_base(intr) == NIR_GPU_AV_COMPONENT_STORE ? GPU_AV_ACCESS_STORE
                                                                      : GPU_AV_ACCESS_LOAD;
   else if (loads_for_store(intr))
      access = GPU_AV_ACCESS_STORE;

   for (unsigned i = 0; i < nir_intrinsic_infos[intr->intrinsic].num_srcs; i++) {
      nir_deref_instr *deref = array_source(intr, i);
      if (!deref)
         continue;

      /* Nothing tells which array such a pointer is in. */
      if (access && nir_deref_mode_is(deref, nir_var_mem_shared) && is_variable_pointer(deref))
         pass->stats->unchecked++;

      const struct levels levels =
         find_levels(pass, deref, is_component_marker(intr) ? intr->src[1].ssa : NULL);
      if (!levels.count)
         continue;

      if (!instr->pass_flags) {
         if (!add_marker(pass, intr, access, &levels))
            continue;
         cover_later_parts(pass, intr, &levels);
      }

      /* The optimizer turns a load at a bad constant index into an undefined value. */
      if (nir_gpu_av_deref_access(intr) == GPU_AV_ACCESS_LOAD) {
         for (unsigned level = 0; level < levels.count; level++)
            nir_gpu_av_guard_load(pass, intr, levels.indices[level], levels.lengths[level]);
      }
   }
}

nir_def *
nir_gpu_av_index_is_bad(struct nir_gpu_av_pass *pass, nir_scalar index, uint32_t length)
{
   index = nir_scalar_chase_movs(index);

   const uint64_t most = nir_scalar_is_const(index) ? nir_scalar_as_uint(index)
                         : index.def->bit_size <= 32
                            ? nir_unsigned_upper_bound(pass->b.shader, pass->ranges, index)
                            : UINT64_MAX;
   return most < length ? NULL : nir_uge_imm(&pass->b, nir_mov_scalar(&pass->b, index), length);
}

void
nir_gpu_av_test_array(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *marker,
                      const struct gpu_av_site_facts *site, struct nir_gpu_av_fault *fault)
{
   nir_builder *b = &pass->b;

   for (unsigned i = 0; i < marker->src[0].ssa->num_components; i++) {
      const nir_scalar index = nir_scalar_resolved(marker->src[0].ssa, i);
      const uint32_t length = nir_scalar_as_uint(nir_scalar_resolved(marker->src[1].ssa, i));
      nir_def *bad = nir_gpu_av_index_is_bad(pass, index, length);
      if (!bad)
         continue;

      /* The outermost bad index is the one reported. */
      nir_def *values[] = { nir_mov_scalar(b, index), nir_imm_int(b, (int)length) };
      for (unsigned v = 0; v < ARRAY_SIZE(values); v++)
         fault->values[v] = fault->bad ? nir_bcsel(b, bad, values[v], fault->values[v]) : values[v];
      fault->bad = nir_gpu_av_or(b, fault->bad, bad);
   }
}

/* The deref with 0 for each bad index.  *bad gathers whether there was one. */
static nir_deref_instr *
clamp(struct nir_gpu_av_pass *pass, nir_deref_instr *deref, nir_def **bad)
{
   nir_builder *b = &pass->b;
   nir_deref_instr *parent = nir_deref_instr_parent(deref);
   if (!parent)
      return deref;

   nir_deref_instr *safe_parent = clamp(pass, parent, bad);
   const uint32_t length = indexed_length(deref);
   nir_def *outside =
      length ? nir_gpu_av_index_is_bad(pass, nir_get_scalar(deref->arr.index.ssa, 0), length)
             : NULL;

   if (outside) {
      *bad = nir_gpu_av_or(b, *bad, outside);
      return nir_build_deref_array(b, safe_parent,
                                   nir_gpu_av_zero_if(b, outside, deref->arr.index.ssa));
   }
   if (safe_parent == parent)
      return deref;

   nir_deref_instr *copy = nir_instr_as_deref(nir_instr_clone(b->shader, &deref->instr));
   copy->parent = nir_src_for_ssa(&safe_parent->def);
   nir_builder_instr_insert(b, &copy->instr);
   return copy;
}

static void
block(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   if (instr->type != nir_instr_type_intrinsic || !nir_gpu_av_checks(pass, GPU_AV_ARRAY_BOUNDS))
      return;

   nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
   const enum gpu_av_access access = nir_gpu_av_deref_access(intr);

   for (unsigned i = 0; i < nir_intrinsic_infos[intr->intrinsic].num_srcs; i++) {
      nir_deref_instr *deref = array_source(intr, i);
      nir_def *bad = NULL;
      nir_deref_instr *safe = deref ? clamp(pass, deref, &bad) : NULL;
      if (!bad)
         continue;

      /* A load's guard makes its result zero. */
      if (access == GPU_AV_ACCESS_STORE || access == GPU_AV_ACCESS_ATOMIC)
         nir_gpu_av_skip_if(&pass->b, instr, bad);
      else
         nir_src_rewrite(&intr->src[i], &safe->def);
   }
}

const struct nir_gpu_av_family nir_gpu_av_arrays = { .mark = mark, .block = block };
