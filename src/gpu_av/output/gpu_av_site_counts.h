/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_SITE_COUNTS_H
#define GPU_AV_SITE_COUNTS_H

/* Counts a session's findings by site.  The caller locks. */

#include <stdint.h>

struct gpu_av_report;
struct gpu_av_site_counts;

/** Returns a ralloc child of mem_ctx, or NULL without memory. */
struct gpu_av_site_counts *gpu_av_site_counts_create(void *mem_ctx);

/** Returns how many findings the site now has.  Without memory, each is the first. */
uint64_t gpu_av_site_counts_add(struct gpu_av_site_counts *site_counts,
                                const struct gpu_av_report *report);

/** Logs the sites that failed again, and ranks those of contraction. */
void gpu_av_site_counts_show(const struct gpu_av_site_counts *site_counts);

#endif
