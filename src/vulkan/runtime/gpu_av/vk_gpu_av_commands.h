/* SPDX-License-Identifier: MIT */

#ifndef VK_GPU_AV_COMMANDS_H
#define VK_GPU_AV_COMMANDS_H

/* What a command buffer has bound, and the record that each command gets from it. */

#include "vk_gpu_av_recording.h"
#include "vk_limits.h"

#define VK_GPU_AV_BIND_POINTS 3

/** A set in a descriptor buffer. */
struct vk_gpu_av_buffered_set {
   /** One more than the buffer's index, or 0 if the set has none. */
   uint32_t buffer;
   uint64_t offset;
   /** From the set's start to the buffer's end.  The size is 0 if that is unknown. */
   VkDeviceAddressRangeKHR range;
   /** What the last command was given for it, if that had this layout. */
   const struct vk_gpu_av_set_layout *layout;
   uint64_t shadow;
};

struct vk_gpu_av_bound {
   /** A pipeline, which stands at index 0, or a shader object for each stage. */
   struct vk_gpu_av_program *programs[MESA_SHADER_MESH_STAGES];
   bool is_pipeline;
   /** A bit for each of those that is bound but has no state. */
   uint32_t unknown_programs;

   /** A bit for each set that is bound.  Its entry is NULL if it has no state. */
   uint32_t bound_sets;
   struct vk_gpu_av_set *sets[GPU_AV_MAX_SETS];
   /** A bit for each set that is pushed, and for each of those that no command has seen. */
   uint32_t pushed_sets, fresh_sets;
   struct vk_gpu_av_buffered_set buffered_sets[GPU_AV_MAX_SETS];
   /** As in struct gpu_av_order, or 0. */
   uint64_t dynamic_offsets[GPU_AV_MAX_SETS];

   /** What the last command was given, until something else is bound. */
   struct vk_gpu_av_shaders *shaders;
   struct vk_gpu_av_set *const *saved_sets;
};

struct vk_gpu_av_index_buffer {
   bool bound, null;
   /** How many indices the bound range holds. */
   uint64_t count;
};

/** The attachments that the subpass writes, and so must not sample. */
struct vk_gpu_av_feedback {
   /** Their attachment_bit, together. */
   uint64_t bits;
   uint32_t count;
   struct vk_gpu_av_written_view {
      const struct vk_image_view *view;
      VkImageAspectFlags aspects;
   } views[MESA_VK_MAX_COLOR_ATTACHMENTS + 2];

   /** The last set that may have held one, and the shadow that commands are given for it. */
   const struct vk_gpu_av_set *set;
   uint64_t shadow;
};

struct vk_gpu_av_command_buffer {
   struct vk_gpu_av_object object;
   /** NULL before the first vkBeginCommandBuffer, or without memory. */
   struct vk_gpu_av_recording *recording;

   /** Zeroed by vkBeginCommandBuffer.  The recording holds all that it points to. */
   struct {
      struct vk_gpu_av_bound bound[VK_GPU_AV_BIND_POINTS];
      struct vk_gpu_av_vertex_input vertex_input;
      struct vk_gpu_av_index_buffer index_buffer;
      /** A bit for each word of push constants that has been set. */
      uint64_t pushed_words;
      VkDeviceAddressRangeKHR descriptor_buffers[GPU_AV_MAX_SETS];
      /** And the struct gpu_av_heaps that has them, or 0. */
      struct gpu_av_bound_heap heaps[GPU_AV_HEAP_TYPES];
      uint64_t heaps_shadow;
      struct vk_gpu_av_feedback feedback;
      /** What stands for the last execution set that was used, at this version. */
      struct vk_gpu_av_program *generated;
      uint32_t generated_version;
      /** As in struct gpu_av_order. */
      uint32_t unordered_from[GPU_AV_HAZARD_COUNT];
      /** The attachments that the render pass will not store.  Any beyond these count as stored. */
      VkImageView discards[16];
      uint32_t discard_count;
   } state;
};

/** Returns NULL unless the command buffer has a recording. */
static inline struct vk_gpu_av_command_buffer *
vk_gpu_av_recording_into(struct vk_gpu_av_device *av, VkCommandBuffer handle)
{
   struct vk_gpu_av_command_buffer *cmd = vk_gpu_av_get(av, handle);
   return cmd && cmd->recording ? cmd : NULL;
}

/** Returns NULL if cmd is, or if nothing at that bind point is instrumented. */
static inline struct vk_gpu_av_bound *
vk_gpu_av_bound(struct vk_gpu_av_command_buffer *cmd, VkPipelineBindPoint bind_point)
{
   const unsigned index = bind_point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR ? 2 : bind_point;
   return cmd && index < VK_GPU_AV_BIND_POINTS ? &cmd->state.bound[index] : NULL;
}

/* vk_gpu_av_set_bindings.c */

/** None for a bind point at which nothing is instrumented. */
VkShaderStageFlags vk_gpu_av_stages_of(VkPipelineBindPoint bind_point);

/** Returns NULL if cmd is, or unless the stages touch the bind point with this index. */
struct vk_gpu_av_bound *vk_gpu_av_bound_for(struct vk_gpu_av_command_buffer *cmd,
                                            VkShaderStageFlags stages, unsigned i);

/* vk_gpu_av_feedback.c */

void vk_gpu_av_note_rendering(VkCommandBuffer handle, const VkRenderingInfo *info);
/** Call it once the driver has begun the subpass. */
void vk_gpu_av_note_subpass(VkCommandBuffer handle);

/** Returns the address of the set's shadow for a draw, in which no attachment can be sampled. */
uint64_t vk_gpu_av_set_for_draw(struct vk_gpu_av_command_buffer *cmd,
                                const struct vk_gpu_av_set *set);

/* vk_gpu_av_unset.c */

void vk_gpu_av_note_pushed(VkCommandBuffer handle, uint32_t offset, uint32_t size);
void vk_gpu_av_note_unset(const struct vk_gpu_av_command_buffer *cmd,
                          const struct vk_gpu_av_shaders *shaders, struct gpu_av_record *record);

#endif
