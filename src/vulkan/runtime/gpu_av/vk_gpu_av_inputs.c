/* SPDX-License-Identifier: MIT */

#include "vk_gpu_av_inputs.h"

#include "vk_gpu_av_meta.h"

#define BUILD_KINDS BITFIELD_RANGE(GPU_AV_TRIANGLES, GPU_AV_COPIES - GPU_AV_TRIANGLES)

/* Invocations loop, so that an input's share of the dispatch stays small. */
#define ITEMS_PER_WORKGROUP (4 * GPU_AV_INPUT_WORKGROUP)
#define MAX_WORKGROUPS      1024

/* Each rule that is broken in a command takes a slot. */
#define RULES_PER_COMMAND 24

static uint32_t
wanted_kinds(const struct vk_gpu_av_device *av)
{
   const struct vk_features *features = &av->vk->enabled_features;
   uint32_t kinds = 0;

   if (gpu_av_check_enabled(&av->options, GPU_AV_BUILD_ARGS) && av->addresses)
      kinds |= features->accelerationStructure ? BUILD_KINDS : 0;

   if (gpu_av_check_enabled(&av->options, GPU_AV_COPY_ARGS)) {
      if (av->addresses && features->indirectMemoryCopy)
         kinds |= BITFIELD_BIT(GPU_AV_COPIES);
      if (av->addresses && features->indirectMemoryToImageCopy)
         kinds |= BITFIELD_BIT(GPU_AV_IMAGE_COPIES);
      if (!av->vk->enabled_extensions.EXT_depth_range_unrestricted)
         kinds |= BITFIELD_BIT(GPU_AV_DEPTHS);
   }
   return kinds;
}

const char *
vk_gpu_av_inputs_init(struct vk_gpu_av_device *av)
{
   const uint32_t kinds = wanted_kinds(av);
   if (!kinds)
      return NULL;
   if (!av->driver->dispatch)
      return "the driver cannot run the shader that checks inputs";

   struct gpu_av_site_table *table = av->inputs.table =
      gpu_av_site_table_create(NULL, VK_GPU_AV_INPUTS_KEY);
   for (int row = 0; row < GPU_AV_INPUT_KINDS; row++) {
      struct gpu_av_site site = { .facts = { .kind = GPU_AV_SITE_RULE, .size = row } };
      if (!table || gpu_av_site_table_add(table, &site) != row)
         return "out of memory";
   }

   if (!vk_gpu_av_meta_init(av, &av->inputs, nir_gpu_av_build_inputs(table, kinds)))
      return "out of memory";
   av->input_kinds = kinds;
   return NULL;
}

bool
vk_gpu_av_begin_inputs(struct vk_gpu_av_inputs *inputs, VkCommandBuffer handle,
                       enum gpu_av_input_kind kind)
{
   VK_GPU_AV_FROM(handle);
   struct vk_gpu_av_command_buffer *cmd = vk_gpu_av_recording_into(av, handle);
   if (!cmd || !(av->input_kinds & BITFIELD_BIT(kind)))
      return false;

   if (!vk_gpu_av_can_dispatch(av, handle)) {
      vk_gpu_av_report_gap(av, GPU_AV_COPY_ARGS, GPU_AV_GAP_TRANSFER_QUEUE);
      return false;
   }

   *inputs = (struct vk_gpu_av_inputs){ handle, cmd->recording, UTIL_DYNARRAY_INIT };
   return true;
}

uint32_t
vk_gpu_av_items_held(struct vk_gpu_av_device *av, uint64_t address, uint64_t stride, uint32_t size,
                     uint32_t count)
{
   const uint64_t rest = count ? vk_gpu_av_rest_of_buffer(av, address) : 0;
   return rest < size ? 0 : stride ? MIN2((rest - size) / stride, count - 1) + 1 : count;
}

uint64_t
vk_gpu_av_room_for_items(struct vk_gpu_av_inputs *inputs, uint32_t count, uint32_t size)
{
   uint64_t address;
   if (!count || (inputs->recording->object.device->options.flags & GPU_AV_FAST) ||
       !vk_gpu_av_recording_alloc_copy(inputs->recording, (uint64_t)count * size, &address))
      return 0;

   inputs->writes = true;
   return address;
}

bool
vk_gpu_av_add_input(struct vk_gpu_av_inputs *inputs, const struct gpu_av_input *input)
{
   if (!input->count)
      return true;

   struct gpu_av_input *added = util_dynarray_grow(&inputs->inputs, struct gpu_av_input, 1);
   if (!added) {
      vk_gpu_av_out_of_memory(inputs->recording->object.device, VK_OBJECT_TYPE_COMMAND_BUFFER);
      return false;
   }

   const uint32_t share = input->kind == GPU_AV_COPIES ? 4 : ITEMS_PER_WORKGROUP;
   *added = *input;
   added->workgroups = CLAMP(DIV_ROUND_UP((uint64_t)input->held, share), 1, MAX_WORKGROUPS);
   return true;
}

/* Returns the address of a struct gpu_av_inputs, or 0 without memory. */
static uint64_t
upload(const struct vk_gpu_av_inputs *inputs, const char *name, uint32_t *workgroups)
{
   struct vk_gpu_av_recording *recording = inputs->recording;
   struct gpu_av_inputs job = {
      .targets = inputs->targets,
      .count = util_dynarray_num_elements(&inputs->inputs, struct gpu_av_input),
      .target_count = inputs->target_count,
   };

   uint64_t address;
   void *hidden = vk_gpu_av_recording_alloc(recording, sizeof(job), &address);
   void *array = vk_gpu_av_recording_alloc(recording, inputs->inputs.size, &job.inputs);
   uint64_t *first =
      vk_gpu_av_recording_alloc(recording, job.count * sizeof(*first), &job.first_workgroups);
   const struct vk_gpu_av_command command = { .name = name,
                                              .table = recording->object.device->inputs.table };
   if (!hidden || !array || !first || !vk_gpu_av_add_own_command(recording, command, &job.record))
      return 0;

   *workgroups = 0;
   util_dynarray_foreach(&inputs->inputs, struct gpu_av_input, input) {
      *first++ = *workgroups;
      *workgroups += input->workgroups;
   }
   memcpy(array, inputs->inputs.data, inputs->inputs.size);
   memcpy(hidden, &job, sizeof(job));

   recording->room.faults += RULES_PER_COMMAND;
   return address;
}

/* Drivers build and copy with compute shaders, and a later check reads the history. */
static void
publish(const struct vk_gpu_av_device *av, VkCommandBuffer handle)
{
   vk_gpu_av_meta_barrier(av, handle, VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
                          VK_ACCESS_2_SHADER_READ_BIT);
}

bool
vk_gpu_av_check_inputs(struct vk_gpu_av_inputs *inputs, const char *name)
{
   struct vk_gpu_av_device *av = inputs->recording->object.device;
   const bool is_empty = !inputs->inputs.size;
   uint32_t workgroups;
   const uint64_t job = is_empty ? 0 : upload(inputs, name, &workgroups);

   if (job) {
      vk_gpu_av_meta_dispatch(av, &av->inputs, inputs->handle, job, workgroups, false);
      if (inputs->writes)
         publish(av, inputs->handle);
   } else if (!is_empty) {
      vk_gpu_av_out_of_memory(av, VK_OBJECT_TYPE_COMMAND_BUFFER);
   }

   util_dynarray_fini(&inputs->inputs);
   return job || is_empty;
}
