/* SPDX-License-Identifier: MIT */

/* The input is what a cache or a shader binary holds: a shader, then its site table.  Whatever is
 * accepted must be fit to report with.
 */

#include "decoding.h"

#define MAX_ROWS_USED 16

static void
add_seeds(void)
{
   static const struct gpu_av_specialization constants[] = { { 7, 4, 1 }, { 2, 8, UINT64_MAX } };
   uint32_t words[32] = { SpvMagicNumber, 0x10000, 0, 2 };
   uint32_t *w = emit_with_string(words + 5, SpvOpString, (uint32_t[]){ 1 }, 1, "a.frag");
   w = emit_with_string(w, SpvOpSource, (uint32_t[]){ SpvSourceLanguageGLSL, 460, 1 }, 3, "a;\n");

   struct gpu_av_shader_id id = make_id(0, MESA_SHADER_FRAGMENT);
   id.specialization = constants;
   id.specialization_count = ARRAY_SIZE(constants);

   start(NULL);
   struct gpu_av_shader *shader = gpu_av_shader_get(fixture.session, &id, words, (w - words) * 4);
   make_table(shader);

   struct blob blob;
   blob_init(&blob);
   gpu_av_shader_serialize(shader, &blob);
   gpu_av_site_table_serialize(table, &blob);
   end();
   add_blob_seed(&blob);
}

static void
use_table(void)
{
   open_result_buffer(MAX_ROWS_USED, false);
   for (uint32_t row = 0; row < MIN2(gpu_av_site_table_rows(table), MAX_ROWS_USED); row++) {
      const struct gpu_av_site *site = gpu_av_site_table_get(table, row);
      plant(main_slot(row), (struct gpu_av_fault){ stamp(row), site->facts.binding, { 8, 2 } }, 1);

      if (site->facts.kind == GPU_AV_SITE_PRINT) {
         const char *problem;
         uint32_t *words = calloc(MAX2(gpu_av_site_arg_words(site), 1), sizeof(*words));
         CHECK(gpu_av_printf_format(fixture.memory, site->text, site->args, site->arg_count, words,
                                    &problem));
         free(words);
      }
   }
   decode(GPU_AV_DECODE_FINISHED);
   close_result_buffer();
}

static void
fuzz(struct blob_reader *input)
{
   start(NULL);
   struct gpu_av_shader *shader = gpu_av_shader_deserialize(fixture.session, input);
   table = shader ? gpu_av_site_table_deserialize(shader, input) : NULL;

   if (table) {
      struct blob blob;
      blob_init(&blob);
      gpu_av_shader_serialize(shader, &blob);
      gpu_av_site_table_serialize(table, &blob);

      struct blob_reader again;
      blob_reader_init(&again, blob.data, blob.size);
      CHECK(gpu_av_shader_deserialize(fixture.session, &again) == shader);
      struct gpu_av_site_table *copy = gpu_av_site_table_deserialize(shader, &again);
      CHECK(copy && !remaining(&again));
      CHECK_EQ(gpu_av_site_table_rows(copy), gpu_av_site_table_rows(table));
      ralloc_free(copy);
      blob_finish(&blob);

      use_table();
      ralloc_free(table);
   }
   end();
}
