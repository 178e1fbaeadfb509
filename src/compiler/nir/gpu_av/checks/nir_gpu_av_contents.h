/* SPDX-License-Identifier: MIT */

#ifndef NIR_GPU_AV_CONTENTS_H
#define NIR_GPU_AV_CONTENTS_H

/* What memory-race and uninit-memory share between buffers and images. */

#include "compiler/nir/gpu_av/emit/nir_gpu_av_tags.h"
#include "nir_gpu_av_checks.h"

struct nir_gpu_av_contents {
   struct nir_gpu_av_pass *pass;
   struct nir_gpu_av_command_order order;
   /* It starts with the contents of no descriptor. */
   nir_def *page_table;

   /* The workgroup and invocation of a tag, and how many barriers have been passed. */
   nir_def *who;
   nir_variable *barriers;
   bool has_barriers, within_command, all_atomic;

   /* Of a row plus one, by the site's position, rule and binding. */
   struct hash_table_u64 *rows;
   /* Of the components that are more than copied, by the result of an access. */
   struct hash_table *used;
   /* Of struct nir_gpu_av_read */
   struct util_dynarray reads;
};

/* One of the application's accesses. */
struct nir_gpu_av_contents_access {
   nir_instr *instr;
   nir_deref_instr *deref;
   enum gpu_av_access kind;
   bool is_image;
   /* A pointer has the set GPU_AV_UNKNOWN_SET. */
   struct nir_gpu_av_binding binding;
};

/* A value that is reported where it is used, if it was never written. */
struct nir_gpu_av_read {
   int row;
   /* What the rest of the shader reads instead, since only ALU results can be followed. */
   nir_def *copy;
   nir_component_mask_t used;
   /* Component i is undefined if unwritten & masks[i]. */
   nir_def *unwritten;
   uint32_t masks[NIR_MAX_VEC_COMPONENTS];
   nir_def *values;
};

#define nir_gpu_av_contents_field(b, contents, field)                                              \
   nir_gpu_av_load_field(b, contents, struct gpu_av_contents, field)

/* nir_gpu_av_touches.c */

/* Adds the rows that the two functions below may need for the access. */
void nir_gpu_av_add_contents_sites(struct nir_gpu_av_pass *pass,
                                   const struct nir_gpu_av_contents_access *access);

void nir_gpu_av_index_contents_sites(struct nir_gpu_av_contents *c);

/* Where "valid", tags the cells and looks for a race.  It fills in the rest of touch.  value is
 * what is stored, or NULL.  first and second are a fault's.  Returns the unwritten cells.
 */
nir_def *nir_gpu_av_touch_cells(struct nir_gpu_av_contents *c,
                                const struct nir_gpu_av_contents_access *access,
                                struct nir_gpu_av_touch touch, nir_def *valid, nir_def *value,
                                nir_def *first, nir_def *second);

/* Call it for each access before adding any code, since a store's tag uses what is stored. */
void nir_gpu_av_note_uses(struct nir_gpu_av_contents *c, nir_instr *instr);

/* Returns NULL unless uninit-memory applies.  The caller fills in the last three fields. */
struct nir_gpu_av_read *nir_gpu_av_add_read(struct nir_gpu_av_contents *c,
                                            const struct nir_gpu_av_contents_access *access);

/* Call last, since it may add no control flow. */
void nir_gpu_av_mark_reads(struct nir_gpu_av_contents *c);

/* nir_gpu_av_layers.c */

/* Builds both checks for an image's access, at the cursor. */
void nir_gpu_av_follow_image(struct nir_gpu_av_contents *c,
                             const struct nir_gpu_av_contents_access *access, nir_def *contents);

#endif
