/* SPDX-License-Identifier: MIT */

#include "vk_gpu_av_recording.h"

#include "util/hash_table.h"

#define FIRST_CHUNK_SIZE 4096
#define CACHE_LINE       64

/* A copy needs room for a command's maximum, however little it will read.  Small ones are exempt.
 */
#define COPY_BUDGET (64u << 20)
#define SMALL_COPY  4096

static void
release_contents(struct vk_gpu_av_recording *recording)
{
   util_dynarray_foreach(&recording->held, struct vk_gpu_av_object *, object)
      vk_gpu_av_unref(*object);
   util_dynarray_foreach(&recording->lent, struct vk_gpu_av_object *, object)
      vk_gpu_av_unref(*object);
   util_dynarray_foreach(&recording->chunks, struct gpu_av_memory, chunk)
      vk_gpu_av_heap_free(&recording->object.device->heap, chunk);
   vk_gpu_av_heap_free(&recording->object.device->results, &recording->begun);
   ralloc_free(recording->mem_ctx);
}

static void
finish_recording(struct vk_gpu_av_object *object)
{
   struct vk_gpu_av_recording *recording = (struct vk_gpu_av_recording *)object;

   release_contents(recording);
   gpu_av_backlog_finish(&recording->backlog, &object->device->heap.allocator);
   vk_gpu_av_unref(recording->command_buffer);
}

static bool
init_contents(struct vk_gpu_av_recording *recording)
{
   static const struct vk_gpu_av_label no_label;
   void *mem_ctx = ralloc_context(NULL);

   recording->mem_ctx = mem_ctx;
   recording->room = (struct gpu_av_result_size){ 0 };
   recording->checks_arguments = false;
   recording->copied_arguments = 0;
   recording->prints = false;
   recording->has_transfers = false;
   recording->actions = recording->actions_end = 0;
   recording->label = &no_label;
   util_dynarray_init(&recording->chunks, mem_ctx);
   util_dynarray_init(&recording->commands, mem_ctx);
   util_dynarray_init(&recording->calls, mem_ctx);
   util_dynarray_init(&recording->held, mem_ctx);
   util_dynarray_init(&recording->lent, mem_ctx);
   util_dynarray_init(&recording->fillings, mem_ctx);
   vk_gpu_av_timers_init(&recording->timers, mem_ctx);
   if (!mem_ctx)
      return false;

   recording->linear = linear_context(mem_ctx);
   recording->shaders = _mesa_pointer_hash_table_create(mem_ctx);
   recording->tables = _mesa_pointer_hash_table_create(mem_ctx);
   return recording->linear && recording->shaders && recording->tables;
}

struct vk_gpu_av_recording *
vk_gpu_av_recording_begin(struct vk_gpu_av_object *command_buffer,
                          struct vk_gpu_av_recording *previous)
{
   struct vk_gpu_av_device *av = command_buffer->device;
   struct vk_gpu_av_recording *recording = previous;
   bool ready = true;

   if (previous && p_atomic_read(&previous->object.references) == 1) {
      release_contents(recording);
   } else {
      vk_gpu_av_unref(previous);
      recording = vk_gpu_av_object_create(av, sizeof(*recording), VK_OBJECT_TYPE_COMMAND_BUFFER,
                                          finish_recording);
      if (!recording)
         return NULL;

      recording->command_buffer = vk_gpu_av_ref(command_buffer);
      ready = gpu_av_backlog_init(&recording->backlog, &av->heap.allocator);
   }

   if (ready && init_contents(recording))
      return recording;

   vk_gpu_av_out_of_memory(av, VK_OBJECT_TYPE_COMMAND_BUFFER);
   vk_gpu_av_unref(recording);
   return NULL;
}

void *
vk_gpu_av_recording_hold(struct vk_gpu_av_recording *recording, void *object)
{
   void **entry = object ? util_dynarray_grow(&recording->held, void *, 1) : NULL;
   if (entry)
      return *entry = vk_gpu_av_ref(object);

   if (object)
      vk_gpu_av_out_of_memory(recording->object.device, VK_OBJECT_TYPE_COMMAND_BUFFER);
   return NULL;
}

void *
vk_gpu_av_recording_alloc(struct vk_gpu_av_recording *recording, size_t size, uint64_t *address)
{
   struct gpu_av_memory *chunk =
      recording->chunks.size ? util_dynarray_top_ptr(&recording->chunks, struct gpu_av_memory)
                             : NULL;
   size = ALIGN_POT(size, CACHE_LINE);

   if (!chunk || recording->chunk_used + size > chunk->size) {
      const uint64_t next_size =
         chunk ? MIN2(2 * chunk->size, BITFIELD_BIT(VK_GPU_AV_HEAP_MAX_ORDER)) : FIRST_CHUNK_SIZE;
      chunk = util_dynarray_grow(&recording->chunks, struct gpu_av_memory, 1);
      if (!chunk)
         return NULL;

      *chunk = (struct gpu_av_memory){ 0 };
      recording->chunk_used = 0;
      if (!vk_gpu_av_heap_alloc(&recording->object.device->heap, MAX2(next_size, size), chunk))
         return NULL;
   }

   recording->chunk_used += size;
   *address = chunk->address + recording->chunk_used - size;
   return (char *)chunk->map + recording->chunk_used - size;
}

void *
vk_gpu_av_recording_alloc_copy(struct vk_gpu_av_recording *recording, uint64_t size,
                               uint64_t *address)
{
   if (size > SMALL_COPY && recording->copied_arguments + size > COPY_BUDGET) {
      gpu_av_report_notice(recording->object.device->session,
                           "a command buffer has room for %u MiB of indirect arguments and build "
                           "inputs: bad ones beyond that are reported, but not dropped",
                           COPY_BUDGET >> 20);
      return NULL;
   }

   void *copy = vk_gpu_av_recording_alloc(recording, size, address);
   if (copy)
      recording->copied_arguments += size;
   else
      vk_gpu_av_out_of_memory(recording->object.device, VK_OBJECT_TYPE_COMMAND_BUFFER);
   return copy;
}

const struct gpu_av_backtrace *
vk_gpu_av_recording_backtrace(struct vk_gpu_av_recording *recording)
{
   return recording->object.device->options.flags & GPU_AV_BACKTRACE
             ? gpu_av_linear_backtrace(recording->linear)
             : NULL;
}

void
vk_gpu_av_record_init(const struct vk_gpu_av_device *av, struct gpu_av_record *record,
                      const struct gpu_av_backlog *backlog)
{
   *record = (struct gpu_av_record){
      .results = backlog->header.address,
      .timer_table = av->fallback.timer_table,
      .address_table = av->addresses ? gpu_av_address_map_base(av->addresses) : 0,
      .driver_data = (uintptr_t)av->driver->record_data,
      .vertex_limit = UINT32_MAX,
      .order = av->fallback.order,
   };
   for (unsigned i = 0; i < GPU_AV_INSTANCE_LIMITS; i++)
      record->instance_limits[i] = (struct gpu_av_instance_limit){ UINT32_MAX, 1 };
}

struct gpu_av_record *
vk_gpu_av_add_own_command(struct vk_gpu_av_recording *recording, struct vk_gpu_av_command command,
                          uint64_t *address)
{
   struct gpu_av_record *record = vk_gpu_av_recording_alloc(recording, sizeof(*record), address);
   struct vk_gpu_av_command *added =
      record ? util_dynarray_grow(&recording->commands, struct vk_gpu_av_command, 1) : NULL;
   if (!added)
      return NULL;

   *added = command;
   added->label = recording->label;
   added->backtrace = vk_gpu_av_recording_backtrace(recording);

   vk_gpu_av_record_init(recording->object.device, record, &recording->backlog);
   record->command = added - (struct vk_gpu_av_command *)recording->commands.data;
   return record;
}

VkBuffer
vk_gpu_av_recording_last_buffer(const struct vk_gpu_av_recording *recording)
{
   return vk_gpu_av_heap_buffer(util_dynarray_top_ptr(&recording->chunks, struct gpu_av_memory));
}

/* Counts the shader's sites, the first time that the recording sees it. */
static bool
add_table(struct vk_gpu_av_recording *recording, const struct gpu_av_site_table *table)
{
   if (_mesa_hash_table_search(recording->tables, table))
      return true;

   recording->room.sites += gpu_av_site_table_checks(table);
   recording->prints |= table->print_count > 0;
   if (table->gaps & BITFIELD_BIT(GPU_AV_GAP_UNSEEN_WRITES))
      vk_gpu_av_miss_writes(recording->object.device);

   struct vk_gpu_av_timer_slot *slot =
      linear_zalloc(recording->linear, struct vk_gpu_av_timer_slot);
   return slot && _mesa_hash_table_insert(recording->tables, table, slot);
}

static bool
init_shaders(struct vk_gpu_av_recording *recording, struct vk_gpu_av_shaders *shaders)
{
   for (uint32_t i = 0; i < shaders->program_count; i++) {
      const struct vk_gpu_av_program *program = shaders->programs[i];
      if (program->incomplete)
         return false;

      shaders->vertex_excuse = MAX2(shaders->vertex_excuse, program->vertex_excuse);
      shaders->uses_heaps |= program->uses_heaps;

      /* It may yet be given any shader. */
      if (program->execution_set) {
         shaders->sets = UINT32_MAX;
         shaders->sites++;
         recording->prints |= (recording->object.device->options.flags & GPU_AV_PRINTF) != 0;
      }
      if (program->opaque_descriptors)
         shaders->opaque_layout = &program->layout;
   }

   vk_gpu_av_foreach_table(stage, shaders) {
      if (!add_table(recording, stage->table))
         return false;

      shaders->sets |= stage->table->sets;
      shaders->vertex_inputs |= stage->table->vertex_inputs;
      shaders->sites += gpu_av_site_table_checks(stage->table);
      shaders->table_count++;
   }

   shaders->timers.address = recording->object.device->fallback.timer_table;
   return true;
}

struct vk_gpu_av_shaders *
vk_gpu_av_recording_shaders(struct vk_gpu_av_recording *recording,
                            struct vk_gpu_av_program *const programs[MESA_SHADER_MESH_STAGES])
{
   struct vk_gpu_av_shaders wanted = { 0 };
   for (unsigned i = 0; i < MESA_SHADER_MESH_STAGES; i++) {
      if (programs[i])
         wanted.programs[wanted.program_count++] = programs[i];
   }

   struct hash_entry *entry = wanted.program_count == 1
                                 ? _mesa_hash_table_search(recording->shaders, wanted.programs[0])
                                 : NULL;
   if (entry)
      return entry->data;

   struct vk_gpu_av_shaders *shaders = linear_alloc(recording->linear, struct vk_gpu_av_shaders);
   if (!shaders || !init_shaders(recording, &wanted))
      return NULL;

   *shaders = wanted;
   const void *key = wanted.program_count == 1 ? (void *)wanted.programs[0] : shaders;
   return _mesa_hash_table_insert(recording->shaders, key, shaders) ? shaders : NULL;
}

void
vk_gpu_av_recording_end(struct vk_gpu_av_recording *recording)
{
   uint64_t commands = 0, most = 0;

   hash_table_foreach(recording->shaders, entry) {
      struct vk_gpu_av_shaders *shaders = entry->data;

      commands += shaders->sites ? shaders->draws : 0;
      most += shaders->sites * shaders->draws;

      for (uint32_t i = 0; i < shaders->program_count; i++)
         vk_gpu_av_program_name_shaders(shaders->programs[i]);
   }

   /* Room for every site in every command would be mostly wasted. */
   recording->room.faults += MIN2(most, commands + recording->room.sites);
}
