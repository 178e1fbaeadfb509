/* SPDX-License-Identifier: MIT */

/* Copies of set layouts, pipeline layouts and update templates, which each driver
 * keeps in a form of its own.
 */

#define XXH_INLINE_ALL
#include "util/xxhash.h"
#include "vk_gpu_av_opaque.h"
#include "vk_util.h"

static void
finish_set_layout(struct vk_gpu_av_object *object)
{
   struct vk_gpu_av_set_layout *layout = (struct vk_gpu_av_set_layout *)object;

   for (uint32_t i = 0; i < layout->binding_count; i++) {
      const struct vk_gpu_av_binding *binding = &layout->bindings[i];
      for (uint32_t j = 0; binding->immutable_samplers && j < binding->count; j++)
         vk_gpu_av_unref(binding->immutable_samplers[j]);
      free(binding->immutable_samplers);
   }
   vk_gpu_av_heap_free(&object->device->heap, &layout->memory);
}

static bool
copy_binding(struct vk_gpu_av_device *av, struct vk_gpu_av_binding *binding,
             const VkDescriptorSetLayoutBinding *info, VkDescriptorBindingFlags flags)
{
   *binding = (struct vk_gpu_av_binding){
      .number = info->binding,
      .type = info->descriptorType,
      .count = info->descriptorCount,
      .variable = flags & VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT,
   };

   if ((binding->type != VK_DESCRIPTOR_TYPE_SAMPLER &&
        binding->type != VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER) ||
       !info->pImmutableSamplers)
      return true;

   binding->immutable_samplers = calloc(binding->count, sizeof(struct vk_gpu_av_resource *));
   for (uint32_t i = 0; binding->immutable_samplers && i < binding->count; i++)
      binding->immutable_samplers[i] =
         vk_gpu_av_ref(vk_gpu_av_get(av, info->pImmutableSamplers[i]));
   return binding->immutable_samplers != NULL;
}

static bool
lay_out_bindings(struct vk_gpu_av_set_layout *layout, VkDescriptorSetLayout handle)
{
   qsort(layout->bindings, layout->binding_count, sizeof(layout->bindings[0]),
         vk_gpu_av_compare_bindings);

   const uint64_t count =
      layout->binding_count ? layout->bindings[layout->binding_count - 1].number + 1ull : 0;
   const size_t header = sizeof(struct gpu_av_set) + sizeof(struct gpu_av_opaque_set);
   const uint64_t size = header + (count + 1) * sizeof(struct gpu_av_binding);
   if (!vk_gpu_av_heap_alloc(&layout->object.device->heap, size, &layout->memory))
      return false;

   struct gpu_av_set *shadow = memset(layout->memory.map, 0, size);
   struct gpu_av_binding *shadow_bindings = (struct gpu_av_binding *)((char *)shadow + header);
   memcpy(shadow->descriptors, &VK_GPU_AV_UNKNOWN_OPAQUE_SET, sizeof(struct gpu_av_opaque_set));
   shadow->bindings = layout->shadow_bindings = layout->memory.address + header;
   shadow->binding_count = layout->shadow_binding_count = count;

   layout->shadow_end = GPU_AV_HEAD(GPU_AV_HEADS);
   for (uint32_t i = 0; i < layout->binding_count; i++) {
      struct vk_gpu_av_binding *binding = &layout->bindings[i];
      const uint32_t elements = vk_gpu_av_elements(binding, binding->count);
      const uint32_t definition[] = { binding->number, binding->type, binding->count,
                                      binding->immutable_samplers != NULL };

      const bool has_head = binding->number < GPU_AV_HEADS;
      const bool is_head = has_head && elements == 1 && !binding->variable;

      binding->copies_head = has_head && !is_head;
      binding->first = is_head ? GPU_AV_HEAD(binding->number) : layout->shadow_end;
      binding->first_slot = layout->slot_count + binding->copies_head;
      shadow_bindings[binding->number] = (struct gpu_av_binding){ binding->first, elements };
      if (layout->opaque) {
         shadow_bindings[binding->number].first =
            layout->is_pushed ? 0 : vk_gpu_av_opaque_place(layout->object.device, handle, binding);
      }

      if (binding->type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
          binding->type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC) {
         binding->dynamic = layout->dynamic_count + 1;
         layout->dynamic_count += elements;
      }

      layout->shadow_end += is_head ? 0 : elements;
      layout->slot_count = binding->first_slot + elements;
      layout->has_immutable_samplers |= binding->immutable_samplers != NULL;
      layout->has_inline_blocks |= binding->type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
      layout->hash = XXH64(definition, sizeof(definition), layout->hash);
   }
   return true;
}

static void
created_CreateDescriptorSetLayout(struct vk_gpu_av_device *av,
                                  const VkDescriptorSetLayoutCreateInfo *info,
                                  VkDescriptorSetLayout handle)
{
   struct vk_gpu_av_set_layout *layout = vk_gpu_av_object_create(
      av, sizeof(*layout) + info->bindingCount * sizeof(layout->bindings[0]),
      VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, finish_set_layout);
   if (!layout)
      return;

   const VkDescriptorSetLayoutBindingFlagsCreateInfo *flags =
      vk_find_struct_const(info->pNext, DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO);
   bool complete = true;

   layout->is_pushed = info->flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT;
   layout->opaque = info->flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT;
   for (uint32_t i = 0; i < info->bindingCount; i++) {
      if (!info->pBindings[i].descriptorCount)
         continue;

      struct vk_gpu_av_binding *binding = &layout->bindings[layout->binding_count++];
      const VkDescriptorBindingFlags own =
         flags && flags->bindingCount ? flags->pBindingFlags[i] : 0;
      complete &= copy_binding(av, binding, &info->pBindings[i], own);
      binding->opaque_stride = layout->opaque ? vk_gpu_av_opaque_stride(av, info, i) : 0;
      layout->changes_when_bound |=
         (own & (VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT |
                 VK_DESCRIPTOR_BINDING_UPDATE_UNUSED_WHILE_PENDING_BIT)) != 0;
   }

   if (complete && lay_out_bindings(layout, handle)) {
      vk_gpu_av_attach(layout, vk_gpu_av_base(handle));
   } else {
      vk_gpu_av_out_of_memory(av, VK_OBJECT_TYPE_DESCRIPTOR_SET);
      vk_gpu_av_unref(layout);
   }
}

static void
finish_pipeline_layout(struct vk_gpu_av_object *object)
{
   struct vk_gpu_av_pipeline_layout *layout = (struct vk_gpu_av_pipeline_layout *)object;
   for (unsigned i = 0; i < GPU_AV_MAX_SETS; i++)
      vk_gpu_av_unref(layout->sets[i]);
}

static void
created_CreatePipelineLayout(struct vk_gpu_av_device *av, const VkPipelineLayoutCreateInfo *info,
                             VkPipelineLayout handle)
{
   struct vk_gpu_av_pipeline_layout *layout = vk_gpu_av_object_create(
      av, sizeof(*layout), VK_OBJECT_TYPE_PIPELINE_LAYOUT, finish_pipeline_layout);

   for (uint32_t i = 0; layout && i < MIN2(info->setLayoutCount, GPU_AV_MAX_SETS); i++)
      layout->sets[i] = vk_gpu_av_ref(vk_gpu_av_get(av, info->pSetLayouts[i]));
   vk_gpu_av_attach(layout, vk_gpu_av_base(handle));
}

static void
created_CreateDescriptorUpdateTemplate(struct vk_gpu_av_device *av,
                                       const VkDescriptorUpdateTemplateCreateInfo *info,
                                       VkDescriptorUpdateTemplate handle)
{
   const size_t size = info->descriptorUpdateEntryCount * sizeof(VkDescriptorUpdateTemplateEntry);
   struct vk_gpu_av_template *template = vk_gpu_av_object_create(
      av, sizeof(*template) + size, VK_OBJECT_TYPE_DESCRIPTOR_UPDATE_TEMPLATE, NULL);
   if (!template)
      return;

   template->bind_point = info->pipelineBindPoint;
   template->entry_count = info->descriptorUpdateEntryCount;
   if (size)
      memcpy(template->entries, info->pDescriptorUpdateEntries, size);
   vk_gpu_av_attach(template, vk_gpu_av_base(handle));
}

VK_GPU_AV_DEFINE_LIFETIME(CreateDescriptorSetLayout, DestroyDescriptorSetLayout,
                          VkDescriptorSetLayoutCreateInfo, VkDescriptorSetLayout, vk_gpu_av_release)
VK_GPU_AV_DEFINE_LIFETIME(CreatePipelineLayout, DestroyPipelineLayout, VkPipelineLayoutCreateInfo,
                          VkPipelineLayout, vk_gpu_av_release)
VK_GPU_AV_DEFINE_LIFETIME(CreateDescriptorUpdateTemplate, DestroyDescriptorUpdateTemplate,
                          VkDescriptorUpdateTemplateCreateInfo, VkDescriptorUpdateTemplate,
                          vk_gpu_av_release)
