/* SPDX-License-Identifier: MIT */

#ifndef LP_BLD_GPU_AV_H
#define LP_BLD_GPU_AV_H

/* Compiles what nir_gpu_av_expand() leaves for a driver with "native" set.  A failed
 * check and a look-up in the address table are calls into C, which LLVM need not
 * compile, and which cost less than the same in masked vector code.
 *
 * A mask has 32 bits for each lane.  Any other value may be a vector or a scalar.
 */

#include "gallivm/lp_bld.h"
#include "gallivm/lp_bld_gpu_av_driver.h"
#include "util/u_dynarray.h"

struct gallivm_state;
struct nir_block;

/** For one function. */
struct lp_build_gpu_av {
   /** NULL unless the function is instrumented. */
   LLVMValueRef record;
   LLVMValueRef failure, query, pinned;

   /** The mask of reports, the same as bits, and the block in which it holds. */
   LLVMValueRef mask, active;
   const struct nir_block *block;

   /** How many sites so far could have been deferred. */
   unsigned deferrable;
   /** Of struct lp_gpu_av_deferred, and what those leave on the stack. */
   struct util_dynarray deferred;
   LLVMValueRef lanes, words;
   uint32_t lanes_count, word_count;
   /** Where each value is among the words, and each of this block's conditions among the lanes. */
   struct hash_table_u64 *places, *conditions;

   /** The arguments of the next print, on the stack. */
   LLVMValueRef print_words;

   /** Variables with the arguments of add_counts(), and the result of find_counts(). */
   LLVMValueRef timer, used_parts, counters;
   unsigned counter_count;
};

/** Of a fragment shader, given its first coefficient. */
LLVMValueRef lp_build_gpu_av_fragment_record(struct gallivm_state *gallivm, LLVMValueRef a0);

/** Comes before any lp_build_gpu_av_report(). */
void lp_build_gpu_av_begin(struct gallivm_state *gallivm, struct lp_build_gpu_av *av,
                           const LLVMValueRef invocation[3], LLVMValueRef table_key);

/** For the reports that follow, which it must dominate. */
void lp_build_gpu_av_set_mask(struct gallivm_state *gallivm, struct lp_build_gpu_av *av,
                              LLVMValueRef mask);

void lp_build_gpu_av_report(struct gallivm_state *gallivm, struct lp_build_gpu_av *av,
                            LLVMValueRef bad, unsigned row, const LLVMValueRef words[4],
                            bool may_defer);

/** A print is its arguments' words, and then the second call. */
void lp_build_gpu_av_print_word(struct gallivm_state *gallivm, struct lp_build_gpu_av *av,
                                int number, LLVMValueRef vector);
void lp_build_gpu_av_print(struct gallivm_state *gallivm, struct lp_build_gpu_av *av,
                           LLVMValueRef mask, int row, int count);

/** At the end of every function. */
void lp_build_gpu_av_end(struct gallivm_state *gallivm, struct lp_build_gpu_av *av);

/** Returns the load, which may be NULL.  What reports store does not then make LLVM repeat it. */
LLVMValueRef lp_build_gpu_av_invariant(struct gallivm_state *gallivm,
                                       const struct lp_build_gpu_av *av, LLVMValueRef load);

/** size where one buffer holds that many bytes from the address on, and otherwise 0. */
LLVMValueRef lp_build_gpu_av_address_fits(struct gallivm_state *gallivm, struct lp_build_gpu_av *av,
                                          LLVMValueRef mask, LLVMValueRef size,
                                          LLVMValueRef address);

/** 32 bits, for a shader without a record.  NULL where the system's clock must serve. */
LLVMValueRef lp_build_gpu_av_wall_clock(struct gallivm_state *gallivm);

/** A number that is likely to differ between threads. */
LLVMValueRef lp_build_gpu_av_thread(struct gallivm_state *gallivm);

/** 32 bits of the thread's own time.  The processor runs nothing beside a fenced reading. */
LLVMValueRef lp_build_gpu_av_clock(struct gallivm_state *gallivm, const struct lp_build_gpu_av *av,
                                   bool fenced);

/** Keeps LLVM from putting off a value's computation beyond the next call. */
void lp_build_gpu_av_pin(struct gallivm_state *gallivm, struct lp_build_gpu_av *av,
                         LLVMValueRef value);

/** The next two compile NIR_GPU_AV_BEGIN_COUNTS and its probes. */
void lp_build_gpu_av_begin_counts(struct gallivm_state *gallivm, struct lp_build_gpu_av *av,
                                  LLVMValueRef shards, unsigned counters);

void lp_build_gpu_av_count(struct gallivm_state *gallivm, const struct lp_build_gpu_av *av,
                           LLVMValueRef mask, LLVMValueRef condition, unsigned counter,
                           unsigned amount);

/** The next two are for the timer, and have no loop over all lanes. */
LLVMValueRef lp_build_gpu_av_ballot(struct gallivm_state *gallivm, LLVMValueRef mask,
                                    LLVMValueRef condition);

void lp_build_gpu_av_add(struct gallivm_state *gallivm, LLVMValueRef mask, LLVMValueRef addresses,
                         LLVMValueRef values);

#endif
