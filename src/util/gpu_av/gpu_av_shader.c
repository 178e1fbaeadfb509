/* SPDX-License-Identifier: MIT */

#include "gpu_av_shader.h"

#include <inttypes.h>

#include "util/blob.h"
#include "util/ralloc.h"
#include "gpu_av_files.h"
#include "gpu_av_glob.h"
#include "gpu_av_glsl.h"
#include "gpu_av_registry.h"
#include "gpu_av_session.h"
#include "gpu_av_text.h"

/** How many specialization constants a description lists. */
#define DESCRIBED_CONSTANTS 4

const char *
gpu_av_stage_name(mesa_shader_stage stage)
{
   static const char *const names[] = {
      [MESA_SHADER_VERTEX] = "vertex",
      [MESA_SHADER_TESS_CTRL] = "tess_ctrl",
      [MESA_SHADER_TESS_EVAL] = "tess_eval",
      [MESA_SHADER_GEOMETRY] = "geometry",
      [MESA_SHADER_FRAGMENT] = "fragment",
      [MESA_SHADER_COMPUTE] = "compute",
      [MESA_SHADER_TASK] = "task",
      [MESA_SHADER_MESH] = "mesh",
      [MESA_SHADER_RAYGEN] = "raygen",
      [MESA_SHADER_ANY_HIT] = "any_hit",
      [MESA_SHADER_CLOSEST_HIT] = "closest_hit",
      [MESA_SHADER_MISS] = "miss",
      [MESA_SHADER_INTERSECTION] = "intersection",
      [MESA_SHADER_CALLABLE] = "callable",
   };
   return (unsigned)stage < ARRAY_SIZE(names) ? names[stage] : NULL;
}

struct gpu_av_registry *
gpu_av_registry_create(const struct gpu_av_options *options)
{
   struct gpu_av_registry *registry = rzalloc(NULL, struct gpu_av_registry);
   if (!registry)
      return NULL;

   registry->options = options;
   simple_mtx_init(&registry->lock, mtx_plain);
   list_inithead(&registry->shaders);
   registry->modules = _mesa_hash_table_u64_create(registry);
   registry->shaders_by_key = _mesa_hash_table_u64_create(registry);
   if (!registry->modules || !registry->shaders_by_key) {
      gpu_av_registry_destroy(registry);
      return NULL;
   }
   return registry;
}

void
gpu_av_registry_destroy(struct gpu_av_registry *registry)
{
   simple_mtx_destroy(&registry->lock);
   ralloc_free(registry);
}

struct gpu_av_shader_totals
gpu_av_registry_totals(struct gpu_av_registry *registry)
{
   struct gpu_av_shader_totals totals = { 0 };

   simple_mtx_lock(&registry->lock);
   list_for_each_entry(struct gpu_av_shader, shader, &registry->shaders, link) {
      totals.seen++;
      totals.instrumented += shader->instrumented;
      totals.sites += shader->site_count;
      totals.skipped += shader->skipped;
      totals.filtered_out += shader->filtered_out && !shader->instrumented;
   }
   simple_mtx_unlock(&registry->lock);
   return totals;
}

static uint64_t
leading_bits(const blake3_hash hash)
{
   uint64_t bits = 0;
   for (unsigned i = 0; i < sizeof(bits); i++)
      bits = bits << 8 | hash[i];
   return bits;
}

static int
compare_constants(const void *a, const void *b)
{
   const struct gpu_av_specialization *x = a, *y = b;
   return (x->id > y->id) - (x->id < y->id);
}

/** A shader that is in no registry yet, with a copy of the id in its one canonical form. */
static struct gpu_av_shader *
create_shader(const struct gpu_av_shader_id *id)
{
   uint32_t count = id->specialization_count;
   struct gpu_av_shader *shader = rzalloc(NULL, struct gpu_av_shader);
   if (!shader)
      return NULL;

   struct gpu_av_specialization *constants =
      ralloc_array(shader, struct gpu_av_specialization, count);
   shader->id = *id;
   shader->id.specialization = constants;
   shader->id.entry = ralloc_strdup(shader, id->entry ? id->entry : "");
   if (!constants || !shader->id.entry) {
      ralloc_free(shader);
      return NULL;
   }

   for (uint32_t i = 0; i < count; i++) {
      constants[i] = id->specialization[i];
      constants[i].value &= BITFIELD64_MASK(8 * MIN2(constants[i].size, 8));
   }
   qsort(constants, count, sizeof(*constants), compare_constants);

   const uint32_t numbers[] = { id->stage, count };
   struct mesa_blake3 hasher;
   blake3_hash hash;
   _mesa_blake3_init(&hasher);
   _mesa_blake3_update(&hasher, id->hash, sizeof(id->hash));
   _mesa_blake3_update(&hasher, numbers, sizeof(numbers));
   _mesa_blake3_update(&hasher, constants, count * sizeof(*constants));
   _mesa_blake3_update(&hasher, shader->id.entry, strlen(shader->id.entry));
   _mesa_blake3_final(&hasher, hash);

   /* The key 0 ends a search of the timer table. */
   shader->key = MAX2(leading_bits(hash), 1);
   return shader;
}

static struct gpu_av_module *
get_module(struct gpu_av_registry *registry, const blake3_hash hash, const void *spirv, size_t size)
{
   uint64_t key = leading_bits(hash);
   struct gpu_av_module *module = _mesa_hash_table_u64_search(registry->modules, key);
   if (!module) {
      module = rzalloc(registry, struct gpu_av_module);
      if (!module)
         return NULL;

      snprintf(module->hash_text, sizeof(module->hash_text), "%016" PRIx64, key);
      _mesa_hash_table_u64_insert(registry->modules, key, module);
   }

   if (spirv && size && size <= UINT32_MAX && !module->examined) {
      if (registry->options->save_dir || gpu_av_spirv_has_debug_info(spirv, size / 4)) {
         module->spirv = ralloc_memdup(module, spirv, size);
         if (!module->spirv)
            return NULL;
         module->spirv_size = size;
         module->is_glsl = gpu_av_glsl_is_wrapper(module->spirv, size / 4);
      }
      module->examined = true;
   }
   return module;
}

/** Returns the registry's shader with the candidate's key, and disposes of the candidate. */
static struct gpu_av_shader *
register_shader(struct gpu_av_session *session, struct gpu_av_shader *candidate, const void *spirv,
                size_t spirv_size)
{
   struct gpu_av_registry *registry = gpu_av_session_registry(session);

   simple_mtx_lock(&registry->lock);
   struct gpu_av_module *module = get_module(registry, candidate->id.hash, spirv, spirv_size);
   struct gpu_av_shader *shader =
      _mesa_hash_table_u64_search(registry->shaders_by_key, candidate->key);
   if (!shader && module) {
      shader = candidate;
      shader->session = session;
      shader->registry = registry;
      shader->module = module;
      ralloc_steal(registry, shader);
      list_addtail(&shader->link, &registry->shaders);
      _mesa_hash_table_u64_insert(registry->shaders_by_key, shader->key, shader);
   }
   simple_mtx_unlock(&registry->lock);

   if (shader != candidate)
      ralloc_free(candidate);
   return shader;
}

struct gpu_av_shader *
gpu_av_shader_get(struct gpu_av_session *session, const struct gpu_av_shader_id *id,
                  const void *spirv, size_t spirv_size)
{
   assert(gpu_av_stage_name(id->stage));
   struct gpu_av_shader *candidate = create_shader(id);
   return candidate ? register_shader(session, candidate, spirv, spirv_size) : NULL;
}

uint64_t
gpu_av_shader_key(const struct gpu_av_shader *shader)
{
   return shader->key;
}

const struct gpu_av_shader_id *
gpu_av_shader_id(const struct gpu_av_shader *shader)
{
   return &shader->id;
}

static const struct gpu_av_spirv *
get_debug_info(struct gpu_av_shader *shader)
{
   struct gpu_av_module *module = shader->module;

   simple_mtx_lock(&shader->registry->lock);
   if (!module->debug_info && module->spirv)
      module->debug_info = gpu_av_spirv_parse(module, module->spirv, module->spirv_size / 4);
   const struct gpu_av_spirv *debug_info = module->debug_info;
   simple_mtx_unlock(&shader->registry->lock);
   return debug_info;
}

const char *const *
gpu_av_shader_files(struct gpu_av_shader *shader, unsigned *count)
{
   const struct gpu_av_spirv *debug_info = get_debug_info(shader);
   *count = 0;
   return debug_info ? gpu_av_spirv_files(debug_info, count) : NULL;
}

char *
gpu_av_shader_file_text(struct gpu_av_shader *shader, unsigned file, void *mem_ctx)
{
   return gpu_av_spirv_file_text(get_debug_info(shader), file, mem_ctx);
}

const char *
gpu_av_shader_main_file(struct gpu_av_shader *shader)
{
   unsigned count;
   const char *const *files = gpu_av_shader_files(shader, &count);
   return count ? files[0] : NULL;
}

struct gpu_av_location
gpu_av_shader_locate(struct gpu_av_shader *shader, uint32_t spirv_offset)
{
   const struct gpu_av_spirv *debug_info = spirv_offset ? get_debug_info(shader) : NULL;
   return debug_info ? gpu_av_spirv_locate(debug_info, spirv_offset)
                     : (struct gpu_av_location){ 0 };
}

uint64_t
gpu_av_shader_line_key(struct gpu_av_shader *shader, uint32_t spirv_offset)
{
   const struct gpu_av_location location = gpu_av_shader_locate(shader, spirv_offset);
   const uint64_t file = location.file ? _mesa_hash_string(location.file) : 0;
   return location.line ? file << 32 | location.line : 0;
}

bool
gpu_av_shader_id_matches(const struct gpu_av_shader *shader, const char *glob)
{
   return gpu_av_glob_matches(glob, shader->module->hash_text) ||
          gpu_av_glob_matches(glob, gpu_av_stage_name(shader->id.stage)) ||
          gpu_av_glob_matches(glob, shader->id.entry);
}

struct filter_subject {
   struct gpu_av_shader *shader;
   const char *debug_name;
};

static bool
filter_matches(const char *glob, void *data)
{
   const struct filter_subject *subject = data;
   if (gpu_av_shader_id_matches(subject->shader, glob) ||
       gpu_av_glob_matches(glob, subject->debug_name))
      return true;

   unsigned count;
   const char *const *files = gpu_av_shader_files(subject->shader, &count);
   for (unsigned i = 0; i < count; i++) {
      if (gpu_av_glob_matches_path(glob, files[i]))
         return true;
   }
   return false;
}

bool
gpu_av_shader_selected(struct gpu_av_shader *shader, const char *debug_name)
{
   const char *filter = shader->registry->options->filter;
   struct filter_subject subject = { shader, debug_name };
   if (!filter || gpu_av_glob_list_selects(filter, filter_matches, &subject))
      return true;

   simple_mtx_lock(&shader->registry->lock);
   shader->filtered_out = true;
   simple_mtx_unlock(&shader->registry->lock);
   return false;
}

void
gpu_av_shader_set_name(struct gpu_av_shader *shader, const char *name)
{
   if (!gpu_av_named(name))
      return;

   simple_mtx_lock(&shader->registry->lock);
   if (!shader->name)
      shader->name = ralloc_strdup(shader, name);
   simple_mtx_unlock(&shader->registry->lock);
}

const char *
gpu_av_shader_name(struct gpu_av_shader *shader)
{
   simple_mtx_lock(&shader->registry->lock);
   const char *name = shader->name;
   simple_mtx_unlock(&shader->registry->lock);
   return name;
}

void
gpu_av_put_shader(FILE *out, struct gpu_av_shader *shader, const char *name)
{
   const struct gpu_av_shader_id *id = &shader->id;
   fprintf(out, "%s shader %s", gpu_av_stage_name(id->stage), shader->module->hash_text);

   if (!gpu_av_named(name))
      name = gpu_av_shader_name(shader);
   if (!name && (name = gpu_av_shader_main_file(shader)))
      name = gpu_av_base_name(name);
   if (gpu_av_named(name)) {
      fputs(" (", out);
      gpu_av_put(out, name);
      fputc(')', out);
   }

   if (id->entry[0] && strcmp(id->entry, "main") != 0) {
      fputs(", entry point ", out);
      gpu_av_put(out, id->entry);
   }

   for (uint32_t i = 0; i < MIN2(id->specialization_count, DESCRIBED_CONSTANTS); i++) {
      /* The type is unknown, and floats and negative numbers read better as bits. */
      const struct gpu_av_specialization *constant = &id->specialization[i];
      fprintf(out, "%s %u=", i ? "" : ", constants", constant->id);
      fprintf(out, constant->value >> 24 ? "0x%" PRIx64 : "%" PRIu64, constant->value);
   }
   if (id->specialization_count > DESCRIBED_CONSTANTS)
      fputs(" ...", out);
}

char *
gpu_av_shader_describe(struct gpu_av_shader *shader, void *mem_ctx)
{
   struct gpu_av_text text;
   FILE *out = gpu_av_text_begin(&text);
   if (!out)
      return NULL;

   gpu_av_put_shader(out, shader, NULL);
   char *string = gpu_av_text_end(&text);
   char *description = ralloc_strdup(mem_ctx, string);
   free(string);
   return description;
}

void
gpu_av_shader_instrumented(struct gpu_av_shader *shader, uint32_t site_count)
{
   simple_mtx_lock(&shader->registry->lock);
   shader->instrumented = true;
   shader->site_count = MAX2(shader->site_count, site_count);
   simple_mtx_unlock(&shader->registry->lock);
}

void
gpu_av_shader_skipped(struct gpu_av_shader *shader, const char *reason)
{
   simple_mtx_lock(&shader->registry->lock);
   bool known = shader->skipped;
   shader->skipped = true;
   simple_mtx_unlock(&shader->registry->lock);
   if (known)
      return;

   char *description = gpu_av_shader_describe(shader, NULL);
   gpu_av_report_notice_about(shader->session, shader, "%s is not instrumented: %s",
                              description ? description : shader->module->hash_text, reason);
   ralloc_free(description);
}

void
gpu_av_shader_add_time(struct gpu_av_shader *shader, uint64_t cycles, uint64_t invocations,
                       uint64_t draws)
{
   simple_mtx_lock(&shader->registry->lock);
   shader->time.cycles += cycles;
   shader->time.invocations += invocations;
   shader->time.draws += draws;
   simple_mtx_unlock(&shader->registry->lock);
}

static bool
save_module(struct gpu_av_module *module)
{
   char name[GPU_AV_HASH_DIGITS + sizeof(".glsl")];
   snprintf(name, sizeof(name), "%s.%s", module->hash_text, gpu_av_module_suffix(module));
   if (!module->is_glsl)
      return gpu_av_files_save(name, module->spirv, module->spirv_size);

   char *text = gpu_av_glsl_unwrap(NULL, module->spirv, module->spirv_size / 4);
   const bool saved = text && gpu_av_files_save(name, text, strlen(text));
   ralloc_free(text);
   return saved;
}

bool
gpu_av_shader_save(struct gpu_av_shader *shader)
{
   struct gpu_av_module *module = shader->module;
   if (!shader->registry->options->save_dir)
      return false;

   simple_mtx_lock(&shader->registry->lock);
   if (!module->saved && module->spirv)
      module->saved = save_module(module);
   bool saved = module->saved;
   simple_mtx_unlock(&shader->registry->lock);
   return saved;
}

void
gpu_av_shader_serialize(struct gpu_av_shader *shader, struct blob *blob)
{
   const struct gpu_av_shader_id *id = &shader->id;
   blob_write_uint64(blob, shader->key);
   blob_write_bytes(blob, id->hash, sizeof(id->hash));
   blob_write_uint32(blob, id->stage);
   blob_write_uint32(blob, id->specialization_count);
   blob_write_bytes(blob, id->specialization,
                    id->specialization_count * sizeof(*id->specialization));
   blob_write_string(blob, id->entry);

   simple_mtx_lock(&shader->registry->lock);
   blob_write_uint32(blob, shader->module->spirv_size);
   blob_write_bytes(blob, shader->module->spirv, shader->module->spirv_size);
   simple_mtx_unlock(&shader->registry->lock);
}

struct gpu_av_shader *
gpu_av_shader_deserialize(struct gpu_av_session *session, struct blob_reader *blob)
{
   struct gpu_av_shader_id id;
   uint64_t key = blob_read_uint64(blob);
   blob_copy_bytes(blob, id.hash, sizeof(id.hash));
   id.stage = blob_read_uint32(blob);
   id.specialization_count = blob_read_uint32(blob);
   if (id.specialization_count > UINT32_MAX / sizeof(*id.specialization))
      return NULL;

   id.specialization = blob_read_bytes(blob, id.specialization_count * sizeof(*id.specialization));

   /* blob_read_string() asserts that the reader has not overrun. */
   id.entry = blob->overrun ? NULL : blob_read_string(blob);
   uint32_t spirv_size = blob_read_uint32(blob);
   const void *spirv = blob_read_bytes(blob, spirv_size);
   if (blob->overrun || !gpu_av_stage_name(id.stage))
      return NULL;

   /* The key doubles as the id's checksum. */
   struct gpu_av_shader *candidate = create_shader(&id);
   if (!candidate || candidate->key != key) {
      ralloc_free(candidate);
      return NULL;
   }
   return register_shader(session, candidate, spirv, spirv_size);
}
