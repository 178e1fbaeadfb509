/* SPDX-License-Identifier: MIT */

/* Events and queries, from which the host learns of progress inside a command buffer. */

#include <sched.h>

#include "player.h"

static VkEvent
create_event(const struct call *c)
{
   struct object *o = new_object(c, VK_OBJECT_TYPE_EVENT);
   CHECK(vkCreateEvent(c->dev, &(VkEventCreateInfo){ .sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO },
                       NULL, &o->event));
   return o->event;
}

static void
set_event(const struct call *c)
{
   vkCmdSetEvent(c->cb, create_event(c), VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
}

static void
record_gate(const struct call *c)
{
   vkCmdWaitEvents(c->cb, 1, &(VkEvent){ create_event(c) }, VK_PIPELINE_STAGE_HOST_BIT,
                   VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, NULL, 0, NULL, 0, NULL);
}

static void
open_gate(const struct call *c)
{
   CHECK(vkSetEvent(c->dev, arg_object(c, "id")->event));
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
   { "event", set_event },  { "timestamp", write_timestamp }, { "await", await },
   { "gate", record_gate }, { "open_gate", open_gate },       { NULL, NULL },
};
