/* SPDX-License-Identifier: MIT */

#ifndef NIR_GPU_AV_BUFFERS_H
#define NIR_GPU_AV_BUFFERS_H

/* What marking and blocking know of an access through a buffer's descriptor. */

#include "nir_gpu_av_checks.h"

#define BUFFER_MODES (nir_var_mem_ubo | nir_var_mem_ssbo)

/* A pointer into a buffer is an index of two words, or an address and a range, and then an offset.
 */
#define INDEX_WORDS   2
#define ADDRESS_WORDS 3

#define OFFSET_CHANNEL(pointer) ((pointer)->num_components - 1)

/* Some bytes at an offset from a descriptor. */
struct nir_gpu_av_buffer_access {
   nir_def *root;
   bool is_uniform;
   enum gpu_av_excuse excuse;

   /* Unknown for a variable pointer, whose root may also carry an offset. */
   bool binding_known;
   struct nir_gpu_av_binding binding;

   struct nir_gpu_av_sum offset;
   uint32_t size;
};

/* nir_gpu_av_buffer_access.c */

/* Returns false if the access cannot be followed, and so goes unchecked. */
bool nir_gpu_av_analyze_buffer(struct nir_gpu_av_pass *pass, struct nir_gpu_av_byte_range bytes,
                               struct nir_gpu_av_buffer_access *access);

/* Descriptors with the same bytes share an opaque entry, so the driver's size is the more exact. */
bool nir_gpu_av_buffer_has_shadow(const struct nir_gpu_av_pass *pass,
                                  const struct nir_gpu_av_buffer_access *access);

/* Without a shadow only the driver knows the range, and it tells only a storage buffer's. */
bool nir_gpu_av_tests_buffer_range(const struct nir_gpu_av_pass *pass,
                                   const struct nir_gpu_av_buffer_access *access);

/* The GPU_AV_DESC_* flags that its descriptor is tested for. */
uint32_t nir_gpu_av_buffer_needs(const struct nir_gpu_av_pass *pass,
                                 const struct nir_gpu_av_buffer_access *access);

/* The offset as the driver would compute it, in 32 bits. */
nir_def *nir_gpu_av_wrapped_offset(nir_builder *b, const struct nir_gpu_av_buffer_access *access);

/* Whether the offset is a sum of parts that cannot be negative. */
bool nir_gpu_av_offset_is_plain(const struct nir_gpu_av_buffer_access *access);

nir_def *nir_gpu_av_exceeds_range(struct nir_gpu_av_pass *pass,
                                  const struct nir_gpu_av_buffer_access *access, nir_def *range);

/* The access's root, but with element 0 where the descriptor is not to be read.  NULL if the
 * shader has no descriptor that can be.
 */
nir_def *nir_gpu_av_safe_root(struct nir_gpu_av_pass *pass,
                              const struct nir_gpu_av_buffer_access *access, nir_def *avoid);

struct nir_gpu_av_descriptor
nir_gpu_av_look_up_buffer(struct nir_gpu_av_pass *pass,
                          const struct nir_gpu_av_buffer_access *access);

/* A shader that asks for a length may use all that the driver tells it of, in any buffer. */
nir_def *nir_gpu_av_allowed_range(const struct nir_gpu_av_pass *pass, nir_builder *b,
                                  nir_def *range);

void nir_gpu_av_test_buffer(struct nir_gpu_av_pass *pass,
                            const struct nir_gpu_av_buffer_access *access, bool with_range,
                            struct nir_gpu_av_fault *fault);

/* NULL if never. */
nir_def *nir_gpu_av_must_block(struct nir_gpu_av_pass *pass,
                               const struct nir_gpu_av_buffer_access *access);

/* Asking for an array's length uses the descriptor, and no bytes.  Returns the array. */
nir_deref_instr *nir_gpu_av_as_length_query(nir_instr *instr);

/* nir_gpu_av_buffer_blocking.c */

void nir_gpu_av_block_buffer(struct nir_gpu_av_pass *pass, nir_instr *instr);

#endif
