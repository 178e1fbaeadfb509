/* SPDX-License-Identifier: MIT */

/* Sampling and gathering. */

#include "image.h"
#include "sid.h"

/* What the name of an instruction asks for, in its param. */
enum {
   HAS_OFFSETS = 1 << 0,
   HAS_BIAS = 1 << 1,
   HAS_REFERENCE = 1 << 2,
   HAS_GRADIENTS = 1 << 3,
   HAS_LEVEL = 1 << 4,
   LEVEL_ZERO = 1 << 5,
   HAS_LEAST_LEVEL = 1 << 6,
   HALF_GRADIENTS = 1 << 7,
   GATHERS = 1 << 8,
   GETS_LEVEL = 1 << 9,
};

struct operands {
   uint32_t offsets;
   float reference, level, least_level, at[3], gradients[2][3];
};

struct sampling {
   const struct inst *in;
   struct view view;
   const uint32_t *sampler;
   unsigned axes;
   bool is_cube;
};

static float
take_float(struct cursor *cursor, bool half)
{
   return half ? from_half(take_operand(cursor, true)) : uif(take_operand(cursor, false));
}

/* After operands of 16 bits, the next group starts in a new register. */
static void
end_group(struct cursor *cursor)
{
   cursor->halves += cursor->halves % 2;
}

static struct operands
take_operands(const struct sampling *s, const struct wave *w, unsigned lane)
{
   const struct inst *in = s->in;
   struct cursor cursor = { w, in, lane };
   struct operands o = { .least_level = -INFINITY };

   if (in->param & HAS_OFFSETS)
      o.offsets = take_operand(&cursor, false);
   if (in->param & HAS_BIAS)
      o.level = take_float(&cursor, in->a16);
   end_group(&cursor);
   if (in->param & HAS_REFERENCE)
      o.reference = take_float(&cursor, false);
   for (unsigned way = 0; in->param & HAS_GRADIENTS && way < 2; way++) {
      for (unsigned axis = 0; axis < s->axes; axis++)
         o.gradients[way][axis] = take_float(&cursor, in->param & HALF_GRADIENTS);
      end_group(&cursor);
   }

   /* A face's coordinates run from 1 to 2, and each cube of an array has eight numbers. */
   for (unsigned axis = 0; axis < s->axes; axis++)
      o.at[axis] = take_float(&cursor, in->a16) - s->is_cube;
   if (is_layered(in))
      o.at[2] = take_float(&cursor, in->a16);
   if (s->is_cube)
      o.at[2] -= 2 * floorf(o.at[2] / 8);

   if (in->param & HAS_LEVEL)
      o.level = take_float(&cursor, in->a16);
   if (in->param & HAS_LEAST_LEVEL)
      o.least_level = take_float(&cursor, in->a16);
   return o;
}

static float
wanted_level(const struct sampling *s, const struct operands quad[4], const struct operands *o)
{
   const float bias = sign_extend(G_008F38_LOD_BIAS(s->sampler[2]), 14) / 256.0f;
   if (s->in->param & (HAS_LEVEL | LEVEL_ZERO))
      return o->level + bias;

   float lengths[2] = { 0 };
   for (unsigned way = 0; way < 2; way++) {
      for (unsigned axis = 0; axis < s->axes; axis++) {
         const float step = s->in->param & HAS_GRADIENTS
                               ? o->gradients[way][axis]
                               : quad[1 + way].at[axis] - quad[0].at[axis];
         lengths[way] =
            hypotf(lengths[way], step * u_minify(s->view.surface.size[axis], s->view.first_level));
      }
   }
   return o->level + bias + log2f(fmaxf(lengths[0], lengths[1]));
}

static int
wrap(int i, int size, unsigned mode)
{
   const int twice = (i % (2 * size) + 2 * size) % (2 * size);

   switch (mode) {
   case V_008F30_SQ_TEX_WRAP:
      return twice % size;
   case V_008F30_SQ_TEX_MIRROR:
      return MIN2(twice, 2 * size - 1 - twice);
   case V_008F30_SQ_TEX_CLAMP_LAST_TEXEL:
      return CLAMP(i, 0, size - 1);
   case V_008F30_SQ_TEX_MIRROR_ONCE_LAST_TEXEL:
      return MIN2(i < 0 ? -1 - i : i, size - 1);
   case V_008F30_SQ_TEX_CLAMP_BORDER:
      return i;
   default:
      unsupported("the address mode %u", mode);
   }
}

static void
load_border(const struct sampling *s, uint32_t value[4])
{
   const unsigned type = G_008F3C_BORDER_COLOR_TYPE(s->sampler[3]);
   const uint32_t one = format_is_integer(s->view.surface.format) ? 1 : fui(1);
   if (type == V_008F3C_SQ_TEX_BORDER_COLOR_REGISTER)
      unsupported("a custom border colour");

   value[0] = value[1] = value[2] = type == V_008F3C_SQ_TEX_BORDER_COLOR_OPAQUE_WHITE ? one : 0;
   value[3] = type == V_008F3C_SQ_TEX_BORDER_COLOR_TRANS_BLACK ? 0 : one;
}

/* Fetches the texel at a corner of the footprint, which has a bit for each axis, and returns its
 * weight.
 */
static float
fetch(const struct sampling *s, const struct operands *o, unsigned level, bool linear,
      unsigned corner, uint32_t value[4])
{
   const bool normalized = !s->in->unorm && !G_008F30_FORCE_UNNORMALIZED(s->sampler[0]);
   uint32_t at[3] = { 0, 0, CLAMP(rintf(o->at[2]), 0, s->view.layers - 1) };
   float weight = 1;

   for (unsigned axis = 0; axis < s->axes; axis++) {
      const int size = u_minify(s->view.surface.size[axis], s->view.first_level + level),
                upper = corner >> axis & 1;
      const float exact = o->at[axis] * (normalized ? size : 1) - (linear ? 0.5f : 0);
      const float x = CLAMP(exact, -0x1p24f, 0x1p24f), fraction = x - floorf(x);
      const int i = (int)floorf(x) + upper + sign_extend(o->offsets >> 8 * axis, 6);
      const unsigned mode = s->is_cube ? V_008F30_SQ_TEX_CLAMP_LAST_TEXEL
                                       : G_008F30_CLAMP_X(s->sampler[0] >> 3 * axis);

      weight *= !linear ? 1 : upper ? fraction : 1 - fraction;
      if (s->is_cube && linear && (i < 0 || i >= size) && (weight > 0 || s->in->param & GATHERS))
         unsupported("filtering across the edge of a cube's face");
      at[axis] = wrap(i, size, mode);
   }

   uint64_t address;
   if (find_texel(&s->view, level, at, 0, &address))
      load_texel(PATH_VECTOR, address, s->view.surface.format, value);
   else
      load_border(s, value);

   if (s->in->param & HAS_REFERENCE)
      value[0] = fui(
         compare_holds(G_008F30_DEPTH_COMPARE_FUNC(s->sampler[0]), o->reference, uif(value[0])));
   swizzle_texel(s->view.selectors, s->view.surface.format, value);
   return weight;
}

static void
gather(const struct sampling *s, const struct operands *o, unsigned level, uint32_t result[4])
{
   static const uint8_t corners[4] = { 2, 3, 1, 0 };
   for (unsigned i = 0; i < 4; i++) {
      uint32_t value[4];
      fetch(s, o, level, true, corners[i], value);
      result[i] = value[util_logbase2(s->in->dmask)];
   }
}

static void
filter(const struct sampling *s, const struct operands *o, float level, bool linear,
       uint32_t result[4])
{
   const float between_levels = level - floorf(level);
   if (!linear && between_levels == 0) {
      fetch(s, o, level, false, 0, result);
      return;
   }
   if (G_008F30_FILTER_MODE(s->sampler[0]) != V_008F30_SQ_IMG_FILTER_MODE_BLEND)
      unsupported("a filter that takes the minimum or maximum");

   float sum[4] = { 0 };
   for (unsigned upper = 0; upper < (between_levels == 0 ? 1 : 2); upper++) {
      for (unsigned corner = 0; corner < (linear ? 1u << s->axes : 1); corner++) {
         uint32_t value[4];
         const float weight = fetch(s, o, (unsigned)level + upper, linear, corner, value) *
                              (upper ? between_levels : 1 - between_levels);
         for (unsigned c = 0; c < 4; c++)
            sum[c] += weight * uif(value[c]);
      }
   }
   memcpy(result, sum, sizeof(sum));
}

static void
sample_lane(const struct sampling *s, const struct operands quad[4], const struct operands *o,
            uint32_t result[4])
{
   const unsigned mip_filter = G_008F38_MIP_FILTER(s->sampler[2]);
   const float wanted = wanted_level(s, quad, o);
   const float least = fmaxf(G_008F34_MIN_LOD_GFX6(s->sampler[1]) / 256.0f, o->least_level);
   const float clamped = fminf(fmaxf(wanted, least), G_008F34_MAX_LOD_GFX6(s->sampler[1]) / 256.0f);
   const unsigned xy_filter =
      clamped > 0 ? G_008F38_XY_MIN_FILTER(s->sampler[2]) : G_008F38_XY_MAG_FILTER(s->sampler[2]);
   if (xy_filter > V_008F38_SQ_TEX_XY_FILTER_BILINEAR && clamped > 0)
      unsupported("anisotropic filtering");

   float level =
      mip_filter == V_008F38_SQ_TEX_MIP_FILTER_NONE ? 0 : fminf(clamped, s->view.levels - 1);
   if (mip_filter != V_008F38_SQ_TEX_MIP_FILTER_LINEAR || s->in->param & GATHERS)
      level = fabsf(ceilf(level - 0.5f));

   if (s->in->param & GETS_LEVEL)
      memcpy(result, (float[4]){ level, rintf(wanted * 256) / 256 }, 16);
   else if (s->in->param & GATHERS)
      gather(s, o, level, result);
   else
      filter(s, o, level, xy_filter & V_008F38_SQ_TEX_XY_FILTER_BILINEAR, result);
}

static void
sample(struct wave *w, const struct inst *in)
{
   const struct sampling s = { in, open_view(w, in), &w->s[in->arg[3].reg], axes_of(in),
                               is(in->dim, "CUBE") };
   const struct format format =
      in->param & GETS_LEVEL ? (struct format){ 2, 32, FLOAT } : s.view.surface.format;

   /* Derivatives come from lanes that are off, too.  All are read before any result is written. */
   struct operands operands[64];
   for (unsigned l = 0; l < w->lanes; l++)
      operands[l] = take_operands(&s, w, l);

   u_foreach_bit64(l, exec_of(w)) {
      uint32_t result[4] = { 0 };
      if (!s.view.is_null)
         sample_lane(&s, &operands[l & ~3], &operands[l], result);
      give_texel(w, in, l, format, result, in->param & GATHERS ? 0xf : in->dmask);
   }
}

bool
bind_sample(struct inst *in, const char *operation)
{
   static const struct {
      const char *part;
      unsigned flags;
   } parts[] = {
      { "sample", 0 },        { "gather4", GATHERS },    { "get", 0 },
      { "lod", GETS_LEVEL },  { "o", HAS_OFFSETS },      { "b", HAS_BIAS },
      { "c", HAS_REFERENCE }, { "d", HAS_GRADIENTS },    { "l", HAS_LEVEL },
      { "lz", LEVEL_ZERO },   { "cl", HAS_LEAST_LEVEL }, { "g16", HALF_GRADIENTS },
   };

   char copy[sizeof(in->name)], *rest = copy;
   snprintf(copy, sizeof(copy), "%s", operation);
   for (const char *part; (part = strsep(&rest, "_"));) {
      unsigned i = 0;
      while (i < ARRAY_SIZE(parts) && !is(part, parts[i].part))
         i++;
      if (i == ARRAY_SIZE(parts))
         return false;
      in->param |= parts[i].flags;
   }
   in->run = sample;
   return true;
}
