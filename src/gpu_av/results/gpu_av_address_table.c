/* SPDX-License-Identifier: MIT */

/* An entry names the empty node, its level's shared full node, or a node of its
 * own.  A shader may pause between any two of its three loads, so:
 *
 * 1. Entries change by single stores, from one right answer to another, and a
 *    node is complete before an entry names it.
 * 2. A node is given up only once no range touches it, even if it becomes full.
 *    A stale entry thus misleads only about addresses that were dead meanwhile.
 * 3. A node's memory lives as long as the table and never changes level, so a
 *    stale entry still leads to valid entries.
 * 4. A free node holds only zeros.
 *
 * The host never reads the table, which may be in write-combined memory.
 */

#include "gpu_av_address_table.h"

#include <stdlib.h>
#include <string.h>

#include "util/macros.h"
#include "util/ralloc.h"
#include "util/u_atomic.h"
#include "util/u_math.h"

#include "gpu_av/abi/gpu_av_layout.h"

#define LEAF_SHIFT    12
#define MIDDLE_SHIFT  30
#define LEAF_ENTRIES  ((1u << LEAF_SHIFT) / GPU_AV_ADDRESS_GRANULE)
#define LEAF_SIZE     (LEAF_ENTRIES * sizeof(uint16_t))
#define INNER_ENTRIES (1u << (MIDDLE_SHIFT - LEAF_SHIFT))
#define MIDDLE_SIZE   (INNER_ENTRIES * sizeof(int32_t))
#define CHUNK_SIZE    MIDDLE_SIZE

/* The full nodes come with the table, so that opening it cannot fail. */
#define ROOT_END           (GPU_AV_ADDRESS_ROOT_OFFSET + (GPU_AV_ADDRESS_ROOTS + 1) * sizeof(int32_t))
#define FULL_LEAF_OFFSET   ALIGN_POT(ROOT_END, GPU_AV_ADDRESS_NODE_UNIT)
#define FULL_MIDDLE_OFFSET (FULL_LEAF_OFFSET + LEAF_SIZE)
#define BASE_SIZE          (FULL_MIDDLE_OFFSET + MIDDLE_SIZE)

static_assert(LEAF_SIZE == GPU_AV_ADDRESS_NODE_UNIT, "every leaf must be addressable");
static_assert(MIDDLE_SIZE <= GPU_AV_ADDRESS_SINK_OFFSET, "the zeros must serve as a middle node");
static_assert(GPU_AV_ADDRESS_ROOTS == INNER_ENTRIES, "the root is walked like a middle node");

struct node {
   void *map;
   /* What an entry that names this node holds. */
   int32_t reference;
   /* What each entry names, NULL for the empty node.  Leaves and full nodes have none. */
   struct node **children;
   struct node *next_free;
};

/* Nodes of one level. */
struct chunk {
   struct chunk *next;
   struct gpu_av_memory memory;
   /* Of a middle node, which fills its chunk. */
   struct node **children;
   struct node nodes[];
};

struct level {
   /* A node answers for 1 << shift bytes. */
   unsigned shift;
   size_t node_size;
   /* NULL for the leaves. */
   struct level *below;
   struct node full;
   struct node *free;
};

struct gpu_av_address_table {
   struct gpu_av_allocator *allocator;
   struct gpu_av_memory base;
   struct chunk *chunks;
   struct node root;
   struct level middles, leaves;
   bool open;
};

/* One update.  It visits positions in ascending order, so one search serves up to the next range.
 */
struct walk {
   struct gpu_av_address_table *table;
   const struct rb_tree *ranges;
   /* The furthest end among the ranges that start before the granule next. */
   uint64_t reach, next;
   bool out_of_memory;
};

static bool
add_chunk(struct gpu_av_address_table *table, struct level *level)
{
   const unsigned count = CHUNK_SIZE / level->node_size;
   struct chunk *chunk = rzalloc_size(table, sizeof(*chunk) + count * sizeof(struct node));
   if (!chunk || !table->allocator->alloc(table->allocator, CHUNK_SIZE, &chunk->memory)) {
      ralloc_free(chunk);
      return false;
   }

   /* calloc leaves the pages of children that are never set untouched. */
   if (level->below)
      chunk->children = calloc(INNER_ENTRIES, sizeof(*chunk->children));

   const int64_t first =
      (int64_t)(chunk->memory.address - table->base.address) / GPU_AV_ADDRESS_NODE_UNIT;
   if (first < INT32_MIN || first + count - 1 > INT32_MAX || (level->below && !chunk->children)) {
      table->allocator->free(table->allocator, &chunk->memory);
      free(chunk->children);
      ralloc_free(chunk);
      return false;
   }

   memset(chunk->memory.map, 0, CHUNK_SIZE);
   for (unsigned i = count; i--;) {
      chunk->nodes[i] = (struct node){
         .map = (char *)chunk->memory.map + i * level->node_size,
         .reference = first + i,
         .children = chunk->children,
         .next_free = level->free,
      };
      level->free = &chunk->nodes[i];
   }

   chunk->next = table->chunks;
   table->chunks = chunk;
   return true;
}

static struct node *
take_node(struct walk *walk, struct level *level)
{
   /* One failure is enough: an update may want many thousands of nodes. */
   if (!level->free && !walk->out_of_memory)
      walk->out_of_memory = !add_chunk(walk->table, level);

   struct node *node = level->free;
   if (node)
      level->free = node->next_free;
   return node;
}

/* How many bytes one range covers from the granule at position, up to limit. */
static uint64_t
room_at(struct walk *walk, uint64_t position, uint64_t limit)
{
   if (walk->reach < position + limit && walk->next <= position) {
      const struct gpu_av_range_neighbors found =
         gpu_av_range_tree_search(walk->ranges, position + GPU_AV_ADDRESS_GRANULE - 1);

      walk->reach = found.furthest ? found.furthest->end : 0;
      walk->next =
         found.next ? ROUND_DOWN_TO(found.next->start, GPU_AV_ADDRESS_GRANULE) : UINT64_MAX;
   }
   return walk->reach > position ? MIN2(walk->reach - position, limit) : 0;
}

static void update_entries(struct walk *walk, struct node *parent, struct level *level,
                           uint64_t start, uint64_t end);

static void
update_node(struct walk *walk, struct node *node, struct level *level, uint64_t start, uint64_t end)
{
   if (level->below) {
      update_entries(walk, node, level->below, start, end);
      return;
   }

   uint16_t *rooms = node->map;
   for (uint64_t position = start; position < end; position += GPU_AV_ADDRESS_GRANULE) {
      const uint16_t room = room_at(walk, position, GPU_AV_ADDRESS_ROOM);
      p_atomic_set(&rooms[position / GPU_AV_ADDRESS_GRANULE % LEAF_ENTRIES], room);
   }
}

/* Returns what the entry for the node at origin is to name instead of old. */
static struct node *
update_child(struct walk *walk, struct node *old, struct level *level, uint64_t origin,
             uint64_t start, uint64_t end)
{
   const uint64_t view = UINT64_C(1) << level->shift;
   const uint64_t room = room_at(walk, origin, view + GPU_AV_ADDRESS_ROOM);
   const bool empty = !room && walk->next >= origin + view;

   if (old && old != &level->full) {
      update_node(walk, old, level, MAX2(start, origin), MIN2(end, origin + view));
      if (!empty)
         return old;

      old->next_free = level->free;
      level->free = old;
      return NULL;
   }

   if (empty)
      return NULL;

   struct node *node = room < view + GPU_AV_ADDRESS_ROOM ? take_node(walk, level) : NULL;
   if (!node)
      return &level->full;

   /* Zeros are right for what an empty node answered, but not for a full one. */
   if (old)
      update_node(walk, node, level, origin, origin + view);
   else
      update_node(walk, node, level, MAX2(start, origin), MIN2(end, origin + view));
   return node;
}

/* level is that of the parent's children. */
static void
update_entries(struct walk *walk, struct node *parent, struct level *level, uint64_t start,
               uint64_t end)
{
   int32_t *entries = parent->map;

   for (uint64_t number = start >> level->shift; number << level->shift < end; number++) {
      const unsigned i = number % INNER_ENTRIES;
      struct node *child =
         update_child(walk, parent->children[i], level, number << level->shift, start, end);

      if (child != parent->children[i]) {
         parent->children[i] = child;
         p_atomic_set(&entries[i], child ? child->reference : 0);
      }
   }
}

bool
gpu_av_address_table_update(struct gpu_av_address_table *table, const struct rb_tree *ranges,
                            uint64_t start, uint64_t end)
{
   struct walk walk = { .table = table, .ranges = ranges };

   if (!table->open && start < end)
      update_entries(&walk, &table->root, &table->middles,
                     ROUND_DOWN_TO(start, GPU_AV_ADDRESS_GRANULE), end);
   return !walk.out_of_memory;
}

void
gpu_av_address_table_open(struct gpu_av_address_table *table)
{
   if (table->open)
      return;

   int32_t *entries = table->root.map;
   for (unsigned i = 0; i <= GPU_AV_ADDRESS_ROOTS; i++)
      p_atomic_set(&entries[i], table->middles.full.reference);
   table->open = true;
}

static struct node
base_node(const struct gpu_av_address_table *table, size_t offset)
{
   return (struct node){
      .map = (char *)table->base.map + offset,
      .reference = offset / GPU_AV_ADDRESS_NODE_UNIT,
   };
}

struct gpu_av_address_table *
gpu_av_address_table_create(struct gpu_av_allocator *allocator)
{
   struct gpu_av_address_table *table = rzalloc(NULL, struct gpu_av_address_table);
   struct node **roots = calloc(GPU_AV_ADDRESS_ROOTS, sizeof(*roots));
   if (!table || !roots || !allocator->alloc(allocator, BASE_SIZE, &table->base)) {
      free(roots);
      ralloc_free(table);
      return NULL;
   }

   table->allocator = allocator;
   table->root = base_node(table, GPU_AV_ADDRESS_ROOT_OFFSET);
   table->root.children = roots;
   table->leaves = (struct level){
      .shift = LEAF_SHIFT,
      .node_size = LEAF_SIZE,
      .full = base_node(table, FULL_LEAF_OFFSET),
   };
   table->middles = (struct level){
      .shift = MIDDLE_SHIFT,
      .node_size = MIDDLE_SIZE,
      .below = &table->leaves,
      .full = base_node(table, FULL_MIDDLE_OFFSET),
   };

   memset(table->base.map, 0, FULL_LEAF_OFFSET);

   uint16_t *rooms = table->leaves.full.map;
   for (unsigned i = 0; i < LEAF_ENTRIES; i++)
      rooms[i] = GPU_AV_ADDRESS_ROOM;

   int32_t *entries = table->middles.full.map;
   for (unsigned i = 0; i < INNER_ENTRIES; i++)
      entries[i] = table->leaves.full.reference;

   return table;
}

void
gpu_av_address_table_destroy(struct gpu_av_address_table *table)
{
   for (struct chunk *chunk = table->chunks; chunk; chunk = chunk->next) {
      table->allocator->free(table->allocator, &chunk->memory);
      free(chunk->children);
   }

   table->allocator->free(table->allocator, &table->base);
   free(table->root.children);
   ralloc_free(table);
}

uint64_t
gpu_av_address_table_base(const struct gpu_av_address_table *table)
{
   return table->base.address;
}
