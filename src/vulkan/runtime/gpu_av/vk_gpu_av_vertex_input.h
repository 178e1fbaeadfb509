/* SPDX-License-Identifier: MIT */

#ifndef VK_GPU_AV_VERTEX_INPUT_H
#define VK_GPU_AV_VERTEX_INPUT_H

/* Works out how many vertices and instances the bound vertex buffers hold. */

#include "vk_gpu_av_device.h"
#include "vk_limits.h"

struct vk_gpu_av_vertex_format {
   /** A bit for each location that has an attribute. */
   uint32_t locations;
   struct {
      uint32_t binding;
      /** Its offset plus its size. */
      uint32_t end;
   } attributes[MESA_VK_MAX_VERTEX_ATTRIBUTES];

   /** A bit for each binding that advances by instance. */
   uint32_t per_instance;
   uint32_t divisors[MESA_VK_MAX_VERTEX_BINDINGS];
};

struct vk_gpu_av_pipeline_vertex_input {
   bool present, dynamic, dynamic_strides;
   struct vk_gpu_av_vertex_format format;
   uint32_t strides[MESA_VK_MAX_VERTEX_BINDINGS];
};

/** What a command buffer has bound. */
struct vk_gpu_av_vertex_input {
   struct vk_gpu_av_vertex_format format;
   uint32_t strides[MESA_VK_MAX_VERTEX_BINDINGS];
   /** UINT64_MAX for a null buffer. */
   uint64_t sizes[MESA_VK_MAX_VERTEX_BINDINGS];
};

void vk_gpu_av_pipeline_vertex_input_init(struct vk_gpu_av_pipeline_vertex_input *input,
                                          const VkGraphicsPipelineCreateInfo *info);

void vk_gpu_av_vertex_input_bind_pipeline(struct vk_gpu_av_vertex_input *input,
                                          const struct vk_gpu_av_pipeline_vertex_input *pipeline);

/** Lowers the record's limits to what the attributes at these locations allow. */
void vk_gpu_av_vertex_limits(struct vk_gpu_av_device *av,
                             const struct vk_gpu_av_vertex_input *input, uint32_t locations,
                             struct gpu_av_record *record);

#endif
