/* SPDX-License-Identifier: MIT */

/* A particle fountain, simulated by a compute shader and drawn off screen.
 *
 * It has one bug: the dispatch is rounded up to whole workgroups, and
 * update.comp does not test for the end of the buffer.  Nothing here knows of
 * GPU-assisted validation; the names and labels are ordinary VK_EXT_debug_utils.
 *
 * With the argument "contraction" it runs ../contraction/fit.comp in that shader's place.
 */

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <vulkan/vulkan_core.h>

#include "fit.comp.h"
#include "sprite.frag.h"
#include "sprite.vert.h"
#include "update.comp.h"

#define PARTICLE_COUNT 10000
#define PARTICLE_SIZE  (4 * sizeof(float))
#define WORKGROUP_SIZE 64
#define IMAGE_SIDE     512
#define IMAGE_FORMAT   VK_FORMAT_R8G8B8A8_UNORM

#define CHECK(call)                                                                                \
   do {                                                                                            \
      VkResult result = (call);                                                                    \
      if (result < 0) {                                                                            \
         fprintf(stderr, "demo: %s returned %d\n", #call, result);                                 \
         exit(EXIT_FAILURE);                                                                       \
      }                                                                                            \
   } while (0)

#define EXTENSION(demo, name) ((PFN_##name)vkGetInstanceProcAddr((demo)->instance, #name))

struct demo {
   VkInstance instance;
   VkDevice device;
   uint32_t queue_family;

   VkBuffer particles;
   VkImage image;
   VkImageView view;
   VkDeviceMemory particle_memory, image_memory;

   VkDescriptorSetLayout set_layout;
   VkDescriptorPool descriptor_pool;
   VkDescriptorSet set;
   VkPipelineLayout layout;
   VkPipeline update, draw;

   VkCommandPool command_pool;
};

static void
set_name(const struct demo *demo, VkObjectType type, uint64_t handle, const char *name)
{
   const VkDebugUtilsObjectNameInfoEXT info = {
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
      .objectType = type,
      .objectHandle = handle,
      .pObjectName = name,
   };
   CHECK(EXTENSION(demo, vkSetDebugUtilsObjectNameEXT)(demo->device, &info));
}

static void
begin_label(const struct demo *demo, VkCommandBuffer commands, const char *name)
{
   const VkDebugUtilsLabelEXT label = {
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
      .pLabelName = name,
   };
   EXTENSION(demo, vkCmdBeginDebugUtilsLabelEXT)(commands, &label);
}

static void
end_label(const struct demo *demo, VkCommandBuffer commands)
{
   EXTENSION(demo, vkCmdEndDebugUtilsLabelEXT)(commands);
}

static void
create_device(struct demo *demo)
{
   const VkInstanceCreateInfo instance_info = {
      .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
      .pApplicationInfo =
         &(VkApplicationInfo){
            .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
            .apiVersion = VK_API_VERSION_1_3,
         },
      .enabledExtensionCount = 1,
      .ppEnabledExtensionNames = (const char *[]){ VK_EXT_DEBUG_UTILS_EXTENSION_NAME },
   };
   CHECK(vkCreateInstance(&instance_info, NULL, &demo->instance));

   VkPhysicalDevice physical = VK_NULL_HANDLE;
   VkQueueFamilyProperties families[8];
   uint32_t family_count = 0;
   CHECK(vkEnumeratePhysicalDevices(demo->instance, &(uint32_t){ 1 }, &physical));
   if (physical) {
      family_count = sizeof(families) / sizeof(families[0]);
      vkGetPhysicalDeviceQueueFamilyProperties(physical, &family_count, families);
   }

   while (demo->queue_family < family_count &&
          !(families[demo->queue_family].queueFlags & VK_QUEUE_GRAPHICS_BIT))
      demo->queue_family++;
   if (demo->queue_family == family_count) {
      fputs("demo: no Vulkan device can draw\n", stderr);
      exit(EXIT_FAILURE);
   }

   const VkDeviceCreateInfo device_info = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext =
         &(VkPhysicalDeviceVulkan13Features){
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
            .dynamicRendering = VK_TRUE,
         },
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos =
         &(VkDeviceQueueCreateInfo){
            .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
            .queueFamilyIndex = demo->queue_family,
            .queueCount = 1,
            .pQueuePriorities = &(float){ 1 },
         },
   };
   CHECK(vkCreateDevice(physical, &device_info, NULL, &demo->device));
}

/* The host never touches the memory, so the first type that fits will do. */
static VkDeviceMemory
allocate(const struct demo *demo, const VkMemoryRequirements *needs)
{
   VkMemoryAllocateInfo info = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
      .allocationSize = needs->size,
   };
   while (!(needs->memoryTypeBits & (1u << info.memoryTypeIndex)))
      info.memoryTypeIndex++;

   VkDeviceMemory memory;
   CHECK(vkAllocateMemory(demo->device, &info, NULL, &memory));
   return memory;
}

static void
create_particles(struct demo *demo)
{
   const VkBufferCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = PARTICLE_COUNT * PARTICLE_SIZE,
      .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT,
   };
   CHECK(vkCreateBuffer(demo->device, &info, NULL, &demo->particles));
   set_name(demo, VK_OBJECT_TYPE_BUFFER, (uint64_t)demo->particles, "particles");

   VkMemoryRequirements needs;
   vkGetBufferMemoryRequirements(demo->device, demo->particles, &needs);
   demo->particle_memory = allocate(demo, &needs);
   CHECK(vkBindBufferMemory(demo->device, demo->particles, demo->particle_memory, 0));
}

static const VkImageSubresourceRange whole_image = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1 };

static void
create_image(struct demo *demo)
{
   const VkImageCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .imageType = VK_IMAGE_TYPE_2D,
      .format = IMAGE_FORMAT,
      .extent = { IMAGE_SIDE, IMAGE_SIDE, 1 },
      .mipLevels = 1,
      .arrayLayers = 1,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
   };
   CHECK(vkCreateImage(demo->device, &info, NULL, &demo->image));

   VkMemoryRequirements needs;
   vkGetImageMemoryRequirements(demo->device, demo->image, &needs);
   demo->image_memory = allocate(demo, &needs);
   CHECK(vkBindImageMemory(demo->device, demo->image, demo->image_memory, 0));

   const VkImageViewCreateInfo view_info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
      .image = demo->image,
      .viewType = VK_IMAGE_VIEW_TYPE_2D,
      .format = IMAGE_FORMAT,
      .subresourceRange = whole_image,
   };
   CHECK(vkCreateImageView(demo->device, &view_info, NULL, &demo->view));
}

static void
create_descriptors(struct demo *demo)
{
   const VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;

   const VkDescriptorSetLayoutCreateInfo set_layout_info = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = 1,
      .pBindings = &(VkDescriptorSetLayoutBinding){ 0, type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL },
   };
   CHECK(vkCreateDescriptorSetLayout(demo->device, &set_layout_info, NULL, &demo->set_layout));

   const VkPipelineLayoutCreateInfo layout_info = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = 1,
      .pSetLayouts = &demo->set_layout,
      .pushConstantRangeCount = 1,
      .pPushConstantRanges =
         &(VkPushConstantRange){ VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(float) },
   };
   CHECK(vkCreatePipelineLayout(demo->device, &layout_info, NULL, &demo->layout));

   const VkDescriptorPoolCreateInfo pool_info = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
      .maxSets = 1,
      .poolSizeCount = 1,
      .pPoolSizes = &(VkDescriptorPoolSize){ type, 1 },
   };
   CHECK(vkCreateDescriptorPool(demo->device, &pool_info, NULL, &demo->descriptor_pool));

   const VkDescriptorSetAllocateInfo set_info = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = demo->descriptor_pool,
      .descriptorSetCount = 1,
      .pSetLayouts = &demo->set_layout,
   };
   CHECK(vkAllocateDescriptorSets(demo->device, &set_info, &demo->set));

   const VkWriteDescriptorSet write = {
      .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
      .dstSet = demo->set,
      .descriptorCount = 1,
      .descriptorType = type,
      .pBufferInfo = &(VkDescriptorBufferInfo){ demo->particles, 0, VK_WHOLE_SIZE },
   };
   vkUpdateDescriptorSets(demo->device, 1, &write, 0, NULL);
}

/* The caller destroys the stage's module. */
static VkPipelineShaderStageCreateInfo
create_stage(const struct demo *demo, VkShaderStageFlagBits stage, const uint32_t *code,
             size_t size)
{
   const VkShaderModuleCreateInfo module_info = {
      .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
      .codeSize = size,
      .pCode = code,
   };
   VkPipelineShaderStageCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
      .stage = stage,
      .pName = "main",
   };
   CHECK(vkCreateShaderModule(demo->device, &module_info, NULL, &info.module));
   return info;
}

static void
create_update_pipeline(struct demo *demo, const uint32_t *code, size_t size)
{
   const VkComputePipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = create_stage(demo, VK_SHADER_STAGE_COMPUTE_BIT, code, size),
      .layout = demo->layout,
   };
   CHECK(vkCreateComputePipelines(demo->device, VK_NULL_HANDLE, 1, &info, NULL, &demo->update));
   set_name(demo, VK_OBJECT_TYPE_PIPELINE, (uint64_t)demo->update, "update particles");
   vkDestroyShaderModule(demo->device, info.stage.module, NULL);
}

static void
create_draw_pipeline(struct demo *demo)
{
   const VkPipelineShaderStageCreateInfo stages[] = {
      create_stage(demo, VK_SHADER_STAGE_VERTEX_BIT, sprite_vert, sizeof(sprite_vert)),
      create_stage(demo, VK_SHADER_STAGE_FRAGMENT_BIT, sprite_frag, sizeof(sprite_frag)),
   };
   const VkVertexInputBindingDescription binding = { 0, PARTICLE_SIZE,
                                                     VK_VERTEX_INPUT_RATE_INSTANCE };
   const VkVertexInputAttributeDescription position = { 0, 0, VK_FORMAT_R32G32_SFLOAT, 0 };

   const VkGraphicsPipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      .pNext =
         &(VkPipelineRenderingCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
            .colorAttachmentCount = 1,
            .pColorAttachmentFormats = &(VkFormat){ IMAGE_FORMAT },
         },
      .stageCount = 2,
      .pStages = stages,
      .pVertexInputState =
         &(VkPipelineVertexInputStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
            .vertexBindingDescriptionCount = 1,
            .pVertexBindingDescriptions = &binding,
            .vertexAttributeDescriptionCount = 1,
            .pVertexAttributeDescriptions = &position,
         },
      .pInputAssemblyState =
         &(VkPipelineInputAssemblyStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
            .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP,
         },
      .pViewportState =
         &(VkPipelineViewportStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
            .viewportCount = 1,
            .pViewports = &(VkViewport){ 0, 0, IMAGE_SIDE, IMAGE_SIDE, 0, 1 },
            .scissorCount = 1,
            .pScissors = &(VkRect2D){ .extent = { IMAGE_SIDE, IMAGE_SIDE } },
         },
      .pRasterizationState =
         &(VkPipelineRasterizationStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
            .lineWidth = 1,
         },
      .pMultisampleState =
         &(VkPipelineMultisampleStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
            .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
         },
      .pColorBlendState =
         &(VkPipelineColorBlendStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
            .attachmentCount = 1,
            .pAttachments =
               &(VkPipelineColorBlendAttachmentState){
                  .blendEnable = VK_TRUE,
                  .srcColorBlendFactor = VK_BLEND_FACTOR_ONE,
                  .dstColorBlendFactor = VK_BLEND_FACTOR_ONE,
                  .colorWriteMask =
                     VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT | VK_COLOR_COMPONENT_B_BIT,
               },
         },
      .layout = demo->layout,
   };
   CHECK(vkCreateGraphicsPipelines(demo->device, VK_NULL_HANDLE, 1, &info, NULL, &demo->draw));
   set_name(demo, VK_OBJECT_TYPE_PIPELINE, (uint64_t)demo->draw, "draw particles");
   vkDestroyShaderModule(demo->device, stages[0].module, NULL);
   vkDestroyShaderModule(demo->device, stages[1].module, NULL);
}

static void
record_simulation(const struct demo *demo, VkCommandBuffer commands)
{
   const float seconds = 2;

   begin_label(demo, commands, "simulate");
   vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, demo->update);
   vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, demo->layout, 0, 1, &demo->set,
                           0, NULL);
   vkCmdPushConstants(commands, demo->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(seconds),
                      &seconds);
   vkCmdDispatch(commands, (PARTICLE_COUNT + WORKGROUP_SIZE - 1) / WORKGROUP_SIZE, 1, 1);
   end_label(demo, commands);
}

static void
record_drawing(const struct demo *demo, VkCommandBuffer commands)
{
   const VkMemoryBarrier simulated = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_VERTEX_ATTRIBUTE_READ_BIT,
   };
   const VkImageMemoryBarrier drawable = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
      .dstAccessMask = VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
      .newLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
      .image = demo->image,
      .subresourceRange = whole_image,
   };
   const VkRenderingInfo rendering = {
      .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
      .renderArea.extent = { IMAGE_SIDE, IMAGE_SIDE },
      .layerCount = 1,
      .colorAttachmentCount = 1,
      .pColorAttachments =
         &(VkRenderingAttachmentInfo){
            .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
            .imageView = demo->view,
            .imageLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
            .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
         },
   };

   begin_label(demo, commands, "draw");
   vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                        VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT, 0, 1, &simulated, 0, NULL, 1,
                        &drawable);
   vkCmdBeginRendering(commands, &rendering);
   vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, demo->draw);
   vkCmdBindVertexBuffers(commands, 0, 1, &demo->particles, &(VkDeviceSize){ 0 });
   vkCmdDraw(commands, 4, PARTICLE_COUNT, 0, 0);
   vkCmdEndRendering(commands);
   end_label(demo, commands);
}

static void
run_frame(struct demo *demo)
{
   const VkCommandPoolCreateInfo pool_info = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
      .queueFamilyIndex = demo->queue_family,
   };
   CHECK(vkCreateCommandPool(demo->device, &pool_info, NULL, &demo->command_pool));

   const VkCommandBufferAllocateInfo commands_info = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = demo->command_pool,
      .commandBufferCount = 1,
   };
   VkCommandBuffer commands;
   CHECK(vkAllocateCommandBuffers(demo->device, &commands_info, &commands));
   set_name(demo, VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)commands, "fountain");

   const VkCommandBufferBeginInfo begin_info = { .sType =
                                                    VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO };
   CHECK(vkBeginCommandBuffer(commands, &begin_info));
   begin_label(demo, commands, "frame");
   record_simulation(demo, commands);
   record_drawing(demo, commands);
   end_label(demo, commands);
   CHECK(vkEndCommandBuffer(commands));

   const VkSubmitInfo submit_info = {
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
      .commandBufferCount = 1,
      .pCommandBuffers = &commands,
   };
   VkQueue queue;
   vkGetDeviceQueue(demo->device, demo->queue_family, 0, &queue);
   CHECK(vkQueueSubmit(queue, 1, &submit_info, VK_NULL_HANDLE));
   CHECK(vkQueueWaitIdle(queue));
}

static void
destroy(struct demo *demo)
{
   vkDestroyCommandPool(demo->device, demo->command_pool, NULL);
   vkDestroyPipeline(demo->device, demo->draw, NULL);
   vkDestroyPipeline(demo->device, demo->update, NULL);
   vkDestroyPipelineLayout(demo->device, demo->layout, NULL);
   vkDestroyDescriptorPool(demo->device, demo->descriptor_pool, NULL);
   vkDestroyDescriptorSetLayout(demo->device, demo->set_layout, NULL);
   vkDestroyImageView(demo->device, demo->view, NULL);
   vkDestroyImage(demo->device, demo->image, NULL);
   vkFreeMemory(demo->device, demo->image_memory, NULL);
   vkDestroyBuffer(demo->device, demo->particles, NULL);
   vkFreeMemory(demo->device, demo->particle_memory, NULL);
   vkDestroyDevice(demo->device, NULL);
   vkDestroyInstance(demo->instance, NULL);
}

int
main(int argc, char **argv)
{
   struct demo demo = { 0 };

   create_device(&demo);
   create_particles(&demo);
   create_image(&demo);
   create_descriptors(&demo);
   if (argc > 1 && !strcmp(argv[1], "contraction"))
      create_update_pipeline(&demo, fit_comp, sizeof(fit_comp));
   else
      create_update_pipeline(&demo, update_comp, sizeof(update_comp));
   create_draw_pipeline(&demo);
   run_frame(&demo);
   destroy(&demo);
   return EXIT_SUCCESS;
}
