/* SPDX-License-Identifier: MIT */

/* Makes a bad access to a buffer harmless, in the cheapest way that the driver allows. */

#include "nir_gpu_av_buffers.h"

/* The access's root, but for a descriptor that the driver can read. */
static nir_def *
blocked_root(struct nir_gpu_av_pass *pass, const struct nir_gpu_av_buffer_access *access)
{
   nir_builder *b = &pass->b;
   const struct nir_gpu_av_descriptor descriptor = nir_gpu_av_look_up_buffer(pass, access);
   if (!pass->options->driver->has_null_element || !descriptor.invalid || !access->binding_known)
      return nir_gpu_av_safe_root(pass, access, descriptor.invalid);

   nir_def *element = nir_gpu_av_null_if(b, access->binding.element, descriptor.invalid);
   return nir_gpu_av_other_descriptor(b, access->root, &access->binding, element);
}

/* Makes the access's offset count from another root.  Without one, the access goes. */
static bool
redirect(nir_builder *b, nir_intrinsic_instr *intr, nir_def *root, nir_def *offset)
{
   if (!root) {
      nir_gpu_av_skip_if(b, &intr->instr, nir_imm_true(b));
      return false;
   }

   nir_def *address = nir_vector_insert_imm(b, root, offset, OFFSET_CHANNEL(root));
   nir_src_rewrite(&intr->src[0], nir_gpu_av_redirect(b, nir_src_as_deref(intr->src[0]), address));
   return true;
}

static void
block_length_query(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *intr, nir_deref_instr *array)
{
   nir_builder *b = &pass->b;
   struct nir_gpu_av_buffer_access access;
   if (!nir_gpu_av_analyze_buffer(pass, nir_gpu_av_byte_range(array, 0, 0), &access) ||
       !nir_gpu_av_buffer_needs(pass, &access))
      return;

   const struct nir_gpu_av_descriptor descriptor = nir_gpu_av_look_up_buffer(pass, &access);
   if (redirect(b, intr, nir_gpu_av_safe_root(pass, &access, descriptor.past_end),
                nir_gpu_av_wrapped_offset(b, &access)))
      nir_gpu_av_skip_if(b, &intr->instr, descriptor.invalid);
}

static bool
is_choice(const nir_src *use)
{
   const nir_instr_type type = nir_src_parent_instr(use)->type;
   return type == nir_instr_type_phi || type == nir_instr_type_alu;
}

/* A pointer forgets its binding and its indices in a select or a phi.  One that is
 * already bad goes in with an offset that no later access can get away with.
 */
static void
spoil_bad_pointer(struct nir_gpu_av_pass *pass, nir_deref_instr *deref)
{
   nir_builder *b = &pass->b;
   bool is_chosen = false;
   nir_foreach_use(use, &deref->def)
      is_chosen |= is_choice(use);

   struct nir_gpu_av_buffer_access access;
   b->cursor = nir_after_instr(&deref->instr);
   if (!is_chosen ||
       !nir_gpu_av_analyze_buffer(pass, (struct nir_gpu_av_byte_range){ deref, 0, 0 }, &access) ||
       !access.binding_known || !nir_gpu_av_buffer_needs(pass, &access))
      return;

   const struct nir_gpu_av_descriptor descriptor = nir_gpu_av_look_up_buffer(pass, &access);
   nir_def *bad = descriptor.invalid;
   if (!access.excuse)
      bad =
         nir_ior(b, bad, nir_gpu_av_exceeds_range(pass, &access, nir_imm_int(b, (int)UINT32_MAX)));

   nir_def *offset = nir_bcsel(b, bad, nir_imm_int(b, (int)GPU_AV_SPOILED_OFFSET),
                               nir_gpu_av_wrapped_offset(b, &access));
   nir_def *pointer =
      nir_vector_insert_imm(b, nir_gpu_av_safe_root(pass, &access, descriptor.invalid), offset,
                            OFFSET_CHANNEL(access.root));

   nir_foreach_use_safe(use, &deref->def) {
      if (is_choice(use))
         nir_src_rewrite(use, pointer);
   }
}

/* An index that takes an access to about the driver's blocked offset, or 0 if there is none. */
static uint32_t
far_index(const struct nir_gpu_av_pass *pass, const struct nir_gpu_av_buffer_access *access)
{
   if (!pass->options->driver->checks_ranges || access->offset.term_count != 1 ||
       !nir_gpu_av_offset_is_plain(access) || access->offset.constant > INT32_MAX ||
       access->offset.terms[0].stride > UINT16_MAX)
      return 0;
   return (pass->options->driver->blocked_offset - access->offset.constant) /
          access->offset.terms[0].stride;
}

/* Hardware that knows a range to the byte blocks a scalar, if its offset cannot wrap into it. */
static bool
is_blocked_by_range(const struct nir_gpu_av_pass *pass, nir_intrinsic_instr *intr,
                    const struct nir_gpu_av_buffer_access *access)
{
   return pass->options->driver->exact_storage_ranges && !access->is_uniform &&
          access->size == sizeof(uint32_t) &&
          glsl_type_is_scalar(nir_src_as_deref(intr->src[0])->type) &&
          nir_gpu_av_deref_access(intr) != GPU_AV_ACCESS_ATOMIC &&
          (access->offset.term_count ? far_index(pass, access)
                                     : nir_gpu_av_offset_is_plain(access));
}

/* Whether a descriptor that is cut to a multiple of the access's size has all of it or none. */
static bool
is_blocked_by_clip(const struct nir_gpu_av_pass *pass, nir_intrinsic_instr *intr,
                   const struct nir_gpu_av_buffer_access *access)
{
   const struct nir_gpu_av_driver *driver = pass->options->driver;
   const uint32_t strides = access->offset.term_count ? access->offset.terms[0].stride : 0;

   return driver->has_null_element && driver->checks_ranges &&
          nir_gpu_av_buffer_has_shadow(pass, access) && nir_def_is_const(access->binding.element) &&
          access->size >= sizeof(uint32_t) && util_is_power_of_two_nonzero(access->size) &&
          (access->offset.constant | strides) % access->size == 0 &&
          nir_gpu_av_deref_access(intr) != GPU_AV_ACCESS_ATOMIC &&
          (access->offset.term_count ? far_index(pass, access)
                                     : nir_gpu_av_offset_is_plain(access));
}

/* In front of any loop, so that a driver can load the descriptor there. */
static nir_def *
clipped_root(struct nir_gpu_av_pass *pass, const struct nir_gpu_av_buffer_access *access)
{
   const bool hoists =
      nir_gpu_av_enclosing_loop(&nir_cursor_current_block(pass->b.cursor)->cf_node);
   nir_builder *b = hoists ? &pass->entry : &pass->b;

   nir_def *range =
      nir_gpu_av_allowed_range(pass, b, nir_gpu_av_look_up_buffer(pass, access).usable_size);
   nir_def *element = nir_gpu_av_clip(b, nir_gpu_av_reuse(b, access->binding.element),
                                      nir_iand_imm(b, range, -(int64_t)access->size));
   return nir_gpu_av_other_descriptor(b, access->root, &access->binding, element);
}

static nir_def *
capped_offset(struct nir_gpu_av_pass *pass, struct nir_gpu_av_buffer_access access)
{
   const uint32_t far = far_index(pass, &access);
   if (far && !nir_gpu_av_is_below(pass, nir_get_scalar(access.offset.terms[0].index, 0), far))
      access.offset.terms[0].index = nir_umin_imm(&pass->b, access.offset.terms[0].index, far);
   return nir_gpu_av_wrapped_offset(&pass->b, &access);
}

static nir_def *
blocked_offset_if(struct nir_gpu_av_pass *pass, struct nir_gpu_av_buffer_access access,
                  nir_def *bad)
{
   nir_builder *b = &pass->b;
   const uint32_t far = far_index(pass, &access);
   if (!far) {
      return nir_bcsel(b, bad, nir_imm_int(b, (int)pass->options->driver->blocked_offset),
                       nir_gpu_av_wrapped_offset(b, &access));
   }

   /* A compiler that sees the stride still knows the alignment, and can load a vector at once. */
   access.offset.terms[0].index =
      nir_bcsel(b, bad, nir_imm_int(b, (int)far), access.offset.terms[0].index);
   return nir_gpu_av_wrapped_offset(b, &access);
}

void
nir_gpu_av_block_buffer(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   if (instr->type == nir_instr_type_deref &&
       nir_deref_mode_is(nir_instr_as_deref(instr), nir_var_mem_ssbo))
      spoil_bad_pointer(pass, nir_instr_as_deref(instr));

   nir_deref_instr *array = nir_gpu_av_as_length_query(instr);
   if (array)
      block_length_query(pass, nir_instr_as_intrinsic(instr), array);

   nir_builder *b = &pass->b;
   nir_intrinsic_instr *intr = nir_gpu_av_as_access(instr, BUFFER_MODES);
   struct nir_gpu_av_buffer_access access;
   if (!intr || !nir_gpu_av_analyze_buffer(pass, nir_gpu_av_bytes_of_access(intr), &access) ||
       (!nir_gpu_av_buffer_needs(pass, &access) && !nir_gpu_av_tests_buffer_range(pass, &access)))
      return;

   /* The part of a composite that is left is blocked by the verdict on all of it. */
   nir_def *bad = nir_gpu_av_tested(pass, intr);
   const bool is_whole = !bad || pass->tested.bytes.size == access.size;
   if (!bad)
      bad = nir_gpu_av_must_block(pass, &access);
   if (!bad)
      return;

   const struct nir_gpu_av_driver *driver = pass->options->driver;
   if (is_whole && is_blocked_by_range(pass, intr, &access)) {
      redirect(b, intr, access.root, capped_offset(pass, access));
      return;
   }

   const bool blocks_range = nir_gpu_av_tests_buffer_range(pass, &access) && !access.excuse;
   if (blocks_range && is_whole && is_blocked_by_clip(pass, intr, &access)) {
      redirect(b, intr, clipped_root(pass, &access), capped_offset(pass, access));
      return;
   }

   /* A null descriptor has no offset that it does not block. */
   if (!blocks_range && driver->has_null_element && driver->checks_ranges && access.binding_known) {
      redirect(b, intr, blocked_root(pass, &access), nir_gpu_av_wrapped_offset(b, &access));
      return;
   }

   /* In OpenGL every slot has a first byte, or is null.  Without a branch, loads can overlap. */
   const bool is_load = intr->intrinsic == nir_intrinsic_load_deref;
   const bool selects = nir_gpu_av_is_opengl(pass) && is_load && !driver->blocked_offset;

   /* A constant offset lets loads merge, or become operands. */
   const bool keeps_offset = driver->checks_ranges && is_load && !access.offset.term_count;

   nir_def *offset = (driver->blocked_offset || selects) && !keeps_offset
                        ? blocked_offset_if(pass, access, bad)
                        : nir_gpu_av_wrapped_offset(b, &access);
   if (!redirect(b, intr, blocked_root(pass, &access), offset))
      return;

   const bool is_atomic = nir_gpu_av_deref_access(intr) == GPU_AV_ACCESS_ATOMIC;
   if (selects || keeps_offset || (driver->checks_ranges && is_atomic)) {
      b->cursor = nir_after_instr(instr);
      nir_def_rewrite_uses_after(&intr->def, nir_gpu_av_zero_if(b, bad, &intr->def));
   } else if (!driver->blocked_offset) {
      nir_gpu_av_skip_if(b, instr, bad);
   }
}
