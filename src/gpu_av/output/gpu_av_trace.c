/* SPDX-License-Identifier: MIT */

/* The timeline, in Chrome's trace event format.
 *
 *    | frame 7                          |
 *    | label          | label           |
 *    | render pass    | dispatch        |
 *    | draw   | draw  | cs              |
 *    | vs | fs| vs |fs|
 *
 * Its axis is shader time, with the stages laid end to end.  The host's time
 * would not do: shader time is a sum over subgroups that run side by side, and
 * nothing tells when a command ran.
 *
 * A slice is a begin and an end event, so that a killed program loses none.
 */

#include "gpu_av_trace.h"

#include <inttypes.h>
#include <unistd.h>

#include "util/ralloc.h"
#include "util/u_atomic.h"
#include "util/u_dynarray.h"
#include "gpu_av_files.h"
#include "gpu_av_json.h"
#include "gpu_av_names.h"
#include "gpu_av_output.h"

/** How many commands' places are remembered, for the findings that follow. */
#define PLACES 65536

struct place {
   uint64_t command, time;
};

struct slice {
   const char *category;
   const char *name;
};

struct gpu_av_trace {
   const struct gpu_av_session_info *info;
   uint32_t track;
   bool named;
   uint64_t now;

   /** What is open: a frame, and in it a struct slice for each label and for the pass. */
   struct gpu_av_number frame;
   struct util_dynarray slices;
   char *command;

   /** The events that are about to be written.  out is NULL if they will not be. */
   struct gpu_av_json json;
   uint32_t process;

   struct place places[PLACES];
};

struct gpu_av_trace *
gpu_av_trace_create(const struct gpu_av_session_info *info)
{
   static uint32_t tracks;

   struct gpu_av_trace *trace = rzalloc(NULL, struct gpu_av_trace);
   if (trace) {
      trace->info = info;
      trace->process = getpid();
      trace->track = p_atomic_inc_return(&tracks);
      util_dynarray_init(&trace->slices, trace);
   }
   return trace;
}

/** Leaves the event's arguments open. */
static struct gpu_av_json *
open_event(struct gpu_av_trace *trace, char phase, uint64_t time, const char *category,
           const char *name)
{
   struct gpu_av_json *json = &trace->json;
   fprintf(json->out, ",\n{\"ph\":\"%c\",\"pid\":%u,\"tid\":%u,\"ts\":%" PRIu64 ".%03u", phase,
           trace->process, trace->track, time / 1000, (unsigned)(time % 1000));

   json->needs_comma = true;
   gpu_av_json_string(json, "cat", category);
   gpu_av_json_string(json, "name", name);
   gpu_av_json_open(json, "args", '{');
   return json;
}

static void
close_event(struct gpu_av_trace *trace)
{
   fputs("}}", trace->json.out);
}

/** Some readers want an end to be named like its beginning. */
static void
add_edge(struct gpu_av_trace *trace, char phase, const char *category, const char *name)
{
   open_event(trace, phase, trace->now, category, name);
   close_event(trace);
}

static void
add_frame_edge(struct gpu_av_trace *trace, char phase)
{
   char name[32];
   snprintf(name, sizeof(name), "frame %" PRId64, trace->frame.value);
   if (trace->frame.set)
      add_edge(trace, phase, "frame", name);
}

static bool
begin_events(struct gpu_av_trace *trace)
{
   if (!trace)
      return false;

   trace->json.out = gpu_av_files_tracing() ? gpu_av_text_begin(&trace->json.text) : NULL;
   if (trace->json.out && !trace->named) {
      const struct gpu_av_session_info *info = trace->info;
      char name[128];
      snprintf(name, sizeof(name), "%s on %s: shader time in %s%s", info->api, info->driver,
               info->clock_unit, info->options->checks ? ", checks included" : "");
      gpu_av_json_string(open_event(trace, 'M', 0, NULL, "thread_name"), "name", name);
      close_event(trace);
      trace->named = true;
   }
   return trace->json.out != NULL;
}

static void
write_events(struct gpu_av_trace *trace)
{
   fputs(GPU_AV_TRACE_END, trace->json.out);
   char *events = gpu_av_text_end(&trace->json.text);
   if (events)
      gpu_av_files_trace(events, trace->json.text.size);
   free(events);
}

static uint32_t
open_slices(const struct gpu_av_trace *trace)
{
   return util_dynarray_num_elements(&trace->slices, struct slice);
}

static void
end_slices(struct gpu_av_trace *trace, uint32_t kept)
{
   while (open_slices(trace) > kept) {
      const struct slice slice = util_dynarray_pop(&trace->slices, struct slice);
      add_edge(trace, 'E', slice.category, slice.name);
      ralloc_free((char *)slice.name);
   }
}

static void
enter_frame(struct gpu_av_trace *trace, struct gpu_av_number frame)
{
   if (frame.set == trace->frame.set && frame.value == trace->frame.value)
      return;

   end_slices(trace, 0);
   add_frame_edge(trace, 'E');
   trace->frame = frame;
   add_frame_edge(trace, 'B');
}

/** Labels may begin and end within a pass, so the pass goes inside them all. */
static struct slice
slice_around(const struct gpu_av_command *command, uint32_t depth)
{
   return depth < command->label_count ? (struct slice){ "label", command->labels[depth] }
                                       : (struct slice){ "pass", command->pass };
}

static bool
same_slice(struct slice a, struct slice b)
{
   return !strcmp(a.category, b.category) && !strcmp(a.name, b.name);
}

static void
enter_slices(struct gpu_av_trace *trace, const struct gpu_av_command *command)
{
   const uint32_t count = command->label_count + (command->pass != NULL);
   const struct slice *open = util_dynarray_begin(&trace->slices);

   uint32_t kept = 0;
   while (kept < MIN2(open_slices(trace), count) &&
          same_slice(open[kept], slice_around(command, kept)))
      kept++;
   end_slices(trace, kept);

   for (uint32_t i = kept; i < count; i++) {
      struct slice slice = slice_around(command, i);
      slice.name = ralloc_strdup(trace, slice.name);
      struct slice *slot = slice.name ? util_dynarray_grow(&trace->slices, struct slice, 1) : NULL;
      if (!slot)
         return;

      *slot = slice;
      add_edge(trace, 'B', slice.category, slice.name);
   }
}

void
gpu_av_trace_destroy(struct gpu_av_trace *trace)
{
   if (begin_events(trace)) {
      end_slices(trace, 0);
      enter_frame(trace, (struct gpu_av_number){ 0 });
      write_events(trace);
   }
   ralloc_free(trace);
}

/** Neighbouring commands have neighbouring keys, so that they never take each other's place. */
static uint64_t
command_key(const struct gpu_av_command *command)
{
   const uint64_t batch[] = { command->command_buffer.handle, command->frame.value };
   return ((uint64_t)1 << 63 | _mesa_hash_data(batch, sizeof(batch))) + command->index.value;
}

void
gpu_av_trace_begin_command(struct gpu_av_trace *trace, const struct gpu_av_command *command,
                           const struct gpu_av_timer *timers, uint32_t count)
{
   if (!begin_events(trace))
      return;

   const uint64_t key = command_key(command);
   trace->places[key % PLACES] = (struct place){ key, trace->now };

   enter_frame(trace, command->frame);
   enter_slices(trace, command);

   trace->command = gpu_av_pipeline_name(trace, command, timers, count);
   if (trace->command && command->name)
      ralloc_asprintf_append(&trace->command, " (%s)", command->name);
   gpu_av_add_command_fields(open_event(trace, 'B', trace->now, "command", trace->command),
                             command);
   close_event(trace);
}

void
gpu_av_trace_add_stage(struct gpu_av_trace *trace, struct gpu_av_shader *shader, uint64_t cycles)
{
   if (!trace || !trace->json.out)
      return;

   const char *known_as = gpu_av_shader_best_name(shader);
   char *name = ralloc_asprintf(NULL, "%s (%s)", known_as ? known_as : shader->module->hash_text,
                                gpu_av_stage_name(shader->id.stage));
   struct gpu_av_json *json = open_event(trace, 'B', trace->now, "stage", name);
   gpu_av_add_shader_fields(json, shader, NULL);
   gpu_av_json_string(json, "file", gpu_av_shader_main_file(shader));
   close_event(trace);

   /* Readers disagree on where a slice without a length belongs. */
   trace->now += MAX2(cycles, 1);
   add_edge(trace, 'E', "stage", name);
   ralloc_free(name);
}

void
gpu_av_trace_end_command(struct gpu_av_trace *trace)
{
   if (trace && trace->json.out) {
      add_edge(trace, 'E', "command", trace->command);
      ralloc_free(trace->command);
      write_events(trace);
   }
}

void
gpu_av_trace_end_frame(struct gpu_av_trace *trace, uint32_t frame, uint64_t wall_ns)
{
   if (!begin_events(trace))
      return;

   if (trace->frame.set && trace->frame.value == frame)
      enter_frame(trace, (struct gpu_av_number){ 0 });

   gpu_av_json_uint(open_event(trace, 'C', trace->now, "frame", "last frame"), "wall_ns", wall_ns);
   close_event(trace);
   write_events(trace);
}

void
gpu_av_trace_mark(struct gpu_av_trace *trace, const struct gpu_av_report *report)
{
   if (!begin_events(trace))
      return;

   const struct gpu_av_finding *finding = report->finding;
   const uint64_t key = command_key(&finding->command);
   const struct place *place = &trace->places[key % PLACES];

   struct gpu_av_json *json =
      open_event(trace, 'i', place->command == key ? place->time : trace->now,
                 finding->warning ? "warning" : "error", gpu_av_checks[finding->check].name);
   gpu_av_add_finding_fields(json, trace->info, report);
   close_event(trace);
   write_events(trace);
}
