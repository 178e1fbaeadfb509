/* SPDX-License-Identifier: MIT */

/* Every access to a tiled image comes through here, so its texels can lie in plain rows, which
 * always fit in its memory.
 */

#include "format.h"

#include "sid.h"

#define LINEAR_PITCH_ALIGNMENT 256

struct format
split_format(unsigned data, unsigned type)
{
   static const struct format layouts[] = {
      [V_008F0C_BUF_DATA_FORMAT_8] = { 1, 8 },
      [V_008F0C_BUF_DATA_FORMAT_16] = { 1, 16 },
      [V_008F0C_BUF_DATA_FORMAT_8_8] = { 2, 8 },
      [V_008F0C_BUF_DATA_FORMAT_32] = { 1, 32 },
      [V_008F0C_BUF_DATA_FORMAT_16_16] = { 2, 16 },
      [V_008F0C_BUF_DATA_FORMAT_8_8_8_8] = { 4, 8 },
      [V_008F0C_BUF_DATA_FORMAT_32_32] = { 2, 32 },
      [V_008F0C_BUF_DATA_FORMAT_16_16_16_16] = { 4, 16 },
      [V_008F0C_BUF_DATA_FORMAT_32_32_32] = { 3, 32 },
      [V_008F0C_BUF_DATA_FORMAT_32_32_32_32] = { 4, 32 },
   };
   if (data >= ARRAY_SIZE(layouts) || (data && !layouts[data].channels))
      unsupported("the data format %u", data);
   return (struct format){ layouts[data].channels, layouts[data].bits, type };
}

#define RUN_OF(layout, first, last)                                                                \
   { { V_008F0C_GFX10_FORMAT_##layout##_##first, V_008F0C_GFX11_FORMAT_##layout##_##first },       \
     { V_008F0C_GFX10_FORMAT_##layout##_##last, V_008F0C_GFX11_FORMAT_##layout##_##last },         \
     V_008F0C_BUF_DATA_FORMAT_##layout,                                                            \
     first }

struct format
unified_format(unsigned number)
{
   /* A layout's types are numbered in order, without sRGB. */
   static const struct {
      uint8_t first[2], last[2], data, first_type;
   } runs[] = {
      RUN_OF(8, UNORM, SINT),        RUN_OF(16, UNORM, FLOAT),
      RUN_OF(8_8, UNORM, SINT),      RUN_OF(32, UINT, FLOAT),
      RUN_OF(16_16, UNORM, FLOAT),   RUN_OF(8_8_8_8, UNORM, SINT),
      RUN_OF(32_32, UINT, FLOAT),    RUN_OF(16_16_16_16, UNORM, FLOAT),
      RUN_OF(32_32_32, UINT, FLOAT), RUN_OF(32_32_32_32, UINT, FLOAT),
      RUN_OF(8_8_8_8, SRGB, SRGB),
   };
   const bool is_new = gpu.gfx >= GFX11;

   for (unsigned i = 0; i < ARRAY_SIZE(runs); i++) {
      const unsigned type = runs[i].first_type + number - runs[i].first[is_new];
      if (number >= runs[i].first[is_new] && number <= runs[i].last[is_new])
         return split_format(runs[i].data,
                             type == SRGB && runs[i].first_type != SRGB ? FLOAT : type);
   }
   if (number != V_008F0C_GFX10_FORMAT_INVALID)
      unsupported("the format %u", number);
   return (struct format){ 0 };
}

static uint32_t
one_in(struct format f)
{
   return format_is_integer(f) ? 1 : fui(1);
}

static uint32_t
unpack(struct format f, unsigned channel, uint32_t bits)
{
   const int32_t with_sign = sign_extend(bits, f.bits);
   const float unorm = bits / (float)BITFIELD64_MASK(f.bits);

   switch (f.type) {
   case SRGB:
      if (channel < 3)
         return fui(unorm <= 0.04045f ? unorm / 12.92f : powf((unorm + 0.055f) / 1.055f, 2.4f));
      return fui(unorm);
   case UNORM:
      return fui(unorm);
   case SNORM:
      return fui(fmaxf(with_sign / (float)BITFIELD64_MASK(f.bits - 1), -1));
   case USCALED:
      return fui(bits);
   case SSCALED:
      return fui(with_sign);
   case SINT:
      return with_sign;
   default:
      return f.type == FLOAT && f.bits == 16 ? fui(from_half(bits)) : bits;
   }
}

static uint32_t
pack(struct format f, unsigned channel, uint32_t value)
{
   float x = uif(value);
   if (f.type == SRGB && channel < 3)
      x = x <= 0.0031308f ? x * 12.92f : 1.055f * powf(x, 1 / 2.4f) - 0.055f;

   switch (f.type) {
   case SRGB:
   case UNORM:
      return lrintf(SATURATE(x) * BITFIELD64_MASK(f.bits));
   case SNORM:
      return isnan(x) ? 0 : lrintf(CLAMP(x, -1, 1) * BITFIELD64_MASK(f.bits - 1));
   case USCALED:
   case SSCALED:
      unsupported("a store in a scaled format");
   default:
      return f.type == FLOAT && f.bits == 16 ? to_half(x) : value;
   }
}

void
load_texel(enum path path, uint64_t address, struct format f, uint32_t value[4])
{
   uint8_t bytes[16];
   mem_read(path, address, bytes, format_size(f));

   for (unsigned c = 0; c < 4; c++) {
      uint32_t bits = 0;
      if (c < f.channels)
         memcpy(&bits, bytes + c * f.bits / 8, f.bits / 8);
      value[c] = c < f.channels ? unpack(f, c, bits) : c == 3 ? one_in(f) : 0;
   }
}

void
store_texel(uint64_t address, struct format f, const uint32_t value[4], unsigned mask)
{
   u_foreach_bit(c, mask & BITFIELD_MASK(f.channels))
      mem_write(PATH_COHERENT, address + c * f.bits / 8, &(uint32_t){ pack(f, c, value[c]) },
                f.bits / 8);
}

void
swizzle_texel(uint32_t selectors, struct format f, uint32_t value[4])
{
   const uint32_t choices[8] = {
      [V_008F0C_SQ_SEL_1] = one_in(f), [V_008F0C_SQ_SEL_X] = value[0], value[1], value[2], value[3]
   };
   for (unsigned c = 0; c < 4; c++)
      value[c] = choices[G_008F0C_DST_SEL_X(selectors >> 3 * c)];
}

uint64_t
texel_address(const struct surface *s, unsigned level, const uint32_t at[3], unsigned sample)
{
   /* The address of a tiled image has a swizzle in the bits below its tile's size. */
   static const uint8_t tile_bits[8] = { 8, 12, 16, 16, 16, 12, 16, 18 };
   const unsigned bytes = format_size(s->format), pixel = bytes * s->samples;
   uint64_t before = 0, layer = 0, pitch = 0;

   for (unsigned i = 0; i < s->levels; i++) {
      const uint64_t width = (uint64_t)u_minify(s->size[0], i) * pixel;
      const uint64_t row = s->swizzle_mode ? width : align64(width, LINEAR_PITCH_ALIGNMENT);
      if (i == level) {
         before = layer;
         pitch = row;
      }
      layer += row * u_minify(s->size[1], i) * u_minify(s->size[2], i);
   }

   const uint64_t slice = s->size[2] > 1 ? pitch * u_minify(s->size[1], level) : layer;
   return (s->base & ~BITFIELD64_MASK(tile_bits[s->swizzle_mode / 4])) + before + at[2] * slice +
          at[1] * pitch + (uint64_t)at[0] * pixel + sample * bytes;
}
