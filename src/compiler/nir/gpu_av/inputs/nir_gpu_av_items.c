/* SPDX-License-Identifier: MIT */

/* Reads, judges and copies one item of an input. */

#include "nir_gpu_av_inputs.h"

nir_def *
nir_gpu_av_read_input(const struct nir_gpu_av_item *item, nir_def *valid, nir_def *address,
                      unsigned words)
{
   return nir_load_global(item->b, words, 32, nir_bcsel(item->b, valid, address, item->input),
                          .align_mul = sizeof(uint32_t));
}

nir_def *
nir_gpu_av_buffer_holds(const struct nir_gpu_av_item *item, nir_def *address, nir_def *size)
{
   nir_builder *b = item->b;
   nir_def *low = nir_unpack_64_2x32_split_x(b, address);
   return nir_ige(b, nir_gpu_av_read_room(b, item->table, address, low), size);
}

nir_def *
nir_gpu_av_search(nir_builder *b, nir_def *array, nir_def *count, nir_def *key)
{
   nir_variable *span = nir_local_variable_create(b->impl, glsl_uvec2_type(), "span");
   nir_store_var(b, span, nir_vec2(b, nir_imm_int(b, 0), count), 3);

   nir_push_loop(b);
   {
      nir_def *first = nir_channel(b, nir_load_var(b, span), 0);
      nir_def *left = nir_channel(b, nir_load_var(b, span), 1);
      nir_break_if(b, nir_ult_imm(b, left, 2));

      nir_def *half = nir_ushr_imm(b, left, 1), *middle = nir_iadd(b, first, half);
      nir_def *value =
         nir_load_global(b, 1, 64, nir_gpu_av_element(b, array, middle, sizeof(uint64_t)));
      first = nir_bcsel(b, nir_uge(b, key, value), middle, first);
      nir_store_var(b, span, nir_vec2(b, first, nir_isub(b, left, half)), 3);
   }
   nir_pop_loop(b, NULL);
   return nir_channel(b, nir_load_var(b, span), 0);
}

nir_def *
nir_gpu_av_judge_item_by(struct nir_gpu_av_item *item, nir_def *rule, nir_def *first,
                         nir_def *second)
{
   nir_builder *b = item->b;
   nir_def *values[GPU_AV_FAULT_VALUES] = { first, second };
   if (first && first->bit_size == 64) {
      values[0] = nir_unpack_64_2x32_split_x(b, first);
      values[1] = nir_unpack_64_2x32_split_y(b, first);
      values[2] = second;
   }

   nir_def *is_first = nir_ieq_imm(b, item->broken.rule, GPU_AV_RULE_NONE);
   item->broken.rule = nir_bcsel(b, is_first, rule, item->broken.rule);
   for (unsigned i = 0; i < GPU_AV_FAULT_VALUES; i++) {
      if (values[i])
         item->broken.values[i] = nir_bcsel(b, is_first, values[i], item->broken.values[i]);
   }
   return nir_ine_imm(b, rule, GPU_AV_RULE_NONE);
}

nir_def *
nir_gpu_av_judge_item(struct nir_gpu_av_item *item, nir_def *broken, enum gpu_av_rule rule,
                      nir_def *first, nir_def *second)
{
   nir_gpu_av_judge_item_by(item, nir_gpu_av_rule_if(item->b, broken, rule, NULL), first, second);
   return broken;
}

void
nir_gpu_av_forbid(struct nir_gpu_av_item *item, nir_def *broken, enum gpu_av_rule rule,
                  nir_def *first, nir_def *second)
{
   item->is_harmful =
      nir_ior(item->b, item->is_harmful, nir_gpu_av_judge_item(item, broken, rule, first, second));
}

void
nir_gpu_av_copy_item(const struct nir_gpu_av_item *item, nir_def *const *good,
                     nir_def *const *inert, unsigned count)
{
   nir_builder *b = item->b;
   unsigned size = 0;
   for (unsigned i = 0; i < count; i++)
      size += good[i]->num_components * sizeof(uint32_t);

   nir_push_if(b, item->is_copied);
   {
      nir_def *place = nir_gpu_av_element(b, nir_gpu_av_input_field(item, copy), item->index, size);
      for (unsigned i = 0; i < count; i++) {
         nir_store_global(b, nir_bcsel(b, item->is_harmful, inert[i], good[i]), place,
                          .align_mul = sizeof(uint32_t));
         place = nir_iadd_imm(b, place, good[i]->num_components * sizeof(uint32_t));
      }
   }
   nir_pop_if(b, NULL);
}
