/* SPDX-License-Identifier: MIT */

#include "vk_gpu_av_vertex_input.h"

#include "vk_buffer.h"
#include "vk_format.h"
#include "vk_gpu_av_commands.h"
#include "vk_util.h"

static void
add_attribute(struct vk_gpu_av_vertex_format *format, uint32_t location, uint32_t binding,
              VkFormat type, uint32_t offset)
{
   format->locations |= BITFIELD_BIT(location);
   format->attributes[location].binding = binding;
   format->attributes[location].end = offset + vk_format_get_blocksize(type);
}

static void
add_binding(struct vk_gpu_av_vertex_format *format, uint32_t binding, VkVertexInputRate rate,
            uint32_t divisor)
{
   format->per_instance |= (uint32_t)(rate == VK_VERTEX_INPUT_RATE_INSTANCE) << binding;
   format->divisors[binding] = divisor;
}

void
vk_gpu_av_pipeline_vertex_input_init(struct vk_gpu_av_pipeline_vertex_input *input,
                                     const VkGraphicsPipelineCreateInfo *info)
{
   *input = (struct vk_gpu_av_pipeline_vertex_input){ .present = true };

   for (uint32_t i = 0; info->pDynamicState && i < info->pDynamicState->dynamicStateCount; i++) {
      input->dynamic |= info->pDynamicState->pDynamicStates[i] == VK_DYNAMIC_STATE_VERTEX_INPUT_EXT;
      input->dynamic_strides |=
         info->pDynamicState->pDynamicStates[i] == VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE;
   }

   const VkPipelineVertexInputStateCreateInfo *state = info->pVertexInputState;
   if (input->dynamic || !state)
      return;

   for (uint32_t i = 0; i < state->vertexAttributeDescriptionCount; i++) {
      const VkVertexInputAttributeDescription *attribute = &state->pVertexAttributeDescriptions[i];
      add_attribute(&input->format, attribute->location, attribute->binding, attribute->format,
                    attribute->offset);
   }

   for (uint32_t i = 0; i < state->vertexBindingDescriptionCount; i++) {
      const VkVertexInputBindingDescription *binding = &state->pVertexBindingDescriptions[i];
      add_binding(&input->format, binding->binding, binding->inputRate, 1);
      input->strides[binding->binding] = binding->stride;
   }

   const VkPipelineVertexInputDivisorStateCreateInfo *divisors =
      vk_find_struct_const(state->pNext, PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO);
   for (uint32_t i = 0; divisors && i < divisors->vertexBindingDivisorCount; i++)
      input->format.divisors[divisors->pVertexBindingDivisors[i].binding] =
         divisors->pVertexBindingDivisors[i].divisor;
}

void
vk_gpu_av_vertex_input_bind_pipeline(struct vk_gpu_av_vertex_input *input,
                                     const struct vk_gpu_av_pipeline_vertex_input *pipeline)
{
   if (pipeline->dynamic)
      return;

   input->format = pipeline->format;
   if (!pipeline->dynamic_strides)
      memcpy(input->strides, pipeline->strides, sizeof(input->strides));
}

static uint32_t
count_elements(uint64_t size, uint32_t end, uint32_t stride)
{
   if (size < end)
      return 0;
   return stride && size != UINT64_MAX ? MIN2((size - end) / stride + 1, UINT32_MAX) : UINT32_MAX;
}

static bool
limit_instances(struct gpu_av_record *record, uint32_t elements, uint32_t divisor)
{
   for (unsigned i = 0; i < GPU_AV_INSTANCE_LIMITS; i++) {
      struct gpu_av_instance_limit *limit = &record->instance_limits[i];
      if (limit->elements == UINT32_MAX || limit->divisor == divisor) {
         *limit = (struct gpu_av_instance_limit){ MIN2(limit->elements, elements), divisor };
         return true;
      }
   }
   return false;
}

void
vk_gpu_av_vertex_limits(struct vk_gpu_av_device *av, const struct vk_gpu_av_vertex_input *input,
                        uint32_t locations, struct gpu_av_record *record)
{
   const struct vk_gpu_av_vertex_format *format = &input->format;

   u_foreach_bit(location, locations & format->locations) {
      const uint32_t binding = format->attributes[location].binding;
      const uint32_t elements = count_elements(
         input->sizes[binding], format->attributes[location].end, input->strides[binding]);

      if (!(format->per_instance & BITFIELD_BIT(binding))) {
         record->vertex_limit = MIN2(record->vertex_limit, elements);
      } else if (!limit_instances(record, elements,
                                  format->divisors[binding] ? format->divisors[binding]
                                                            : UINT32_MAX)) {
         gpu_av_report_notice(av->session,
                              "vertex-bounds checks only the first %u instance divisors of a draw",
                              GPU_AV_INSTANCE_LIMITS);
      }
   }
}

static struct vk_gpu_av_vertex_input *
get_input(struct vk_gpu_av_device *av, VkCommandBuffer handle)
{
   struct vk_gpu_av_command_buffer *cmd = vk_gpu_av_get(av, handle);
   return cmd ? &cmd->state.vertex_input : NULL;
}

static void
bind_buffers(struct vk_gpu_av_vertex_input *input, uint32_t first, uint32_t count,
             const VkBuffer *buffers, const VkDeviceSize *offsets, const VkDeviceSize *sizes,
             const VkDeviceSize *strides)
{
   for (uint32_t i = 0; input && i < count; i++) {
      VK_FROM_HANDLE(vk_buffer, buffer, buffers[i]);
      const uint64_t rest = buffer ? buffer->size - MIN2(offsets[i], buffer->size) : UINT64_MAX;

      input->sizes[first + i] = buffer && sizes ? MIN2(rest, sizes[i]) : rest;
      if (strides)
         input->strides[first + i] = strides[i];
   }
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_CmdBindVertexBuffers(VkCommandBuffer handle, uint32_t first, uint32_t count,
                                      const VkBuffer *buffers, const VkDeviceSize *offsets)
{
   VK_GPU_AV_FROM(handle);
   bind_buffers(get_input(av, handle), first, count, buffers, offsets, NULL, NULL);
   av->next->CmdBindVertexBuffers(handle, first, count, buffers, offsets);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_CmdBindVertexBuffers2(VkCommandBuffer handle, uint32_t first, uint32_t count,
                                       const VkBuffer *buffers, const VkDeviceSize *offsets,
                                       const VkDeviceSize *sizes, const VkDeviceSize *strides)
{
   VK_GPU_AV_FROM(handle);
   bind_buffers(get_input(av, handle), first, count, buffers, offsets, sizes, strides);
   av->next->CmdBindVertexBuffers2(handle, first, count, buffers, offsets, sizes, strides);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_CmdBindVertexBuffers3KHR(VkCommandBuffer handle, uint32_t first, uint32_t count,
                                          const VkBindVertexBuffer3InfoKHR *infos)
{
   VK_GPU_AV_FROM(handle);
   struct vk_gpu_av_vertex_input *input = get_input(av, handle);

   for (uint32_t i = 0; input && i < count; i++) {
      input->sizes[first + i] =
         infos[i].addressRange.address ? infos[i].addressRange.size : UINT64_MAX;
      if (infos[i].setStride)
         input->strides[first + i] = infos[i].addressRange.stride;
   }
   av->next->CmdBindVertexBuffers3KHR(handle, first, count, infos);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_CmdSetVertexInputEXT(VkCommandBuffer handle, uint32_t binding_count,
                                      const VkVertexInputBindingDescription2EXT *bindings,
                                      uint32_t attribute_count,
                                      const VkVertexInputAttributeDescription2EXT *attributes)
{
   VK_GPU_AV_FROM(handle);
   struct vk_gpu_av_vertex_input *input = get_input(av, handle);

   if (input) {
      input->format.locations = input->format.per_instance = 0;
      for (uint32_t i = 0; i < attribute_count; i++)
         add_attribute(&input->format, attributes[i].location, attributes[i].binding,
                       attributes[i].format, attributes[i].offset);
      for (uint32_t i = 0; i < binding_count; i++) {
         add_binding(&input->format, bindings[i].binding, bindings[i].inputRate,
                     bindings[i].divisor);
         input->strides[bindings[i].binding] = bindings[i].stride;
      }
   }
   av->next->CmdSetVertexInputEXT(handle, binding_count, bindings, attribute_count, attributes);
}
