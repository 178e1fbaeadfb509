/* SPDX-License-Identifier: MIT */

/* Finds a draw that samples one of its own attachments.
 *
 * A set may well hold an attachment that the draw does not sample.  So the draw is given a copy of
 * the set's shadow in which that descriptor allows no width of component.  That is reported if it
 * is sampled, and costs shaders nothing.  A copy cannot follow a set that may still be written.
 */

#include "vk_command_buffer.h"
#include "vk_gpu_av_commands.h"
#include "vk_image.h"
#include "vk_render_pass.h"

/* A larger set is not searched for each draw. */
#define MAX_SLOTS 1024

/* Returns NULL if there is nothing to do. */
static struct vk_gpu_av_command_buffer *
begin(VkCommandBuffer handle)
{
   VK_GPU_AV_FROM(handle);
   struct vk_gpu_av_command_buffer *cmd = vk_gpu_av_recording_into(av, handle);
   if (!cmd || !gpu_av_check_enabled(&av->options, GPU_AV_DESCRIPTOR_MISMATCH))
      return NULL;

   cmd->state.feedback = (struct vk_gpu_av_feedback){ 0 };
   return cmd;
}

/* Whether draws write a depth or a stencil shows only in their state.  A clear is sure to. */
static void
add(struct vk_gpu_av_command_buffer *cmd, const struct vk_image_view *view,
    VkImageAspectFlags aspect, VkImageLayout layout, bool is_written)
{
   struct vk_gpu_av_feedback *feedback = &cmd->state.feedback;
   const struct vk_gpu_av_resource *resource =
      view ? vk_gpu_av_state(cmd->object.device, (struct vk_object_base *)&view->base) : NULL;
   if (!resource || !resource->attachment_bit || !is_written ||
       vk_image_layout_is_read_only(layout, aspect))
      return;

   feedback->bits |= resource->attachment_bit;
   feedback->views[feedback->count++] = (struct vk_gpu_av_written_view){ view, aspect };
}

static void
add_attachment(struct vk_gpu_av_command_buffer *cmd, const VkRenderingAttachmentInfo *info,
               VkImageAspectFlags aspect)
{
   if (info) {
      add(cmd, vk_image_view_from_handle(info->imageView), aspect, info->imageLayout,
          info->loadOp == VK_ATTACHMENT_LOAD_OP_CLEAR ||
             (aspect == VK_IMAGE_ASPECT_COLOR_BIT && info->storeOp != VK_ATTACHMENT_STORE_OP_NONE));
   }
}

void
vk_gpu_av_note_rendering(VkCommandBuffer handle, const VkRenderingInfo *info)
{
   struct vk_gpu_av_command_buffer *cmd = begin(handle);
   if (!cmd)
      return;

   for (uint32_t i = 0; i < MIN2(info->colorAttachmentCount, MESA_VK_MAX_COLOR_ATTACHMENTS); i++)
      add_attachment(cmd, &info->pColorAttachments[i], VK_IMAGE_ASPECT_COLOR_BIT);
   add_attachment(cmd, info->pDepthAttachment, VK_IMAGE_ASPECT_DEPTH_BIT);
   add_attachment(cmd, info->pStencilAttachment, VK_IMAGE_ASPECT_STENCIL_BIT);
}

void
vk_gpu_av_note_subpass(VkCommandBuffer handle)
{
   VK_FROM_HANDLE(vk_command_buffer, base, handle);
   struct vk_gpu_av_command_buffer *cmd = begin(handle);
   const struct vk_render_pass *pass = base->render_pass;
   if (!cmd || !pass)
      return;

   const struct vk_subpass *subpass = &pass->subpasses[base->subpass_idx];
   for (uint32_t i = 0; i < MIN2(subpass->color_count, MESA_VK_MAX_COLOR_ATTACHMENTS); i++) {
      const struct vk_subpass_attachment *color = &subpass->color_attachments[i];
      if (color->attachment != VK_ATTACHMENT_UNUSED) {
         add(cmd, base->attachments[color->attachment].image_view, VK_IMAGE_ASPECT_COLOR_BIT,
             color->layout,
             pass->attachments[color->attachment].store_op != VK_ATTACHMENT_STORE_OP_NONE);
      }
   }

   const struct vk_subpass_attachment *depth = subpass->depth_stencil_attachment;
   if (depth && depth->attachment != VK_ATTACHMENT_UNUSED && pass->subpass_count == 1) {
      add(cmd, base->attachments[depth->attachment].image_view, VK_IMAGE_ASPECT_DEPTH_BIT,
          depth->layout,
          pass->attachments[depth->attachment].load_op == VK_ATTACHMENT_LOAD_OP_CLEAR);
   }
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_CmdNextSubpass(VkCommandBuffer handle, VkSubpassContents contents)
{
   VK_GPU_AV_FROM(handle);
   av->next->CmdNextSubpass(handle, contents);
   vk_gpu_av_note_subpass(handle);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_CmdNextSubpass2(VkCommandBuffer handle, const VkSubpassBeginInfo *begin_info,
                                 const VkSubpassEndInfo *end_info)
{
   VK_GPU_AV_FROM(handle);
   av->next->CmdNextSubpass2(handle, begin_info, end_info);
   vk_gpu_av_note_subpass(handle);
}

/* Which level and layer a sample reads is not known here, so the view must have no other. */
static bool
is_within(const struct vk_image_view *view, struct vk_gpu_av_written_view written)
{
   const struct vk_image_view *target = written.view;
   return view->image == target->image && (view->aspects & written.aspects) &&
          view->base_mip_level == target->base_mip_level && view->level_count == 1 &&
          view->view_type != VK_IMAGE_VIEW_TYPE_3D && view->layer_count == 1 &&
          view->base_array_layer == target->base_array_layer;
}

static bool
is_attachment(const struct vk_gpu_av_feedback *feedback, const struct vk_gpu_av_resource *resource)
{
   if (!resource || !(resource->attachment_bit & feedback->bits) || resource->dead)
      return false;

   const struct vk_image_view *view =
      vk_image_view_from_handle((VkImageView)(uintptr_t)resource->object.handle);
   for (uint32_t i = 0; i < feedback->count; i++) {
      if (is_within(view, feedback->views[i]))
         return true;
   }
   return false;
}

/* The device's lock must be held. */
static uint64_t
without_attachments(struct vk_gpu_av_command_buffer *cmd, const struct vk_gpu_av_set *set)
{
   uint64_t address = set->memory.address;
   struct gpu_av_set *copy = NULL;

   for (uint32_t i = 0; i < set->slot_count; i++) {
      const struct vk_gpu_av_descriptor_ref *use = &set->slots[i].resource;
      if (!is_attachment(&cmd->state.feedback, use->resource) ||
          !(use->descriptor->flags & GPU_AV_DESC_SAMPLED_IMAGE))
         continue;

      if (!copy && (copy = vk_gpu_av_recording_alloc(cmd->recording, set->memory.size, &address)))
         memcpy(copy, set->memory.map, set->memory.size);
      if (copy) {
         copy->descriptors[use->descriptor - vk_gpu_av_set_descriptors(set)].size =
            use->descriptor->size & ~(GPU_AV_TRAIT_NARROW | GPU_AV_TRAIT_WIDE);
      }
   }
   return address;
}

uint64_t
vk_gpu_av_set_for_draw(struct vk_gpu_av_command_buffer *cmd, const struct vk_gpu_av_set *set)
{
   struct vk_gpu_av_device *av = cmd->object.device;
   struct vk_gpu_av_feedback *feedback = &cmd->state.feedback;
   if (likely(!(set->attachment_bits & feedback->bits)))
      return set->memory.address;

   if (set->layout->changes_when_bound || set->slot_count > MAX_SLOTS) {
      vk_gpu_av_report_gap(av, GPU_AV_DESCRIPTOR_MISMATCH, GPU_AV_GAP_FEEDBACK);
      return set->memory.address;
   }

   if (feedback->set != set) {
      simple_mtx_lock(&av->lock);
      feedback->set = set;
      feedback->shadow = without_attachments(cmd, set);
      simple_mtx_unlock(&av->lock);
   }
   return feedback->shadow;
}
