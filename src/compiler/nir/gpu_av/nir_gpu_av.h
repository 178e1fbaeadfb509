/* SPDX-License-Identifier: MIT */

#ifndef NIR_GPU_AV_H
#define NIR_GPU_AV_H

/* GPU-assisted validation and timing, in passes around a driver's optimizer.
 *
 * nir_gpu_av_mark() runs before optimization can erase a bad access.  It puts a
 * marker beside each access and a row in the site table.  Markers compute
 * nothing and cost nothing, so the optimizer treats the shader as it would have.
 *
 * nir_gpu_av_expand() runs before derefs are lowered.  It drops the markers that
 * optimization has proved harmless, turns the rest into comparisons with shared
 * report loops, blocks bad accesses and adds the timer.  What it emits finds the
 * hidden memory through load_gpu_av_record, which the driver lowers.
 *
 * nir_gpu_av_lower() builds those loops and the address look-ups.  Expansion calls
 * it, unless the driver would rather do so once its optimizer is done.
 */

#include "nir.h"

#ifdef __cplusplus
extern "C" {
#endif

struct gpu_av_options;
struct gpu_av_session;
struct gpu_av_site_table;

#define NIR_GPU_AV_MAX_GROUP_SIZE 32

/** So high that only a range of the full 4 GiB holds it, yet no vector wraps from there. */
#define NIR_GPU_AV_FAR_OFFSET 0xffffff00u

/** The FLAGS of a gpu_av_report or a gpu_av_flush. */
enum nir_gpu_av_report_flag {
   /** The slot's peak is wanted. */
   NIR_GPU_AV_REPORT_PEAK = 1 << 0,
   /** The shader may not outlive the fault. */
   NIR_GPU_AV_REPORT_AT_ONCE = 1 << 1,
};

/** What the passes must know about a driver. */
struct nir_gpu_av_driver {
   /**
    * An offset at which the driver drops any buffer store and loads zero,
    * whatever the descriptor holds.  With 0, a branch guards each access.
    */
   uint32_t blocked_offset;
   /**
    * Whether blocked_offset is safe only with a valid descriptor.  Then NIR_GPU_AV_NULL_ELEMENT
    * of any buffer binding, even of an unbound set, must be a null descriptor.  So must be the
    * image and the sampler of a nir_tex_instr that has it as its texture_offset.  With
    * checks_ranges, the driver must also honour gpu_av_clip.
    */
   bool has_null_element;

   /** Whether every offset past a range is as harmless, but for what an atomic returns. */
   bool checks_ranges;
   /** Whether that holds of a storage buffer's first byte past it. */
   bool exact_storage_ranges;

   /** If not 0, the power of two to which it rounds a buffer's range up, as length() shows. */
   uint8_t range_granule;

   mesa_scope clock_scope;
   /** How many of the clock's low bits count, at most 32. */
   uint8_t clock_bits;
   /**
    * Whether it is a CPU's wall clock, with ticks of about 1 ns, which runs on while a subgroup
    * waits at a barrier or its thread is interrupted.
    */
   bool clock_counts_others;

   /** Whether other subgroups run at a subgroup barrier, as if it were the workgroup's. */
   bool subgroup_barriers_yield;

   /**
    * The bytes of workgroup memory that a shader can really have, with what checks add
    * to it.  A check that does not fit is left out, with a warning.
    */
   uint32_t compute_memory, task_memory, mesh_memory;

   /** 32 or 64 */
   uint8_t ballot_bits;

   /**
    * How many sites share a report loop, or 0 for NIR_GPU_AV_MAX_GROUP_SIZE.
    * More make less code, and keep more values in registers.
    */
   uint16_t group_size;

   /** Whether the driver calls nir_gpu_av_lower() itself, and compiles gpu_av_fence. */
   bool lowers_late;

   /**
    * Whether the driver's compiler reports faults and reads the address table itself,
    * as gpu_av_native.h does.  It must then compile the native intrinsics that
    * src/gpu_av/README.md lists, and load_core_id as any number that tends to differ
    * between threads.
    */
   bool native;
};

/** The sets in which OpenGL's blocks appear.  A block's element is its slot. */
enum nir_gpu_av_block_set {
   NIR_GPU_AV_UNIFORM_BLOCKS = 1,
   NIR_GPU_AV_STORAGE_BLOCKS,
};

/**
 * OpenGL's linker optimizes a shader before it lays out its resources, and the
 * application sees which of them are left.  So it is marked in two parts.
 */
enum nir_gpu_av_phase {
   NIR_GPU_AV_ALL_AT_ONCE,
   NIR_GPU_AV_BEFORE_LINKING,
   NIR_GPU_AV_AFTER_LINKING,
};

/** For each kind of access, the enum gpu_av_excuse that makes it legal out of bounds. */
struct nir_gpu_av_excuses {
   uint8_t uniform_buffers, inline_blocks, storage_buffers, matrices, images;
};

/** The same must be given to mark and expand. */
struct nir_gpu_av_options {
   const struct gpu_av_options *user;
   const struct nir_gpu_av_driver *driver;

   /** Filled in by nir_gpu_av_mark(). */
   struct gpu_av_site_table *table;

   struct nir_gpu_av_excuses excuses;
   /** May be NULL. */
   bool (*is_inline_block)(uint32_t set, uint32_t binding, void *data);

   /** Whether the sets are in descriptor buffers. */
   bool opaque_descriptors;
   /** Whether there are heaps instead, whose mappings must have been lowered. */
   bool heaps;
   /** What a descriptor's offset there must be a multiple of. */
   uint32_t buffer_alignment, image_alignment, sampler_alignment;

   /** Whether one record may serve several shaders of this stage, as it does in a trace. */
   bool shares_record;
   /** Whether a mesh shader runs without a task shader. */
   bool lacks_task;

   /** Whether the ray tracing pipeline was created to skip these. */
   bool pipeline_skips_triangles, pipeline_skips_boxes;

   /** How many mesh workgroups a task workgroup may launch, on each axis and in all. */
   uint32_t max_mesh_workgroups[3], max_mesh_workgroup_total;

   /** Any but the first means OpenGL, which has no descriptors but arrays of known length. */
   enum nir_gpu_av_phase phase;
   /** For OpenGL: builds the size in bytes of the range that is bound to a block. */
   nir_def *(*block_size)(nir_builder *b, enum nir_gpu_av_block_set set, nir_def *slot, void *data);
   /** For OpenGL: tells how many of a block's bytes a site with a constant offset needs. */
   void (*note_extent)(enum nir_gpu_av_block_set set, uint32_t slot, uint32_t end, void *data);
   /**
    * If not NULL, builds the address of the shader's timer without a load from the record,
    * and one less than its number of shards.
    */
   nir_def *(*find_timer)(nir_builder *b, nir_def **shard_mask, void *data);

   /** For these functions. */
   void *data;
};

struct nir_gpu_av_stats {
   /** Sites that need no code, that share the test of an earlier one, and that have their own. */
   uint32_t proved, merged, kept;
   uint32_t report_loops;
   /** Whether a site can fail although each block holds what note_extent() was told. */
   bool has_unforeseen;

   /** Accesses of a form that cannot be checked. */
   uint32_t unchecked;
   bool out_of_memory;
   /** Whether the shader is timed only as a whole, although "lines" is on. */
   bool too_many_lines;

   /** A bit for each enum gpu_av_check that did not fit in this much workgroup memory. */
   uint32_t without_room, workgroup_memory;
};

/** What nir_shader::gpu_av points to, where a front end has nowhere else to keep it. */
struct nir_gpu_av_compilation {
   struct nir_gpu_av_options options;
   struct nir_gpu_av_stats stats;
};

/**
 * Needs SPIR-V offsets in the debug information, inlined functions, and
 * nir_opt_copy_prop() and nir_opt_deref().  System values must not be lowered yet.
 */
bool nir_gpu_av_mark(nir_shader *shader, const struct nir_gpu_av_options *options,
                     struct nir_gpu_av_stats *stats);

/** Leaves local variables, which the driver's next optimization loop turns into values. */
bool nir_gpu_av_expand(nir_shader *shader, const struct nir_gpu_av_options *options,
                       struct nir_gpu_av_stats *stats);

/**
 * Builds the report loops and address look-ups, which nir_gpu_av_expand() leaves to
 * a driver with lowers_late.  It emits global accesses, ballots, and scalar arithmetic
 * that has 32 bits but for the sums in addresses.  It needs no variables.
 */
bool nir_gpu_av_lower(nir_shader *shader, unsigned ballot_bits);

/**
 * Removes each marker and guard that alone keeps an input, a uniform or a resource in
 * use.  What it stood for has been optimized away.
 */
bool nir_gpu_av_prune(nir_shader *shader);

/**
 * Blocks bad indices into variables of these modes now, for a caller that must lower
 * them before nir_gpu_av_expand().  nir_var_image stands for samplers too.  In OpenGL
 * only this blocks arrays of samplers, images and blocks.
 */
bool nir_gpu_av_block_arrays(nir_shader *shader, const struct nir_gpu_av_options *options,
                             unsigned modes);

/** Tells the user what the passes did and could not do, as the options ask. */
void nir_gpu_av_log_stats(nir_shader *shader, const struct nir_gpu_av_options *options,
                          const struct nir_gpu_av_stats *stats, struct gpu_av_session *session);

/**
 * The compute shader that checks indirect arguments.  Its push constants are the
 * address of a struct gpu_av_indirect, and it reports under the table's key.
 */
nir_shader *nir_gpu_av_build_indirect(struct gpu_av_site_table *table);

/** The same for a struct gpu_av_inputs, with a bit for each enum gpu_av_input_kind that it has. */
nir_shader *nir_gpu_av_build_inputs(struct gpu_av_site_table *table, uint32_t kinds);

/** The same for a struct gpu_av_transfer. */
nir_shader *nir_gpu_av_build_transfer(struct gpu_av_site_table *table, bool finds_races);

#ifdef __cplusplus
}
#endif

#endif
