/* SPDX-License-Identifier: MIT */

/* The table of objects, and buffers, images and samplers. */

#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

#include "player.h"

#define MAX_NUMBERED (1u << 18)
#define MAX_PRIVATE  256

static struct object objects[MAX_NUMBERED + MAX_PRIVATE];
static atomic_uint private_count;

struct object *
object_by_id(uint64_t id)
{
   if (id >= MAX_NUMBERED)
      fail("too many objects");
   return &objects[id];
}

struct object *
arg_object(const struct call *c, const char *key)
{
   return object_by_id(arg(c, key));
}

struct object *
new_object(const struct call *c, VkObjectType type)
{
   struct object *object = arg_object(c, "id");
   *object = (struct object){ .type = type, .device = c->device };
   return object;
}

struct object *
new_private_object(const struct call *c, VkObjectType type)
{
   unsigned index = private_count++;
   if (index >= MAX_PRIVATE)
      fail("too many private objects");

   struct object *object = &objects[MAX_NUMBERED + index];
   *object = (struct object){ .type = type, .device = c->device };
   return object;
}

void
name_object(const struct call *c, const struct object *object)
{
   const VkDebugUtilsObjectNameInfoEXT info = {
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
      .objectType = object->type,
      .objectHandle = object->handle,
      .pObjectName = arg_string(c, "name"),
   };
   if (*info.pObjectName || !strcmp(c->verb, "name"))
      CHECK(PROC(c, vkSetDebugUtilsObjectNameEXT)(c->dev, &info));
}

static void
destroy_object(const struct call *c, struct object *o)
{
   switch (o->type) {
#define CASE(type, function, member)                                                               \
   case VK_OBJECT_TYPE_##type:                                                                     \
      function(c->dev, o->member, NULL);                                                           \
      break
      CASE(ACCELERATION_STRUCTURE_KHR, PROC(c, vkDestroyAccelerationStructureKHR), scene);
      CASE(BUFFER, vkDestroyBuffer, buffer);
      CASE(BUFFER_VIEW, vkDestroyBufferView, buffer_view);
      CASE(COMMAND_BUFFER, vkDestroyCommandPool, command_pool);
      CASE(DESCRIPTOR_SET, vkDestroyDescriptorPool, descriptor_pool);
      CASE(DESCRIPTOR_SET_LAYOUT, vkDestroyDescriptorSetLayout, set_layout);
      CASE(EVENT, vkDestroyEvent, event);
      CASE(FRAMEBUFFER, vkDestroyFramebuffer, framebuffer);
      CASE(IMAGE, vkDestroyImage, image);
      CASE(IMAGE_VIEW, vkDestroyImageView, image_view);
      CASE(INDIRECT_COMMANDS_LAYOUT_EXT, PROC(c, vkDestroyIndirectCommandsLayoutEXT),
           commands_layout);
      CASE(INDIRECT_EXECUTION_SET_EXT, PROC(c, vkDestroyIndirectExecutionSetEXT), execution_set);
      CASE(PIPELINE, vkDestroyPipeline, pipeline);
      CASE(PIPELINE_CACHE, vkDestroyPipelineCache, cache);
      CASE(PIPELINE_LAYOUT, vkDestroyPipelineLayout, layout);
      CASE(QUERY_POOL, vkDestroyQueryPool, queries);
      CASE(RENDER_PASS, vkDestroyRenderPass, render_pass);
      CASE(SAMPLER, vkDestroySampler, sampler);
      CASE(SAMPLER_YCBCR_CONVERSION, vkDestroySamplerYcbcrConversion, conversion);
      CASE(SHADER_EXT, PROC(c, vkDestroyShaderEXT), shader);
      CASE(SHADER_MODULE, vkDestroyShaderModule, module);
#undef CASE
   default:
      break;
   }

   if (o->memory)
      vkFreeMemory(c->dev, o->memory, NULL);
   *o = (struct object){ 0 };
}

void
destroy_objects(const struct call *c)
{
   for (uint32_t i = MAX_NUMBERED + private_count; i-- > MAX_NUMBERED;) {
      if (objects[i].device == c->device)
         destroy_object(c, &objects[i]);
   }
   for (uint64_t id = arg(c, "last_id"); id > 0; id--) {
      if (object_by_id(id)->device == c->device)
         destroy_object(c, object_by_id(id));
   }
}

static void
destroy(const struct call *c)
{
   destroy_object(c, arg_object(c, "id"));
}

static void
set_name(const struct call *c)
{
   name_object(c, arg_object(c, "id"));
}

static void
describe(const struct call *c)
{
   const struct object *o = arg_object(c, "id");
   reply("handle=%" PRIu64 " address=%" PRIu64 " from_binary=%d\n", o->handle, o->address,
         o->from_binary);
}

static void
list_tools(const struct call *c)
{
   VkPhysicalDeviceToolProperties tool = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TOOL_PROPERTIES,
   };
   uint32_t count;
   CHECK(vkGetPhysicalDeviceToolProperties(c->device->physical, &count, NULL));
   count = count ? 1 : 0;
   CHECK(vkGetPhysicalDeviceToolProperties(c->device->physical, &count, &tool));
   reply("%u %u %s\n", count, tool.purposes, tool.name);
}

void
allocate(const struct call *c, struct object *owner, VkMemoryRequirements needs, bool mapped)
{
   const VkMemoryPropertyFlags flags =
      mapped ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT : 0;

   VkPhysicalDeviceMemoryProperties memory;
   vkGetPhysicalDeviceMemoryProperties(c->device->physical, &memory);

   uint32_t type = 0;
   while (!(needs.memoryTypeBits & (1u << type)) ||
          (memory.memoryTypes[type].propertyFlags & flags) != flags) {
      if (++type == memory.memoryTypeCount)
         fail("%s: no memory type fits", c->verb);
   }

   const VkMemoryAllocateFlagsInfo addressable = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
      .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT,
   };
   const VkMemoryAllocateInfo info = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
      .pNext =
         c->device->buffer_usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT ? &addressable : NULL,
      .allocationSize = needs.size,
      .memoryTypeIndex = type,
   };
   CHECK(vkAllocateMemory(c->dev, &info, NULL, &owner->memory));
   if (mapped && !arg(c, "unmapped"))
      CHECK(vkMapMemory(c->dev, owner->memory, 0, VK_WHOLE_SIZE, 0, (void **)&owner->map));
}

static VkMemoryRequirements
create_unbound_buffer(const struct call *c, VkBuffer *buffer, VkDeviceSize size,
                      VkBufferCreateFlags flags, VkBufferUsageFlags usage)
{
   const VkBufferUsageFlags2CreateInfo wide = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO,
      .usage = c->device->buffer_usage | usage,
   };
   const VkBufferCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .pNext = wide.usage > INT32_MAX ? &wide : NULL,
      .flags = flags,
      .size = size,
      .usage = wide.usage,
   };
   CHECK(vkCreateBuffer(c->dev, &info, NULL, buffer));

   VkMemoryRequirements needs;
   vkGetBufferMemoryRequirements(c->dev, *buffer, &needs);
   return needs;
}

static void
fetch_address(const struct call *c, struct object *o)
{
   const VkBufferDeviceAddressInfo info = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
      .buffer = o->buffer,
   };
   if (c->device->buffer_usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT)
      o->address = vkGetBufferDeviceAddress(c->dev, &info);
}

struct object *
new_private_buffer(const struct call *c, const void *data, VkDeviceSize size)
{
   struct object *o = new_private_object(c, VK_OBJECT_TYPE_BUFFER);
   allocate(c, o, create_unbound_buffer(c, &o->buffer, size, 0, 0), true);
   CHECK(vkBindBufferMemory(c->dev, o->buffer, o->memory, 0));
   fetch_address(c, o);
   if (data)
      memcpy(o->map, data, size);
   return o;
}

/* Mapped memory that suits a buffer of this size, flags and usage. */
/* Without a size, it is left for an image to allocate. */
static void
create_memory(const struct call *c)
{
   struct object *o = new_object(c, VK_OBJECT_TYPE_DEVICE_MEMORY);
   if (!arg(c, "size"))
      return;

   VkBuffer sample;
   VkMemoryRequirements needs =
      create_unbound_buffer(c, &sample, arg(c, "size"), arg(c, "flags"), arg(c, "usage"));
   vkDestroyBuffer(c->dev, sample, NULL);
   allocate(c, o, needs, true);
}

/* Invalid, though some drivers accept it. */
static void
create_empty_memory(const struct call *c)
{
   const VkMemoryAllocateInfo info = { .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO };
   VkDeviceMemory memory;
   CHECK(vkAllocateMemory(c->dev, &info, NULL, &memory));
   vkFreeMemory(c->dev, memory, NULL);
}

static void
bind_sparse(const struct call *c, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize size)
{
   const VkBindSparseInfo info = {
      .sType = VK_STRUCTURE_TYPE_BIND_SPARSE_INFO,
      .bufferBindCount = 1,
      .pBufferBinds =
         &(VkSparseBufferMemoryBindInfo){
            .buffer = buffer,
            .bindCount = 1,
            .pBinds = &(VkSparseMemoryBind){ .size = size, .memory = memory },
         },
   };
   lock_queue(c);
   CHECK(vkQueueBindSparse(c->device->queue, 1, &info, VK_NULL_HANDLE));
   CHECK(vkQueueWaitIdle(c->device->queue));
   unlock_queue(c);
}

/* A sparse buffer has memory behind its first "resident" bytes. */
static void
create_buffer(const struct call *c)
{
   struct object *o = new_object(c, VK_OBJECT_TYPE_BUFFER);
   VkDeviceMemory memory = arg_object(c, "memory")->memory;

   create_unbound_buffer(c, &o->buffer, arg(c, "size"), arg(c, "flags"), arg(c, "usage"));
   if (arg(c, "resident"))
      bind_sparse(c, o->buffer, memory, arg(c, "resident"));
   else
      CHECK(vkBindBufferMemory(c->dev, o->buffer, memory, arg(c, "offset")));
   fetch_address(c, o);
   name_object(c, o);
}

static void
write_memory(const struct call *c)
{
   arg_bytes(c, "data", arg_object(c, "memory")->map + arg(c, "offset"), SIZE_MAX);
}

static void
read_memory(const struct call *c)
{
   reply_hex(arg_object(c, "memory")->map + arg(c, "offset"), arg(c, "size"));
   reply("\n");
}

static void
create_buffer_view(const struct call *c)
{
   struct object *o = new_object(c, VK_OBJECT_TYPE_BUFFER_VIEW);
   const VkBufferViewCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
      .buffer = arg_object(c, "buffer")->buffer,
      .format = arg(c, "format"),
      .offset = arg(c, "offset"),
      .range = arg(c, "range"),
   };
   CHECK(vkCreateBufferView(c->dev, &info, NULL, &o->buffer_view));
   name_object(c, o);
}

static VkImageSubresourceRange
whole_image(const struct call *c)
{
   return (VkImageSubresourceRange){
      .aspectMask =
         arg(c, "format") == DEPTH_FORMAT ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT,
      .levelCount = VK_REMAINING_MIP_LEVELS,
      .layerCount = VK_REMAINING_ARRAY_LAYERS,
   };
}

/* What the image holds is then undefined. */
static void
enter_general_layout(const struct call *c, VkImage image)
{
   const VkImageMemoryBarrier barrier = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
      .newLayout = VK_IMAGE_LAYOUT_GENERAL,
      .image = image,
      .subresourceRange = whole_image(c),
   };
   vkCmdPipelineBarrier(c->cb, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
}

/* Also records the commands that clear the image and leave it in the general layout. */
static void
create_image(const struct call *c)
{
   const bool depth = arg(c, "format") == DEPTH_FORMAT;
   struct object *o = new_object(c, VK_OBJECT_TYPE_IMAGE);

   VkImageCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .imageType = VK_IMAGE_TYPE_2D,
      .format = arg(c, "format"),
      .extent = { arg(c, "side"), arg(c, "side"), 1 },
      .mipLevels = arg(c, "levels"),
      .arrayLayers = arg(c, "layers"),
      .samples = arg(c, "samples"),
      .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
               VK_IMAGE_USAGE_SAMPLED_BIT |
               (depth ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                      : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT),
   };
   if (arg(c, "view") == VK_IMAGE_VIEW_TYPE_3D) {
      info.imageType = VK_IMAGE_TYPE_3D;
      info.extent.depth = info.arrayLayers;
      info.arrayLayers = 1;
   }
   if (arg(c, "view") == VK_IMAGE_VIEW_TYPE_CUBE || arg(c, "view") == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY)
      info.flags = VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT;
   if (!depth && info.samples == VK_SAMPLE_COUNT_1_BIT)
      info.usage |= VK_IMAGE_USAGE_STORAGE_BIT;
   CHECK(vkCreateImage(c->dev, &info, NULL, &o->image));
   name_object(c, o);

   VkMemoryRequirements needs;
   vkGetImageMemoryRequirements(c->dev, o->image, &needs);
   allocate(c, o, needs, false);
   CHECK(vkBindImageMemory(c->dev, o->image, o->memory, 0));

   enter_general_layout(c, o->image);

   const VkImageSubresourceRange range = whole_image(c);
   VkClearValue value = { 0 };
   arg_bytes(c, "value", &value, sizeof(value));
   if (depth) {
      vkCmdClearDepthStencilImage(c->cb, o->image, VK_IMAGE_LAYOUT_GENERAL, &value.depthStencil, 1,
                                  &range);
   } else {
      vkCmdClearColorImage(c->cb, o->image, VK_IMAGE_LAYOUT_GENERAL, &value.color, 1, &range);
   }
   full_barrier(c);
}

/* An image of three planes, in the memories that "memories" numbers, which it allocates. */
static void
create_disjoint_image(const struct call *c)
{
   struct object *o = new_object(c, VK_OBJECT_TYPE_IMAGE);
   const VkImageCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .flags = VK_IMAGE_CREATE_DISJOINT_BIT | VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT,
      .imageType = VK_IMAGE_TYPE_2D,
      .format = VK_FORMAT_G8_B8_R8_3PLANE_420_UNORM,
      .extent = { arg(c, "side"), arg(c, "side"), 1 },
      .mipLevels = 1,
      .arrayLayers = 1,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .usage = VK_IMAGE_USAGE_SAMPLED_BIT,
   };
   CHECK(vkCreateImage(c->dev, &info, NULL, &o->image));

   VkBindImagePlaneMemoryInfo planes[3];
   VkBindImageMemoryInfo binds[ARRAY_SIZE(planes)];
   for (unsigned i = 0; i < ARRAY_SIZE(planes); i++) {
      const VkImageAspectFlagBits aspect = VK_IMAGE_ASPECT_PLANE_0_BIT << i;
      const VkImageMemoryRequirementsInfo2 query = {
         .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_REQUIREMENTS_INFO_2,
         .pNext =
            &(VkImagePlaneMemoryRequirementsInfo){
               .sType = VK_STRUCTURE_TYPE_IMAGE_PLANE_MEMORY_REQUIREMENTS_INFO,
               .planeAspect = aspect,
            },
         .image = o->image,
      };
      VkMemoryRequirements2 needs = { .sType = VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2 };
      vkGetImageMemoryRequirements2(c->dev, &query, &needs);

      struct object *memory = object_by_id(arg_list(c, "memories").at[i]);
      if (!memory->memory)
         allocate(c, memory, needs.memoryRequirements, false);

      planes[i] = (VkBindImagePlaneMemoryInfo){
         .sType = VK_STRUCTURE_TYPE_BIND_IMAGE_PLANE_MEMORY_INFO,
         .planeAspect = aspect,
      };
      binds[i] = (VkBindImageMemoryInfo){
         .sType = VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_INFO,
         .pNext = &planes[i],
         .image = o->image,
         .memory = memory->memory,
      };
   }
   CHECK(vkBindImageMemory2(c->dev, ARRAY_SIZE(binds), binds));
}

static void
prepare_image(const struct call *c)
{
   enter_general_layout(c, arg_object(c, "image")->image);
}

/* For a disjoint image.  It makes alpha zero. */
static void
create_conversion(const struct call *c)
{
   struct object *o = new_object(c, VK_OBJECT_TYPE_SAMPLER_YCBCR_CONVERSION);
   const VkSamplerYcbcrConversionCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_CREATE_INFO,
      .format = VK_FORMAT_G8_B8_R8_3PLANE_420_UNORM,
      .components.a = VK_COMPONENT_SWIZZLE_ZERO,
   };
   CHECK(vkCreateSamplerYcbcrConversion(c->dev, &info, NULL, &o->conversion));
}

static VkSamplerYcbcrConversionInfo
conversion_info(const struct call *c)
{
   return (VkSamplerYcbcrConversionInfo){
      .sType = VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_INFO,
      .conversion = arg_object(c, "conversion")->conversion,
   };
}

static void
create_image_view(const struct call *c)
{
   struct object *o = new_object(c, VK_OBJECT_TYPE_IMAGE_VIEW);
   const VkSamplerYcbcrConversionInfo conversion = conversion_info(c);
   VkImageViewCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
      .pNext = conversion.conversion ? &conversion : NULL,
      .image = arg_object(c, "image")->image,
      .viewType = arg(c, "view"),
      .format = arg(c, "format"),
      .subresourceRange = whole_image(c),
   };
   if (arg(c, "aspect"))
      info.subresourceRange.aspectMask = arg(c, "aspect");
   CHECK(vkCreateImageView(c->dev, &info, NULL, &o->image_view));
   name_object(c, o);
}

static void
copy_image(const struct call *c)
{
   const VkBufferImageCopy region = {
      .imageSubresource = { .aspectMask = whole_image(c).aspectMask, .layerCount = 1 },
      .imageExtent = { arg(c, "side"), arg(c, "side"), 1 },
   };
   vkCmdCopyImageToBuffer(c->cb, arg_object(c, "image")->image, VK_IMAGE_LAYOUT_GENERAL,
                          arg_object(c, "buffer")->buffer, 1, &region);
   full_barrier(c);
}

static void
create_sampler(const struct call *c)
{
   struct object *o = new_object(c, VK_OBJECT_TYPE_SAMPLER);
   const VkSamplerYcbcrConversionInfo conversion = conversion_info(c);
   const VkSamplerCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
      .pNext = conversion.conversion ? &conversion : NULL,
      .magFilter = arg(c, "magnify"),
      .minFilter = arg(c, "minify"),
      .mipmapMode = arg(c, "mipmap"),
      .maxLod = arg(c, "max_lod"),
      .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
      .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
      .addressModeW = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
      .compareEnable = arg(c, "compare"),
      .compareOp = VK_COMPARE_OP_ALWAYS,
      .unnormalizedCoordinates = arg(c, "unnormalized"),
   };
   CHECK(vkCreateSampler(c->dev, &info, NULL, &o->sampler));
   name_object(c, o);
}

const struct verb resource_verbs[] = {
   { "destroy", destroy },
   { "name", set_name },
   { "describe", describe },
   { "tools", list_tools },
   { "memory", create_memory },
   { "empty_memory", create_empty_memory },
   { "buffer", create_buffer },
   { "write", write_memory },
   { "read", read_memory },
   { "buffer_view", create_buffer_view },
   { "image", create_image },
   { "disjoint_image", create_disjoint_image },
   { "prepare_image", prepare_image },
   { "conversion", create_conversion },
   { "image_view", create_image_view },
   { "copy_image", copy_image },
   { "sampler", create_sampler },
   { NULL, NULL },
};
