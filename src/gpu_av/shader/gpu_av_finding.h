/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_FINDING_H
#define GPU_AV_FINDING_H

/* What the decoder hands to a session, ready to be written out.  A string that
 * is NULL, a handle that is 0 and a number that is not set are left out.
 */

#include "gpu_av/abi/gpu_av_rules.h"
#include "gpu_av/abi/gpu_av_sites.h"
#include "gpu_av/base/gpu_av_backtrace.h"
#include "gpu_av_shader.h"

#ifdef __cplusplus
extern "C" {
#endif

struct gpu_av_number {
   bool set;
   int64_t value;
};

static inline struct gpu_av_number
gpu_av_number(int64_t value)
{
   struct gpu_av_number number = { true, value };
   return number;
}

/** An object of the application's. */
struct gpu_av_object {
   /** Such as "buffer", for the text. */
   const char *kind;
   const char *name;
   uint64_t handle;
   /** The API's own number for the type, for callbacks. */
   uint32_t api_type;
   /** Among those of its kind, in the order of creation from 1.  It stands in for a name. */
   uint32_t number;
};

struct gpu_av_resource {
   struct gpu_av_object object;
   struct gpu_av_number size;
   bool freed;
   /** Where that happened.  May be NULL. */
   const struct gpu_av_backtrace *freed_at;
};

/** The draw, dispatch or trace in which something happened. */
struct gpu_av_command {
   /** Such as "vkCmdDraw". */
   const char *name;
   struct gpu_av_number index;
   struct gpu_av_object command_buffer, pipeline;
   /** Outermost first. */
   const char *const *labels;
   uint32_t label_count;
   struct gpu_av_number frame;
   /** The name of a draw's render pass.  Only the profile has it. */
   const char *pass;
   /** Where it was recorded.  May be NULL. */
   const struct gpu_av_backtrace *backtrace;
};

/** The place in a shader at which something happened. */
struct gpu_av_origin {
   /** NULL where a command's own arguments are at fault. */
   struct gpu_av_shader *shader;
   /** The shader's debug name. */
   const char *name;
   /** In bytes, or 0.  The session looks up the source position. */
   uint32_t spirv_offset;
   uint32_t invocation[3];
   uint32_t invocation_count;
   /** As in struct gpu_av_site_facts. */
   uint32_t calls[GPU_AV_SITE_CALLS];
};

/** One failing site in one command. */
struct gpu_av_finding {
   enum gpu_av_check check;
   bool warning;
   /** An enum gpu_av_excuse. */
   uint8_t excuse;
   /** One sentence: what happened, and by how much.  It may hold users' text. */
   const char *message;
   /** NULL stands for "MESA-GPU-AV-" and the check's name. */
   const char *vuid;
   enum gpu_av_access access;
   struct gpu_av_number offset, size, limit, index, address, set, binding;
   uint64_t count;
   /** Whether the command may still be running, so that the count may be short. */
   bool unfinished;
   /** For contraction, the largest difference, and otherwise 0. */
   uint32_t ulps;
   const char *variable;

   struct gpu_av_origin origin;
   /** A race's other access, if there is one.  Only one in another command names that. */
   enum gpu_av_access other_access;
   struct gpu_av_origin other;
   struct gpu_av_command other_command;

   struct gpu_av_resource resource;
   struct gpu_av_command command;
};

#ifdef __cplusplus
}
#endif

#endif
