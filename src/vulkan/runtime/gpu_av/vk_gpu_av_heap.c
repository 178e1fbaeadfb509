/* SPDX-License-Identifier: MIT */

/* Small allocations are rounded up to a power of two, cut from shared blocks and
 * kept for reuse.  A large one has a block of its own, and some of those are kept too.
 */

#include "vk_gpu_av_heap.h"

#include "util/u_math.h"
#include "vk_device.h"
#include "vk_physical_device.h"

#define BLOCK_SIZE    (2u << 20)
#define MAX_ALIGNMENT 4096

/* So that a steady program asks the kernel for nothing, and a burst is not kept for good. */
#define MAX_SPARE_SIZE (64u << 20)

struct block {
   struct list_head link;
   VkBuffer buffer;
   VkDeviceMemory memory;
   struct gpu_av_memory whole;
};

/* The host reads results, which is slow unless the memory is cached. */
static uint32_t
choose_memory_type(struct vk_device *device, uint32_t allowed)
{
   VkPhysicalDeviceMemoryProperties2 properties = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2
   };
   device->physical->dispatch_table.GetPhysicalDeviceMemoryProperties2(
      vk_physical_device_to_handle(device->physical), &properties);

   const VkMemoryPropertyFlags required =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
   uint32_t choice = UINT32_MAX;

   u_foreach_bit(i, allowed) {
      const VkMemoryPropertyFlags flags = properties.memoryProperties.memoryTypes[i].propertyFlags;
      if ((flags & required) == required && (flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT))
         return i;
      if ((flags & required) == required)
         choice = MIN2(choice, i);
   }
   return choice;
}

static void
destroy_block(struct vk_device *device, struct block *block)
{
   device->dispatch_table.DestroyBuffer(vk_device_to_handle(device), block->buffer, NULL);
   device->dispatch_table.FreeMemory(vk_device_to_handle(device), block->memory, NULL);
   list_del(&block->link);
   free(block);
}

static bool
back_block(const struct vk_gpu_av_heap *heap, struct block *block, uint64_t size, void **map)
{
   struct vk_device *device = heap->device;
   const struct vk_device_dispatch_table *next = &device->dispatch_table;
   VkDevice handle = vk_device_to_handle(device);

   const VkBufferCreateInfo buffer_info = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = size,
      .usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
               VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT,
   };
   if (next->CreateBuffer(handle, &buffer_info, NULL, &block->buffer) != VK_SUCCESS)
      return false;

   VkMemoryRequirements requirements;
   next->GetBufferMemoryRequirements(handle, block->buffer, &requirements);

   const VkMemoryAllocateFlagsInfo flags = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
      .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT | heap->flags,
   };
   const VkMemoryAllocateInfo memory_info = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
      .pNext = &flags,
      .allocationSize = requirements.size,
      .memoryTypeIndex = choose_memory_type(device, requirements.memoryTypeBits),
   };

   return memory_info.memoryTypeIndex != UINT32_MAX &&
          next->AllocateMemory(handle, &memory_info, NULL, &block->memory) == VK_SUCCESS &&
          next->BindBufferMemory(handle, block->buffer, block->memory, 0) == VK_SUCCESS &&
          next->MapMemory(handle, block->memory, 0, VK_WHOLE_SIZE, 0, map) == VK_SUCCESS;
}

static bool
alloc_block(struct vk_gpu_av_heap *heap, uint64_t size, struct gpu_av_memory *memory)
{
   struct block *block = calloc(1, sizeof(*block));
   if (!block)
      return false;

   list_addtail(&block->link, &heap->blocks);

   void *map;
   if (!back_block(heap, block, size, &map)) {
      destroy_block(heap->device, block);
      return false;
   }

   /* A driver may accept in commands only those addresses that it has been asked for. */
   const VkBufferDeviceAddressInfo info = { .sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                            .buffer = block->buffer };
   const VkDeviceAddress address =
      heap->device->dispatch_table.GetBufferDeviceAddress(vk_device_to_handle(heap->device), &info);

   *memory = block->whole = (struct gpu_av_memory){ map, address, size, block };
   return true;
}

static bool
alloc_small(struct vk_gpu_av_heap *heap, unsigned order, struct gpu_av_memory *memory)
{
   if (heap->unused[order].size) {
      *memory = util_dynarray_pop(&heap->unused[order], struct gpu_av_memory);
      return true;
   }

   const uint64_t size = BITFIELD64_BIT(order);
   uint64_t padding = -heap->rest.address % MIN2(size, MAX_ALIGNMENT);

   if (padding + size > heap->rest.size) {
      if (!alloc_block(heap, BLOCK_SIZE, &heap->rest))
         return false;
      padding = -heap->rest.address % MIN2(size, MAX_ALIGNMENT);
   }

   *memory = (struct gpu_av_memory){ (char *)heap->rest.map + padding, heap->rest.address + padding,
                                     size, heap->rest.owner };
   heap->rest.map = (char *)memory->map + size;
   heap->rest.address = memory->address + size;
   heap->rest.size -= padding + size;
   return true;
}

static bool
alloc_large(struct vk_gpu_av_heap *heap, uint64_t size, struct gpu_av_memory *memory)
{
   list_for_each_entry(struct block, block, &heap->spares, link) {
      if (block->whole.size == size) {
         list_move_to(&block->link, &heap->blocks);
         heap->spare_size -= size;
         *memory = block->whole;
         return true;
      }
   }
   return alloc_block(heap, size, memory);
}

/* The blocks that have waited longest make room. */
static void
free_large(struct vk_gpu_av_heap *heap, struct block *block)
{
   list_move_to(&block->link, &heap->spares);
   heap->spare_size += block->whole.size;

   list_for_each_entry_safe_rev(struct block, oldest, &heap->spares, link)
   {
      if (heap->spare_size <= MAX_SPARE_SIZE)
         break;
      heap->spare_size -= oldest->whole.size;
      destroy_block(heap->device, oldest);
   }
}

static bool
heap_alloc(struct gpu_av_allocator *allocator, uint64_t size, struct gpu_av_memory *memory)
{
   struct vk_gpu_av_heap *heap = container_of(allocator, struct vk_gpu_av_heap, allocator);
   const unsigned order = MAX2(util_logbase2_ceil64(size), VK_GPU_AV_HEAP_MIN_ORDER);

   simple_mtx_lock(&heap->lock);
   const bool done = order > VK_GPU_AV_HEAP_MAX_ORDER ? alloc_large(heap, size, memory)
                                                      : alloc_small(heap, order, memory);
   simple_mtx_unlock(&heap->lock);
   return done;
}

static void
heap_free(struct gpu_av_allocator *allocator, struct gpu_av_memory *memory)
{
   struct vk_gpu_av_heap *heap = container_of(allocator, struct vk_gpu_av_heap, allocator);
   if (!memory->map)
      return;

   const unsigned order = util_logbase2_ceil64(memory->size);

   simple_mtx_lock(&heap->lock);
   if (order > VK_GPU_AV_HEAP_MAX_ORDER) {
      free_large(heap, memory->owner);
   } else {
      /* Without memory to list it, it stays unused until the device is destroyed. */
      struct gpu_av_memory *entry =
         util_dynarray_grow(&heap->unused[order], struct gpu_av_memory, 1);
      if (entry)
         *entry = *memory;
   }
   simple_mtx_unlock(&heap->lock);

   *memory = (struct gpu_av_memory){ 0 };
}

VkBuffer
vk_gpu_av_heap_buffer(const struct gpu_av_memory *memory)
{
   return ((const struct block *)memory->owner)->buffer;
}

void
vk_gpu_av_heap_init(struct vk_gpu_av_heap *heap, struct vk_device *device,
                    VkMemoryAllocateFlags flags)
{
   *heap = (struct vk_gpu_av_heap){ .allocator = { heap_alloc, heap_free },
                                    .device = device,
                                    .flags = flags };
   simple_mtx_init(&heap->lock, mtx_plain);
   list_inithead(&heap->blocks);
   list_inithead(&heap->spares);
}

void
vk_gpu_av_heap_finish(struct vk_gpu_av_heap *heap)
{
   list_splice(&heap->spares, &heap->blocks);
   list_for_each_entry_safe(struct block, block, &heap->blocks, link)
      destroy_block(heap->device, block);
   for (unsigned i = 0; i < ARRAY_SIZE(heap->unused); i++)
      util_dynarray_fini(&heap->unused[i]);
   simple_mtx_destroy(&heap->lock);
}
