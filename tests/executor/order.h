/* SPDX-License-Identifier: MIT */

/* Which work a queue has waited for.
 *
 * The executor finishes each launch before it reads the next packet, and a card does not.  So each
 * piece of work has a number, which stays with the words that it writes, and counts as running for
 * a reader until that reader has waited for it.
 */

#ifndef EMU_ORDER_H
#define EMU_ORDER_H

#include "gpu.h"

/** The graphics ring, then those for compute. */
#define RINGS 5

/** The kinds of work that a ring can wait for separately.  Each kind finishes in order. */
enum unit { UNIT_CP, UNIT_COMPUTE, UNIT_VERTEX, UNIT_FRAGMENT, UNITS };
#define ALL_UNITS BITFIELD_MASK(UNITS)

/** The number of the last work that is known to have finished, on each unit. */
struct horizon {
   uint32_t last[RINGS][UNITS];
};

struct work {
   uint32_t number;
   /** The stages of one draw have the same. */
   uint32_t launch;
   uint8_t ring, unit;
   /** A task shader has also finished once its mesh shaders have. */
   bool feeds_meshes;
   /** What a queue learns by waiting for a value that this wrote. */
   struct horizon before;
};

/** launch is 0 unless the work is another stage of that launch.  The result lasts for a job. */
struct work *order_begin(unsigned ring, enum unit unit, uint32_t launch,
                         const struct horizon *before);
/** Returns NULL for 0, and for work that everybody knows to have finished. */
const struct work *order_find(uint32_t number);
bool order_has_finished(const struct work *work, const struct horizon *horizon);

/** Extends the horizon to all that has begun on these units of a ring. */
void order_wait(struct horizon *horizon, unsigned ring, unsigned units);
void order_merge(struct horizon *horizon, const struct horizon *other);
/** To be called when no job is running. */
void order_retire_all(void);

#endif
