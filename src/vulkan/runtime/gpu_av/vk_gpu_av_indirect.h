/* SPDX-License-Identifier: MIT */

#ifndef VK_GPU_AV_INDIRECT_H
#define VK_GPU_AV_INDIRECT_H

/* indirect-args.  The GPU may write a command's arguments, so a dispatch of ours
 * checks them just before it, and leaves a harmless copy for it to read.
 */

#include "vk_gpu_av_commands.h"

enum vk_gpu_av_argument_type {
   VK_GPU_AV_DISPATCH,
   VK_GPU_AV_DRAW,
   VK_GPU_AV_DRAW_INDEXED,
   VK_GPU_AV_DRAW_MESH,
   VK_GPU_AV_DRAW_BYTE_COUNT,
   /** A token that names draws elsewhere. */
   VK_GPU_AV_DRAWS_ELSEWHERE,
   VK_GPU_AV_TRACE,
   VK_GPU_AV_TRACE_WITH_TABLES,
};

/** What generated commands have in place of a draw.  Offsets are in bytes. */
struct vk_gpu_av_sequence {
   /** That of the action's token, which is the last. */
   uint32_t action_offset;
   /** That of an index into an execution set, and the set's size or 0. */
   uint32_t set_offset, set_size;
   bool binds_vertices, binds_indices;
   /** Whether they have been read already, so that it is too late to block anything. */
   bool is_preprocessed;
};

/** Where an indirect command finds its arguments. */
struct vk_gpu_av_arguments {
   enum vk_gpu_av_argument_type type;

   /** The same place twice: each command takes one of the two forms. */
   VkBuffer buffer;
   VkDeviceSize offset;
   VkStridedDeviceAddressRangeKHR range;
   VkAddressCommandFlagsKHR flags;

   /** 1 for a dispatch or trace.  With a count, the maximum. */
   uint32_t draws;
   bool has_count;
   VkDeviceAddressRangeKHR count;

   /** NULL but for generated commands. */
   const struct vk_gpu_av_sequence *sequence;
};

static inline VkPipelineBindPoint
vk_gpu_av_bind_point(const struct vk_gpu_av_arguments *arguments)
{
   return arguments->type == VK_GPU_AV_DISPATCH ? VK_PIPELINE_BIND_POINT_COMPUTE
          : arguments->type < VK_GPU_AV_TRACE   ? VK_PIPELINE_BIND_POINT_GRAPHICS
                                                : VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR;
}

/** Adds the check for the command that has this record, and redirects the arguments. */
void vk_gpu_av_check_arguments(struct vk_gpu_av_command_buffer *cmd, VkCommandBuffer handle,
                               uint64_t record, struct vk_gpu_av_arguments *arguments);

/** Fills in av->indirect if the check is wanted.  Returns why it cannot be had, or NULL. */
const char *vk_gpu_av_indirect_init(struct vk_gpu_av_device *av);

/* vk_gpu_av_actions.c */

/** Gives an indirect command its record and its check.  name is such as "vkCmdDrawIndirect". */
void vk_gpu_av_prepare_indirect(VkCommandBuffer handle, const char *name,
                                struct vk_gpu_av_arguments *arguments);

#endif
