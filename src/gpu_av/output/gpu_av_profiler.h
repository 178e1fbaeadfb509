/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_PROFILER_H
#define GPU_AV_PROFILER_H

/* What an API's front end does so that time is reported by shader, line, frame,
 * label, pass and command, and on the timeline.
 *
 *    recording:   give the shaders that run together a timer each, and new ones as
 *                 often as gpu_av_profile_detail() asks
 *    submitting:  gpu_av_backlog_set_timed(backlog, gpu_av_frame_is_profiled(...))
 *    finished:    gpu_av_report_time(), in the order of the commands, and before
 *                 their faults are decoded
 *    presenting:  gpu_av_end_frame(), and gpu_av_frames_finished() once all of the
 *                 frame's time has been reported
 *
 * Frames count from 0.  Every function may be called from any thread.
 */

#include "gpu_av/abi/gpu_av_layout.h"
#include "gpu_av/abi/gpu_av_sites.h"
#include "gpu_av_session.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Which of the commands that run the same shaders may share timers. */
enum gpu_av_detail {
   /** All in one frame. */
   GPU_AV_BY_PIPELINE,
   /** Those with the same name, labels and render pass. */
   GPU_AV_BY_PASS,
   /** None. */
   GPU_AV_BY_COMMAND,
};

/** The least that the outputs need. */
enum gpu_av_detail gpu_av_profile_detail(const struct gpu_av_options *options);

struct gpu_av_heat;

/** The host's end of what a struct gpu_av_timer_entry points to. */
struct gpu_av_timer {
   const struct gpu_av_site_table *table;
   struct gpu_av_timer_shard *shards;
   uint32_t front_shards;
   /** How many commands use it in each execution.  The caller counts them. */
   uint64_t draws;
   /** The shards only ever grow: this much of them has been reported. */
   uint64_t cycles_read, invocations_read;
   /** The picture that the shader adds to, or NULL. */
   struct gpu_av_heat *heat;
};

/** The bytes of hidden memory that a timer needs for a shader that has been expanded. */
size_t gpu_av_timer_size(const struct gpu_av_site_table *table);

/** Clears the memory, which must be 8-byte aligned.  Its address goes in the timer table. */
void gpu_av_timer_init(struct gpu_av_timer *timer, const struct gpu_av_site_table *table,
                       void *map);

#define GPU_AV_FRONT_SIZE (GPU_AV_FRONT_SHARDS * sizeof(struct gpu_av_timer_shard))

/** Whether the shader's commands so far were large, or it has had none. */
bool gpu_av_timer_should_be_wide(const struct gpu_av_site_table *table);

/** Gives the timer the GPU_AV_FRONT_SIZE bytes in front of its memory. */
void gpu_av_timer_widen(struct gpu_av_timer *timer);

/**
 * Takes what is new in the timers of a command that has run, or of several that
 * share them.  A command without a frame is in frame 0, and one in a frame that is
 * not profiled is ignored.  The caller keeps other readers of the timers out.
 */
void gpu_av_report_time(struct gpu_av_session *session, const struct gpu_av_command *command,
                        struct gpu_av_timer *timers, uint32_t count);

/** The application has just presented this frame. */
void gpu_av_end_frame(struct gpu_av_session *session, uint32_t number);

/** No more time will come for the first count frames: writes those that have ended. */
void gpu_av_frames_finished(struct gpu_av_session *session, uint32_t count);

#ifdef __cplusplus
}
#endif

#endif
