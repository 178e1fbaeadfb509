/* SPDX-License-Identifier: MIT */

#ifndef RADV_GPU_AV_H
#define RADV_GPU_AV_H

/* RADV's part of GPU-assisted validation.
 *
 * The record's address is uploaded in front of the dynamic descriptors.  Their
 * user SGPR already reaches task shaders, merged stages that are compiled apart
 * and ray-tracing calls, so no stage needs an argument of its own.
 *
 * A buffer access is blocked without a branch: a bad one gets an offset that the
 * hardware's range check rejects, and an invalid descriptor gives way to a null one.
 * So does that of a sample, if its index is constant.
 */

#include "gpu_av/vk_gpu_av.h"

struct radv_cmd_buffer;
struct radv_device;
struct radv_shader_stage;

/** What is uploaded in front of the dynamic descriptors.  It keeps them aligned. */
struct radv_gpu_av_prefix {
   uint32_t null_descriptor[8];
   uint64_t record, unused;
};

/** Call last in vkCreateDevice. */
void radv_gpu_av_device_init(struct radv_device *device);

/** Call once functions are inlined, before anything forwards a store to its load. */
void radv_gpu_av_mark(nir_shader *nir, struct radv_shader_stage *stage);

/** Call before derefs are lowered.  Only the first call for a shader does anything. */
void radv_gpu_av_expand(struct radv_device *device, nir_shader *nir);

/** The same for a shader with shared variables, where those are lowered early. */
void radv_gpu_av_expand_if_shared(struct radv_device *device, nir_shader *nir);

/** Call once nothing is left to optimize, before the last clean-up. */
void radv_gpu_av_lower(struct radv_device *device, nir_shader *nir);

/** Lowers load_gpu_av_record, given the 32-bit address of the dynamic descriptors. */
nir_def *radv_gpu_av_load_record(struct nir_builder *b, nir_def *dynamic_descriptors,
                                 uint32_t address32_hi);

/** What the checks make of a descriptor.  Each member is NULL if it has no effect. */
struct radv_gpu_av_verdict {
   /** Whether the null descriptor takes its place. */
   nir_def *is_null;
   /** The most bytes that it may reach. */
   nir_def *size;
};

/** Takes the verdict out of a buffer's array element. */
struct radv_gpu_av_verdict radv_gpu_av_take_verdict(struct nir_builder *b, nir_def **element);

/** Whether a sample's descriptors are null, or NULL if never.  It removes the source that tells. */
nir_def *radv_gpu_av_tex_is_null(struct nir_builder *b, nir_tex_instr *tex);

/** Applies a verdict to a descriptor's set and offset. */
void radv_gpu_av_resource(struct nir_builder *b, nir_def **set, nir_def **offset, bool is_uniform,
                          struct radv_gpu_av_verdict verdict, nir_def *dynamic_descriptors);

/** Call right after descriptors are lowered, to apply the verdicts' sizes and to order loads. */
void radv_gpu_av_finish_descriptors(struct radv_device *device, nir_shader *nir);

/** Limits an inline uniform block's descriptor, so that a blocked offset is out of its range. */
nir_def *radv_gpu_av_bound_inline_block(struct nir_builder *b, nir_def *descriptor);

#endif
