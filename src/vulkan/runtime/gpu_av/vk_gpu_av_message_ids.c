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
   [GPU_AV_RULE_LINEAR_FILTER] = { "-magFilter-04553" },
   [GPU_AV_RULE_LINEAR_MIPMAP] = { "-mipmapMode-04770" },
   [GPU_AV_RULE_MINMAX_FILTER] = { "-magFilter-09598" },
   [GPU_AV_RULE_MINMAX_MIPMAP] = { "-mipmapMode-09599" },
   [GPU_AV_RULE_CUBIC_FILTER] = { "-None-02692" },
   [GPU_AV_RULE_NEEDS_NARROW] = { "-SampledType-04470" },
   [GPU_AV_RULE_NEEDS_WIDE] = { "-SampledType-04471" },
   [GPU_AV_RULE_READ_WITHOUT_FORMAT] = { "-OpTypeImage-07028" },
   [GPU_AV_RULE_WRITE_WITHOUT_FORMAT] = { "-OpTypeImage-07027" },
   [GPU_AV_RULE_TEXEL_COMPONENTS] = { "-OpImageWrite-08795" },
   [GPU_AV_RULE_HEAP_BOUNDS] = { "-None-11309" },
   [GPU_AV_RULE_HEAP_RESERVED] = { "-None-11309" },
   [GPU_AV_RULE_SAMPLER_HEAP_BOUNDS] = { "-None-11309" },
   [GPU_AV_RULE_SAMPLER_HEAP_RESERVED] = { "-None-11309" },
   [GPU_AV_RULE_HEAP_BUFFER_ALIGNMENT] = { "-None-11297" },
   [GPU_AV_RULE_HEAP_IMAGE_ALIGNMENT] = { "-None-11298" },
   [GPU_AV_RULE_HEAP_SAMPLER_ALIGNMENT] = { "-None-11299" },
   [GPU_AV_RULE_HEAP_UNWRITTEN] = { "-None-12472" },
   [GPU_AV_RULE_HEAP_DESTROYED] = { "-None-12472" },
   [GPU_AV_RULE_HEAP_TYPE] = { "-None-12472" },
   [GPU_AV_RULE_FEEDBACK] = { "-None-09000" },
   [GPU_AV_RULE_MISSING_PAYLOAD] = { "-MeshEXT-12380" },

   [GPU_AV_RULE_UNIFORM_BOUNDS] = { "-uniformBuffers-06935", "-None-08612" },
   [GPU_AV_RULE_STORAGE_BOUNDS] = { "-storageBuffers-06936", "-None-08613" },
   [GPU_AV_RULE_ADDRESS_BOUNDS] = { "RuntimeSpirv-PhysicalStorageBuffer64-11819" },
   [GPU_AV_RULE_ADDRESS_ALIGNMENT] = { "RuntimeSpirv-PhysicalStorageBuffer64-06315" },
   [GPU_AV_RULE_MATRIX_ALIGNMENT] = { "RuntimeSpirv-OpCooperativeMatrixLoadKHR-08986" },
   [GPU_AV_RULE_MATRIX_OFFSET] = { "RuntimeSpirv-OpCooperativeMatrixLoadKHR-08986" },
   [GPU_AV_RULE_MATRIX_STRIDE] = { "RuntimeSpirv-OpCooperativeMatrixLoadKHR-08986" },

   [GPU_AV_RULE_NONUNIFORM] = { "RuntimeSpirv-subgroupSize-10149" },

   [GPU_AV_RULE_NONUNIFORM_IN_DRAW] = { "RuntimeSpirv-subgroupSize-10149" },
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

   [GPU_AV_RULE_MESH_VERTEX_COUNT] = { "RuntimeSpirv-MeshEXT-07332" },
   [GPU_AV_RULE_MESH_PRIMITIVE_COUNT] = { "RuntimeSpirv-MeshEXT-07333" },
   [GPU_AV_RULE_MESH_PRIMITIVE_INDEX] = { "RuntimeSpirv-MeshEXT-12333" },
   [GPU_AV_RULE_MESH_POINT_INDEX] = { "PrimitivePointIndicesEXT-PrimitivePointIndicesEXT-07045" },
   [GPU_AV_RULE_MESH_LINE_INDEX] = { "PrimitiveLineIndicesEXT-PrimitiveLineIndicesEXT-07051" },
   [GPU_AV_RULE_MESH_TRIANGLE_INDEX] = { "PrimitiveTriangleIndicesEXT-PrimitiveTriangleIndicesEXT-"
                                         "07057" },
   [GPU_AV_RULE_MESH_POINT_VERTEX] = { "PrimitivePointIndicesEXT-PrimitivePointIndicesEXT-12335" },
   [GPU_AV_RULE_MESH_LINE_VERTEX] = { "PrimitiveLineIndicesEXT-PrimitiveLineIndicesEXT-12336" },
   [GPU_AV_RULE_MESH_TRIANGLE_VERTEX] = { "PrimitiveTriangleIndicesEXT-PrimitiveTriangleIndicesEXT-"
                                          "12337" },
   [GPU_AV_RULE_TASK_LAUNCH_X] = { "RuntimeSpirv-TaskEXT-07299" },
   [GPU_AV_RULE_TASK_LAUNCH_Y] = { "RuntimeSpirv-TaskEXT-07300" },
   [GPU_AV_RULE_TASK_LAUNCH_Z] = { "RuntimeSpirv-TaskEXT-07301" },
   [GPU_AV_RULE_TASK_LAUNCH_TOTAL] = { "RuntimeSpirv-TaskEXT-07302" },

   [GPU_AV_RULE_QUERY_UNBUILT] = { "RuntimeSpirv-OpRayQueryInitializeKHR-06352" },
   [GPU_AV_RULE_QUERY_INFINITE_ORIGIN] = { "RuntimeSpirv-OpRayQueryInitializeKHR-06348" },
   [GPU_AV_RULE_QUERY_INFINITE_DIRECTION] = { "RuntimeSpirv-OpRayQueryInitializeKHR-06348" },
   [GPU_AV_RULE_QUERY_NAN_ORIGIN] = { "RuntimeSpirv-OpRayQueryInitializeKHR-06351" },
   [GPU_AV_RULE_QUERY_NAN_DIRECTION] = { "RuntimeSpirv-OpRayQueryInitializeKHR-06351" },
   [GPU_AV_RULE_QUERY_NAN_RANGE] = { "RuntimeSpirv-OpRayQueryInitializeKHR-06351" },
   [GPU_AV_RULE_QUERY_NEGATIVE_RANGE] = { "RuntimeSpirv-OpRayQueryInitializeKHR-06349" },
   [GPU_AV_RULE_QUERY_REVERSED_RANGE] = { "RuntimeSpirv-OpRayQueryInitializeKHR-06350" },
   [GPU_AV_RULE_QUERY_SKIP_FLAGS] = { "RuntimeSpirv-OpRayQueryInitializeKHR-06889" },
   [GPU_AV_RULE_QUERY_FACING_FLAGS] = { "RuntimeSpirv-OpRayQueryInitializeKHR-06890" },
   [GPU_AV_RULE_QUERY_OPACITY_FLAGS] = { "RuntimeSpirv-OpRayQueryInitializeKHR-06891" },

   [GPU_AV_RULE_TRACE_UNBUILT] = { "RuntimeSpirv-OpTraceRayKHR-06359" },
   [GPU_AV_RULE_TRACE_INFINITE_ORIGIN] = { "RuntimeSpirv-OpTraceRayKHR-06355" },
   [GPU_AV_RULE_TRACE_INFINITE_DIRECTION] = { "RuntimeSpirv-OpTraceRayKHR-06355" },
   [GPU_AV_RULE_TRACE_NAN_ORIGIN] = { "RuntimeSpirv-OpTraceRayKHR-06358" },
   [GPU_AV_RULE_TRACE_NAN_DIRECTION] = { "RuntimeSpirv-OpTraceRayKHR-06358" },
   [GPU_AV_RULE_TRACE_NAN_RANGE] = { "RuntimeSpirv-OpTraceRayKHR-06358" },
   [GPU_AV_RULE_TRACE_NEGATIVE_RANGE] = { "RuntimeSpirv-OpTraceRayKHR-06356" },
   [GPU_AV_RULE_TRACE_REVERSED_RANGE] = { "RuntimeSpirv-OpTraceRayKHR-06357" },
   [GPU_AV_RULE_TRACE_SKIP_FLAGS] = { "RuntimeSpirv-OpTraceRayKHR-06552" },
   [GPU_AV_RULE_TRACE_FACING_FLAGS] = { "RuntimeSpirv-OpTraceRayKHR-06892" },
   [GPU_AV_RULE_TRACE_OPACITY_FLAGS] = { "RuntimeSpirv-OpTraceRayKHR-06893" },
   [GPU_AV_RULE_PIPELINE_SKIPS_BOXES] = { "RuntimeSpirv-OpTraceRayKHR-06553" },
   [GPU_AV_RULE_PIPELINE_SKIPS_TRIANGLES] = { "RuntimeSpirv-OpTraceRayKHR-06554" },
   [GPU_AV_RULE_HIT_KIND] = { "RuntimeSpirv-OpReportIntersectionKHR-06998" },

   [GPU_AV_RULE_BUILD_INDICES] = { "-pInfos-03806" },
   [GPU_AV_RULE_BUILD_VERTICES] = { "-pInfos-03804" },
   [GPU_AV_RULE_BUILD_TRANSFORM] = { "-pInfos-03808" },
   [GPU_AV_RULE_BUILD_BOXES] = { "-pInfos-03811" },
   [GPU_AV_RULE_BUILD_INSTANCES] = { "-pInfos-03813" },
   [GPU_AV_RULE_MAX_VERTEX] = { "VkAccelerationStructureBuildRangeInfoKHR-maxVertex-10774" },
   [GPU_AV_RULE_BOX_X] = { "VkAabbPositionsKHR-minX-03546" },
   [GPU_AV_RULE_BOX_Y] = { "VkAabbPositionsKHR-minY-03547" },
   [GPU_AV_RULE_BOX_Z] = { "VkAabbPositionsKHR-minZ-03548" },
   [GPU_AV_RULE_SINGULAR_GEOMETRY] = { "VkTransformMatrixKHR-matrix-03799" },
   [GPU_AV_RULE_SINGULAR_INSTANCE] = { "VkTransformMatrixKHR-matrix-03799" },
   [GPU_AV_RULE_INSTANCE_ALIGNMENT] = { "-pInfos-03717" },
   [GPU_AV_RULE_REFERENCE_ALIGNMENT] = { "-pInfos-12281" },
   [GPU_AV_RULE_REFERENCE_UNKNOWN] = { "-pInfos-12281" },
   [GPU_AV_RULE_REFERENCE_DESTROYED] = { "-pInfos-12281" },
   [GPU_AV_RULE_REFERENCE_UNBUILT] = { "-pInfos-12281" },
   [GPU_AV_RULE_REFERENCE_TOP_LEVEL] = { "-pInfos-12281" },
   [GPU_AV_RULE_REFERENCE_IN_SAME_CALL] = { "-dstAccelerationStructure-03706" },
   [GPU_AV_RULE_UPDATE_INDICES] = { "-pInfos-03768" },
   [GPU_AV_RULE_UPDATE_ACTIVATES] = { "-pInfos-03663" },
   [GPU_AV_RULE_UPDATE_DEACTIVATES] = { "-pInfos-03664" },

   [GPU_AV_RULE_COPY_SOURCE_ALIGNMENT] = { "VkCopyMemoryIndirectCommandKHR-srcAddress-10958" },
   [GPU_AV_RULE_COPY_TARGET_ALIGNMENT] = { "VkCopyMemoryIndirectCommandKHR-dstAddress-10959" },
   [GPU_AV_RULE_COPY_SIZE] = { "VkCopyMemoryIndirectCommandKHR-size-10960" },
   [GPU_AV_RULE_COPY_SOURCE] = { "VkCopyMemoryIndirectCommandKHR-srcAddress-12211" },
   [GPU_AV_RULE_COPY_TARGET] = { "VkCopyMemoryIndirectCommandKHR-dstAddress-12212" },
   [GPU_AV_RULE_IMAGE_COPY_ALIGNMENT] = { "VkCopyMemoryToImageIndirectCommandKHR-srcAddress-"
                                          "10963" },
   [GPU_AV_RULE_IMAGE_COPY_BLOCK] = { "VkCopyMemoryToImageIndirectCommandKHR-dstImage-12282" },
   [GPU_AV_RULE_IMAGE_COPY_ROW_LENGTH] = { "VkCopyMemoryToImageIndirectCommandKHR-bufferRowLength-"
                                           "10964" },
   [GPU_AV_RULE_IMAGE_COPY_IMAGE_HEIGHT] = { "VkCopyMemoryToImageIndirectCommandKHR-"
                                             "bufferImageHeight-10965" },
   [GPU_AV_RULE_IMAGE_COPY_SUBRESOURCE] = { "VkCopyMemoryToImageIndirectCommandKHR-"
                                            "imageSubresource-12284" },
   [GPU_AV_RULE_IMAGE_COPY_X] = { "VkCopyMemoryToImageIndirectCommandKHR-imageOffset-10970" },
   [GPU_AV_RULE_IMAGE_COPY_Y] = { "VkCopyMemoryToImageIndirectCommandKHR-imageOffset-10971" },
   [GPU_AV_RULE_IMAGE_COPY_SOURCE] = { "VkCopyMemoryToImageIndirectCommandKHR-srcAddress-10968" },
   [GPU_AV_RULE_COPY_DEPTH] = { "-pRegions-07931" },
};

static const char *
argument_structure(enum gpu_av_rule rule, const char *command)
{
   if (rule <= GPU_AV_RULE_INDIRECT_DISPATCH_Z)
      return "VkDispatchIndirectCommand";
   if (rule <= GPU_AV_RULE_INDIRECT_MESH_TOTAL)
      return "VkDrawMeshTasksIndirectCommandEXT";
   if (rule <= GPU_AV_RULE_INDIRECT_RAYS)
      return strstr(command, "IndirectKHR") ? "VkTraceRaysIndirectCommandKHR"
                                            : "VkTraceRaysIndirectCommand2KHR";

   return rule == GPU_AV_RULE_INDIRECT_INDEXED_INSTANCE || rule == GPU_AV_RULE_INDIRECT_INDICES ||
                strstr(command, "Indexed")
             ? "VkDrawIndexedIndirectCommand"
             : "VkDrawIndirectCommand";
}

const char *
vk_gpu_av_message_id(void *mem_ctx, enum gpu_av_rule rule, const struct vk_gpu_av_command *recorded)
{
   const struct vk_gpu_av_shaders *shaders = recorded->shaders;
   const bool shader_object =
      shaders && shaders->programs[0]->object.type == VK_OBJECT_TYPE_SHADER_EXT;
   const char *command = recorded->name;
   const char *id =
      shader_object && ids[rule].shader_object_id ? ids[rule].shader_object_id : ids[rule].id;

   if ((rule == GPU_AV_RULE_DESCRIPTOR_UNWRITTEN || rule == GPU_AV_RULE_DESCRIPTOR_DESTROYED) &&
       shaders && shaders->opaque_layout)
      id = "-None-08116";
   if (rule == GPU_AV_RULE_INDIRECT_COUNT && strstr(command, "Count2"))
      id = "-countAddressRange-13116";
   if (rule == GPU_AV_RULE_COPY_DEPTH && strstr(command, "Memory"))
      id = "-None-13022";
   if (rule == GPU_AV_RULE_INDIRECT_OVERRUN && strstr(command, "TraceRays"))
      id = "-indirectDeviceAddress-03636";
   if (ids[rule].of_arguments)
      command = argument_structure(rule, command);
   return id ? ralloc_asprintf(mem_ctx, "VUID-%s%s", id[0] == '-' ? command : "", id) : NULL;
}
