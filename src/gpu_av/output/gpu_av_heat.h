/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_HEAT_H
#define GPU_AV_HEAT_H

/* "heat": a picture of one render pass's cost and overdraw.  A front end creates it
 * before the pass runs, gives it to the timers of the pass's fragment shaders, and
 * writes it once their time has been reported.
 */

#include "gpu_av/abi/gpu_av_layout.h"
#include "gpu_av/abi/gpu_av_memory.h"
#include "gpu_av_session.h"

#ifdef __cplusplus
extern "C" {
#endif

/** A pass with more pixels gets cells of several pixels. */
#define GPU_AV_HEAT_MAX_CELLS (1u << 22)
#define GPU_AV_HEAT_MAX_SIZE                                                                       \
   (sizeof(struct gpu_av_heat_map) + GPU_AV_HEAT_MAX_CELLS * sizeof(uint64_t))

struct gpu_av_heat;
struct gpu_av_timer;

/** What a session's pictures have used up. */
struct gpu_av_heat_usage {
   /** The latest frame with a picture, and how many it has. */
   uint32_t frame, pictures;
   uint64_t memory, logged;
};

/** The pixels that a pass renders to. */
struct gpu_av_area {
   uint32_t x, y, width, height;
   /** As in struct gpu_av_heat_map. */
   bool bottom_up;
};

bool gpu_av_frame_has_heat(const struct gpu_av_options *options, uint32_t frame);

/**
 * Returns NULL if the frame has no pictures, and with a warning beyond a limit.  The name is
 * copied.  What is not destroyed goes with the session, but for the allocator's memory.
 */
struct gpu_av_heat *gpu_av_heat_create(struct gpu_av_session *session,
                                       struct gpu_av_allocator *allocator, uint32_t frame,
                                       const char *pass, struct gpu_av_area area);

/** Makes the timer's shader add to the picture, or with NULL to none. */
void gpu_av_timer_set_heat(struct gpu_av_timer *timer, struct gpu_av_heat *heat);

/** Keeps the labels that all of the picture's commands share.  The caller locks the frames. */
void gpu_av_heat_add_command(struct gpu_av_heat *heat, const struct gpu_av_command *command);

/** Writes the record, the first time that it is called. */
void gpu_av_heat_write(struct gpu_av_heat *heat);

/** No shader may be running with it. */
void gpu_av_heat_destroy(struct gpu_av_heat *heat);

#ifdef __cplusplus
}
#endif

#endif
