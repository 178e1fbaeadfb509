/* SPDX-License-Identifier: MIT */

#ifndef VK_GPU_AV_REPORT_H
#define VK_GPU_AV_REPORT_H

#include "gpu_av/results/gpu_av_decode.h"
#include "vk_gpu_av_recording.h"

/** The circumstances in which a recording was executed. */
struct vk_gpu_av_execution {
   struct vk_gpu_av_labels labels;
   struct gpu_av_number frame;
};

/** Decodes a recording and the secondaries that it calls.  The queue lock must be held. */
void vk_gpu_av_report(struct vk_gpu_av_recording *recording,
                      const struct vk_gpu_av_execution *execution, enum gpu_av_decoding decoding);

/** Strings are copied to mem_ctx.  A program of NULL stands for the command's first. */
struct gpu_av_command vk_gpu_av_describe_command(const struct vk_gpu_av_recording *recording,
                                                 const struct vk_gpu_av_execution *execution,
                                                 uint32_t index,
                                                 const struct vk_gpu_av_program *program,
                                                 void *mem_ctx);

/* vk_gpu_av_messengers.c */

/** The session's callback, for a struct vk_gpu_av_device.  The queue lock must be held. */
void vk_gpu_av_queue_message(void *device, const struct gpu_av_message *found);

/** Calls the messengers, and then aborts if that is asked for.  No lock may be held. */
void vk_gpu_av_deliver(struct vk_gpu_av_device *av);

/* vk_gpu_av_message_ids.c */

/** Returns NULL if no VUID covers the rule. */
const char *vk_gpu_av_message_id(void *mem_ctx, enum gpu_av_rule rule,
                                 const struct vk_gpu_av_command *recorded);

#endif
