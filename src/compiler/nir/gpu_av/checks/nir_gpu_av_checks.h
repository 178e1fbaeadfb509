/* SPDX-License-Identifier: MIT */

#ifndef NIR_GPU_AV_CHECKS_H
#define NIR_GPU_AV_CHECKS_H

/* The families of checks, and what one of them needs of another. */

#include "compiler/nir/gpu_av/emit/nir_gpu_av_emit.h"

/* Builds the test that a site's marker stands for.  Leaves fault->bad NULL if it cannot fail. */
typedef void nir_gpu_av_tester(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *marker,
                               const struct gpu_av_site_facts *site,
                               struct nir_gpu_av_fault *fault);

/* A family of checks.  Each function is called with the cursor before the instruction. */
struct nir_gpu_av_family {
   /* Adds what belongs at the top of the entry point. */
   void (*mark_entry)(struct nir_gpu_av_pass *pass);

   /* Adds markers for one of the application's instructions. */
   void (*mark)(struct nir_gpu_av_pass *pass, nir_instr *instr);

   /* Removes markers that optimization has made needless, before any is expanded. */
   void (*simplify)(struct nir_gpu_av_pass *pass);

   /* Builds what the family's markers need after optimization, before any is tested. */
   void (*expand)(struct nir_gpu_av_pass *pass, const struct util_dynarray *instrs);

   /* Tests the sites of one kind, whichever family has marked them. */
   nir_gpu_av_tester *test;
   enum gpu_av_site_kind site_kind;

   /* Keeps an instruction that has survived optimization from doing harm. */
   void (*block)(struct nir_gpu_av_pass *pass, nir_instr *instr);

   /* Whether OpenGL marks it after linking: no optimization speculates what it checks. */
   bool after_linking;
   /* Whether it then marks before linking as well. */
   bool before_linking_too;
   /* Whether it marks, after linking, the loads of uniforms that have come from another stage. */
   bool marks_moved_uniforms;
};

#define FAMILY(name) extern const struct nir_gpu_av_family nir_gpu_av_##name;
#include "nir_gpu_av_families.h"
#undef FAMILY

/* In the order in which they see an instruction.  Ends with NULL. */
extern const struct nir_gpu_av_family *const nir_gpu_av_families[];

/* nir_gpu_av_buffers.c and nir_gpu_av_pointers.c */

bool nir_gpu_av_mark_buffer(struct nir_gpu_av_pass *pass, nir_instr *instr,
                            enum gpu_av_access access, struct nir_gpu_av_byte_range bytes);

/* Whether an access to the byte range must be blocked, or NULL if never. */
nir_def *nir_gpu_av_buffer_is_bad(struct nir_gpu_av_pass *pass, struct nir_gpu_av_byte_range bytes);
nir_def *nir_gpu_av_pointer_is_bad(struct nir_gpu_av_pass *pass,
                                   struct nir_gpu_av_byte_range bytes);

/* How many bytes one buffer holds from the address on, if positive.  low is its low word. */
nir_def *nir_gpu_av_read_room(nir_builder *b, nir_def *table, nir_def *address, nir_def *low);

/* Builds what a gpu_av_address_room stands for. */
nir_def *nir_gpu_av_find_room(nir_builder *b, nir_intrinsic_instr *intr);

/* nir_gpu_av_choices.c */

/* Whether the root of a variable pointer is OpConstantNull. */
nir_def *nir_gpu_av_is_null_pointer(nir_builder *b, nir_def *root);

/* A storage buffer's root, or where it is null, one whose descriptor the driver can read. */
nir_def *nir_gpu_av_replace_null_pointer(struct nir_gpu_av_pass *pass, nir_def *root,
                                         nir_def *null);

/* nir_gpu_av_merge.c */

/* Bytes that hold the byte ranges of several pointer markers, the first of which dominates the
 * rest. */
struct nir_gpu_av_cover {
   const nir_intrinsic_instr *first;
   /* From the start of the first marker's byte range. */
   int32_t offset;
   uint32_t size;
   /* Whether no one buffer holds them all, once the first marker is tested. */
   nir_def *outside;
};

/* Fills in pass->covers.  A marker that shares with none may have a cover or not. */
void nir_gpu_av_plan_covers(struct nir_gpu_av_pass *pass);

/* nir_gpu_av_arrays.c */

/* Whether an index is not below a length, or NULL if it is known to be. */
nir_def *nir_gpu_av_index_is_bad(struct nir_gpu_av_pass *pass, nir_scalar index, uint32_t length);

/* Marks an access's indices into the sized arrays inside a buffer's block. */
void nir_gpu_av_mark_members(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *intr,
                             enum gpu_av_access access);

/* Blocks the instruction's bad indices into variables of these modes. */
void nir_gpu_av_block_indices(struct nir_gpu_av_pass *pass, nir_instr *instr,
                              nir_variable_mode modes);

/* nir_gpu_av_matrices.c */

/* How a cooperative matrix lies in memory. */
struct nir_gpu_av_matrix_shape {
   /* The stride counts in these, which is the size of what the pointer points to. */
   uint32_t unit;
   uint32_t rows, row_size;
};

struct nir_gpu_av_matrix_shape nir_gpu_av_matrix_shape(nir_intrinsic_instr *load_or_store);

/* nir_gpu_av_images.c */

/* Follows the deref of an image or sampler to its binding.  Returns false if it has none. */
bool nir_gpu_av_chase_image(nir_builder *b, const nir_src *source,
                            struct nir_gpu_av_binding *binding);

/* nir_gpu_av_traits.c */

/* The set of enum gpu_av_image_trait that an access to an image needs, if any can be tested. */
uint32_t nir_gpu_av_needed_traits(const struct nir_gpu_av_pass *pass, nir_instr *instr);

/* The traits that a view has together with a sampler, whose source may be no deref. */
nir_def *nir_gpu_av_read_traits(struct nir_gpu_av_pass *pass, const nir_src *view,
                                const nir_src *sampler);

/* Makes a descriptor's fault happen also where it lacks one of the needed traits. */
void nir_gpu_av_test_traits(struct nir_gpu_av_pass *pass, const nir_src *view,
                            const nir_src *sampler, uint32_t needed,
                            struct nir_gpu_av_fault *fault);

/* nir_gpu_av_mesh.c */

/* Whether the deref picks a vertex or primitive, with an index that mesh-output checks. */
bool nir_gpu_av_is_mesh_element(const struct nir_gpu_av_pass *pass, nir_deref_instr *deref);

#endif
