/* SPDX-License-Identifier: MIT */

#ifndef LP_BLD_GPU_AV_CALLS_H
#define LP_BLD_GPU_AV_CALLS_H

/* The C functions that instrumented shaders call, and what they pass on their stack.
 * "lanes" has a bit for each lane.
 */

#include "gallivm/lp_bld_type.h"
#include "gpu_av/abi/gpu_av_layout.h"

#define LP_GPU_AV_MAX_LANES (LP_MAX_VECTOR_WIDTH / 32)

/** A fault's detail, then its values. */
#define LP_GPU_AV_WORDS (1 + GPU_AV_FAULT_VALUES)

/** Takes two bits for each word.  A site's "form" has those, and its row above them. */
enum lp_gpu_av_word_form {
   /** 0, except in a struct lp_gpu_av_deferred. */
   LP_GPU_AV_WORD_CONSTANT,
   LP_GPU_AV_WORD_SCALAR,
   LP_GPU_AV_WORD_VECTOR,
};

struct lp_gpu_av_failure {
   uint32_t words[LP_GPU_AV_WORDS][LP_GPU_AV_MAX_LANES];
   uint32_t invocation[3][LP_GPU_AV_MAX_LANES];
   const struct gpu_av_record *record;
   uint64_t table_key;
   uint32_t invocation_forms;

   /** A ring of the latest reports, so that a lane counts once however often it repeats one. */
   uint32_t reports;
   struct lp_gpu_av_reported {
      uint32_t row, detail, lanes;
   } latest[32];
};

/** A site that leaves its lanes and its words on the stack, whether or not it fails. */
struct lp_gpu_av_deferred {
   uint32_t form;
   /** A constant, or else where the word is among all that were left. */
   uint32_t words[LP_GPU_AV_WORDS];
   /** If all active lanes fail together, it leaves only 1 or 0, and this is where they are. */
   uint32_t active;
   /** Where its lanes are.  Sites that have one block and one condition share them. */
   uint32_t lanes;
};

#define LP_GPU_AV_OWN_LANES UINT32_MAX

static inline uint32_t
lp_gpu_av_counts_in_part(uint32_t length)
{
   return (length + 63) / 64;
}

struct lp_gpu_av_query {
   uint64_t addresses[LP_GPU_AV_MAX_LANES];
   uint32_t sizes[LP_GPU_AV_MAX_LANES];
};

struct lp_gpu_av_functions {
   void (*report)(struct lp_gpu_av_failure *failure, uint32_t lanes, uint32_t form);

   /** Ignores the failure's words. */
   void (*report_deferred)(struct lp_gpu_av_failure *failure,
                           const struct lp_gpu_av_deferred *sites, const uint8_t *lanes,
                           uint32_t count, const uint32_t *words);

   /** Ignores the failure's words. */
   void (*print)(const struct lp_gpu_av_failure *failure, uint32_t lanes, uint32_t row,
                 const uint32_t words[][LP_GPU_AV_MAX_LANES], uint32_t count);

   /** Returns the lanes whose bytes no one buffer holds. */
   uint32_t (*find_outside)(const struct lp_gpu_av_query *query, uint32_t lanes, const char *table);

   /** The thread's counters of lanes, which are zeros between shaders. */
   uint64_t *(*find_counts)(void);
   /** Moves them to a timer.  A bit for each part that was used spares a large shader the rest. */
   void (*add_counts)(struct gpu_av_timer_shard *shards, uint64_t used_parts, uint32_t length);

   uint32_t (*read_clock)(void);
   uint32_t (*read_fenced_clock)(void);
};

uint32_t lp_gpu_av_read_fenced_clock(void);

#endif
