/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_ADDRESS_MAP_H
#define GPU_AV_ADDRESS_MAP_H

/* The live buffers' address ranges, as the table that gpu_av_layout.h describes
 * and shaders read.  Ranges may overlap.  Shaders may read the table while it
 * changes: an address in a range that is not being added or removed always
 * gives an answer that covers that range.  The caller locks.
 */

#include "gpu_av/abi/gpu_av_memory.h"

#ifdef __cplusplus
extern "C" {
#endif

/** How many removed ranges are remembered, so that a message can name a freed buffer. */
#define GPU_AV_ADDRESS_MAP_HISTORY 16384

/** An access at most this far from a live range is taken for an overrun of it. */
#define GPU_AV_ADDRESS_MAP_OVERRUN 64

struct gpu_av_address_map;
struct gpu_av_address_range;

struct gpu_av_nearest_range {
   /** What was passed to gpu_av_address_map_add(). */
   void *data;
   uint64_t start, size;
   bool removed;
};

/** release is called with a range's data when the map forgets the range.  Returns NULL without
 * memory. */
struct gpu_av_address_map *gpu_av_address_map_create(struct gpu_av_allocator *allocator,
                                                     void (*release)(void *data));

void gpu_av_address_map_destroy(struct gpu_av_address_map *map);

/** The table's base, for shaders. */
uint64_t gpu_av_address_map_base(const struct gpu_av_address_map *map);

/**
 * Returns NULL, without calling release, if there is no memory or the table
 * cannot hold such an address.  From then on the table passes every address,
 * so that no access to the missing range is taken for a fault.
 */
struct gpu_av_address_range *gpu_av_address_map_add(struct gpu_av_address_map *map, uint64_t start,
                                                    uint64_t size, void *data);

void gpu_av_address_map_remove(struct gpu_av_address_map *map, struct gpu_av_address_range *range);

/** Of the live ranges that have one of the bytes, the one that reaches furthest.  Or false. */
bool gpu_av_address_map_overlap(const struct gpu_av_address_map *map, uint64_t address,
                                uint64_t size, struct gpu_av_nearest_range *found);

/**
 * The range that best explains a bad access: the live one that holds its first
 * byte and reaches furthest, else the last removed one that held it, else the
 * closest one, live before removed.  An overrun is not blamed on a removed range
 * whose memory the live one took over.  Returns false if there is none.
 */
bool gpu_av_address_map_nearest(const struct gpu_av_address_map *map, uint64_t address,
                                struct gpu_av_nearest_range *nearest);

#ifdef __cplusplus
}
#endif

#endif
