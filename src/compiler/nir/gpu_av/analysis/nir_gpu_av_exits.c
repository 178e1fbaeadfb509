/* SPDX-License-Identifier: MIT */

/* Finds where an invocation must hand in its faults and its time. */

#include "nir_gpu_av_analysis.h"

static bool
as_exit(nir_instr *instr, struct nir_gpu_av_exit *exit)
{
   *exit = (struct nir_gpu_av_exit){ .instr = instr };

   if (instr->type == nir_instr_type_jump) {
      const nir_jump_type type = nir_instr_as_jump(instr)->type;
      return type == nir_jump_halt || type == nir_jump_return;
   }
   if (instr->type != nir_instr_type_intrinsic)
      return false;

   nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
   switch (intr->intrinsic) {
   case nir_intrinsic_demote_if:
   case nir_intrinsic_terminate_if:
      exit->condition = intr->src[0].ssa;
      return true;

   /* This ends the shader if the hit ends the ray. */
   case nir_intrinsic_report_ray_intersection:
      exit->resumes = true;
      return true;

   case nir_intrinsic_demote:
   case nir_intrinsic_terminate:
   case nir_intrinsic_ignore_ray_intersection:
   case nir_intrinsic_terminate_ray:
   case nir_intrinsic_launch_mesh_workgroups:
   case nir_intrinsic_launch_mesh_workgroups_with_payload_deref:
      return true;

   default:
      return false;
   }
}

bool
nir_gpu_av_is_exit(nir_instr *instr)
{
   struct nir_gpu_av_exit exit;
   return as_exit(instr, &exit);
}

void
nir_gpu_av_find_exits(nir_function_impl *impl, struct util_dynarray *exits)
{
   bool left = false;

   nir_foreach_block(block, impl) {
      left = false;
      nir_foreach_instr(instr, block) {
         struct nir_gpu_av_exit exit;
         if (left || !as_exit(instr, &exit))
            continue;

         util_dynarray_append(exits, exit);
         left = !exit.condition && !exit.resumes;
      }
   }

   if (!left) {
      nir_builder b = nir_builder_at(nir_after_impl(impl));
      const struct nir_gpu_av_exit end = { .instr = &nir_nop(&b)->instr };
      util_dynarray_append(exits, end);
   }
}

void
nir_gpu_av_remove_exits(const struct util_dynarray *exits)
{
   nir_instr *last = util_dynarray_top_ptr(exits, struct nir_gpu_av_exit)->instr;

   if (last->type == nir_instr_type_intrinsic &&
       nir_instr_as_intrinsic(last)->intrinsic == nir_intrinsic_nop)
      nir_instr_remove(last);
}
