/* SPDX-License-Identifier: MIT */

/* The packets that set registers, and the command processor's own state for draws. */

#include "queue.h"

/* The registers from an index in a range, in the low half of a word. */
static uint32_t *
registers(struct queue *q, unsigned range, uint32_t index, unsigned count)
{
   const size_t first = range / 4 + (uint16_t)index;
   if (first + count > ARRAY_SIZE(q->regs))
      fault("a write past the last register");
   return &q->regs[first];
}

static void
set_sequence(struct queue *q, unsigned range, const uint32_t *p)
{
   const unsigned count = q->packet.count - 1;
   memcpy(registers(q, range, p[0], count), p + 1, 4 * count);
}

static void
set_pairs(struct queue *q, unsigned range, const uint32_t *p)
{
   for (unsigned i = 0; i + 1 < q->packet.count; i += 2)
      *registers(q, range, p[i], 1) = p[i + 1];
}

/* After a count, each word with two indices is followed by their values. */
static void
set_packed_pairs(struct queue *q, unsigned range, const uint32_t *p)
{
   for (unsigned i = 1; i + 2 < q->packet.count; i += 3) {
      *registers(q, range, p[i], 1) = p[i + 1];
      *registers(q, range, p[i] >> 16, 1) = p[i + 2];
   }
}

static void
load_sequence(struct queue *q, unsigned range, const uint32_t *p)
{
   if (G_631_INDEX(p[0]) != V_631_DIRECT_ADDR)
      unsupported("loading registers through an offset or a pointer");
   mem_read(queue_access(q, PFP, false), PAIR(p) & ~3ull, registers(q, range, p[2], p[3]),
            4 * p[3]);
}

static void
clear_state(struct queue *q)
{
   memset(&REG(q, SI_CONTEXT_REG_OFFSET), 0, SI_CONTEXT_REG_SPACE_SIZE);
   REG(q, R_028034_PA_SC_SCREEN_SCISSOR_BR) = S_028034_BR_X(16384) | S_028034_BR_Y(16384);
   REG(q, R_028208_PA_SC_WINDOW_SCISSOR_BR) = S_028208_BR_X(16384) | S_028208_BR_Y(16384);
   REG(q, R_028C38_PA_SC_AA_MASK_X0Y0_X1Y0) = ~0u;
}

enum outcome
run_state_packet(struct queue *q, unsigned opcode, const uint32_t *p)
{
   switch (opcode) {
   case PKT3_CONTEXT_CONTROL:
   case PKT3_UPDATE_DB_SUMMARIZER_TIMEOUT:
      break;
   case PKT3_CLEAR_STATE:
      clear_state(q);
      break;
   case PKT3_SET_CONFIG_REG:
      set_sequence(q, SI_CONFIG_REG_OFFSET, p);
      break;
   case PKT3_SET_CONTEXT_REG:
      set_sequence(q, SI_CONTEXT_REG_OFFSET, p);
      break;
   case PKT3_SET_SH_REG:
   case PKT3_SET_SH_REG_INDEX:
      set_sequence(q, SI_SH_REG_OFFSET, p);
      break;
   case PKT3_SET_UCONFIG_REG:
   case PKT3_SET_UCONFIG_REG_INDEX:
      set_sequence(q, CIK_UCONFIG_REG_OFFSET, p);
      break;
   case PKT3_SET_CONTEXT_REG_PAIRS:
      set_pairs(q, SI_CONTEXT_REG_OFFSET, p);
      break;
   case PKT3_SET_SH_REG_PAIRS:
      set_pairs(q, SI_SH_REG_OFFSET, p);
      break;
   case PKT3_SET_UCONFIG_REG_PAIRS:
      set_pairs(q, CIK_UCONFIG_REG_OFFSET, p);
      break;
   case PKT3_SET_CONTEXT_REG_PAIRS_PACKED:
      set_packed_pairs(q, SI_CONTEXT_REG_OFFSET, p);
      break;
   case PKT3_SET_SH_REG_PAIRS_PACKED:
   case PKT3_SET_SH_REG_PAIRS_PACKED_N:
      set_packed_pairs(q, SI_SH_REG_OFFSET, p);
      break;
   case PKT3_LOAD_SH_REG_INDEX:
      load_sequence(q, SI_SH_REG_OFFSET, p);
      break;
   case PKT3_LOAD_CONTEXT_REG_INDEX:
      load_sequence(q, SI_CONTEXT_REG_OFFSET, p);
      break;
   case PKT3_CONTEXT_REG_RMW: {
      uint32_t *reg = registers(q, SI_CONTEXT_REG_OFFSET, p[0], 1);
      *reg = (*reg & ~p[1]) | (p[2] & p[1]);
      break;
   }
   case PKT3_SET_BASE:
      q->indirect_base = PAIR(p + 1);
      break;
   case PKT3_INDEX_BASE:
      q->index_base = PAIR(p);
      break;
   case PKT3_INDEX_BUFFER_SIZE:
      q->index_count = p[0];
      break;
   case PKT3_INDEX_TYPE:
      REG(q, R_03090C_VGT_INDEX_TYPE) = p[0];
      break;
   case PKT3_NUM_INSTANCES:
      q->instances = MAX2(p[0], 1);
      break;
   case PKT3_DISPATCH_TASK_STATE_INIT:
      q->task_control = PAIR(p) & ~0xffull;
      break;
   default:
      return NOT_MINE;
   }
   return DONE;
}
