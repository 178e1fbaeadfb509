/* SPDX-License-Identifier: MIT */

/* Small helpers for bits, floats and names. */

#ifndef EMU_COMMON_H
#define EMU_COMMON_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/bitscan.h"
#include "util/macros.h"
#include "util/u_math.h"

#define BITS(value, low, count) ((uint32_t)((value) >> (low) & BITFIELD64_MASK(count)))
#define PAIR(words)             ((words)[0] | (uint64_t)(words)[1] << 32)
#define ADDRESS_MASK            BITFIELD64_MASK(48)

/** In registers, LDS and scratch that nothing has written. */
#define JUNK 0xdeadbeefu

static inline float
from_half(uint16_t bits)
{
   _Float16 half;
   memcpy(&half, &bits, sizeof(half));
   return half;
}

static inline uint16_t
to_half(float value)
{
   const _Float16 half = value;
   uint16_t bits;
   memcpy(&bits, &half, sizeof(bits));
   return bits;
}

static inline int32_t
sign_extend(uint32_t value, unsigned bits)
{
   return (int32_t)(value << (32 - bits) % 32) >> (32 - bits) % 32;
}

/** The hardware's compare functions have one bit each for less, equal and greater. */
static inline bool
compare_holds(unsigned function, float a, float b)
{
   return function >> (a < b ? 0 : a == b ? 1 : 2) & 1;
}

static inline bool
is(const char *a, const char *b)
{
   return strcmp(a, b) == 0;
}

static inline bool
starts(const char *text, const char *prefix)
{
   return strncmp(text, prefix, strlen(prefix)) == 0;
}

#endif
