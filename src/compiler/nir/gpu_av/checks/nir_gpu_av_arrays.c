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

#include "nir_gpu_av_checks.h"

/* OpenGL's samplers, images and blocks. */
#define RESOURCE_MODES (nir_var_image | nir_var_mem_ubo | nir_var_mem_ssbo)

/* The indices of a deref that may be out of range, innermost first. */
struct levels {
   unsigned count;
   nir_def *indices[NIR_MAX_VEC_COMPONENTS];
   uint32_t lengths[NIR_MAX_VEC_COMPONENTS];
   /* Whether the last picks a vertex of a patch, which may have fewer than are declared. */
   bool ends_in_patch;
   /* The outermost array with such an index. */
   nir_deref_instr *array;
};

static uint32_t
declared_length(nir_deref_instr *array)
{
   return glsl_type_is_vector(array->type) ? glsl_get_vector_elements(array->type)
                                           : glsl_get_length(array->type);
}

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

   return declared_length(nir_deref_instr_parent(deref));
}

static bool
is_known_below(nir_deref_instr *deref, uint32_t length)
{
   return nir_src_is_const(deref->arr.index) && nir_src_as_uint(deref->arr.index) < length;
}

static void
add_level(struct levels *levels, nir_deref_instr *deref, uint32_t length)
{
   levels->indices[levels->count] = deref->arr.index.ssa;
   levels->lengths[levels->count++] = length;
   levels->array = nir_deref_instr_parent(deref);
}

/* Whether the deref picks a tessellation shader's input vertex, and one that a patch may lack. */
static bool
picks_patch_vertex(const struct nir_gpu_av_pass *pass, nir_instr *user, nir_deref_instr *deref)
{
   const mesa_shader_stage stage = pass->b.shader->info.stage;
   if ((stage != MESA_SHADER_TESS_CTRL && stage != MESA_SHADER_TESS_EVAL) ||
       deref->deref_type != nir_deref_type_array || !nir_deref_mode_is(deref, nir_var_shader_in))
      return false;

   const nir_deref_instr *array = nir_deref_instr_parent(deref);
   if (array->deref_type != nir_deref_type_var || !nir_is_arrayed_io(array->var, stage) ||
       is_known_below(deref, 1))
      return false;

   /* spirv_to_nir makes up the indices for a load of the whole array, which is legal. */
   return nir_gpu_av_is_opengl(pass) || !nir_src_is_const(deref->arr.index) ||
          nir_gpu_av_spirv_offset(nir_def_instr(deref->arr.index.ssa)) !=
             nir_gpu_av_spirv_offset(user);
}

static nir_def *
patch_length(nir_builder *b, uint32_t declared)
{
   return nir_umin_imm(b, nir_load_patch_vertices_in(b), declared);
}

/* component, which may be NULL, picks one of the vector that the deref is. */
static struct levels
find_levels(const struct nir_gpu_av_pass *pass, nir_instr *user, nir_deref_instr *deref,
            nir_def *component)
{
   struct levels levels = { 0 };
   if (component)
      levels = (struct levels){ 1, { component }, { declared_length(deref) }, .array = deref };

   for (; deref && levels.count < NIR_MAX_VEC_COMPONENTS; deref = nir_deref_instr_parent(deref)) {
      const uint32_t length = indexed_length(deref);
      const bool in_patch = length && picks_patch_vertex(pass, user, deref);
      if (in_patch ||
          (length && !nir_gpu_av_is_mesh_element(pass, deref) && !is_known_below(deref, length)))
         add_level(&levels, deref, length);
      levels.ends_in_patch |= in_patch;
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
   case nir_intrinsic_gpu_av_note:
      return nir_gpu_av_as_note(instr, NIR_GPU_AV_NOTE_COMPONENT_STORE)  ? GPU_AV_ACCESS_STORE
             : nir_gpu_av_as_note(instr, NIR_GPU_AV_NOTE_COMPONENT_LOAD) ? GPU_AV_ACCESS_LOAD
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

static bool
is_component_marker(nir_instr *instr)
{
   return nir_gpu_av_as_note(instr, NIR_GPU_AV_NOTE_COMPONENT_LOAD) ||
          nir_gpu_av_as_note(instr, NIR_GPU_AV_NOTE_COMPONENT_STORE);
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

      const struct levels part = find_levels(pass, next, nir_src_as_deref(other->src[0]), NULL);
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
add_marker(struct nir_gpu_av_pass *pass, nir_instr *instr, struct gpu_av_site_facts facts,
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
   if (levels->ends_in_patch)
      lengths[levels->count - 1] = patch_length(b, levels->lengths[levels->count - 1]);

   facts.kind = GPU_AV_SITE_ARRAY;
   const struct gpu_av_site site = {
      .facts = facts,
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

   const struct levels levels = find_levels(
      pass, &intr->instr, deref, is_component_marker(&intr->instr) ? intr->src[1].ssa : NULL);
   if (!levels.count)
      return;

   if (!intr->instr.pass_flags) {
      const struct gpu_av_site_facts facts = { .access = access_of(&intr->instr) };
      if (!add_marker(pass, &intr->instr, facts, &levels))
         return;
      cover_later_parts(pass, intr, &levels);
   }

   /* The optimizer turns a load at a bad constant index into an undefined value.  A
    * uniform has no guard, which would keep the linker from moving it to another stage.
    */
   if (nir_gpu_av_deref_access(intr) == GPU_AV_ACCESS_LOAD &&
       !nir_deref_mode_is(deref, nir_var_uniform)) {
      for (unsigned level = 0; level < levels.count; level++)
         nir_gpu_av_guard_load(pass, intr, levels.indices[level], levels.lengths[level], 0);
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
      const struct levels levels = find_levels(pass, instr, deref, NULL);
      const struct gpu_av_site_facts facts = { .access = access_of(instr),
                                               .rule = GPU_AV_RULE_DESCRIPTOR_INDEX };
      if (levels.count)
         add_marker(pass, instr, facts, &levels);
      return;
   }
}

/* Whether nothing follows the deref in its block.  A cast starts one. */
static bool
is_last_member(nir_deref_instr *deref)
{
   for (nir_deref_instr *parent; (parent = nir_deref_instr_parent(deref)); deref = parent) {
      if (deref->deref_type == nir_deref_type_array && declared_length(parent) != 1)
         return false;
      if (deref->deref_type == nir_deref_type_struct &&
          deref->strct.index + 1 < glsl_get_length(parent->type))
         return false;
   }
   return true;
}

void
nir_gpu_av_mark_members(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *intr,
                        enum gpu_av_access access)
{
   if (!nir_gpu_av_tests_bounds(pass, GPU_AV_ARRAY_BOUNDS, GPU_AV_EXCUSE_INSIDE_BLOCK))
      return;

   struct levels levels = { 0 };
   nir_deref_instr *deref = nir_src_as_deref(intr->src[0]), *parent;

   /* A pointer that is stepped, or cast to another type, has left its array. */
   for (; (parent = nir_deref_instr_parent(deref)) && levels.count < NIR_MAX_VEC_COMPONENTS &&
          deref->deref_type != nir_deref_type_ptr_as_array &&
          (deref->deref_type != nir_deref_type_cast || deref->type == parent->type);
        deref = parent) {
      const uint32_t length =
         deref->deref_type == nir_deref_type_array ? declared_length(parent) : 0;

      /* As in C, a last member of length 1 stands for one of any length. */
      if (length && !is_known_below(deref, length) && !(length == 1 && is_last_member(parent)))
         add_level(&levels, deref, length);
   }

   const struct gpu_av_site_facts facts = { .access = access,
                                            .excuse = GPU_AV_EXCUSE_INSIDE_BLOCK };
   if (levels.count)
      add_marker(pass, &intr->instr, facts, &levels);
}

nir_def *
nir_gpu_av_index_is_bad(struct nir_gpu_av_pass *pass, nir_scalar index, uint32_t length)
{
   if (nir_gpu_av_is_below(pass, index, length))
      return NULL;
   return nir_uge_imm(&pass->b, nir_mov_scalar(&pass->b, nir_scalar_chase_movs(index)), length);
}

static void
test_site(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *marker,
          const struct gpu_av_site_facts *site, struct nir_gpu_av_fault *fault)
{
   nir_builder *b = &pass->b;
   fault->fatal = site->rule == GPU_AV_RULE_DESCRIPTOR_INDEX;

   for (unsigned i = 0; i < marker->src[0].ssa->num_components; i++) {
      const nir_scalar index = nir_scalar_resolved(marker->src[0].ssa, i);
      const nir_scalar length = nir_scalar_resolved(marker->src[1].ssa, i);
      nir_def *bad = nir_scalar_is_const(length)
                        ? nir_gpu_av_index_is_bad(pass, index, nir_scalar_as_uint(length))
                        : nir_uge(b, nir_mov_scalar(b, index), nir_mov_scalar(b, length));
      if (!bad)
         continue;

      /* The outermost bad index is the one reported. */
      nir_def *values[] = { nir_mov_scalar(b, index), nir_mov_scalar(b, length) };
      for (unsigned v = 0; v < ARRAY_SIZE(values); v++)
         fault->values[v] = fault->bad ? nir_bcsel(b, bad, values[v], fault->values[v]) : values[v];

      fault->extent = (struct nir_gpu_av_extent){
         .index = values[0], .stride = 1, .size = 1, .range = fault->bad ? NULL : values[1]
      };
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

/* The declared vertices are all there to be read, so only the result changes. */
static void
block_patch_vertex(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   nir_builder *b = &pass->b;
   nir_intrinsic_instr *load = nir_gpu_av_as_access(instr, nir_var_shader_in);
   const struct levels levels =
      find_levels(pass, instr, load ? nir_src_as_deref(load->src[0]) : NULL, NULL);
   if (!levels.ends_in_patch)
      return;

   nir_def *bad = nir_uge(b, narrow(b, levels.indices[levels.count - 1]),
                          patch_length(b, levels.lengths[levels.count - 1]));
   b->cursor = nir_after_instr(instr);
   nir_def_rewrite_uses_after(&load->def, nir_gpu_av_zero_if(b, bad, &load->def));
   b->cursor = nir_before_instr(instr);
}

void
nir_gpu_av_block_indices(struct nir_gpu_av_pass *pass, nir_instr *instr, nir_variable_mode modes)
{
   nir_builder *b = &pass->b;
   nir_def *skip = NULL;

   if (modes & checked_modes(pass) & nir_var_shader_in)
      block_patch_vertex(pass, instr);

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

const struct nir_gpu_av_family nir_gpu_av_arrays = {
   .mark = mark,
   .block = block,
   .marks_moved_uniforms = true,
   .test = test_site,
   .site_kind = GPU_AV_SITE_ARRAY,
};
