/* SPDX-License-Identifier: MIT */

#ifndef VK_GPU_AV_DESCRIPTORS_H
#define VK_GPU_AV_DESCRIPTORS_H

/* The shadow of layouts and descriptor sets.  Drivers' own descriptors do not
 * say whether they were written, and their sizes are rounded.
 */

#include "gpu_av/abi/gpu_av_opaque.h"
#include "vk_gpu_av_resources.h"

#define VK_GPU_AV_DESCRIPTOR_WITHOUT(flags)                                                        \
   ((struct gpu_av_descriptor){ UINT32_MAX, GPU_AV_DESC_ANY_USE & ~(flags) })

#define VK_GPU_AV_UNCHECKED_DESCRIPTOR VK_GPU_AV_DESCRIPTOR_WITHOUT(0)
#define VK_GPU_AV_UNWRITTEN_DESCRIPTOR                                                             \
   VK_GPU_AV_DESCRIPTOR_WITHOUT(GPU_AV_DESC_WRITTEN | GPU_AV_DESC_SAMPLER_WRITTEN)

#define VK_GPU_AV_UNKNOWN_OPAQUE_SET                                                               \
   ((struct gpu_av_opaque_set){ VK_GPU_AV_DESCRIPTOR_WITHOUT(GPU_AV_DESC_IN_ARRAY),                \
                                VK_GPU_AV_UNCHECKED_DESCRIPTOR })

struct vk_gpu_av_binding {
   uint32_t number;
   VkDescriptorType type;
   /** As the layout gives it: for an inline uniform block, in bytes. */
   uint32_t count;
   bool variable;
   /** The place of its first descriptor in a set's shadow, and that descriptor's slot. */
   uint32_t first, first_slot;
   /** Whether its head is a copy.  That has the slot in front of the first. */
   bool copies_head;
   /** One more than the index of its first dynamic offset, or 0. */
   uint32_t dynamic;
   /** In a descriptor buffer, the size of each, or 0 if they are not judged. */
   uint32_t opaque_stride;
   /** With a reference to each that has state.  NULL if there are none. */
   struct vk_gpu_av_resource **immutable_samplers;
};

struct vk_gpu_av_set_layout {
   struct vk_gpu_av_object object;
   bool opaque, is_pushed, has_immutable_samplers, has_inline_blocks;
   /** Whether its sets may be written while a command buffer has them bound. */
   bool changes_when_bound;
   /** Equal for layouts that are defined alike. */
   uint64_t hash;

   /** A struct gpu_av_set with an empty struct gpu_av_opaque_set, then the bindings. */
   struct gpu_av_memory memory;
   /** The start of every set's shadow, but for "end". */
   uint64_t shadow_bindings;
   uint32_t shadow_binding_count;
   /** Those of a set whose variable count is the largest. */
   uint32_t shadow_end, slot_count;
   uint32_t dynamic_count;

   /** Those that have descriptors, in order. */
   uint32_t binding_count;
   struct vk_gpu_av_binding bindings[];
};

struct vk_gpu_av_pipeline_layout {
   struct vk_gpu_av_object object;
   struct vk_gpu_av_set_layout *sets[GPU_AV_MAX_SETS];
};

struct vk_gpu_av_template {
   struct vk_gpu_av_object object;
   VkPipelineBindPoint bind_point;
   uint32_t entry_count;
   VkDescriptorUpdateTemplateEntry entries[];
};

struct vk_gpu_av_slot {
   struct vk_gpu_av_descriptor_ref resource, sampler;
};

struct vk_gpu_av_set {
   struct vk_gpu_av_object object;
   struct vk_gpu_av_set_layout *layout;
   uint32_t variable_count;
   struct list_head pool_link;

   /** A struct gpu_av_set */
   struct gpu_av_memory memory;
   /** In that memory, for each place.  NULL unless contents are followed. */
   struct gpu_av_contents *contents;
   /** The attachment_bit of each view that it has ever had. */
   uint64_t attachment_bits;
   uint32_t slot_count;
   struct vk_gpu_av_slot slots[];
};

static inline int
vk_gpu_av_compare_bindings(const void *left, const void *right)
{
   const struct vk_gpu_av_binding *a = left, *b = right;
   return (a->number > b->number) - (a->number < b->number);
}

/** The flags among GPU_AV_DESC_TYPES that a descriptor has, or 0 for a type that is unknown. */
static inline uint32_t
vk_gpu_av_type_flags(VkDescriptorType type)
{
   static const uint32_t flags[] = {
      [VK_DESCRIPTOR_TYPE_SAMPLER] = GPU_AV_DESC_SAMPLER,
      [VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER] = GPU_AV_DESC_SAMPLED_IMAGE | GPU_AV_DESC_SAMPLER,
      [VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE] = GPU_AV_DESC_SAMPLED_IMAGE,
      [VK_DESCRIPTOR_TYPE_STORAGE_IMAGE] = GPU_AV_DESC_STORAGE_IMAGE,
      [VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER] = GPU_AV_DESC_UNIFORM_TEXELS,
      [VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER] = GPU_AV_DESC_STORAGE_TEXELS,
      [VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER] = GPU_AV_DESC_UNIFORM_BUFFER,
      [VK_DESCRIPTOR_TYPE_STORAGE_BUFFER] = GPU_AV_DESC_STORAGE_BUFFER,
      [VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC] = GPU_AV_DESC_UNIFORM_BUFFER,
      [VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC] = GPU_AV_DESC_STORAGE_BUFFER,
      [VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT] = GPU_AV_DESC_INPUT_ATTACHMENT,
   };
   if (type == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR)
      return GPU_AV_DESC_ACCELERATION_STRUCTURE;
   return type < ARRAY_SIZE(flags) ? flags[type] : 0;
}

/** Returns NULL if the layout has no descriptors there. */
static inline const struct vk_gpu_av_binding *
vk_gpu_av_find_binding(const struct vk_gpu_av_set_layout *layout, uint32_t number)
{
   if (number < layout->binding_count && layout->bindings[number].number == number)
      return &layout->bindings[number];

   const struct vk_gpu_av_binding key = { .number = number };
   return bsearch(&key, layout->bindings, layout->binding_count, sizeof(key),
                  vk_gpu_av_compare_bindings);
}

/** How many descriptors a shader can index, given the count that Vulkan uses. */
static inline uint32_t
vk_gpu_av_elements(const struct vk_gpu_av_binding *binding, uint32_t count)
{
   return binding->type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK ? 1 : count;
}

static inline uint32_t
vk_gpu_av_set_elements(const struct vk_gpu_av_set *set, const struct vk_gpu_av_binding *binding)
{
   return vk_gpu_av_elements(binding, binding->variable ? set->variable_count : binding->count);
}

static inline struct gpu_av_descriptor *
vk_gpu_av_set_descriptors(const struct vk_gpu_av_set *set)
{
   return ((struct gpu_av_set *)set->memory.map)->descriptors;
}

/** The layout may be NULL, and so may the result. */
struct vk_gpu_av_set *vk_gpu_av_set_create(struct vk_gpu_av_set_layout *layout,
                                           uint32_t variable_count);

/* vk_gpu_av_writes.c.  The device's lock must be held for these. */

/** Makes every descriptor unwritten. */
void vk_gpu_av_set_clear(struct vk_gpu_av_set *set);

/** Ignores write->dstSet. */
void vk_gpu_av_set_write(struct vk_gpu_av_set *set, const VkWriteDescriptorSet *write);

/** Without a template, it is unknown what was written, and the set goes unchecked. */
void vk_gpu_av_set_write_template(struct vk_gpu_av_set *set,
                                  const struct vk_gpu_av_template *template, const void *data);

/** Without a source, the destinations go unchecked. */
void vk_gpu_av_set_copy(struct vk_gpu_av_set *to, const struct vk_gpu_av_set *from,
                        const VkCopyDescriptorSet *copy);

/** The sets must have layouts that are defined alike. */
void vk_gpu_av_set_copy_all(struct vk_gpu_av_set *to, const struct vk_gpu_av_set *from);

#endif
