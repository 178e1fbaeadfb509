/* SPDX-License-Identifier: MIT */

#include "lvp_gpu_av.h"

#include "gallivm/lp_bld_debug.h"
#include "gallivm/lp_bld_gpu_av_driver.h"
#include "gpu_av/abi/gpu_av_layout.h"
#include "gpu_av/abi/gpu_av_options.h"
#include "util/u_call_once.h"
#include "util/u_upload_mgr.h"

/* Slot 0 has the push constants, and the descriptor sets follow. */
static_assert(LP_GPU_AV_RECORD_SLOT > MAX_SETS, "the record needs a constant buffer of its own");

static_assert(offsetof(struct lvp_cmd_gpu_av_record, type) ==
                    offsetof(struct vk_cmd_queue_entry, type) &&
                 offsetof(struct lvp_cmd_gpu_av_dispatch, type) ==
                    offsetof(struct vk_cmd_queue_entry, type),
              "the commands must start like any other");

static void
enqueue(struct vk_command_buffer *command_buffer, const void *cmd, size_t size)
{
   struct list_head *link = linear_alloc_child(command_buffer->cmd_queue.ctx, size);
   if (link)
      list_addtail(memcpy(link, cmd, size), &command_buffer->cmd_queue.cmds);
   else
      vk_command_buffer_set_error(command_buffer, VK_ERROR_OUT_OF_HOST_MEMORY);
}

static void
bind_record(struct vk_command_buffer *command_buffer, VkPipelineBindPoint bind_point,
            uint64_t address)
{
   const struct lvp_cmd_gpu_av_record cmd = { .type = LVP_CMD_GPU_AV_RECORD,
                                              .bind_point = bind_point,
                                              .address = address };
   enqueue(command_buffer, &cmd, sizeof(cmd));
}

static void
record_dispatch(struct vk_command_buffer *command_buffer, const struct vk_gpu_av_dispatch *dispatch)
{
   const struct lvp_cmd_gpu_av_dispatch cmd = { .type = LVP_CMD_GPU_AV_DISPATCH,
                                                .dispatch = *dispatch };
   enqueue(command_buffer, &cmd, sizeof(cmd));
}

static struct vk_gpu_av_driver driver = {
   .name = "lavapipe",
   .clock_unit = "ns",
   .shaders_can_crash = true,
   .has_generated_records = true,
   .bind_record = bind_record,
   .dispatch = record_dispatch,
};

static void
complete_driver(void)
{
#if HAVE_GPU_AV
   struct pipe_gpu_av_driver llvmpipe;
   lp_gpu_av_get_driver(NULL, &llvmpipe);
   driver.compiler = llvmpipe.compiler;
   driver.record_data = llvmpipe.record_data;
   driver.clock_period = llvmpipe.clock_period;

   /* The portable code is what GPUs get.  Here it can be tested without one. */
   driver.compiler.native = !debug_get_bool_option("LVP_GPU_AV_PORTABLE", false);
#endif
}

const struct vk_gpu_av_driver *
lvp_gpu_av_driver(void)
{
   static util_once_flag once = UTIL_ONCE_FLAG_INIT;
   util_call_once(&once, complete_driver);
   return &driver;
}

bool
lvp_gpu_av_expand(nir_shader *nir)
{
   const struct gpu_av_options *options = vk_gpu_av_expand(nir);
   if (!options)
      return false;

   /* Offsets would only make every later pass, and the cache's key, larger. */
   nir->has_debug_info = gallivm_debug & GALLIVM_DEBUG_SYMBOLS;
   return options->checks && !(options->flags & GPU_AV_FAST);
}

/* nir_sweep() frees neither a slab that has one live instruction, nor the source
 * offsets of those.  Together they are most of an instrumented shader's memory.
 */
nir_shader *
lvp_gpu_av_compact(const struct lvp_device *device, nir_shader *nir)
{
   if (!device->vk.gpu_av)
      return nir;

   nir_shader *compact = nir_shader_clone(ralloc_parent(nir), nir);
   ralloc_free(nir);
   return compact;
}

static struct pipe_constant_buffer
upload(uint64_t address, struct u_upload_mgr *uploader, struct util_dynarray *releasebufs)
{
   struct pipe_constant_buffer buffer = { .buffer_size = sizeof(address) };
   struct pipe_resource *released = NULL;

   u_upload_data(uploader, 0, sizeof(address), 16, &address, &buffer.buffer_offset, &buffer.buffer,
                 &released);
   if (released)
      util_dynarray_append(releasebufs, released);
   return buffer;
}

void
lvp_gpu_av_execute(const struct vk_cmd_queue_entry *entry, struct pipe_context *pipe,
                   struct lvp_shader *const *shaders)
{
   const struct lvp_cmd_gpu_av_record *cmd = (const struct lvp_cmd_gpu_av_record *)entry;
   const struct pipe_constant_buffer buffer = {
      .user_buffer = (const void *)(uintptr_t)cmd->address,
      .buffer_size = sizeof(struct gpu_av_record),
   };

   /* Ray tracing runs as a compute shader. */
   if (cmd->bind_point != VK_PIPELINE_BIND_POINT_GRAPHICS) {
      pipe->set_constant_buffer(pipe, MESA_SHADER_COMPUTE, LP_GPU_AV_RECORD_SLOT, &buffer);
      return;
   }

   lvp_forall_gfx_stage(stage)
   {
      if (shaders[stage])
         pipe->set_constant_buffer(pipe, stage, LP_GPU_AV_RECORD_SLOT, &buffer);
   }
}

/* llvmpipe finishes a dispatch before it returns, so no barrier is needed. */
void
lvp_gpu_av_execute_dispatch(const struct vk_cmd_queue_entry *entry, struct pipe_context *pipe,
                            struct u_upload_mgr *uploader, struct util_dynarray *releasebufs)
{
   const struct vk_gpu_av_dispatch *dispatch =
      &((const struct lvp_cmd_gpu_av_dispatch *)entry)->dispatch;
   const struct lvp_shader *shader =
      &lvp_pipeline_from_handle(dispatch->pipeline)->shaders[MESA_SHADER_COMPUTE];
   const struct pipe_constant_buffer constants = upload(dispatch->record, uploader, releasebufs);
   const struct pipe_grid_info grid = {
      .block = { shader->pipeline_nir->nir->info.workgroup_size[0], 1, 1 },
      .grid = { dispatch->workgroups, 1, 1 },
   };

   if (!dispatch->conditional)
      pipe->render_condition_mem(pipe, NULL, 0, false);

   pipe->bind_compute_state(pipe, shader->shader_cso);
   pipe->set_constant_buffer(pipe, MESA_SHADER_COMPUTE, 0, &constants);
   pipe->set_active_query_state(pipe, false);
   pipe->launch_grid(pipe, &grid);
   pipe->set_active_query_state(pipe, true);
}

VKAPI_ATTR VkResult VKAPI_CALL
lvp_GetPhysicalDeviceToolProperties(VkPhysicalDevice physicalDevice, uint32_t *pToolCount,
                                    VkPhysicalDeviceToolProperties *pToolProperties)
{
   VK_OUTARRAY_MAKE_TYPED(VkPhysicalDeviceToolProperties, out, pToolProperties, pToolCount);
   vk_gpu_av_append_tool(&out.base);
   return vk_outarray_status(&out);
}
