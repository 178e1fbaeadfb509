/* SPDX-License-Identifier: MIT */

/* Modules, pipelines, libraries, caches and shader objects.
 *
 * Vertex binding N feeds one vec4 to location N.
 */

#include <stdio.h>
#include <stdlib.h>

#include "player.h"

#define ATTRIBUTE_FORMAT VK_FORMAT_R32G32B32A32_SFLOAT
#define PATCH_VERTICES   3
#define ALL_COMPONENTS   0xf

static uint32_t
arg_set_layouts(const struct call *c, VkDescriptorSetLayout layouts[MAX_LIST])
{
   const struct list ids = arg_list(c, "set_layouts");
   for (uint32_t i = 0; i < ids.count; i++)
      layouts[i] = object_by_id(ids.at[i])->set_layout;
   return ids.count;
}

static void
create_layout(const struct call *c)
{
   VkDescriptorSetLayout set_layouts[MAX_LIST];
   const VkPipelineLayoutCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .flags = arg(c, "independent") ? VK_PIPELINE_LAYOUT_CREATE_INDEPENDENT_SETS_BIT_EXT : 0,
      .setLayoutCount = arg_set_layouts(c, set_layouts),
      .pSetLayouts = set_layouts,
      .pushConstantRangeCount = 1,
      .pPushConstantRanges = &push_range,
   };
   CHECK(vkCreatePipelineLayout(c->dev, &info, NULL,
                                &new_object(c, VK_OBJECT_TYPE_PIPELINE_LAYOUT)->layout));
}

static void
create_module(const struct call *c)
{
   struct object *o = new_object(c, VK_OBJECT_TYPE_SHADER_MODULE);
   VkShaderModuleCreateInfo info = { .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO };
   void *code = read_file(arg_string(c, "path"), &info.codeSize);

   info.pCode = code;
   CHECK(vkCreateShaderModule(c->dev, &info, NULL, &o->module));
   free(code);
   name_object(c, o);
}

void
arg_stages(const struct call *c, struct stages *s)
{
   const struct list modules = arg_list(c, "modules"), stages = arg_list(c, "stages"),
                     ids = arg_list(c, "constant_ids");

   for (uint32_t i = 0; i < ids.count; i++)
      s->entries[i] =
         (VkSpecializationMapEntry){ ids.at[i], i * sizeof(uint32_t), sizeof(uint32_t) };

   s->specialization = (VkSpecializationInfo){
      .mapEntryCount = ids.count,
      .pMapEntries = s->entries,
      .dataSize = arg_bytes(c, "constants", s->values, sizeof(s->values)),
      .pData = s->values,
   };

   if (stages.count > ARRAY_SIZE(s->infos))
      fail("too many stages");
   s->count = stages.count;
   for (uint32_t i = 0; i < stages.count; i++) {
      s->infos[i] = (VkPipelineShaderStageCreateInfo){
         .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
         .stage = stages.at[i],
         .module = object_by_id(modules.at[i])->module,
         .pName = arg_string(c, "entry"),
         .pSpecializationInfo = ids.count ? &s->specialization : NULL,
      };
   }
}

/* Returns what to chain to a pipeline: the robustness structure, or next. */
static const void *
arg_robustness(const struct call *c, VkPipelineRobustnessCreateInfo *info, const void *next)
{
   const struct list behaviors = arg_list(c, "robustness");
   *info = (VkPipelineRobustnessCreateInfo){
      .sType = VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO,
      .pNext = next,
      .storageBuffers = behaviors.at[0],
      .uniformBuffers = behaviors.at[1],
      .vertexInputs = behaviors.at[2],
   };
   return behaviors.count ? info : next;
}

/* The same for flags that need more than 32 bits. */
static const void *
arg_wide_flags(const struct call *c, VkPipelineCreateFlags2CreateInfo *info, const void *next)
{
   *info = (VkPipelineCreateFlags2CreateInfo){
      .sType = VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO,
      .pNext = next,
      .flags = arg(c, "flags"),
   };
   return info->flags > INT32_MAX ? info : next;
}

/* The file has a key, then the data. */
static VkPipelineBinaryKHR
load_pipeline_binary(const struct call *c, const char *path)
{
   size_t size;
   VkPipelineBinaryKeyKHR *key = read_file(path, &size);
   const VkPipelineBinaryDataKHR data = { size - sizeof(*key), key + 1 };
   const VkPipelineBinaryCreateInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_BINARY_CREATE_INFO_KHR,
      .pKeysAndDataInfo = &(VkPipelineBinaryKeysAndDataKHR){ 1, key, &data },
   };
   VkPipelineBinaryKHR binary;
   VkPipelineBinaryHandlesInfoKHR handles = { VK_STRUCTURE_TYPE_PIPELINE_BINARY_HANDLES_INFO_KHR,
                                              NULL, 1, &binary };
   CHECK(PROC(c, vkCreatePipelineBinariesKHR)(c->dev, &info, NULL, &handles));
   free(key);
   return binary;
}

static void
get_pipeline_binary(const struct call *c, VkPipeline pipeline, size_t *size, void *data)
{
   const VkPipelineBinaryCreateInfoKHR create = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_BINARY_CREATE_INFO_KHR,
      .pipeline = pipeline,
   };
   VkPipelineBinaryDataInfoKHR info = { .sType = VK_STRUCTURE_TYPE_PIPELINE_BINARY_DATA_INFO_KHR };
   VkPipelineBinaryHandlesInfoKHR handles = { VK_STRUCTURE_TYPE_PIPELINE_BINARY_HANDLES_INFO_KHR,
                                              NULL, 1, &info.pipelineBinary };
   CHECK(PROC(c, vkCreatePipelineBinariesKHR)(c->dev, &create, NULL, &handles));

   VkPipelineBinaryKeyKHR key = { .sType = VK_STRUCTURE_TYPE_PIPELINE_BINARY_KEY_KHR };
   size_t data_size = data ? *size - sizeof(key) : 0;
   CHECK(PROC(c, vkGetPipelineBinaryDataKHR)(c->dev, &info, &key, &data_size,
                                             data ? (char *)data + sizeof(key) : NULL));
   if (data)
      *(VkPipelineBinaryKeyKHR *)data = key;
   *size = sizeof(key) + data_size;
   PROC(c, vkDestroyPipelineBinaryKHR)(c->dev, info.pipelineBinary, NULL);
}

/* From the module, from only its "identifier", or from a "binary". */
static void
create_compute_pipeline(const struct call *c)
{
   struct stages stages;
   arg_stages(c, &stages);

   struct mappings mappings;
   stages.infos[0].pNext = arg_mappings(c, &mappings);

   VkShaderModuleIdentifierEXT id = { .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_IDENTIFIER_EXT };
   VkPipelineShaderStageModuleIdentifierCreateInfoEXT id_info = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT,
      .pIdentifier = id.identifier,
   };
   if (arg(c, "identifier")) {
      PROC(c, vkGetShaderModuleIdentifierEXT)(c->dev, stages.infos[0].module, &id);
      id_info.identifierSize = id.identifierSize;
      stages.infos[0].pNext = &id_info;
   }

   const char *path = arg_string(c, "binary");
   VkPipelineBinaryKHR binary = *path ? load_pipeline_binary(c, path) : VK_NULL_HANDLE;
   const VkPipelineBinaryInfoKHR binaries = { VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR, NULL, 1,
                                              &binary };
   if (binary || id_info.identifierSize)
      stages.infos[0].module = VK_NULL_HANDLE;

   VkPipelineCreateFlags2CreateInfo flags;
   VkPipelineRobustnessCreateInfo robustness;
   const VkComputePipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .pNext = arg_robustness(c, &robustness, arg_wide_flags(c, &flags, binary ? &binaries : NULL)),
      .flags = arg(c, "flags"),
      .stage = stages.infos[0],
      .layout = arg_object(c, "layout")->layout,
   };
   struct object *o = new_object(c, VK_OBJECT_TYPE_PIPELINE);
   CHECK(vkCreateComputePipelines(c->dev, arg_object(c, "cache")->cache, 1, &info, NULL,
                                  &o->pipeline));
   name_object(c, o);
   if (binary)
      PROC(c, vkDestroyPipelineBinaryKHR)(c->dev, binary, NULL);
}

struct vertex_input {
   VkPipelineVertexInputStateCreateInfo info;
   VkPipelineVertexInputDivisorStateCreateInfo divisor_info;
   VkVertexInputBindingDescription bindings[MAX_LIST];
   VkVertexInputAttributeDescription attributes[MAX_LIST];
   VkVertexInputBindingDivisorDescription divisors[MAX_LIST];
};

static void
arg_vertex_input(const struct call *c, struct vertex_input *v)
{
   const struct list strides = arg_list(c, "strides"), offsets = arg_list(c, "offsets"),
                     rates = arg_list(c, "rates"), divisors = arg_list(c, "divisors");
   uint32_t divisor_count = 0;

   for (uint32_t i = 0; i < strides.count; i++) {
      v->bindings[i] = (VkVertexInputBindingDescription){ i, strides.at[i], rates.at[i] };
      v->attributes[i] =
         (VkVertexInputAttributeDescription){ i, i, ATTRIBUTE_FORMAT, offsets.at[i] };
      if (divisors.at[i] != 1)
         v->divisors[divisor_count++] =
            (VkVertexInputBindingDivisorDescription){ i, divisors.at[i] };
   }

   v->divisor_info = (VkPipelineVertexInputDivisorStateCreateInfo){
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO,
      .vertexBindingDivisorCount = divisor_count,
      .pVertexBindingDivisors = v->divisors,
   };
   v->info = (VkPipelineVertexInputStateCreateInfo){
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
      .pNext = divisor_count ? &v->divisor_info : NULL,
      .vertexBindingDescriptionCount = strides.count,
      .pVertexBindingDescriptions = v->bindings,
      .vertexAttributeDescriptionCount = strides.count,
      .pVertexAttributeDescriptions = v->attributes,
   };
}

/* A whole pipeline, a library of some "parts", or a link of "libraries". */
static void
create_graphics_pipeline(const struct call *c)
{
   struct stages stages;
   struct vertex_input vertex_input;
   arg_stages(c, &stages);
   arg_vertex_input(c, &vertex_input);

   const struct list library_ids = arg_list(c, "libraries");
   VkPipeline libraries[MAX_LIST];
   for (uint32_t i = 0; i < library_ids.count; i++)
      libraries[i] = object_by_id(library_ids.at[i])->pipeline;

   const VkPipelineRenderingCreateInfo rendering = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
      .colorAttachmentCount = 1,
      .pColorAttachmentFormats = &(VkFormat){ COLOR_FORMAT },
      .depthAttachmentFormat = DEPTH_FORMAT,
   };
   const VkGraphicsPipelineLibraryCreateInfoEXT parts = {
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
      .pNext = &rendering,
      .flags = arg(c, "parts"),
   };
   const VkPipelineLibraryCreateInfoKHR link = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
      .libraryCount = library_ids.count,
      .pLibraries = libraries,
   };
   const void *next = parts.flags ? &parts : link.libraryCount ? &link : parts.pNext;

   VkPipelineCreateFlags2CreateInfo flags;
   VkPipelineRobustnessCreateInfo robustness;
   const VkGraphicsPipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      .pNext = arg_robustness(c, &robustness, arg_wide_flags(c, &flags, next)),
      .flags = arg(c, "flags"),
      .stageCount = stages.count,
      .pStages = stages.count ? stages.infos : NULL,
      .pVertexInputState = &vertex_input.info,
      .pInputAssemblyState =
         &(VkPipelineInputAssemblyStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
            .topology = arg(c, "topology"),
            .primitiveRestartEnable = arg(c, "restart"),
         },
      .pTessellationState =
         &(VkPipelineTessellationStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
            .patchControlPoints = PATCH_VERTICES,
         },
      .pViewportState =
         &(VkPipelineViewportStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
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
      .pDepthStencilState =
         &(VkPipelineDepthStencilStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
            .depthTestEnable = arg(c, "depth_test"),
            .depthWriteEnable = VK_TRUE,
            .depthCompareOp = VK_COMPARE_OP_LESS,
         },
      .pColorBlendState =
         &(VkPipelineColorBlendStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
            .attachmentCount = 1,
            .pAttachments =
               &(VkPipelineColorBlendAttachmentState){ .colorWriteMask = ALL_COMPONENTS },
         },
      .pDynamicState =
         &(VkPipelineDynamicStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
            .dynamicStateCount = 2,
            .pDynamicStates = (VkDynamicState[]){ VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT,
                                                  VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT },
         },
      .layout = arg_object(c, "layout")->layout,
      .renderPass = arg_object(c, "render_pass")->render_pass,
   };
   struct object *o = new_object(c, VK_OBJECT_TYPE_PIPELINE);
   CHECK(vkCreateGraphicsPipelines(c->dev, arg_object(c, "cache")->cache, 1, &info, NULL,
                                   &o->pipeline));
   name_object(c, o);
}

static void
create_cache(const struct call *c)
{
   VkPipelineCacheCreateInfo info = { .sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO };
   void *data =
      *arg_string(c, "path") ? read_file(arg_string(c, "path"), &info.initialDataSize) : NULL;

   info.pInitialData = data;
   CHECK(vkCreatePipelineCache(c->dev, &info, NULL,
                               &new_object(c, VK_OBJECT_TYPE_PIPELINE_CACHE)->cache));
   free(data);
}

/* The caller frees its code. */
static VkShaderCreateInfoEXT
shader_info(const struct call *c, const VkPipelineShaderStageCreateInfo *stage, const char *path,
            VkDescriptorSetLayout *set_layouts)
{
   size_t size;
   void *code = read_file(path, &size);
   return (VkShaderCreateInfoEXT){
      .sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
      .stage = stage->stage,
      .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
      .codeSize = size,
      .pCode = code,
      .pName = stage->pName,
      .setLayoutCount = arg_set_layouts(c, set_layouts),
      .pSetLayouts = set_layouts,
      .pushConstantRangeCount = 1,
      .pPushConstantRanges = &push_range,
      .pSpecializationInfo = stage->pSpecializationInfo,
   };
}

static VkResult
create_shader_from(const struct call *c, struct object *o, VkShaderCodeTypeEXT type,
                   const char *path)
{
   struct stages stages;
   arg_stages(c, &stages);

   VkDescriptorSetLayout set_layouts[MAX_LIST];
   VkShaderCreateInfoEXT info = shader_info(c, &stages.infos[0], path, set_layouts);
   info.flags = arg(c, "flags");
   info.nextStage = arg(c, "next_stage");
   info.codeType = type;

   VkResult result = PROC(c, vkCreateShadersEXT)(c->dev, 1, &info, NULL, &o->shader);
   free((void *)info.pCode);
   return result;
}

/* They take the place of the shader objects that "ids" numbers. */
static void
replace_shaders(const struct call *c, const VkShaderEXT *shaders)
{
   const struct list ids = arg_list(c, "ids");
   for (uint32_t i = 0; i < ids.count; i++) {
      PROC(c, vkDestroyShaderEXT)(c->dev, object_by_id(ids.at[i])->shader, NULL);
      object_by_id(ids.at[i])->shader = shaders[i];
   }
}

/* Makes the stages from "path0", "path1" and so on, linked.  The flags are the first one's. */
static void
link_shaders(const struct call *c)
{
   struct stages stages;
   arg_stages(c, &stages);

   VkDescriptorSetLayout set_layouts[MAX_LIST];
   VkShaderCreateInfoEXT infos[ARRAY_SIZE(stages.infos)];
   for (uint32_t i = 0; i < stages.count; i++) {
      char key[16];
      snprintf(key, sizeof(key), "path%u", i);
      infos[i] = shader_info(c, &stages.infos[i], arg_string(c, key), set_layouts);
      infos[i].flags = VK_SHADER_CREATE_LINK_STAGE_BIT_EXT | (i ? 0 : arg(c, "flags"));
      infos[i].nextStage = i + 1 < stages.count ? stages.infos[i + 1].stage : 0;
   }

   VkShaderEXT shaders[ARRAY_SIZE(infos)];
   CHECK(PROC(c, vkCreateShadersEXT)(c->dev, stages.count, infos, NULL, shaders));
   for (uint32_t i = 0; i < stages.count; i++)
      free((void *)infos[i].pCode);
   replace_shaders(c, shaders);
}

/* As an application would, falls back on the SPIR-V if the driver refuses the binary. */
static void
create_shader(const struct call *c)
{
   struct object *o = new_object(c, VK_OBJECT_TYPE_SHADER_EXT);
   VkResult result = VK_INCOMPATIBLE_SHADER_BINARY_EXT;

   if (*arg_string(c, "binary"))
      result = create_shader_from(c, o, VK_SHADER_CODE_TYPE_BINARY_EXT, arg_string(c, "binary"));
   o->from_binary = result == VK_SUCCESS;
   if (result == VK_INCOMPATIBLE_SHADER_BINARY_EXT)
      result = create_shader_from(c, o, VK_SHADER_CODE_TYPE_SPIRV_EXT, arg_string(c, "path"));
   check_result(result, "vkCreateShadersEXT");
   name_object(c, o);
}

/* Makes the compute shader objects "ids" in one call.  Each has one of "set_layouts", and is
 * made from the SPIR-V, which it passes off as a binary if "as_binary" says so.
 */
static void
create_shaders(const struct call *c)
{
   const struct list ids = arg_list(c, "ids"), as_binary = arg_list(c, "as_binary");
   VkDescriptorSetLayout set_layouts[MAX_LIST];
   arg_set_layouts(c, set_layouts);

   size_t size;
   void *code = read_file(arg_string(c, "path"), &size);
   VkShaderCreateInfoEXT infos[MAX_LIST];
   for (uint32_t i = 0; i < ids.count; i++) {
      infos[i] = (VkShaderCreateInfoEXT){
         .sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
         .stage = VK_SHADER_STAGE_COMPUTE_BIT,
         .codeType =
            as_binary.at[i] ? VK_SHADER_CODE_TYPE_BINARY_EXT : VK_SHADER_CODE_TYPE_SPIRV_EXT,
         .codeSize = size,
         .pCode = code,
         .pName = "main",
         .setLayoutCount = 1,
         .pSetLayouts = &set_layouts[i],
         .pushConstantRangeCount = 1,
         .pPushConstantRanges = &push_range,
      };
   }

   VkShaderEXT shaders[MAX_LIST];
   const VkResult result = PROC(c, vkCreateShadersEXT)(c->dev, ids.count, infos, NULL, shaders);
   if (result != VK_INCOMPATIBLE_SHADER_BINARY_EXT)
      check_result(result, "vkCreateShadersEXT");
   free(code);
   replace_shaders(c, shaders);
}

static void
get_data(const struct call *c, const struct object *o, size_t *size, void *data)
{
   if (o->type == VK_OBJECT_TYPE_PIPELINE_CACHE)
      CHECK(vkGetPipelineCacheData(c->dev, o->cache, size, data));
   else if (o->type == VK_OBJECT_TYPE_PIPELINE)
      get_pipeline_binary(c, o->pipeline, size, data);
   else
      CHECK(PROC(c, vkGetShaderBinaryDataEXT)(c->dev, o->shader, size, data));
}

/* Writes a cache's data, or the binary of a shader object or compute pipeline, to a file. */
static void
save(const struct call *c)
{
   size_t size;
   get_data(c, arg_object(c, "id"), &size, NULL);
   void *data = malloc(size);
   get_data(c, arg_object(c, "id"), &size, data);

   FILE *file = fopen(arg_string(c, "path"), "wb");
   if (!data || !file || fwrite(data, size, 1, file) != 1 || fclose(file))
      fail("cannot write %s", arg_string(c, "path"));
   free(data);
}

static void
bind_pipeline(const struct call *c)
{
   vkCmdBindPipeline(c->cb, arg(c, "point"), arg_object(c, "id")->pipeline);
}

/* Sets all that create_graphics_pipeline() would have fixed. */
static void
set_graphics_state(const struct call *c)
{
   struct vertex_input v;
   arg_vertex_input(c, &v);

   const struct list divisors = arg_list(c, "divisors");
   VkVertexInputBindingDescription2EXT bindings[MAX_LIST];
   VkVertexInputAttributeDescription2EXT attributes[MAX_LIST];
   const uint32_t count = v.info.vertexBindingDescriptionCount;

   for (uint32_t i = 0; i < count; i++) {
      bindings[i] = (VkVertexInputBindingDescription2EXT){
         .sType = VK_STRUCTURE_TYPE_VERTEX_INPUT_BINDING_DESCRIPTION_2_EXT,
         .binding = i,
         .stride = v.bindings[i].stride,
         .inputRate = v.bindings[i].inputRate,
         .divisor = divisors.at[i],
      };
      attributes[i] = (VkVertexInputAttributeDescription2EXT){
         .sType = VK_STRUCTURE_TYPE_VERTEX_INPUT_ATTRIBUTE_DESCRIPTION_2_EXT,
         .location = i,
         .binding = i,
         .format = ATTRIBUTE_FORMAT,
         .offset = v.attributes[i].offset,
      };
   }

   VkCommandBuffer cb = c->cb;
   PROC(c, vkCmdSetVertexInputEXT)(cb, count, bindings, count, attributes);
   vkCmdSetPrimitiveTopology(cb, arg(c, "topology"));
   vkCmdSetPrimitiveRestartEnable(cb, arg(c, "restart"));
   PROC(c, vkCmdSetPatchControlPointsEXT)(cb, PATCH_VERTICES);
   PROC(c, vkCmdSetTessellationDomainOriginEXT)(cb, VK_TESSELLATION_DOMAIN_ORIGIN_UPPER_LEFT);
   vkCmdSetRasterizerDiscardEnable(cb, VK_FALSE);
   vkCmdSetCullMode(cb, VK_CULL_MODE_NONE);
   vkCmdSetFrontFace(cb, VK_FRONT_FACE_COUNTER_CLOCKWISE);
   PROC(c, vkCmdSetPolygonModeEXT)(cb, VK_POLYGON_MODE_FILL);
   PROC(c, vkCmdSetDepthClampEnableEXT)(cb, VK_FALSE);
   vkCmdSetDepthBiasEnable(cb, VK_FALSE);
   PROC(c, vkCmdSetRasterizationSamplesEXT)(cb, VK_SAMPLE_COUNT_1_BIT);
   PROC(c, vkCmdSetSampleMaskEXT)(cb, VK_SAMPLE_COUNT_1_BIT, &(VkSampleMask){ 1 });
   PROC(c, vkCmdSetAlphaToCoverageEnableEXT)(cb, VK_FALSE);
   PROC(c, vkCmdSetAlphaToOneEnableEXT)(cb, VK_FALSE);
   vkCmdSetDepthTestEnable(cb, arg(c, "depth_test"));
   vkCmdSetDepthWriteEnable(cb, VK_TRUE);
   vkCmdSetDepthCompareOp(cb, VK_COMPARE_OP_LESS);
   vkCmdSetDepthBoundsTestEnable(cb, VK_FALSE);
   vkCmdSetStencilTestEnable(cb, VK_FALSE);
   PROC(c, vkCmdSetLogicOpEnableEXT)(cb, VK_FALSE);
   PROC(c, vkCmdSetColorBlendEnableEXT)(cb, 0, 1, &(VkBool32){ VK_FALSE });
   PROC(c, vkCmdSetColorWriteMaskEXT)(cb, 0, 1, &(VkColorComponentFlags){ ALL_COMPONENTS });
}

static void
bind_shaders(const struct call *c)
{
   const struct list ids = arg_list(c, "ids"), stages = arg_list(c, "stages");
   const bool graphics = arg(c, "point") == VK_PIPELINE_BIND_POINT_GRAPHICS;
   const VkShaderStageFlags all =
      graphics ? c->device->graphics_stages : VK_SHADER_STAGE_COMPUTE_BIT;

   for (VkShaderStageFlagBits stage = 1; stage <= VK_SHADER_STAGE_MESH_BIT_EXT; stage <<= 1) {
      VkShaderEXT shader = VK_NULL_HANDLE;
      for (uint32_t i = 0; i < ids.count; i++) {
         if (stages.at[i] == stage)
            shader = object_by_id(ids.at[i])->shader;
      }
      if (stage & all)
         PROC(c, vkCmdBindShadersEXT)(c->cb, 1, &stage, &shader);
   }
   if (graphics)
      set_graphics_state(c);
}

const struct verb pipeline_verbs[] = {
   { "layout", create_layout },
   { "module", create_module },
   { "compute_pipeline", create_compute_pipeline },
   { "graphics_pipeline", create_graphics_pipeline },
   { "cache", create_cache },
   { "shader", create_shader },
   { "shaders", create_shaders },
   { "link_shaders", link_shaders },
   { "save", save },
   { "bind_pipeline", bind_pipeline },
   { "bind_shaders", bind_shaders },
   { NULL, NULL },
};
