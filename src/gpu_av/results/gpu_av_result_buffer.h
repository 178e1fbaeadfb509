/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_RESULT_BUFFER_H
#define GPU_AV_RESULT_BUFFER_H

/* The host's end of struct gpu_av_results.  A result buffer is the memory in which shaders
 * leave faults and prints.  Batches of commands share it while they run, each under
 * its own range of command numbers, and each has a backlog of what is still to be
 * reported.  Reading and clearing take time only for what was written.
 *
 * A shader in "fast" mode can overwrite that memory, so nothing read from it is
 * trusted.  The caller locks.
 */

#include "gpu_av/abi/gpu_av_layout.h"
#include "gpu_av/abi/gpu_av_memory.h"
#include "util/rb_tree.h"
#include "util/u_dynarray.h"

#ifdef __cplusplus
extern "C" {
#endif

struct gpu_av_finding;

/** The memory for a result buffer's prints, which take 32 bytes and their arguments each. */
#define GPU_AV_PRINT_BYTES (8u << 20)

/** How much may fail: sites in commands, and sites whatever the command. */
struct gpu_av_result_size {
   uint64_t faults, sites;
};

struct gpu_av_result_buffer {
   struct gpu_av_allocator *allocator;
   struct gpu_av_memory tables, prints;
   /** What backlogs give to their shaders. */
   struct gpu_av_results layout;

   /** Of struct gpu_av_backlog, by command. */
   struct rb_tree backlogs;
   uint32_t executions, next_command;

   /** For each fault in the log, what the host knows of it.  Those before faults_read are whole. */
   struct util_dynarray entries;
   uint32_t faults_read, print_words_read;
   uint64_t prints_reported;
};

/** A fault that is in a backlog.  Its command counts from the batch's first. */
struct gpu_av_failure {
   struct gpu_av_fault fault;
   uint32_t entry;

   /* The rest is the decoder's, and starts as zeros. */
   bool reported_early;
   /** One for each rule that it broke, in a ralloc context of their own. */
   struct gpu_av_finding *findings;
};

struct gpu_av_print {
   struct gpu_av_stamp stamp;
   uint32_t word_count;
   /** In the result buffer. */
   const uint32_t *words;
};

struct gpu_av_backlog {
   /** The struct gpu_av_results that the batch's records point to. */
   struct gpu_av_memory header;
   bool untimed;

   /** NULL while the batch is not running. */
   struct gpu_av_result_buffer *result_buffer;
   struct rb_node node;
   uint32_t executions, first_command, commands;
   /** Of struct gpu_av_failure, and of struct gpu_av_print in the order in which they began. */
   struct util_dynarray failures, prints;
   /** The decoder's: how many failures it has explained, and until when it puts some off. */
   uint32_t explained;
   int64_t due;
};

/** What was counted but never reported. */
struct gpu_av_losses {
   uint64_t faults, prints;
};

/** Returns false without memory. */
bool gpu_av_result_buffer_init(struct gpu_av_result_buffer *result_buffer,
                               struct gpu_av_allocator *allocator, struct gpu_av_result_size room);

/** No backlog may be in it. */
void gpu_av_result_buffer_finish(struct gpu_av_result_buffer *result_buffer);

/** Gives it a log for prints, if it has none.  Without one, prints are only counted. */
bool gpu_av_result_buffer_add_prints(struct gpu_av_result_buffer *result_buffer);

/** Whether it has that much room, and nothing has taken much of it. */
bool gpu_av_result_buffer_has_room(const struct gpu_av_result_buffer *result_buffer,
                                   struct gpu_av_result_size room);

/** How many faults, and how many words of prints, shaders have begun to write.  Needs no lock. */
uint32_t gpu_av_result_buffer_faults(const struct gpu_av_result_buffer *result_buffer);
uint32_t gpu_av_result_buffer_print_words(const struct gpu_av_result_buffer *result_buffer);

/**
 * Hands what is new to the backlogs that it belongs to.  finished says that an execution
 * has, so that no print that is half written may hide a later one.
 */
void gpu_av_result_buffer_read(struct gpu_av_result_buffer *result_buffer, bool finished);

/** Returns how often the fault has happened since the last call, and its slot's peak. */
uint32_t gpu_av_result_buffer_take_count(struct gpu_av_result_buffer *result_buffer,
                                         const struct gpu_av_failure *failure, uint32_t *peak);

/** Whether that would return more than 0. */
bool gpu_av_result_buffer_has_count(const struct gpu_av_result_buffer *result_buffer,
                                    const struct gpu_av_failure *failure);

/** Results that shaders can write and nothing reads. */
#define GPU_AV_SINK_BYTES (sizeof(struct gpu_av_results) + 200)
void gpu_av_write_sink(void *map, uint64_t address);

/** Returns false without memory.  Until it joins a result buffer, its header is a sink. */
bool gpu_av_backlog_init(struct gpu_av_backlog *backlog, struct gpu_av_allocator *allocator);
void gpu_av_backlog_finish(struct gpu_av_backlog *backlog, struct gpu_av_allocator *allocator);

/** Call it before each execution.  While one is running, the next must join the same result buffer.
 */
void gpu_av_backlog_join(struct gpu_av_backlog *backlog, struct gpu_av_result_buffer *result_buffer,
                         uint32_t commands);

/** Call it once an execution has finished.  The last in a result buffer clears it. */
struct gpu_av_losses gpu_av_backlog_leave(struct gpu_av_backlog *backlog);

/** Says whether the shaders that start from now on are timed.  At first they are. */
void gpu_av_backlog_set_timed(struct gpu_av_backlog *backlog, bool timed);

/** Sets those fields of struct gpu_av_results.  Call it after each gpu_av_backlog_join(). */
void gpu_av_backlog_set_serials(struct gpu_av_backlog *backlog, uint32_t first, uint32_t count,
                                bool has_unseen_writes);

#ifdef __cplusplus
}
#endif

#endif
