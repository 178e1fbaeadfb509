/* SPDX-License-Identifier: MIT */

/* Follows the descriptor heaps that are bound, and the descriptors that are made for them. */

#include "vk_gpu_av_opaque.h"

static struct vk_gpu_av_made
describe(const VkResourceDescriptorInfoEXT *info, const VkHostAddressRangeEXT *bytes)
{
   struct vk_gpu_av_made made = { bytes->address, bytes->size, info->type };
   const uint32_t flags = vk_gpu_av_type_flags(info->type);

   if ((flags & GPU_AV_DESC_TEXELS) && info->data.pTexelBuffer) {
      made.range = info->data.pTexelBuffer->addressRange;
      made.format = info->data.pTexelBuffer->format;
   } else if ((flags & GPU_AV_DESC_BUFFERS) && info->data.pAddressRange) {
      made.range = *info->data.pAddressRange;
   } else if ((flags & GPU_AV_DESC_IMAGES) && info->data.pImage) {
      made.object = vk_gpu_av_base(info->data.pImage->pView->image);
   }
   return made;
}

VKAPI_ATTR VkResult VKAPI_CALL
vk_gpu_av_checks_WriteResourceDescriptorsEXT(VkDevice device, uint32_t count,
                                             const VkResourceDescriptorInfoEXT *infos,
                                             const VkHostAddressRangeEXT *descriptors)
{
   VK_GPU_AV_FROM(device);
   const VkResult result = av->next->WriteResourceDescriptorsEXT(device, count, infos, descriptors);

   for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++) {
      const struct vk_gpu_av_made made = describe(&infos[i], &descriptors[i]);
      vk_gpu_av_add_opaque(av, &made);
   }
   return result;
}

/* Either may be NULL. */
static void
bind_heap(struct vk_gpu_av_command_buffer *cmd, enum gpu_av_heap_type type,
          const VkBindHeapInfoEXT *info)
{
   if (!cmd || !info)
      return;

   const uint64_t reserved = info->reservedRangeSize ? info->reservedRangeOffset : 0;
   cmd->state.heaps[type] = (struct gpu_av_bound_heap){
      .address = info->heapRange.address,
      .size = MIN2(info->heapRange.size, UINT32_MAX),
      .reserved_start = MIN2(reserved, UINT32_MAX),
      .reserved_end = MIN2(reserved + info->reservedRangeSize, UINT32_MAX),
   };
   cmd->state.heaps_shadow = 0;
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_CmdBindResourceHeapEXT(VkCommandBuffer handle, const VkBindHeapInfoEXT *info)
{
   VK_GPU_AV_FROM(handle);
   bind_heap(vk_gpu_av_get(av, handle), GPU_AV_RESOURCE_HEAP, info);
   av->next->CmdBindResourceHeapEXT(handle, info);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_CmdBindSamplerHeapEXT(VkCommandBuffer handle, const VkBindHeapInfoEXT *info)
{
   VK_GPU_AV_FROM(handle);
   bind_heap(vk_gpu_av_get(av, handle), GPU_AV_SAMPLER_HEAP, info);
   av->next->CmdBindSamplerHeapEXT(handle, info);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_CmdPushDataEXT(VkCommandBuffer handle, const VkPushDataInfoEXT *info)
{
   VK_GPU_AV_FROM(handle);
   vk_gpu_av_note_pushed(handle, info->offset, info->data.size);
   av->next->CmdPushDataEXT(handle, info);
}

void
vk_gpu_av_inherit_heaps(struct vk_gpu_av_command_buffer *cmd,
                        const VkCommandBufferInheritanceInfo *info)
{
   const VkCommandBufferInheritanceDescriptorHeapInfoEXT *heaps =
      vk_find_struct_const(info->pNext, COMMAND_BUFFER_INHERITANCE_DESCRIPTOR_HEAP_INFO_EXT);
   if (heaps) {
      bind_heap(cmd, GPU_AV_RESOURCE_HEAP, heaps->pResourceHeapBindInfo);
      bind_heap(cmd, GPU_AV_SAMPLER_HEAP, heaps->pSamplerHeapBindInfo);
   }
}

uint64_t
vk_gpu_av_bound_heaps(struct vk_gpu_av_command_buffer *cmd)
{
   struct vk_gpu_av_device *av = cmd->object.device;
   if (cmd->state.heaps_shadow)
      return cmd->state.heaps_shadow;

   struct gpu_av_heaps heaps = { .table = av->opaque.table.address, .is_known = true };
   void *shadow =
      vk_gpu_av_recording_alloc(cmd->recording, sizeof(heaps), &cmd->state.heaps_shadow);
   if (!shadow) {
      vk_gpu_av_out_of_memory(av, VK_OBJECT_TYPE_COMMAND_BUFFER);
      return av->fallback.unchecked_set;
   }

   memcpy(heaps.bound, cmd->state.heaps, sizeof(heaps.bound));
   memcpy(shadow, &heaps, sizeof(heaps));
   return cmd->state.heaps_shadow;
}
