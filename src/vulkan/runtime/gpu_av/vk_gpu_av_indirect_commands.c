/* SPDX-License-Identifier: MIT */

/* Puts every form of indirect command in the same terms, and passes on what the
 * check makes of it.  Also follows the index buffer, which only that check needs.
 */

#include "vk_buffer.h"
#include "vk_gpu_av_indirect.h"
#include "vk_util.h"

/* Empty for a null buffer. */
static VkDeviceAddressRangeKHR
rest_of(VkBuffer handle, VkDeviceSize offset)
{
   VK_FROM_HANDLE(vk_buffer, buffer, handle);
   if (!buffer || offset > buffer->size)
      return (VkDeviceAddressRangeKHR){ 0 };
   return (VkDeviceAddressRangeKHR){ buffer->device_address + offset, buffer->size - offset };
}

static struct vk_gpu_av_arguments
in_buffer(enum vk_gpu_av_argument_type type, VkBuffer buffer, VkDeviceSize offset, uint32_t draws,
          uint32_t stride)
{
   const VkDeviceAddressRangeKHR rest = rest_of(buffer, offset);
   return (struct vk_gpu_av_arguments){
      .type = type,
      .buffer = buffer,
      .offset = offset,
      .range = { rest.address, rest.size, stride },
      .draws = draws,
   };
}

/* The range is cut to the buffer that it starts in. */
static struct vk_gpu_av_arguments
in_range(struct vk_gpu_av_device *av, enum vk_gpu_av_argument_type type,
         VkStridedDeviceAddressRangeKHR range, VkAddressCommandFlagsKHR flags, uint32_t draws)
{
   if (av->indirect.pipeline && draws)
      range.size = MIN2(range.size, vk_gpu_av_rest_of_buffer(av, range.address));
   return (
      struct vk_gpu_av_arguments){ .type = type, .range = range, .flags = flags, .draws = draws };
}

#define DEFINE_DRAW(name, type)                                                                    \
   VKAPI_ATTR void VKAPI_CALL vk_gpu_av_##name(VkCommandBuffer handle, VkBuffer buffer,            \
                                               VkDeviceSize offset, uint32_t draws,                \
                                               uint32_t stride)                                    \
   {                                                                                               \
      VK_GPU_AV_FROM(handle);                                                                      \
      struct vk_gpu_av_arguments args = in_buffer(type, buffer, offset, draws, stride);            \
      vk_gpu_av_prepare_indirect(handle, "vk" #name, &args);                                       \
      av->next->name(handle, args.buffer, args.offset, args.draws, args.range.stride);             \
   }

#define DEFINE_DRAW_COUNT(name, type)                                                              \
   VKAPI_ATTR void VKAPI_CALL vk_gpu_av_##name(                                                    \
      VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset, VkBuffer count_buffer,         \
      VkDeviceSize count_offset, uint32_t draws, uint32_t stride)                                  \
   {                                                                                               \
      VK_GPU_AV_FROM(handle);                                                                      \
      struct vk_gpu_av_arguments args = in_buffer(type, buffer, offset, draws, stride);            \
      args.has_count = true;                                                                       \
      args.count = rest_of(count_buffer, count_offset);                                            \
      vk_gpu_av_prepare_indirect(handle, "vk" #name, &args);                                       \
      av->next->name(handle, args.buffer, args.offset, count_buffer, count_offset, args.draws,     \
                     args.range.stride);                                                           \
   }

#define DEFINE_DRAW_2(name, type)                                                                  \
   VKAPI_ATTR void VKAPI_CALL vk_gpu_av_##name(VkCommandBuffer handle,                             \
                                               const VkDrawIndirect2InfoKHR *info)                 \
   {                                                                                               \
      VK_GPU_AV_FROM(handle);                                                                      \
      struct vk_gpu_av_arguments args =                                                            \
         in_range(av, type, info->addressRange, info->addressFlags, info->drawCount);              \
      vk_gpu_av_prepare_indirect(handle, "vk" #name, &args);                                       \
                                                                                                   \
      VkDrawIndirect2InfoKHR checked = *info;                                                      \
      checked.addressRange = args.range;                                                           \
      checked.addressFlags = args.flags;                                                           \
      checked.drawCount = args.draws;                                                              \
      av->next->name(handle, &checked);                                                            \
   }

#define DEFINE_DRAW_COUNT_2(name, type)                                                            \
   VKAPI_ATTR void VKAPI_CALL vk_gpu_av_##name(VkCommandBuffer handle,                             \
                                               const VkDrawIndirectCount2InfoKHR *info)            \
   {                                                                                               \
      VK_GPU_AV_FROM(handle);                                                                      \
      struct vk_gpu_av_arguments args =                                                            \
         in_range(av, type, info->addressRange, info->addressFlags, info->maxDrawCount);           \
      args.has_count = true;                                                                       \
      args.count = info->countAddressRange;                                                        \
      vk_gpu_av_prepare_indirect(handle, "vk" #name, &args);                                       \
                                                                                                   \
      VkDrawIndirectCount2InfoKHR checked = *info;                                                 \
      checked.addressRange = args.range;                                                           \
      checked.addressFlags = args.flags;                                                           \
      checked.maxDrawCount = args.draws;                                                           \
      av->next->name(handle, &checked);                                                            \
   }

/* The name, the form of the parameters, and the type of the arguments. */
#define DRAWS(DRAW)                                                                                \
   DRAW(CmdDrawIndirect, DEFINE_DRAW, VK_GPU_AV_DRAW)                                              \
   DRAW(CmdDrawIndirectCount, DEFINE_DRAW_COUNT, VK_GPU_AV_DRAW)                                   \
   DRAW(CmdDrawIndirect2KHR, DEFINE_DRAW_2, VK_GPU_AV_DRAW)                                        \
   DRAW(CmdDrawIndirectCount2KHR, DEFINE_DRAW_COUNT_2, VK_GPU_AV_DRAW)                             \
   DRAW(CmdDrawIndexedIndirect, DEFINE_DRAW, VK_GPU_AV_DRAW_INDEXED)                               \
   DRAW(CmdDrawIndexedIndirectCount, DEFINE_DRAW_COUNT, VK_GPU_AV_DRAW_INDEXED)                    \
   DRAW(CmdDrawIndexedIndirect2KHR, DEFINE_DRAW_2, VK_GPU_AV_DRAW_INDEXED)                         \
   DRAW(CmdDrawIndexedIndirectCount2KHR, DEFINE_DRAW_COUNT_2, VK_GPU_AV_DRAW_INDEXED)              \
   DRAW(CmdDrawMeshTasksIndirectEXT, DEFINE_DRAW, VK_GPU_AV_DRAW_MESH)                             \
   DRAW(CmdDrawMeshTasksIndirectCountEXT, DEFINE_DRAW_COUNT, VK_GPU_AV_DRAW_MESH)                  \
   DRAW(CmdDrawMeshTasksIndirect2EXT, DEFINE_DRAW_2, VK_GPU_AV_DRAW_MESH)                          \
   DRAW(CmdDrawMeshTasksIndirectCount2EXT, DEFINE_DRAW_COUNT_2, VK_GPU_AV_DRAW_MESH)

#define DEFINE(name, form, type) form(name, type)
DRAWS(DEFINE)

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_CmdDispatchIndirect(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset)
{
   VK_GPU_AV_FROM(handle);
   struct vk_gpu_av_arguments args = in_buffer(VK_GPU_AV_DISPATCH, buffer, offset, 1, 0);
   vk_gpu_av_prepare_indirect(handle, "vkCmdDispatchIndirect", &args);
   av->next->CmdDispatchIndirect(handle, args.buffer, args.offset);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_CmdDispatchIndirect2KHR(VkCommandBuffer handle, const VkDispatchIndirect2InfoKHR *info)
{
   VK_GPU_AV_FROM(handle);
   const VkStridedDeviceAddressRangeKHR range = { info->addressRange.address,
                                                  info->addressRange.size, 0 };
   struct vk_gpu_av_arguments args = in_range(av, VK_GPU_AV_DISPATCH, range, info->addressFlags, 1);
   vk_gpu_av_prepare_indirect(handle, "vkCmdDispatchIndirect2KHR", &args);

   VkDispatchIndirect2InfoKHR checked = *info;
   checked.addressRange = (VkDeviceAddressRangeKHR){ args.range.address, args.range.size };
   checked.addressFlags = args.flags;
   av->next->CmdDispatchIndirect2KHR(handle, &checked);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_CmdDrawIndirectByteCountEXT(VkCommandBuffer handle, uint32_t instances,
                                      uint32_t first_instance, VkBuffer buffer, VkDeviceSize offset,
                                      uint32_t counter_offset, uint32_t stride)
{
   VK_GPU_AV_FROM(handle);
   struct vk_gpu_av_arguments args = in_buffer(VK_GPU_AV_DRAW_BYTE_COUNT, buffer, offset, 1, 0);
   vk_gpu_av_prepare_indirect(handle, "vkCmdDrawIndirectByteCountEXT", &args);
   if (args.draws)
      av->next->CmdDrawIndirectByteCountEXT(handle, instances, first_instance, buffer, offset,
                                            counter_offset, stride);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_CmdDrawIndirectByteCount2EXT(VkCommandBuffer handle, uint32_t instances,
                                       uint32_t first_instance,
                                       const VkBindTransformFeedbackBuffer2InfoEXT *counter,
                                       uint32_t counter_offset, uint32_t stride)
{
   VK_GPU_AV_FROM(handle);
   const VkStridedDeviceAddressRangeKHR range = { counter->addressRange.address, VK_WHOLE_SIZE, 0 };
   struct vk_gpu_av_arguments args = in_range(av, VK_GPU_AV_DRAW_BYTE_COUNT, range, 0, 1);
   vk_gpu_av_prepare_indirect(handle, "vkCmdDrawIndirectByteCount2EXT", &args);
   if (args.draws)
      av->next->CmdDrawIndirectByteCount2EXT(handle, instances, first_instance, counter,
                                             counter_offset, stride);
}

static VkDeviceAddress
prepare_trace(VkCommandBuffer handle, const char *name, enum vk_gpu_av_argument_type type,
              VkDeviceAddress address)
{
   VK_GPU_AV_FROM(handle);
   struct vk_gpu_av_arguments args =
      in_range(av, type, (VkStridedDeviceAddressRangeKHR){ address, VK_WHOLE_SIZE, 0 }, 0, 1);
   vk_gpu_av_prepare_indirect(handle, name, &args);
   return args.range.address;
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_CmdTraceRaysIndirectKHR(VkCommandBuffer handle,
                                  const VkStridedDeviceAddressRegionKHR *raygen,
                                  const VkStridedDeviceAddressRegionKHR *miss,
                                  const VkStridedDeviceAddressRegionKHR *hit,
                                  const VkStridedDeviceAddressRegionKHR *callable,
                                  VkDeviceAddress address)
{
   VK_GPU_AV_FROM(handle);
   address = prepare_trace(handle, "vkCmdTraceRaysIndirectKHR", VK_GPU_AV_TRACE, address);
   av->next->CmdTraceRaysIndirectKHR(handle, raygen, miss, hit, callable, address);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_CmdTraceRaysIndirect2KHR(VkCommandBuffer handle, VkDeviceAddress address)
{
   VK_GPU_AV_FROM(handle);
   address =
      prepare_trace(handle, "vkCmdTraceRaysIndirect2KHR", VK_GPU_AV_TRACE_WITH_TABLES, address);
   av->next->CmdTraceRaysIndirect2KHR(handle, address);
}

static void
bind_indices(VkCommandBuffer handle, bool null, VkDeviceSize size, VkIndexType type)
{
   VK_GPU_AV_FROM(handle);
   struct vk_gpu_av_command_buffer *cmd = vk_gpu_av_get(av, handle);
   if (cmd) {
      cmd->state.index_buffer = (struct vk_gpu_av_index_buffer){
         .bound = true,
         .null = null,
         .count = null ? 0 : size / MAX2(vk_index_type_to_bytes(type), 1),
      };
   }
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_CmdBindIndexBuffer(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset,
                             VkIndexType type)
{
   VK_GPU_AV_FROM(handle);
   bind_indices(handle, !buffer, rest_of(buffer, offset).size, type);
   av->next->CmdBindIndexBuffer(handle, buffer, offset, type);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_CmdBindIndexBuffer2(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset,
                              VkDeviceSize size, VkIndexType type)
{
   VK_GPU_AV_FROM(handle);
   bind_indices(handle, !buffer, MIN2(rest_of(buffer, offset).size, size), type);
   av->next->CmdBindIndexBuffer2(handle, buffer, offset, size, type);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_CmdBindIndexBuffer3KHR(VkCommandBuffer handle, const VkBindIndexBuffer3InfoKHR *info)
{
   VK_GPU_AV_FROM(handle);
   bind_indices(handle, !info->addressRange.address, info->addressRange.size, info->indexType);
   av->next->CmdBindIndexBuffer3KHR(handle, info);
}
