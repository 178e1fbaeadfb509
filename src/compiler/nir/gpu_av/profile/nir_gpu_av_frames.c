/* SPDX-License-Identifier: MIT */

/* MESA_GPU_AV_FRAMES: keeps a second copy of the shader, which is not timed.
 *
 *    if (results->untimed) { the copy } else { the timed shader }
 *
 * A branch around each reading of the clock would cost as much as a short line.
 * A second shader would need command buffers to be recorded again.
 */

#include "nir_control_flow.h"
#include "nir_gpu_av_lines.h"

void
nir_gpu_av_add_untimed_copy(nir_function_impl *impl, nir_function_impl *copy)
{
   nir_gpu_av_drop_counts(copy);

   nir_cf_list timed, untimed;
   nir_cf_list_extract(&timed, &impl->body);
   nir_cf_list_extract(&untimed, &copy->body);
   exec_list_append(&impl->locals, &copy->locals);

   nir_builder builder = nir_builder_at(nir_before_impl(impl)), *b = &builder;
   nir_def *results =
      nir_gpu_av_load_field(b, nir_load_gpu_av_record(b), struct gpu_av_record, results);
   nir_if *nif =
      nir_push_if(b, nir_i2b(b, nir_gpu_av_load_field(b, results, struct gpu_av_results, untimed)));
   nif->control = nir_selection_control_dont_flatten;
   nir_pop_if(b, nif);

   nir_cf_reinsert(&untimed, nir_after_cf_list(&nif->then_list));
   nir_cf_reinsert(&timed, nir_after_cf_list(&nif->else_list));
   nir_index_ssa_defs(impl);
}
