/* SPDX-License-Identifier: MIT */

/* Gives each of the application's shaders one struct gpu_av_shader, whether it comes
 * from SPIR-V or from a binary.
 */

#include "gpu_av_registry.h"

#include <inttypes.h>

#include "util/blob.h"
#include "util/ralloc.h"
#include "util/u_atomic.h"
#include "gpu_av_glsl.h"
#include "gpu_av_lines.h"

struct gpu_av_registry *
gpu_av_registry_create(const struct gpu_av_options *options, void *owner)
{
   struct gpu_av_registry *registry = rzalloc(NULL, struct gpu_av_registry);
   if (!registry)
      return NULL;

   registry->options = options;
   registry->owner = owner;
   registry->references = 1;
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
   if (p_atomic_dec_zero(&registry->references)) {
      simple_mtx_destroy(&registry->lock);
      ralloc_free(registry);
   }
}

static void
add_reference(struct gpu_av_shader *shader)
{
   if (!shader->references++) {
      shader->module->shaders_in_use++;
      p_atomic_inc(&shader->registry->references);
   }
}

struct gpu_av_shader *
gpu_av_shader_ref(struct gpu_av_shader *shader)
{
   simple_mtx_lock(&shader->registry->lock);
   add_reference(shader);
   simple_mtx_unlock(&shader->registry->lock);
   return shader;
}

static void
free_source(struct gpu_av_module *module)
{
   if (module->has_run)
      gpu_av_module_main_file(module);

   ralloc_free(module->debug_info);
   ralloc_free((void *)module->spirv);
   module->debug_info = NULL;
   module->spirv = NULL;
   module->spirv_size = 0;
   module->examined = false;
}

void
gpu_av_shader_unref(struct gpu_av_shader *shader)
{
   if (!shader)
      return;

   struct gpu_av_registry *registry = shader->registry;
   simple_mtx_lock(&registry->lock);
   const bool is_last = !--shader->references;
   if (is_last) {
      util_dynarray_foreach(&shader->tables, struct gpu_av_site_table *, table)
         ralloc_free(*table);
      util_dynarray_fini(&shader->tables);

      if (!--shader->module->shaders_in_use && !shader->module->keeps_source)
         free_source(shader->module);
   }
   simple_mtx_unlock(&registry->lock);

   if (is_last)
      gpu_av_registry_destroy(registry);
}

static struct gpu_av_site_table *
find_table(const struct gpu_av_shader *shader, uint64_t key)
{
   util_dynarray_foreach(&shader->tables, struct gpu_av_site_table *, table) {
      if ((*table)->key == key)
         return *table;
   }
   return NULL;
}

struct gpu_av_site_table *
gpu_av_shader_find_table(struct gpu_av_shader *shader, uint64_t key)
{
   simple_mtx_lock(&shader->registry->lock);
   struct gpu_av_site_table *table = find_table(shader, key);
   simple_mtx_unlock(&shader->registry->lock);
   return table;
}

struct gpu_av_site_table *
gpu_av_shader_add_table(struct gpu_av_site_table *table)
{
   struct gpu_av_shader *shader = table->shader;

   simple_mtx_lock(&shader->registry->lock);
   struct gpu_av_site_table *kept = find_table(shader, table->key);
   if (!kept) {
      /* Without memory to list it, it stays until the session ends. */
      struct gpu_av_site_table **entry =
         util_dynarray_grow(&shader->tables, struct gpu_av_site_table *, 1);
      if (entry)
         *entry = table;
      ralloc_steal(shader, kept = table);
   }
   simple_mtx_unlock(&shader->registry->lock);

   gpu_av_declare_lines(kept);
   return kept;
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
   util_dynarray_init(&shader->tables, shader);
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
      /* Where there is no source, a finding shows instructions. */
      if (registry->options->checks || registry->options->save_dir ||
          gpu_av_spirv_has_debug_info(spirv, size / 4)) {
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
register_shader(struct gpu_av_registry *registry, struct gpu_av_shader *candidate,
                const void *spirv, size_t spirv_size)
{

   simple_mtx_lock(&registry->lock);
   struct gpu_av_module *module = get_module(registry, candidate->id.hash, spirv, spirv_size);
   struct gpu_av_shader *shader =
      _mesa_hash_table_u64_search(registry->shaders_by_key, candidate->key);
   if (!shader && module) {
      shader = candidate;
      shader->registry = registry;
      shader->module = module;
      ralloc_steal(registry, shader);
      list_addtail(&shader->link, &registry->shaders);
      _mesa_hash_table_u64_insert(registry->shaders_by_key, shader->key, shader);
   }
   if (shader)
      add_reference(shader);
   simple_mtx_unlock(&registry->lock);

   if (shader != candidate)
      ralloc_free(candidate);
   return shader;
}

struct gpu_av_shader *
gpu_av_registry_get(struct gpu_av_registry *registry, const struct gpu_av_shader_id *id,
                    const void *spirv, size_t spirv_size)
{
   assert(gpu_av_stage_name(id->stage));
   struct gpu_av_shader *candidate = create_shader(id);
   return candidate ? register_shader(registry, candidate, spirv, spirv_size) : NULL;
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
gpu_av_registry_deserialize(struct gpu_av_registry *registry, struct blob_reader *blob)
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
   return register_shader(registry, candidate, spirv, spirv_size);
}
