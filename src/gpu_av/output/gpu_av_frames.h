/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_FRAMES_H
#define GPU_AV_FRAMES_H

/* A session's frames, from their first time or their end until they are written. */

#include "gpu_av/shader/gpu_av_registry.h"
#include "gpu_av_heat.h"
#include "gpu_av_passes.h"
#include "gpu_av_session.h"
#include "gpu_av_trace.h"

/** The most different labels in one frame's record.  Any more are summed under the next name. */
#define GPU_AV_FRAME_LABELS 4096
#define GPU_AV_OTHER_LABELS "(other labels)"

struct gpu_av_label_time {
   struct list_head link;
   uint64_t cycles;
   /** Nested labels, joined by " > ". */
   char *path;
};

/** A ralloc context. */
struct gpu_av_frame {
   struct list_head link;
   uint32_t number;
   bool ended;
   /** The host's time since the end of the frame before. */
   uint64_t wall_ns;

   /** A bit for each stage that was drawn with. */
   uint32_t stage_mask;
   uint64_t stages[MESA_SHADER_CALLABLE + 1];
   /** Of struct gpu_av_label_time, in the order of their first use and by path. */
   struct list_head labels;
   struct hash_table *labels_by_path;
};

struct gpu_av_frames {
   const struct gpu_av_session_info *info;

   /** Guards the rest.  It comes after the session's lock and before the registry's. */
   simple_mtx_t lock;
   /** Of struct gpu_av_frame, by number. */
   struct list_head open;
   uint32_t presented;
   int64_t last_end_ns;
   /** NULL without MESA_GPU_AV_TRACE. */
   struct gpu_av_trace *trace;
   /** NULL without a log. */
   struct gpu_av_passes *passes;
   struct gpu_av_heat_usage heat;
   /** Whether some time is in no progress record yet.  Only the watcher uses the other. */
   bool has_news;
   int64_t progress_due_ns;
   /** Owns the passes and the pictures. */
   void *mem_ctx;
};

void gpu_av_frames_init(struct gpu_av_frames *frames, const struct gpu_av_session_info *info);

/** Writes every frame that has ended and the passes, and ends the timeline. */
void gpu_av_frames_finish(struct gpu_av_frames *frames);

void gpu_av_frames_destroy(struct gpu_av_frames *frames);

/** The caller locks. */
void gpu_av_frames_add(struct gpu_av_frames *frames, const struct gpu_av_command *command,
                       mesa_shader_stage stage, uint64_t cycles);

#endif
