/* SPDX-License-Identifier: MIT */

/* Device-generated commands.  A sequence is an index into the execution set, which is ignored
 * without one, and then the arguments of a draw or a dispatch.
 */

#include "player.h"

#define GRAPHICS_STAGES (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT)
#define SEQUENCE_SIZE   (sizeof(uint32_t) + sizeof(VkDrawIndirectCommand))

static void
create_execution_set(const struct call *c)
{
   const VkIndirectExecutionSetCreateInfoEXT info = {
      .sType = VK_STRUCTURE_TYPE_INDIRECT_EXECUTION_SET_CREATE_INFO_EXT,
      .info.pPipelineInfo =
         &(VkIndirectExecutionSetPipelineInfoEXT){
            .sType = VK_STRUCTURE_TYPE_INDIRECT_EXECUTION_SET_PIPELINE_INFO_EXT,
            .initialPipeline = arg_object(c, "pipeline")->pipeline,
            .maxPipelineCount = arg(c, "count"),
         },
   };
   struct object *o = new_object(c, VK_OBJECT_TYPE_INDIRECT_EXECUTION_SET_EXT);
   CHECK(PROC(c, vkCreateIndirectExecutionSetEXT)(c->dev, &info, NULL, &o->execution_set));
}

static void
write_execution_set(const struct call *c)
{
   const VkWriteIndirectExecutionSetPipelineEXT write = {
      .sType = VK_STRUCTURE_TYPE_WRITE_INDIRECT_EXECUTION_SET_PIPELINE_EXT,
      .index = arg(c, "index"),
      .pipeline = arg_object(c, "pipeline")->pipeline,
   };
   PROC(c, vkUpdateIndirectExecutionSetPipelineEXT)(c->dev, arg_object(c, "set")->execution_set, 1,
                                                    &write);
}

static VkIndirectCommandsLayoutEXT
create_commands_layout(const struct call *c, VkShaderStageFlags stages, bool binds)
{
   const VkIndirectCommandsLayoutTokenEXT tokens[] = {
      {
         .sType = VK_STRUCTURE_TYPE_INDIRECT_COMMANDS_LAYOUT_TOKEN_EXT,
         .type = VK_INDIRECT_COMMANDS_TOKEN_TYPE_EXECUTION_SET_EXT,
         .data.pExecutionSet = &(VkIndirectCommandsExecutionSetTokenEXT){ .shaderStages = stages },
      },
      {
         .sType = VK_STRUCTURE_TYPE_INDIRECT_COMMANDS_LAYOUT_TOKEN_EXT,
         .type = stages == GRAPHICS_STAGES ? VK_INDIRECT_COMMANDS_TOKEN_TYPE_DRAW_EXT
                                           : VK_INDIRECT_COMMANDS_TOKEN_TYPE_DISPATCH_EXT,
         .offset = sizeof(uint32_t),
      },
   };
   const VkIndirectCommandsLayoutCreateInfoEXT info = {
      .sType = VK_STRUCTURE_TYPE_INDIRECT_COMMANDS_LAYOUT_CREATE_INFO_EXT,
      .shaderStages = stages,
      .indirectStride = SEQUENCE_SIZE,
      .tokenCount = 1 + binds,
      .pTokens = tokens + !binds,
   };
   struct object *o = new_private_object(c, VK_OBJECT_TYPE_INDIRECT_COMMANDS_LAYOUT_EXT);
   CHECK(PROC(c, vkCreateIndirectCommandsLayoutEXT)(c->dev, &info, NULL, &o->commands_layout));
   return o->commands_layout;
}

/* Runs the sequences in "buffer", with "pipeline" bound. */
static void
generate(const struct call *c)
{
   VkIndirectExecutionSetEXT set = arg_object(c, "set")->execution_set;
   const VkShaderStageFlags stages =
      arg(c, "draws") ? GRAPHICS_STAGES : VK_SHADER_STAGE_COMPUTE_BIT;
   const VkGeneratedCommandsPipelineInfoEXT pipeline = {
      .sType = VK_STRUCTURE_TYPE_GENERATED_COMMANDS_PIPELINE_INFO_EXT,
      .pipeline = arg_object(c, "pipeline")->pipeline,
   };
   const VkGeneratedCommandsInfoEXT info = {
      .sType = VK_STRUCTURE_TYPE_GENERATED_COMMANDS_INFO_EXT,
      .pNext = set ? NULL : &pipeline,
      .shaderStages = stages,
      .indirectExecutionSet = set,
      .indirectCommandsLayout = create_commands_layout(c, stages, set),
      .indirectAddress = arg_object(c, "buffer")->address,
      .indirectAddressSize = arg(c, "sequences") * SEQUENCE_SIZE,
      .preprocessAddress = arg_object(c, "scratch")->address,
      .preprocessSize = arg(c, "size"),
      .maxSequenceCount = arg(c, "sequences"),
      .sequenceCountAddress = arg_object(c, "count")->address,
   };
   PROC(c, vkCmdExecuteGeneratedCommandsEXT)(c->cb, VK_FALSE, &info);
}

const struct verb generated_verbs[] = {
   { "execution_set", create_execution_set },
   { "write_execution_set", write_execution_set },
   { "generate", generate },
   { NULL, NULL },
};
