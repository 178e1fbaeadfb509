/* SPDX-License-Identifier: MIT */

/* The packets that draw and dispatch. */

#include "stages.h"

/* What RADV and the firmware share of the task rings: see radv_initialise_task_control_buffer(). */
struct task_control {
   uint64_t write_pointer, read_pointer, free_pointer;
   uint32_t entries, draw_ring[2];
};

struct task_draw {
   uint32_t size[3], ready;
};

static void
read_arguments(struct queue *q, uint64_t address, void *data, size_t size)
{
   mem_read(queue_access(q, PFP, false), address, data, size);
}

/* Of a byte-count draw. */
static uint32_t
count_streamed_vertices(const struct queue *q)
{
   const uint32_t filled = REG(q, R_028B2C_VGT_STRMOUT_DRAW_OPAQUE_BUFFER_FILLED_SIZE);
   const uint32_t offset = REG(q, R_028B28_VGT_STRMOUT_DRAW_OPAQUE_OFFSET);
   const uint32_t stride = REG(q, R_028B30_VGT_STRMOUT_DRAW_OPAQUE_VERTEX_STRIDE);
   return stride ? (filled - MIN2(offset, filled)) / stride : 0;
}

static uint32_t
count_draws(struct queue *q, uint32_t most, bool is_indirect, const uint32_t address[2])
{
   uint32_t count = most;
   if (is_indirect)
      read_arguments(q, PAIR(address), &count, sizeof(count));
   return MIN2(count, most);
}

/* Packets give a user SGPR as an index among the SH registers, in half a word.  0 is none. */
static void
set_user_data(struct queue *q, uint16_t index, const uint32_t *values, unsigned count)
{
   for (unsigned i = 0; index && i < count; i++)
      *sh_reg(q, index + i) = values[i];
}

static void
draw_indirect(struct queue *q, const uint32_t *p, bool indexed, bool multi)
{
   const uint32_t draws =
      multi ? count_draws(q, p[4], G_2C4_COUNT_INDIRECT_ENABLE(p[3]), p + 5) : 1;

   for (uint32_t i = 0; i < draws; i++) {
      /* A VkDrawIndirectCommand, or its indexed form. */
      uint32_t args[5];
      read_arguments(q, q->indirect_base + p[0] + (multi ? (uint64_t)i * p[7] : 0), args,
                     indexed ? 20 : 16);
      q->instances = args[1];
      set_user_data(q, p[1], &args[2 + indexed], 1);
      set_user_data(q, p[2], &args[3 + indexed], 1);
      if (multi && G_2C4_DRAW_INDEX_ENABLE(p[3]))
         set_user_data(q, G_2C4_DRAW_INDEX_LOC(p[3]), &i, 1);

      const struct indices indices = { q->index_base + (uint64_t)args[2] * index_size(q),
                                       q->index_count - MIN2(args[2], q->index_count) };
      draw(q, args[0], indexed ? &indices : NULL);
   }
}

static void
draw_meshes_indirect(struct queue *q, const uint32_t *p)
{
   const uint32_t draws = count_draws(q, p[3], p[2] & S_4C2_COUNT_INDIRECT_ENABLE(1u), p + 4);

   for (uint32_t i = 0; i < draws; i++) {
      uint32_t size[3];
      read_arguments(q, q->indirect_base + p[0] + (uint64_t)i * p[6], size, sizeof(size));
      set_user_data(q, p[1], size, 3);
      if (p[2] & S_4C2_DRAW_INDEX_ENABLE(1u))
         set_user_data(q, p[1] >> 16, &i, 1);
      draw_meshes(q, size);
   }
}

/* Each task workgroup's mesh workgroups run right after it, so the rings never fill. */
static void
draw_meshes_of_task(struct queue *tasks)
{
   struct queue *q = tasks->partner;
   struct task_control control;
   struct task_draw entry;
   mem_read(PATH_COHERENT, tasks->task_control, &control, sizeof(control));

   const uint32_t index = control.write_pointer++;
   if (!control.entries)
      fault("the task rings have no entries");
   mem_read(PATH_COHERENT, PAIR(control.draw_ring) + index % control.entries * sizeof(entry),
            &entry, sizeof(entry));
   if ((entry.ready & 1) != (index / control.entries & 1))
      fault("a task workgroup ended without marking its draw as ready");

   set_user_data(q, q->packet.body[0], entry.size, 3);
   set_user_data(q, q->packet.body[0] >> 16, &index, 1);
   draw_meshes(q, entry.size);
   mem_write(PATH_COHERENT, tasks->task_control, &control.write_pointer, sizeof(uint64_t));
}

static void
dispatch_tasks(struct queue *q, uint32_t ring_entry_sgpr, const uint32_t size[3],
               uint32_t initiator)
{
   /* The shader adds its workgroup's index. */
   const uint32_t first_entry = mem_word(PATH_COHERENT, q->task_control);
   set_user_data(q, ring_entry_sgpr, &first_entry, 1);
   dispatch(q, size, initiator, draw_meshes_of_task);
}

static void
run_tasks(struct queue *q)
{
   const uint32_t *p = q->packet.body;
   if (PKT3_IT_OPCODE_G(q->packet.header) == PKT3_DISPATCH_TASKMESH_DIRECT_ACE) {
      dispatch_tasks(q, p[4], p, p[3]);
      return;
   }

   const uint32_t draws = count_draws(q, p[5], p[3] & S_AD3_COUNT_INDIRECT_ENABLE(1), p + 6);
   for (uint32_t i = 0; i < draws; i++) {
      uint32_t size[3];
      read_arguments(q, PAIR(p) + (uint64_t)i * p[8], size, sizeof(size));
      if (p[3] & S_AD3_DRAW_INDEX_ENABLE(1))
         set_user_data(q, p[3] >> 16, &i, 1);
      if (p[3] & S_AD3_XYZ_DIM_ENABLE(1))
         set_user_data(q, p[4], size, 3);
      dispatch_tasks(q, p[2], size, p[9]);
   }
}

static void
launch(struct queue *q, unsigned opcode, const uint32_t *p)
{
   uint32_t size[3];

   switch (opcode) {
   case PKT3_DISPATCH_DIRECT:
      dispatch(q, p, p[3], NULL);
      break;
   case PKT3_DISPATCH_INDIRECT:
      /* A compute ring gets an address, and the graphics ring an offset. */
      read_arguments(q, q->packet.count == 3 ? PAIR(p) : q->indirect_base + p[0], size,
                     sizeof(size));
      dispatch(q, size, p[q->packet.count - 1], NULL);
      break;
   case PKT3_DRAW_INDEX_AUTO:
      draw(q, G_0287F0_USE_OPAQUE(p[1]) ? count_streamed_vertices(q) : p[0], NULL);
      break;
   case PKT3_DRAW_INDEX_2:
      draw(q, p[3], &(struct indices){ PAIR(p + 1), p[0] });
      break;
   case PKT3_DRAW_INDIRECT:
   case PKT3_DRAW_INDEX_INDIRECT:
      draw_indirect(q, p, opcode == PKT3_DRAW_INDEX_INDIRECT, false);
      break;
   case PKT3_DRAW_INDIRECT_MULTI:
   case PKT3_DRAW_INDEX_INDIRECT_MULTI:
      draw_indirect(q, p, opcode == PKT3_DRAW_INDEX_INDIRECT_MULTI, true);
      break;
   case PKT3_DISPATCH_MESH_DIRECT:
      draw_meshes(q, p);
      break;
   case PKT3_DISPATCH_MESH_INDIRECT_MULTI:
      draw_meshes_indirect(q, p);
      break;
   default:
      run_tasks(q->partner);
   }
}

/* A shader that hangs or faults halts its units.  The command processor goes on, as on a card,
 * until it waits for one of them.
 */
static enum outcome
launch_on(struct queue *q, unsigned units, unsigned opcode, const uint32_t *p)
{
   q->launch = 0;
   u_foreach_bit(unit, units) {
      const struct work *work = order_begin(q->ring, unit, q->launch, &q->me);
      q->launch = work->launch;
      q->work[unit] = work->number;
   }

   if (opcode == PKT3_DISPATCH_TASKMESH_GFX) {
      struct queue *tasks = q->partner;
      struct work *work = order_begin(tasks->ring, UNIT_COMPUTE, q->launch, &tasks->me);
      work->feeds_meshes = true;
      tasks->launch = q->launch;
      tasks->work[UNIT_COMPUTE] = work->number;
      tasks->tasks = TASKS_DONE;
   }

   jmp_buf on_fault, *const outer = gpu.on_fault;
   gpu.on_fault = &on_fault;
   start_watchdog();
   if (setjmp(on_fault) == 0) {
      launch(q, opcode, p);
   } else {
      /* Only shaders have a number, so without one it is the command processor that faulted. */
      q->halted_units |= accessor.work ? units : BITFIELD_BIT(UNIT_CP);
   }
   gpu.on_fault = outer;
   return DONE;
}

enum outcome
run_launch_packet(struct queue *q, unsigned opcode, const uint32_t *p)
{
   const unsigned graphics = BITFIELD_BIT(UNIT_VERTEX) | BITFIELD_BIT(UNIT_FRAGMENT);

   switch (opcode) {
   case PKT3_DISPATCH_DIRECT:
   case PKT3_DISPATCH_INDIRECT:
      return launch_on(q, BITFIELD_BIT(UNIT_COMPUTE), opcode, p);
   case PKT3_DRAW_INDEX_AUTO:
   case PKT3_DRAW_INDEX_2:
   case PKT3_DRAW_INDIRECT:
   case PKT3_DRAW_INDEX_INDIRECT:
   case PKT3_DRAW_INDIRECT_MULTI:
   case PKT3_DRAW_INDEX_INDIRECT_MULTI:
   case PKT3_DISPATCH_MESH_DIRECT:
   case PKT3_DISPATCH_MESH_INDIRECT_MULTI:
      return launch_on(q, graphics, opcode, p);

   /* These two meet, and the graphics ring does the work of both. */
   case PKT3_DISPATCH_TASKMESH_DIRECT_ACE:
   case PKT3_DISPATCH_TASKMESH_INDIRECT_MULTI_ACE:
      q->tasks = q->tasks == TASKS_DONE ? NO_TASKS : TASKS_WAITING;
      return q->tasks == TASKS_WAITING ? MUST_WAIT : DONE;
   case PKT3_DISPATCH_TASKMESH_GFX:
      if (!q->partner || q->partner->tasks != TASKS_WAITING)
         return MUST_WAIT;
      return launch_on(q, graphics, opcode, p);
   default:
      return NOT_MINE;
   }
}
