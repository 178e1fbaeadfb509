/* SPDX-License-Identifier: MIT */

/* array-bounds, and in OpenGL descriptor-index, whose arrays have known lengths too.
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

/* OpenGL's samplers, images and blocks. */
#define RESOURCE_MODES (nir_var_image | nir_var_mem_ubo | nir_var_mem_ssbo)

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

   /* What is inside a block is buffer-bounds' to check. */
   if (nir_deref_mode_is_one_of(deref, nir_var_mem_ubo | nir_var_mem_ssbo) &&
       !glsl_type_is_interface(glsl_without_array(deref->type)))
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

static unsigned
source_count(nir_instr *instr)
{
   if (instr->type == nir_instr_type_tex)
      return nir_instr_as_tex(instr)->num_srcs;
   return instr->type == nir_instr_type_intrinsic
             ? nir_intrinsic_infos[nir_instr_as_intrinsic(instr)->intrinsic].num_srcs
             : 0;
}

static nir_src *
source(nir_instr *instr, unsigned index)
{
   return instr->type == nir_instr_type_tex ? &nir_instr_as_tex(instr)->src[index].src
                                            : &nir_instr_as_intrinsic(instr)->src[index];
}

/* A sampler or image counts as nir_var_image, unless it is a bindless handle being copied. */
static nir_variable_mode
mode_of(nir_instr *instr, nir_deref_instr *deref)
{
   const bool is_opaque = glsl_type_is_sampler(deref->type) || glsl_type_is_image(deref->type);
   return is_opaque && !nir_gpu_av_as_access(instr, nir_var_all) ? nir_var_image : deref->modes;
}

static nir_variable_mode
checked_modes(const struct nir_gpu_av_pass *pass)
{
   const bool is_opengl = nir_gpu_av_is_opengl(pass);
   nir_variable_mode modes = 0;

   if (nir_gpu_av_checks(pass, GPU_AV_ARRAY_BOUNDS))
      modes |= NIR_GPU_AV_ARRAY_MODES | (is_opengl ? nir_var_uniform : 0);
   if (nir_gpu_av_checks(pass, GPU_AV_DESCRIPTOR_INDEX) && is_opengl)
      modes |= RESOURCE_MODES;
   return modes;
}

static nir_deref_instr *
array_source(nir_instr *instr, unsigned index, nir_variable_mode modes)
{
   nir_deref_instr *deref = nir_src_as_deref(*source(instr, index));
   return deref && !(mode_of(instr, deref) & ~modes) ? deref : NULL;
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

static enum gpu_av_access
access_of(nir_instr *instr)
{
   if (instr->type == nir_instr_type_tex) {
      const nir_tex_instr *tex = nir_instr_as_tex(instr);
      return nir_tex_instr_is_query(tex)       ? GPU_AV_ACCESS_NONE
             : nir_tex_instr_need_sampler(tex) ? GPU_AV_ACCESS_SAMPLE
                                               : GPU_AV_ACCESS_LOAD;
   }

   nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
   if (loads_for_store(intr))
      return GPU_AV_ACCESS_STORE;
   if (nir_gpu_av_image_access(intr))
      return nir_gpu_av_image_access(intr);

   switch (intr->intrinsic) {
   case nir_intrinsic_gpu_av_marker:
      return nir_intrinsic_base(intr) == NIR_GPU_AV_COMPONENT_STORE  ? GPU_AV_ACCESS_STORE
             : nir_intrinsic_base(intr) == NIR_GPU_AV_COMPONENT_LOAD ? GPU_AV_ACCESS_LOAD
                                                                     : GPU_AV_ACCESS_NONE;
   case nir_intrinsic_atomic_counter_read_deref:
      return GPU_AV_ACCESS_LOAD;
   default:
      break;
   }

   nir_deref_instr *deref = source_count(instr) ? nir_src_as_deref(intr->src[0]) : NULL;
   return deref && glsl_type_is_atomic_uint(deref->type) ? GPU_AV_ACCESS_ATOMIC
                                                         : nir_gpu_av_deref_access(intr);
}

static bool
is_variable_pointer(nir_deref_instr *deref)
{
   while (deref && deref->deref_type != nir_deref_type_var &&
          deref->deref_type != nir_deref_type_ptr_as_array)
      deref = nir_deref_instr_parent(deref);
   return !deref || deref->deref_type != nir_deref_type_var;
}

/* The only markers that nir_gpu_av_mark() is given are those of the front ends. */
static bool
is_component_marker(nir_instr *instr)
{
   return nir_gpu_av_as_intrinsic(instr, nir_intrinsic_gpu_av_marker);
}

/* The parts of a composite, and the load and store that replace a vector's
 * component, are one instruction to the application: the first speaks for all.
 */
static void
cover_later_parts(const struct nir_gpu_av_pass *pass, nir_intrinsic_instr *intr,
                  const struct levels *levels)
{
   const uint32_t spirv_offset = nir_gpu_av_spirv_offset(&intr->instr);
   const bool is_component = is_component_marker(&intr->instr) || loads_for_store(intr);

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
add_marker(struct nir_gpu_av_pass *pass, nir_instr *instr, bool is_resource,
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
      .facts = { .kind = GPU_AV_SITE_ARRAY,
                 .access = access_of(instr),
                 .rule = is_resource ? GPU_AV_RULE_DESCRIPTOR_INDEX : GPU_AV_RULE_NONE },
      .text = nir_gpu_av_deref_name(pass->mem_ctx, levels->array, NULL),
   };
   return nir_gpu_av_add_marker(pass, instr, site, nir_vec(b, indices, count),
                                nir_vec(b, lengths, count));
}

static void
mark_variable(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *intr, nir_deref_instr *deref)
{
   /* Nothing tells which array such a pointer is in. */
   if (access_of(&intr->instr) && nir_deref_mode_is(deref, nir_var_mem_shared) &&
       is_variable_pointer(deref))
      pass->stats->unchecked++;

   const struct levels levels =
      find_levels(pass, deref, is_component_marker(&intr->instr) ? intr->src[1].ssa : NULL);
   if (!levels.count)
      return;

   if (!intr->instr.pass_flags) {
      if (!add_marker(pass, &intr->instr, false, &levels))
         return;
      cover_later_parts(pass, intr, &levels);
   }

   /* The optimizer turns a load at a bad constant index into an undefined value.  A
    * uniform has no guard, which would keep the linker from moving it to another stage.
    */
   if (nir_gpu_av_deref_access(intr) == GPU_AV_ACCESS_LOAD &&
       !nir_deref_mode_is(deref, nir_var_uniform)) {
      for (unsigned level = 0; level < levels.count; level++)
         nir_gpu_av_guard_load(pass, intr, levels.indices[level], levels.lengths[level]);
   }
}

static void
mark(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   for (unsigned i = 0; i < source_count(instr); i++) {
      nir_deref_instr *deref = array_source(instr, i, checked_modes(pass));
      if (!deref)
         continue;

      if (!(mode_of(instr, deref) & RESOURCE_MODES)) {
         mark_variable(pass, nir_instr_as_intrinsic(instr), deref);
         continue;
      }

      /* A texture's sampler is the same resource. */
      const struct levels levels = find_levels(pass, deref, NULL);
      if (levels.count)
         add_marker(pass, instr, true, &levels);
      return;
   }
}

nir_def *
nir_gpu_av_index_is_bad(struct nir_gpu_av_pass *pass, nir_scalar index, uint32_t length)
{
   if (nir_gpu_av_is_below(pass, index, length))
      return NULL;
   return nir_uge_imm(&pass->b, nir_mov_scalar(&pass->b, nir_scalar_chase_movs(index)), length);
}

void
nir_gpu_av_test_array(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *marker,
                      const struct gpu_av_site_facts *site, struct nir_gpu_av_fault *fault)
{
   nir_builder *b = &pass->b;
   fault->fatal = site->rule == GPU_AV_RULE_DESCRIPTOR_INDEX;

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

/* The linker shortens an array of packed blocks to the elements that are used, and leaves
 * their constant indices as they were.
 */
static bool
picks_packed_block(nir_deref_instr *deref)
{
   const glsl_type *type = glsl_without_array(deref->type);
   return glsl_type_is_interface(type) &&
          nir_deref_mode_is_one_of(deref, nir_var_mem_ubo | nir_var_mem_ssbo) &&
          glsl_get_ifc_packing(type) == GLSL_INTERFACE_PACKING_PACKED &&
          nir_src_is_const(deref->arr.index);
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
      length && !picks_packed_block(deref)
         ? nir_gpu_av_index_is_bad(pass, nir_get_scalar(deref->arr.index.ssa, 0), length)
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

void
nir_gpu_av_block_indices(struct nir_gpu_av_pass *pass, nir_instr *instr, nir_variable_mode modes)
{
   nir_builder *b = &pass->b;
   nir_def *skip = NULL;

   for (unsigned i = 0; i < source_count(instr); i++) {
      nir_deref_instr *deref = array_source(instr, i, modes & checked_modes(pass));
      nir_def *bad = NULL;
      nir_deref_instr *safe = deref ? clamp(pass, deref, &bad) : NULL;
      if (!bad)
         continue;

      /* A driver may read a resource before it looks at which invocations are active. */
      const bool is_resource = mode_of(instr, deref) & RESOURCE_MODES;
      const bool writes = access_of(instr) > GPU_AV_ACCESS_LOAD &&
                          !nir_gpu_av_as_intrinsic(instr, nir_intrinsic_load_deref);
      if (is_resource || !writes)
         nir_src_rewrite(source(instr, i), &safe->def);

      /* Any other load has a guard that makes its result zero. */
      if (is_resource || writes) {
         skip = bad;
      } else if (nir_deref_mode_is(deref, nir_var_uniform) && nir_instr_def(instr)) {
         b->cursor = nir_after_instr(instr);
         nir_def_rewrite_uses_after(nir_instr_def(instr),
                                    nir_gpu_av_zero_if(b, bad, nir_instr_def(instr)));
      }
   }

   if (skip)
      nir_gpu_av_skip_if(b, instr, skip);
}

static void
block(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   nir_gpu_av_block_indices(pass, instr, nir_var_all & ~RESOURCE_MODES);
}

const struct nir_gpu_av_family nir_gpu_av_arrays = { .mark = mark, .block = block };
