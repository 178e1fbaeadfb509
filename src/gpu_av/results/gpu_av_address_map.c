/* SPDX-License-Identifier: MIT */

#include "gpu_av_address_map.h"

#include <stdlib.h>

#include "util/list.h"
#include "util/macros.h"

#include "gpu_av/abi/gpu_av_layout.h"
#include "gpu_av/base/gpu_av_range_tree.h"
#include "gpu_av_address_table.h"

struct gpu_av_address_range {
   /* In positions.  An empty one covers nothing, and stays out of the tree. */
   struct gpu_av_range view;
   struct list_head link;
   void *data;
};

struct removed_range {
   uint64_t start, end;
   void *data;
};

struct gpu_av_address_map {
   struct gpu_av_address_table *table;
   void (*release)(void *data);

   struct list_head live;
   struct rb_tree tree;
   uint64_t added, removed;

   /* A ring, searched only to explain a fault. */
   struct removed_range history[GPU_AV_ADDRESS_MAP_HISTORY];
};

struct gpu_av_address_map *
gpu_av_address_map_create(struct gpu_av_allocator *allocator, void (*release)(void *data))
{
   struct gpu_av_address_map *map = calloc(1, sizeof(*map));
   if (!map)
      return NULL;

   map->table = gpu_av_address_table_create(allocator);
   if (!map->table) {
      free(map);
      return NULL;
   }

   map->release = release;
   list_inithead(&map->live);
   rb_tree_init(&map->tree);
   return map;
}

static unsigned
history_length(const struct gpu_av_address_map *map)
{
   return MIN2(map->removed, GPU_AV_ADDRESS_MAP_HISTORY);
}

void
gpu_av_address_map_destroy(struct gpu_av_address_map *map)
{
   if (!map)
      return;

   list_for_each_entry_safe(struct gpu_av_address_range, range, &map->live, link) {
      map->release(range->data);
      free(range);
   }
   for (unsigned i = 0; i < history_length(map); i++)
      map->release(map->history[i].data);

   gpu_av_address_table_destroy(map->table);
   free(map);
}

uint64_t
gpu_av_address_map_base(const struct gpu_av_address_map *map)
{
   return gpu_av_address_table_base(map->table);
}

/* Where a view that is not in the tree starts to make a difference to the table,
 * or its end if it makes none.  This is why an alias costs nothing, however large.
 */
static uint64_t
first_difference(const struct gpu_av_address_map *map, const struct gpu_av_range *view)
{
   const struct gpu_av_range *other = gpu_av_range_tree_search(&map->tree, view->start).furthest;

   if (other && other->end >= view->end)
      return view->end;
   if (other && other->end > view->start + GPU_AV_ADDRESS_ROOM)
      return other->end - GPU_AV_ADDRESS_ROOM;
   return view->start;
}

static bool
cover(struct gpu_av_address_map *map, struct gpu_av_range *view)
{
   if (view->start == view->end)
      return true;

   const uint64_t start = first_difference(map, view);
   gpu_av_range_tree_insert(&map->tree, view);
   if (gpu_av_address_table_update(map->table, &map->tree, start, view->end))
      return true;

   gpu_av_range_tree_remove(&map->tree, view);
   return false;
}

struct gpu_av_address_range *
gpu_av_address_map_add(struct gpu_av_address_map *map, uint64_t start, uint64_t size, void *data)
{
   const uint64_t position = start + GPU_AV_POSITION_BIAS;
   const bool fits = position < GPU_AV_POSITION_END && size <= GPU_AV_POSITION_END - position;

   struct gpu_av_address_range *range = fits ? malloc(sizeof(*range)) : NULL;
   if (range) {
      range->view =
         (struct gpu_av_range){ .start = position, .end = position + size, .serial = map->added++ };
      range->data = data;
   }

   if (!range || !cover(map, &range->view)) {
      free(range);
      gpu_av_address_table_open(map->table);
      return NULL;
   }

   list_addtail(&range->link, &map->live);
   return range;
}

void
gpu_av_address_map_remove(struct gpu_av_address_map *map, struct gpu_av_address_range *range)
{
   struct gpu_av_range *view = &range->view;

   /* Uncovering a smaller alias can take a node.  Without one, faults near that
    * alias are missed, but none is invented.
    */
   if (view->start != view->end) {
      gpu_av_range_tree_remove(&map->tree, view);
      gpu_av_address_table_update(map->table, &map->tree, first_difference(map, view), view->end);
   }

   struct removed_range *slot = &map->history[map->removed % GPU_AV_ADDRESS_MAP_HISTORY];
   if (map->removed++ >= GPU_AV_ADDRESS_MAP_HISTORY)
      map->release(slot->data);
   *slot = (struct removed_range){ view->start, view->end, range->data };

   list_del(&range->link);
   free(range);
}

struct search {
   uint64_t position;
   bool found;
   uint64_t distance;
   struct gpu_av_nearest_range *nearest;
};

/* Of equally near ranges, the first to be considered wins. */
static void
consider(struct search *search, uint64_t start, uint64_t end, void *data, bool removed)
{
   uint64_t distance = 0;
   if (search->position < start)
      distance = start - search->position;
   else if (search->position >= end)
      distance = search->position - (end - 1);

   if (search->found && distance >= search->distance)
      return;

   search->found = true;
   search->distance = distance;
   *search->nearest = (struct gpu_av_nearest_range){
      .data = data,
      .start = start - GPU_AV_POSITION_BIAS,
      .size = end - start,
      .removed = removed,
   };
}

static void
consider_live(struct search *search, const struct gpu_av_range *view)
{
   if (view)
      consider(search, view->start, view->end,
               container_of(view, struct gpu_av_address_range, view)->data, false);
}

bool
gpu_av_address_map_overlap(const struct gpu_av_address_map *map, uint64_t address, uint64_t size,
                           struct gpu_av_nearest_range *found)
{
   struct search search = { .position = address + GPU_AV_POSITION_BIAS, .nearest = found };
   const struct gpu_av_range *range =
      gpu_av_range_tree_search(&map->tree, search.position + size - 1).furthest;

   consider_live(&search, range);
   return range && range->end > search.position;
}

bool
gpu_av_address_map_nearest(const struct gpu_av_address_map *map, uint64_t address,
                           struct gpu_av_nearest_range *nearest)
{
   struct search search = { .position = address + GPU_AV_POSITION_BIAS, .nearest = nearest };

   const struct gpu_av_range_neighbors live = gpu_av_range_tree_search(&map->tree, search.position);
   consider_live(&search, live.furthest);
   consider_live(&search, live.next);

   const bool is_overrun = search.found && search.distance <= GPU_AV_ADDRESS_MAP_OVERRUN;
   const uint64_t overrun = is_overrun ? nearest->start + GPU_AV_POSITION_BIAS : 0;

   for (unsigned age = 1; age <= history_length(map) && (!search.found || search.distance); age++) {
      const struct removed_range *range =
         &map->history[(map->removed - age) % GPU_AV_ADDRESS_MAP_HISTORY];
      if (!is_overrun || overrun < range->start || overrun >= range->end)
         consider(&search, range->start, range->end, range->data, true);
   }
   return search.found;
}
