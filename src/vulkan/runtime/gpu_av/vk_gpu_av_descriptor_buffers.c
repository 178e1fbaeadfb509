/* SPDX-License-Identifier: MIT */

/* Finds the sets in descriptor buffers. */

#include "vk_gpu_av_opaque.h"
#include "vk_physical_device.h"

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_GetDescriptorEXT(VkDevice device, const VkDescriptorGetInfoEXT *info, size_t size,
                                  void *descriptor)
{
   VK_GPU_AV_FROM(device);
   av->next->GetDescriptorEXT(device, info, size, descriptor);

   struct vk_gpu_av_made made = { descriptor, size, info->type };
   const uint32_t flags = vk_gpu_av_type_flags(info->type);
   const VkDescriptorAddressInfoEXT *buffer = info->data.pUniformBuffer;
   const VkDescriptorImageInfo *image = info->data.pSampledImage;

   if ((flags & GPU_AV_DESC_BUFFERS) && buffer) {
      made.range = (VkDeviceAddressRangeKHR){ buffer->address, buffer->range };
      made.format = flags & GPU_AV_DESC_TEXELS ? buffer->format : VK_FORMAT_UNDEFINED;
   } else if ((flags & GPU_AV_DESC_IMAGES) && image) {
      made.object = vk_gpu_av_base(image->imageView);
      made.sampler = flags & GPU_AV_DESC_SAMPLER ? vk_gpu_av_base(image->sampler) : NULL;
   }
   vk_gpu_av_add_opaque(av, &made);
}

/* A sampler's first words may be anything, and an acceleration structure may have too few. */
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
   case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT:
      return sizes->inputAttachmentDescriptorSize;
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

/* A mutable descriptor is as large as the largest type in its list. */
uint32_t
vk_gpu_av_opaque_stride(const struct vk_gpu_av_device *av,
                        const VkDescriptorSetLayoutCreateInfo *info, uint32_t i)
{
   const VkMutableDescriptorTypeCreateInfoEXT *lists =
      vk_find_struct_const(info->pNext, MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT);
   const VkDescriptorType type = info->pBindings[i].descriptorType;
   if (type != VK_DESCRIPTOR_TYPE_MUTABLE_EXT || !lists ||
       i >= lists->mutableDescriptorTypeListCount)
      return descriptor_size(av->vk, type);

   const VkMutableDescriptorTypeListEXT *list = &lists->pMutableDescriptorTypeLists[i];
   size_t largest = 0;
   for (uint32_t j = 0; j < list->descriptorTypeCount; j++) {
      const size_t size = descriptor_size(av->vk, list->pDescriptorTypes[j]);
      if (!size)
         return 0;
      largest = MAX2(largest, size);
   }
   return largest;
}

uint32_t
vk_gpu_av_opaque_place(const struct vk_gpu_av_device *av, VkDescriptorSetLayout layout,
                       const struct vk_gpu_av_binding *binding)
{
   const size_t size = binding->immutable_samplers ? 0 : binding->opaque_stride;
   if (!av->opaque.entries || !size)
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

   struct gpu_av_opaque_set opaque = VK_GPU_AV_UNKNOWN_OPAQUE_SET;
   opaque.table = recording->object.device->opaque.table.address;
   opaque.address = set->range.address;
   opaque.size = MIN2(set->range.size, UINT32_MAX);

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
   const uint64_t rest = vk_gpu_av_rest_of_buffer(av, address);
   return (VkDeviceAddressRangeKHR){ address, rest == VK_WHOLE_SIZE ? 0 : rest };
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

   if (cmd && av->opaque.entries) {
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
