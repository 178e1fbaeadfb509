/* SPDX-License-Identifier: MIT */

#ifndef RESULT_BUFFER_FIXTURE_H
#define RESULT_BUFFER_FIXTURE_H

/* A result buffer in the heap, where an address is a pointer, and what shaders do to it. */

#include "gpu_av/results/gpu_av_result_buffer.h"
#include "util/u_math.h"
#include "unit.h"

#define STAMP_WORDS (sizeof(struct gpu_av_stamp) / sizeof(uint32_t))

static struct gpu_av_result_buffer result_buffer;
static struct gpu_av_backlog backlog;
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

#define BATCH_COMMANDS 1000

/** With one backlog in it. */
static inline void
open_result_buffer(uint32_t sites, bool prints)
{
   CHECK(gpu_av_result_buffer_init(&result_buffer, &host_allocator,
                                   (struct gpu_av_result_size){ sites, sites }));
   CHECK(!prints || gpu_av_result_buffer_add_prints(&result_buffer));
   CHECK(gpu_av_backlog_init(&backlog, &host_allocator));
   gpu_av_backlog_join(&backlog, &result_buffer, BATCH_COMMANDS);
}

static inline struct gpu_av_losses
close_result_buffer(void)
{
   const struct gpu_av_losses losses = gpu_av_backlog_leave(&backlog);
   gpu_av_backlog_finish(&backlog, &host_allocator);
   gpu_av_result_buffer_finish(&result_buffer);
   return losses;
}

static inline struct gpu_av_results *
results(void)
{
   return &result_buffer.layout;
}

struct counted_fault {
   struct gpu_av_fault fault;
   uint32_t count;
};

/** Appends a struct counted_fault for each of the backlog's failures that has happened again. */
static inline void
take_faults(struct gpu_av_backlog *from, struct util_dynarray *faults)
{
   gpu_av_result_buffer_read(&result_buffer, false);
   util_dynarray_foreach(&from->failures, struct gpu_av_failure, failure) {
      uint32_t peak;
      const struct counted_fault taken = { failure->fault, gpu_av_result_buffer_take_count(
                                                              &result_buffer, failure, &peak) };
      if (taken.count)
         util_dynarray_append(faults, taken);
   }
}

static inline struct gpu_av_slot *
slot_at(uint32_t index)
{
   return (struct gpu_av_slot *)(uintptr_t)results()->slots + index;
}

static inline struct gpu_av_fault_log *
fault_log(void)
{
   return (struct gpu_av_fault_log *)(uintptr_t)results()->faults;
}

static inline struct gpu_av_print_counts *
print_counts(void)
{
   return (struct gpu_av_print_counts *)(uintptr_t)results()->print_counts;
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

/** Returns the fault's place in the log. */
static inline struct gpu_av_fault *
plant(uint32_t index, struct gpu_av_fault fault, uint32_t count)
{
   struct gpu_av_fault *stored = &fault_log()->faults[fault_log()->used++];
   *slot_at(index) = (struct gpu_av_slot){ 1000 + index, count };
   *stored = fault;
   stored->slot = index + 1;
   return stored;
}

static inline void
attempt_print(void)
{
   print_counts()->sites[0]++;
}

/** Returns the entry's header. */
static inline uint32_t *
plant_print(struct gpu_av_stamp stamp, const uint32_t *words, uint32_t count)
{
   uint32_t *entry = (uint32_t *)(uintptr_t)results()->print_words + print_counts()->used;
   const uint32_t length = 1 + STAMP_WORDS + count;

   attempt_print();
   print_counts()->used += ALIGN_POT(length, 2);
   entry[0] = GPU_AV_PRINT_MAGIC + length;
   memcpy(entry + 1, &stamp, sizeof(stamp));
   memcpy(entry + 1 + STAMP_WORDS, words, count * sizeof(*words));
   return entry;
}

#endif
