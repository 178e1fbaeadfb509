/* SPDX-License-Identifier: MIT */

/* The input is a list of writes to the hidden memory, such as a shader in "fast" mode can make
 * anywhere, with reads by the host between them.
 */

#include "decoding.h"

enum region { HEADER, SLOTS, FAULTS, PRINTS, END_OF_PRINTS, REGIONS };

/* The next size bytes go to a word of a region. */
struct step {
   uint8_t region, size;
   uint16_t word;
};

/* Any other region stands for a read, which is idle if size is odd. */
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
      const uint32_t index = 31 + row;
      const struct gpu_av_slot slot = { 9, 2 };
      const struct gpu_av_fault fault = { stamp(row), row % 2, { 16, 1, 8 }, slot.key };

      blob_init(&blob);
      blob_write_uint8(&blob, 1);
      add_write(&blob, SLOTS, index * sizeof(slot), &slot, sizeof(slot));
      add_write(&blob, FAULTS, index * sizeof(fault), &fault, sizeof(fault));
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
   add_write(&blob, HEADER, offsetof(struct gpu_av_results, print_used), &used, sizeof(used));
   add_write(&blob, PRINTS, 0, &print, sizeof(print));
   add_blob_seed(&blob);
}

/* Returns NULL if the ledger has no such memory. */
static char *
destination(struct step step)
{
   const struct gpu_av_memory memories[REGIONS] = {
      ledger.header, ledger.slots, ledger.faults, ledger.prints, ledger.prints,
   };
   const struct gpu_av_memory *memory = &memories[step.region];
   if (!memory->map || memory->size < step.size)
      return NULL;

   /* The log's words follow its counters, which a word wraps around to. */
   const size_t last = memory->size - step.size;
   const size_t counters = ledger.layout.print_words - ledger.layout.print_counters;
   const size_t offset = step.word * sizeof(uint32_t);
   if (step.region == END_OF_PRINTS)
      return (char *)memory->map + last - offset;
   if (step.region == PRINTS)
      return (char *)memory->map + (counters + offset) % (UINT16_MAX * sizeof(uint32_t));
   return (char *)memory->map + MIN2(offset, last);
}

static void
play(struct blob_reader input, bool erase)
{
   while (remaining(&input) >= sizeof(struct step)) {
      struct step step;
      blob_copy_bytes(&input, &step, sizeof(step));
      if (step.region >= READ) {
         if (!erase)
            decode(step.size & 1);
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
   static uint32_t log[GPU_AV_PRINT_BYTES / sizeof(uint32_t)];
   const uint8_t choices = next_byte(input);

   start(NULL);
   make_table(choices & 4 ? NULL : add_shader(0, MESA_SHADER_VERTEX, "a.vert"));
   open_ledger(choices & 1 ? GPU_AV_SITE_KIND_COUNT : 0, false);
   if (choices & 2 && table->shader)
      gpu_av_ledger_swap_prints(&ledger,
                                (struct gpu_av_memory){ log, (uintptr_t)log, sizeof(log) });

   play(*input, false);
   decode(true);

   /* An idle read leaves nothing to find. */
   const unsigned delivered = fixture.delivered;
   decode(true);
   CHECK_EQ(fixture.delivered, delivered);

   play(*input, true);
   gpu_av_ledger_swap_prints(&ledger, (struct gpu_av_memory){ 0 });
   gpu_av_ledger_finish(&ledger);
   end();
}
