/* SPDX-License-Identifier: MIT */

/* Transfers and barriers.  No barrier follows any of them. */

#include "player.h"

/* Writes "size" bytes at "offset" of "buffer": from "source" at "from", or else with an update
 * or a fill.
 */
static void
transfer(const struct call *c)
{
   static const uint32_t zeros[64];
   VkBuffer buffer = arg_object(c, "buffer")->buffer, source = arg_object(c, "source")->buffer;
   const VkBufferCopy region = { arg(c, "from"), arg(c, "offset"), arg(c, "size") };

   if (source)
      vkCmdCopyBuffer(c->cb, source, buffer, 1, &region);
   else if (arg(c, "update") && region.size <= sizeof(zeros))
      vkCmdUpdateBuffer(c->cb, buffer, region.dstOffset, region.size, zeros);
   else
      vkCmdFillBuffer(c->cb, buffer, region.dstOffset, region.size, 0);
}

static VkImageSubresourceRange
one_layer(const struct call *c)
{
   return (VkImageSubresourceRange){ VK_IMAGE_ASPECT_COLOR_BIT, arg(c, "level"), 1, arg(c, "layer"),
                                     1 };
}

/* A barrier on one level of one layer, which may "discard" it. */
static void
image_barrier(const struct call *c)
{
   const VkImageMemoryBarrier barrier = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
      .oldLayout = arg(c, "discard") ? VK_IMAGE_LAYOUT_UNDEFINED : VK_IMAGE_LAYOUT_GENERAL,
      .newLayout = VK_IMAGE_LAYOUT_GENERAL,
      .image = arg_object(c, "image")->image,
      .subresourceRange = one_layer(c),
   };
   vkCmdPipelineBarrier(c->cb, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
}

/* Writes the first texel of one level of one layer from "source", or else clears them all. */
static void
write_layer(const struct call *c)
{
   VkImage image = arg_object(c, "image")->image;
   VkBuffer source = arg_object(c, "source")->buffer;
   const VkImageSubresourceRange range = one_layer(c);
   const VkBufferImageCopy region = {
      .imageSubresource = { range.aspectMask, range.baseMipLevel, range.baseArrayLayer, 1 },
      .imageExtent = { 1, 1, 1 },
   };

   if (source)
      vkCmdCopyBufferToImage(c->cb, source, image, VK_IMAGE_LAYOUT_GENERAL, 1, &region);
   else
      vkCmdClearColorImage(c->cb, image, VK_IMAGE_LAYOUT_GENERAL, &(VkClearColorValue){ 0 }, 1,
                           &range);
}

/* Orders what came before and what follows with an event. */
static void
event_barrier(const struct call *c)
{
   struct object *o = new_object(c, VK_OBJECT_TYPE_EVENT);
   const VkEventCreateInfo info = { .sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO };
   const VkMemoryBarrier barrier = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
   };

   CHECK(vkCreateEvent(c->dev, &info, NULL, &o->event));
   vkCmdSetEvent(c->cb, o->event, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
   vkCmdWaitEvents(c->cb, 1, &o->event, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                   VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 1, &barrier, 0, NULL, 0, NULL);
}

static void
map_memory(const struct call *c)
{
   struct object *o = arg_object(c, "memory");
   CHECK(vkMapMemory(c->dev, o->memory, arg(c, "offset"), arg(c, "size"), 0, (void **)&o->map));
   vkUnmapMemory(c->dev, o->memory);
}

const struct verb transfer_verbs[] = {
   { "transfer", transfer },       { "image_barrier", image_barrier },
   { "write_layer", write_layer }, { "event_barrier", event_barrier },
   { "map", map_memory },          { NULL, NULL },
};
