/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_RANGE_TREE_H
#define GPU_AV_RANGE_TREE_H

/* An rb_tree of 64-bit ranges that may overlap.  Every operation takes
 * logarithmic time, however many ranges share a point.
 */

#include <stdint.h>

#include "util/rb_tree.h"

#ifdef __cplusplus
extern "C" {
#endif

/** [start, end), not empty.  The caller sets start, end and serial. */
struct gpu_av_range {
   struct rb_node node;
   uint64_t start, end;
   /** Of two ranges with one end, that with the higher serial reaches further. */
   uint64_t serial;
   /** In the subtree. */
   const struct gpu_av_range *furthest;
};

/** Either is NULL if there is no such range. */
struct gpu_av_range_neighbors {
   /** Of the ranges that start at or before the point, the one that reaches furthest. */
   const struct gpu_av_range *furthest;
   /** The first that starts after it. */
   const struct gpu_av_range *next;
};

void gpu_av_range_tree_insert(struct rb_tree *tree, struct gpu_av_range *range);

void gpu_av_range_tree_remove(struct rb_tree *tree, struct gpu_av_range *range);

struct gpu_av_range_neighbors gpu_av_range_tree_search(const struct rb_tree *tree, uint64_t point);

#ifdef __cplusplus
}
#endif

#endif
