/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_MEMORY_H
#define GPU_AV_MEMORY_H

#include <stdbool.h>
#include <stdint.h>

/** Memory that both the host and shaders see, coherently. */
struct gpu_av_memory {
   void *map;
   uint64_t address;
   uint64_t size;
   /** The allocator's own. */
   void *owner;
};

/** Where hidden memory comes from.  Both functions may be called from any thread. */
struct gpu_av_allocator {
   /**
    * The contents are undefined.  The address is aligned to the size rounded up
    * to a power of two, or to 4096 if that is less.
    */
   bool (*alloc)(struct gpu_av_allocator *allocator, uint64_t size, struct gpu_av_memory *memory);
   /** Does nothing if memory->map is NULL, and leaves it so. */
   void (*free)(struct gpu_av_allocator *allocator, struct gpu_av_memory *memory);
};

#endif
