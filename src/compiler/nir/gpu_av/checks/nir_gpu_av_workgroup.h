/* SPDX-License-Identifier: MIT */

#ifndef NIR_GPU_AV_WORKGROUP_H
#define NIR_GPU_AV_WORKGROUP_H

/* What the checks that keep their state in workgroup memory have in common.
 *
 * They add only markers while marking, so that the optimizer treats the shader as
 * it would have.  Their expand functions build the code, and leave each site's
 * marker as nir_gpu_av_mark_rule() would have made it.
 */

#include "nir_gpu_av_checks.h"

struct nir_gpu_av_workgroup {
   /* While marking */
   struct hash_table *regions;
   /* Whether something may write workgroup memory without saying where. */
   bool has_unknown_write;
   uint32_t race_words, uninit_words, barriers;

   /* While expanding */
   nir_def *index, *size, *invocations, *subgroup_size;
   /* Follows the code that clears our memory, once there is some. */
   nir_instr *start;
   bool has_memory;
};

/* nir_gpu_av_workgroup.c */

/* Whether the check is on, and has a workgroup to look at. */
bool nir_gpu_av_checks_workgroup(const struct nir_gpu_av_pass *pass, enum gpu_av_check check);

/* Adds a note that has no sources to speak of. */
void nir_gpu_av_add_note(nir_builder *b, enum nir_gpu_av_note_kind kind);

/* Returns the instruction if it is a barrier at which the whole workgroup waits. */
nir_intrinsic_instr *nir_gpu_av_as_workgroup_barrier(nir_instr *instr);

/* Gives a site's marker its verdict.  Values may be NULL. */
void nir_gpu_av_judge(nir_builder *b, nir_intrinsic_instr *marker, nir_def *bad,
                      enum gpu_av_rule rule, nir_def *first, nir_def *second, nir_def *third);

/* Takes words that are zero when the shader starts, and returns the first one's
 * number.  If the driver has no room, notes that the check is left out and returns -1.
 */
int nir_gpu_av_reserve_words(struct nir_gpu_av_pass *pass, enum gpu_av_check check, uint32_t count);

/* The whole workgroup must do this together. */
void nir_gpu_av_clear_words(struct nir_gpu_av_pass *pass, uint32_t first, uint32_t count);

nir_instr *nir_gpu_av_wait_for_workgroup(nir_builder *b);

nir_def *nir_gpu_av_load_word(nir_builder *b, nir_def *word);
void nir_gpu_av_store_word(nir_builder *b, nir_def *word, nir_def *value);
nir_def *nir_gpu_av_update_word(nir_builder *b, nir_def *word, nir_atomic_op op, nir_def *value);
/** Stores the value only if the word is still as expected. */
void nir_gpu_av_replace_word(nir_builder *b, nir_def *word, nir_def *expected, nir_def *value);

/* nir_gpu_av_cells.c */

enum nir_gpu_av_access_kind {
   NIR_GPU_AV_STORE,
   NIR_GPU_AV_LOAD,
   /* An atomic that writes, whether it reads or not. */
   NIR_GPU_AV_ATOMIC_WRITE,
   NIR_GPU_AV_ATOMIC_LOAD,
   NIR_GPU_AV_ACCESS_KIND_COUNT,
};

/* A shared variable, or all the blocks that alias each other. */
struct nir_gpu_av_region {
   /* In bytes.  Every access covers whole cells. */
   uint32_t size, cell_size;
   /* A bit for each enum nir_gpu_av_access_kind. */
   uint32_t uses;
   bool is_zeroed;
   /* Where each check's words for it start, plus one, or 0 until they are needed. */
   uint32_t race_words, uninit_words;
};

#define NIR_GPU_AV_MAX_LEVELS 5

struct nir_gpu_av_shared_access {
   nir_intrinsic_instr *intr;
   nir_deref_instr *deref;
   struct nir_gpu_av_region *region;
   enum nir_gpu_av_access_kind use;

   /* In bytes, with each index that is not constant at 0. */
   uint32_t offset;
   unsigned level_count;
   struct {
      nir_def *index;
      uint32_t stride, length;
   } levels[NIR_GPU_AV_MAX_LEVELS];

   /* Of a scalar or vector: the components that count, and their size and distance. */
   nir_component_mask_t components;
   uint32_t scalar_size, scalar_stride;
};

/* Finds the regions, and chooses the size of their cells. */
void nir_gpu_av_find_regions(struct nir_gpu_av_pass *pass);

/* Returns false unless the instruction accesses a known place in workgroup memory. */
bool nir_gpu_av_find_shared_access(struct nir_gpu_av_pass *pass, nir_instr *instr,
                                   struct nir_gpu_av_shared_access *access);

/* With the spare one that stands for all outside the region. */
uint32_t nir_gpu_av_cell_count(const struct nir_gpu_av_region *region);

/* Adds markers for the cells of the access: a site for the rule or, without one,
 * NIR_GPU_AV_NOTE_WRITE.  first_word is where the check's words for the region start.
 */
void nir_gpu_av_mark_cells(struct nir_gpu_av_pass *pass,
                           const struct nir_gpu_av_shared_access *access, enum gpu_av_rule rule,
                           uint32_t first_word);

/* What such a marker holds. */
struct nir_gpu_av_cell {
   uint32_t first_word, count, region_uses;
   enum nir_gpu_av_access_kind use;
};

struct nir_gpu_av_cell nir_gpu_av_cell_of_marker(nir_intrinsic_instr *marker);

struct nir_gpu_av_verdict {
   nir_def *bad;
   /* The cell's number, and what else the check has to say of it. */
   nir_def *cell, *value;
};

/* Builds the code for one cell.  Sets bad and value, or leaves them NULL. */
typedef void nir_gpu_av_cell_builder(const void *data, nir_intrinsic_instr *marker,
                                     struct nir_gpu_av_verdict *verdict);

/* Builds the code for a marker's cells before it, and returns the first bad one's verdict.
 * An index that is out of range leads to the spare cell, and is never bad.
 */
struct nir_gpu_av_verdict nir_gpu_av_build_cells(struct nir_gpu_av_pass *pass,
                                                 nir_intrinsic_instr *marker,
                                                 nir_gpu_av_cell_builder *build, const void *data);

#endif
