/* SPDX-License-Identifier: MIT */

#include "gpu_av/abi/gpu_av_layout.h"
#include "gpu_av/abi/gpu_av_sites.h"
#include "util/blob.h"
#include "util/ralloc.h"
#include "unit.h"

static const struct gpu_av_printf_arg args[] = { { 32, 3 }, { 64, 2 }, { 8, 1 } };

static const struct gpu_av_site sites[] = {
   { { GPU_AV_SITE_BUFFER, GPU_AV_ACCESS_STORE, true, GPU_AV_RULE_STORAGE_BOUNDS, 400, 3, 1,
       GPU_AV_DESC_WRITTEN, 8, 12 },
     "lights[].color" },
   { { .kind = GPU_AV_SITE_BUFFER, .set = GPU_AV_UNKNOWN_SET } },
   { { .kind = GPU_AV_SITE_STRUCTURE, .set = 5 }, "" },
   { { .kind = GPU_AV_SITE_POINTER, .align = 16, .align_offset = 4 } },
   { { .kind = GPU_AV_SITE_PRINT }, "%v3f %v2lu %u", args, ARRAY_SIZE(args) },
};

static const struct gpu_av_line_site line = { GPU_AV_LINE_WORK, 400, 0, 7, .work = { 9, 2, 1 } };

static struct gpu_av_site_table *
make_table(void)
{
   struct gpu_av_site_table *table = gpu_av_site_table_create(NULL, 0x1122334455667788);
   for (unsigned i = 0; i < ARRAY_SIZE(sites); i++)
      CHECK_EQ(gpu_av_site_table_add(table, &sites[i]), i);
   table->vertex_inputs = 0x81;
   table->lane_counters = 10;
   table->clock_counters = 20;
   util_dynarray_append(&table->lines, line);
   return table;
}

/* Takes the table. */
static struct blob
serialize(struct gpu_av_site_table *table)
{
   struct blob blob;
   blob_init(&blob);
   gpu_av_site_table_serialize(table, &blob);
   ralloc_free(table);
   return blob;
}

static struct gpu_av_site_table *
deserialize(const struct blob *blob, size_t size)
{
   struct blob_reader reader;
   blob_reader_init(&reader, blob->data, size);
   return gpu_av_site_table_deserialize(NULL, &reader);
}

static void
check_table(const struct gpu_av_site_table *table)
{
   CHECK(table);
   CHECK_EQ(table->key, 0x1122334455667788);
   CHECK_EQ(table->sets, 1 << 3 | 1 << 5);
   CHECK_EQ(table->vertex_inputs, 0x81);
   CHECK(table->lane_counters == 10 && table->clock_counters == 20);
   CHECK(table->lines.size == sizeof(line) && !memcmp(table->lines.data, &line, sizeof(line)));
   CHECK_EQ(gpu_av_site_table_checks(table), ARRAY_SIZE(sites) - 1);
   CHECK(!gpu_av_site_table_get(table, ARRAY_SIZE(sites)));

   for (unsigned i = 0; i < ARRAY_SIZE(sites); i++) {
      const struct gpu_av_site *site = gpu_av_site_table_get(table, i);
      CHECK(site && !memcmp(&site->facts, &sites[i].facts, sizeof(site->facts)));
      CHECK_STR(site->text, sites[i].text);
      CHECK(!site->text || site->text != sites[i].text);
      CHECK_EQ(site->arg_count, sites[i].arg_count);
      CHECK(!site->arg_count || !memcmp(site->args, args, sizeof(args)));
      CHECK_EQ(gpu_av_site_arg_words(site), site->arg_count ? 3 + 4 + 1 : 0);
   }
}

TEST(a_table_copies_its_sites_and_notes_their_sets)
{
   struct gpu_av_site_table *table = make_table();
   check_table(table);
   ralloc_free(table);
}

TEST(a_table_survives_serialization)
{
   struct blob blob = serialize(make_table());
   struct gpu_av_site_table *table = deserialize(&blob, blob.size);
   blob_finish(&blob);
   check_table(table);
   ralloc_free(table);
}

TEST(a_table_that_is_cut_short_is_refused)
{
   struct blob blob = serialize(make_table());
   for (size_t size = 0; size < blob.size; size++)
      CHECK(!deserialize(&blob, size));
   blob_finish(&blob);
}

TEST(a_site_that_could_not_be_explained_is_refused)
{
   const struct gpu_av_site_facts bad[] = {
      { .kind = GPU_AV_SITE_KIND_COUNT },
      { .access = GPU_AV_ACCESS_SAMPLE + 1 },
      { .rule = GPU_AV_RULE_COUNT },
      { .kind = GPU_AV_SITE_PRINT },
   };

   for (unsigned i = 0; i < ARRAY_SIZE(bad); i++) {
      struct gpu_av_site_table *table = make_table();
      gpu_av_site_table_add(table, &(struct gpu_av_site){ bad[i] });
      struct blob blob = serialize(table);
      CHECK(!deserialize(&blob, blob.size));
      blob_finish(&blob);
   }
}

TEST(a_print_whose_argument_has_no_real_shape_is_refused)
{
   const struct gpu_av_printf_arg shapes[] = {
      { 1, 1 }, { 0, 1 }, { 33, 1 }, { 128, 1 }, { 8, 0 }
   };

   for (unsigned i = 0; i < ARRAY_SIZE(shapes); i++) {
      const struct gpu_av_site site = { { .kind = GPU_AV_SITE_PRINT }, "%d", &shapes[i], 1 };
      struct gpu_av_site_table *table = make_table();
      gpu_av_site_table_add(table, &site);
      struct blob blob = serialize(table);
      table = deserialize(&blob, blob.size);
      CHECK_EQ(table != NULL, i == 0);
      ralloc_free(table);
      blob_finish(&blob);
   }
}

TEST(a_line_whose_counters_could_be_outside_the_timer_is_refused)
{
   const struct gpu_av_line_site next[] = {
      { GPU_AV_LINE_HIT, .counter = 9 },
      { GPU_AV_LINE_WORK, .counter = 8 },
      { GPU_AV_LINE_TIME, .counter = 19, .detail = 19 },

      { GPU_AV_LINE_HIT, .counter = 10 },
      { GPU_AV_LINE_WORK, .counter = 9 },
      { GPU_AV_LINE_WORK, .counter = UINT32_MAX },
      { GPU_AV_LINE_TIME, .counter = 20 },
      { GPU_AV_LINE_TIME, .detail = 20 },
      { GPU_AV_LINE_CALL, .call = 1 },
      { GPU_AV_LINE_KIND_COUNT },
   };

   for (unsigned i = 0; i < ARRAY_SIZE(next); i++) {
      struct gpu_av_site_table *table = make_table();
      util_dynarray_append(&table->lines, next[i]);
      struct blob blob = serialize(table);
      table = deserialize(&blob, blob.size);
      CHECK_EQ(table != NULL, i < 3);
      ralloc_free(table);
      blob_finish(&blob);
   }
}
