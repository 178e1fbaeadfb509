/* SPDX-License-Identifier: MIT */

#include "vk_gpu_av_recording.h"

#include "util/hash_table.h"
#include "vk_physical_device.h"

#define FIRST_CHUNK_SIZE 4096
#define CACHE_LINE       64

static void
release_contents(struct vk_gpu_av_recording *recording)
{
   util_dynarray_foreach(&recording->held, struct vk_gpu_av_object *, object)
      vk_gpu_av_unref(*object);
   util_dynarray_foreach(&recording->chunks, struct gpu_av_memory, chunk)
      vk_gpu_av_heap_free(&recording->object.device->heap, chunk);
   ralloc_free(recording->mem_ctx);
}

static void
finish_recording(struct vk_gpu_av_object *object)
{
   struct vk_gpu_av_recording *recording = (struct vk_gpu_av_recording *)object;

   release_contents(recording);
   gpu_av_ledger_finish(&recording->ledger);
   vk_gpu_av_unref(recording->command_buffer);
}

static bool
init_contents(struct vk_gpu_av_recording *recording)
{
   static const struct vk_gpu_av_label no_label;
   void *mem_ctx = ralloc_context(NULL);

   recording->mem_ctx = mem_ctx;
   recording->demand = (struct gpu_av_demand){ 0 };
   recording->checks_arguments = false;
   recording->copied_arguments = 0;
   recording->prints = false;
   recording->label = &no_label;
   recording->begun = NULL;
   util_dynarray_init(&recording->chunks, mem_ctx);
   util_dynarray_init(&recording->commands, mem_ctx);
   util_dynarray_init(&recording->calls, mem_ctx);
   util_dynarray_init(&recording->held, mem_ctx);
   if (!mem_ctx)
      return false;

   recording->linear = linear_context(mem_ctx);
   recording->shaders = _mesa_pointer_hash_table_create(mem_ctx);
   recording->timers = _mesa_pointer_hash_table_create(mem_ctx);
   return recording->linear && recording->shaders && recording->timers;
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
      ready = gpu_av_ledger_init(&recording->ledger, &av->heap.allocator);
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

VkBuffer
vk_gpu_av_recording_last_buffer(const struct vk_gpu_av_recording *recording)
{
   return vk_gpu_av_heap_buffer(util_dynarray_top_ptr(&recording->chunks, struct gpu_av_memory));
}

/* Also counts the shader's sites, the first time that the recording sees it. */
static struct vk_gpu_av_timer *
get_timer(struct vk_gpu_av_recording *recording, const struct gpu_av_site_table *table)
{
   struct hash_entry *entry = _mesa_hash_table_search(recording->timers, table);
   if (entry)
      return entry->data;

   struct vk_gpu_av_timer *timer = linear_zalloc(recording->linear, struct vk_gpu_av_timer);
   if (!timer)
      return NULL;

   timer->shader = table->shader;
   if (recording->object.device->options.flags & GPU_AV_TIME) {
      const size_t size = GPU_AV_TIMER_SHARDS * sizeof(struct gpu_av_timer_shard);
      void *shards = vk_gpu_av_recording_alloc(recording, size, &timer->address);
      if (!shards)
         return NULL;
      timer->shards = memset(shards, 0, size);
   }

   recording->demand.sites += gpu_av_site_table_checks(table);
   recording->prints |= table->print_count > 0;
   return _mesa_hash_table_insert(recording->timers, table, timer) ? timer : NULL;
}

#define foreach_table(stage, shaders)                                                              \
   for (uint32_t _i = 0; _i < (shaders)->program_count; _i++)                                      \
      util_dynarray_foreach(&(shaders)->programs[_i]->stages, struct vk_gpu_av_stage, stage)       \
         if ((stage)->table)

static bool
build_timer_table(struct vk_gpu_av_recording *recording, struct vk_gpu_av_shaders *shaders,
                  uint32_t table_count)
{
   const uint32_t length = MAX2(util_next_power_of_two(2 * table_count), MESA_SHADER_MESH_STAGES);
   struct gpu_av_timer_entry *entries =
      vk_gpu_av_recording_alloc(recording, length * sizeof(*entries), &shaders->timer_table);
   if (!entries)
      return false;

   shaders->timer_mask = length - 1;
   for (uint32_t i = 0; i < length; i++)
      entries[i] =
         (struct gpu_av_timer_entry){ .shards = recording->object.device->fallback.timer };

   foreach_table(stage, shaders) {
      const uint64_t key = stage->table->key;
      uint32_t index = gpu_av_shader_id(stage->shader)->stage;

      if (mesa_shader_stage_is_rt(index)) {
         index = key & shaders->timer_mask;
         while (entries[index].key && entries[index].key != key)
            index = (index + 1) & shaders->timer_mask;
      }
      entries[index] =
         (struct gpu_av_timer_entry){ key, get_timer(recording, stage->table)->address };
   }
   return true;
}

static bool
init_shaders(struct vk_gpu_av_recording *recording, struct vk_gpu_av_shaders *shaders)
{
   const struct vk_gpu_av_device *av = recording->object.device;
   uint32_t table_count = 0;

   for (uint32_t i = 0; i < shaders->program_count; i++) {
      const struct vk_gpu_av_program *program = shaders->programs[i];
      if (program->incomplete)
         return false;

      shaders->robust_vertices |= program->robust_vertices;
      if (program->opaque_descriptors)
         shaders->opaque_layout = &program->layout;
   }

   foreach_table(stage, shaders) {
      if (!get_timer(recording, stage->table))
         return false;

      shaders->sets |= stage->table->sets;
      shaders->vertex_inputs |= stage->table->vertex_inputs;
      shaders->sites += gpu_av_site_table_checks(stage->table);
      table_count++;
   }

   shaders->timer_table = av->fallback.timer_table;
   return !(av->options.flags & GPU_AV_TIME) || build_timer_table(recording, shaders, table_count);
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
   hash_table_foreach(recording->shaders, entry) {
      const struct vk_gpu_av_shaders *shaders = entry->data;

      recording->demand.site_commands += shaders->sites * shaders->draws;
      foreach_table(stage, shaders)
         get_timer(recording, stage->table)->draws += shaders->draws;

      for (uint32_t i = 0; i < shaders->program_count; i++)
         vk_gpu_av_program_name_shaders(shaders->programs[i]);
   }

   recording->demand.commands =
      util_dynarray_num_elements(&recording->commands, struct vk_gpu_av_command);
   if (!gpu_av_ledger_reserve(&recording->ledger, &recording->demand))
      vk_gpu_av_out_of_memory(recording->object.device, VK_OBJECT_TYPE_COMMAND_BUFFER);
}

/* A log for prints is large, so a recording has one only while it runs. */
void
vk_gpu_av_recording_start(struct vk_gpu_av_recording *recording)
{
   struct vk_gpu_av_device *av = recording->object.device;

   if (!recording->running && recording->begun)
      *recording->begun = 0;

   if (!recording->running++ && recording->prints) {
      if (av->print_logs.size)
         gpu_av_ledger_swap_prints(&recording->ledger,
                                   util_dynarray_pop(&av->print_logs, struct gpu_av_memory));
      else if (!gpu_av_ledger_reserve(&recording->ledger,
                                      &(struct gpu_av_demand){ .prints = true }))
         vk_gpu_av_out_of_memory(av, VK_OBJECT_TYPE_COMMAND_BUFFER);
   }

   util_dynarray_foreach(&recording->calls, struct vk_gpu_av_call, call)
      vk_gpu_av_recording_start(call->recording);
}

bool
vk_gpu_av_recording_is_running(const struct vk_gpu_av_recording *recording)
{
   util_dynarray_foreach(&recording->calls, struct vk_gpu_av_call, call) {
      if (vk_gpu_av_recording_is_running(call->recording))
         return true;
   }
   return recording->running;
}

void
vk_gpu_av_recording_rest(struct vk_gpu_av_recording *recording)
{
   struct util_dynarray *logs = &recording->object.device->print_logs;
   struct gpu_av_memory *log =
      recording->ledger.prints.map ? util_dynarray_grow(logs, struct gpu_av_memory, 1) : NULL;
   if (log)
      *log = gpu_av_ledger_swap_prints(&recording->ledger, (struct gpu_av_memory){ 0 });
}

static uint64_t
in_clock_units(const struct vk_gpu_av_device *av, uint64_t ticks)
{
   const double period = av->vk->physical->properties.timestampPeriod;
   return av->driver->clock_is_timestamp ? (uint64_t)((double)ticks * period) : ticks;
}

void
vk_gpu_av_recording_take_time(struct vk_gpu_av_recording *recording)
{
   hash_table_foreach(recording->timers, entry) {
      struct vk_gpu_av_timer *timer = entry->data;
      uint64_t cycles = 0, invocations = 0;
      if (!timer->shards)
         continue;

      for (unsigned i = 0; i < GPU_AV_TIMER_SHARDS; i++) {
         cycles += timer->shards[i].cycles;
         invocations += timer->shards[i].invocations;
      }

      cycles = in_clock_units(recording->object.device, cycles);
      gpu_av_shader_add_time(timer->shader, cycles - timer->cycles_read,
                             invocations - timer->invocations_read, timer->draws);
      timer->cycles_read = cycles;
      timer->invocations_read = invocations;
   }
}
