/* SPDX-License-Identifier: MIT */

#ifndef VK_GPU_AV_PROGRAMS_H
#define VK_GPU_AV_PROGRAMS_H

/* A program is a pipeline, a pipeline library or a shader object. */

#include "util/gpu_av/gpu_av_sites.h"
#include "vk_gpu_av_descriptors.h"
#include "vk_gpu_av_vertex_input.h"
#include "vk_pipeline.h"

struct vk_gpu_av_stage {
   struct gpu_av_shader *shader;
   /** The module's debug name, or NULL. */
   char *name;
   /** The application's code, while the program is being created. */
   const void *code;

   bool robust_uniform_buffers, robust_storage_buffers, opaque_descriptors;
   bool skips_triangles, skips_boxes;

   /** NULL until the shader has been compiled, and for good if the driver has no use for it. */
   const struct gpu_av_site_table *table;
};

struct vk_gpu_av_program {
   struct vk_gpu_av_object object;

   /** Why its shaders cannot be instrumented, or NULL. */
   const char *unsupported;
   /** Whether it may have instrumented shaders that are not among its stages, for lack of memory.
    */
   bool incomplete;

   /** Whether it reads descriptor buffers, and if so the layouts of its sets. */
   bool opaque_descriptors;
   struct vk_gpu_av_pipeline_layout layout;

   struct vk_gpu_av_pipeline_vertex_input vertex_input;
   bool robust_vertices;
   /** For a pipeline, whether or not that shader is instrumented. */
   bool has_task_stage;

   /** Whether it is a ray tracing pipeline that skips these. */
   bool skips_triangles, skips_boxes;

   /** Of struct vk_gpu_av_stage: the shaders that are instrumented. */
   struct util_dynarray stages;
};

/* Creating a program:
 *
 *    program = vk_gpu_av_program_create(...);
 *    vk_gpu_av_program_add_*(program, ...);
 *    vk_gpu_av_compile_begin(&program, 1);
 *    the driver's vkCreate*, which calls the functions in vk_gpu_av.h
 *    vk_gpu_av_compile_end();
 *    vk_gpu_av_program_created(program, handle);
 *
 * Each step takes NULL for a program, which then goes uninstrumented.
 */

struct vk_gpu_av_program *vk_gpu_av_program_create(struct vk_gpu_av_device *av, VkObjectType type);

/** Call before adding shaders. */
void vk_gpu_av_program_add_layouts(struct vk_gpu_av_program *program,
                                   struct vk_gpu_av_set_layout *const *layouts);

struct vk_gpu_av_source {
   const void *code;
   size_t size;
   /** NULL if it is not known yet. */
   const uint8_t *hash;
   mesa_shader_stage stage;
   const char *entry;
   const VkSpecializationInfo *specialization;
};

void vk_gpu_av_program_add_shader(struct vk_gpu_av_program *program,
                                  const struct vk_gpu_av_source *source, const char *name,
                                  const struct vk_pipeline_robustness_state *robustness);

/** Copies the stage. */
void vk_gpu_av_program_add_stage(struct vk_gpu_av_program *program,
                                 const struct vk_gpu_av_stage *stage);

/** With a null handle, creation failed, and the program is released. */
void vk_gpu_av_program_created(struct vk_gpu_av_program *program, struct vk_object_base *base);

/** Gives the shaders their debug names, for the profile. */
void vk_gpu_av_program_name_shaders(struct vk_gpu_av_program *program);

/* vk_gpu_av_compile.c */

/** Returns NULL without memory. */
struct gpu_av_shader *vk_gpu_av_identify(struct vk_gpu_av_device *av,
                                         const struct vk_gpu_av_source *source);

/** The key of the site table that compiling the stage gives. */
uint64_t vk_gpu_av_stage_key(const struct vk_gpu_av_device *av,
                             const struct vk_gpu_av_stage *stage);

/** Takes the table, unless one with its key is there already.  Returns the one that stays. */
const struct gpu_av_site_table *vk_gpu_av_add_table(struct vk_gpu_av_device *av,
                                                    struct gpu_av_site_table *table);

/** Says which programs this thread's next shaders belong to. */
void vk_gpu_av_compile_begin(struct vk_gpu_av_program *const *programs, uint32_t count);
void vk_gpu_av_compile_end(void);

void vk_gpu_av_wrap_pipelines(struct vk_device_dispatch_table *table);
void vk_gpu_av_wrap_shader_objects(struct vk_device_dispatch_table *table);

#endif
