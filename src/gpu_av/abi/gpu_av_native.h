/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_NATIVE_H
#define GPU_AV_NATIVE_H

/* What a shader does to the hidden memory, for a driver whose shaders can call C.
 * Addresses are the host's pointers.  gpu_av_layout.h describes both tables.
 */

#include <stdbool.h>
#include <string.h>

#include "util/macros.h"
#include "util/u_atomic.h"
#include "gpu_av_layout.h"

static inline void *
gpu_av_native_pointer(uint64_t address)
{
   return (void *)(uintptr_t)address;
}

static inline uint32_t
gpu_av_native_hash(const struct gpu_av_fault *fault, unsigned which, uint32_t command_term)
{
   const uint32_t *factors = gpu_av_hash_factors[which];
   return fault->stamp.table_key[which] + fault->stamp.site * factors[0] +
          fault->detail * factors[1] + command_term * factors[2];
}

/**
 * Counts count failures, and stores the fault if it is the first of its kind.  The
 * fault has its record's command.  Returns its slot.
 */
static inline struct gpu_av_slot *
gpu_av_native_report(const struct gpu_av_results *results, const struct gpu_av_fault *fault,
                     uint32_t count)
{
   struct gpu_av_slot *slots = gpu_av_native_pointer(results->slots);
   const uint32_t command = results->first_command + fault->stamp.command;
   uint32_t index, found;

   for (uint32_t probe = 0;; probe++) {
      const bool in_reserve = probe >= GPU_AV_PROBES, overflows = probe >= 2 * GPU_AV_PROBES;
      const uint32_t command_term = in_reserve ? 0 : command + 1;
      const uint32_t hash = gpu_av_native_hash(fault, 0, command_term);
      const uint32_t place = (hash ^ hash >> 15) + probe;

      index = overflows    ? 0
              : in_reserve ? 1 + (place & results->reserve_mask)
                           : 2 + results->reserve_mask + (place & results->slot_mask);
      const uint32_t key = MAX2(gpu_av_native_hash(fault, 1, command_term), 1);
      found = p_atomic_cmpxchg(&slots[index].key, 0, key);
      if (overflows || !found || found == key)
         break;
   }

   /* A loop can fail more often than a count holds.  What other threads add meanwhile is small. */
   if (p_atomic_read(&slots[index].count) < UINT32_MAX - UINT16_MAX)
      p_atomic_add(&slots[index].count, count);

   if (!found) {
      struct gpu_av_fault_log *log = gpu_av_native_pointer(results->faults);
      struct gpu_av_fault *stored = &log->faults[p_atomic_fetch_add(&log->used, 1)];
      memcpy(stored, fault, offsetof(struct gpu_av_fault, slot));
      stored->stamp.command = command;
      p_atomic_set(&stored->slot, index + 1);
   }
   return &slots[index];
}

/** Appends a print, if the log has room.  The stamp has its record's command. */
static inline void
gpu_av_native_print(const struct gpu_av_results *results, struct gpu_av_stamp stamp,
                    const uint32_t *words, uint32_t word_stride, uint32_t word_count)
{
   struct gpu_av_print_counts *counts = gpu_av_native_pointer(results->print_counts);
   const uint32_t counter = (stamp.table_key[0] + stamp.site) & results->print_counter_mask;
   const uint32_t earlier_prints = p_atomic_fetch_add(&counts->sites[counter], 1);

   uint32_t allowance = results->print_capacity;
   for (unsigned i = 0; i < ARRAY_SIZE(gpu_av_print_steps); i++)
      allowance -= earlier_prints >= gpu_av_print_steps[i] ? results->print_capacity / 8 : 0;
   if (p_atomic_read(&counts->used) >= allowance)
      return;

   const uint32_t first_word = 1 + sizeof(stamp) / sizeof(uint32_t);
   const uint32_t length = ALIGN_POT(first_word + word_count, 2);
   const uint32_t start = p_atomic_fetch_add(&counts->used, length);
   if (start + length > results->print_capacity)
      return;

   uint32_t *entry = (uint32_t *)gpu_av_native_pointer(results->print_words) + start;
   stamp.command += results->first_command;
   memcpy(entry + 1, &stamp, sizeof(stamp));
   for (size_t i = 0; i < word_count; i++)
      entry[first_word + i] = words[i * word_stride];
   p_atomic_set(entry, GPU_AV_PRINT_MAGIC + first_word + word_count);
}

static inline void
gpu_av_native_raise_peak(struct gpu_av_slot *slot, uint32_t value)
{
   for (uint32_t peak = p_atomic_read(&slot->peak); peak < value;)
      peak = p_atomic_cmpxchg(&slot->peak, peak, value);
}

/** The addresses under one middle node of the address table. */
#define GPU_AV_NATIVE_MIDDLE_SPAN (UINT64_C(1) << 30)

static inline const int32_t *
gpu_av_native_middle(const char *table, uint64_t address)
{
   const uint64_t root =
      MIN2((address + (1ull << 47)) / GPU_AV_NATIVE_MIDDLE_SPAN, GPU_AV_ADDRESS_ROOTS);
   const int64_t middle = ((const int32_t *)(table + GPU_AV_ADDRESS_ROOT_OFFSET))[root];
   return (const int32_t *)(table + middle * GPU_AV_ADDRESS_NODE_UNIT);
}

static inline bool
gpu_av_native_has_room_under(const char *table, const int32_t *middle, uint64_t offset,
                             uint32_t size)
{
   const int64_t leaf = middle[offset >> 12];
   const uint32_t room =
      ((const uint16_t *)(table + leaf * GPU_AV_ADDRESS_NODE_UNIT))[offset >> 4 & 0xff];
   return room >= offset % GPU_AV_ADDRESS_GRANULE + size;
}

/** Whether one buffer holds size bytes, at most GPU_AV_ADDRESS_STEP, from the address on. */
static inline bool
gpu_av_native_has_room(const char *table, uint64_t address, uint32_t size)
{
   return gpu_av_native_has_room_under(table, gpu_av_native_middle(table, address),
                                       address % GPU_AV_NATIVE_MIDDLE_SPAN, size);
}

#endif
