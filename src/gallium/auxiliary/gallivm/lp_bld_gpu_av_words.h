/* SPDX-License-Identifier: MIT */

/* A part of lp_bld_nir_soa.c: loads and stores the words in which checks keep their state.
 *
 * Unless the CPU has a fast gather, LLVM makes a branch for each lane of a masked access, and its
 * time grows faster than the number of branches.  So these have no mask, and give an inactive lane
 * a harmless address.  Only checks set ACCESS_IN_BOUNDS on workgroup or global memory.
 */

static bool
gpu_av_is_word(nir_intrinsic_instr *instr)
{
   return (nir_intrinsic_access(instr) & ACCESS_IN_BOUNDS) && instr->num_components == 1 &&
          lp_nir_instr_src_divergent(&instr->instr, nir_get_io_offset_src_number(instr));
}

/* Every lane's is inside the workgroup's memory. */
static LLVMValueRef
gpu_av_shared_pointers(struct lp_build_nir_soa_context *bld, nir_src *src)
{
   struct gallivm_state *gallivm = bld->base.gallivm;
   struct lp_build_context *uint_bld = &bld->uint_bld;
   const unsigned last = bld->shader->info.shared_size / sizeof(uint32_t) - 1;

   LLVMValueRef offset = cast_type(bld, get_src(bld, src, 0), nir_type_uint, 32);
   LLVMValueRef word = lp_build_min(uint_bld, lp_build_shr_imm(uint_bld, offset, 2),
                                    lp_build_const_int_vec(gallivm, uint_bld->type, last));
   return LLVMBuildGEP2(gallivm->builder, uint_bld->elem_type, bld->shared_ptr, &word, 1, "");
}

static LLVMValueRef
gpu_av_pointers_if(struct lp_build_nir_soa_context *bld, LLVMValueRef mask, LLVMValueRef pointers,
                   LLVMValueRef harmless)
{
   LLVMBuilderRef builder = bld->base.gallivm->builder;
   LLVMTypeRef type = LLVMTypeOf(pointers);
   harmless = LLVMBuildPointerCast(builder, harmless, LLVMGetElementType(type), "");
   return LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntNE, mask, bld->uint_bld.zero, ""),
                          pointers, lp_build_broadcast(bld->base.gallivm, type, harmless), "");
}

/* NULL for a load that is left to the caller. */
static LLVMValueRef
gpu_av_load_word(struct lp_build_nir_soa_context *bld, nir_intrinsic_instr *load)
{
   struct gallivm_state *gallivm = bld->base.gallivm;
   const unsigned length = bld->uint_bld.type.length, bit_size = load->def.bit_size;
   const bool is_shared = load->intrinsic == nir_intrinsic_load_shared;
   if (!gpu_av_is_word(load) || (is_shared && bit_size != 32))
      return NULL;

   LLVMValueRef pointers;
   if (is_shared) {
      pointers = gpu_av_shared_pointers(bld, &load->src[0]);
   } else {
      pointers = global_addr_to_ptr_vec(gallivm, get_src(bld, &load->src[0], 0), length, bit_size);
      pointers = gpu_av_pointers_if(bld, mask_vec_with_helpers(bld), pointers, bld->null_qword_ptr);
   }
   return lp_build_masked_gather(gallivm, length, bit_size,
                                 get_int_bld(bld, true, bit_size, true)->vec_type, pointers,
                                 bld->uint_bld.one);
}

/* False for a store that is left to the caller. */
static bool
gpu_av_store_shared_word(struct lp_build_nir_soa_context *bld, nir_intrinsic_instr *store)
{
   if (!gpu_av_is_word(store) || nir_src_bit_size(store->src[0]) != 32)
      return false;

   LLVMValueRef pointers = gpu_av_pointers_if(
      bld, mask_vec(bld), gpu_av_shared_pointers(bld, &store->src[1]), bld->noop_store_ptr);
   LLVMValueRef value = cast_type(bld, get_src(bld, &store->src[0], 0), nir_type_uint, 32);
   lp_build_masked_scatter(bld->base.gallivm, bld->uint_bld.type.length, 32, pointers, value,
                           bld->uint_bld.one);
   return true;
}
