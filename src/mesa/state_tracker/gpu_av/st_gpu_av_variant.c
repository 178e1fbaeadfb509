/* SPDX-License-Identifier: MIT */

/* What an instrumented program's variants need. */

#include "compiler/nir/nir.h"
#include "gpu_av/output/gpu_av_session.h"
#include "main/framebuffer.h"
#include "st_gpu_av_private.h"

bool
st_gpu_av_needs_late_tests(const struct gl_context *ctx, const struct gl_program *program)
{
   /* Drivers do these by discarding, or by changing the coverage after the shader. */
   return program->gpu_av->could_test_early &&
          (ctx->Color.AlphaEnabled || ctx->Multisample.SampleAlphaToCoverage ||
           ctx->Polygon.StippleFlag || ctx->Line.StippleFlag || ctx->Polygon.SmoothFlag ||
           ctx->Line.SmoothFlag || ctx->Point.SmoothFlag);
}

void
st_gpu_av_finish_variant(struct gl_context *ctx, const struct gl_program *program, nir_shader *nir,
                         bool late_tests)
{
   if (program->gpu_av->skipped || st_gpu_av_is_native(ctx))
      return;

   /* Hiding our stores from writes_memory does nothing for a driver that hands the shader on, as
    * zink does.  The tests would be late, and hidden fragments would be checked and timed.
    */
   if (program->gpu_av->could_test_early && !late_tests && !nir->info.fs.uses_discard)
      nir->info.fs.early_fragment_tests = true;

   const unsigned slot = st_gpu_av_slot(ctx, nir->info.stage);
   const struct glsl_struct_field words = { .type = glsl_array_type(glsl_uint_type(), 0, 4),
                                            .name = "words" };
   const glsl_type *type =
      glsl_interface_type(&words, 1, GLSL_INTERFACE_PACKING_STD430, false, "gpu_av");

   nir_variable *var = nir_variable_create(nir, nir_var_mem_ssbo, type, "gpu_av");
   var->interface_type = type;
   var->data.binding = var->data.driver_location = slot;
   nir->info.num_ssbos = slot + 1;
}

void
st_gpu_av_silence(struct gl_context *ctx, const struct gl_program *program, nir_shader *nir)
{
   if (program->gpu_av->skipped)
      return;

   NIR_PASS(_, nir, st_gpu_av_remove_hidden, st_gpu_av_slot(ctx, nir->info.stage));
   NIR_PASS(_, nir, nir_opt_dce);
   NIR_PASS(_, nir, nir_opt_dead_cf);
   NIR_PASS(_, nir, nir_opt_dce);

   if (st_gpu_av_has_sites(program->gpu_av)) {
      char *name = gpu_av_shader_describe(program->gpu_av->options.table->shader, NULL);
      gpu_av_report_notice(ctx->Const.GpuAv->session,
                           "%s: in selection, feedback and glRasterPos its bad accesses are "
                           "blocked, but not reported",
                           name);
      ralloc_free(name);
   }
}
