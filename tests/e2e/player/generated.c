/* SPDX-License-Identifier: MIT */

/* Device-generated commands. */

#include "player.h"

#define STAGES (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT)

struct sequence {
   uint32_t pipeline;
   VkDrawIndirectCommand draw;
};

/* Holds "pipeline" at index 0 and "other" at index 1. */
static VkIndirectExecutionSetEXT
create_execution_set(const struct call *c)
{
   const VkIndirectExecutionSetCreateInfoEXT info = {
      .sType = VK_STRUCTURE_TYPE_INDIRECT_EXECUTION_SET_CREATE_INFO_EXT,
      .info.pPipelineInfo =
         &(VkIndirectExecutionSetPipelineInfoEXT){
            .sType = VK_STRUCTURE_TYPE_INDIRECT_EXECUTION_SET_PIPELINE_INFO_EXT,
            .initialPipeline = arg_object(c, "pipeline")->pipeline,
            .maxPipelineCount = 2,
         },
   };
   struct object *o = new_private_object(c, VK_OBJECT_TYPE_INDIRECT_EXECUTION_SET_EXT);
   CHECK(PROC(c, vkCreateIndirectExecutionSetEXT)(c->dev, &info, NULL, &o->execution_set));

   const VkWriteIndirectExecutionSetPipelineEXT write = {
      .sType = VK_STRUCTURE_TYPE_WRITE_INDIRECT_EXECUTION_SET_PIPELINE_EXT,
      .index = 1,
      .pipeline = arg_object(c, "other")->pipeline,
   };
   PROC(c, vkUpdateIndirectExecutionSetPipelineEXT)(c->dev, o->execution_set, 1, &write);
   return o->execution_set;
}

static VkIndirectCommandsLayoutEXT
create_commands_layout(const struct call *c, bool binds)
{
   const VkIndirectCommandsLayoutTokenEXT tokens[] = {
      {
         .sType = VK_STRUCTURE_TYPE_INDIRECT_COMMANDS_LAYOUT_TOKEN_EXT,
         .type = VK_INDIRECT_COMMANDS_TOKEN_TYPE_EXECUTION_SET_EXT,
         .data.pExecutionSet = &(VkIndirectCommandsExecutionSetTokenEXT){ .shaderStages = STAGES },
      },
      {
         .sType = VK_STRUCTURE_TYPE_INDIRECT_COMMANDS_LAYOUT_TOKEN_EXT,
         .type = VK_INDIRECT_COMMANDS_TOKEN_TYPE_DRAW_EXT,
         .offset = offsetof(struct sequence, draw),
      },
   };
   const VkIndirectCommandsLayoutCreateInfoEXT info = {
      .sType = VK_STRUCTURE_TYPE_INDIRECT_COMMANDS_LAYOUT_CREATE_INFO_EXT,
      .shaderStages = STAGES,
      .indirectStride = sizeof(struct sequence),
      .tokenCount = 1 + binds,
      .pTokens = tokens + !binds,
   };
   struct object *o = new_private_object(c, VK_OBJECT_TYPE_INDIRECT_COMMANDS_LAYOUT_EXT);
   CHECK(PROC(c, vkCreateIndirectCommandsLayoutEXT)(c->dev, &info, NULL, &o->commands_layout));
   return o->commands_layout;
}

/* Draws a triangle with "pipeline", which is bound, or first binds an "other". */
static void
draw_generated(const struct call *c)
{
   const bool binds = arg(c, "other");
   const struct sequence sequence = { 1, { .vertexCount = 3, .instanceCount = 1 } };
   const VkGeneratedCommandsPipelineInfoEXT pipeline = {
      .sType = VK_STRUCTURE_TYPE_GENERATED_COMMANDS_PIPELINE_INFO_EXT,
      .pipeline = arg_object(c, "pipeline")->pipeline,
   };
   const VkGeneratedCommandsInfoEXT info = {
      .sType = VK_STRUCTURE_TYPE_GENERATED_COMMANDS_INFO_EXT,
      .pNext = binds ? NULL : &pipeline,
      .shaderStages = STAGES,
      .indirectExecutionSet = binds ? create_execution_set(c) : VK_NULL_HANDLE,
      .indirectCommandsLayout = create_commands_layout(c, binds),
      .indirectAddress = new_private_buffer(c, &sequence, sizeof(sequence))->address,
      .indirectAddressSize = sizeof(sequence),
      .preprocessAddress = arg_object(c, "scratch")->address,
      .preprocessSize = arg(c, "size"),
      .maxSequenceCount = 1,
   };
   PROC(c, vkCmdExecuteGeneratedCommandsEXT)(c->cb, VK_FALSE, &info);
}

const struct verb generated_verbs[] = {
   { "draw_generated", draw_generated },
   { NULL, NULL },
};
