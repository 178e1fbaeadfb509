/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_SESSION_H
#define GPU_AV_SESSION_H

/* A session is the output of one device or context: a start record, findings
 * and prints, then the profile and a summary.  All sessions of a process share
 * the log.  Every function may be called from any thread.
 */

#include "gpu_av_finding.h"
#include "gpu_av_log.h"
#include "gpu_av_options.h"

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
    * Calls the application's callbacks.  No lock of the session's is held.  It is
    * not called for notices, nor from the drain at exit, when the callbacks' own
    * state may be gone.
    */
   void (*deliver)(void *data, const struct gpu_av_message *message);

   /**
    * Reports all that shaders have recorded, finished or not, because the
    * process is exiting or has crashed.  It must return within a few seconds,
    * and after a crash it must not wait for shaders.  That call comes at most
    * once, on a thread of our own, and the application may survive the crash.
    */
   void (*drain)(void *data, bool crashed);

   void *data;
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

/** Suppresses, counts, writes and delivers a finding, then acts on MESA_GPU_AV_ON_ERROR. */
void gpu_av_report_finding(struct gpu_av_session *session, const struct gpu_av_finding *finding);

void gpu_av_report_print(struct gpu_av_session *session, const struct gpu_av_origin *origin,
                         const struct gpu_av_command *command, const char *text);

/** Counts findings or prints that did not fit.  The first loss of each "what" gets a warning. */
void gpu_av_report_dropped(struct gpu_av_session *session, uint64_t count, const char *what);

/** A warning about the validation itself, such as what it cannot check.  Each text shows once. */
#define gpu_av_report_notice(session, ...) gpu_av_report_notice_about(session, NULL, __VA_ARGS__)

/** The same, with the shader's fields in the record. */
void gpu_av_report_notice_about(struct gpu_av_session *session, struct gpu_av_shader *shader,
                                const char *format, ...) PRINTFLIKE(3, 4);

#ifdef __cplusplus
}
#endif

#endif
