/* SPDX-License-Identifier: MIT */

/* Shader and pipeline binaries.
 *
 * A binary is ours, then the driver's.  Ours has what a later process needs to
 * report on code that it never compiled.  Of a pipeline's binaries the first
 * speaks for all.  The state of a VkPipelineBinaryKHR is a program.
 */

#include "util/blob.h"
#include "vk_gpu_av_programs.h"

#define BINARY_MAGIC 0x56415047u

/* VUID-VkShaderCreateInfoEXT-pCode-08492, which the driver's part must meet too. */
#define BINARY_ALIGNMENT 16

struct binary_header {
   uint32_t magic;
   /* Of our part, with this header. */
   uint32_t size;
   /* Of the rest of our part, and of the options that it was compiled under. */
   blake3_hash hash;
};

static void
hash_binary(const void *binary, uint32_t size, blake3_hash hash)
{
   _mesa_blake3_compute((const char *)binary + sizeof(struct binary_header),
                        size - sizeof(struct binary_header), hash);
   gpu_av_salt_cache_id(gpu_av_options_get(), hash, sizeof(blake3_hash));
}

void
vk_gpu_av_write_stage(const struct vk_gpu_av_stage *stage, struct blob *blob)
{
   gpu_av_shader_serialize(stage->shader, blob);
   gpu_av_site_table_serialize(stage->table, blob);
}

const struct gpu_av_site_table *
vk_gpu_av_read_stage(struct vk_gpu_av_device *av, struct blob_reader *blob)
{
   struct gpu_av_shader *shader = gpu_av_shader_deserialize(av->session, blob);
   struct gpu_av_site_table *table = shader ? gpu_av_site_table_deserialize(shader, blob) : NULL;
   if (table)
      return vk_gpu_av_add_table(av, table);

   gpu_av_shader_unref(shader);
   return NULL;
}

void
vk_gpu_av_write_binary(const struct vk_gpu_av_program *program, struct blob *blob)
{
   blob_init(blob);
   blob_reserve_bytes(blob, sizeof(struct binary_header));
   if (program) {
      util_dynarray_foreach(&program->stages, struct vk_gpu_av_stage, stage) {
         if (stage->table) {
            blob_write_uint32(blob, true);
            vk_gpu_av_write_stage(stage, blob);
         }
      }
   }
   blob_write_uint32(blob, false);
   blob_align(blob, BINARY_ALIGNMENT);

   /* Instrumented code must not leave without its tables. */
   blob->out_of_memory |= program && program->incomplete;
   if (blob->out_of_memory)
      return;

   struct binary_header header = { BINARY_MAGIC, blob->size };
   hash_binary(blob->data, header.size, header.hash);
   blob_overwrite_bytes(blob, 0, &header, sizeof(header));
}

static void
say_not_compiled(struct gpu_av_shader *shader)
{
   char *name = gpu_av_shader_describe(shader, NULL);
   gpu_av_log(
      "%s comes from the application's binary, so \"dump\" and \"stats\" have nothing to show",
      name ? name : "a shader");
   ralloc_free(name);
}

size_t
vk_gpu_av_read_binary(struct vk_gpu_av_device *av, struct vk_gpu_av_program *program,
                      const void *data, size_t size)
{
   struct blob_reader blob;
   struct binary_header header;
   blob_reader_init(&blob, data, size);
   blob_copy_bytes(&blob, &header, sizeof(header));
   if (blob.overrun || header.magic != BINARY_MAGIC || header.size < sizeof(header) ||
       header.size > size)
      return 0;

   blake3_hash hash;
   hash_binary(data, header.size, hash);
   if (memcmp(hash, header.hash, sizeof(hash)) != 0)
      return 0;

   while (blob_read_uint32(&blob)) {
      const struct gpu_av_site_table *table = vk_gpu_av_read_stage(av, &blob);
      if (!table)
         return 0;
      if (av->options.flags & (GPU_AV_DUMP | GPU_AV_STATS))
         say_not_compiled(table->shader);
      vk_gpu_av_program_add_stage(
         program, &(struct vk_gpu_av_stage){ .shader = table->shader, .table = table });
      gpu_av_shader_unref(table->shader);
   }
   return header.size;
}

static bool
has_table(const struct vk_gpu_av_program *program, const struct gpu_av_site_table *table)
{
   util_dynarray_foreach(&program->stages, struct vk_gpu_av_stage, stage) {
      if (stage->table == table)
         return true;
   }
   return false;
}

void
vk_gpu_av_program_add_compiled(struct vk_gpu_av_program *program,
                               const struct vk_gpu_av_program *other)
{
   if (!program)
      return;

   program->incomplete |= !other || other->incomplete;
   if (!other)
      return;

   /* A library that is linked again has brought its stages already. */
   util_dynarray_foreach(&other->stages, struct vk_gpu_av_stage, stage) {
      if (stage->table && !has_table(program, stage->table))
         vk_gpu_av_program_add_stage(program, stage);
   }
}

/* Applications keep one binary for a key, so ours must count in it.  Doing it twice undoes it. */
static void
mix_key(VkPipelineBinaryKeyKHR *key, const void *binary)
{
   const uint8_t *hash = (const uint8_t *)binary + offsetof(struct binary_header, hash);
   for (uint32_t i = 0; i < MIN2(key->keySize, sizeof(blake3_hash)); i++)
      key->key[i] ^= hash[i];
}

static VkResult
create_from_data(struct vk_gpu_av_device *av, const VkPipelineBinaryCreateInfoKHR *info,
                 const VkAllocationCallbacks *allocator, VkPipelineBinaryHandlesInfoKHR *handles)
{
   const VkPipelineBinaryKeysAndDataKHR *given = info->pKeysAndDataInfo;
   const uint32_t count = given->binaryCount;
   struct vk_gpu_av_program **programs = calloc(count, sizeof(struct vk_gpu_av_program *));
   VkPipelineBinaryKeyKHR *keys = calloc(count, sizeof(*keys));
   VkPipelineBinaryDataKHR *data = calloc(count, sizeof(*data));
   VkResult result = programs && keys && data ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;

   for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++) {
      const VkPipelineBinaryDataKHR *whole = &given->pPipelineBinaryData[i];
      programs[i] = vk_gpu_av_program_create(av, VK_OBJECT_TYPE_PIPELINE_BINARY_KHR);
      const size_t ours = vk_gpu_av_read_binary(av, programs[i], whole->pData, whole->dataSize);
      if (!ours) {
         result = VK_ERROR_INITIALIZATION_FAILED;
         break;
      }

      data[i] = (VkPipelineBinaryDataKHR){ whole->dataSize - ours, (char *)whole->pData + ours };
      keys[i] = given->pPipelineBinaryKeys[i];
      mix_key(&keys[i], whole->pData);
   }

   if (result == VK_SUCCESS) {
      VkPipelineBinaryCreateInfoKHR driver_info = *info;
      driver_info.pKeysAndDataInfo = &(VkPipelineBinaryKeysAndDataKHR){ count, keys, data };
      result = av->next->CreatePipelineBinariesKHR(vk_device_to_handle(av->vk), &driver_info,
                                                   allocator, handles);
   }

   for (uint32_t i = 0; programs && i < count; i++) {
      if (result >= 0 && i < handles->pipelineBinaryCount)
         vk_gpu_av_attach(programs[i], vk_gpu_av_base(handles->pPipelineBinaries[i]));
      else
         vk_gpu_av_unref(programs[i]);
   }
   free(data);
   free(keys);
   free(programs);
   return result;
}

VKAPI_ATTR VkResult VKAPI_CALL
vk_gpu_av_CreatePipelineBinariesKHR(VkDevice device, const VkPipelineBinaryCreateInfoKHR *info,
                                    const VkAllocationCallbacks *allocator,
                                    VkPipelineBinaryHandlesInfoKHR *handles)
{
   VK_GPU_AV_FROM(device);
   for (uint32_t i = 0; handles->pPipelineBinaries && i < handles->pipelineBinaryCount; i++)
      handles->pPipelineBinaries[i] = VK_NULL_HANDLE;

   /* The driver's own cache would give code without its tables. */
   if (info->pPipelineCreateInfo)
      return VK_PIPELINE_BINARY_MISSING_KHR;
   if (info->pKeysAndDataInfo && handles->pPipelineBinaries)
      return create_from_data(av, info, allocator, handles);

   const VkResult result = av->next->CreatePipelineBinariesKHR(device, info, allocator, handles);

   for (uint32_t i = 0;
        result >= 0 && handles->pPipelineBinaries && i < handles->pipelineBinaryCount; i++) {
      struct vk_gpu_av_program *program =
         vk_gpu_av_program_create(av, VK_OBJECT_TYPE_PIPELINE_BINARY_KHR);
      if (i == 0)
         vk_gpu_av_program_add_compiled(program, vk_gpu_av_get(av, info->pipeline));
      vk_gpu_av_attach(program, vk_gpu_av_base(handles->pPipelineBinaries[i]));
   }
   return result;
}

VKAPI_ATTR VkResult VKAPI_CALL
vk_gpu_av_GetPipelineBinaryDataKHR(VkDevice device, const VkPipelineBinaryDataInfoKHR *info,
                                   VkPipelineBinaryKeyKHR *key, size_t *size, void *data)
{
   VK_GPU_AV_FROM(device);
   const struct vk_gpu_av_program *program = vk_gpu_av_get(av, info->pipelineBinary);
   struct blob ours;
   vk_gpu_av_write_binary(program, &ours);

   VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;
   if (program && !ours.out_of_memory) {
      const size_t taken = data ? MIN2(*size, ours.size) : 0;
      size_t driver_size = data ? *size - taken : 0;
      result = av->next->GetPipelineBinaryDataKHR(device, info, key, &driver_size,
                                                  data ? (char *)data + taken : NULL);
      if (result == VK_SUCCESS && data)
         memcpy(data, ours.data, taken);
      mix_key(key, ours.data);
      *size = ours.size + driver_size;
   }

   blob_finish(&ours);
   return result;
}

VK_GPU_AV_DEFINE_DESTROY(vk_gpu_av, DestroyPipelineBinaryKHR, VkPipelineBinaryKHR,
                         vk_gpu_av_release)
