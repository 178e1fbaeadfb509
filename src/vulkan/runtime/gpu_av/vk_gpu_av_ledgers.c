/* SPDX-License-Identifier: MIT */

#include "vk_gpu_av_ledgers.h"

#include "util/gpu_av/gpu_av_decode.h"

/* The least that a ledger has room for. */
#define MIN_FAULTS 16384
#define MIN_SITES  2048

#define MAX_IDLE_LEDGERS 4

struct ledger {
   struct gpu_av_ledger base;
   /* Changing the list takes the device's lock too. */
   struct list_head link;
   /* What the recordings in it have asked for. */
   struct gpu_av_room promised;
   uint32_t faults_explained;
};

static struct gpu_av_room
add_rooms(struct gpu_av_room a, struct gpu_av_room b)
{
   return (struct gpu_av_room){ a.faults + b.faults, MAX2(a.sites, b.sites) };
}

/* Each is twice what is running, so that few are needed however much is submitted at once. */
static struct ledger *
create_ledger(struct vk_gpu_av_device *av, struct gpu_av_room room)
{
   list_for_each_entry(struct ledger, other, &av->ledgers, link)
      room = add_rooms(room, other->promised);
   room = (struct gpu_av_room){ MAX2(room.faults, MIN_FAULTS), MAX2(room.sites, MIN_SITES) };

   struct ledger *ledger = calloc(1, sizeof(*ledger));
   if (!ledger || !gpu_av_ledger_init(&ledger->base, &av->results.allocator, room)) {
      free(ledger);
      return NULL;
   }

   simple_mtx_lock(&av->lock);
   list_addtail(&ledger->link, &av->ledgers);
   simple_mtx_unlock(&av->lock);
   return ledger;
}

static void
destroy_ledger(struct vk_gpu_av_device *av, struct ledger *ledger)
{
   simple_mtx_lock(&av->lock);
   list_del(&ledger->link);
   simple_mtx_unlock(&av->lock);

   gpu_av_ledger_finish(&ledger->base);
   free(ledger);
}

static struct ledger *
find_ledger(struct vk_gpu_av_device *av, struct gpu_av_room room)
{
   list_for_each_entry(struct ledger, ledger, &av->ledgers, link) {
      if (gpu_av_ledger_has_room(&ledger->base, add_rooms(ledger->promised, room)))
         return ledger;
   }
   return create_ledger(av, room);
}

static void
join(struct vk_gpu_av_recording *recording)
{
   struct vk_gpu_av_device *av = recording->object.device;
   struct ledger *ledger = (struct ledger *)recording->backlog.ledger;

   if (!ledger && !recording->running && (recording->room.faults || recording->prints)) {
      ledger = find_ledger(av, recording->room);
      if (ledger)
         ledger->promised = add_rooms(ledger->promised, recording->room);
      if (!ledger || (recording->prints && !gpu_av_ledger_add_prints(&ledger->base)))
         vk_gpu_av_out_of_memory(av, VK_OBJECT_TYPE_COMMAND_BUFFER);
   }

   if (ledger) {
      gpu_av_backlog_join(
         &recording->backlog, &ledger->base,
         util_dynarray_num_elements(&recording->commands, struct vk_gpu_av_command));
   }
}

void
vk_gpu_av_start_execution(struct vk_gpu_av_recording *recording)
{
   if (!recording->running && recording->begun.map)
      *(uint32_t *)recording->begun.map = 0;

   join(recording);
   recording->running++;

   util_dynarray_foreach(&recording->calls, struct vk_gpu_av_call, call)
      vk_gpu_av_start_execution(call->recording);
}

static void
free_a_surplus_ledger(struct vk_gpu_av_device *av)
{
   struct ledger *smallest = NULL;
   unsigned idle = 0;

   list_for_each_entry(struct ledger, ledger, &av->ledgers, link) {
      if (ledger->base.executions)
         continue;

      idle++;
      if (!smallest || ledger->base.tables.size <= smallest->base.tables.size)
         smallest = ledger;
   }
   if (idle > MAX_IDLE_LEDGERS)
      destroy_ledger(av, smallest);
}

void
vk_gpu_av_end_execution(struct vk_gpu_av_recording *recording)
{
   struct vk_gpu_av_device *av = recording->object.device;
   struct ledger *ledger = (struct ledger *)recording->backlog.ledger;

   recording->running--;
   gpu_av_end_execution(av->session, &recording->backlog);

   if (ledger && !recording->running)
      ledger->promised.faults -= recording->room.faults;
   if (ledger && !ledger->base.executions) {
      ledger->promised.sites = 0;
      p_atomic_set(&ledger->faults_explained, 0);
      free_a_surplus_ledger(av);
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
   list_for_each_entry(struct ledger, ledger, &av->ledgers, link) {
      if (gpu_av_ledger_faults(&ledger->base) || gpu_av_ledger_print_words(&ledger->base))
         return true;
   }
   return false;
}

bool
vk_gpu_av_has_unexplained_faults(struct vk_gpu_av_device *av)
{
   bool found = false;

   simple_mtx_lock(&av->lock);
   list_for_each_entry(struct ledger, ledger, &av->ledgers, link)
      found |= gpu_av_ledger_faults(&ledger->base) != p_atomic_read(&ledger->faults_explained);
   simple_mtx_unlock(&av->lock);
   return found;
}

void
vk_gpu_av_read_ledgers(struct vk_gpu_av_device *av)
{
   list_for_each_entry(struct ledger, ledger, &av->ledgers, link) {
      gpu_av_ledger_read(&ledger->base, false);
      p_atomic_set(&ledger->faults_explained, ledger->base.faults_read);
   }
}

void
vk_gpu_av_ledgers_finish(struct vk_gpu_av_device *av)
{
   list_for_each_entry_safe(struct ledger, ledger, &av->ledgers, link)
      destroy_ledger(av, ledger);
}
