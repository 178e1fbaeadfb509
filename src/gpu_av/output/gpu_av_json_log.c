/* SPDX-License-Identifier: MIT */

/* The records of MESA_GPU_AV_LOG.  Tools depend on these names: add, never rename. */

#include "util/bitscan.h"
#include "util/ralloc.h"
#include "gpu_av_frames.h"
#include "gpu_av_json.h"
#include "gpu_av_names.h"
#include "gpu_av_output.h"

static void
add_number(struct gpu_av_json *json, const char *key, struct gpu_av_number number)
{
   if (number.set)
      gpu_av_json_int(json, key, number.value);
}

static void
add_unless_zero(struct gpu_av_json *json, const char *key, uint64_t value)
{
   if (value)
      gpu_av_json_uint(json, key, value);
}

static void
add_name(struct gpu_av_json *json, const char *key, const char *name)
{
   if (gpu_av_named(name))
      gpu_av_json_string(json, key, name);
}

static void
add_stage_and_hash(struct gpu_av_json *json, const struct gpu_av_shader *shader)
{
   gpu_av_json_string(json, "stage", gpu_av_stage_name(shader->id.stage));
   gpu_av_json_string(json, "shader", shader->module->hash_text);
}

void
gpu_av_add_shader_fields(struct gpu_av_json *json, struct gpu_av_shader *shader, const char *name)
{
   const struct gpu_av_shader_id *id = &shader->id;
   add_stage_and_hash(json, shader);
   add_name(json, "entry", id->entry);

   if (id->specialization_count) {
      gpu_av_json_open(json, "specialization", '{');
      for (uint32_t i = 0; i < id->specialization_count; i++) {
         char key[16];
         snprintf(key, sizeof(key), "%u", id->specialization[i].id);
         gpu_av_json_uint(json, key, id->specialization[i].value);
      }
      gpu_av_json_close(json, '}');
   }

   add_name(json, "name", gpu_av_named(name) ? name : gpu_av_shader_name(shader));
}

static void
add_invocation(struct gpu_av_json *json, const struct gpu_av_origin *origin)
{
   if (!origin->invocation_count)
      return;

   gpu_av_json_open(json, "invocation", '[');
   for (uint32_t i = 0; i < origin->invocation_count; i++)
      gpu_av_json_uint(json, NULL, origin->invocation[i]);
   gpu_av_json_close(json, ']');
}

static void
add_position(struct gpu_av_json *json, const struct gpu_av_origin *origin,
             const struct gpu_av_location *location)
{
   add_name(json, "file", location->file);
   add_unless_zero(json, "line", location->line);
   add_unless_zero(json, "column", location->column);
   gpu_av_json_string(json, "source", location->source);
   if (origin->shader && !origin->shader->module->is_glsl)
      add_unless_zero(json, "spirv_offset", origin->spirv_offset);
}

static void
add_call(struct gpu_av_json *json, const struct gpu_av_origin *origin, struct gpu_av_call call)
{
   gpu_av_json_open(json, NULL, '{');
   add_name(json, "function", call.location.function);
   add_name(json, "file", call.location.file);
   add_unless_zero(json, "line", call.location.line);
   if (origin->shader && !origin->shader->module->is_glsl)
      add_unless_zero(json, "spirv_offset", call.spirv_offset);
   gpu_av_json_close(json, '}');
}

static void
add_stack(struct gpu_av_json *json, const struct gpu_av_report *report)
{
   const struct gpu_av_origin *origin = &report->finding->origin;
   if (!report->caller_count)
      return;

   gpu_av_json_open(json, "stack", '[');
   add_call(json, origin, (struct gpu_av_call){ report->location, origin->spirv_offset });
   for (unsigned i = 0; i < report->caller_count; i++)
      add_call(json, origin, report->callers[i]);
   gpu_av_json_close(json, ']');
}

static void
add_excerpt(struct gpu_av_json *json, const struct gpu_av_excerpt *excerpt)
{
   if (!excerpt)
      return;

   gpu_av_json_open(json, "instructions", '[');
   for (unsigned i = 0; i < excerpt->count; i++)
      gpu_av_json_string(json, NULL, excerpt->lines[i].text);
   gpu_av_json_close(json, ']');
}

static void
add_backtrace(struct gpu_av_json *json, const struct gpu_av_backtrace *trace)
{
   if (!trace)
      return;

   gpu_av_json_open(json, "backtrace", '[');
   for (unsigned i = 0; i < trace->count; i++) {
      char *frame = gpu_av_describe_frame(NULL, trace, i);
      gpu_av_json_string(json, NULL, frame);
      ralloc_free(frame);
   }
   gpu_av_json_close(json, ']');
}

static void
add_other(struct gpu_av_json *json, const struct gpu_av_report *report)
{
   const struct gpu_av_finding *finding = report->finding;
   if (!finding->other_access)
      return;

   gpu_av_json_open(json, "other", '{');
   gpu_av_json_string(json, "access", gpu_av_access_name(finding->other_access));
   add_position(json, &finding->other, &report->other_location);
   add_invocation(json, &finding->other);
   gpu_av_add_command_fields(json, &finding->other_command);
   gpu_av_json_close(json, '}');
}

static void
add_resource(struct gpu_av_json *json, const struct gpu_av_resource *resource)
{
   const struct gpu_av_object *object = &resource->object;
   if (!gpu_av_resource_is_known(resource))
      return;

   gpu_av_json_open(json, "resource", '{');
   add_name(json, "name", object->name);
   if (object->handle)
      gpu_av_json_hex(json, "handle", object->handle);
   add_unless_zero(json, "number", object->number);
   add_number(json, "size", resource->size);
   gpu_av_json_bool(json, "freed", resource->freed);
   add_backtrace(json, resource->freed_at);
   gpu_av_json_close(json, '}');
}

static void
add_name_or_handle(struct gpu_av_json *json, const char *key, const struct gpu_av_object *object)
{
   char number[16];
   snprintf(number, sizeof(number), "#%u", object->number);

   if (gpu_av_named(object->name))
      gpu_av_json_string(json, key, object->name);
   else if (object->number)
      gpu_av_json_string(json, key, number);
   else if (object->handle)
      gpu_av_json_hex(json, key, object->handle);
}

void
gpu_av_add_command_fields(struct gpu_av_json *json, const struct gpu_av_command *command)
{
   gpu_av_json_string(json, "command", command->name);
   add_number(json, "command_index", command->index);
   add_name_or_handle(json, "command_buffer", &command->command_buffer);
   add_name_or_handle(json, "pipeline", &command->pipeline);

   if (command->label_count) {
      gpu_av_json_open(json, "labels", '[');
      for (uint32_t i = 0; i < command->label_count; i++)
         gpu_av_json_string(json, NULL, command->labels[i]);
      gpu_av_json_close(json, ']');
   }

   add_number(json, "frame", command->frame);
}

bool
gpu_av_begin_profile_record(struct gpu_av_json *json, struct gpu_av_record_form form,
                            const char *type)
{
   const bool is_detail =
      form.is_progress || (strcmp(type, "time") != 0 && strcmp(type, "line") != 0);
   if (is_detail ? !gpu_av_json_begin_detail(json, form.is_progress ? "progress" : type)
                 : !gpu_av_json_begin(json, type))
      return false;

   gpu_av_json_string(json, "of", form.is_progress ? type : NULL);
   gpu_av_json_hex(json, "run", form.info->run);
   gpu_av_json_string(json, "api", form.info->api);
   return true;
}

void
gpu_av_write_start_record(const struct gpu_av_session_info *info)
{
   struct gpu_av_json json;
   if (!gpu_av_json_begin(&json, "start"))
      return;

   gpu_av_json_string(&json, "api", info->api);
   gpu_av_json_string(&json, "driver", info->driver);
   gpu_av_json_open(&json, "checks", '[');
   for (unsigned i = 0; i < GPU_AV_CHECK_COUNT; i++) {
      if (gpu_av_check_enabled(info->options, i))
         gpu_av_json_string(&json, NULL, gpu_av_checks[i].name);
   }
   gpu_av_json_close(&json, ']');
   if (info->options->flags & GPU_AV_WERROR)
      gpu_av_json_bool(&json, "werror", true);
   gpu_av_json_hex(&json, "run", info->run);
   gpu_av_json_end(&json);
}

void
gpu_av_add_finding_fields(struct gpu_av_json *json, const struct gpu_av_session_info *info,
                          const struct gpu_av_report *report)
{
   const struct gpu_av_finding *finding = report->finding;
   const struct gpu_av_origin *origin = &finding->origin;

   gpu_av_json_string(json, "check", gpu_av_checks[finding->check].name);
   gpu_av_json_string(json, "message", finding->message);
   gpu_av_json_string(json, "vuid", report->id);
   gpu_av_json_string(json, "access", gpu_av_access_name(finding->access));
   add_number(json, "offset", finding->offset);
   add_number(json, "size", finding->size);
   add_number(json, "limit", finding->limit);
   add_number(json, "index", finding->index);
   if (finding->address.set)
      gpu_av_json_hex(json, "address", finding->address.value);
   add_unless_zero(json, "count", finding->count);
   if (finding->unfinished)
      gpu_av_json_bool(json, "unfinished", true);
   add_unless_zero(json, "ulps", finding->ulps);
   gpu_av_json_string(json, "suppress", report->suppression);

   gpu_av_json_string(json, "api", info->api);
   if (origin->shader) {
      /* The text names the shader by its file too, which here may be the position's. */
      const bool is_named = gpu_av_named(origin->name) || gpu_av_named(report->location.file);
      gpu_av_add_shader_fields(json, origin->shader,
                               is_named ? origin->name : gpu_av_shader_best_name(origin->shader));
   }
   add_position(json, origin, &report->location);
   add_excerpt(json, report->excerpt);
   add_stack(json, report);
   add_name(json, "variable", finding->variable);
   add_invocation(json, origin);

   add_number(json, "set", finding->set);
   add_number(json, "binding", finding->binding);
   add_resource(json, &finding->resource);
   add_other(json, report);
   gpu_av_add_command_fields(json, &finding->command);
   add_backtrace(json, finding->command.backtrace);
}

void
gpu_av_write_finding_record(const struct gpu_av_session_info *info,
                            const struct gpu_av_report *report)
{
   struct gpu_av_json json;
   if (gpu_av_json_begin(&json, report->finding->warning ? "warning" : "error")) {
      gpu_av_add_finding_fields(&json, info, report);
      gpu_av_json_end(&json);
   }
}

void
gpu_av_write_notice_record(const struct gpu_av_session_info *info, struct gpu_av_shader *shader,
                           const char *message)
{
   struct gpu_av_json json;
   if (!gpu_av_json_begin(&json, "warning"))
      return;

   gpu_av_json_string(&json, "message", message);
   gpu_av_json_string(&json, "api", info->api);
   if (shader)
      gpu_av_add_shader_fields(&json, shader, NULL);
   gpu_av_json_end(&json);
}

void
gpu_av_write_print_record(const struct gpu_av_origin *origin,
                          const struct gpu_av_location *location,
                          const struct gpu_av_command *command, const char *text)
{
   struct gpu_av_json json;
   if (!gpu_av_json_begin(&json, "printf"))
      return;

   if (origin->shader)
      add_stage_and_hash(&json, origin->shader);
   add_name(&json, "file", location->file);
   add_unless_zero(&json, "line", location->line);
   add_invocation(&json, origin);
   gpu_av_json_string(&json, "text", text);
   if (command)
      gpu_av_add_command_fields(&json, command);
   gpu_av_json_end(&json);
}

void
gpu_av_write_frame_record(const struct gpu_av_session_info *info, const struct gpu_av_frame *frame)
{
   struct gpu_av_json json;
   if (!gpu_av_json_begin(&json, "frame"))
      return;

   gpu_av_json_string(&json, "api", info->api);
   gpu_av_json_uint(&json, "frame", frame->number);

   gpu_av_json_open(&json, "stages", '{');
   u_foreach_bit(stage, frame->stage_mask)
      gpu_av_json_uint(&json, gpu_av_stage_name(stage), frame->stages[stage]);
   gpu_av_json_close(&json, '}');

   gpu_av_json_open(&json, "labels", '{');
   list_for_each_entry(struct gpu_av_label_time, label, &frame->labels, link)
      gpu_av_json_uint(&json, label->path, label->cycles);
   gpu_av_json_close(&json, '}');

   gpu_av_json_string(&json, "unit", info->clock_unit);
   gpu_av_json_bool(&json, "with_checks", info->options->checks != 0);
   gpu_av_json_uint(&json, "wall_ns", frame->wall_ns);
   gpu_av_json_end(&json);
}

void
gpu_av_write_summary_record(const struct gpu_av_summary *summary)
{
   struct gpu_av_json json;
   if (!gpu_av_json_begin(&json, "summary"))
      return;

   gpu_av_json_uint(&json, "errors", summary->errors);
   gpu_av_json_uint(&json, "warnings", summary->warnings);
   gpu_av_json_uint(&json, "suppressed", summary->suppressed);
   gpu_av_json_uint(&json, "dropped", summary->dropped);
   gpu_av_json_uint(&json, "shaders", summary->shaders.instrumented);
   gpu_av_json_uint(&json, "sites", summary->shaders.sites);
   gpu_av_json_uint(&json, "skipped", summary->shaders.skipped);
   add_unless_zero(&json, "filtered", summary->shaders.filtered_out);
   add_unless_zero(&json, "failed", summary->failed);
   if (summary->gaps) {
      gpu_av_json_open(&json, "unchecked", '[');
      u_foreach_bit(gap, summary->gaps & BITFIELD_MASK(GPU_AV_GAP_COUNT))
         gpu_av_json_string(&json, NULL, gpu_av_gap_names[gap]);
      gpu_av_json_close(&json, ']');
   }
   if (summary->aborted)
      gpu_av_json_bool(&json, "aborted", true);
   gpu_av_json_hex(&json, "run", summary->run);
   gpu_av_json_end(&json);
}
