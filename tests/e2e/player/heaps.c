/* SPDX-License-Identifier: MIT */

/* Descriptor heaps.  A binding's descriptors are at its entry of "heap_offsets", plus the pushed
 * word that has its number.  The next word is the offset of its sampler.
 */

#include "player.h"

/* In place of an offset: the binding is a buffer at the pushed address that has its number. */
#define BY_ADDRESS 1

const void *
arg_mappings(const struct call *c, struct mappings *mappings)
{
   const struct list offsets = arg_list(c, "heap_offsets");

   for (uint32_t i = 0; i < offsets.count; i++) {
      mappings->bindings[i] = (VkDescriptorSetAndBindingMappingEXT){
         .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_AND_BINDING_MAPPING_EXT,
         .firstBinding = i,
         .bindingCount = 1,
         .resourceMask = VK_SPIRV_RESOURCE_TYPE_ALL_EXT,
         .source = VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_PUSH_INDEX_EXT,
         .sourceData.pushIndex = { .heapOffset = offsets.at[i],
                                   .pushOffset = i * sizeof(uint32_t),
                                   .heapIndexStride = 1,
                                   .samplerPushOffset = (i + 1) * sizeof(uint32_t),
                                   .samplerHeapIndexStride = 1 },
      };
      if (offsets.at[i] == BY_ADDRESS) {
         mappings->bindings[i].source = VK_DESCRIPTOR_MAPPING_SOURCE_PUSH_ADDRESS_EXT;
         mappings->bindings[i].sourceData.pushAddressOffset = i * sizeof(VkDeviceAddress);
      }
   }

   mappings->info = (VkShaderDescriptorSetAndBindingMappingInfoEXT){
      .sType = VK_STRUCTURE_TYPE_SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT,
      .mappingCount = offsets.count,
      .pMappings = mappings->bindings,
   };
   return offsets.count ? &mappings->info : NULL;
}

/* Writes the descriptor of "size" bytes of "buffer" at "offset" of "memory". */
static void
write_heap(const struct call *c)
{
   VkPhysicalDeviceDescriptorHeapPropertiesEXT sizes = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_HEAP_PROPERTIES_EXT,
   };
   get_properties(c, &sizes);

   const VkTexelBufferDescriptorInfoEXT texels = {
      .sType = VK_STRUCTURE_TYPE_TEXEL_BUFFER_DESCRIPTOR_INFO_EXT,
      .format = arg(c, "format"),
      .addressRange = { arg_object(c, "buffer")->address, arg(c, "size") },
   };
   VkResourceDescriptorInfoEXT info = { .sType = VK_STRUCTURE_TYPE_RESOURCE_DESCRIPTOR_INFO_EXT,
                                        .type = arg(c, "type"),
                                        .data.pAddressRange = &texels.addressRange };
   if (texels.format)
      info.data.pTexelBuffer = &texels;

   const VkHostAddressRangeEXT bytes = { arg_object(c, "memory")->map + arg(c, "offset"),
                                         texels.format ? sizes.imageDescriptorSize
                                                       : sizes.bufferDescriptorSize };
   CHECK(PROC(c, vkWriteResourceDescriptorsEXT)(c->dev, 1, &info, &bytes));
}

static void
bind_heap(const struct call *c)
{
   const VkBindHeapInfoEXT info = {
      .sType = VK_STRUCTURE_TYPE_BIND_HEAP_INFO_EXT,
      .heapRange = { arg_object(c, "buffer")->address, arg(c, "size") },
      .reservedRangeOffset = arg(c, "reserved"),
      .reservedRangeSize = arg(c, "reserved_size"),
   };
   if (arg(c, "samplers"))
      PROC(c, vkCmdBindSamplerHeapEXT)(c->cb, &info);
   else
      PROC(c, vkCmdBindResourceHeapEXT)(c->cb, &info);
}

static void
push_data(const struct call *c)
{
   uint32_t words[MAX_LIST];
   const VkPushDataInfoEXT info = { .sType = VK_STRUCTURE_TYPE_PUSH_DATA_INFO_EXT,
                                    .data = { words, arg_bytes(c, "data", words, sizeof(words)) } };
   PROC(c, vkCmdPushDataEXT)(c->cb, &info);
}

const struct verb heap_verbs[] = {
   { "write_heap", write_heap },
   { "bind_heap", bind_heap },
   { "push_data", push_data },
   { NULL, NULL },
};
