/* SPDX-License-Identifier: MIT */

#include "gpu_av_range_tree.h"

static struct gpu_av_range *
range_of(const struct rb_node *node)
{
   return rb_node_data(struct gpu_av_range, node, node);
}

static const struct gpu_av_range *
furthest_in(const struct rb_node *subtree)
{
   return subtree ? range_of(subtree)->furthest : NULL;
}

static const struct gpu_av_range *
further(const struct gpu_av_range *a, const struct gpu_av_range *b)
{
   if (!a || !b)
      return a ? a : b;
   if (a->end != b->end)
      return a->end > b->end ? a : b;
   return a->serial > b->serial ? a : b;
}

static void
update_furthest(struct rb_node *node)
{
   struct gpu_av_range *range = range_of(node);
   range->furthest = further(range, further(furthest_in(node->left), furthest_in(node->right)));
}

/* rb_tree puts b to the left of a when this is negative. */
static int
compare_starts(const struct rb_node *a, const struct rb_node *b)
{
   return range_of(b)->start < range_of(a)->start ? -1 : 1;
}

void
gpu_av_range_tree_insert(struct rb_tree *tree, struct gpu_av_range *range)
{
   rb_augmented_tree_insert(tree, &range->node, compare_starts, update_furthest);
}

void
gpu_av_range_tree_remove(struct rb_tree *tree, struct gpu_av_range *range)
{
   rb_augmented_tree_remove(tree, &range->node, update_furthest);
}

struct gpu_av_range_neighbors
gpu_av_range_tree_search(const struct rb_tree *tree, uint64_t point)
{
   struct gpu_av_range_neighbors found = { 0 };

   for (const struct rb_node *node = tree->root; node;) {
      const struct gpu_av_range *range = range_of(node);

      if (range->start <= point) {
         found.furthest = further(found.furthest, further(range, furthest_in(node->left)));
         node = node->right;
      } else {
         found.next = range;
         node = node->left;
      }
   }
   return found;
}
