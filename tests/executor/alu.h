/* SPDX-License-Identifier: MIT */

/* Arithmetic.  alu.def has the operations, and the letters for the types of their operands. */

#ifndef EMU_ALU_H
#define EMU_ALU_H

#include "wave.h"

static inline bool
is_wide(char type)
{
   return type == 'U' || type == 'I' || type == 'd';
}

static inline bool
is_half(char type)
{
   return type == 'w' || type == 's' || type == 'h';
}

static inline bool
is_float(char type)
{
   return type == 'h' || type == 'f' || type == 'd';
}

/** Gives the instruction the function and types of this name in alu.def, if it is there. */
bool look_up_operation(struct inst *in, const char *name);

void run_vector(struct wave *w, const struct inst *in);
void run_packed(struct wave *w, const struct inst *in);
void run_dual(struct wave *w, const struct inst *in);
void run_scalar(struct wave *w, const struct inst *in);
/** s_*_saveexec if param is set, and otherwise s_*_wrexec. */
void run_on_exec(struct wave *w, const struct inst *in);

#endif
