/* SPDX-License-Identifier: MIT */

/* Keeps site tables in the pipeline caches that keep the code.
 *
 * Cached code never passes through nir_gpu_av_mark(), so:
 *
 * 1. A stage's hash includes its table's key: see vk_gpu_av_hash_stage().
 * 2. A table is stored under that key, in the application's cache and on disk.
 * 3. While a pipeline lacks a table, the driver gets a cache in which every lookup
 *    misses, and which passes what is compiled on to the real one.
 */

#include "util/blob.h"
#include "vk_gpu_av_programs.h"
#include "vk_pipeline_cache.h"

struct entry_key {
   char tag[8];
   uint64_t table_key;
};

static struct entry_key
entry_key(uint64_t table_key)
{
   return (struct entry_key){ "gpu-av", table_key };
}

/* NULL if the driver always compiles. */
static struct vk_pipeline_cache *
choose_cache(const struct vk_gpu_av_program *program, VkPipelineCache handle)
{
   struct vk_pipeline_cache *own = program ? program->object.device->cache : NULL;
   return own && handle ? vk_pipeline_cache_from_handle(handle) : own;
}

static struct vk_pipeline_cache_object *
look_up(struct vk_pipeline_cache *cache, struct entry_key key)
{
   return vk_pipeline_cache_lookup_object(cache, &key, sizeof(key), &vk_raw_data_cache_object_ops,
                                          NULL);
}

static const struct gpu_av_site_table *
load_table(struct vk_gpu_av_device *av, struct vk_pipeline_cache *cache, struct entry_key key)
{
   struct vk_pipeline_cache_object *object = look_up(cache, key);
   if (!object)
      return NULL;

   const struct vk_raw_data_cache_object *raw =
      container_of(object, struct vk_raw_data_cache_object, base);
   struct blob_reader blob;
   blob_reader_init(&blob, raw->data, raw->data_size);

   const struct gpu_av_site_table *table = vk_gpu_av_read_stage(av, &blob);
   vk_pipeline_cache_object_unref(av->vk, object);
   if (!table)
      return NULL;

   /* The program keeps the shader, and so the table, if it is the one that was asked for. */
   const bool is_right = table->key == key.table_key;
   gpu_av_shader_unref(table->shader);
   return is_right ? table : NULL;
}

VkPipelineCache
vk_gpu_av_program_load_tables(struct vk_gpu_av_program *program, VkPipelineCache handle,
                              struct vk_pipeline_cache *stand_in)
{
   struct vk_pipeline_cache *cache = choose_cache(program, handle);
   if (!cache)
      return handle;

   struct vk_gpu_av_device *av = program->object.device;
   bool must_compile = false;

   util_dynarray_foreach(&program->stages, struct vk_gpu_av_stage, stage) {
      if (!stage->table) {
         const struct entry_key key = entry_key(vk_gpu_av_stage_key(av, stage));
         stage->table = gpu_av_shader_find_table(stage->shader, key.table_key);
         if (!stage->table)
            stage->table = load_table(av, cache, key);
      }

      /* These words print while a shader is compiled. */
      must_compile |= !stage->table || (av->options.flags & (GPU_AV_DUMP | GPU_AV_STATS));
   }

   if (!handle)
      cache = av->driver->default_cache ? av->driver->default_cache(av->vk) : av->vk->mem_cache;
   if (!must_compile || !cache)
      return handle;

   *stand_in = (struct vk_pipeline_cache){ .skip_disk_cache = true, .insert_into = cache };
   vk_object_base_init(av->vk, &stand_in->base, VK_OBJECT_TYPE_PIPELINE_CACHE);
   return vk_pipeline_cache_to_handle(stand_in);
}

static void
store_table(struct vk_gpu_av_device *av, struct vk_pipeline_cache *cache,
            const struct vk_gpu_av_stage *stage)
{
   const struct entry_key key = entry_key(stage->table->key);
   struct vk_pipeline_cache_object *object = look_up(cache, key);

   if (!object) {
      struct blob blob;
      blob_init(&blob);
      vk_gpu_av_write_stage(stage, &blob);
      if (!blob.out_of_memory) {
         object = vk_pipeline_cache_create_and_insert_object(
            cache, &key, sizeof(key), blob.data, blob.size, &vk_raw_data_cache_object_ops);
      }
      blob_finish(&blob);
   }

   if (object)
      vk_pipeline_cache_object_unref(av->vk, object);
}

void
vk_gpu_av_program_store_tables(const struct vk_gpu_av_program *program, VkPipelineCache handle)
{
   struct vk_pipeline_cache *cache = choose_cache(program, handle);
   if (!cache)
      return;

   util_dynarray_foreach(&program->stages, struct vk_gpu_av_stage, stage) {
      /* Only the application's cache can lack a table that this process has had before. */
      if (stage->table && (handle || stage->table_is_new))
         store_table(program->object.device, cache, stage);
   }
}

bool
vk_gpu_av_caches_init(struct vk_gpu_av_device *av)
{
   if (!av->driver->uses_pipeline_cache)
      return true;

   /* It holds nothing, and is only the way to the disk cache. */
   const struct vk_pipeline_cache_create_info info = {
      .weak_ref = true,
      .skip_disk_cache = av->vk->disable_internal_cache,
   };
   av->cache = vk_pipeline_cache_create(av->vk, &info, NULL);
   return av->cache != NULL;
}

void
vk_gpu_av_caches_finish(struct vk_gpu_av_device *av)
{
   if (av->cache)
      vk_pipeline_cache_destroy(av->cache, NULL);
}
