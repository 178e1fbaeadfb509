/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_ADDRESS_TABLE_H
#define GPU_AV_ADDRESS_TABLE_H

/* Keeps the address table of gpu_av_layout.h in step with a tree of ranges.
 * The ranges hold positions, not addresses.
 */

#include "gpu_av/abi/gpu_av_memory.h"
#include "gpu_av/base/gpu_av_range_tree.h"

#ifdef __cplusplus
extern "C" {
#endif

/** An address plus this is its position, so that both canonical halves form one run from 0. */
#define GPU_AV_POSITION_BIAS (UINT64_C(1) << 47)
#define GPU_AV_POSITION_END  (UINT64_C(1) << 48)

struct gpu_av_address_table;

/** Returns NULL without memory. */
struct gpu_av_address_table *gpu_av_address_table_create(struct gpu_av_allocator *allocator);

void gpu_av_address_table_destroy(struct gpu_av_address_table *table);

uint64_t gpu_av_address_table_base(const struct gpu_av_address_table *table);

/**
 * Rewrites the granules that touch [start, end), which must include all whose
 * room has changed.  Where a node is needed and there is no memory, every address
 * under it passes and the result is false.
 */
bool gpu_av_address_table_update(struct gpu_av_address_table *table, const struct rb_tree *ranges,
                                 uint64_t start, uint64_t end);

/** Makes every address pass, for good: later updates do nothing. */
void gpu_av_address_table_open(struct gpu_av_address_table *table);

#ifdef __cplusplus
}
#endif

#endif
