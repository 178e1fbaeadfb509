/* SPDX-License-Identifier: MIT */

/* A decoded instruction. */

#ifndef EMU_INST_H
#define EMU_INST_H

#include "gpu.h"

#define MOST_INST_WORDS 5
#define MOST_TEXT       256

/** Indices of the scalar registers that have names. */
enum { VCC = 106, TTMP = 108, M0 = 124, NUL = 125, EXEC = 126, FLAT_SCRATCH = 128, SGPRS = 132 };

struct arg {
   enum { ABSENT, SGPR, VGPR, INTEGER, REAL, SCC, LIST } kind;
   uint16_t reg;
   uint8_t count;
   /** The part of the register that is meant.  0 bits is all of it. */
   uint8_t shift, bits;
   bool neg, abs, sext;
   int64_t value;
   double real;
};

struct wave;

/** A row of alu.def: gives each lane's result and flag from its three sources. */
typedef void alu_fn(unsigned lanes, uint32_t p, uint64_t *restrict results, uint8_t *restrict flags,
                    const uint64_t *as, const uint64_t *bs, const uint64_t *cs);

struct inst {
   uint64_t pc;
   uint32_t epoch, raw[MOST_INST_WORDS];
   uint8_t size, lanes, args, list_size;
   void (*run)(struct wave *, const struct inst *);
   struct arg arg[7];
   /** The two halves of a VOPD instruction. */
   struct inst *dual;
   char name[40], *text;

   /* Modifiers */
   int32_t offset, offset0, offset1;
   bool offen, idxen, returns, coherent, clamp, gds, unorm, a16, d16, dpp, bound_ctrl,
      fetch_inactive, pad;
   uint8_t op_sel, op_sel_hi, neg_lo, neg_hi, dmask, attribute, channel, list[16];
   char dim[16];
   float omod;
   /** The lane that each reads, or 255 for none. */
   uint8_t dpp_lane[64];
   uint64_t dpp_mask;

   /* What the name says of arithmetic, in the letters of alu.def. */
   alu_fn *alu;
   char dst[3], src[4];
   uint32_t param;
   bool also_writes_exec;
   enum { DENORMALS_BY_MODE, DENORMALS_KEPT, DENORMALS_FLUSHED } denormals;

   /* What it says of a memory access. */
   enum { LOAD, STORE, ATOMIC } access;
   uint8_t bytes, components, atomic, pair_stride;
   bool is_signed, high, by_lane;
};

/** Returns the size in bytes, or 0 for an invalid instruction. */
size_t disassemble(const uint32_t raw[MOST_INST_WORDS], unsigned lanes, char text[MOST_TEXT]);
const struct inst *decode(uint64_t pc, unsigned lanes);

/* Each sets run and returns true if the instruction is its file's. */
bool bind_control(struct inst *in);
bool bind_lanes(struct inst *in);
bool bind_graphics(struct inst *in);
bool bind_memory(struct inst *in);
bool bind_lds(struct inst *in);
bool bind_image(struct inst *in);
bool bind_alu(struct inst *in);

struct handler {
   const char *name;
   void (*run)(struct wave *, const struct inst *);
};

/** The table ends with a row of no name. */
static inline bool
bind_by_name(struct inst *in, const struct handler *table)
{
   while (table->name && !is(in->name, table->name))
      table++;
   in->run = table->run;
   return in->run;
}

#endif
