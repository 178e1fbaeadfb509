/* SPDX-License-Identifier: MIT */

#ifndef VK_GPU_AV_DEVICE_H
#define VK_GPU_AV_DEVICE_H

/* The state of a device, and what all tracked objects have in common.
 *
 * The rules:
 *
 * 1. A wrapper never fails for our sake.  An object for which there was no
 *    memory has no state, and whatever involves it goes unchecked.
 * 2. State is reference-counted and outlives its Vulkan object, so that a report
 *    can name what was destroyed.
 * 3. Locks are taken in this order: a queue's, queue_lock, lock, the heap's.  None is
 *    held during the application's callbacks.
 */

#include "gpu_av/output/gpu_av_profiler.h"
#include "gpu_av/output/gpu_av_session.h"
#include "gpu_av/results/gpu_av_address_map.h"
#include "gpu_av/results/gpu_av_result_buffer.h"
#include "util/simple_mtx.h"
#include "vk_device.h"
#include "vk_gpu_av.h"
#include "vk_gpu_av_entrypoints.h"
#include "vk_gpu_av_heap.h"
#include "vk_gpu_av_heat.h"

/** How many types of object have a name in reports. */
#define VK_GPU_AV_KINDS 10

/** A compute shader of our own.  vk_gpu_av_meta.h makes and runs it. */
struct vk_gpu_av_meta {
   struct gpu_av_site_table *table;
   VkPipelineLayout layout;
   VkPipeline pipeline;
};

struct vk_gpu_av_device {
   struct vk_device *vk;
   const struct vk_gpu_av_driver *driver;
   /** The driver's entry points, and those that the application gets. */
   const struct vk_device_dispatch_table *next;
   struct vk_device_dispatch_table wrappers;

   /** The process's, less what this device cannot do. */
   struct gpu_av_options options;
   /** What the session lists as active: the process's, less what the driver cannot do. */
   struct gpu_av_options listed_options;
   struct gpu_av_session *session;
   enum gpu_av_detail time_detail;
   struct vk_gpu_av_heap heap;
   /** Uncached memory, for the faults, prints and markers that the host reads at any time. */
   struct vk_gpu_av_heap results;
   /** Where in an object's private data its state is. */
   uint32_t private_slot;
   /** How many objects of each of those types there have been. */
   uint32_t created[VK_GPU_AV_KINDS];

   /** Guards names, resources, descriptor sets and addresses. */
   simple_mtx_t lock;
   /** NULL if the application has no device addresses. */
   struct gpu_av_address_map *addresses;
   /** Whether a buffer did not fit there. */
   bool lacks_addresses;

   /** The table of gpu_av_opaque.h and the host's copy.  Without those, nothing is judged by it. */
   struct {
      struct gpu_av_memory table;
      struct vk_gpu_av_opaque_entry *entries;
   } opaque;
   /** Where tables are kept for pipelines without a cache.  NULL if the driver always compiles. */
   struct vk_pipeline_cache *cache;

   /** Guards the queues and all result buffers, and is held while results are reported. */
   mtx_t queue_lock;
   /** Of struct vk_gpu_av_queue */
   struct list_head queues;
   /** How many submissions have not been reported. */
   uint32_t pending;
   /** How many frames have been presented, and how many of those reported. */
   uint32_t frame, frames_finished;
   /** Whether a submission has ended a frame. */
   bool marks_frames;
   struct vk_gpu_av_heat heat;
   struct list_head result_buffers;
   /** What messengers are yet to be told.  The count may be read without the lock. */
   struct list_head messages;
   uint32_t message_count;

   /** What checks indirect arguments and inputs, and follows transfers.  Each may be unused. */
   struct vk_gpu_av_meta indirect, inputs, transfer;
   /** A bit for each enum gpu_av_input_kind that is checked, and each family that can dispatch. */
   uint32_t input_kinds, compute_families;

   /** For vk_gpu_av_structures.h.  Under the lock. */
   struct {
      /** NULL before the first structure, and for good once there was no memory for it. */
      struct vk_gpu_av_structure_table *table;
      bool has_no_table;
      /** The places whose memory is unknown, by address, and the top-level ones by serial. */
      struct hash_table_u64 *loose, *by_serial;
      uint32_t serials, users;
   } structures;

   /** For vk_gpu_av_contents.h. */
   struct {
      struct gpu_av_memory page_table, draw_indices;
      /** The maps of the page table's nodes, by their entries. */
      struct hash_table_u64 *nodes;
      /** Of struct vk_gpu_av_cells, for the resources that are alive. */
      struct list_head cells;
      /** Under the queue lock. */
      uint32_t next_serial;
      bool has_unseen_writes;
   } contents;

   /** What shaders are given where there is nothing better. */
   struct {
      struct gpu_av_memory memory;
      struct gpu_av_backlog backlog;
      uint64_t record, unbound_set, unchecked_set, timer_table, timer;
      /** 0 unless a check needs a struct gpu_av_order. */
      uint64_t order;
   } fallback;
};

struct vk_gpu_av_object {
   uint32_t references;
   VkObjectType type;
   uint64_t handle;
   char *name;
   /** As in struct gpu_av_object. */
   uint32_t number;
   struct vk_gpu_av_device *device;
   /** Releases what the object holds, but not the object.  May be NULL. */
   void (*finish)(struct vk_gpu_av_object *object);
};

/** Names what the program has done, if the check that misses it is on. */
static inline void
vk_gpu_av_report_gap(struct vk_gpu_av_device *av, enum gpu_av_check check, enum gpu_av_gap gap)
{
   if (gpu_av_check_enabled(&av->options, check))
      gpu_av_report_gaps(av->session, BITFIELD_BIT(gap));
}

/** From now on nothing is called unwritten, since something may write unseen. */
static inline void
vk_gpu_av_miss_writes(struct vk_gpu_av_device *av)
{
   p_atomic_set(&av->contents.has_unseen_writes, true);
   vk_gpu_av_report_gap(av, GPU_AV_UNINIT_MEMORY, GPU_AV_GAP_UNSEEN_WRITES);
}

/** Takes any dispatchable or non-dispatchable handle of a device's object. */
#define vk_gpu_av_base(handle) ((struct vk_object_base *)(uintptr_t)(handle))

/** Declares av, the state of the device that a device, queue or command buffer belongs to. */
#define VK_GPU_AV_FROM(handle) struct vk_gpu_av_device *av = vk_gpu_av_base(handle)->device->gpu_av

/* A wrapper is named vk_gpu_av_<entry point>, or vk_gpu_av_checks_<entry point> if only checks
 * need it, or vk_gpu_av_contents_<entry point> if only those of vk_gpu_av_contents.h do.  A later
 * kind replaces an earlier one while it is needed.
 */

/**
 * Defines the wrappers of a vkCreate and vkDestroy pair, for checks.  They call
 * created_<create>(av, info, handle) and destroying(av, base), with base NULL
 * for a null handle.
 */
#define VK_GPU_AV_DEFINE_LIFETIME(create, destroy, Info, Handle, destroying)                       \
   VK_GPU_AV_DEFINE_CREATE(create, Info, Handle)                                                   \
   VK_GPU_AV_DEFINE_DESTROY(vk_gpu_av_checks, destroy, Handle, destroying)

#define VK_GPU_AV_DEFINE_CREATE(create, Info, Handle)                                              \
   VKAPI_ATTR VkResult VKAPI_CALL vk_gpu_av_checks_##create(                                       \
      VkDevice device, const Info *info, const VkAllocationCallbacks *allocator,                   \
      __typeof__(Handle) *handle)                                                                  \
   {                                                                                               \
      VK_GPU_AV_FROM(device);                                                                      \
      const VkResult result = av->next->create(device, info, allocator, handle);                   \
      if (result == VK_SUCCESS)                                                                    \
         created_##create(av, info, *handle);                                                      \
      else if (result == VK_ERROR_DEVICE_LOST)                                                     \
         vk_gpu_av_after_wait(av, result, NULL);                                                   \
      return result;                                                                               \
   }

#define VK_GPU_AV_DEFINE_DESTROY(prefix, destroy, Handle, destroying)                              \
   VKAPI_ATTR void VKAPI_CALL prefix##_##destroy(VkDevice device, Handle handle,                   \
                                                 const VkAllocationCallbacks *allocator)           \
   {                                                                                               \
      VK_GPU_AV_FROM(device);                                                                      \
      destroying(av, vk_gpu_av_base(handle));                                                      \
      av->next->destroy(device, handle, allocator);                                                \
   }

/** Zeroed state that starts with a struct vk_gpu_av_object, with one reference.  Warns if it fails.
 */
void *vk_gpu_av_object_create(struct vk_gpu_av_device *av, size_t size, VkObjectType type,
                              void (*finish)(struct vk_gpu_av_object *object));

/** Both take NULL. */
void *vk_gpu_av_ref(void *state);
void vk_gpu_av_unref(void *state);

/** Gives the state, which may be NULL, and its reference to a Vulkan object. */
void vk_gpu_av_attach(void *state, struct vk_object_base *base);

/** Returns NULL if base is NULL or has no state. */
void *vk_gpu_av_state(const struct vk_gpu_av_device *av, struct vk_object_base *base);

/** The same, but takes the state and its reference away from the Vulkan object. */
void *vk_gpu_av_detach(const struct vk_gpu_av_device *av, struct vk_object_base *base);

static inline void
vk_gpu_av_release(const struct vk_gpu_av_device *av, struct vk_object_base *base)
{
   vk_gpu_av_unref(vk_gpu_av_detach(av, base));
}

#define vk_gpu_av_get(av, handle) vk_gpu_av_state(av, vk_gpu_av_base(handle))

/** For a report.  The name is copied to mem_ctx.  The device's lock must be held. */
struct gpu_av_object vk_gpu_av_describe(const struct vk_gpu_av_object *object, void *mem_ctx);

void vk_gpu_av_out_of_memory(struct vk_gpu_av_device *av, VkObjectType type);

/**
 * Reports on every submission that has finished, or on all if the result is a lost device,
 * and calls the messengers.  idle is the queue's state if the call has waited for a queue,
 * av if for the device, or else NULL.  No lock may be held.  Returns the result.
 */
VkResult vk_gpu_av_after_wait(struct vk_gpu_av_device *av, VkResult result, const void *idle);

/**
 * Call it before a descriptor or an address comes to stand for something else, so that a
 * fault names what was there when it happened.  No lock may be held.
 */
void vk_gpu_av_explain_faults(struct vk_gpu_av_device *av);

#endif
