/* SPDX-License-Identifier: MIT */

#ifndef VK_GPU_AV_REPORT_H
#define VK_GPU_AV_REPORT_H

#include "vk_gpu_av_recording.h"

/** The circumstances in which a recording was executed. */
struct vk_gpu_av_execution {
   struct vk_gpu_av_labels labels;
   struct gpu_av_number frame;
};

/**
 * Reports what is new in a recording and the secondaries that it calls.  If the
 * execution has finished, this also stops counting it as running.
 * The queue lock must be held.
 */
void vk_gpu_av_report(struct vk_gpu_av_recording *recording,
                      const struct vk_gpu_av_execution *execution, bool finished);

/** Strings are copied to mem_ctx.  A program of NULL stands for the command's first. */
struct gpu_av_command vk_gpu_av_describe_command(const struct vk_gpu_av_recording *recording,
                                                 const struct vk_gpu_av_execution *execution,
                                                 uint32_t index,
                                                 const struct vk_gpu_av_program *program,
                                                 void *mem_ctx);

/* vk_gpu_av_messengers.c.  The queue lock must be held for these two. */

/** The session's deliver callback, for a struct vk_gpu_av_device. */
void vk_gpu_av_deliver(void *device, const struct gpu_av_message *found);

/** Delivers the messages that were held back, unless av->hold_messages is still set. */
void vk_gpu_av_deliver_held(struct vk_gpu_av_device *av);

/* vk_gpu_av_message_ids.c */

/** Returns NULL if no VUID covers the rule. */
const char *vk_gpu_av_message_id(void *mem_ctx, enum gpu_av_rule rule, const char *command,
                                 bool shader_object);

#endif
