/* SPDX-License-Identifier: MIT */

#ifndef VK_GPU_AV_TIMERS_H
#define VK_GPU_AV_TIMERS_H

/* A recording's timers.  Its commands are sorted into sections, as finely as the
 * outputs need.  Those of one section run the same shaders, with a timer for each.
 */

#include "gpu_av/output/gpu_av_heat.h"
#include "gpu_av/output/gpu_av_profiler.h"
#include "util/u_dynarray.h"

struct vk_gpu_av_execution;
struct vk_gpu_av_recording;
struct vk_gpu_av_section;
struct vk_gpu_av_shaders;

struct vk_gpu_av_pass {
   const char *name;
   struct gpu_av_area area;
   bool resumes;
};

struct vk_gpu_av_timers {
   /** Of struct vk_gpu_av_section *, in the order of their first commands. */
   struct util_dynarray sections;
   /** Those that more commands may join, or NULL. */
   struct set *open;
   /** How many passes have begun. */
   uint32_t passes;

   /** How many executions are running, and how many in profiled frames.  Under the queue lock. */
   uint32_t running, profiled;
};

/** The last section in which a shader was given a timer, counting from 1, and that timer. */
struct vk_gpu_av_timer_slot {
   uint32_t section;
   uint64_t address;
};

/** The latest timers of shaders that run together. */
struct vk_gpu_av_timer_table {
   /** For the record. */
   uint64_t address;
   uint32_t mask;

   struct vk_gpu_av_section *section;
};

void vk_gpu_av_timers_init(struct vk_gpu_av_timers *timers, void *mem_ctx);

/** Copies the pass, which lasts until the next.  Returns false without memory. */
bool vk_gpu_av_begin_pass(struct vk_gpu_av_recording *recording, const struct vk_gpu_av_pass *pass);

/** Makes the shaders' timer table fit the last command.  Returns false without memory. */
bool vk_gpu_av_time_command(struct vk_gpu_av_recording *recording,
                            struct vk_gpu_av_shaders *shaders, const char *name);

/** Call each once for an execution, with the queue lock held.  Only the last frees anything. */
void vk_gpu_av_start_timers(struct vk_gpu_av_recording *recording,
                            const struct vk_gpu_av_execution *execution);
void vk_gpu_av_take_time(struct vk_gpu_av_recording *recording,
                         const struct vk_gpu_av_execution *execution);
void vk_gpu_av_stop_timers(struct vk_gpu_av_recording *recording,
                           const struct vk_gpu_av_execution *execution);

#endif
