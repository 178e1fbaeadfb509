/* SPDX-License-Identifier: MIT */

#ifndef VK_GPU_AV_PROGRAMS_H
#define VK_GPU_AV_PROGRAMS_H

/* A program is a pipeline, a pipeline library or a shader object. */

#include "gpu_av/abi/gpu_av_sites.h"
#include "vk_gpu_av_descriptors.h"
#include "vk_gpu_av_vertex_input.h"
#include "vk_pipeline.h"

struct blob;
struct blob_reader;

struct vk_gpu_av_stage {
   /** A program has a reference to it. */
   struct gpu_av_shader *shader;
   /** The module's debug name, or NULL. */
   char *name;
   struct vk_gpu_av_program *program;
   /** While the program is being created, the application's create info for its own stages. */
   const void *create_info;

   /** What else its instrumentation depends on.  It is hashed as bytes. */
   struct {
      /** Of the layouts of the sets that have inline uniform blocks, or of a heap's mappings. */
      uint32_t layouts;
      struct nir_gpu_av_excuses excuses;
      bool opaque_descriptors, heaps, shares_record, lacks_task, skips_triangles, skips_boxes,
         unused;
   } variant;

   /** NULL until the shader has been compiled, and for good if the driver has no use for it. */
   const struct gpu_av_site_table *table;
   /** Whether it was compiled for this program, and so may be in no cache. */
   bool table_is_new;
};

struct vk_gpu_av_program {
   struct vk_gpu_av_object object;

   /** Whether generated commands can bind it, and whether it has descriptor heaps. */
   bool is_bindable, uses_heaps;
   /** Whether it may have instrumented shaders that are not among its stages, for lack of memory.
    */
   bool incomplete;

   /** Whether it reads descriptor buffers. */
   bool opaque_descriptors;
   /** The layouts of those sets that are opaque, or have inline uniform blocks. */
   struct vk_gpu_av_pipeline_layout layout;

   struct vk_gpu_av_pipeline_vertex_input vertex_input;
   enum gpu_av_excuse vertex_excuse;
   /** Whether or not that shader is instrumented.  For a shader object, whether it runs with one.
    */
   bool has_task_stage;

   /** Whether it is a ray tracing pipeline that skips these. */
   bool skips_triangles, skips_boxes;

   /** Of struct vk_gpu_av_stage: the shaders that are instrumented. */
   struct util_dynarray stages;

   /** One that stands for an execution set has the stages of these programs, which it holds. */
   struct util_dynarray members;
   struct vk_gpu_av_execution_set *execution_set;
};

/** Its entries may be written after a command has been recorded, under the device's lock. */
struct vk_gpu_av_execution_set {
   struct vk_gpu_av_object object;
   /** How often that has happened. */
   uint32_t version;
   /** Whether it has been given a program that has no state. */
   bool incomplete;
   uint32_t count;
   struct vk_gpu_av_program *programs[];
};

/* Creating a program:
 *
 *    program = vk_gpu_av_program_create(...);
 *    vk_gpu_av_program_add_*(program, ...);
 *    vk_gpu_av_program_chain(program, ...);
 *    the driver's vkCreate*, which calls the functions in vk_gpu_av.h
 *    vk_gpu_av_program_created(program, handle);
 *
 * Without memory the program is NULL, and goes uninstrumented.  The last two steps
 * and those that add stages take that.
 */

struct vk_gpu_av_program *vk_gpu_av_program_create(struct vk_gpu_av_device *av, VkObjectType type);

/** Call these two before adding shaders. */
void vk_gpu_av_program_set_flags(struct vk_gpu_av_program *program, bool indirect_bindable,
                                 bool descriptor_heaps);
void vk_gpu_av_program_add_layouts(struct vk_gpu_av_program *program,
                                   struct vk_gpu_av_set_layout *const *layouts);

/** What the device's features make legal. */
struct nir_gpu_av_excuses vk_gpu_av_default_excuses(const struct vk_gpu_av_device *av);

/** For where the vertex shader's own robustness is not at hand.  The chain may be NULL. */
void vk_gpu_av_program_add_vertex_robustness(struct vk_gpu_av_program *program,
                                             const void *pipeline_next);

struct vk_gpu_av_source {
   /** NULL if the application gave only a module's identifier. */
   const void *code;
   size_t size;
   /** NULL if it is not known yet. */
   const uint8_t *hash;
   mesa_shader_stage stage;
   const char *entry;
   const VkSpecializationInfo *specialization;
   /** The VkPipelineShaderStageCreateInfo or VkShaderCreateInfoEXT that says so. */
   const void *create_info;
};

/** The chains are those of the pipeline and of its stage.  Either may be NULL. */
void vk_gpu_av_program_add_shader(struct vk_gpu_av_program *program,
                                  const struct vk_gpu_av_source *source, const char *name,
                                  const void *pipeline_next, const void *stage_next);

/** Copies the stage. */
void vk_gpu_av_program_add_stage(struct vk_gpu_av_program *program,
                                 const struct vk_gpu_av_stage *stage);

/**
 * Returns the chain for the driver's copy of a create info.  If the program instruments that
 * shader, the chain starts with link, which must last until the driver has returned.
 */
const void *vk_gpu_av_program_chain(const struct vk_gpu_av_program *program,
                                    const void *create_info, VkShaderGpuAvCreateInfoMESA *link);

/** With a null handle, creation failed, and the program is released. */
void vk_gpu_av_program_created(struct vk_gpu_av_program *program, struct vk_object_base *base);

/** Gives the shaders their debug names, for the profile. */
void vk_gpu_av_program_name_shaders(struct vk_gpu_av_program *program);

/* vk_gpu_av_binaries.c */

/** Writes the shader and the table of a stage that has one. */
void vk_gpu_av_write_stage(const struct vk_gpu_av_stage *stage, struct blob *blob);

/** Returns NULL if the bytes are damaged.  Otherwise the caller has a reference to its shader. */
const struct gpu_av_site_table *vk_gpu_av_read_stage(struct vk_gpu_av_device *av,
                                                     struct blob_reader *blob);

/** Writes our part of a binary.  The caller checks the blob for lack of memory, and finishes it. */
void vk_gpu_av_write_binary(const struct vk_gpu_av_program *program, struct blob *blob);

/** Adds a binary's stages.  Returns the size of our part, or 0 if it is not ours or is damaged. */
size_t vk_gpu_av_read_binary(struct vk_gpu_av_device *av, struct vk_gpu_av_program *program,
                             const void *data, size_t size);

/** Adds the stages that another program has tables for.  NULL stands for unknown ones. */
void vk_gpu_av_program_add_compiled(struct vk_gpu_av_program *program,
                                    const struct vk_gpu_av_program *other);

/* vk_gpu_av_caches.c */

/** Returns false without memory. */
bool vk_gpu_av_caches_init(struct vk_gpu_av_device *av);
void vk_gpu_av_caches_finish(struct vk_gpu_av_device *av);

/**
 * Call the first before compiling a pipeline, and the second once it is created.  The first
 * returns the cache to give to the driver, which may be the stand-in.
 */
VkPipelineCache vk_gpu_av_program_load_tables(struct vk_gpu_av_program *program,
                                              VkPipelineCache handle,
                                              struct vk_pipeline_cache *stand_in);
void vk_gpu_av_program_store_tables(const struct vk_gpu_av_program *program,
                                    VkPipelineCache handle);

/* vk_gpu_av_compile.c */

/** Returns a reference, or NULL without memory. */
struct gpu_av_shader *vk_gpu_av_identify(struct vk_gpu_av_device *av,
                                         const struct vk_gpu_av_source *source);

/** The key of the site table that compiling the stage gives. */
uint64_t vk_gpu_av_stage_key(const struct vk_gpu_av_device *av,
                             const struct vk_gpu_av_stage *stage);

/** Takes the table, unless one with its key is there already.  Returns the one that stays. */
const struct gpu_av_site_table *vk_gpu_av_add_table(struct vk_gpu_av_device *av,
                                                    struct gpu_av_site_table *table);

#endif
