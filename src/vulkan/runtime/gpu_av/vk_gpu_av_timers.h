/* SPDX-License-Identifier: MIT */

#ifndef VK_GPU_AV_TIMERS_H
#define VK_GPU_AV_TIMERS_H

/* A recording's timers.  Its commands are divided into sections, as finely as the
 * outputs need, and a shader has one timer in each section that uses it.
 */

#include "util/u_dynarray.h"

struct vk_gpu_av_execution;
struct vk_gpu_av_recording;
struct vk_gpu_av_shaders;

struct vk_gpu_av_timers {
   /** Of struct gpu_av_timer, section by section, and of the sections. */
   struct util_dynarray timers, sections;
   /** How many executions in profiled frames are running.  Under the queue lock. */
   uint32_t profiled;
};

/** A shader's latest timer.  Sections count from 1. */
struct vk_gpu_av_timer_slot {
   uint32_t section, index;
   uint64_t address;
};

/** The latest timers of shaders that run together. */
struct vk_gpu_av_timer_table {
   /** For the record. */
   uint64_t address;
   uint32_t mask;

   uint32_t section;
   /** For each of the shaders, its timer's index. */
   uint32_t *indices;
   /** How many of the shaders' draws have been added to timers. */
   uint64_t draws_counted;
};

void vk_gpu_av_timers_init(struct vk_gpu_av_timers *timers, void *mem_ctx);

/** Makes the shaders' timer table fit the recording's last command.  Returns false without memory.
 */
bool vk_gpu_av_time_command(struct vk_gpu_av_recording *recording,
                            struct vk_gpu_av_shaders *shaders);

/** Adds the shaders' draws to their timers.  Call it for each when the recording ends. */
void vk_gpu_av_count_draws(struct vk_gpu_av_recording *recording,
                           struct vk_gpu_av_shaders *shaders);

/** Call these when an execution starts and when it has finished, with the queue lock held. */
void vk_gpu_av_start_timers(struct vk_gpu_av_recording *recording,
                            const struct vk_gpu_av_execution *execution);
void vk_gpu_av_take_time(struct vk_gpu_av_recording *recording,
                         const struct vk_gpu_av_execution *execution);

#endif
