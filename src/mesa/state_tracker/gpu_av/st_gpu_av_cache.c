/* SPDX-License-Identifier: MIT */

/* What outlasts a stage's compilation: in the session, the disk cache and program binaries. */

#include "gpu_av/output/gpu_av_session.h"
#include "util/blob.h"
#include "st_gpu_av_private.h"

static const char *const skip_reasons[] = {
   [GL_GPU_AV_NO_SLOT] = "its storage blocks and counters take every slot of the driver's",
   [GL_GPU_AV_NO_CONSTANTS] = "its uniforms take all of the driver's constant memory",
};

void
st_gpu_av_publish(struct gl_gpu_av_program *av, const char *label)
{
   struct gpu_av_site_table *table = av->options.table;

   if (av->skipped)
      gpu_av_shader_skipped(table->shader, skip_reasons[av->skipped]);
   else
      gpu_av_shader_instrumented(table->shader, gpu_av_site_table_checks(table));

   av->name = ralloc_strdup(av, label);
   av->options.table = gpu_av_shader_add_table(table);
   if (av->options.table != table)
      ralloc_free(table);
}

void
st_gpu_av_serialize(struct blob *blob, const struct gl_program *program)
{
   const struct gl_gpu_av_program *av = program->gpu_av;
   blob_write_uint8(blob, av != NULL);
   if (!av)
      return;

   blob_write_uint8(blob, av->skipped);
   blob_write_uint8(blob, av->trusts_robustness);
   blob_write_uint8(blob, av->reads_sizes);
   blob_write_uint8(blob, av->could_test_early);
   blob_write_bytes(blob, av->block_ends, sizeof(av->block_ends));
   blob_write_bytes(blob, &av->stats, sizeof(av->stats));
   gpu_av_shader_serialize(av->options.table->shader, blob);
   gpu_av_site_table_serialize(av->options.table, blob);
}

/* Repeats what compiling the stage told the user.  There is no NIR to dump. */
static void
account(const struct gl_gpu_av_context *context, const struct gl_gpu_av_program *av)
{
   struct gpu_av_options user = *context->options;
   user.flags &= ~GPU_AV_DUMP;

   const struct nir_gpu_av_options options = { .user = &user, .table = av->options.table };
   nir_gpu_av_log_stats(NULL, &options, &av->stats, context->session);
}

void
st_gpu_av_deserialize(struct gl_context *ctx, struct blob_reader *blob,
                      const struct gl_shader_program *shader_program, struct gl_program *program)
{
   if (!blob_read_uint8(blob))
      return;

   struct gl_gpu_av_program stored = { .skipped = blob_read_uint8(blob) };
   stored.trusts_robustness = blob_read_uint8(blob);
   stored.reads_sizes = blob_read_uint8(blob);
   stored.could_test_early = blob_read_uint8(blob);
   blob_copy_bytes(blob, stored.block_ends, sizeof(stored.block_ends));
   blob_copy_bytes(blob, &stored.stats, sizeof(stored.stats));

   struct gpu_av_shader *shader = gpu_av_shader_deserialize(ctx->Const.GpuAv->session, blob);
   stored.options.table = shader ? gpu_av_site_table_deserialize(shader, blob) : NULL;
   stored.shader = shader;
   program->gpu_av = stored.options.table ? gl_gpu_av_create_program(program, shader) : NULL;
   gpu_av_shader_unref(shader);
   if (!program->gpu_av) {
      ralloc_free(stored.options.table);
      gpu_av_report_notice(ctx->Const.GpuAv->session,
                           "out of memory: a cached shader's faults and time are not reported");
      return;
   }

   *program->gpu_av = stored;
   gpu_av_shader_set_name(shader, shader_program->Label);
   account(ctx->Const.GpuAv, program->gpu_av);
   st_gpu_av_publish(program->gpu_av, shader_program->Label);
}
