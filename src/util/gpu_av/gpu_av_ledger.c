/* SPDX-License-Identifier: MIT */

#include "gpu_av_ledger.h"

#include <stdlib.h>
#include <string.h>

#include "util/u_math.h"

#define PRINT_COUNTERS 4096
#define MAX_SLOTS      (1u << 22)
#define STAMP_WORDS    (sizeof(struct gpu_av_stamp) / 4)

/* The header carries the smallest tables that shaders can use. */
struct header {
   struct gpu_av_results results;
   struct gpu_av_slot slots[3];
   struct gpu_av_fault faults[3];
   uint32_t print_counter;
};

static uint32_t
slot_count(const struct gpu_av_results *layout)
{
   return layout->reserve_mask + layout->slot_mask + 3;
}

static void
free_slots(struct gpu_av_ledger *ledger)
{
   ledger->allocator->free(ledger->allocator, &ledger->slots);
   ledger->allocator->free(ledger->allocator, &ledger->faults);
   ledger->layout.slots = ledger->header.address + offsetof(struct header, slots);
   ledger->layout.faults = ledger->header.address + offsetof(struct header, faults);
   ledger->layout.reserve_mask = ledger->layout.slot_mask = 0;

   free(ledger->counts_read);
   ledger->counts_read = NULL;
}

bool
gpu_av_ledger_init(struct gpu_av_ledger *ledger, struct gpu_av_allocator *allocator)
{
   *ledger = (struct gpu_av_ledger){ .allocator = allocator };
   if (!allocator->alloc(allocator, sizeof(struct header), &ledger->header))
      return false;

   free_slots(ledger);
   ledger->layout.print_counters = ledger->header.address + offsetof(struct header, print_counter);
   *(struct header *)ledger->header.map = (struct header){ .results = ledger->layout };
   return true;
}

void
gpu_av_ledger_finish(struct gpu_av_ledger *ledger)
{
   free_slots(ledger);
   ledger->allocator->free(ledger->allocator, &ledger->prints);
   ledger->allocator->free(ledger->allocator, &ledger->header);
}

/* Probes stay short while a table is at most half full. */
static uint32_t
mask_for(uint64_t entries)
{
   return util_next_power_of_two(CLAMP(2 * entries, GPU_AV_PROBES, MAX_SLOTS)) - 1;
}

static bool
reserve_slots(struct gpu_av_ledger *ledger, const struct gpu_av_demand *demand)
{
   /* Room for every site in every command would be mostly wasted.  This is
    * enough for a few faults in each command and at each site, or for all.
    */
   const uint64_t expected = MAX2(4 * (demand->commands + demand->sites), 16384);
   struct gpu_av_results layout = ledger->layout;
   layout.reserve_mask = mask_for(demand->sites);
   layout.slot_mask = mask_for(MIN2(demand->site_commands, expected));

   if (layout.reserve_mask <= ledger->layout.reserve_mask &&
       layout.slot_mask <= ledger->layout.slot_mask)
      return true;

   free_slots(ledger);

   struct gpu_av_allocator *allocator = ledger->allocator;
   const uint64_t count = slot_count(&layout);
   if (!allocator->alloc(allocator, count * sizeof(struct gpu_av_slot), &ledger->slots) ||
       !allocator->alloc(allocator, count * sizeof(struct gpu_av_fault), &ledger->faults)) {
      free_slots(ledger);
      return false;
   }

   memset(ledger->slots.map, 0, count * sizeof(struct gpu_av_slot));
   layout.slots = ledger->slots.address;
   layout.faults = ledger->faults.address;
   ledger->layout = layout;
   return true;
}

struct gpu_av_memory
gpu_av_ledger_swap_prints(struct gpu_av_ledger *ledger, struct gpu_av_memory log)
{
   const struct gpu_av_memory old = ledger->prints;
   struct gpu_av_results *layout = &ledger->layout;

   ledger->prints = log;
   layout->print_counters =
      log.map ? log.address : ledger->header.address + offsetof(struct header, print_counter);
   layout->print_counter_mask = log.map ? PRINT_COUNTERS - 1 : 0;
   layout->print_words = log.address + PRINT_COUNTERS * sizeof(uint32_t);
   layout->print_capacity = log.map ? GPU_AV_PRINT_BYTES / 4 - PRINT_COUNTERS : 0;

   *(struct gpu_av_results *)ledger->header.map = *layout;
   return old;
}

static bool
reserve_prints(struct gpu_av_ledger *ledger)
{
   struct gpu_av_memory log;
   if (ledger->prints.map)
      return true;
   if (!ledger->allocator->alloc(ledger->allocator, GPU_AV_PRINT_BYTES, &log))
      return false;

   memset(log.map, 0, GPU_AV_PRINT_BYTES);
   gpu_av_ledger_swap_prints(ledger, log);
   return true;
}

bool
gpu_av_ledger_reserve(struct gpu_av_ledger *ledger, const struct gpu_av_demand *demand)
{
   const bool has_slots = !demand->sites || reserve_slots(ledger, demand);
   const bool has_prints = !demand->prints || reserve_prints(ledger);

   *(struct gpu_av_results *)ledger->header.map = ledger->layout;
   return has_slots && has_prints;
}

void
gpu_av_ledger_set_timed(struct gpu_av_ledger *ledger, bool timed)
{
   if (ledger->layout.untimed != !timed)
      ((struct gpu_av_results *)ledger->header.map)->untimed = ledger->layout.untimed = !timed;
}

/* Returns how much of a slot's count is new, and marks that as read. */
static uint32_t
take_count(struct gpu_av_ledger *ledger, struct gpu_av_slot *slot, uint32_t index, bool idle)
{
   if (!idle && !ledger->counts_read) {
      ledger->counts_read = calloc(slot_count(&ledger->layout), sizeof(uint32_t));
      if (!ledger->counts_read)
         return 0;
   }

   const uint32_t count = *(volatile uint32_t *)&slot->count;
   uint32_t read = 0;
   if (ledger->counts_read) {
      read = ledger->counts_read[index];
      ledger->counts_read[index] = idle ? 0 : count;
   }

   if (idle)
      *slot = (struct gpu_av_slot){ 0 };
   return count - read;
}

uint64_t
gpu_av_ledger_take_failures(struct gpu_av_ledger *ledger, bool idle, struct util_dynarray *failures)
{
   struct header *header = ledger->header.map;
   struct gpu_av_slot *slots = ledger->slots.map ? ledger->slots.map : header->slots;
   struct gpu_av_fault *faults = ledger->faults.map ? ledger->faults.map : header->faults;
   const uint32_t total = slot_count(&ledger->layout);
   uint64_t dropped = 0;

   for (uint32_t i = 0; i < total; i++) {
      const uint32_t key = slots[i].key;
      if (likely(!key))
         continue;

      /* The invocation that claimed the slot may still be writing. */
      const bool complete = i > 0 && faults[i].key == key;
      if (!complete && !idle)
         continue;

      const uint32_t peak = slots[i].peak;
      const uint32_t count = take_count(ledger, &slots[i], i, idle);
      struct gpu_av_failure *failure =
         complete && count ? util_dynarray_grow(failures, struct gpu_av_failure, 1) : NULL;
      if (!failure) {
         dropped += count;
         continue;
      }

      /* A reserve slot counts many commands, of which only one is known. */
      const bool is_reserve = i <= ledger->layout.reserve_mask + 1;
      *failure = (struct gpu_av_failure){ faults[i], is_reserve ? 1 : count, peak };
      dropped += count - failure->count;
      if (idle)
         faults[i].key = 0;
   }
   return dropped;
}

/* Returns the length of the print that starts here, or 0. */
static uint32_t
print_length(const uint32_t *words, uint32_t available)
{
   const uint32_t length = words[0] - GPU_AV_PRINT_MAGIC;
   const uint32_t longest = MIN2(available, 1 + STAMP_WORDS + GPU_AV_PRINT_MAX_ARG_WORDS);
   return length > STAMP_WORDS && length <= longest ? length : 0;
}

uint64_t
gpu_av_ledger_take_prints(struct gpu_av_ledger *ledger, bool idle, gpu_av_print_callback callback,
                          void *data)
{
   struct header *header = ledger->header.map;
   uint32_t *counters = ledger->prints.map ? ledger->prints.map : &header->print_counter;
   uint32_t *words = counters + ledger->layout.print_counter_mask + 1;
   const uint32_t used = MIN2(header->results.print_used, ledger->layout.print_capacity);

   while (ledger->print_words_read < used) {
      const uint32_t *entry = words + ledger->print_words_read;
      const uint32_t length = print_length(entry, used - ledger->print_words_read);
      if (!length && !idle)
         break;

      if (length) {
         ledger->prints_read += callback(data, (const struct gpu_av_stamp *)(entry + 1),
                                         entry + 1 + STAMP_WORDS, length - 1 - STAMP_WORDS);
      }
      ledger->print_words_read += MAX2(ALIGN_POT(length, 2), 2);
   }

   /* Where there is room, the first print takes some. */
   if (!idle || (!used && ledger->prints.map))
      return 0;

   uint64_t attempted = 0;
   for (uint32_t i = 0; i <= ledger->layout.print_counter_mask; i++)
      attempted += counters[i];
   const uint64_t dropped = attempted - MIN2(attempted, ledger->prints_read);

   memset(counters, 0, (words + used - counters) * sizeof(uint32_t));
   header->results.print_used = 0;
   ledger->print_words_read = 0;
   ledger->prints_read = 0;
   return dropped;
}
