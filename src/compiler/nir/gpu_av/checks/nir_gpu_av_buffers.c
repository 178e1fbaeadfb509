/* SPDX-License-Identifier: MIT */

/* buffer-bounds, and the descriptor checks for buffers.
 *
 *    value = block.data[i];
 *
 * becomes
 *
 *    bad = i >= elements that fit in the range;    an invalid descriptor has no range
 *    value = load(bad ? blocked offset : offset);
 *
 * It compares indices and not offsets, since an offset can wrap into the range.
 */

#include "nir_gpu_av_checks.h"

#define BUFFER_MODES (nir_var_mem_ubo | nir_var_mem_ssbo)

/* A pointer into a buffer is an index of two words, or an address and a range, and then an offset.
 */
#define INDEX_WORDS   2
#define ADDRESS_WORDS 3

#define OFFSET_CHANNEL(pointer) ((pointer)->num_components - 1)

/* Some bytes at an offset from a descriptor. */
struct buffer_access {
   nir_def *root;
   bool is_uniform;
   enum gpu_av_excuse excuse;

   /* Unknown for a variable pointer, whose root may also carry an offset. */
   bool binding_known;
   struct nir_gpu_av_binding binding;

   struct nir_gpu_av_sum offset;
   uint32_t size;
};

static enum gpu_av_excuse
find_excuse(const struct nir_gpu_av_options *options, const struct buffer_access *access,
            bool is_matrix)
{
   if (!access->is_uniform)
      return is_matrix ? options->excuses.matrices : options->excuses.storage_buffers;

   const bool is_inline =
      access->binding_known && options->is_inline_block &&
      options->is_inline_block(access->binding.set, access->binding.binding, options->data);
   return is_inline ? options->excuses.inline_blocks : options->excuses.uniform_buffers;
}

/* Descriptors with the same bytes share an opaque entry, so the driver's size is the more exact. */
static bool
has_shadow(const struct nir_gpu_av_pass *pass, const struct buffer_access *access)
{
   return access->binding_known &&
          (!pass->options->opaque_descriptors || access->is_uniform || nir_gpu_av_is_opengl(pass));
}

static bool
analyze(struct nir_gpu_av_pass *pass, struct nir_gpu_av_byte_range bytes,
        struct buffer_access *access)
{
   *access = (struct buffer_access){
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
   return OFFSET_CHANNEL(access->root) == INDEX_WORDS || has_shadow(pass, access);
}

/* Without a shadow only the driver knows the range, and it tells only a storage buffer's. */
static bool
tests_range(const struct nir_gpu_av_pass *pass, const struct buffer_access *access)
{
   return access->size && nir_gpu_av_tests_bounds(pass, GPU_AV_BUFFER_BOUNDS, access->excuse) &&
          (has_shadow(pass, access) || !access->is_uniform);
}

static uint32_t
needs(const struct nir_gpu_av_pass *pass, const struct buffer_access *access)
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

static nir_def *
wrapped_offset(nir_builder *b, const struct buffer_access *access)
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
exceeds_in_64_bits(nir_builder *b, const struct buffer_access *access, nir_def *range)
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

/* Finds the array that a buffer's offset is best told as an index of. */
static void
find_outermost_array(nir_deref_instr *deref, struct gpu_av_site_facts *facts)
{
   for (nir_deref_instr *parent; (parent = nir_deref_instr_parent(deref)); deref = parent) {
      if (deref->deref_type == nir_deref_type_struct) {
         facts->array_start += glsl_get_struct_field_offset(parent->type, deref->strct.index);
      } else if (deref->deref_type != nir_deref_type_array) {
         facts->array_stride = 0;
         return;
      } else if (glsl_type_is_array(parent->type) && glsl_get_explicit_stride(parent->type)) {
         facts->array_stride = glsl_get_explicit_stride(parent->type);
         facts->array_start = 0;
      }
   }
}

/* Whether the offset is a sum of parts that cannot be negative. */
static bool
is_plain(const struct buffer_access *access)
{
   bool plain = access->binding_known && access->offset.constant >= 0 &&
                access->offset.constant + access->size <= UINT32_MAX;
   for (unsigned i = 0; i < access->offset.term_count; i++)
      plain &= !access->offset.terms[i].is_signed;
   return plain;
}

static struct nir_gpu_av_extent
term_extent(const struct buffer_access *access, unsigned term, nir_def *range)
{
   return (struct nir_gpu_av_extent){ access->offset.terms[term].index,
                                      access->offset.terms[term].stride, access->offset.constant,
                                      access->size, range };
}

/* It has no range if the access has several indices.  A constant offset counts as an index. */
static struct nir_gpu_av_extent
whole_extent(nir_builder *b, const struct buffer_access *access, nir_def *range)
{
   if (!is_plain(access) || access->offset.term_count > 1)
      return (struct nir_gpu_av_extent){ 0 };
   if (access->offset.term_count)
      return term_extent(access, 0, range);
   return (struct nir_gpu_av_extent){ nir_imm_int(b, (int)access->offset.constant), 1, 0,
                                      access->size, range };
}

static nir_def *
exceeds(struct nir_gpu_av_pass *pass, const struct buffer_access *access, nir_def *range)
{
   nir_builder *b = &pass->b;
   if (!is_plain(access))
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

/* The access's root, but with element 0 where the descriptor is not to be read.  NULL if the
 * shader has no descriptor that can be.
 */
static nir_def *
safe_root(struct nir_gpu_av_pass *pass, const struct buffer_access *access, nir_def *avoid)
{
   if (!avoid)
      return access->root;
   if (!access->binding_known)
      return nir_gpu_av_replace_null_pointer(pass, access->root, avoid);
   return nir_gpu_av_existing_descriptor(&pass->b, access->root, &access->binding, avoid);
}

static struct nir_gpu_av_descriptor
look_up(struct nir_gpu_av_pass *pass, const struct buffer_access *access)
{
   if (access->binding_known)
      return nir_gpu_av_look_up(pass, &access->binding, needs(pass, access));
   if (!needs(pass, access))
      return (struct nir_gpu_av_descriptor){ 0 };

   nir_def *null = nir_gpu_av_is_null_pointer(&pass->b, access->root);
   return (struct nir_gpu_av_descriptor){
      .missing = nir_imul_imm(&pass->b, nir_b2i32(&pass->b, null), GPU_AV_DESC_POINTS),
      .invalid = null,
      .past_end = null,
   };
}

/* A shader that asks for a length may use all that the driver tells it of, in any buffer. */
static nir_def *
allowed_range(const struct nir_gpu_av_pass *pass, nir_builder *b, nir_def *range)
{
   const int granule = pass->options->driver->range_granule;
   if (!granule || !pass->options->table->asks_length)
      return range;
   return nir_iand_imm(b, nir_uadd_sat(b, range, nir_imm_int(b, granule - 1)), -granule);
}

static void
test(struct nir_gpu_av_pass *pass, const struct buffer_access *access, bool with_range,
     struct nir_gpu_av_fault *fault)
{
   nir_builder *b = &pass->b;
   struct nir_gpu_av_descriptor descriptor = look_up(pass, access);

   if (with_range && !has_shadow(pass, access)) {
      nir_def *root = safe_root(pass, access, descriptor.past_end);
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
         has_shadow(pass, access) && nir_def_is_const(access->binding.element);
      nir_def *range = allowed_range(pass, is_at_entry ? &pass->entry : b, descriptor.usable_size);
      fault->bad = exceeds(pass, access, range);
      fault->extent = whole_extent(b, access, range);
      fault->values[0] = wrapped_offset(b, access);
      fault->values[2] = descriptor.size;
   }
}

bool
nir_gpu_av_mark_buffer(struct nir_gpu_av_pass *pass, nir_instr *instr, enum gpu_av_access kind,
                       struct nir_gpu_av_byte_range bytes)
{
   struct buffer_access access;
   if (!analyze(pass, bytes, &access)) {
      pass->stats->unchecked++;
      return false;
   }

   /* A pointer that is unknown here may become known, and then reads its set. */
   if (!access.binding_known) {
      nir_foreach_variable_with_modes(var, pass->b.shader, BUFFER_MODES)
         pass->options->table->sets |= BITFIELD_BIT(var->data.descriptor_set % GPU_AV_MAX_SETS);
   }

   if (!needs(pass, &access) && !tests_range(pass, &access))
      return false;

   /* Where the instruction covers several members, they are named by what holds them. */
   nir_intrinsic_instr *note = nir_gpu_av_as_note(instr, NIR_GPU_AV_NOTE_STORAGE);
   nir_intrinsic_instr *intr = note ? note : nir_gpu_av_as_access(instr, BUFFER_MODES);
   nir_deref_instr *named = intr ? nir_src_as_deref(intr->src[0]) : bytes.anchor;
   if (intr && nir_gpu_av_bytes_of_deref(named).size < bytes.size)
      named = bytes.anchor;

   const char *block =
      access.binding_known ? nir_gpu_av_binding_name(pass->b.shader, &access.binding) : NULL;
   struct gpu_av_site site = {
      .facts = {
         .kind = GPU_AV_SITE_BUFFER,
         .access = kind,
         .excuse = access.excuse,
         .rule = access.is_uniform ? GPU_AV_RULE_UNIFORM_BOUNDS : GPU_AV_RULE_STORAGE_BOUNDS,
         .set = access.binding_known ? access.binding.set : GPU_AV_UNKNOWN_SET,
         .binding = access.binding.binding,
         .needs = needs(pass, &access),
         .offset = bytes.offset,
         .size = bytes.size,
      },
      .text = nir_gpu_av_deref_name(pass->mem_ctx, named, block),
   };
   if (access.binding_known)
      find_outermost_array(named, &site.facts);
   return nir_gpu_av_add_marker(pass, instr, site, &bytes.anchor->def, NULL);
}

/* Asking for an array's length uses the descriptor, and no bytes.  Returns the array. */
static nir_deref_instr *
as_length_query(nir_instr *instr)
{
   nir_intrinsic_instr *intr =
      nir_gpu_av_as_intrinsic(instr, nir_intrinsic_deref_buffer_array_length);
   return intr ? nir_src_as_deref(intr->src[0]) : NULL;
}

/* A note holds the place of a storage buffer's site while OpenGL's linker merges accesses.
 * A uniform block gets none, which would change what the linker can move between stages.
 */
static void
note_before_linking(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   nir_intrinsic_instr *intr = nir_gpu_av_as_access(instr, nir_var_mem_ssbo);
   if (!intr ||
       !nir_gpu_av_tests_bounds(pass, GPU_AV_BUFFER_BOUNDS, pass->options->excuses.storage_buffers))
      return;

   nir_def *facts =
      nir_imm_ivec3(&pass->b, nir_gpu_av_deref_access(intr), (int)nir_gpu_av_unused_start(intr),
                    (int)nir_gpu_av_bytes_of_access(intr).size);
   nir_gpu_av_note(&pass->b, intr->src[0].ssa, facts, .note_kind = NIR_GPU_AV_NOTE_STORAGE);
   if (intr->intrinsic == nir_intrinsic_load_deref && pass->writes_memory)
      nir_gpu_av_guard_load(pass, intr, intr->src[0].ssa, 0, 0);
}

static void
mark_part(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *intr, enum gpu_av_access access,
          uint32_t start, uint32_t end)
{
   nir_gpu_av_mark_members(pass, intr, access);
   nir_gpu_av_mark_buffer(
      pass, &intr->instr, access,
      nir_gpu_av_byte_range(nir_src_as_deref(intr->src[0]), start, end - start));
}

/* Accesses with one position may now be unrolled copies, and not the parts of a composite. */
static void
mark_after_linking(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   const uint32_t position = nir_gpu_av_spirv_offset(instr);
   nir_intrinsic_instr *note = nir_gpu_av_as_note(instr, NIR_GPU_AV_NOTE_STORAGE);
   nir_intrinsic_instr *intr = nir_gpu_av_as_access(instr, BUFFER_MODES);

   if (note) {
      uint32_t facts[3];
      for (unsigned i = 0; i < ARRAY_SIZE(facts); i++)
         facts[i] = nir_scalar_as_uint(nir_scalar_resolved(note->src[1].ssa, i));
      mark_part(pass, note, facts[0], facts[1], facts[2]);
      _mesa_hash_table_u64_insert(pass->noted, position, note);
   } else if (intr && !(nir_gpu_av_as_access(instr, nir_var_mem_ssbo) &&
                        _mesa_hash_table_u64_search(pass->noted, position))) {
      mark_part(pass, intr, nir_gpu_av_deref_access(intr), nir_gpu_av_unused_start(intr),
                nir_gpu_av_bytes_of_access(intr).size);
   }
}

static void
mark(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   if (pass->options->phase == NIR_GPU_AV_BEFORE_LINKING) {
      note_before_linking(pass, instr);
      return;
   }
   if (pass->options->phase == NIR_GPU_AV_AFTER_LINKING) {
      mark_after_linking(pass, instr);
      return;
   }

   nir_deref_instr *array = as_length_query(instr);
   if (array) {
      pass->options->table->asks_length = true;
      nir_gpu_av_mark_buffer(pass, instr, GPU_AV_ACCESS_NONE, nir_gpu_av_byte_range(array, 0, 0));
   }

   nir_intrinsic_instr *intr = nir_gpu_av_as_access(instr, BUFFER_MODES);
   if (!intr)
      return;

   struct util_dynarray parts = nir_gpu_av_new_array(pass);
   const struct nir_gpu_av_byte_range bytes = nir_gpu_av_bytes_of_instruction(intr, &parts);
   if (!bytes.anchor)
      return;

   nir_gpu_av_mark_members(pass, intr, nir_gpu_av_deref_access(intr));
   if (nir_gpu_av_mark_buffer(pass, instr, nir_gpu_av_deref_access(intr), bytes))
      nir_gpu_av_keep_apart(pass, &parts, bytes.size);
}

static void
test_site(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *marker,
          const struct gpu_av_site_facts *site, struct nir_gpu_av_fault *fault)
{
   const struct nir_gpu_av_byte_range bytes =
      nir_gpu_av_byte_range(nir_src_as_deref(marker->src[0]), site->offset, site->size);

   struct buffer_access access;
   if (!analyze(pass, bytes, &access)) {
      pass->stats->unchecked++;
      return;
   }

   access.excuse = site->excuse;
   test(pass, &access, tests_range(pass, &access), fault);

   fault->foreseen = pass->options->note_extent && fault->extent.range &&
                     !access.offset.term_count && nir_def_is_const(access.binding.element);
   if (fault->foreseen) {
      pass->options->note_extent(access.binding.set,
                                 nir_src_as_uint(nir_src_for_ssa(access.binding.element)),
                                 access.offset.constant + access.size, pass->options->data);
   }

   /* What robustness makes legal is not blocked. */
   if (!site->excuse) {
      pass->tested.bytes = bytes;
      pass->tested.bad = fault->bad;
   }
}

static nir_def *
is_bad(struct nir_gpu_av_pass *pass, const struct buffer_access *access)
{
   struct nir_gpu_av_fault fault;
   test(pass, access, tests_range(pass, access) && !access->excuse, &fault);
   return fault.bad;
}

nir_def *
nir_gpu_av_buffer_is_bad(struct nir_gpu_av_pass *pass, struct nir_gpu_av_byte_range bytes)
{
   struct buffer_access access;
   return analyze(pass, bytes, &access) ? is_bad(pass, &access) : NULL;
}

/* The access's root, but for a descriptor that the driver can read. */
static nir_def *
blocked_root(struct nir_gpu_av_pass *pass, const struct buffer_access *access)
{
   nir_builder *b = &pass->b;
   const struct nir_gpu_av_descriptor descriptor = look_up(pass, access);
   if (!pass->options->driver->has_null_element || !descriptor.invalid || !access->binding_known)
      return safe_root(pass, access, descriptor.invalid);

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
   struct buffer_access access;
   if (!analyze(pass, nir_gpu_av_byte_range(array, 0, 0), &access) || !needs(pass, &access))
      return;

   const struct nir_gpu_av_descriptor descriptor = look_up(pass, &access);
   if (redirect(b, intr, safe_root(pass, &access, descriptor.past_end), wrapped_offset(b, &access)))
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

   struct buffer_access access;
   b->cursor = nir_after_instr(&deref->instr);
   if (!is_chosen || !analyze(pass, (struct nir_gpu_av_byte_range){ deref, 0, 0 }, &access) ||
       !access.binding_known || !needs(pass, &access))
      return;

   const struct nir_gpu_av_descriptor descriptor = look_up(pass, &access);
   nir_def *bad = descriptor.invalid;
   if (!access.excuse)
      bad = nir_ior(b, bad, exceeds(pass, &access, nir_imm_int(b, (int)UINT32_MAX)));

   nir_def *offset =
      nir_bcsel(b, bad, nir_imm_int(b, (int)GPU_AV_SPOILED_OFFSET), wrapped_offset(b, &access));
   nir_def *pointer = nir_vector_insert_imm(b, safe_root(pass, &access, descriptor.invalid), offset,
                                            OFFSET_CHANNEL(access.root));

   nir_foreach_use_safe(use, &deref->def) {
      if (is_choice(use))
         nir_src_rewrite(use, pointer);
   }
}

/* An index that takes an access to about the driver's blocked offset, or 0 if there is none. */
static uint32_t
far_index(const struct nir_gpu_av_pass *pass, const struct buffer_access *access)
{
   if (!pass->options->driver->checks_ranges || access->offset.term_count != 1 ||
       !is_plain(access) || access->offset.constant > INT32_MAX ||
       access->offset.terms[0].stride > UINT16_MAX)
      return 0;
   return (pass->options->driver->blocked_offset - access->offset.constant) /
          access->offset.terms[0].stride;
}

/* Hardware that knows a range to the byte blocks a scalar, if its offset cannot wrap into it. */
static bool
is_blocked_by_range(const struct nir_gpu_av_pass *pass, nir_intrinsic_instr *intr,
                    const struct buffer_access *access)
{
   return pass->options->driver->exact_storage_ranges && !access->is_uniform &&
          access->size == sizeof(uint32_t) &&
          glsl_type_is_scalar(nir_src_as_deref(intr->src[0])->type) &&
          nir_gpu_av_deref_access(intr) != GPU_AV_ACCESS_ATOMIC &&
          (access->offset.term_count ? far_index(pass, access) : is_plain(access));
}

/* Whether a descriptor that is cut to a multiple of the access's size has all of it or none. */
static bool
is_blocked_by_clip(const struct nir_gpu_av_pass *pass, nir_intrinsic_instr *intr,
                   const struct buffer_access *access)
{
   const struct nir_gpu_av_driver *driver = pass->options->driver;
   const uint32_t strides = access->offset.term_count ? access->offset.terms[0].stride : 0;

   return driver->has_null_element && driver->checks_ranges && has_shadow(pass, access) &&
          nir_def_is_const(access->binding.element) && access->size >= sizeof(uint32_t) &&
          util_is_power_of_two_nonzero(access->size) &&
          (access->offset.constant | strides) % access->size == 0 &&
          nir_gpu_av_deref_access(intr) != GPU_AV_ACCESS_ATOMIC &&
          (access->offset.term_count ? far_index(pass, access) : is_plain(access));
}

/* In front of any loop, so that a driver can load the descriptor there. */
static nir_def *
clipped_root(struct nir_gpu_av_pass *pass, const struct buffer_access *access)
{
   const bool hoists =
      nir_gpu_av_enclosing_loop(&nir_cursor_current_block(pass->b.cursor)->cf_node);
   nir_builder *b = hoists ? &pass->entry : &pass->b;

   nir_def *range = allowed_range(pass, b, look_up(pass, access).usable_size);
   nir_def *element = nir_gpu_av_clip(b, nir_gpu_av_reuse(b, access->binding.element),
                                      nir_iand_imm(b, range, -(int64_t)access->size));
   return nir_gpu_av_other_descriptor(b, access->root, &access->binding, element);
}

static nir_def *
capped_offset(struct nir_gpu_av_pass *pass, struct buffer_access access)
{
   const uint32_t far = far_index(pass, &access);
   if (far && !nir_gpu_av_is_below(pass, nir_get_scalar(access.offset.terms[0].index, 0), far))
      access.offset.terms[0].index = nir_umin_imm(&pass->b, access.offset.terms[0].index, far);
   return wrapped_offset(&pass->b, &access);
}

static nir_def *
blocked_offset_if(struct nir_gpu_av_pass *pass, struct buffer_access access, nir_def *bad)
{
   nir_builder *b = &pass->b;
   const uint32_t far = far_index(pass, &access);
   if (!far) {
      return nir_bcsel(b, bad, nir_imm_int(b, (int)pass->options->driver->blocked_offset),
                       wrapped_offset(b, &access));
   }

   /* A compiler that sees the stride still knows the alignment, and can load a vector at once. */
   access.offset.terms[0].index =
      nir_bcsel(b, bad, nir_imm_int(b, (int)far), access.offset.terms[0].index);
   return wrapped_offset(b, &access);
}

static void
block(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   if (instr->type == nir_instr_type_deref &&
       nir_deref_mode_is(nir_instr_as_deref(instr), nir_var_mem_ssbo))
      spoil_bad_pointer(pass, nir_instr_as_deref(instr));

   nir_deref_instr *array = as_length_query(instr);
   if (array)
      block_length_query(pass, nir_instr_as_intrinsic(instr), array);

   nir_builder *b = &pass->b;
   nir_intrinsic_instr *intr = nir_gpu_av_as_access(instr, BUFFER_MODES);
   struct buffer_access access;
   if (!intr || !analyze(pass, nir_gpu_av_bytes_of_access(intr), &access) ||
       (!needs(pass, &access) && !tests_range(pass, &access)))
      return;

   /* The part of a composite that is left is blocked by the verdict on all of it. */
   nir_def *bad = nir_gpu_av_tested(pass, intr);
   const bool is_whole = !bad || pass->tested.bytes.size == access.size;
   if (!bad)
      bad = is_bad(pass, &access);
   if (!bad)
      return;

   const struct nir_gpu_av_driver *driver = pass->options->driver;
   if (is_whole && is_blocked_by_range(pass, intr, &access)) {
      redirect(b, intr, access.root, capped_offset(pass, access));
      return;
   }

   const bool blocks_range = tests_range(pass, &access) && !access.excuse;
   if (blocks_range && is_whole && is_blocked_by_clip(pass, intr, &access)) {
      redirect(b, intr, clipped_root(pass, &access), capped_offset(pass, access));
      return;
   }

   /* A null descriptor has no offset that it does not block. */
   if (!blocks_range && driver->has_null_element && driver->checks_ranges && access.binding_known) {
      redirect(b, intr, blocked_root(pass, &access), wrapped_offset(b, &access));
      return;
   }

   /* In OpenGL every slot has a first byte, or is null.  Without a branch, loads can overlap. */
   const bool is_load = intr->intrinsic == nir_intrinsic_load_deref;
   const bool selects = nir_gpu_av_is_opengl(pass) && is_load && !driver->blocked_offset;

   /* A constant offset lets loads merge, or become operands. */
   const bool keeps_offset = driver->checks_ranges && is_load && !access.offset.term_count;

   nir_def *offset = (driver->blocked_offset || selects) && !keeps_offset
                        ? blocked_offset_if(pass, access, bad)
                        : wrapped_offset(b, &access);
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

const struct nir_gpu_av_family nir_gpu_av_buffers = {
   .mark = mark,
   .block = block,
   .after_linking = true,
   .before_linking_too = true,
   .test = test_site,
   .site_kind = GPU_AV_SITE_BUFFER,
};
