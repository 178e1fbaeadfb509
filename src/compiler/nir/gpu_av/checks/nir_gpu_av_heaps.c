/* SPDX-License-Identifier: MIT */

/* The descriptor checks, for descriptor heaps.
 *
 *    use(heap[offset]);
 *
 * becomes
 *
 *    bad = the offset is outside the heap's user range, is misaligned, or has no such descriptor;
 *    if (!bad)
 *       use(heap[bad ? 0 : offset]);
 *
 * The driver may load a descriptor ahead of the branch.  This family comes first, so that the
 * others' tests of the access are inside it.
 */

#include "gpu_av/abi/gpu_av_opaque.h"
#include "nir_gpu_av_checks.h"

struct heap_use {
   nir_src *offset;
   enum gpu_av_heap_type heap;
   /* A descriptor's flag among GPU_AV_DESC_TYPES, or 0 for data. */
   uint32_t type;
   /* Or 0 for the words that are hashed.  A descriptor may be smaller than the device says. */
   uint32_t size;
};

#define HEAPS(field) nir_gpu_av_load_field(&pass->entry, heaps, struct gpu_av_heaps, field)

static void
try_rule(struct nir_gpu_av_pass *pass, struct nir_gpu_av_broken_rule *last, nir_def *broken,
         enum gpu_av_rule rule, nir_def *offset, nir_def *limit)
{
   if (nir_gpu_av_checks(pass, gpu_av_rules[rule].check))
      nir_gpu_av_try_rule(&pass->b, last, broken, rule, offset, limit, NULL);
}

static void
judge_descriptor(struct nir_gpu_av_pass *pass, struct nir_gpu_av_broken_rule *last, nir_def *heaps,
                 const struct heap_use *use, nir_def *is_inside)
{
   nir_builder *b = &pass->b;
   nir_def *offset = use->offset->ssa, *table = HEAPS(table), *none = nir_imm_int(b, 0);
   nir_def *judged = nir_iand(b, is_inside, nir_ine_imm(b, table, 0));
   nir_def *words = nir_gpu_av_element(b, HEAPS(bound[use->heap].address), offset, 1);
   nir_def *entry = nir_gpu_av_find_opaque(b, table, nir_bcsel(b, judged, words, heaps));
   nir_def *flags =
      nir_gpu_av_load_field(b, nir_bcsel(b, judged, entry, heaps), struct gpu_av_descriptor, flags);
   nir_def *missing = nir_bcsel(b, judged, nir_inot(b, flags), none);

   try_rule(pass, last, nir_test_mask(b, missing, use->type), GPU_AV_RULE_HEAP_TYPE, offset, none);
   try_rule(pass, last, nir_test_mask(b, missing, GPU_AV_DESC_ALIVE), GPU_AV_RULE_HEAP_DESTROYED,
            offset, none);
   try_rule(pass, last, nir_test_mask(b, missing, GPU_AV_DESC_WRITTEN), GPU_AV_RULE_HEAP_UNWRITTEN,
            offset, none);
}

/* Returns whether the use is bad, or NULL if it goes unchecked. */
static nir_def *
mark_use(struct nir_gpu_av_pass *pass, nir_instr *instr, const struct heap_use *use)
{
   nir_builder *b = &pass->b;
   const struct nir_gpu_av_options *options = pass->options;
   const bool is_sampler = use->heap == GPU_AV_SAMPLER_HEAP;
   const bool is_image = use->type & (GPU_AV_DESC_IMAGES | GPU_AV_DESC_TEXELS);
   const uint32_t alignment = is_sampler  ? options->sampler_alignment
                              : is_image  ? options->image_alignment
                              : use->type ? options->buffer_alignment
                                          : 1;

   options->table->sets |= 1;
   nir_def *heaps =
      nir_gpu_av_load(&pass->entry, pass->record, offsetof(struct gpu_av_record, sets), 1, 64);
   nir_def *is_known = nir_i2b(b, HEAPS(is_known)), *size = HEAPS(bound[use->heap].size);
   nir_def *start = HEAPS(bound[use->heap].reserved_start), *offset = use->offset->ssa;
   nir_def *end =
      nir_uadd_sat(b, offset, nir_imm_int(b, (int)(use->size ? use->size : GPU_AV_OPAQUE_UNIT)));

   nir_def *is_inside = nir_iand(b, is_known, nir_uge(b, size, end));
   nir_def *is_reserved =
      nir_iand(b, nir_ult(b, start, end), nir_ult(b, offset, HEAPS(bound[use->heap].reserved_end)));
   nir_def *is_misaligned = nir_test_mask(b, offset, alignment - 1);

   struct nir_gpu_av_broken_rule last = { 0 };
   if (use->type & (GPU_AV_DESC_BUFFERS | GPU_AV_DESC_IMAGES))
      judge_descriptor(pass, &last, heaps, use, nir_iand(b, is_inside, nir_inot(b, is_misaligned)));

   try_rule(pass, &last, is_misaligned,
            is_sampler ? GPU_AV_RULE_HEAP_SAMPLER_ALIGNMENT
            : is_image ? GPU_AV_RULE_HEAP_IMAGE_ALIGNMENT
                       : GPU_AV_RULE_HEAP_BUFFER_ALIGNMENT,
            offset, nir_imm_int(b, (int)alignment));
   try_rule(pass, &last, nir_iand(b, is_known, is_reserved),
            is_sampler ? GPU_AV_RULE_SAMPLER_HEAP_RESERVED : GPU_AV_RULE_HEAP_RESERVED, offset,
            start);
   try_rule(pass, &last, nir_ixor(b, is_known, is_inside),
            is_sampler ? GPU_AV_RULE_SAMPLER_HEAP_BOUNDS : GPU_AV_RULE_HEAP_BOUNDS, offset, size);

   /* A sample has a row for each heap. */
   const struct gpu_av_site site = { .facts = { .kind = GPU_AV_SITE_RULE, .set = use->heap } };
   if (!last.rule ||
       !nir_gpu_av_add_marker(pass, instr, site, last.rule,
                              nir_gpu_av_rule_values(b, last.values[0], last.values[1], NULL)) ||
       !nir_gpu_av_blocks(pass))
      return NULL;

   nir_def *bad = nir_ine_imm(b, last.rule, GPU_AV_RULE_NONE);
   nir_src_rewrite(use->offset, nir_gpu_av_zero_if(b, bad, offset));
   return bad;
}

static uint32_t
image_type(enum glsl_sampler_dim dim, bool is_storage)
{
   if (dim == GLSL_SAMPLER_DIM_BUF)
      return is_storage ? GPU_AV_DESC_STORAGE_TEXELS : GPU_AV_DESC_UNIFORM_TEXELS;
   if (dim == GLSL_SAMPLER_DIM_SUBPASS || dim == GLSL_SAMPLER_DIM_SUBPASS_MS)
      return GPU_AV_DESC_INPUT_ATTACHMENT;
   return is_storage ? GPU_AV_DESC_STORAGE_IMAGE : GPU_AV_DESC_SAMPLED_IMAGE;
}

static nir_def *
mark_tex(struct nir_gpu_av_pass *pass, nir_tex_instr *tex)
{
   nir_def *bad = NULL;
   for (unsigned i = 0; i < tex->num_srcs; i++) {
      struct heap_use use = { &tex->src[i].src, GPU_AV_SAMPLER_HEAP, GPU_AV_DESC_SAMPLER };
      if (tex->src[i].src_type == nir_tex_src_texture_heap_offset)
         use = (struct heap_use){ use.offset, GPU_AV_RESOURCE_HEAP,
                                  image_type(tex->sampler_dim, false) };
      else if (tex->src[i].src_type != nir_tex_src_sampler_heap_offset)
         continue;
      bad = nir_gpu_av_or(&pass->b, bad, mark_use(pass, &tex->instr, &use));
   }
   return bad;
}

/* Rebuilds the deref, at the cursor, on a root of its own. */
static nir_deref_instr *
on_root(nir_builder *b, nir_deref_instr *deref, nir_def *root)
{
   nir_deref_instr *parent = nir_deref_instr_parent(deref);
   nir_deref_instr *copy = nir_instr_as_deref(nir_instr_clone(b->shader, &deref->instr));
   copy->parent = nir_src_for_ssa(parent ? &on_root(b, parent, root)->def : root);
   nir_builder_instr_insert(b, &copy->instr);
   return copy;
}

/* Several accesses may share a descriptor, and each is a site. */
static nir_def *
mark_buffer(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *access)
{
   nir_builder *b = &pass->b;
   nir_deref_instr *deref = nir_src_as_deref(access->src[0]), *root = deref;
   while (nir_deref_instr_parent(root))
      root = nir_deref_instr_parent(root);

   nir_intrinsic_instr *load = root->deref_type == nir_deref_type_cast
                                  ? nir_gpu_av_as_intrinsic(nir_def_instr(root->parent.ssa),
                                                            nir_intrinsic_load_heap_descriptor)
                                  : NULL;
   const bool is_uniform = nir_deref_mode_is(deref, nir_var_mem_ubo);
   if (is_uniform)
      nir_gpu_av_note_gap(pass, GPU_AV_GAP_HEAP_BUFFERS);
   if (!load) {
      pass->stats->unchecked++;
      return NULL;
   }

   load = nir_instr_as_intrinsic(nir_instr_clone(b->shader, &load->instr));
   nir_builder_instr_insert(b, &load->instr);
   nir_src_rewrite(&access->src[0], &on_root(b, deref, &load->def)->def);

   b->cursor = nir_before_instr(&load->instr);
   const struct heap_use use = { &load->src[0], GPU_AV_RESOURCE_HEAP,
                                 is_uniform ? GPU_AV_DESC_UNIFORM_BUFFER
                                            : GPU_AV_DESC_STORAGE_BUFFER };
   return mark_use(pass, &access->instr, &use);
}

/* An access at an address that a mapping gives: to a block, or to an index or another address. */
static nir_def *
mark_mapped(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *intr, nir_def *address,
            nir_def *value)
{
   nir_builder *b = &pass->b;
   if (!nir_gpu_av_checks(pass, GPU_AV_ADDRESS_BOUNDS))
      return NULL;

   nir_def *table =
      nir_gpu_av_load_field(&pass->entry, pass->record, struct gpu_av_record, address_table);
   nir_def *low = nir_unpack_64_2x32_split_x(b, address);
   nir_def *size = nir_imm_int(b, value->num_components * value->bit_size / 8);

   nir_def *rule = NULL;
   if (nir_gpu_av_checks(pass, GPU_AV_ADDRESS_ALIGNMENT)) {
      rule = nir_gpu_av_rule_if(b, nir_test_mask(b, low, MAX2(value->bit_size / 8, 1) - 1),
                                GPU_AV_RULE_MAPPED_ALIGNMENT, NULL);
   }
   rule = nir_gpu_av_rule_if(b, nir_ilt(b, nir_gpu_av_read_room(b, table, address, low), size),
                             GPU_AV_RULE_MAPPED_BOUNDS, rule);

   return nir_gpu_av_mark_rule(pass, &intr->instr, rule, low,
                               nir_unpack_64_2x32_split_y(b, address), size) &&
                nir_gpu_av_blocks(pass)
             ? nir_ine_imm(b, rule, GPU_AV_RULE_NONE)
             : NULL;
}

static nir_def *
mark_intrinsic(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *intr)
{
   struct heap_use use = { &intr->src[0], GPU_AV_RESOURCE_HEAP };

   switch (intr->intrinsic) {
   case nir_intrinsic_image_heap_load:
   case nir_intrinsic_image_heap_sparse_load:
   case nir_intrinsic_image_heap_store:
   case nir_intrinsic_image_heap_atomic:
   case nir_intrinsic_image_heap_atomic_swap:
   case nir_intrinsic_image_heap_size:
   case nir_intrinsic_image_heap_samples:
      use.type = image_type(nir_intrinsic_image_dim(intr), true);
      return mark_use(pass, &intr->instr, &use);

   case nir_intrinsic_load_resource_heap_data:
      use.size = intr->def.num_components * intr->def.bit_size / 8;
      return mark_use(pass, &intr->instr, &use);

   case nir_intrinsic_load_heap_descriptor:
      use.type = GPU_AV_DESC_ACCELERATION_STRUCTURE;
      use.size = sizeof(uint64_t);
      return nir_intrinsic_resource_type(intr) == nir_resource_type_acceleration_structure
                ? mark_use(pass, &intr->instr, &use)
                : NULL;

   case nir_intrinsic_load_deref:
   case nir_intrinsic_store_deref:
   case nir_intrinsic_deref_atomic:
   case nir_intrinsic_deref_atomic_swap:
   case nir_intrinsic_deref_buffer_array_length:
      return nir_deref_mode_is_one_of(nir_src_as_deref(intr->src[0]),
                                      nir_var_mem_ubo | nir_var_mem_ssbo)
                ? mark_buffer(pass, intr)
                : NULL;

   /* Only a mapping is lowered so far by now. */
   case nir_intrinsic_load_global:
   case nir_intrinsic_load_global_constant:
   case nir_intrinsic_global_atomic:
   case nir_intrinsic_global_atomic_swap:
      return mark_mapped(pass, intr, intr->src[0].ssa, &intr->def);
   case nir_intrinsic_store_global:
      return mark_mapped(pass, intr, intr->src[1].ssa, intr->src[0].ssa);

   default:
      return NULL;
   }
}

static void
mark(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   if (!pass->options->heaps || !pass->options->user->checks)
      return;

   nir_def *bad = instr->type == nir_instr_type_tex ? mark_tex(pass, nir_instr_as_tex(instr))
                  : instr->type == nir_instr_type_intrinsic
                     ? mark_intrinsic(pass, nir_instr_as_intrinsic(instr))
                     : NULL;
   if (bad) {
      pass->b.cursor = nir_before_instr(instr);
      nir_gpu_av_skip_if(&pass->b, instr, bad);
   }
}

const struct nir_gpu_av_family nir_gpu_av_heaps = { .mark = mark };
