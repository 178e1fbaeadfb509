/* SPDX-License-Identifier: MIT */

/* What the instructions that access buffers, images, scratch and LDS have in common. */

#ifndef EMU_ACCESS_H
#define EMU_ACCESS_H

#include "format.h"
#include "wave.h"

/** Reads a name from its operation on, such as "load_dwordx2" or "atomic_add". */
bool parse_access(struct inst *in, const char *name);

static inline enum path
path_of(const struct inst *in, enum path usual)
{
   return in->coherent ? PATH_COHERENT : usual;
}

/** One or two VGPRs of a lane. */
uint64_t read_vgprs(const struct wave *w, unsigned reg, unsigned lane, unsigned bytes);
void write_vgprs(struct wave *w, unsigned reg, unsigned lane, unsigned bytes, uint64_t value);

/** Move the instruction's bytes between a lane's registers and data. */
void to_registers(struct wave *w, const struct inst *in, unsigned reg, unsigned lane,
                  const uint32_t *data);
void from_registers(const struct wave *w, const struct inst *in, unsigned reg, unsigned lane,
                    uint32_t *data);
/** Loads or stores in memory that is the host's: scratch or LDS. */
void access_local(struct wave *w, const struct inst *in, unsigned reg, unsigned lane,
                  uint8_t *memory);

/** Move the channels of a mask between the first operand and a texel. */
void give_texel(struct wave *w, const struct inst *in, unsigned lane, struct format format,
                const uint32_t value[4], unsigned mask);
void take_texel(const struct wave *w, const struct inst *in, unsigned lane, struct format format,
                uint32_t value[4], unsigned mask);

/** Returns what an atomic leaves in memory. */
uint64_t combine(const struct inst *in, uint64_t old, uint64_t data, uint64_t expected);
void atomic_in_memory(struct wave *w, const struct inst *in, unsigned lane, uint64_t address,
                      unsigned data_reg, unsigned result_reg);

#endif
