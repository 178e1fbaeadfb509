/* SPDX-License-Identifier: MIT */

/* Recording, submitting and waiting. */

#include <sched.h>

#include "player.h"

void
full_barrier(const struct call *c)
{
   const VkMemoryBarrier barrier = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask =
         VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT,
   };
   vkCmdPipelineBarrier(c->cb, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                        &barrier, 0, NULL, 0, NULL);
}

/* "masks" has the source's stages and accesses, then the destination's. */
static void
barrier(const struct call *c)
{
   const struct list masks = arg_list(c, "masks");
   if (!masks.count) {
      full_barrier(c);
      return;
   }

   const VkMemoryBarrier memory = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = masks.at[1],
      .dstAccessMask = masks.at[3],
   };
   vkCmdPipelineBarrier(c->cb, masks.at[0], masks.at[2], 0, 1, &memory, 0, NULL, 0, NULL);
}

/* Each has a pool of its own, so that any thread may record it. */
static void
create_command_buffer(const struct call *c)
{
   struct object *o = new_object(c, VK_OBJECT_TYPE_COMMAND_BUFFER);
   const VkCommandPoolCreateInfo pool_info = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
      .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
      .queueFamilyIndex = c->device->family,
   };
   CHECK(vkCreateCommandPool(c->dev, &pool_info, NULL, &o->command_pool));

   const VkCommandBufferAllocateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = o->command_pool,
      .level =
         arg(c, "secondary") ? VK_COMMAND_BUFFER_LEVEL_SECONDARY : VK_COMMAND_BUFFER_LEVEL_PRIMARY,
      .commandBufferCount = 1,
   };
   CHECK(vkAllocateCommandBuffers(c->dev, &info, &o->commands));
   name_object(c, o);
}

static void
reset_pool(const struct call *c)
{
   CHECK(vkResetCommandPool(c->dev, arg_object(c, "cb")->command_pool, 0));
}

static void
begin(const struct call *c)
{
   const VkCommandBufferInheritanceRenderingInfo rendering = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
      .colorAttachmentCount = 1,
      .pColorAttachmentFormats = &(VkFormat){ COLOR_FORMAT },
      .depthAttachmentFormat = DEPTH_FORMAT,
      .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
   };
   const VkCommandBufferBeginInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
      .flags = (arg(c, "in_pass") ? VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT : 0) |
               (arg(c, "simultaneous") ? VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT : 0),
      .pInheritanceInfo =
         &(VkCommandBufferInheritanceInfo){
            .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
            .pNext = arg(c, "in_pass") ? &rendering : NULL,
            .pipelineStatistics = arg(c, "statistics"),
         },
   };
   CHECK(vkBeginCommandBuffer(c->cb, &info));
}

static void
finish(const struct call *c)
{
   CHECK(vkEndCommandBuffer(c->cb));
}

static void
execute(const struct call *c)
{
   vkCmdExecuteCommands(c->cb, 1, &arg_object(c, "id")->commands);
}

static void
submit_and_wait_for_fence(const struct call *c, const VkSubmitInfo *info)
{
   VkFence fence;
   CHECK(vkCreateFence(c->dev, &(VkFenceCreateInfo){ .sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO },
                       NULL, &fence));
   lock_queue(c);
   CHECK(vkQueueSubmit(c->device->queue, 1, info, fence));
   unlock_queue(c);

   if (arg_is(c, "wait", "poll fence")) {
      while (vkGetFenceStatus(c->dev, fence) == VK_NOT_READY)
         sched_yield();
   } else {
      CHECK(vkWaitForFences(c->dev, 1, &fence, VK_TRUE, UINT64_MAX));
   }
   vkDestroyFence(c->dev, fence, NULL);
}

static void
submit_in_vain(const struct call *c, VkCommandBuffer commands)
{
   const VkSubmitInfo info = {
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
      .commandBufferCount = 1,
      .pCommandBuffers = &commands,
   };
   out_of_memory = true;
   if (vkQueueSubmit(c->device->queue, 1, &info, VK_NULL_HANDLE) != VK_ERROR_OUT_OF_HOST_MEMORY)
      fail("the submission did not run out of memory");
   out_of_memory = false;
}

/* The work waits for the value 1, which the host signals after submitting, and signals 2.
 * While it waits, the command buffer "failing" is submitted without memory.
 */
static void
submit_and_wait_for_semaphore(const struct call *c)
{
   const VkSemaphoreCreateInfo create_info = {
      .sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
      .pNext =
         &(VkSemaphoreTypeCreateInfo){
            .sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
            .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE,
         },
   };
   VkSemaphore semaphore;
   CHECK(vkCreateSemaphore(c->dev, &create_info, NULL, &semaphore));

   VkSemaphoreSubmitInfo points[2];
   for (unsigned i = 0; i < ARRAY_SIZE(points); i++) {
      points[i] = (VkSemaphoreSubmitInfo){
         .sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
         .semaphore = semaphore,
         .value = i + 1,
         .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
      };
   }
   const VkSubmitInfo2 info = {
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
      .waitSemaphoreInfoCount = 1,
      .pWaitSemaphoreInfos = &points[0],
      .commandBufferInfoCount = 1,
      .pCommandBufferInfos =
         &(VkCommandBufferSubmitInfo){
            .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
            .commandBuffer = c->cb,
         },
      .signalSemaphoreInfoCount = 1,
      .pSignalSemaphoreInfos = &points[1],
   };
   lock_queue(c);
   CHECK(vkQueueSubmit2(c->device->queue, 1, &info, VK_NULL_HANDLE));
   if (arg(c, "failing"))
      submit_in_vain(c, arg_object(c, "failing")->commands);
   unlock_queue(c);

   const VkSemaphoreSignalInfo signal = {
      .sType = VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO,
      .semaphore = semaphore,
      .value = points[0].value,
   };
   CHECK(vkSignalSemaphore(c->dev, &signal));

   if (arg_is(c, "wait", "poll semaphore")) {
      for (uint64_t value = 0; value < points[1].value; sched_yield())
         CHECK(vkGetSemaphoreCounterValue(c->dev, semaphore, &value));
   } else {
      const VkSemaphoreWaitInfo wait = {
         .sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
         .semaphoreCount = 1,
         .pSemaphores = &semaphore,
         .pValues = &points[1].value,
      };
      CHECK(vkWaitSemaphores(c->dev, &wait, UINT64_MAX));
   }
   vkDestroySemaphore(c->dev, semaphore, NULL);
}

static void
submit(const struct call *c)
{
   const VkSubmitInfo info = {
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
      .commandBufferCount = 1,
      .pCommandBuffers = &c->cb,
   };

   if (arg_is(c, "wait", "fence") || arg_is(c, "wait", "poll fence")) {
      submit_and_wait_for_fence(c, &info);
   } else if (arg_is(c, "wait", "semaphore") || arg_is(c, "wait", "poll semaphore")) {
      submit_and_wait_for_semaphore(c);
   } else {
      lock_queue(c);
      CHECK(vkQueueSubmit(c->device->queue, 1, &info, VK_NULL_HANDLE));
      if (arg_is(c, "wait", "queue"))
         CHECK(vkQueueWaitIdle(c->device->queue));
      else if (arg_is(c, "wait", "device"))
         CHECK(vkDeviceWaitIdle(c->dev));
      else if (!arg_is(c, "wait", "never"))
         fail("unknown wait %s", arg_string(c, "wait"));
      unlock_queue(c);
   }
}

static void
label(const struct call *c)
{
   const VkDebugUtilsLabelEXT info = {
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
      .pLabelName = arg_string(c, "name"),
   };
   if (arg_is(c, "kind", "begin"))
      PROC(c, vkCmdBeginDebugUtilsLabelEXT)(c->cb, &info);
   else if (arg_is(c, "kind", "insert"))
      PROC(c, vkCmdInsertDebugUtilsLabelEXT)(c->cb, &info);
   else
      PROC(c, vkCmdEndDebugUtilsLabelEXT)(c->cb);
}

static void
push(const struct call *c)
{
   uint8_t data[128];
   const size_t size = arg_bytes(c, "data", data, sizeof(data));
   vkCmdPushConstants(c->cb, arg_object(c, "layout")->layout, push_range.stageFlags, 0, size, data);
}

static void
dispatch(const struct call *c)
{
   const struct list size = arg_list(c, "size");
   if (arg(c, "indirect"))
      vkCmdDispatchIndirect(c->cb, arg_object(c, "indirect")->buffer, arg(c, "offset"));
   else
      vkCmdDispatch(c->cb, size.at[0], size.at[1], size.at[2]);
}

static void
create_render_pass(const struct call *c)
{
   VkAttachmentDescription attachments[2];
   for (unsigned i = 0; i < ARRAY_SIZE(attachments); i++) {
      attachments[i] = (VkAttachmentDescription){
         .format = i ? DEPTH_FORMAT : COLOR_FORMAT,
         .samples = VK_SAMPLE_COUNT_1_BIT,
         .storeOp = arg(c, "store"),
         .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
         .finalLayout = VK_IMAGE_LAYOUT_GENERAL,
      };
   }
   const VkRenderPassCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
      .attachmentCount = ARRAY_SIZE(attachments),
      .pAttachments = attachments,
      .subpassCount = 1,
      .pSubpasses =
         &(VkSubpassDescription){
            .colorAttachmentCount = 1,
            .pColorAttachments = &(VkAttachmentReference){ 0, VK_IMAGE_LAYOUT_GENERAL },
            .pDepthStencilAttachment = &(VkAttachmentReference){ 1, VK_IMAGE_LAYOUT_GENERAL },
         },
   };
   CHECK(vkCreateRenderPass(c->dev, &info, NULL,
                            &new_object(c, VK_OBJECT_TYPE_RENDER_PASS)->render_pass));
}

static void
create_framebuffer(const struct call *c)
{
   const VkFramebufferCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
      .renderPass = arg_object(c, "render_pass")->render_pass,
      .attachmentCount = 2,
      .pAttachments =
         (VkImageView[]){ arg_object(c, "color")->image_view, arg_object(c, "depth")->image_view },
      .width = arg(c, "side"),
      .height = arg(c, "side"),
      .layers = 1,
   };
   CHECK(vkCreateFramebuffer(c->dev, &info, NULL,
                             &new_object(c, VK_OBJECT_TYPE_FRAMEBUFFER)->framebuffer));
}

/* Uses dynamic rendering unless it is given a render pass. */
static void
begin_pass(const struct call *c)
{
   const VkRect2D area = { .extent = { arg(c, "side"), arg(c, "side") } };
   const VkRenderingFlags contents =
      arg(c, "secondaries") ? VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT : 0;

   if (arg(c, "render_pass")) {
      const VkRenderPassBeginInfo info = {
         .sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
         .renderPass = arg_object(c, "render_pass")->render_pass,
         .framebuffer = arg_object(c, "framebuffer")->framebuffer,
         .renderArea = area,
      };
      vkCmdBeginRenderPass(c->cb, &info, VK_SUBPASS_CONTENTS_INLINE);
      return;
   }

   VkRenderingAttachmentInfo attachments[2];
   for (unsigned i = 0; i < ARRAY_SIZE(attachments); i++) {
      attachments[i] = (VkRenderingAttachmentInfo){
         .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
         .imageView = arg_object(c, i ? "depth" : "color")->image_view,
         .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
         .storeOp = arg(c, "store"),
      };
   }
   const VkRenderingInfo info = {
      .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
      .flags = contents | arg(c, "flags"),
      .renderArea = area,
      .layerCount = 1,
      .colorAttachmentCount = 1,
      .pColorAttachments = &attachments[0],
      .pDepthAttachment = &attachments[1],
   };
   vkCmdBeginRendering(c->cb, &info);
}

static void
end_pass(const struct call *c)
{
   if (arg(c, "render_pass"))
      vkCmdEndRenderPass(c->cb);
   else
      vkCmdEndRendering(c->cb);
}

static void
set_viewport(const struct call *c)
{
   const uint32_t side = arg(c, "side");
   vkCmdSetViewportWithCount(c->cb, 1, &(VkViewport){ 0, 0, side, side, 0, 1 });
   vkCmdSetScissorWithCount(c->cb, 1, &(VkRect2D){ .extent = { side, side } });
}

static void
bind_vertices(const struct call *c)
{
   const VkBuffer *buffer = &arg_object(c, "buffer")->buffer;
   const VkDeviceSize offset = arg(c, "offset"), size = arg(c, "size");

   if (size)
      vkCmdBindVertexBuffers2(c->cb, arg(c, "binding"), 1, buffer, &offset, &size, NULL);
   else
      vkCmdBindVertexBuffers(c->cb, arg(c, "binding"), 1, buffer, &offset);
}

static void
bind_indices(const struct call *c)
{
   VkBuffer buffer = arg_object(c, "buffer")->buffer;
   const VkDeviceSize offset = arg(c, "offset"), size = arg(c, "size");

   if (size)
      PROC(c, vkCmdBindIndexBuffer2KHR)(c->cb, buffer, offset, size, arg(c, "type"));
   else
      vkCmdBindIndexBuffer(c->cb, buffer, offset, arg(c, "type"));
}

/* Begins conditional rendering, or without a buffer ends it. */
static void
condition(const struct call *c)
{
   const VkConditionalRenderingBeginInfoEXT info = {
      .sType = VK_STRUCTURE_TYPE_CONDITIONAL_RENDERING_BEGIN_INFO_EXT,
      .buffer = arg_object(c, "buffer")->buffer,
   };
   if (info.buffer)
      PROC(c, vkCmdBeginConditionalRenderingEXT)(c->cb, &info);
   else
      PROC(c, vkCmdEndConditionalRenderingEXT)(c->cb);
}

/* "kind" is "plain", "indexed" or "mesh", and "numbers" are that command's parameters. */
static void
draw(const struct call *c)
{
   const struct list n = arg_list(c, "numbers");

   if (arg_is(c, "kind", "mesh"))
      PROC(c, vkCmdDrawMeshTasksEXT)(c->cb, n.at[0], n.at[1], n.at[2]);
   else if (arg_is(c, "kind", "indexed"))
      vkCmdDrawIndexed(c->cb, n.at[0], n.at[1], n.at[2], n.at[3], n.at[4]);
   else
      vkCmdDraw(c->cb, n.at[0], n.at[1], n.at[2], n.at[3]);
}

static void
draw_indirect(const struct call *c)
{
   const bool mesh = arg_is(c, "kind", "mesh"), indexed = arg_is(c, "kind", "indexed");
   const uint32_t size = mesh      ? sizeof(VkDrawMeshTasksIndirectCommandEXT)
                         : indexed ? sizeof(VkDrawIndexedIndirectCommand)
                                   : sizeof(VkDrawIndirectCommand);
   const uint32_t stride = size + arg(c, "gap");
   VkBuffer buffer = arg_object(c, "buffer")->buffer, count = arg_object(c, "count")->buffer;

   if (count) {
      PFN_vkCmdDrawIndirectCount record = mesh      ? PROC(c, vkCmdDrawMeshTasksIndirectCountEXT)
                                          : indexed ? vkCmdDrawIndexedIndirectCount
                                                    : vkCmdDrawIndirectCount;
      record(c->cb, buffer, arg(c, "offset"), count, 0, arg(c, "draws"), stride);
   } else {
      PFN_vkCmdDrawIndirect record = mesh      ? PROC(c, vkCmdDrawMeshTasksIndirectEXT)
                                     : indexed ? vkCmdDrawIndexedIndirect
                                               : vkCmdDrawIndirect;
      record(c->cb, buffer, arg(c, "offset"), arg(c, "draws"), stride);
   }
}

/* Counts pipeline "statistics", or else samples. */
static void
begin_query(const struct call *c)
{
   struct object *o = new_object(c, VK_OBJECT_TYPE_QUERY_POOL);
   const VkQueryPoolCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
      .queryType =
         arg(c, "statistics") ? VK_QUERY_TYPE_PIPELINE_STATISTICS : VK_QUERY_TYPE_OCCLUSION,
      .queryCount = 1,
      .pipelineStatistics = arg(c, "statistics"),
   };
   CHECK(vkCreateQueryPool(c->dev, &info, NULL, &o->queries));
   vkCmdResetQueryPool(c->cb, o->queries, 0, 1);
   vkCmdBeginQuery(c->cb, o->queries, 0,
                   info.pipelineStatistics ? 0 : VK_QUERY_CONTROL_PRECISE_BIT);
}

static void
end_query(const struct call *c)
{
   VkQueryPool queries = arg_object(c, "id")->queries;
   vkCmdEndQuery(c->cb, queries, 0);
   vkCmdCopyQueryPoolResults(c->cb, queries, 0, 1, arg_object(c, "buffer")->buffer, 0, 0,
                             VK_QUERY_RESULT_WAIT_BIT);
   full_barrier(c);
}

static void
draw_byte_count(const struct call *c)
{
   PROC(c, vkCmdDrawIndirectByteCountEXT)(c->cb, 1, 0, arg_object(c, "buffer")->buffer,
                                          arg(c, "offset"), 0, arg(c, "stride"));
}

const struct verb command_verbs[] = {
   { "draw_byte_count", draw_byte_count },
   { "push", push },
   { "dispatch", dispatch },
   { "barrier", barrier },
   { "command_buffer", create_command_buffer },
   { "reset_pool", reset_pool },
   { "begin", begin },
   { "finish", finish },
   { "execute", execute },
   { "submit", submit },
   { "label", label },
   { "render_pass", create_render_pass },
   { "framebuffer", create_framebuffer },
   { "begin_pass", begin_pass },
   { "end_pass", end_pass },
   { "viewport", set_viewport },
   { "bind_vertices", bind_vertices },
   { "bind_indices", bind_indices },
   { "condition", condition },
   { "draw", draw },
   { "draw_indirect", draw_indirect },
   { "begin_query", begin_query },
   { "end_query", end_query },
   { NULL, NULL },
};
