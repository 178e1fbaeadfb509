/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_REGISTRY_H
#define GPU_AV_REGISTRY_H

/* A session's shaders, as the output sees them. */

#include "gpu_av/abi/gpu_av_options.h"
#include "util/hash_table.h"
#include "util/list.h"
#include "util/simple_mtx.h"
#include "util/u_dynarray.h"
#include "gpu_av_excerpt.h"
#include "gpu_av_shader.h"

#define GPU_AV_HASH_DIGITS 16

/** What the shaders with one hash share. */
struct gpu_av_module {
   char hash_text[GPU_AV_HASH_DIGITS + 1];

   /* The registry's lock guards the rest.  The source goes when no shader is in use. */
   uint32_t shaders_in_use;
   /** Whether the end of the session needs all of the source, or its first file's name. */
   bool keeps_source, has_run;
   const char *main_file;

   bool examined;
   const uint32_t *spirv;
   uint32_t spirv_size;
   /** Whether the SPIR-V is only a wrapper, whose offsets mean nothing to the user. */
   bool is_glsl;
   /** Parsed when first needed. */
   struct gpu_av_spirv *debug_info;
   bool saved;
};

/** May be NULL.  The registry's lock must be held. */
const char *gpu_av_module_main_file(struct gpu_av_module *module);

/** Of the file that MESA_GPU_AV_SAVE writes. */
static inline const char *
gpu_av_module_suffix(const struct gpu_av_module *module)
{
   return module->is_glsl ? "glsl" : "spv";
}

struct gpu_av_time {
   uint64_t cycles, invocations, draws;
};

struct gpu_av_shader {
   struct gpu_av_registry *registry;
   struct gpu_av_module *module;
   /** The specialization is sorted by id. */
   struct gpu_av_shader_id id;
   uint64_t key;

   /* The registry's lock guards the rest. */
   struct list_head link;
   uint32_t references;
   /** Of struct gpu_av_site_table *, while it has references. */
   struct util_dynarray tables;
   const char *name;
   /** Those that it first ran under, joined.  May be NULL. */
   const char *labels;
   bool instrumented, skipped, filtered_out;
   uint32_t site_count;
   /** In all, and as far as progress records have told. */
   struct gpu_av_time time, time_told;
   bool has_progress;
   /** The sums of each table's line counters.  May be NULL. */
   struct hash_table_u64 *lines;
};

/** A ralloc context that owns its shaders and modules. */
struct gpu_av_registry {
   const struct gpu_av_options *options;
   /** Its session, which it knows nothing of. */
   void *owner;

   /** No other lock is taken under it. */
   simple_mtx_t lock;
   struct hash_table_u64 *modules, *shaders_by_key;
   struct list_head shaders;
   /** One for the session, and one for each shader in use: OpenGL's programs go last. */
   uint32_t references;
};

struct gpu_av_shader_totals {
   uint64_t seen, instrumented, sites, skipped, filtered_out;
};

/** Returns NULL without memory. */
struct gpu_av_registry *gpu_av_registry_create(const struct gpu_av_options *options, void *owner);

void gpu_av_registry_destroy(struct gpu_av_registry *registry);

struct gpu_av_shader_totals gpu_av_registry_totals(struct gpu_av_registry *registry);

/** See gpu_av_shader_get() and gpu_av_shader_deserialize(). */
struct gpu_av_shader *gpu_av_registry_get(struct gpu_av_registry *registry,
                                          const struct gpu_av_shader_id *id, const void *spirv,
                                          size_t spirv_size);
struct gpu_av_shader *gpu_av_registry_deserialize(struct gpu_av_registry *registry,
                                                  struct blob_reader *blob);

/** The stage's name in records, or NULL if there is no such stage. */
const char *gpu_av_stage_name(mesa_shader_stage stage);

/** Whether the glob matches the hash, the stage or the entry point. */
bool gpu_av_shader_id_matches(const struct gpu_av_shader *shader, const char *glob);

/** Either may be NULL. */
const char *gpu_av_shader_name(struct gpu_av_shader *shader);
const char *gpu_av_shader_main_file(struct gpu_av_shader *shader);

/** The source files, the main one first, and one's text as a ralloc string or NULL. */
const char *const *gpu_av_shader_files(struct gpu_av_shader *shader, unsigned *count);
char *gpu_av_shader_file_text(struct gpu_av_shader *shader, unsigned file, void *mem_ctx);

/** As gpu_av_excerpt_create().  The caller has a reference to the shader. */
struct gpu_av_excerpt *gpu_av_shader_excerpt(struct gpu_av_shader *shader, uint32_t spirv_offset);

/** Keeps the source until the session ends, for something that is reported then. */
void gpu_av_shader_keep_source(struct gpu_av_shader *shader);

#endif
