/* SPDX-License-Identifier: MIT */

/* The copies that copy-args looks at. */

#include "player.h"

static VkStridedDeviceAddressRangeKHR
arg_copies(const struct call *c)
{
   return (VkStridedDeviceAddressRangeKHR){ arg(c, "address"), arg(c, "count") * arg(c, "stride"),
                                            arg(c, "stride") };
}

static void
copy_indirect(const struct call *c)
{
   const VkCopyMemoryIndirectInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_COPY_MEMORY_INDIRECT_INFO_KHR,
      .copyCount = arg(c, "count"),
      .copyAddressRange = arg_copies(c),
   };
   PROC(c, vkCmdCopyMemoryIndirectKHR)(c->cb, &info);
   full_barrier(c);
}

/* Each copy is to the image's first level and layer. */
static void
copy_to_image_indirect(const struct call *c)
{
   VkImageSubresourceLayers layers[MAX_LIST];
   for (uint32_t i = 0; i < MAX_LIST; i++)
      layers[i] = (VkImageSubresourceLayers){ VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1 };

   const VkCopyMemoryToImageIndirectInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_COPY_MEMORY_TO_IMAGE_INDIRECT_INFO_KHR,
      .copyCount = arg(c, "count"),
      .copyAddressRange = arg_copies(c),
      .dstImage = arg_object(c, "image")->image,
      .dstImageLayout = VK_IMAGE_LAYOUT_GENERAL,
      .pImageSubresources = layers,
   };
   PROC(c, vkCmdCopyMemoryToImageIndirectKHR)(c->cb, &info);
   full_barrier(c);
}

static void
copy_depths(const struct call *c)
{
   const VkBufferImageCopy region = {
      .bufferOffset = arg(c, "offset"),
      .bufferRowLength = arg(c, "row_length"),
      .imageSubresource = { VK_IMAGE_ASPECT_DEPTH_BIT, 0, 0, arg(c, "layers") },
      .imageExtent = { arg(c, "side"), arg(c, "side"), 1 },
   };
   vkCmdCopyBufferToImage(c->cb, arg_object(c, "buffer")->buffer, arg_object(c, "image")->image,
                          VK_IMAGE_LAYOUT_GENERAL, 1, &region);
   full_barrier(c);
}

const struct verb copy_verbs[] = {
   { "copy_indirect", copy_indirect },
   { "copy_to_image_indirect", copy_to_image_indirect },
   { "copy_depths", copy_depths },
   { NULL, NULL },
};
