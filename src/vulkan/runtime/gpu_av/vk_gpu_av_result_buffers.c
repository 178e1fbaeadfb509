/* SPDX-License-Identifier: MIT */

#include "vk_gpu_av_result_buffers.h"

#include "gpu_av/results/gpu_av_decode.h"
#include "vk_gpu_av_contents.h"

/* The least that a result buffer has room for. */
#define MIN_FAULTS 16384
#define MIN_SITES  2048

#define MAX_IDLE_RESULT_BUFFERS 4

struct result_buffer {
   struct gpu_av_result_buffer base;
   /* Changing the list takes the device's lock too. */
   struct list_head link;
   /* What the recordings in it have asked for. */
   struct gpu_av_result_size promised;
   uint32_t faults_explained;
};

static struct gpu_av_result_size
add_rooms(struct gpu_av_result_size a, struct gpu_av_result_size b)
{
   return (struct gpu_av_result_size){ a.faults + b.faults, MAX2(a.sites, b.sites) };
}

/* Each is twice what is running, so that few are needed however much is submitted at once. */
static struct result_buffer *
create_result_buffer(struct vk_gpu_av_device *av, struct gpu_av_result_size room)
{
   list_for_each_entry(struct result_buffer, other, &av->result_buffers, link)
      room = add_rooms(room, other->promised);
   room = (struct gpu_av_result_size){ MAX2(room.faults, MIN_FAULTS), MAX2(room.sites, MIN_SITES) };

   struct result_buffer *result_buffer = calloc(1, sizeof(*result_buffer));
   if (!result_buffer ||
       !gpu_av_result_buffer_init(&result_buffer->base, &av->results.allocator, room)) {
      free(result_buffer);
      return NULL;
   }

   simple_mtx_lock(&av->lock);
   list_addtail(&result_buffer->link, &av->result_buffers);
   simple_mtx_unlock(&av->lock);
   return result_buffer;
}

static void
destroy_result_buffer(struct vk_gpu_av_device *av, struct result_buffer *result_buffer)
{
   simple_mtx_lock(&av->lock);
   list_del(&result_buffer->link);
   simple_mtx_unlock(&av->lock);

   gpu_av_result_buffer_finish(&result_buffer->base);
   free(result_buffer);
}

static struct result_buffer *
find_result_buffer(struct vk_gpu_av_device *av, struct gpu_av_result_size room)
{
   list_for_each_entry(struct result_buffer, result_buffer, &av->result_buffers, link) {
      if (gpu_av_result_buffer_has_room(&result_buffer->base,
                                        add_rooms(result_buffer->promised, room)))
         return result_buffer;
   }
   return create_result_buffer(av, room);
}

static void
join(struct vk_gpu_av_recording *recording)
{
   struct vk_gpu_av_device *av = recording->object.device;
   struct result_buffer *result_buffer = (struct result_buffer *)recording->backlog.result_buffer;

   if (!result_buffer && !recording->running && (recording->room.faults || recording->prints)) {
      result_buffer = find_result_buffer(av, recording->room);
      if (result_buffer)
         result_buffer->promised = add_rooms(result_buffer->promised, recording->room);
      if (!result_buffer ||
          (recording->prints && !gpu_av_result_buffer_add_prints(&result_buffer->base)))
         vk_gpu_av_out_of_memory(av, VK_OBJECT_TYPE_COMMAND_BUFFER);
   }

   if (result_buffer) {
      gpu_av_backlog_join(
         &recording->backlog, &result_buffer->base,
         util_dynarray_num_elements(&recording->commands, struct vk_gpu_av_command));
   }
}

void
vk_gpu_av_start_execution(struct vk_gpu_av_recording *recording)
{
   if (!recording->running && recording->begun.map)
      *(uint32_t *)recording->begun.map = 0;

   join(recording);
   vk_gpu_av_assign_serials(recording);
   recording->running++;

   util_dynarray_foreach(&recording->calls, struct vk_gpu_av_call, call)
      vk_gpu_av_start_execution(call->recording);
}

static void
free_a_surplus_result_buffer(struct vk_gpu_av_device *av)
{
   struct result_buffer *smallest = NULL;
   unsigned idle = 0;

   list_for_each_entry(struct result_buffer, result_buffer, &av->result_buffers, link) {
      if (result_buffer->base.executions)
         continue;

      idle++;
      if (!smallest || result_buffer->base.tables.size <= smallest->base.tables.size)
         smallest = result_buffer;
   }
   if (idle > MAX_IDLE_RESULT_BUFFERS)
      destroy_result_buffer(av, smallest);
}

void
vk_gpu_av_end_execution(struct vk_gpu_av_recording *recording)
{
   struct vk_gpu_av_device *av = recording->object.device;
   struct result_buffer *result_buffer = (struct result_buffer *)recording->backlog.result_buffer;

   recording->running--;
   gpu_av_end_execution(av->session, &recording->backlog);

   if (result_buffer && !recording->running)
      result_buffer->promised.faults -= recording->room.faults;
   if (result_buffer && !result_buffer->base.executions) {
      result_buffer->promised.sites = 0;
      p_atomic_set(&result_buffer->faults_explained, 0);
      free_a_surplus_result_buffer(av);
   }

   util_dynarray_foreach(&recording->calls, struct vk_gpu_av_call, call)
      vk_gpu_av_end_execution(call->recording);
}

bool
vk_gpu_av_is_running(const struct vk_gpu_av_recording *recording)
{
   util_dynarray_foreach(&recording->calls, struct vk_gpu_av_call, call) {
      if (vk_gpu_av_is_running(call->recording))
         return true;
   }
   return recording->running;
}

bool
vk_gpu_av_has_results(const struct vk_gpu_av_device *av)
{
   list_for_each_entry(struct result_buffer, result_buffer, &av->result_buffers, link) {
      if (gpu_av_result_buffer_faults(&result_buffer->base) ||
          gpu_av_result_buffer_print_words(&result_buffer->base))
         return true;
   }
   return false;
}

bool
vk_gpu_av_has_unexplained_faults(struct vk_gpu_av_device *av)
{
   bool found = false;

   simple_mtx_lock(&av->lock);
   list_for_each_entry(struct result_buffer, result_buffer, &av->result_buffers, link)
      found |= gpu_av_result_buffer_faults(&result_buffer->base) !=
               p_atomic_read(&result_buffer->faults_explained);
   simple_mtx_unlock(&av->lock);
   return found;
}

void
vk_gpu_av_read_result_buffers(struct vk_gpu_av_device *av)
{
   list_for_each_entry(struct result_buffer, result_buffer, &av->result_buffers, link) {
      gpu_av_result_buffer_read(&result_buffer->base, false);
      p_atomic_set(&result_buffer->faults_explained, result_buffer->base.faults_read);
   }
}

void
vk_gpu_av_result_buffers_finish(struct vk_gpu_av_device *av)
{
   list_for_each_entry_safe(struct result_buffer, result_buffer, &av->result_buffers, link)
      destroy_result_buffer(av, result_buffer);
}
