/* SPDX-License-Identifier: MIT */

#ifndef VK_GPU_AV_INPUTS_H
#define VK_GPU_AV_INPUTS_H

/* The host's side of gpu_av_inputs.h.  A wrapper describes its command's inputs, and then gives
 * the driver what they have been cut to, or their copies.
 */

#include "gpu_av/abi/gpu_av_inputs.h"
#include "vk_gpu_av_commands.h"

/** The inputs of one command, while it is being recorded. */
struct vk_gpu_av_inputs {
   VkCommandBuffer handle;
   struct vk_gpu_av_recording *recording;
   /** Of struct gpu_av_input */
   struct util_dynarray inputs;
   /** Whether the check writes a copy or a history. */
   bool writes;

   /** As in struct gpu_av_inputs. */
   uint64_t targets;
   uint32_t target_count;
};

/** Fills in av->inputs if a check needs it.  Returns why that cannot be had, or NULL. */
const char *vk_gpu_av_inputs_init(struct vk_gpu_av_device *av);

/** Returns false if the command goes unchecked.  Otherwise vk_gpu_av_check_inputs() must follow. */
bool vk_gpu_av_begin_inputs(struct vk_gpu_av_inputs *inputs, VkCommandBuffer handle,
                            enum gpu_av_input_kind kind);

/** How many of count items the buffer at the first one's address holds. */
uint32_t vk_gpu_av_items_held(struct vk_gpu_av_device *av, uint64_t address, uint64_t stride,
                              uint32_t size, uint32_t count);

/**
 * Returns the address of room for a copy of count items, or 0 if bad ones are only to be reported.
 */
uint64_t vk_gpu_av_room_for_items(struct vk_gpu_av_inputs *inputs, uint32_t count, uint32_t size);

/** Returns false without memory.  Then the command must not read the input's copy. */
bool vk_gpu_av_add_input(struct vk_gpu_av_inputs *inputs, const struct gpu_av_input *input);

/** Records the check of a command such as "vkCmdCopyBufferToImage".  Returns as the last does. */
bool vk_gpu_av_check_inputs(struct vk_gpu_av_inputs *inputs, const char *name);

#endif
