/* SPDX-License-Identifier: MIT */

/* Commands that name "size" bytes at an "address", in place of a buffer. */

#include "player.h"

static VkDeviceAddressRangeKHR
arg_range(const struct call *c)
{
   return (VkDeviceAddressRangeKHR){ arg(c, "address"), arg(c, "size") };
}

static void
dispatch_at(const struct call *c)
{
   const VkDispatchIndirect2InfoKHR info = { .sType =
                                                VK_STRUCTURE_TYPE_DISPATCH_INDIRECT_2_INFO_KHR,
                                             .addressRange = arg_range(c) };
   PROC(c, vkCmdDispatchIndirect2KHR)(c->cb, &info);
}

static void
draw_indexed_at(const struct call *c)
{
   const VkDrawIndirect2InfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_DRAW_INDIRECT_2_INFO_KHR,
      .addressRange = { arg(c, "address"), arg(c, "size"), sizeof(VkDrawIndexedIndirectCommand) },
      .drawCount = arg(c, "draws"),
   };
   PROC(c, vkCmdDrawIndexedIndirect2KHR)(c->cb, &info);
}

static void
bind_indices_at(const struct call *c)
{
   const VkBindIndexBuffer3InfoKHR info = { .sType = VK_STRUCTURE_TYPE_BIND_INDEX_BUFFER_3_INFO_KHR,
                                            .addressRange = arg_range(c),
                                            .indexType = VK_INDEX_TYPE_UINT32 };
   PROC(c, vkCmdBindIndexBuffer3KHR)(c->cb, &info);
}

static void
bind_vertices_at(const struct call *c)
{
   const VkBindVertexBuffer3InfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_BIND_VERTEX_BUFFER_3_INFO_KHR,
      .addressRange = { arg(c, "address"), arg(c, "size") },
   };
   PROC(c, vkCmdBindVertexBuffers3KHR)(c->cb, 0, 1, &info);
}

const struct verb address_verbs[] = {
   { "dispatch_at", dispatch_at },
   { "draw_indexed_at", draw_indexed_at },
   { "bind_indices_at", bind_indices_at },
   { "bind_vertices_at", bind_vertices_at },
   { NULL, NULL },
};
