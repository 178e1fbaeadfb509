/* SPDX-License-Identifier: MIT */

/* Accesses to LDS and GDS. */

#include "access.h"

static uint8_t *
locate(struct wave *w, const struct inst *in, uint32_t at)
{
   static uint8_t gds[65536];
   static uint32_t junk[4] = { JUNK, JUNK, JUNK, JUNK };
   const unsigned size = in->gds ? sizeof(gds) : w->group->lds_size;

   if ((uint64_t)at + in->bytes <= size)
      return (in->gds ? gds : w->group->lds) + at;

   /* RADV's own shaders for building acceleration structures read past the ends, harmlessly. */
   if (in->access != LOAD)
      fault("an access at %u in %u bytes of LDS", at, size);
   return (uint8_t *)junk;
}

static uint32_t
address_of(const struct wave *w, const struct inst *in, const struct arg *pointer, unsigned lane)
{
   return in->offset + (in->by_lane ? (uint16_t)w->s[M0] + 4 * lane : w->v[pointer->reg][lane]);
}

static void
load_or_store(struct wave *w, const struct inst *in)
{
   const bool loads = in->access == LOAD;
   const struct arg *pointer = &in->arg[loads], *data = pointer + !in->by_lane;

   u_foreach_bit64(l, exec_of(w)) {
      const uint32_t at = address_of(w, in, pointer, l);
      for (unsigned i = 0; i < (in->pair_stride ? 2 : 1); i++) {
         const uint32_t offset = (i ? in->offset1 : in->offset0) * in->pair_stride * in->bytes;
         access_local(w, in, loads ? in->arg[0].reg + i * in->bytes / 4 : data[i].reg, l,
                      locate(w, in, at + offset));
      }
   }
}

static void
atomic(struct wave *w, const struct inst *in)
{
   const struct arg *pointer = &in->arg[in->returns], *data = pointer + 1;
   const bool expected_first = gpu.gfx < GFX11 && starts(in->name, "ds_cmpst");

   u_foreach_bit64(l, exec_of(w)) {
      uint8_t *memory = locate(w, in, address_of(w, in, pointer, l));
      uint64_t old = 0;
      memcpy(&old, memory, in->bytes);

      const uint64_t result =
         combine(in, old, read_vgprs(w, data[expected_first].reg, l, in->bytes),
                 read_vgprs(w, data[!expected_first].reg, l, in->bytes));
      memcpy(memory, &result, in->bytes);
      if (in->returns)
         write_vgprs(w, in->arg[0].reg, l, in->bytes, old);
   }
}

/* One addition for the whole wave. */
static void
append(struct wave *w, const struct inst *in)
{
   uint32_t *counter = (uint32_t *)locate(w, in, in->offset);
   u_foreach_bit64(l, exec_of(w))
      vector_arg(w, in, 0)[l] = *counter;
   *counter += (is(in->name, "ds_append") ? 1 : -1) * __builtin_popcountll(exec_of(w));
}

bool
bind_lds(struct inst *in)
{
   if (is(in->name, "ds_append") || is(in->name, "ds_consume")) {
      in->run = append;
      in->access = ATOMIC;
      in->bytes = 4;
      return true;
   }
   if (!starts(in->name, "ds_") || !parse_access(in, in->name + strlen("ds_")))
      return false;

   in->returns = strstr(in->name, "_rtn");
   in->run = in->access == ATOMIC ? atomic : load_or_store;
   return true;
}
