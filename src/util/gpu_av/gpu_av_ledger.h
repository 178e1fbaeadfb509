/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_LEDGER_H
#define GPU_AV_LEDGER_H

/* The host's end of struct gpu_av_results: the memory in which a batch of
 * commands leaves its faults and prints.  A shader in "fast" mode can overwrite
 * that memory, so nothing read from it is trusted.  The caller locks.
 */

#include "util/u_dynarray.h"
#include "gpu_av_layout.h"
#include "gpu_av_memory.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The memory for a batch's prints, which take 32 bytes and their arguments each. */
#define GPU_AV_PRINT_BYTES (4u << 20)

struct gpu_av_ledger {
   struct gpu_av_allocator *allocator;
   /** What records point to. */
   struct gpu_av_memory header;
   struct gpu_av_memory slots, faults, prints;
   /** The header as the host wrote it. */
   struct gpu_av_results layout;

   /* What was read while shaders were still running, and so could not be cleared. */
   uint32_t *counts_read;
   uint32_t print_words_read;
   uint64_t prints_read;
};

/** What a batch of commands may write. */
struct gpu_av_demand {
   uint32_t commands;
   /** The sites of all its shaders, each shader once. */
   uint64_t sites;
   /** The sum over commands of their shaders' sites. */
   uint64_t site_commands;
   bool prints;
};

struct gpu_av_failure {
   struct gpu_av_fault fault;
   uint32_t count, peak;
};

/** Returns false without memory.  The ledger works at once, but has almost no room. */
bool gpu_av_ledger_init(struct gpu_av_ledger *ledger, struct gpu_av_allocator *allocator);

void gpu_av_ledger_finish(struct gpu_av_ledger *ledger);

/**
 * Makes room, while no shader runs.  If this returns false for lack of memory,
 * the ledger still works, and counts what does not fit.
 */
bool gpu_av_ledger_reserve(struct gpu_av_ledger *ledger, const struct gpu_av_demand *demand);

/**
 * Gives the ledger an empty log for prints, or none, while no shader runs.  Returns
 * the one that it had, which an idle read has left empty.  So ledgers can share logs.
 */
struct gpu_av_memory gpu_av_ledger_swap_prints(struct gpu_av_ledger *ledger,
                                               struct gpu_av_memory log);

/** Says whether the shaders that start from now on are timed.  At first they are. */
void gpu_av_ledger_set_timed(struct gpu_av_ledger *ledger, bool timed);

/**
 * Appends a struct gpu_av_failure for each that is new.  idle promises that no
 * shader is running, and lets the ledger be cleared.  Returns how many faults
 * did not fit.
 */
uint64_t gpu_av_ledger_take_failures(struct gpu_av_ledger *ledger, bool idle,
                                     struct util_dynarray *failures);

/** Returns whether the print made sense. */
typedef bool (*gpu_av_print_callback)(void *data, const struct gpu_av_stamp *stamp,
                                      const uint32_t *words, uint32_t word_count);

/** The same for prints, in the order in which they began. */
uint64_t gpu_av_ledger_take_prints(struct gpu_av_ledger *ledger, bool idle,
                                   gpu_av_print_callback callback, void *data);

#ifdef __cplusplus
}
#endif

#endif
