/* SPDX-License-Identifier: MIT */

/* The "stats" and "dump" words, and the warning about what could not be checked. */

#include "gpu_av/output/gpu_av_session.h"
#include "nir_gpu_av_private.h"

void
nir_gpu_av_dump(nir_shader *shader, const struct nir_gpu_av_options *options, const char *when)
{
   if (!(options->user->flags & GPU_AV_DUMP))
      return;

   void *mem_ctx = ralloc_context(NULL);
   gpu_av_log("%s %s instrumentation:\n%s", gpu_av_shader_describe(options->table->shader, mem_ctx),
              when, nir_shader_as_str(shader, mem_ctx));
   ralloc_free(mem_ctx);
}

static void
report_lack_of_room(struct gpu_av_shader *shader, const struct nir_gpu_av_stats *stats)
{
   char *reason = ralloc_asprintf(
      NULL, "the driver's %u bytes of workgroup memory leave no room for", stats->workgroup_memory);
   const char *separator = "";
   u_foreach_bit(check, stats->without_room) {
      ralloc_asprintf_append(&reason, "%s %s", separator, gpu_av_checks[check].name);
      separator = " or";
   }
   ralloc_strcat(&reason, "; its other checks remain");

   gpu_av_shader_skipped(shader, reason);
   ralloc_free(reason);
}

void
nir_gpu_av_log_stats(nir_shader *shader, const struct nir_gpu_av_options *options,
                     const struct nir_gpu_av_stats *stats, struct gpu_av_session *session)
{
   nir_gpu_av_dump(shader, options, "after");

   gpu_av_report_gaps(session, options->table->gaps);
   if (stats->without_room)
      report_lack_of_room(options->table->shader, stats);

   const bool wants_stats = options->user->flags & GPU_AV_STATS;
   if (!wants_stats && !stats->unchecked && !stats->out_of_memory && !stats->too_many_lines)
      return;

   char *name = gpu_av_shader_describe(options->table->shader, NULL);

   if (wants_stats) {
      gpu_av_log("%s: %u sites found, %u proved, %u merged, %u kept", name,
                 stats->proved + stats->merged + stats->kept, stats->proved, stats->merged,
                 stats->kept);
   }
   if (stats->unchecked)
      gpu_av_report_notice(
         session, "%s: %u of its accesses or prints have a form that cannot be instrumented", name,
         stats->unchecked);
   if (stats->out_of_memory)
      gpu_av_report_notice(session, "%s: out of memory, so not all of its accesses are checked",
                           name);
   if (stats->too_many_lines)
      gpu_av_report_notice(session, "%s is timed only as a whole: its lines need over %u counters",
                           name, GPU_AV_MAX_LINE_COUNTERS);

   ralloc_free(name);
}
