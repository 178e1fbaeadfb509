/* SPDX-License-Identifier: MIT */

#ifndef VK_GPU_AV_H
#define VK_GPU_AV_H

/* GPU-assisted validation and shader timing for a Vulkan driver.
 *
 * While MESA_GPU_AV is set, vkGetDeviceProcAddr hands out wrappers that keep all
 * the state.  The device's own dispatch table is left alone, so what the driver
 * and the runtime do internally is neither tracked nor instrumented.  A driver
 * calls vk_gpu_av_device_init() and lowers load_gpu_av_record.  If it does not
 * compile through vk_shader.h, it also calls the passes.
 */

#include "compiler/nir/gpu_av/nir_gpu_av.h"
#include "gpu_av/gpu_av_config.h"
#include "util/mesa-blake3.h"
#include "vk_util.h"

#ifdef __cplusplus
extern "C" {
#endif

struct spirv_to_nir_options;
struct vk_command_buffer;
struct vk_device;
struct vk_gpu_av_stage;
struct vk_pipeline_cache;

/**
 * In the chain of a VkPipelineShaderStageCreateInfo or a VkShaderCreateInfoEXT: the shader is
 * the application's, and is to be instrumented.  The stage lives as long as its pipeline.
 */
typedef struct VkShaderGpuAvCreateInfoMESA {
   VkStructureType sType;
   const void *pNext;
   const struct vk_gpu_av_stage *stage;
} VkShaderGpuAvCreateInfoMESA;

#define VK_STRUCTURE_TYPE_SHADER_GPU_AV_CREATE_INFO_MESA      (VkStructureType)1000290002
#define VK_STRUCTURE_TYPE_SHADER_GPU_AV_CREATE_INFO_MESA_cast VkShaderGpuAvCreateInfoMESA

/** Returns NULL if the shader with this chain is not to be instrumented. */
static inline const struct vk_gpu_av_stage *
vk_gpu_av_find_stage(const void *chain)
{
   const VkShaderGpuAvCreateInfoMESA *info =
      vk_find_struct_const(chain, SHADER_GPU_AV_CREATE_INFO_MESA);
   return info ? info->stage : NULL;
}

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
   /** Whether the record reaches shaders that generated commands bind.  Otherwise they are skipped.
    */
   bool has_generated_records;
   /** A bit for each stage whose descriptor heaps it lowers before vk_gpu_av_mark(). */
   uint32_t heap_stages;
   /** For the driver_data of each record. */
   const void *record_data;

   struct nir_gpu_av_driver compiler;

   /** The cache that it uses where the application gives none.  NULL means vk_device::mem_cache. */
   struct vk_pipeline_cache *(*default_cache)(struct vk_device *device);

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

/** Adds to a stage's hash how it is instrumented.  The stage may be NULL. */
void vk_gpu_av_hash_stage(const struct vk_gpu_av_stage *stage, struct mesa_blake3 *hasher);

/**
 * For a driver that copies a stage's create info, to compile it when its library is linked.
 * Returns the copy's chain with the original's VkShaderGpuAvCreateInfoMESA, if that has one.
 */
const void *vk_gpu_av_copy_stage(void *mem_ctx, const void *original, const void *copied);

/** For vkGetPhysicalDeviceToolProperties.  Returns how many tools it has added, 0 or 1. */
uint32_t vk_gpu_av_append_tool(struct __vk_outarray *tools);

/*
 * The passes, in order.  nir_gpu_av.h says where each belongs.  They do nothing if the stage is
 * NULL.  vk_pipeline_shader_stage_to_nir() makes the first two calls.
 */

void vk_gpu_av_set_spirv_options(const struct vk_gpu_av_stage *stage,
                                 struct spirv_to_nir_options *options);

/** Sets nir->gpu_av, which the next function frees. */
void vk_gpu_av_mark(nir_shader *nir, const struct vk_gpu_av_stage *stage);

/** Returns the options that the shader is instrumented under, or NULL if it is not marked. */
const struct gpu_av_options *vk_gpu_av_expand(nir_shader *nir);

/** The same after vk_device_shader_ops::preprocess_nir, whose lowering it repeats for what it adds.
 */
void vk_gpu_av_expand_preprocessed(nir_shader *nir);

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
vk_gpu_av_hash_stage(const struct vk_gpu_av_stage *stage, struct mesa_blake3 *hasher)
{
}

static inline const void *
vk_gpu_av_copy_stage(void *mem_ctx, const void *original, const void *copied)
{
   return copied;
}

static inline uint32_t
vk_gpu_av_append_tool(struct __vk_outarray *tools)
{
   return 0;
}

static inline void
vk_gpu_av_set_spirv_options(const struct vk_gpu_av_stage *stage,
                            struct spirv_to_nir_options *options)
{
}

static inline void
vk_gpu_av_mark(nir_shader *nir, const struct vk_gpu_av_stage *stage)
{
}

static inline const struct gpu_av_options *
vk_gpu_av_expand(nir_shader *nir)
{
   return NULL;
}

static inline void
vk_gpu_av_expand_preprocessed(nir_shader *nir)
{
}

#endif

#ifdef __cplusplus
}
#endif

#endif
