/* SPDX-License-Identifier: MIT */

/* The Vulkan objects that all workloads share.  They last as long as the process. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"

#define FORMAT VK_FORMAT_R8G8B8A8_UNORM
#define IMAGES 64

static VKAPI_ATTR VkBool32 VKAPI_CALL
count_error(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT types,
            const VkDebugUtilsMessengerCallbackDataEXT *data, void *bench)
{
   ((struct bench *)bench)->errors++;
   return VK_FALSE;
}

static void
create_instance(struct bench *b)
{
   const char *const extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
   const VkInstanceCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
      .pApplicationInfo = &(VkApplicationInfo){ .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                                .apiVersion = VK_API_VERSION_1_3 },
      .enabledExtensionCount = 1,
      .ppEnabledExtensionNames = &extension,
   };
   TRY(vkCreateInstance(&info, NULL, &b->instance));

   const VkDebugUtilsMessengerCreateInfoEXT messenger = {
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback = count_error,
      .pUserData = b,
   };
   PFN_vkCreateDebugUtilsMessengerEXT create_messenger =
      (PFN_vkCreateDebugUtilsMessengerEXT)vkGetInstanceProcAddr(b->instance,
                                                                "vkCreateDebugUtilsMessengerEXT");
   TRY(create_messenger(b->instance, &messenger, NULL, &b->messenger));

   uint32_t count = 1;
   if (vkEnumeratePhysicalDevices(b->instance, &count, &b->physical) < 0 || !count)
      fail("Vulkan", "no device");
}

static void
create_device(struct bench *b)
{
   VkPhysicalDeviceVulkan13Features features13 = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
      .dynamicRendering = true,
      .maintenance4 = true,
   };
   VkPhysicalDeviceVulkan12Features features12 = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
      .pNext = &features13,
      .bufferDeviceAddress = true,
      .runtimeDescriptorArray = true,
      .shaderSampledImageArrayNonUniformIndexing = true,
   };
   const VkDeviceCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = &features12,
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos =
         &(VkDeviceQueueCreateInfo){ .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){ 1 } },
      .pEnabledFeatures =
         &(VkPhysicalDeviceFeatures){ .shaderSampledImageArrayDynamicIndexing = true },
   };
   TRY(vkCreateDevice(b->physical, &info, NULL, &b->device));
   vkGetDeviceQueue(b->device, 0, 0, &b->queue);

   const VkCommandPoolCreateInfo pool = { .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .flags =
                                             VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT };
   VkCommandBufferAllocateInfo commands = { .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandBufferCount = 1 };
   TRY(vkCreateCommandPool(b->device, &pool, NULL, &commands.commandPool));
   TRY(vkAllocateCommandBuffers(b->device, &commands, &b->commands));
}

void
begin_commands(struct bench *b)
{
   const VkCommandBufferBeginInfo info = { .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                           .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT };
   TRY(vkBeginCommandBuffer(b->commands, &info));
}

void
barrier(struct bench *b)
{
   const VkMemoryBarrier all = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
   };
   vkCmdPipelineBarrier(b->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all,
                        0, NULL, 0, NULL);
}

void
run_commands(struct bench *b)
{
   const VkSubmitInfo info = { .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                               .commandBufferCount = 1,
                               .pCommandBuffers = &b->commands };
   barrier(b);
   TRY(vkEndCommandBuffer(b->commands));
   TRY(vkQueueSubmit(b->queue, 1, &info, VK_NULL_HANDLE));
   TRY(vkQueueWaitIdle(b->queue));
}

static VkDeviceMemory
allocate(struct bench *b, VkDeviceSize size, uint32_t types, VkMemoryPropertyFlags flags)
{
   VkPhysicalDeviceMemoryProperties properties;
   vkGetPhysicalDeviceMemoryProperties(b->physical, &properties);

   for (uint32_t i = 0; i < properties.memoryTypeCount; i++) {
      if (!(types >> i & 1) || (properties.memoryTypes[i].propertyFlags & flags) != flags)
         continue;

      const VkMemoryAllocateInfo info = {
         .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
         .pNext =
            &(VkMemoryAllocateFlagsInfo){ .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                          .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT },
         .allocationSize = size,
         .memoryTypeIndex = i,
      };
      VkDeviceMemory memory;
      TRY(vkAllocateMemory(b->device, &info, NULL, &memory));
      return memory;
   }
   fail("Vulkan", "no suitable type of memory");
}

void
create_buffers(struct bench *b, struct buffer *buffers, uint32_t count, VkDeviceSize size)
{
   const VkBufferCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = size,
      .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
               VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
   };
   for (uint32_t i = 0; i < count; i++)
      TRY(vkCreateBuffer(b->device, &info, NULL, &buffers[i].handle));

   VkMemoryRequirements needs;
   vkGetBufferMemoryRequirements(b->device, buffers[0].handle, &needs);
   const VkDeviceSize stride = (needs.size / needs.alignment + 1) * needs.alignment;
   VkDeviceMemory memory =
      allocate(b, count * stride, needs.memoryTypeBits,
               VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
   void *map;
   TRY(vkMapMemory(b->device, memory, 0, VK_WHOLE_SIZE, 0, &map));

   for (uint32_t i = 0; i < count; i++) {
      const VkBufferDeviceAddressInfo address = {
         .sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
         .buffer = buffers[i].handle,
      };
      TRY(vkBindBufferMemory(b->device, buffers[i].handle, memory, i * stride));
      buffers[i].address = vkGetBufferDeviceAddress(b->device, &address);
      buffers[i].map = memset((char *)map + i * stride, 0, size);
   }
}

/* Records commands that give it a random colour and the general layout. */
static VkImageView
create_image(struct bench *b, uint32_t side, VkImage *image)
{
   const VkImageSubresourceRange whole = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1 };
   const VkImageCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .imageType = VK_IMAGE_TYPE_2D,
      .format = FORMAT,
      .extent = { side, side, 1 },
      .mipLevels = 1,
      .arrayLayers = 1,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
               VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
   };
   TRY(vkCreateImage(b->device, &info, NULL, image));

   VkMemoryRequirements needs;
   vkGetImageMemoryRequirements(b->device, *image, &needs);
   TRY(vkBindImageMemory(b->device, *image, allocate(b, needs.size, needs.memoryTypeBits, 0), 0));

   const VkImageMemoryBarrier layout = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
      .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
      .newLayout = VK_IMAGE_LAYOUT_GENERAL,
      .image = *image,
      .subresourceRange = whole,
   };
   vkCmdPipelineBarrier(b->commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                        VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 1, &layout);

   VkClearColorValue color;
   for (unsigned i = 0; i < 4; i++)
      color.float32[i] = (float)(next_random() % 256) / 255;
   vkCmdClearColorImage(b->commands, *image, VK_IMAGE_LAYOUT_GENERAL, &color, 1, &whole);

   const VkImageViewCreateInfo view_info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
      .image = *image,
      .viewType = VK_IMAGE_VIEW_TYPE_2D,
      .format = FORMAT,
      .subresourceRange = whole,
   };
   VkImageView view;
   TRY(vkCreateImageView(b->device, &view_info, NULL, &view));
   return view;
}

/* The bindings of shaders/common.glsl. */
static const VkDescriptorType types[] = {
   VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
   VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
   VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
   VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
};
#define TEXTURE_BINDING 3

static void
create_sets(struct bench *b, uint32_t textures)
{
   VkDescriptorSetLayoutBinding bindings[ARRAY_SIZE(types)];
   VkDescriptorPoolSize sizes[ARRAY_SIZE(types)];
   for (uint32_t i = 0; i < ARRAY_SIZE(types); i++) {
      const uint32_t count = i == TEXTURE_BINDING ? textures : 1;
      bindings[i] = (VkDescriptorSetLayoutBinding){ i, types[i], count, VK_SHADER_STAGE_ALL };
      sizes[i] = (VkDescriptorPoolSize){ types[i], count * ARRAY_SIZE(b->sets) };
   }

   const VkDescriptorSetLayoutCreateInfo set_info = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = ARRAY_SIZE(bindings),
      .pBindings = bindings,
   };
   VkDescriptorSetLayout set_layout;
   TRY(vkCreateDescriptorSetLayout(b->device, &set_info, NULL, &set_layout));

   const VkPipelineLayoutCreateInfo layout = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = 1,
      .pSetLayouts = &set_layout,
      .pushConstantRangeCount = 1,
      .pPushConstantRanges = &(VkPushConstantRange){ VK_SHADER_STAGE_ALL, 0, sizeof(struct push) },
   };
   TRY(vkCreatePipelineLayout(b->device, &layout, NULL, &b->layout));

   const VkDescriptorPoolCreateInfo pool = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
      .maxSets = ARRAY_SIZE(b->sets),
      .poolSizeCount = ARRAY_SIZE(sizes),
      .pPoolSizes = sizes,
   };
   VkDescriptorSetAllocateInfo allocation = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorSetCount = 1,
      .pSetLayouts = &set_layout,
   };
   TRY(vkCreateDescriptorPool(b->device, &pool, NULL, &allocation.descriptorPool));
   for (unsigned i = 0; i < ARRAY_SIZE(b->sets); i++)
      TRY(vkAllocateDescriptorSets(b->device, &allocation, &b->sets[i]));
}

static void
write_descriptor(struct bench *b, uint32_t binding, uint32_t element,
                 const VkDescriptorBufferInfo *buffer, const VkDescriptorImageInfo *image)
{
   for (unsigned i = 0; i < ARRAY_SIZE(b->sets); i++) {
      const VkWriteDescriptorSet write = {
         .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
         .dstSet = b->sets[i],
         .dstBinding = binding,
         .dstArrayElement = element,
         .descriptorCount = 1,
         .descriptorType = types[binding],
         .pBufferInfo = buffer,
         .pImageInfo = image,
      };
      vkUpdateDescriptorSets(b->device, 1, &write, 0, NULL);
   }
}

void
open_device(struct bench *b, uint32_t textures, bool fault)
{
   create_instance(b);
   create_device(b);
   create_sets(b, textures);

   create_buffers(b, &b->input, 1, (size_t)WORDS * sizeof(uint32_t));
   create_buffers(b, &b->output, 1, (size_t)WORDS * sizeof(uint32_t));
   for (unsigned i = 0; i < WORDS; i++)
      ((uint32_t *)b->input.map)[i] = next_random();

   const VkDeviceSize range = fault ? 1024 : VK_WHOLE_SIZE;
   write_descriptor(b, 0, 0, &(VkDescriptorBufferInfo){ b->input.handle, 0, range }, NULL);
   write_descriptor(b, 1, 0, &(VkDescriptorBufferInfo){ b->output.handle, 0, VK_WHOLE_SIZE }, NULL);
   write_descriptor(b, 2, 0, &(VkDescriptorBufferInfo){ b->input.handle, 0, 1024 }, NULL);

   const VkSamplerCreateInfo sampler = { .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                         .magFilter = VK_FILTER_LINEAR,
                                         .minFilter = VK_FILTER_LINEAR };
   VkDescriptorImageInfo texture = { .imageLayout = VK_IMAGE_LAYOUT_GENERAL };
   TRY(vkCreateSampler(b->device, &sampler, NULL, &texture.sampler));

   begin_commands(b);
   b->target_view = create_image(b, TARGET_SIDE, &b->target);
   for (uint32_t first = 0; first < IMAGES && first < textures; first++) {
      VkImage image;
      texture.imageView = create_image(b, 16, &image);
      for (uint32_t i = first; i < textures; i += IMAGES)
         write_descriptor(b, TEXTURE_BINDING, i, NULL, &texture);
   }
   run_commands(b);
}

static VkPipelineShaderStageCreateInfo
load_stage(struct bench *b, const char *path, VkShaderStageFlagBits stage)
{
   FILE *file = fopen(path, "rb");
   const long size = file && !fseek(file, 0, SEEK_END) ? ftell(file) : 0;
   uint32_t *code = size > 0 ? malloc(size) : NULL;
   if (!code || fseek(file, 0, SEEK_SET) || fread(code, size, 1, file) != 1)
      fail(path, "cannot be read");
   fclose(file);

   const VkShaderModuleCreateInfo module = { .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                             .codeSize = size,
                                             .pCode = code };
   VkPipelineShaderStageCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
      .stage = stage,
      .pName = "main",
   };
   TRY(vkCreateShaderModule(b->device, &module, NULL, &info.module));
   free(code);
   return info;
}

VkPipeline
create_compute_pipeline(struct bench *b, const char *shader, uint32_t seed)
{
   const VkSpecializationInfo constants = { 1, &(VkSpecializationMapEntry){ .size = sizeof(seed) },
                                            sizeof(seed), &seed };
   VkComputePipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = load_stage(b, shader, VK_SHADER_STAGE_COMPUTE_BIT),
      .layout = b->layout,
   };
   info.stage.pSpecializationInfo = &constants;

   VkPipeline pipeline;
   TRY(vkCreateComputePipelines(b->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
   vkDestroyShaderModule(b->device, info.stage.module, NULL);
   return pipeline;
}

VkPipeline
create_graphics_pipeline(struct bench *b, const char *vertex, const char *fragment)
{
   const VkPipelineShaderStageCreateInfo stages[] = {
      load_stage(b, vertex, VK_SHADER_STAGE_VERTEX_BIT),
      load_stage(b, fragment, VK_SHADER_STAGE_FRAGMENT_BIT),
   };
   const VkPipelineRenderingCreateInfo rendering = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
      .colorAttachmentCount = 1,
      .pColorAttachmentFormats = &(VkFormat){ FORMAT },
   };
   const VkPipelineVertexInputStateCreateInfo input = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
   };
   const VkPipelineInputAssemblyStateCreateInfo assembly = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
   };
   const VkPipelineViewportStateCreateInfo viewport = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
      .viewportCount = 1,
      .pViewports = &(VkViewport){ .width = TARGET_SIDE, .height = TARGET_SIDE, .maxDepth = 1 },
      .scissorCount = 1,
      .pScissors = &(VkRect2D){ .extent = { TARGET_SIDE, TARGET_SIDE } },
   };
   const VkPipelineRasterizationStateCreateInfo rasterization = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
      .lineWidth = 1,
   };
   const VkPipelineMultisampleStateCreateInfo multisample = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
   };
   const VkPipelineColorBlendStateCreateInfo blend = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = 1,
      .pAttachments = &(VkPipelineColorBlendAttachmentState){ .colorWriteMask = 0xf },
   };
   const VkGraphicsPipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      .pNext = &rendering,
      .stageCount = ARRAY_SIZE(stages),
      .pStages = stages,
      .pVertexInputState = &input,
      .pInputAssemblyState = &assembly,
      .pViewportState = &viewport,
      .pRasterizationState = &rasterization,
      .pMultisampleState = &multisample,
      .pColorBlendState = &blend,
      .layout = b->layout,
   };

   VkPipeline pipeline;
   TRY(vkCreateGraphicsPipelines(b->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
   return pipeline;
}
