/* SPDX-License-Identifier: MIT */

/* Tells uninit-local which push constants and fragment inputs nothing has written. */

#include "vk_command_buffer.h"
#include "vk_gpu_av_commands.h"

/* Returns NULL if it is not known which stage comes before the fragment shader. */
static const struct gpu_av_site_table *
find_producer(const struct vk_gpu_av_device *av, const struct vk_gpu_av_shaders *shaders)
{
   const struct gpu_av_site_table *tables[MESA_SHADER_KERNEL] = { 0 };

   /* A stage that the filter leaves out is in no list. */
   if (av->options.filter)
      return NULL;

   for (uint32_t i = 0; i < shaders->program_count; i++) {
      util_dynarray_foreach(&shaders->programs[i]->stages, struct vk_gpu_av_stage, stage) {
         if (!stage->table)
            return NULL;
         tables[gpu_av_shader_id(stage->shader)->stage] = stage->table;
      }
   }

   return tables[MESA_SHADER_MESH]        ? tables[MESA_SHADER_MESH]
          : tables[MESA_SHADER_GEOMETRY]  ? tables[MESA_SHADER_GEOMETRY]
          : tables[MESA_SHADER_TESS_EVAL] ? tables[MESA_SHADER_TESS_EVAL]
                                          : tables[MESA_SHADER_VERTEX];
}

void
vk_gpu_av_note_unset(const struct vk_gpu_av_command_buffer *cmd,
                     const struct vk_gpu_av_shaders *shaders, struct gpu_av_record *record)
{
   const struct gpu_av_site_table *producer = find_producer(cmd->object.device, shaders);

   record->unset_push_constants = ~cmd->state.pushed_words;
   for (unsigned i = 0; producer && i < GPU_AV_VARYING_WORDS; i++)
      record->unset_inputs[i] = ~producer->outputs[i];
}

void
vk_gpu_av_note_pushed(VkCommandBuffer handle, uint32_t offset, uint32_t size)
{
   VK_GPU_AV_FROM(handle);
   struct vk_gpu_av_command_buffer *cmd = vk_gpu_av_recording_into(av, handle);
   const uint32_t first = MIN2(offset / 4, 64), end = MIN2(first + size / 4, 64);

   if (cmd)
      cmd->state.pushed_words |= BITFIELD64_RANGE(first, end - first);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_CmdPushConstants(VkCommandBuffer handle, VkPipelineLayout layout,
                                  VkShaderStageFlags stages, uint32_t offset, uint32_t size,
                                  const void *values)
{
   VK_GPU_AV_FROM(handle);
   vk_gpu_av_note_pushed(handle, offset, size);
   av->next->CmdPushConstants(handle, layout, stages, offset, size, values);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_CmdPushConstants2(VkCommandBuffer handle, const VkPushConstantsInfo *info)
{
   VK_GPU_AV_FROM(handle);
   vk_gpu_av_note_pushed(handle, info->offset, info->size);
   av->next->CmdPushConstants2(handle, info);
}
