/* SPDX-License-Identifier: MIT */

/* Where an access to a buffer goes, and whether it may.  The test compares indices and not offsets,
 * since an offset can wrap into the range.
 */

#include "nir_gpu_av_buffers.h"

static enum gpu_av_excuse
find_excuse(const struct nir_gpu_av_options *options, const struct nir_gpu_av_buffer_access *access,
            bool is_matrix)
{
   if (!access->is_uniform)
      return is_matrix ? options->excuses.matrices : options->excuses.storage_buffers;

   const bool is_inline =
      access->binding_known && options->is_inline_block &&
      options->is_inline_block(access->binding.set, access->binding.binding, options->data);
   return is_inline ? options->excuses.inline_blocks : options->excuses.uniform_buffers;
}

bool
nir_gpu_av_buffer_has_shadow(const struct nir_gpu_av_pass *pass,
                             const struct nir_gpu_av_buffer_access *access)
{
   return access->binding_known &&
          (!pass->options->opaque_descriptors || access->is_uniform || nir_gpu_av_is_opengl(pass));
}

bool
nir_gpu_av_analyze_buffer(struct nir_gpu_av_pass *pass, struct nir_gpu_av_byte_range bytes,
                          struct nir_gpu_av_buffer_access *access)
{
   *access = (struct nir_gpu_av_buffer_access){
      .is_uniform = nir_deref_mode_is(bytes.anchor, nir_var_mem_ubo),
      .size = bytes.size,
   };

   if (!nir_gpu_av_split_deref(bytes.anchor, &access->offset))
      return false;
   access->offset.constant += bytes.offset;

   const nir_deref_instr *deref = access->offset.root;
   if (deref->deref_type != nir_deref_type_cast ||
       (OFFSET_CHANNEL(&deref->def) != INDEX_WORDS && OFFSET_CHANNEL(&deref->def) != ADDRESS_WORDS))
      return false;

   access->root = deref->parent.ssa;
   access->binding_known = nir_gpu_av_chase_descriptor(&pass->b, access->root, &access->binding);
   access->excuse = find_excuse(pass->options, access, bytes.is_matrix);

   /* Without a shadow, the range can only be asked of an index. */
   return OFFSET_CHANNEL(access->root) == INDEX_WORDS || nir_gpu_av_buffer_has_shadow(pass, access);
}

bool
nir_gpu_av_tests_buffer_range(const struct nir_gpu_av_pass *pass,
                              const struct nir_gpu_av_buffer_access *access)
{
   return access->size && nir_gpu_av_tests_bounds(pass, GPU_AV_BUFFER_BOUNDS, access->excuse) &&
          (nir_gpu_av_buffer_has_shadow(pass, access) || !access->is_uniform);
}

uint32_t
nir_gpu_av_buffer_needs(const struct nir_gpu_av_pass *pass,
                        const struct nir_gpu_av_buffer_access *access)
{
   const uint32_t type =
      access->is_uniform ? GPU_AV_DESC_UNIFORM_BUFFER : GPU_AV_DESC_STORAGE_BUFFER;
   const uint32_t flags = GPU_AV_DESC_IN_ARRAY | GPU_AV_DESC_WRITTEN | GPU_AV_DESC_ALIVE | type;
   if (access->binding_known)
      return nir_gpu_av_testable(pass, flags);
   return nir_gpu_av_checks(pass, GPU_AV_BUFFER_BOUNDS) && !pass->options->heaps
             ? GPU_AV_DESC_POINTS
             : 0;
}

nir_def *
nir_gpu_av_wrapped_offset(nir_builder *b, const struct nir_gpu_av_buffer_access *access)
{
   nir_def *offset =
      access->binding_known ? NULL : nir_channel(b, access->root, OFFSET_CHANNEL(access->root));

   for (unsigned i = access->offset.term_count; i--;) {
      nir_def *term =
         nir_imul_imm(b, access->offset.terms[i].index, access->offset.terms[i].stride);
      offset = offset ? nir_iadd(b, offset, term) : term;
   }
   return offset ? nir_iadd_imm(b, offset, access->offset.constant)
                 : nir_imm_int(b, (int)access->offset.constant);
}

static nir_def *
exceeds_in_64_bits(nir_builder *b, const struct nir_gpu_av_buffer_access *access, nir_def *range)
{
   nir_def *offset = nir_imm_int64(b, access->offset.constant);
   if (!access->binding_known)
      offset = nir_iadd(b, offset,
                        nir_u2u64(b, nir_channel(b, access->root, OFFSET_CHANNEL(access->root))));

   for (unsigned i = 0; i < access->offset.term_count; i++) {
      nir_def *index = access->offset.terms[i].is_signed
                          ? nir_i2i64(b, access->offset.terms[i].index)
                          : nir_u2u64(b, access->offset.terms[i].index);
      offset = nir_iadd(b, offset, nir_imul_imm(b, index, access->offset.terms[i].stride));
   }

   return nir_ior(b, nir_ilt_imm(b, offset, 0),
                  nir_ilt(b, nir_u2u64(b, range), nir_iadd_imm(b, offset, access->size)));
}

bool
nir_gpu_av_offset_is_plain(const struct nir_gpu_av_buffer_access *access)
{
   bool plain = access->binding_known && access->offset.constant >= 0 &&
                access->offset.constant + access->size <= UINT32_MAX;
   for (unsigned i = 0; i < access->offset.term_count; i++)
      plain &= !access->offset.terms[i].is_signed;
   return plain;
}

static struct nir_gpu_av_extent
term_extent(const struct nir_gpu_av_buffer_access *access, unsigned term, nir_def *range)
{
   return (struct nir_gpu_av_extent){ access->offset.terms[term].index,
                                      access->offset.terms[term].stride, access->offset.constant,
                                      access->size, range };
}

/* It has no range if the access has several indices.  A constant offset counts as an index. */
static struct nir_gpu_av_extent
whole_extent(nir_builder *b, const struct nir_gpu_av_buffer_access *access, nir_def *range)
{
   if (!nir_gpu_av_offset_is_plain(access) || access->offset.term_count > 1)
      return (struct nir_gpu_av_extent){ 0 };
   if (access->offset.term_count)
      return term_extent(access, 0, range);
   return (struct nir_gpu_av_extent){ nir_imm_int(b, (int)access->offset.constant), 1, 0,
                                      access->size, range };
}

nir_def *
nir_gpu_av_exceeds_range(struct nir_gpu_av_pass *pass,
                         const struct nir_gpu_av_buffer_access *access, nir_def *range)
{
   nir_builder *b = &pass->b;
   if (!nir_gpu_av_offset_is_plain(access))
      return exceeds_in_64_bits(b, access, range);
   if (!access->offset.term_count)
      return nir_ult_imm(b, range, access->offset.constant + access->size);

   /* Not every driver hoists what is invariant out of a loop. */
   nir_builder before_loop = nir_builder_at(nir_after_def(range));
   const bool hoists = !nir_def_is_const(range) && nir_gpu_av_lasts(range) &&
                       nir_gpu_av_enclosing_loop(&nir_cursor_current_block(b->cursor)->cf_node);

   /* Each index, outermost first, uses up some of the room. */
   nir_def *bad = NULL, *room = range;
   for (unsigned i = access->offset.term_count; i--;) {
      const struct nir_gpu_av_extent extent = term_extent(access, i, room);
      nir_def *limit = nir_gpu_av_index_limit(hoists && !bad ? &before_loop : b, &extent);

      bad = nir_gpu_av_or(b, bad, nir_uge(b, extent.index, limit));
      room = nir_isub(b, room, nir_imul_imm(b, extent.index, extent.stride));
   }
   return bad;
}

nir_def *
nir_gpu_av_safe_root(struct nir_gpu_av_pass *pass, const struct nir_gpu_av_buffer_access *access,
                     nir_def *avoid)
{
   if (!avoid)
      return access->root;
   if (!access->binding_known)
      return nir_gpu_av_replace_null_pointer(pass, access->root, avoid);
   return nir_gpu_av_existing_descriptor(&pass->b, access->root, &access->binding, avoid);
}

struct nir_gpu_av_descriptor
nir_gpu_av_look_up_buffer(struct nir_gpu_av_pass *pass,
                          const struct nir_gpu_av_buffer_access *access)
{
   if (access->binding_known)
      return nir_gpu_av_look_up(pass, &access->binding, nir_gpu_av_buffer_needs(pass, access));
   if (!nir_gpu_av_buffer_needs(pass, access))
      return (struct nir_gpu_av_descriptor){ 0 };

   nir_def *null = nir_gpu_av_is_null_pointer(&pass->b, access->root);
   return (struct nir_gpu_av_descriptor){
      .missing = nir_imul_imm(&pass->b, nir_b2i32(&pass->b, null), GPU_AV_DESC_POINTS),
      .invalid = null,
      .past_end = null,
   };
}

nir_def *
nir_gpu_av_allowed_range(const struct nir_gpu_av_pass *pass, nir_builder *b, nir_def *range)
{
   const int granule = pass->options->driver->range_granule;
   if (!granule || !pass->options->table->asks_length)
      return range;
   return nir_iand_imm(b, nir_uadd_sat(b, range, nir_imm_int(b, granule - 1)), -granule);
}

void
nir_gpu_av_test_buffer(struct nir_gpu_av_pass *pass, const struct nir_gpu_av_buffer_access *access,
                       bool with_range, struct nir_gpu_av_fault *fault)
{
   nir_builder *b = &pass->b;
   struct nir_gpu_av_descriptor descriptor = nir_gpu_av_look_up_buffer(pass, access);

   if (with_range && !nir_gpu_av_buffer_has_shadow(pass, access)) {
      nir_def *root = nir_gpu_av_safe_root(pass, access, descriptor.past_end);
      nir_def *size = root ? nir_get_ssbo_size(b, 32, nir_trim_vector(b, root, INDEX_WORDS),
                                               .access = ACCESS_NON_UNIFORM)
                           : nir_imm_int(b, 0);
      nir_gpu_av_set_queried_size(b, &descriptor, size);
   }

   *fault = (struct nir_gpu_av_fault){
      .bad = descriptor.invalid,
      .detail = descriptor.missing,
      .values = { NULL, access->binding.element },
      .steady = !with_range && access->binding_known && nir_def_is_const(access->binding.element),
   };

   if (with_range) {
      const bool is_at_entry =
         nir_gpu_av_buffer_has_shadow(pass, access) && nir_def_is_const(access->binding.element);
      nir_def *range =
         nir_gpu_av_allowed_range(pass, is_at_entry ? &pass->entry : b, descriptor.usable_size);
      fault->bad = nir_gpu_av_exceeds_range(pass, access, range);
      fault->extent = whole_extent(b, access, range);
      fault->values[0] = nir_gpu_av_wrapped_offset(b, access);
      fault->values[2] = descriptor.size;
   }
}

nir_def *
nir_gpu_av_must_block(struct nir_gpu_av_pass *pass, const struct nir_gpu_av_buffer_access *access)
{
   struct nir_gpu_av_fault fault;
   nir_gpu_av_test_buffer(pass, access,
                          nir_gpu_av_tests_buffer_range(pass, access) && !access->excuse, &fault);
   return fault.bad;
}

nir_def *
nir_gpu_av_buffer_is_bad(struct nir_gpu_av_pass *pass, struct nir_gpu_av_byte_range bytes)
{
   struct nir_gpu_av_buffer_access access;
   return nir_gpu_av_analyze_buffer(pass, bytes, &access) ? nir_gpu_av_must_block(pass, &access)
                                                          : NULL;
}

nir_deref_instr *
nir_gpu_av_as_length_query(nir_instr *instr)
{
   nir_intrinsic_instr *intr =
      nir_gpu_av_as_intrinsic(instr, nir_intrinsic_deref_buffer_array_length);
   return intr ? nir_src_as_deref(intr->src[0]) : NULL;
}
