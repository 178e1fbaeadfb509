/* SPDX-License-Identifier: MIT */

/* The instance, its messenger, and devices with their features. */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "player.h"

static VkInstance instance;
static VkDebugUtilsMessengerEXT messenger;
static struct device devices[4];

#define INSTANCE_PROC(name) ((PFN_##name)vkGetInstanceProcAddr(instance, #name))

struct features {
   VkPhysicalDeviceFeatures2 v10;
   VkPhysicalDeviceVulkan11Features v11;
   VkPhysicalDeviceVulkan12Features v12;
   VkPhysicalDeviceVulkan13Features v13;
};

/* The core features that a test can name.  All but robustness are on by default. */
static const struct {
   const char *name;
   size_t offset;
} core_features[] = {
#define CORE(structure, type, name)                                                                \
   { #name, offsetof(struct features, structure) + offsetof(type, name) }
   CORE(v10.features, VkPhysicalDeviceFeatures, drawIndirectFirstInstance),
   CORE(v10.features, VkPhysicalDeviceFeatures, geometryShader),
   CORE(v10.features, VkPhysicalDeviceFeatures, inheritedQueries),
   CORE(v10.features, VkPhysicalDeviceFeatures, robustBufferAccess),
   CORE(v10.features, VkPhysicalDeviceFeatures, shaderFloat64),
   CORE(v10.features, VkPhysicalDeviceFeatures, sparseBinding),
   CORE(v10.features, VkPhysicalDeviceFeatures, sparseResidencyBuffer),
   CORE(v10.features, VkPhysicalDeviceFeatures, tessellationShader),
   CORE(v11, VkPhysicalDeviceVulkan11Features, storageBuffer16BitAccess),
   CORE(v12, VkPhysicalDeviceVulkan12Features, hostQueryReset),
   CORE(v12, VkPhysicalDeviceVulkan12Features, shaderBufferInt64Atomics),
   CORE(v12, VkPhysicalDeviceVulkan12Features, storageBuffer8BitAccess),
   CORE(v13, VkPhysicalDeviceVulkan13Features, robustImageAccess),
#undef CORE
};

/* The extension features that a test can name.  All are off by default. */
static const struct extension_feature {
   const char *name, *extension;
   /* 0 for an extension that has no feature structure. */
   VkStructureType type;
   size_t offset;
} extension_features[] = {
#define FEATURE(name, extension, type, structure)                                                  \
   { #name, "VK_" #extension, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type,                            \
     offsetof(VkPhysicalDevice##structure, name) }
   FEATURE(accelerationStructure, KHR_acceleration_structure, ACCELERATION_STRUCTURE_FEATURES_KHR,
           AccelerationStructureFeaturesKHR),
   FEATURE(cooperativeMatrix, KHR_cooperative_matrix, COOPERATIVE_MATRIX_FEATURES_KHR,
           CooperativeMatrixFeaturesKHR),
   FEATURE(conditionalRendering, EXT_conditional_rendering, CONDITIONAL_RENDERING_FEATURES_EXT,
           ConditionalRenderingFeaturesEXT),
   FEATURE(descriptorBuffer, EXT_descriptor_buffer, DESCRIPTOR_BUFFER_FEATURES_EXT,
           DescriptorBufferFeaturesEXT),
   FEATURE(deviceGeneratedCommands, EXT_device_generated_commands,
           DEVICE_GENERATED_COMMANDS_FEATURES_EXT, DeviceGeneratedCommandsFeaturesEXT),
   FEATURE(internallySynchronizedQueues, KHR_internally_synchronized_queues,
           INTERNALLY_SYNCHRONIZED_QUEUES_FEATURES_KHR, InternallySynchronizedQueuesFeaturesKHR),
   FEATURE(frameBoundary, EXT_frame_boundary, FRAME_BOUNDARY_FEATURES_EXT,
           FrameBoundaryFeaturesEXT),
   FEATURE(graphicsPipelineLibrary, EXT_graphics_pipeline_library,
           GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT, GraphicsPipelineLibraryFeaturesEXT),
   FEATURE(maintenance5, KHR_maintenance5, MAINTENANCE_5_FEATURES_KHR, Maintenance5FeaturesKHR),
   FEATURE(maintenance6, KHR_maintenance6, MAINTENANCE_6_FEATURES_KHR, Maintenance6FeaturesKHR),
   FEATURE(meshShader, EXT_mesh_shader, MESH_SHADER_FEATURES_EXT, MeshShaderFeaturesEXT),
   FEATURE(taskShader, EXT_mesh_shader, MESH_SHADER_FEATURES_EXT, MeshShaderFeaturesEXT),
   FEATURE(mutableDescriptorType, EXT_mutable_descriptor_type, MUTABLE_DESCRIPTOR_TYPE_FEATURES_EXT,
           MutableDescriptorTypeFeaturesEXT),
   FEATURE(nullDescriptor, EXT_robustness2, ROBUSTNESS_2_FEATURES_EXT, Robustness2FeaturesEXT),
   FEATURE(robustBufferAccess2, EXT_robustness2, ROBUSTNESS_2_FEATURES_EXT, Robustness2FeaturesEXT),
   FEATURE(pipelineRobustness, EXT_pipeline_robustness, PIPELINE_ROBUSTNESS_FEATURES_EXT,
           PipelineRobustnessFeaturesEXT),
   FEATURE(rayQuery, KHR_ray_query, RAY_QUERY_FEATURES_KHR, RayQueryFeaturesKHR),
   FEATURE(rayTraversalPrimitiveCulling, KHR_ray_tracing_pipeline,
           RAY_TRACING_PIPELINE_FEATURES_KHR, RayTracingPipelineFeaturesKHR),
   FEATURE(rayTracingPipeline, KHR_ray_tracing_pipeline, RAY_TRACING_PIPELINE_FEATURES_KHR,
           RayTracingPipelineFeaturesKHR),
   FEATURE(rayTracingPipelineTraceRaysIndirect, KHR_ray_tracing_pipeline,
           RAY_TRACING_PIPELINE_FEATURES_KHR, RayTracingPipelineFeaturesKHR),
   FEATURE(rayTracingPipelineTraceRaysIndirect2, KHR_ray_tracing_maintenance1,
           RAY_TRACING_MAINTENANCE_1_FEATURES_KHR, RayTracingMaintenance1FeaturesKHR),
   FEATURE(pipelineBinaries, KHR_pipeline_binary, PIPELINE_BINARY_FEATURES_KHR,
           PipelineBinaryFeaturesKHR),
   FEATURE(shaderModuleIdentifier, EXT_shader_module_identifier,
           SHADER_MODULE_IDENTIFIER_FEATURES_EXT, ShaderModuleIdentifierFeaturesEXT),
   FEATURE(shaderObject, EXT_shader_object, SHADER_OBJECT_FEATURES_EXT, ShaderObjectFeaturesEXT),
   FEATURE(vertexAttributeInstanceRateDivisor, EXT_vertex_attribute_divisor,
           VERTEX_ATTRIBUTE_DIVISOR_FEATURES_EXT, VertexAttributeDivisorFeaturesEXT),
   FEATURE(workgroupMemoryExplicitLayout, KHR_workgroup_memory_explicit_layout,
           WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR, WorkgroupMemoryExplicitLayoutFeaturesKHR),
   FEATURE(descriptorHeap, EXT_descriptor_heap, DESCRIPTOR_HEAP_FEATURES_EXT,
           DescriptorHeapFeaturesEXT),
   FEATURE(deviceAddressCommands, KHR_device_address_commands, DEVICE_ADDRESS_COMMANDS_FEATURES_KHR,
           DeviceAddressCommandsFeaturesKHR),
   FEATURE(indirectMemoryCopy, KHR_copy_memory_indirect, COPY_MEMORY_INDIRECT_FEATURES_KHR,
           CopyMemoryIndirectFeaturesKHR),
   FEATURE(indirectMemoryToImageCopy, KHR_copy_memory_indirect, COPY_MEMORY_INDIRECT_FEATURES_KHR,
           CopyMemoryIndirectFeaturesKHR),
   FEATURE(transformFeedback, EXT_transform_feedback, TRANSFORM_FEEDBACK_FEATURES_EXT,
           TransformFeedbackFeaturesEXT),
#undef FEATURE
   { "depthRangeUnrestricted", "VK_EXT_depth_range_unrestricted", 0, 0 },
   { "deferredHostOperations", "VK_KHR_deferred_host_operations", 0, 0 },
   { "pipelineLibrary", "VK_KHR_pipeline_library", 0, 0 },
   { "pushDescriptor", "VK_KHR_push_descriptor", 0, 0 },
   { "swapchain", "VK_KHR_swapchain", 0, 0 },
   { "divisorKHR", "VK_KHR_vertex_attribute_divisor",
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_ATTRIBUTE_DIVISOR_FEATURES_KHR,
     offsetof(VkPhysicalDeviceVertexAttributeDivisorFeaturesKHR,
              vertexAttributeInstanceRateDivisor) },
};

/* Has room for any extension's feature structure. */
struct any_features {
   VkStructureType sType;
   void *pNext;
   VkBool32 members[16];
};

struct device_request {
   struct features features;
   uint32_t extension_count;
   const char *extensions[ARRAY_SIZE(extension_features)];
   struct any_features structures[ARRAY_SIZE(extension_features)];
};

struct device *
device_by_id(uint64_t id)
{
   if (id >= ARRAY_SIZE(devices))
      fail("too many devices");
   return &devices[id];
}

PFN_vkVoidFunction
device_proc(const struct call *c, const char *name)
{
   PFN_vkVoidFunction function = vkGetDeviceProcAddr(c->dev, name);
   if (!function)
      fail("%s needs %s: name its feature", c->verb, name);
   return function;
}

void
get_properties(const struct call *c, void *properties)
{
   VkPhysicalDeviceProperties2 head = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
      .pNext = properties,
   };
   vkGetPhysicalDeviceProperties2(c->device->physical, &head);
}

void
lock_queue(const struct call *c)
{
   if (!c->device->queue_locks_itself)
      pthread_mutex_lock(&c->device->queue_lock);
}

void
unlock_queue(const struct call *c)
{
   if (!c->device->queue_locks_itself)
      pthread_mutex_unlock(&c->device->queue_lock);
}

static void
write_field(FILE *file, const char *key, const char *text)
{
   fprintf(file, " %s=", key);
   for (const char *p = text ? text : ""; *p; p++)
      fprintf(file, "%%%02x", (uint8_t)*p);
}

/* Appends a line to the file "messages", in the form of a call. */
static VKAPI_ATTR VkBool32 VKAPI_CALL
on_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT types,
           const VkDebugUtilsMessengerCallbackDataEXT *data, void *user)
{
   static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

   if (data->pMessageIdName && !strcmp(data->pMessageIdName, "Loader Message"))
      return VK_FALSE;

   pthread_mutex_lock(&lock);
   FILE *file = fopen("messages", "a");
   if (!file)
      fail("cannot open the file of messages");

   fputs(severity == VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT     ? "error"
         : severity == VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT ? "warning"
                                                                       : "info",
         file);
   write_field(file, "id", data->pMessageIdName);
   write_field(file, "text", data->pMessage);
   write_field(file, "thread", is_player_thread ? "player" : "driver");
   for (uint32_t i = 0; i < data->objectCount; i++)
      write_field(file, "objects", data->pObjects[i].pObjectName);
   for (uint32_t i = 0; i < data->cmdBufLabelCount; i++)
      write_field(file, "labels", data->pCmdBufLabels[i].pLabelName);
   fputc('\n', file);
   fclose(file);
   pthread_mutex_unlock(&lock);

   run_messenger_block();
   return VK_FALSE;
}

static void
create_instance(const struct call *c)
{
   const VkInstanceCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
      .pApplicationInfo =
         &(VkApplicationInfo){
            .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
            .apiVersion = arg(c, "bare") ? VK_API_VERSION_1_0 : VK_API_VERSION_1_3,
         },
      .enabledExtensionCount = arg(c, "presents") ? 3 : 1,
      .ppEnabledExtensionNames =
         (const char *[]){ VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_KHR_SURFACE_EXTENSION_NAME,
                           VK_EXT_HEADLESS_SURFACE_EXTENSION_NAME },
   };
   CHECK(vkCreateInstance(&info, NULL, &instance));

   const VkDebugUtilsMessengerCreateInfoEXT messenger_info = {
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = arg(c, "severities"),
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT |
                     VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback = on_message,
   };
   if (messenger_info.messageSeverity)
      CHECK(INSTANCE_PROC(vkCreateDebugUtilsMessengerEXT)(instance, &messenger_info, NULL,
                                                          &messenger));
}

static void
destroy_instance(const struct call *c)
{
   if (messenger)
      INSTANCE_PROC(vkDestroyDebugUtilsMessengerEXT)(instance, messenger, NULL);
   vkDestroyInstance(instance, NULL);
}

static bool
has_extension(VkPhysicalDevice physical, const char *name)
{
   static VkExtensionProperties properties[1024];
   uint32_t count = ARRAY_SIZE(properties);
   CHECK(vkEnumerateDeviceExtensionProperties(physical, NULL, &count, properties));

   for (uint32_t i = 0; i < count; i++) {
      if (!strcmp(properties[i].extensionName, name))
         return true;
   }
   return false;
}

static void
get_core_features(VkPhysicalDevice physical, struct features *f)
{
   *f = (struct features){
      .v10 = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &f->v11 },
      .v11 = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = &f->v12 },
      .v12 = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = &f->v13 },
      .v13 = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES },
   };
   vkGetPhysicalDeviceFeatures2(physical, &f->v10);
}

static VkBool32 *
member(void *structure, size_t offset)
{
   return (VkBool32 *)((char *)structure + offset);
}

static bool
names(const struct call *c, const char *key, const char *name)
{
   char word[64];
   snprintf(word, sizeof(word), "+%s+", name);
   return strstr(arg_string(c, key), word);
}

static bool
enable_extension_feature(VkPhysicalDevice physical, struct device_request *request,
                         const struct extension_feature *feature)
{
   if (!has_extension(physical, feature->extension))
      return false;

   uint32_t i = 0;
   while (i < request->extension_count && strcmp(request->extensions[i], feature->extension) != 0)
      i++;
   if (i == request->extension_count)
      request->extensions[request->extension_count++] = feature->extension;
   if (!feature->type)
      return true;

   struct any_features *enabled = &request->structures[i];
   if (!enabled->sType) {
      *enabled =
         (struct any_features){ .sType = feature->type, .pNext = request->features.v10.pNext };
      request->features.v10.pNext = enabled;
   }

   struct any_features supported = { .sType = feature->type };
   VkPhysicalDeviceFeatures2 head = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
      .pNext = &supported,
   };
   vkGetPhysicalDeviceFeatures2(physical, &head);
   *member(enabled, feature->offset) = VK_TRUE;
   return *member(&supported, feature->offset);
}

/* "with" and "without" are lists such as "+meshShader+taskShader+".  Returns
 * the name of a feature that the device lacks, or NULL.
 */
static const char *
choose_features(const struct call *c, struct device_request *request)
{
   struct features *f = &request->features;
   get_core_features(c->device->physical, f);
   f->v10.features.robustBufferAccess &= names(c, "with", "robustBufferAccess");
   f->v13.robustImageAccess &= names(c, "with", "robustImageAccess");

   uint32_t known = 0;
   for (unsigned i = 0; i < ARRAY_SIZE(core_features); i++) {
      VkBool32 *enabled = member(f, core_features[i].offset);
      bool wanted = names(c, "with", core_features[i].name);
      bool refused = names(c, "without", core_features[i].name);
      if (wanted && !*enabled)
         return core_features[i].name;
      *enabled &= !refused;
      known += wanted + refused;
   }
   for (unsigned i = 0; i < ARRAY_SIZE(extension_features); i++) {
      if (!names(c, "with", extension_features[i].name))
         continue;
      if (!enable_extension_feature(c->device->physical, request, &extension_features[i]))
         return extension_features[i].name;
      known++;
   }
   if (known != arg(c, "names"))
      fail("unknown feature in %s or %s", arg_string(c, "with"), arg_string(c, "without"));
   return NULL;
}

/* The first family that can draw, or that can only dispatch. */
static uint32_t
find_family(VkPhysicalDevice physical, bool compute_only)
{
   const VkQueueFlags both = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
   VkQueueFamilyProperties families[16];
   uint32_t count = ARRAY_SIZE(families);
   vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);

   for (uint32_t i = 0; i < count; i++) {
      if ((families[i].queueFlags & both) == (compute_only ? VK_QUEUE_COMPUTE_BIT : both))
         return i;
   }
   fail("the device has no such queue");
}

_Thread_local bool out_of_memory;

/* Mesa asks for no more alignment than malloc() gives. */
static VKAPI_ATTR void *VKAPI_CALL
host_reallocate(void *user, void *old, size_t size, size_t alignment, VkSystemAllocationScope scope)
{
   return out_of_memory ? NULL : realloc(old, size);
}

static VKAPI_ATTR void *VKAPI_CALL
host_allocate(void *user, size_t size, size_t alignment, VkSystemAllocationScope scope)
{
   return host_reallocate(user, NULL, size, alignment, scope);
}

static VKAPI_ATTR void VKAPI_CALL
host_free(void *user, void *memory)
{
   free(memory);
}

static const VkAllocationCallbacks allocator = {
   .pfnAllocation = host_allocate,
   .pfnReallocation = host_reallocate,
   .pfnFree = host_free,
};

/* Replies with the name of a missing feature, or with nothing. */
static void
create_device(const struct call *c)
{
   struct device *device = c->device;
   if (vkEnumeratePhysicalDevices(instance, &(uint32_t){ 1 }, &device->physical) < 0 ||
       !device->physical)
      fail("there is no Vulkan device");

   struct device_request request = { 0 };
   const char *missing = arg(c, "bare") ? NULL : choose_features(c, &request);
   if (missing) {
      reply("%s\n", missing);
      return;
   }

   device->instance = instance;
   device->family = find_family(device->physical, arg(c, "compute_queue"));
   device->queue_locks_itself = names(c, "with", "internallySynchronizedQueues");
   const VkDeviceQueueInfo2 queue = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_INFO_2,
      .flags =
         device->queue_locks_itself ? VK_DEVICE_QUEUE_CREATE_INTERNALLY_SYNCHRONIZED_BIT_KHR : 0,
      .queueFamilyIndex = device->family,
   };
   const VkDeviceCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = arg(c, "bare") ? NULL : &request.features.v10,
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos =
         &(VkDeviceQueueCreateInfo){
            .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
            .flags = queue.flags,
            .queueFamilyIndex = device->family,
            .queueCount = 1,
            .pQueuePriorities = &(float){ 1 },
         },
      .enabledExtensionCount = request.extension_count,
      .ppEnabledExtensionNames = request.extensions,
   };
   CHECK(vkCreateDevice(device->physical, &info, &allocator, &device->handle));
   if (queue.flags)
      vkGetDeviceQueue2(device->handle, &queue, &device->queue);
   else
      vkGetDeviceQueue(device->handle, device->family, 0, &device->queue);
   pthread_mutex_init(&device->queue_lock, NULL);

   /* Every usage of Vulkan 1.0, of which indirect is the last. */
   device->buffer_usage = (VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT << 1) - 1;
   if (request.features.v12.bufferDeviceAddress)
      device->buffer_usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
   if (names(c, "with", "accelerationStructure")) {
      device->buffer_usage |= VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR |
                              VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR;
   }
   if (names(c, "with", "conditionalRendering"))
      device->buffer_usage |= VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT;
   if (names(c, "with", "rayTracingPipeline"))
      device->buffer_usage |= VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR;

   device->graphics_stages = VK_SHADER_STAGE_ALL_GRAPHICS;
   if (names(c, "with", "meshShader"))
      device->graphics_stages |= VK_SHADER_STAGE_TASK_BIT_EXT | VK_SHADER_STAGE_MESH_BIT_EXT;
   reply("\n");
}

static void
destroy_device(const struct call *c)
{
   CHECK(vkDeviceWaitIdle(c->dev));
   destroy_objects(c);
   destroy_swapchain(c);
   vkDestroyDevice(c->dev, &allocator);
}

/* The side of a square accumulator of 32-bit floats, or 0. */
static uint32_t
cooperative_matrix_side(VkPhysicalDevice physical)
{
   if (!has_extension(physical, VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME))
      return 0;

   VkCooperativeMatrixPropertiesKHR shapes[128];
   uint32_t count = ARRAY_SIZE(shapes);
   for (uint32_t i = 0; i < count; i++)
      shapes[i] = (VkCooperativeMatrixPropertiesKHR){
         .sType = VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR
      };
   CHECK(
      INSTANCE_PROC(vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR)(physical, &count, shapes));

   for (uint32_t i = 0; i < count; i++) {
      if (shapes[i].CType == VK_COMPONENT_TYPE_FLOAT32_KHR && shapes[i].MSize == shapes[i].NSize)
         return shapes[i].MSize;
   }
   return 0;
}

static void
reply_limits(const struct call *c)
{
   VkPhysicalDeviceProperties core;
   vkGetPhysicalDeviceProperties(c->device->physical, &core);

   VkPhysicalDeviceSubgroupProperties subgroup = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES,
   };
   VkPhysicalDeviceMeshShaderPropertiesEXT mesh = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_PROPERTIES_EXT,
   };
   VkPhysicalDeviceRayTracingPipelinePropertiesKHR rays = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_PROPERTIES_KHR,
   };
   get_properties(c, &subgroup);
   if (has_extension(c->device->physical, VK_EXT_MESH_SHADER_EXTENSION_NAME))
      get_properties(c, &mesh);
   if (has_extension(c->device->physical, VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME))
      get_properties(c, &rays);

   VkPhysicalDeviceVertexAttributeDivisorPropertiesKHR divisors = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_ATTRIBUTE_DIVISOR_PROPERTIES_KHR,
   };
   get_properties(c, &divisors);

   VkPhysicalDeviceDeviceGeneratedCommandsPropertiesEXT generated = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DEVICE_GENERATED_COMMANDS_PROPERTIES_EXT,
   };
   get_properties(c, &generated);

   VkPhysicalDeviceRobustness2PropertiesEXT robustness = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_PROPERTIES_EXT,
   };
   get_properties(c, &robustness);

#define LIMIT(structure, name) reply("%s=%" PRIu32 " ", #name, (structure).name)
   LIMIT(core.limits, maxBoundDescriptorSets);
   LIMIT(core.limits, maxComputeWorkGroupCount[0]);
   LIMIT(core.limits, maxComputeWorkGroupCount[1]);
   LIMIT(core.limits, maxComputeWorkGroupCount[2]);
   LIMIT(subgroup, subgroupSize);
   LIMIT(mesh, maxMeshWorkGroupCount[0]);
   LIMIT(mesh, maxMeshWorkGroupCount[1]);
   LIMIT(mesh, maxMeshWorkGroupCount[2]);
   LIMIT(mesh, maxMeshWorkGroupTotalCount);
   LIMIT(mesh, maxTaskWorkGroupCount[1]);
   LIMIT(core.limits, maxComputeWorkGroupSize[0]);
   LIMIT(core.limits, maxComputeWorkGroupSize[1]);
   LIMIT(core.limits, maxComputeWorkGroupSize[2]);
   LIMIT(mesh, maxTaskWorkGroupCount[0]);
   LIMIT(mesh, maxTaskWorkGroupCount[2]);
   LIMIT(mesh, maxTaskWorkGroupTotalCount);
   LIMIT(divisors, supportsNonZeroFirstInstance);
   LIMIT(rays, maxRayDispatchInvocationCount);
   LIMIT(generated, supportedIndirectCommandsShaderStagesPipelineBinding);
#undef LIMIT
   reply("robustStorageBufferAccessSizeAlignment=%" PRIu64 " ",
         robustness.robustStorageBufferAccessSizeAlignment);
   reply("isCpu=%d ", core.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU);
   reply("cooperativeMatrixSide=%" PRIu32 "\n", cooperative_matrix_side(c->device->physical));
}

/* Replies with the bytes of the core limits and features. */
static void
reply_capabilities(const struct call *c)
{
   /* The older query copies a whole structure, with whatever its padding holds. */
   static VkPhysicalDeviceProperties2 properties;
   properties.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2;
   vkGetPhysicalDeviceProperties2(c->device->physical, &properties);
   reply_hex(&properties.properties.limits, sizeof(properties.properties.limits));

   struct features f;
   get_core_features(c->device->physical, &f);
   reply_hex(&f.v10.features, sizeof(f.v10.features));
#define MEMBERS(s, first, last) reply_hex(&(s).first, (char *)(&(s).last + 1) - (char *)&(s).first)
   MEMBERS(f.v11, storageBuffer16BitAccess, shaderDrawParameters);
   MEMBERS(f.v12, samplerMirrorClampToEdge, subgroupBroadcastDynamicId);
   MEMBERS(f.v13, robustImageAccess, maintenance4);
#undef MEMBERS
   reply("\n");
}

const struct verb device_verbs[] = {
   { "instance", create_instance },
   { "destroy_instance", destroy_instance },
   { "device", create_device },
   { "destroy_device", destroy_device },
   { "limits", reply_limits },
   { "capabilities", reply_capabilities },
   { NULL, NULL },
};
