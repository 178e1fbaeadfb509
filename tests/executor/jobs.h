/* SPDX-License-Identifier: MIT */

/* The kernel's contexts and scheduler, and the one lock that guards the whole executor. */

#ifndef EMU_JOBS_H
#define EMU_JOBS_H

#include "drm-uapi/amdgpu_drm.h"
#include "gpu.h"

/** Signals when a job has ended.  Job 0 always has. */
struct fence {
   uint64_t job;
   bool and_earlier;
};

bool fence_is_signalled(struct fence fence);
struct fence fence_merge(struct fence a, struct fence b);
struct fence fence_of_everything(void);

int jobs_serve_context(union drm_amdgpu_ctx *arg);
int jobs_submit(union drm_amdgpu_cs *arg);
int jobs_wait(union drm_amdgpu_wait_cs *arg);

void jobs_lock(void);
void jobs_unlock(void);
/** Lets other threads make their calls while a long launch runs. */
void jobs_yield(void);
/** Wakes those that wait for a fence to be submitted or to signal. */
void jobs_announce(void);
/** Unlocks meanwhile.  Returns false at that time of CLOCK_MONOTONIC. */
bool jobs_await_news(int64_t until_ns);

#endif
