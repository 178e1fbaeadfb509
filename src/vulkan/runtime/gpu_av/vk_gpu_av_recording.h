/* SPDX-License-Identifier: MIT */

#ifndef VK_GPU_AV_RECORDING_H
#define VK_GPU_AV_RECORDING_H

/* A recording is what was recorded into a command buffer between one begin and
 * end.  Submissions hold a reference to it, so it can be reported on whatever
 * happens to the command buffer.
 */

#include "vk_gpu_av_programs.h"

/** A debug label, and through its parents all that are open. */
struct vk_gpu_av_label {
   const struct vk_gpu_av_label *parent;
   /** NULL at the root. */
   const char *name;
   /** How many are open that this recording began, and how many it ended that an earlier one did.
    */
   uint32_t depth, ended;
};

/** Open labels, outermost first. */
struct vk_gpu_av_labels {
   const char **names;
   uint32_t count;
   /** The first few belong to the queue, and no command buffer can end them. */
   uint32_t queue_count;
};

/** One shader's time in one recording. */
struct vk_gpu_av_timer {
   struct gpu_av_shader *shader;
   const struct gpu_av_timer_shard *shards;
   uint64_t address;
   /** In each execution. */
   uint64_t draws;
   /** The shards only ever grow: this much of them has been reported. */
   uint64_t cycles_read, invocations_read;
};

/** The shaders that commands run together: a pipeline's, or some shader objects'. */
struct vk_gpu_av_shaders {
   struct vk_gpu_av_program *programs[MESA_SHADER_MESH_STAGES];
   uint32_t program_count;

   /** Over all of them. */
   uint32_t sets, vertex_inputs;
   uint64_t sites;
   bool robust_vertices;
   /** The layouts of the sets that are opaque, or NULL if none is. */
   const struct vk_gpu_av_pipeline_layout *opaque_layout;

   uint64_t timer_table;
   uint32_t timer_mask;
   uint64_t draws;
};

struct vk_gpu_av_command {
   /** Such as "vkCmdDraw". */
   const char *name;
   const struct vk_gpu_av_shaders *shaders;
   /** Up to the highest that the shaders use. */
   struct vk_gpu_av_set *const *sets;
   const struct vk_gpu_av_label *label;
};

/** A secondary command buffer's recording, and the labels under which it is executed. */
struct vk_gpu_av_call {
   struct vk_gpu_av_recording *recording;
   const struct vk_gpu_av_label *label;
   /** How many of the caller's commands come first. */
   uint32_t commands_before;
};

struct vk_gpu_av_recording {
   struct vk_gpu_av_object object;
   /** For its handle and name. */
   struct vk_gpu_av_object *command_buffer;

   struct gpu_av_ledger ledger;
   struct gpu_av_demand demand;
   bool prints;
   /** How many executions have begun and are not yet reported.  Under the queue lock. */
   uint32_t running;
   /** Hidden memory in which the device counts the commands that have begun.  May be NULL. */
   uint32_t *begun;
   uint64_t begun_address;

   /** Host memory that lasts until the recording is reset, and a ralloc context for it. */
   linear_ctx *linear;
   void *mem_ctx;
   /** Of struct gpu_av_memory.  The last is used up to chunk_used. */
   struct util_dynarray chunks;
   uint64_t chunk_used;

   /** Whether it checks an indirect command, and how many bytes its copies of arguments take. */
   bool checks_arguments;
   uint64_t copied_arguments;

   /** Of struct vk_gpu_av_command, and of struct vk_gpu_av_call. */
   struct util_dynarray commands, calls;
   /** Of struct vk_gpu_av_object *, each with a reference. */
   struct util_dynarray held;
   /** Of struct vk_gpu_av_shaders, by the address of the pipeline or of themselves. */
   struct hash_table *shaders;
   /** Of struct vk_gpu_av_timer, by site table. */
   struct hash_table *timers;

   /** What is open after the last command. */
   const struct vk_gpu_av_label *label;
};

/**
 * Returns an empty recording, or NULL without memory.  It takes the reference
 * to the previous one, which may be NULL, and reuses its memory if it can.
 */
struct vk_gpu_av_recording *vk_gpu_av_recording_begin(struct vk_gpu_av_object *command_buffer,
                                                      struct vk_gpu_av_recording *previous);

void vk_gpu_av_recording_end(struct vk_gpu_av_recording *recording);

/** Keeps a reference to an object until the recording is reset.  Returns NULL if it cannot. */
void *vk_gpu_av_recording_hold(struct vk_gpu_av_recording *recording, void *object);

/** Hidden memory, of undefined contents, on a cache line's boundary.  Returns NULL without memory.
 */
void *vk_gpu_av_recording_alloc(struct vk_gpu_av_recording *recording, size_t size,
                                uint64_t *address);

/** The buffer that holds the latest allocation. */
VkBuffer vk_gpu_av_recording_last_buffer(const struct vk_gpu_av_recording *recording);

/** programs has one entry for each stage, which the recording must hold.  Returns NULL without
 * memory. */
struct vk_gpu_av_shaders *
vk_gpu_av_recording_shaders(struct vk_gpu_av_recording *recording,
                            struct vk_gpu_av_program *const programs[MESA_SHADER_MESH_STAGES]);

/* The queue lock must be held for the next four. */

/** Counts one more execution as running, with the secondaries that it calls. */
void vk_gpu_av_recording_start(struct vk_gpu_av_recording *recording);

/** Whether it, or a secondary that it calls, is running. */
bool vk_gpu_av_recording_is_running(const struct vk_gpu_av_recording *recording);

/** Gives back what it needs only while it runs, once all has been reported. */
void vk_gpu_av_recording_rest(struct vk_gpu_av_recording *recording);

/** Adds the time of one more execution to the shaders' totals. */
void vk_gpu_av_recording_take_time(struct vk_gpu_av_recording *recording);

/* vk_gpu_av_labels.c */

void vk_gpu_av_begin_label(struct vk_gpu_av_recording *recording, const char *name);
void vk_gpu_av_end_label(struct vk_gpu_av_recording *recording);

/** What is open at a label, given what was when its recording began.  Copied to mem_ctx. */
struct vk_gpu_av_labels vk_gpu_av_resolve_labels(void *mem_ctx, struct vk_gpu_av_labels inherited,
                                                 const struct vk_gpu_av_label *label);

#endif
