/* SPDX-License-Identifier: MIT */

/* build-args.  The driver is given copies of the application's descriptions, in which each range is
 * cut to its buffer, and indices and instances are those that the check leaves.
 */

#include "vk_acceleration_structure.h"
#include "vk_format.h"
#include "vk_gpu_av_inputs.h"
#include "vk_gpu_av_structures.h"

/* One geometry, as the driver will get it, and its check. */
struct geometry {
   struct vk_gpu_av_inputs *inputs;
   VkAccelerationStructureGeometryDataKHR *data;
   VkAccelerationStructureBuildRangeInfoKHR *range;
   struct gpu_av_input input;
};

static struct vk_gpu_av_device *
device_of(const struct geometry *g)
{
   return g->inputs->recording->object.device;
}

static void
set_source(struct geometry *g, enum gpu_av_input_kind kind, enum gpu_av_rule outside,
           uint64_t address, uint64_t stride, uint32_t size)
{
   struct gpu_av_input *input = &g->input;
   input->kind = kind;
   input->outside = outside;
   input->source = address;
   input->stride = stride;
   input->item_size = size;
   input->held = vk_gpu_av_items_held(device_of(g), address, stride, size, input->count);
   g->range->primitiveCount = input->held;
}

static void
describe_vertices(struct geometry *g)
{
   const VkAccelerationStructureGeometryTrianglesDataKHR *data = &g->data->triangles;
   const struct util_format_description *format = vk_format_description(data->vertexFormat);
   const bool is_indexed = data->indexType != VK_INDEX_TYPE_NONE_KHR;
   const uint32_t component = format->is_array ? format->channel[0].size / 8 : 0;
   struct gpu_av_geometry *geometry = &g->input.geometry;

   geometry->vertices = data->vertexData.deviceAddress +
                        g->range->firstVertex * data->vertexStride +
                        (is_indexed ? 0 : g->range->primitiveOffset);
   geometry->vertex_stride = data->vertexStride;
   geometry->first_vertex = g->range->firstVertex;
   geometry->max_vertex = data->maxVertex;
   geometry->index_size = is_indexed ? vk_index_type_to_bytes(data->indexType) : 0;
   geometry->float_size = format->channel[0].type == UTIL_FORMAT_TYPE_FLOAT ? component : 0;

   /* A fourth component is ignored. */
   geometry->vertex_size =
      component ? component * MIN2(format->nr_channels, 3) : format->block.bits / 8;
   geometry->vertices_held = vk_gpu_av_items_held(
      device_of(g), geometry->vertices, geometry->vertex_stride, geometry->vertex_size, UINT32_MAX);
}

static void
describe_triangles(struct geometry *g)
{
   VkAccelerationStructureGeometryTrianglesDataKHR *data = &g->data->triangles;
   struct gpu_av_geometry *geometry = &g->input.geometry;
   describe_vertices(g);

   if (data->transformData.deviceAddress) {
      geometry->transform = data->transformData.deviceAddress + g->range->transformOffset;
      if (!vk_gpu_av_items_held(device_of(g), geometry->transform, 0, sizeof(VkTransformMatrixKHR),
                                1))
         data->transformData.deviceAddress = 0;
   }

   if (!geometry->index_size) {
      set_source(g, GPU_AV_TRIANGLES, GPU_AV_RULE_BUILD_VERTICES, geometry->vertices,
                 3 * data->vertexStride, 2 * data->vertexStride + geometry->vertex_size);
      return;
   }

   set_source(g, GPU_AV_TRIANGLES, GPU_AV_RULE_BUILD_INDICES,
              data->indexData.deviceAddress + g->range->primitiveOffset, 3 * geometry->index_size,
              3 * geometry->index_size);
   if (!geometry->vertices_held)
      g->range->primitiveCount = 0;
   else if (geometry->vertices_held <= (geometry->index_size == 2 ? UINT16_MAX : UINT32_MAX - 1))
      g->input.copy = vk_gpu_av_room_for_items(g->inputs, g->input.held, 3 * sizeof(uint32_t));

   if (g->input.copy) {
      data->indexType = VK_INDEX_TYPE_UINT32;
      data->indexData.deviceAddress = g->input.copy;
      g->range->primitiveOffset = 0;
   }
}

static void
describe_instances(struct geometry *g)
{
   VkAccelerationStructureGeometryInstancesDataKHR *data = &g->data->instances;
   const uint32_t size = sizeof(VkAccelerationStructureInstanceKHR);
   const uint32_t stride = data->arrayOfPointers ? sizeof(VkDeviceAddress) : size;

   set_source(g, GPU_AV_INSTANCES, GPU_AV_RULE_BUILD_INSTANCES,
              data->data.deviceAddress + g->range->primitiveOffset, stride, stride);
   g->input.geometry.has_pointers = data->arrayOfPointers;
   g->input.copy = vk_gpu_av_room_for_items(g->inputs, g->input.held, size);

   if (g->input.copy) {
      data->arrayOfPointers = false;
      data->data.deviceAddress = g->input.copy;
      g->range->primitiveOffset = 0;
   }
}

static void
describe_geometry(struct geometry *g, VkGeometryTypeKHR type)
{
   if (!g->input.count)
      return;

   if (type == VK_GEOMETRY_TYPE_TRIANGLES_KHR) {
      describe_triangles(g);
   } else if (type == VK_GEOMETRY_TYPE_INSTANCES_KHR) {
      describe_instances(g);
   } else if (type == VK_GEOMETRY_TYPE_AABBS_KHR) {
      set_source(g, GPU_AV_BOXES, GPU_AV_RULE_BUILD_BOXES,
                 g->data->aabbs.data.deviceAddress + g->range->primitiveOffset,
                 g->data->aabbs.stride, sizeof(VkAabbPositionsKHR));
   } else {
      g->input.count = 0;
   }
}

static void
finish_history(struct vk_gpu_av_object *object)
{
   vk_gpu_av_heap_free(&object->device->heap, &((struct vk_gpu_av_history *)object)->memory);
}

/* Returns NULL without memory. */
static struct vk_gpu_av_history *
create_history(struct vk_gpu_av_recording *recording, uint64_t primitives)
{
   struct vk_gpu_av_device *av = recording->object.device;
   struct vk_gpu_av_history *history = vk_gpu_av_object_create(
      av, sizeof(*history), VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR, finish_history);
   struct vk_gpu_av_history *held = NULL;

   if (history && vk_gpu_av_heap_alloc(&av->heap, primitives * sizeof(uint32_t), &history->memory))
      held = vk_gpu_av_recording_hold(recording, history);
   else
      vk_gpu_av_out_of_memory(av, VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR);

   vk_gpu_av_unref(history);
   return held;
}

/* Returns what the build's geometries share.  Its build is 0 without memory. */
static struct gpu_av_geometry
begin_build(struct vk_gpu_av_inputs *inputs,
            const VkAccelerationStructureBuildGeometryInfoKHR *info,
            const VkAccelerationStructureBuildRangeInfoKHR *ranges)
{
   struct vk_gpu_av_recording *recording = inputs->recording;
   struct vk_gpu_av_filling *filling =
      vk_gpu_av_add_filling(inputs->handle, info->dstAccelerationStructure, info->type);
   struct gpu_av_geometry shared = { 0 };
   if (!filling)
      return shared;

   filling->shadow = vk_gpu_av_recording_alloc(recording, sizeof(*filling->shadow), &shared.build);
   for (uint32_t i = 0; i < info->geometryCount; i++)
      filling->primitives += ranges[i].primitiveCount;

   if (info->mode == VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR) {
      filling->source = vk_gpu_av_recording_hold(
         recording, vk_gpu_av_get(recording->object.device, info->srcAccelerationStructure));
   }
   if ((info->flags & VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR) &&
       filling->primitives && filling->source != filling->target)
      filling->history = create_history(recording, filling->primitives);

   inputs->writes |= filling->history != NULL;
   shared.history = filling->history ? filling->history->memory.address : 0;
   return shared;
}

/* Makes the info and its ranges the driver's.  Returns false without memory. */
static bool
add_build(struct vk_gpu_av_inputs *inputs, void *mem_ctx, uint32_t index,
          VkAccelerationStructureBuildGeometryInfoKHR *info,
          const VkAccelerationStructureBuildRangeInfoKHR **ranges)
{
   struct gpu_av_geometry shared = begin_build(inputs, info, *ranges);
   VkAccelerationStructureGeometryKHR *geometries =
      ralloc_array(mem_ctx, VkAccelerationStructureGeometryKHR, info->geometryCount);
   VkAccelerationStructureBuildRangeInfoKHR *cut =
      ralloc_array(mem_ctx, VkAccelerationStructureBuildRangeInfoKHR, info->geometryCount);
   bool complete = shared.build && geometries && cut;

   for (uint32_t i = 0; complete && i < info->geometryCount; i++) {
      geometries[i] = info->pGeometries ? info->pGeometries[i] : *info->ppGeometries[i];
      cut[i] = (*ranges)[i];

      const bool is_top = geometries[i].geometryType == VK_GEOMETRY_TYPE_INSTANCES_KHR;
      struct geometry g = {
         inputs,
         &geometries[i].geometry,
         &cut[i],
         { .where = { 0, is_top ? index : i, index },
           .count = cut[i].primitiveCount,
           .geometry = shared },
      };
      shared.first_primitive += cut[i].primitiveCount;
      describe_geometry(&g, geometries[i].geometryType);
      complete = vk_gpu_av_add_input(inputs, &g.input);
   }

   info->pGeometries = geometries;
   info->ppGeometries = NULL;
   *ranges = cut;
   return complete;
}

static int
compare_addresses(const void *left, const void *right)
{
   const uint64_t *a = left, *b = right;
   return (*a > *b) - (*a < *b);
}

/* Returns false without memory. */
static bool
add_targets(struct vk_gpu_av_inputs *inputs, void *mem_ctx, uint32_t count,
            const VkAccelerationStructureBuildGeometryInfoKHR *infos)
{
   uint64_t *sorted = ralloc_array(mem_ctx, uint64_t, count);
   void *hidden =
      vk_gpu_av_recording_alloc(inputs->recording, count * sizeof(uint64_t), &inputs->targets);
   if (!sorted || !hidden)
      return false;

   for (uint32_t i = 0; i < count; i++)
      sorted[i] = vk_acceleration_structure_get_va(
         vk_acceleration_structure_from_handle(infos[i].dstAccelerationStructure));
   qsort(sorted, count, sizeof(*sorted), compare_addresses);

   memcpy(hidden, sorted, count * sizeof(*sorted));
   inputs->target_count = count;
   return true;
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_CmdBuildAccelerationStructuresKHR(
   VkCommandBuffer handle, uint32_t count, const VkAccelerationStructureBuildGeometryInfoKHR *infos,
   const VkAccelerationStructureBuildRangeInfoKHR *const *ranges)
{
   VK_GPU_AV_FROM(handle);
   void *mem_ctx = ralloc_context(NULL);
   VkAccelerationStructureBuildGeometryInfoKHR *our_infos =
      ralloc_memdup(mem_ctx, infos, count * sizeof(*infos));
   const VkAccelerationStructureBuildRangeInfoKHR **our_ranges =
      ralloc_memdup(mem_ctx, (const void *)ranges, count * sizeof(*ranges));
   struct vk_gpu_av_inputs inputs;
   bool checked = false;

   if (count && mem_ctx && our_infos && our_ranges &&
       vk_gpu_av_begin_inputs(&inputs, handle, GPU_AV_INSTANCES)) {
      checked = add_targets(&inputs, mem_ctx, count, infos);
      for (uint32_t i = 0; checked && i < count; i++)
         checked = add_build(&inputs, mem_ctx, i, &our_infos[i], &our_ranges[i]);

      if (!checked) {
         vk_gpu_av_out_of_memory(av, VK_OBJECT_TYPE_COMMAND_BUFFER);
         util_dynarray_clear(&inputs.inputs);
      }
      checked &= vk_gpu_av_check_inputs(&inputs, "vkCmdBuildAccelerationStructuresKHR");
   }

   /* This also takes back the histories that nothing will write. */
   for (uint32_t i = 0; !checked && i < count; i++)
      vk_gpu_av_add_filling(handle, infos[i].dstAccelerationStructure, infos[i].type);

   if (checked && !(av->options.flags & GPU_AV_FAST))
      av->next->CmdBuildAccelerationStructuresKHR(handle, count, our_infos, our_ranges);
   else
      av->next->CmdBuildAccelerationStructuresKHR(handle, count, infos, ranges);
   ralloc_free(mem_ctx);
}
