/* SPDX-License-Identifier: MIT */

/* The sites of memory-race and uninit-memory.
 *
 * Their code goes with the accesses that the optimizer has left, since only those tell which
 * bytes are really touched.  So marking adds just the rows, which are found again by position.
 */

#include "compiler/nir/gpu_av/analysis/nir_gpu_av_uses.h"
#include "nir_gpu_av_contents.h"

/* How far a value is followed through moves before it counts as used. */
#define MAX_COPIES 4

static enum gpu_av_rule
race_rule(const struct nir_gpu_av_contents_access *access)
{
   return access->is_image ? GPU_AV_RULE_IMAGE_RACE : GPU_AV_RULE_BUFFER_RACE;
}

static enum gpu_av_rule
unwritten_rule(const struct nir_gpu_av_contents_access *access)
{
   return access->is_image ? GPU_AV_RULE_UNWRITTEN_IMAGE : GPU_AV_RULE_UNWRITTEN_BUFFER;
}

static struct gpu_av_site_facts
facts_of(const struct nir_gpu_av_contents_access *access, enum gpu_av_rule rule)
{
   return (struct gpu_av_site_facts){ .kind = GPU_AV_SITE_CONTENTS,
                                      .access = access->kind,
                                      .rule = rule,
                                      .spirv_offset = nir_gpu_av_spirv_offset(access->instr),
                                      .set = access->binding.set,
                                      .binding = access->binding.binding };
}

static uint64_t
row_key(const struct gpu_av_site_facts *facts)
{
   return (uint64_t)facts->spirv_offset << 32 | (uint32_t)facts->rule << 24 |
          (facts->set & 0x3f) << 18 | (facts->binding & BITFIELD_MASK(18));
}

void
nir_gpu_av_add_contents_sites(struct nir_gpu_av_pass *pass,
                              const struct nir_gpu_av_contents_access *access)
{
   const char *block = access->is_image || access->binding.set == GPU_AV_UNKNOWN_SET
                          ? NULL
                          : nir_gpu_av_binding_name(pass->b.shader, &access->binding);
   struct gpu_av_site site = { .text = nir_gpu_av_deref_name(pass->mem_ctx, access->deref, block) };

   if (nir_gpu_av_checks(pass, GPU_AV_MEMORY_RACE) && access->instr->type != nir_instr_type_tex) {
      site.facts = facts_of(access, race_rule(access));
      nir_gpu_av_add_site(pass, access->instr, site);
   }
   if (nir_gpu_av_checks(pass, GPU_AV_UNINIT_MEMORY) && access->kind != GPU_AV_ACCESS_STORE) {
      site.facts = facts_of(access, unwritten_rule(access));
      nir_gpu_av_add_site(pass, access->instr, site);
   }
}

void
nir_gpu_av_index_contents_sites(struct nir_gpu_av_contents *c)
{
   const struct gpu_av_site_table *table = c->pass->options->table;
   c->rows = _mesa_hash_table_u64_create(c->pass->mem_ctx);

   for (uintptr_t row = gpu_av_site_table_rows(table); row--;) {
      const struct gpu_av_site_facts *facts = &gpu_av_site_table_get(table, row)->facts;
      if (facts->kind == GPU_AV_SITE_CONTENTS)
         _mesa_hash_table_u64_insert(c->rows, row_key(facts), (void *)(row + 1));
   }
}

/* Returns -1 if there is none. */
static int
find_row(const struct nir_gpu_av_contents *c, const struct nir_gpu_av_contents_access *access,
         enum gpu_av_rule rule)
{
   const struct gpu_av_site_facts facts = facts_of(access, rule);
   return (int)(intptr_t)_mesa_hash_table_u64_search(c->rows, row_key(&facts)) - 1;
}

static nir_def *
hash_value(nir_builder *b, nir_def *value)
{
   if (!value)
      return nir_imm_int(b, GPU_AV_TAG_NO_VALUE);

   nir_def *sum = nir_imm_int(b, 0);
   for (unsigned i = 0; i < value->num_components; i++) {
      nir_def *component = nir_channel(b, value, i);
      if (component->bit_size == 64)
         sum = nir_iadd(b, sum, nir_unpack_64_2x32_split_y(b, component));
      component = component->bit_size == 1 ? nir_b2i32(b, component) : nir_u2u32(b, component);
      sum = nir_iadd(b, nir_imul_imm(b, sum, 5), component);
   }
   return nir_umod_imm(b, sum, GPU_AV_TAG_NO_VALUE - 2);
}

static bool
is_atomic(const struct nir_gpu_av_contents *c, const struct nir_gpu_av_contents_access *access)
{
   return c->all_atomic || access->kind == GPU_AV_ACCESS_ATOMIC ||
          (nir_intrinsic_access(nir_instr_as_intrinsic(access->instr)) &
              (ACCESS_ATOMIC | ACCESS_VOLATILE) &&
           !nir_gpu_av_is_held(nir_instr_as_intrinsic(access->instr)));
}

nir_def *
nir_gpu_av_touch_cells(struct nir_gpu_av_contents *c,
                       const struct nir_gpu_av_contents_access *access,
                       struct nir_gpu_av_touch touch, nir_def *valid, nir_def *value,
                       nir_def *first, nir_def *second)
{
   nir_builder *b = &c->pass->b;
   const int row = find_row(c, access, race_rule(access));

   touch.order = &c->order;
   touch.writes = access->kind != GPU_AV_ACCESS_LOAD;
   touch.is_image = access->is_image;
   touch.finds_races = row >= 0;
   touch.finds_unwritten = !access->is_image && nir_gpu_av_checks(c->pass, GPU_AV_UNINIT_MEMORY);
   touch.has_no_barriers = !c->has_barriers;
   touch.within_command = c->within_command;
   touch.site = gpu_av_tag_site(c->pass->options->table->key, row);

   const struct nir_gpu_av_touched touched = nir_gpu_av_begin_touch(b);
   nir_push_if(b, nir_iand(b, valid, nir_gpu_av_is_real(b)));
   {
      touch.who =
         nir_ior(b, c->who, nir_ishl_imm(b, nir_load_var(b, c->barriers), GPU_AV_TAG_BARRIERS));
      touch.who = nir_ior(b, touch.who, nir_ishl_imm(b, hash_value(b, value), GPU_AV_TAG_VALUE));
      touch.who = nir_ior_imm(b, touch.who, is_atomic(c, access) << GPU_AV_TAG_ATOMIC);
      nir_gpu_av_touch(b, &touch, &touched);
   }
   nir_pop_if(b, NULL);

   if (row >= 0) {
      nir_def *other = nir_load_var(b, touched.other);
      nir_gpu_av_site(b, nir_i2b(b, other),
                      nir_vec3(b, first, second, nir_gpu_av_other_access(b, &c->order, other)),
                      .base = row);
   }
   return nir_load_var(b, touched.unwritten);
}

/* Whether the component is more than copied from buffer to buffer, or from image to image. */
static bool
is_used(nir_def *def, unsigned component, bool is_texel, unsigned copies)
{
   nir_foreach_use_including_if(use, def) {
      nir_instr *user = nir_src_is_if(use) ? NULL : nir_src_parent_instr(use);
      if (!user)
         return true;
      if (!(nir_src_components_read(use) & BITFIELD_BIT(component)) || nir_gpu_av_is_marker(user))
         continue;

      nir_intrinsic_instr *store = nir_gpu_av_as_intrinsic(user, nir_intrinsic_store_deref);
      nir_intrinsic_instr *texel = nir_gpu_av_as_intrinsic(user, nir_intrinsic_image_deref_store);
      if (is_texel
             ? texel && use == &texel->src[3]
             : store && use == &store->src[1] && !nir_gpu_av_as_access(user, nir_var_shader_out))
         continue;

      nir_alu_instr *alu = user->type == nir_instr_type_alu ? nir_instr_as_alu(user) : NULL;
      nir_intrinsic_instr *guard = nir_gpu_av_as_intrinsic(user, nir_intrinsic_gpu_av_guard);
      if (!copies || !(guard || (alu && nir_op_is_vec_or_mov(alu->op))))
         return true;

      for (unsigned i = 0; i < nir_instr_def(user)->num_components; i++) {
         const nir_alu_src *from = alu ? &alu->src[alu->op == nir_op_mov ? 0 : i] : NULL;
         const bool takes_it =
            from ? &from->src == use && from->swizzle[alu->op == nir_op_mov ? i : 0] == component
                 : i == component;
         if (takes_it && is_used(nir_instr_def(user), i, is_texel, copies - 1))
            return true;
      }
   }
   return false;
}

void
nir_gpu_av_note_uses(struct nir_gpu_av_contents *c, nir_instr *instr)
{
   nir_def *def = nir_instr_def(instr);
   const bool is_texel =
      instr->type == nir_instr_type_tex || nir_gpu_av_image_access(nir_instr_as_intrinsic(instr));
   uintptr_t used = 0;

   for (unsigned i = 0; def && i < def->num_components; i++)
      used |= is_used(def, i, is_texel, MAX_COPIES) ? BITFIELD_BIT(i) : 0;
   if (used)
      _mesa_hash_table_insert(c->used, def, (void *)used);
}

struct nir_gpu_av_read *
nir_gpu_av_add_read(struct nir_gpu_av_contents *c, const struct nir_gpu_av_contents_access *access)
{
   nir_def *def = nir_instr_def(access->instr);
   const struct hash_entry *used = def ? _mesa_hash_table_search(c->used, def) : NULL;
   const int row = used ? find_row(c, access, unwritten_rule(access)) : -1;
   struct nir_gpu_av_read *read =
      row >= 0 ? util_dynarray_grow(&c->reads, struct nir_gpu_av_read, 1) : NULL;
   if (!read)
      return NULL;

   /* What follows a guard is the value as the shader sees it. */
   nir_foreach_use(use, def) {
      nir_intrinsic_instr *guard =
         nir_gpu_av_as_intrinsic(nir_src_parent_instr(use), nir_intrinsic_gpu_av_guard);
      if (guard && list_is_singular(&def->uses) && use == &guard->src[0]) {
         def = &guard->def;
         break;
      }
   }

   nir_builder b = nir_builder_at(nir_after_def(def));
   *read = (struct nir_gpu_av_read){ .row = row,
                                     .copy = nir_build_alu1(&b, nir_op_mov, def),
                                     .used = (uintptr_t)used->data };
   nir_def_rewrite_uses_after(def, read->copy);
   return read;
}

static void
mark_read(struct nir_gpu_av_contents *c, struct nir_gpu_av_uses *uses,
          const struct nir_gpu_av_read *read)
{
   nir_builder *b = &c->pass->b;
   nir_instr *copy = nir_def_instr(read->copy);
   uint32_t used_at_once = 0;

   for (unsigned component = 0; component < read->copy->num_components; component++) {
      struct nir_gpu_av_consumer found[NIR_GPU_AV_MAX_CONSUMERS];
      const unsigned count =
         read->masks[component] && (read->used & BITFIELD_BIT(component))
            ? nir_gpu_av_find_uses(uses, nir_get_scalar(read->copy, component), found)
            : 0;

      for (unsigned i = 0; i < count; i++) {
         if (!found[i].condition_count &&
             nir_cursor_current_block(found[i].cursor) == copy->block) {
            used_at_once |= read->masks[component];
            continue;
         }
         b->cursor = found[i].cursor;
         nir_def *bad = nir_test_mask(b, read->unwritten, read->masks[component]);
         nir_gpu_av_site(b, nir_gpu_av_if_used(b, &found[i], bad), read->values, .base = read->row);
      }
   }

   b->cursor = nir_after_instr(copy);
   if (used_at_once)
      nir_gpu_av_site(b, nir_test_mask(b, read->unwritten, used_at_once), read->values,
                      .base = read->row);
}

void
nir_gpu_av_mark_reads(struct nir_gpu_av_contents *c)
{
   if (!c->reads.size)
      return;

   struct nir_gpu_av_uses *uses = nir_gpu_av_analyze_uses(c->pass, c->pass->b.impl, false);
   util_dynarray_foreach(&c->reads, struct nir_gpu_av_read, read)
      mark_read(c, uses, read);
   ralloc_free(uses);

   util_dynarray_foreach(&c->reads, struct nir_gpu_av_read, read)
      nir_def_replace(read->copy, nir_def_as_alu(read->copy)->src[0].src.ssa);
}
