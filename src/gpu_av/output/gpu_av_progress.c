/* SPDX-License-Identifier: MIT */

#include "gpu_av_progress.h"

#include "gpu_av/shader/gpu_av_lines.h"
#include "util/os_time.h"
#include "util/ralloc.h"
#include "gpu_av_frames.h"
#include "gpu_av_json.h"
#include "gpu_av_session_private.h"

/* Ticks come a little late, so this makes it every fourth. */
#define INTERVAL_NS 900000000

/* A larger profile is written less often, which bounds how fast the log grows. */
#define RECORDS_PER_SECOND 5000

struct news {
   struct gpu_av_shader *shader;
   struct gpu_av_time time;
   bool is_first;
};

static void
collect_news(struct gpu_av_registry *registry, struct util_dynarray *all)
{
   simple_mtx_lock(&registry->lock);
   list_for_each_entry(struct gpu_av_shader, shader, &registry->shaders, link) {
      const struct gpu_av_time *now = &shader->time, *told = &shader->time_told;
      const bool is_first = shader->lines && !shader->has_progress;
      struct news *news = is_first || memcmp(now, told, sizeof(*now)) != 0
                             ? util_dynarray_grow(all, struct news, 1)
                             : NULL;
      if (!news)
         continue;

      *news = (struct news){
         shader,
         { now->cycles - told->cycles, now->invocations - told->invocations,
           now->draws - told->draws },
         is_first,
      };
      shader->time_told = *now;
      shader->has_progress |= is_first;
   }
   simple_mtx_unlock(&registry->lock);
}

static unsigned
write_shaders(struct gpu_av_record_form form, struct gpu_av_registry *registry)
{
   struct util_dynarray all = UTIL_DYNARRAY_INIT;
   unsigned written = 0;
   collect_news(registry, &all);

   util_dynarray_foreach(&all, struct news, news) {
      struct gpu_av_breakdown *breakdown = gpu_av_break_down(NULL, news->shader, true);
      written +=
         gpu_av_write_shader_records(form, news->shader, &news->time, breakdown,
                                     news->is_first ? GPU_AV_WITH_SOURCES | GPU_AV_WITH_UNRUN : 0);
      ralloc_free(breakdown);
   }
   util_dynarray_fini(&all);
   return written;
}

bool
gpu_av_write_progress(struct gpu_av_session *session)
{
   struct gpu_av_frames *frames = &session->frames;
   const struct gpu_av_record_form form = { frames->info, true };
   const int64_t now = os_time_get_nano();

   simple_mtx_lock(&frames->lock);
   if (!frames->progress_due_ns && frames->has_news)
      frames->progress_due_ns = now + INTERVAL_NS / 2;

   const bool is_due = frames->has_news && now >= frames->progress_due_ns;
   const bool is_left = frames->has_news && !is_due;
   unsigned written = is_due ? gpu_av_passes_write(frames->passes, form) : 0;
   frames->has_news = is_left;
   simple_mtx_unlock(&frames->lock);

   if (is_due) {
      written += write_shaders(form, session->registry);
      frames->progress_due_ns =
         now + MAX2(INTERVAL_NS, (int64_t)written * (1000000000 / RECORDS_PER_SECOND));
   }
   return is_left;
}
