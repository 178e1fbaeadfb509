/* SPDX-License-Identifier: MIT */

/* Sums the counters that gpu_av_layout.h describes, and turns the sums into lines.
 *
 * Each measurement includes one reading of the clock, whose cost the shader has
 * measured beside it.  What is left may be negative for a short line.  It stays so
 * until the end, since rounding each execution up to 0 would add up to a bias.
 */

#include "gpu_av_lines.h"

#include "util/ralloc.h"

/**
 * A reading also keeps a line from overlapping with its neighbours, or hides some of
 * the line behind itself.  That is taken to be at most this much of its cost.  On
 * lavapipe it measures up to a fifth.
 */
#define UNCERTAIN_SHARE (1.0 / 3)

/** The sums of all timers of one table, which it outlives.  Only they and period change. */
struct totals {
   struct gpu_av_line_site *rows;
   uint32_t row_count, lane_counters, counters;
   double period;
   /** The counters of lanes and then the clock's, and the same as they were last returned. */
   uint64_t *sums, *returned;
};

uint64_t
gpu_av_line_uncertainty(const struct gpu_av_line *line)
{
   return (uint64_t)(line->clock * UNCERTAIN_SHARE + 0.5);
}

/** The registry's lock must be held.  Returns NULL without memory. */
static struct totals *
get_totals(const struct gpu_av_site_table *table)
{
   struct gpu_av_shader *shader = table->shader;
   if (!shader->lines && !(shader->lines = _mesa_hash_table_u64_create(shader)))
      return NULL;

   /* A table that is compiled again may have other counters under the same key. */
   const uint64_t key =
      table->key ^ ((uint64_t)table->lane_counters << 40 | (uint64_t)table->clock_counters << 20);
   struct totals *totals = _mesa_hash_table_u64_search(shader->lines, key);
   if (totals || !(totals = ralloc(shader, struct totals)))
      return totals;

   const uint32_t counters = table->lane_counters + table->clock_counters;
   *totals = (struct totals){
      .rows = ralloc_memdup(totals, table->lines.data, table->lines.size),
      .row_count = util_dynarray_num_elements(&table->lines, struct gpu_av_line_site),
      .lane_counters = table->lane_counters,
      .counters = counters,
      .sums = rzalloc_array(totals, uint64_t, counters),
      .returned = rzalloc_array(totals, uint64_t, counters),
   };
   if (!totals->rows || !totals->sums || !totals->returned) {
      ralloc_free(totals);
      return NULL;
   }

   _mesa_hash_table_u64_insert(shader->lines, key, totals);
   shader->module->keeps_source = true;
   return totals;
}

void
gpu_av_declare_lines(const struct gpu_av_site_table *table)
{
   struct gpu_av_registry *registry = table->shader->registry;
   if (!table->lines.size || !(registry->options->flags & GPU_AV_COUNTS))
      return;

   simple_mtx_lock(&registry->lock);
   get_totals(table);
   simple_mtx_unlock(&registry->lock);
}

/** Reads the counter once, since another execution may be adding to it. */
static uint64_t
take(uint64_t *counters, uint32_t count, uint32_t index)
{
   const uint64_t value = ((volatile uint64_t *)counters)[index];
   const uint64_t added = value - counters[count + index];
   if (added)
      counters[count + index] = value;
   return added;
}

uint64_t
gpu_av_take_lines(const struct gpu_av_site_table *table, uint64_t *counters, double period)
{
   const uint32_t count = gpu_av_site_table_line_counters(table);
   const uint32_t bank_words = gpu_av_bank_words(table->lane_counters);
   struct gpu_av_registry *registry = table->shader->registry;
   double sum = 0;

   simple_mtx_lock(&registry->lock);
   struct totals *totals = get_totals(table);
   if (!totals) {
      simple_mtx_unlock(&registry->lock);
      return 0;
   }
   totals->period = period;

   for (uint32_t bank = 0; bank < GPU_AV_TIMER_SHARDS; bank++) {
      for (uint32_t i = 0; i < table->lane_counters; i++)
         totals->sums[i] += take(counters, count, bank * bank_words + GPU_AV_BANK_HEADER + i);
   }

   uint64_t *sums = totals->sums + table->lane_counters, clock = 0;
   const uint32_t first = GPU_AV_TIMER_SHARDS * bank_words;
   uint32_t run = UINT32_MAX;

   for (uint32_t i = 0; table->clock_counters && i < totals->row_count; i++) {
      const struct gpu_av_line_site *row = &totals->rows[i];
      if (row->kind != GPU_AV_LINE_TIME)
         continue;

      if (row->detail != run) {
         run = row->detail;
         clock = take(counters, count, first + run);
         sums[run] += clock;
      }
      const uint64_t ticks = take(counters, count, first + row->counter);
      sums[row->counter] += ticks;
      sum += period * ((double)ticks - (double)clock * row->readings);
   }
   simple_mtx_unlock(&registry->lock);

   return sum > 0 ? (uint64_t)(sum + 0.5) : 0;
}

struct line_key {
   const struct gpu_av_line *caller;
   const char *file, *function;
   /** The offset only counts without a line. */
   uint32_t line, spirv_offset;
};

DERIVE_HASH_TABLE(line_key)

struct builder {
   struct gpu_av_shader *shader;
   struct gpu_av_breakdown *breakdown;
   /** Of struct gpu_av_line by struct line_key, and of struct gpu_av_branch by offset. */
   struct hash_table *lines, *stacks;
   struct hash_table_u64 *branches;
   bool has_calls, out_of_memory;
   /** Takes what has no place of its own. */
   struct gpu_av_line nowhere;
};

static struct gpu_av_line *
get_line(struct builder *b, bool in_stack, const struct gpu_av_line *caller, uint32_t spirv_offset,
         const struct gpu_av_location *location)
{
   struct hash_table *table = in_stack ? b->stacks : b->lines;
   const struct line_key key = { caller, location->file, in_stack ? location->function : NULL,
                                 location->line, location->line ? 0 : spirv_offset };
   const struct hash_entry *entry = _mesa_hash_table_search(table, &key);
   if (entry)
      return entry->data;

   struct gpu_av_line *line = ralloc(b->breakdown, struct gpu_av_line);
   const struct line_key *copy = ralloc_memdup(table, &key, sizeof(key));
   struct util_dynarray *list = in_stack ? &b->breakdown->stacks : &b->breakdown->lines;
   struct gpu_av_line **slot = line && copy && _mesa_hash_table_insert(table, copy, line)
                                  ? util_dynarray_grow(list, struct gpu_av_line *, 1)
                                  : NULL;
   if (!slot) {
      b->out_of_memory = true;
      return &b->nowhere;
   }

   *line = (struct gpu_av_line){ b->shader, spirv_offset, *location, caller };
   line->location.column = 0;
   return *slot = line;
}

/** The module's own compiler may have inlined some of the calls. */
static struct gpu_av_line *
get_stack(struct builder *b, const struct gpu_av_line *caller, uint32_t spirv_offset,
          const struct gpu_av_location *location)
{
   if (location->inlined_at)
      caller = get_stack(b, caller, spirv_offset, location->inlined_at);
   b->has_calls |= caller != NULL;
   return get_line(b, true, caller, spirv_offset, location);
}

static void
add_arm(struct builder *b, const struct gpu_av_line_site *row,
        const struct gpu_av_location *location, uint64_t taken)
{
   struct gpu_av_branch *branch = _mesa_hash_table_u64_search(b->branches, row->spirv_offset);
   if (!branch) {
      branch = ralloc(b->breakdown, struct gpu_av_branch);
      struct gpu_av_branch **slot =
         branch ? util_dynarray_grow(&b->breakdown->branches, struct gpu_av_branch *, 1) : NULL;
      b->out_of_memory |= !slot;
      if (!slot)
         return;

      *branch = (struct gpu_av_branch){ row->spirv_offset, *location };
      util_dynarray_init(&branch->arms, branch);
      _mesa_hash_table_u64_insert(b->branches, row->spirv_offset, *slot = branch);
   }

   util_dynarray_foreach(&branch->arms, struct gpu_av_arm, arm) {
      if (arm->number == row->detail) {
         arm->taken += taken;
         return;
      }
   }

   struct gpu_av_arm *arm = util_dynarray_grow(&branch->arms, struct gpu_av_arm, 1);
   b->out_of_memory |= !arm;
   if (arm)
      *arm = (struct gpu_av_arm){ row->detail, taken };
}

static void
add_row(struct gpu_av_line *line, const struct totals *totals, const struct gpu_av_line_site *row)
{
   const uint64_t *sums = totals->sums;

   if (row->kind == GPU_AV_LINE_HIT) {
      line->hits += sums[row->counter];
      line->has_hits = true;
      line->has_code |= row->detail != 0;
   } else if (row->kind == GPU_AV_LINE_WORK) {
      for (unsigned i = 0; i < GPU_AV_COUNT_KINDS; i++)
         line->work.counts[i] += sums[row->counter] * row->work[i];
      line->work.lanes += sums[row->counter + 1] * row->work[GPU_AV_INSTRUCTIONS];
      line->has_code = true;
   } else {
      sums += totals->lane_counters;
      line->measured += totals->period * (double)sums[row->counter];
      line->clock += totals->period * (double)sums[row->detail] * row->readings;
      line->has_code = true;
   }
}

static void
add_totals(struct builder *b, const struct totals *totals)
{
   const struct gpu_av_line **calls = calloc(totals->row_count + 1, sizeof(struct gpu_av_line *));
   uint32_t call_count = 0;
   b->out_of_memory |= !calls;

   for (uint32_t i = 0; calls && i < totals->row_count; i++) {
      const struct gpu_av_line_site *row = &totals->rows[i];
      const struct gpu_av_location location = gpu_av_shader_locate(b->shader, row->spirv_offset);
      const uint32_t offset = row->spirv_offset;

      if (row->kind == GPU_AV_LINE_CALL) {
         calls[++call_count] = get_stack(b, calls[row->call], offset, &location);
      } else if (row->kind == GPU_AV_LINE_ARM) {
         add_arm(b, row, &location, totals->sums[row->counter]);
      } else if (offset) {
         add_row(get_line(b, false, NULL, offset, &location), totals, row);
         add_row(get_stack(b, calls[row->call], offset, &location), totals, row);
      } else {
         add_row(&b->nowhere, totals, row);
      }
   }
   free((void *)calls);
}

static int
compare_arms(const void *a, const void *b)
{
   const struct gpu_av_arm *x = a, *y = b;
   return (x->number > y->number) - (x->number < y->number);
}

static int
compare_branch_lines(const struct gpu_av_branch *x, const struct gpu_av_branch *y)
{
   const int order =
      strcmp(x->location.file ? x->location.file : "", y->location.file ? y->location.file : "");
   return order ? order
                : (x->location.line > y->location.line) - (x->location.line < y->location.line);
}

static int
compare_branches(const void *a, const void *b)
{
   const struct gpu_av_branch *x = *(struct gpu_av_branch *const *)a;
   const struct gpu_av_branch *y = *(struct gpu_av_branch *const *)b;
   const int order = compare_branch_lines(x, y);
   return order ? order : (x->spirv_offset > y->spirv_offset) - (x->spirv_offset < y->spirv_offset);
}

static void
number_branches(struct util_dynarray *branches)
{
   if (!branches->size)
      return;
   qsort(branches->data, util_dynarray_num_elements(branches, struct gpu_av_branch *),
         sizeof(struct gpu_av_branch *), compare_branches);

   const struct gpu_av_branch *before = NULL;
   util_dynarray_foreach(branches, struct gpu_av_branch *, each) {
      struct gpu_av_branch *branch = *each;
      branch->index = before && !compare_branch_lines(before, branch) ? before->index + 1 : 0;
      qsort(branch->arms.data, util_dynarray_num_elements(&branch->arms, struct gpu_av_arm),
            sizeof(struct gpu_av_arm), compare_arms);
      before = branch;
   }
}

/** Copies, since locating takes the lock.  Returns false without memory. */
static bool
copy_totalss(struct builder *b, void *mem_ctx, bool only_new, struct util_dynarray *copies)
{
   hash_table_u64_foreach(b->shader->lines, entry) {
      struct totals *totals = entry.data;
      uint64_t *sums = ralloc_array(mem_ctx, uint64_t, totals->counters);
      struct totals *copy = sums ? util_dynarray_grow(copies, struct totals, 1) : NULL;
      if (!copy)
         return false;

      *copy = *totals;
      copy->sums = sums;
      for (uint32_t i = 0; i < totals->counters; i++) {
         sums[i] = totals->sums[i] - (only_new ? totals->returned[i] : 0);
         if (only_new)
            totals->returned[i] = totals->sums[i];
      }
   }
   return true;
}

struct gpu_av_breakdown *
gpu_av_break_down(void *mem_ctx, struct gpu_av_shader *shader, bool only_new)
{
   struct gpu_av_breakdown *breakdown = rzalloc(mem_ctx, struct gpu_av_breakdown);
   void *scratch = breakdown ? ralloc_context(breakdown) : NULL;
   struct builder b = { .shader = shader, .breakdown = breakdown };
   struct util_dynarray totalss = UTIL_DYNARRAY_INIT;

   simple_mtx_lock(&shader->registry->lock);
   const bool any = scratch && shader->lines && copy_totalss(&b, scratch, only_new, &totalss);
   simple_mtx_unlock(&shader->registry->lock);

   if (any) {
      util_dynarray_init(&breakdown->lines, breakdown);
      util_dynarray_init(&breakdown->stacks, breakdown);
      util_dynarray_init(&breakdown->branches, breakdown);
      b.lines = line_key_table_create(scratch);
      b.stacks = line_key_table_create(scratch);
      b.branches = _mesa_hash_table_u64_create(scratch);
   }
   b.out_of_memory = !b.lines || !b.stacks || !b.branches;
   util_dynarray_foreach(&totalss, struct totals, totals) {
      if (!b.out_of_memory)
         add_totals(&b, totals);
   }
   util_dynarray_fini(&totalss);
   if (b.out_of_memory) {
      ralloc_free(breakdown);
      return NULL;
   }

   breakdown->work = b.nowhere.work;
   util_dynarray_foreach(&breakdown->lines, struct gpu_av_line *, line)
      gpu_av_work_add(&breakdown->work, &(*line)->work);
   if (!b.has_calls)
      util_dynarray_clear(&breakdown->stacks);
   number_branches(&breakdown->branches);

   ralloc_free(scratch);
   return breakdown;
}
