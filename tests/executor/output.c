/* SPDX-License-Identifier: MIT */

/* Blending, and the writes to colour attachments. */

#include "format.h"
#include "stages.h"

#define COLOR_TARGETS 8
#define TARGET_STRIDE (R_028C9C_CB_COLOR1_BASE - R_028C60_CB_COLOR0_BASE)
#define RESOURCE_3D   2

static void
unpack_export(unsigned format, const uint32_t words[4], uint32_t color[4])
{
   for (unsigned c = 0; c < 4; c++) {
      const uint16_t half = words[c / 2] >> c % 2 * 16;
      switch (format) {
      case V_028714_SPI_SHADER_32_AR:
         color[c] = words[c != 0];
         break;
      case V_028714_SPI_SHADER_FP16_ABGR:
         color[c] = fui(from_half(half));
         break;
      case V_028714_SPI_SHADER_UNORM16_ABGR:
         color[c] = fui((float)half / UINT16_MAX);
         break;
      case V_028714_SPI_SHADER_SNORM16_ABGR:
         color[c] = fui((float)(int16_t)half / INT16_MAX);
         break;
      case V_028714_SPI_SHADER_UINT16_ABGR:
         color[c] = half;
         break;
      case V_028714_SPI_SHADER_SINT16_ABGR:
         color[c] = (int16_t)half;
         break;
      default:
         color[c] = words[c];
      }
   }
}

static float
blend_factor(unsigned factor, const float source[4], const float destination[4], unsigned c)
{
   switch (factor) {
   case V_028780_BLEND_ZERO:
      return 0;
   case V_028780_BLEND_ONE:
      return 1;
   case V_028780_BLEND_SRC_COLOR:
      return source[c];
   case V_028780_BLEND_ONE_MINUS_SRC_COLOR:
      return 1 - source[c];
   case V_028780_BLEND_SRC_ALPHA:
      return source[3];
   case V_028780_BLEND_ONE_MINUS_SRC_ALPHA:
      return 1 - source[3];
   case V_028780_BLEND_DST_ALPHA:
      return destination[3];
   case V_028780_BLEND_ONE_MINUS_DST_ALPHA:
      return 1 - destination[3];
   case V_028780_BLEND_DST_COLOR:
      return destination[c];
   case V_028780_BLEND_ONE_MINUS_DST_COLOR:
      return 1 - destination[c];
   default:
      unsupported("the blend factor %u", factor);
   }
}

static void
blend(uint32_t control, struct format format, const uint32_t old[4], uint32_t color[4])
{
   float source[4], destination[4];
   for (unsigned c = 0; c < 4; c++) {
      source[c] = uif(color[c]);
      if (format.type != FLOAT)
         source[c] = CLAMP(source[c], format.type == SNORM ? -1 : 0, 1);
      destination[c] = uif(old[c]);
   }

   for (unsigned c = 0; c < 4; c++) {
      /* Alpha's fields are the colour's, in the upper half. */
      const uint32_t fields =
         c == 3 && G_028780_SEPARATE_ALPHA_BLEND(control) ? control >> 16 : control;
      const float s =
         source[c] * blend_factor(G_028780_COLOR_SRCBLEND(fields), source, destination, c);
      const float d =
         destination[c] * blend_factor(G_028780_COLOR_DESTBLEND(fields), source, destination, c);
      const float results[8] = {
         [V_028780_COMB_DST_PLUS_SRC] = s + d,      [V_028780_COMB_SRC_MINUS_DST] = s - d,
         [V_028780_COMB_MIN_DST_SRC] = fminf(s, d), [V_028780_COMB_MAX_DST_SRC] = fmaxf(s, d),
         [V_028780_COMB_DST_MINUS_SRC] = d - s,
      };
      color[c] = fui(results[G_028780_COLOR_COMB_FCN(fields)]);
   }
}

static struct surface
color_surface(const struct queue *q, unsigned target)
{
   const uint32_t info = REG(q, R_028C70_CB_COLOR0_INFO + target * TARGET_STRIDE);
   const uint32_t attrib = REG(q, R_028C74_CB_COLOR0_ATTRIB + target * TARGET_STRIDE);
   const uint32_t size = (&REG(q, R_028EC0_CB_COLOR0_ATTRIB2))[target];
   const uint32_t layout = (&REG(q, R_028EE0_CB_COLOR0_ATTRIB3))[target];
   const bool is_volume = G_028EE0_RESOURCE_TYPE(layout) == RESOURCE_3D;

   return (struct surface){
      .base = address_in(q, R_028C60_CB_COLOR0_BASE + target * TARGET_STRIDE,
                         R_028E40_CB_COLOR0_BASE_EXT + 4 * target),
      .size = { G_028EC0_MIP0_WIDTH(size) + 1, G_028EC0_MIP0_HEIGHT(size) + 1,
                is_volume ? G_028EE0_MIP0_DEPTH(layout) + 1 : 1 },
      .levels = G_028EC0_MAX_MIP(size) + 1,
      .samples = 1 << (gpu.gfx >= GFX11 ? G_028C74_NUM_FRAGMENTS_GFX11(attrib)
                                        : G_028C74_NUM_FRAGMENTS_GFX6(attrib)),
      .swizzle_mode = G_028EE0_COLOR_SW_MODE(layout),
      .format =
         split_format(gpu.gfx >= GFX11 ? G_028C70_FORMAT_GFX11(info) : G_028C70_FORMAT_GFX6(info),
                      G_028C70_NUMBER_TYPE(info)),
   };
}

static void
swap_red_and_blue(uint32_t color[4])
{
   const uint32_t red = color[0];
   color[0] = color[2];
   color[2] = red;
}

static void
write_target(struct queue *q, unsigned target, const struct fragment *f, unsigned layer,
             const uint32_t exported[4])
{
   const uint32_t view = REG(q, R_028C6C_CB_COLOR0_VIEW + target * TARGET_STRIDE);
   const uint32_t blending = (&REG(q, R_028780_CB_BLEND0_CONTROL))[target];
   const unsigned swap =
      G_028C70_COMP_SWAP(REG(q, R_028C70_CB_COLOR0_INFO + target * TARGET_STRIDE));
   const struct surface surface = color_surface(q, target);
   const uint32_t at[3] = {
      f->x, f->y, MIN2(G_028C6C_SLICE_START(view) + layer, G_028C6C_SLICE_MAX_GFX10(view))
   };
   const bool is_bgra = swap == V_028C70_SWAP_ALT && surface.format.channels == 4;
   if (swap != V_028C70_SWAP_STD && !is_bgra)
      unsupported("an attachment whose channels have the order %u", swap);

   unsigned mask = BITS(REG(q, R_028238_CB_TARGET_MASK), 4 * target, 4);
   if (is_bgra)
      mask = (mask & 0xa) | (mask & 1) << 2 | (mask >> 2 & 1);

   u_foreach_bit(sample, f->coverage & BITFIELD_MASK(surface.samples)) {
      const uint64_t address = texel_address(&surface, G_028C6C_MIP_LEVEL_GFX10(view), at, sample);
      uint32_t color[4], old[4];
      memcpy(color, exported, sizeof(color));
      if (is_bgra)
         swap_red_and_blue(color);
      if (G_028780_ENABLE(blending) && !format_is_integer(surface.format)) {
         load_texel(PATH_COHERENT, address, surface.format, old);
         blend(blending, surface.format, old, color);
      }
      store_texel(address, surface.format, color, mask);
   }
}

void
write_colors(struct queue *q, const struct primitive *p, const struct fragment *f,
             const struct group *shader, unsigned lane)
{
   const uint32_t control = REG(q, R_028808_CB_COLOR_CONTROL);
   if (G_028808_MODE(control) == V_028808_CB_DISABLE)
      return;
   if (G_028808_MODE(control) != V_028808_CB_NORMAL || G_028808_ROP3(control) != V_028808_ROP3_COPY)
      unsupported("a logic operation, or a special mode of the colour backend");

   /* The exports that exist are numbered without gaps. */
   for (unsigned target = 0, next = 0; target < COLOR_TARGETS; target++) {
      if (!BITS(REG(q, R_02823C_CB_SHADER_MASK), 4 * target, 4))
         continue;

      const unsigned format = BITS(REG(q, R_028714_SPI_SHADER_COL_FORMAT), 4 * next, 4);
      uint32_t color[4];
      unpack_export(format, shader->exports[next++][lane], color);
      if (format != V_028714_SPI_SHADER_ZERO &&
          BITS(REG(q, R_028238_CB_TARGET_MASK), 4 * target, 4))
         write_target(q, target, f, p->layer, color);
   }
}
