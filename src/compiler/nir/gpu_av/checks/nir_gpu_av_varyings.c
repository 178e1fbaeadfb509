/* SPDX-License-Identifier: MIT */

/* uninit-local, for what a Vulkan command gives a shader: push constants, and a fragment shader's
 * inputs.  The record says which are unset.  An output counts as set if any instruction writes it.
 */

#include "util/bitset.h"
#include "nir_gpu_av_unset.h"

#define COMPONENTS (GPU_AV_VARYING_WORDS * 32)

static int
first_location(const nir_variable *var)
{
   return var ? var->data.location - VARYING_SLOT_VAR0 : -1;
}

/* Where a scalar or vector starts among the components of all locations, or -1 if unknown. */
static int
first_component(nir_deref_instr *deref, mesa_shader_stage stage)
{
   const nir_variable *var = nir_deref_instr_get_variable(deref);
   if (first_location(var) < 0 || !glsl_type_is_vector_or_scalar(deref->type) ||
       glsl_type_is_64bit(deref->type))
      return -1;

   uint64_t component = 4 * first_location(var) + var->data.location_frac;
   for (nir_deref_instr *parent; (parent = nir_deref_instr_parent(deref)); deref = parent) {
      if (parent->deref_type == nir_deref_type_var && nir_is_arrayed_io(var, stage))
         break;
      if (deref->deref_type != nir_deref_type_array || !nir_src_is_const(deref->arr.index))
         return -1;

      const uint64_t stride =
         glsl_type_is_vector(parent->type) ? 1 : 4 * glsl_count_attribute_slots(deref->type, false);
      component += (uint32_t)nir_src_as_uint(deref->arr.index) * stride;
   }
   return component < COMPONENTS ? (int)component : -1;
}

/* A store to one component loads the others, and stores them again. */
static bool
is_unchanged(nir_scalar value, int component, mesa_shader_stage stage)
{
   nir_intrinsic_instr *load = nir_gpu_av_as_access(nir_def_instr(value.def), nir_var_shader_out);
   const int first = load ? first_component(nir_src_as_deref(load->src[0]), stage) : -1;
   return first >= 0 && first + (int)value.comp == component;
}

static void
note_output(nir_intrinsic_instr *intr, mesa_shader_stage stage, BITSET_WORD *outputs)
{
   nir_deref_instr *deref = nir_src_as_deref(intr->src[0]);
   const nir_variable *var = nir_deref_instr_get_variable(deref);
   const int first = first_component(deref, stage);

   if (intr->intrinsic == nir_intrinsic_store_deref && first >= 0) {
      u_foreach_bit(i, nir_intrinsic_write_mask(intr)) {
         if (first + i < COMPONENTS &&
             !is_unchanged(nir_scalar_resolved(intr->src[1].ssa, i), first + (int)i, stage))
            BITSET_SET(outputs, first + i);
      }
   } else if (!var || first_location(var) >= 0) {
      const unsigned start = var ? 4 * first_location(var) : 0;
      const unsigned end =
         var ? start + 4 * glsl_count_attribute_slots(var->type, false) : COMPONENTS;
      for (unsigned i = start; i < MIN2(end, COMPONENTS); i++)
         BITSET_SET(outputs, i);
   }
}

void
nir_gpu_av_note_outputs(struct nir_gpu_av_pass *pass)
{
   nir_foreach_block(block, pass->b.impl) {
      nir_foreach_instr(instr, block) {
         nir_intrinsic_instr *write = nir_gpu_av_as_intrinsic(instr, nir_intrinsic_store_deref);
         if (!write)
            write = nir_gpu_av_as_intrinsic(instr, nir_intrinsic_copy_deref);
         if (write && nir_deref_mode_is(nir_src_as_deref(write->src[0]), nir_var_shader_out))
            note_output(write, pass->b.shader->info.stage, pass->options->table->outputs);
      }
   }
}

enum gpu_av_rule
nir_gpu_av_input_rule(const struct nir_gpu_av_pass *pass, nir_intrinsic_instr *load)
{
   nir_deref_instr *deref = nir_src_as_deref(load->src[0]);
   if (nir_gpu_av_is_opengl(pass))
      return GPU_AV_RULE_NONE;
   if (nir_deref_mode_is(deref, nir_var_mem_push_const))
      return GPU_AV_RULE_UNSET_PUSH_CONSTANT;

   return pass->b.shader->info.stage == MESA_SHADER_FRAGMENT &&
                nir_deref_mode_is(deref, nir_var_shader_in) &&
                first_component(deref, MESA_SHADER_FRAGMENT) >= 0
             ? GPU_AV_RULE_UNSET_INPUT
             : GPU_AV_RULE_NONE;
}

nir_def *
nir_gpu_av_input_is_unset(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *load,
                          unsigned component)
{
   nir_builder *b = &pass->b;
   nir_deref_instr *deref = nir_src_as_deref(load->src[0]);

   if (nir_deref_mode_is(deref, nir_var_shader_in)) {
      const unsigned bit = (first_component(deref, MESA_SHADER_FRAGMENT) + component) % COMPONENTS;
      const size_t word =
         offsetof(struct gpu_av_record, unset_inputs) + bit / 32 * sizeof(uint32_t);
      return nir_test_mask(b, nir_gpu_av_load(b, pass->record, word, 1, 32),
                           BITFIELD_BIT(bit % 32));
   }

   /* The column of a row-major matrix has a stride. */
   const unsigned stride =
      MAX2(glsl_get_explicit_stride(deref->type), nir_gpu_av_scalar_size(deref->type));
   nir_def *offset =
      nir_iadd_imm(b, nir_gpu_av_byte_offset(b, deref), (uint64_t)component * stride);
   nir_def *words =
      nir_gpu_av_load_field(b, pass->record, struct gpu_av_record, unset_push_constants);
   return nir_iand(
      b, nir_ult_imm(b, offset, 64 * sizeof(uint32_t)),
      nir_test_mask(b, nir_u2u32(b, nir_ushr(b, words, nir_ushr_imm(b, offset, 2))), 1));
}
