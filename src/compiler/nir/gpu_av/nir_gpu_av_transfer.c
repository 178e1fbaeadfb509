/* SPDX-License-Identifier: MIT */

/* The shader that stands in for a transfer, a layout transition or an attachment, for
 * memory-race and uninit-memory.  A struct gpu_av_transfer says what the command does.
 *
 *    for (each chunk of the bytes that is this invocation's)   touch it, and report a race
 *    for (each layer that is this invocation's)                update its word
 */

#include "compiler/nir/gpu_av/emit/nir_gpu_av_tags.h"
#include "nir_gpu_av_private.h"

#define FIELD(field) nir_gpu_av_load_field(b, job, struct gpu_av_transfer, field)

#define CHUNK_SIZE 256

/* Opens a loop over the numbers below count that are this invocation's. */
static nir_def *
push_share(nir_builder *b, nir_def *job, nir_def *count)
{
   nir_variable *next = nir_local_variable_create(b->impl, glsl_uint_type(), "next");
   nir_store_var(b, next, nir_channel(b, nir_load_global_invocation_id(b, 32), 0), 1);

   nir_push_loop(b);
   nir_def *number = nir_load_var(b, next);
   nir_break_if(b, nir_uge(b, number, count));
   nir_store_var(b, next, nir_iadd(b, number, FIELD(invocations)), 1);
   return number;
}

static void
touch_chunk(struct nir_gpu_av_pass *pass, struct nir_gpu_av_touch touch,
            enum gpu_av_transfer_row row)
{
   nir_builder *b = &pass->b;
   touch.writes = row == GPU_AV_TRANSFER_WRITE;
   touch.site = gpu_av_tag_site(pass->options->table->key, row);

   const struct nir_gpu_av_touched touched = nir_gpu_av_begin_touch(b);
   nir_gpu_av_touch(b, &touch, &touched);

   nir_def *other = nir_load_var(b, touched.other);
   nir_push_if(b, nir_i2b(b, other));
   {
      struct nir_gpu_av_report report = { .record = pass->record, .count = 1 };
      report.identity = nir_gpu_av_identity(pass);
      report.mask = nir_imm_int(b, 1);

      nir_def **words = report.words[0];
      words[NIR_GPU_AV_WORD_ROW] = words[NIR_GPU_AV_WORD_VALUES + 1] = nir_imm_int(b, row);
      words[NIR_GPU_AV_WORD_DETAIL] = nir_imm_int(b, 0);
      words[NIR_GPU_AV_WORD_VALUES] = touch.offset;
      words[NIR_GPU_AV_WORD_VALUES + 2] = nir_gpu_av_other_access(b, touch.order, other);
      nir_gpu_av_build_report(b, &report);
   }
   nir_pop_if(b, NULL);
}

static void
touch_bytes(struct nir_gpu_av_pass *pass, nir_def *job, bool finds_races)
{
   nir_builder *b = &pass->b;
   const struct nir_gpu_av_command_order order = nir_gpu_av_load_order(b, pass->record);
   struct nir_gpu_av_touch touch = { .order = &order, .finds_races = finds_races };
   touch.cells = FIELD(cells);
   touch.who = nir_imm_int(b, GPU_AV_TAG_NO_VALUE << GPU_AV_TAG_VALUE);

   nir_def *size = FIELD(size);
   nir_def *chunk =
      push_share(b, job, nir_udiv_imm(b, nir_iadd_imm(b, size, CHUNK_SIZE - 1), CHUNK_SIZE));
   {
      nir_def *start = nir_imul_imm(b, chunk, CHUNK_SIZE);
      touch.offset = nir_iadd(b, FIELD(offset), start);
      touch.size = nir_umin_imm(b, nir_isub(b, size, start), CHUNK_SIZE);

      nir_push_if(b, nir_ieq_imm(b, FIELD(row), GPU_AV_TRANSFER_WRITE));
      touch_chunk(pass, touch, GPU_AV_TRANSFER_WRITE);
      nir_push_else(b, NULL);
      touch_chunk(pass, touch, GPU_AV_TRANSFER_READ);
      nir_pop_if(b, NULL);
   }
   nir_pop_loop(b, NULL);
}

static void
update_layers(nir_builder *b, nir_def *job)
{
   nir_def *layer = push_share(b, job, FIELD(layer_count));
   {
      nir_def *address = nir_gpu_av_element(b, FIELD(layers), layer, sizeof(uint32_t));
      nir_def *word = nir_gpu_av_load_shared_word(b, address, 32);
      nir_def *levels = FIELD(levels), *loss = FIELD(loss);

      /* Levels that are undefined already keep their reason. */
      nir_def *lost = nir_ior(b, nir_iand_imm(b, word, BITFIELD_MASK(GPU_AV_LAYER_LEVELS)),
                              nir_ior(b, levels, loss));
      lost = nir_bcsel(b, nir_ieq(b, nir_iand(b, word, levels), levels), word, lost);
      nir_store_global(b,
                       nir_bcsel(b, nir_i2b(b, loss), lost, nir_iand(b, word, nir_inot(b, levels))),
                       address, .align_mul = sizeof(uint32_t), .access = ACCESS_COHERENT);
   }
   nir_pop_loop(b, NULL);
}

nir_shader *
nir_gpu_av_build_transfer(struct gpu_av_site_table *table, bool finds_races)
{
   const struct nir_gpu_av_options options = { .table = table };
   struct nir_gpu_av_pass pass;
   nir_builder *b = &pass.b;

   nir_def *job =
      nir_gpu_av_begin_own_shader(&pass, &options, "transfer", GPU_AV_TRANSFER_WORKGROUP);
   pass.record = FIELD(record);
   pass.invocation = nir_imm_zero(b, 3, 32);

   touch_bytes(&pass, job, finds_races);
   update_layers(b, job);
   return b->shader;
}
