/* SPDX-License-Identifier: MIT */

#ifndef LEDGER_FIXTURE_H
#define LEDGER_FIXTURE_H

/* A ledger in the heap, where an address is a pointer, and what shaders do to it. */

#include "util/gpu_av/gpu_av_ledger.h"
#include "util/u_math.h"
#include "unit.h"

#define STAMP_WORDS (sizeof(struct gpu_av_stamp) / sizeof(uint32_t))

static struct gpu_av_ledger ledger;
static unsigned live_allocations, allocations_left = ~0u;

static bool
host_alloc(struct gpu_av_allocator *allocator, uint64_t size, struct gpu_av_memory *memory)
{
   if (!allocations_left)
      return false;

   void *map;
   CHECK(!posix_memalign(&map, 4096, size));
   *memory = (struct gpu_av_memory){ memset(map, 0xcd, size), (uintptr_t)map, size };
   allocations_left--;
   live_allocations++;
   return true;
}

static void
host_free(struct gpu_av_allocator *allocator, struct gpu_av_memory *memory)
{
   live_allocations -= memory->map != NULL;
   free(memory->map);
   memory->map = NULL;
}

static struct gpu_av_allocator host_allocator = { host_alloc, host_free };

/** For one command. */
static inline void
open_ledger(uint32_t sites, bool prints)
{
   CHECK(gpu_av_ledger_init(&ledger, &host_allocator));
   CHECK(gpu_av_ledger_reserve(&ledger, &(struct gpu_av_demand){ 1, sites, sites, prints }));
}

static inline struct gpu_av_results *
results(void)
{
   return ledger.header.map;
}

static inline struct gpu_av_slot *
slot_at(uint32_t index)
{
   return (struct gpu_av_slot *)(uintptr_t)results()->slots + index;
}

static inline struct gpu_av_fault *
fault_at(uint32_t index)
{
   return (struct gpu_av_fault *)(uintptr_t)results()->faults + index;
}

#define OVERFLOW_SLOT      0
#define FIRST_RESERVE_SLOT 1

/** The index of one of the slots that tell commands apart. */
static inline uint32_t
main_slot(uint32_t n)
{
   CHECK(n <= results()->slot_mask);
   return FIRST_RESERVE_SLOT + results()->reserve_mask + 1 + n;
}

static inline void
plant(uint32_t index, struct gpu_av_fault fault, uint32_t count)
{
   fault.key = 1000 + index;
   *slot_at(index) = (struct gpu_av_slot){ fault.key, count };
   *fault_at(index) = fault;
}

static inline void
attempt_print(void)
{
   ++*(uint32_t *)(uintptr_t)results()->print_counters;
}

/** Returns the entry's header. */
static inline uint32_t *
plant_print(struct gpu_av_stamp stamp, const uint32_t *words, uint32_t count)
{
   uint32_t *entry = (uint32_t *)(uintptr_t)results()->print_words + results()->print_used;
   const uint32_t length = 1 + STAMP_WORDS + count;

   attempt_print();
   results()->print_used += ALIGN_POT(length, 2);
   entry[0] = GPU_AV_PRINT_MAGIC + length;
   memcpy(entry + 1, &stamp, sizeof(stamp));
   memcpy(entry + 1 + STAMP_WORDS, words, count * sizeof(*words));
   return entry;
}

#endif
