/* SPDX-License-Identifier: MIT */

/* The calls, other than submissions, from which an application can learn that work has
 * finished or that the device is lost.
 */

#include "vk_gpu_av_queue.h"

VKAPI_ATTR VkResult VKAPI_CALL
vk_gpu_av_QueueWaitIdle(VkQueue queue)
{
   VK_GPU_AV_FROM(queue);
   return vk_gpu_av_after_wait(av, av->next->QueueWaitIdle(queue), vk_gpu_av_get(av, queue));
}

VKAPI_ATTR VkResult VKAPI_CALL
vk_gpu_av_DeviceWaitIdle(VkDevice device)
{
   VK_GPU_AV_FROM(device);
   return vk_gpu_av_after_wait(av, av->next->DeviceWaitIdle(device), av);
}

/* Events and queries are signalled in the middle of a submission. */

VKAPI_ATTR VkResult VKAPI_CALL
vk_gpu_av_GetEventStatus(VkDevice device, VkEvent event)
{
   VK_GPU_AV_FROM(device);
   const VkResult result = av->next->GetEventStatus(device, event);

   /* The device can also reset an event, so either state may be news. */
   vk_gpu_av_report_so_far(av);
   return vk_gpu_av_after_wait(av, result, NULL);
}

VKAPI_ATTR VkResult VKAPI_CALL
vk_gpu_av_GetQueryPoolResults(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count,
                              size_t size, void *data, VkDeviceSize stride,
                              VkQueryResultFlags flags)
{
   VK_GPU_AV_FROM(device);
   const VkResult result =
      av->next->GetQueryPoolResults(device, pool, first, count, size, data, stride, flags);

   if (result == VK_SUCCESS || count > 1)
      vk_gpu_av_report_so_far(av);
   return vk_gpu_av_after_wait(av, result, NULL);
}

/* clang-format off */
#define FOR_EACH_WAIT(F)                                                                           \
   F(WaitForFences,                                                                                \
     (VkDevice handle, uint32_t count, const VkFence *fences, VkBool32 all, uint64_t timeout),     \
     (handle, count, fences, all, timeout))                                                        \
   F(GetFenceStatus, (VkDevice handle, VkFence fence), (handle, fence))                            \
   F(WaitSemaphores, (VkDevice handle, const VkSemaphoreWaitInfo *info, uint64_t timeout),         \
     (handle, info, timeout))                                                                      \
   F(GetSemaphoreCounterValue, (VkDevice handle, VkSemaphore semaphore, uint64_t *value),          \
     (handle, semaphore, value))                                                                   \
   F(WaitForPresentKHR, (VkDevice handle, VkSwapchainKHR chain, uint64_t id, uint64_t timeout),    \
     (handle, chain, id, timeout))                                                                 \
   F(WaitForPresent2KHR,                                                                           \
     (VkDevice handle, VkSwapchainKHR chain, const VkPresentWait2InfoKHR *info),                   \
     (handle, chain, info))                                                                        \
   F(AcquireNextImageKHR,                                                                          \
     (VkDevice handle, VkSwapchainKHR chain, uint64_t timeout, VkSemaphore semaphore,              \
      VkFence fence, uint32_t *index),                                                             \
     (handle, chain, timeout, semaphore, fence, index))                                            \
   F(AcquireNextImage2KHR,                                                                         \
     (VkDevice handle, const VkAcquireNextImageInfoKHR *info, uint32_t *index),                    \
     (handle, info, index))                                                                        \
   F(CreateSwapchainKHR,                                                                           \
     (VkDevice handle, const VkSwapchainCreateInfoKHR *info,                                       \
      const VkAllocationCallbacks *allocator, VkSwapchainKHR *chain),                              \
     (handle, info, allocator, chain))                                                             \
   F(CreateSharedSwapchainsKHR,                                                                    \
     (VkDevice handle, uint32_t count, const VkSwapchainCreateInfoKHR *infos,                      \
      const VkAllocationCallbacks *allocator, VkSwapchainKHR *chains),                             \
     (handle, count, infos, allocator, chains))                                                    \
   F(GetSwapchainStatusKHR, (VkDevice handle, VkSwapchainKHR chain), (handle, chain))              \
   F(GetSwapchainCounterEXT,                                                                       \
     (VkDevice handle, VkSwapchainKHR chain, VkSurfaceCounterFlagBitsEXT counter,                  \
      uint64_t *value),                                                                            \
     (handle, chain, counter, value))                                                              \
   F(GetRefreshCycleDurationGOOGLE,                                                                \
     (VkDevice handle, VkSwapchainKHR chain, VkRefreshCycleDurationGOOGLE *duration),              \
     (handle, chain, duration))                                                                    \
   F(GetPastPresentationTimingGOOGLE,                                                              \
     (VkDevice handle, VkSwapchainKHR chain, uint32_t *count,                                      \
      VkPastPresentationTimingGOOGLE *timings),                                                    \
     (handle, chain, count, timings))                                                              \
   F(GetPastPresentationTimingEXT,                                                                 \
     (VkDevice handle, const VkPastPresentationTimingInfoEXT *info,                                \
      VkPastPresentationTimingPropertiesEXT *properties),                                          \
     (handle, info, properties))
/* clang-format on */

#define DEFINE_WAIT(name, parameters, arguments)                                                   \
   VKAPI_ATTR VkResult VKAPI_CALL vk_gpu_av_##name parameters                                      \
   {                                                                                               \
      VK_GPU_AV_FROM(handle);                                                                      \
      return vk_gpu_av_after_wait(av, av->next->name arguments, NULL);                             \
   }

FOR_EACH_WAIT(DEFINE_WAIT)
