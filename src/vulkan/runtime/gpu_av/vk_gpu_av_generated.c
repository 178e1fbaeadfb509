/* SPDX-License-Identifier: MIT */

/* Device-generated commands.  All that one call generates share one record, and each sequence is
 * checked as an indirect draw would be.
 */

#include "vk_device_generated_commands.h"
#include "vk_gpu_av_indirect.h"

static void
finish_set(struct vk_gpu_av_object *object)
{
   struct vk_gpu_av_execution_set *set = (struct vk_gpu_av_execution_set *)object;
   for (uint32_t i = 0; i < set->count; i++)
      vk_gpu_av_unref(set->programs[i]);
}

/* The set may be NULL. */
static void
write_entry(struct vk_gpu_av_execution_set *set, uint32_t index, struct vk_object_base *base)
{
   if (!set || index >= set->count)
      return;

   struct vk_gpu_av_device *av = set->object.device;
   struct vk_gpu_av_program *program = vk_gpu_av_ref(vk_gpu_av_state(av, base));

   simple_mtx_lock(&av->lock);
   struct vk_gpu_av_program *old = set->programs[index];
   set->programs[index] = program;
   set->incomplete |= !program;
   set->version++;
   simple_mtx_unlock(&av->lock);
   vk_gpu_av_unref(old);
}

VKAPI_ATTR VkResult VKAPI_CALL
vk_gpu_av_CreateIndirectExecutionSetEXT(VkDevice device,
                                        const VkIndirectExecutionSetCreateInfoEXT *info,
                                        const VkAllocationCallbacks *allocator,
                                        VkIndirectExecutionSetEXT *handle)
{
   VK_GPU_AV_FROM(device);
   const VkResult result = av->next->CreateIndirectExecutionSetEXT(device, info, allocator, handle);
   if (result != VK_SUCCESS)
      return result;

   const bool has_pipelines = info->type == VK_INDIRECT_EXECUTION_SET_INFO_TYPE_PIPELINES_EXT;
   const VkIndirectExecutionSetPipelineInfoEXT *pipelines = info->info.pPipelineInfo;
   const VkIndirectExecutionSetShaderInfoEXT *shaders = info->info.pShaderInfo;
   const uint32_t count = has_pipelines ? pipelines->maxPipelineCount : shaders->maxShaderCount;

   struct vk_gpu_av_execution_set *set =
      vk_gpu_av_object_create(av, sizeof(*set) + count * sizeof(struct vk_gpu_av_program *),
                              VK_OBJECT_TYPE_INDIRECT_EXECUTION_SET_EXT, finish_set);
   if (set)
      set->count = count;

   if (has_pipelines)
      write_entry(set, 0, vk_gpu_av_base(pipelines->initialPipeline));
   for (uint32_t i = 0; !has_pipelines && i < shaders->shaderCount; i++)
      write_entry(set, i, vk_gpu_av_base(shaders->pInitialShaders[i]));

   vk_gpu_av_attach(set, vk_gpu_av_base(*handle));
   return result;
}

VK_GPU_AV_DEFINE_DESTROY(vk_gpu_av, DestroyIndirectExecutionSetEXT, VkIndirectExecutionSetEXT,
                         vk_gpu_av_release)

#define DEFINE_UPDATE(kind, field)                                                                 \
   VKAPI_ATTR void VKAPI_CALL vk_gpu_av_UpdateIndirectExecutionSet##kind##EXT(                     \
      VkDevice device, VkIndirectExecutionSetEXT set, uint32_t count,                              \
      const VkWriteIndirectExecutionSet##kind##EXT *writes)                                        \
   {                                                                                               \
      VK_GPU_AV_FROM(device);                                                                      \
      for (uint32_t i = 0; i < count; i++)                                                         \
         write_entry(vk_gpu_av_get(av, set), writes[i].index, vk_gpu_av_base(writes[i].field));    \
      av->next->UpdateIndirectExecutionSet##kind##EXT(device, set, count, writes);                 \
   }

DEFINE_UPDATE(Pipeline, pipeline)
DEFINE_UPDATE(Shader, shader)

static void
add_member(struct vk_gpu_av_program *all, struct vk_gpu_av_program *member)
{
   void **entry = util_dynarray_grow(&all->members, void *, 1);
   all->incomplete |= member->incomplete || !entry;
   if (!entry)
      return;

   *entry = vk_gpu_av_ref(member);
   vk_gpu_av_program_add_layouts(all, member->layout.sets);

   util_dynarray_foreach(&member->stages, struct vk_gpu_av_stage, stage) {
      vk_gpu_av_program_add_stage(all, stage);
      if (!all->incomplete)
         (util_dynarray_top_ptr(&all->stages, struct vk_gpu_av_stage))->program = member;
   }
}

/* Returns a program with all of the set's shaders, which the recording holds, or NULL. */
static struct vk_gpu_av_program *
stand_for(struct vk_gpu_av_command_buffer *cmd, struct vk_gpu_av_execution_set *set)
{
   struct vk_gpu_av_device *av = cmd->object.device;
   if (cmd->state.generated && cmd->state.generated->execution_set == set &&
       cmd->state.generated_version == p_atomic_read(&set->version))
      return cmd->state.generated;

   struct vk_gpu_av_program *all = vk_gpu_av_program_create(av, VK_OBJECT_TYPE_PIPELINE);
   if (!all)
      return NULL;

   simple_mtx_lock(&av->lock);
   all->execution_set = vk_gpu_av_ref(set);
   all->incomplete = set->incomplete;
   for (uint32_t i = 0; i < set->count; i++) {
      if (set->programs[i])
         add_member(all, set->programs[i]);
   }
   cmd->state.generated_version = set->version;
   simple_mtx_unlock(&av->lock);

   cmd->state.generated = vk_gpu_av_recording_hold(cmd->recording, all);
   vk_gpu_av_unref(all);
   return cmd->state.generated;
}

static bool
has(const struct vk_indirect_command_layout *layout, enum mesa_vk_dgc_types token)
{
   return layout->dgc_info & BITFIELD_BIT(token);
}

static enum vk_gpu_av_argument_type
action_type(const struct vk_indirect_command_layout *layout)
{
   return has(layout, MESA_VK_DGC_DISPATCH)       ? VK_GPU_AV_DISPATCH
          : has(layout, MESA_VK_DGC_RT)           ? VK_GPU_AV_TRACE_WITH_TABLES
          : layout->draw_count                    ? VK_GPU_AV_DRAWS_ELSEWHERE
          : has(layout, MESA_VK_DGC_DRAW_MESH)    ? VK_GPU_AV_DRAW_MESH
          : has(layout, MESA_VK_DGC_DRAW_INDEXED) ? VK_GPU_AV_DRAW_INDEXED
                                                  : VK_GPU_AV_DRAW;
}

/* The set's shaders join those that are bound, for this command, in a place that has no stage. */
static void
prepare(VkCommandBuffer handle, VkIndirectExecutionSetEXT set_handle,
        struct vk_gpu_av_arguments *arguments)
{
   VK_GPU_AV_FROM(handle);
   const VkPipelineBindPoint bind_point = vk_gpu_av_bind_point(arguments);
   struct vk_gpu_av_command_buffer *cmd = vk_gpu_av_recording_into(av, handle);
   struct vk_gpu_av_execution_set *set = vk_gpu_av_get(av, set_handle);
   struct vk_gpu_av_bound *bound = set_handle ? vk_gpu_av_bound(cmd, bind_point) : NULL;
   const unsigned place =
      bind_point == VK_PIPELINE_BIND_POINT_GRAPHICS ? MESA_SHADER_COMPUTE : MESA_SHADER_MESH;

   if (bound) {
      bound->programs[place] = set ? stand_for(cmd, set) : NULL;
      bound->unknown_programs |= (uint32_t)!bound->programs[place] << place;
      bound->shaders = NULL;
      bound->saved_sets = NULL;
   }

   vk_gpu_av_prepare_indirect(handle, "vkCmdExecuteGeneratedCommandsEXT", arguments);

   if (bound) {
      bound->programs[place] = NULL;
      bound->unknown_programs &= ~BITFIELD_BIT(place);
      bound->shaders = NULL;
   }
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_CmdExecuteGeneratedCommandsEXT(VkCommandBuffer handle, VkBool32 preprocessed,
                                         const VkGeneratedCommandsInfoEXT *info)
{
   VK_GPU_AV_FROM(handle);
   const struct vk_indirect_command_layout *layout = container_of(
      vk_gpu_av_base(info->indirectCommandsLayout), struct vk_indirect_command_layout, base);
   const struct vk_gpu_av_execution_set *set = vk_gpu_av_get(av, info->indirectExecutionSet);
   const bool launches = has(layout, MESA_VK_DGC_DISPATCH) || has(layout, MESA_VK_DGC_RT);

   const struct vk_gpu_av_sequence sequence = {
      .action_offset = launches ? layout->dispatch_src_offset_B : layout->draw_src_offset_B,
      .set_offset = layout->ies_src_offset_B,
      .set_size = set && has(layout, MESA_VK_DGC_IES) ? set->count : 0,
      .binds_vertices = has(layout, MESA_VK_DGC_VB) || has(layout, MESA_VK_DGC_IES),
      .binds_indices = has(layout, MESA_VK_DGC_IB),
      .is_preprocessed = preprocessed,
   };
   struct vk_gpu_av_arguments arguments = {
      .type = action_type(layout),
      .range = { info->indirectAddress, vk_gpu_av_rest_of_buffer(av, info->indirectAddress),
                 layout->stride },
      .draws = info->maxSequenceCount,
      .has_count = info->sequenceCountAddress != 0,
      .count = { info->sequenceCountAddress, sizeof(uint32_t) },
      .sequence = &sequence,
   };

   if (has(layout, MESA_VK_DGC_PC) || has(layout, MESA_VK_DGC_SI))
      vk_gpu_av_note_pushed(handle, 0, UINT32_MAX);
   if (!launches && (sequence.binds_vertices || sequence.binds_indices || layout->draw_count))
      vk_gpu_av_report_gap(av, GPU_AV_INDIRECT_ARGS, GPU_AV_GAP_GENERATED_COMMANDS);
   prepare(handle, info->indirectExecutionSet, &arguments);

   VkGeneratedCommandsInfoEXT checked = *info;
   checked.maxSequenceCount = arguments.draws;
   if (arguments.buffer) {
      checked.indirectAddress = arguments.range.address;
      checked.indirectAddressSize = arguments.range.size;
   }
   if (arguments.draws || !info->maxSequenceCount)
      av->next->CmdExecuteGeneratedCommandsEXT(handle, preprocessed, &checked);
}
