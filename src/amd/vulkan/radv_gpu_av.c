/* SPDX-License-Identifier: MIT */

#include "radv_gpu_av.h"

#include "gpu_av/abi/gpu_av_options.h"
#include "gpu_av/nir_gpu_av_hooks.h"
#include "meta/radv_meta.h"
#include "ac_nir.h"
#include "nir_builder.h"
#include "radv_cmd_buffer.h"
#include "radv_cs.h"
#include "radv_debug.h"
#include "radv_entrypoints.h"
#include "radv_instance.h"
#include "radv_shader.h"

static void
bind_record(struct vk_command_buffer *command_buffer, VkPipelineBindPoint bind_point,
            uint64_t address)
{
   struct radv_cmd_buffer *cmd_buffer = container_of(command_buffer, struct radv_cmd_buffer, vk);
   radv_get_descriptors_state(cmd_buffer, bind_point)->gpu_av_record = address;
}

static void
write_marker(struct vk_command_buffer *command_buffer, uint64_t address, uint32_t value)
{
   struct radv_cmd_buffer *cmd_buffer = container_of(command_buffer, struct radv_cmd_buffer, vk);
   struct radv_cmd_stream *cs = cmd_buffer->cs;

   /* RADV holds a barrier back until the next command, which has not begun while that waits. */
   radv_emit_cache_flush(cmd_buffer);

   /* Without WR_CONFIRM, which would make each command wait for a write across the bus. */
   radeon_check_space(radv_cmd_buffer_device(cmd_buffer)->ws, cs->b, 5);
   radeon_begin(cs);
   radeon_emit(PKT3(PKT3_WRITE_DATA, 3, false));
   radeon_emit(S_371_DST_SEL(V_371_MEMORY) | S_371_ENGINE_SEL(V_371_MICRO_ENGINE));
   radeon_emit(address);
   radeon_emit(address >> 32);
   radeon_emit(value);
   radeon_end();
}

/* The entry point, and not flush bits, since it also holds back the queue that runs task shaders.
 */
static void
barrier(VkCommandBuffer handle, VkPipelineStageFlags2 src_stage, VkPipelineStageFlags2 dst_stage,
        VkAccessFlags2 dst_access)
{
   const VkMemoryBarrier2 memory = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
      .srcStageMask = src_stage,
      .dstStageMask = dst_stage,
      .dstAccessMask = dst_access,
   };
   const VkDependencyInfo dependency = {
      .sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
      .memoryBarrierCount = 1,
      .pMemoryBarriers = &memory,
   };
   radv_CmdPipelineBarrier2(handle, &dependency);
}

/* radv_meta_begin() stops statistics only on the graphics queue, and only for the command
 * buffer's own queries.
 */
static bool
meta_is_counted(const struct radv_cmd_buffer *cmd_buffer)
{
   return (cmd_buffer->qf == RADV_QUEUE_COMPUTE && cmd_buffer->state.active_pipeline_queries) ||
          (cmd_buffer->vk.level == VK_COMMAND_BUFFER_LEVEL_SECONDARY &&
           cmd_buffer->vk.base.device->enabled_features.inheritedQueries &&
           cmd_buffer->vk.base.device->enabled_features.pipelineStatisticsQuery);
}

/* Not through flush_bits, from which radv_emit_cache_flush() drops these on a compute queue. */
static void
switch_statistics(struct radv_cmd_buffer *cmd_buffer, enum radv_cmd_flush_bits start_or_stop)
{
   struct radv_device *device = radv_cmd_buffer_device(cmd_buffer);

   radv_cs_emit_cache_flush(device->ws, cmd_buffer->cs,
                            radv_device_physical(device)->info.gfx_level,
                            &cmd_buffer->gfx9_fence_idx, cmd_buffer->gfx9_fence_va, start_or_stop,
                            &cmd_buffer->state.sqtt_flush_bits, cmd_buffer->gfx9_eop_bug_va);
}

static bool
reads_arguments_past_l2(const struct radv_cmd_buffer *cmd_buffer)
{
   const struct radeon_info *info = &radv_device_physical(radv_cmd_buffer_device(cmd_buffer))->info;
   return info->gfx_level <= GFX8 || info->cp_sdma_ge_use_system_memory_scope;
}

static void
dispatch_between_barriers(struct radv_cmd_buffer *cmd_buffer, const struct vk_gpu_av_dispatch *info)
{
   VkCommandBuffer handle = radv_cmd_buffer_to_handle(cmd_buffer);

   /* The application has waited for the arguments, but not invalidated the shaders' caches. */
   barrier(handle, VK_PIPELINE_STAGE_2_NONE, VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
           VK_ACCESS_2_SHADER_READ_BIT);

   if (!info->conditional)
      radv_suspend_conditional_rendering(cmd_buffer);

   radv_meta_bind_compute_pipeline(cmd_buffer, info->pipeline);
   radv_meta_push_constants(cmd_buffer, info->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                            sizeof(info->record), &info->record);
   radv_CmdDispatchBase(handle, 0, 0, 0, info->workgroups, 1, 1);

   if (!info->conditional)
      radv_resume_conditional_rendering(cmd_buffer);

   /* A source access would invalidate L2, though most command processors read through it. */
   if (reads_arguments_past_l2(cmd_buffer))
      cmd_buffer->state.flush_bits |= RADV_CMD_FLAG_WB_L2;
   barrier(handle, VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT,
           VK_ACCESS_2_INDIRECT_COMMAND_READ_BIT);
}

static void
dispatch(struct vk_command_buffer *command_buffer, const struct vk_gpu_av_dispatch *info)
{
   struct radv_cmd_buffer *cmd_buffer = container_of(command_buffer, struct radv_cmd_buffer, vk);
   struct radv_cmd_state *state = &cmd_buffer->state;
   const bool is_counted = meta_is_counted(cmd_buffer);
   const uint64_t dirty = state->dirty;

   radv_meta_begin(cmd_buffer);
   if (is_counted)
      switch_statistics(cmd_buffer, RADV_CMD_FLAG_STOP_PIPELINE_STATS);

   dispatch_between_barriers(cmd_buffer, info);

   if (is_counted)
      switch_statistics(cmd_buffer, RADV_CMD_FLAG_START_PIPELINE_STATS);

   /* No graphics state has changed, so no graphics shader object is to be bound again. */
   radv_foreach_stage(stage, RADV_GRAPHICS_STAGE_BITS) state->meta.old_shader_objs[stage] = NULL;
   radv_meta_end(cmd_buffer);

   /* Binding a compute pipeline or shader object sets and clears bits that are the next draw's. */
   state->dirty = dirty;
}

static struct vk_pipeline_cache *
default_cache(struct vk_device *device)
{
   return container_of(device, struct radv_device, vk)->mem_cache;
}

/* A ballot of 64 bits serves both wave sizes, between which a geometry shader is
 * only decided when it is linked.  Groups of 32 sites come close to spilling SGPRs.
 * A task shader's payload and a mesh shader's outputs may take the rest of the LDS.  With
 * descriptor heaps, ray tracing shaders have no parameter for the record.
 */
#define DRIVER(unit, scope, offset, lds)                                                           \
   {                                                                                               \
      .name = "radv",                                                                              \
      .clock_unit = (unit),                                                                        \
      .clock_is_timestamp = (scope) == SCOPE_DEVICE,                                               \
      .has_generated_records = true,                                                               \
      .heap_stages = BITFIELD_MASK(MESA_SHADER_MESH_STAGES),                                       \
      .uses_pipeline_cache = true,                                                                 \
      .compiler = { .blocked_offset = (offset),                                                    \
                    .has_null_element = (offset) != 0,                                             \
                    .checks_ranges = (offset) != 0,                                                \
                    .range_granule = 4,                                                            \
                    .clock_scope = (scope),                                                        \
                    .clock_bits = 32,                                                              \
                    .compute_memory = (lds),                                                       \
                    .task_memory = 48 * 1024,                                                      \
                    .mesh_memory = 28 * 1024,                                                      \
                    .ballot_bits = 64,                                                             \
                    .lowers_late = true,                                                           \
                    .group_size = 24 },                                                            \
      .default_cache = default_cache,                                                              \
      .bind_record = bind_record,                                                                  \
      .write_marker = write_marker,                                                                \
      .dispatch = dispatch,                                                                        \
   }

void
radv_gpu_av_device_init(struct radv_device *device)
{
   static const struct vk_gpu_av_driver usual =
      DRIVER("clocks", SCOPE_SUBGROUP, NIR_GPU_AV_FAR_OFFSET, 64 * 1024);

   /* The cycle counter of GFX10.3 to 11.5 has 20 bits.  It wraps within half a
    * millisecond, which many waves outlast, and nothing tells how often it did.
    */
   static const struct vk_gpu_av_driver with_real_time =
      DRIVER("ns", SCOPE_DEVICE, NIR_GPU_AV_FAR_OFFSET, 64 * 1024);

   /* A scalar load that is out of range can still fault on GFX6 and 7.  GFX6 has less LDS. */
   static const struct vk_gpu_av_driver with_branches =
      DRIVER("clocks", SCOPE_SUBGROUP, 0, 32 * 1024);

   const struct radeon_info *info = &radv_device_physical(device)->info;
   const bool clock_wraps = info->gfx_level >= GFX10_3 && info->gfx_level < GFX12;
   vk_gpu_av_device_init(&device->vk, info->compiler_info.has_smem_oob_access_bug ? &with_branches
                                      : clock_wraps                               ? &with_real_time
                                                                                  : &usual);
}

void
radv_gpu_av_mark(nir_shader *nir, struct radv_shader_stage *stage)
{
   if (!stage->gpu_av)
      return;

   /* What vk_spirv_to_nir() has done by the time that it marks, and RADV does later. */
   NIR_PASS(_, nir, nir_opt_copy_prop);
   NIR_PASS(_, nir, nir_opt_deref);
   nir_remove_non_cmat_call_entrypoints(nir);
   NIR_PASS(_, nir, nir_lower_variable_initializers, ~0);
   NIR_PASS(_, nir, nir_split_var_copies);
   NIR_PASS(_, nir, nir_split_per_member_structs);

   /* RADV does this after the checks are expanded, but only the offsets can be checked. */
   if (stage->key.descriptor_heap) {
      const vk_nir_lower_descriptor_heaps_options options = {
         .lower_shader_record_index_to_non_uniform = true
      };
      nir_rematerialize_derefs_in_use_blocks_impl(nir_shader_get_entrypoint(nir));
      NIR_PASS(_, nir, vk_nir_lower_descriptor_heaps, stage->layout.mapping, &options,
               &stage->layout.embedded_samplers);
      NIR_PASS(_, nir, nir_opt_dce);
      NIR_PASS(_, nir, nir_remove_dead_variables, nir_var_uniform | nir_var_image, NULL);
   }

   vk_gpu_av_mark(nir, stage->gpu_av);
}

/* A demoted invocation goes on as a helper, so the answer must not be reused across a demote. */
static bool
make_helper_volatile(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   if (intr->intrinsic != nir_intrinsic_load_helper_invocation)
      return false;

   b->cursor = nir_before_instr(&intr->instr);
   nir_def_replace(&intr->def, nir_is_helper_invocation(b, 1));
   return true;
}

void
radv_gpu_av_expand(struct radv_device *device, nir_shader *nir)
{
   const struct gpu_av_options *options = vk_gpu_av_expand(nir);
   if (!options)
      return;

   /* The shader now has two bodies, and these stages must store their outputs at the end. */
   if (options->frame_count &&
       (nir->info.stage == MESA_SHADER_VERTEX || nir->info.stage == MESA_SHADER_TESS_EVAL ||
        nir->info.stage == MESA_SHADER_FRAGMENT)) {
      NIR_PASS(_, nir, nir_lower_io_vars_to_temporaries, nir_shader_get_entrypoint(nir),
               nir_var_shader_out);
      NIR_PASS(_, nir, nir_lower_global_vars_to_local);
      NIR_PASS(_, nir, nir_split_var_copies);
      NIR_PASS(_, nir, nir_lower_var_copies);
   }

   if (nir->info.stage == MESA_SHADER_FRAGMENT && nir->info.fs.uses_discard) {
      NIR_PASS(_, nir, nir_shader_intrinsics_pass, make_helper_volatile, nir_metadata_control_flow,
               NULL);
   }

   /* RADV has done this already, but image-bounds has since asked for sizes. */
   NIR_PASS(_, nir, nir_lower_image, &(nir_lower_image_options){ .lower_cube_size = true });

   /* A ray-tracing shader's payload is made as large as any local variable. */
   NIR_PASS(_, nir, nir_lower_vars_to_ssa);
   NIR_PASS(_, nir, nir_remove_dead_variables, nir_var_function_temp, NULL);

   nir_shader_gather_info(nir, nir_shader_get_entrypoint(nir));

   const struct radv_instance *instance =
      radv_physical_device_instance(radv_device_physical(device));
   nir->has_debug_info = instance->debug_flags & RADV_DEBUG_NIR_DEBUG_INFO;
}

void
radv_gpu_av_expand_if_shared(struct radv_device *device, nir_shader *nir)
{
   /* Before optimization few checks can be proved needless, but later none could block. */
   nir_foreach_variable_with_modes(var, nir, nir_var_mem_shared) {
      radv_gpu_av_expand(device, nir);
      return;
   }
}

#if HAVE_GPU_AV
/* ac_nir_lower_intrinsics_to_args() has done this for the rest of the shader. */
static bool
lower_subgroup_invocation(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   if (intr->intrinsic != nir_intrinsic_load_subgroup_invocation)
      return false;

   b->cursor = nir_before_instr(&intr->instr);
   nir_def_replace(&intr->def, nir_mbcnt_amd(b, nir_imm_int64(b, -1), nir_imm_int(b, 0)));
   return true;
}
#endif

void
radv_gpu_av_lower(struct radv_device *device, nir_shader *nir)
{
#if HAVE_GPU_AV
   const struct radv_physical_device *pdev = radv_device_physical(device);
   bool progress = false;
   if (device->vk.gpu_av)
      NIR_PASS(progress, nir, nir_gpu_av_lower, 64);

   if (progress) {
      NIR_PASS(_, nir, nir_shader_intrinsics_pass, lower_subgroup_invocation,
               nir_metadata_control_flow, NULL);
      NIR_PASS(_, nir, ac_nir_flag_smem_for_loads, pdev->info.gfx_level, pdev->use_llvm);
      NIR_PASS(_, nir, ac_nir_lower_global_access);
   }
#endif
}
