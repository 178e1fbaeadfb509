/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_SESSION_H
#define GPU_AV_SESSION_H

/* A session is the output of one device or context: a start record, findings
 * and prints, then the profile and a summary.  All sessions of a process share
 * the log.  Every function may be called from any thread.
 */

#include "gpu_av/abi/gpu_av_gaps.h"
#include "gpu_av/abi/gpu_av_options.h"
#include "gpu_av/base/gpu_av_log.h"
#include "gpu_av/shader/gpu_av_finding.h"

#ifdef __cplusplus
extern "C" {
#endif

enum gpu_av_severity {
   GPU_AV_SEVERITY_PRINT,
   GPU_AV_SEVERITY_WARNING,
   GPU_AV_SEVERITY_ERROR,
};

/** What goes to the application's debug callback. */
struct gpu_av_message {
   enum gpu_av_severity severity;
   const char *id;
   const char *text;
   /** Either may be NULL. */
   const struct gpu_av_command *command;
   const struct gpu_av_object *resource;
};

enum gpu_av_drain {
   /** A few times a second while there is work.  It must not wait, or call the application. */
   GPU_AV_DRAIN_TICK,
   /** The process is exiting.  It may wait a few seconds for the device. */
   GPU_AV_DRAIN_EXIT,
   /** The process has crashed, or is about to end.  It must not wait for the device. */
   GPU_AV_DRAIN_NOW,
};

struct gpu_av_session_info {
   /** Must outlive the session, like the strings below. */
   const struct gpu_av_options *options;
   /** "vulkan" or "opengl" */
   const char *api;
   const char *driver;
   /** What the shader clock counts: "ns" or "clocks". */
   const char *clock_unit;
   /** How many of those one of its ticks is.  0 stands for 1. */
   double clock_period;

   /** Whether shaders run in this process, so that a bad one raises a signal. */
   bool shaders_can_crash;

   /**
    * Queues a message for the application's callbacks, which are called later, on one
    * of its threads and under no lock.  Any thread may get here.  Notices do not.
    */
   void (*queue_message)(void *data, const struct gpu_av_message *message);

   /**
    * Reports what shaders have recorded although the application has not waited for
    * them.  Any thread may call it.  Returns whether some work is unfinished.
    */
   bool (*drain)(void *data, enum gpu_av_drain why);

   void *data;

   /** Tells this session's records from those of others in one log.  The session sets it. */
   uint64_t run;
};

/** Writes the start record.  Returns NULL without memory. */
struct gpu_av_session *gpu_av_session_create(const struct gpu_av_session_info *info);

/**
 * Waits for a drain that another thread has begun, and prevents any more.  Call
 * it before tearing down what drain uses, and holding no lock that drain takes.
 */
void gpu_av_session_stop_draining(struct gpu_av_session *session);

/** Writes the profile and the summary, unless the process's exit has already. */
void gpu_av_session_destroy(struct gpu_av_session *session);

/** Has the drain called until it says that the work is finished.  Call it when shaders start. */
void gpu_av_session_note_work(struct gpu_av_session *session);

/**
 * Acts on MESA_GPU_AV_ON_ERROR=abort, if there has been an error.  Call it after the
 * application's callbacks, and holding no lock.
 */
void gpu_av_abort_if_asked(void);

/**
 * Finds the shader or adds it.  The SPIR-V, which may be NULL, is copied once
 * for all of a module's shaders, and only if it has debug information or
 * MESA_GPU_AV_SAVE is set.  Returns a reference, or NULL without memory.
 */
struct gpu_av_shader *gpu_av_shader_get(struct gpu_av_session *session,
                                        const struct gpu_av_shader_id *id, const void *spirv,
                                        size_t spirv_size);

/** Returns a reference, or NULL if the bytes are damaged. */
struct gpu_av_shader *gpu_av_shader_deserialize(struct gpu_av_session *session,
                                                struct blob_reader *blob);

/** Such as "fragment shader 0123456789abcdef (blur.frag)", as a ralloc string fit for a terminal.
 */
char *gpu_av_shader_describe(struct gpu_av_shader *shader, void *mem_ctx);

/** Counts the shader as skipped, and names it and the reason in a warning, once. */
void gpu_av_shader_skipped(struct gpu_av_shader *shader, const char *reason);

/** Suppresses, counts, writes and queues a finding. */
void gpu_av_report_finding(struct gpu_av_session *session, const struct gpu_av_finding *finding);

void gpu_av_report_print(struct gpu_av_session *session, const struct gpu_av_origin *origin,
                         const struct gpu_av_command *command, const char *text);

/** Counts findings or prints that did not fit.  The first loss of each "what" gets a warning. */
void gpu_av_report_dropped(struct gpu_av_session *session, uint64_t count, const char *what);

/** Counts a shader or pipeline that the application could not compile, and so never ran. */
void gpu_av_report_failed_compile(struct gpu_av_session *session);

/** Names each of a set of enum gpu_av_gap, once.  It is cheap enough for every command. */
void gpu_av_report_gaps(struct gpu_av_session *session, uint32_t gaps);

/** A warning about the validation itself, such as what it cannot check.  Each text shows once. */
#define gpu_av_report_notice(session, ...) gpu_av_report_notice_about(session, NULL, __VA_ARGS__)

/** The same, with the shader's fields in the record. */
void gpu_av_report_notice_about(struct gpu_av_session *session, struct gpu_av_shader *shader,
                                const char *format, ...) PRINTFLIKE(3, 4);

#ifdef __cplusplus
}
#endif

#endif
