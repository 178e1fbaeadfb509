/* SPDX-License-Identifier: MIT */

/* The text of shaders, findings, prints and the summary.  A finding reads:
 *
 *    error: buffer-bounds: <what happened, and by how much>
 *      at blur.comp:12:4
 *           12 | data[n] = 7;
 *              | ^
 *      shader      compute shader 0123456789abcdef (blur)
 *      invocation  (4, 0, 0), one of 60 failures
 *      ...
 */

#include <inttypes.h>

#include "gpu_av/base/gpu_av_str_view.h"
#include "util/ralloc.h"
#include "gpu_av_names.h"
#include "gpu_av_output.h"

/** The most bytes of a source line to show.  Generated shaders can be one line long. */
#define SOURCE_WIDTH 120

/** How many specialization constants a description lists. */
#define DESCRIBED_CONSTANTS 4

void
gpu_av_put_shader(FILE *out, struct gpu_av_shader *shader, const char *name)
{
   const struct gpu_av_shader_id *id = &shader->id;
   fprintf(out, "%s shader %s", gpu_av_stage_name(id->stage), shader->module->hash_text);

   if (!gpu_av_named(name))
      name = gpu_av_shader_best_name(shader);
   if (gpu_av_named(name)) {
      fputs(" (", out);
      gpu_av_put(out, name);
      fputc(')', out);
   }

   if (id->entry[0] && strcmp(id->entry, "main") != 0) {
      fputs(", entry point ", out);
      gpu_av_put(out, id->entry);
   }

   for (uint32_t i = 0; i < MIN2(id->specialization_count, DESCRIBED_CONSTANTS); i++) {
      /* The type is unknown, and floats and negative numbers read better as bits. */
      const struct gpu_av_specialization *constant = &id->specialization[i];
      fprintf(out, "%s %u=", i ? "" : ", constants", constant->id);
      fprintf(out, constant->value >> 24 ? "0x%" PRIx64 : "%" PRIu64, constant->value);
   }
   if (id->specialization_count > DESCRIBED_CONSTANTS)
      fputs(" ...", out);
}

char *
gpu_av_shader_describe(struct gpu_av_shader *shader, void *mem_ctx)
{
   struct gpu_av_text text;
   FILE *out = gpu_av_text_begin(&text);
   if (!out)
      return NULL;

   gpu_av_put_shader(out, shader, NULL);
   char *string = gpu_av_text_end(&text);
   char *description = ralloc_strdup(mem_ctx, string);
   free(string);
   return description;
}

void
gpu_av_put_position(FILE *out, const struct gpu_av_origin *origin,
                    const struct gpu_av_location *location)
{
   if (location->line && gpu_av_named(location->file)) {
      gpu_av_put(out, location->file);
      fprintf(out, ":%u", location->line);
      if (location->column)
         fprintf(out, ":%u", location->column);
      return;
   }

   /* In hexadecimal, as "spirv-dis --offsets" has it. */
   if (location->line)
      fprintf(out, "line %u of ", location->line);
   else if (origin->spirv_offset)
      fprintf(out, "SPIR-V offset 0x%08x of ", origin->spirv_offset);
   fprintf(out, "shader %s", origin->shader->module->hash_text);
}

/** Returns the width.  A tab becomes one space, so that the caret lines up. */
static size_t
put_code(FILE *out, const char *start, const char *end)
{
   size_t width = 0;
   for (const char *tab; (tab = memchr(start, '\t', end - start)); start = tab + 1) {
      width += gpu_av_put_bytes(out, start, tab - start) + 1;
      fputc(' ', out);
   }
   return width + gpu_av_put_bytes(out, start, end - start);
}

static const char *
character_start(const char *line, const char *byte)
{
   while (byte > line && (*byte & 0xc0) == 0x80)
      byte--;
   return byte;
}

static void
put_source(FILE *out, const struct gpu_av_location *location)
{
   struct gpu_av_str_view code = gpu_av_trim(location->source, strlen(location->source));
   if (!code.length)
      return;

   size_t indent = code.start - location->source;
   bool has_caret = location->column > indent && location->column <= indent + code.length;
   size_t caret_at = has_caret ? location->column - 1 - indent : 0;

   size_t skip = 0;
   if (code.length > SOURCE_WIDTH && caret_at > SOURCE_WIDTH / 2)
      skip = MIN2(caret_at - SOURCE_WIDTH / 2, code.length - SOURCE_WIDTH);

   bool cut = skip + SOURCE_WIDTH < code.length;
   const char *start = character_start(code.start, code.start + skip);
   const char *caret = character_start(start, code.start + caret_at);
   const char *end =
      cut ? character_start(caret, code.start + skip + SOURCE_WIDTH) : code.start + code.length;

   fprintf(out, "\n%11u | ", location->line);
   int width = fprintf(out, "%s", skip ? "..." : "");
   width += put_code(out, start, caret);
   put_code(out, caret, end);
   fputs(cut ? "..." : "", out);
   if (has_caret)
      fprintf(out, "\n%11s | %*s^", "", width, "");
}

static void
start_row(FILE *out, const char *heading)
{
   fprintf(out, "\n  %-12s", heading);
}

static void
put_row(FILE *out, const char *heading, const char *text)
{
   if (gpu_av_named(text)) {
      start_row(out, heading);
      gpu_av_put(out, text);
   }
}

static void
put_invocation(FILE *out, const struct gpu_av_origin *origin)
{
   for (uint32_t i = 0; i < origin->invocation_count; i++)
      fprintf(out, "%s%u", i ? ", " : "(", origin->invocation[i]);
   fputc(')', out);
}

static void
put_name_or_handle(FILE *out, const struct gpu_av_object *object)
{
   if (gpu_av_named(object->name)) {
      fputc('"', out);
      gpu_av_put(out, object->name);
      fputc('"', out);
   } else if (object->number) {
      fprintf(out, "#%u", object->number);
   } else {
      fprintf(out, "0x%" PRIx64, object->handle);
   }
}

static void
put_function(FILE *out, const struct gpu_av_location *location)
{
   if (gpu_av_named(location->function)) {
      fputs(", in ", out);
      gpu_av_put(out, location->function);
   }
}

static void
put_callers(FILE *out, const struct gpu_av_report *report)
{
   for (unsigned i = 0; i < report->caller_count; i++) {
      const struct gpu_av_call *call = &report->callers[i];
      const struct gpu_av_origin origin = { .shader = report->finding->origin.shader,
                                            .spirv_offset = call->spirv_offset };
      start_row(out, "called from");
      gpu_av_put_position(out, &origin, &call->location);
      put_function(out, &call->location);
      if (call->location.source)
         put_source(out, &call->location);
   }
}

static void
put_backtrace(FILE *out, const char *heading, const struct gpu_av_backtrace *trace)
{
   for (unsigned i = 0; trace && i < trace->count; i++) {
      char *frame = gpu_av_describe_frame(NULL, trace, i);
      put_row(out, i ? "" : heading, frame);
      ralloc_free(frame);
   }
}

static void
put_origin_rows(FILE *out, const struct gpu_av_report *report)
{
   const struct gpu_av_finding *finding = report->finding;
   const struct gpu_av_origin *origin = &finding->origin;

   if (origin->shader) {
      if (report->location.line || origin->spirv_offset) {
         fputs("\n  at ", out);
         gpu_av_put_position(out, origin, &report->location);
         if (report->caller_count)
            put_function(out, &report->location);
      }
      if (report->location.source)
         put_source(out, &report->location);
      for (unsigned i = 0; report->excerpt && i < report->excerpt->count; i++) {
         fprintf(out, "\n 0x%08x | ", report->excerpt->lines[i].spirv_offset);
         gpu_av_put(out, report->excerpt->lines[i].text);
      }
      put_callers(out, report);

      start_row(out, "shader");
      gpu_av_put_shader(out, origin->shader, origin->name);
      if (report->saved_in) {
         put_row(out, "saved as", report->saved_in);
         fprintf(out, "/%s.%s", origin->shader->module->hash_text,
                 gpu_av_module_suffix(origin->shader->module));
      }
   }

   if (origin->invocation_count) {
      start_row(out, "invocation");
      put_invocation(out, origin);
      if (finding->count > 1)
         fprintf(out, ", one of %s failures%s", gpu_av_digits(finding->count).text,
                 finding->unfinished ? " so far" : "");
   } else if (finding->count > 1) {
      put_row(out, "failures", gpu_av_digits(finding->count).text);
   }
}

static void
put_other_rows(FILE *out, const struct gpu_av_report *report)
{
   const struct gpu_av_finding *finding = report->finding;
   if (!finding->other_access)
      return;

   put_row(out, "other", gpu_av_access_name(finding->other_access));
   if (finding->other.invocation_count) {
      fputs(" by invocation ", out);
      put_invocation(out, &finding->other);
   }
   if (finding->other_command.name) {
      fprintf(out, " in %s", finding->other_command.name);
      if (finding->other_command.index.set)
         fprintf(out, ", #%" PRId64 ",", finding->other_command.index.value);
   }
   if (!finding->other.shader)
      return;

   fputs(" at ", out);
   gpu_av_put_position(out, &finding->other, &report->other_location);
   if (report->other_location.source)
      put_source(out, &report->other_location);
}

static void
put_resource_row(FILE *out, const struct gpu_av_finding *finding)
{
   const struct gpu_av_resource *resource = &finding->resource;
   bool known = gpu_av_resource_is_known(resource);
   if (!known && !finding->binding.set)
      return;

   start_row(out, "resource");
   if (known) {
      fputs(resource->freed ? "freed " : "", out);
      fputs(resource->object.kind ? resource->object.kind : "object", out);
      if (gpu_av_object_is_known(&resource->object)) {
         fputc(' ', out);
         put_name_or_handle(out, &resource->object);
      }
      if (resource->size.set) {
         fputs(" of ", out);
         gpu_av_put_count(out, resource->size.value, "byte");
      }
   }

   if (finding->binding.set) {
      fputs(known ? ", at " : "", out);
      if (finding->set.set)
         fprintf(out, "set %" PRId64 ", ", finding->set.value);
      fprintf(out, "binding %" PRId64, finding->binding.value);
   }
}

static void
put_command_rows(FILE *out, const struct gpu_av_command *command)
{
   if (command->name) {
      put_row(out, "command", command->name);
      if (command->index.set)
         fprintf(out, ", #%" PRId64, command->index.value);
      if (gpu_av_object_is_known(&command->command_buffer)) {
         fputs(" in command buffer ", out);
         put_name_or_handle(out, &command->command_buffer);
      }
      if (command->frame.set)
         fprintf(out, ", frame %" PRId64, command->frame.value);
   }

   if (gpu_av_object_is_known(&command->pipeline)) {
      start_row(out, command->pipeline.kind ? command->pipeline.kind : "pipeline");
      put_name_or_handle(out, &command->pipeline);
   }

   if (command->label_count)
      start_row(out, "labels");
   for (uint32_t i = 0; i < command->label_count; i++) {
      fputs(i ? " > " : "", out);
      gpu_av_put(out, command->labels[i] ? command->labels[i] : "");
   }
}

char *
gpu_av_render_finding(const struct gpu_av_report *report)
{
   const struct gpu_av_finding *finding = report->finding;

   struct gpu_av_text text;
   FILE *out = gpu_av_text_begin(&text);
   if (!out)
      return NULL;

   fprintf(out, "%s: %s", finding->warning ? "warning" : "error",
           gpu_av_checks[finding->check].name);
   if (finding->message) {
      fputs(": ", out);
      gpu_av_put(out, finding->message);
   }

   put_origin_rows(out, report);
   put_other_rows(out, report);
   put_row(out, "variable", finding->variable);
   if (finding->check == GPU_AV_BUFFER_BOUNDS && finding->index.set) {
      start_row(out, "array index");
      fprintf(out, "%" PRId64, finding->index.value);
   }
   put_resource_row(out, finding);
   put_command_rows(out, &finding->command);
   put_backtrace(out, "recorded at", finding->command.backtrace);
   put_backtrace(out, "freed at", finding->resource.freed_at);
   put_row(out, "rule", finding->vuid);
   put_row(out, "suppress", report->suppression);
   return gpu_av_text_end(&text);
}

void
gpu_av_show_print(const struct gpu_av_origin *origin, const struct gpu_av_location *location,
                  const char *print)
{
   struct gpu_av_text text;
   FILE *out = gpu_av_text_begin(&text);
   if (!out)
      return;

   fputs("printf", out);
   if (location->line && gpu_av_named(location->file)) {
      fputc(' ', out);
      gpu_av_put(out, gpu_av_base_name(location->file));
      fprintf(out, ":%u", location->line);
   } else if (origin->shader) {
      fprintf(out, " %s %s", gpu_av_stage_name(origin->shader->id.stage),
              origin->shader->module->hash_text);
   }
   if (origin->invocation_count) {
      fputc(' ', out);
      put_invocation(out, origin);
   }

   size_t length = strlen(print);
   while (length && print[length - 1] == '\n')
      length--;
   fputs(": ", out);
   put_code(out, print, print + length);
   gpu_av_text_log(&text);
}

static void
put_unless_zero(FILE *out, uint64_t count, const char *what)
{
   if (count)
      fprintf(out, ", %s %s", gpu_av_digits(count).text, what);
}

void
gpu_av_show_summary(const struct gpu_av_options *options, const struct gpu_av_summary *summary)
{
   struct gpu_av_text text;
   FILE *out = gpu_av_text_begin(&text);
   if (!out)
      return;

   /* "0 errors" would be a false comfort where nothing looked for any. */
   fputs("summary: ", out);
   if (options->checks && !summary->shaders.instrumented && !summary->errors) {
      fputs("nothing was checked", out);
      put_unless_zero(out, summary->warnings, summary->warnings == 1 ? "warning" : "warnings");
   } else if (options->checks) {
      gpu_av_put_count(out, summary->errors, "error");
      fputs(", ", out);
      gpu_av_put_count(out, summary->warnings, "warning");
   } else {
      fputs("checks are off", out);
   }
   put_unless_zero(out, summary->suppressed, "suppressed");
   put_unless_zero(out, summary->dropped, "dropped");

   fputs("; ", out);
   if (options->checks) {
      gpu_av_put_count(out, summary->shaders.sites, "site");
      fputs(" checked in ", out);
   }
   gpu_av_put_count(out, summary->shaders.instrumented, "shader");
   fputs(options->checks ? "" : " instrumented", out);
   put_unless_zero(out, summary->shaders.skipped, "skipped");
   put_unless_zero(out, summary->shaders.filtered_out, "left out by MESA_GPU_AV_FILTER");
   put_unless_zero(out, summary->failed, "failed to compile");
   fputs(summary->aborted ? "; the run was aborted" : "", out);
   gpu_av_text_log(&text);
}
