/* SPDX-License-Identifier: MIT */

/* Command buffers: their recordings, labels, secondaries and bound shaders. */

#include "vk_command_buffer.h"
#include "vk_command_pool.h"
#include "vk_gpu_av_contents.h"
#include "vk_gpu_av_opaque.h"
#include "vk_util.h"

static void
free_command_buffer(struct vk_gpu_av_device *av, struct vk_object_base *base)
{
   struct vk_gpu_av_command_buffer *cmd = vk_gpu_av_detach(av, base);
   if (cmd) {
      vk_gpu_av_unref(cmd->recording);
      vk_gpu_av_unref(cmd);
   }
}

VKAPI_ATTR VkResult VKAPI_CALL
vk_gpu_av_AllocateCommandBuffers(VkDevice device, const VkCommandBufferAllocateInfo *info,
                                 VkCommandBuffer *handles)
{
   VK_GPU_AV_FROM(device);
   const VkResult result = av->next->AllocateCommandBuffers(device, info, handles);

   for (uint32_t i = 0; result == VK_SUCCESS && i < info->commandBufferCount; i++) {
      vk_gpu_av_attach(vk_gpu_av_object_create(av, sizeof(struct vk_gpu_av_command_buffer),
                                               VK_OBJECT_TYPE_COMMAND_BUFFER, NULL),
                       vk_gpu_av_base(handles[i]));
   }
   return result;
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_FreeCommandBuffers(VkDevice device, VkCommandPool pool, uint32_t count,
                             const VkCommandBuffer *handles)
{
   VK_GPU_AV_FROM(device);
   for (uint32_t i = 0; i < count; i++)
      free_command_buffer(av, vk_gpu_av_base(handles[i]));
   av->next->FreeCommandBuffers(device, pool, count, handles);
}

static void
destroying_pool(struct vk_gpu_av_device *av, struct vk_object_base *base)
{
   if (base) {
      list_for_each_entry(struct vk_command_buffer, command_buffer,
                          &container_of(base, struct vk_command_pool, base)->command_buffers,
                          pool_link)
         free_command_buffer(av, &command_buffer->base);
   }
}

VK_GPU_AV_DEFINE_DESTROY(vk_gpu_av, DestroyCommandPool, VkCommandPool, destroying_pool)

VKAPI_ATTR VkResult VKAPI_CALL
vk_gpu_av_BeginCommandBuffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
   VK_GPU_AV_FROM(handle);
   struct vk_gpu_av_command_buffer *cmd = vk_gpu_av_get(av, handle);

   if (cmd) {
      cmd->recording = vk_gpu_av_recording_begin(&cmd->object, cmd->recording);
      memset(&cmd->state, 0, sizeof(cmd->state));
   }
   if (cmd && cmd->recording)
      cmd->recording->is_simultaneous = info->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
   if (vk_command_buffer_from_handle(handle)->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY &&
       info->pInheritanceInfo)
      vk_gpu_av_inherit_heaps(cmd, info->pInheritanceInfo);
   return av->next->BeginCommandBuffer(handle, info);
}

VKAPI_ATTR VkResult VKAPI_CALL
vk_gpu_av_EndCommandBuffer(VkCommandBuffer handle)
{
   VK_GPU_AV_FROM(handle);
   struct vk_gpu_av_command_buffer *cmd = vk_gpu_av_recording_into(av, handle);
   if (cmd)
      vk_gpu_av_recording_end(cmd->recording);
   return av->next->EndCommandBuffer(handle);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_CmdExecuteCommands(VkCommandBuffer handle, uint32_t count,
                             const VkCommandBuffer *secondaries)
{
   VK_GPU_AV_FROM(handle);
   struct vk_gpu_av_command_buffer *cmd = vk_gpu_av_recording_into(av, handle);

   for (uint32_t i = 0; cmd && i < count; i++) {
      const struct vk_gpu_av_command_buffer *secondary =
         vk_gpu_av_recording_into(av, secondaries[i]);
      if (!secondary || !vk_gpu_av_recording_hold(cmd->recording, secondary->recording))
         continue;

      struct vk_gpu_av_call *call =
         util_dynarray_grow(&cmd->recording->calls, struct vk_gpu_av_call, 1);
      if (call)
         *call = (struct vk_gpu_av_call){ secondary->recording, cmd->recording->label,
                                          cmd->recording->actions_end };
      else
         vk_gpu_av_out_of_memory(av, VK_OBJECT_TYPE_COMMAND_BUFFER);
   }
   /* They may have barriers. */
   vk_gpu_av_order_all(cmd);
   av->next->CmdExecuteCommands(handle, count, secondaries);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_CmdBeginDebugUtilsLabelEXT(VkCommandBuffer handle, const VkDebugUtilsLabelEXT *label)
{
   VK_GPU_AV_FROM(handle);
   struct vk_gpu_av_command_buffer *cmd = vk_gpu_av_recording_into(av, handle);
   if (cmd)
      vk_gpu_av_begin_label(cmd->recording, label->pLabelName);
   av->next->CmdBeginDebugUtilsLabelEXT(handle, label);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_CmdEndDebugUtilsLabelEXT(VkCommandBuffer handle)
{
   VK_GPU_AV_FROM(handle);
   struct vk_gpu_av_command_buffer *cmd = vk_gpu_av_recording_into(av, handle);
   if (cmd)
      vk_gpu_av_end_label(cmd->recording);
   av->next->CmdEndDebugUtilsLabelEXT(handle);
}

static void
bind_program(struct vk_gpu_av_command_buffer *cmd, struct vk_gpu_av_bound *bound, unsigned index,
             struct vk_object_base *base, bool is_pipeline)
{
   struct vk_gpu_av_program *program = vk_gpu_av_state(cmd->object.device, base);

   /* A pipeline replaces all shader objects, and one shader object the pipeline. */
   if (bound->is_pipeline != is_pipeline) {
      memset(bound->programs, 0, sizeof(bound->programs));
      bound->unknown_programs = 0;
      bound->is_pipeline = is_pipeline;
   } else if (program && bound->programs[index] == program) {
      return;
   }

   bound->programs[index] = vk_gpu_av_recording_hold(cmd->recording, program);
   bound->unknown_programs &= ~BITFIELD_BIT(index);
   bound->unknown_programs |= (uint32_t)(base && !bound->programs[index]) << index;
   bound->shaders = NULL;
   bound->saved_sets = NULL;
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_CmdBindPipeline(VkCommandBuffer handle, VkPipelineBindPoint bind_point,
                          VkPipeline pipeline)
{
   VK_GPU_AV_FROM(handle);
   struct vk_gpu_av_command_buffer *cmd = vk_gpu_av_recording_into(av, handle);
   struct vk_gpu_av_bound *bound = vk_gpu_av_bound(cmd, bind_point);

   if (bound) {
      bind_program(cmd, bound, 0, vk_gpu_av_base(pipeline), true);
      if (bound->programs[0] && bound->programs[0]->vertex_input.present)
         vk_gpu_av_vertex_input_bind_pipeline(&cmd->state.vertex_input,
                                              &bound->programs[0]->vertex_input);
   }
   av->next->CmdBindPipeline(handle, bind_point, pipeline);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_CmdBindShadersEXT(VkCommandBuffer handle, uint32_t count,
                            const VkShaderStageFlagBits *stages, const VkShaderEXT *shaders)
{
   VK_GPU_AV_FROM(handle);
   struct vk_gpu_av_command_buffer *cmd = vk_gpu_av_recording_into(av, handle);

   for (uint32_t i = 0; cmd && i < count; i++) {
      const VkPipelineBindPoint bind_point = stages[i] == VK_SHADER_STAGE_COMPUTE_BIT
                                                ? VK_PIPELINE_BIND_POINT_COMPUTE
                                                : VK_PIPELINE_BIND_POINT_GRAPHICS;
      bind_program(cmd, vk_gpu_av_bound(cmd, bind_point), vk_to_mesa_shader_stage(stages[i]),
                   shaders ? vk_gpu_av_base(shaders[i]) : NULL, false);
   }
   av->next->CmdBindShadersEXT(handle, count, stages, shaders);
}
