/* SPDX-License-Identifier: MIT */

/* Every access of the GPU to memory, and what the caches let it see. */

#ifndef EMU_CACHE_H
#define EMU_CACHE_H

#include "order.h"
#include "vm.h"

enum path {
   /** A shader's loads, through the caches in front of L2. */
   PATH_SCALAR,
   PATH_VECTOR,
   /** To L2, for accesses that are meant to run beside other work: atomics, coherent loads, polls,
    * and the rings and attachments that the hardware keeps in order.
    */
   PATH_COHERENT,
   /** The command processor, through L2. */
   PATH_CP,
   /** The command processor of GFX8 and GFX12, past L2. */
   PATH_CP_MEMORY,
   /** As the last, for polls. */
   PATH_COHERENT_MEMORY,
};

enum cache_action {
   INVALIDATE_SCALAR = 1 << PATH_SCALAR,
   INVALIDATE_VECTOR = 1 << PATH_VECTOR,
   INVALIDATE_L2 = 1 << 2,
   WRITE_BACK_L2 = 1 << 3,
};

/** Who accesses memory now. */
struct accessor {
   /** The number that its writes get, and its launch.  Both may be 0 for one that only reads. */
   uint32_t work, launch;
   const struct horizon *finished;
};

extern struct accessor accessor;

void mem_read(enum path path, uint64_t address, void *data, size_t size);
void mem_write(enum path path, uint64_t address, const void *data, size_t size);
/** Returns the work that last wrote a word, as order_find() does. */
const struct work *mem_writer(uint64_t address);

static inline uint32_t
mem_word(enum path path, uint64_t address)
{
   uint32_t word;
   mem_read(path, address, &word, sizeof(word));
   return word;
}

/** Only what finished work has written is written back. */
void cache_act(unsigned actions, const struct horizon *finished);
/** A reset: what was not written back is gone. */
void cache_lose(void);
void cache_forget(struct frame *frame);

#endif
