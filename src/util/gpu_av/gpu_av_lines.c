/* SPDX-License-Identifier: MIT */

/* Turns the line counters that gpu_av_layout.h describes into time.
 *
 * Each measurement includes one reading of the clock, whose cost the shader has
 * measured beside it.  What is left may be negative for a short line.  It stays so
 * until the end, since rounding each execution up to 0 would add up to a bias.
 */

#include "gpu_av_lines.h"

#include "util/ralloc.h"
#include "gpu_av_layout.h"

/**
 * A reading also keeps a line from overlapping with its neighbours, or hides some of
 * the line behind itself.  That is taken to be at most this much of its cost.  On
 * lavapipe it measures up to a fifth.
 */
#define UNCERTAIN_SHARE (1.0 / 3)

struct gpu_av_line_time {
   uint32_t spirv_offset;
   double measured, clock;
   uint64_t hits;
};

/** The registry's lock must be held.  Returns NULL without memory. */
static struct gpu_av_line_time *
get_line(struct gpu_av_shader *shader, uint32_t spirv_offset)
{
   if (!shader->lines && !(shader->lines = _mesa_hash_table_u64_create(shader)))
      return NULL;

   struct gpu_av_line_time *line = _mesa_hash_table_u64_search(shader->lines, spirv_offset);
   if (!line && (line = rzalloc(shader, struct gpu_av_line_time))) {
      line->spirv_offset = spirv_offset;
      _mesa_hash_table_u64_insert(shader->lines, spirv_offset, line);
   }
   return line;
}

/** Reads the counter once, since another execution may be adding to it. */
static uint64_t
take(uint64_t *counters, uint32_t count, uint32_t index)
{
   const uint64_t value = ((volatile uint64_t *)counters)[index];
   const uint64_t added = value - counters[count + index];
   counters[count + index] = value;
   return added;
}

uint64_t
gpu_av_take_lines(const struct gpu_av_site_table *table, uint64_t *counters, double period)
{
   const uint32_t count = gpu_av_site_table_line_counters(table);
   struct gpu_av_shader *shader = table->shader;
   uint64_t invocations = 0, clock = 0;
   uint32_t run = UINT32_MAX;
   double sum = 0;

   simple_mtx_lock(&shader->registry->lock);
   util_dynarray_foreach(&table->lines, struct gpu_av_line_site, site) {
      if (site->run != run) {
         run = site->run;
         invocations = take(counters, count, run + GPU_AV_RUN_INVOCATIONS);
         clock = take(counters, count, run + GPU_AV_RUN_CLOCK);
      }

      const uint64_t ticks = take(counters, count, site->counter);
      struct gpu_av_line_time *line =
         invocations || ticks || clock ? get_line(shader, site->spirv_offset) : NULL;
      if (line) {
         const double measured = period * (double)ticks;
         const double cost = period * (double)clock * site->readings;
         line->measured += measured;
         line->clock += cost;
         line->hits += invocations * site->hits;
         sum += measured - cost;
      }
   }
   simple_mtx_unlock(&shader->registry->lock);

   return sum > 0 ? (uint64_t)(sum + 0.5) : 0;
}

static void
add_line(struct gpu_av_shader *shader, const struct gpu_av_line_time *time,
         struct util_dynarray *lines)
{
   struct gpu_av_line *line = util_dynarray_grow(lines, struct gpu_av_line, 1);
   if (!line)
      return;

   *line = (struct gpu_av_line){
      .shader = shader,
      .spirv_offset = time->spirv_offset,
      .location = gpu_av_shader_locate(shader, time->spirv_offset),
      .cycles = (uint64_t)(MAX2(time->measured - time->clock, 0) + 0.5),
      .uncertainty = (uint64_t)(time->clock * UNCERTAIN_SHARE + 0.5),
      .hits = time->hits,
   };
   line->location.column = 0;
}

void
gpu_av_shader_lines(struct gpu_av_shader *shader, struct util_dynarray *lines)
{
   struct util_dynarray times = UTIL_DYNARRAY_INIT;

   /* A copy, since locating takes the lock. */
   simple_mtx_lock(&shader->registry->lock);
   if (shader->lines) {
      hash_table_u64_foreach(shader->lines, entry)
         util_dynarray_append(&times, *(struct gpu_av_line_time *)entry.data);
   }
   simple_mtx_unlock(&shader->registry->lock);

   /* Each compilation of the shader may have named a line by another of its instructions. */
   struct hash_table_u64 *merged = times.size ? _mesa_hash_table_u64_create(NULL) : NULL;
   if (merged) {
      util_dynarray_foreach(&times, struct gpu_av_line_time, time) {
         const uint64_t key = gpu_av_shader_line_key(shader, time->spirv_offset);
         struct gpu_av_line_time *first = key ? _mesa_hash_table_u64_search(merged, key) : NULL;
         if (first) {
            first->measured += time->measured;
            first->clock += time->clock;
            first->hits += time->hits;
         } else {
            _mesa_hash_table_u64_insert(merged, key ? key : (uint64_t)time->spirv_offset << 32,
                                        time);
         }
      }

      hash_table_u64_foreach(merged, entry)
         add_line(shader, entry.data, lines);
   }

   ralloc_free(merged);
   util_dynarray_fini(&times);
}
