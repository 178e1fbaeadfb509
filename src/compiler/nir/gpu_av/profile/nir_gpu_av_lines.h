/* SPDX-License-Identifier: MIT */

#ifndef NIR_GPU_AV_LINES_H
#define NIR_GPU_AV_LINES_H

/* "lines" and "counts".  Hits are the source's, so probes for them are placed before
 * optimization.  Work and time are the optimized shader's, which is cut up by the
 * positions that its instructions still have.
 */

#include "compiler/nir/gpu_av/nir_gpu_av_probes.h"
#include "nir_gpu_av_profile.h"

/* A source line in one call, or a stretch of SPIR-V that stands in for a line. */
struct nir_gpu_av_place {
   /* As in struct gpu_av_line_site. */
   uint32_t spirv_offset, call;
   /* How many instructions a stretch has. */
   uint32_t length;
};

#define NIR_GPU_AV_NO_REGION UINT32_MAX

/* Code that the same invocations run, and equally often: a part of one list of control
 * flow, without what is nested in it.  It ends where an invocation may leave.
 */
struct nir_gpu_av_flow_region {
   /* It starts after this instruction of the block, or with NULL at the block's start. */
   nir_block *block;
   nir_instr *after;
   /* The region that has the enclosing "if" or loop. */
   uint32_t parent;
};

struct nir_gpu_av_step {
   nir_instr *instr;
   uint32_t region;
   /* From nir_gpu_av_place_steps().  May be NULL. */
   const struct nir_gpu_av_place *place;
};

/* One addition to a counter of lanes. */
struct nir_gpu_av_count {
   /* A use() of two booleans, which holds its place: those of a probe. */
   nir_intrinsic_instr *holder;
   bool negated;
   /* Whether the next is elsewhere. */
   bool is_last;
   /* For each invocation.  0 stands for the subgroup's size, once. */
   uint32_t amount;
   uint32_t counter;
};

/* Consecutive instructions of one place. */
struct nir_gpu_av_piece {
   nir_instr *first;
   /* Its struct gpu_av_line_site's place in the run. */
   uint32_t site;
   /* The most that it can cost, in arithmetic instructions. */
   uint32_t weight;
};

#define NIR_GPU_AV_RUN_PIECES 24

/* Pieces that are executed together or not at all. */
struct nir_gpu_av_run {
   struct nir_gpu_av_piece pieces[NIR_GPU_AV_RUN_PIECES];
   struct gpu_av_line_site sites[NIR_GPU_AV_RUN_PIECES];
   uint32_t piece_count, site_count;
   nir_cursor end;
};

/* What expansion plans before it adds checks or reports, and builds after. */
struct nir_gpu_av_plan {
   struct nir_gpu_av_places *places;
   /* Of struct nir_gpu_av_count and struct nir_gpu_av_run */
   struct util_dynarray counts, runs;
};

/* For adding to a timer's counters. */
struct nir_gpu_av_meter {
   struct nir_gpu_av_pass *pass;
   nir_def *shards;
   /* Whether the invocation can write, and the timer has room for the counters. */
   nir_variable *counts;
};

/* nir_gpu_av_time.c */

/* Adds a gpu_av_fence, if the driver takes it.  The clock depends on nothing, and would
 * otherwise be read before the work that it is to measure.  The fence uses none of the
 * shader's values, since one more reader of a float changes what is fused.
 */
void nir_gpu_av_add_fence(struct nir_gpu_av_pass *pass);

/* Which of the timer's shards, or banks, the invocation adds to. */
nir_def *nir_gpu_av_shard_index(struct nir_gpu_av_pass *pass);

/* nir_gpu_av_places.c */

/* Appends each struct nir_gpu_av_flow_region, and a struct nir_gpu_av_step for each instruction. */
void nir_gpu_av_cut_flow(nir_function_impl *impl, struct util_dynarray *regions,
                         struct util_dynarray *steps);

static inline bool
nir_gpu_av_ends_region(nir_instr *instr)
{
   return instr->type == nir_instr_type_jump || nir_gpu_av_is_exit(instr);
}

/* Where to count, given the last instruction that a region has in a block. */
static inline nir_cursor
nir_gpu_av_counting_cursor(nir_instr *last)
{
   return nir_gpu_av_ends_region(last) ? nir_before_instr(last) : nir_after_block(last->block);
}

/* Whether the instruction becomes no code, or is about to be removed. */
bool nir_gpu_av_is_free(nir_instr *instr);

/* Says in which call an instruction is.  What the optimizer makes of it inherits that. */
void nir_gpu_av_set_call(nir_instr *instr, uint32_t call);

/* Without lines, stretches stand in. */
struct nir_gpu_av_places *nir_gpu_av_create_places(struct nir_gpu_av_pass *pass, bool has_lines);

/* NULL if the instruction has no line. */
const struct nir_gpu_av_place *nir_gpu_av_line_of(struct nir_gpu_av_places *places,
                                                  nir_instr *instr);

/* Whether the instruction is the one by which the place is named. */
bool nir_gpu_av_names_place(nir_instr *instr, const struct nir_gpu_av_place *place);

void nir_gpu_av_place_steps(struct nir_gpu_av_places *places, struct util_dynarray *steps);

/* nir_gpu_av_counts.c */

/* Replaces the probes, and gives the table's rows their counters. */
void nir_gpu_av_plan_counts(struct nir_gpu_av_pass *pass, nir_function_impl *impl,
                            struct nir_gpu_av_plan *plan);

/* nir_gpu_av_runs.c */

/* Plans the runs and adds their sites to the table, unless the shader has too many.  No
 * marker or nop is part of a run, so the runs stay valid while the report loops are added.
 */
void nir_gpu_av_plan_runs(struct nir_gpu_av_pass *pass, struct nir_gpu_av_plan *plan);

/* nir_gpu_av_meter.c */

/* Builds at the top of the function. */
struct nir_gpu_av_meter nir_gpu_av_begin_meter(struct nir_gpu_av_pass *pass,
                                               const struct util_dynarray *exits);

/* Opens a branch that one invocation takes for all that count, and returns how many they are. */
nir_def *nir_gpu_av_push_first(const struct nir_gpu_av_meter *meter);

/* Adds to the 64 bits at that offset from an address. */
void nir_gpu_av_add_at(nir_builder *b, nir_def *address, size_t offset, nir_def *amount);

void nir_gpu_av_add_counts(struct nir_gpu_av_pass *pass, const struct util_dynarray *exits,
                           const struct util_dynarray *counts);

/* For a clone that is not to count. */
void nir_gpu_av_drop_counts(nir_function_impl *impl);

/* nir_gpu_av_lines.c */

void nir_gpu_av_time_lines(struct nir_gpu_av_pass *pass, const struct util_dynarray *exits,
                           const struct util_dynarray *runs);

#endif
