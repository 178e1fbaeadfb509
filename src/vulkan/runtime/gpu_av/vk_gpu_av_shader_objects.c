/* SPDX-License-Identifier: MIT */

/* Makes a program of each shader object. */

#include "util/blob.h"
#include "vk_gpu_av_programs.h"
#include "vk_util.h"

/* Leaves the driver's part in info.  Returns false if the binary is not ours, or is damaged. */
static bool
read_binary(struct vk_gpu_av_device *av, struct vk_gpu_av_program *program,
            VkShaderCreateInfoEXT *info)
{
   const size_t ours = vk_gpu_av_read_binary(av, program, info->pCode, info->codeSize);
   info->pCode = (const char *)info->pCode + ours;
   info->codeSize -= ours;
   return ours != 0;
}

static struct vk_gpu_av_program *
create_program(struct vk_gpu_av_device *av, const VkShaderCreateInfoEXT *info)
{
   struct vk_gpu_av_program *program = vk_gpu_av_program_create(av, VK_OBJECT_TYPE_SHADER_EXT);
   if (!program)
      return NULL;

   vk_gpu_av_program_set_flags(program, info->flags & VK_SHADER_CREATE_INDIRECT_BINDABLE_BIT_EXT,
                               info->flags & VK_SHADER_CREATE_DESCRIPTOR_HEAP_BIT_EXT);
   program->has_task_stage = !(info->flags & VK_SHADER_CREATE_NO_TASK_SHADER_BIT_EXT);
   vk_gpu_av_program_add_vertex_robustness(program, NULL);

   struct vk_gpu_av_set_layout *layouts[GPU_AV_MAX_SETS] = { 0 };
   for (uint32_t i = 0; i < MIN2(info->setLayoutCount, GPU_AV_MAX_SETS); i++)
      layouts[i] = vk_gpu_av_get(av, info->pSetLayouts[i]);
   vk_gpu_av_program_add_layouts(program, layouts);

   if (info->codeType == VK_SHADER_CODE_TYPE_SPIRV_EXT) {
      const struct vk_gpu_av_source source = { info->pCode, info->codeSize,
                                               NULL,        vk_to_mesa_shader_stage(info->stage),
                                               info->pName, info->pSpecializationInfo,
                                               info };
      const VkDebugUtilsObjectNameInfoEXT *name =
         vk_find_struct_const(info->pNext, DEBUG_UTILS_OBJECT_NAME_INFO_EXT);
      vk_gpu_av_program_add_shader(program, &source, name ? name->pObjectName : NULL, NULL, NULL);
   }
   return program;
}

/* Applications look for the first null handle, so those before a bad binary are still created. */
VKAPI_ATTR VkResult VKAPI_CALL
vk_gpu_av_CreateShadersEXT(VkDevice device, uint32_t count, const VkShaderCreateInfoEXT *infos,
                           const VkAllocationCallbacks *allocator, VkShaderEXT *shaders)
{
   VK_GPU_AV_FROM(device);
   struct vk_gpu_av_program **programs = calloc(count, sizeof(struct vk_gpu_av_program *));
   VkShaderCreateInfoEXT *driver_infos = calloc(count, sizeof(*driver_infos));
   VkShaderGpuAvCreateInfoMESA *links = calloc(count, sizeof(*links));
   VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;

   for (uint32_t i = 0; i < count; i++)
      shaders[i] = VK_NULL_HANDLE;

   if (programs && driver_infos && links) {
      uint32_t good = 0;
      for (; good < count; good++) {
         programs[good] = create_program(av, &infos[good]);
         driver_infos[good] = infos[good];
         driver_infos[good].pNext =
            vk_gpu_av_program_chain(programs[good], &infos[good], &links[good]);
         if (infos[good].codeType == VK_SHADER_CODE_TYPE_BINARY_EXT &&
             !read_binary(av, programs[good], &driver_infos[good]))
            break;
      }

      result = good ? av->next->CreateShadersEXT(device, good, driver_infos, allocator, shaders)
                    : VK_SUCCESS;
      if (result == VK_SUCCESS && good < count)
         result = VK_INCOMPATIBLE_SHADER_BINARY_EXT;

      for (uint32_t i = 0; i < count; i++)
         vk_gpu_av_program_created(programs[i], vk_gpu_av_base(shaders[i]));
   }

   free(links);
   free(driver_infos);
   free(programs);

   if (result < 0)
      gpu_av_report_failed_compile(av->session);
   return result;
}

VKAPI_ATTR VkResult VKAPI_CALL
vk_gpu_av_GetShaderBinaryDataEXT(VkDevice device, VkShaderEXT shader, size_t *size, void *data)
{
   VK_GPU_AV_FROM(device);
   struct blob ours;
   vk_gpu_av_write_binary(vk_gpu_av_get(av, shader), &ours);

   size_t driver_size = data ? *size - MIN2(*size, ours.size) : 0;
   VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;
   if (!ours.out_of_memory)
      result = av->next->GetShaderBinaryDataEXT(
         device, shader, &driver_size, data ? (char *)data + MIN2(*size, ours.size) : NULL);

   /* A binary is written whole or not at all. */
   if (result == VK_SUCCESS && data)
      memcpy(data, ours.data, ours.size);
   *size = result == VK_SUCCESS ? ours.size + driver_size : 0;

   blob_finish(&ours);
   return result;
}

VK_GPU_AV_DEFINE_DESTROY(vk_gpu_av, DestroyShaderEXT, VkShaderEXT, vk_gpu_av_release)
