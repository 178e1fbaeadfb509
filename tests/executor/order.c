/* SPDX-License-Identifier: MIT */

#include "order.h"

/* Work is kept in chunks, so that it does not move. */
#define CHUNK 1024

static struct work **chunks;
static unsigned chunk_count;
/* The work from first to next is in the chunks. */
static uint32_t first = 1, next = 1;

static struct work *
slot(uint32_t number)
{
   return &chunks[(number - first) / CHUNK][(number - first) % CHUNK];
}

struct work *
order_begin(unsigned ring, enum unit unit, uint32_t launch, const struct horizon *before)
{
   if (next == UINT32_MAX)
      unsupported("so many commands");

   if ((next - first) / CHUNK == chunk_count) {
      chunks = reallocate(chunks, (chunk_count + 1) * sizeof(*chunks));
      chunks[chunk_count++] = allocate(CHUNK * sizeof(struct work));
   }

   struct work *work = slot(next);
   *work = (struct work){
      .number = next,
      .launch = launch ? launch : next,
      .ring = ring,
      .unit = unit,
      .before = *before,
   };
   next++;
   return work;
}

const struct work *
order_find(uint32_t number)
{
   return number >= first ? slot(number) : NULL;
}

bool
order_has_finished(const struct work *work, const struct horizon *horizon)
{
   return !work || work->number <= horizon->last[work->ring][work->unit] ||
          (work->feeds_meshes && work->number <= horizon->last[0][UNIT_VERTEX]);
}

void
order_wait(struct horizon *horizon, unsigned ring, unsigned units)
{
   u_foreach_bit(unit, units)
      horizon->last[ring][unit] = next - 1;
}

void
order_merge(struct horizon *horizon, const struct horizon *other)
{
   for (unsigned ring = 0; ring < RINGS; ring++) {
      for (unsigned unit = 0; unit < UNITS; unit++)
         horizon->last[ring][unit] = MAX2(horizon->last[ring][unit], other->last[ring][unit]);
   }
}

void
order_retire_all(void)
{
   first = next;
}
