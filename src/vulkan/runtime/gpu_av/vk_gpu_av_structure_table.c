/* SPDX-License-Identifier: MIT */

/* Keeps the struct gpu_av_structure_table. */

#include "vk_gpu_av_structures.h"

#define MIN_ENTRIES 256

static uint32_t
entry_count(const struct vk_gpu_av_structure_table *table)
{
   return (UINT32_MAX >> table->shift) + 1;
}

static struct gpu_av_structure *
entry_at(const struct vk_gpu_av_structure_table *table, uint32_t index)
{
   return &((struct gpu_av_structure_table *)table->memory.map)->entries[index];
}

/* The address's entry, or else the free one that it would get. */
static uint32_t
find(const struct vk_gpu_av_structure_table *table, uint64_t address)
{
   uint32_t index =
      (uint32_t)(address >> GPU_AV_STRUCTURE_HASH_SHIFT) * GPU_AV_STRUCTURE_HASH_FACTOR >>
      table->shift;
   while (table->keys[index].address && table->keys[index].address != address)
      index = (index + 1) % entry_count(table);
   return index;
}

static struct gpu_av_structure *
store(struct vk_gpu_av_structure_table *table, struct vk_gpu_av_table_key key)
{
   const uint32_t index = find(table, key.address);
   struct gpu_av_structure *entry = entry_at(table, index);

   table->used += !table->keys[index].address;
   table->keys[index] = key;
   entry->rule = key.rule;
   entry->address = key.address;
   return entry;
}

static void
finish_table(struct vk_gpu_av_object *object)
{
   vk_gpu_av_heap_free(&object->device->heap,
                       &((struct vk_gpu_av_structure_table *)object)->memory);
}

static bool
is_live(struct vk_gpu_av_table_key key)
{
   return key.address && key.rule != GPU_AV_RULE_REFERENCE_DESTROYED;
}

/* Leaves out the structures that were destroyed.  The old table may be NULL, and so the result. */
static struct vk_gpu_av_structure_table *
create_table(struct vk_gpu_av_device *av, const struct vk_gpu_av_structure_table *old)
{
   const uint32_t old_count = old ? entry_count(old) : 0;
   uint32_t live = 0;
   for (uint32_t i = 0; i < old_count; i++)
      live += is_live(old->keys[i]);

   const uint32_t count = util_next_power_of_two(MAX2(4 * live, MIN_ENTRIES));
   const size_t size =
      sizeof(struct gpu_av_structure_table) + count * sizeof(struct gpu_av_structure);
   struct vk_gpu_av_structure_table *table =
      vk_gpu_av_object_create(av, sizeof(*table) + count * sizeof(table->keys[0]),
                              VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR, finish_table);
   if (!table || !vk_gpu_av_heap_alloc(&av->heap, size, &table->memory)) {
      vk_gpu_av_out_of_memory(av, VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR);
      vk_gpu_av_unref(table);
      return NULL;
   }

   struct gpu_av_structure_table *shadow = memset(table->memory.map, 0, size);
   shadow->shift = table->shift = 32 - util_logbase2(count);

   for (uint32_t i = 0; i < old_count; i++) {
      if (is_live(old->keys[i]))
         memcpy(store(table, old->keys[i])->users, entry_at(old, i)->users,
                sizeof(shadow->entries[0].users));
   }
   return table;
}

void
vk_gpu_av_set_reference_rule(struct vk_gpu_av_device *av, uint64_t address, enum gpu_av_rule rule)
{
   struct vk_gpu_av_structure_table *table = av->structures.table;
   if (av->structures.has_no_table || !(av->input_kinds & BITFIELD_BIT(GPU_AV_INSTANCES)))
      return;

   if (!table || 2 * table->used >= entry_count(table)) {
      av->structures.table = create_table(av, table);
      av->structures.has_no_table = !av->structures.table;
      vk_gpu_av_unref(table);
   }
   if (av->structures.table)
      store(av->structures.table, (struct vk_gpu_av_table_key){ address, rule });
}

void
vk_gpu_av_take_users(struct vk_gpu_av_device *av, uint64_t address,
                     uint32_t users[GPU_AV_STRUCTURE_USERS])
{
   const struct vk_gpu_av_structure_table *table = av->structures.table;
   struct gpu_av_structure *entry = table ? entry_at(table, find(table, address)) : NULL;

   for (unsigned i = 0; i < GPU_AV_STRUCTURE_USERS; i++)
      users[i] = entry ? entry->users[i] : 0;
   if (entry)
      memset(entry->users, 0, sizeof(entry->users));
}
