/* SPDX-License-Identifier: MIT */

/* Tracks what descriptors and pointers refer to, from creation to destruction. */

#include "vk_gpu_av_resources.h"

#include "util/hash_table.h"
#include "vk_buffer.h"
#include "vk_gpu_av_contents.h"
#include "vk_gpu_av_opaque.h"
#include "vk_gpu_av_structures.h"
#include "vk_image.h"
#include "vk_util.h"

void
vk_gpu_av_descriptor_ref_set(struct vk_gpu_av_descriptor_ref *use,
                             struct vk_gpu_av_resource *resource,
                             struct gpu_av_descriptor *descriptor)
{
   if (use->resource == resource)
      return;

   if (use->resource) {
      list_del(&use->link);
      vk_gpu_av_unref(use->resource);
   }

   *use = (struct vk_gpu_av_descriptor_ref){ .resource = vk_gpu_av_ref(resource),
                                             .descriptor = descriptor };
   if (resource)
      list_add(&use->link, &resource->uses);
}

static void
finish_resource(struct vk_gpu_av_object *object)
{
   struct vk_gpu_av_resource *resource = (struct vk_gpu_av_resource *)object;
   _mesa_hash_table_u64_destroy(resource->places);
   ralloc_free(resource->died_at);
   vk_gpu_av_unref(resource->parent);
}

static void
adopt(struct vk_gpu_av_resource *parent, struct vk_gpu_av_resource *child)
{
   if (!parent)
      return;

   struct vk_gpu_av_tie *tie = child->parent ? calloc(1, sizeof(*tie)) : &child->tie;
   if (!tie) {
      vk_gpu_av_out_of_memory(child->object.device, child->object.type);
      return;
   }

   if (child->parent) {
      tie->next = child->tie.next;
      child->tie.next = tie;
   } else {
      child->parent = vk_gpu_av_ref(parent);
   }
   tie->child = child;
   list_addtail(&tie->link, &parent->children);
}

static void
cut_ties(struct vk_gpu_av_resource *resource)
{
   list_delinit(&resource->tie.link);

   while (resource->tie.next) {
      struct vk_gpu_av_tie *tie = resource->tie.next;
      resource->tie.next = tie->next;
      list_del(&tie->link);
      free(tie);
   }
}

static void
track(struct vk_gpu_av_device *av, struct vk_object_base *base, struct vk_object_base *parent,
      uint64_t size, struct gpu_av_descriptor descriptor)
{
   struct vk_gpu_av_resource *resource =
      vk_gpu_av_object_create(av, sizeof(*resource), base->type, finish_resource);
   if (!resource)
      return;

   resource->size = size;
   resource->descriptor = descriptor;
   list_inithead(&resource->children);
   list_inithead(&resource->tie.link);
   list_inithead(&resource->place_link);
   list_inithead(&resource->uses);
   vk_gpu_av_attach(resource, base);

   if (parent) {
      simple_mtx_lock(&av->lock);
      adopt(vk_gpu_av_state(av, parent), resource);
      simple_mtx_unlock(&av->lock);
   }
}

/* The backtrace may be NULL. */
static void
mark_dead(struct vk_gpu_av_device *av, struct vk_gpu_av_resource *resource,
          const struct gpu_av_backtrace *trace)
{
   const bool is_sampler = resource->object.type == VK_OBJECT_TYPE_SAMPLER;

   if (trace && !resource->dead)
      resource->died_at = ralloc_memdup(NULL, trace, sizeof(*trace));
   resource->dead = true;
   if (gpu_av_tracks_contents(&av->options))
      vk_gpu_av_release_contents(resource);
   if (resource->range)
      gpu_av_address_map_remove(av->addresses, resource->range);
   resource->range = NULL;

   cut_ties(resource);
   if (resource->place)
      vk_gpu_av_leave_place(resource);
   if (resource->opaque_entries)
      vk_gpu_av_release_opaque_entries(resource);

   /* A parent is kept only for its name, and memory has none in reports. */
   if (resource->parent && resource->parent->object.type == VK_OBJECT_TYPE_DEVICE_MEMORY) {
      vk_gpu_av_unref(resource->parent);
      resource->parent = NULL;
   }

   list_for_each_entry(struct vk_gpu_av_descriptor_ref, use, &resource->uses, link)
      use->descriptor->flags &= ~(is_sampler ? GPU_AV_DESC_SAMPLER_ALIVE : GPU_AV_DESC_ALIVE);

   /* One child may take several ties with it. */
   while (!list_is_empty(&resource->children))
      mark_dead(av, list_first_entry(&resource->children, struct vk_gpu_av_tie, link)->child,
                trace);
}

static void
untrack(struct vk_gpu_av_device *av, struct vk_object_base *base)
{
   struct vk_gpu_av_resource *resource = vk_gpu_av_detach(av, base);
   if (!resource)
      return;

   struct gpu_av_backtrace trace;
   if (av->options.flags & GPU_AV_BACKTRACE)
      gpu_av_capture_backtrace(&trace);

   vk_gpu_av_explain_faults(av);
   simple_mtx_lock(&av->lock);
   mark_dead(av, resource, av->options.flags & GPU_AV_BACKTRACE ? &trace : NULL);
   simple_mtx_unlock(&av->lock);
   vk_gpu_av_unref(resource);
}

/* A buffer has an address once it is bound, and a sparse one from the start. */
static void
add_address(struct vk_gpu_av_device *av, VkBuffer handle)
{
   VK_FROM_HANDLE(vk_buffer, buffer, handle);
   if (!av->addresses || !(buffer->usage & VK_BUFFER_USAGE_2_SHADER_DEVICE_ADDRESS_BIT))
      return;

   /* Without state the range can never be removed, which hides faults but invents none. */
   struct vk_gpu_av_resource *resource = vk_gpu_av_get(av, handle);

   vk_gpu_av_explain_faults(av);
   simple_mtx_lock(&av->lock);
   struct gpu_av_address_range *range =
      gpu_av_address_map_add(av->addresses, buffer->device_address, buffer->size, resource);
   if (range && resource) {
      resource->address = buffer->device_address;
      resource->range = range;
      vk_gpu_av_ref(resource);
   }
   av->lacks_addresses |= !range || !resource;
   simple_mtx_unlock(&av->lock);

   if (!range)
      gpu_av_report_notice(
         av->session,
         "a buffer does not fit the address table: address-bounds is off from here on");
}

static void
bind_memory(struct vk_gpu_av_device *av, struct vk_object_base *base, struct vk_object_base *memory,
            uint64_t offset)
{
   struct vk_gpu_av_resource *resource = vk_gpu_av_state(av, base);
   if (resource) {
      simple_mtx_lock(&av->lock);
      adopt(vk_gpu_av_state(av, memory), resource);
      simple_mtx_unlock(&av->lock);
   }

   if (gpu_av_tracks_contents(&av->options))
      vk_gpu_av_follow_binding(resource, vk_gpu_av_state(av, memory), offset);
   if (base->type == VK_OBJECT_TYPE_BUFFER)
      add_address(av, (VkBuffer)(uintptr_t)base);
}

/* For what puts no limit on a descriptor. */
static const struct gpu_av_descriptor plain = { UINT32_MAX, 0 };

static void
created_AllocateMemory(struct vk_gpu_av_device *av, const VkMemoryAllocateInfo *info,
                       VkDeviceMemory memory)
{
   /* RADV answers a size of 0 with success and no object. */
   if (memory)
      track(av, vk_gpu_av_base(memory), NULL, info->allocationSize, plain);
   if (gpu_av_tracks_contents(&av->options))
      vk_gpu_av_follow_memory(vk_gpu_av_get(av, memory), info);
}

static void
created_CreateBuffer(struct vk_gpu_av_device *av, const VkBufferCreateInfo *info, VkBuffer buffer)
{
   track(av, vk_gpu_av_base(buffer), NULL, info->size, plain);
   if (info->flags & VK_BUFFER_CREATE_SPARSE_BINDING_BIT) {
      add_address(av, buffer);
      if (gpu_av_tracks_contents(&av->options))
         gpu_av_report_notice(av->session,
                              "sparse buffers are left out of memory-race and uninit-memory");
   }
}

static void
created_CreateBufferView(struct vk_gpu_av_device *av, const VkBufferViewCreateInfo *info,
                         VkBufferView handle)
{
   const uint64_t range =
      vk_buffer_range(vk_buffer_from_handle(info->buffer), info->offset, info->range);
   track(av, vk_gpu_av_base(handle), vk_gpu_av_base(info->buffer), range,
         vk_gpu_av_buffer_view_descriptor(av, info->format, range));

   /* Stores through a view are not followed. */
   if (vk_buffer_from_handle(info->buffer)->usage & VK_BUFFER_USAGE_2_STORAGE_TEXEL_BUFFER_BIT)
      vk_gpu_av_assume_written(vk_gpu_av_get(av, info->buffer), info->offset, range);
}

static void
created_CreateImage(struct vk_gpu_av_device *av, const VkImageCreateInfo *info, VkImage image)
{
   track(av, vk_gpu_av_base(image), NULL, 0, plain);
   if (gpu_av_tracks_contents(&av->options))
      vk_gpu_av_follow_image(vk_gpu_av_get(av, image), info);
}

static void
created_CreateImageView(struct vk_gpu_av_device *av, const VkImageViewCreateInfo *info,
                        VkImageView view)
{
   track(av, vk_gpu_av_base(view), vk_gpu_av_base(info->image), 0,
         vk_gpu_av_image_view_descriptor(av, vk_image_view_from_handle(view)));

   struct vk_gpu_av_resource *resource = vk_gpu_av_get(av, view);
   if (resource && resource->parent &&
       vk_gpu_av_forbids_feedback(vk_image_from_handle(info->image)))
      resource->attachment_bit = BITFIELD64_BIT(resource->parent->object.number % 64);
   if (gpu_av_tracks_contents(&av->options))
      vk_gpu_av_follow_view(resource, vk_image_view_from_handle(view));
}

static void
created_CreateSampler(struct vk_gpu_av_device *av, const VkSamplerCreateInfo *info,
                      VkSampler sampler)
{
   track(av, vk_gpu_av_base(sampler), NULL, 0, vk_gpu_av_sampler_descriptor(info));
}

static void
track_structure(struct vk_gpu_av_device *av, VkAccelerationStructureKHR structure,
                struct vk_object_base *parent, uint64_t size, VkAccelerationStructureTypeKHR type)
{
   track(av, vk_gpu_av_base(structure), parent, size,
         (struct gpu_av_descriptor){ UINT32_MAX, GPU_AV_DESC_COMPLETE });

   struct vk_gpu_av_resource *resource = vk_gpu_av_get(av, structure);
   if (resource) {
      resource->level = type;
      simple_mtx_lock(&av->lock);
      vk_gpu_av_place_structure(av, structure);
      simple_mtx_unlock(&av->lock);
   }
}

static void
created_CreateAccelerationStructureKHR(struct vk_gpu_av_device *av,
                                       const VkAccelerationStructureCreateInfoKHR *info,
                                       VkAccelerationStructureKHR structure)
{
   track_structure(av, structure, vk_gpu_av_base(info->buffer), info->size, info->type);
}

/* Several buffers may hold the range, so it is tied to their memory. */
static void
created_CreateAccelerationStructure2KHR(struct vk_gpu_av_device *av,
                                        const VkAccelerationStructureCreateInfo2KHR *info,
                                        VkAccelerationStructureKHR structure)
{
   simple_mtx_lock(&av->lock);
   const struct vk_gpu_av_resource *buffer =
      vk_gpu_av_buffer_at(av, info->addressRange.address, NULL);
   const uint64_t memory = buffer && buffer->parent ? buffer->parent->object.handle : 0;
   simple_mtx_unlock(&av->lock);

   track_structure(av, structure, vk_gpu_av_base(memory), info->addressRange.size, info->type);
}

/* The caller frees the array.  Without memory for it, the count is 0. */
static VkImage *
swapchain_images(struct vk_gpu_av_device *av, VkSwapchainKHR swapchain, uint32_t *count)
{
   VkDevice device = vk_device_to_handle(av->vk);
   av->next->GetSwapchainImagesKHR(device, swapchain, count, NULL);

   VkImage *images = calloc(*count, sizeof(VkImage));
   if (images) {
      av->next->GetSwapchainImagesKHR(device, swapchain, count, images);
   } else {
      vk_gpu_av_out_of_memory(av, VK_OBJECT_TYPE_IMAGE);
      *count = 0;
   }
   return images;
}

/* A swapchain stands for the memory of its images, which no wrapper sees created. */
static void
created_CreateSwapchainKHR(struct vk_gpu_av_device *av, const VkSwapchainCreateInfoKHR *info,
                           VkSwapchainKHR swapchain)
{
   track(av, vk_gpu_av_base(swapchain), NULL, 0, plain);

   uint32_t count;
   VkImage *images = swapchain_images(av, swapchain, &count);
   for (uint32_t i = 0; i < count; i++)
      track(av, vk_gpu_av_base(images[i]), vk_gpu_av_base(swapchain), 0, plain);
   free((void *)images);
}

static void
untrack_swapchain(struct vk_gpu_av_device *av, struct vk_object_base *base)
{
   if (!base)
      return;

   uint32_t count;
   VkImage *images = swapchain_images(av, (VkSwapchainKHR)(uintptr_t)base, &count);
   for (uint32_t i = 0; i < count; i++)
      untrack(av, vk_gpu_av_base(images[i]));
   free((void *)images);

   untrack(av, base);
}

#define RESOURCES(RESOURCE)                                                                        \
   RESOURCE(AllocateMemory, FreeMemory, VkMemoryAllocateInfo, VkDeviceMemory)                      \
   RESOURCE(CreateBuffer, DestroyBuffer, VkBufferCreateInfo, VkBuffer)                             \
   RESOURCE(CreateBufferView, DestroyBufferView, VkBufferViewCreateInfo, VkBufferView)             \
   RESOURCE(CreateImage, DestroyImage, VkImageCreateInfo, VkImage)                                 \
   RESOURCE(CreateImageView, DestroyImageView, VkImageViewCreateInfo, VkImageView)                 \
   RESOURCE(CreateSampler, DestroySampler, VkSamplerCreateInfo, VkSampler)                         \
   RESOURCE(CreateAccelerationStructureKHR, DestroyAccelerationStructureKHR,                       \
            VkAccelerationStructureCreateInfoKHR, VkAccelerationStructureKHR)

#define DEFINE_WRAPPERS(create, destroy, Info, Handle)                                             \
   VK_GPU_AV_DEFINE_LIFETIME(create, destroy, Info, Handle, untrack)
RESOURCES(DEFINE_WRAPPERS)
VK_GPU_AV_DEFINE_LIFETIME(CreateSwapchainKHR, DestroySwapchainKHR, VkSwapchainCreateInfoKHR,
                          VkSwapchainKHR, untrack_swapchain)
VK_GPU_AV_DEFINE_CREATE(CreateAccelerationStructure2KHR, VkAccelerationStructureCreateInfo2KHR,
                        VkAccelerationStructureKHR)

VKAPI_ATTR VkResult VKAPI_CALL
vk_gpu_av_checks_BindBufferMemory(VkDevice device, VkBuffer buffer, VkDeviceMemory memory,
                                  VkDeviceSize offset)
{
   VK_GPU_AV_FROM(device);
   const VkResult result = av->next->BindBufferMemory(device, buffer, memory, offset);
   if (result == VK_SUCCESS)
      bind_memory(av, vk_gpu_av_base(buffer), vk_gpu_av_base(memory), offset);
   return result;
}

VKAPI_ATTR VkResult VKAPI_CALL
vk_gpu_av_checks_BindBufferMemory2(VkDevice device, uint32_t count,
                                   const VkBindBufferMemoryInfo *infos)
{
   VK_GPU_AV_FROM(device);
   const VkResult result = av->next->BindBufferMemory2(device, count, infos);

   /* With VkBindMemoryStatus, some may succeed while others fail. */
   for (uint32_t i = 0; i < count; i++) {
      if (vk_buffer_from_handle(infos[i].buffer)->device_address)
         bind_memory(av, vk_gpu_av_base(infos[i].buffer), vk_gpu_av_base(infos[i].memory),
                     infos[i].memoryOffset);
   }
   return result;
}

VKAPI_ATTR VkResult VKAPI_CALL
vk_gpu_av_checks_BindImageMemory(VkDevice device, VkImage image, VkDeviceMemory memory,
                                 VkDeviceSize offset)
{
   VK_GPU_AV_FROM(device);
   const VkResult result = av->next->BindImageMemory(device, image, memory, offset);
   if (result == VK_SUCCESS)
      bind_memory(av, vk_gpu_av_base(image), vk_gpu_av_base(memory), offset);
   return result;
}

VKAPI_ATTR VkResult VKAPI_CALL
vk_gpu_av_checks_BindImageMemory2(VkDevice device, uint32_t count,
                                  const VkBindImageMemoryInfo *infos)
{
   VK_GPU_AV_FROM(device);
   const VkResult result = av->next->BindImageMemory2(device, count, infos);
   for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++) {
      const VkBindImageMemorySwapchainInfoKHR *alias =
         vk_find_struct_const(infos[i].pNext, BIND_IMAGE_MEMORY_SWAPCHAIN_INFO_KHR);
      bind_memory(av, vk_gpu_av_base(infos[i].image),
                  alias && alias->swapchain ? vk_gpu_av_base(alias->swapchain)
                                            : vk_gpu_av_base(infos[i].memory),
                  infos[i].memoryOffset);
   }
   return result;
}
