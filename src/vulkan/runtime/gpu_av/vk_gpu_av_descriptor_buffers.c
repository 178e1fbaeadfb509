/* SPDX-License-Identifier: MIT */

#include "vk_gpu_av_descriptor_buffers.h"

#include "vk_physical_device.h"

#define KNOWN_HASHES_SIZE (BITFIELD_BIT(GPU_AV_OPAQUE_HASH_BITS) / 8)

/* A replayed descriptor may have been made by another process. */
bool
vk_gpu_av_descriptor_buffers_init(struct vk_gpu_av_device *av)
{
   const struct vk_features *features = &av->vk->enabled_features;
   if (!features->descriptorBuffer || features->descriptorBufferCaptureReplay || !av->addresses ||
       !gpu_av_check_enabled(&av->options, GPU_AV_DESCRIPTOR_INVALID))
      return true;

   if (!vk_gpu_av_heap_alloc(&av->heap, KNOWN_HASHES_SIZE, &av->known_hashes))
      return false;
   memset(av->known_hashes.map, 0, KNOWN_HASHES_SIZE);
   return true;
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_GetDescriptorEXT(VkDevice device, const VkDescriptorGetInfoEXT *info, size_t size,
                                  void *descriptor)
{
   VK_GPU_AV_FROM(device);
   av->next->GetDescriptorEXT(device, info, size, descriptor);
   if (!av->known_hashes.map || size < GPU_AV_OPAQUE_UNIT)
      return;

   uint32_t words[GPU_AV_OPAQUE_WORDS], hash = 0;
   memcpy(words, descriptor, sizeof(words));
   for (unsigned i = 0; i < GPU_AV_OPAQUE_WORDS; i++)
      hash = (hash ^ hash >> GPU_AV_OPAQUE_SHIFT ^ words[i]) * GPU_AV_OPAQUE_MULTIPLIER;
   hash >>= 32 - GPU_AV_OPAQUE_HASH_BITS;

   BITSET_WORD *known = av->known_hashes.map;
   simple_mtx_lock(&av->lock);
   BITSET_SET(known, hash);
   simple_mtx_unlock(&av->lock);
}

/* A sampler's first words may be anything, and a mutable descriptor's size depends on its list. */
static size_t
descriptor_size(const struct vk_device *device, VkDescriptorType type)
{
   const struct vk_properties *sizes = &device->physical->properties;
   const bool robust = device->enabled_features.robustBufferAccess;

   switch (type) {
   case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
      return sizes->combinedImageSamplerDescriptorSingleArray
                ? sizes->combinedImageSamplerDescriptorSize
                : 0;
   case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
      return sizes->sampledImageDescriptorSize;
   case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
      return sizes->storageImageDescriptorSize;
   case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
      return robust ? sizes->robustUniformTexelBufferDescriptorSize
                    : sizes->uniformTexelBufferDescriptorSize;
   case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
      return robust ? sizes->robustStorageTexelBufferDescriptorSize
                    : sizes->storageTexelBufferDescriptorSize;
   case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
      return robust ? sizes->robustUniformBufferDescriptorSize : sizes->uniformBufferDescriptorSize;
   case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
      return robust ? sizes->robustStorageBufferDescriptorSize : sizes->storageBufferDescriptorSize;
   default:
      return 0;
   }
}

uint32_t
vk_gpu_av_opaque_place(const struct vk_gpu_av_device *av, VkDescriptorSetLayout layout,
                       const struct vk_gpu_av_binding *binding)
{
   const size_t size = binding->immutable_samplers ? 0 : descriptor_size(av->vk, binding->type);
   if (!av->known_hashes.map || !size)
      return 0;

   VkDeviceSize offset;
   av->next->GetDescriptorSetLayoutBindingOffsetEXT(vk_device_to_handle(av->vk), layout,
                                                    binding->number, &offset);
   const uint64_t stride = size / GPU_AV_OPAQUE_UNIT;
   const uint64_t place = offset / GPU_AV_OPAQUE_UNIT << GPU_AV_OPAQUE_STRIDE_BITS | stride;
   const bool fits = (offset | size) % GPU_AV_OPAQUE_UNIT == 0 &&
                     stride < BITFIELD_BIT(GPU_AV_OPAQUE_STRIDE_BITS) &&
                     offset + size * binding->count <=
                        BITFIELD_BIT(32 - GPU_AV_OPAQUE_STRIDE_BITS) * GPU_AV_OPAQUE_UNIT;
   return fits ? place : 0;
}

uint64_t
vk_gpu_av_opaque_set(struct vk_gpu_av_recording *recording, struct vk_gpu_av_bound *bound,
                     uint32_t index, const struct vk_gpu_av_set_layout *layout)
{
   struct vk_gpu_av_buffered_set *set = &bound->buffered_sets[index];
   if (!set->range.size || layout->is_pushed)
      return layout->memory.address;
   if (set->layout == layout)
      return set->shadow;

   const struct gpu_av_opaque_set opaque = { recording->object.device->known_hashes.address,
                                             set->range.address,
                                             MIN2(set->range.size, UINT32_MAX) };
   struct gpu_av_set *shadow =
      vk_gpu_av_recording_alloc(recording, sizeof(*shadow) + sizeof(opaque), &set->shadow);
   if (!shadow) {
      vk_gpu_av_out_of_memory(recording->object.device, VK_OBJECT_TYPE_COMMAND_BUFFER);
      return layout->memory.address;
   }

   *shadow = (struct gpu_av_set){ layout->shadow_bindings, layout->shadow_binding_count };
   memcpy(shadow->descriptors, &opaque, sizeof(opaque));
   set->layout = layout;
   return set->shadow;
}

/* From the address to the end of its buffer.  The size is 0 if no buffer is there. */
static VkDeviceAddressRangeKHR
rest_of_buffer(struct vk_gpu_av_device *av, uint64_t address)
{
   struct gpu_av_nearest_range buffer;
   simple_mtx_lock(&av->lock);
   const bool found = gpu_av_address_map_nearest(av->addresses, address, &buffer) &&
                      !buffer.removed && address - buffer.start < buffer.size;
   simple_mtx_unlock(&av->lock);
   return (VkDeviceAddressRangeKHR){ address, found ? buffer.start + buffer.size - address : 0 };
}

/* Sets keep their buffer's index and their offset, and are found again in the new buffers. */
static void
locate_sets(struct vk_gpu_av_command_buffer *cmd, struct vk_gpu_av_bound *bound, uint32_t first,
            uint32_t count)
{
   for (uint32_t i = first; i < MIN2(first + count, GPU_AV_MAX_SETS); i++) {
      struct vk_gpu_av_buffered_set *set = &bound->buffered_sets[i];
      const VkDeviceAddressRangeKHR *buffer =
         set->buffer - 1 < ARRAY_SIZE(cmd->state.descriptor_buffers)
            ? &cmd->state.descriptor_buffers[set->buffer - 1]
            : NULL;

      set->layout = NULL;
      set->range = (VkDeviceAddressRangeKHR){ 0 };
      if (buffer && set->offset < buffer->size)
         set->range =
            (VkDeviceAddressRangeKHR){ buffer->address + set->offset, buffer->size - set->offset };
   }
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_CmdBindDescriptorBuffersEXT(VkCommandBuffer handle, uint32_t count,
                                             const VkDescriptorBufferBindingInfoEXT *infos)
{
   VK_GPU_AV_FROM(handle);
   struct vk_gpu_av_command_buffer *cmd = vk_gpu_av_recording_into(av, handle);

   if (cmd && av->known_hashes.map) {
      for (uint32_t i = 0; i < MIN2(count, ARRAY_SIZE(cmd->state.descriptor_buffers)); i++)
         cmd->state.descriptor_buffers[i] = rest_of_buffer(av, infos[i].address);
      for (unsigned point = 0; point < VK_GPU_AV_BIND_POINTS; point++)
         locate_sets(cmd, &cmd->state.bound[point], 0, GPU_AV_MAX_SETS);
   }
   av->next->CmdBindDescriptorBuffersEXT(handle, count, infos);
}

static void
set_offsets(VkCommandBuffer handle, VkShaderStageFlags stages, uint32_t first, uint32_t count,
            const uint32_t *buffers, const VkDeviceSize *offsets)
{
   VK_GPU_AV_FROM(handle);
   struct vk_gpu_av_command_buffer *cmd = vk_gpu_av_recording_into(av, handle);

   for (unsigned point = 0; point < VK_GPU_AV_BIND_POINTS; point++) {
      struct vk_gpu_av_bound *bound = vk_gpu_av_bound_for(cmd, stages, point);
      for (uint32_t i = 0; bound && i < count && first + i < GPU_AV_MAX_SETS; i++) {
         bound->buffered_sets[first + i] =
            (struct vk_gpu_av_buffered_set){ .buffer = buffers[i] + 1, .offset = offsets[i] };
         locate_sets(cmd, bound, first + i, 1);
      }
   }
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_CmdSetDescriptorBufferOffsetsEXT(VkCommandBuffer handle,
                                                  VkPipelineBindPoint bind_point,
                                                  VkPipelineLayout layout, uint32_t first,
                                                  uint32_t count, const uint32_t *buffers,
                                                  const VkDeviceSize *offsets)
{
   VK_GPU_AV_FROM(handle);
   set_offsets(handle, vk_gpu_av_stages_of(bind_point), first, count, buffers, offsets);
   av->next->CmdSetDescriptorBufferOffsetsEXT(handle, bind_point, layout, first, count, buffers,
                                              offsets);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_CmdSetDescriptorBufferOffsets2EXT(VkCommandBuffer handle,
                                                   const VkSetDescriptorBufferOffsetsInfoEXT *info)
{
   VK_GPU_AV_FROM(handle);
   set_offsets(handle, info->stageFlags, info->firstSet, info->setCount, info->pBufferIndices,
               info->pOffsets);
   av->next->CmdSetDescriptorBufferOffsets2EXT(handle, info);
}
