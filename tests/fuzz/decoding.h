/* SPDX-License-Identifier: MIT */

#ifndef DECODING_H
#define DECODING_H

/* An API with one site table, whose answers follow from the questions' bits. */

#include "gpu_av/results/gpu_av_decode.h"
#include "gpu_av/tests/result_buffer_fixture.h"
#include "fuzz.h"

#define TABLE_KEY 3
#define COMMANDS  4

static struct gpu_av_site_table *table;

static bool
find_command(struct gpu_av_decoder *decoder, void *mem_ctx, uint32_t command, uint64_t key,
             struct gpu_av_command_info *info)
{
   *info = (struct gpu_av_command_info){ .command = { "vkCmdDraw", gpu_av_number(command) },
                                         .table = table,
                                         .vertex_excuse = command & 1 };
   return command < COMMANDS && key == TABLE_KEY;
}

static void
find_descriptor(struct gpu_av_decoder *decoder, void *mem_ctx, uint32_t command,
                const struct gpu_av_site_facts *site, uint32_t element, bool sampler,
                struct gpu_av_descriptor_info *info)
{
   CHECK(command < COMMANDS);
   info->count = command;
   info->flags = element;
   info->resource.object.handle = sampler;
}

static bool
find_buffer(struct gpu_av_decoder *decoder, void *mem_ctx, uint64_t address,
            struct gpu_av_resource *buffer, uint64_t *start)
{
   if (address & 1)
      return false;

   *buffer = (struct gpu_av_resource){ { "buffer", "nodes", 2 }, gpu_av_number(256), address & 2 };
   *start = 0x100000;
   return true;
}

static const char *
find_id(struct gpu_av_decoder *decoder, void *mem_ctx, uint32_t command, enum gpu_av_rule rule)
{
   CHECK(command < COMMANDS && rule < GPU_AV_RULE_COUNT);
   return NULL;
}

static inline void
decode(enum gpu_av_decoding decoding)
{
   struct gpu_av_decoder decoder = {
      .session = fixture.session,
      .command = find_command,
      .descriptor = find_descriptor,
      .nearest_buffer = find_buffer,
      .message_id = find_id,
   };
   gpu_av_decode(&decoder, &backlog, decoding);
}

/** Makes a table with a site of each kind, whose row is its kind. */
static inline void
make_table(struct gpu_av_shader *shader)
{
   static const struct gpu_av_printf_arg args[] = { { 32, 1 }, { 64, 2 } };
   static const enum gpu_av_rule rules[GPU_AV_SITE_KIND_COUNT] = {
      [GPU_AV_SITE_BUFFER] = GPU_AV_RULE_STORAGE_BOUNDS,
      [GPU_AV_SITE_DESCRIPTOR] = GPU_AV_RULE_TEXEL_BOUNDS,
      [GPU_AV_SITE_POINTER] = GPU_AV_RULE_ADDRESS_ALIGNMENT,
   };

   table = gpu_av_site_table_create(shader, TABLE_KEY);
   ralloc_steal(fixture.memory, table);
   for (unsigned kind = 0; kind < GPU_AV_SITE_KIND_COUNT; kind++) {
      const bool prints = kind == GPU_AV_SITE_PRINT;
      const struct gpu_av_site site = {
         .facts = { .kind = kind,
                    .access = GPU_AV_ACCESS_LOAD,
                    .rule = rules[kind],
                    .spirv_offset = OFFSET_OF_LINE(1 + kind % MODULE_LINES),
                    .size = 4,
                    .align = 8 },
         .text = prints ? "%c %v2f" : "data",
         .args = args,
         .arg_count = prints ? ARRAY_SIZE(args) : 0,
      };
      CHECK_EQ(gpu_av_site_table_add(table, &site), kind);
   }
}

static inline struct gpu_av_stamp
stamp(uint32_t row)
{
   return (struct gpu_av_stamp){ { TABLE_KEY }, row, 1, { 4, 5, 6 } };
}

#endif
