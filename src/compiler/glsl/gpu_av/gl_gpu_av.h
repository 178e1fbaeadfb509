/* SPDX-License-Identifier: MIT */

#ifndef GL_GPU_AV_H
#define GL_GPU_AV_H

/* GPU-assisted validation in OpenGL's linker.
 *
 *    gl_gpu_av_mark()           before optimization can erase or speculate an access
 *    nir_gpu_av_prune()         in each round of it, so that no marker keeps a uniform active
 *    gl_gpu_av_block_arrays()   before the linker lowers a kind of variable to offsets
 *    gl_gpu_av_block_missing()  after the last round, before it lays out the blocks
 *
 * st_gpu_av.h has the rest.  Each hook is behind a condition that is constant where
 * the feature is compiled out.
 */

#include "gpu_av/abi/gpu_av_options.h"
#include "gpu_av/gpu_av_config.h"
#include "util/mesa-blake3.h"

#ifdef __cplusplus
extern "C" {
#endif

struct gl_constants;
struct gl_program;
struct gl_shader_program;

#define gl_gpu_av_wanted()     (HAVE_GPU_AV && unlikely(gpu_av_enabled(gpu_av_options_get())))
#define gl_gpu_av_on(consts)   (HAVE_GPU_AV && unlikely((consts)->GpuAv != NULL))
#define gl_gpu_av_has(program) (HAVE_GPU_AV && unlikely((program)->gpu_av != NULL))

/** Whether the front end leaves the signs of nir_gpu_av_probes.h. */
#define gl_gpu_av_wants_signs() (HAVE_GPU_AV && unlikely(gpu_av_counts_lines(gpu_av_options_get())))

/** Needs inlined functions and lowered copies. */
void gl_gpu_av_mark(const struct gl_constants *consts, struct gl_shader_program *shader_program,
                    struct gl_program *program);

/** See nir_gpu_av_block_arrays(). */
void gl_gpu_av_block_arrays(struct gl_program *program, unsigned modes);

/**
 * Blocks each constant index past an array of blocks, while the array has its declared length.
 * The linker resizes an array of packed blocks to the indices that it finds, good or bad.
 */
void gl_gpu_av_block_missing(struct gl_program *program);

/** Mixes in all that changes compiled code. */
void gl_gpu_av_salt(const struct gl_constants *consts, uint8_t hash[BLAKE3_OUT_LEN]);

/** The same for the ralloc string from which the disk cache makes a program's key. */
void gl_gpu_av_salt_program_key(const struct gl_constants *consts,
                                const struct gl_shader_program *shader_program, char **key);

#ifdef __cplusplus
}
#endif

#endif
