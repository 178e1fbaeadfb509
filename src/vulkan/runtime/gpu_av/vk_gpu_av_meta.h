/* SPDX-License-Identifier: MIT */

#ifndef VK_GPU_AV_META_H
#define VK_GPU_AV_META_H

/* Compute pipelines of our own.  They are made with the device, since making one may wait for a
 * queue, which recording a command must not do.
 */

#include "vk_gpu_av_device.h"

/** The keys of their site tables. */
#define VK_GPU_AV_INDIRECT_KEY 0
#define VK_GPU_AV_TRANSFER_KEY 2
#define VK_GPU_AV_INPUTS_KEY   3

/** Makes the pipeline, and frees the shader.  Returns false without memory. */
bool vk_gpu_av_meta_init(struct vk_gpu_av_device *av, struct vk_gpu_av_meta *meta, nir_shader *nir);

/** Frees the table too. */
void vk_gpu_av_meta_finish(struct vk_gpu_av_device *av, struct vk_gpu_av_meta *meta);

/** Whether the command buffer is for a queue that can run one. */
bool vk_gpu_av_can_dispatch(const struct vk_gpu_av_device *av, VkCommandBuffer handle);

/** Makes what shaders in these stages have written visible to such accesses in the same stages. */
void vk_gpu_av_meta_barrier(const struct vk_gpu_av_device *av, VkCommandBuffer handle,
                            VkPipelineStageFlags2 stages, VkAccessFlags2 access);

/** The parameters are those of struct vk_gpu_av_dispatch. */
void vk_gpu_av_meta_dispatch(const struct vk_gpu_av_device *av, const struct vk_gpu_av_meta *meta,
                             VkCommandBuffer handle, uint64_t record, uint32_t workgroups,
                             bool conditional);

#endif
