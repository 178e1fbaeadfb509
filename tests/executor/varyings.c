/* SPDX-License-Identifier: MIT */

/* Exports and interpolation.  A fragment wave holds one primitive, so it has one set of inputs. */

#include "wave.h"

enum { P0, P10, P20 };

/* LLVM's text has no place for the registers of channels that are off, so this reads the words. */
static void export(struct wave *w, const struct inst *in)
{
   const uint32_t word = in->raw[0], enabled = BITS(word, 0, 4), target = BITS(word, 4, 6);
   const bool compressed = gpu.gfx < GFX11 && BITS(word, 10, 1);
   const bool by_row = gpu.gfx >= GFX11 && BITS(word, 13, 1);
   const bool gives_mask = BITS(word, gpu.gfx < GFX11 ? 12 : 11, 1);
   const unsigned first = (by_row ? w->s[M0] : w->index) * w->lanes;

   u_foreach_bit64(l, exec_of(w)) {
      for (unsigned c = 0; c < (compressed ? 2 : 4); c++) {
         if (compressed ? BITS(enabled, 2 * c, 2) : BITS(enabled, c, 1))
            w->group->exports[target][(first + l) % MOST_THREADS][c] =
               w->v[BITS(in->raw[1], 8 * c, 8)][l];
      }
   }
   if (gives_mask)
      w->group->alive = exec_of(w);
}

static const float *
input_of(const struct wave *w, const struct inst *in)
{
   return w->group->inputs[in->attribute % ARRAY_SIZE(w->group->inputs)][in->channel];
}

static void
interpolate_first(struct wave *w, const struct inst *in)
{
   const float *p = input_of(w, in);
   u_foreach_bit64(l, exec_of(w))
      vector_arg(w, in, 0)[l] = fui(fmaf(p[P10], uif(vector_arg(w, in, 1)[l]), p[P0]));
}

static void
interpolate_second(struct wave *w, const struct inst *in)
{
   const float *p = input_of(w, in);
   uint32_t *sum = vector_arg(w, in, 0);
   u_foreach_bit64(l, exec_of(w))
      sum[l] = fui(fmaf(p[P20], uif(vector_arg(w, in, 1)[l]), uif(sum[l])));
}

static void
move_parameter(struct wave *w, const struct inst *in)
{
   u_foreach_bit64(l, exec_of(w))
      memcpy(&vector_arg(w, in, 0)[l], &input_of(w, in)[in->offset], 4);
}

/* GFX11 spreads the three values over each quad. */
static void
load_parameter(struct wave *w, const struct inst *in)
{
   for (unsigned l = 0; l < w->lanes; l++) {
      if (BITS(exec_of(w), l & ~3, 4))
         vector_arg(w, in, 0)[l] = l % 4 <= P20 ? fui(input_of(w, in)[l % 4]) : 0;
   }
}

static void
interpolate_in_quad(struct wave *w, const struct inst *in)
{
   const bool first = is(in->name, "v_interp_p10_f32");
   uint32_t results[64] = { 0 };

   u_foreach_bit64(l, exec_of(w)) {
      const unsigned quad = l & ~3,
                     from[3] = { quad + (first ? P10 : P20), l, first ? quad + P0 : l };
      float v[3];
      for (unsigned i = 0; i < 3; i++)
         v[i] = uif(vector_arg(w, in, 1 + i)[from[i]] ^ (uint32_t)in->arg[1 + i].neg << 31);

      const float sum = fmaf(v[0], v[1], v[2]);
      results[l] = fui(in->clamp ? SATURATE(sum) : sum);
   }
   u_foreach_bit64(l, exec_of(w))
      vector_arg(w, in, 0)[l] = results[l];
}

bool
bind_graphics(struct inst *in)
{
   static const struct handler before_gfx11[] = {
      { "exp", export },
      { "v_interp_p1_f32", interpolate_first },
      { "v_interp_p2_f32", interpolate_second },
      { "v_interp_mov_f32", move_parameter },
      { NULL },
   };
   static const struct handler from_gfx11[] = {
      { "exp", export },
      { "lds_param_load", load_parameter },
      { "v_interp_p10_f32", interpolate_in_quad },
      { "v_interp_p2_f32", interpolate_in_quad },
      { NULL },
   };
   return bind_by_name(in, gpu.gfx >= GFX11 ? from_gfx11 : before_gfx11);
}
