/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_SUPPRESS_H
#define GPU_AV_SUPPRESS_H

/* Suppression files: lines of check:glob[:line].  The check may be "*".  A "#"
 * starts a comment unless it is inside a name.
 */

#include "gpu_av/shader/gpu_av_finding.h"

struct gpu_av_suppressions;

/**
 * Explains each line that it cannot use, and keeps the others.  Returns a ralloc
 * context, or NULL, which suppresses nothing, if the file is empty or unreadable.
 */
struct gpu_av_suppressions *gpu_av_suppressions_load(const char *path);

bool gpu_av_suppressed(const struct gpu_av_suppressions *suppressions,
                       const struct gpu_av_finding *finding,
                       const struct gpu_av_location *location);

/** The narrowest line that silences the finding, to free(), or NULL without memory. */
char *gpu_av_suppression_for(const struct gpu_av_finding *finding,
                             const struct gpu_av_location *location);

#endif
