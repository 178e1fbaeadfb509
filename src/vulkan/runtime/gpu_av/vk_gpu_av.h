/* SPDX-License-Identifier: MIT */

#ifndef VK_GPU_AV_H
#define VK_GPU_AV_H

/* GPU-assisted validation and shader timing for a Vulkan driver.
 *
 * While MESA_GPU_AV is set, vkGetDeviceProcAddr hands out wrappers that keep all
 * the state.  The device's own dispatch table is left alone, so what the driver
 * and the runtime do internally is neither tracked nor instrumented.  A driver
 * calls the functions below, and lowers load_gpu_av_record.
 */

#include "compiler/nir/gpu_av/nir_gpu_av.h"
#include "util/gpu_av/gpu_av_config.h"
#include "util/mesa-blake3.h"
#include "vulkan/vulkan_core.h"

#ifdef __cplusplus
extern "C" {
#endif

struct __vk_outarray;
struct spirv_to_nir_options;
struct vk_command_buffer;
struct vk_device;

/**
 * In the VkMemoryAllocateFlagsInfo of memory for results.  The host reads them while work runs and
 * after a reset, so the device should keep none of this memory in a cache.  Shaders write it only
 * with atomics, and load only what the host has written.
 */
#define VK_GPU_AV_MEMORY_ALLOCATE_UNCACHED_BIT 0x40000000

/** A dispatch of our own, which checks and copies the arguments of the command that follows. */
struct vk_gpu_av_dispatch {
   /** A compute pipeline made from NIR.  It has no sets. */
   VkPipeline pipeline;
   VkPipelineLayout layout;
   /** All of its push constants. */
   uint64_t record;
   /** Along x. */
   uint32_t workgroups;
   /** Whether conditional rendering applies to it, as it does to all but traces. */
   bool conditional;
};

struct vk_gpu_av_driver {
   const char *name;
   /** What the shader clock counts: "ns" or "clocks". */
   const char *clock_unit;
   /** Whether it ticks as timestamp queries do, so that timestampPeriod makes "ns" of it. */
   bool clock_is_timestamp;
   /** If not 0, how many of the unit one tick is. */
   double clock_period;
   /** Whether a VkPipelineCache is a struct vk_pipeline_cache, which can spare compiling. */
   bool uses_pipeline_cache;
   /** Whether shaders run in this process, so that a bad one raises a signal. */
   bool shaders_can_crash;
   /** For the driver_data of each record. */
   const void *record_data;

   struct nir_gpu_av_driver compiler;

   /** Makes load_gpu_av_record give this address in the next command at the bind point. */
   void (*bind_record)(struct vk_command_buffer *command_buffer, VkPipelineBindPoint bind_point,
                       uint64_t address);

   /**
    * Has the device store the value on reaching this point, even inside a render
    * pass.  It waits for earlier commands only as earlier barriers ask.  Without
    * this operation, the loss of a device names no command.
    */
   void (*write_marker)(struct vk_command_buffer *command_buffer, uint64_t address, uint32_t value);

   /**
    * Records the dispatch, even inside a render pass, and leaves bound state and
    * queries as they were.  Its loads must see all that an indirect command would
    * see here, and the next command's indirect reads must see its stores.
    * Without this operation, indirect-args is off.
    */
   void (*dispatch)(struct vk_command_buffer *command_buffer,
                    const struct vk_gpu_av_dispatch *dispatch);
};

#if HAVE_GPU_AV

/**
 * Call last in vkCreateDevice.  Does nothing while the feature is off.  If it
 * fails it says so, and the device works without validation.  The wrapper of
 * vkDestroyDevice undoes it.
 */
void vk_gpu_av_device_init(struct vk_device *device, const struct vk_gpu_av_driver *driver);

/** Call on each UUID that identifies compiled code. */
void vk_gpu_av_salt_uuid(uint8_t uuid[VK_UUID_SIZE]);

/** For the runtime's hash of a stage: adds how it is instrumented, if it is. */
void vk_gpu_av_hash_stage(const VkPipelineShaderStageCreateInfo *info, struct mesa_blake3 *hasher);

/** For the runtime's caches: whether this thread's lookups must miss, for lack of a site table. */
bool vk_gpu_av_must_compile(void);

/** For vkGetPhysicalDeviceToolProperties.  Returns how many tools it has added, 0 or 1. */
uint32_t vk_gpu_av_append_tool(struct __vk_outarray *tools);

/**
 * Call before spirv_to_nir(), then the next two on its result, all on the thread
 * on which the application creates the pipeline or shader.  vk_spirv_to_nir()
 * makes the first two calls.  They leave the driver's own shaders alone.
 */
void vk_gpu_av_begin_shader(struct vk_device *device, const uint32_t *spirv, size_t size,
                            mesa_shader_stage stage, const char *entry,
                            const VkSpecializationInfo *specialization,
                            struct spirv_to_nir_options *options);

/** Whether the shader that was begun last is yet to be expanded. */
bool vk_gpu_av_is_instrumenting(const struct vk_device *device);

/** nir_gpu_av.h says where these two belong. */
void vk_gpu_av_mark(nir_shader *nir, struct vk_device *device);

/** Returns the options that the shader is instrumented under, or NULL if it is not. */
const struct gpu_av_options *vk_gpu_av_expand(nir_shader *nir, struct vk_device *device);

#else

static inline void
vk_gpu_av_device_init(struct vk_device *device, const struct vk_gpu_av_driver *driver)
{
}

static inline void
vk_gpu_av_salt_uuid(UNUSED const uint8_t uuid[VK_UUID_SIZE])
{
}

static inline void
vk_gpu_av_hash_stage(const VkPipelineShaderStageCreateInfo *info, struct mesa_blake3 *hasher)
{
}

static inline bool
vk_gpu_av_must_compile(void)
{
   return false;
}

static inline uint32_t
vk_gpu_av_append_tool(struct __vk_outarray *tools)
{
   return 0;
}

static inline bool
vk_gpu_av_is_instrumenting(const struct vk_device *device)
{
   return false;
}

static inline void
vk_gpu_av_begin_shader(struct vk_device *device, const uint32_t *spirv, size_t size,
                       mesa_shader_stage stage, const char *entry,
                       const VkSpecializationInfo *specialization,
                       struct spirv_to_nir_options *options)
{
}

static inline void
vk_gpu_av_mark(nir_shader *nir, struct vk_device *device)
{
}

static inline const struct gpu_av_options *
vk_gpu_av_expand(nir_shader *nir, struct vk_device *device)
{
   return NULL;
}

#endif

#ifdef __cplusplus
}
#endif

#endif
