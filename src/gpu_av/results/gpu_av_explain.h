/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_EXPLAIN_H
#define GPU_AV_EXPLAIN_H

#include "gpu_av_decode.h"

#define GPU_AV_MAX_RULES_BROKEN 2

/** Lists the rules that a fault broke, each of another check.  Returns how many. */
unsigned gpu_av_broken_rules(const struct gpu_av_site *site, const struct gpu_av_fault *fault,
                             enum gpu_av_rule rules[GPU_AV_MAX_RULES_BROKEN]);

/** Fills in what a finding says about the fault: its message, figures and resource. */
void gpu_av_explain(struct gpu_av_decoder *decoder, void *mem_ctx,
                    const struct gpu_av_site_table *table, const struct gpu_av_fault *fault,
                    enum gpu_av_rule rule, struct gpu_av_finding *finding);

/** The part of that for a GPU_AV_SITE_CONTENTS. */
void gpu_av_explain_contents(struct gpu_av_decoder *decoder, void *mem_ctx,
                             const struct gpu_av_site *site, const struct gpu_av_fault *fault,
                             struct gpu_av_finding *finding);

#endif
