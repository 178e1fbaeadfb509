/* SPDX-License-Identifier: MIT */

/* Ties our state to Vulkan objects, counts its references and keeps its name. */

#include "util/ralloc.h"
#include "vk_gpu_av_device.h"

/* The types that reports name. */
static const struct {
   VkObjectType type;
   const char *name;
} kinds[VK_GPU_AV_KINDS] = {
   { VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR, "acceleration structure" },
   { VK_OBJECT_TYPE_BUFFER, "buffer" },
   { VK_OBJECT_TYPE_BUFFER_VIEW, "buffer view" },
   { VK_OBJECT_TYPE_COMMAND_BUFFER, "command buffer" },
   { VK_OBJECT_TYPE_DESCRIPTOR_SET, "descriptor set" },
   { VK_OBJECT_TYPE_IMAGE, "image" },
   { VK_OBJECT_TYPE_IMAGE_VIEW, "image view" },
   { VK_OBJECT_TYPE_PIPELINE, "pipeline" },
   { VK_OBJECT_TYPE_SAMPLER, "sampler" },
   { VK_OBJECT_TYPE_SHADER_EXT, "shader object" },
};

/* Returns -1 for any other type. */
static int
find_kind(VkObjectType type)
{
   for (int i = 0; i < VK_GPU_AV_KINDS; i++) {
      if (kinds[i].type == type)
         return i;
   }
   return -1;
}

static const char *
kind(VkObjectType type)
{
   return find_kind(type) < 0 ? NULL : kinds[find_kind(type)].name;
}

void
vk_gpu_av_out_of_memory(struct vk_gpu_av_device *av, VkObjectType type)
{
   p_atomic_set(&av->contents.has_unseen_writes, true);
   if (av->session)
      gpu_av_report_notice(av->session, "out of memory: at least one %s is not fully checked",
                           kind(type) ? kind(type) : "object");
}

void *
vk_gpu_av_object_create(struct vk_gpu_av_device *av, size_t size, VkObjectType type,
                        void (*finish)(struct vk_gpu_av_object *object))
{
   struct vk_gpu_av_object *object = calloc(1, size);
   if (!object) {
      vk_gpu_av_out_of_memory(av, type);
      return NULL;
   }

   *object =
      (struct vk_gpu_av_object){ .references = 1, .type = type, .device = av, .finish = finish };
   return object;
}

void *
vk_gpu_av_ref(void *state)
{
   struct vk_gpu_av_object *object = state;
   if (object)
      p_atomic_inc(&object->references);
   return object;
}

void
vk_gpu_av_unref(void *state)
{
   struct vk_gpu_av_object *object = state;
   if (!object || !p_atomic_dec_zero(&object->references))
      return;

   if (object->finish)
      object->finish(object);
   free(object->name);
   free(object);
}

static void **
private_data(const struct vk_gpu_av_device *av, struct vk_object_base *base)
{
   return util_sparse_array_get(&base->private_data, av->private_slot);
}

void
vk_gpu_av_attach(void *state, struct vk_object_base *base)
{
   struct vk_gpu_av_object *object = state;
   if (object) {
      const int index = find_kind(object->type);
      object->number = index < 0 ? 0 : p_atomic_inc_return(&object->device->created[index]);
      object->handle = (uintptr_t)base;
      *private_data(object->device, base) = object;
   }
}

void *
vk_gpu_av_state(const struct vk_gpu_av_device *av, struct vk_object_base *base)
{
   return base ? *private_data(av, base) : NULL;
}

void *
vk_gpu_av_detach(const struct vk_gpu_av_device *av, struct vk_object_base *base)
{
   void *object = vk_gpu_av_state(av, base);
   if (object)
      *private_data(av, base) = NULL;
   return object;
}

struct gpu_av_object
vk_gpu_av_describe(const struct vk_gpu_av_object *object, void *mem_ctx)
{
   simple_mtx_assert_locked(&object->device->lock);
   return (struct gpu_av_object){ kind(object->type), ralloc_strdup(mem_ctx, object->name),
                                  object->handle, object->type, object->number };
}

VKAPI_ATTR VkResult VKAPI_CALL
vk_gpu_av_SetDebugUtilsObjectNameEXT(VkDevice device, const VkDebugUtilsObjectNameInfoEXT *info)
{
   VK_GPU_AV_FROM(device);

   /* Other handles may belong to the instance or the loader, and have no private data. */
   struct vk_gpu_av_object *object =
      kind(info->objectType) ? vk_gpu_av_get(av, info->objectHandle) : NULL;

   if (object) {
      simple_mtx_lock(&av->lock);
      free(object->name);
      object->name = info->pObjectName && info->pObjectName[0] ? strdup(info->pObjectName) : NULL;
      simple_mtx_unlock(&av->lock);
   }
   return av->next->SetDebugUtilsObjectNameEXT(device, info);
}
