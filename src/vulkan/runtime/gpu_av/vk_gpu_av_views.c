/* SPDX-License-Identifier: MIT */

/* What a view or a sampler adds to a descriptor's shadow. */

#include "vk_format.h"
#include "vk_gpu_av_resources.h"
#include "vk_image.h"
#include "vk_physical_device.h"
#include "vk_util.h"

#define LINEAR_TRAITS (GPU_AV_TRAIT_LINEAR_FILTER | GPU_AV_TRAIT_LINEAR_MIPMAP)
#define MINMAX_TRAITS (GPU_AV_TRAIT_MINMAX_FILTER | GPU_AV_TRAIT_MINMAX_MIPMAP)

static uint32_t
numeric_flag(VkFormat format)
{
   return vk_format_is_sint(format)   ? GPU_AV_DESC_SINT
          : vk_format_is_uint(format) ? GPU_AV_DESC_UINT
                                      : GPU_AV_DESC_FLOAT;
}

static VkFormatProperties3
format_features(struct vk_gpu_av_device *av, VkFormat format)
{
   VkFormatProperties3 features = { .sType = VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3 };
   VkFormatProperties2 properties = { .sType = VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_2,
                                      .pNext = &features };
   av->vk->physical->dispatch_table.GetPhysicalDeviceFormatProperties2(
      vk_physical_device_to_handle(av->vk->physical), format, &properties);
   return features;
}

static uint32_t
image_view_flags(const struct vk_image_view *view, VkFormatFeatureFlags2 features)
{
   static const uint32_t shapes[] = {
      [VK_IMAGE_VIEW_TYPE_1D] = GPU_AV_DESC_1D | GPU_AV_DESC_NOT_ARRAYED,
      [VK_IMAGE_VIEW_TYPE_2D] = GPU_AV_DESC_2D | GPU_AV_DESC_NOT_ARRAYED,
      [VK_IMAGE_VIEW_TYPE_3D] = GPU_AV_DESC_3D | GPU_AV_DESC_NOT_ARRAYED,
      [VK_IMAGE_VIEW_TYPE_CUBE] = GPU_AV_DESC_CUBE | GPU_AV_DESC_NOT_ARRAYED,
      [VK_IMAGE_VIEW_TYPE_1D_ARRAY] = GPU_AV_DESC_1D | GPU_AV_DESC_ARRAYED,
      [VK_IMAGE_VIEW_TYPE_2D_ARRAY] = GPU_AV_DESC_2D | GPU_AV_DESC_ARRAYED,
      [VK_IMAGE_VIEW_TYPE_CUBE_ARRAY] = GPU_AV_DESC_CUBE | GPU_AV_DESC_ARRAYED,
   };
   uint32_t flags = shapes[view->view_type];
   flags |= view->image->samples > 1 ? GPU_AV_DESC_MULTISAMPLE : GPU_AV_DESC_ONE_SAMPLE;

   if (view->aspects & VK_IMAGE_ASPECT_DEPTH_BIT)
      flags |= GPU_AV_DESC_FLOAT | GPU_AV_DESC_DEPTH_COMPARE;
   else if (view->aspects & VK_IMAGE_ASPECT_STENCIL_BIT)
      flags |= GPU_AV_DESC_UINT;
   else
      flags |= numeric_flag(view->format);

   if (features & VK_FORMAT_FEATURE_2_STORAGE_IMAGE_ATOMIC_BIT)
      flags |= GPU_AV_DESC_ATOMICS;
   if (features & VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT)
      flags |= GPU_AV_DESC_DEPTH_COMPARE;
   return flags;
}

static uint32_t
image_view_traits(const struct vk_image_view *view, VkFormatFeatureFlags2 features)
{
   const struct {
      VkFormatFeatureFlags2 feature;
      uint32_t traits;
   } grants[] = {
      { VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT, LINEAR_TRAITS },
      { VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_MINMAX_BIT, MINMAX_TRAITS },
      { VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_CUBIC_BIT, GPU_AV_TRAIT_CUBIC_FILTER },
      { VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT, GPU_AV_TRAIT_READ_WITHOUT_FORMAT },
      { VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT, GPU_AV_TRAIT_WRITE_WITHOUT_FORMAT },
   };

   /* An external format has features that only its memory knows. */
   const enum pipe_format format = vk_format_to_pipe_format(view->format);
   if (format == PIPE_FORMAT_NONE)
      return UINT32_MAX;

   uint32_t traits = gpu_av_format_traits(format);
   for (unsigned i = 0; i < ARRAY_SIZE(grants); i++)
      traits |= features & grants[i].feature ? grants[i].traits : 0;

   const struct util_format_description *description = util_format_description(format);
   const bool wide =
      description->layout == UTIL_FORMAT_LAYOUT_PLAIN && description->channel[0].size == 64;
   const unsigned components = format == PIPE_FORMAT_A8_UNORM ? 4 : description->nr_channels;

   return traits | (wide ? GPU_AV_TRAIT_WIDE : GPU_AV_TRAIT_NARROW) |
          (view->level_count == 1 ? GPU_AV_TRAIT_ONE_LEVEL : 0) |
          (GPU_AV_TRAITS_COMPONENTS & GPU_AV_TRAITS_COMPONENTS << (MAX2(components, 1) - 1));
}

bool
vk_gpu_av_forbids_feedback(const struct vk_image *image)
{
   return (image->usage & VK_IMAGE_USAGE_SAMPLED_BIT) &&
          (image->usage &
           (VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT)) &&
          !(image->usage & VK_IMAGE_USAGE_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT);
}

struct gpu_av_descriptor
vk_gpu_av_image_view_descriptor(struct vk_gpu_av_device *av, const struct vk_image_view *view)
{
   const VkFormatProperties3 properties = format_features(av, view->format);
   VkFormatFeatureFlags2 features = 0;
   if (view->image->tiling != VK_IMAGE_TILING_OPTIMAL)
      features |= properties.linearTilingFeatures;
   if (view->image->tiling != VK_IMAGE_TILING_LINEAR)
      features |= properties.optimalTilingFeatures;

   return (struct gpu_av_descriptor){ image_view_traits(view, features),
                                      image_view_flags(view, features) };
}

struct gpu_av_descriptor
vk_gpu_av_buffer_view_descriptor(struct vk_gpu_av_device *av, VkFormat format, uint64_t range)
{
   const bool has_atomics = format_features(av, format).bufferFeatures &
                            VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_ATOMIC_BIT;
   return (struct gpu_av_descriptor){
      .size = MIN2(range / vk_format_get_blocksize(format), UINT32_MAX),
      .flags = numeric_flag(format) | (has_atomics ? GPU_AV_DESC_ATOMICS : 0),
   };
}

/* The traits that a view must have to be sampled so. */
static uint32_t
filter_needs(const VkSamplerCreateInfo *info)
{
   const VkSamplerReductionModeCreateInfo *reduction =
      vk_find_struct_const(info->pNext, SAMPLER_REDUCTION_MODE_CREATE_INFO);
   const bool is_minmax = reduction && (reduction->reductionMode == VK_SAMPLER_REDUCTION_MODE_MIN ||
                                        reduction->reductionMode == VK_SAMPLER_REDUCTION_MODE_MAX);
   uint32_t needs = 0;

   if (info->magFilter == VK_FILTER_LINEAR || info->minFilter == VK_FILTER_LINEAR)
      needs |= is_minmax ? GPU_AV_TRAIT_MINMAX_FILTER : GPU_AV_TRAIT_LINEAR_FILTER;
   if (info->mipmapMode == VK_SAMPLER_MIPMAP_MODE_LINEAR)
      needs |= is_minmax ? GPU_AV_TRAIT_MINMAX_MIPMAP : GPU_AV_TRAIT_LINEAR_MIPMAP;
   if (info->compareEnable)
      needs &= ~LINEAR_TRAITS;
   if (info->magFilter == VK_FILTER_CUBIC_EXT || info->minFilter == VK_FILTER_CUBIC_EXT)
      needs |= GPU_AV_TRAIT_CUBIC_FILTER;
   return needs;
}

struct gpu_av_descriptor
vk_gpu_av_sampler_descriptor(const VkSamplerCreateInfo *info)
{
   const bool is_fixed = info->maxLod <= MAX2(info->minLod, 0);
   uint32_t traits = GPU_AV_TRAITS_FILTERS & ~filter_needs(info);

   if ((is_fixed || info->minFilter == info->magFilter) &&
       !(info->anisotropyEnable && info->maxAnisotropy > 1))
      traits |= GPU_AV_TRAIT_ONE_FILTER;

   return (struct gpu_av_descriptor){ traits,
                                      info->unnormalizedCoordinates ? 0 : GPU_AV_DESC_NORMALIZED };
}
