/* SPDX-License-Identifier: MIT */

/* debugPrintfEXT: appends an entry to the log that gpu_av_layout.h describes.
 *
 * A print is written at once, so that it survives a crash later in the shader.
 */

#include "util/u_printf.h"
#include "nir_gpu_av_checks.h"

#define STAMP_WORDS (sizeof(struct gpu_av_stamp) / sizeof(uint32_t))

/* Gathers the arguments' shapes and words.  Returns how many words, or -1 if too many. */
static int
load_arguments(nir_builder *b, nir_deref_instr *packed, struct gpu_av_printf_arg *args,
               nir_def **words)
{
   unsigned count = 0;

   for (unsigned i = 0; i < glsl_get_length(packed->type); i++) {
      nir_deref_instr *field = nir_build_deref_struct(b, packed, i);
      nir_def *value = nir_load_deref(b, field);
      const struct gpu_av_printf_arg arg = { value->bit_size, value->num_components,
                                             glsl_type_is_float_16_32_64(field->type) };
      if (count + gpu_av_printf_arg_words(arg) > GPU_AV_PRINT_MAX_ARG_WORDS)
         return -1;

      args[i] = arg;
      for (unsigned c = 0; c < value->num_components; c++) {
         nir_def *component = nir_channel(b, value, c);
         words[count++] = value->bit_size == 1 ? nir_b2i32(b, component) : nir_u2u32(b, component);
         if (value->bit_size == 64)
            words[count++] = nir_unpack_64_2x32_split_y(b, component);
      }
   }
   return (int)count;
}

/* How much of the log may be in use for a site to print again. */
static nir_def *
allowance(nir_builder *b, nir_def *capacity, nir_def *earlier_prints)
{
   nir_def *eighth = nir_ushr_imm(b, capacity, 3);
   nir_def *allowed = capacity;
   for (unsigned i = 0; i < ARRAY_SIZE(gpu_av_print_steps); i++) {
      nir_def *is_withheld = nir_uge_imm(b, earlier_prints, gpu_av_print_steps[i]);
      allowed = nir_isub(b, allowed, nir_imul(b, eighth, nir_b2i32(b, is_withheld)));
   }
   return allowed;
}

static void
append(struct nir_gpu_av_pass *pass, uint32_t row, nir_def **words, unsigned count)
{
   nir_builder *b = &pass->b;
   const unsigned length = ALIGN_POT(count, 2);

   nir_def *results = nir_gpu_av_load_field(b, pass->record, struct gpu_av_record, results);
   nir_def *capacity = nir_gpu_av_load_field(b, results, struct gpu_av_results, print_capacity);
   nir_def *used = nir_gpu_av_load_field(b, results, struct gpu_av_results, print_counts);
   nir_def *counter = nir_gpu_av_element(
      b, nir_iadd_imm(b, used, offsetof(struct gpu_av_print_counts, sites)),
      nir_iand_imm(b, nir_gpu_av_load_field(b, results, struct gpu_av_results, print_counter_mask),
                   (uint32_t)pass->options->table->key + row),
      sizeof(uint32_t));
   nir_def *earlier_prints = nir_gpu_av_atomic_add(b, counter, nir_imm_int(b, 1));

   nir_def *used_so_far =
      nir_load_global(b, 1, 32, used, .access = ACCESS_COHERENT | ACCESS_VOLATILE);

   nir_push_if(b, nir_ult(b, used_so_far, allowance(b, capacity, earlier_prints)));
   {
      nir_def *start = nir_gpu_av_atomic_add(b, used, nir_imm_int(b, (int)length));

      nir_push_if(b, nir_uge(b, capacity, nir_iadd_imm(b, start, length)));
      {
         nir_def *entry = nir_gpu_av_element(
            b, nir_gpu_av_load_field(b, results, struct gpu_av_results, print_words), start,
            sizeof(uint32_t));
         words[0] = nir_imm_int(b, (int)(GPU_AV_PRINT_MAGIC + count));
         nir_gpu_av_store_words(b, nir_iadd_imm(b, entry, 2 * sizeof(uint32_t)), words + 2,
                                count - 2);
         nir_gpu_av_store_words(b, entry, words, 2);
      }
      nir_pop_if(b, NULL);
   }
   nir_pop_if(b, NULL);
}

static void
leave_to_driver(nir_builder *b, uint32_t row, nir_def **words, unsigned count)
{
   for (unsigned i = 0; i < count; i++)
      nir_gpu_av_print_word(b, words[i], .base = (int)i);
   nir_gpu_av_print(b, .base = (int)row, .range = count);
}

static void
mark(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   if (instr->type != nir_instr_type_intrinsic || !(pass->options->user->flags & GPU_AV_PRINTF))
      return;

   nir_builder *b = &pass->b;
   nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
   if (intr->intrinsic != nir_intrinsic_printf)
      return;

   struct gpu_av_printf_arg args[GPU_AV_PRINT_MAX_ARG_WORDS];
   nir_def *words[1 + STAMP_WORDS + GPU_AV_PRINT_MAX_ARG_WORDS];
   nir_deref_instr *packed = nir_src_as_deref(intr->src[0]);
   const int arg_words = packed ? load_arguments(b, packed, args, words + 1 + STAMP_WORDS) : 0;

   const struct gpu_av_site site = {
      .facts = { .kind = GPU_AV_SITE_PRINT, .spirv_offset = nir_gpu_av_spirv_offset(instr) },
      .text = b->shader->printf_info[nir_intrinsic_fmt_idx(intr) - 1].strings,
      .args = args,
      .arg_count = packed ? glsl_get_length(packed->type) : 0,
   };
   const int row = arg_words < 0 ? -1 : gpu_av_site_table_add(pass->options->table, &site);

   if (row < 0) {
      pass->stats->unchecked++;
   } else if (pass->options->driver->native) {
      leave_to_driver(b, row, words + 1 + STAMP_WORDS, arg_words);
   } else {
      nir_push_if(b, nir_gpu_av_is_real(b));
      {
         /* What follows inherits the offset, and so is timed as the print's line. */
         nir_def *number = nir_imm_int(b, row);
         if (instr->has_debug_info)
            nir_instr_get_debug_info(nir_def_instr(number))->spirv_offset = site.facts.spirv_offset;

         nir_gpu_av_stamp(b, nir_gpu_av_identity(pass), number, nir_gpu_av_command(b, pass->record),
                          words + 1);
         append(pass, row, words, 1 + STAMP_WORDS + arg_words);
      }
      nir_pop_if(b, NULL);
   }

   nir_def_replace(&intr->def, nir_imm_int(b, 0));
}

const struct nir_gpu_av_family nir_gpu_av_prints = { .mark = mark };
