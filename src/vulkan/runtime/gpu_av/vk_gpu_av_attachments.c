/* SPDX-License-Identifier: MIT */

/* What render passes do to the contents of their attachments.
 *
 * Which texels a pass draws is not followed: all of an attachment counts as written.  It is lost
 * only if the pass covers all of it, and stores none of its aspects.
 */

#include "vk_framebuffer.h"
#include "vk_gpu_av_contents.h"
#include "vk_image.h"
#include "vk_render_pass.h"
#include "vk_util.h"

/* What a pass draws to.  A multiview pass has no layers. */
struct coverage {
   VkRect2D area;
   uint32_t layers;
};

static VkImageSubresourceRange
whole_view(const struct vk_image_view *view)
{
   return (VkImageSubresourceRange){ view->image->aspects, view->base_mip_level, view->level_count,
                                     view->base_array_layer, view->layer_count };
}

static void
define(VkCommandBuffer handle, VkImageView view_handle)
{
   VK_FROM_HANDLE(vk_image_view, view, view_handle);
   if (view) {
      const VkImageSubresourceRange range = whole_view(view);
      vk_gpu_av_define_layers(handle, vk_image_to_handle(view->image), &range);
   }
}

/* aspects are those that the pass does not store. */
static void
discard_at_end(struct vk_gpu_av_command_buffer *cmd, VkImageView view_handle,
               const struct coverage *coverage, VkImageAspectFlags aspects)
{
   VK_FROM_HANDLE(vk_image_view, view, view_handle);
   const VkRect2D *area = &coverage->area;

   if (cmd && view && !(view->image->aspects & ~aspects) &&
       view->image->image_type != VK_IMAGE_TYPE_3D && !area->offset.x && !area->offset.y &&
       area->extent.width >= view->extent.width && area->extent.height >= view->extent.height &&
       coverage->layers >= view->layer_count &&
       cmd->state.discard_count < ARRAY_SIZE(cmd->state.discards))
      cmd->state.discards[cmd->state.discard_count++] = view_handle;
}

static VkImageAspectFlags
unless_stored(VkAttachmentStoreOp store, VkImageAspectFlags aspects)
{
   return store == VK_ATTACHMENT_STORE_OP_DONT_CARE ? aspects : 0;
}

void
vk_gpu_av_follow_render_pass(VkCommandBuffer handle, const VkRenderPassBeginInfo *info)
{
   VK_GPU_AV_FROM(handle);
   VK_FROM_HANDLE(vk_render_pass, pass, info->renderPass);
   VK_FROM_HANDLE(vk_framebuffer, framebuffer, info->framebuffer);
   struct vk_gpu_av_command_buffer *cmd = vk_gpu_av_recording_into(av, handle);
   const VkRenderPassAttachmentBeginInfo *imageless =
      vk_find_struct_const(info->pNext, RENDER_PASS_ATTACHMENT_BEGIN_INFO);
   assert(framebuffer);
   const VkImageView *views =
      imageless && imageless->attachmentCount ? imageless->pAttachments : framebuffer->attachments;
   const struct coverage coverage = { info->renderArea,
                                      pass->is_multiview ? 0 : framebuffer->layers };

   /* A subpass dependency may order anything. */
   vk_gpu_av_order_all(cmd);

   for (uint32_t i = 0; i < pass->attachment_count; i++) {
      const struct vk_render_pass_attachment *attachment = &pass->attachments[i];
      const bool is_used = attachment->view_mask;

      define(handle, views[i]);
      discard_at_end(cmd, is_used ? views[i] : VK_NULL_HANDLE, &coverage,
                     unless_stored(attachment->store_op,
                                   VK_IMAGE_ASPECT_COLOR_BIT | VK_IMAGE_ASPECT_DEPTH_BIT) |
                        unless_stored(attachment->stencil_store_op, VK_IMAGE_ASPECT_STENCIL_BIT));
   }
}

void
vk_gpu_av_follow_rendering(VkCommandBuffer handle, const VkRenderingInfo *info)
{
   VK_GPU_AV_FROM(handle);
   static const VkRenderingAttachmentInfo none;
   const VkRenderingAttachmentInfo *depth = info->pDepthAttachment ? info->pDepthAttachment : &none;
   const VkRenderingAttachmentInfo *stencil =
      info->pStencilAttachment ? info->pStencilAttachment : &none;
   const struct coverage coverage = { info->renderArea, info->viewMask ? 0 : info->layerCount };

   /* Nothing may be recorded between a pass that is suspended and the one that resumes it. */
   struct vk_gpu_av_command_buffer *ending =
      info->flags & VK_RENDERING_SUSPENDING_BIT ? NULL : vk_gpu_av_recording_into(av, handle);
   const bool begins = !(info->flags & VK_RENDERING_RESUMING_BIT);

   for (uint32_t i = 0; i < info->colorAttachmentCount + 2; i++) {
      const VkRenderingAttachmentInfo *attachment = i == 0   ? depth
                                                    : i == 1 ? stencil
                                                             : &info->pColorAttachments[i - 2];
      if (begins && attachment->imageView) {
         define(handle, attachment->imageView);
         define(handle, attachment->resolveMode ? attachment->resolveImageView : VK_NULL_HANDLE);
      }
      if (i >= 2) {
         discard_at_end(ending, attachment->imageView, &coverage,
                        unless_stored(attachment->storeOp, VK_IMAGE_ASPECT_COLOR_BIT));
      }
   }

   discard_at_end(
      ending, depth->imageView ? depth->imageView : stencil->imageView, &coverage,
      unless_stored(depth->storeOp, depth->imageView ? VK_IMAGE_ASPECT_DEPTH_BIT : 0) |
         unless_stored(stencil->storeOp, stencil->imageView ? VK_IMAGE_ASPECT_STENCIL_BIT : 0));
}

static void
end_pass(struct vk_gpu_av_command_buffer *cmd, VkCommandBuffer handle)
{
   while (cmd && cmd->state.discard_count) {
      VK_FROM_HANDLE(vk_image_view, view, cmd->state.discards[--cmd->state.discard_count]);
      const VkImageSubresourceRange range = whole_view(view);
      vk_gpu_av_discard_layers(handle, vk_image_to_handle(view->image), &range,
                               GPU_AV_LOST_IN_RENDER_PASS);
   }
}

/* Whether it has subpass dependencies and whether it ends the pass, then the driver's call. */
#define WRAP(name, orders, ends, parameters, arguments)                                            \
   VKAPI_ATTR void VKAPI_CALL vk_gpu_av_contents_##name parameters                                 \
   {                                                                                               \
      VK_GPU_AV_FROM(handle);                                                                      \
      struct vk_gpu_av_command_buffer *cmd = vk_gpu_av_recording_into(av, handle);                 \
      av->next->name arguments;                                                                    \
      vk_gpu_av_order_all((orders) ? cmd : NULL);                                                  \
      end_pass((ends) ? cmd : NULL, handle);                                                       \
   }

WRAP(CmdNextSubpass, true, false, (VkCommandBuffer handle, VkSubpassContents contents),
     (handle, contents))
WRAP(CmdNextSubpass2, true, false,
     (VkCommandBuffer handle, const VkSubpassBeginInfo *begin, const VkSubpassEndInfo *end),
     (handle, begin, end))
WRAP(CmdEndRenderPass, true, true, (VkCommandBuffer handle), (handle))
WRAP(CmdEndRenderPass2, true, true, (VkCommandBuffer handle, const VkSubpassEndInfo *end),
     (handle, end))
WRAP(CmdEndRendering, false, true, (VkCommandBuffer handle), (handle))
WRAP(CmdEndRendering2KHR, false, true, (VkCommandBuffer handle, const VkRenderingEndInfoKHR *end),
     (handle, end))
