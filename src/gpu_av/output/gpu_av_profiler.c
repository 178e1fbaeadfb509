/* SPDX-License-Identifier: MIT */

/* Reads timers, and hands their time to the shader, the frame, the pass and the timeline. */

#include "gpu_av_profiler.h"

#include "gpu_av/shader/gpu_av_lines.h"
#include "util/streaming-load-memcpy.h"
#include "gpu_av_frames.h"
#include "gpu_av_names.h"
#include "gpu_av_process.h"
#include "gpu_av_session_private.h"

#define SHARDS_SIZE (GPU_AV_TIMER_SHARDS * sizeof(struct gpu_av_timer_shard))

/* On an H200 a smaller command waits at most 5 us for 8 shards, and reading 56 more takes 14. */
#define WIDE_INVOCATIONS (1u << 18)

enum gpu_av_detail
gpu_av_profile_detail(const struct gpu_av_options *options)
{
   if (!(options->flags & GPU_AV_TIME))
      return GPU_AV_BY_PIPELINE;
   if (options->trace_path)
      return GPU_AV_BY_COMMAND;
   return options->log_path ? GPU_AV_BY_PASS : GPU_AV_BY_PIPELINE;
}

/* After the line counters comes the host's copy of them, as it last read them. */
size_t
gpu_av_timer_size(const struct gpu_av_site_table *table)
{
   return SHARDS_SIZE + 2 * sizeof(uint64_t) * gpu_av_site_table_line_counters(table);
}

void
gpu_av_timer_init(struct gpu_av_timer *timer, const struct gpu_av_site_table *table, void *map)
{
   *timer =
      (struct gpu_av_timer){ .table = table, .shards = memset(map, 0, gpu_av_timer_size(table)) };
   timer->shards[0].line_counters = gpu_av_site_table_line_counters(table);
}

bool
gpu_av_timer_should_be_wide(const struct gpu_av_site_table *table)
{
   struct gpu_av_shader *shader = table->shader;

   simple_mtx_lock(&shader->registry->lock);
   const bool is_large = shader->time.invocations >= shader->time.draws * WIDE_INVOCATIONS;
   simple_mtx_unlock(&shader->registry->lock);
   return is_large;
}

void
gpu_av_timer_widen(struct gpu_av_timer *timer)
{
   timer->front_shards = GPU_AV_FRONT_SHARDS;
   memset(timer->shards - GPU_AV_FRONT_SHARDS, 0, GPU_AV_FRONT_SIZE);
}

static uint64_t
take_time(struct gpu_av_timer *timer, double period)
{
   /* They may be in a card's memory, across the bus. */
   alignas(16) struct gpu_av_timer_shard shards[GPU_AV_WIDE_SHARDS];
   const uint32_t front = timer->front_shards, count = front + GPU_AV_TIMER_SHARDS;
   util_streaming_load_memcpy(shards, timer->shards - front, count * sizeof(shards[0]));

   uint64_t ticks = 0, invocations = 0;
   for (unsigned i = 0; i < count; i++) {
      ticks += shards[i].cycles;
      invocations += shards[i].invocations;
   }

   const uint64_t total = period == 1 ? ticks : (uint64_t)((double)ticks * period);
   uint64_t cycles = total - timer->cycles_read;
   if (timer->table->lines.size)
      cycles +=
         gpu_av_take_lines(timer->table, (uint64_t *)(timer->shards + GPU_AV_TIMER_SHARDS), period);

   gpu_av_shader_add_time(timer->table->shader, cycles, invocations - timer->invocations_read,
                          timer->draws);
   timer->cycles_read = total;
   timer->invocations_read = invocations;
   return cycles;
}

void
gpu_av_report_time(struct gpu_av_session *session, const struct gpu_av_command *command,
                   struct gpu_av_timer *timers, uint32_t count)
{
   struct gpu_av_frames *frames = &session->frames;
   const struct gpu_av_session_info *info = frames->info;
   if (!count || !gpu_av_frame_is_profiled(info->options, command->frame.value))
      return;

   for (uint32_t i = 0; i < count; i++) {
      gpu_av_shader_ran_in(timers[i].table->shader, command);
      gpu_av_shader_save(timers[i].table->shader);
   }

   simple_mtx_lock(&frames->lock);
   struct gpu_av_pass_row *row = gpu_av_passes_add_draws(frames->passes, command, timers, count);
   gpu_av_trace_begin_command(frames->trace, command, timers, count);

   for (struct gpu_av_timer *timer = timers; timer < timers + count; timer++) {
      struct gpu_av_shader *shader = timer->table->shader;
      const uint64_t cycles = take_time(timer, info->clock_period ? info->clock_period : 1);
      gpu_av_frames_add(frames, command, shader->id.stage, cycles);
      gpu_av_pass_row_add_time(row, shader->id.stage, cycles);
      gpu_av_trace_add_stage(frames->trace, shader, cycles);
      if (timer->heat)
         gpu_av_heat_add_command(timer->heat, command);
   }

   gpu_av_trace_end_command(frames->trace);
   const bool wakes = frames->passes && !frames->has_news;
   frames->has_news |= wakes;
   simple_mtx_unlock(&frames->lock);

   if (wakes)
      gpu_av_process_wake();
}
