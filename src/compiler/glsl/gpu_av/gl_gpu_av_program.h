/* SPDX-License-Identifier: MIT */

#ifndef GL_GPU_AV_PROGRAM_H
#define GL_GPU_AV_PROGRAM_H

/* What the front end, the linker and the state tracker hand to each other. */

#include "compiler/nir/gpu_av/nir_gpu_av.h"
#include "main/config.h"
#include "gl_gpu_av.h"

#ifdef __cplusplus
extern "C" {
#endif

struct gpu_av_shader;

/** What the compiler needs of a context. */
struct gl_gpu_av_context {
   /** Both belong to all contexts that share objects. */
   struct gpu_av_session *session;
   const struct gpu_av_options *options;

   struct nir_gpu_av_driver driver;
   /** A bit for each stage that can write to a storage buffer. */
   uint32_t stages;
};

/** Why a stage can report nothing.  It still blocks bad accesses. */
enum gl_gpu_av_skip {
   GL_GPU_AV_NOT_SKIPPED,
   GL_GPU_AV_NO_SLOT,
   GL_GPU_AV_NO_CONSTANTS,
};

/** One stage of a program.  It is a ralloc child of its gl_program. */
struct gl_gpu_av_program {
   /** The table is a child of this until the stage is linked, and then the shader's. */
   struct nir_gpu_av_options options;
   /** With a reference. */
   struct gpu_av_shader *shader;
   struct nir_gpu_av_stats stats;

   /** The program's label when it was linked, or NULL. */
   const char *name;
   enum gl_gpu_av_skip skipped;
   /** Whether it was linked in a robust context, and so tests no range. */
   bool trusts_robustness;
   /** Whether its code reads the sizes of its blocks. */
   bool reads_sizes;
   /** For each uniform block, then each storage block, the bytes that its constant offsets need. */
   uint32_t block_ends[MAX_UNIFORM_BUFFERS + MAX_SHADER_STORAGE_BUFFERS];
   /** Whether only our stores keep a driver from testing depth before it runs. */
   bool could_test_early;
};

/** Returns NULL without memory. */
struct gl_gpu_av_program *gl_gpu_av_create_program(struct gl_program *program,
                                                   struct gpu_av_shader *shader);

/**
 * Gives the program its gpu_av, unless the filter or the driver rules the shader out.
 * It takes the reference to the shader, which may be NULL.
 */
void gl_gpu_av_begin_program(const struct gl_constants *consts, struct gl_program *program,
                             struct gpu_av_shader *shader, const char *label);

/** Removes what the front end has left in a shader that is not to be instrumented. */
void gl_gpu_av_unmark(nir_shader *nir);

/** The part of a uniform or storage block that an access, a marker or a guard is about, or NULL. */
nir_deref_instr *gl_gpu_av_accessed_block(const nir_intrinsic_instr *intr);

/** Notes a variable index into a vector, for gl_gpu_av_mark(). */
void gl_gpu_av_note_component(struct nir_builder *b, nir_def *vector, nir_def *index,
                              bool is_store);

/** Makes the value of vector[index] zero where the index is bad. */
nir_def *gl_gpu_av_guard_component(struct nir_builder *b, nir_def *value, nir_def *vector,
                                   nir_def *index);

/** Tells apart the instructions of the shader objects that make up one stage. */
static inline uint32_t
gl_gpu_av_source_tag(const uint8_t *source_hash)
{
   uint32_t tag;
   memcpy(&tag, source_hash, sizeof(tag));
   return tag | 1;
}

/**
 * Registers a linked stage's source, and puts in each instruction's spirv_offset
 * what gpu_av_shader_locate() takes.  Returns a reference, or NULL without memory.
 */
struct gpu_av_shader *gl_gpu_av_identify(struct gpu_av_session *session,
                                         const struct gl_shader_program *shader_program,
                                         nir_shader *nir);

#ifdef __cplusplus
}
#endif

#endif
