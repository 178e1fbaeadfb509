/* SPDX-License-Identifier: MIT */

#ifndef NIR_GPU_AV_UNSET_H
#define NIR_GPU_AV_UNSET_H

/* What nir_gpu_av_locals.c needs to know about where unset values come from. */

#include "compiler/nir/gpu_av/analysis/nir_gpu_av_uses.h"
#include "util/set.h"
#include "nir_gpu_av_checks.h"

#define NIR_GPU_AV_LOCAL_MODES (nir_var_function_temp | nir_var_shader_temp)

/* nir_gpu_av_unset.c */

/** The loads of local variables that some path reaches with a value that may be unset. */
struct set *nir_gpu_av_find_unset_loads(struct nir_gpu_av_pass *pass);

/** Whether an ALU instruction passes that operand on as it is. */
static inline bool
nir_gpu_av_copies(const nir_alu_instr *alu, unsigned operand)
{
   return nir_op_is_vec_or_mov(alu->op) || (alu->op == nir_op_bcsel && operand);
}

/* nir_gpu_av_varyings.c */

/** Fills in the site table's outputs. */
void nir_gpu_av_note_outputs(struct nir_gpu_av_pass *pass);

/** The rule by which what the load reads may be unset for a command, or GPU_AV_RULE_NONE. */
enum gpu_av_rule nir_gpu_av_input_rule(const struct nir_gpu_av_pass *pass,
                                       nir_intrinsic_instr *load);

/** For a load that has such a rule, builds whether a component is unset. */
nir_def *nir_gpu_av_input_is_unset(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *load,
                                   unsigned component);

#endif
