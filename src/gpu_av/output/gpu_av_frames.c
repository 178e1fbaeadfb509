/* SPDX-License-Identifier: MIT */

/* A frame is presented before its work has finished, so its record waits for both. */

#include "gpu_av_frames.h"

#include "util/os_time.h"
#include "util/ralloc.h"
#include "gpu_av_files.h"
#include "gpu_av_names.h"
#include "gpu_av_output.h"
#include "gpu_av_profiler.h"
#include "gpu_av_session_private.h"

void
gpu_av_frames_init(struct gpu_av_frames *frames, const struct gpu_av_session_info *info)
{
   *frames = (struct gpu_av_frames){
      .info = info,
      .last_end_ns = os_time_get_nano(),
      .trace = info->options->trace_path ? gpu_av_trace_create(info) : NULL,
      .mem_ctx = ralloc_context(NULL),
   };
   simple_mtx_init(&frames->lock, mtx_plain);
   list_inithead(&frames->open);

   if (info->options->log_path)
      frames->passes = gpu_av_passes_create(frames->mem_ctx);
   else if (info->options->flags & GPU_AV_HEAT)
      gpu_av_warn("heat writes its pictures to the log: set MESA_GPU_AV_LOG");
}

/** Returns NULL if nothing would be written of it, or without memory. */
static struct gpu_av_frame *
get_frame(struct gpu_av_frames *frames, uint32_t number)
{
   const struct gpu_av_options *options = frames->info->options;
   if (!(options->flags & GPU_AV_TIME) || !gpu_av_frame_is_profiled(options, number) ||
       (!gpu_av_files_logging() && !frames->trace))
      return NULL;

   struct list_head *next = &frames->open;
   list_for_each_entry_rev(struct gpu_av_frame, frame, &frames->open, link) {
      if (frame->number == number)
         return frame;
      if (frame->number < number)
         break;
      next = &frame->link;
   }

   struct gpu_av_frame *frame = rzalloc(NULL, struct gpu_av_frame);
   if (frame) {
      frame->number = number;
      list_inithead(&frame->labels);
      list_addtail(&frame->link, next);
   }
   return frame;
}

static struct gpu_av_label_time *
get_label(struct gpu_av_frame *frame, const char *path)
{
   if (!frame->labels_by_path && !(frame->labels_by_path = _mesa_string_hash_table_create(frame)))
      return NULL;

   struct hash_entry *entry = _mesa_hash_table_search(frame->labels_by_path, path);
   if (!entry && frame->labels_by_path->entries >= GPU_AV_FRAME_LABELS) {
      path = GPU_AV_OTHER_LABELS;
      entry = _mesa_hash_table_search(frame->labels_by_path, path);
   }
   if (entry)
      return entry->data;

   struct gpu_av_label_time *label = rzalloc(frame, struct gpu_av_label_time);
   if (!label || !(label->path = ralloc_strdup(label, path)) ||
       !_mesa_hash_table_insert(frame->labels_by_path, label->path, label))
      return NULL;

   list_addtail(&label->link, &frame->labels);
   return label;
}

void
gpu_av_frames_add(struct gpu_av_frames *frames, const struct gpu_av_command *command,
                  mesa_shader_stage stage, uint64_t cycles)
{
   struct gpu_av_frame *frame = command->frame.set ? get_frame(frames, command->frame.value) : NULL;
   if (!frame)
      return;

   frame->stage_mask |= BITFIELD_BIT(stage);
   frame->stages[stage] += cycles;
   if (!command->label_count)
      return;

   char *path = gpu_av_label_path(NULL, command->labels, command->label_count);
   struct gpu_av_label_time *label = path ? get_label(frame, path) : NULL;
   if (label)
      label->cycles += cycles;
   ralloc_free(path);
}

void
gpu_av_end_frame(struct gpu_av_session *session, uint32_t number)
{
   struct gpu_av_frames *frames = &session->frames;

   simple_mtx_lock(&frames->lock);
   const int64_t now = os_time_get_nano();
   struct gpu_av_frame *frame = get_frame(frames, number);
   if (frame) {
      frame->ended = true;
      frame->wall_ns = now - frames->last_end_ns;
   }
   frames->last_end_ns = now;
   frames->presented++;
   simple_mtx_unlock(&frames->lock);
}

static void
write_frames(struct gpu_av_frames *frames, uint32_t count)
{
   list_for_each_entry_safe(struct gpu_av_frame, frame, &frames->open, link) {
      if (frame->number >= count)
         break;
      if (!frame->ended)
         continue;

      gpu_av_write_frame_record(frames->info, frame);
      gpu_av_trace_end_frame(frames->trace, frame->number, frame->wall_ns);
      list_del(&frame->link);
      ralloc_free(frame);
   }
}

void
gpu_av_frames_finished(struct gpu_av_session *session, uint32_t count)
{
   struct gpu_av_frames *frames = &session->frames;

   simple_mtx_lock(&frames->lock);
   write_frames(frames, count);
   simple_mtx_unlock(&frames->lock);
}

void
gpu_av_frames_finish(struct gpu_av_frames *frames)
{
   const struct gpu_av_options *options = frames->info->options;

   simple_mtx_lock(&frames->lock);
   write_frames(frames, UINT32_MAX);
   gpu_av_passes_write(frames->passes, (struct gpu_av_record_form){ frames->info });
   gpu_av_trace_destroy(frames->trace);
   frames->trace = NULL;

   if (options->first_frame && frames->presented <= options->first_frame) {
      gpu_av_warn("MESA_GPU_AV_FRAMES starts at frame %u, counting from 0, but %u were presented",
                  options->first_frame, frames->presented);
   }
   simple_mtx_unlock(&frames->lock);
}

void
gpu_av_frames_destroy(struct gpu_av_frames *frames)
{
   list_for_each_entry_safe(struct gpu_av_frame, frame, &frames->open, link)
      ralloc_free(frame);
   ralloc_free(frames->trace);
   ralloc_free(frames->mem_ctx);
   simple_mtx_destroy(&frames->lock);
}
