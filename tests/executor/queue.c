/* SPDX-License-Identifier: MIT */

/* Fetches packets, and runs those that decide which comes next. */

#include "queue.h"

#define PACKET_TYPE_PADDING 2
#define PACKET_TYPE_COMMAND 3

struct queue queues[RINGS];

void
queue_start(struct queue *q, unsigned ring, const struct ib *ibs, unsigned count,
            const struct horizon *retired)
{
   q->ring = ring;
   q->ibs = ibs;
   q->ib_count = count;
   q->depth = q->halted_units = 0;
   q->predicated_off = false;
   q->tasks = NO_TASKS;
   q->me = q->pfp = *retired;

   /* Another process may have used the registers, so a job cannot count on any user data. */
   for (unsigned i = 0; i < 32; i++) {
      (&REG(q, R_00B030_SPI_SHADER_USER_DATA_PS_0))[i] = JUNK;
      (&REG(q, R_00B230_SPI_SHADER_USER_DATA_GS_0))[i] = JUNK;
      (&REG(q, R_00B430_SPI_SHADER_USER_DATA_HS_0))[i] = JUNK;
      (&REG(q, R_00B900_COMPUTE_USER_DATA_0))[i % 16] = JUNK;
   }
}

bool
queue_is_idle(const struct queue *q)
{
   return !q->depth && !q->ib_count;
}

enum path
queue_access(struct queue *q, enum engine engine, bool writes)
{
   /* A compute ring has only one engine. */
   struct horizon *horizon = engine == PFP && !q->ring ? &q->pfp : &q->me;
   accessor = (struct accessor){ .finished = horizon };

   if (writes) {
      accessor.work = order_begin(q->ring, UNIT_CP, 0, horizon)->number;
      order_wait(horizon, q->ring, BITFIELD_BIT(UNIT_CP));
      order_wait(&q->me, q->ring, BITFIELD_BIT(UNIT_CP));
   }
   return gpu.gfx == GFX8 || gpu.gfx >= GFX12 ? PATH_CP_MEMORY : PATH_CP;
}

void
queue_access_as_shader(struct queue *q, enum unit unit)
{
   accessor = (struct accessor){ q->work[unit], q->launch, &q->me };
}

static void
set_predication(struct queue *q, const uint32_t *p)
{
   const uint32_t control = p[gpu.gfx >= GFX9 ? 0 : 1], operation = G_201_PRED_OP(control);
   const uint64_t address = gpu.gfx >= GFX9 ? PAIR(p + 1) : PAIR(p) & BITFIELD64_MASK(40);

   q->predicated_off = false;
   if (operation == PREDICATION_OP_CLEAR)
      return;
   if (operation != PREDICATION_OP_BOOL32 && operation != PREDICATION_OP_BOOL64)
      unsupported("predication on a query");

   uint64_t value = 0;
   mem_read(queue_access(q, PFP, false), address, &value,
            operation == PREDICATION_OP_BOOL64 ? 8 : 4);
   q->predicated_off = (value == 0) == G_201_PRED_BOOL(control);
}

static enum outcome
run_flow_packet(struct queue *q, unsigned opcode, const uint32_t *p)
{
   struct ib *ib = &q->stack[q->depth - 1];

   switch (opcode) {
   case PKT3_NOP:
      return DONE;
   case PKT3_INDIRECT_BUFFER:
      if (!G_3F3_CHAIN(p[2]) && q->depth == ARRAY_SIZE(q->stack))
         fault("indirect buffers nest too deeply");
      q->depth += !G_3F3_CHAIN(p[2]);
      q->stack[q->depth - 1] = (struct ib){ PAIR(p) & ~3ull, G_3F3_IB_SIZE(p[2]) };
      return DONE;
   case PKT3_COND_EXEC:
      if (p[3] > ib->words)
         fault("COND_EXEC reaches past the end of its buffer");
      if (!mem_word(queue_access(q, PFP, false), PAIR(p))) {
         ib->address += 4 * p[3];
         ib->words -= p[3];
      }
      return DONE;
   case PKT3_SET_PREDICATION:
      set_predication(q, p);
      return DONE;
   default:
      return NOT_MINE;
   }
}

/* Returns false for a word of padding. */
static bool
fetch_packet(struct queue *q, struct ib *ib)
{
   const enum path path = queue_access(q, PFP, false);
   struct packet *packet = &q->packet;
   packet->header = mem_word(path, ib->address);

   const unsigned type = PKT_TYPE_G(packet->header);
   const bool is_padding = packet->header == PKT3_NOP_PAD || type == PACKET_TYPE_PADDING;
   packet->count = is_padding ? 0 : PKT_COUNT_G(packet->header) + 1;
   if (!is_padding && (type != PACKET_TYPE_COMMAND || packet->count >= ib->words))
      fault("a bad packet header, %08x", packet->header);

   if (PKT3_IT_OPCODE_G(packet->header) != PKT3_NOP)
      mem_read(path, ib->address + 4, packet->body, 4 * packet->count);
   ib->address += 4 * (1 + packet->count);
   ib->words -= 1 + packet->count;
   return !is_padding;
}

static enum outcome
run_packet(struct queue *q)
{
   static enum outcome (*const kinds[])(struct queue *, unsigned, const uint32_t *) = {
      run_state_packet, run_flow_packet, run_memory_packet, run_sync_packet, run_launch_packet,
   };
   const unsigned opcode = PKT3_IT_OPCODE_G(q->packet.header);
   const uint32_t *p = q->packet.body;

   if (PKT3_PREDICATE(q->packet.header) && q->predicated_off)
      return DONE;
   if (gpu.trace)
      fprintf(stderr, "ring %u: packet %#x %x %x\n", q->ring, opcode, p[0], p[1]);

   for (unsigned i = 0; i < ARRAY_SIZE(kinds); i++) {
      const enum outcome outcome = kinds[i](q, opcode, p);
      if (outcome != NOT_MINE)
         return outcome;
   }
   unsupported("the packet %#x", opcode);
}

static bool
run_packets(struct queue *q)
{
   for (uint64_t steps = 0;; steps++) {
      while (q->depth && !q->stack[q->depth - 1].words)
         q->depth--;
      if (queue_is_idle(q) || q->halted_units & BITFIELD_BIT(UNIT_CP))
         return steps;
      if (steps > gpu.limit)
         fault("the packets never end");

      if (!q->depth) {
         q->stack[q->depth++] = *q->ibs++;
         q->ib_count--;
         continue;
      }

      struct ib *ib = &q->stack[q->depth - 1];
      const struct ib before = *ib;
      if (fetch_packet(q, ib) && run_packet(q) == MUST_WAIT) {
         *ib = before;
         return steps;
      }
   }
}

bool
queue_advance(struct queue *q)
{
   static jmp_buf on_fault;
   gpu.on_fault = &on_fault;
   if (setjmp(on_fault) == 0)
      return run_packets(q);

   q->halted_units |= BITFIELD_BIT(UNIT_CP);
   return true;
}
