/* SPDX-License-Identifier: MIT */

/* Keeps the table of descriptors that the driver has made. */

#include "vk_gpu_av_opaque.h"

#include "util/set.h"

#define ENTRIES BITFIELD_BIT(GPU_AV_OPAQUE_INDEX_BITS)

/* In place of a count of owners: the entry never dies. */
#define FOR_GOOD UINT32_MAX

/* The host's copy of an entry, since the device's memory is slow to read. */
struct vk_gpu_av_opaque_entry {
   struct gpu_av_descriptor descriptor;
   /* How many live resources its descriptors refer to. */
   uint32_t owners;
};

/* A replayed descriptor may have been made by another process. */
bool
vk_gpu_av_opaque_init(struct vk_gpu_av_device *av)
{
   const struct vk_features *features = &av->vk->enabled_features;
   if (!(features->descriptorBuffer || features->descriptorHeap) ||
       features->descriptorBufferCaptureReplay || features->descriptorHeapCaptureReplay ||
       !av->addresses || !(av->options.checks & VK_GPU_AV_OPAQUE_CHECKS))
      return true;

   av->opaque.entries = calloc(ENTRIES, sizeof(*av->opaque.entries));
   if (!av->opaque.entries ||
       !vk_gpu_av_heap_alloc(&av->heap, ENTRIES * sizeof(struct gpu_av_descriptor),
                             &av->opaque.table))
      return false;

   struct gpu_av_descriptor *table = av->opaque.table.map;
   for (uint32_t i = 0; i < ENTRIES; i++)
      table[i] = VK_GPU_AV_UNWRITTEN_DESCRIPTOR;
   return true;
}

static struct vk_gpu_av_opaque_entry *
find_entry(const struct vk_gpu_av_device *av, const void *bytes)
{
   uint32_t words[GPU_AV_OPAQUE_WORDS], hash = 0;
   memcpy(words, bytes, sizeof(words));
   for (unsigned i = 0; i < GPU_AV_OPAQUE_WORDS; i++)
      hash = (hash ^ hash >> GPU_AV_OPAQUE_SHIFT ^ words[i]) * GPU_AV_OPAQUE_MULTIPLIER;
   return &av->opaque.entries[MAX2(hash >> (32 - GPU_AV_OPAQUE_INDEX_BITS), MIN2(hash, 1))];
}

static void
publish(const struct vk_gpu_av_device *av, const struct vk_gpu_av_opaque_entry *entry)
{
   ((struct gpu_av_descriptor *)av->opaque.table.map)[entry - av->opaque.entries] =
      entry->descriptor;
}

/* The owner is NULL for a null descriptor, and where it is unknown. */
static struct gpu_av_descriptor
describe(struct vk_gpu_av_device *av, const struct vk_gpu_av_made *made,
         const struct vk_gpu_av_resource *owner)
{
   const struct vk_gpu_av_resource *sampler = vk_gpu_av_state(av, made->sampler);
   struct gpu_av_descriptor descriptor = VK_GPU_AV_DESCRIPTOR_WITHOUT(GPU_AV_DESC_TYPES);
   if (!owner)
      return VK_GPU_AV_UNCHECKED_DESCRIPTOR;

   if (owner->object.type == VK_OBJECT_TYPE_IMAGE_VIEW)
      descriptor = owner->descriptor;
   else if (made->format)
      descriptor = vk_gpu_av_buffer_view_descriptor(av, made->format, made->range.size);
   else if (made->range.address)
      descriptor.size = MIN2(made->range.size, UINT32_MAX);

   /* A sampler's words are not among those that are hashed. */
   if (made->type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER)
      descriptor.size |= sampler ? sampler->descriptor.size : GPU_AV_TRAITS_FILTERS;
   descriptor.flags |= GPU_AV_DESC_IN_ARRAY | GPU_AV_DESC_VALIDITY | GPU_AV_DESC_NORMALIZED |
                       vk_gpu_av_type_flags(made->type);
   return descriptor;
}

static void
add_owner(struct vk_gpu_av_opaque_entry *entry, struct vk_gpu_av_resource *owner)
{
   if (entry->owners == FOR_GOOD)
      return;

   if (owner && !owner->opaque_entries)
      owner->opaque_entries = _mesa_pointer_set_create(NULL);

   bool known;
   if (owner && owner->opaque_entries &&
       _mesa_set_search_or_add(owner->opaque_entries, entry, &known))
      entry->owners += !known;
   else
      entry->owners = FOR_GOOD;
}

void
vk_gpu_av_add_opaque(struct vk_gpu_av_device *av, const struct vk_gpu_av_made *made)
{
   if (!av->opaque.entries || made->size < GPU_AV_OPAQUE_UNIT ||
       !vk_gpu_av_type_flags(made->type) || made->type == VK_DESCRIPTOR_TYPE_SAMPLER ||
       made->type == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR)
      return;

   struct vk_gpu_av_opaque_entry *entry = find_entry(av, made->bytes);

   simple_mtx_lock(&av->lock);
   struct vk_gpu_av_resource *owner = made->range.address
                                         ? vk_gpu_av_buffer_at(av, made->range.address, NULL)
                                         : vk_gpu_av_state(av, made->object);
   if (owner && owner->dead)
      owner = NULL;

   /* The bits of two sizes together are no less than either. */
   struct gpu_av_descriptor descriptor = describe(av, made, owner);
   if (entry->owners) {
      descriptor.size |= entry->descriptor.size;
      descriptor.flags |= entry->descriptor.flags;
   }
   if (memcmp(&descriptor, &entry->descriptor, sizeof(descriptor)) != 0) {
      entry->descriptor = descriptor;
      publish(av, entry);
   }

   add_owner(entry, owner);
   simple_mtx_unlock(&av->lock);
}

/* An address may have been taken from any buffer that holds it. */
void
vk_gpu_av_release_opaque_entries(struct vk_gpu_av_resource *resource)
{
   const struct vk_gpu_av_device *av = resource->object.device;
   struct gpu_av_nearest_range alias;
   const bool has_alias =
      resource->address &&
      gpu_av_address_map_overlap(av->addresses, resource->address, resource->size, &alias);

   set_foreach(resource->opaque_entries, member) {
      struct vk_gpu_av_opaque_entry *entry = (struct vk_gpu_av_opaque_entry *)member->key;
      if (has_alias) {
         entry->owners = FOR_GOOD;
      } else if (entry->owners != FOR_GOOD) {
         entry->owners--;
         if (!entry->owners) {
            entry->descriptor.flags &= ~GPU_AV_DESC_ALIVE;
            publish(av, entry);
         }
      }
   }

   _mesa_set_destroy(resource->opaque_entries, NULL);
   resource->opaque_entries = NULL;
}
