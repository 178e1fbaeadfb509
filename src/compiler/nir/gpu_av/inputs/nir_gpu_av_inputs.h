/* SPDX-License-Identifier: MIT */

#ifndef NIR_GPU_AV_INPUTS_H
#define NIR_GPU_AV_INPUTS_H

/* What the parts of the shader for gpu_av_inputs.h share. */

#include "compiler/nir/gpu_av/checks/nir_gpu_av_checks.h"
#include "gpu_av/abi/gpu_av_inputs.h"

/* The item that an invocation is at. */
struct nir_gpu_av_item {
   nir_builder *b;
   /* The addresses of the struct gpu_av_inputs and gpu_av_input, and of the address table. */
   nir_def *job, *input, *table;
   nir_def *index, *address;
   /* Whether it can be read, and whether the copy has a place for it. */
   nir_def *exists, *is_copied;
   /* Whether it has broken a rule that makes it inert in the copy. */
   nir_def *is_harmful;
   struct nir_gpu_av_broken_rule broken;
};

#define nir_gpu_av_input_field(item, field)                                                        \
   nir_gpu_av_load_field((item)->b, (item)->input, struct gpu_av_input, field)

/* Loads from the application's memory.  Unless the address is valid, the result is garbage. */
nir_def *nir_gpu_av_read_input(const struct nir_gpu_av_item *item, nir_def *valid, nir_def *address,
                               unsigned words);

/* Whether one buffer holds the size bytes, at most GPU_AV_ADDRESS_STEP, from the address on. */
nir_def *nir_gpu_av_buffer_holds(const struct nir_gpu_av_item *item, nir_def *address,
                                 nir_def *size);

/* The index of the last of the sorted uint64_t values that is not above the key, or else 0. */
nir_def *nir_gpu_av_search(nir_builder *b, nir_def *array, nir_def *count, nir_def *key);

/* Of the rules that an item breaks, the first is reported.  Values may be NULL, and an address
 * takes two of the three.  Both return broken.
 */
nir_def *nir_gpu_av_judge_item(struct nir_gpu_av_item *item, nir_def *broken, enum gpu_av_rule rule,
                               nir_def *first, nir_def *second);
nir_def *nir_gpu_av_judge_item_by(struct nir_gpu_av_item *item, nir_def *rule, nir_def *first,
                                  nir_def *second);

/* The same for a rule that makes the item inert. */
void nir_gpu_av_forbid(struct nir_gpu_av_item *item, nir_def *broken, enum gpu_av_rule rule,
                       nir_def *first, nir_def *second);

/* Gives the item its place in the copy.  Both arrays have this many vectors of 32-bit words. */
void nir_gpu_av_copy_item(const struct nir_gpu_av_item *item, nir_def *const *good,
                          nir_def *const *inert, unsigned count);

/* nir_gpu_av_builds.c */

void nir_gpu_av_check_triangle(struct nir_gpu_av_item *item);
void nir_gpu_av_check_box(struct nir_gpu_av_item *item);
void nir_gpu_av_check_instance(struct nir_gpu_av_item *item);

/* nir_gpu_av_copies.c.  All of a subgroup is at one copy. */

void nir_gpu_av_check_copy(struct nir_gpu_av_item *item);
void nir_gpu_av_check_image_copy(struct nir_gpu_av_item *item);
void nir_gpu_av_check_depth(struct nir_gpu_av_item *item);

#endif
