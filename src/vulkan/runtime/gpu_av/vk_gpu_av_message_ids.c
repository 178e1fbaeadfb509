/* SPDX-License-Identifier: MIT */

/* The VUID of each rule. */

#include "util/ralloc.h"
#include "vk_gpu_av_report.h"

/* What follows "VUID-".  One that starts with a dash follows the command's name. */
static const struct {
   const char *id;
   /* Where it differs for shader objects. */
   const char *shader_object_id;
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
};

const char *
vk_gpu_av_message_id(void *mem_ctx, enum gpu_av_rule rule, const char *command, bool shader_object)
{
   const char *id =
      shader_object && ids[rule].shader_object_id ? ids[rule].shader_object_id : ids[rule].id;
   return id ? ralloc_asprintf(mem_ctx, "VUID-%s%s", id[0] == '-' ? command : "", id) : NULL;
}
