/* SPDX-License-Identifier: MIT */

#include "vk_gpu_av_structures.h"

#include "util/hash_table.h"
#include "vk_acceleration_structure.h"
#include "vk_buffer.h"
#include "vk_gpu_av_commands.h"

#define TOP_LEVEL    VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR
#define BOTTOM_LEVEL VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR

struct vk_gpu_av_place {
   uint64_t address;
   /* What it has been built as. */
   bool is_top, is_bottom;
   /* Of struct vk_gpu_av_resource: those that are alive. */
   struct list_head structures;

   /* Of its last build.  Both are given up with the last structure. */
   struct vk_gpu_av_history *history;
   uint64_t primitives;
   uint32_t serial;

   /* One more than its place among the users of a bottom level, or 0. */
   uint32_t user;
   /* Whether its last build referred to a structure that is gone. */
   bool is_incomplete;
};

static void
describe(struct vk_gpu_av_resource *structure)
{
   const struct vk_gpu_av_place *place = structure->place;
   const uint32_t mask = GPU_AV_DESC_BUILT | GPU_AV_DESC_COMPLETE;
   const uint32_t flags =
      (place->is_top && structure->level != BOTTOM_LEVEL ? GPU_AV_DESC_BUILT : 0) |
      (place->is_incomplete ? 0 : GPU_AV_DESC_COMPLETE);
   if (structure->descriptor.flags == flags)
      return;

   structure->descriptor.flags = flags;
   list_for_each_entry(struct vk_gpu_av_descriptor_ref, use, &structure->uses, link)
      use->descriptor->flags = (use->descriptor->flags & ~mask) | flags;
}

/* Lets shaders see a change. */
static void
publish(struct vk_gpu_av_device *av, const struct vk_gpu_av_place *place)
{
   list_for_each_entry(struct vk_gpu_av_resource, structure, &place->structures, place_link)
      describe(structure);

   vk_gpu_av_set_reference_rule(av, place->address,
                                list_is_empty(&place->structures) ? GPU_AV_RULE_REFERENCE_DESTROYED
                                : place->is_bottom                ? GPU_AV_RULE_NONE
                                : place->is_top                   ? GPU_AV_RULE_REFERENCE_TOP_LEVEL
                                                                  : GPU_AV_RULE_REFERENCE_UNBUILT);
}

/* A sparse buffer's memory is unknown, and may be built through another address. */
static struct vk_gpu_av_place *
get_place(struct vk_gpu_av_device *av, const struct vk_gpu_av_resource *structure, uint64_t address)
{
   struct vk_gpu_av_resource *memory = structure->parent;
   if (memory && memory->object.type == VK_OBJECT_TYPE_BUFFER)
      memory = memory->parent;

   struct hash_table_u64 **places = memory ? &memory->places : &av->structures.loose;
   if (!*places && !(*places = _mesa_hash_table_u64_create(NULL)))
      return NULL;

   struct vk_gpu_av_place *place = _mesa_hash_table_u64_search(*places, address);
   if (!place && (place = rzalloc(*places, struct vk_gpu_av_place))) {
      place->address = address;
      place->is_top = place->is_bottom = !memory;
      list_inithead(&place->structures);
      _mesa_hash_table_u64_insert(*places, address, place);
   }
   return place;
}

void
vk_gpu_av_place_structure(struct vk_gpu_av_device *av, VkAccelerationStructureKHR handle)
{
   VK_FROM_HANDLE(vk_acceleration_structure, base, handle);
   struct vk_gpu_av_resource *structure = vk_gpu_av_get(av, handle);
   if (base && !structure)
      av->structures.has_no_table = true;
   if (!structure || structure->place || structure->dead ||
       (base->buffer && !base->buffer->device_address))
      return;

   structure->place = get_place(av, structure, vk_acceleration_structure_get_va(base));
   if (structure->place) {
      list_add(&structure->place_link, &structure->place->structures);
      publish(av, structure->place);
   } else {
      vk_gpu_av_out_of_memory(av, VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR);
      structure->descriptor.flags |= GPU_AV_DESC_BUILT;
      av->structures.has_no_table = true;
   }
}

static void
forget_serial(struct vk_gpu_av_device *av, struct vk_gpu_av_place *place)
{
   if (place->serial)
      _mesa_hash_table_u64_remove(av->structures.by_serial, place->serial);
   place->serial = 0;
}

static void
set_history(struct vk_gpu_av_place *place, struct vk_gpu_av_history *history)
{
   vk_gpu_av_ref(history);
   vk_gpu_av_unref(place->history);
   place->history = history;
}

static void
leave_users_incomplete(struct vk_gpu_av_device *av, uint64_t address)
{
   uint32_t serials[GPU_AV_STRUCTURE_USERS];
   vk_gpu_av_take_users(av, address, serials);

   for (unsigned i = 0; i < GPU_AV_STRUCTURE_USERS && av->structures.by_serial; i++) {
      struct vk_gpu_av_place *user =
         _mesa_hash_table_u64_search(av->structures.by_serial, serials[i]);
      if (user) {
         user->is_incomplete = true;
         publish(av, user);
      }
   }
}

void
vk_gpu_av_leave_place(struct vk_gpu_av_resource *structure)
{
   struct vk_gpu_av_device *av = structure->object.device;
   struct vk_gpu_av_place *place = structure->place;

   structure->place = NULL;
   list_delinit(&structure->place_link);
   if (!list_is_empty(&place->structures))
      return;

   set_history(place, NULL);
   forget_serial(av, place);
   if (place->is_bottom)
      leave_users_incomplete(av, place->address);
   publish(av, place);
}

VKAPI_ATTR VkDeviceAddress VKAPI_CALL
vk_gpu_av_checks_GetAccelerationStructureDeviceAddressKHR(
   VkDevice device, const VkAccelerationStructureDeviceAddressInfoKHR *info)
{
   VK_GPU_AV_FROM(device);
   simple_mtx_lock(&av->lock);
   vk_gpu_av_place_structure(av, info->accelerationStructure);
   simple_mtx_unlock(&av->lock);
   return av->next->GetAccelerationStructureDeviceAddressKHR(device, info);
}

/* Keeps the object until the recording is next submitted with nothing in flight. */
static bool
lend(struct vk_gpu_av_recording *recording, void *object)
{
   void **entry = util_dynarray_grow(&recording->lent, void *, 1);
   if (entry)
      *entry = vk_gpu_av_ref(object);
   return entry != NULL;
}

/* Executions that overlap share the shadow, so they can be told no history. */
static struct gpu_av_build
prepare_build(struct vk_gpu_av_recording *recording, const struct vk_gpu_av_filling *filling)
{
   struct vk_gpu_av_device *av = recording->object.device;
   struct vk_gpu_av_place *place = filling->target->place;
   const struct vk_gpu_av_place *source = filling->source ? filling->source->place : NULL;
   struct gpu_av_build build = { 0 };

   if (source && source->history && source->primitives == filling->primitives &&
       !recording->is_simultaneous && lend(recording, source->history))
      build.old_history = source->history->memory.address;

   struct vk_gpu_av_structure_table *table = av->structures.table;
   if (filling->level != TOP_LEVEL || !table || av->structures.has_no_table ||
       !lend(recording, table))
      return build;

   if (!av->structures.by_serial)
      av->structures.by_serial = _mesa_hash_table_u64_create(NULL);
   if (!place->user)
      place->user = av->structures.users++ % GPU_AV_STRUCTURE_USERS + 1;
   if (av->structures.by_serial && !recording->is_simultaneous) {
      av->structures.serials = av->structures.serials % UINT32_MAX + 1;
      place->serial = av->structures.serials;
      _mesa_hash_table_u64_insert(av->structures.by_serial, place->serial, place);
   }

   build.structures = table->memory.address;
   build.serial = place->serial;
   build.user = place->user - 1;
   return build;
}

/* The recording may be NULL if there is no shadow. */
static void
fill(struct vk_gpu_av_device *av, struct vk_gpu_av_recording *recording,
     const struct vk_gpu_av_filling *filling)
{
   struct vk_gpu_av_place *place = filling->target->place;
   if (place)
      forget_serial(av, place);
   if (filling->shadow)
      *filling->shadow = place ? prepare_build(recording, filling) : (struct gpu_av_build){ 0 };
   if (!place)
      return;

   if (filling->source != filling->target) {
      set_history(place, filling->history);
      place->primitives = filling->primitives;
   }
   place->is_top |= filling->level != BOTTOM_LEVEL;
   place->is_bottom |= filling->level != TOP_LEVEL;
   place->is_incomplete = false;
   publish(av, place);
}

static void
fill_all(struct vk_gpu_av_recording *recording)
{
   struct vk_gpu_av_device *av = recording->object.device;
   const struct vk_gpu_av_call *calls = util_dynarray_begin(&recording->calls);
   const uint32_t call_count = util_dynarray_num_elements(&recording->calls, struct vk_gpu_av_call);
   const struct vk_gpu_av_filling *filling = util_dynarray_begin(&recording->fillings);
   const struct vk_gpu_av_filling *end = util_dynarray_end(&recording->fillings);

   while (!recording->running && recording->lent.size)
      vk_gpu_av_unref(util_dynarray_pop(&recording->lent, void *));

   for (uint32_t i = 0; i <= call_count; i++) {
      for (; filling != end && filling->calls_before == i; filling++)
         fill(av, recording, filling);
      if (i < call_count)
         fill_all(calls[i].recording);
   }
}

void
vk_gpu_av_fill_structures(struct vk_gpu_av_recording *recording)
{
   struct vk_gpu_av_device *av = recording->object.device;
   if (!av->vk->enabled_features.accelerationStructure)
      return;

   simple_mtx_lock(&av->lock);
   fill_all(recording);
   simple_mtx_unlock(&av->lock);
}

/* Without a command buffer or memory, it counts as filled at once. */
static struct vk_gpu_av_filling *
add_filling(struct vk_gpu_av_device *av, VkCommandBuffer handle, VkAccelerationStructureKHR target,
            VkAccelerationStructureTypeKHR level)
{
   struct vk_gpu_av_command_buffer *cmd = vk_gpu_av_recording_into(av, handle);
   struct vk_gpu_av_filling filling = { vk_gpu_av_get(av, target), level };
   if (filling.target && level != TOP_LEVEL && level != BOTTOM_LEVEL)
      filling.level = filling.target->level;

   struct vk_gpu_av_filling *added =
      cmd && vk_gpu_av_recording_hold(cmd->recording, filling.target)
         ? util_dynarray_grow(&cmd->recording->fillings, struct vk_gpu_av_filling, 1)
         : NULL;
   if (added) {
      *added = filling;
      added->calls_before =
         util_dynarray_num_elements(&cmd->recording->calls, struct vk_gpu_av_call);
   }

   simple_mtx_lock(&av->lock);
   vk_gpu_av_place_structure(av, target);
   if (filling.target && !added)
      fill(av, NULL, &filling);
   simple_mtx_unlock(&av->lock);
   return added;
}

struct vk_gpu_av_filling *
vk_gpu_av_add_filling(VkCommandBuffer handle, VkAccelerationStructureKHR target,
                      VkAccelerationStructureTypeKHR level)
{
   VK_GPU_AV_FROM(handle);
   return add_filling(av, handle, target, level);
}

/* Neither of our drivers has this or the next. */
VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_CmdBuildAccelerationStructuresIndirectKHR(
   VkCommandBuffer cmd, uint32_t count, const VkAccelerationStructureBuildGeometryInfoKHR *infos,
   const VkDeviceAddress *addresses, const uint32_t *strides, const uint32_t *const *max_primitives)
{
   VK_GPU_AV_FROM(cmd);
   for (uint32_t i = 0; i < count; i++)
      add_filling(av, cmd, infos[i].dstAccelerationStructure, infos[i].type);
   vk_gpu_av_report_gap(av, GPU_AV_BUILD_ARGS, GPU_AV_GAP_OTHER_BUILDS);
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
   for (uint32_t i = 0; i < count; i++)
      add_filling(av, VK_NULL_HANDLE, infos[i].dstAccelerationStructure, infos[i].type);
   vk_gpu_av_report_gap(av, GPU_AV_BUILD_ARGS, GPU_AV_GAP_OTHER_BUILDS);
   return av->next->BuildAccelerationStructuresKHR(device, operation, count, infos, ranges);
}

#define DEFINE_COPIES(name, Info)                                                                  \
   VKAPI_ATTR void VKAPI_CALL vk_gpu_av_checks_Cmd##name(VkCommandBuffer cmd, const Info *info)    \
   {                                                                                               \
      VK_GPU_AV_FROM(cmd);                                                                         \
      add_filling(av, cmd, info->dst, VK_ACCELERATION_STRUCTURE_TYPE_GENERIC_KHR);                 \
      av->next->Cmd##name(cmd, info);                                                              \
   }                                                                                               \
   VKAPI_ATTR VkResult VKAPI_CALL vk_gpu_av_checks_##name(                                         \
      VkDevice device, VkDeferredOperationKHR operation, const Info *info)                         \
   {                                                                                               \
      VK_GPU_AV_FROM(device);                                                                      \
      add_filling(av, VK_NULL_HANDLE, info->dst, VK_ACCELERATION_STRUCTURE_TYPE_GENERIC_KHR);      \
      return av->next->name(device, operation, info);                                              \
   }

DEFINE_COPIES(CopyAccelerationStructureKHR, VkCopyAccelerationStructureInfoKHR)
DEFINE_COPIES(CopyMemoryToAccelerationStructureKHR, VkCopyMemoryToAccelerationStructureInfoKHR)

void
vk_gpu_av_structures_finish(struct vk_gpu_av_device *av)
{
   vk_gpu_av_unref(av->structures.table);
   _mesa_hash_table_u64_destroy(av->structures.loose);
   _mesa_hash_table_u64_destroy(av->structures.by_serial);
}
