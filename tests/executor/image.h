/* SPDX-License-Identifier: MIT */

/* Image descriptors, and the operands of the instructions that take them. */

#ifndef EMU_IMAGE_H
#define EMU_IMAGE_H

#include "access.h"

struct view {
   struct surface surface;
   unsigned first_level, levels, first_layer, layers;
   /** The word with the DST_SEL fields. */
   uint32_t selectors;
   bool is_null;
};

struct view open_view(const struct wave *w, const struct inst *in);
/** Returns false outside the view. */
bool find_texel(const struct view *view, uint32_t level, const uint32_t at[3], uint32_t sample,
                uint64_t *address);

/** Reads a lane's address operands in order. */
struct cursor {
   const struct wave *wave;
   const struct inst *inst;
   unsigned lane, halves;
};

uint32_t take_operand(struct cursor *cursor, bool half);
/** A cube has two axes, and its faces are layers. */
unsigned axes_of(const struct inst *in);
bool is_layered(const struct inst *in);

/* sample.c and ray.c */
bool bind_sample(struct inst *in, const char *operation);
void run_intersection(struct wave *w, const struct inst *in);

#endif
