/* SPDX-License-Identifier: MIT */

/* The input is a list of writes to the hidden memory, such as a shader in "fast" mode can make
 * anywhere, with reads by the host between them.
 */

#include "decoding.h"

enum region { HEADER, SLOTS, FAULTS, PRINT_COUNTS, PRINTS, END_OF_PRINTS, REGIONS };

/* The next size bytes go to a word of a region. */
struct step {
   uint8_t region, size;
   uint16_t word;
};

/* Any other region stands for a read, of the kind that size chooses. */
#define READ REGIONS

static void
add_write(struct blob *blob, enum region region, size_t offset, const void *data, uint8_t size)
{
   blob_write_bytes(blob, &(struct step){ region, size, offset / 4 }, sizeof(struct step));
   blob_write_bytes(blob, data, size);
}

static void
add_seeds(void)
{
   struct blob blob;
   for (uint32_t row = 0; row < GPU_AV_SITE_KIND_COUNT; row++) {
      const uint32_t index = 40 + row;
      const struct gpu_av_slot slot = { 9, 2 };
      const struct gpu_av_fault fault = { stamp(row), row % 2, { 16, 1, 8 }, index + 1 };
      const struct gpu_av_fault_log log = { 1 };

      blob_init(&blob);
      blob_write_uint8(&blob, 1);
      add_write(&blob, SLOTS, index * sizeof(slot), &slot, sizeof(slot));
      add_write(&blob, FAULTS, 0, &log, sizeof(log));
      add_write(&blob, FAULTS, sizeof(log), &fault, sizeof(fault));
      add_write(&blob, READ, 0, NULL, 0);
      add_blob_seed(&blob);
   }

   const struct {
      uint32_t header;
      struct gpu_av_stamp stamp;
      uint32_t values[5];
   } print = { GPU_AV_PRINT_MAGIC + sizeof(print) / 4, stamp(GPU_AV_SITE_PRINT), { 'a' } };
   const uint32_t used = ALIGN_POT(sizeof(print) / 4, 2);

   blob_init(&blob);
   blob_write_uint8(&blob, 3);
   add_write(&blob, PRINT_COUNTS, 0, &used, sizeof(used));
   add_write(&blob, PRINTS, 0, &print, sizeof(print));
   add_blob_seed(&blob);
}

/* The part of some memory from an address on. */
static struct gpu_av_memory
rest(struct gpu_av_memory memory, uint64_t address)
{
   return memory.map ? (struct gpu_av_memory){ (void *)(uintptr_t)address, address,
                                               memory.address + memory.size - address }
                     : memory;
}

/* Returns NULL if the result buffer has no such memory. */
static char *
destination(struct step step)
{
   const struct gpu_av_memory memories[REGIONS] = {
      backlog.header,
      rest(result_buffer.tables, results()->slots),
      result_buffer.tables,
      result_buffer.prints,
      rest(result_buffer.prints, results()->print_words),
      result_buffer.prints,
   };
   const struct gpu_av_memory *memory = &memories[step.region];
   if (!memory->map || memory->size < step.size)
      return NULL;

   const size_t last = memory->size - step.size;
   const size_t offset = MIN2(step.word * sizeof(uint32_t), last);
   return (char *)memory->map + (step.region == END_OF_PRINTS ? last - offset : offset);
}

static void
play(struct blob_reader input, bool erase)
{
   while (remaining(&input) >= sizeof(struct step)) {
      struct step step;
      blob_copy_bytes(&input, &step, sizeof(step));
      if (step.region >= READ) {
         if (!erase)
            decode(step.size % (GPU_AV_DECODE_FINISHED + 1));
         continue;
      }

      char *to = destination(step);
      const void *bytes = next_bytes(&input, step.size);
      if (to && erase)
         memset(to, 0, step.size);
      else if (to)
         memcpy(to, bytes, step.size);
   }
}

static void
fuzz(struct blob_reader *input)
{
   /* Clearing all of a log would take most of the time, so one is kept and each write erased. */
   static struct gpu_av_result_buffer with_prints;
   const uint8_t choices = next_byte(input);

   start(NULL);
   make_table(choices & 4 ? NULL : add_shader(0, MESA_SHADER_VERTEX, "a.vert"));
   const bool prints = choices & 2 && table->shader;
   open_result_buffer(GPU_AV_SITE_KIND_COUNT, prints && !with_prints.prints.map);
   if (result_buffer.prints.map) {
      with_prints = result_buffer;
   } else if (prints) {
      result_buffer.prints = with_prints.prints;
      result_buffer.layout.print_counts = with_prints.layout.print_counts;
      result_buffer.layout.print_counter_mask = with_prints.layout.print_counter_mask;
      result_buffer.layout.print_words = with_prints.layout.print_words;
      result_buffer.layout.print_capacity = with_prints.layout.print_capacity;
   }

   play(*input, false);
   decode(GPU_AV_DECODE_FINISHED);
   gpu_av_end_execution(fixture.session, &backlog);

   /* The next execution has nothing to find. */
   const unsigned delivered = fixture.delivered;
   gpu_av_backlog_join(&backlog, &result_buffer, BATCH_COMMANDS);
   decode(GPU_AV_DECODE_FINISHED);
   CHECK_EQ(fixture.delivered, delivered);

   play(*input, true);
   gpu_av_backlog_leave(&backlog);
   gpu_av_backlog_finish(&backlog, &host_allocator);
   result_buffer.prints.map = NULL;
   gpu_av_result_buffer_finish(&result_buffer);
   end();
}
