/* SPDX-License-Identifier: MIT */

/* address-bounds and address-alignment.
 *
 *    value = *p;
 *
 * becomes
 *
 *    bad = room(p) < size || p % alignment;
 *    value = *(bad ? zeros : p);
 *
 * A branch would not do: a CPU driver may run a load whose address is uniform
 * even though no invocation takes the branch.
 */

#include "nir_gpu_av_checks.h"

#define STEP GPU_AV_ADDRESS_STEP

static bool
is_enabled(const struct nir_gpu_av_pass *pass)
{
   return nir_gpu_av_checks(pass, GPU_AV_ADDRESS_BOUNDS) ||
          nir_gpu_av_checks(pass, GPU_AV_ADDRESS_ALIGNMENT);
}

static nir_def *
address_table(struct nir_gpu_av_pass *pass)
{
   return nir_gpu_av_load_field(&pass->entry, pass->record, struct gpu_av_record, address_table);
}

static nir_def *
bytes_address(nir_builder *b, struct nir_gpu_av_byte_range bytes)
{
   return nir_iadd_imm(b, nir_gpu_av_deref_address(b, bytes.anchor), bytes.offset);
}

/* The word of a node that some bits of an address's low half pick. */
static nir_def *
load_node(nir_builder *b, nir_def *table, nir_def *node, nir_def *low, unsigned shift,
          uint32_t mask)
{
   /* In halves, since the driver may have lowered 64-bit arithmetic. */
   const unsigned unit_bits = util_logbase2(GPU_AV_ADDRESS_NODE_UNIT);
   nir_def *offset = nir_iand_imm(b, nir_ushr_imm(b, low, shift - 2), mask << 2);
   nir_def *start = nir_ishl_imm(b, node, unit_bits), *high = nir_ishr_imm(b, node, 32 - unit_bits);

   if (mask << 2 < GPU_AV_ADDRESS_NODE_UNIT)
      return nir_gpu_av_load(
         b, nir_iadd(b, table, nir_pack_64_2x32_split(b, nir_ior(b, start, offset), high)), 0, 1,
         32);

   start = nir_iadd(b, table, nir_pack_64_2x32_split(b, start, high));
   return nir_gpu_av_load(b, nir_gpu_av_element(b, start, offset, 1), 0, 1, 32);
}

nir_def *
nir_gpu_av_read_room(nir_builder *b, nir_def *table, nir_def *address, nir_def *low)
{
   nir_def *high = nir_iadd_imm(b, nir_unpack_64_2x32_split_y(b, address), 1 << 15);
   nir_def *root = nir_ior(b, nir_ishl_imm(b, nir_umin_imm(b, high, GPU_AV_ADDRESS_ROOTS >> 2), 2),
                           nir_ushr_imm(b, low, 30));
   nir_def *middle = nir_gpu_av_load(
      b, nir_gpu_av_element(b, table, nir_umin_imm(b, root, GPU_AV_ADDRESS_ROOTS), sizeof(int32_t)),
      GPU_AV_ADDRESS_ROOT_OFFSET, 1, 32);
   nir_def *leaf = load_node(b, table, middle, low, 12, 0x3ffff);

   /* Whole words load faster, on CPUs and GPUs.  Bit 4 of the address picks the half. */
   nir_def *rooms = load_node(b, table, leaf, low, 5, 0x7f);
   nir_def *room = nir_iand_imm(b, nir_ushr(b, rooms, nir_iand_imm(b, low, 16)), 0xffff);
   return nir_isub(b, room, nir_iand_imm(b, low, GPU_AV_ADDRESS_GRANULE - 1));
}

nir_def *
nir_gpu_av_find_room(nir_builder *b, nir_intrinsic_instr *intr)
{
   nir_def *table = nir_mov_scalar(b, nir_scalar_resolved(intr->src[1].ssa, 1));
   nir_def *address = nir_mov_scalar(b, nir_scalar_resolved(intr->src[1].ssa, 0));
   return nir_gpu_av_read_room(b, table, address, intr->src[0].ssa);
}

/* Whether no one buffer holds size bytes, at most STEP, from the address on. */
static nir_def *
lacks_room(struct nir_gpu_av_pass *pass, nir_def *address, nir_def *size)
{
   nir_builder *b = &pass->b;
   if (pass->options->driver->native)
      return nir_ine(b, nir_gpu_av_address_fits(b, size, address), size);

   nir_def *low = nir_unpack_64_2x32_split_x(b, address);
   nir_def *room = nir_gpu_av_address_room(b, low, nir_vec2(b, address, address_table(pass)));
   return nir_ilt(b, room, size);
}

static nir_def *
is_outside(struct nir_gpu_av_pass *pass, nir_def *address, nir_def *size)
{
   nir_builder *b = &pass->b;
   const nir_src size_src = nir_src_for_ssa(size);
   if (nir_src_is_const(size_src) && nir_src_as_uint(size_src) <= STEP)
      return lacks_room(pass, address, size);

   /* The steps overlap by a byte, so that two adjacent buffers do not pass for one. */
   nir_variable *done = nir_local_variable_create(b->impl, glsl_uint_type(), "gpu_av_done");
   nir_store_var(b, done, nir_imm_int(b, 0), 1);
   nir_def *outside;

   nir_push_loop(b);
   {
      nir_def *offset = nir_load_var(b, done);
      nir_def *left = nir_isub(b, size, offset);
      outside =
         lacks_room(pass, nir_gpu_av_element(b, address, offset, 1), nir_umin_imm(b, left, STEP));
      nir_break_if(b, nir_ior(b, outside, nir_ule_imm(b, left, STEP)));
      nir_store_var(b, done, nir_iadd_imm(b, offset, STEP - 1), 1);
   }
   nir_pop_loop(b, NULL);
   return outside;
}

/* The same, given the cover of a marker.  Only where that fails are its byte ranges told apart. */
static nir_def *
is_outside_cover(struct nir_gpu_av_pass *pass, struct nir_gpu_av_cover *cover, nir_def *address,
                 nir_def *size)
{
   nir_builder *b = &pass->b;
   if (!cover->outside) {
      cover->outside = lacks_room(pass, nir_iadd_imm(b, address, (int64_t)cover->offset),
                                  nir_imm_int(b, (int)cover->size));
   }
   if (nir_src_as_uint(nir_src_for_ssa(size)) == cover->size)
      return cover->outside;
   if (pass->options->driver->native)
      return lacks_room(pass, address, nir_bcsel(b, cover->outside, size, nir_imm_int(b, 0)));

   /* Put this way round, it stays true on a CPU where no invocation takes the branch. */
   nir_def *unknown = nir_imm_false(b);
   nir_push_if(b, cover->outside)->control = nir_selection_control_dont_flatten;
   nir_def *inside = nir_inot(b, lacks_room(pass, address, size));
   nir_pop_if(b, NULL);
   return nir_iand(b, cover->outside, nir_inot(b, nir_if_phi(b, inside, unknown)));
}

/* An address with the alignment of the byte range's, less the indices that cannot change it. */
static nir_def *
aligned_like(nir_builder *b, struct nir_gpu_av_byte_range bytes, uint32_t align)
{
   nir_deref_instr *deref = bytes.anchor;
   uint32_t offset = bytes.offset;

   struct nir_gpu_av_term term;

   for (nir_deref_instr *parent;
        (parent = nir_gpu_av_deref_term(deref, &term)) && term.stride % align == 0; deref = parent)
      offset += term.offset;
   return nir_iadd_imm(b, nir_u2u32(b, nir_gpu_av_deref_address(b, deref)), offset % align);
}

/* A pointer may be stepped backwards, but an array has nothing before its start. */
static nir_def *
has_negative_index(nir_builder *b, nir_deref_instr *deref)
{
   nir_def *negative = NULL;

   for (; deref; deref = nir_deref_instr_parent(deref)) {
      if (deref->deref_type != nir_deref_type_array)
         continue;

      nir_scalar index = nir_scalar_resolved(deref->arr.index.ssa, 0);
      if (nir_scalar_is_alu(index) && nir_scalar_alu_op(index) == nir_op_i2i64)
         index = nir_scalar_chase_alu_src(index, 0);
      if (!nir_scalar_is_const(index) || nir_scalar_as_int(index) < 0)
         negative = nir_gpu_av_or(b, negative, nir_ilt_imm(b, nir_mov_scalar(b, index), 0));
   }
   return negative;
}

static void
add_fault(struct nir_gpu_av_pass *pass, struct nir_gpu_av_fault *fault, nir_def *bad,
          enum gpu_av_pointer_fault kind)
{
   nir_builder *b = &pass->b;
   if (!bad)
      return;

   nir_def *detail = fault->detail ? fault->detail : nir_imm_int(b, 0);
   if (pass->options->driver->native) {
      fault->detail = nir_gpu_av_set_bit_if(b, bad, detail, util_logbase2(kind));
      fault->bad = nir_gpu_av_or(b, fault->bad, bad);
   } else {
      fault->detail = nir_gpu_av_set_bit(b, detail, bad, .base = (int)util_logbase2(kind));
      fault->bad = fault->bad ? nir_ine_imm(b, fault->detail, 0) : bad;
   }
}

static void
test(struct nir_gpu_av_pass *pass, struct nir_gpu_av_byte_range bytes, nir_def *size,
     uint32_t align, uint32_t align_offset, struct nir_gpu_av_cover *cover,
     struct nir_gpu_av_fault *fault)
{
   nir_builder *b = &pass->b;
   nir_def *address = bytes_address(b, bytes);
   nir_def *low = nir_unpack_64_2x32_split_x(b, address);

   *fault = (struct nir_gpu_av_fault){
      .values = { low, nir_unpack_64_2x32_split_y(b, address), size },
      .fatal = true,
   };

   if (nir_gpu_av_checks(pass, GPU_AV_ADDRESS_BOUNDS)) {
      fault->merged = cover && cover->outside;
      add_fault(pass, fault,
                cover ? is_outside_cover(pass, cover, address, size)
                      : is_outside(pass, address, size),
                GPU_AV_POINTER_OUTSIDE);
      add_fault(pass, fault, has_negative_index(b, bytes.anchor), GPU_AV_POINTER_NEGATIVE_INDEX);
   }

   if (nir_gpu_av_checks(pass, GPU_AV_ADDRESS_ALIGNMENT) && align > 1) {
      add_fault(
         pass, fault,
         nir_ine_imm(b, nir_iand_imm(b, aligned_like(b, bytes, align), align - 1), align_offset),
         GPU_AV_POINTER_MISALIGNED);
   }
}

/* What the byte range's first byte is declared to have.  Any access needs its scalars' alignment.
 */
static void
get_alignment(struct nir_gpu_av_byte_range bytes, const glsl_type *type, uint32_t *align,
              uint32_t *align_offset)
{
   if (nir_get_explicit_deref_align(bytes.anchor, false, align, align_offset)) {
      /* glslang declares a whole vector's alignment for a row-major matrix's column. */
      if (glsl_type_is_vector(type) && glsl_get_explicit_stride(type))
         *align = MIN2(*align, glsl_get_bit_size(type) / 8);

      *align_offset = (*align_offset + bytes.offset) & (*align - 1);
   } else {
      *align = glsl_get_bit_size(glsl_without_array(type)) / 8;
      *align_offset = 0;
   }
}

static void
mark(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   nir_intrinsic_instr *intr = nir_gpu_av_as_access(instr, nir_var_mem_global);
   if (!intr || !is_enabled(pass))
      return;

   nir_deref_instr *deref = nir_src_as_deref(intr->src[0]);
   struct util_dynarray parts = nir_gpu_av_new_array(pass);
   const struct nir_gpu_av_byte_range bytes = nir_gpu_av_bytes_of_instruction(intr, &parts);
   if (!bytes.anchor)
      return;

   nir_gpu_av_mark_members(pass, intr, nir_gpu_av_deref_access(intr));

   const bool is_whole = nir_gpu_av_bytes_of_deref(deref).size == bytes.size;
   struct gpu_av_site site = {
      .facts = {
         .kind = GPU_AV_SITE_POINTER,
         .access = nir_gpu_av_deref_access(intr),
         .rule = GPU_AV_RULE_ADDRESS_ALIGNMENT,
         .offset = bytes.offset,
         .size = bytes.size,
      },
      .text = nir_gpu_av_deref_name(pass->mem_ctx, is_whole ? deref : bytes.anchor, NULL),
   };
   get_alignment(bytes, deref->type, &site.facts.align, &site.facts.align_offset);

   if (nir_gpu_av_add_marker(pass, instr, site, &bytes.anchor->def,
                             nir_imm_int(&pass->b, (int)bytes.size)))
      nir_gpu_av_keep_apart(pass, &parts, bytes.size);
}

static void
test_site(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *marker,
          const struct gpu_av_site_facts *site, struct nir_gpu_av_fault *fault)
{
   const struct nir_gpu_av_byte_range bytes =
      nir_gpu_av_byte_range(nir_src_as_deref(marker->src[0]), site->offset, site->size);
   const struct hash_entry *cover = _mesa_hash_table_search(pass->covers, marker);

   test(pass, bytes, marker->src[1].ssa, site->align, site->align_offset,
        cover ? cover->data : NULL, fault);
   pass->tested.bytes = bytes;
   pass->tested.bad = fault->bad;
}

static nir_def *
is_bad(struct nir_gpu_av_pass *pass, struct nir_gpu_av_byte_range bytes, const glsl_type *type)
{
   uint32_t align = 1, align_offset = 0;
   if (type)
      get_alignment(bytes, type, &align, &align_offset);

   struct nir_gpu_av_fault fault;
   test(pass, bytes, nir_imm_int(&pass->b, (int)bytes.size), align, align_offset, NULL, &fault);
   return fault.bad;
}

nir_def *
nir_gpu_av_pointer_is_bad(struct nir_gpu_av_pass *pass, struct nir_gpu_av_byte_range bytes)
{
   return is_bad(pass, bytes, NULL);
}

static void
block(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   nir_builder *b = &pass->b;
   nir_intrinsic_instr *intr = nir_gpu_av_as_access(instr, nir_var_mem_global);
   if (!intr || !is_enabled(pass))
      return;

   nir_deref_instr *deref = nir_src_as_deref(intr->src[0]);
   const struct nir_gpu_av_byte_range bytes = nir_gpu_av_bytes_of_access(intr);
   nir_def *bad = nir_gpu_av_tested(pass, intr);
   if (!bad)
      bad = is_bad(pass, bytes, deref->type);
   if (!bad)
      return;

   const bool is_load = intr->intrinsic == nir_intrinsic_load_deref;
   if (!is_load && bytes.size > GPU_AV_ADDRESS_SINK_SIZE) {
      nir_gpu_av_skip_if(b, instr, bad);
      return;
   }

   nir_def *harmless =
      nir_iadd_imm(b, address_table(pass), is_load ? 0 : GPU_AV_ADDRESS_SINK_OFFSET);
   nir_def *address = nir_bcsel(b, bad, harmless, bytes_address(b, bytes));
   nir_src_rewrite(&intr->src[0], nir_gpu_av_redirect(b, deref, address));

   if (nir_gpu_av_deref_access(intr) == GPU_AV_ACCESS_ATOMIC) {
      b->cursor = nir_after_instr(instr);
      nir_def_rewrite_uses_after(&intr->def, nir_gpu_av_zero_if(b, bad, &intr->def));
   }
}

const struct nir_gpu_av_family nir_gpu_av_pointers = {
   .mark = mark,
   .block = block,
   .test = test_site,
   .site_kind = GPU_AV_SITE_POINTER,
};
