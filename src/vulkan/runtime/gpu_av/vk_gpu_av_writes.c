/* SPDX-License-Identifier: MIT */

/* Applies writes and copies to a set's shadow, in place, so that updates after
 * binding need nothing more.
 */

#include "vk_buffer.h"
#include "vk_gpu_av_descriptors.h"
#include "vk_gpu_av_structures.h"
#include "vk_util.h"

#define VALID (GPU_AV_DESC_IN_ARRAY | GPU_AV_DESC_VALIDITY)
#define SAMPLER_FLAGS                                                                              \
   (GPU_AV_DESC_SAMPLER_WRITTEN | GPU_AV_DESC_SAMPLER_ALIVE | GPU_AV_DESC_NORMALIZED)

/* Everything that one descriptor holds. */
struct value {
   struct gpu_av_descriptor descriptor;
   struct vk_gpu_av_resource *resource, *sampler;
   /* Into a buffer whose contents are followed. */
   uint32_t offset;
};

/* An update that reaches the end of a binding goes on in the next. */
struct cursor {
   const struct vk_gpu_av_set *set;
   const struct vk_gpu_av_binding *binding;
   uint32_t element;
};

/* A copy or a template may start in a binding that has no descriptors. */
static struct cursor
cursor_at(const struct vk_gpu_av_set *set, uint32_t binding, uint32_t element)
{
   struct cursor c = { set, NULL, element };
   while (set && !c.binding && binding < set->layout->shadow_binding_count)
      c.binding = vk_gpu_av_find_binding(set->layout, binding++);
   return c;
}

/* Returns false once the cursor has left the set.  An inline block's bytes have no shadow. */
static bool
settle(struct cursor *c)
{
   if (!c->binding || c->binding->type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK)
      return false;

   const struct vk_gpu_av_binding *end = c->set->layout->bindings + c->set->layout->binding_count;
   while (c->binding < end && c->element >= vk_gpu_av_set_elements(c->set, c->binding))
      c->element -= vk_gpu_av_set_elements(c->set, c->binding++);
   return c->binding < end;
}

static struct value
load(const struct vk_gpu_av_set *set, const struct vk_gpu_av_binding *binding, uint32_t element)
{
   const struct vk_gpu_av_slot *slot = &set->slots[binding->first_slot + element];
   const uint32_t place = binding->first + element;
   struct value value = { vk_gpu_av_set_descriptors(set)[place], slot->resource.resource,
                          slot->sampler.resource };

   if (set->contents && value.resource)
      value.offset = value.resource->contents.rest - set->contents[place].rest;
   return value;
}

static struct gpu_av_contents
contents_of(const struct vk_gpu_av_binding *binding, uint32_t element, const struct value *value)
{
   if (!value->resource || value->offset > value->resource->contents.size)
      return (struct gpu_av_contents){ 0 };

   struct gpu_av_contents contents = value->resource->contents;
   contents.cells += (uint64_t)value->offset * GPU_AV_CELL_SCALE;
   contents.rest -= value->offset;
   contents.size = MIN2(contents.rest, value->descriptor.size);
   contents.dynamic = binding->dynamic ? binding->dynamic + element : 0;
   return contents;
}

static void
store_slot(struct vk_gpu_av_slot *slot, struct gpu_av_descriptor *descriptor, struct value value)
{
   vk_gpu_av_descriptor_ref_set(&slot->resource, value.resource, descriptor);
   vk_gpu_av_descriptor_ref_set(&slot->sampler, value.sampler, descriptor);
   *descriptor = value.descriptor;
}

static void
store(struct vk_gpu_av_set *set, const struct vk_gpu_av_binding *binding, uint32_t element,
      struct value value)
{
   struct gpu_av_descriptor *descriptors = vk_gpu_av_set_descriptors(set);

   store_slot(&set->slots[binding->first_slot + element], &descriptors[binding->first + element],
              value);
   if (value.resource)
      set->attachment_bits |= value.resource->attachment_bit;
   if (set->contents) {
      struct gpu_av_contents *contents = &set->contents[binding->first + element];
      *contents = contents_of(binding, element, &value);
      set->slots[binding->first_slot + element].resource.contents = contents;
   }
   if (!element && binding->copies_head) {
      store_slot(&set->slots[binding->first_slot - 1], &descriptors[GPU_AV_HEAD(binding->number)],
                 value);
   }
}

/* The sampler is NULL if it has no state. */
static void
set_sampler(struct value *value, VkDescriptorType type, struct vk_gpu_av_resource *sampler)
{
   const uint32_t view_traits = value->resource ? value->resource->descriptor.size
                                : type == VK_DESCRIPTOR_TYPE_SAMPLER ? 0
                                                                     : UINT32_MAX;

   value->descriptor.size = view_traits | (sampler ? sampler->descriptor.size : UINT32_MAX);
   value->sampler = sampler;
   value->descriptor.flags |= SAMPLER_FLAGS;

   if (sampler && sampler->dead)
      value->descriptor.flags &= ~GPU_AV_DESC_SAMPLER_ALIVE;
   if (sampler && !(sampler->descriptor.flags & GPU_AV_DESC_NORMALIZED))
      value->descriptor.flags &= ~GPU_AV_DESC_NORMALIZED;
}

/* Like store(), but an immutable sampler takes the place of the value's. */
static void
store_at(struct vk_gpu_av_set *set, const struct vk_gpu_av_binding *binding, uint32_t element,
         struct value value)
{
   if (binding->immutable_samplers)
      set_sampler(&value, binding->type, binding->immutable_samplers[element]);
   store(set, binding, element, value);
}

static void
fill(struct vk_gpu_av_set *set, struct gpu_av_descriptor descriptor)
{
   for (uint32_t i = 0; i < set->layout->binding_count; i++) {
      const struct vk_gpu_av_binding *binding = &set->layout->bindings[i];
      const uint32_t elements = vk_gpu_av_set_elements(set, binding);
      struct value value = { descriptor };

      if (binding->type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
         value.descriptor.size = binding->variable ? set->variable_count : binding->count;
         value.descriptor.flags = VALID | GPU_AV_DESC_UNIFORM_BUFFER;
      }

      /* An immutable sampler of a set that is pushed must be pushed too. */
      for (uint32_t element = 0; element < elements; element++)
         (set->layout->is_pushed ? store : store_at)(set, binding, element, value);
   }
}

void
vk_gpu_av_set_clear(struct vk_gpu_av_set *set)
{
   fill(set, VK_GPU_AV_UNWRITTEN_DESCRIPTOR);
}

static struct value
resource_value(struct vk_gpu_av_device *av, struct vk_object_base *base, uint32_t type)
{
   if (!base && !av->vk->enabled_features.nullDescriptor)
      return (struct value){ VK_GPU_AV_UNWRITTEN_DESCRIPTOR };

   struct value value = { VK_GPU_AV_UNCHECKED_DESCRIPTOR, vk_gpu_av_state(av, base) };
   if (value.resource) {
      value.descriptor = value.resource->descriptor;
      value.descriptor.flags |= (VALID | type) & ~(value.resource->dead ? GPU_AV_DESC_ALIVE : 0);
   }
   if (!base)
      value.descriptor.flags |= GPU_AV_DESC_NULL;
   return value;
}

static struct value
buffer_value(struct vk_gpu_av_device *av, const VkDescriptorBufferInfo *info, uint32_t type)
{
   struct value value = resource_value(av, vk_gpu_av_base(info->buffer), type);
   if (value.resource) {
      const uint64_t rest = value.resource->size - MIN2(info->offset, value.resource->size);
      value.descriptor.size = MIN3(info->range, rest, UINT32_MAX);
      value.offset = MIN2(info->offset, UINT32_MAX);
   }
   return value;
}

/* Where the layout has an immutable sampler the handle is garbage. */
static struct value
with_sampler(struct vk_gpu_av_device *av, const struct vk_gpu_av_binding *binding,
             VkDescriptorType type, struct value value, const VkDescriptorImageInfo *info)
{
   if (binding->immutable_samplers || (value.descriptor.flags & GPU_AV_DESC_NULL))
      return value;

   set_sampler(&value, type, vk_gpu_av_get(av, info->sampler));
   if (!info->sampler)
      value.descriptor.flags &= ~GPU_AV_DESC_SAMPLER_WRITTEN;
   return value;
}

/* data is what a write's array or a template's data holds for this type. */
static struct value
parse(struct vk_gpu_av_device *av, const struct vk_gpu_av_binding *binding, VkDescriptorType type,
      const void *data)
{
   const VkDescriptorImageInfo *image = data;
   const uint32_t flags = vk_gpu_av_type_flags(type);

   if (flags & GPU_AV_DESC_TEXELS)
      return resource_value(av, vk_gpu_av_base(*(const VkBufferView *)data), flags);
   if (flags & GPU_AV_DESC_BUFFERS)
      return buffer_value(av, data, flags);

   if (flags & GPU_AV_DESC_ACCELERATION_STRUCTURE) {
      vk_gpu_av_place_structure(av, *(const VkAccelerationStructureKHR *)data);
      return resource_value(av, vk_gpu_av_base(*(const VkAccelerationStructureKHR *)data), flags);
   }
   if (!flags)
      return (struct value){ VK_GPU_AV_UNCHECKED_DESCRIPTOR };

   const struct value value = flags & GPU_AV_DESC_IMAGES
                                 ? resource_value(av, vk_gpu_av_base(image->imageView), flags)
                                 : (struct value){ { UINT32_MAX, VALID | flags } };
   return flags & GPU_AV_DESC_SAMPLER ? with_sampler(av, binding, type, value, image) : value;
}

static void
write_entry(struct vk_gpu_av_set *set, const VkDescriptorUpdateTemplateEntry *entry,
            const char *data)
{
   /* An immutable sampler may be written without a value. */
   static const union {
      VkDescriptorBufferInfo buffer;
      VkDescriptorImageInfo image;
   } nothing;
   struct cursor c = cursor_at(set, entry->dstBinding, entry->dstArrayElement);

   for (uint32_t i = 0; i < entry->descriptorCount && settle(&c); i++, c.element++) {
      store_at(set, c.binding, c.element,
               parse(set->object.device, c.binding, entry->descriptorType,
                     data ? data + entry->offset + i * entry->stride : (const char *)&nothing));
   }
}

void
vk_gpu_av_set_write(struct vk_gpu_av_set *set, const VkWriteDescriptorSet *write)
{
   VkDescriptorUpdateTemplateEntry entry = { write->dstBinding, write->dstArrayElement,
                                             write->descriptorCount, write->descriptorType };
   const void *data;

   switch (write->descriptorType) {
   case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
   case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
   case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
   case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC:
      data = write->pBufferInfo;
      entry.stride = sizeof(VkDescriptorBufferInfo);
      break;
   case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
   case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
      data = write->pTexelBufferView;
      entry.stride = sizeof(uint64_t);
      break;
   case VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR: {
      const VkWriteDescriptorSetAccelerationStructureKHR *info =
         vk_find_struct_const(write->pNext, WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR);
      data = info->pAccelerationStructures;
      entry.stride = sizeof(uint64_t);
      break;
   }
   default:
      data = write->pImageInfo;
      entry.stride = sizeof(VkDescriptorImageInfo);
      break;
   }

   write_entry(set, &entry, data);
}

void
vk_gpu_av_set_write_template(struct vk_gpu_av_set *set, const struct vk_gpu_av_template *template,
                             const void *data)
{
   if (!template) {
      fill(set, VK_GPU_AV_UNCHECKED_DESCRIPTOR);
      return;
   }

   for (uint32_t i = 0; i < template->entry_count; i++)
      write_entry(set, &template->entries[i], data);
}

void
vk_gpu_av_set_copy(struct vk_gpu_av_set *to, const struct vk_gpu_av_set *from,
                   const VkCopyDescriptorSet *copy)
{
   struct cursor source = cursor_at(from, copy->srcBinding, copy->srcArrayElement);
   struct cursor target = cursor_at(to, copy->dstBinding, copy->dstArrayElement);

   for (uint32_t i = 0; i < copy->descriptorCount && settle(&target);
        i++, source.element++, target.element++) {
      const struct value value = settle(&source) ? load(from, source.binding, source.element)
                                                 : (struct value){ VK_GPU_AV_UNCHECKED_DESCRIPTOR };
      store_at(to, target.binding, target.element, value);
   }
}

void
vk_gpu_av_set_copy_all(struct vk_gpu_av_set *to, const struct vk_gpu_av_set *from)
{
   for (uint32_t i = 0; i < to->layout->binding_count; i++) {
      const struct vk_gpu_av_binding *binding = &to->layout->bindings[i];
      for (uint32_t element = 0; element < vk_gpu_av_set_elements(to, binding); element++)
         store(to, binding, element, load(from, binding, element));
   }
}
