/* SPDX-License-Identifier: MIT */

#include "gpu_av_session.h"

#include <stdarg.h>

#include "util/ralloc.h"
#include "util/set.h"
#include "util/u_call_once.h"
#include "util/u_dynarray.h"
#include "gpu_av_frames.h"
#include "gpu_av_output.h"
#include "gpu_av_process.h"
#include "gpu_av_suppress.h"

#define ID_PREFIX "MESA-GPU-AV-"

/** One check on one instruction, or one rule where there is no shader. */
struct site {
   struct list_head link;
   struct gpu_av_origin origin;
   enum gpu_av_check check;
   bool warning;
   const char *id;
   uint64_t findings;
   uint32_t ulps;
};

struct gpu_av_session {
   struct gpu_av_session_info info;
   struct gpu_av_process_member member;
   struct gpu_av_registry *registry;
   struct gpu_av_frames frames;

   /**
    * Guards the rest.  It is held from counting a finding to writing it, so that
    * the summary agrees with the records before it.
    */
   simple_mtx_t lock;
   struct gpu_av_summary summary;
   struct set *sites;
   struct list_head sites_in_order;
   /** Strings that have been shown. */
   struct set *notices, *losses;
};

/** Read once for the process, so that a bad line is explained once. */
static struct gpu_av_suppressions *suppressions;

static void
load_suppressions(const void *path)
{
   if (path)
      suppressions = gpu_av_suppressions_load(path);
}

static uint32_t
hash_site(const void *key)
{
   const struct site *site = key;
   const uint32_t place[] = { site->check, site->origin.spirv_offset };
   uint32_t seed = site->origin.shader ? site->origin.shader->key : _mesa_hash_string(site->id);
   return _mesa_hash_data_with_seed(place, sizeof(place), seed);
}

/* Severity counts: an instruction that one pipeline's robustness excuses must
 * not hide its error in another.
 */
static bool
same_site(const void *a, const void *b)
{
   const struct site *x = a, *y = b;
   return x->check == y->check && x->warning == y->warning &&
          x->origin.shader == y->origin.shader &&
          x->origin.spirv_offset == y->origin.spirv_offset &&
          (x->origin.shader || !strcmp(x->id, y->id));
}

static struct gpu_av_location
locate(const struct gpu_av_origin *origin)
{
   return origin->shader ? gpu_av_shader_locate(origin->shader, origin->spirv_offset)
                         : (struct gpu_av_location){ 0 };
}

static void
show_repeats(struct gpu_av_session *session)
{
   struct gpu_av_text text;
   FILE *out = gpu_av_text_begin(&text);
   if (!out)
      return;

   const char *heading = "findings that were shown once but happened again";
   list_for_each_entry(struct site, site, &session->sites_in_order, link) {
      if (site->findings < 2)
         continue;

      fprintf(out, "%s\n%11s times  %s ", heading, gpu_av_digits(site->findings).text,
              gpu_av_checks[site->check].name);
      heading = "";

      if (site->origin.shader) {
         struct gpu_av_location location = locate(&site->origin);
         fputs("at ", out);
         gpu_av_put_position(out, &site->origin, &location);
      } else {
         fprintf(out, "(%s)", site->id);
      }
   }
   gpu_av_text_log(&text);
}

static int
compare_ulps(const void *left, const void *right)
{
   const struct site *a = left, *b = right;
   if (a->ulps != b->ulps)
      return a->ulps > b->ulps ? -1 : 1;
   return (a->origin.spirv_offset > b->origin.spirv_offset) -
          (a->origin.spirv_offset < b->origin.spirv_offset);
}

static void
show_ranking(struct gpu_av_session *session)
{
   struct util_dynarray ranked = UTIL_DYNARRAY_INIT;
   list_for_each_entry(struct site, site, &session->sites_in_order, link) {
      if (site->ulps)
         util_dynarray_append(&ranked, *site);
   }

   struct gpu_av_text text;
   FILE *out = ranked.size ? gpu_av_text_begin(&text) : NULL;
   if (out) {
      qsort(ranked.data, ranked.size / sizeof(struct site), sizeof(struct site), compare_ulps);
      fputs("multiply-adds that fusing changes, by their largest difference", out);

      util_dynarray_foreach(&ranked, struct site, site) {
         const struct gpu_av_location location = locate(&site->origin);
         fprintf(out, "\n%15s ULP%s at ", gpu_av_digits(site->ulps).text,
                 site->ulps == 1 ? " " : "s");
         gpu_av_put_position(out, &site->origin, &location);
      }
      gpu_av_text_log(&text);
   }
   util_dynarray_fini(&ranked);
}

static void
finish(struct gpu_av_process_member *member)
{
   struct gpu_av_session *session = container_of(member, struct gpu_av_session, member);
   struct gpu_av_summary *summary = &session->summary;

   simple_mtx_lock(&session->lock);
   gpu_av_frames_finish(&session->frames);
   gpu_av_report_profile(&session->info, session->registry);
   show_repeats(session);
   show_ranking(session);

   summary->shaders = gpu_av_registry_totals(session->registry);
   gpu_av_log_summary_record(summary);
   if (summary->shaders.seen || summary->errors || summary->warnings)
      gpu_av_show_summary(session->info.options, summary);
   simple_mtx_unlock(&session->lock);
}

struct gpu_av_session *
gpu_av_session_create(const struct gpu_av_session_info *info)
{
   struct gpu_av_session *session = rzalloc(NULL, struct gpu_av_session);
   if (!session)
      return NULL;

   session->sites = _mesa_set_create(session, hash_site, same_site);
   session->notices = _mesa_set_create(session, _mesa_hash_string, _mesa_key_string_equal);
   session->losses = _mesa_set_create(session, _mesa_hash_string, _mesa_key_string_equal);
   if (session->sites && session->notices && session->losses)
      session->registry = gpu_av_registry_create(info->options);
   if (!session->registry) {
      ralloc_free(session);
      return NULL;
   }

   session->info = *info;
   simple_mtx_init(&session->lock, mtx_plain);
   list_inithead(&session->sites_in_order);
   gpu_av_frames_init(&session->frames, &session->info);

   static util_once_flag once = UTIL_ONCE_FLAG_INIT;
   util_call_once_data(&once, load_suppressions, info->options->suppress_path);

   session->member.info = &session->info;
   session->member.finish = finish;
   gpu_av_process_join(&session->member);
   return session;
}

void
gpu_av_session_stop_draining(struct gpu_av_session *session)
{
   gpu_av_process_stop_draining(&session->member);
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

struct gpu_av_registry *
gpu_av_session_registry(struct gpu_av_session *session)
{
   return session->registry;
}

struct gpu_av_frames *
gpu_av_session_frames(struct gpu_av_session *session)
{
   return &session->frames;
}

static void
deliver(struct gpu_av_session *session, const struct gpu_av_message *message)
{
   if (session->info.deliver && !gpu_av_process_exiting())
      session->info.deliver(session->info.data, message);
}

/** Returns how many findings the site now has.  Without memory, each is the first. */
static uint64_t
count_at_site(struct gpu_av_session *session, const struct gpu_av_report *report)
{
   const struct gpu_av_finding *finding = report->finding;
   struct site key = {
      .origin = { .shader = finding->origin.shader, .spirv_offset = finding->origin.spirv_offset },
      .check = finding->check,
      .warning = finding->warning,
      .id = report->id,
      .findings = 1,
      .ulps = finding->ulps,
   };

   struct set_entry *entry = _mesa_set_search(session->sites, &key);
   if (entry) {
      struct site *known = (struct site *)entry->key;
      known->ulps = MAX2(known->ulps, key.ulps);
      return ++known->findings;
   }

   struct site *site = ralloc_memdup(session, &key, sizeof(key));
   if (site && (site->id = ralloc_strdup(site, key.id)) && _mesa_set_add(session->sites, site))
      list_addtail(&site->link, &session->sites_in_order);
   return 1;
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

   uint64_t findings = count_at_site(session, &report);
   if (findings > options->max_reports)
      return NULL;

   char *suppression = gpu_av_suppression_for(finding, &report.location);
   report.suppression = suppression;
   if (finding->origin.shader && gpu_av_shader_save(finding->origin.shader))
      report.saved_in = options->save_dir;

   gpu_av_log_finding_record(&session->info, &report);
   simple_mtx_lock(&session->frames.lock);
   gpu_av_trace_mark(session->frames.trace, &report);
   simple_mtx_unlock(&session->frames.lock);

   char *text = gpu_av_render_finding(&report);
   if (text && findings == 1)
      gpu_av_log("%s\n\n", text);

   free(suppression);
   return text;
}

void
gpu_av_report_finding(struct gpu_av_session *session, const struct gpu_av_finding *finding)
{
   const struct gpu_av_options *options = session->info.options;

   char own_id[64];
   snprintf(own_id, sizeof(own_id), ID_PREFIX "%s", gpu_av_checks[finding->check].name);
   struct gpu_av_report report = {
      .finding = finding,
      .location = locate(&finding->origin),
      .other_location = locate(&finding->other),
      .id = finding->vuid ? finding->vuid : own_id,
   };

   bool suppressed = gpu_av_suppressed(suppressions, finding, &report.location);
   bool is_error = !suppressed && !finding->warning;

   /* First, since a callback may call exit(). */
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
      deliver(session, &message);
      free(text);
   }

   if (is_error && options->on_error == GPU_AV_ON_ERROR_ABORT) {
      gpu_av_log("stopping at the first error, as MESA_GPU_AV_ON_ERROR=abort asks");
      abort();
   }
}

void
gpu_av_report_print(struct gpu_av_session *session, const struct gpu_av_origin *origin,
                    const struct gpu_av_command *command, const char *text)
{
   struct gpu_av_location location = locate(origin);
   gpu_av_log_print_record(origin, &location, text);
   gpu_av_show_print(origin, &location, text);

   struct gpu_av_message message = {
      .severity = GPU_AV_SEVERITY_PRINT,
      .id = ID_PREFIX "DEBUG-PRINTF",
      .text = text,
      .command = command,
   };
   deliver(session, &message);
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
gpu_av_report_notice_about(struct gpu_av_session *session, struct gpu_av_shader *shader,
                           const char *format, ...)
{
   char *message;
   va_list args;
   va_start(args, format);
   int length = vasprintf(&message, format, args);
   va_end(args);
   if (length < 0)
      return;

   if (first_time(session, session->notices, message)) {
      simple_mtx_lock(&session->lock);
      session->summary.warnings++;
      simple_mtx_unlock(&session->lock);

      gpu_av_log_notice_record(&session->info, shader, message);
      gpu_av_warn("%s", message);
   }
   free(message);
}
