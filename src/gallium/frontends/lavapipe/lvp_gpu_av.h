/* SPDX-License-Identifier: MIT */

#ifndef LVP_GPU_AV_H
#define LVP_GPU_AV_H

/* lavapipe's part of GPU-assisted validation: it passes the record to shaders as
 * a constant buffer that no descriptor set uses.
 */

#include "gpu_av/vk_gpu_av.h"
#include "lvp_private.h"

struct lvp_cmd_gpu_av_record {
   /* The start of a struct vk_cmd_queue_entry, the rest of which is large. */
   struct list_head cmd_link;
   enum vk_cmd_type type;

   VkPipelineBindPoint bind_point;
   uint64_t address;
};

struct lvp_cmd_gpu_av_dispatch {
   struct list_head cmd_link;
   enum vk_cmd_type type;

   struct vk_gpu_av_dispatch dispatch;
};

const struct vk_gpu_av_driver *lvp_gpu_av_driver(void);

/** Returns whether the shader now relies on gallivm to test its buffer offsets. */
bool lvp_gpu_av_expand(nir_shader *nir);

/** Takes a lowered shader, and returns the one to keep in its place. */
nir_shader *lvp_gpu_av_compact(const struct lvp_device *device, nir_shader *nir);

/** Executes LVP_CMD_GPU_AV_RECORD. */
void lvp_gpu_av_execute(const struct vk_cmd_queue_entry *entry, struct pipe_context *pipe,
                        struct lvp_shader *const *shaders);

/**
 * Executes LVP_CMD_GPU_AV_DISPATCH.  The caller must emit the compute shader, its
 * push constants and conditional rendering again.  Appends to releasebufs what
 * must outlive the command buffer.
 */
void lvp_gpu_av_execute_dispatch(const struct vk_cmd_queue_entry *entry, struct pipe_context *pipe,
                                 struct u_upload_mgr *uploader, struct util_dynarray *releasebufs);

#endif
