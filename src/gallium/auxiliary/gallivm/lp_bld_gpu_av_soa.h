/* SPDX-License-Identifier: MIT */

/* A part of lp_bld_nir_soa.c: takes the intrinsics of validation to lp_bld_gpu_av.h. */

#include "gpu_av/nir_gpu_av.h"
#include "gpu_av/nir_gpu_av_probes.h"
#include "lp_bld_gpu_av_words.h"

/* A component as it was before it was put in a vector, so that a uniform one is a scalar. */
static LLVMValueRef
gpu_av_word(struct lp_build_nir_soa_context *bld, const nir_src *src, unsigned component)
{
   const nir_scalar word = nir_scalar_resolved(src->ssa, component);
   const LLVMValueRef *values = &bld->ssa_defs[word.def->index * NIR_MAX_VEC_COMPONENTS * 2];
   return values[word.comp] ? values[word.comp] : values[NIR_MAX_VEC_COMPONENTS + word.comp];
}

static LLVMValueRef
gpu_av_record(struct lp_build_nir_soa_context *bld)
{
   struct gallivm_state *gallivm = bld->base.gallivm;
   if (!bld->gpu_av.record) {
      bld->gpu_av.record =
         bld->shader->info.stage == MESA_SHADER_FRAGMENT
            ? lp_build_gpu_av_fragment_record(gallivm, bld->system_values.coefficients)
            : load_ubo_base_addr(bld, lp_build_const_int32(gallivm, LP_GPU_AV_RECORD_SLOT));

      /* Validation has every buffer access bounds-checked.  While the zero that those load
       * is an alloca, LLVM turns each uniform check into a branch.
       */
      bld->null_qword_ptr = LLVMAddGlobal(gallivm->module, bld->uint64_bld.elem_type, "");
      LLVMSetInitializer(bld->null_qword_ptr, lp_build_const_int64(gallivm, 0));
      LLVMSetLinkage(bld->null_qword_ptr, LLVMPrivateLinkage);
      LLVMSetGlobalConstant(bld->null_qword_ptr, true);
   }
   return bld->gpu_av.record;
}

/* A load from a uniform address runs even if no lane is active.  Its address may then come
 * from a lane that never set it, and not be the one that was checked.  It reads the record.
 */
static LLVMValueRef
gpu_av_address_if_active(struct lp_build_nir_soa_context *bld, LLVMValueRef address)
{
   if (!bld->gpu_av.record || !bld->exec_mask.has_mask)
      return address;

   LLVMBuilderRef builder = bld->base.gallivm->builder;
   LLVMValueRef any_active =
      lp_build_any_true_range(&bld->uint_bld, bld->uint_bld.type.length, bld->exec_mask.exec_mask);
   LLVMValueRef record = LLVMBuildPointerCast(builder, bld->gpu_av.record, LLVMTypeOf(address), "");
   return LLVMBuildSelect(builder, any_active, address, record, "");
}

static void
visit_gpu_av_report(struct lp_build_nir_soa_context *bld, nir_intrinsic_instr *instr)
{
   LLVMValueRef words[4], bad = gpu_av_word(bld, &instr->src[1], 0);
   for (unsigned i = 0; i < ARRAY_SIZE(words); i++)
      words[i] = gpu_av_word(bld, &instr->src[0], i);

   if (bld->gpu_av.block != instr->instr.block)
      lp_build_gpu_av_set_mask(bld->base.gallivm, &bld->gpu_av, mask_vec(bld));
   bld->gpu_av.block = instr->instr.block;

   const unsigned flags = nir_intrinsic_flags(instr);
   const unsigned peak = flags & NIR_GPU_AV_REPORT_PEAK ? LP_GPU_AV_ROW_WITH_PEAK : 0;
   const bool may_defer = !(flags & NIR_GPU_AV_REPORT_AT_ONCE) &&
                          !nir_gpu_av_enclosing_loop(&instr->instr.block->cf_node);
   lp_build_gpu_av_report(bld->base.gallivm, &bld->gpu_av, bad, nir_intrinsic_base(instr) | peak,
                          words, may_defer);
}

static void
visit_gpu_av_marker(struct lp_build_nir_soa_context *bld, nir_intrinsic_instr *instr)
{
   struct gallivm_state *gallivm = bld->base.gallivm;
   LLVMValueRef words[3];

   switch (instr->intrinsic) {
   case nir_intrinsic_gpu_av_identify:
      for (unsigned i = 0; i < ARRAY_SIZE(words); i++)
         words[i] = gpu_av_word(bld, &instr->src[0], i);
      gpu_av_record(bld);
      lp_build_gpu_av_begin(gallivm, &bld->gpu_av, words, gpu_av_word(bld, &instr->src[1], 0));
      break;

   case nir_intrinsic_gpu_av_report:
      visit_gpu_av_report(bld, instr);
      break;

   case nir_intrinsic_gpu_av_print_word:
      words[0] = gpu_av_word(bld, &instr->src[0], 0);
      if (!lp_value_is_divergent(words[0]))
         words[0] =
            lp_build_broadcast_scalar(&bld->uint_bld, cast_type(bld, words[0], nir_type_uint, 32));
      lp_build_gpu_av_print_word(gallivm, &bld->gpu_av, nir_intrinsic_base(instr), words[0]);
      break;

   case nir_intrinsic_gpu_av_print:
      lp_build_gpu_av_print(gallivm, &bld->gpu_av, mask_vec(bld), nir_intrinsic_base(instr),
                            (int)nir_intrinsic_range(instr));
      break;

   case nir_intrinsic_gpu_av_begin_counts:
      gpu_av_record(bld);
      lp_build_gpu_av_begin_counts(gallivm, &bld->gpu_av, gpu_av_word(bld, &instr->src[0], 0),
                                   nir_intrinsic_range(instr));
      break;

   case nir_intrinsic_gpu_av_count:
      lp_build_gpu_av_count(gallivm, &bld->gpu_av, mask_vec(bld),
                            gpu_av_word(bld, &instr->src[0], 0), nir_intrinsic_base(instr),
                            nir_intrinsic_range(instr));
      break;

   default:
      UNREACHABLE("a native driver gets no other marker");
   }
}

/* As a vector if the instruction's result is one. */
static LLVMValueRef
gpu_av_operand(struct lp_build_nir_soa_context *bld, nir_intrinsic_instr *instr, unsigned index)
{
   const unsigned bit_size = nir_src_bit_size(instr->src[index]);
   LLVMValueRef value =
      cast_type(bld, get_src(bld, &instr->src[index], 0), nir_type_uint, bit_size);
   if (!instr->def.divergent || lp_value_is_divergent(value))
      return value;
   return lp_build_broadcast_scalar(get_int_bld(bld, true, bit_size, true), value);
}

/* Reads the clock once all that has been computed since the last reading is complete.
 * LLVM would otherwise sink a line's work to where its result is used.
 */
static LLVMValueRef
gpu_av_end_piece(struct lp_build_nir_soa_context *bld, nir_instr *clock)
{
   struct set *piece = _mesa_pointer_set_create(NULL);

   for (nir_instr *instr = nir_instr_prev(clock); instr; instr = nir_instr_prev(instr)) {
      const nir_intrinsic_op op = instr->type == nir_instr_type_intrinsic
                                     ? nir_instr_as_intrinsic(instr)->intrinsic
                                     : nir_num_intrinsics;
      if (op == nir_intrinsic_shader_clock)
         break;

      /* What goes into a register is used later. */
      nir_def *def = nir_instr_def(instr);
      if (op != nir_intrinsic_store_reg)
         _mesa_set_add(piece, instr);
      if (!def || instr->type == nir_instr_type_load_const)
         continue;

      bool is_result = false;
      nir_foreach_use_including_if(use, def)
         is_result |= nir_src_is_if(use) || !_mesa_set_search(piece, nir_src_parent_instr(use));

      for (unsigned i = 0; is_result && i < def->num_components; i++) {
         LLVMValueRef value = gpu_av_word(bld, &(nir_src){ .ssa = def }, i);
         if (value)
            lp_build_gpu_av_pin(bld->base.gallivm, &bld->gpu_av, value);
      }
   }

   _mesa_set_destroy(piece, NULL);
   return lp_build_gpu_av_clock(bld->base.gallivm, &bld->gpu_av, true);
}

/* NULL for the application's clocks. */
static LLVMValueRef
gpu_av_clock(struct lp_build_nir_soa_context *bld, nir_intrinsic_instr *clock)
{
   const mesa_scope scope = nir_intrinsic_memory_scope(clock);
   if (scope != LP_GPU_AV_QUICK_CLOCK && scope != LP_GPU_AV_FENCED_CLOCK)
      return NULL;
   if (!bld->gpu_av.record)
      return lp_build_gpu_av_wall_clock(bld->base.gallivm);
   return scope == LP_GPU_AV_FENCED_CLOCK
             ? gpu_av_end_piece(bld, &clock->instr)
             : lp_build_gpu_av_clock(bld->base.gallivm, &bld->gpu_av, false);
}

/* Returns false for an intrinsic that is left to the caller. */
static bool
visit_gpu_av(struct lp_build_nir_soa_context *bld, nir_intrinsic_instr *instr)
{
   struct gallivm_state *gallivm = bld->base.gallivm;
   LLVMValueRef result[NIR_MAX_VEC_COMPONENTS] = { NULL };

   if (nir_gpu_av_is_marker(&instr->instr)) {
      visit_gpu_av_marker(bld, instr);
      return true;
   }

   switch (instr->intrinsic) {
   /* Nothing else changes the mask within a block. */
   case nir_intrinsic_demote:
   case nir_intrinsic_demote_if:
      bld->gpu_av.block = NULL;
      return false;

   case nir_intrinsic_load_gpu_av_record:
      result[0] = gpu_av_record(bld);
      break;

   case nir_intrinsic_load_core_id:
      result[0] = lp_build_gpu_av_thread(gallivm);
      break;

   case nir_intrinsic_gpu_av_address_fits:
      result[0] =
         lp_build_gpu_av_address_fits(gallivm, &bld->gpu_av, mask_vec_with_helpers(bld),
                                      gpu_av_operand(bld, instr, 0), gpu_av_operand(bld, instr, 1));
      break;

   case nir_intrinsic_load_global:
   case nir_intrinsic_load_shared:
      result[0] = gpu_av_load_word(bld, instr);
      break;

   case nir_intrinsic_store_shared:
      return gpu_av_store_shared_word(bld, instr);

   case nir_intrinsic_shader_clock:
      result[0] = result[1] = gpu_av_clock(bld, instr);
      break;

   case nir_intrinsic_ballot:
      if (bld->gpu_av.record && instr->def.num_components == 1)
         result[0] = lp_build_gpu_av_ballot(gallivm, group_op_mask_vec(bld),
                                            get_src(bld, &instr->src[0], 0));
      break;

   case nir_intrinsic_global_atomic:
      if (!bld->gpu_av.record || nir_intrinsic_atomic_op(instr) != nir_atomic_op_iadd ||
          !nir_def_is_unused(&instr->def))
         return false;

      lp_build_gpu_av_add(gallivm, mask_vec(bld), gpu_av_operand(bld, instr, 0),
                          gpu_av_operand(bld, instr, 1));
      return true;

   default:
      break;
   }

   if (result[0])
      assign_ssa_dest(bld, &instr->def, result);
   return result[0];
}

/* Sampling has a branch of its own, for when no lane is active.  With a second one
 * around it, LLVM folds the two late, and scans the whole function again for each pair.
 */
static bool
gpu_av_only_samples(const struct lp_build_nir_soa_context *bld, nir_if *nif)
{
   if (!bld->gpu_av.record || !exec_list_is_singular(&nif->then_list) ||
       nif->control != nir_selection_control_dont_flatten)
      return false;

   unsigned samples = 0;
   nir_foreach_instr(instr, nir_if_first_then_block(nif)) {
      if (instr->type == nir_instr_type_tex && !nir_tex_instr_is_query(nir_instr_as_tex(instr))) {
         samples++;
      } else if (instr->type == nir_instr_type_intrinsic) {
         const nir_intrinsic_op op = nir_instr_as_intrinsic(instr)->intrinsic;
         if (op != nir_intrinsic_load_reg && op != nir_intrinsic_store_reg &&
             op != nir_intrinsic_load_const_buf_base_addr_lvp)
            return false;
      } else if (instr->type != nir_instr_type_alu && instr->type != nir_instr_type_load_const) {
         return false;
      }
   }
   return samples == 1;
}

/* Compiles the choice between a shader's timed and untimed bodies as a plain branch,
 * since a mask would slow down every loop inside.  Returns false for any other "if".
 */
static bool
visit_gpu_av_if(struct lp_build_nir_soa_context *bld, nir_if *nif)
{
   if (!bld->gpu_av.record || nif->control != nir_selection_control_dont_flatten ||
       nif->cf_node.parent->type != nir_cf_node_function ||
       !nir_cf_node_is_last(nir_cf_node_next(&nif->cf_node)))
      return false;

   LLVMValueRef condition = gpu_av_word(bld, &nif->condition, 0);
   if (lp_value_is_divergent(condition))
      return false;

   struct lp_build_if_state branch;
   lp_build_if(&branch, bld->base.gallivm, condition);
   visit_cf_list(bld, &nif->then_list);
   lp_build_else(&branch);
   visit_cf_list(bld, &nif->else_list);
   lp_build_endif(&branch);
   return true;
}
