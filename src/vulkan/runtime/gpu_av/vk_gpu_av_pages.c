/* SPDX-License-Identifier: MIT */

/* The page table that leads from a pointer to its cells.  Its nodes last as long as the device. */

#include "util/hash_table.h"
#include "vk_gpu_av_contents.h"

static size_t
node_size(unsigned level)
{
   return sizeof(uint64_t) << gpu_av_page_levels[level].bits;
}

bool
vk_gpu_av_pages_init(struct vk_gpu_av_device *av)
{
   const size_t size = GPU_AV_PAGE_ROOT + node_size(0);
   av->contents.nodes = _mesa_hash_table_u64_create(av);
   if (!av->contents.nodes || !vk_gpu_av_heap_alloc(&av->heap, size, &av->contents.page_table))
      return false;

   memset(av->contents.page_table.map, 0, size);
   return true;
}

/* Returns the map of the node that an entry leads to, which it adds if there is none. */
static uint64_t *
child_node(struct vk_gpu_av_device *av, uint64_t *entry, unsigned level)
{
   if (*entry)
      return _mesa_hash_table_u64_search(av->contents.nodes, *entry);

   struct gpu_av_memory node;
   if (!vk_gpu_av_heap_alloc(&av->heap, node_size(level), &node))
      return NULL;

   const uint64_t offset = node.address - av->contents.page_table.address;
   memset(node.map, 0, node_size(level));
   _mesa_hash_table_u64_insert(av->contents.nodes, offset, node.map);
   p_atomic_set(entry, offset);
   return node.map;
}

uint64_t *
vk_gpu_av_page_entry(struct vk_gpu_av_device *av, uint64_t address)
{
   uint64_t *node = (uint64_t *)((char *)av->contents.page_table.map + GPU_AV_PAGE_ROOT);

   for (unsigned level = 0; node; level++) {
      uint64_t *entry = &node[address >> gpu_av_page_levels[level].shift &
                              BITFIELD_MASK(gpu_av_page_levels[level].bits)];
      if (level == ARRAY_SIZE(gpu_av_page_levels) - 1)
         return entry;
      node = child_node(av, entry, level + 1);
   }
   return NULL;
}
