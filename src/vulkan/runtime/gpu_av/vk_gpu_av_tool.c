/* SPDX-License-Identifier: MIT */

/* VK_EXT_tooling_info. */

#include "gpu_av/abi/gpu_av_options.h"

#include "vk_gpu_av.h"
#include "vk_util.h"

uint32_t
vk_gpu_av_append_tool(struct __vk_outarray *tools)
{
   const struct gpu_av_options *options = gpu_av_options_get();
   if (!gpu_av_enabled(options))
      return 0;

   VkPhysicalDeviceToolProperties *tool = __vk_outarray_next(tools, sizeof(*tool));
   if (tool) {
      *tool = (VkPhysicalDeviceToolProperties){
         .sType = tool->sType,
         .pNext = tool->pNext,
         .name = "Mesa GPU-AV",
         .version = PACKAGE_VERSION,
         .purposes = (options->checks ? VK_TOOL_PURPOSE_VALIDATION_BIT : 0) |
                     (options->flags & GPU_AV_TIME ? VK_TOOL_PURPOSE_PROFILING_BIT : 0),
         .description = "GPU-assisted validation and shader profiling, set by MESA_GPU_AV",
      };
   }
   return 1;
}
