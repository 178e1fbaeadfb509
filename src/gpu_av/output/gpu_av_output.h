/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_OUTPUT_H
#define GPU_AV_OUTPUT_H

/* The two forms of what a session reports: records for tools and text for people. */

#include "gpu_av/base/gpu_av_text.h"
#include "gpu_av/shader/gpu_av_registry.h"
#include "gpu_av_session.h"

struct gpu_av_breakdown;
struct gpu_av_frame;
struct gpu_av_json;

struct gpu_av_call {
   struct gpu_av_location location;
   /** 0 for a call that the module's own compiler has inlined. */
   uint32_t spirv_offset;
};

/** A finding, with what the session has worked out about it. */
struct gpu_av_report {
   const struct gpu_av_finding *finding;
   struct gpu_av_location location, other_location;
   /** The calls that led to the location, innermost first. */
   struct gpu_av_call callers[GPU_AV_SITE_CALLS];
   unsigned caller_count;
   /** The VUID or its stand-in. */
   const char *id;
   /** Either may be NULL. */
   const char *suppression, *saved_in;
   /** For a site's first finding, where there is no source. */
   const struct gpu_av_excerpt *excerpt;
};

struct gpu_av_summary {
   uint64_t run;
   uint64_t errors, warnings, suppressed, dropped;
   /** How often the application's shaders did not compile or link. */
   uint64_t failed;
   /** A bit for each enum gpu_av_gap. */
   uint32_t gaps;
   /** Whether the process ends by a crash, or by MESA_GPU_AV_ON_ERROR=abort. */
   bool aborted;
   struct gpu_av_shader_totals shaders;
};

static inline bool
gpu_av_object_is_known(const struct gpu_av_object *object)
{
   return object->handle || gpu_av_named(object->name);
}

static inline bool
gpu_av_resource_is_known(const struct gpu_av_resource *resource)
{
   return gpu_av_object_is_known(&resource->object) || resource->size.set || resource->freed;
}

static inline struct gpu_av_location
gpu_av_locate(const struct gpu_av_origin *origin)
{
   return origin->shader ? gpu_av_shader_locate(origin->shader, origin->spirv_offset)
                         : (struct gpu_av_location){ 0 };
}

/** How a profile's records are written: as they are, or as progress records. */
struct gpu_av_record_form {
   const struct gpu_av_session_info *info;
   bool is_progress;
};

/* gpu_av_json_log.c */

/** As gpu_av_json_begin(), and adds the fields that all of them have. */
bool gpu_av_begin_profile_record(struct gpu_av_json *json, struct gpu_av_record_form form,
                                 const char *type);

void gpu_av_write_start_record(const struct gpu_av_session_info *info);
void gpu_av_write_finding_record(const struct gpu_av_session_info *info,
                                 const struct gpu_av_report *report);
/** shader may be NULL. */
void gpu_av_write_notice_record(const struct gpu_av_session_info *info,
                                struct gpu_av_shader *shader, const char *message);
void gpu_av_write_print_record(const struct gpu_av_origin *origin,
                               const struct gpu_av_location *location,
                               const struct gpu_av_command *command, const char *text);
void gpu_av_write_frame_record(const struct gpu_av_session_info *info,
                               const struct gpu_av_frame *frame);
void gpu_av_write_summary_record(const struct gpu_av_summary *summary);

/** Parts of records, which the trace has too.  A name that is not NULL replaces the shader's. */
void gpu_av_add_shader_fields(struct gpu_av_json *json, struct gpu_av_shader *shader,
                              const char *name);
void gpu_av_add_command_fields(struct gpu_av_json *json, const struct gpu_av_command *command);
void gpu_av_add_finding_fields(struct gpu_av_json *json, const struct gpu_av_session_info *info,
                               const struct gpu_av_report *report);

/* gpu_av_json_lines.c */

enum gpu_av_record_extras {
   GPU_AV_WITH_SOURCES = 1 << 0,
   /** With "counts", the lines and branches that did not run. */
   GPU_AV_WITH_UNRUN = 1 << 1,
};

/** Writes time, line, stack and branch records, and returns how many.  breakdown may be NULL. */
unsigned gpu_av_write_shader_records(struct gpu_av_record_form form, struct gpu_av_shader *shader,
                                     const struct gpu_av_time *time,
                                     const struct gpu_av_breakdown *breakdown, unsigned extras);

/* gpu_av_render.c */

/** Returns lines to free(), the last without its newline, or NULL without memory. */
char *gpu_av_render_finding(const struct gpu_av_report *report);

/** Writes what gpu_av_shader_describe() returns.  A name that is not NULL replaces the shader's. */
void gpu_av_put_shader(FILE *out, struct gpu_av_shader *shader, const char *name);

/** Such as "blur.frag:12:5", or else the shader and the offset in it. */
void gpu_av_put_position(FILE *out, const struct gpu_av_origin *origin,
                         const struct gpu_av_location *location);

void gpu_av_show_print(const struct gpu_av_origin *origin, const struct gpu_av_location *location,
                       const char *print);
void gpu_av_show_summary(const struct gpu_av_options *options,
                         const struct gpu_av_summary *summary);

/* gpu_av_save.c */

/** Writes the module to MESA_GPU_AV_SAVE, once.  Returns whether it is there. */
bool gpu_av_shader_save(struct gpu_av_shader *shader);

/* gpu_av_profile.c */

/** Writes a record for each shader that was drawn with and each line, and shows the tables. */
void gpu_av_report_profile(const struct gpu_av_session_info *info,
                           struct gpu_av_registry *registry);

#endif
