/* SPDX-License-Identifier: MIT */

/* The packets with which the command processor itself writes and copies. */

#include "queue.h"

static void
write_registers(struct queue *q, uint32_t index, const void *data, size_t size)
{
   if (4ull * index + size > sizeof(q->regs))
      fault("a write past the last register");
   memcpy(&q->regs[index], data, size);
}

/* GFX8 can be told to go through L2, which GFX12 never does. */
static enum path
choose_path(enum path usual, bool asks_for_l2)
{
   return asks_for_l2 && gpu.gfx == GFX8 ? PATH_CP : usual;
}

static void
write_data(struct queue *q, const uint32_t *p)
{
   const unsigned to = G_371_DST_SEL(p[0]), size = 4 * (q->packet.count - 3);
   const enum engine engine = G_371_ENGINE_SEL(p[0]) == V_371_PREFETCH_PARSER ? PFP : ME;
   if (to == V_371_GDS || G_371_ADDR_INCR(p[0]) != V_371_INCREMENT_ADDRESS || q->packet.count < 3)
      unsupported("WRITE_DATA with the control word %08x", p[0]);

   if (to == V_371_MEM_MAPPED_REGISTER)
      write_registers(q, p[1], p + 3, size);
   else
      mem_write(choose_path(queue_access(q, engine, true), to == V_371_TC_L2), PAIR(p + 1), p + 3,
                size);
}

static void
copy_data(struct queue *q, const uint32_t *p)
{
   const unsigned from = G_401_SRC_SEL(p[0]), to = G_401_DST_SEL(p[0]);
   const unsigned size = p[0] & COPY_DATA_COUNT_SEL ? 8 : 4;
   const enum path path = queue_access(q, p[0] & COPY_DATA_ENGINE_PFP ? PFP : ME, true);

   uint64_t value = from == COPY_DATA_TIMESTAMP ? gpu.clock : PAIR(p + 1);
   if (from == COPY_DATA_SRC_MEM || from == COPY_DATA_TC_L2)
      mem_read(choose_path(path, from == COPY_DATA_TC_L2), PAIR(p + 1), &value, size);
   else if (from != COPY_DATA_IMM && from != COPY_DATA_TIMESTAMP)
      unsupported("COPY_DATA from source %u", from);

   if (to == COPY_DATA_REG || to == COPY_DATA_PERF)
      write_registers(q, p[3], &value, size);
   else if (to != COPY_DATA_GDS)
      mem_write(choose_path(path, to == COPY_DATA_TC_L2), PAIR(p + 3), &value, size);
   else
      unsupported("COPY_DATA to GDS");
}

static void
dma_data(struct queue *q, const uint32_t *p)
{
   const unsigned from = G_501_SRC_SEL(p[0]), to = G_501_DST_SEL(p[0]);
   const uint32_t size = gpu.gfx >= GFX9 ? G_506_BYTE_COUNT(p[5]) : G_415_BYTE_COUNT(p[5]);
   const uint64_t source = PAIR(p + 1), destination = PAIR(p + 3);
   const bool fills = from == V_501_DATA;

   /* A prefetch */
   if (to == V_501_DST_NOWHERE || (!fills && source == destination))
      return;
   if (from == V_501_GDS || to == V_501_GDS)
      unsupported("DMA_DATA with GDS");

   uint32_t chunk[PAGE / 4];
   for (unsigned i = 0; i < ARRAY_SIZE(chunk); i++)
      chunk[i] = p[1];

   const bool in_pfp = G_501_ENGINE_SEL(p[0]) == V_501_PREFETCH_PARSER;
   const enum path path = queue_access(q, in_pfp ? PFP : ME, true);
   for (uint32_t done = 0; done < size; done += sizeof(chunk)) {
      const uint32_t part = MIN2(size - done, sizeof(chunk));
      if (!fills)
         mem_read(choose_path(path, from == V_501_SRC_ADDR_USING_L2), source + done, chunk, part);
      mem_write(choose_path(path, to == V_501_DST_ADDR_USING_L2), destination + done, chunk, part);
   }
}

enum outcome
run_memory_packet(struct queue *q, unsigned opcode, const uint32_t *p)
{
   switch (opcode) {
   case PKT3_WRITE_DATA:
      write_data(q, p);
      return DONE;
   case PKT3_COPY_DATA:
      copy_data(q, p);
      return DONE;
   case PKT3_DMA_DATA:
      dma_data(q, p);
      return DONE;
   default:
      return NOT_MINE;
   }
}
