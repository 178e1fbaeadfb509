/* SPDX-License-Identifier: MIT */

/* copy-args. */

#include "vk_buffer.h"
#include "vk_format.h"
#include "vk_gpu_av_contents.h"
#include "vk_gpu_av_inputs.h"
#include "vk_image.h"

static struct gpu_av_input
describe_copies(struct vk_gpu_av_inputs *inputs, enum gpu_av_input_kind kind, uint32_t size,
                const VkStridedDeviceAddressRangeKHR *range, uint32_t count)
{
   struct gpu_av_input input = {
      .kind = kind,
      .outside = GPU_AV_RULE_COPY_ARGUMENTS,
      .source = range->address,
      .stride = count > 1 ? range->stride : 0,
      .item_size = size,
      .count = count,
   };
   input.held = vk_gpu_av_items_held(inputs->recording->object.device, input.source, input.stride,
                                     size, count);
   input.copy = vk_gpu_av_room_for_items(inputs, input.held, size);
   return input;
}

static void
redirect(const struct vk_gpu_av_device *av, const struct gpu_av_input *input,
         VkStridedDeviceAddressRangeKHR *range, uint32_t *count)
{
   if (!(av->options.flags & GPU_AV_FAST))
      *count = input->held;
   if (input->copy) {
      *range =
         (VkStridedDeviceAddressRangeKHR){ input->copy, (uint64_t)input->held * input->item_size,
                                           input->item_size };
   }
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_CmdCopyMemoryIndirectKHR(VkCommandBuffer handle,
                                          const VkCopyMemoryIndirectInfoKHR *info)
{
   VK_GPU_AV_FROM(handle);
   VkCopyMemoryIndirectInfoKHR checked = *info;
   struct vk_gpu_av_inputs inputs;

   if (vk_gpu_av_begin_inputs(&inputs, handle, GPU_AV_COPIES)) {
      const struct gpu_av_input input =
         describe_copies(&inputs, GPU_AV_COPIES, sizeof(VkCopyMemoryIndirectCommandKHR),
                         &info->copyAddressRange, info->copyCount);
      const bool added = vk_gpu_av_add_input(&inputs, &input);
      if (vk_gpu_av_check_inputs(&inputs, "vkCmdCopyMemoryIndirectKHR") && added)
         redirect(av, &input, &checked.copyAddressRange, &checked.copyCount);
   }

   vk_gpu_av_miss_writes(av);
   if (checked.copyCount || !info->copyCount)
      av->next->CmdCopyMemoryIndirectKHR(handle, &checked);
}

/* A 3D image's slices are named as if they were layers. */
static struct gpu_av_image_copy
describe_image(const struct vk_image *image, const VkImageSubresourceLayers *layers)
{
   const VkFormat format = vk_format_get_aspect_format(image->format, layers->aspectMask);
   const VkExtent3D extent = vk_image_mip_level_extent(image, layers->mipLevel);
   const uint32_t slices =
      image->image_type == VK_IMAGE_TYPE_3D ? extent.depth : image->array_layers;
   const uint32_t size = vk_format_get_blocksize(format);

   struct gpu_av_image_copy copy = {
      .slices = MAX2(MIN2(layers->layerCount, slices - layers->baseArrayLayer), 1),
      .level_size = { extent.width, extent.height },
      .block = { vk_format_get_blockwidth(format), vk_format_get_blockheight(format) },
      .block_size = size,
      .alignment = size & -size,
   };
   memcpy(copy.subresource, layers, sizeof(copy.subresource));
   return copy;
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_CmdCopyMemoryToImageIndirectKHR(VkCommandBuffer handle,
                                                 const VkCopyMemoryToImageIndirectInfoKHR *info)
{
   VK_GPU_AV_FROM(handle);
   VkCopyMemoryToImageIndirectInfoKHR checked = *info;
   struct vk_gpu_av_inputs inputs;

   if (vk_gpu_av_begin_inputs(&inputs, handle, GPU_AV_IMAGE_COPIES)) {
      const struct gpu_av_input all = describe_copies(&inputs, GPU_AV_IMAGE_COPIES,
                                                      sizeof(VkCopyMemoryToImageIndirectCommandKHR),
                                                      &info->copyAddressRange, info->copyCount);
      bool added = true;

      /* Each has a subresource of its own, and so is an input by itself. */
      for (uint32_t i = 0; i < all.count && i <= all.held; i++) {
         struct gpu_av_input one = all;
         one.where[0] = i;
         one.source += (uint64_t)i * all.stride;
         one.count = 1;
         one.held = i < all.held;
         one.copy += all.copy ? (uint64_t)i * all.item_size : 0;
         one.image_copy =
            describe_image(vk_image_from_handle(info->dstImage), &info->pImageSubresources[i]);
         added &= vk_gpu_av_add_input(&inputs, &one);
      }
      if (vk_gpu_av_check_inputs(&inputs, "vkCmdCopyMemoryToImageIndirectKHR") && added)
         redirect(av, &all, &checked.copyAddressRange, &checked.copyCount);
   }

   vk_gpu_av_miss_writes(av);
   if (checked.copyCount || !info->copyCount)
      av->next->CmdCopyMemoryToImageIndirectKHR(handle, &checked);
}

/* A region of any of the commands that copy to an image. */
struct region {
   VkDeviceAddressRangeKHR source;
   uint32_t row_length, image_height;
   VkImageSubresourceLayers layers;
   VkExtent3D extent;
};

static VkDeviceAddressRangeKHR
rest_of(VkBuffer handle, VkDeviceSize offset)
{
   VK_FROM_HANDLE(vk_buffer, buffer, handle);
   return (VkDeviceAddressRangeKHR){ buffer->device_address + offset,
                                     buffer->size - MIN2(offset, buffer->size) };
}

#define IN_BUFFER(buffer, copy)                                                                    \
   ((struct region){ rest_of(buffer, (copy).bufferOffset), (copy).bufferRowLength,                 \
                     (copy).bufferImageHeight, (copy).imageSubresource, (copy).imageExtent })

/* A region that leaves its buffer shows in the call, and is left to the layer that checks calls. */
static void
add_depths(struct vk_gpu_av_inputs *inputs, const struct vk_image *image, uint32_t index,
           struct region region)
{
   const VkExtent3D extent = region.extent;
   const uint64_t slices =
      (uint64_t)extent.depth * vk_image_subresource_layer_count(image, &region.layers);
   const uint64_t texels = slices * extent.width * extent.height;
   const uint64_t row = region.row_length ? region.row_length : extent.width;
   const uint64_t slice = row * (region.image_height ? region.image_height : extent.height);
   const uint64_t span = (slices - 1) * slice + (extent.height - 1) * row + extent.width;

   if (!(region.layers.aspectMask & VK_IMAGE_ASPECT_DEPTH_BIT) ||
       span > region.source.size / sizeof(float))
      return;

   const uint32_t count = MIN2(texels, UINT32_MAX);
   vk_gpu_av_add_input(inputs, &(struct gpu_av_input){
                                  .kind = GPU_AV_DEPTHS,
                                  .where = { 0, index },
                                  .source = region.source.address,
                                  .count = count,
                                  .held = count,
                                  .depths = { extent.width, extent.height, row, slice },
                               });
}

/* region is an expression of i. */
#define CHECK_DEPTHS(name, image_handle, count, region)                                            \
   do {                                                                                            \
      VK_FROM_HANDLE(vk_image, target, image_handle);                                              \
      struct vk_gpu_av_inputs inputs;                                                              \
      if ((target->format == VK_FORMAT_D32_SFLOAT ||                                               \
           target->format == VK_FORMAT_D32_SFLOAT_S8_UINT) &&                                      \
          vk_gpu_av_begin_inputs(&inputs, handle, GPU_AV_DEPTHS)) {                                \
         for (uint32_t i = 0; i < (count); i++)                                                    \
            add_depths(&inputs, target, i, region);                                                \
         vk_gpu_av_check_inputs(&inputs, name);                                                    \
      }                                                                                            \
   } while (0)

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_CmdCopyBufferToImage(VkCommandBuffer handle, VkBuffer buffer, VkImage image,
                                      VkImageLayout layout, uint32_t count,
                                      const VkBufferImageCopy *regions)
{
   VK_GPU_AV_FROM(handle);
   CHECK_DEPTHS("vkCmdCopyBufferToImage", image, count, IN_BUFFER(buffer, regions[i]));
   for (uint32_t i = 0; gpu_av_tracks_contents(&av->options) && i < count; i++)
      vk_gpu_av_define_region(handle, image, &regions[i].imageSubresource);
   av->next->CmdCopyBufferToImage(handle, buffer, image, layout, count, regions);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_CmdCopyBufferToImage2(VkCommandBuffer handle, const VkCopyBufferToImageInfo2 *info)
{
   VK_GPU_AV_FROM(handle);
   CHECK_DEPTHS("vkCmdCopyBufferToImage2", info->dstImage, info->regionCount,
                IN_BUFFER(info->srcBuffer, info->pRegions[i]));
   for (uint32_t i = 0; gpu_av_tracks_contents(&av->options) && i < info->regionCount; i++)
      vk_gpu_av_define_region(handle, info->dstImage, &info->pRegions[i].imageSubresource);
   av->next->CmdCopyBufferToImage2(handle, info);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_checks_CmdCopyMemoryToImageKHR(VkCommandBuffer handle,
                                         const VkCopyDeviceMemoryImageInfoKHR *info)
{
   VK_GPU_AV_FROM(handle);
   const VkDeviceMemoryImageCopyKHR *copies = info->pRegions;
   CHECK_DEPTHS("vkCmdCopyMemoryToImageKHR", info->image, info->regionCount,
                ((struct region){ copies[i].addressRange, copies[i].addressRowLength,
                                  copies[i].addressImageHeight, copies[i].imageSubresource,
                                  copies[i].imageExtent }));
   vk_gpu_av_miss_writes(av);
   av->next->CmdCopyMemoryToImageKHR(handle, info);
}
