/* SPDX-License-Identifier: MIT */

#include "gpu_av_decode.h"

#include <stdlib.h>

#include "gpu_av/abi/gpu_av_moved.h"
#include "util/os_time.h"
#include "util/ralloc.h"
#include "gpu_av_explain.h"

/* Most work has finished by then, and the rest is still reported within a second. */
#define OVERDUE_NS 450000000

/* A failure under one rule that it broke. */
struct breach {
   struct gpu_av_failure *failure;
   const struct gpu_av_site *site;
   enum gpu_av_rule rule;
   /* Which of the failure's rules that is. */
   uint32_t index;
   uint32_t count, peak;
};

static uint64_t
table_key(const struct gpu_av_stamp *stamp)
{
   return (uint64_t)stamp->table_key[1] << 32 | stamp->table_key[0];
}

static const struct gpu_av_site *
find_site(struct gpu_av_decoder *decoder, void *mem_ctx, const struct gpu_av_stamp *stamp,
          struct gpu_av_command_info *info)
{
   *info = (struct gpu_av_command_info){ 0 };
   if (!decoder->command(decoder, mem_ctx, stamp->command, table_key(stamp), info))
      return NULL;
   return gpu_av_site_table_get(info->table, stamp->site);
}

static uint32_t
invocation_count(mesa_shader_stage stage)
{
   switch (stage) {
   case MESA_SHADER_TESS_EVAL:
      return 1;
   case MESA_SHADER_VERTEX:
   case MESA_SHADER_TESS_CTRL:
   case MESA_SHADER_GEOMETRY:
   case MESA_SHADER_FRAGMENT:
      return 2;
   default:
      return 3;
   }
}

static struct gpu_av_origin
origin(const struct gpu_av_command_info *info, const struct gpu_av_site *site,
       const struct gpu_av_stamp *stamp)
{
   struct gpu_av_shader *shader = info->table->shader;
   if (!shader)
      return (struct gpu_av_origin){ 0 };

   struct gpu_av_origin origin = {
      .shader = shader,
      .name = info->shader_name,
      .spirv_offset = gpu_av_was_moved(site->facts.spirv_offset) ? 0 : site->facts.spirv_offset,
      .invocation = { stamp->invocation[0], stamp->invocation[1], stamp->invocation[2] },
      .invocation_count = invocation_count(gpu_av_shader_id(shader)->stage),
   };
   memcpy(origin.calls, site->facts.calls, sizeof(origin.calls));
   return origin;
}

#define ORDER_BY(a, b)                                                                             \
   if ((a) != (b))                                                                                 \
   return (a) < (b) ? -1 : 1

static int
compare_instructions(const struct breach *a, const struct breach *b)
{
   ORDER_BY(a->failure->fault.stamp.command, b->failure->fault.stamp.command);
   ORDER_BY(table_key(&a->failure->fault.stamp), table_key(&b->failure->fault.stamp));
   ORDER_BY(a->site->facts.spirv_offset, b->site->facts.spirv_offset);
   return 0;
}

static bool
is_inside_block(const struct breach *breach)
{
   return breach->site->facts.excuse == GPU_AV_EXCUSE_INSIDE_BLOCK;
}

/* One instruction can have several rows, and a row several details.  All that
 * compare equal here make one finding.
 */
static int
compare_findings(const struct breach *a, const struct breach *b)
{
   const int order = compare_instructions(a, b);
   if (order)
      return order;

   ORDER_BY(is_inside_block(a), is_inside_block(b));
   ORDER_BY(gpu_av_rules[a->rule].check, gpu_av_rules[b->rule].check);

   /* Arguments have no instruction: each of their rules is a site. */
   const enum gpu_av_check check = gpu_av_rules[a->rule].check;
   if (check == GPU_AV_INDIRECT_ARGS || check == GPU_AV_BUILD_ARGS || check == GPU_AV_COPY_ARGS)
      ORDER_BY(a->rule, b->rule);
   return 0;
}

static int
compare_breaches(const void *left, const void *right)
{
   const struct breach *a = left, *b = right;
   const int order = compare_findings(a, b);
   if (order)
      return order;

   /* An error speaks for a finding before a warning does. */
   ORDER_BY(a->site->facts.excuse, b->site->facts.excuse);
   ORDER_BY(b->peak, a->peak);
   ORDER_BY(a->rule, b->rule);
   return 0;
}

static bool
is_about_bounds(enum gpu_av_rule rule)
{
   const enum gpu_av_check check = gpu_av_rules[rule].check;
   return check == GPU_AV_BUFFER_BOUNDS || check == GPU_AV_TEXEL_BOUNDS ||
          check == GPU_AV_IMAGE_BOUNDS;
}

/* Returns how many rules the failure broke, or -1 if it makes no sense. */
static int
find_breaches(struct gpu_av_decoder *decoder, struct gpu_av_failure *failure,
              struct breach breaches[GPU_AV_MAX_RULES_BROKEN])
{
   void *mem_ctx = ralloc_context(NULL);
   struct gpu_av_command_info info;
   const struct gpu_av_site *site = find_site(decoder, mem_ctx, &failure->fault.stamp, &info);
   ralloc_free(mem_ctx);
   if (!site)
      return -1;

   enum gpu_av_rule rules[GPU_AV_MAX_RULES_BROKEN];
   const unsigned count = gpu_av_broken_rules(site, &failure->fault, rules);
   const bool is_excused = info.lenient && info.answers[site->facts.excuse];
   int kept = 0;
   for (unsigned i = 0; i < count; i++) {
      if (is_excused && is_about_bounds(rules[i]))
         continue;
      breaches[kept] = (struct breach){ failure, site, rules[i], kept };
      kept++;
   }
   return kept;
}

/* The finding has no message if there is no memory. */
static struct gpu_av_finding
explain(struct gpu_av_decoder *decoder, void *mem_ctx, const struct breach *breach)
{
   const struct gpu_av_fault *fault = &breach->failure->fault;
   struct gpu_av_command_info info;
   find_site(decoder, mem_ctx, &fault->stamp, &info);

   struct gpu_av_finding finding = {
      .vuid = decoder->message_id(decoder, mem_ctx, fault->stamp.command, breach->rule),
      .ulps = breach->rule == GPU_AV_RULE_CONTRACTION ? MAX2(breach->peak, fault->values[0]) : 0,
      .origin = origin(&info, breach->site, &fault->stamp),
      .command = info.command,
   };
   gpu_av_explain(decoder, mem_ctx, info.table, fault, breach->rule, &finding);

   if (finding.excuse >= GPU_AV_EXCUSE_FIRST_ASKED) {
      finding.excuse = info.answers[finding.excuse];
      if (!finding.excuse && finding.check == GPU_AV_IMAGE_BOUNDS &&
          breach->site->facts.access == GPU_AV_ACCESS_STORE)
         finding.excuse = GPU_AV_EXCUSE_IMAGE_STORE;
   }
   if (finding.check == GPU_AV_VERTEX_BOUNDS)
      finding.excuse = info.vertex_excuse;
   if ((finding.check == GPU_AV_BUFFER_BOUNDS || finding.check == GPU_AV_TEXEL_BOUNDS) &&
       !finding.excuse)
      finding.excuse = info.buffer_excuse;
   if (finding.message && finding.excuse) {
      finding.warning = true;
      finding.message =
         ralloc_asprintf(mem_ctx, "%s; %s", finding.message, gpu_av_excuses[finding.excuse]);
   }

   const uint32_t place = breach->site->facts.spirv_offset;
   if (finding.message && gpu_av_was_moved(place)) {
      finding.warning |= place == GPU_AV_MOVED_BACK;
      finding.message =
         ralloc_asprintf(mem_ctx, "%s; the linker has moved it here from %s", finding.message,
                         place == GPU_AV_MOVED_BACK ? "a later stage, which may not have run it"
                                                    : "an earlier stage");
   }
   return finding;
}

static void
explain_new_failures(struct gpu_av_decoder *decoder, struct gpu_av_backlog *backlog)
{
   const uint32_t total = util_dynarray_num_elements(&backlog->failures, struct gpu_av_failure);

   for (; backlog->explained < total; backlog->explained++) {
      struct gpu_av_failure *failure =
         util_dynarray_element(&backlog->failures, struct gpu_av_failure, backlog->explained);
      struct breach breaches[GPU_AV_MAX_RULES_BROKEN];
      const int count = find_breaches(decoder, failure, breaches);

      /* A contraction names no resource, and its message has a peak that may still rise. */
      if (count > 0 && breaches[0].rule != GPU_AV_RULE_CONTRACTION)
         failure->findings = ralloc_array(NULL, struct gpu_av_finding, count);
      for (int i = 0; failure->findings && i < count; i++)
         failure->findings[i] = explain(decoder, failure->findings, &breaches[i]);
   }
}

/* The breaches are those that make one finding. */
static void
report_finding(struct gpu_av_decoder *decoder, const struct breach *first, const struct breach *end,
               bool finished)
{
   uint64_t count = 0;
   bool reported = false;
   for (const struct breach *breach = first; breach < end; breach++) {
      count += breach->count;
      reported |= breach->failure->reported_early;
   }
   if (reported || !count)
      return;

   while (!first->count)
      first++;

   void *mem_ctx = ralloc_context(NULL);
   struct gpu_av_finding finding = first->failure->findings ? first->failure->findings[first->index]
                                                            : explain(decoder, mem_ctx, first);
   finding.count = count;
   finding.unfinished = !finished;

   if (finding.message)
      gpu_av_report_finding(decoder->session, &finding);
   else
      gpu_av_report_dropped(decoder->session, count, "faults");
   ralloc_free(mem_ctx);
}

/* Whether both come from one mistake in their instruction, which the cause describes better. */
static bool
follows_from(const struct breach *breach, const struct breach *cause)
{
   const enum gpu_av_site_kind kind = cause->site->facts.kind;
   const enum gpu_av_check check = gpu_av_rules[cause->rule].check;

   if (is_inside_block(breach))
      return kind == GPU_AV_SITE_BUFFER || kind == GPU_AV_SITE_POINTER ||
             check == GPU_AV_DESCRIPTOR_INDEX;
   return breach->rule == GPU_AV_RULE_NAN && check == GPU_AV_UNDEFINED_OP;
}

/* A cause sorts before what follows from it. */
static bool
has_cause(const struct breach *sorted, const struct breach *breach)
{
   for (size_t i = breach - sorted; i && !compare_instructions(&sorted[i - 1], breach); i--) {
      const struct breach *other = &sorted[i - 1];
      if ((other->count || other->failure->reported_early) && follows_from(breach, other))
         return true;
   }
   return false;
}

/* What is left out keeps its count in the result buffer, and so ends as dropped. */
static void
add_breaches(struct gpu_av_decoder *decoder, struct gpu_av_result_buffer *result_buffer,
             struct gpu_av_failure *failure, struct util_dynarray *all)
{
   struct breach breaches[GPU_AV_MAX_RULES_BROKEN];
   const int count = find_breaches(decoder, failure, breaches);
   struct breach *added = count > 0 ? util_dynarray_grow(all, struct breach, count) : NULL;
   if (count && !added)
      return;

   uint32_t peak;
   const uint32_t failures = gpu_av_result_buffer_take_count(result_buffer, failure, &peak);
   for (int i = 0; i < count; i++) {
      added[i] = breaches[i];
      added[i].count = failures;
      added[i].peak = peak;
   }
}

static void
report_failures(struct gpu_av_decoder *decoder, struct gpu_av_backlog *backlog, bool finished)
{
   struct util_dynarray breaches = UTIL_DYNARRAY_INIT;
   util_dynarray_foreach(&backlog->failures, struct gpu_av_failure, failure)
      add_breaches(decoder, backlog->result_buffer, failure, &breaches);

   struct breach *sorted = breaches.data;
   const size_t total = util_dynarray_num_elements(&breaches, struct breach);
   if (total)
      qsort(sorted, total, sizeof(*sorted), compare_breaches);

   for (size_t first = 0, next = 0; first < total; first = next) {
      while (next < total && !compare_findings(&sorted[first], &sorted[next]))
         next++;
      if (!has_cause(sorted, &sorted[first]))
         report_finding(decoder, &sorted[first], &sorted[next], finished);
   }

   /* The next execution has labels and resources of its own. */
   for (size_t i = 0; i < total; i++) {
      struct gpu_av_failure *failure = sorted[i].failure;
      failure->reported_early = !finished && (failure->reported_early || sorted[i].count);
      ralloc_free(failure->findings);
      failure->findings = NULL;
   }
   backlog->explained = util_dynarray_num_elements(&backlog->failures, struct gpu_av_failure);
   backlog->due = 0;
   util_dynarray_fini(&breaches);
}

/* The wait starts when some fault is first seen that is not reported yet. */
static bool
is_overdue(struct gpu_av_backlog *backlog)
{
   util_dynarray_foreach(&backlog->failures, struct gpu_av_failure, failure) {
      if (!backlog->due && !failure->reported_early &&
          gpu_av_result_buffer_has_count(backlog->result_buffer, failure))
         backlog->due = os_time_get_absolute_timeout(OVERDUE_NS);
   }
   return backlog->due && os_time_get_nano() >= backlog->due;
}

static bool
report_print(struct gpu_av_decoder *decoder, const struct gpu_av_stamp *stamp,
             const uint32_t *words, uint32_t word_count)
{
   void *mem_ctx = ralloc_context(NULL);
   struct gpu_av_command_info info;
   const struct gpu_av_site *site = find_site(decoder, mem_ctx, stamp, &info);
   const char *text = NULL, *problem;

   if (site && site->facts.kind == GPU_AV_SITE_PRINT && gpu_av_site_arg_words(site) == word_count)
      text =
         gpu_av_printf_format(mem_ctx, site->text, site->args, site->arg_count, words, &problem);

   if (text) {
      const struct gpu_av_origin from = origin(&info, site, stamp);
      gpu_av_report_print(decoder->session, &from, &info.command, text);
   }

   const bool reported = text != NULL;
   ralloc_free(mem_ctx);
   return reported;
}

void
gpu_av_decode(struct gpu_av_decoder *decoder, struct gpu_av_backlog *backlog,
              enum gpu_av_decoding decoding)
{
   struct gpu_av_result_buffer *result_buffer = backlog->result_buffer;
   const bool finished = decoding == GPU_AV_DECODE_FINISHED;
   if (!result_buffer)
      return;

   gpu_av_result_buffer_read(result_buffer, finished);

   /* Prints go first, since the first error may end the process. */
   if (decoding != GPU_AV_DECODE_EXPLAIN) {
      util_dynarray_foreach(&backlog->prints, struct gpu_av_print, print)
         result_buffer->prints_reported +=
            report_print(decoder, &print->stamp, print->words, print->word_count);
      util_dynarray_clear(&backlog->prints);
   }

   if (decoding == GPU_AV_DECODE_EXPLAIN)
      explain_new_failures(decoder, backlog);
   else if (decoding != GPU_AV_DECODE_OVERDUE || is_overdue(backlog))
      report_failures(decoder, backlog, finished);
}

void
gpu_av_end_execution(struct gpu_av_session *session, struct gpu_av_backlog *backlog)
{
   if (backlog->result_buffer) {
      const struct gpu_av_losses losses = gpu_av_backlog_leave(backlog);
      gpu_av_report_dropped(session, losses.prints, "prints");
      gpu_av_report_dropped(session, losses.faults, "faults");
   }
}
