/* SPDX-License-Identifier: MIT */

/* A context's hidden memory, and the batches of commands that take turns in it. */

#include "gpu_av/output/gpu_av_session.h"
#include "pipe/p_context.h"
#include "pipe/p_screen.h"
#include "util/os_time.h"
#include "util/u_inlines.h"
#include "st_gpu_av_private.h"

#define MEMORY_SIZE (8u << 20)
#define CHUNK_SIZE  (32u << 10)
/* Offset 0 and what it leads to. */
#define RESERVED_SIZE 4096

/* A result buffer is made before its commands are known.  These leave it room for four faults in
 * each. */
#define BATCH_COMMANDS 1024
#define BATCH_SITES    1024
#define BATCH_FAULTS   (2 * BATCH_COMMANDS)
#define BATCH_CHUNKS   16

#define BATCH_DESCRIPTIONS 4096

/* Beyond these, the oldest is waited for. */
#define MAX_SEALED 8

static uint32_t
memory_size(const struct st_gpu_av_context *av)
{
   return MEMORY_SIZE + st_gpu_av_heat_room(av, MEMORY_SIZE);
}

static struct st_gpu_av_context *
allocator_owner(struct gpu_av_allocator *allocator)
{
   return container_of(allocator, struct st_gpu_av_context, allocator);
}

static bool
heap_alloc(struct gpu_av_allocator *allocator, uint64_t size, struct gpu_av_memory *memory)
{
   struct st_gpu_av_context *av = allocator_owner(allocator);

   simple_mtx_lock(&av->heap_lock);
   const uint64_t offset =
      util_vma_heap_alloc(&av->heap, size, MIN2(util_next_power_of_two64(size), 4096));
   simple_mtx_unlock(&av->heap_lock);

   *memory = offset ? (struct gpu_av_memory){ av->map + offset, av->address + offset, size }
                    : (struct gpu_av_memory){ 0 };
   return offset;
}

static void
heap_free(struct gpu_av_allocator *allocator, struct gpu_av_memory *memory)
{
   if (!memory->map)
      return;

   struct st_gpu_av_context *av = allocator_owner(allocator);
   simple_mtx_lock(&av->heap_lock);
   util_vma_heap_free(&av->heap, memory->address - av->address, memory->size);
   simple_mtx_unlock(&av->heap_lock);
   *memory = (struct gpu_av_memory){ 0 };
}

/* What a shader writes through this record lands where nothing reads it. */
static void
write_null_record(struct st_gpu_av_context *av)
{
   const uint32_t results = 512, table = 1024;

   *(struct gpu_av_record *)memset(av->map, 0, RESERVED_SIZE) = (struct gpu_av_record){
      .results = av->address + results,
      .timer_table = av->address + table,
      .driver_data = (uintptr_t)av->driver_data,
   };
   gpu_av_write_sink(av->map + results, av->address + results);

   struct gpu_av_timer_entry *timers = (void *)(av->map + table);
   for (unsigned stage = 0; stage < MESA_SHADER_MESH_STAGES; stage++)
      timers[stage].shards = av->address + ST_GPU_AV_NULL_TIMER;
}

static void
map_buffer(struct st_gpu_av_context *av)
{
   struct pipe_screen *screen = av->ctx->screen;
   const struct pipe_resource template = {
      .target = PIPE_BUFFER,
      .format = PIPE_FORMAT_R8_UNORM,
      .width0 = memory_size(av),
      .height0 = 1,
      .depth0 = 1,
      .array_size = 1,
      .bind = PIPE_BIND_SHADER_BUFFER,
      .usage = PIPE_USAGE_DYNAMIC,
      .flags = PIPE_RESOURCE_FLAG_MAP_PERSISTENT | PIPE_RESOURCE_FLAG_MAP_COHERENT,
   };

   av->buffer = screen->resource_create(screen, &template);
   if (av->buffer) {
      av->map = pipe_buffer_map(av->ctx->pipe, av->buffer,
                                PIPE_MAP_READ_WRITE | PIPE_MAP_PERSISTENT | PIPE_MAP_COHERENT |
                                   PIPE_MAP_UNSYNCHRONIZED,
                                &av->transfer);
   }
}

bool
st_gpu_av_create_memory(struct st_gpu_av_context *av)
{
   if (av->base.driver.native) {
      av->map = align_malloc(memory_size(av), RESERVED_SIZE);
      av->address = (uintptr_t)av->map;
   } else {
      map_buffer(av);
   }

   if (!av->map) {
      av->has_no_memory = true;
      pipe_resource_release(av->ctx->pipe, av->buffer);
      av->buffer = NULL;
      gpu_av_report_notice(av->base.session,
                           "out of memory: a context's faults and time are not reported");
      return false;
   }

   write_null_record(av);
   util_vma_heap_init(&av->heap, RESERVED_SIZE, memory_size(av) - RESERVED_SIZE);
   av->heap.alloc_high = false;
   av->allocator = (struct gpu_av_allocator){ heap_alloc, heap_free };
   return true;
}

static void
clear_batch(struct st_gpu_av_context *av, struct st_gpu_av_batch *batch)
{
   gpu_av_end_execution(av->base.session, &batch->backlog);
   util_dynarray_foreach(&batch->shaders, struct gpu_av_shader *, shader)
      gpu_av_shader_unref(*shader);
   util_dynarray_foreach(&batch->chunks, struct gpu_av_memory, chunk)
      heap_free(&av->allocator, chunk);
   av->ctx->screen->fence_reference(av->ctx->screen, &batch->fence, NULL);

   ralloc_free(batch->mem_ctx);
   *batch =
      (struct st_gpu_av_batch){ .result_buffer = batch->result_buffer, .backlog = batch->backlog };
}

static struct st_gpu_av_batch *
take_batch(struct st_gpu_av_context *av)
{
   struct st_gpu_av_batch *batch;
   if (!list_is_empty(&av->spare)) {
      batch = list_first_entry(&av->spare, struct st_gpu_av_batch, link);
      list_del(&batch->link);
   } else {
      batch = rzalloc(av, struct st_gpu_av_batch);
      if (!batch || !gpu_av_backlog_init(&batch->backlog, &av->allocator)) {
         ralloc_free(batch);
         return NULL;
      }
   }

   batch->mem_ctx = ralloc_context(NULL);
   batch->linear = linear_context(batch->mem_ctx);
   batch->uses = _mesa_pointer_hash_table_create(batch->mem_ctx);
   batch->tables = _mesa_pointer_set_create(batch->mem_ctx);
   util_dynarray_init(&batch->chunks, batch->mem_ctx);
   util_dynarray_init(&batch->commands, batch->mem_ctx);
   util_dynarray_init(&batch->sections, batch->mem_ctx);
   util_dynarray_init(&batch->timers, batch->mem_ctx);
   util_dynarray_init(&batch->shaders, batch->mem_ctx);
   batch->first_frame = p_atomic_read(&av->group->frame);
   gpu_av_backlog_set_timed(&batch->backlog,
                            gpu_av_frame_is_profiled(av->base.options, batch->first_frame));
   return batch;
}

static bool
is_full(const struct st_gpu_av_batch *batch, uint32_t sites)
{
   const size_t commands = util_dynarray_num_elements(&batch->commands, struct st_gpu_av_command);
   return commands >= BATCH_COMMANDS || (commands && sites > batch->sites_left) ||
          batch->descriptions >= BATCH_DESCRIPTIONS ||
          util_dynarray_num_elements(&batch->chunks, struct gpu_av_memory) >= BATCH_CHUNKS;
}

/* No shader reads the result buffer until the first command with sites. */
static void
join_result_buffer(struct st_gpu_av_context *av, struct st_gpu_av_batch *batch, uint32_t sites)
{
   struct gpu_av_result_buffer *result_buffer = &batch->result_buffer;
   const struct gpu_av_result_size room = { BATCH_FAULTS, MAX2(sites, BATCH_SITES) };

   st_gpu_av_lock();
   if (result_buffer->tables.map && !gpu_av_result_buffer_has_room(result_buffer, room))
      gpu_av_result_buffer_finish(result_buffer);
   if (result_buffer->tables.map || gpu_av_result_buffer_init(result_buffer, &av->allocator, room))
      gpu_av_backlog_join(&batch->backlog, result_buffer, BATCH_COMMANDS);
   else
      gpu_av_report_dropped(av->base.session, 1, "commands' results");
   st_gpu_av_unlock();

   batch->sites_left = room.sites;
}

struct st_gpu_av_batch *
st_gpu_av_open_batch(struct st_gpu_av_context *av, uint32_t sites, uint32_t new_sites)
{
   if (unlikely(!av->map) && (av->has_no_memory || !st_gpu_av_create_memory(av)))
      return NULL;

   if (av->open && is_full(av->open, new_sites))
      st_gpu_av_seal(av);
   if (!av->open) {
      st_gpu_av_lock();
      av->open = take_batch(av);
      st_gpu_av_unlock();
   }

   if (av->open && sites && !av->open->backlog.result_buffer)
      join_result_buffer(av, av->open, sites);
   gpu_av_session_note_work(av->base.session);
   return av->open;
}

uint32_t
st_gpu_av_allocate(struct st_gpu_av_context *av, uint32_t size, uint32_t alignment)
{
   struct st_gpu_av_batch *batch = av->open;
   uint32_t start = ALIGN_POT(batch->chunk_used, alignment);

   if (start + size > batch->chunk.size) {
      if (!heap_alloc(&av->allocator, MAX2(size, CHUNK_SIZE), &batch->chunk))
         return 0;
      util_dynarray_append(&batch->chunks, batch->chunk);
      start = 0;
   }

   batch->chunk_used = start + size;
   return batch->chunk.address - av->address + start;
}

/* Returns false if the oldest batch is not done in time.  The lock is not held while waiting. */
static bool
retire_oldest(struct st_gpu_av_context *av, struct pipe_context *pipe, uint64_t timeout)
{
   struct pipe_screen *screen = av->ctx->screen;
   struct pipe_fence_handle *fence = NULL;

   st_gpu_av_lock();
   const bool any = !list_is_empty(&av->sealed);
   if (any)
      screen->fence_reference(screen, &fence,
                              list_first_entry(&av->sealed, struct st_gpu_av_batch, link)->fence);
   st_gpu_av_unlock();

   const bool done = any && (!fence || screen->fence_finish(screen, pipe, fence, timeout));

   /* Another thread may have retired it meanwhile. */
   st_gpu_av_lock();
   struct st_gpu_av_batch *batch = list_first_entry(&av->sealed, struct st_gpu_av_batch, link);
   if (done && !list_is_empty(&av->sealed) && batch->fence == fence) {
      list_del(&batch->link);
      st_gpu_av_report_time(av, batch);
      st_gpu_av_report(av, batch, GPU_AV_DECODE_FINISHED);
      clear_batch(av, batch);
      list_add(&batch->link, &av->spare);
      st_gpu_av_finish_frames(av->group);
   }
   st_gpu_av_unlock();

   screen->fence_reference(screen, &fence, NULL);
   return done;
}

void
st_gpu_av_retire(struct st_gpu_av_context *av, struct pipe_context *pipe, uint64_t timeout)
{
   while (retire_oldest(av, pipe, timeout))
      continue;
}

void
st_gpu_av_seal(struct st_gpu_av_context *av)
{
   struct st_gpu_av_batch *batch = av->open;
   if (!batch)
      return;

   /* zink can take a deferred or asynchronous fence for signalled before it is submitted. */
   struct pipe_context *pipe = av->ctx->pipe;
   pipe->flush(pipe, &batch->fence, 0);

   st_gpu_av_lock();
   av->open = NULL;
   list_addtail(&batch->link, &av->sealed);
   const bool too_many = list_length(&av->sealed) > MAX_SEALED;
   st_gpu_av_unlock();

   gpu_av_session_note_work(av->base.session);
   av->batch_labels = NULL;
   av->section_is_over = true;

   if (too_many)
      retire_oldest(av, pipe, OS_TIMEOUT_INFINITE);
   st_gpu_av_retire(av, NULL, 0);
   st_gpu_av_deliver_messages(av);
}

void
st_gpu_av_destroy_batches(struct st_gpu_av_context *av)
{
   if (!av->map)
      return;

   struct pipe_context *pipe = av->ctx->pipe;
   u_foreach_bit(stage, av->buffer ? av->bound_stages : 0)
      pipe->set_shader_buffers(pipe, stage, st_gpu_av_slot(av->ctx, stage), 1, NULL, 0);

   /* Only a lost device leaves any sealed. */
   list_splicetail(&av->sealed, &av->spare);
   list_for_each_entry_safe(struct st_gpu_av_batch, batch, &av->spare, link) {
      clear_batch(av, batch);
      gpu_av_backlog_finish(&batch->backlog, &av->allocator);
      if (batch->result_buffer.tables.map)
         gpu_av_result_buffer_finish(&batch->result_buffer);
   }

   util_vma_heap_finish(&av->heap);
   if (av->buffer)
      pipe_buffer_unmap(pipe, av->transfer);
   else
      align_free(av->map);
   pipe_resource_release(pipe, av->buffer);
}
