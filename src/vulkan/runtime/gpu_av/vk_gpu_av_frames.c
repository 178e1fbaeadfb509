/* SPDX-License-Identifier: MIT */

/* A frame ends at each present, unless VK_EXT_frame_boundary says otherwise. */

#include "vk_gpu_av_frames.h"

#include "vk_gpu_av_device.h"
#include "vk_gpu_av_queue.h"
#include "vk_util.h"

struct gpu_av_number
vk_gpu_av_current_frame(const struct vk_gpu_av_device *av)
{
   const struct vk_device_extension_table *enabled = &av->vk->enabled_extensions;
   return (struct gpu_av_number){ enabled->KHR_swapchain || enabled->EXT_frame_boundary,
                                  av->frame };
}

static bool
is_end(const VkFrameBoundaryEXT *boundary)
{
   return boundary && (boundary->flags & VK_FRAME_BOUNDARY_FRAME_END_BIT_EXT);
}

void
vk_gpu_av_note_boundary(struct vk_gpu_av_device *av, const void *chain)
{
   if (is_end(vk_find_struct_const(chain, FRAME_BOUNDARY_EXT))) {
      p_atomic_set(&av->marks_frames, true);
      vk_gpu_av_end_frame(av);
   }
}

/* A program that ends its frames in submissions may present them too. */
void
vk_gpu_av_note_present(struct vk_gpu_av_device *av, const void *chain)
{
   const VkFrameBoundaryEXT *boundary = vk_find_struct_const(chain, FRAME_BOUNDARY_EXT);
   if (boundary ? is_end(boundary) : !p_atomic_read(&av->marks_frames))
      vk_gpu_av_end_frame(av);
}

VKAPI_ATTR VkResult VKAPI_CALL
vk_gpu_av_QueueBindSparse(VkQueue queue, uint32_t count, const VkBindSparseInfo *infos,
                          VkFence fence)
{
   VK_GPU_AV_FROM(queue);
   for (uint32_t i = 0; i < count; i++)
      vk_gpu_av_note_boundary(av, infos[i].pNext);
   return vk_gpu_av_after_wait(av, av->next->QueueBindSparse(queue, count, infos, fence), NULL);
}
