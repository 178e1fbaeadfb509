/* SPDX-License-Identifier: MIT */

/* Tells shaders which earlier commands are ordered before theirs, and numbers commands. */

#include "vk_gpu_av_contents.h"

/* Tags expire by halves, so that those which are removed are at least half a round old. */
#define HALF_ROUND BITFIELD_BIT(GPU_AV_SERIAL_BITS - 1)

#define DRAW_INDICES_SIZE (GPU_AV_DRAW_INDICES * sizeof(uint64_t))

#define ALL_HAZARDS BITFIELD_MASK(GPU_AV_HAZARD_COUNT)

static void
init_order(const struct vk_gpu_av_device *av, struct gpu_av_order *order)
{
   *order = (struct gpu_av_order){ .page_table = av->contents.page_table.address,
                                   .draw_indices = av->contents.draw_indices.address };
}

bool
vk_gpu_av_order_init(struct vk_gpu_av_device *av)
{
   const size_t size = sizeof(struct gpu_av_order) + GPU_AV_MAX_SETS * sizeof(uint64_t);
   struct gpu_av_memory fallback;

   list_inithead(&av->contents.cells);
   av->contents.next_serial = 1;
   if (!gpu_av_tracks_contents(&av->options) &&
       !gpu_av_check_enabled(&av->options, GPU_AV_NONUNIFORM))
      return true;

   if ((gpu_av_tracks_contents(&av->options) && !vk_gpu_av_pages_init(av)) ||
       !vk_gpu_av_heap_alloc(&av->heap, DRAW_INDICES_SIZE, &av->contents.draw_indices) ||
       !vk_gpu_av_heap_alloc(&av->heap, size, &fallback))
      return false;

   memset(av->contents.draw_indices.map, 0, DRAW_INDICES_SIZE);
   init_order(av, memset(fallback.map, 0, size));
   av->fallback.order = fallback.address;
   return true;
}

uint64_t
vk_gpu_av_add_order(struct vk_gpu_av_command_buffer *cmd, const struct vk_gpu_av_bound *bound,
                    bool is_single_draw)
{
   const struct vk_gpu_av_device *av = cmd->object.device;
   const uint32_t sets = bound ? util_last_bit(bound->shaders->sets) : 0;
   uint64_t address;
   struct gpu_av_order *order =
      vk_gpu_av_recording_alloc(cmd->recording, sizeof(*order) + sets * sizeof(uint64_t), &address);
   if (!order)
      return 0;

   init_order(av, order);
   typed_memcpy(order->unordered_from, cmd->state.unordered_from, GPU_AV_HAZARD_COUNT);
   order->is_single_draw = is_single_draw;
   for (uint32_t i = 0; i < sets; i++) {
      order->dynamic_offsets[i] =
         bound->dynamic_offsets[i] ? bound->dynamic_offsets[i] : order->page_table;
   }
   return address;
}

void
vk_gpu_av_order_hazards(struct vk_gpu_av_command_buffer *cmd, uint32_t hazards)
{
   u_foreach_bit(hazard, cmd ? hazards : 0) {
      cmd->state.unordered_from[hazard] =
         util_dynarray_num_elements(&cmd->recording->commands, struct vk_gpu_av_command);
   }
}

void
vk_gpu_av_order_all(struct vk_gpu_av_command_buffer *cmd)
{
   vk_gpu_av_order_hazards(cmd, ALL_HAZARDS);
}

void
vk_gpu_av_assign_serials(struct vk_gpu_av_recording *recording)
{
   struct vk_gpu_av_device *av = recording->object.device;
   uint32_t *next = &av->contents.next_serial;
   uint32_t count = util_dynarray_num_elements(&recording->commands, struct vk_gpu_av_command);
   if (!av->fallback.order || !count)
      return;

   /* Executions that overlap share their header, and so would share their serials. */
   if (recording->is_simultaneous || count >= HALF_ROUND) {
      vk_gpu_av_report_gap(av, GPU_AV_MEMORY_RACE, GPU_AV_GAP_SIMULTANEOUS_USE);
      count = 0;
   }

   if (*next % HALF_ROUND + count >= HALF_ROUND) {
      *next = *next < HALF_ROUND ? HALF_ROUND : 1;
      vk_gpu_av_expire_tags(av, *next, HALF_ROUND - *next % HALF_ROUND);
      memset(av->contents.draw_indices.map, 0, DRAW_INDICES_SIZE);
   }

   gpu_av_backlog_set_serials(&recording->backlog, *next, count,
                              p_atomic_read(&av->contents.has_unseen_writes));
   *next += count;
}
