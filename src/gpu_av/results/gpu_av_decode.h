/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_DECODE_H
#define GPU_AV_DECODE_H

/* Turns what shaders left in a backlog into findings and prints. */

#include "gpu_av/abi/gpu_av_sites.h"
#include "gpu_av/output/gpu_av_session.h"
#include "gpu_av_result_buffer.h"

#ifdef __cplusplus
extern "C" {
#endif

/** What only the API knows about a command. */
struct gpu_av_command_info {
   struct gpu_av_command command;
   const struct gpu_av_site_table *table;
   /** The debug name of the table's shader. */
   const char *shader_name;
   /** What makes it legal to fetch past a vertex buffer. */
   enum gpu_av_excuse vertex_excuse;
   /** The same for any other buffer, although the shader was not compiled for that. */
   enum gpu_av_excuse buffer_excuse;
   /** The device's excuse for each GPU_AV_EXCUSE_ASK_*. */
   uint8_t answers[GPU_AV_EXCUSE_COUNT];
   /** Whether an access that one of them excuses is left out. */
   bool lenient;
};

struct gpu_av_descriptor_info {
   /** They start as the site's. */
   struct gpu_av_number set, binding;
   /** How many descriptors the binding has. */
   uint32_t count;
   /** A set of enum gpu_av_descriptor_flag. */
   uint32_t flags;
   struct gpu_av_resource resource;
};

/** The API's side of decoding.  Strings are allocated in mem_ctx, or outlive the call. */
struct gpu_av_decoder {
   struct gpu_av_session *session;

   /** Returns false if there is no such command, or it runs no shader with that key. */
   bool (*command)(struct gpu_av_decoder *decoder, void *mem_ctx, uint32_t command,
                   uint64_t table_key, struct gpu_av_command_info *info);

   /** Leaves alone what it does not know.  sampler asks for that half of a combined descriptor. */
   void (*descriptor)(struct gpu_av_decoder *decoder, void *mem_ctx, uint32_t command,
                      const struct gpu_av_site_facts *site, uint32_t element, bool sampler,
                      struct gpu_av_descriptor_info *info);

   /** Finds the buffer nearest to an address.  Returns false if there is none. */
   bool (*nearest_buffer)(struct gpu_av_decoder *decoder, void *mem_ctx, uint64_t address,
                          struct gpu_av_resource *buffer, uint64_t *start);

   /** Returns NULL if the API has no id for the rule. */
   const char *(*message_id)(struct gpu_av_decoder *decoder, void *mem_ctx, uint32_t command,
                             enum gpu_av_rule rule);

   /**
    * Finds the site of a command that has this gpu_av_tag_site(), and the table that it is in.
    * Returns NULL if there is none.  An API without memory-race leaves this NULL.
    */
   const struct gpu_av_site *(*tagged_site)(struct gpu_av_decoder *decoder, void *mem_ctx,
                                            uint32_t command, uint32_t tag_site,
                                            struct gpu_av_command_info *info);
};

enum gpu_av_decoding {
   /** Reports nothing, but explains new faults before the resources that they name change. */
   GPU_AV_DECODE_EXPLAIN,
   /** For a tick: reports the prints, and the faults that have waited for half a second. */
   GPU_AV_DECODE_OVERDUE,
   /** Reports all, although the execution has not finished. */
   GPU_AV_DECODE_SO_FAR,
   GPU_AV_DECODE_FINISHED,
};

/**
 * Reports what is new in the backlog, if it is in a result buffer.  A finding that is reported
 * before its execution has finished is not reported again with its whole count.
 */
void gpu_av_decode(struct gpu_av_decoder *decoder, struct gpu_av_backlog *backlog,
                   enum gpu_av_decoding decoding);

/** gpu_av_backlog_leave(), if it is in a result buffer, with the losses counted. */
void gpu_av_end_execution(struct gpu_av_session *session, struct gpu_av_backlog *backlog);

#ifdef __cplusplus
}
#endif

#endif
