/* SPDX-License-Identifier: MIT */

/* Layouts, sets, and every way of writing a descriptor. */

#include "player.h"

/* What a mutable descriptor may hold. */
static const VkDescriptorType mutable_types[] = {
   VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
   VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
   VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
   VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
};

/* One batch of descriptors.  It is also the data of its own template. */
struct update {
   uint32_t count;
   VkWriteDescriptorSet writes[MAX_LIST];
   VkDescriptorUpdateTemplateEntry entries[MAX_LIST];
   VkWriteDescriptorSetAccelerationStructureKHR scene_writes[MAX_LIST];
   VkWriteDescriptorSetInlineUniformBlock inline_write;

   VkDescriptorImageInfo images[MAX_LIST];
   VkDescriptorBufferInfo buffers[MAX_LIST];
   VkBufferView views[MAX_LIST];
   VkAccelerationStructureKHR scenes[MAX_LIST];
   uint8_t inline_data[256];
};

static void
create_set_layout(const struct call *c)
{
   const struct list numbers = arg_list(c, "bindings"), types = arg_list(c, "types"),
                     counts = arg_list(c, "counts"), flags = arg_list(c, "binding_flags"),
                     samplers = arg_list(c, "samplers");

   VkDescriptorSetLayoutBinding bindings[MAX_LIST];
   VkDescriptorBindingFlags binding_flags[MAX_LIST];
   VkMutableDescriptorTypeListEXT type_lists[MAX_LIST] = { 0 };
   VkSampler immutable[MAX_LIST][MAX_LIST];
   bool any_flags = false, any_mutable = false;

   for (uint32_t i = 0; i < numbers.count; i++) {
      for (uint32_t j = 0; j < MAX_LIST; j++)
         immutable[i][j] = object_by_id(samplers.at[i])->sampler;

      bindings[i] = (VkDescriptorSetLayoutBinding){
         .binding = numbers.at[i],
         .descriptorType = types.at[i],
         .descriptorCount = counts.at[i],
         .stageFlags = VK_SHADER_STAGE_ALL,
         .pImmutableSamplers = samplers.at[i] ? immutable[i] : NULL,
      };
      binding_flags[i] = flags.at[i];
      any_flags |= flags.at[i] != 0;
      if (types.at[i] == VK_DESCRIPTOR_TYPE_MUTABLE_EXT) {
         type_lists[i] =
            (VkMutableDescriptorTypeListEXT){ ARRAY_SIZE(mutable_types), mutable_types };
         any_mutable = true;
      }
   }

   const VkMutableDescriptorTypeCreateInfoEXT mutable_info = {
      .sType = VK_STRUCTURE_TYPE_MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT,
      .mutableDescriptorTypeListCount = numbers.count,
      .pMutableDescriptorTypeLists = type_lists,
   };
   const VkDescriptorSetLayoutBindingFlagsCreateInfo flags_info = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO,
      .pNext = any_mutable ? &mutable_info : NULL,
      .bindingCount = numbers.count,
      .pBindingFlags = binding_flags,
   };
   const VkDescriptorSetLayoutCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .pNext = any_flags ? &flags_info : flags_info.pNext,
      .flags = arg(c, "flags"),
      .bindingCount = numbers.count,
      .pBindings = bindings,
   };
   struct object *o = new_object(c, VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT);
   CHECK(vkCreateDescriptorSetLayout(c->dev, &info, NULL, &o->set_layout));
}

/* Allocates a set from the pool that the object owns, which is emptied first. */
static void
allocate_set(const struct call *c)
{
   struct object *o = arg_object(c, "id");
   const uint32_t variable_count = arg(c, "variable_count");
   const VkDescriptorSetVariableDescriptorCountAllocateInfo variable = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO,
      .descriptorSetCount = 1,
      .pDescriptorCounts = &variable_count,
   };
   const VkDescriptorSetAllocateInfo info = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .pNext = variable_count ? &variable : NULL,
      .descriptorPool = o->descriptor_pool,
      .descriptorSetCount = 1,
      .pSetLayouts = &arg_object(c, "set_layout")->set_layout,
   };
   CHECK(vkResetDescriptorPool(c->dev, o->descriptor_pool, 0));
   CHECK(vkAllocateDescriptorSets(c->dev, &info, &o->set));
}

static void
create_pool(const struct call *c)
{
   const struct list types = arg_list(c, "types"), counts = arg_list(c, "counts");
   VkDescriptorPoolSize sizes[MAX_LIST];
   VkDescriptorPoolInlineUniformBlockCreateInfo blocks = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO,
   };

   for (uint32_t i = 0; i < types.count; i++) {
      /* An image may take a descriptor for each of its planes. */
      const uint32_t planes = types.at[i] == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER ? 3 : 1;
      sizes[i] = (VkDescriptorPoolSize){ types.at[i], counts.at[i] * planes };
      blocks.maxInlineUniformBlockBindings +=
         types.at[i] == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
   }

   const VkDescriptorPoolCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
      .pNext = blocks.maxInlineUniformBlockBindings ? &blocks : NULL,
      .flags = arg(c, "after_bind") ? VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT : 0,
      .maxSets = 1,
      .poolSizeCount = types.count,
      .pPoolSizes = sizes,
   };
   struct object *o = new_object(c, VK_OBJECT_TYPE_DESCRIPTOR_SET);
   CHECK(vkCreateDescriptorPool(c->dev, &info, NULL, &o->descriptor_pool));
}

/* Neighbouring descriptors of one type share a write, as in an application. */
static void
arg_update(const struct call *c, struct update *u)
{
   const struct list bindings = arg_list(c, "bindings"), elements = arg_list(c, "elements"),
                     types = arg_list(c, "types"), resources = arg_list(c, "resources"),
                     samplers = arg_list(c, "samplers"), offsets = arg_list(c, "offsets"),
                     ranges = arg_list(c, "ranges");
   u->count = 0;

   for (uint32_t i = 0; i < bindings.count; i++) {
      const struct object *resource = object_by_id(resources.at[i]);
      u->images[i] = (VkDescriptorImageInfo){ object_by_id(samplers.at[i])->sampler,
                                              resource->image_view, VK_IMAGE_LAYOUT_GENERAL };
      u->buffers[i] = (VkDescriptorBufferInfo){ resource->buffer, offsets.at[i], ranges.at[i] };
      u->views[i] = resource->buffer_view;
      u->scenes[i] = resource->scene;

      if (i && bindings.at[i] == bindings.at[i - 1] && types.at[i] == types.at[i - 1] &&
          elements.at[i] == elements.at[i - 1] + 1) {
         u->writes[u->count - 1].descriptorCount++;
         u->entries[u->count - 1].descriptorCount++;
         u->scene_writes[u->count - 1].accelerationStructureCount++;
         continue;
      }

      VkWriteDescriptorSet *write = &u->writes[u->count];
      *write = (VkWriteDescriptorSet){
         .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
         .dstSet = arg_object(c, "set")->set,
         .dstBinding = bindings.at[i],
         .dstArrayElement = elements.at[i],
         .descriptorCount = 1,
         .descriptorType = types.at[i],
      };
      u->scene_writes[u->count] = (VkWriteDescriptorSetAccelerationStructureKHR){
         .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR,
         .accelerationStructureCount = 1,
         .pAccelerationStructures = &u->scenes[i],
      };

      const void *data;
      size_t stride;
      switch (write->descriptorType) {
      case VK_DESCRIPTOR_TYPE_SAMPLER:
      case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
      case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
      case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
         data = write->pImageInfo = &u->images[i];
         stride = sizeof(u->images[i]);
         if (write->descriptorType == VK_DESCRIPTOR_TYPE_SAMPLER && !samplers.at[i])
            write->pImageInfo = NULL;
         break;
      case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
      case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
         data = write->pTexelBufferView = &u->views[i];
         stride = sizeof(u->views[i]);
         break;
      case VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR:
         write->pNext = &u->scene_writes[u->count];
         data = &u->scenes[i];
         stride = sizeof(u->scenes[i]);
         break;
      case VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK:
         write->descriptorCount = arg_bytes(c, "data", u->inline_data, sizeof(u->inline_data));
         write->pNext = &u->inline_write;
         u->inline_write = (VkWriteDescriptorSetInlineUniformBlock){
            .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK,
            .dataSize = write->descriptorCount,
            .pData = u->inline_data,
         };
         data = u->inline_data;
         stride = 1;
         break;
      default:
         data = write->pBufferInfo = &u->buffers[i];
         stride = sizeof(u->buffers[i]);
         break;
      }

      u->entries[u->count++] = (VkDescriptorUpdateTemplateEntry){
         .dstBinding = write->dstBinding,
         .dstArrayElement = write->dstArrayElement,
         .descriptorCount = write->descriptorCount,
         .descriptorType = write->descriptorType,
         .offset = (const char *)data - (const char *)u,
         .stride = stride,
      };
   }
}

/* Writes to "set", or else pushes to set "index" of "layout". */
static void
update(const struct call *c)
{
   struct update u;
   arg_update(c, &u);

   VkDescriptorSet set = arg_object(c, "set")->set;
   VkPipelineLayout layout = arg_object(c, "layout")->layout;

   if (!arg(c, "template")) {
      if (set) {
         vkUpdateDescriptorSets(c->dev, u.count, u.writes, 0, NULL);
      } else {
         PROC(c, vkCmdPushDescriptorSetKHR)(c->cb, arg(c, "point"), layout, arg(c, "index"),
                                            u.count, u.writes);
      }
      return;
   }

   const VkDescriptorUpdateTemplateCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
      .descriptorUpdateEntryCount = u.count,
      .pDescriptorUpdateEntries = u.entries,
      .templateType = set ? VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET
                          : VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS,
      .descriptorSetLayout = arg_object(c, "set_layout")->set_layout,
      .pipelineBindPoint = arg(c, "point"),
      .pipelineLayout = layout,
      .set = arg(c, "index"),
   };
   VkDescriptorUpdateTemplate template;
   CHECK(vkCreateDescriptorUpdateTemplate(c->dev, &info, NULL, &template));
   if (set)
      vkUpdateDescriptorSetWithTemplate(c->dev, set, template, &u);
   else
      PROC(c, vkCmdPushDescriptorSetWithTemplateKHR)(c->cb, template, layout, info.set, &u);
   vkDestroyDescriptorUpdateTemplate(c->dev, template, NULL);
}

static void
copy_descriptors(const struct call *c)
{
   const struct list from = arg_list(c, "source"), to = arg_list(c, "target");
   const VkCopyDescriptorSet copy = {
      .sType = VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET,
      .srcSet = object_by_id(from.at[0])->set,
      .srcBinding = from.at[1],
      .srcArrayElement = from.at[2],
      .dstSet = object_by_id(to.at[0])->set,
      .dstBinding = to.at[1],
      .dstArrayElement = to.at[2],
      .descriptorCount = arg(c, "count"),
   };
   vkUpdateDescriptorSets(c->dev, 0, NULL, 1, &copy);
}

/* Writes the descriptor of a buffer, texel buffer or sampled image into a descriptor buffer's
 * memory. */
static void
get_descriptor(const struct call *c)
{
   VkPhysicalDeviceDescriptorBufferPropertiesEXT sizes = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT,
   };
   get_properties(c, &sizes);

   const VkDescriptorAddressInfoEXT range = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_ADDRESS_INFO_EXT,
      .address = arg_object(c, "buffer")->address + arg(c, "offset"),
      .range = arg(c, "range"),
      .format = arg(c, "format"),
   };
   const VkDescriptorImageInfo image = { .imageView = arg_object(c, "resource")->image_view,
                                         .imageLayout = VK_IMAGE_LAYOUT_GENERAL };
   VkDescriptorGetInfoEXT info = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_GET_INFO_EXT,
      .type = arg(c, "type"),
      .data.pStorageBuffer = &range,
   };
   if (info.type == VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE)
      info.data.pSampledImage = &image;

   const size_t size =
      info.type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER   ? sizes.storageBufferDescriptorSize
      : info.type == VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE  ? sizes.sampledImageDescriptorSize
      : info.type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER ? sizes.uniformBufferDescriptorSize
      : info.type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER
         ? sizes.storageTexelBufferDescriptorSize
         : sizes.uniformTexelBufferDescriptorSize;

   VkDeviceSize offset;
   PROC(c, vkGetDescriptorSetLayoutBindingOffsetEXT)(
      c->dev, arg_object(c, "set_layout")->set_layout, arg(c, "binding"), &offset);
   PROC(c, vkGetDescriptorEXT)(c->dev, &info, size,
                               arg_object(c, "memory")->map + offset + arg(c, "element") * size);
}

static void
bind_descriptor_buffer(const struct call *c)
{
   const VkDescriptorBufferBindingInfoEXT info = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_BUFFER_BINDING_INFO_EXT,
      .address = arg_object(c, "buffer")->address,
      .usage = c->device->buffer_usage | VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT,
   };
   PROC(c, vkCmdBindDescriptorBuffersEXT)(c->cb, 1, &info);
   PROC(c, vkCmdSetDescriptorBufferOffsetsEXT)(c->cb, arg(c, "point"),
                                               arg_object(c, "layout")->layout, arg(c, "index"), 1,
                                               &(uint32_t){ 0 }, &(VkDeviceSize){ 0 });
}

static void
bind_embedded_samplers(const struct call *c)
{
   PROC(c, vkCmdBindDescriptorBufferEmbeddedSamplersEXT)(
      c->cb, arg(c, "point"), arg_object(c, "layout")->layout, arg(c, "index"));
}

static void
bind_set(const struct call *c)
{
   const struct list list = arg_list(c, "offsets");
   uint32_t offsets[MAX_LIST];
   for (uint32_t i = 0; i < list.count; i++)
      offsets[i] = list.at[i];

   vkCmdBindDescriptorSets(c->cb, arg(c, "point"), arg_object(c, "layout")->layout, arg(c, "index"),
                           1, &arg_object(c, "set")->set, list.count, offsets);
}

const struct verb descriptor_verbs[] = {
   { "set_layout", create_set_layout },
   { "pool", create_pool },
   { "allocate_set", allocate_set },
   { "update", update },
   { "copy_descriptors", copy_descriptors },
   { "get_descriptor", get_descriptor },
   { "bind_descriptor_buffer", bind_descriptor_buffer },
   { "bind_embedded_samplers", bind_embedded_samplers },
   { "bind_set", bind_set },
   { NULL, NULL },
};
