/* SPDX-License-Identifier: MIT */

/* Works out what bounds an indirect command's arguments, and records their check.
 *
 * 1. The check reads no draw that lies beyond the count, the maximum or the buffer.
 * 2. A command that can break no rule gets no check, and one whose draws cannot
 *    be errors gets no copy.
 * 3. A count is never copied.  Lowering the command's maximum clamps it.
 */

#include "vk_gpu_av_indirect.h"

#include "vk_buffer.h"
#include "vk_gpu_av_meta.h"
#include "vk_physical_device.h"

/* A maximum may be far above the count, so a dispatch is kept small and its invocations loop. */
#define DRAWS_PER_WORKGROUP (4 * GPU_AV_INDIRECT_WORKGROUP)
#define MAX_WORKGROUPS      256

static const uint32_t argument_sizes[] = {
   [VK_GPU_AV_DISPATCH] = sizeof(VkDispatchIndirectCommand),
   [VK_GPU_AV_DRAW] = sizeof(VkDrawIndirectCommand),
   [VK_GPU_AV_DRAW_INDEXED] = sizeof(VkDrawIndexedIndirectCommand),
   [VK_GPU_AV_DRAW_MESH] = sizeof(VkDrawMeshTasksIndirectCommandEXT),
   [VK_GPU_AV_DRAW_BYTE_COUNT] = sizeof(uint32_t),
   [VK_GPU_AV_DRAWS_ELSEWHERE] = sizeof(VkDrawIndirectCountIndirectCommandEXT),
   [VK_GPU_AV_TRACE] = sizeof(VkTraceRaysIndirectCommandKHR),
   [VK_GPU_AV_TRACE_WITH_TABLES] = sizeof(VkTraceRaysIndirectCommand2KHR),
};

/* From the start of a draw or a sequence to the end of its arguments. */
static uint32_t
item_size(const struct vk_gpu_av_arguments *arguments)
{
   return argument_sizes[arguments->type] +
          (arguments->sequence ? arguments->sequence->action_offset : 0);
}

static void
set_bound(struct gpu_av_indirect *job, enum gpu_av_indirect_value value, uint64_t limit,
          enum gpu_av_rule rule, bool legal)
{
   if (limit < UINT32_MAX) {
      job->bounds[value] =
         (struct gpu_av_bound){ limit, rule,
                                legal ? GPU_AV_INDIRECT_LEGAL : GPU_AV_INDIRECT_ERROR };
   }
}

/* The rules for y, z and the product follow that for x. */
static void
bound_launch(struct gpu_av_indirect *job, enum gpu_av_rule x_rule, const uint32_t limits[3],
             uint32_t product)
{
   for (unsigned i = 0; i <= 3; i++)
      set_bound(job, GPU_AV_INDIRECT_X + i, i < 3 ? limits[i] : product, x_rule + i, false);
}

static void
bound_trace(struct gpu_av_indirect *job, const struct vk_properties *limits)
{
   uint32_t sizes[3];
   for (unsigned i = 0; i < 3; i++) {
      sizes[i] =
         MIN2((uint64_t)limits->maxComputeWorkGroupCount[i] * limits->maxComputeWorkGroupSize[i],
              UINT32_MAX);
   }
   bound_launch(job, GPU_AV_RULE_INDIRECT_WIDTH, sizes, limits->maxRayDispatchInvocationCount);
}

static void
bound_mesh(struct gpu_av_indirect *job, const struct vk_properties *limits,
           const struct vk_gpu_av_bound *bound)
{
   const struct vk_gpu_av_program *pipeline = bound->is_pipeline ? bound->programs[0] : NULL;

   if (pipeline ? pipeline->has_task_stage : bound->programs[MESA_SHADER_TASK] != NULL) {
      bound_launch(job, GPU_AV_RULE_INDIRECT_TASK_X, limits->maxTaskWorkGroupCount,
                   limits->maxTaskWorkGroupTotalCount);
   } else {
      bound_launch(job, GPU_AV_RULE_INDIRECT_MESH_X, limits->maxMeshWorkGroupCount,
                   limits->maxMeshWorkGroupTotalCount);
   }
}

static bool
has_divisor(const struct vk_gpu_av_vertex_format *format)
{
   u_foreach_bit(binding, format->per_instance) {
      if (format->divisors[binding] != 1)
         return true;
   }
   return false;
}

static enum gpu_av_rule
first_instance_rule(struct vk_gpu_av_command_buffer *cmd, bool indexed)
{
   const struct vk_device *device = cmd->object.device->vk;
   if (!device->enabled_features.drawIndirectFirstInstance)
      return indexed ? GPU_AV_RULE_INDIRECT_INDEXED_INSTANCE : GPU_AV_RULE_INDIRECT_INSTANCE;

   /* The EXT extension is older than the property, and has no such restriction. */
   if (device->physical->properties.supportsNonZeroFirstInstance ||
       device->enabled_extensions.EXT_vertex_attribute_divisor ||
       !has_divisor(&cmd->state.vertex_input.format))
      return GPU_AV_RULE_NONE;

   const struct vk_gpu_av_bound *bound = vk_gpu_av_bound(cmd, VK_PIPELINE_BIND_POINT_GRAPHICS);
   const struct vk_gpu_av_program *pipeline = bound->is_pipeline ? bound->programs[0] : NULL;
   return pipeline && !pipeline->vertex_input.dynamic ? GPU_AV_RULE_INDIRECT_DIVISOR
                                                      : GPU_AV_RULE_INDIRECT_DYNAMIC_DIVISOR;
}

static void
bound_indices(struct gpu_av_indirect *job, const struct vk_gpu_av_command_buffer *cmd)
{
   const struct vk_gpu_av_device *av = cmd->object.device;
   const struct vk_gpu_av_index_buffer *indices = &cmd->state.index_buffer;
   const bool legal = av->vk->enabled_features.robustBufferAccess2;

   /* A null index buffer has no end: every index is 0. */
   if (indices->bound && !indices->null && (!legal || (av->options.flags & GPU_AV_STRICT)))
      set_bound(job, GPU_AV_INDIRECT_INDEX_END, indices->count, GPU_AV_RULE_INDIRECT_INDICES,
                legal);
}

static void
bound_each_draw(struct gpu_av_indirect *job, struct vk_gpu_av_command_buffer *cmd,
                const struct vk_gpu_av_arguments *arguments)
{
   const struct vk_properties *limits = &cmd->object.device->vk->physical->properties;
   const struct vk_gpu_av_sequence *sequence = arguments->sequence;

   job->set_word = job->x_word = job->first_word =
      sequence ? sequence->action_offset / sizeof(uint32_t) : 0;
   if (sequence && sequence->set_size) {
      job->set_word = sequence->set_offset / sizeof(uint32_t);
      set_bound(job, GPU_AV_INDIRECT_SET_INDEX, sequence->set_size - 1,
                GPU_AV_RULE_INDIRECT_SET_INDEX, false);
   }

   switch (arguments->type) {
   case VK_GPU_AV_DRAW_BYTE_COUNT:
   case VK_GPU_AV_DRAWS_ELSEWHERE:
      break;
   case VK_GPU_AV_DISPATCH:
      bound_launch(job, GPU_AV_RULE_INDIRECT_DISPATCH_X, limits->maxComputeWorkGroupCount,
                   UINT32_MAX);
      break;
   case VK_GPU_AV_DRAW:
      set_bound(job, GPU_AV_INDIRECT_FIRST_INSTANCE, 0, first_instance_rule(cmd, false), false);
      break;
   case VK_GPU_AV_DRAW_INDEXED:
      set_bound(job, GPU_AV_INDIRECT_FIRST_INSTANCE, 0, first_instance_rule(cmd, true), false);
      if (!sequence || !sequence->binds_indices)
         bound_indices(job, cmd);
      break;
   case VK_GPU_AV_DRAW_MESH:
      bound_mesh(job, limits, vk_gpu_av_bound(cmd, VK_PIPELINE_BIND_POINT_GRAPHICS));
      break;
   case VK_GPU_AV_TRACE:
      bound_trace(job, limits);
      break;
   case VK_GPU_AV_TRACE_WITH_TABLES:
      job->x_word += offsetof(VkTraceRaysIndirectCommand2KHR, width) / sizeof(uint32_t);
      bound_trace(job, limits);
      break;
   }
}

/* Returns the most draws that the command may make. */
static uint32_t
bound_count(struct gpu_av_indirect *job, const struct vk_gpu_av_device *av,
            const struct vk_gpu_av_arguments *arguments)
{
   const VkStridedDeviceAddressRangeKHR *range = &arguments->range;
   const uint32_t size = item_size(arguments);
   const bool counts_draws = arguments->has_count && !arguments->sequence;
   const uint64_t held = range->size < size ? 0
                         : range->stride    ? (range->size - size) / range->stride + 1
                                            : UINT32_MAX;
   const uint32_t limit =
      counts_draws ? av->vk->physical->properties.maxDrawIndirectCount : UINT32_MAX;

   set_bound(job, GPU_AV_INDIRECT_COUNT, limit, GPU_AV_RULE_INDIRECT_COUNT, false);
   if (arguments->draws > held)
      set_bound(job, GPU_AV_INDIRECT_COUNT_IN_BUFFER, held, GPU_AV_RULE_INDIRECT_OVERRUN, false);
   else if (counts_draws)
      set_bound(job, GPU_AV_INDIRECT_COUNT_IN_BUFFER, held, GPU_AV_RULE_INDIRECT_CAPPED, true);

   return MIN3(arguments->draws, held, limit);
}

static unsigned
count_bounds(const struct gpu_av_indirect *job, bool only_errors)
{
   unsigned count = 0;
   for (unsigned i = 0; i < GPU_AV_INDIRECT_VALUES; i++)
      count += job->bounds[i].rule && (!only_errors || job->bounds[i].row == GPU_AV_INDIRECT_ERROR);
   return count;
}

/* Leaves the arguments where they are if there is no room for a copy. */
static void
redirect(struct gpu_av_indirect *job, struct vk_gpu_av_recording *recording,
         struct vk_gpu_av_arguments *arguments)
{
   const uint32_t stride = arguments->sequence ? MAX2(arguments->range.stride, item_size(arguments))
                                               : item_size(arguments);
   const uint64_t size = (uint64_t)MAX2(job->draws, 1) * stride;

   void *copy = vk_gpu_av_recording_alloc_copy(recording, size, &job->copy);
   if (!copy)
      return;

   /* A dispatch reads one draw even if its own buffer is too short to be copied.  Sequences may be
    * read although conditional rendering has discarded the check.
    */
   memset(copy, 0, arguments->sequence ? size : stride);
   job->copy_stride = stride;

   arguments->buffer = vk_gpu_av_recording_last_buffer(recording);
   arguments->offset = job->copy - vk_buffer_from_handle(arguments->buffer)->device_address;
   arguments->range = (VkStridedDeviceAddressRangeKHR){ job->copy, size, stride };
   arguments->flags =
      VK_ADDRESS_COMMAND_FULLY_BOUND_BIT_KHR | VK_ADDRESS_COMMAND_STORAGE_BUFFER_USAGE_BIT_KHR;
}

void
vk_gpu_av_check_arguments(struct vk_gpu_av_command_buffer *cmd, VkCommandBuffer handle,
                          uint64_t record, struct vk_gpu_av_arguments *arguments)
{
   struct vk_gpu_av_device *av = cmd->object.device;
   struct vk_gpu_av_recording *recording = cmd->recording;
   if (!arguments->draws || (arguments->has_count && arguments->count.size < sizeof(uint32_t)))
      return;

   struct gpu_av_indirect job = {
      .record = record,
      .source = arguments->range.address,
      .stride = arguments->range.stride,
      .last_word = item_size(arguments) / sizeof(uint32_t) - 1,
      .form = arguments->sequence    ? GPU_AV_SEQUENCES
              : arguments->draws > 1 ? GPU_AV_MANY_DRAWS
                                     : GPU_AV_ONE_DRAW,
      .fixed_count = arguments->draws,
   };

   bound_each_draw(&job, cmd, arguments);
   const bool reads_draws = count_bounds(&job, false), drops_draws = count_bounds(&job, true);
   const uint32_t draws = bound_count(&job, av, arguments);
   const unsigned bounds = count_bounds(&job, false);
   if (!bounds)
      return;

   uint64_t address;
   struct gpu_av_indirect *hidden = vk_gpu_av_recording_alloc(recording, sizeof(job), &address);
   if (!hidden) {
      vk_gpu_av_out_of_memory(av, VK_OBJECT_TYPE_COMMAND_BUFFER);
      return;
   }

   job.draws = reads_draws ? draws : 0;
   job.count = arguments->has_count ? arguments->count.address
                                    : address + offsetof(struct gpu_av_indirect, fixed_count);
   const uint32_t workgroups =
      CLAMP(DIV_ROUND_UP((uint64_t)job.draws, DRAWS_PER_WORKGROUP), 1, MAX_WORKGROUPS);
   job.invocations = workgroups * GPU_AV_INDIRECT_WORKGROUP;

   if (!(av->options.flags & GPU_AV_FAST) &&
       !(arguments->sequence && arguments->sequence->is_preprocessed)) {
      arguments->draws = draws;
      if (drops_draws || !draws)
         redirect(&job, recording, arguments);
   }
   *hidden = job;

   recording->room.sites += recording->checks_arguments ? 0 : GPU_AV_INDIRECT_VALUES;
   recording->room.faults += bounds;
   recording->checks_arguments = true;

   vk_gpu_av_meta_dispatch(av, &av->indirect, handle, address, workgroups,
                           vk_gpu_av_bind_point(arguments) !=
                              VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR);
}

const char *
vk_gpu_av_indirect_init(struct vk_gpu_av_device *av)
{
   if (!gpu_av_check_enabled(&av->options, GPU_AV_INDIRECT_ARGS))
      return NULL;
   if (!av->driver->dispatch)
      return "the driver cannot run the shader that checks arguments";

   struct gpu_av_site error = { .facts = { .kind = GPU_AV_SITE_RULE } };
   struct gpu_av_site legal = { .facts = { .kind = GPU_AV_SITE_RULE,
                                           .excuse = GPU_AV_EXCUSE_BUFFER_ACCESS_2 } };
   struct gpu_av_site_table *table = av->indirect.table =
      gpu_av_site_table_create(NULL, VK_GPU_AV_INDIRECT_KEY);

   const bool ready = table && gpu_av_site_table_add(table, &error) == GPU_AV_INDIRECT_ERROR &&
                      gpu_av_site_table_add(table, &legal) == GPU_AV_INDIRECT_LEGAL &&
                      vk_gpu_av_meta_init(av, &av->indirect, nir_gpu_av_build_indirect(table));
   return ready ? NULL : "out of memory";
}
