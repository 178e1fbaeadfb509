/* SPDX-License-Identifier: MIT */

#include "gpu_av_decode.h"

#include <stdlib.h>

#include "util/ralloc.h"
#include "gpu_av_explain.h"
#include "gpu_av_moved.h"

/* A failure under one rule that it broke. */
struct breach {
   const struct gpu_av_failure *failure;
   const struct gpu_av_site *site;
   enum gpu_av_rule rule;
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

   return (struct gpu_av_origin){
      .shader = shader,
      .name = info->shader_name,
      .spirv_offset = gpu_av_was_moved(site->facts.spirv_offset) ? 0 : site->facts.spirv_offset,
      .invocation = { stamp->invocation[0], stamp->invocation[1], stamp->invocation[2] },
      .invocation_count = invocation_count(gpu_av_shader_id(shader)->stage),
   };
}

#define ORDER_BY(a, b)                                                                             \
   if ((a) != (b))                                                                                 \
   return (a) < (b) ? -1 : 1

/* One instruction can have several rows, and a row several details.  All that
 * compare equal here make one finding.
 */
static int
compare_findings(const struct breach *a, const struct breach *b)
{
   ORDER_BY(a->failure->fault.stamp.command, b->failure->fault.stamp.command);
   ORDER_BY(table_key(&a->failure->fault.stamp), table_key(&b->failure->fault.stamp));
   ORDER_BY(a->site->facts.spirv_offset, b->site->facts.spirv_offset);
   ORDER_BY(gpu_av_rules[a->rule].check, gpu_av_rules[b->rule].check);

   /* Arguments have no instruction: each of their rules is a site. */
   if (gpu_av_rules[a->rule].check == GPU_AV_INDIRECT_ARGS)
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
   ORDER_BY(a->site->facts.robust, b->site->facts.robust);
   ORDER_BY(b->failure->peak, a->failure->peak);
   ORDER_BY(a->rule, b->rule);
   return 0;
}

/* Returns false if the failure makes no sense, or there is no memory. */
static bool
add_breaches(struct gpu_av_decoder *decoder, const struct gpu_av_failure *failure,
             struct util_dynarray *breaches)
{
   void *mem_ctx = ralloc_context(NULL);
   struct gpu_av_command_info info;
   const struct gpu_av_site *site = find_site(decoder, mem_ctx, &failure->fault.stamp, &info);
   ralloc_free(mem_ctx);
   if (!site)
      return false;

   enum gpu_av_rule rules[GPU_AV_MAX_RULES_BROKEN];
   const unsigned count = gpu_av_broken_rules(site, &failure->fault, rules);

   for (unsigned i = 0; i < count; i++) {
      struct breach *breach = util_dynarray_grow(breaches, struct breach, 1);
      if (!breach)
         return false;
      *breach = (struct breach){ failure, site, rules[i] };
   }
   return true;
}

static void
report_breach(struct gpu_av_decoder *decoder, const struct breach *breach, uint64_t count)
{
   const struct gpu_av_fault *fault = &breach->failure->fault;
   void *mem_ctx = ralloc_context(NULL);
   struct gpu_av_command_info info;
   find_site(decoder, mem_ctx, &fault->stamp, &info);

   struct gpu_av_finding finding = {
      .vuid = decoder->message_id(decoder, mem_ctx, fault->stamp.command, breach->rule),
      .count = count,
      .ulps = breach->rule == GPU_AV_RULE_CONTRACTION
                 ? MAX2(breach->failure->peak, fault->values[0])
                 : 0,
      .origin = origin(&info, breach->site, &fault->stamp),
      .command = info.command,
   };
   gpu_av_explain(decoder, mem_ctx, info.table, fault, breach->rule, &finding);
   finding.warning |= finding.check == GPU_AV_VERTEX_BOUNDS && info.robust_vertices;
   finding.warning |=
      (finding.check == GPU_AV_BUFFER_BOUNDS || finding.check == GPU_AV_TEXEL_BOUNDS) &&
      info.robust_buffers;

   const uint32_t place = breach->site->facts.spirv_offset;
   if (finding.message && gpu_av_was_moved(place)) {
      finding.warning |= place == GPU_AV_MOVED_BACK;
      finding.message =
         ralloc_asprintf(mem_ctx, "%s; the linker has moved it here from %s", finding.message,
                         place == GPU_AV_MOVED_BACK ? "a later stage, which may not have run it"
                                                    : "an earlier stage");
   }

   if (finding.message)
      gpu_av_report_finding(decoder->session, &finding);
   else
      gpu_av_report_dropped(decoder->session, count, "faults");
   ralloc_free(mem_ctx);
}

static void
decode_failures(struct gpu_av_decoder *decoder, struct gpu_av_ledger *ledger, bool idle)
{
   struct util_dynarray failures = UTIL_DYNARRAY_INIT, breaches = UTIL_DYNARRAY_INIT;
   uint64_t dropped = gpu_av_ledger_take_failures(ledger, idle, &failures);

   util_dynarray_foreach(&failures, struct gpu_av_failure, failure) {
      if (!add_breaches(decoder, failure, &breaches))
         dropped += failure->count;
   }

   struct breach *sorted = breaches.data;
   const size_t total = util_dynarray_num_elements(&breaches, struct breach);
   if (total)
      qsort(sorted, total, sizeof(*sorted), compare_breaches);

   for (size_t first = 0, next = 0; first < total; first = next) {
      uint64_t count = 0;
      for (; next < total && !compare_findings(&sorted[first], &sorted[next]); next++)
         count += sorted[next].failure->count;
      report_breach(decoder, &sorted[first], count);
   }

   gpu_av_report_dropped(decoder->session, dropped, "faults");

   util_dynarray_fini(&breaches);
   util_dynarray_fini(&failures);
}

static bool
decode_print(void *data, const struct gpu_av_stamp *stamp, const uint32_t *words,
             uint32_t word_count)
{
   struct gpu_av_decoder *decoder = data;
   void *mem_ctx = ralloc_context(NULL);
   struct gpu_av_command_info info;
   const struct gpu_av_site *site = find_site(decoder, mem_ctx, stamp, &info);
   const char *text = NULL, *problem = NULL;

   if (site && site->facts.kind == GPU_AV_SITE_PRINT && gpu_av_site_arg_words(site) == word_count)
      text =
         gpu_av_printf_format(mem_ctx, site->text, site->args, site->arg_count, words, &problem);

   if (text) {
      const struct gpu_av_origin from = origin(&info, site, stamp);
      if (problem)
         gpu_av_report_notice(decoder->session, "the format \"%s\": %s", site->text, problem);
      gpu_av_report_print(decoder->session, &from, &info.command, text);
   }

   const bool reported = text != NULL;
   ralloc_free(mem_ctx);
   return reported;
}

void
gpu_av_decode(struct gpu_av_decoder *decoder, struct gpu_av_ledger *ledger, bool idle)
{
   /* Prints go first, since the first error may end the process. */
   const uint64_t dropped = gpu_av_ledger_take_prints(ledger, idle, decode_print, decoder);
   gpu_av_report_dropped(decoder->session, dropped, "prints");

   decode_failures(decoder, ledger, idle);
}
