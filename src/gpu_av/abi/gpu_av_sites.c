/* SPDX-License-Identifier: MIT */

#include "gpu_av_sites.h"

#include "util/blob.h"
#include "util/ralloc.h"

struct gpu_av_site_table *
gpu_av_site_table_create(struct gpu_av_shader *shader, uint64_t key)
{
   struct gpu_av_site_table *table = rzalloc(NULL, struct gpu_av_site_table);
   if (!table)
      return NULL;

   table->key = key;
   table->shader = shader;
   util_dynarray_init(&table->sites, table);
   util_dynarray_init(&table->lines, table);
   return table;
}

int
gpu_av_site_table_add(struct gpu_av_site_table *table, const struct gpu_av_site *site)
{
   const struct gpu_av_site copy = {
      .facts = site->facts,
      .text = ralloc_strdup(table, site->text),
      .args = site->arg_count
                 ? ralloc_memdup(table, site->args, site->arg_count * sizeof(*site->args))
                 : NULL,
      .arg_count = site->arg_count,
   };
   if ((site->text && !copy.text) || (site->arg_count && !copy.args))
      return -1;

   struct gpu_av_site *row = util_dynarray_grow(&table->sites, struct gpu_av_site, 1);
   if (!row)
      return -1;

   *row = copy;
   table->print_count += site->facts.kind == GPU_AV_SITE_PRINT;
   if (site->facts.kind <= GPU_AV_SITE_DESCRIPTOR && site->facts.set < GPU_AV_MAX_SETS)
      table->sets |= BITFIELD_BIT(site->facts.set);

   return (int)gpu_av_site_table_rows(table) - 1;
}

uint32_t
gpu_av_site_arg_words(const struct gpu_av_site *site)
{
   uint32_t words = 0;
   for (uint32_t i = 0; i < site->arg_count; i++)
      words += gpu_av_printf_arg_words(site->args[i]);
   return words;
}

void
gpu_av_site_table_serialize(const struct gpu_av_site_table *table, struct blob *blob)
{
   blob_write_uint64(blob, table->key);
   blob_write_uint32(blob, table->sets);
   blob_write_uint32(blob, table->vertex_inputs);
   blob_write_bytes(blob, table->outputs, sizeof(table->outputs));
   blob_write_uint32(blob, table->gaps);
   blob_write_uint32(blob, gpu_av_site_table_rows(table));

   util_dynarray_foreach(&table->sites, struct gpu_av_site, site) {
      blob_write_bytes(blob, &site->facts, sizeof(site->facts));
      blob_write_uint8(blob, site->text != NULL);
      if (site->text)
         blob_write_string(blob, site->text);
      blob_write_uint32(blob, site->arg_count);
      blob_write_bytes(blob, site->args, site->arg_count * sizeof(*site->args));
   }

   blob_write_uint32(blob, table->lane_counters);
   blob_write_uint32(blob, table->clock_counters);
   blob_write_uint32(blob, util_dynarray_num_elements(&table->lines, struct gpu_av_line_site));
   blob_write_bytes(blob, table->lines.data, table->lines.size);
}

static bool
counters_exist(const struct gpu_av_site_table *table, const struct gpu_av_line_site *line)
{
   switch (line->kind) {
   case GPU_AV_LINE_CALL:
      return true;
   case GPU_AV_LINE_TIME:
      return MAX2(line->counter, line->detail) < table->clock_counters;
   default:
      return line->kind < GPU_AV_LINE_KIND_COUNT &&
             (uint64_t)line->counter + (line->kind == GPU_AV_LINE_WORK) < table->lane_counters;
   }
}

static bool
read_lines(struct gpu_av_site_table *table, struct blob_reader *blob)
{
   table->lane_counters = blob_read_uint32(blob);
   table->clock_counters = blob_read_uint32(blob);
   if ((uint64_t)table->lane_counters + table->clock_counters > GPU_AV_MAX_LINE_COUNTERS)
      return false;

   uint32_t calls = 0;
   for (uint32_t left = blob_read_uint32(blob); left; left--) {
      struct gpu_av_line_site line = { 0 };
      blob_copy_bytes(blob, &line, sizeof(line));
      if (blob->overrun || !counters_exist(table, &line) || line.call > calls)
         return false;
      calls += line.kind == GPU_AV_LINE_CALL;

      struct gpu_av_line_site *row = util_dynarray_grow(&table->lines, struct gpu_av_line_site, 1);
      if (!row)
         return false;
      *row = line;
   }
   return true;
}

static bool
args_are_valid(const struct gpu_av_site *site)
{
   for (uint32_t i = 0; i < site->arg_count; i++) {
      const unsigned bits = site->args[i].bit_size;
      if (!site->args[i].components ||
          (bits != 1 && bits != 8 && bits != 16 && bits != 32 && bits != 64))
         return false;
   }
   return true;
}

static bool
read_site(struct gpu_av_site_table *table, struct blob_reader *blob)
{
   struct gpu_av_site site = { 0 };
   blob_copy_bytes(blob, &site.facts, sizeof(site.facts));
   site.text = blob_read_uint8(blob) ? blob_read_string(blob) : NULL;
   site.arg_count = blob_read_uint32(blob);
   site.args = blob_read_bytes(blob, site.arg_count * sizeof(*site.args));

   return !blob->overrun && site.facts.kind < GPU_AV_SITE_KIND_COUNT &&
          site.facts.access <= GPU_AV_ACCESS_SAMPLE && site.facts.rule < GPU_AV_RULE_COUNT &&
          site.facts.excuse < GPU_AV_EXCUSE_COUNT &&
          (site.text || site.facts.kind != GPU_AV_SITE_PRINT) && args_are_valid(&site) &&
          gpu_av_site_table_add(table, &site) >= 0;
}

struct gpu_av_site_table *
gpu_av_site_table_deserialize(struct gpu_av_shader *shader, struct blob_reader *blob)
{
   struct gpu_av_site_table *table = gpu_av_site_table_create(shader, blob_read_uint64(blob));
   if (!table)
      return NULL;

   table->sets = blob_read_uint32(blob);
   table->vertex_inputs = blob_read_uint32(blob);
   blob_copy_bytes(blob, table->outputs, sizeof(table->outputs));
   table->gaps = blob_read_uint32(blob);

   uint32_t rows = blob_read_uint32(blob);
   while (rows && read_site(table, blob))
      rows--;

   if (rows || !read_lines(table, blob) || blob->overrun) {
      ralloc_free(table);
      return NULL;
   }
   return table;
}
