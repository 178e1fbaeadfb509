/* SPDX-License-Identifier: MIT */

/* Finds the buffer at an address that the application names. */

#include "vk_gpu_av_resources.h"

struct vk_gpu_av_resource *
vk_gpu_av_buffer_at(const struct vk_gpu_av_device *av, uint64_t address, uint64_t *rest)
{
   struct gpu_av_nearest_range range;
   if (!av->addresses || !gpu_av_address_map_overlap(av->addresses, address, 1, &range))
      return NULL;

   if (rest)
      *rest = range.start + range.size - address;
   return range.data;
}

uint64_t
vk_gpu_av_rest_of_buffer(struct vk_gpu_av_device *av, uint64_t address)
{
   uint64_t rest = 0;

   simple_mtx_lock(&av->lock);
   if (!av->addresses || av->lacks_addresses)
      rest = VK_WHOLE_SIZE;
   else
      vk_gpu_av_buffer_at(av, address, &rest);
   simple_mtx_unlock(&av->lock);
   return rest;
}
