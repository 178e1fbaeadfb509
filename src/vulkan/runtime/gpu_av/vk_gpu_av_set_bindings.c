/* SPDX-License-Identifier: MIT */

/* Binds and pushes descriptor sets.  A bound set is shared with its handle, never
 * copied.  A pushed one is copied only when a command has seen it and it changes.
 */

#include "vk_command_buffer.h"
#include "vk_gpu_av_commands.h"
#include "vk_util.h"

static const VkPipelineBindPoint bind_points[VK_GPU_AV_BIND_POINTS] = {
   VK_PIPELINE_BIND_POINT_GRAPHICS,
   VK_PIPELINE_BIND_POINT_COMPUTE,
   VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR,
};

VkShaderStageFlags
vk_gpu_av_stages_of(VkPipelineBindPoint bind_point)
{
   for (unsigned i = 0; i < VK_GPU_AV_BIND_POINTS; i++) {
      if (bind_points[i] == bind_point)
         return vk_shader_stages_from_bind_point(bind_point);
   }
   return 0;
}

struct vk_gpu_av_bound *
vk_gpu_av_bound_for(struct vk_gpu_av_command_buffer *cmd, VkShaderStageFlags stages, unsigned i)
{
   return stages & vk_gpu_av_stages_of(bind_points[i]) ? vk_gpu_av_bound(cmd, bind_points[i])
                                                       : NULL;
}

static void
bind_set(struct vk_gpu_av_command_buffer *cmd, struct vk_gpu_av_bound *bound, uint32_t index,
         struct vk_gpu_av_set *set)
{
   if (!set || bound->sets[index] != set) {
      bound->sets[index] = vk_gpu_av_recording_hold(cmd->recording, set);
      bound->saved_sets = NULL;
   }
   bound->bound_sets |= BITFIELD_BIT(index);
   bound->pushed_sets &= ~BITFIELD_BIT(index);
}

/* Bounds need none, since a dynamic offset moves a range and keeps its size.  Cells do.
 * Returns their address, or 0.
 */
static uint64_t
copy_dynamic_offsets(struct vk_gpu_av_command_buffer *cmd, uint32_t count, const uint32_t *offsets)
{
   if (!cmd || !count || !gpu_av_tracks_contents(&cmd->object.device->options))
      return 0;

   uint64_t address;
   void *copy = vk_gpu_av_recording_alloc(cmd->recording, count * sizeof(*offsets), &address);
   if (!copy) {
      vk_gpu_av_out_of_memory(cmd->object.device, VK_OBJECT_TYPE_COMMAND_BUFFER);
      return 0;
   }
   memcpy(copy, offsets, count * sizeof(*offsets));
   return address;
}

static void
bind_sets(VkCommandBuffer handle, VkShaderStageFlags stages, uint32_t first, uint32_t count,
          const VkDescriptorSet *sets, uint32_t offset_count, const uint32_t *offsets)
{
   VK_GPU_AV_FROM(handle);
   struct vk_gpu_av_command_buffer *cmd = vk_gpu_av_recording_into(av, handle);

   const uint64_t copied = copy_dynamic_offsets(cmd, offset_count, offsets);

   for (unsigned point = 0; point < VK_GPU_AV_BIND_POINTS; point++) {
      struct vk_gpu_av_bound *bound = vk_gpu_av_bound_for(cmd, stages, point);
      uint32_t taken = 0;

      /* Drivers leave a set bound when they are given a null handle for it. */
      for (uint32_t i = 0; bound && i < count && first + i < GPU_AV_MAX_SETS; i++) {
         if (!sets[i])
            continue;

         struct vk_gpu_av_set *set = vk_gpu_av_get(av, sets[i]);
         const uint64_t address = copied + taken * sizeof(*offsets);
         taken += set ? set->layout->dynamic_count : 0;
         bind_set(cmd, bound, first + i, set);
         bound->dynamic_offsets[first + i] = copied && taken <= offset_count ? address : 0;
      }
   }
}

/* With dynamicPipelineLayout, the layout may be given by its create info. */
static struct vk_gpu_av_set_layout *
find_set_layout(struct vk_gpu_av_device *av, VkPipelineLayout handle, const void *next,
                uint32_t index)
{
   const struct vk_gpu_av_pipeline_layout *layout = vk_gpu_av_get(av, handle);
   if (handle)
      return layout ? layout->sets[index] : NULL;

   const VkPipelineLayoutCreateInfo *info = vk_find_struct_const(next, PIPELINE_LAYOUT_CREATE_INFO);
   return info ? vk_gpu_av_get(av, info->pSetLayouts[index]) : NULL;
}

/* A pushed set that may be written, with what was pushed before.  NULL if it goes unchecked. */
static struct vk_gpu_av_set *
writable_set(struct vk_gpu_av_command_buffer *cmd, struct vk_gpu_av_bound *bound, uint32_t index,
             struct vk_gpu_av_set_layout *layout)
{
   const uint32_t bit = BITFIELD_BIT(index);
   const struct vk_gpu_av_set *old = bound->sets[index];
   const bool continues =
      layout && (bound->pushed_sets & bit) && (!old || old->layout->hash == layout->hash);

   /* Once a push is lost, later ones build on descriptors that are unknown. */
   if (continues && (!old || (bound->fresh_sets & bit)))
      return bound->sets[index];

   struct vk_gpu_av_set *set = vk_gpu_av_set_create(layout, 0);
   if (set && continues) {
      simple_mtx_lock(&cmd->object.device->lock);
      vk_gpu_av_set_copy_all(set, old);
      simple_mtx_unlock(&cmd->object.device->lock);
   }

   bind_set(cmd, bound, index, set);
   bound->pushed_sets |= bit;
   bound->fresh_sets |= bit;
   vk_gpu_av_unref(set);
   return bound->sets[index];
}

/* What to push: the writes, or else the template's data. */
struct push {
   VkPipelineLayout layout;
   const void *next;
   uint32_t set;

   const VkWriteDescriptorSet *writes;
   uint32_t write_count;
   const struct vk_gpu_av_template *template;
   const void *data;
};

static void
push(VkCommandBuffer handle, VkShaderStageFlags stages, const struct push *push)
{
   VK_GPU_AV_FROM(handle);
   struct vk_gpu_av_command_buffer *cmd = vk_gpu_av_recording_into(av, handle);
   if (push->set >= GPU_AV_MAX_SETS)
      return;

   struct vk_gpu_av_set_layout *layout = find_set_layout(av, push->layout, push->next, push->set);

   for (unsigned point = 0; point < VK_GPU_AV_BIND_POINTS; point++) {
      struct vk_gpu_av_bound *bound = vk_gpu_av_bound_for(cmd, stages, point);
      struct vk_gpu_av_set *set = bound ? writable_set(cmd, bound, push->set, layout) : NULL;
      if (!set)
         continue;

      simple_mtx_lock(&av->lock);
      if (push->data)
         vk_gpu_av_set_write_template(set, push->template, push->data);
      for (uint32_t i = 0; i < push->write_count; i++)
         vk_gpu_av_set_write(set, &push->writes[i]);
      simple_mtx_unlock(&av->lock);
   }
}

static void
push_template(VkCommandBuffer handle, VkDescriptorUpdateTemplate template_handle, struct push info)
{
   VK_GPU_AV_FROM(handle);
   info.template = vk_gpu_av_get(av, template_handle);
   push(handle,
        info.template ? vk_gpu_av_stages_of(info.template->bind_point) : VK_SHADER_STAGE_ALL,
        &info);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_CmdBindDescriptorSets(VkCommandBuffer handle, VkPipelineBindPoint bind_point,
                                       VkPipelineLayout layout, uint32_t first, uint32_t count,
                                       const VkDescriptorSet *sets, uint32_t offset_count,
                                       const uint32_t *offsets)
{
   VK_GPU_AV_FROM(handle);

   bind_sets(handle, vk_gpu_av_stages_of(bind_point), first, count, sets, offset_count, offsets);
   av->next->CmdBindDescriptorSets(handle, bind_point, layout, first, count, sets, offset_count,
                                   offsets);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_CmdBindDescriptorSets2(VkCommandBuffer handle,
                                        const VkBindDescriptorSetsInfo *info)
{
   VK_GPU_AV_FROM(handle);
   bind_sets(handle, info->stageFlags, info->firstSet, info->descriptorSetCount,
             info->pDescriptorSets, info->dynamicOffsetCount, info->pDynamicOffsets);
   av->next->CmdBindDescriptorSets2(handle, info);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_CmdPushDescriptorSet(VkCommandBuffer handle, VkPipelineBindPoint bind_point,
                                      VkPipelineLayout layout, uint32_t set, uint32_t count,
                                      const VkWriteDescriptorSet *writes)
{
   VK_GPU_AV_FROM(handle);
   push(handle, vk_gpu_av_stages_of(bind_point),
        &(struct push){ layout, NULL, set, writes, count });
   av->next->CmdPushDescriptorSet(handle, bind_point, layout, set, count, writes);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_CmdPushDescriptorSet2(VkCommandBuffer handle, const VkPushDescriptorSetInfo *info)
{
   VK_GPU_AV_FROM(handle);
   push(handle, info->stageFlags,
        &(struct push){ info->layout, info->pNext, info->set, info->pDescriptorWrites,
                        info->descriptorWriteCount });
   av->next->CmdPushDescriptorSet2(handle, info);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_CmdPushDescriptorSetWithTemplate(VkCommandBuffer handle,
                                                  VkDescriptorUpdateTemplate template,
                                                  VkPipelineLayout layout, uint32_t set,
                                                  const void *data)
{
   VK_GPU_AV_FROM(handle);
   push_template(handle, template, (struct push){ layout, NULL, set, .data = data });
   av->next->CmdPushDescriptorSetWithTemplate(handle, template, layout, set, data);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_CmdPushDescriptorSetWithTemplate2(VkCommandBuffer handle,
                                                   const VkPushDescriptorSetWithTemplateInfo *info)
{
   VK_GPU_AV_FROM(handle);
   push_template(handle, info->descriptorUpdateTemplate,
                 (struct push){ info->layout, info->pNext, info->set, .data = info->pData });
   av->next->CmdPushDescriptorSetWithTemplate2(handle, info);
}
