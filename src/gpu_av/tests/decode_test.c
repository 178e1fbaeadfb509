/* SPDX-License-Identifier: MIT */

#include <math.h>

#include "gpu_av/results/gpu_av_decode.h"
#include "result_buffer_fixture.h"
#include "session_fixture.h"

#define COMMANDS 4
#define KEY      3

/* The one buffer that pointers can be near. */
#define BUFFER_START 0x100000
#define BUFFER_SIZE  256

static struct gpu_av_site_table *table;
static struct gpu_av_decoder decoder;
static uint32_t planted;
static enum gpu_av_excuse vertex_excuse;

static bool
find_command(struct gpu_av_decoder *d, void *mem_ctx, uint32_t command, uint64_t key,
             struct gpu_av_command_info *info)
{
   *info = (struct gpu_av_command_info){ .command = { "vkCmdDispatch", gpu_av_number(command) },
                                         .table = table,
                                         .vertex_excuse = vertex_excuse };
   return command < COMMANDS && key == KEY;
}

static void
find_descriptor(struct gpu_av_decoder *d, void *mem_ctx, uint32_t command,
                const struct gpu_av_site_facts *site, uint32_t element, bool sampler,
                struct gpu_av_descriptor_info *info)
{
   info->count = 6;
   info->flags = GPU_AV_DESC_SAMPLED_IMAGE | GPU_AV_DESC_CUBE | GPU_AV_DESC_UINT;
   info->resource.object = (struct gpu_av_object){ "object", sampler ? "filter" : "bricks", 1 };
}

static bool
find_buffer(struct gpu_av_decoder *d, void *mem_ctx, uint64_t address,
            struct gpu_av_resource *buffer, uint64_t *start)
{
   if (address >> 32)
      return false;

   *buffer = (struct gpu_av_resource){ { "buffer", "nodes", 2 }, gpu_av_number(BUFFER_SIZE) };
   *start = BUFFER_START;
   return true;
}

static const char *
rule_number(struct gpu_av_decoder *d, void *mem_ctx, uint32_t command, enum gpu_av_rule rule)
{
   CHECK(rule < GPU_AV_RULE_COUNT);
   return ralloc_asprintf(mem_ctx, "%d", rule);
}

static void
set_up(void)
{
   start("MESA_GPU_AV_MAX_REPORTS=0");
   decoder = (struct gpu_av_decoder){ fixture.session, find_command, find_descriptor, find_buffer,
                                      rule_number };
   table = gpu_av_site_table_create(add_shader(0, MESA_SHADER_COMPUTE, "a.comp"), KEY);
   ralloc_steal(fixture.memory, table);
   open_result_buffer(16, true);
   take("log");
}

static uint32_t
add_site(unsigned line, struct gpu_av_site_facts facts)
{
   facts.spirv_offset = OFFSET_OF_LINE(line);
   return gpu_av_site_table_add(table, &(struct gpu_av_site){ facts, "data" });
}

static uint32_t
add_print_site(void)
{
   static const struct gpu_av_printf_arg arg = { 32, 1 };
   const struct gpu_av_site site = { { .kind = GPU_AV_SITE_PRINT }, "n = %u", &arg, 1 };
   return gpu_av_site_table_add(table, &site);
}

static struct gpu_av_stamp
stamp(uint32_t row, uint32_t command)
{
   return (struct gpu_av_stamp){ { KEY }, row, command, { 4, 5, 6 } };
}

static void
fail_at(struct gpu_av_stamp where, uint32_t detail, uint32_t count)
{
   plant(main_slot(planted++), (struct gpu_av_fault){ where, detail, { 16, 0, 16 } }, count);
}

/* Returns the new records. */
static char *
decode_as(enum gpu_av_decoding decoding)
{
   gpu_av_decode(&decoder, &backlog, decoding);
   return take("log");
}

/* The same, when one execution has finished and the next begins. */
static char *
decode(void)
{
   gpu_av_decode(&decoder, &backlog, GPU_AV_DECODE_FINISHED);
   gpu_av_end_execution(fixture.session, &backlog);
   gpu_av_backlog_join(&backlog, &result_buffer, BATCH_COMMANDS);
   planted = 0;
   return take("log");
}

static char *
explain(struct gpu_av_site_facts facts, uint32_t detail, uint32_t a, uint32_t b, uint32_t c)
{
   plant(main_slot(0), (struct gpu_av_fault){ stamp(add_site(2, facts), 1), detail, { a, b, c } },
         7);
   return decode();
}

#define CHECK_FINDING(record, check, rule, message)                                                \
   do {                                                                                            \
      const char *record_ = (record);                                                              \
      CHECK_STR(field(record_, "message"), message);                                               \
      CHECK_STR(field(record_, "check"), check);                                                   \
      CHECK_STR(field(record_, "vuid"), rule_number(NULL, fixture.memory, 0, GPU_AV_RULE_##rule)); \
   } while (0)

static const struct gpu_av_site_facts buffer_store = {
   .kind = GPU_AV_SITE_BUFFER,
   .access = GPU_AV_ACCESS_STORE,
   .rule = GPU_AV_RULE_STORAGE_BOUNDS,
   .set = 1,
   .binding = 2,
   .size = 4,
};
static const struct gpu_av_site_facts image_sample = {
   .kind = GPU_AV_SITE_DESCRIPTOR,
   .access = GPU_AV_ACCESS_SAMPLE,
   .needs = GPU_AV_DESC_SAMPLED_IMAGE | GPU_AV_DESC_2D | GPU_AV_DESC_FLOAT,
};
static const struct gpu_av_site_facts pointer_load = {
   .kind = GPU_AV_SITE_POINTER,
   .access = GPU_AV_ACCESS_LOAD,
   .rule = GPU_AV_RULE_ADDRESS_ALIGNMENT,
   .align = 8,
};
static const struct gpu_av_site_facts array_load = { GPU_AV_SITE_ARRAY, GPU_AV_ACCESS_LOAD };
static const struct gpu_av_site_facts any_rule = { GPU_AV_SITE_RULE };

TEST(a_slot_becomes_a_whole_record)
{
   set_up();
   const char *record = explain(buffer_store, 0, 20, 0, 16);
   CHECK_FINDING(record, "buffer-bounds", STORAGE_BOUNDS,
                 "store of 4 bytes at offset 20 in data ends 8 bytes past the bound range of 16 "
                 "bytes");

   static const char *const fields[] = {
      "\"type\":\"error\"",  "\"offset\":20,",
      "\"size\":4,",         "\"limit\":16,",
      "\"count\":7,",        "\"line\":2,",
      "\"set\":1,",          "\"binding\":2,",
      "\"name\":\"bricks",   "\"invocation\":[4,5,6]",
      "\"command_index\":1",
   };
   for (unsigned i = 0; i < ARRAY_SIZE(fields); i++)
      CHECK_CONTAINS(record, fields[i]);
}

TEST(offsets_that_are_negative_or_have_wrapped)
{
   set_up();
   CHECK_CONTAINS(explain(buffer_store, 0, -4, 0, 16), "offset -4 in data starts 4 bytes before");
   CHECK_CONTAINS(explain(buffer_store, 0, 12, 0, 16), "only seems to give offset 12");
   CHECK_CONTAINS(explain(buffer_store, 0, 1u << 31, 0, 1u << 31), "\"offset\":2147483648,");
}

TEST(what_robustness_allows_is_a_warning)
{
   set_up();
   struct gpu_av_site_facts robust = buffer_store;
   robust.excuse = GPU_AV_EXCUSE_BUFFER_ACCESS;
   CHECK_STR(field(explain(robust, 0, 16, 0, 16), "type"), "warning");
   CHECK_STR(field(explain(robust, GPU_AV_DESC_IN_ARRAY, 0, 6, 0), "type"), "error");

   CHECK_STR(field(explain(any_rule, GPU_AV_RULE_VERTEX_INDEX, 3, 3, 0), "type"), "error");
   vertex_excuse = GPU_AV_EXCUSE_BUFFER_ACCESS;
   CHECK_STR(field(explain(any_rule, GPU_AV_RULE_VERTEX_INDEX, 3, 3, 0), "type"), "warning");
}

TEST(a_descriptor_is_blamed_for_its_most_basic_fault)
{
   set_up();
   CHECK_FINDING(explain(image_sample, GPU_AV_DESC_IN_ARRAY | GPU_AV_DESC_2D, 0, 6, 0),
                 "descriptor-index", DESCRIPTOR_INDEX,
                 "sample at index 6 of data is outside a binding of 6 descriptors");
   CHECK_FINDING(explain(image_sample, GPU_AV_DESC_WRITTEN | GPU_AV_DESC_2D, 0, 2, 0),
                 "descriptor-invalid", DESCRIPTOR_UNWRITTEN,
                 "sample through descriptor 2 of data, which was never written");
   CHECK_FINDING(explain(image_sample, GPU_AV_DESC_2D | GPU_AV_DESC_FLOAT, 0, 2, 0),
                 "descriptor-mismatch", VIEW_TYPE,
                 "sample through descriptor 2 of data, which has the wrong view type: it is cube, "
                 "and the shader expects 2D");
}

TEST(the_destroyed_half_of_a_combined_descriptor_is_named)
{
   set_up();
   struct gpu_av_site_facts combined = image_sample;
   combined.needs |= GPU_AV_DESC_SAMPLER;
   CHECK_STR(field(explain(combined, GPU_AV_DESC_ALIVE, 0, 0, 0), "resource.name"), "bricks");
   CHECK_STR(field(explain(combined, GPU_AV_DESC_SAMPLER_ALIVE, 0, 0, 0), "resource.name"),
             "filter");
}

TEST(a_null_descriptor_is_neither_a_finding_nor_dropped)
{
   set_up();
   CHECK_STR(explain(buffer_store, GPU_AV_DESC_NULL, 16, 0, 0), "");
   end();
   CHECK_CONTAINS(take("log"), "\"dropped\":0,");
}

TEST(an_unbuilt_structure_breaks_the_rule_of_its_site)
{
   set_up();
   const struct gpu_av_site_facts trace = { GPU_AV_SITE_STRUCTURE,
                                            .rule = GPU_AV_RULE_TRACE_UNBUILT };
   CHECK_FINDING(
      explain(trace, GPU_AV_DESC_BUILT, 0, 1, 0), "ray-args", TRACE_UNBUILT,
      "use through descriptor 1 of data, which is not a built top-level acceleration structure");
   CHECK_STR(field(explain(trace, GPU_AV_DESC_BUILT | GPU_AV_DESC_ALIVE, 0, 1, 0), "check"),
             "descriptor-invalid");
}

TEST(a_pointer_is_placed_among_the_buffers)
{
   set_up();
   const uint32_t outside = GPU_AV_POINTER_OUTSIDE;
   CHECK_FINDING(explain(pointer_load, outside, BUFFER_START + BUFFER_SIZE - 7, 0, 8),
                 "address-bounds", ADDRESS_BOUNDS,
                 "load of 8 bytes at 0x1000f9 in data ends 1 byte past a buffer of 256 bytes");
   CHECK_CONTAINS(explain(pointer_load, outside, BUFFER_START - 8, 0, 8), "starts 8 bytes before");
   CHECK_CONTAINS(explain(pointer_load, outside, 16, 0, 8), "goes through a null pointer");
   CHECK_CONTAINS(explain(pointer_load, outside, 16, 1, 8), "0x100000010 in data is in no buffer");

   const char *both = explain(pointer_load, outside | GPU_AV_POINTER_MISALIGNED, 4, 1, 8);
   CHECK_EQ(occurrences(both, "\n"), 2);
   CHECK_CONTAINS(both, "lacks the alignment of 8 bytes");
}

TEST(indices_and_rules_show_their_values)
{
   set_up();
   CHECK_FINDING(explain(array_load, 0, -1, 1, 0), "array-bounds", ARRAY_BOUNDS,
                 "load at index -1 of data is outside an array of 1 element");
   CHECK_FINDING(explain(any_rule, GPU_AV_RULE_QUERY_INFINITE_ORIGIN, fui(0.5f), fui(-INFINITY), 0),
                 "ray-args", QUERY_INFINITE_ORIGIN,
                 "the ray's origin (0.5, -inf, 0) is not finite");

   const char *record = explain(any_rule, GPU_AV_RULE_MESH_VERTEX_COUNT, 200, 3, 0);
   CHECK_FINDING(record, "mesh-output", MESH_VERTEX_COUNT,
                 "200 vertices are announced, but the shader declares at most 3");
   CHECK_CONTAINS(record, "\"index\":200,");
   CHECK_CONTAINS(record, "\"limit\":3,");
}

TEST(the_rows_of_an_instruction_merge_and_an_error_speaks_for_them)
{
   set_up();
   struct gpu_av_site_facts robust = buffer_store;
   robust.excuse = GPU_AV_EXCUSE_BUFFER_ACCESS;
   fail_at(stamp(add_site(2, robust), 0), 0, 3);
   fail_at(stamp(add_site(2, buffer_store), 0), 0, 4);

   const char *log = decode();
   CHECK_EQ(occurrences(log, "\n"), 1);
   CHECK_STR(field(log, "type"), "error");
   CHECK_CONTAINS(log, "\"count\":7,");
}

TEST(commands_instructions_and_checks_stay_apart)
{
   set_up();
   const uint32_t row = add_site(2, buffer_store);
   fail_at(stamp(row, 1), 0, 1);
   fail_at(stamp(row, 0), 0, 1);
   fail_at(stamp(row, 0), GPU_AV_DESC_WRITTEN, 1);
   fail_at(stamp(add_site(3, buffer_store), 0), 0, 1);

   const char *log = decode();
   CHECK_EQ(occurrences(log, "\"count\":1,"), 4);

   const char *later = strstr(log, "\"command_index\":1");
   CHECK(later && !strstr(later, "\"command_index\":0"));
}

TEST(what_cannot_be_placed_is_counted_as_dropped)
{
   set_up();
   const uint32_t row = add_site(2, buffer_store);
   plant(OVERFLOW_SLOT, (struct gpu_av_fault){ 0 }, 1);
   plant(FIRST_RESERVE_SLOT, (struct gpu_av_fault){ stamp(row, 0) }, 1 + 20);
   fail_at(stamp(row, COMMANDS), 0, 300);
   fail_at(stamp(row + 1, 0), 0, 4000);
   plant_print(stamp(row, 0), &row, 1);

   CHECK_EQ(occurrences(decode(), "\"type\":\"error\""), 1);
   end();
   CHECK_CONTAINS(take("log"), "\"dropped\":4322,");
}

TEST(prints_come_before_findings_and_each_only_once)
{
   set_up();
   fail_at(stamp(add_site(2, buffer_store), 0), 0, 1);
   plant_print(stamp(add_print_site(), 0), (uint32_t[]){ 42 }, 1);

   const char *log = decode_as(GPU_AV_DECODE_SO_FAR);
   CHECK_STR(field(log, "text"), "n = 42");
   CHECK_EQ(occurrences(log, "\"type\":\"error\""), 1);
   CHECK_STR(decode(), "");
}

TEST(a_tick_reports_a_fault_only_once_it_has_waited)
{
   set_up();
   fail_at(stamp(add_site(2, buffer_store), 0), 0, 3);
   CHECK_STR(decode_as(GPU_AV_DECODE_OVERDUE), "");

   backlog.due = 1;
   CHECK_CONTAINS(decode_as(GPU_AV_DECODE_OVERDUE), "\"count\":3,\"unfinished\":true");

   /* Neither more failures nor another row of the same instruction make a second record. */
   slot_at(main_slot(0))->count += 4;
   fail_at(stamp(add_site(2, buffer_store), 0), 0, 1);
   CHECK_STR(decode(), "");
   end();
   CHECK_CONTAINS(take("log"), "\"errors\":1,\"warnings\":0,\"suppressed\":0,\"dropped\":0,");
}

TEST(work_that_finishes_before_it_is_overdue_has_its_whole_count)
{
   set_up();
   fail_at(stamp(add_site(2, buffer_store), 0), 0, 3);
   CHECK_STR(decode_as(GPU_AV_DECODE_OVERDUE), "");

   slot_at(main_slot(0))->count += 4;
   const char *log = decode();
   CHECK_CONTAINS(log, "\"count\":7,");
   CHECK(!strstr(log, "unfinished"));
}

static void
find_another_descriptor(struct gpu_av_decoder *d, void *mem_ctx, uint32_t command,
                        const struct gpu_av_site_facts *site, uint32_t element, bool sampler,
                        struct gpu_av_descriptor_info *info)
{
   info->resource.object = (struct gpu_av_object){ "buffer", "newcomer", 9 };
}

TEST(an_explained_fault_keeps_its_resource)
{
   set_up();
   fail_at(stamp(add_site(2, buffer_store), 0), 0, 3);
   CHECK_STR(decode_as(GPU_AV_DECODE_EXPLAIN), "");

   decoder.descriptor = find_another_descriptor;
   slot_at(main_slot(0))->count++;
   fail_at(stamp(add_site(3, buffer_store), 0), 0, 1);

   const char *log = decode();
   CHECK_CONTAINS(log, "\"count\":4,");
   CHECK_EQ(occurrences(log, "\"type\":\"error\""), 2);
   CHECK_EQ(occurrences(log, "\"name\":\"newcomer\""), 1);
}

TEST(the_applications_locale_changes_no_number)
{
   set_up();
   use_decimal_comma();

   const struct gpu_av_site_facts root = { GPU_AV_SITE_OPERANDS, .rule = GPU_AV_RULE_SQUARE_ROOT };
   CHECK_CONTAINS(explain(root, 32, fui(-0.25f), 0, 0), "sqrt is undefined for -0.25,");
   CHECK_CONTAINS(explain(any_rule, GPU_AV_RULE_QUERY_NAN_ORIGIN, fui(0.5f), fui(NAN), 0),
                  "origin (0.5, nan, 0)");

   const struct gpu_av_printf_arg pair = { 32, 2, true };
   const struct gpu_av_site print = { { .kind = GPU_AV_SITE_PRINT }, "%.2v2f", &pair, 1 };
   plant_print(stamp(gpu_av_site_table_add(table, &print), 0), (uint32_t[]){ fui(0.5f), 0 }, 2);
   CHECK_CONTAINS(decode(), "\"0.50, 0.00\"");

   CHECK_STR(ralloc_asprintf(fixture.memory, "%g", 0.5), "0,5");
}

/* Uniform bytes would hardly ever get past the first test of their sense. */
static uint32_t
random_word(void)
{
   switch (unit_random() % 6) {
   case 0:
      return unit_random();
   case 1:
      return 1u << unit_random() % 32;
   case 2:
      return GPU_AV_PRINT_MAGIC + unit_random() % 12;
   case 3:
      return unit_random() % (GPU_AV_RULE_COUNT + 2);
   default:
      return unit_random() % 8;
   }
}

static void
scramble(void *memory, size_t size)
{
   for (size_t i = 0; i < size / sizeof(uint32_t); i++)
      ((uint32_t *)memory)[i] = random_word();
}

TEST(any_bytes_in_the_hidden_memory_give_only_valid_records)
{
   set_up();
   add_site(1, buffer_store);
   add_site(2, image_sample);
   add_site(3, pointer_load);
   add_site(4, array_load);
   add_site(5, any_rule);
   add_site(6,
            (struct gpu_av_site_facts){ GPU_AV_SITE_STRUCTURE, .rule = GPU_AV_RULE_QUERY_UNBUILT });
   add_print_site();

   const uint32_t slots = main_slot(results()->slot_mask) + 1;
   unsigned errors = 0;

   for (unsigned round = 0; round < 200; round++) {
      scramble(backlog.header.map, backlog.header.size);
      scramble(result_buffer.tables.map, result_buffer.tables.size);
      scramble(result_buffer.prints.map, 32768);

      for (unsigned i = 0; i < slots; i += 1 + round % 3) {
         fault_log()->faults[i].slot = 1 + unit_random() % slots;
         fault_log()->faults[i].stamp = stamp(unit_random() % 8, unit_random() % (COMMANDS + 1));
      }
      fault_log()->used += round % 2 ? slots : 0;

      gpu_av_decode(&decoder, &backlog, unit_random() % (GPU_AV_DECODE_FINISHED + 1));
      if (round % 4) {
         gpu_av_decode(&decoder, &backlog, GPU_AV_DECODE_FINISHED);
         gpu_av_end_execution(fixture.session, &backlog);
         gpu_av_backlog_join(&backlog, &result_buffer, BATCH_COMMANDS);
      }

      for (char *line = strtok(take("log"), "\n"); line; line = strtok(NULL, "\n"))
         errors += unit_same(field(line, "type"), "error");
   }
   CHECK(errors > 500);
}
