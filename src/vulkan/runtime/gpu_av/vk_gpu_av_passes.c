/* SPDX-License-Identifier: MIT */

/* Tells a recording's timers where each render pass begins, and what to call it. */

#include "gpu_av/base/gpu_av_text.h"
#include "gpu_av/output/gpu_av_names.h"
#include "vk_format.h"
#include "vk_framebuffer.h"
#include "vk_gpu_av_contents.h"
#include "vk_image.h"
#include "vk_util.h"

/* The runtime keeps the debug name of every object.  The handle may be null. */
#define debug_name(handle) ((handle) ? vk_gpu_av_base(handle)->object_name : NULL)

static const char *
either(const char *name, const char *otherwise)
{
   return gpu_av_named(name) ? name : otherwise;
}

/* A pass without a name is called after its first attachment, which may be null. */
static void
begin_pass(struct vk_gpu_av_device *av, VkCommandBuffer handle, const char *name,
           VkImageView attachment, VkRect2D area, VkRenderingFlags flags)
{
   const struct vk_gpu_av_command_buffer *cmd = vk_gpu_av_recording_into(av, handle);
   if (!cmd || av->time_detail == GPU_AV_BY_PIPELINE)
      return;

   VK_FROM_HANDLE(vk_image_view, view, attachment);
   if (view)
      name = either(name, either(view->base.object_name, view->image->base.object_name));

   char made_up[GPU_AV_PASS_NAME_SIZE];
   if (!gpu_av_named(name)) {
      name = gpu_av_pass_name(made_up, area.extent.width, area.extent.height,
                              view ? vk_format_to_pipe_format(view->format) : PIPE_FORMAT_NONE);
   }

   const struct vk_gpu_av_pass pass = {
      .name = name,
      .area = { area.offset.x, area.offset.y, area.extent.width, area.extent.height },
      .resumes = flags & VK_RENDERING_RESUMING_BIT,
   };
   if (!vk_gpu_av_begin_pass(cmd->recording, &pass))
      vk_gpu_av_out_of_memory(av, VK_OBJECT_TYPE_COMMAND_BUFFER);
}

static void
begin_render_pass(struct vk_gpu_av_device *av, VkCommandBuffer handle,
                  const VkRenderPassBeginInfo *info)
{
   VK_FROM_HANDLE(vk_framebuffer, framebuffer, info->framebuffer);
   const VkRenderPassAttachmentBeginInfo *imageless =
      vk_find_struct_const(info->pNext, RENDER_PASS_ATTACHMENT_BEGIN_INFO);

   VkImageView first = VK_NULL_HANDLE;
   if (imageless && imageless->attachmentCount)
      first = imageless->pAttachments[0];
   else if (framebuffer->attachment_count)
      first = framebuffer->attachments[0];

   if (gpu_av_tracks_contents(&av->options))
      vk_gpu_av_follow_render_pass(handle, info);
   begin_pass(av, handle, either(debug_name(info->renderPass), debug_name(info->framebuffer)),
              first, info->renderArea, 0);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_CmdBeginRenderPass(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
                             VkSubpassContents contents)
{
   VK_GPU_AV_FROM(handle);
   begin_render_pass(av, handle, info);
   av->next->CmdBeginRenderPass(handle, info, contents);
   vk_gpu_av_note_subpass(handle);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_CmdBeginRenderPass2(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
                              const VkSubpassBeginInfo *subpass)
{
   VK_GPU_AV_FROM(handle);
   begin_render_pass(av, handle, info);
   av->next->CmdBeginRenderPass2(handle, info, subpass);
   vk_gpu_av_note_subpass(handle);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_CmdBeginRendering(VkCommandBuffer handle, const VkRenderingInfo *info)
{
   VK_GPU_AV_FROM(handle);

   VkImageView first = VK_NULL_HANDLE;
   for (uint32_t i = 0; !first && i < info->colorAttachmentCount; i++)
      first = info->pColorAttachments[i].imageView;
   if (!first && info->pDepthAttachment)
      first = info->pDepthAttachment->imageView;
   if (!first && info->pStencilAttachment)
      first = info->pStencilAttachment->imageView;

   if (gpu_av_tracks_contents(&av->options))
      vk_gpu_av_follow_rendering(handle, info);
   begin_pass(av, handle, NULL, first, info->renderArea, info->flags);
   vk_gpu_av_note_rendering(handle, info);
   av->next->CmdBeginRendering(handle, info);
}
