/* SPDX-License-Identifier: MIT */

#ifndef VK_GPU_AV_RECORDING_H
#define VK_GPU_AV_RECORDING_H

/* A recording is what was recorded into a command buffer between one begin and
 * end.  Submissions hold a reference to it, so it can be reported on whatever
 * happens to the command buffer.
 */

#include "vk_gpu_av_labels.h"
#include "vk_gpu_av_programs.h"
#include "vk_gpu_av_timers.h"

/** The shaders that commands run together: a pipeline's, or some shader objects'. */
struct vk_gpu_av_shaders {
   struct vk_gpu_av_program *programs[MESA_SHADER_MESH_STAGES];
   uint32_t program_count;

   /** Over all of them. */
   uint32_t sets, vertex_inputs;
   uint64_t sites;
   enum gpu_av_excuse vertex_excuse;
   bool uses_heaps;
   /** The layouts of the sets that are opaque, or NULL if none is. */
   const struct vk_gpu_av_pipeline_layout *opaque_layout;

   /** How many of the stages have a site table. */
   uint32_t table_count;
   uint64_t draws;
   struct vk_gpu_av_timer_table timers;
};

#define vk_gpu_av_foreach_table(stage, shaders)                                                    \
   for (uint32_t _i = 0; _i < (shaders)->program_count; _i++)                                      \
      util_dynarray_foreach(&(shaders)->programs[_i]->stages, struct vk_gpu_av_stage, stage)       \
         if ((stage)->table)

struct vk_gpu_av_command {
   /** Such as "vkCmdDraw". */
   const char *name;
   const struct vk_gpu_av_shaders *shaders;
   /** Up to the highest that the shaders use. */
   struct vk_gpu_av_set *const *sets;
   const struct vk_gpu_av_label *label;
   /** Among the draws, dispatches and traces, as users see it. */
   uint32_t number;
   /** One without shaders has the table of our dispatch. */
   const struct gpu_av_site_table *table;
   /** A transfer's, by enum gpu_av_transfer_row. */
   struct vk_gpu_av_resource *const *buffers;
   /** May be NULL. */
   const struct gpu_av_backtrace *backtrace;
};

/** A secondary command buffer's recording, and the labels under which it is executed. */
struct vk_gpu_av_call {
   struct vk_gpu_av_recording *recording;
   const struct vk_gpu_av_label *label;
   /** The caller's actions_end at that point. */
   uint32_t commands_before;
};

struct vk_gpu_av_recording {
   struct vk_gpu_av_object object;
   /** For its handle and name. */
   struct vk_gpu_av_object *command_buffer;

   struct gpu_av_backlog backlog;
   /** What it asks of a result buffer. */
   struct gpu_av_result_size room;
   bool prints, has_transfers, is_simultaneous;
   /** How many of its commands are not transfers, and the index after the last of those. */
   uint32_t actions, actions_end;
   /** How many executions have begun and are not yet reported.  Under the queue lock. */
   uint32_t running;
   /** A uint32_t in which the device counts the commands that have begun.  May have no map. */
   struct gpu_av_memory begun;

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
   /** Of struct vk_gpu_av_object *, each with a reference.  Executions add to the second. */
   struct util_dynarray held, lent;
   /** Of struct vk_gpu_av_filling */
   struct util_dynarray fillings;
   /** Of struct vk_gpu_av_shaders, by the address of the pipeline or of themselves. */
   struct hash_table *shaders;
   /** Of each site table that they have, a struct vk_gpu_av_timer_slot. */
   struct hash_table *tables;
   struct vk_gpu_av_timers timers;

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

/** The same for a copy of what a command reads.  Beyond the budget, it warns and returns NULL. */
void *vk_gpu_av_recording_alloc_copy(struct vk_gpu_av_recording *recording, uint64_t size,
                                     uint64_t *address);

/** The caller's, if the user wants them.  Otherwise NULL. */
const struct gpu_av_backtrace *vk_gpu_av_recording_backtrace(struct vk_gpu_av_recording *recording);

/** A record without sets, in which nothing limits vertices and nothing is timed. */
void vk_gpu_av_record_init(const struct vk_gpu_av_device *av, struct gpu_av_record *record,
                           const struct gpu_av_backlog *backlog);

/**
 * Adds a command that has a name and a table, and no shaders.  Returns its record, or NULL
 * without memory.
 */
struct gpu_av_record *vk_gpu_av_add_own_command(struct vk_gpu_av_recording *recording,
                                                struct vk_gpu_av_command command,
                                                uint64_t *address);

/** The buffer that holds the latest allocation. */
VkBuffer vk_gpu_av_recording_last_buffer(const struct vk_gpu_av_recording *recording);

/** programs has one entry for each stage, which the recording must hold.  Returns NULL without
 * memory. */
struct vk_gpu_av_shaders *
vk_gpu_av_recording_shaders(struct vk_gpu_av_recording *recording,
                            struct vk_gpu_av_program *const programs[MESA_SHADER_MESH_STAGES]);

#endif
