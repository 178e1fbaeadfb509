/* SPDX-License-Identifier: MIT */

/* The log's records of a profile: time, line, stack and branch. */

#include "gpu_av/shader/gpu_av_lines.h"
#include "util/ralloc.h"
#include "gpu_av_json.h"
#include "gpu_av_names.h"
#include "gpu_av_output.h"

static bool
begin(struct gpu_av_json *json, struct gpu_av_record_form form, const char *type,
      struct gpu_av_shader *shader)
{
   if (!gpu_av_begin_profile_record(json, form, type))
      return false;

   gpu_av_add_shader_fields(json, shader, NULL);
   return true;
}

static void
add_sources(struct gpu_av_json *json, struct gpu_av_shader *shader)
{
   unsigned count, added = 0;
   const char *const *files = gpu_av_shader_files(shader, &count);

   for (unsigned i = 0; i <= count; i++) {
      char *text = gpu_av_shader_file_text(shader, i, NULL);
      if (text && !added++)
         gpu_av_json_open(json, "sources", '{');
      gpu_av_json_string(json, i < count ? files[i] : "", text);
      ralloc_free(text);
   }
   if (added)
      gpu_av_json_close(json, '}');
}

static void
add_work(struct gpu_av_json *json, struct gpu_av_record_form form, const struct gpu_av_work *work)
{
   static const char *const names[GPU_AV_COUNT_KINDS] = { "instructions", "samples", "loads",
                                                          "stores", "atomics" };
   if (!(form.info->options->flags & GPU_AV_COUNTS))
      return;

   for (unsigned i = 0; i < GPU_AV_COUNT_KINDS; i++)
      gpu_av_json_uint(json, names[i], work->counts[i]);
   if (work->lanes)
      gpu_av_json_share(json, "lanes", work->counts[GPU_AV_INSTRUCTIONS], work->lanes);
}

/** work may be NULL. */
static void
write_time(struct gpu_av_record_form form, struct gpu_av_shader *shader,
           const struct gpu_av_time *time, const struct gpu_av_work *work, bool with_sources)
{
   struct gpu_av_json json;
   if (!begin(&json, form, "time", shader))
      return;

   gpu_av_add_name_by_labels(&json, shader);
   gpu_av_json_uint(&json, "cycles", time->cycles);
   gpu_av_json_string(&json, "unit", form.info->clock_unit);
   gpu_av_json_uint(&json, "invocations", time->invocations);
   gpu_av_json_uint(&json, "draws", time->draws);
   gpu_av_json_bool(&json, "with_checks", form.info->options->checks != 0);
   if (work)
      add_work(&json, form, work);
   gpu_av_json_string(&json, "file", gpu_av_shader_main_file(shader));
   if (with_sources)
      add_sources(&json, shader);
   gpu_av_json_end(&json);
}

static void
add_position(struct gpu_av_json *json, const struct gpu_av_line *line)
{
   gpu_av_json_string(json, "function", line->location.function);
   if (line->location.line) {
      gpu_av_json_string(json, "file", line->location.file);
      gpu_av_json_uint(json, "line", line->location.line);
   } else {
      gpu_av_json_uint(json, "spirv_offset", line->spirv_offset);
   }
}

static void
add_cost(struct gpu_av_json *json, struct gpu_av_record_form form, const struct gpu_av_line *line)
{
   if (form.info->options->flags & GPU_AV_LINES) {
      gpu_av_json_uint(json, "cycles", gpu_av_line_cycles(line));
      gpu_av_json_uint(json, "uncertainty", gpu_av_line_uncertainty(line));
      gpu_av_json_string(json, "unit", form.info->clock_unit);
   }
   if (line->has_hits)
      gpu_av_json_uint(json, "hits", line->hits);
   add_work(json, form, &line->work);
}

static void
write_line(struct gpu_av_record_form form, const struct gpu_av_line *line, bool with_sources)
{
   struct gpu_av_json json;
   if (!begin(&json, form, "line", line->shader))
      return;

   add_position(&json, line);
   gpu_av_json_string(&json, "source", line->location.source);
   add_cost(&json, form, line);
   if (with_sources)
      add_sources(&json, line->shader);
   gpu_av_json_end(&json);
}

static void
write_stack(struct gpu_av_record_form form, const struct gpu_av_line *line)
{
   struct gpu_av_json json;
   if (!begin(&json, form, "stack", line->shader))
      return;

   gpu_av_json_open(&json, "stack", '[');
   for (const struct gpu_av_line *frame = line; frame; frame = frame->caller) {
      gpu_av_json_open(&json, NULL, '{');
      add_position(&json, frame);
      gpu_av_json_close(&json, '}');
   }
   gpu_av_json_close(&json, ']');
   add_cost(&json, form, line);
   gpu_av_json_end(&json);
}

static void
write_branch(struct gpu_av_record_form form, struct gpu_av_shader *shader,
             const struct gpu_av_branch *branch)
{
   struct gpu_av_json json;
   if (!begin(&json, form, "branch", shader))
      return;

   gpu_av_json_string(&json, "file", branch->location.file);
   gpu_av_json_uint(&json, "line", branch->location.line);
   gpu_av_json_uint(&json, "index", branch->index);
   gpu_av_json_open(&json, "taken", '[');
   util_dynarray_foreach(&branch->arms, struct gpu_av_arm, arm)
      gpu_av_json_uint(&json, NULL, arm->taken);
   gpu_av_json_close(&json, ']');
   gpu_av_json_end(&json);
}

static bool
has_arm_taken(const struct gpu_av_branch *branch)
{
   util_dynarray_foreach(&branch->arms, struct gpu_av_arm, arm) {
      if (arm->taken)
         return true;
   }
   return false;
}

/* A line of which the optimizer has left nothing has no time, and is never missed. */
static bool
is_shown(const struct gpu_av_options *options, const struct gpu_av_line *line, bool with_unrun)
{
   if (gpu_av_line_ran(line))
      return line->has_code || (options->flags & GPU_AV_COUNTS);
   return with_unrun && line->has_code && line->has_hits && line->location.line;
}

unsigned
gpu_av_write_shader_records(struct gpu_av_record_form form, struct gpu_av_shader *shader,
                            const struct gpu_av_time *time,
                            const struct gpu_av_breakdown *breakdown, unsigned extras)
{
   const struct gpu_av_options *options = form.info->options;
   const bool with_unrun = (extras & GPU_AV_WITH_UNRUN) && (options->flags & GPU_AV_COUNTS);
   const bool with_sources = (extras & GPU_AV_WITH_SOURCES) && breakdown;
   unsigned written = 0;

   if (time->draws || time->cycles || time->invocations)
      write_time(form, shader, time, breakdown ? &breakdown->work : NULL,
                 !written++ && with_sources);
   if (!breakdown)
      return written;

   util_dynarray_foreach(&breakdown->lines, struct gpu_av_line *, line) {
      if (is_shown(options, *line, with_unrun))
         write_line(form, *line, !written++ && with_sources);
   }

   util_dynarray_foreach(&breakdown->stacks, struct gpu_av_line *, line) {
      if (gpu_av_line_cycles(*line) || (*line)->work.counts[GPU_AV_INSTRUCTIONS]) {
         write_stack(form, *line);
         written++;
      }
   }

   /* The optimizer has decided one that has a single arm. */
   util_dynarray_foreach(&breakdown->branches, struct gpu_av_branch *, branch) {
      if (util_dynarray_num_elements(&(*branch)->arms, struct gpu_av_arm) > 1 &&
          (*branch)->location.line && (with_unrun || has_arm_taken(*branch))) {
         write_branch(form, shader, *branch);
         written++;
      }
   }
   return written;
}
