/* SPDX-License-Identifier: MIT */

#ifndef VK_GPU_AV_LABELS_H
#define VK_GPU_AV_LABELS_H

#include <stdint.h>

struct vk_gpu_av_recording;
struct vk_queue;

/** A debug label, and through its parents all that are open. */
struct vk_gpu_av_label {
   const struct vk_gpu_av_label *parent;
   /** NULL at the root. */
   const char *name;
   /** How many are open that this recording began, and how many it ended that an earlier one did.
    */
   uint32_t depth, ended;
};

/** Open labels, outermost first.  Only the innermost 64 are kept. */
struct vk_gpu_av_labels {
   const char **names;
   uint32_t count;
   /** The first few belong to the queue, and no command buffer can end them. */
   uint32_t queue_count;
};

void vk_gpu_av_begin_label(struct vk_gpu_av_recording *recording, const char *name);
void vk_gpu_av_end_label(struct vk_gpu_av_recording *recording);

/** What is open at a label, given what was when its recording began.  Copied to mem_ctx. */
struct vk_gpu_av_labels vk_gpu_av_resolve_labels(void *mem_ctx, struct vk_gpu_av_labels inherited,
                                                 const struct vk_gpu_av_label *label);

/** The queue's own labels, then those that earlier command buffers left open.  Copied to mem_ctx.
 */
struct vk_gpu_av_labels vk_gpu_av_inherit_labels(void *mem_ctx, const struct vk_queue *queue,
                                                 struct vk_gpu_av_labels left_open);

/** Updates what is left open, whose names are a ralloc context, for the end of a recording. */
void vk_gpu_av_carry_labels(struct vk_gpu_av_labels *left_open,
                            const struct vk_gpu_av_recording *recording);

#endif
