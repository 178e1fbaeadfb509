/* SPDX-License-Identifier: MIT */

#ifndef PLAYER_H
#define PLAYER_H

/* The player is a Vulkan application that does what its standard input says,
 * one call a line:
 *
 *    buffer device=1 id=7 size=64 name=particles
 *
 * A value is a number, a comma-separated list of numbers or a percent-encoded
 * string.  One that is left out is 0 or empty.  The caller numbers the objects,
 * and 0 is the null handle.  The player remembers objects and nothing else:
 * which pipeline is bound, or what a test expects, is for ../harness to know.
 */

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <vulkan/vulkan_core.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

#define MAX_ARGS 24
#define MAX_LIST 64

/* Every pipeline layout has one range of push constants, for all stages. */
static const VkPushConstantRange push_range = { VK_SHADER_STAGE_ALL, 0, 128 };

/* Every render target has these two attachments. */
#define COLOR_FORMAT VK_FORMAT_R8G8B8A8_UNORM
#define DEPTH_FORMAT VK_FORMAT_D32_SFLOAT

#define CHECK(expression) check_result(expression, #expression)

/* An extension's entry point, which the loader does not export. */
#define PROC(c, name) ((PFN_##name)device_proc(c, #name))

struct device {
   VkInstance instance;
   VkDevice handle;
   VkPhysicalDevice physical;
   uint32_t family;
   VkQueue queue;
   pthread_mutex_t queue_lock;
   bool queue_locks_itself;
   /* All that the enabled features allow. */
   VkBufferUsageFlags buffer_usage;
   VkShaderStageFlags graphics_stages;

   VkSurfaceKHR surface;
   VkSwapchainKHR swapchain;
   uint32_t acquired;
};

struct object {
   VkObjectType type;
   struct device *device;
   union {
      uint64_t handle;
      VkAccelerationStructureKHR scene;
      VkBuffer buffer;
      VkBufferView buffer_view;
      VkCommandBuffer commands;
      VkDescriptorSet set;
      VkDescriptorSetLayout set_layout;
      VkEvent event;
      VkFramebuffer framebuffer;
      VkImage image;
      VkImageView image_view;
      VkIndirectCommandsLayoutEXT commands_layout;
      VkIndirectExecutionSetEXT execution_set;
      VkPipeline pipeline;
      VkPipelineCache cache;
      VkPipelineLayout layout;
      VkQueryPool queries;
      VkRenderPass render_pass;
      VkSampler sampler;
      VkSamplerYcbcrConversion conversion;
      VkShaderEXT shader;
      VkShaderModule module;
   };

   /* What the object owns, and goes with it. */
   VkDeviceMemory memory;
   VkCommandPool command_pool;
   VkDescriptorPool descriptor_pool;

   uint8_t *map;
   /* Of a buffer, an acceleration structure or a pipeline's binding table. */
   VkDeviceAddress address;
   bool from_binary;
   /* What an acceleration structure was created with. */
   VkBuffer storage;
   VkDeviceSize size;
};

struct call {
   const char *verb;
   unsigned arg_count;
   char *keys[MAX_ARGS], *values[MAX_ARGS];

   /* From the arguments "device" and "cb". */
   struct device *device;
   VkDevice dev;
   VkCommandBuffer cb;
};

struct list {
   uint32_t count;
   uint64_t at[MAX_LIST];
};

struct verb {
   const char *name;
   void (*run)(const struct call *c);
};

/* Each ends with a NULL name. */
extern const struct verb address_verbs[], build_verbs[], command_verbs[], copy_verbs[],
   heap_verbs[], descriptor_verbs[], device_verbs[], generated_verbs[], pipeline_verbs[],
   present_verbs[], ray_verbs[], resource_verbs[], signal_verbs[], transfer_verbs[];

/* main.c */
/* False on a thread that the driver has started. */
extern _Thread_local bool is_player_thread;

/* Runs the block that "in_messenger" has set aside, if any, on another thread, and waits for it. */
void run_messenger_block(void);

_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
void check_result(VkResult result, const char *expression);
void reply(const char *format, ...) __attribute__((format(printf, 1, 2)));
void reply_hex(const void *data, size_t size);
void *read_file(const char *path, size_t *size);

const char *arg_string(const struct call *c, const char *key);
bool arg_is(const struct call *c, const char *key, const char *value);
uint64_t arg(const struct call *c, const char *key);
struct list arg_list(const struct call *c, const char *key);
/* Decodes hexadecimal digits into data and returns the number of bytes. */
size_t arg_bytes(const struct call *c, const char *key, void *data, size_t room);

/* device.c */
/* While it is set, devices get no host memory on this thread. */
extern _Thread_local bool out_of_memory;

struct device *device_by_id(uint64_t id);
PFN_vkVoidFunction device_proc(const struct call *c, const char *name);
void get_properties(const struct call *c, void *properties);
void lock_queue(const struct call *c);
void unlock_queue(const struct call *c);

/* resources.c */
struct object *object_by_id(uint64_t id);
struct object *arg_object(const struct call *c, const char *key);
/* The object that the argument "id" numbers. */
struct object *new_object(const struct call *c, VkObjectType type);
/* An object without a number, which lasts as long as its device. */
struct object *new_private_object(const struct call *c, VkObjectType type);
struct object *new_private_buffer(const struct call *c, const void *data, VkDeviceSize size);
void allocate(const struct call *c, struct object *owner, VkMemoryRequirements needs, bool mapped);
void name_object(const struct call *c, const struct object *object);
void destroy_objects(const struct call *c);

/* pipelines.c */
struct stages {
   uint32_t count;
   VkPipelineShaderStageCreateInfo infos[8];
   VkSpecializationInfo specialization;
   VkSpecializationMapEntry entries[MAX_LIST];
   uint32_t values[MAX_LIST];
};

void arg_stages(const struct call *c, struct stages *stages);

/* heaps.c */
struct mappings {
   VkShaderDescriptorSetAndBindingMappingInfoEXT info;
   VkDescriptorSetAndBindingMappingEXT bindings[MAX_LIST];
};

/* Returns what to chain to a stage, or NULL if the call has no "heap_offsets". */
const void *arg_mappings(const struct call *c, struct mappings *mappings);

/* rays.c */
void create_structure_handle(const struct call *c, struct object *o,
                             VkAccelerationStructureTypeKHR type, VkBuffer storage,
                             VkDeviceSize size);
VkDeviceAddress new_scratch(const struct call *c, VkDeviceSize size);

/* present.c */
void destroy_swapchain(const struct call *c);

/* commands.c */
void full_barrier(const struct call *c);

#endif
