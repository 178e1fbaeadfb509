/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_SHADER_H
#define GPU_AV_SHADER_H

#include "compiler/shader_enums.h"
#include "util/mesa-blake3.h"
#include "gpu_av_spirv.h"

#ifdef __cplusplus
extern "C" {
#endif

struct blob;
struct blob_reader;
struct gpu_av_site_table;

struct gpu_av_specialization {
   uint32_t id;
   /** In bytes. */
   uint32_t size;
   uint64_t value;
};

/** What tells one of the application's shaders from another. */
struct gpu_av_shader_id {
   /** Of the application's code alone. */
   blake3_hash hash;
   mesa_shader_stage stage;
   const char *entry;
   /** In any order. */
   const struct gpu_av_specialization *specialization;
   uint32_t specialization_count;
};

/**
 * One module, stage, entry point and specialization.  It belongs to its session
 * and lives as long, since its time is reported at the end.  Its source and its
 * site tables, which are most of its memory, stay only while it has references.
 * Every function here may be called from any thread.
 */
struct gpu_av_shader;

struct gpu_av_shader *gpu_av_shader_ref(struct gpu_av_shader *shader);

/** Takes NULL, and may be called after the session has ended. */
void gpu_av_shader_unref(struct gpu_av_shader *shader);

/** Gives a table to its shader, unless that has one with the key.  Returns the one that it has. */
struct gpu_av_site_table *gpu_av_shader_add_table(struct gpu_av_site_table *table);

/** Returns NULL if it has none with the key. */
struct gpu_av_site_table *gpu_av_shader_find_table(struct gpu_av_shader *shader, uint64_t key);

/** A hash of the shader's id that is the same in every process. */
uint64_t gpu_av_shader_key(const struct gpu_av_shader *shader);

const struct gpu_av_shader_id *gpu_av_shader_id(const struct gpu_av_shader *shader);

/** Whether MESA_GPU_AV_FILTER selects the shader.  The debug name may be NULL. */
bool gpu_av_shader_selected(struct gpu_av_shader *shader, const char *debug_name);

/** Names the shader in the profile.  The first name stays. */
void gpu_av_shader_set_name(struct gpu_av_shader *shader, const char *name);

/** Where the instruction at that byte offset of the SPIR-V came from. */
struct gpu_av_location gpu_av_shader_locate(struct gpu_av_shader *shader, uint32_t spirv_offset);

/** Counts the shader and its sites in the summary, once however often it is compiled. */
void gpu_av_shader_instrumented(struct gpu_av_shader *shader, uint32_t site_count);

void gpu_av_shader_add_time(struct gpu_av_shader *shader, uint64_t cycles, uint64_t invocations,
                            uint64_t draws);

/** Writes all that gpu_av_shader_get() kept, for a shader binary. */
void gpu_av_shader_serialize(struct gpu_av_shader *shader, struct blob *blob);

#ifdef __cplusplus
}
#endif

#endif
