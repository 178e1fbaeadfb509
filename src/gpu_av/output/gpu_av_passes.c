/* SPDX-License-Identifier: MIT */

#include "gpu_av_passes.h"

#include "util/bitscan.h"
#include "util/ralloc.h"
#include "gpu_av_frames.h"
#include "gpu_av_json.h"
#include "gpu_av_names.h"
#include "gpu_av_profiler.h"

#define XXH_INLINE_ALL
#include "util/xxhash.h"

/* A program may number its labels by frame, and so make new rows for ever.  Beyond this many
 * bytes of rows a new one loses its labels, and beyond twice as many all else too.
 */
#define MAX_BYTES      (8u << 20)
#define KEY_BYTES      64
#define OTHER_COMMANDS "(other commands)"

struct amounts {
   uint64_t draws;
   uint64_t stages[MESA_SHADER_CALLABLE + 1];
};

/** A ralloc context. */
struct gpu_av_pass_row {
   struct list_head link;
   const char **labels;
   uint32_t label_count;
   const char *pass, *command, *pipeline;

   /** A bit for each stage that was drawn with. */
   uint32_t stage_mask;
   /** In all, and since the last progress record. */
   struct amounts total, recent;
};

struct gpu_av_passes {
   struct list_head rows;
   /** Each row is there under a hash of its texts, and under one of each set of its shaders. */
   struct hash_table_u64 *rows_by_key;
   size_t bytes;
};

struct gpu_av_passes *
gpu_av_passes_create(void *mem_ctx)
{
   struct gpu_av_passes *passes = rzalloc(mem_ctx, struct gpu_av_passes);
   if (!passes || !(passes->rows_by_key = _mesa_hash_table_u64_create(passes)))
      return NULL;

   list_inithead(&passes->rows);
   return passes;
}

static uint64_t
hash_text(uint64_t hash, const char *text)
{
   return XXH64(text ? text : "", text ? strlen(text) + 1 : 0, hash);
}

static uint64_t
hash_command(const struct gpu_av_command *command, const char *pipeline)
{
   uint64_t hash = hash_text(hash_text(hash_text(0, command->pass), command->name), pipeline);
   for (uint32_t i = 0; i < command->label_count; i++)
      hash = hash_text(hash, command->labels[i]);
   return hash;
}

static const char *
copy_text(struct gpu_av_passes *passes, struct gpu_av_pass_row *row, const char *text)
{
   passes->bytes += text ? KEY_BYTES + strlen(text) : 0;
   return ralloc_strdup(row, text);
}

static void
add_key(struct gpu_av_passes *passes, uint64_t key, struct gpu_av_pass_row *row)
{
   _mesa_hash_table_u64_insert(passes->rows_by_key, key, row);
   passes->bytes += KEY_BYTES;
}

static struct gpu_av_pass_row *
add_row(struct gpu_av_passes *passes, const struct gpu_av_command *command, const char *pipeline)
{
   struct gpu_av_pass_row *row = rzalloc(passes, struct gpu_av_pass_row);
   if (!row)
      return NULL;

   row->labels = ralloc_array(row, const char *, command->label_count);
   row->label_count = row->labels ? command->label_count : 0;
   for (uint32_t i = 0; i < row->label_count; i++)
      row->labels[i] = copy_text(passes, row, command->labels[i]);
   row->pass = copy_text(passes, row, command->pass);
   row->command = copy_text(passes, row, command->name);
   row->pipeline = copy_text(passes, row, pipeline);

   passes->bytes += sizeof(*row);
   list_addtail(&row->link, &passes->rows);
   add_key(passes, hash_command(command, pipeline), row);
   return row;
}

static struct gpu_av_pass_row *
find_row(struct gpu_av_passes *passes, const struct gpu_av_command *command, const char *pipeline)
{
   return _mesa_hash_table_u64_search(passes->rows_by_key, hash_command(command, pipeline));
}

static struct gpu_av_pass_row *
get_row(struct gpu_av_passes *passes, struct gpu_av_command command, const char *pipeline)
{
   static const char *const other_labels[] = { GPU_AV_OTHER_LABELS };

   struct gpu_av_pass_row *row = find_row(passes, &command, pipeline);
   if (!row && passes->bytes >= MAX_BYTES && command.label_count) {
      command.labels = other_labels;
      command.label_count = 1;
      row = find_row(passes, &command, pipeline);
   }
   if (!row && passes->bytes >= 2 * (size_t)MAX_BYTES) {
      command = (struct gpu_av_command){ .name = OTHER_COMMANDS };
      pipeline = NULL;
      row = find_row(passes, &command, pipeline);
   }
   return row ? row : add_row(passes, &command, pipeline);
}

struct gpu_av_pass_row *
gpu_av_passes_add_draws(struct gpu_av_passes *passes, const struct gpu_av_command *command,
                        const struct gpu_av_timer *timers, uint32_t count)
{
   if (!passes)
      return NULL;

   /* This key finds the row without building the pipeline's name. */
   uint64_t key = hash_command(command, command->pipeline.name);
   for (uint32_t i = 0; i < count; i++)
      key = XXH64(&timers[i].table->shader->key, sizeof(uint64_t), key);

   struct gpu_av_pass_row *row = _mesa_hash_table_u64_search(passes->rows_by_key, key);
   if (!row) {
      char *pipeline = gpu_av_pipeline_name(NULL, command, timers, count);
      row = get_row(passes, *command, pipeline);
      if (row && passes->bytes < MAX_BYTES)
         add_key(passes, key, row);
      ralloc_free(pipeline);
   }

   if (row) {
      row->total.draws += timers[0].draws;
      row->recent.draws += timers[0].draws;
   }
   return row;
}

void
gpu_av_pass_row_add_time(struct gpu_av_pass_row *row, mesa_shader_stage stage, uint64_t cycles)
{
   if (row) {
      row->stage_mask |= BITFIELD_BIT(stage);
      row->total.stages[stage] += cycles;
      row->recent.stages[stage] += cycles;
   }
}

static void
add_fields(struct gpu_av_json *json, const struct gpu_av_session_info *info,
           const struct gpu_av_pass_row *row, const struct amounts *amounts)
{
   gpu_av_json_open(json, "labels", '[');
   for (uint32_t i = 0; i < row->label_count; i++)
      gpu_av_json_string(json, NULL, row->labels[i]);
   gpu_av_json_close(json, ']');
   gpu_av_json_string(json, "pass", row->pass);
   gpu_av_json_string(json, "command", row->command);
   gpu_av_json_string(json, "pipeline", row->pipeline);

   uint64_t cycles = 0;
   gpu_av_json_open(json, "stages", '{');
   u_foreach_bit(stage, row->stage_mask) {
      gpu_av_json_uint(json, gpu_av_stage_name(stage), amounts->stages[stage]);
      cycles += amounts->stages[stage];
   }
   gpu_av_json_close(json, '}');

   gpu_av_json_uint(json, "cycles", cycles);
   gpu_av_json_string(json, "unit", info->clock_unit);
   gpu_av_json_uint(json, "draws", amounts->draws);
}

unsigned
gpu_av_passes_write(struct gpu_av_passes *passes, struct gpu_av_record_form form)
{
   static const struct amounts none;
   unsigned written = 0;
   if (!passes)
      return 0;

   list_for_each_entry(struct gpu_av_pass_row, row, &passes->rows, link) {
      struct gpu_av_json json;
      if ((!form.is_progress || memcmp(&row->recent, &none, sizeof(none)) != 0) &&
          gpu_av_begin_profile_record(&json, form, "pass")) {
         add_fields(&json, form.info, row, form.is_progress ? &row->recent : &row->total);
         gpu_av_json_end(&json);
         written++;
      }
      row->recent = none;
   }
   return written;
}
