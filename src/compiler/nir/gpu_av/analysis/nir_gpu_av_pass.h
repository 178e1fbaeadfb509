/* SPDX-License-Identifier: MIT */

#ifndef NIR_GPU_AV_PASS_H
#define NIR_GPU_AV_PASS_H

/* The state of marking or expansion, which all parts of the passes share. */

#include "compiler/nir/gpu_av/nir_gpu_av.h"
#include "compiler/nir/gpu_av/nir_gpu_av_hooks.h"
#include "gpu_av/abi/gpu_av_layout.h"
#include "gpu_av/abi/gpu_av_options.h"
#include "gpu_av/abi/gpu_av_sites.h"
#include "util/hash_table.h"

/* Some bytes of a buffer: an offset from the last deref that is not constant. */
struct nir_gpu_av_byte_range {
   nir_deref_instr *anchor;
   uint32_t offset, size;
   /* Whether they are a row of a cooperative matrix. */
   bool is_matrix;
};

/* "size" units at index * stride + start, which must end within a range. */
struct nir_gpu_av_extent {
   nir_def *index;
   uint32_t stride, start, size;
   nir_def *range;
};

/* The result of testing a site: when it fails, and what is reported then.  gpu_av_sites.h
 * says what each kind of site puts in the detail and the values.
 */
struct nir_gpu_av_fault {
   nir_def *bad;
   /* 32 bits each, or NULL for 0. */
   nir_def *detail;
   nir_def *values[GPU_AV_FAULT_VALUES];
   /* Whether the access, if it is not blocked, can bring the device down. */
   bool fatal;
   /* Whether the invocation may never get to a later report. */
   bool urgent;
   /* Whether, in a correct program, the test of an earlier marker answers for it. */
   bool merged;
   /* Whether OpenGL's front end can tell before a command whether it may fail. */
   bool foreseen;

   /* The next two let a test wait for its report, if the other words are those of the entry. */

   /* With a range: bad says just that this exceeds it, and the first value is its start. */
   struct nir_gpu_av_extent extent;
   /* Whether bad was built at the entry. */
   bool steady;
};

/* A marker that could not be proved harmless. */
struct nir_gpu_av_check {
   nir_intrinsic_instr *marker;
   uint32_t row;
   /* Which of the row's checks it is, once nir_gpu_av_split_checks() has told them apart. */
   uint8_t part;
   struct nir_gpu_av_fault fault;
};

struct nir_gpu_av_pass {
   nir_builder b;
   const struct nir_gpu_av_options *options;
   struct nir_gpu_av_stats *stats;
   void *mem_ctx;

   /* Builds at the top of the function, for what is the same in all of it. */
   nir_builder entry;
   nir_def *record;
   /* Three 32-bit components. */
   nir_def *invocation;
   /* What nir_gpu_av_look_up() has built there. */
   struct hash_table_u64 *descriptors;
   /* The same for nir_gpu_av_test_traits(). */
   struct hash_table *trait_tests;

   /* NULL unless a check of nir_gpu_av_workgroup.h applies. */
   struct nir_gpu_av_workgroup *workgroup;

   /* While marking */
   struct hash_table_u64 *rows_by_offset;
   bool writes_memory;
   /* Of uint32_t: the SPIR-V offsets of the calls that the instruction is in, outermost first. */
   struct util_dynarray calls;
   /* The positions that have a storage note. */
   struct hash_table_u64 *noted;
   struct {
      /* The vertices and primitives that this invocation may write. */
      nir_variable *counts;
      struct set *varying;
      /* An access for which the last marker stands too. */
      nir_instr *next_part;
   } mesh;

   /* While expanding */
   struct hash_table *ranges;
   struct nir_gpu_av_floats *floats;
   /* How many markers compare a descriptor's index across the draw. */
   uint32_t draw_sites;
   /* Whether a site needs the peak in its struct gpu_av_slot. */
   bool needs_peaks;
   /* What stands in for a null pointer to a storage buffer, once one has been needed. */
   nir_def *stand_in;
   /* Of struct nir_gpu_av_cover, by marker. */
   struct hash_table *covers;
   /* The last byte range that a marker tested, for the access that follows it. */
   struct {
      struct nir_gpu_av_byte_range bytes;
      uint32_t spirv_offset;
      nir_def *bad;
   } tested;
};

static inline bool
nir_gpu_av_checks(const struct nir_gpu_av_pass *pass, enum gpu_av_check check)
{
   return gpu_av_check_enabled(pass->options->user, check);
}

static inline bool
nir_gpu_av_blocks(const struct nir_gpu_av_pass *pass)
{
   return !(pass->options->user->flags & GPU_AV_FAST);
}

static inline bool
nir_gpu_av_is_opengl(const struct nir_gpu_av_pass *pass)
{
   return pass->options->phase != NIR_GPU_AV_ALL_AT_ONCE;
}

static inline bool
nir_gpu_av_reports_at_once(const struct nir_gpu_av_pass *pass, const struct nir_gpu_av_fault *fault)
{
   return fault->urgent || (fault->fatal && !nir_gpu_av_blocks(pass));
}

/* Whether to test bounds, given that robustness may make it legal to break them. */
static inline bool
nir_gpu_av_tests_bounds(const struct nir_gpu_av_pass *pass, enum gpu_av_check check,
                        enum gpu_av_excuse excuse)
{
   return nir_gpu_av_checks(pass, check) && (!excuse || excuse >= GPU_AV_EXCUSE_FIRST_ASKED ||
                                             (pass->options->user->flags & GPU_AV_STRICT));
}

static inline void
nir_gpu_av_note_gap(const struct nir_gpu_av_pass *pass, enum gpu_av_gap gap)
{
   pass->options->table->gaps |= BITFIELD_BIT(gap);
}

/* Unlike any other marker, these are the application's own work. */
static inline bool
nir_gpu_av_is_print(nir_instr *instr)
{
   return nir_gpu_av_as_intrinsic(instr, nir_intrinsic_gpu_av_print_word) ||
          nir_gpu_av_as_intrinsic(instr, nir_intrinsic_gpu_av_print);
}

static inline uint32_t
nir_gpu_av_spirv_offset(nir_instr *instr)
{
   return instr && instr->has_debug_info ? nir_instr_get_debug_info(instr)->spirv_offset : 0;
}

/* An empty array that lasts as long as the pass. */
struct util_dynarray nir_gpu_av_new_array(const struct nir_gpu_av_pass *pass);

/* Appends each nir_instr * but the probes, so that a pass can add control flow as it goes through
 * them. */
void nir_gpu_av_collect_instrs(nir_function_impl *impl, struct util_dynarray *instrs);

#endif
