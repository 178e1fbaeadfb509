/* SPDX-License-Identifier: MIT */

/* Acceleration structures that are built from what a test has put in buffers. */

#include "player.h"

/* Enough for any structure of a test, and for its scratch memory. */
#define ROOM (256 * 1024)

#define MAX_BUILDS 4

static void
create_structure(const struct call *c)
{
   struct object *o = new_object(c, VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR);
   const struct object *storage = arg_object(c, "storage");
   create_structure_handle(c, o, arg(c, "level"), storage->buffer, arg(c, "size"));
   name_object(c, o);
}

static VkAccelerationStructureGeometryDataKHR
geometry_data(const struct call *c, VkGeometryTypeKHR type, VkDeviceAddress address)
{
   switch (type) {
   case VK_GEOMETRY_TYPE_TRIANGLES_KHR:
      return (
         VkAccelerationStructureGeometryDataKHR){ .triangles = {
                                                     .sType =
                                                        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
                                                     .vertexFormat = arg(c, "format"),
                                                     .vertexData.deviceAddress = address,
                                                     .vertexStride = arg(c, "stride"),
                                                     .maxVertex = arg(c, "max_vertex"),
                                                     .indexType = arg(c, "indices")
                                                                     ? arg(c, "index_type")
                                                                     : VK_INDEX_TYPE_NONE_KHR,
                                                     .indexData.deviceAddress = arg(c, "indices"),
                                                     .transformData.deviceAddress =
                                                        arg(c, "transform"),
                                                  } };
   case VK_GEOMETRY_TYPE_AABBS_KHR:
      return (
         VkAccelerationStructureGeometryDataKHR){ .aabbs = {
                                                     .sType =
                                                        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_AABBS_DATA_KHR,
                                                     .data.deviceAddress = address,
                                                     .stride = sizeof(VkAabbPositionsKHR),
                                                  } };
   default:
      return (
         VkAccelerationStructureGeometryDataKHR){ .instances = {
                                                     .sType =
                                                        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
                                                     .arrayOfPointers = arg(c, "pointers"),
                                                     .data.deviceAddress = address,
                                                  } };
   }
}

/* Each of "targets" has an entry in "sources", "types", "data" and "counts".  Its geometry is
 * repeated, each time "primitive_offset" further on.
 */
static void
build(const struct call *c)
{
   const struct list targets = arg_list(c, "targets"), sources = arg_list(c, "sources"),
                     types = arg_list(c, "types"), data = arg_list(c, "data"),
                     counts = arg_list(c, "counts");
   const uint32_t repeats = arg(c, "geometries");
   VkAccelerationStructureBuildGeometryInfoKHR infos[MAX_BUILDS];
   VkAccelerationStructureGeometryKHR geometries[MAX_BUILDS][MAX_BUILDS];
   VkAccelerationStructureBuildRangeInfoKHR ranges[MAX_BUILDS][MAX_BUILDS];
   const VkAccelerationStructureBuildRangeInfoKHR *range_lists[MAX_BUILDS];
   if (targets.count > MAX_BUILDS || repeats > MAX_BUILDS)
      fail("too many builds or geometries");

   for (uint32_t i = 0; i < targets.count; i++) {
      for (uint32_t j = 0; j < repeats; j++) {
         geometries[i][j] = (VkAccelerationStructureGeometryKHR){
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
            .geometryType = types.at[i],
            .geometry = geometry_data(c, types.at[i], data.at[i]),
         };
         ranges[i][j] = (VkAccelerationStructureBuildRangeInfoKHR){
            .primitiveCount = counts.at[i],
            .primitiveOffset = j * arg(c, "primitive_offset"),
            .firstVertex = arg(c, "first_vertex"),
         };
      }

      range_lists[i] = ranges[i];
      infos[i] = (VkAccelerationStructureBuildGeometryInfoKHR){
         .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
         .type = types.at[i] == VK_GEOMETRY_TYPE_INSTANCES_KHR
                    ? VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR
                    : VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
         .flags = arg(c, "updatable") ? VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR : 0,
         .mode = sources.at[i] ? VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR
                               : VK_BUILD_ACCELERATION_STRUCTURE_MODE_BUILD_KHR,
         .srcAccelerationStructure = object_by_id(sources.at[i])->scene,
         .dstAccelerationStructure = object_by_id(targets.at[i])->scene,
         .geometryCount = repeats,
         .pGeometries = geometries[i],
         .scratchData.deviceAddress = new_scratch(c, ROOM),
      };
   }

   PROC(c, vkCmdBuildAccelerationStructuresKHR)(c->cb, targets.count, infos, range_lists);
   full_barrier(c);
}

const struct verb build_verbs[] = {
   { "structure", create_structure },
   { "build", build },
   { NULL, NULL },
};
