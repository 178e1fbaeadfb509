/* SPDX-License-Identifier: MIT */

/* Events, waits and cache flushes.  radv_cs.c is the other side of this contract. */

#include "queue.h"

#define COMPUTE  BITFIELD_BIT(UNIT_COMPUTE)
#define VERTEX   BITFIELD_BIT(UNIT_VERTEX)
#define GRAPHICS (VERTEX | BITFIELD_BIT(UNIT_FRAGMENT))

/* In the first word of ACQUIRE_MEM, from GFX10 on. */
#define ACQUIRE_IN_ME BITFIELD_BIT(31)
/* In each counter of an occlusion query. */
#define RESULT_VALID BITFIELD64_BIT(63)

static enum outcome
wait_for_units(struct queue *q, unsigned units)
{
   if (q->halted_units & units)
      return MUST_WAIT;

   order_wait(&q->me, q->ring, units);
   return DONE;
}

static void
sync_pfp(struct queue *q)
{
   order_merge(&q->pfp, &q->me);
}

/* A write that the pipeline makes on an event's behalf.  It belongs to no work. */
static void
write_result(struct queue *q, uint64_t address, const void *data, size_t size)
{
   mem_write(queue_access(q, ME, false), address, data, size);
}

/* The first render backend has counted every sample. */
static void
write_samples_passed(struct queue *q, uint64_t address)
{
   uint64_t samples = q->samples_passed;
   u_foreach_bit64(i, gpu.render_backend_mask) {
      write_result(q, address + 16 * i, &(uint64_t){ RESULT_VALID | samples }, 8);
      samples = 0;
   }
}

/* A compute ring has only one of the counters. */
static void
write_statistics(struct queue *q, uint64_t address)
{
   const unsigned count = q->ring ? 1 : gpu.gfx >= GFX11 ? STATISTICS : MS_INVOCATIONS;
   write_result(q, address, &q->statistics[q->ring ? CS_INVOCATIONS : 0], count * sizeof(uint64_t));
}

static enum outcome
event_write(struct queue *q, const uint32_t *p)
{
   const unsigned event = G_461_EVENT_TYPE(p[0]);

   switch (event) {
   case V_028A90_CS_PARTIAL_FLUSH:
      return wait_for_units(q, COMPUTE);
   case V_028A90_VS_PARTIAL_FLUSH:
      return wait_for_units(q, VERTEX);
   case V_028A90_PS_PARTIAL_FLUSH:
      return wait_for_units(q, GRAPHICS);
   case V_028A90_PIPELINESTAT_START:
   case V_028A90_PIPELINESTAT_STOP:
      q->counts_statistics = event == V_028A90_PIPELINESTAT_START;
      return DONE;
   case V_028A90_SAMPLE_PIPELINESTAT:
      write_statistics(q, PAIR(p + 1));
      return DONE;
   case V_028A90_ZPASS_DONE:
   case V_028A90_PIXEL_PIPE_STAT_DUMP:
      write_samples_passed(q, PAIR(p + 1));
      return DONE;
   case V_028A90_PIXEL_PIPE_STAT_CONTROL:
   case V_028A90_FLUSH_AND_INV_CB_META:
   case V_028A90_FLUSH_AND_INV_DB_META:
   case V_028A90_VGT_FLUSH:
   case V_028A90_BREAK_BATCH:
   case V_028A90_FLUSH_DFSM:
   case V_028A90_SQ_NON_EVENT:
      return DONE;
   default:
      unsupported("the event %#x", event);
   }
}

static unsigned
actions_if(bool scalar, bool vector, bool invalidate, bool write_back)
{
   return (scalar ? INVALIDATE_SCALAR : 0) | (vector ? INVALIDATE_VECTOR : 0) |
          (invalidate ? INVALIDATE_L2 : 0) | (write_back ? WRITE_BACK_L2 : 0);
}

static unsigned
actions_of_release(uint32_t control)
{
   if (gpu.gfx >= GFX10) {
      return actions_if(G_491_GLK_INV(control), G_491_GLV_INV(control), G_491_GL2_INV(control),
                        G_491_GL2_WB(control));
   }

   /* With TC_MD, the action is on metadata alone. */
   const bool l2 = control & EVENT_TC_ACTION_ENA && !(control & EVENT_TC_MD_ACTION_ENA);
   return actions_if(false, control & EVENT_TCL1_ACTION_ENA, l2, control & EVENT_TC_WB_ACTION_ENA);
}

/* What happens when the work before it has finished, which the command processor does not await. */
static void
release(struct queue *q, uint32_t control, uint32_t selectors, uint64_t address, uint64_t value)
{
   const unsigned event = G_491_EVENT_TYPE(control), data = G_492_DATA_SEL(selectors);
   const unsigned counter = event == V_028A90_CS_DONE   ? V_581B_CS_SELECT
                            : event == V_028A90_PS_DONE ? V_581B_PS_SELECT
                                                        : V_581B_TS_SELECT;
   const unsigned units = counter == V_581B_CS_SELECT   ? COMPUTE
                          : counter == V_581B_PS_SELECT ? GRAPHICS
                                                        : ALL_UNITS;
   const bool never_comes = q->halted_units & units;
   struct horizon finished = q->me;
   order_wait(&finished, q->ring, units);

   if (gpu.gfx >= GFX11 && G_491_PWS_ENABLE(control)) {
      q->pws[counter] = finished;
      q->pws_never_comes[counter] = never_comes;
   }
   if (never_comes)
      return;

   cache_act(actions_of_release(control), &finished);
   if (data == EOP_DATA_SEL_DISCARD)
      return;
   if (data > EOP_DATA_SEL_TIMESTAMP)
      unsupported("a release of the data %u", data);

   const bool to_l2 = G_492_DST_SEL(selectors) == EOP_DST_SEL_TC_L2 && gpu.gfx < GFX12;
   accessor = (struct accessor){ order_begin(q->ring, UNIT_CP, 0, &finished)->number };
   order_wait(&q->me, q->ring, BITFIELD_BIT(UNIT_CP));
   mem_write(to_l2 ? PATH_CP : PATH_CP_MEMORY, address,
             data == EOP_DATA_SEL_TIMESTAMP ? &gpu.clock : &value,
             data == EOP_DATA_SEL_VALUE_32BIT ? 4 : 8);
}

static enum outcome
acquire_before_gfx10(struct queue *q, uint32_t control)
{
   /* Naming a destination makes it wait for the draws. */
   const bool waits = G_0085F0_CB0_DEST_BASE_ENA(control) || G_0085F0_DB_DEST_BASE_ENA(control);
   if (waits && wait_for_units(q, GRAPHICS) == MUST_WAIT)
      return MUST_WAIT;

   cache_act(actions_if(G_0085F0_SH_KCACHE_ACTION_ENA(control), G_0085F0_TCL1_ACTION_ENA(control),
                        G_0085F0_TC_ACTION_ENA(control), G_0301F0_TC_WB_ACTION_ENA(control)),
             &q->me);
   return DONE;
}

static enum outcome
acquire(struct queue *q, const uint32_t *p)
{
   const uint32_t control = p[6];
   bool in_pfp = !(p[0] & ACQUIRE_IN_ME);

   if (gpu.gfx >= GFX11 && G_586B_PWS_ENA(p[5])) {
      const unsigned counter = G_581B_PWS_COUNTER_SEL(p[0]), stage = G_581B_PWS_STAGE_SEL(p[0]);
      if (G_581B_PWS_COUNT(p[0]) || counter >= ARRAY_SIZE(q->pws) || stage < V_581B_CP_PFP)
         unsupported("a wait for an earlier event, or inside the pipeline");
      if (q->pws_never_comes[counter] && q->halted_units)
         return MUST_WAIT;

      order_merge(&q->me, &q->pws[counter]);
      in_pfp = stage == V_581B_CP_PFP;
   }

   cache_act(actions_if(G_587_GLK_INV(control), G_587_GLV_INV(control), G_587_GL2_INV(control),
                        G_587_GL2_WB(control)),
             &q->me);
   if (in_pfp)
      sync_pfp(q);
   return DONE;
}

static bool
satisfies(unsigned function, uint32_t value, uint32_t reference)
{
   switch (function) {
   case V_3C1_ALWAYS_PASS:
      return true;
   case V_3C1_LESS_THAN_REF_VALUE:
      return value < reference;
   case V_3C1_LESS_THAN_EQUAL_TO_THE_REF_VALUE:
      return value <= reference;
   case V_3C1_EQUAL_TO_THE_REFERENCE_VALUE:
      return value == reference;
   case V_3C1_NOT_EQUAL_REFERENCE_VALUE:
      return value != reference;
   case V_3C1_GREATER_THAN_OR_EQUAL_REFERENCE_VALUE:
      return value >= reference;
   case V_3C1_GREATER_THAN_REFERENCE_VALUE:
      return value > reference;
   default:
      unsupported("a wait with the function %u", function);
   }
}

/* To see a value is to know what its writer had waited for. */
static enum outcome
wait_for_memory(struct queue *q, const uint32_t *p)
{
   if (G_3C1_MEM_SPACE(p[0]) != V_3C1_MEMORY_SPACE)
      unsupported("a wait for a register");

   const uint64_t address = PAIR(p + 1);
   const bool through_l2 = queue_access(q, ME, false) == PATH_CP;
   const uint32_t value = mem_word(through_l2 ? PATH_COHERENT : PATH_COHERENT_MEMORY, address);
   if (!satisfies(G_3C1_FUNCTION(p[0]), value & p[4], p[3]))
      return MUST_WAIT;

   const struct work *writer = mem_writer(address);
   if (writer) {
      order_merge(&q->me, &writer->before);
      if (writer->unit == UNIT_CP)
         q->me.last[writer->ring][UNIT_CP] =
            MAX2(q->me.last[writer->ring][UNIT_CP], writer->number);
   }
   if (p[0] & WAIT_REG_MEM_PFP)
      sync_pfp(q);
   return DONE;
}

enum outcome
run_sync_packet(struct queue *q, unsigned opcode, const uint32_t *p)
{
   switch (opcode) {
   case PKT3_EVENT_WRITE:
      return event_write(q, p);
   case PKT3_EVENT_WRITE_ZPASS:
      write_samples_passed(q, PAIR(p));
      return DONE;
   case PKT3_EVENT_WRITE_EOP:
   case PKT3_EVENT_WRITE_EOS:
      /* The selectors share a word with the address.  EOS numbers its one kind of value apart. */
      if (opcode == PKT3_EVENT_WRITE_EOS)
         release(q, p[0], EOP_DATA_SEL(EOP_DATA_SEL_VALUE_32BIT), PAIR(p + 1) & ADDRESS_MASK, p[3]);
      else
         release(q, p[0], p[2], PAIR(p + 1) & ADDRESS_MASK, PAIR(p + 3));
      return DONE;
   case PKT3_RELEASE_MEM:
      release(q, p[0], p[1], PAIR(p + 2), PAIR(p + 4));
      return DONE;
   case PKT3_SURFACE_SYNC:
   case PKT3_ACQUIRE_MEM:
      return gpu.gfx >= GFX10 ? acquire(q, p) : acquire_before_gfx10(q, p[0]);
   case PKT3_PFP_SYNC_ME:
      sync_pfp(q);
      return DONE;
   case PKT3_WAIT_REG_MEM:
      return wait_for_memory(q, p);
   default:
      return NOT_MINE;
   }
}
