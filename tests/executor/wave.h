/* SPDX-License-Identifier: MIT */

/* Waves and their workgroups. */

#ifndef EMU_WAVE_H
#define EMU_WAVE_H

#include "inst.h"

/** Of a workgroup that exports. */
#define MOST_THREADS 256
#define LDS_GRANULE  512

enum { EXPORT_Z = 8, EXPORT_POSITION = 12, EXPORT_PRIMITIVE = 20, EXPORT_PARAMETER = 32 };

/** The first byte of the MODE register. */
struct float_mode {
   uint8_t round32 : 2, round16_64 : 2, denormals32 : 2, denormals16_64 : 2;
};
enum { KEEP_INPUT_DENORMALS = 1, KEEP_OUTPUT_DENORMALS = 2 };

struct group {
   const char *stage;
   uint64_t pc;
   unsigned lanes, waves, vgprs, lds_size;
   /** For each lane. */
   unsigned scratch_size;
   struct float_mode mode;
   uint8_t lds[65536];

   /** By target and thread. */
   uint32_t exports[64][MOST_THREADS][4];
   /** How many an NGG workgroup has allocated. */
   unsigned primitives;
   /** Without NGG: the vertices of the first geometry thread. */
   unsigned emitted;
   bool starts_strip[MOST_THREADS + 1];
   /** GFX11's control shaders send a message in place of factors that are all 0 or all 1. */
   bool announces_factors;
   float announced_factor;
   /** A fragment wave's mask at its last export, and the P0, P10 and P20 of its inputs. */
   uint64_t alive;
   float inputs[32][4][3];
};

struct wave {
   /** With room for an operand that starts at the last register. */
   uint32_t s[SGPRS + 16], v[256 + 16][64];
   uint64_t pc;
   unsigned lanes, index, barriers;
   bool scc;
   struct float_mode mode;
   enum { RUNNING, WAITING, ENDED } state;
   struct group *group;
   uint8_t *scratch;
};

/** Takes the fields that every stage's registers have in the same places. */
void set_program(struct group *group, uint64_t pc, bool is_wave32, uint32_t rsrc1, uint32_t rsrc2,
                 uint32_t tmpring);
/** For the stages of a draw. */
unsigned user_sgprs(uint32_t rsrc2);
/** Returns its waves, full of junk.  They last until the next call. */
struct wave *start_group(struct group *group, unsigned threads);
void run_group(struct group *group);
/** From now on, the option LIMIT's number of instructions is a hang. */
void start_watchdog(void);

static inline uint32_t
pack_local_id(uint32_t x, uint32_t y, uint32_t z)
{
   return x | y << 10 | z << 20;
}

static inline uint64_t
exec_of(const struct wave *w)
{
   return PAIR(&w->s[EXEC]) & BITFIELD64_MASK(w->lanes);
}

static inline uint32_t *
vector_arg(struct wave *w, const struct inst *in, unsigned i)
{
   return w->v[in->arg[i].reg];
}

/** The type is a letter of alu.def. */
uint64_t read_scalar(const struct wave *w, const struct arg *arg, char type);
void write_scalar(struct wave *w, const struct arg *arg, uint64_t value, bool wide);

#endif
