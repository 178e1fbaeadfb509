/* SPDX-License-Identifier: MIT */

#include "gpu_av_result_buffer.h"

#include <string.h>

#include "util/os_time.h"
#include "util/u_atomic.h"
#include "util/u_math.h"

#define PRINT_COUNTERS 4096
#define MAX_SLOTS      (1u << 22)
#define STAMP_WORDS    (sizeof(struct gpu_av_stamp) / 4)

/* How long a shader that is still running may take over one print. */
#define PRINT_PATIENCE_NS 100000000

struct entry {
   /** As in struct gpu_av_fault, or 0 until the fault is whole. */
   uint32_t slot;
   uint32_t count_taken;
};

static uint32_t
slot_count(const struct gpu_av_results *layout)
{
   return layout->reserve_mask + layout->slot_mask + 3;
}

/* Puts the faults, the slots and one counter for prints at an address.  Returns their size. */
static uint64_t
lay_out(struct gpu_av_results *layout, uint64_t address)
{
   layout->faults = address;
   layout->slots = address + sizeof(struct gpu_av_fault_log) +
                   (uint64_t)slot_count(layout) * sizeof(struct gpu_av_fault);
   layout->print_counts = layout->slots + (uint64_t)slot_count(layout) * sizeof(struct gpu_av_slot);
   layout->print_words = address;
   return layout->print_counts + sizeof(struct gpu_av_print_counts) + sizeof(uint32_t) - address;
}

static void *
mapped(const struct gpu_av_memory *memory, uint64_t address)
{
   return (char *)memory->map + (address - memory->address);
}

static struct gpu_av_slot *
slots(const struct gpu_av_result_buffer *result_buffer)
{
   return mapped(&result_buffer->tables, result_buffer->layout.slots);
}

static struct gpu_av_print_counts *
print_counts(const struct gpu_av_result_buffer *result_buffer)
{
   return mapped(result_buffer->prints.map ? &result_buffer->prints : &result_buffer->tables,
                 result_buffer->layout.print_counts);
}

static uint32_t *
print_words(const struct gpu_av_result_buffer *result_buffer)
{
   return mapped(&result_buffer->prints, result_buffer->layout.print_words);
}

/* Probes stay short while a table is at most half full. */
static uint32_t
mask_for(uint64_t entries)
{
   return util_next_power_of_two(CLAMP(2 * entries, GPU_AV_PROBES, MAX_SLOTS)) - 1;
}

bool
gpu_av_result_buffer_init(struct gpu_av_result_buffer *result_buffer,
                          struct gpu_av_allocator *allocator, struct gpu_av_result_size room)
{
   *result_buffer = (struct gpu_av_result_buffer){
      .allocator = allocator,
      .layout = { .reserve_mask = mask_for(room.sites), .slot_mask = mask_for(room.faults) },
   };
   rb_tree_init(&result_buffer->backlogs);

   const uint64_t size = lay_out(&result_buffer->layout, 0);
   if (!allocator->alloc(allocator, size, &result_buffer->tables))
      return false;

   memset(result_buffer->tables.map, 0, size);
   lay_out(&result_buffer->layout, result_buffer->tables.address);
   return true;
}

void
gpu_av_result_buffer_finish(struct gpu_av_result_buffer *result_buffer)
{
   result_buffer->allocator->free(result_buffer->allocator, &result_buffer->prints);
   result_buffer->allocator->free(result_buffer->allocator, &result_buffer->tables);
   util_dynarray_fini(&result_buffer->entries);
}

bool
gpu_av_result_buffer_add_prints(struct gpu_av_result_buffer *result_buffer)
{
   if (result_buffer->prints.map)
      return true;
   if (!result_buffer->allocator->alloc(result_buffer->allocator, GPU_AV_PRINT_BYTES,
                                        &result_buffer->prints))
      return false;

   const uint32_t counts = ALIGN_POT(sizeof(struct gpu_av_print_counts) + 4 * PRINT_COUNTERS, 8);
   memset(result_buffer->prints.map, 0, GPU_AV_PRINT_BYTES);
   result_buffer->layout.print_counts = result_buffer->prints.address;
   result_buffer->layout.print_counter_mask = PRINT_COUNTERS - 1;
   result_buffer->layout.print_words = result_buffer->prints.address + counts;
   result_buffer->layout.print_capacity = (GPU_AV_PRINT_BYTES - counts) / 4;
   return true;
}

uint32_t
gpu_av_result_buffer_faults(const struct gpu_av_result_buffer *result_buffer)
{
   const struct gpu_av_fault_log *log = result_buffer->tables.map;
   const uint32_t used = p_atomic_read(&log->used);
   return MIN2(used, slot_count(&result_buffer->layout));
}

uint32_t
gpu_av_result_buffer_print_words(const struct gpu_av_result_buffer *result_buffer)
{
   const uint32_t used = p_atomic_read(&print_counts(result_buffer)->used);
   return MIN2(used, result_buffer->layout.print_capacity);
}

bool
gpu_av_result_buffer_has_room(const struct gpu_av_result_buffer *result_buffer,
                              struct gpu_av_result_size room)
{
   const struct gpu_av_results *layout = &result_buffer->layout;
   return mask_for(room.faults) <= layout->slot_mask &&
          mask_for(room.sites) <= layout->reserve_mask &&
          !gpu_av_result_buffer_faults(result_buffer) &&
          gpu_av_result_buffer_print_words(result_buffer) <= layout->print_capacity / 4 &&
          result_buffer->next_command <= INT32_MAX;
}

static int
compare_backlogs(const struct rb_node *left, const struct rb_node *right)
{
   const struct gpu_av_backlog *a = rb_node_data(struct gpu_av_backlog, left, node);
   const struct gpu_av_backlog *b = rb_node_data(struct gpu_av_backlog, right, node);
   return (b->first_command > a->first_command) - (b->first_command < a->first_command);
}

static int
compare_with_command(const struct rb_node *node, const void *key)
{
   const struct gpu_av_backlog *backlog = rb_node_data(struct gpu_av_backlog, node, node);
   const uint32_t command = *(const uint32_t *)key;
   return command < backlog->first_command ? -1
                                           : command - backlog->first_command >= backlog->commands;
}

/* Makes the stamp's command count from that backlog's first.  Returns NULL if there is none. */
static struct gpu_av_backlog *
find_owner(struct gpu_av_result_buffer *result_buffer, struct gpu_av_stamp *stamp)
{
   struct rb_node *node =
      rb_tree_search(&result_buffer->backlogs, &stamp->command, compare_with_command);
   if (!node)
      return NULL;

   struct gpu_av_backlog *backlog = rb_node_data(struct gpu_av_backlog, node, node);
   stamp->command -= backlog->first_command;
   return backlog;
}

static void
read_faults(struct gpu_av_result_buffer *result_buffer)
{
   const struct gpu_av_fault_log *log = result_buffer->tables.map;
   const uint32_t used = gpu_av_result_buffer_faults(result_buffer);

   for (uint32_t i = result_buffer->faults_read; i < used; i++) {
      if (i == util_dynarray_num_elements(&result_buffer->entries, struct entry)) {
         struct entry *added = util_dynarray_grow(&result_buffer->entries, struct entry, 1);
         if (!added)
            return;
         *added = (struct entry){ 0 };
      }

      /* The invocation that claimed the slot may still be writing. */
      struct entry *entry = util_dynarray_element(&result_buffer->entries, struct entry, i);
      const uint32_t slot = entry->slot ? 0 : p_atomic_read(&log->faults[i].slot);
      if (slot && slot <= slot_count(&result_buffer->layout)) {
         struct gpu_av_fault fault = log->faults[i];
         struct gpu_av_backlog *owner = slot > 1 ? find_owner(result_buffer, &fault.stamp) : NULL;
         struct gpu_av_failure *failure =
            owner ? util_dynarray_grow(&owner->failures, struct gpu_av_failure, 1) : NULL;
         if (failure)
            *failure = (struct gpu_av_failure){ fault, i };
         entry->slot = slot;
      }
      result_buffer->faults_read += entry->slot && i == result_buffer->faults_read;
   }
}

/* Returns the length of the print that starts here, or 0. */
static uint32_t
print_length(const uint32_t *words, uint32_t available)
{
   const uint32_t length = p_atomic_read(words) - GPU_AV_PRINT_MAGIC;
   const uint32_t longest = MIN2(available, 1 + STAMP_WORDS + GPU_AV_PRINT_MAX_ARG_WORDS);
   return length > STAMP_WORDS && length <= longest ? length : 0;
}

static void
read_prints(struct gpu_av_result_buffer *result_buffer, bool finished)
{
   const uint32_t used = gpu_av_result_buffer_print_words(result_buffer);
   int64_t deadline = 0;

   while (result_buffer->print_words_read < used) {
      const uint32_t *entry = print_words(result_buffer) + result_buffer->print_words_read;
      const uint32_t length = print_length(entry, used - result_buffer->print_words_read);
      if (!length && !finished)
         return;

      if (!length && result_buffer->executions > 1) {
         deadline = deadline ? deadline : os_time_get_absolute_timeout(PRINT_PATIENCE_NS);
         if (os_time_get_nano() < deadline) {
            os_time_sleep(10);
            continue;
         }
      }

      if (length) {
         struct gpu_av_stamp stamp = *(const struct gpu_av_stamp *)(entry + 1);
         struct gpu_av_backlog *owner = find_owner(result_buffer, &stamp);
         struct gpu_av_print *print =
            owner ? util_dynarray_grow(&owner->prints, struct gpu_av_print, 1) : NULL;
         if (print)
            *print =
               (struct gpu_av_print){ stamp, length - 1 - STAMP_WORDS, entry + 1 + STAMP_WORDS };
      }
      result_buffer->print_words_read += MAX2(ALIGN_POT(length, 2), 2);
   }
}

void
gpu_av_result_buffer_read(struct gpu_av_result_buffer *result_buffer, bool finished)
{
   read_prints(result_buffer, finished);
   read_faults(result_buffer);
}

static struct entry *
entry_of(const struct gpu_av_result_buffer *result_buffer, const struct gpu_av_failure *failure)
{
   return util_dynarray_element(&result_buffer->entries, struct entry, failure->entry);
}

static uint32_t
new_count(const struct gpu_av_result_buffer *result_buffer, const struct entry *entry)
{
   /* A reserve slot counts many commands, of which only one is known. */
   const uint32_t index = entry->slot - 1;
   const uint32_t total = p_atomic_read(&slots(result_buffer)[index].count);
   const uint32_t count = index <= result_buffer->layout.reserve_mask + 1 ? MIN2(total, 1) : total;
   return count - MIN2(count, entry->count_taken);
}

uint32_t
gpu_av_result_buffer_take_count(struct gpu_av_result_buffer *result_buffer,
                                const struct gpu_av_failure *failure, uint32_t *peak)
{
   struct entry *entry = entry_of(result_buffer, failure);
   const uint32_t count = new_count(result_buffer, entry);
   entry->count_taken += count;
   *peak = p_atomic_read(&slots(result_buffer)[entry->slot - 1].peak);
   return count;
}

bool
gpu_av_result_buffer_has_count(const struct gpu_av_result_buffer *result_buffer,
                               const struct gpu_av_failure *failure)
{
   return new_count(result_buffer, entry_of(result_buffer, failure));
}

static uint64_t
clear_slot(struct gpu_av_slot *slot)
{
   const uint32_t count = slot->count;
   *slot = (struct gpu_av_slot){ 0 };
   return count;
}

static uint64_t
clear_faults(struct gpu_av_result_buffer *result_buffer)
{
   const uint32_t used = gpu_av_result_buffer_faults(result_buffer);
   uint64_t counted = 0, taken = 0;

   util_dynarray_foreach(&result_buffer->entries, struct entry, entry) {
      counted += entry->slot ? clear_slot(&slots(result_buffer)[entry->slot - 1]) : 0;
      taken += entry->count_taken;
   }

   /* A fault that is not whole does not say which slot it took. */
   for (uint32_t i = 0; result_buffer->faults_read < used && i < slot_count(&result_buffer->layout);
        i++)
      counted += clear_slot(&slots(result_buffer)[i]);

   if (used) {
      struct gpu_av_fault_log *log = result_buffer->tables.map;
      memset(log->faults, 0, used * sizeof(log->faults[0]));
      p_atomic_set(&log->used, 0);
   }
   util_dynarray_fini(&result_buffer->entries);
   result_buffer->faults_read = 0;
   return counted - MIN2(counted, taken);
}

static uint64_t
clear_prints(struct gpu_av_result_buffer *result_buffer)
{
   /* Where there is room, the first print takes some. */
   const uint32_t used = gpu_av_result_buffer_print_words(result_buffer);
   if (!used && !result_buffer->print_words_read && result_buffer->prints.map)
      return 0;

   struct gpu_av_print_counts *counts = print_counts(result_buffer);
   uint64_t attempted = 0;
   for (uint32_t i = 0; i <= result_buffer->layout.print_counter_mask; i++)
      attempted += counts->sites[i];
   const uint64_t dropped = attempted - MIN2(attempted, result_buffer->prints_reported);

   memset(counts, 0,
          sizeof(*counts) + (result_buffer->layout.print_counter_mask + 1) * sizeof(uint32_t));
   if (used)
      memset(print_words(result_buffer), 0, used * sizeof(uint32_t));
   result_buffer->print_words_read = 0;
   result_buffer->prints_reported = 0;
   return dropped;
}

static struct gpu_av_results
sink_layout(uint64_t address)
{
   struct gpu_av_results layout = { 0 };
   ASSERTED const uint64_t size = lay_out(&layout, address + sizeof(layout));
   assert(sizeof(layout) + size <= GPU_AV_SINK_BYTES);
   return layout;
}

void
gpu_av_write_sink(void *map, uint64_t address)
{
   *(struct gpu_av_results *)memset(map, 0, GPU_AV_SINK_BYTES) = sink_layout(address);
}

bool
gpu_av_backlog_init(struct gpu_av_backlog *backlog, struct gpu_av_allocator *allocator)
{
   *backlog = (struct gpu_av_backlog){ 0 };
   if (!allocator->alloc(allocator, GPU_AV_SINK_BYTES, &backlog->header))
      return false;

   gpu_av_write_sink(backlog->header.map, backlog->header.address);
   return true;
}

void
gpu_av_backlog_finish(struct gpu_av_backlog *backlog, struct gpu_av_allocator *allocator)
{
   assert(!backlog->result_buffer);
   allocator->free(allocator, &backlog->header);
}

static void
write_header(struct gpu_av_backlog *backlog, struct gpu_av_results layout)
{
   layout.first_command = backlog->first_command;
   layout.untimed = backlog->untimed;
   *(struct gpu_av_results *)backlog->header.map = layout;
}

void
gpu_av_backlog_join(struct gpu_av_backlog *backlog, struct gpu_av_result_buffer *result_buffer,
                    uint32_t commands)
{
   assert(!backlog->result_buffer || backlog->result_buffer == result_buffer);
   result_buffer->executions++;
   if (backlog->executions++)
      return;

   backlog->result_buffer = result_buffer;
   backlog->first_command = result_buffer->next_command;
   backlog->commands = commands;
   result_buffer->next_command += MAX2(commands, 1);
   rb_tree_insert(&result_buffer->backlogs, &backlog->node, compare_backlogs);
   write_header(backlog, result_buffer->layout);
}

struct gpu_av_losses
gpu_av_backlog_leave(struct gpu_av_backlog *backlog)
{
   struct gpu_av_result_buffer *result_buffer = backlog->result_buffer;

   if (!--backlog->executions) {
      util_dynarray_foreach(&backlog->failures, struct gpu_av_failure, failure)
         ralloc_free(failure->findings);
      util_dynarray_fini(&backlog->failures);
      util_dynarray_fini(&backlog->prints);

      rb_tree_remove(&result_buffer->backlogs, &backlog->node);
      backlog->result_buffer = NULL;
      backlog->explained = 0;
      backlog->due = 0;
      write_header(backlog, sink_layout(backlog->header.address));
   }

   if (--result_buffer->executions)
      return (struct gpu_av_losses){ 0 };

   result_buffer->next_command = 0;
   return (struct gpu_av_losses){ clear_faults(result_buffer), clear_prints(result_buffer) };
}

void
gpu_av_backlog_set_timed(struct gpu_av_backlog *backlog, bool timed)
{
   if (backlog->untimed == timed)
      ((struct gpu_av_results *)backlog->header.map)->untimed = backlog->untimed = !timed;
}

void
gpu_av_backlog_set_serials(struct gpu_av_backlog *backlog, uint32_t first, uint32_t count,
                           bool has_unseen_writes)
{
   struct gpu_av_results *header = backlog->header.map;
   header->first_serial = first;
   header->serial_count = count;
   header->has_unseen_writes = has_unseen_writes;
}
