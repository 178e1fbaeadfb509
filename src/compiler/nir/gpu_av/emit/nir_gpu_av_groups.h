/* SPDX-License-Identifier: MIT */

#ifndef NIR_GPU_AV_GROUPS_H
#define NIR_GPU_AV_GROUPS_H

#include "nir_gpu_av_emit.h"

/* Checks that share one report loop. */
struct nir_gpu_av_group {
   /* A nop at which they are reported, or NULL if that waits until the invocation leaves. */
   nir_instr *end;
   /* Of const struct nir_gpu_av_check *, in program order. */
   struct util_dynarray checks;
};

/* Where one access could fail several checks between two reports, gives each a marker and an
 * entry in checks.  The access's own entry stays, and no marker refers to it.
 */
void nir_gpu_av_split_checks(struct nir_gpu_av_pass *pass, struct util_dynarray *checks);

/* Appends each struct nir_gpu_av_group.  A gpu_av_pending's BASE is its place in checks. */
void nir_gpu_av_plan_groups(struct nir_gpu_av_pass *pass, const struct nir_gpu_av_check *checks,
                            struct util_dynarray *groups);

#endif
