/* SPDX-License-Identifier: MIT */

#ifndef VK_GPU_AV_HEAT_H
#define VK_GPU_AV_HEAT_H

#include "gpu_av/output/gpu_av_heat.h"
#include "util/u_dynarray.h"

struct vk_gpu_av_device;
struct vk_gpu_av_execution;
struct vk_gpu_av_pass;
struct vk_gpu_av_picture;

/** A device's pictures.  The queue lock guards them, and must be held for each function. */
struct vk_gpu_av_heat {
   /** The pictures in order, and the timers that point to them.  All belong to the device. */
   struct util_dynarray pictures, attached;
   /** How many executions have started and not been taken. */
   uint32_t running;

   /** The execution that is starting, and its pass until that has been given a picture. */
   const struct vk_gpu_av_execution *execution;
   const struct vk_gpu_av_pass *pass;
   /** That of the last pass to begin, or NULL.  A suspended one resumes in its own batch. */
   struct vk_gpu_av_picture *picture;
};

void vk_gpu_av_heat_init(struct vk_gpu_av_device *av);

/** Returns whether to go on, with each of the execution's passes and fragment shaders in order. */
bool vk_gpu_av_heat_start(struct vk_gpu_av_device *av, const struct vk_gpu_av_execution *execution);
void vk_gpu_av_heat_begin_pass(struct vk_gpu_av_device *av, const struct vk_gpu_av_pass *pass);

/** in_use says that an earlier execution may still be running with the timer. */
void vk_gpu_av_heat_attach(struct vk_gpu_av_device *av, struct gpu_av_timer *timer, bool in_use);

/** Writes an execution's pictures, once its time has been reported. */
void vk_gpu_av_heat_take(struct vk_gpu_av_device *av, const struct vk_gpu_av_execution *execution);

#endif
