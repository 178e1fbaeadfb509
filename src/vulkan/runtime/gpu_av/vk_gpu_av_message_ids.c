/* SPDX-License-Identifier: MIT */

/* The VUID of each rule. */

#include "util/ralloc.h"
#include "vk_gpu_av_report.h"

/* What follows "VUID-".  One that starts with a dash follows the command's name. */
static const struct {
   const char *id;
   /* Where it differs for shader objects. */
   const char *shader_object_id;
   /* Whether it follows the name of an indirect command's structure instead. */
   bool of_arguments;
} ids[GPU_AV_RULE_COUNT] = {
   [GPU_AV_RULE_DESCRIPTOR_INDEX] = { "-None-10068" },
   [GPU_AV_RULE_DESCRIPTOR_UNWRITTEN] = { "-None-08114" },
   [GPU_AV_RULE_DESCRIPTOR_DESTROYED] = { "-None-08114" },
   [GPU_AV_RULE_VIEW_TYPE] = { "-viewType-07752" },
   [GPU_AV_RULE_NEEDS_ONE_SAMPLE] = { "RuntimeSpirv-samples-08725" },
   [GPU_AV_RULE_NEEDS_MULTISAMPLE] = { "RuntimeSpirv-samples-08726" },
   [GPU_AV_RULE_NUMERIC_FORMAT] = { "-format-07753" },
   [GPU_AV_RULE_IMAGE_ATOMICS] = { "-None-02691" },
   [GPU_AV_RULE_TEXEL_ATOMICS] = { "-None-07888" },
   [GPU_AV_RULE_DEPTH_COMPARE] = { "-None-06479" },
   [GPU_AV_RULE_UNNORMALIZED_VIEW] = { "-None-08609" },
   [GPU_AV_RULE_UNNORMALIZED_LOD] = { "-None-08610" },
   [GPU_AV_RULE_UNNORMALIZED_OFFSET] = { "-None-08611" },

   [GPU_AV_RULE_UNIFORM_BOUNDS] = { "-uniformBuffers-06935", "-None-08612" },
   [GPU_AV_RULE_STORAGE_BOUNDS] = { "-storageBuffers-06936", "-None-08613" },
   [GPU_AV_RULE_ADDRESS_BOUNDS] = { "RuntimeSpirv-PhysicalStorageBuffer64-11819" },
   [GPU_AV_RULE_ADDRESS_ALIGNMENT] = { "RuntimeSpirv-PhysicalStorageBuffer64-06315" },
   [GPU_AV_RULE_MATRIX_ALIGNMENT] = { "RuntimeSpirv-OpCooperativeMatrixLoadKHR-08986" },

   [GPU_AV_RULE_VERTEX_INDEX] = { "-None-02721" },
   [GPU_AV_RULE_INSTANCE_INDEX] = { "-None-02721" },

   [GPU_AV_RULE_INDIRECT_DISPATCH_X] = { "-x-00417", .of_arguments = true },
   [GPU_AV_RULE_INDIRECT_DISPATCH_Y] = { "-y-00418", .of_arguments = true },
   [GPU_AV_RULE_INDIRECT_DISPATCH_Z] = { "-z-00419", .of_arguments = true },
   [GPU_AV_RULE_INDIRECT_TASK_X] = { "-TaskEXT-07322", .of_arguments = true },
   [GPU_AV_RULE_INDIRECT_TASK_Y] = { "-TaskEXT-07323", .of_arguments = true },
   [GPU_AV_RULE_INDIRECT_TASK_Z] = { "-TaskEXT-07324", .of_arguments = true },
   [GPU_AV_RULE_INDIRECT_TASK_TOTAL] = { "-TaskEXT-07325", .of_arguments = true },
   [GPU_AV_RULE_INDIRECT_MESH_X] = { "-TaskEXT-07326", .of_arguments = true },
   [GPU_AV_RULE_INDIRECT_MESH_Y] = { "-TaskEXT-07327", .of_arguments = true },
   [GPU_AV_RULE_INDIRECT_MESH_Z] = { "-TaskEXT-07328", .of_arguments = true },
   [GPU_AV_RULE_INDIRECT_MESH_TOTAL] = { "-TaskEXT-07329", .of_arguments = true },
   [GPU_AV_RULE_INDIRECT_WIDTH] = { "-width-03638", .of_arguments = true },
   [GPU_AV_RULE_INDIRECT_HEIGHT] = { "-height-03639", .of_arguments = true },
   [GPU_AV_RULE_INDIRECT_DEPTH] = { "-depth-03640", .of_arguments = true },
   [GPU_AV_RULE_INDIRECT_RAYS] = { "-width-03641", .of_arguments = true },
   [GPU_AV_RULE_INDIRECT_INSTANCE] = { "-firstInstance-00501", .of_arguments = true },
   [GPU_AV_RULE_INDIRECT_INDEXED_INSTANCE] = { "-firstInstance-00554", .of_arguments = true },
   [GPU_AV_RULE_INDIRECT_DIVISOR] = { "-pNext-09461", .of_arguments = true },
   [GPU_AV_RULE_INDIRECT_DYNAMIC_DIVISOR] = { "-None-09462", .of_arguments = true },
   [GPU_AV_RULE_INDIRECT_INDICES] = { "-robustBufferAccess2-08798", .of_arguments = true },
   [GPU_AV_RULE_INDIRECT_COUNT] = { "-countBuffer-02717" },
};

static const char *
argument_structure(const char *command)
{
   return strstr(command, "Dispatch")             ? "VkDispatchIndirectCommand"
          : strstr(command, "TraceRaysIndirect2") ? "VkTraceRaysIndirectCommand2KHR"
          : strstr(command, "TraceRays")          ? "VkTraceRaysIndirectCommandKHR"
          : strstr(command, "MeshTasks")          ? "VkDrawMeshTasksIndirectCommandEXT"
          : strstr(command, "Indexed")            ? "VkDrawIndexedIndirectCommand"
                                                  : "VkDrawIndirectCommand";
}

const char *
vk_gpu_av_message_id(void *mem_ctx, enum gpu_av_rule rule, const char *command, bool shader_object)
{
   const char *id =
      shader_object && ids[rule].shader_object_id ? ids[rule].shader_object_id : ids[rule].id;
   if (ids[rule].of_arguments)
      command = argument_structure(command);
   return id ? ralloc_asprintf(mem_ctx, "VUID-%s%s", id[0] == '-' ? command : "", id) : NULL;
}
