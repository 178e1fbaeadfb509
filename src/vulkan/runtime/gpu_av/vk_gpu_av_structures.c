/* SPDX-License-Identifier: MIT */

/* Notes which acceleration structures have been built as top-level ones.
 *
 * A structure counts as built from when a command that fills it is recorded.
 * That is never later than the command runs, so no valid ray is refused.
 *
 * Structures that start at the same place in memory can stand for each other, even
 * after the one that was built is destroyed.  So it is the place that is built.
 */

#include "util/hash_table.h"
#include "vk_acceleration_structure.h"
#include "vk_gpu_av_resources.h"

struct place {
   bool built;
   /* Of struct vk_gpu_av_resource: those that descriptors may refer to. */
   struct list_head structures;
};

/* Returns NULL if the memory is unknown, as that of a sparse buffer is. */
static struct place *
get_place(const struct vk_gpu_av_resource *structure, VkAccelerationStructureKHR handle)
{
   struct vk_gpu_av_resource *memory = structure->parent ? structure->parent->parent : NULL;
   if (memory && !memory->places)
      memory->places = _mesa_hash_table_u64_create(NULL);
   if (!memory || !memory->places)
      return NULL;

   const uint64_t address =
      vk_acceleration_structure_get_va(vk_acceleration_structure_from_handle(handle));
   struct place *place = _mesa_hash_table_u64_search(memory->places, address);
   if (place)
      return place;

   place = rzalloc(memory->places, struct place);
   if (place) {
      list_inithead(&place->structures);
      _mesa_hash_table_u64_insert(memory->places, address, place);
   }
   return place;
}

static void
set_built(struct vk_gpu_av_resource *structure)
{
   structure->descriptor.flags |= GPU_AV_DESC_BUILT;
   list_for_each_entry(struct vk_gpu_av_descriptor_ref, use, &structure->uses, link)
      use->descriptor->flags |= GPU_AV_DESC_BUILT;
}

void
vk_gpu_av_place_structure(struct vk_gpu_av_device *av, VkAccelerationStructureKHR handle)
{
   struct vk_gpu_av_resource *structure = vk_gpu_av_get(av, handle);
   if (!structure || structure->bottom_level || !list_is_empty(&structure->place_link) ||
       (structure->descriptor.flags & GPU_AV_DESC_BUILT))
      return;

   struct place *place = get_place(structure, handle);
   if (!place || place->built)
      set_built(structure);
   else
      list_add(&structure->place_link, &place->structures);
}

static void
mark_built(struct vk_gpu_av_device *av, VkAccelerationStructureKHR handle)
{
   const struct vk_gpu_av_resource *structure = vk_gpu_av_get(av, handle);
   if (!structure || structure->bottom_level)
      return;

   simple_mtx_lock(&av->lock);
   struct place *place = get_place(structure, handle);
   if (place && !place->built) {
      place->built = true;
      list_for_each_entry(struct vk_gpu_av_resource, alias, &place->structures, place_link)
         set_built(alias);
   }
   simple_mtx_unlock(&av->lock);
}

static void
mark_builds(struct vk_gpu_av_device *av, uint32_t count,
            const VkAccelerationStructureBuildGeometryInfoKHR *infos)
{
   for (uint32_t i = 0; i < count; i++) {
      if (infos[i].type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR)
         mark_built(av, infos[i].dstAccelerationStructure);
   }
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_CmdBuildAccelerationStructuresKHR(
   VkCommandBuffer cmd, uint32_t count, const VkAccelerationStructureBuildGeometryInfoKHR *infos,
   const VkAccelerationStructureBuildRangeInfoKHR *const *ranges)
{
   VK_GPU_AV_FROM(cmd);
   mark_builds(av, count, infos);
   av->next->CmdBuildAccelerationStructuresKHR(cmd, count, infos, ranges);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_CmdBuildAccelerationStructuresIndirectKHR(
   VkCommandBuffer cmd, uint32_t count, const VkAccelerationStructureBuildGeometryInfoKHR *infos,
   const VkDeviceAddress *addresses, const uint32_t *strides, const uint32_t *const *max_primitives)
{
   VK_GPU_AV_FROM(cmd);
   mark_builds(av, count, infos);
   av->next->CmdBuildAccelerationStructuresIndirectKHR(cmd, count, infos, addresses, strides,
                                                       max_primitives);
}

VKAPI_ATTR VkResult VKAPI_CALL
vk_gpu_av_checks_BuildAccelerationStructuresKHR(
   VkDevice device, VkDeferredOperationKHR operation, uint32_t count,
   const VkAccelerationStructureBuildGeometryInfoKHR *infos,
   const VkAccelerationStructureBuildRangeInfoKHR *const *ranges)
{
   VK_GPU_AV_FROM(device);
   mark_builds(av, count, infos);
   return av->next->BuildAccelerationStructuresKHR(device, operation, count, infos, ranges);
}

/* The source is not looked at: the command that builds it may be recorded later. */
#define DEFINE_COPIES(name, Info)                                                                  \
   VKAPI_ATTR void VKAPI_CALL vk_gpu_av_checks_Cmd##name(VkCommandBuffer cmd, const Info *info)    \
   {                                                                                               \
      VK_GPU_AV_FROM(cmd);                                                                         \
      mark_built(av, info->dst);                                                                   \
      av->next->Cmd##name(cmd, info);                                                              \
   }                                                                                               \
   VKAPI_ATTR VkResult VKAPI_CALL vk_gpu_av_checks_##name(                                         \
      VkDevice device, VkDeferredOperationKHR operation, const Info *info)                         \
   {                                                                                               \
      VK_GPU_AV_FROM(device);                                                                      \
      mark_built(av, info->dst);                                                                   \
      return av->next->name(device, operation, info);                                              \
   }

DEFINE_COPIES(CopyAccelerationStructureKHR, VkCopyAccelerationStructureInfoKHR)
DEFINE_COPIES(CopyMemoryToAccelerationStructureKHR, VkCopyMemoryToAccelerationStructureInfoKHR)
