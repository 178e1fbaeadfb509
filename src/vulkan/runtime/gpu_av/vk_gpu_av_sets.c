/* SPDX-License-Identifier: MIT */

/* Descriptor sets and their pools, from allocation to release. */

#include "vk_gpu_av_descriptors.h"
#include "vk_util.h"

/* A pool has state only so that it can free its sets. */
struct pool {
   struct vk_gpu_av_object object;
   struct list_head sets;
};

static void
finish_set(struct vk_gpu_av_object *object)
{
   struct vk_gpu_av_set *set = (struct vk_gpu_av_set *)object;
   struct vk_gpu_av_device *av = object->device;

   simple_mtx_lock(&av->lock);
   for (uint32_t i = 0; i < set->slot_count; i++) {
      vk_gpu_av_descriptor_ref_set(&set->slots[i].resource, NULL, NULL);
      vk_gpu_av_descriptor_ref_set(&set->slots[i].sampler, NULL, NULL);
   }
   simple_mtx_unlock(&av->lock);

   vk_gpu_av_heap_free(&av->heap, &set->memory);
   vk_gpu_av_unref(set->layout);
}

struct vk_gpu_av_set *
vk_gpu_av_set_create(struct vk_gpu_av_set_layout *layout, uint32_t variable_count)
{
   if (!layout)
      return NULL;

   /* Only the last binding can have a variable count. */
   struct vk_gpu_av_device *av = layout->object.device;
   const struct vk_gpu_av_binding *last =
      layout->binding_count ? &layout->bindings[layout->binding_count - 1] : NULL;
   const uint32_t unused = last && last->variable ? vk_gpu_av_elements(last, last->count) -
                                                       vk_gpu_av_elements(last, variable_count)
                                                  : 0;
   const uint32_t slot_count = layout->slot_count - unused, end = layout->shadow_end - unused;

   struct vk_gpu_av_set *set =
      vk_gpu_av_object_create(av, sizeof(*set) + slot_count * sizeof(set->slots[0]),
                              VK_OBJECT_TYPE_DESCRIPTOR_SET, finish_set);
   if (!set)
      return NULL;

   const size_t size = sizeof(struct gpu_av_set) + end * sizeof(struct gpu_av_descriptor);
   const size_t contents_size =
      gpu_av_tracks_contents(&av->options) ? end * sizeof(struct gpu_av_contents) : 0;
   if (!vk_gpu_av_heap_alloc(&av->heap, size + contents_size, &set->memory)) {
      vk_gpu_av_out_of_memory(av, VK_OBJECT_TYPE_DESCRIPTOR_SET);
      vk_gpu_av_unref(set);
      return NULL;
   }

   if (contents_size)
      set->contents = memset((char *)set->memory.map + size, 0, contents_size);
   set->layout = vk_gpu_av_ref(layout);
   set->variable_count = variable_count;
   set->slot_count = slot_count;
   *(struct gpu_av_set *)set->memory.map =
      (struct gpu_av_set){ layout->shadow_bindings, layout->shadow_binding_count, end };
   for (uint32_t place = 0; place < GPU_AV_HEAD(GPU_AV_HEADS); place++)
      vk_gpu_av_set_descriptors(set)[place] = VK_GPU_AV_DESCRIPTOR_WITHOUT(GPU_AV_DESC_IN_ARRAY);

   /* Clearing a large set takes long, and touches no other resource than these. */
   if (layout->has_immutable_samplers)
      simple_mtx_lock(&av->lock);
   vk_gpu_av_set_clear(set);
   if (layout->has_immutable_samplers)
      simple_mtx_unlock(&av->lock);
   return set;
}

/* A command buffer that bound the set keeps its shadow, and finds it unwritten. */
static void
free_set(struct vk_gpu_av_device *av, struct vk_gpu_av_set *set)
{
   if (!set)
      return;

   vk_gpu_av_detach(av, vk_gpu_av_base(set->object.handle));
   list_del(&set->pool_link);

   if (p_atomic_read(&set->object.references) > 1) {
      vk_gpu_av_explain_faults(av);

      simple_mtx_lock(&av->lock);
      vk_gpu_av_set_clear(set);
      simple_mtx_unlock(&av->lock);
   }
   vk_gpu_av_unref(set);
}

static void
free_sets(struct vk_gpu_av_device *av, struct pool *pool)
{
   if (pool) {
      list_for_each_entry_safe(struct vk_gpu_av_set, set, &pool->sets, pool_link)
         free_set(av, set);
   }
}

static void
created_CreateDescriptorPool(struct vk_gpu_av_device *av, const VkDescriptorPoolCreateInfo *info,
                             VkDescriptorPool handle)
{
   struct pool *pool =
      vk_gpu_av_object_create(av, sizeof(*pool), VK_OBJECT_TYPE_DESCRIPTOR_POOL, NULL);
   if (pool)
      list_inithead(&pool->sets);
   vk_gpu_av_attach(pool, vk_gpu_av_base(handle));
}

static void
destroying_pool(struct vk_gpu_av_device *av, struct vk_object_base *base)
{
   free_sets(av, vk_gpu_av_state(av, base));
   vk_gpu_av_release(av, base);
}

VK_GPU_AV_DEFINE_LIFETIME(CreateDescriptorPool, DestroyDescriptorPool, VkDescriptorPoolCreateInfo,
                          VkDescriptorPool, destroying_pool)

VKAPI_ATTR VkResult VKAPI_CALL
vk_gpu_av_checks_ResetDescriptorPool(VkDevice device, VkDescriptorPool pool,
                                     VkDescriptorPoolResetFlags flags)
{
   VK_GPU_AV_FROM(device);
   free_sets(av, vk_gpu_av_get(av, pool));
   return av->next->ResetDescriptorPool(device, pool, flags);
}

VKAPI_ATTR VkResult VKAPI_CALL
vk_gpu_av_checks_AllocateDescriptorSets(VkDevice device, const VkDescriptorSetAllocateInfo *info,
                                        VkDescriptorSet *handles)
{
   VK_GPU_AV_FROM(device);
   const VkResult result = av->next->AllocateDescriptorSets(device, info, handles);
   struct pool *pool = vk_gpu_av_get(av, info->descriptorPool);
   if (result != VK_SUCCESS || !pool)
      return result;

   const VkDescriptorSetVariableDescriptorCountAllocateInfo *counts =
      vk_find_struct_const(info->pNext, DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO);

   for (uint32_t i = 0; i < info->descriptorSetCount; i++) {
      struct vk_gpu_av_set *set = vk_gpu_av_set_create(
         vk_gpu_av_get(av, info->pSetLayouts[i]),
         counts && counts->descriptorSetCount ? counts->pDescriptorCounts[i] : 0);
      if (set)
         list_addtail(&set->pool_link, &pool->sets);
      vk_gpu_av_attach(set, vk_gpu_av_base(handles[i]));
   }
   return result;
}

VKAPI_ATTR VkResult VKAPI_CALL
vk_gpu_av_checks_FreeDescriptorSets(VkDevice device, VkDescriptorPool pool, uint32_t count,
                                    const VkDescriptorSet *handles)
{
   VK_GPU_AV_FROM(device);
   for (uint32_t i = 0; i < count; i++)
      free_set(av, vk_gpu_av_get(av, handles[i]));
   return av->next->FreeDescriptorSets(device, pool, count, handles);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_UpdateDescriptorSets(VkDevice device, uint32_t write_count,
                                      const VkWriteDescriptorSet *writes, uint32_t copy_count,
                                      const VkCopyDescriptorSet *copies)
{
   VK_GPU_AV_FROM(device);
   av->next->UpdateDescriptorSets(device, write_count, writes, copy_count, copies);
   vk_gpu_av_explain_faults(av);

   simple_mtx_lock(&av->lock);
   for (uint32_t i = 0; i < write_count; i++) {
      struct vk_gpu_av_set *set = vk_gpu_av_get(av, writes[i].dstSet);
      if (set)
         vk_gpu_av_set_write(set, &writes[i]);
   }
   for (uint32_t i = 0; i < copy_count; i++) {
      struct vk_gpu_av_set *set = vk_gpu_av_get(av, copies[i].dstSet);
      if (set)
         vk_gpu_av_set_copy(set, vk_gpu_av_get(av, copies[i].srcSet), &copies[i]);
   }
   simple_mtx_unlock(&av->lock);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_UpdateDescriptorSetWithTemplate(VkDevice device, VkDescriptorSet handle,
                                                 VkDescriptorUpdateTemplate template,
                                                 const void *data)
{
   VK_GPU_AV_FROM(device);
   av->next->UpdateDescriptorSetWithTemplate(device, handle, template, data);

   struct vk_gpu_av_set *set = vk_gpu_av_get(av, handle);
   if (set) {
      vk_gpu_av_explain_faults(av);
      simple_mtx_lock(&av->lock);
      vk_gpu_av_set_write_template(set, vk_gpu_av_get(av, template), data);
      simple_mtx_unlock(&av->lock);
   }
}
