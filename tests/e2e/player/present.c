/* SPDX-License-Identifier: MIT */

/* Presents to a headless surface and marks frames' ends, so that a test has frames. */

#include "player.h"

#define MAX_IMAGES 8
#define USAGE      (VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT)

static void
create_swapchain(const struct call *c)
{
   struct device *device = c->device;
   const VkHeadlessSurfaceCreateInfoEXT surface_info = {
      .sType = VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT,
   };
   CHECK(((PFN_vkCreateHeadlessSurfaceEXT)vkGetInstanceProcAddr(
      device->instance, "vkCreateHeadlessSurfaceEXT"))(device->instance, &surface_info, NULL,
                                                       &device->surface));

   VkSurfaceCapabilitiesKHR limits;
   CHECK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(device->physical, device->surface, &limits));

   const VkSwapchainCreateInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
      .surface = device->surface,
      .minImageCount = limits.minImageCount,
      .imageFormat = COLOR_FORMAT,
      .imageExtent = { 1, 1 },
      .imageArrayLayers = 1,
      .imageUsage = USAGE,
      .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
      .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
      .presentMode = VK_PRESENT_MODE_FIFO_KHR,
   };
   CHECK(vkCreateSwapchainKHR(c->dev, &info, NULL, &device->swapchain));
}

void
destroy_swapchain(const struct call *c)
{
   struct device *device = c->device;
   if (device->swapchain) {
      vkDestroySwapchainKHR(c->dev, device->swapchain, NULL);
      vkDestroySurfaceKHR(device->instance, device->surface, NULL);
      device->swapchain = VK_NULL_HANDLE;
   }
}

/* Takes an image, and records what makes it fit to present. */
static void
acquire(const struct call *c)
{
   struct device *device = c->device;
   if (!device->swapchain)
      create_swapchain(c);

   VkFence fence;
   const VkFenceCreateInfo fence_info = { .sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO };
   CHECK(vkCreateFence(c->dev, &fence_info, NULL, &fence));
   CHECK(vkAcquireNextImageKHR(c->dev, device->swapchain, UINT64_MAX, VK_NULL_HANDLE, fence,
                               &device->acquired));
   CHECK(vkWaitForFences(c->dev, 1, &fence, VK_TRUE, UINT64_MAX));
   vkDestroyFence(c->dev, fence, NULL);

   VkImage images[MAX_IMAGES];
   CHECK(vkGetSwapchainImagesKHR(c->dev, device->swapchain, &(uint32_t){ MAX_IMAGES }, images));

   const VkImageMemoryBarrier barrier = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
      .newLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
      .image = images[device->acquired],
      .subresourceRange = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1 },
   };
   vkCmdPipelineBarrier(c->cb, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                        VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
}

/* The acquired image, or with "alias" another one in its memory. */
static void
create_swapchain_image(const struct call *c)
{
   const struct device *device = c->device;
   struct object *o = new_object(c, VK_OBJECT_TYPE_IMAGE);

   if (!arg(c, "alias")) {
      VkImage images[MAX_IMAGES];
      CHECK(vkGetSwapchainImagesKHR(c->dev, device->swapchain, &(uint32_t){ MAX_IMAGES }, images));
      o->image = images[device->acquired];
      name_object(c, o);

      /* It is the swapchain's to destroy. */
      o->type = VK_OBJECT_TYPE_UNKNOWN;
      return;
   }

   const VkImageCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .pNext =
         &(VkImageSwapchainCreateInfoKHR){
            .sType = VK_STRUCTURE_TYPE_IMAGE_SWAPCHAIN_CREATE_INFO_KHR,
            .swapchain = device->swapchain,
         },
      .imageType = VK_IMAGE_TYPE_2D,
      .format = COLOR_FORMAT,
      .extent = { 1, 1, 1 },
      .mipLevels = 1,
      .arrayLayers = 1,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .usage = USAGE,
   };
   CHECK(vkCreateImage(c->dev, &info, NULL, &o->image));
   name_object(c, o);

   const VkBindImageMemoryInfo bind = {
      .sType = VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_INFO,
      .pNext =
         &(VkBindImageMemorySwapchainInfoKHR){
            .sType = VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_SWAPCHAIN_INFO_KHR,
            .swapchain = device->swapchain,
            .imageIndex = device->acquired,
         },
      .image = o->image,
   };
   CHECK(vkBindImageMemory2(c->dev, 1, &bind));
}

static VkFrameBoundaryEXT
boundary(const struct call *c)
{
   return (VkFrameBoundaryEXT){
      .sType = VK_STRUCTURE_TYPE_FRAME_BOUNDARY_EXT,
      .flags = arg(c, "ends") ? VK_FRAME_BOUNDARY_FRAME_END_BIT_EXT : 0,
   };
}

/* Submits the command buffer twice in one call, the first time with a boundary. */
static void
submit_around_boundary(const struct call *c)
{
   const VkFrameBoundaryEXT mark = boundary(c);
   const VkCommandBufferSubmitInfo commands = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
      .commandBuffer = c->cb,
   };
   VkSubmitInfo old[2];
   VkSubmitInfo2 new[2];

   for (unsigned i = 0; i < 2; i++) {
      old[i] = (VkSubmitInfo){ VK_STRUCTURE_TYPE_SUBMIT_INFO, i ? NULL : &mark,
                               .commandBufferCount = 1, .pCommandBuffers = &c->cb };
      new[i] = (VkSubmitInfo2){ VK_STRUCTURE_TYPE_SUBMIT_INFO_2, i ? NULL : &mark,
                                .commandBufferInfoCount = 1, .pCommandBufferInfos = &commands };
   }
   CHECK(arg(c, "second_version") ? vkQueueSubmit2(c->device->queue, 2, new, VK_NULL_HANDLE)
                                  : vkQueueSubmit(c->device->queue, 2, old, VK_NULL_HANDLE));
   CHECK(vkQueueWaitIdle(c->device->queue));
}

/* A submission or a sparse binding that has nothing but a boundary. */
static void
mark_boundary(const struct call *c)
{
   const VkFrameBoundaryEXT mark = boundary(c);
   const VkBindSparseInfo bind = { .sType = VK_STRUCTURE_TYPE_BIND_SPARSE_INFO, .pNext = &mark };
   const VkSubmitInfo submit = { .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .pNext = &mark };

   CHECK(arg(c, "sparse") ? vkQueueBindSparse(c->device->queue, 1, &bind, VK_NULL_HANDLE)
                          : vkQueueSubmit(c->device->queue, 1, &submit, VK_NULL_HANDLE));
   CHECK(vkQueueWaitIdle(c->device->queue));
}

static void
present(const struct call *c)
{
   const VkFrameBoundaryEXT mark = boundary(c);
   const VkPresentInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
      .pNext = arg(c, "marked") ? &mark : NULL,
      .swapchainCount = 1,
      .pSwapchains = &c->device->swapchain,
      .pImageIndices = &c->device->acquired,
   };
   lock_queue(c);
   CHECK(vkQueuePresentKHR(c->device->queue, &info));
   unlock_queue(c);
}

const struct verb present_verbs[] = {
   { "acquire", acquire },
   { "present", present },
   { "boundary", mark_boundary },
   { "submit_around_boundary", submit_around_boundary },
   { "swapchain_image", create_swapchain_image },
   { "destroy_swapchain", destroy_swapchain },
   { NULL, NULL },
};
