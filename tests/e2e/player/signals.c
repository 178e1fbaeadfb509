/* SPDX-License-Identifier: MIT */

/* Events and queries, from which the host learns of progress inside a command buffer. */

#include <sched.h>

#include "player.h"

static void
set_event(const struct call *c)
{
   struct object *o = new_object(c, VK_OBJECT_TYPE_EVENT);
   CHECK(vkCreateEvent(c->dev, &(VkEventCreateInfo){ .sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO },
                       NULL, &o->event));
   vkCmdSetEvent(c->cb, o->event, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
}

static void
write_timestamp(const struct call *c)
{
   struct object *o = new_object(c, VK_OBJECT_TYPE_QUERY_POOL);
   const VkQueryPoolCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
      .queryType = VK_QUERY_TYPE_TIMESTAMP,
      .queryCount = 1,
   };
   CHECK(vkCreateQueryPool(c->dev, &info, NULL, &o->queries));
   vkResetQueryPool(c->dev, o->queries, 0, 1);
   vkCmdWriteTimestamp(c->cb, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, o->queries, 0);
}

static void
await(const struct call *c)
{
   const struct object *o = arg_object(c, "id");
   uint32_t time;

   while (o->type == VK_OBJECT_TYPE_EVENT
             ? vkGetEventStatus(c->dev, o->event) == VK_EVENT_RESET
             : vkGetQueryPoolResults(c->dev, o->queries, 0, 1, sizeof(time), &time, sizeof(time),
                                     0) == VK_NOT_READY)
      sched_yield();
}

const struct verb signal_verbs[] = {
   { "event", set_event },
   { "timestamp", write_timestamp },
   { "await", await },
   { NULL, NULL },
};
