/* SPDX-License-Identifier: MIT */

#include "lvp_gpu_av.h"

#include "gallivm/lp_bld_debug.h"
#include "util/gpu_av/gpu_av_options.h"
#include "util/u_upload_mgr.h"
#include "nir_builder.h"

/* Slot 0 has the push constants, and the descriptor sets follow. */
#define RECORD_SLOT (LP_MAX_TGSI_CONST_BUFFERS - 1)
static_assert(RECORD_SLOT > MAX_SETS, "the record needs a constant buffer of its own");

static_assert(offsetof(struct lvp_cmd_gpu_av_record, type) ==
                 offsetof(struct vk_cmd_queue_entry, type),
              "the command must start like any other");

static void
bind_record(struct vk_command_buffer *command_buffer, VkPipelineBindPoint bind_point,
            uint64_t address)
{
   struct lvp_cmd_gpu_av_record *cmd =
      linear_alloc(command_buffer->cmd_queue.ctx, struct lvp_cmd_gpu_av_record);
   if (!cmd) {
      vk_command_buffer_set_error(command_buffer, VK_ERROR_OUT_OF_HOST_MEMORY);
      return;
   }

   *cmd = (struct lvp_cmd_gpu_av_record){ .type = LVP_CMD_GPU_AV_RECORD,
                                          .bind_point = bind_point,
                                          .address = address };
   list_addtail(&cmd->cmd_link, &command_buffer->cmd_queue.cmds);
}

const struct vk_gpu_av_driver lvp_gpu_av_driver = {
   .name = "lavapipe",
   .clock_unit = "ns",
   .shaders_can_crash = true,
   .compiler = {
      /* gallivm takes an offset for signed, and tests it against the descriptor's range. */
      .blocked_offset = 0xc0000000,
      .clock_scope = SCOPE_SUBGROUP,
      .clock_bits = 32,
      /* A barrier switches to the workgroup's next coroutine. */
      .clock_counts_others = true,
      .ballot_bits = 32,
   },
   .bind_record = bind_record,
};

static bool
lower_record(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   if (intr->intrinsic != nir_intrinsic_load_gpu_av_record)
      return false;

   b->cursor = nir_before_instr(&intr->instr);
   nir_def *slot = nir_load_const_buf_base_addr_lvp(b, nir_imm_int(b, RECORD_SLOT));
   nir_def_replace(&intr->def, nir_load_global_constant(b, 1, 64, slot));
   return true;
}

bool
lvp_gpu_av_expand(struct lvp_device *device, nir_shader *nir)
{
   const struct gpu_av_options *options = vk_gpu_av_expand(nir, &device->vk);
   if (!options)
      return false;

   NIR_PASS(_, nir, nir_shader_intrinsics_pass, lower_record, nir_metadata_control_flow, NULL);

   /* Offsets would only make every later pass, and the cache's key, larger. */
   nir->has_debug_info = gallivm_debug & GALLIVM_DEBUG_SYMBOLS;
   return options->checks && !(options->flags & GPU_AV_FAST);
}

void
lvp_gpu_av_execute(const struct vk_cmd_queue_entry *entry, struct pipe_context *pipe,
                   struct u_upload_mgr *uploader, struct lvp_shader *const *shaders,
                   struct util_dynarray *releasebufs)
{
   const struct lvp_cmd_gpu_av_record *cmd = (const struct lvp_cmd_gpu_av_record *)entry;
   struct pipe_constant_buffer buffer = { .buffer_size = sizeof(cmd->address) };
   struct pipe_resource *released = NULL;

   u_upload_data(uploader, 0, sizeof(cmd->address), 16, &cmd->address, &buffer.buffer_offset,
                 &buffer.buffer, &released);
   if (released)
      util_dynarray_append(releasebufs, released);

   /* Ray tracing runs as a compute shader. */
   if (cmd->bind_point != VK_PIPELINE_BIND_POINT_GRAPHICS) {
      pipe->set_constant_buffer(pipe, MESA_SHADER_COMPUTE, RECORD_SLOT, &buffer);
      return;
   }

   lvp_forall_gfx_stage(stage)
   {
      if (shaders[stage])
         pipe->set_constant_buffer(pipe, stage, RECORD_SLOT, &buffer);
   }
}
