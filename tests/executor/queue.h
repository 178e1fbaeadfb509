/* SPDX-License-Identifier: MIT */

/* A ring of the command processor: its registers, and its place in a job's packets. */

#ifndef EMU_QUEUE_H
#define EMU_QUEUE_H

#include "cache.h"
#include "sid.h"

/** A register by its offset in bytes, as in sid.h. */
#define REG(q, offset) ((q)->regs[(offset) / 4])

/** The counters of a pipeline statistics query, in the hardware's order. */
enum statistic {
   PS_INVOCATIONS,
   CLIPPER_PRIMITIVES,
   CLIPPER_INVOCATIONS,
   VS_INVOCATIONS,
   GS_INVOCATIONS,
   GS_PRIMITIVES,
   INPUT_PRIMITIVES,
   INPUT_VERTICES,
   HS_INVOCATIONS,
   DS_INVOCATIONS,
   CS_INVOCATIONS,
   /* GFX11 and later */
   MS_INVOCATIONS,
   MS_PRIMITIVES,
   TS_INVOCATIONS,
   STATISTICS
};

struct ib {
   uint64_t address;
   uint32_t words;
};

struct packet {
   uint32_t header;
   /** Of the body, whose first word sid.h numbers 1. */
   unsigned count;
   uint32_t body[0x4001];
};

struct queue {
   unsigned ring;
   /** The other ring of a gang. */
   struct queue *partner;
   uint32_t regs[CIK_UCONFIG_REG_END / 4];

   const struct ib *ibs;
   unsigned ib_count, depth;
   struct ib stack[4];
   struct packet packet;
   bool predicated_off;

   /** What the micro engine, and the prefetch parser that runs ahead of it, have waited for. */
   struct horizon me, pfp;
   /** What the last event of each of GFX11's counters stands for. */
   struct horizon pws[3];
   bool pws_never_comes[3];
   /** Those on which a shader has hung or faulted.  UNIT_CP stops the queue itself. */
   unsigned halted_units;

   uint64_t indirect_base, index_base;
   uint32_t index_count, instances;
   /** Of the packet that launches task shaders: it waits for the graphics ring, or has been run. */
   enum { NO_TASKS, TASKS_WAITING, TASKS_DONE } tasks;
   uint64_t task_control;
   /** The numbers of the present launch's work. */
   uint32_t launch, work[UNITS];

   bool counts_statistics;
   uint64_t statistics[STATISTICS], samples_passed;
};

extern struct queue queues[RINGS];

/* queue.c */
void queue_start(struct queue *q, unsigned ring, const struct ib *ibs, unsigned count,
                 const struct horizon *retired);
/** Runs until the end or a wait, and returns whether it got any further. */
bool queue_advance(struct queue *q);
bool queue_is_idle(const struct queue *q);

enum engine { ME, PFP };
/** Makes an engine the accessor, and returns its path to memory. */
enum path queue_access(struct queue *q, enum engine engine, bool writes);
/** Makes a stage of the present launch the accessor. */
void queue_access_as_shader(struct queue *q, enum unit unit);

static inline uint32_t *
sh_reg(struct queue *q, uint32_t index)
{
   return &REG(q, SI_SH_REG_OFFSET) + index % (SI_SH_REG_SPACE_SIZE / 4);
}

static inline void
count_statistic(struct queue *q, enum statistic statistic, uint64_t count)
{
   const uint32_t enable = REG(q, R_00B828_COMPUTE_PIPELINESTAT_ENABLE);
   if (q->ring ? G_00B828_PIPELINESTAT_ENABLE(enable) : q->counts_statistics)
      q->statistics[statistic] += count;
}

/** The address in a register that holds bits 8 to 39, and another that holds the rest. */
static inline uint64_t
address_in(const struct queue *q, unsigned low, unsigned high)
{
   return (uint64_t)REG(q, low) << 8 | (uint64_t)(uint8_t)REG(q, high) << 40;
}

/** What one of the files packets_*.c makes of the queue's packet. */
enum outcome { NOT_MINE, DONE, MUST_WAIT };

enum outcome run_state_packet(struct queue *q, unsigned opcode, const uint32_t *p);
enum outcome run_memory_packet(struct queue *q, unsigned opcode, const uint32_t *p);
enum outcome run_sync_packet(struct queue *q, unsigned opcode, const uint32_t *p);
enum outcome run_launch_packet(struct queue *q, unsigned opcode, const uint32_t *p);

#endif
