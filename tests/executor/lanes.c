/* SPDX-License-Identifier: MIT */

/* Moves between lanes and registers. */

#include "wave.h"

/* What op_sel means to v_permlane16. */
enum { FETCH_INACTIVE = 1, BOUND_CONTROL = 2 };

static uint32_t
scalar_arg(const struct wave *w, const struct inst *in, unsigned i)
{
   return read_scalar(w, &in->arg[i], 'u');
}

static void
read_lane(struct wave *w, const struct inst *in)
{
   write_scalar(w, &in->arg[0], vector_arg(w, in, 1)[scalar_arg(w, in, 2) % w->lanes], false);
}

static void
read_first_lane(struct wave *w, const struct inst *in)
{
   write_scalar(w, &in->arg[0], vector_arg(w, in, 1)[exec_of(w) ? ffsll(exec_of(w)) - 1 : 0],
                false);
}

static void
write_lane(struct wave *w, const struct inst *in)
{
   vector_arg(w, in, 0)[scalar_arg(w, in, 2) % w->lanes] = scalar_arg(w, in, 1);
}

static void
swap(struct wave *w, const struct inst *in)
{
   const unsigned halves = is(in->name, "v_swap_b16") ? 1 : 2;
   u_foreach_bit64(l, exec_of(w)) {
      uint16_t *a = (uint16_t *)&vector_arg(w, in, 0)[l] + in->arg[0].shift / 16;
      uint16_t *b = (uint16_t *)&vector_arg(w, in, 1)[l] + in->arg[1].shift / 16;
      for (unsigned i = 0; i < halves; i++)
         SWAP(a[i], b[i]);
   }
}

static void
swap_halves(struct wave *w, const struct inst *in)
{
   uint32_t source[64];
   memcpy(source, vector_arg(w, in, 1), sizeof(source));
   u_foreach_bit64(l, exec_of(w))
      vector_arg(w, in, 0)[l] = source[l ^ 32];
}

static void
permute_rows(struct wave *w, const struct inst *in)
{
   const unsigned other_row = is(in->name, "v_permlanex16_b32") ? 16 : 0;
   const uint64_t selectors = scalar_arg(w, in, 2) | (uint64_t)scalar_arg(w, in, 3) << 32,
                  exec = exec_of(w);
   uint32_t source[64];
   memcpy(source, vector_arg(w, in, 1), sizeof(source));

   u_foreach_bit64(l, exec) {
      const unsigned from = ((l & ~15) ^ other_row) + BITS(selectors, l % 16 * 4, 4);
      if (in->op_sel & FETCH_INACTIVE || exec >> from & 1)
         vector_arg(w, in, 0)[l] = source[from];
      else if (in->op_sel & BOUND_CONTROL)
         vector_arg(w, in, 0)[l] = 0;
   }
}

static unsigned
swizzled(unsigned l, uint16_t pattern)
{
   enum { QUADS = 0x8000, ROTATE = 0xc000, FFT = 0xe000 };
   const unsigned first = BITS(pattern, 0, 5), second = BITS(pattern, 5, 5),
                  third = BITS(pattern, 10, 5);

   if (pattern >= FFT)
      unsupported("this swizzle");
   if (pattern >= ROTATE)
      return (l & 32) | (l & first) | ((third & 1 ? l - second : l + second) & ~first & 31);
   if (pattern >= QUADS)
      return (l & ~3) + BITS(pattern, l % 4 * 2, 2);
   return (l & 32) | (((l & first) | second) ^ third);
}

static void
shuffle(struct wave *w, const struct inst *in)
{
   const bool swizzles = is(in->name, "ds_swizzle_b32");
   const unsigned width = gpu.gfx >= GFX10 && gpu.gfx < GFX12 ? 32 : w->lanes;
   uint32_t source[64];
   memcpy(source, vector_arg(w, in, swizzles ? 1 : 2), sizeof(source));

   u_foreach_bit64(l, exec_of(w)) {
      const unsigned from = swizzles
                               ? swizzled(l, in->raw[0])
                               : (l & -width) + (vector_arg(w, in, 1)[l] + in->offset) / 4 % width;
      vector_arg(w, in, 0)[l] = exec_of(w) >> from & 1 ? source[from] : 0;
   }
}

bool
bind_lanes(struct inst *in)
{
   static const struct handler table[] = {
      { "v_readlane_b32", read_lane },
      { "v_readfirstlane_b32", read_first_lane },
      { "v_writelane_b32", write_lane },
      { "v_swap_b32", swap },
      { "v_swap_b16", swap },
      { "v_permlane64_b32", swap_halves },
      { "v_permlane16_b32", permute_rows },
      { "v_permlanex16_b32", permute_rows },
      { "ds_swizzle_b32", shuffle },
      { "ds_bpermute_b32", shuffle },
      { NULL },
   };
   return bind_by_name(in, table);
}
