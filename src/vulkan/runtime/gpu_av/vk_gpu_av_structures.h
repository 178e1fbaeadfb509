/* SPDX-License-Identifier: MIT */

#ifndef VK_GPU_AV_STRUCTURES_H
#define VK_GPU_AV_STRUCTURES_H

/* What is known of acceleration structures.
 *
 * 1. Structures that start at the same place in memory can stand for each other, even after the
 *    one that was built is destroyed.  So it is the place that is built.
 * 2. It counts as built from when the driver is given a command that fills it, and stays so.
 *    That is never later than the command runs, so nothing valid is refused.
 * 3. Commands are recorded in any order, but reach the driver after those that they wait for.  So
 *    what an update continues from is settled then.
 */

#include "gpu_av/abi/gpu_av_inputs.h"
#include "vk_gpu_av_recording.h"

/** As in gpu_av_inputs.h.  It is only ever that of one place. */
struct vk_gpu_av_history {
   struct vk_gpu_av_object object;
   struct gpu_av_memory memory;
};

/** A build or a copy into a structure.  The recording holds all that it points to. */
struct vk_gpu_av_filling {
   struct vk_gpu_av_resource *target;
   VkAccelerationStructureTypeKHR level;
   /** How many secondaries are executed before it. */
   uint32_t calls_before;

   /* The rest is zero for a copy, and for a build that is not checked. */

   /** What an update starts from. */
   struct vk_gpu_av_resource *source;
   uint64_t primitives;
   /** NULL if it cannot be updated, or is an update in place. */
   struct vk_gpu_av_history *history;
   struct gpu_av_build *shadow;
};

/** Call before the structure is used, with the device's lock.  Its buffer may be bound late. */
void vk_gpu_av_place_structure(struct vk_gpu_av_device *av, VkAccelerationStructureKHR handle);

/** For a structure with a place, when it dies.  Needs the device's lock. */
void vk_gpu_av_leave_place(struct vk_gpu_av_resource *structure);

/**
 * Returns the recording's new filling, until it gets another, or NULL without memory.  The level
 * may be the generic one.
 */
struct vk_gpu_av_filling *vk_gpu_av_add_filling(VkCommandBuffer handle,
                                                VkAccelerationStructureKHR target,
                                                VkAccelerationStructureTypeKHR level);

/** Call before an execution starts, with the queue lock. */
void vk_gpu_av_fill_structures(struct vk_gpu_av_recording *recording);

void vk_gpu_av_structures_finish(struct vk_gpu_av_device *av);

/* vk_gpu_av_structure_table.c.  The device's lock must be held. */

/** A table is replaced when it is half full.  Executions hold the one that they were given. */
struct vk_gpu_av_structure_table {
   struct vk_gpu_av_object object;
   struct gpu_av_memory memory;
   uint32_t shift, used;
   /** A copy of the entries' first fields, since the device's memory is slow to read. */
   struct vk_gpu_av_table_key {
      uint64_t address;
      uint32_t rule;
   } keys[];
};

/** Sets the rule that a reference to the address breaks. */
void vk_gpu_av_set_reference_rule(struct vk_gpu_av_device *av, uint64_t address,
                                  enum gpu_av_rule rule);

/** Moves the entry's users to the array. */
void vk_gpu_av_take_users(struct vk_gpu_av_device *av, uint64_t address,
                          uint32_t users[GPU_AV_STRUCTURE_USERS]);

#endif
