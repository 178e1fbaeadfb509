/* SPDX-License-Identifier: MIT */

#ifndef ST_GPU_AV_PRIVATE_H
#define ST_GPU_AV_PRIVATE_H

/* 1. One lock, for the whole process, guards every context's batches.  It is recursive.
 * 2. The open batch is its context's own.  A command changes it under the context's
 *    open_lock alone, which another thread takes, after the first lock, only to read it.
 * 3. A batch is sealed with a fence, and any thread may retire it once that has signalled.
 * 4. Offset 0 holds a record that leads nowhere, for a command that got no memory.
 */

#include "compiler/glsl/gpu_av/gl_gpu_av_program.h"
#include "gpu_av/output/gpu_av_profiler.h"
#include "gpu_av/results/gpu_av_decode.h"
#include "main/mtypes.h"
#include "util/list.h"
#include "util/simple_mtx.h"
#include "util/vma.h"
#include "st_gpu_av.h"
#include "st_gpu_av_passes.h"

/** The offset of the timer that the record at offset 0 leads to. */
#define ST_GPU_AV_NULL_TIMER 2048

/**
 * A stage's constants: the address of its record on llvmpipe, and elsewhere the offsets of its
 * record and of its timer, whose low bits have its shards' mask; then each uniform and storage
 * block's size.
 */
#define ST_GPU_AV_FIRST_SIZE 2
#define ST_GPU_AV_MAX_CONSTANTS                                                                    \
   ALIGN_POT(ST_GPU_AV_FIRST_SIZE + MAX_UNIFORM_BUFFERS + MAX_SHADER_STORAGE_BUFFERS, 4)

/** The contexts that share objects.  A ralloc context. */
struct st_gpu_av_group {
   struct gpu_av_session *session;
   /** The process's, without what OpenGL does not have.  Legacy programs get no checks. */
   struct gpu_av_options options, legacy_options;

   /* The lock guards the rest. */
   unsigned context_count;
   uint32_t frame;
};

/** A block's binding at the time of a command. */
struct st_gpu_av_block {
   uint32_t binding, buffer_name;
   int64_t buffer_size;
   const char *label;
};

/** One stage of a command that can have faults. */
struct st_gpu_av_stage {
   const struct gpu_av_site_table *table;
   const char *name;
   /** The uniform blocks, then the storage blocks. */
   const struct st_gpu_av_block *blocks;
   uint16_t uniform_blocks, storage_blocks;
};

struct st_gpu_av_command {
   struct gpu_av_command info;
   const struct st_gpu_av_stage *stages;
   uint32_t stage_count;
};

/** Commands that share their timers. */
struct st_gpu_av_timer_section {
   struct gpu_av_command info;
   uint32_t first_timer;
};

struct st_gpu_av_batch {
   struct list_head link;
   struct pipe_fence_handle *fence;
   /** Whether a tick has seen it finish, and has reported its time. */
   bool has_told_time;
   /** It has no tables until a command has had sites. */
   struct gpu_av_result_buffer result_buffer;
   struct gpu_av_backlog backlog;

   /** Everything below lasts until the batch is retired. */
   void *mem_ctx;
   linear_ctx *linear;
   /** Of struct gpu_av_memory.  Allocations come from the last, which chunk is. */
   struct util_dynarray chunks;
   struct gpu_av_memory chunk;
   uint32_t chunk_used;

   struct util_dynarray commands, sections, timers;
   /** Of struct gpu_av_shader *, each with a reference. */
   struct util_dynarray shaders;
   /** The sections that more commands may join, by their last shader's table. */
   struct hash_table *uses;
   /** The tables that have sites, and how many more sites the result buffer has room for. */
   struct set *tables;
   uint32_t sites_left;
   uint32_t first_frame;
   /** Its sections and copies of the labels, which grow even if no shader takes hidden memory. */
   uint32_t descriptions;
};

/** A ralloc context. */
struct st_gpu_av_context {
   struct gl_gpu_av_context base;
   struct gl_context *ctx;
   struct st_gpu_av_group *group;
   struct list_head link;

   /* The hidden memory, from the first command on. */
   struct pipe_resource *buffer;
   struct pipe_transfer *transfer;
   char *map;
   /** Of its first byte, as shaders see it. */
   uint64_t address;
   /** These two are a native driver's: see struct pipe_gpu_av_driver. */
   const void *driver_data;
   unsigned record_slot;
   bool has_no_memory;
   simple_mtx_t heap_lock;
   struct util_vma_heap heap;
   struct gpu_av_allocator allocator;

   mtx_t open_lock;
   struct st_gpu_av_batch *open;
   /** The sealed ones are in order. */
   struct list_head sealed, spare;
   /** Whether there has been a command that can have faults since the last wait. */
   bool may_have_faults;
   /** For the debug callback. */
   struct util_dynarray messages;

   /** A bit for each stage whose last slot has the buffer, or on llvmpipe the record. */
   uint32_t bound_stages;
   bool late_tests;
   struct {
      uint32_t constants[ST_GPU_AV_MAX_CONSTANTS];
   } stages[MESA_SHADER_MESH_STAGES];

   /** The open debug groups, and their copy in the open batch, which is NULL if it has none yet. */
   char *labels[MAX_DEBUG_GROUP_STACK_DEPTH];
   uint32_t label_count;
   const char *const *batch_labels;
   /** Whether the next command may join no section, and the one that the last command joined. */
   bool section_is_over;
   struct st_gpu_av_timer_ref *use;
   uint32_t section_frame, commands_in_frame;

   struct st_gpu_av_pass pass;
   /** The name of the call that is running, or NULL, and the functions that wrappers call. */
   const char *entry_point;
   struct st_gpu_av_entry_points *next;
};

static inline struct st_gpu_av_context *
st_gpu_av_context(const struct gl_context *ctx)
{
   return container_of(ctx->Const.GpuAv, struct st_gpu_av_context, base);
}

/** The storage slot of the hidden memory. */
unsigned st_gpu_av_slot(const struct gl_context *ctx, mesa_shader_stage stage);

/** Whether a linked program needs that slot for itself, or on llvmpipe the record's. */
bool st_gpu_av_takes_slot(const struct gl_context *ctx, const struct gl_program *program);

/** llvmpipe's shaders follow the process's own pointers, and need no storage slot. */
static inline bool
st_gpu_av_is_native(const struct gl_context *ctx)
{
   return ctx->Const.GpuAv->driver.native;
}

static inline uint32_t
st_gpu_av_site_count(const struct gl_gpu_av_program *program)
{
   return program->stats.kept + program->stats.merged;
}

static inline bool
st_gpu_av_has_sites(const struct gl_gpu_av_program *program)
{
   return program->stats.kept && !program->skipped;
}

/* st_gpu_av_list.c */

/** Of struct st_gpu_av_context.  The lock guards it. */
extern struct list_head st_gpu_av_contexts;

bool st_gpu_av_lock_within(uint64_t timeout_ns);
void st_gpu_av_lock(void);
void st_gpu_av_unlock(void);

/** Tells the session which frames can get no more time.  The caller locks. */
void st_gpu_av_finish_frames(struct st_gpu_av_group *group);

/* st_gpu_av_batch.c */

/** Says why if it fails. */
bool st_gpu_av_create_memory(struct st_gpu_av_context *av);

/**
 * The open batch, with room for a command.  new_sites are those of its sites that the
 * batch has not run yet.  NULL if the context has no hidden memory.
 */
struct st_gpu_av_batch *st_gpu_av_open_batch(struct st_gpu_av_context *av, uint32_t sites,
                                             uint32_t new_sites);

/** The offset of hidden memory that lasts as long as the open batch, or 0 if there is none. */
uint32_t st_gpu_av_allocate(struct st_gpu_av_context *av, uint32_t size, uint32_t alignment);

void st_gpu_av_seal(struct st_gpu_av_context *av);

/** Reports and recycles finished batches.  Only the context's own thread may give its pipe. */
void st_gpu_av_retire(struct st_gpu_av_context *av, struct pipe_context *pipe, uint64_t timeout);

void st_gpu_av_destroy_batches(struct st_gpu_av_context *av);

/* st_gpu_av_entry_points.c */

void st_gpu_av_wrap_entry_points(struct st_gpu_av_context *av);
void st_gpu_av_unwrap_entry_points(struct st_gpu_av_context *av);

/** What the application called for the draw that is beginning. */
const char *st_gpu_av_draw_name(const struct st_gpu_av_context *av);

/* st_gpu_av_report.c */

/* The caller locks for these two. */
void st_gpu_av_report_time(struct st_gpu_av_context *av, struct st_gpu_av_batch *batch);
void st_gpu_av_report(struct st_gpu_av_context *av, struct st_gpu_av_batch *batch,
                      enum gpu_av_decoding decoding);

/** A debug callback is called on its context's thread, and not under our lock. */
void st_gpu_av_queue_message(void *data, const struct gpu_av_message *message);
void st_gpu_av_deliver_messages(struct st_gpu_av_context *av);

/* st_gpu_av_cache.c */

/** Counts the stage, and hands its table to its shader: a command may outlive its program. */
void st_gpu_av_publish(struct gl_gpu_av_program *av, const char *label);

/* st_gpu_av_blocks.c */

/**
 * Does what gl_nir_lower_buffers() does, but leaves derefs like spirv_to_nir's.  The
 * second function finishes the job.
 */
void st_gpu_av_raise_blocks(nir_shader *nir, const struct gl_shader_program *shader_program);
void st_gpu_av_lower_blocks(nir_shader *nir);

/* st_gpu_av_outputs.c */

/** nir_gpu_av_expand(), after which the outputs are still stored last. */
void st_gpu_av_expand(nir_shader *nir, struct gl_gpu_av_program *av);

/* st_gpu_av_hidden.c */

/** Turns each access to the hidden memory into one to a storage slot. */
bool st_gpu_av_lower_hidden(nir_shader *nir, unsigned slot, nir_def *record,
                            bool has_64_bit_atomics);

/** Gives shaders that follow pointers their record's, without the driver's help. */
bool st_gpu_av_lower_record(nir_shader *nir, nir_def *address);

/** Removes all that reports, in any of these forms. */
bool st_gpu_av_remove_hidden(nir_shader *nir, unsigned slot);

#endif
