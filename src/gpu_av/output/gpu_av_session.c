/* SPDX-License-Identifier: MIT */

#include "gpu_av_session.h"

#include <stdarg.h>

#include "util/bitscan.h"
#include "util/ralloc.h"
#include "util/rand_xor.h"
#include "util/set.h"
#include "util/u_call_once.h"
#include "gpu_av_progress.h"
#include "gpu_av_session_private.h"
#include "gpu_av_site_counts.h"
#include "gpu_av_suppress.h"

#define ID_PREFIX "MESA-GPU-AV-"

/* Between two members of a structure. */
#define LARGEST_PADDING 16

/** Read once for the process, so that a bad line is explained once. */
static struct gpu_av_suppressions *suppressions;

static void
load_suppressions(const void *path)
{
   if (path)
      suppressions = gpu_av_suppressions_load(path);
}

static void
finish(struct gpu_av_process_member *member, bool aborted)
{
   struct gpu_av_session *session = container_of(member, struct gpu_av_session, member);
   struct gpu_av_summary *summary = &session->summary;

   simple_mtx_lock(&session->lock);
   gpu_av_frames_finish(&session->frames);
   gpu_av_report_profile(&session->info, session->registry);
   gpu_av_site_counts_show(session->site_counts);

   summary->shaders = gpu_av_registry_totals(session->registry);
   summary->aborted = aborted;
   gpu_av_write_summary_record(summary);
   if (summary->shaders.seen || summary->errors || summary->warnings || summary->failed)
      gpu_av_show_summary(session->info.options, summary);
   simple_mtx_unlock(&session->lock);
}

static bool
tick(struct gpu_av_process_member *member)
{
   return gpu_av_write_progress(container_of(member, struct gpu_av_session, member));
}

struct gpu_av_session *
gpu_av_session_create(const struct gpu_av_session_info *info)
{
   struct gpu_av_session *session = rzalloc(NULL, struct gpu_av_session);
   if (!session)
      return NULL;

   session->site_counts = gpu_av_site_counts_create(session);
   session->notices = _mesa_set_create(session, _mesa_hash_string, _mesa_key_string_equal);
   session->losses = _mesa_set_create(session, _mesa_hash_string, _mesa_key_string_equal);
   if (session->site_counts && session->notices && session->losses)
      session->registry = gpu_av_registry_create(info->options, session);
   if (!session->registry) {
      ralloc_free(session);
      return NULL;
   }

   uint64_t seed[2];
   s_rand_xorshift128plus(seed, true);
   session->info = *info;
   session->info.run = session->summary.run = rand_xorshift128plus(seed);
   simple_mtx_init(&session->lock, mtx_plain);
   gpu_av_frames_init(&session->frames, &session->info);

   static util_once_flag once = UTIL_ONCE_FLAG_INIT;
   util_call_once_data(&once, load_suppressions, info->options->suppress_path);

   session->member.info = &session->info;
   session->member.finish = finish;
   session->member.tick = tick;
   gpu_av_process_join(&session->member);
   return session;
}

void
gpu_av_session_stop_draining(struct gpu_av_session *session)
{
   gpu_av_process_stop_draining(&session->member);
}

void
gpu_av_session_note_work(struct gpu_av_session *session)
{
   if (!gpu_av_process_note_work(&session->member))
      gpu_av_report_notice(session, "no thread can be made: faults show only when a call waits");
}

void
gpu_av_session_destroy(struct gpu_av_session *session)
{
   if (!session)
      return;

   gpu_av_process_leave(&session->member);
   gpu_av_frames_destroy(&session->frames);
   gpu_av_registry_destroy(session->registry);
   simple_mtx_destroy(&session->lock);
   ralloc_free(session);
}

struct gpu_av_shader *
gpu_av_shader_get(struct gpu_av_session *session, const struct gpu_av_shader_id *id,
                  const void *spirv, size_t spirv_size)
{
   return gpu_av_registry_get(session->registry, id, spirv, spirv_size);
}

struct gpu_av_shader *
gpu_av_shader_deserialize(struct gpu_av_session *session, struct blob_reader *blob)
{
   return gpu_av_registry_deserialize(session->registry, blob);
}

void
gpu_av_shader_skipped(struct gpu_av_shader *shader, const char *reason)
{
   simple_mtx_lock(&shader->registry->lock);
   bool known = shader->skipped;
   shader->skipped = true;
   simple_mtx_unlock(&shader->registry->lock);
   if (known)
      return;

   char *description = gpu_av_shader_describe(shader, NULL);
   gpu_av_report_notice_about(shader->registry->owner, shader, "%s is not instrumented: %s",
                              description ? description : shader->module->hash_text, reason);
   ralloc_free(description);
}

static void
queue_message(struct gpu_av_session *session, const struct gpu_av_message *message)
{
   if (session->info.queue_message)
      session->info.queue_message(session->info.data, message);
}

/* Whether the finding is about the next bytes of the same vector or structure as the last one.
 * A compiler may have made one access into several.
 */
static bool
continues_last_finding(struct gpu_av_session *session, const struct gpu_av_report *report)
{
   const struct gpu_av_finding *finding = report->finding;
   const struct gpu_av_finding_end last = session->last_finding;
   const int64_t start = finding->address.set ? finding->address.value : finding->offset.value;

   session->last_finding = (struct gpu_av_finding_end){
      .shader = finding->origin.shader,
      .what = { finding->check, finding->warning, finding->access, report->location.line,
                finding->command.index.value, finding->set.value, finding->binding.value },
      .end = start + finding->size.value,
   };
   return finding->size.set && last.shader == finding->origin.shader &&
          !memcmp(last.what, session->last_finding.what, sizeof(last.what)) && start >= last.end &&
          start - last.end < LARGEST_PADDING;
}

/** Returns the text for callbacks, to free(), or NULL if the finding is only counted. */
static char *
write_finding(struct gpu_av_session *session, struct gpu_av_report report)
{
   const struct gpu_av_options *options = session->info.options;
   const struct gpu_av_finding *finding = report.finding;

   if (finding->warning)
      session->summary.warnings++;
   else
      session->summary.errors++;

   uint64_t findings = gpu_av_site_counts_add(session->site_counts, &report);
   if (findings > options->max_reports)
      return NULL;

   char *suppression = gpu_av_suppression_for(finding, &report.location);
   report.suppression = suppression;
   if (finding->origin.shader && gpu_av_shader_save(finding->origin.shader))
      report.saved_in = options->save_dir;

   const struct gpu_av_origin *origin = &finding->origin;
   struct gpu_av_excerpt *excerpt = NULL;
   if (findings == 1 && origin->shader && !report.location.source)
      report.excerpt = excerpt = gpu_av_shader_excerpt(origin->shader, origin->spirv_offset);

   gpu_av_write_finding_record(&session->info, &report);
   simple_mtx_lock(&session->frames.lock);
   gpu_av_trace_mark(session->frames.trace, &report);
   simple_mtx_unlock(&session->frames.lock);

   char *text = gpu_av_render_finding(&report);
   if (!continues_last_finding(session, &report) && text && findings == 1)
      gpu_av_log("%s\n\n", text);

   ralloc_free(excerpt);
   free(suppression);
   return text;
}

static void
add_caller(struct gpu_av_report *report, struct gpu_av_location location, uint32_t spirv_offset)
{
   if (report->caller_count < ARRAY_SIZE(report->callers))
      report->callers[report->caller_count++] = (struct gpu_av_call){ location, spirv_offset };
}

static void
find_callers(struct gpu_av_report *report)
{
   const struct gpu_av_origin *origin = &report->finding->origin;
   struct gpu_av_location location = report->location;

   for (unsigned i = 0;; i++) {
      for (const struct gpu_av_location *at = location.inlined_at;
           at && report->caller_count < ARRAY_SIZE(report->callers); at = at->inlined_at)
         add_caller(report, *at, 0);
      if (i == GPU_AV_SITE_CALLS || !origin->calls[i])
         return;

      location = gpu_av_shader_locate(origin->shader, origin->calls[i]);
      add_caller(report, location, origin->calls[i]);
   }
}

void
gpu_av_report_finding(struct gpu_av_session *session, const struct gpu_av_finding *finding)
{
   const struct gpu_av_options *options = session->info.options;
   if (gpu_av_process_aborting())
      return;

   struct gpu_av_finding promoted;
   if (options->flags & GPU_AV_WERROR) {
      promoted = *finding;
      promoted.warning = false;
      finding = &promoted;
   }

   char own_id[64];
   snprintf(own_id, sizeof(own_id), ID_PREFIX "%s", gpu_av_checks[finding->check].name);
   struct gpu_av_report report = {
      .finding = finding,
      .location = gpu_av_locate(&finding->origin),
      .other_location = gpu_av_locate(&finding->other),
      .id = finding->vuid ? finding->vuid : own_id,
   };

   find_callers(&report);

   bool suppressed = gpu_av_suppressed(suppressions, finding, &report.location);
   bool is_error = !suppressed && !finding->warning;

   if (is_error && options->on_error == GPU_AV_ON_ERROR_EXIT)
      gpu_av_process_set_exit_status(options->exit_status);

   simple_mtx_lock(&session->lock);
   session->summary.suppressed += suppressed;
   char *text = suppressed ? NULL : write_finding(session, report);
   simple_mtx_unlock(&session->lock);

   if (text) {
      const struct gpu_av_object *resource = &finding->resource.object;
      struct gpu_av_message message = {
         .severity = finding->warning ? GPU_AV_SEVERITY_WARNING : GPU_AV_SEVERITY_ERROR,
         .id = report.id,
         .text = text,
         .command = &finding->command,
         .resource = gpu_av_object_is_known(resource) ? resource : NULL,
      };
      queue_message(session, &message);
      free(text);
   }

   if (is_error && options->on_error == GPU_AV_ON_ERROR_ABORT) {
      gpu_av_process_ask_to_abort();
      gpu_av_process_note_work(&session->member);
   }
}

void
gpu_av_report_print(struct gpu_av_session *session, const struct gpu_av_origin *origin,
                    const struct gpu_av_command *command, const char *text)
{
   struct gpu_av_location location = gpu_av_locate(origin);
   gpu_av_write_print_record(origin, &location, command, text);
   gpu_av_show_print(origin, &location, text);

   struct gpu_av_message message = {
      .severity = GPU_AV_SEVERITY_PRINT,
      .id = ID_PREFIX "DEBUG-PRINTF",
      .text = text,
      .command = command,
   };
   queue_message(session, &message);
}

/** Adds a string to a set of the session's, and returns whether it is new. */
static bool
first_time(struct gpu_av_session *session, struct set *seen, const char *string)
{
   simple_mtx_lock(&session->lock);
   bool first = !_mesa_set_search(seen, string);
   char *copy = first ? ralloc_strdup(seen, string) : NULL;
   if (copy)
      _mesa_set_add(seen, copy);
   simple_mtx_unlock(&session->lock);
   return first;
}

void
gpu_av_report_dropped(struct gpu_av_session *session, uint64_t count, const char *what)
{
   if (!count)
      return;

   simple_mtx_lock(&session->lock);
   session->summary.dropped += count;
   simple_mtx_unlock(&session->lock);

   if (first_time(session, session->losses, what)) {
      gpu_av_report_notice(session, "%s did not fit: %s dropped so far; the summary has the total",
                           what, gpu_av_digits(count).text);
   }
}

void
gpu_av_report_failed_compile(struct gpu_av_session *session)
{
   simple_mtx_lock(&session->lock);
   session->summary.failed++;
   simple_mtx_unlock(&session->lock);
}

void
gpu_av_report_gaps(struct gpu_av_session *session, uint32_t gaps)
{
   if (!(gaps & ~p_atomic_read(&session->summary.gaps)))
      return;

   simple_mtx_lock(&session->lock);
   u_foreach_bit(gap, gaps & ~session->summary.gaps & BITFIELD_MASK(GPU_AV_GAP_COUNT))
      gpu_av_log("not checked: %s", gpu_av_gap_names[gap]);
   p_atomic_set(&session->summary.gaps, session->summary.gaps | gaps);
   simple_mtx_unlock(&session->lock);
}

void
gpu_av_report_notice_about(struct gpu_av_session *session, struct gpu_av_shader *shader,
                           const char *format, ...)
{
   va_list args;
   va_start(args, format);
   char *message = ralloc_vasprintf(NULL, format, args);
   va_end(args);

   if (message && first_time(session, session->notices, message)) {
      simple_mtx_lock(&session->lock);
      session->summary.warnings++;
      simple_mtx_unlock(&session->lock);

      gpu_av_write_notice_record(&session->info, shader, message);
      gpu_av_warn("%s", message);
   }
   ralloc_free(message);
}
