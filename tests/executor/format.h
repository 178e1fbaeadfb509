/* SPDX-License-Identifier: MIT */

/* Formats, and where an image's texels lie. */

#ifndef EMU_FORMAT_H
#define EMU_FORMAT_H

#include "cache.h"

/** As the hardware numbers them. */
enum number_type { UNORM, SNORM, USCALED, SSCALED, UINT, SINT, SRGB, FLOAT };

/** Only formats whose channels have one size are modelled. */
struct format {
   uint8_t channels, bits, type;
};

struct surface {
   uint64_t base;
   /** The depth is 1 for an array. */
   unsigned size[3];
   unsigned levels, samples, swizzle_mode;
   struct format format;
};

/** From a DATA_FORMAT and a NUM_FORMAT, or from the one number of GFX10 and later. */
struct format split_format(unsigned data, unsigned type);
struct format unified_format(unsigned number);

static inline bool
format_is_integer(struct format format)
{
   return format.type == UINT || format.type == SINT;
}

static inline unsigned
format_size(struct format format)
{
   return format.channels * format.bits / 8;
}

void load_texel(enum path path, uint64_t address, struct format format, uint32_t value[4]);
void store_texel(uint64_t address, struct format format, const uint32_t value[4], unsigned mask);
/** The selectors are the DST_SEL fields of a descriptor's fourth word. */
void swizzle_texel(uint32_t selectors, struct format format, uint32_t value[4]);
/** The third coordinate is the layer or the slice. */
uint64_t texel_address(const struct surface *s, unsigned level, const uint32_t at[3],
                       unsigned sample);

#endif
