/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_ARITHMETIC_H
#define GPU_AV_ARITHMETIC_H

#include "gpu_av/abi/gpu_av_sites.h"
#include "gpu_av/shader/gpu_av_finding.h"
#include "gpu_av_result_buffer.h"

/** Words the fault of a GPU_AV_SITE_OPERANDS or GPU_AV_SITE_RESULT.  finding->ulps must be known.
 */
void gpu_av_explain_arithmetic(void *mem_ctx, const struct gpu_av_site *site,
                               const struct gpu_av_fault *fault, struct gpu_av_finding *finding);

#endif
