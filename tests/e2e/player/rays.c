/* SPDX-License-Identifier: MIT */

/* Ray tracing, with one scene.  A ray along +z from the origin meets a triangle
 * at t = 2, and one from (10, 0, 0) meets a box between t = 2 and t = 3.
 * Neither is opaque.
 */

#include "player.h"

/* The rows of every shader binding table. */
enum row {
   ROW_RAYGEN,
   ROW_MISS,
   ROW_TRIANGLE,
   ROW_BOX,
   ROW_CALLABLE,
   ROW_COUNT,
};

/* At least any handle's size, and a multiple of any alignment of tables and scratch memory. */
#define ALIGNMENT 256

static VkDeviceAddress
align_up(VkDeviceAddress address)
{
   return (address + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

VkDeviceAddress
new_scratch(const struct call *c, VkDeviceSize size)
{
   return align_up(new_private_buffer(c, NULL, size + ALIGNMENT)->address);
}

void
create_structure_handle(const struct call *c, struct object *o, VkAccelerationStructureTypeKHR type,
                        VkBuffer storage, VkDeviceSize size)
{
   const VkAccelerationStructureCreateInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
      .buffer = storage,
      .size = size,
      .type = type,
   };
   CHECK(PROC(c, vkCreateAccelerationStructureKHR)(c->dev, &info, NULL, &o->scene));
   o->storage = storage;
   o->size = size;

   const VkAccelerationStructureDeviceAddressInfoKHR address_info = {
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR,
      .accelerationStructure = o->scene,
   };
   o->address = PROC(c, vkGetAccelerationStructureDeviceAddressKHR)(c->dev, &address_info);
}

static void
create_structure(const struct call *c, struct object *o,
                 const VkAccelerationStructureGeometryKHR *geometry, uint32_t count, bool build)
{
   VkAccelerationStructureBuildGeometryInfoKHR build_info = {
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
      .type = geometry->geometryType == VK_GEOMETRY_TYPE_INSTANCES_KHR
                 ? VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR
                 : VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
      .geometryCount = 1,
      .pGeometries = geometry,
   };
   VkAccelerationStructureBuildSizesInfoKHR sizes = {
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR,
   };
   PROC(c, vkGetAccelerationStructureBuildSizesKHR)
   (c->dev, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &build_info, &count, &sizes);

   const VkDeviceSize size = sizes.accelerationStructureSize;
   create_structure_handle(c, o, build_info.type, new_private_buffer(c, NULL, size)->buffer, size);
   if (!build)
      return;

   const VkAccelerationStructureBuildRangeInfoKHR range = { .primitiveCount = count },
                                                  *ranges = &range;
   build_info.dstAccelerationStructure = o->scene;
   build_info.scratchData.deviceAddress = new_scratch(c, sizes.buildScratchSize);
   PROC(c, vkCmdBuildAccelerationStructuresKHR)(c->cb, 1, &build_info, &ranges);
   full_barrier(c);
}

static void
create_scene(const struct call *c)
{
   static const float corners[3][3] = { { -1, -1, 2 }, { 3, -1, 2 }, { -1, 3, 2 } };
   static const VkAabbPositionsKHR box = { 9, -1, 2, 11, 1, 3 };

   const VkAccelerationStructureGeometryKHR shapes[] = {
      {
         .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
         .geometryType = VK_GEOMETRY_TYPE_TRIANGLES_KHR,
         .geometry.triangles = {
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
            .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
            .vertexData.deviceAddress = new_private_buffer(c, corners, sizeof(corners))->address,
            .vertexStride = sizeof(corners[0]),
            .maxVertex = 2,
            .indexType = VK_INDEX_TYPE_NONE_KHR,
         },
      },
      {
         .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
         .geometryType = VK_GEOMETRY_TYPE_AABBS_KHR,
         .geometry.aabbs = {
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_AABBS_DATA_KHR,
            .data.deviceAddress = new_private_buffer(c, &box, sizeof(box))->address,
            .stride = sizeof(box),
         },
      },
   };

   VkAccelerationStructureInstanceKHR instances[ARRAY_SIZE(shapes)];
   for (uint32_t i = 0; i < ARRAY_SIZE(shapes); i++) {
      struct object *bottom = new_private_object(c, VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR);
      create_structure(c, bottom, &shapes[i], 1, true);
      instances[i] = (VkAccelerationStructureInstanceKHR){
         .transform.matrix = { { 1, 0, 0, 0 }, { 0, 1, 0, 0 }, { 0, 0, 1, 0 } },
         .mask = 0xff,
         .instanceShaderBindingTableRecordOffset = i,
         .accelerationStructureReference = bottom->address,
      };
   }

   const VkAccelerationStructureGeometryKHR geometry = {
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
      .geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR,
      .geometry.instances = {
         .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
         .data.deviceAddress = new_private_buffer(c, instances, sizeof(instances))->address,
      },
   };
   struct object *top = new_object(c, VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR);
   create_structure(c, top, &geometry, ARRAY_SIZE(instances), arg(c, "built"));
   name_object(c, top);
}

static void
alias_scene(const struct call *c)
{
   const struct object *source = arg_object(c, "source");
   create_structure_handle(c, new_object(c, VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR),
                           VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR, source->storage,
                           source->size);
}

static void
copy_scene(const struct call *c)
{
   const VkCopyAccelerationStructureInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_INFO_KHR,
      .src = arg_object(c, "source")->scene,
      .dst = arg_object(c, "id")->scene,
   };
   PROC(c, vkCmdCopyAccelerationStructureKHR)(c->cb, &info);
   full_barrier(c);
}

static uint32_t
find_stage(const struct stages *stages, VkShaderStageFlagBits stage)
{
   for (uint32_t i = 0; i < stages->count; i++) {
      if (stages->infos[i].stage == stage)
         return i;
   }
   return VK_SHADER_UNUSED_KHR;
}

static uint32_t
find_last_stage(const struct stages *stages, VkShaderStageFlagBits stage)
{
   for (uint32_t i = stages->count; i--;) {
      if (stages->infos[i].stage == stage)
         return i;
   }
   return VK_SHADER_UNUSED_KHR;
}

/* Returns false if the pipeline has no shader for the row.  Of two closest-hit
 * shaders, the triangle gets the first and the box the second.
 */
static bool
describe_group(const struct stages *stages, enum row row,
               VkRayTracingShaderGroupCreateInfoKHR *group)
{
   *group = (VkRayTracingShaderGroupCreateInfoKHR){
      .sType = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
      .generalShader = VK_SHADER_UNUSED_KHR,
      .closestHitShader = VK_SHADER_UNUSED_KHR,
      .anyHitShader = VK_SHADER_UNUSED_KHR,
      .intersectionShader = VK_SHADER_UNUSED_KHR,
   };

   switch (row) {
   case ROW_TRIANGLE:
      group->type = VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR;
      group->closestHitShader = find_stage(stages, VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR);
      group->anyHitShader = find_stage(stages, VK_SHADER_STAGE_ANY_HIT_BIT_KHR);
      return true;
   case ROW_BOX:
      group->type = VK_RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR;
      group->closestHitShader = find_last_stage(stages, VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR);
      group->intersectionShader = find_stage(stages, VK_SHADER_STAGE_INTERSECTION_BIT_KHR);
      return group->intersectionShader != VK_SHADER_UNUSED_KHR;
   default:
      group->generalShader =
         find_stage(stages, row == ROW_RAYGEN ? VK_SHADER_STAGE_RAYGEN_BIT_KHR
                            : row == ROW_MISS ? VK_SHADER_STAGE_MISS_BIT_KHR
                                              : VK_SHADER_STAGE_CALLABLE_BIT_KHR);
      return group->generalShader != VK_SHADER_UNUSED_KHR;
   }
}

static void
create_ray_pipeline(const struct call *c)
{
   struct stages stages;
   arg_stages(c, &stages);

   VkRayTracingShaderGroupCreateInfoKHR groups[ROW_COUNT];
   enum row rows[ROW_COUNT];
   uint32_t group_count = 0;
   for (enum row row = ROW_RAYGEN; row < ROW_COUNT; row++) {
      if (describe_group(&stages, row, &groups[group_count]))
         rows[group_count++] = row;
   }

   const VkRayTracingPipelineCreateInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
      .flags = arg(c, "flags"),
      .stageCount = stages.count,
      .pStages = stages.infos,
      .groupCount = group_count,
      .pGroups = groups,
      .maxPipelineRayRecursionDepth = 1,
      .layout = arg_object(c, "layout")->layout,
   };
   struct object *o = new_object(c, VK_OBJECT_TYPE_PIPELINE);
   CHECK(PROC(c, vkCreateRayTracingPipelinesKHR)(
      c->dev, VK_NULL_HANDLE, arg_object(c, "cache")->cache, 1, &info, NULL, &o->pipeline));
   name_object(c, o);

   static const uint8_t empty[(ROW_COUNT + 1) * ALIGNMENT];
   const struct object *table = new_private_buffer(c, empty, sizeof(empty));
   o->address = align_up(table->address);

   for (uint32_t i = 0; i < group_count; i++) {
      uint8_t *handle = table->map + (o->address - table->address) + rows[i] * ALIGNMENT;
      CHECK(PROC(c, vkGetRayTracingShaderGroupHandlesKHR)(c->dev, o->pipeline, i, 1, ALIGNMENT,
                                                          handle));
   }
}

static void
trace(const struct call *c)
{
   const VkDeviceAddress table = arg_object(c, "pipeline")->address;
   const VkStridedDeviceAddressRegionKHR raygen = { table + ROW_RAYGEN * ALIGNMENT, ALIGNMENT,
                                                    ALIGNMENT },
                                         miss = { table + ROW_MISS * ALIGNMENT, ALIGNMENT,
                                                  ALIGNMENT },
                                         hit = { table + ROW_TRIANGLE * ALIGNMENT, ALIGNMENT,
                                                 2 * ALIGNMENT },
                                         callable = { table + ROW_CALLABLE * ALIGNMENT, ALIGNMENT,
                                                      ALIGNMENT };
   const struct list size = arg_list(c, "size");

   if (arg(c, "with_tables")) {
      const VkTraceRaysIndirectCommand2KHR command = {
         .raygenShaderRecordAddress = raygen.deviceAddress,
         .raygenShaderRecordSize = raygen.size,
         .width = size.at[0],
         .height = size.at[1],
         .depth = size.at[2],
      };
      const struct object *buffer = new_private_buffer(c, &command, sizeof(command));
      PROC(c, vkCmdTraceRaysIndirect2KHR)(c->cb, buffer->address);
   } else if (arg(c, "indirect")) {
      PROC(c, vkCmdTraceRaysIndirectKHR)
      (c->cb, &raygen, &miss, &hit, &callable,
       arg_object(c, "indirect")->address + arg(c, "offset"));
   } else {
      PROC(c, vkCmdTraceRaysKHR)
      (c->cb, &raygen, &miss, &hit, &callable, size.at[0], size.at[1], size.at[2]);
   }
}

const struct verb ray_verbs[] = {
   { "scene", create_scene },    { "alias_scene", alias_scene },
   { "copy_scene", copy_scene }, { "ray_pipeline", create_ray_pipeline },
   { "trace", trace },           { NULL, NULL },
};
