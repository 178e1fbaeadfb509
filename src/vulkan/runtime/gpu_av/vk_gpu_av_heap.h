/* SPDX-License-Identifier: MIT */

#ifndef VK_GPU_AV_HEAP_H
#define VK_GPU_AV_HEAP_H

#include "gpu_av/abi/gpu_av_memory.h"
#include "util/list.h"
#include "util/simple_mtx.h"
#include "util/u_dynarray.h"
#include "vulkan/vulkan_core.h"

struct vk_device;

#define VK_GPU_AV_HEAP_MIN_ORDER 6
#define VK_GPU_AV_HEAP_MAX_ORDER 18

/** Hands out hidden memory, from ordinary host-visible buffers. */
struct vk_gpu_av_heap {
   struct gpu_av_allocator allocator;
   struct vk_device *device;
   VkMemoryAllocateFlags flags;

   simple_mtx_t lock;
   struct list_head blocks;
   /** The blocks of large allocations that have been freed, newest first, and their bytes. */
   struct list_head spares;
   uint64_t spare_size;
   /** What is left of the block that small allocations are cut from. */
   struct gpu_av_memory rest;
   /** Of struct gpu_av_memory, for each power of two. */
   struct util_dynarray unused[VK_GPU_AV_HEAP_MAX_ORDER + 1];
};

void vk_gpu_av_heap_init(struct vk_gpu_av_heap *heap, struct vk_device *device,
                         VkMemoryAllocateFlags flags);

/** Frees everything, even what is still allocated. */
void vk_gpu_av_heap_finish(struct vk_gpu_av_heap *heap);

/** The buffer that some of the heap's memory is part of. */
VkBuffer vk_gpu_av_heap_buffer(const struct gpu_av_memory *memory);

static inline bool
vk_gpu_av_heap_alloc(struct vk_gpu_av_heap *heap, uint64_t size, struct gpu_av_memory *memory)
{
   return heap->allocator.alloc(&heap->allocator, size, memory);
}

static inline void
vk_gpu_av_heap_free(struct vk_gpu_av_heap *heap, struct gpu_av_memory *memory)
{
   heap->allocator.free(&heap->allocator, memory);
}

#endif
