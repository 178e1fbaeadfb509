/* SPDX-License-Identifier: MIT */

/* memory-race and uninit-memory: finds each access's cells, and who makes it.
 *
 *    value = block.data[i];
 *
 * gains, in front of it,
 *
 *    if (the bytes are in the descriptor's range) touch(the descriptor's cells, offset, size);
 *
 * Invocations of one workgroup are ordered if they have passed different numbers of barriers.
 * Other ways to synchronize are not followed.  A shader that may use one is not searched for
 * the races that it could prevent.
 */

#include "nir_gpu_av_contents.h"

#define BUFFER_MODES (nir_var_mem_ssbo | nir_var_mem_global)

#define FIELD(field) nir_gpu_av_contents_field(b, contents, field)

enum found { NOT_AN_ACCESS, FOLLOWED, NOT_FOLLOWED };

static enum found
find_image_access(nir_builder *b, nir_src *source, struct nir_gpu_av_contents_access *access)
{
   access->is_image = true;
   access->deref = source ? nir_src_as_deref(*source) : NULL;
   if (!access->deref || !nir_gpu_av_chase_image(b, source, &access->binding))
      return NOT_FOLLOWED;

   /* A texel buffer's bytes count as written, and a render pass writes its attachments. */
   const enum glsl_sampler_dim dim = glsl_get_sampler_dim(access->deref->type);
   return dim == GLSL_SAMPLER_DIM_BUF || dim == GLSL_SAMPLER_DIM_SUBPASS ||
                dim == GLSL_SAMPLER_DIM_SUBPASS_MS
             ? NOT_AN_ACCESS
             : FOLLOWED;
}

static enum found
chase_access(nir_builder *b, nir_instr *instr, struct nir_gpu_av_contents_access *access)
{
   *access = (struct nir_gpu_av_contents_access){ .instr = instr, .kind = GPU_AV_ACCESS_STORE };

   if (instr->type == nir_instr_type_tex) {
      nir_tex_instr *tex = nir_instr_as_tex(instr);
      const int texture = nir_tex_instr_src_index(tex, nir_tex_src_texture_deref);
      if (nir_tex_instr_is_query(tex) || tex->op == nir_texop_samples_identical ||
          tex->op == nir_texop_fragment_mask_fetch_amd)
         return NOT_AN_ACCESS;
      access->kind = nir_tex_instr_need_sampler(tex) ? GPU_AV_ACCESS_SAMPLE : GPU_AV_ACCESS_LOAD;
      return find_image_access(b, texture < 0 ? NULL : &tex->src[texture].src, access);
   }
   if (instr->type != nir_instr_type_intrinsic)
      return NOT_AN_ACCESS;

   nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
   if (nir_gpu_av_image_access(intr)) {
      access->kind = nir_gpu_av_image_access(intr);
      return find_image_access(b, &intr->src[0], access);
   }
   if (intr->intrinsic == nir_intrinsic_cmat_store || intr->intrinsic == nir_intrinsic_copy_deref ||
       intr->intrinsic == nir_intrinsic_memcpy_deref)
      return nir_deref_mode_may_be(nir_src_as_deref(intr->src[0]), BUFFER_MODES) ? NOT_FOLLOWED
                                                                                 : NOT_AN_ACCESS;
   if (!nir_gpu_av_as_access(instr, BUFFER_MODES))
      return NOT_AN_ACCESS;

   access->kind = nir_gpu_av_deref_access(intr);
   access->deref = nir_src_as_deref(intr->src[0]);
   nir_deref_instr *root = access->deref;
   while (nir_deref_instr_parent(root))
      root = nir_deref_instr_parent(root);
   if (root->deref_type != nir_deref_type_cast)
      return NOT_FOLLOWED;

   access->binding.set = GPU_AV_UNKNOWN_SET;
   return nir_deref_mode_is(root, nir_var_mem_global) ||
                nir_gpu_av_chase_descriptor(b, root->parent.ssa, &access->binding)
             ? FOLLOWED
             : NOT_FOLLOWED;
}

/* A descriptor buffer has no place for contents. */
static enum found
find_access(struct nir_gpu_av_pass *pass, nir_instr *instr,
            struct nir_gpu_av_contents_access *access)
{
   const enum found found = chase_access(&pass->b, instr, access);
   return found == FOLLOWED && pass->options->opaque_descriptors &&
                access->binding.set != GPU_AV_UNKNOWN_SET
             ? NOT_FOLLOWED
             : found;
}

/* A pointer that is unknown now may become known, and then reads its set. */
static void
mark_entry(struct nir_gpu_av_pass *pass)
{
   if (!gpu_av_tracks_contents(pass->options->user))
      return;

   nir_foreach_variable_with_modes(var, pass->b.shader,
                                   nir_var_mem_ssbo | nir_var_image | nir_var_uniform)
      pass->options->table->sets |= BITFIELD_BIT(var->data.descriptor_set % GPU_AV_MAX_SETS);
}

static void
mark(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   struct nir_gpu_av_contents_access access;
   if (gpu_av_tracks_contents(pass->options->user) && find_access(pass, instr, &access) == FOLLOWED)
      nir_gpu_av_add_contents_sites(pass, &access);
}

/* Whether the instruction can see another invocation's write without a barrier before it. */
static bool
can_observe(nir_intrinsic_instr *intr)
{
   const enum gpu_av_access kind =
      nir_gpu_av_deref_access(intr) ? nir_gpu_av_deref_access(intr) : nir_gpu_av_image_access(intr);
   const enum gl_access_qualifier shared = ACCESS_ATOMIC | ACCESS_VOLATILE | ACCESS_COHERENT;

   return kind == GPU_AV_ACCESS_ATOMIC
             ? !nir_def_is_unused(&intr->def)
             : kind == GPU_AV_ACCESS_LOAD && nir_intrinsic_has_access(intr) &&
                  !nir_gpu_av_as_access(&intr->instr, nir_var_mem_shared) &&
                  (nir_intrinsic_access(intr) & shared);
}

/* The widest scope in which invocations may order their accesses other than by barrier(). */
static mesa_scope
scope_of_handshakes(const struct util_dynarray *instrs)
{
   mesa_scope fences = SCOPE_NONE, subgroups = SCOPE_NONE;
   bool observes = false;

   util_dynarray_foreach(instrs, nir_instr *, instr) {
      if ((*instr)->type != nir_instr_type_intrinsic)
         continue;

      nir_intrinsic_instr *intr = nir_instr_as_intrinsic(*instr);
      observes |= can_observe(intr);
      if (intr->intrinsic != nir_intrinsic_barrier)
         continue;
      if (nir_intrinsic_execution_scope(intr) == SCOPE_SUBGROUP)
         subgroups = SCOPE_SUBGROUP;
      if (nir_intrinsic_memory_modes(intr) & (BUFFER_MODES | nir_var_image))
         fences = MAX2(fences, nir_intrinsic_memory_scope(intr));
   }
   return MAX2(observes ? fences : SCOPE_NONE, subgroups);
}

/* Neighbours differ in it. */
static nir_def *
hash_id(nir_builder *b, nir_def *id, unsigned bits)
{
   nir_def *sum = nir_channel(b, id, 0);
   sum = nir_iadd(b, sum, nir_imul_imm(b, nir_channel(b, id, 1), bits > 7 ? 1237 : 11));
   sum = nir_iadd(b, sum, nir_imul_imm(b, nir_channel(b, id, 2), bits > 7 ? 4099 : 37));
   return nir_umod_imm(b, sum, BITFIELD_MASK(bits));
}

static nir_def *
identify(nir_builder *b, nir_def *id, bool tells_invocations_apart)
{
   const shader_info *info = &b->shader->info;
   const unsigned bits = GPU_AV_TAG_WORKGROUP - GPU_AV_TAG_INVOCATION;
   nir_def *size;

   if (mesa_shader_stage_uses_workgroup(info->stage))
      size = nir_imm_ivec3(b, info->workgroup_size[0], info->workgroup_size[1],
                           info->workgroup_size[2]);
   else if (info->stage == MESA_SHADER_TESS_CTRL)
      size = nir_imm_ivec3(b, 1, 64, 1);
   else
      return nir_ishl_imm(b, hash_id(b, id, 2 * bits), GPU_AV_TAG_INVOCATION);

   nir_def *who = nir_ishl_imm(b, hash_id(b, nir_udiv(b, id, size), bits), GPU_AV_TAG_WORKGROUP);
   if (!tells_invocations_apart)
      return who;
   return nir_ior(b, who,
                  nir_ishl_imm(b, hash_id(b, nir_umod(b, id, size), bits), GPU_AV_TAG_INVOCATION));
}

static void
begin(struct nir_gpu_av_contents *c, const struct util_dynarray *instrs)
{
   struct nir_gpu_av_pass *pass = c->pass;
   const shader_info *info = &pass->b.shader->info;
   nir_builder *b = &pass->entry;

   nir_gpu_av_pass_init(pass, pass->b.impl);
   c->order = nir_gpu_av_load_order(b, pass->record);
   c->page_table = nir_gpu_av_load_field(b, c->order.order, struct gpu_av_order, page_table);
   c->barriers = nir_local_variable_create(b->impl, glsl_uint_type(), "gpu_av_barriers");
   nir_store_var(b, c->barriers, nir_imm_int(b, 0), 1);

   const mesa_scope handshakes = scope_of_handshakes(instrs);
   c->within_command =
      handshakes <= (mesa_shader_stage_uses_workgroup(info->stage) ? SCOPE_WORKGROUP : SCOPE_NONE);
   if (handshakes != SCOPE_NONE && nir_gpu_av_checks(pass, GPU_AV_MEMORY_RACE))
      nir_gpu_av_note_gap(pass, GPU_AV_GAP_SYNCHRONIZING_SHADERS);

   /* An interlock orders fragments, even those of different draws. */
   c->all_atomic = info->stage == MESA_SHADER_FRAGMENT &&
                   (info->fs.pixel_interlock_ordered || info->fs.pixel_interlock_unordered ||
                    info->fs.sample_interlock_ordered || info->fs.sample_interlock_unordered);

   util_dynarray_foreach(instrs, nir_instr *, instr) {
      nir_intrinsic_instr *note = nir_gpu_av_as_note(*instr, NIR_GPU_AV_NOTE_INVOCATION);
      c->has_barriers |= nir_gpu_av_as_intrinsic(*instr, nir_intrinsic_barrier) != NULL;
      if (note) {
         pass->b.cursor = nir_after_instr(*instr);
         c->who = identify(&pass->b, note->src[0].ssa, handshakes == SCOPE_NONE);
      }
   }
}

/* Builds at the top of the function where it can, since not every driver hoists. */
static nir_builder *
builder_for(struct nir_gpu_av_pass *pass, const struct nir_gpu_av_binding *binding)
{
   return nir_def_is_const(binding->element) ? &pass->entry : &pass->b;
}

/* Where an access to a buffer is. */
struct place {
   /* The cells stand for the bytes from 0 to size. */
   nir_def *cells, *offset, *size;
   /* As a fault has it. */
   nir_def *first, *second;
};

static struct place
place_in_descriptor(struct nir_gpu_av_contents *c, const struct nir_gpu_av_contents_access *access)
{
   nir_builder *b = builder_for(c->pass, &access->binding);
   nir_def *contents = nir_gpu_av_find_contents(c->pass, b, &access->binding, c->page_table);

   /* The set may have no array, and then has no descriptor that needs one. */
   const size_t set =
      offsetof(struct gpu_av_order, dynamic_offsets) + access->binding.set * sizeof(uint64_t);
   nir_def *dynamic = FIELD(dynamic);
   nir_def *offset = nir_gpu_av_element(b, nir_gpu_av_load(b, c->order.order, set, 1, 64),
                                        nir_iadd_imm(b, dynamic, -1), sizeof(uint32_t));
   offset = nir_gpu_av_load(b, nir_bcsel(b, nir_i2b(b, dynamic), offset, c->page_table), 0, 1, 32);

   struct place place = { .second = access->binding.element };
   place.cells = nir_gpu_av_element(b, FIELD(cells), offset, GPU_AV_CELL_SCALE);
   place.size = FIELD(size);

   /* A bad dynamic offset must not lead out of the cells. */
   place.size = nir_umin(b, place.size, nir_usub_sat(b, FIELD(rest), offset));
   place.first = place.offset = nir_gpu_av_byte_offset(&c->pass->b, access->deref);
   return place;
}

static struct place
place_of_pointer(struct nir_gpu_av_contents *c, const struct nir_gpu_av_contents_access *access)
{
   nir_builder *b = &c->pass->b;
   nir_def *address = nir_gpu_av_deref_address(b, access->deref);
   nir_def *entry = nir_imm_int64(b, GPU_AV_PAGE_ROOT);

   for (unsigned i = 0; i < ARRAY_SIZE(gpu_av_page_levels); i++) {
      nir_def *index = nir_u2u32(b, nir_ushr_imm(b, address, gpu_av_page_levels[i].shift));
      index = nir_iand_imm(b, index, BITFIELD_MASK(gpu_av_page_levels[i].bits));
      nir_def *node = nir_iadd(b, c->page_table, entry);
      entry = nir_gpu_av_load(b, nir_gpu_av_element(b, node, index, sizeof(uint64_t)), 0, 1, 64);
   }

   struct place place;
   place.first = nir_unpack_64_2x32_split_x(b, address);
   place.second = nir_unpack_64_2x32_split_y(b, address);
   place.offset = nir_iand_imm(b, place.first, GPU_AV_PAGE_SIZE - 1);
   place.cells = nir_iadd(
      b, entry, nir_imul_imm(b, nir_iand_imm(b, address, -GPU_AV_PAGE_SIZE), GPU_AV_CELL_SCALE));
   place.size = nir_imul_imm(b, nir_b2i32(b, nir_i2b(b, entry)), 2 * GPU_AV_PAGE_SIZE);
   return place;
}

static void
follow_buffer(struct nir_gpu_av_contents *c, const struct nir_gpu_av_contents_access *access)
{
   nir_builder *b = &c->pass->b;
   nir_intrinsic_instr *intr = nir_instr_as_intrinsic(access->instr);
   const bool is_store = access->kind == GPU_AV_ACCESS_STORE;
   const uint32_t scalar = nir_gpu_av_scalar_size(access->deref->type);
   const uint32_t stride = MAX2(glsl_get_explicit_stride(access->deref->type), scalar);

   const struct place place = access->binding.set == GPU_AV_UNKNOWN_SET
                                 ? place_of_pointer(c, access)
                                 : place_in_descriptor(c, access);
   unsigned components = is_store ? nir_intrinsic_write_mask(intr)
                         : access->kind == GPU_AV_ACCESS_LOAD
                            ? nir_gpu_av_components_used(&intr->def)
                            : nir_component_mask(intr->def.num_components);
   uint32_t masks[NIR_MAX_VEC_COMPONENTS] = { 0 };
   nir_def *unwritten = nir_imm_int(b, 0);

   /* A run of components that touch each other at a time.  Each has bits of its own. */
   for (unsigned bit = 0; components;) {
      int first, count = 1;
      if (stride == scalar)
         u_bit_scan_consecutive_range(&components, &first, &count);
      else
         first = u_bit_scan(&components);

      struct nir_gpu_av_touch touch = { .cells = place.cells,
                                        .in_one_cell = count == 1 && scalar <= GPU_AV_CELL_SPAN };
      touch.offset = nir_iadd_imm(b, place.offset, first * stride);
      touch.size = nir_imm_int(b, (int)(count * scalar));
      nir_def *valid = nir_uge(b, nir_usub_sat(b, place.size, touch.offset), touch.size);
      nir_def *value =
         is_store ? nir_channels(b, intr->src[1].ssa, BITFIELD_RANGE(first, count)) : NULL;
      nir_def *cells =
         nir_gpu_av_touch_cells(c, access, touch, valid, value,
                                nir_iadd_imm(b, place.first, first * stride), place.second);

      /* Where a component is smaller than a cell, which cell it is in depends on the offset. */
      const unsigned each = scalar / GPU_AV_CELL_SPAN;
      if (!each)
         cells = nir_iand_imm(b, cells, 1);
      for (int i = 0; i < (each ? count : 1); i++)
         masks[first + i] = BITFIELD_MASK(MAX2(each, 1)) << (bit + i * each) % 32;
      unwritten = nir_ior(b, unwritten, nir_ishl_imm(b, cells, bit));
      bit += MAX2(each * count, 1);
   }

   struct nir_gpu_av_read *read = nir_gpu_av_add_read(c, access);
   if (read) {
      read->unwritten = nir_gpu_av_zero_if(b, c->order.has_unseen_writes, unwritten);
      read->values = nir_gpu_av_rule_values(b, place.first, place.second, NULL);
      memcpy(read->masks, masks, sizeof(masks));
   }
}

static void
expand(struct nir_gpu_av_pass *pass, const struct util_dynarray *instrs)
{
   if (!gpu_av_tracks_contents(pass->options->user))
      return;

   nir_builder *b = &pass->b;
   struct nir_gpu_av_contents c = { .pass = pass, .reads = nir_gpu_av_new_array(pass) };
   c.used = _mesa_pointer_hash_table_create(pass->mem_ctx);
   util_dynarray_foreach(instrs, nir_instr *, instr) {
      if ((*instr)->type == nir_instr_type_intrinsic || (*instr)->type == nir_instr_type_tex)
         nir_gpu_av_note_uses(&c, *instr);
   }

   nir_gpu_av_index_contents_sites(&c);
   begin(&c, instrs);

   util_dynarray_foreach(instrs, nir_instr *, instr) {
      if ((*instr)->type != nir_instr_type_intrinsic && (*instr)->type != nir_instr_type_tex)
         continue;
      if (nir_gpu_av_is_own(*instr))
         continue;

      b->cursor = nir_before_instr(*instr);
      struct nir_gpu_av_contents_access access;
      const enum found found = find_access(pass, *instr, &access);
      nir_intrinsic_instr *barrier = nir_gpu_av_as_intrinsic(*instr, nir_intrinsic_barrier);

      if (barrier && nir_intrinsic_execution_scope(barrier) >= SCOPE_WORKGROUP) {
         nir_def *passed = nir_iadd_imm(b, nir_load_var(b, c.barriers), 1);
         nir_store_var(b, c.barriers, nir_umin_imm(b, passed, GPU_AV_TAG_MANY_BARRIERS), 1);
      } else if (found == FOLLOWED && access.is_image) {
         nir_gpu_av_follow_image(&c, &access,
                                 nir_gpu_av_find_contents(pass, builder_for(pass, &access.binding),
                                                          &access.binding, c.page_table));
      } else if (found == FOLLOWED) {
         follow_buffer(&c, &access);
      } else if (found == NOT_FOLLOWED && nir_gpu_av_checks(pass, GPU_AV_UNINIT_MEMORY) &&
                 (access.kind == GPU_AV_ACCESS_STORE || access.kind == GPU_AV_ACCESS_ATOMIC)) {
         nir_gpu_av_note_gap(pass, GPU_AV_GAP_UNSEEN_WRITES);
      }
   }

   nir_progress(true, b->impl, nir_metadata_none);
   nir_gpu_av_mark_reads(&c);
}

static void
test_site(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *marker,
          const struct gpu_av_site_facts *site, struct nir_gpu_av_fault *fault)
{
   fault->bad = marker->src[0].ssa;
   for (unsigned i = 0; i < GPU_AV_FAULT_VALUES; i++)
      fault->values[i] = nir_mov_scalar(&pass->b, nir_scalar_resolved(marker->src[1].ssa, i));
}

const struct nir_gpu_av_family nir_gpu_av_contents = {
   .mark_entry = mark_entry,
   .mark = mark,
   .expand = expand,
   .test = test_site,
   .site_kind = GPU_AV_SITE_CONTENTS,
};
