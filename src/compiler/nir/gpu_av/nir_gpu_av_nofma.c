/* SPDX-License-Identifier: MIT */

/* The word "nofma": forbids contraction in every instruction.
 *
 * That alone would keep an fma() fused, and a driver makes fused instructions of
 * a dot product or mix() that it may not contract.  So those are split first.
 */

#include "nir_gpu_av_private.h"

/* NIR allows no other inexact rule where it allows no contraction. */
#define UNFUSED (nir_fp_no_contract | nir_fp_no_transform)

static nir_def *
split(nir_builder *b, nir_alu_instr *alu)
{
   nir_def *product = NULL;

   switch (alu->op) {
   case nir_op_ffma:
      /* A precise fma() asks for one operation. */
      if (nir_alu_instr_no_contract(alu))
         return NULL;
      product = nir_fmul(b, nir_ssa_for_alu_src(b, alu, 0), nir_ssa_for_alu_src(b, alu, 1));
      return nir_fadd(b, product, nir_ssa_for_alu_src(b, alu, 2));

   case nir_op_flrp: {
      nir_def *weight = nir_ssa_for_alu_src(b, alu, 2);
      product = nir_fmul(b, nir_ssa_for_alu_src(b, alu, 0), nir_fsub_imm(b, 1, weight));
      return nir_fadd(b, product, nir_fmul(b, nir_ssa_for_alu_src(b, alu, 1), weight));
   }

   case nir_op_fdot2:
   case nir_op_fdot3:
   case nir_op_fdot4: {
      product = nir_fmul(b, nir_ssa_for_alu_src(b, alu, 0), nir_ssa_for_alu_src(b, alu, 1));
      nir_def *sum = nir_channel(b, product, 0);
      for (unsigned i = 1; i < product->num_components; i++)
         sum = nir_fadd(b, sum, nir_channel(b, product, i));
      return sum;
   }

   default:
      return NULL;
   }
}

static bool
forbid(nir_builder *b, nir_alu_instr *alu, void *data)
{
   b->cursor = nir_before_instr(&alu->instr);
   b->fp_math_ctrl = alu->fp_math_ctrl | UNFUSED;

   nir_def *parts = split(b, alu);
   if (parts)
      nir_def_replace(&alu->def, parts);
   else
      alu->fp_math_ctrl = nir_op_valid_fp_math_ctrl(alu->op, b->fp_math_ctrl);
   return true;
}

void
nir_gpu_av_forbid_fusing(nir_shader *shader)
{
   nir_shader_alu_pass(shader, forbid, nir_metadata_control_flow, NULL);
}
