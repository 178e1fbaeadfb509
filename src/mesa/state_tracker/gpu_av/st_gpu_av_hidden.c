/* SPDX-License-Identifier: MIT */

/* The passes reach the hidden memory by 64-bit address, which nothing else in an OpenGL
 * shader has.  Here it is a storage buffer, and where a driver has no 64-bit atomics
 *
 *    atomic_add64(address, value)
 *
 * becomes
 *
 *    old = atomic_add32(offset, low);
 *    if (high + carry) atomic_add32(offset + 4, high + carry);
 */

#include "compiler/nir/gpu_av/nir_gpu_av_hooks.h"
#include "compiler/nir/nir_builder.h"
#include "st_gpu_av_private.h"

struct lowering {
   unsigned slot;
   nir_def *record;
   bool has_64_bit_atomics;
};

/* An address's low word, without 64-bit arithmetic where that can be seen through. */
static nir_def *
narrow(nir_builder *b, nir_scalar address)
{
   address = nir_scalar_chase_movs(address);
   if (nir_scalar_is_const(address))
      return nir_imm_int(b, (int)nir_scalar_as_uint(address));

   const nir_op op = nir_scalar_is_alu(address) ? nir_scalar_alu_op(address) : nir_op_mov;
   switch (op) {
   case nir_op_iadd:
      return nir_iadd(b, narrow(b, nir_scalar_chase_alu_src(address, 0)),
                      narrow(b, nir_scalar_chase_alu_src(address, 1)));
   case nir_op_i2i64:
   case nir_op_u2u64:
   case nir_op_pack_64_2x32_split:
      return narrow(b, nir_scalar_chase_alu_src(address, 0));
   default:
      return nir_u2u32(b, nir_mov_scalar(b, address));
   }
}

static nir_def *
lower_load(nir_builder *b, const nir_intrinsic_instr *intr, nir_def *slot, nir_def *offset)
{
   const unsigned words = intr->def.bit_size / 32;
   nir_def *components[NIR_MAX_VEC_COMPONENTS];
   assert(words == 1 || words == 2);

   for (unsigned i = 0; i < intr->def.num_components; i++) {
      nir_def *halves[2];
      for (unsigned half = 0; half < words; half++) {
         halves[half] =
            nir_load_ssbo(b, 1, 32, slot, nir_iadd_imm(b, offset, (uint64_t)(i * words + half) * 4),
                          .access = ACCESS_NON_WRITEABLE | ACCESS_CAN_REORDER, .align_mul = 4);
      }
      components[i] = words == 2 ? nir_pack_64_2x32_split(b, halves[0], halves[1]) : halves[0];
   }
   return nir_vec(b, components, intr->def.num_components);
}

static nir_def *
split_atomic(nir_builder *b, nir_intrinsic_instr *intr, nir_def *slot, nir_def *offset)
{
   const nir_atomic_op op = nir_intrinsic_atomic_op(intr);
   nir_def *value = intr->src[1].ssa;

   assert((op == nir_atomic_op_iadd || op == nir_atomic_op_xchg) && nir_def_is_unused(&intr->def));
   nir_def *low = nir_unpack_64_2x32_split_x(b, value);
   nir_def *high = nir_unpack_64_2x32_split_y(b, value);
   nir_def *old = nir_ssbo_atomic(b, 32, slot, offset, low, .atomic_op = op);

   if (op == nir_atomic_op_iadd) {
      high = nir_iadd(b, high, nir_b2i32(b, nir_ult(b, nir_iadd(b, old, low), old)));
      nir_push_if(b, nir_ine_imm(b, high, 0));
   }
   nir_ssbo_atomic(b, 32, slot, nir_iadd_imm(b, offset, 4), high, .atomic_op = op);
   if (op == nir_atomic_op_iadd)
      nir_pop_if(b, NULL);

   return nir_undef(b, 1, 64);
}

static bool
lower_access(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   const struct lowering *lowering = data;
   b->cursor = nir_before_instr(&intr->instr);

   if (intr->intrinsic == nir_intrinsic_load_gpu_av_record) {
      nir_def_replace(&intr->def, nir_u2u64(b, lowering->record));
      return true;
   }
   if (intr->intrinsic != nir_intrinsic_load_global_constant &&
       intr->intrinsic != nir_intrinsic_global_atomic &&
       intr->intrinsic != nir_intrinsic_global_atomic_swap)
      return false;

   nir_def *slot = nir_imm_int(b, (int)lowering->slot);
   nir_def *offset = narrow(b, nir_get_scalar(intr->src[0].ssa, 0));
   nir_def *result;

   if (intr->intrinsic == nir_intrinsic_load_global_constant) {
      result = lower_load(b, intr, slot, offset);
   } else if (intr->def.bit_size == 64 && !lowering->has_64_bit_atomics) {
      result = split_atomic(b, intr, slot, offset);
   } else if (intr->intrinsic == nir_intrinsic_global_atomic) {
      result = nir_ssbo_atomic(b, intr->def.bit_size, slot, offset, intr->src[1].ssa,
                               .atomic_op = nir_intrinsic_atomic_op(intr));
   } else {
      result = nir_ssbo_atomic_swap(b, 32, slot, offset, intr->src[1].ssa, intr->src[2].ssa,
                                    .atomic_op = nir_intrinsic_atomic_op(intr));
   }

   nir_def_replace(&intr->def, result);
   return true;
}

static bool
remove_access(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   const struct lowering *lowering = data;
   if (nir_gpu_av_is_marker(&intr->instr)) {
      nir_instr_remove(&intr->instr);
      return true;
   }

   const bool is_global = intr->intrinsic == nir_intrinsic_load_global_constant ||
                          intr->intrinsic == nir_intrinsic_global_atomic ||
                          intr->intrinsic == nir_intrinsic_global_atomic_swap ||
                          intr->intrinsic == nir_intrinsic_load_gpu_av_record;
   const bool is_lowered =
      (intr->intrinsic == nir_intrinsic_load_ssbo || intr->intrinsic == nir_intrinsic_ssbo_atomic ||
       intr->intrinsic == nir_intrinsic_ssbo_atomic_swap) &&
      nir_src_is_const(intr->src[0]) && nir_src_as_uint(intr->src[0]) == lowering->slot;
   if (!is_global && !is_lowered)
      return false;

   /* With zero, a report finds a free slot at once. */
   b->cursor = nir_before_instr(&intr->instr);
   nir_def_replace(&intr->def, nir_imm_zero(b, intr->def.num_components, intr->def.bit_size));
   return true;
}

bool
st_gpu_av_lower_hidden(nir_shader *nir, unsigned slot, nir_def *record, bool has_64_bit_atomics)
{
   struct lowering lowering = { slot, record, has_64_bit_atomics };
   return nir_shader_intrinsics_pass(nir, lower_access, nir_metadata_none, &lowering);
}

static bool
replace_record(nir_builder *b, nir_intrinsic_instr *intr, void *address)
{
   if (intr->intrinsic != nir_intrinsic_load_gpu_av_record)
      return false;

   nir_def_replace(&intr->def, address);
   return true;
}

bool
st_gpu_av_lower_record(nir_shader *nir, nir_def *address)
{
   return nir_shader_intrinsics_pass(nir, replace_record, nir_metadata_control_flow, address);
}

bool
st_gpu_av_remove_hidden(nir_shader *nir, unsigned slot)
{
   struct lowering lowering = { .slot = slot };
   return nir_shader_intrinsics_pass(nir, remove_access, nir_metadata_control_flow, &lowering);
}
