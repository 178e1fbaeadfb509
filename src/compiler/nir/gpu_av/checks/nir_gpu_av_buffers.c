/* SPDX-License-Identifier: MIT */

/* buffer-bounds, and the descriptor checks for buffers.
 *
 *    value = block.data[i];
 *
 * becomes
 *
 *    bad = i >= elements that fit in the range;    an invalid descriptor has no range
 *    value = load(bad ? blocked offset : offset);
 */

#include "nir_gpu_av_buffers.h"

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

bool
nir_gpu_av_mark_buffer(struct nir_gpu_av_pass *pass, nir_instr *instr, enum gpu_av_access kind,
                       struct nir_gpu_av_byte_range bytes)
{
   struct nir_gpu_av_buffer_access access;
   if (!nir_gpu_av_analyze_buffer(pass, bytes, &access)) {
      pass->stats->unchecked++;
      return false;
   }

   /* A pointer that is unknown here may become known, and then reads its set. */
   if (!access.binding_known) {
      nir_foreach_variable_with_modes(var, pass->b.shader, BUFFER_MODES)
         pass->options->table->sets |= BITFIELD_BIT(var->data.descriptor_set % GPU_AV_MAX_SETS);
   }

   if (!nir_gpu_av_buffer_needs(pass, &access) && !nir_gpu_av_tests_buffer_range(pass, &access))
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
         .needs = nir_gpu_av_buffer_needs(pass, &access),
         .offset = bytes.offset,
         .size = bytes.size,
      },
      .text = nir_gpu_av_deref_name(pass->mem_ctx, named, block),
   };
   if (access.binding_known)
      find_outermost_array(named, &site.facts);
   return nir_gpu_av_add_marker(pass, instr, site, &bytes.anchor->def, NULL);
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

   nir_deref_instr *array = nir_gpu_av_as_length_query(instr);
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

   struct nir_gpu_av_buffer_access access;
   if (!nir_gpu_av_analyze_buffer(pass, bytes, &access)) {
      pass->stats->unchecked++;
      return;
   }

   access.excuse = site->excuse;
   nir_gpu_av_test_buffer(pass, &access, nir_gpu_av_tests_buffer_range(pass, &access), fault);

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

const struct nir_gpu_av_family nir_gpu_av_buffers = {
   .mark = mark,
   .block = nir_gpu_av_block_buffer,
   .after_linking = true,
   .before_linking_too = true,
   .test = test_site,
   .site_kind = GPU_AV_SITE_BUFFER,
};
