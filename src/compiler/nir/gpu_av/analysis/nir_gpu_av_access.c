/* SPDX-License-Identifier: MIT */

/* Says which bytes a deref access touches, and what the source calls them. */

#include "nir_deref.h"
#include "nir_gpu_av_analysis.h"

/* Larger constant offsets stay in their derefs, so that sums of byte ranges cannot wrap. */
#define MAX_RANGE_OFFSET (1u << 30)

enum gpu_av_access
nir_gpu_av_deref_access(const nir_intrinsic_instr *intr)
{
   switch (intr->intrinsic) {
   case nir_intrinsic_load_deref:
   case nir_intrinsic_interp_deref_at_centroid:
   case nir_intrinsic_interp_deref_at_offset:
   case nir_intrinsic_interp_deref_at_sample:
   case nir_intrinsic_interp_deref_at_vertex:
      return GPU_AV_ACCESS_LOAD;
   case nir_intrinsic_store_deref:
      return GPU_AV_ACCESS_STORE;
   case nir_intrinsic_deref_atomic:
   case nir_intrinsic_deref_atomic_swap:
      return GPU_AV_ACCESS_ATOMIC;
   default:
      return GPU_AV_ACCESS_NONE;
   }
}

enum gpu_av_access
nir_gpu_av_image_access(const nir_intrinsic_instr *intr)
{
   switch (intr->intrinsic) {
   case nir_intrinsic_image_deref_load:
   case nir_intrinsic_image_deref_sparse_load:
      return GPU_AV_ACCESS_LOAD;
   case nir_intrinsic_image_deref_store:
      return GPU_AV_ACCESS_STORE;
   case nir_intrinsic_image_deref_atomic:
   case nir_intrinsic_image_deref_atomic_swap:
      return GPU_AV_ACCESS_ATOMIC;
   default:
      return GPU_AV_ACCESS_NONE;
   }
}

nir_intrinsic_instr *
nir_gpu_av_as_access(nir_instr *instr, nir_variable_mode modes)
{
   if (instr->type != nir_instr_type_intrinsic)
      return NULL;

   nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
   return nir_gpu_av_deref_access(intr) &&
                nir_deref_mode_must_be(nir_src_as_deref(intr->src[0]), modes)
             ? intr
             : NULL;
}

static bool
is_name(const char *name)
{
   return name && name[0];
}

const char *
nir_gpu_av_deref_name(void *mem_ctx, nir_deref_instr *deref, const char *root_name)
{
   nir_deref_instr *parent = nir_deref_instr_parent(deref);
   if (!parent) {
      const char *name = deref->deref_type == nir_deref_type_var ? deref->var->name : root_name;
      return is_name(name) ? name : NULL;
   }

   const char *outer = nir_gpu_av_deref_name(mem_ctx, parent, root_name);
   if (deref->deref_type != nir_deref_type_struct)
      return outer;

   /* spirv_to_nir makes up names for the members of a stripped module. */
   const char *member = glsl_get_struct_elem_name(parent->type, deref->strct.index);
   if (!is_name(member) || !strcmp(member, ralloc_asprintf(mem_ctx, "field%u", deref->strct.index)))
      return outer;
   if (!outer)
      return member;

   const bool indexed = parent->deref_type == nir_deref_type_array;
   return ralloc_asprintf(mem_ctx, "%s%s.%s", outer, indexed ? "[]" : "", member);
}

nir_deref_instr *
nir_gpu_av_deref_term(nir_deref_instr *deref, struct nir_gpu_av_term *term)
{
   nir_deref_instr *parent = nir_deref_instr_parent(deref);
   *term = (struct nir_gpu_av_term){ 0 };

   /* A structure without a layout gives -1. */
   if (parent && deref->deref_type == nir_deref_type_struct) {
      term->offset = MAX2(glsl_get_struct_field_offset(parent->type, deref->strct.index), 0);
   } else if (parent && nir_deref_instr_is_arr(deref)) {
      term->index = deref->arr.index.ssa;
      /* Before linking, OpenGL's matrices have no layout to ask about. */
      if (!glsl_type_is_matrix(parent->type) || glsl_get_explicit_stride(parent->type) ||
          deref->deref_type == nir_deref_type_ptr_as_array)
         term->stride = nir_deref_instr_array_stride(deref);
      term->is_signed = deref->deref_type == nir_deref_type_ptr_as_array;
   }
   return parent;
}

bool
nir_gpu_av_split_deref(nir_deref_instr *deref, struct nir_gpu_av_sum *sum)
{
   struct nir_gpu_av_term term;
   uint64_t constant = 0;
   sum->term_count = 0;

   for (nir_deref_instr *parent; (parent = nir_gpu_av_deref_term(deref, &term)); deref = parent) {
      constant += term.offset;
      if (!term.stride)
         continue;

      const nir_src index = nir_src_for_ssa(term.index);
      if (nir_src_is_const(index))
         constant +=
            term.stride * (term.is_signed ? nir_src_as_int(index) : nir_src_as_uint(index));
      else if (sum->term_count < NIR_GPU_AV_MAX_TERMS)
         sum->terms[sum->term_count++] = term;
      else
         return false;
   }

   sum->root = deref;
   sum->constant = (int64_t)constant;
   return true;
}

struct nir_gpu_av_byte_range
nir_gpu_av_byte_range(nir_deref_instr *deref, uint32_t offset, uint32_t size)
{
   struct nir_gpu_av_term term;

   for (nir_deref_instr *parent; (parent = nir_gpu_av_deref_term(deref, &term)); deref = parent) {
      const uint64_t index = term.index && nir_def_is_const(term.index) && !term.is_signed
                                ? nir_src_as_uint(nir_src_for_ssa(term.index))
                                : MAX_RANGE_OFFSET;
      if (deref->deref_type != nir_deref_type_struct && index >= MAX_RANGE_OFFSET)
         break;

      const uint64_t end = (uint64_t)offset + term.offset + index * term.stride;
      if (end >= MAX_RANGE_OFFSET)
         break;
      offset = end;
   }
   return (struct nir_gpu_av_byte_range){ deref, offset, size };
}

uint32_t
nir_gpu_av_scalar_size(const glsl_type *type)
{
   return glsl_type_is_boolean(type) ? 4 : glsl_get_bit_size(type) / 8;
}

/* From the first component to the end of the last.  A row-major matrix's column has gaps. */
static uint32_t
vector_size(const glsl_type *type, unsigned components)
{
   const unsigned scalar = nir_gpu_av_scalar_size(type);
   const unsigned stride = MAX2(glsl_get_explicit_stride(type), scalar);
   return (MAX2(components, 1) - 1) * stride + scalar;
}

struct nir_gpu_av_byte_range
nir_gpu_av_bytes_of_deref(nir_deref_instr *deref)
{
   if (!glsl_type_is_array(deref->type))
      return nir_gpu_av_byte_range(deref, 0,
                                   vector_size(deref->type, glsl_get_vector_elements(deref->type)));

   struct nir_gpu_av_byte_range row =
      nir_gpu_av_byte_range(deref, 0, glsl_get_explicit_size(deref->type, false));
   row.is_matrix = true;
   return row;
}

nir_component_mask_t
nir_gpu_av_components_used(nir_def *def)
{
   nir_component_mask_t used = 0;
   nir_foreach_use_including_if(use, def) {
      nir_instr *user = nir_src_is_if(use) ? NULL : nir_src_parent_instr(use);
      nir_intrinsic_instr *guard =
         user ? nir_gpu_av_as_intrinsic(user, nir_intrinsic_gpu_av_guard) : NULL;
      used |= guard && use == &guard->src[0] ? nir_gpu_av_components_used(&guard->def)
              : user                         ? nir_src_components_read(use)
                                             : 1;
   }
   return used;
}

static nir_component_mask_t
used_components(nir_intrinsic_instr *intr)
{
   return intr->intrinsic == nir_intrinsic_store_deref ? nir_intrinsic_write_mask(intr)
                                                       : nir_def_components_read(&intr->def);
}

struct nir_gpu_av_byte_range
nir_gpu_av_bytes_of_access(nir_intrinsic_instr *intr)
{
   /* The optimizer may widen an access to a whole vector, of which a range holds only a part. */
   nir_deref_instr *deref = nir_src_as_deref(intr->src[0]);
   return nir_gpu_av_byte_range(deref, 0,
                                vector_size(deref->type, util_last_bit(used_components(intr))));
}

uint32_t
nir_gpu_av_unused_start(nir_intrinsic_instr *intr)
{
   const glsl_type *type = nir_src_as_deref(intr->src[0])->type;
   return vector_size(type, ffs(used_components(intr))) - vector_size(type, 1);
}

static bool
same_value(nir_def *a, nir_def *c)
{
   if (a == c)
      return true;
   if (nir_def_is_const(a) && nir_def_is_const(c) && a->num_components == 1)
      return nir_src_as_uint(nir_src_for_ssa(a)) == nir_src_as_uint(nir_src_for_ssa(c));
   if (!nir_def_is_intrinsic(a) || !nir_def_is_intrinsic(c))
      return false;

   /* Each member of a block that is loaded whole has its own copy of these. */
   nir_intrinsic_instr *x = nir_def_as_intrinsic(a), *y = nir_def_as_intrinsic(c);
   return x->intrinsic == y->intrinsic &&
          (x->intrinsic == nir_intrinsic_load_vulkan_descriptor ||
           x->intrinsic == nir_intrinsic_vulkan_resource_index) &&
          !memcmp(x->const_index, y->const_index,
                  nir_intrinsic_infos[x->intrinsic].num_indices * sizeof(x->const_index[0])) &&
          same_value(x->src[0].ssa, y->src[0].ssa);
}

static bool
same_place(nir_deref_instr *a, nir_deref_instr *c)
{
   if (a == c)
      return true;
   if (a->deref_type != c->deref_type || a->type != c->type || a->deref_type == nir_deref_type_var)
      return false;
   if (a->deref_type == nir_deref_type_struct && a->strct.index != c->strct.index)
      return false;
   if (nir_deref_instr_is_arr(a) && !same_value(a->arr.index.ssa, c->arr.index.ssa))
      return false;

   nir_deref_instr *x = nir_deref_instr_parent(a), *y = nir_deref_instr_parent(c);
   return x && y ? same_place(x, y) : same_value(a->parent.ssa, c->parent.ssa);
}

struct nir_gpu_av_byte_range
nir_gpu_av_bytes_of_instruction(nir_intrinsic_instr *intr, struct util_dynarray *parts)
{
   if (intr->instr.pass_flags)
      return (struct nir_gpu_av_byte_range){ 0 };

   nir_deref_instr *deref = nir_src_as_deref(intr->src[0]);
   struct nir_gpu_av_byte_range bytes = nir_gpu_av_bytes_of_deref(deref);
   const uint32_t spirv_offset = nir_gpu_av_spirv_offset(&intr->instr);
   util_dynarray_append(parts, intr);

   for (nir_instr *next = nir_instr_next(&intr->instr); next; next = nir_instr_next(next)) {
      /* Only these are sure to have kept the offset that spirv_to_nir gave them. */
      if (next->type != nir_instr_type_intrinsic)
         continue;
      if (!spirv_offset || nir_gpu_av_spirv_offset(next) != spirv_offset)
         break;

      nir_intrinsic_instr *other = nir_gpu_av_as_access(next, deref->modes);
      if (!other || other->intrinsic != intr->intrinsic)
         continue;

      const struct nir_gpu_av_byte_range part =
         nir_gpu_av_bytes_of_deref(nir_src_as_deref(other->src[0]));
      if (!same_place(bytes.anchor, part.anchor))
         continue;

      const uint32_t end = MAX2(bytes.offset + bytes.size, part.offset + part.size);
      bytes.offset = MIN2(bytes.offset, part.offset);
      bytes.size = end - bytes.offset;
      next->pass_flags = 1;
      util_dynarray_append(parts, other);
   }
   return bytes;
}

nir_def *
nir_gpu_av_tested(const struct nir_gpu_av_pass *pass, nir_intrinsic_instr *intr)
{
   const struct nir_gpu_av_byte_range *tested = &pass->tested.bytes;
   const struct nir_gpu_av_byte_range bytes =
      intr->intrinsic == nir_intrinsic_gpu_av_guard
         ? nir_gpu_av_bytes_of_deref(nir_src_as_deref(intr->src[1]))
         : nir_gpu_av_bytes_of_access(intr);

   /* GLSL loads a whole vector for one component.  Sites that share the load answer for the rest.
    */
   const bool is_shared_load =
      nir_gpu_av_is_opengl(pass) && intr->intrinsic == nir_intrinsic_load_deref &&
      tested->offset >= bytes.offset && tested->offset < bytes.offset + bytes.size;
   const bool covers =
      pass->tested.bad && same_place(tested->anchor, bytes.anchor) &&
      pass->tested.spirv_offset == nir_gpu_av_spirv_offset(&intr->instr) &&
      (is_shared_load || (tested->offset <= bytes.offset &&
                          tested->offset + tested->size >= bytes.offset + bytes.size));
   return covers ? pass->tested.bad : NULL;
}

nir_def *
nir_gpu_av_redirect(nir_builder *b, nir_deref_instr *deref, nir_def *address)
{
   uint32_t align = 0, align_offset = 0;
   nir_get_explicit_deref_align(deref, true, &align, &align_offset);
   return &nir_build_deref_cast_with_alignment(b, address, deref->modes, deref->type, 0, align,
                                               align_offset)
              ->def;
}

nir_def *
nir_gpu_av_deref_address(nir_builder *b, nir_deref_instr *deref)
{
   nir_deref_instr *parent = nir_deref_instr_parent(deref);
   if (!parent)
      return deref->parent.ssa;

   return nir_explicit_io_address_from_deref(b, deref, nir_gpu_av_deref_address(b, parent),
                                             nir_address_format_64bit_global);
}

nir_def *
nir_gpu_av_byte_offset(nir_builder *b, nir_deref_instr *deref)
{
   nir_def *offset = nir_imm_int(b, 0);

   struct nir_gpu_av_term term;

   for (nir_deref_instr *parent; (parent = nir_gpu_av_deref_term(deref, &term)); deref = parent) {
      unsigned align;
      if (term.index && !term.stride)
         glsl_get_natural_size_align_bytes(deref->type, &term.stride, &align);
      offset = term.index
                  ? nir_iadd(b, offset, nir_imul_imm(b, nir_i2i32(b, term.index), term.stride))
                  : nir_iadd_imm(b, offset, term.offset);
   }
   return offset;
}
