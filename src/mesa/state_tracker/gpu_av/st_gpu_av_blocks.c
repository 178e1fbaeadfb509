/* SPDX-License-Identifier: MIT */

/* Shows OpenGL's blocks to the passes as Vulkan's buffers.  gl_nir_lower_buffers() roots
 * each deref in a slot and a constant offset:
 *
 *    (T *)vec2(slot, offset)
 *
 * which becomes a member of a descriptor, named as the variable was:
 *
 *    &((struct { layout(offset) T name; } *)descriptor(set, binding 0, element slot))->name
 */

#include "compiler/nir/nir_builder.h"
#include "st_gpu_av_private.h"

/* It needs NIR's types. */
#include "compiler/glsl/gl_nir.h"

#define BLOCK_MODES (nir_var_mem_ubo | nir_var_mem_ssbo)

static bool
note_variable(nir_builder *b, nir_intrinsic_instr *intr, void *variables)
{
   nir_deref_instr *deref = gl_gpu_av_accessed_block(intr);
   if (deref)
      _mesa_hash_table_insert(variables, intr, nir_deref_instr_get_variable(deref));
   return false;
}

static nir_deref_instr *
root_of(nir_deref_instr *deref)
{
   while (nir_deref_instr_parent(deref))
      deref = nir_deref_instr_parent(deref);
   return deref;
}

static bool
raise_root(nir_builder *b, nir_intrinsic_instr *intr, void *variables)
{
   nir_deref_instr *deref = gl_gpu_av_accessed_block(intr);
   nir_deref_instr *root = deref ? root_of(deref) : NULL;
   if (!root || root->def.num_components != 2)
      return false;

   const nir_variable *var = _mesa_hash_table_search(variables, intr)->data;
   const struct glsl_struct_field member = {
      .type = root->type,
      .name = var->name ? var->name : "",
      .offset = (int)nir_scalar_as_uint(nir_scalar_resolved(root->parent.ssa, 1)),
   };

   b->cursor = nir_before_instr(&root->instr);
   const bool is_uniform = nir_deref_mode_is(root, nir_var_mem_ubo);
   const nir_descriptor_type type =
      is_uniform ? nir_descriptor_type_uniform_buffer : nir_descriptor_type_storage_buffer;
   nir_def *index = nir_vulkan_resource_index(
      b, 3, 32, nir_mov_scalar(b, nir_scalar_resolved(root->parent.ssa, 0)),
      .desc_set = is_uniform ? NIR_GPU_AV_UNIFORM_BLOCKS : NIR_GPU_AV_STORAGE_BLOCKS,
      .desc_type = type);
   nir_deref_instr *cast = nir_build_deref_cast_with_alignment(
      b, nir_load_vulkan_descriptor(b, 3, 32, index, .desc_type = type), root->modes,
      glsl_struct_type(&member, 1, "gpu_av_block", false), 0, NIR_ALIGN_MUL_MAX, 0);

   nir_def_replace(&root->def, &nir_build_deref_struct(b, cast, 0)->def);
   return true;
}

/* Gives each deref of a block an address of 3 words, or of 2. */
static void
resize_derefs(nir_shader *nir, unsigned words)
{
   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   nir_builder b = nir_builder_create(impl);

   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block) {
         nir_deref_instr *deref =
            instr->type == nir_instr_type_deref ? nir_instr_as_deref(instr) : NULL;
         if (!deref || !nir_deref_mode_is_one_of(deref, BLOCK_MODES))
            continue;

         deref->def.num_components = words;
         if (words == 2 && !nir_deref_instr_parent(deref)) {
            b.cursor = nir_before_instr(instr);
            nir_src_rewrite(&deref->parent, nir_channels(&b, deref->parent.ssa, 0x5));
         }
      }
   }
   nir_progress(true, impl, nir_metadata_control_flow);
}

void
st_gpu_av_raise_blocks(nir_shader *nir, const struct gl_shader_program *shader_program)
{
   struct hash_table *variables = _mesa_pointer_hash_table_create(NULL);

   /* A pass's debugging may clone the shader, and these must see the same instructions. */
   nir_shader_intrinsics_pass(nir, note_variable, nir_metadata_all, variables);
   gl_nir_lower_buffers(nir, shader_program);
   nir_shader_intrinsics_pass(nir, raise_root, nir_metadata_control_flow, variables);
   nir_remove_dead_derefs(nir);
   resize_derefs(nir, 3);
   nir_validate_shader(nir, "after st_gpu_av_raise_blocks");

   _mesa_hash_table_destroy(variables, NULL);
}

static bool
lower_descriptor(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   b->cursor = nir_before_instr(&intr->instr);
   if (intr->intrinsic == nir_intrinsic_vulkan_resource_index)
      nir_def_replace(&intr->def, nir_pad_vector_imm_int(b, intr->src[0].ssa, 0, 3));
   else if (intr->intrinsic == nir_intrinsic_load_vulkan_descriptor)
      nir_def_replace(&intr->def, intr->src[0].ssa);
   else
      return false;
   return true;
}

void
st_gpu_av_lower_blocks(nir_shader *nir)
{
   NIR_PASS(_, nir, nir_opt_dce);
   NIR_PASS(_, nir, nir_shader_intrinsics_pass, lower_descriptor, nir_metadata_control_flow, NULL);
   resize_derefs(nir, 2);
   NIR_PASS(_, nir, nir_lower_explicit_io, BLOCK_MODES, nir_address_format_32bit_index_offset);
}
