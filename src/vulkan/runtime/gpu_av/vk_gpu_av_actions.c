/* SPDX-License-Identifier: MIT */

/* Gives each draw, dispatch and trace its record. */

#include "gpu_av/base/gpu_av_wrap.h"
#include "vk_command_buffer.h"
#include "vk_gpu_av_contents.h"
#include "vk_gpu_av_indirect.h"
#include "vk_gpu_av_opaque.h"
#include "vk_gpu_av_progress.h"

/* What a command's name does not say. */
enum action_flags {
   /* It uses the vertex buffers that are bound. */
   FETCHES_VERTICES = 1,
   /* If it draws, it draws only once. */
   SINGLE_DRAW = 2,
};

static uint64_t
set_address(struct vk_gpu_av_command_buffer *cmd, struct vk_gpu_av_bound *bound, uint32_t index)
{
   struct vk_gpu_av_recording *recording = cmd->recording;
   const struct vk_gpu_av_device *av = recording->object.device;
   const struct vk_gpu_av_pipeline_layout *opaque = bound->shaders->opaque_layout;
   if (bound->shaders->uses_heaps)
      return vk_gpu_av_bound_heaps(cmd);
   if (opaque)
      return opaque->sets[index]
                ? vk_gpu_av_opaque_set(recording, bound, index, opaque->sets[index])
                : av->fallback.unchecked_set;

   if (bound->sets[index] && bound == vk_gpu_av_bound(cmd, VK_PIPELINE_BIND_POINT_GRAPHICS))
      return vk_gpu_av_set_for_draw(cmd, bound->sets[index]);
   if (bound->sets[index])
      return bound->sets[index]->memory.address;
   return bound->bound_sets & BITFIELD_BIT(index) ? av->fallback.unchecked_set
                                                  : av->fallback.unbound_set;
}

/* Fixes what is bound for this command and those that follow.  Returns false without memory. */
static bool
save_bindings(struct vk_gpu_av_recording *recording, struct vk_gpu_av_bound *bound)
{
   if (!bound->shaders && !bound->unknown_programs)
      bound->shaders = vk_gpu_av_recording_shaders(recording, bound->programs);
   if (!bound->shaders)
      return false;

   const size_t size = util_last_bit(bound->shaders->sets) * sizeof(bound->sets[0]);
   if (size && !bound->saved_sets) {
      void *sets = linear_alloc_child(recording->linear, size);
      if (!sets)
         return false;
      bound->saved_sets = memcpy(sets, bound->sets, size);
   }

   bound->fresh_sets = 0;
   return true;
}

/* Returns the record's address, or 0 without memory. */
static uint64_t
add_command(struct vk_gpu_av_command_buffer *cmd, struct vk_gpu_av_bound *bound, const char *name,
            enum action_flags flags)
{
   struct vk_gpu_av_device *av = cmd->object.device;
   struct vk_gpu_av_recording *recording = cmd->recording;

   struct vk_gpu_av_command *command =
      util_dynarray_grow(&recording->commands, struct vk_gpu_av_command, 1);
   if (!command)
      return 0;

   /* A command that goes unchecked still has its number. */
   const uint32_t number = recording->actions++;
   recording->actions_end =
      util_dynarray_num_elements(&recording->commands, struct vk_gpu_av_command);
   *command = (struct vk_gpu_av_command){ .number = number };
   if (!save_bindings(recording, bound) || !vk_gpu_av_time_command(recording, bound->shaders, name))
      return 0;

   struct vk_gpu_av_shaders *shaders = bound->shaders;
   const uint32_t set_count = util_last_bit(shaders->sets);
   const uint64_t order =
      av->fallback.order ? vk_gpu_av_add_order(cmd, bound, flags & SINGLE_DRAW) : 0;
   uint64_t address;
   struct gpu_av_record *record = vk_gpu_av_recording_alloc(
      recording, sizeof(*record) + set_count * sizeof(record->sets[0]), &address);
   if (!record || (av->fallback.order && !order))
      return 0;

   *command =
      (struct vk_gpu_av_command){ name, shaders, bound->saved_sets, recording->label, number };
   command->backtrace = vk_gpu_av_recording_backtrace(recording);
   shaders->draws++;

   vk_gpu_av_record_init(av, record, &recording->backlog);
   record->command = command - (struct vk_gpu_av_command *)recording->commands.data;
   record->order = order;
   record->timer_table = shaders->timers.address;
   record->timer_mask = shaders->timers.mask;

   for (uint32_t i = 0; i < set_count; i++)
      record->sets[i] = set_address(cmd, bound, i);
   if ((flags & FETCHES_VERTICES) &&
       (!shaders->vertex_excuse || (av->options.flags & GPU_AV_STRICT)))
      vk_gpu_av_vertex_limits(av, &cmd->state.vertex_input, shaders->vertex_inputs, record);
   if (gpu_av_check_enabled(&av->options, GPU_AV_UNINIT_LOCAL))
      vk_gpu_av_note_unset(cmd, shaders, record);

   return address;
}

static void
prepare(VkCommandBuffer handle, VkPipelineBindPoint bind_point, const char *name,
        enum action_flags flags, struct vk_gpu_av_arguments *arguments)
{
   VK_GPU_AV_FROM(handle);
   struct vk_gpu_av_command_buffer *cmd = vk_gpu_av_recording_into(av, handle);
   const uint64_t address =
      cmd ? add_command(cmd, vk_gpu_av_bound(cmd, bind_point), name, flags) : 0;

   if (address)
      vk_gpu_av_mark_progress(cmd->recording, handle);

   if (!address)
      vk_gpu_av_out_of_memory(av, VK_OBJECT_TYPE_COMMAND_BUFFER);
   else if (arguments && av->indirect.pipeline)
      vk_gpu_av_check_arguments(cmd, handle, address, arguments);

   av->driver->bind_record(vk_command_buffer_from_handle(handle), bind_point,
                           address ? address : av->fallback.record);
}

void
vk_gpu_av_prepare_indirect(VkCommandBuffer handle, const char *name,
                           struct vk_gpu_av_arguments *arguments)
{
   const struct vk_gpu_av_sequence *sequence = arguments->sequence;
   const bool is_single = arguments->draws == 1 && !sequence;

   prepare(handle, vk_gpu_av_bind_point(arguments), name,
           (sequence && sequence->binds_vertices ? 0 : FETCHES_VERTICES) |
              (is_single ? SINGLE_DRAW : 0),
           arguments);
}

/* The name, the bind point, and the parameters' types after the command buffer.
 * Commands whose arguments can be checked are in vk_gpu_av_indirect_commands.c.
 */
#define ACTIONS(ACTION)                                                                            \
   ACTION(CmdDraw, GRAPHICS, 4, uint32_t, uint32_t, uint32_t, uint32_t)                            \
   ACTION(CmdDrawIndexed, GRAPHICS, 5, uint32_t, uint32_t, uint32_t, int32_t, uint32_t)            \
   ACTION(CmdDrawMultiEXT, GRAPHICS, 5, uint32_t, const VkMultiDrawInfoEXT *, uint32_t, uint32_t,  \
          uint32_t)                                                                                \
   ACTION(CmdDrawMultiIndexedEXT, GRAPHICS, 6, uint32_t, const VkMultiDrawIndexedInfoEXT *,        \
          uint32_t, uint32_t, uint32_t, const int32_t *)                                           \
   ACTION(CmdDrawMeshTasksEXT, GRAPHICS, 3, uint32_t, uint32_t, uint32_t)                          \
   ACTION(CmdDispatch, COMPUTE, 3, uint32_t, uint32_t, uint32_t)                                   \
   ACTION(CmdDispatchBase, COMPUTE, 6, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t) \
   ACTION(CmdTraceRaysKHR, RAY_TRACING_KHR, 7, REGION, REGION, REGION, REGION, uint32_t, uint32_t, \
          uint32_t)

#define REGION const VkStridedDeviceAddressRegionKHR *

#define DEFINE_WRAPPER(name, bind_point, count, ...)                                               \
   VKAPI_ATTR void VKAPI_CALL vk_gpu_av_##name(VkCommandBuffer handle,                             \
                                               GPU_AV_PARAMETERS_##count(__VA_ARGS__))             \
   {                                                                                               \
      VK_GPU_AV_FROM(handle);                                                                      \
      prepare(handle, VK_PIPELINE_BIND_POINT_##bind_point, "vk" #name,                             \
              FETCHES_VERTICES | (strstr(#name, "Multi") ? 0 : SINGLE_DRAW), NULL);                \
      av->next->name(handle, GPU_AV_ARGUMENTS_##count);                                            \
   }
ACTIONS(DEFINE_WRAPPER)
