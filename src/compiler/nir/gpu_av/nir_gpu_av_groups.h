/* SPDX-License-Identifier: MIT */

#ifndef NIR_GPU_AV_GROUPS_H
#define NIR_GPU_AV_GROUPS_H

#include "nir_gpu_av_private.h"

/* Checks that share one report loop. */
struct nir_gpu_av_group {
   /* A nop at which they are reported, or NULL if that waits until the invocation leaves. */
   nir_instr *end;
   /* Of const struct nir_gpu_av_check *, in program order. */
   struct util_dynarray checks;
};

/* Appends each struct nir_gpu_av_group.  A marker's BASE is its place in checks. */
void nir_gpu_av_plan_groups(struct nir_gpu_av_pass *pass, const struct nir_gpu_av_check *checks,
                            struct util_dynarray *groups);

#endif
