/* SPDX-License-Identifier: MIT */

/* Before optimization, the arithmetic of one source operation is a run of
 * instructions with its offset: a formula.  Constants and moves do not count.
 */

#include "nir_gpu_av_analysis.h"

static bool
computes(nir_instr *instr)
{
   return instr->type == nir_instr_type_alu && !nir_op_is_vec_or_mov(nir_instr_as_alu(instr)->op);
}

static nir_instr *
neighbour(nir_instr *instr, nir_instr *(*step)(nir_instr *))
{
   const uint32_t offset = nir_gpu_av_spirv_offset(instr);

   do {
      instr = step(instr);
   } while (instr && !computes(instr) &&
            (instr->type == nir_instr_type_alu || instr->type == nir_instr_type_load_const ||
             nir_gpu_av_is_marker(instr)));

   return instr && computes(instr) && nir_gpu_av_spirv_offset(instr) == offset ? instr : NULL;
}

bool
nir_gpu_av_starts_formula(nir_instr *instr)
{
   return computes(instr) && !neighbour(instr, nir_instr_prev);
}

nir_instr *
nir_gpu_av_next_in_formula(nir_instr *instr)
{
   return neighbour(instr, nir_instr_next);
}
