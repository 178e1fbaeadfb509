/* SPDX-License-Identifier: MIT */

#ifndef NIR_GPU_AV_ANALYSIS_H
#define NIR_GPU_AV_ANALYSIS_H

/* What a shader accesses, which of its values are bounded or uniform, and where it ends. */

#include "nir_gpu_av_pass.h"

/* nir_gpu_av_access.c */

/* GPU_AV_ACCESS_NONE unless the instruction loads, stores or updates its first source's deref. */
enum gpu_av_access nir_gpu_av_deref_access(const nir_intrinsic_instr *intr);

/* GPU_AV_ACCESS_NONE unless the instruction loads, stores or updates a texel of a storage image. */
enum gpu_av_access nir_gpu_av_image_access(const nir_intrinsic_instr *intr);

/* Returns the instruction if it accesses memory of these modes through a deref. */
nir_intrinsic_instr *nir_gpu_av_as_access(nir_instr *instr, nir_variable_mode modes);

/* What the source calls it, such as "lights[].color", or NULL. */
const char *nir_gpu_av_deref_name(void *mem_ctx, nir_deref_instr *deref, const char *root_name);

/* What one deref adds to its parent's address: offset + index * stride. */
struct nir_gpu_av_term {
   uint32_t offset, stride;
   /* NULL unless it picks an element. */
   nir_def *index;
   /* A pointer may be stepped backwards. */
   bool is_signed;
};

/* Returns the deref's parent, or NULL if it has none.  Only with a parent is *term set. */
nir_deref_instr *nir_gpu_av_deref_term(nir_deref_instr *deref, struct nir_gpu_av_term *term);

#define NIR_GPU_AV_MAX_TERMS 8

/* A deref's distance from its root: constant + the sum of index * stride. */
struct nir_gpu_av_sum {
   nir_deref_instr *root;
   int64_t constant;
   /* Those with an index that is not constant, innermost first. */
   unsigned term_count;
   struct nir_gpu_av_term terms[NIR_GPU_AV_MAX_TERMS];
};

/* Returns false if the deref has too many indices. */
bool nir_gpu_av_split_deref(nir_deref_instr *deref, struct nir_gpu_av_sum *sum);

struct nir_gpu_av_byte_range nir_gpu_av_byte_range(nir_deref_instr *deref, uint32_t offset,
                                                   uint32_t size);

/* The bytes that each component of a scalar or vector takes in memory. */
uint32_t nir_gpu_av_scalar_size(const glsl_type *type);

/* All of a scalar, a vector, or the array that stands for a cooperative matrix's row. */
struct nir_gpu_av_byte_range nir_gpu_av_bytes_of_deref(nir_deref_instr *deref);

/* The 64-bit address of a deref that starts from a pointer. */
nir_def *nir_gpu_av_deref_address(nir_builder *b, nir_deref_instr *deref);

/* A deref's 32-bit offset in its block or variable.  An array without a layout is packed. */
nir_def *nir_gpu_av_byte_offset(nir_builder *b, nir_deref_instr *deref);

/* nir_def_components_read(), looking through guards. */
nir_component_mask_t nir_gpu_av_components_used(nir_def *def);

/* The bytes that an optimized access really touches. */
struct nir_gpu_av_byte_range nir_gpu_av_bytes_of_access(nir_intrinsic_instr *intr);

/* How many of those come before the first component that it uses. */
uint32_t nir_gpu_av_unused_start(nir_intrinsic_instr *intr);

/* spirv_to_nir splits the load or store of a composite.  This returns the byte range of
 * all its parts for the first part, and lists them.  The others get no anchor.
 */
struct nir_gpu_av_byte_range nir_gpu_av_bytes_of_instruction(nir_intrinsic_instr *intr,
                                                             struct util_dynarray *parts);

/* The result of the test that the own marker of an access, or of a guard, made, or NULL. */
nir_def *nir_gpu_av_tested(const struct nir_gpu_av_pass *pass, nir_intrinsic_instr *intr);

/* A deref of the same type and alignment, at another address. */
nir_def *nir_gpu_av_redirect(nir_builder *b, nir_deref_instr *deref, nir_def *address);

/* nir_gpu_av_bounds.c */

/* Whether the value, taken as unsigned, is known to be below the limit at the cursor. */
bool nir_gpu_av_is_below(struct nir_gpu_av_pass *pass, nir_scalar value, uint32_t limit);

/* nir_gpu_av_formulas.c */

bool nir_gpu_av_starts_formula(nir_instr *instr);

/* An ALU instruction, or NULL at the formula's end. */
nir_instr *nir_gpu_av_next_in_formula(nir_instr *instr);

/* nir_gpu_av_uniformity.c */

/* A set that has each nir_def that may differ between the invocations of a workgroup. */
struct set *nir_gpu_av_find_varying(void *mem_ctx, nir_function_impl *impl);

/* nir_gpu_av_exits.c */

/* A place at which an invocation may stop being able to write memory. */
struct nir_gpu_av_exit {
   nir_instr *instr;
   /* NULL if all that get here leave. */
   nir_def *condition;
   /* Whether those that leave may also come back. */
   bool resumes;
};

bool nir_gpu_av_is_exit(nir_instr *instr);

/* Appends each struct nir_gpu_av_exit, the function's end included. */
void nir_gpu_av_find_exits(nir_function_impl *impl, struct util_dynarray *exits);

/* Removes the nop that stands for the function's end. */
void nir_gpu_av_remove_exits(const struct util_dynarray *exits);

/* nir_gpu_av_prune.c */

/* Stands for the probe with that BASE in a set, which cannot hold NULL. */
static inline const void *
nir_gpu_av_probe_key(uint32_t counter)
{
   return (const void *)(uintptr_t)(counter + 1);
}

/* Removes each probe that alone keeps a load or a loop in use, and adds its key to lost. */
bool nir_gpu_av_prune_probes(nir_function_impl *impl, struct set *lost);

/* Sets the pass_flags of what the shader would need without its markers, and clears the rest. */
void nir_gpu_av_flag_live(nir_function_impl *impl);

#endif
