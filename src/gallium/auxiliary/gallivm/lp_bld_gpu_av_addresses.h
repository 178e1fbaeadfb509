/* SPDX-License-Identifier: MIT */

#ifndef LP_BLD_GPU_AV_ADDRESSES_H
#define LP_BLD_GPU_AV_ADDRESSES_H

/* Computes again the constants and the parts of addresses that CSE took from an earlier loop.
 *
 * A value leaves a loop in a register, even a constant.  That register stays zero
 * for a lane that never entered the loop, and for a helper invocation that was
 * still in it when the last live one left.  Validation's loads are not masked, and
 * a descriptor may be read for a helper, so those lanes need an address too.  An
 * index of zero gives one, but a base or a stride of zero does not.
 *
 * Constants are copied for every use, since one that comes from such a register
 * can also give a live pixel a wrong offset.
 *
 * No CSE may follow.
 */

#include "nir_builder.h"

/* From a descriptor's address down to its index, which has been clamped. */
#define LP_GPU_AV_ADDRESS_DEPTH 6

static bool
lp_gpu_av_has_left_loop(nir_def *def, const nir_block *user)
{
   const nir_cf_node *loop = &nir_def_block(def)->cf_node, *node = &user->cf_node;
   while (loop && loop->type != nir_cf_node_loop)
      loop = loop->parent;
   while (node && node != loop)
      node = node->parent;
   return node != loop;
}

static nir_def *
lp_gpu_av_rebuild(nir_builder *b, nir_def *def, unsigned depth)
{
   nir_instr *instr = nir_def_instr(def);
   nir_def *sources[NIR_ALU_MAX_INPUTS];
   nir_alu_instr *alu = NULL;
   unsigned count = 0;

   if (instr->type == nir_instr_type_alu) {
      alu = nir_instr_as_alu(instr);
      count = nir_op_infos[alu->op].num_inputs;
      if (!depth ||
          nir_alu_type_get_base_type(nir_op_infos[alu->op].input_types[0]) == nir_type_float)
         return def;
      for (unsigned i = 0; i < count; i++)
         sources[i] = alu->src[i].src.ssa;
   } else if (nir_def_is_intrinsic(def) &&
              nir_def_as_intrinsic(def)->intrinsic == nir_intrinsic_load_const_buf_base_addr_lvp) {
      sources[count++] = nir_def_as_intrinsic(def)->src[0].ssa;
   } else if (!nir_def_is_const(def)) {
      return def;
   }

   bool is_stale = lp_gpu_av_has_left_loop(def, nir_cursor_current_block(b->cursor));
   for (unsigned i = 0; i < count; i++) {
      nir_def *source = lp_gpu_av_rebuild(b, sources[i], depth - !!alu);
      is_stale |= source != sources[i];
      sources[i] = source;
   }
   if (!is_stale)
      return def;

   nir_instr *copy = nir_instr_clone(b->shader, instr);
   nir_builder_instr_insert(b, copy);
   for (unsigned i = 0; i < count; i++) {
      nir_src_rewrite(alu ? &nir_instr_as_alu(copy)->src[i].src
                          : &nir_instr_as_intrinsic(copy)->src[i],
                      sources[i]);
   }
   return nir_instr_def(copy);
}

static bool
lp_gpu_av_rebuild_source(nir_src *src, void *b)
{
   const nir_instr_type user = nir_src_parent_instr(src)->type;
   const bool is_address = nir_src_bit_size(*src) == 64 &&
                           (user == nir_instr_type_intrinsic || user == nir_instr_type_tex);

   nir_src_rewrite(src, lp_gpu_av_rebuild(b, src->ssa, is_address ? LP_GPU_AV_ADDRESS_DEPTH : 0));
   return true;
}

static bool
lp_gpu_av_rebuild_sources(nir_builder *b, nir_instr *instr, void *data)
{
   if (instr->type == nir_instr_type_phi)
      return false;

   const nir_instr *before = nir_instr_prev(instr);
   b->cursor = nir_before_instr(instr);
   nir_foreach_src(instr, lp_gpu_av_rebuild_source, b);
   return nir_instr_prev(instr) != before;
}

/* Only validation has such loads. */
static bool
lp_gpu_av_find_speculation(nir_builder *b, nir_intrinsic_instr *intr, void *found)
{
   *(bool *)found |= intr->intrinsic == nir_intrinsic_load_global_constant &&
                     (nir_intrinsic_access(intr) & ACCESS_CAN_SPECULATE);
   return false;
}

static bool
lp_gpu_av_rebuild_addresses(nir_shader *nir)
{
   bool is_validated = false;
   nir_shader_intrinsics_pass(nir, lp_gpu_av_find_speculation, nir_metadata_all, &is_validated);

   return is_validated && nir_shader_instructions_pass(nir, lp_gpu_av_rebuild_sources,
                                                       nir_metadata_control_flow, NULL);
}

#endif
