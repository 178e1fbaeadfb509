/* SPDX-License-Identifier: MIT */

/* The shader of indirect-args.  It knows no command: a struct gpu_av_indirect
 * says where the arguments are and what bounds them.
 *
 *    if (id == 0)
 *       report the first bound that the count breaks
 *    for (draw = id; draw < min(count, draws); draw += invocations) {
 *       report the first bound that source[draw] breaks
 *       copy[draw] = broken and not legal ? 0 : source[draw]
 *    }
 *
 * Each word of the copy is stored once, and depends only on the source.  So
 * executions that overlap, as simultaneous use allows, store the same: to change
 * the source the application must itself wait for those that read it.
 */

#include "nir_gpu_av_private.h"

#define FIELD(field) nir_gpu_av_load_field(b, job, struct gpu_av_indirect, field)

/* The application's memory may end right after it, so this load must not be speculated. */
static nir_def *
load_word(nir_builder *b, nir_def *address, nir_def *index)
{
   return nir_load_global(b, 1, 32, nir_gpu_av_element(b, address, index, sizeof(uint32_t)),
                          .align_mul = sizeof(uint32_t));
}

static nir_def *
nth(nir_builder *b, nir_def *address, nir_def *index, nir_def *stride)
{
   return nir_iadd(b, address, nir_umul_2x32_64(b, index, stride));
}

/* Saturates at what a record can hold. */
static nir_def *
product(nir_builder *b, nir_def *x, nir_def *y, nir_def *z)
{
   nir_def *area = nir_umul_2x32_64(b, x, y);
   nir_def *low = nir_umul_2x32_64(b, nir_unpack_64_2x32_split_x(b, area), z);
   nir_def *high = nir_iadd(b, nir_umul_2x32_64(b, nir_unpack_64_2x32_split_y(b, area), z),
                            nir_ushr_imm(b, low, 32));
   nir_def *exact = nir_pack_64_2x32_split(b, nir_u2u32(b, low), nir_u2u32(b, high));
   return nir_bcsel(b, nir_ugt_imm(b, high, INT32_MAX), nir_imm_int64(b, INT64_MAX), exact);
}

/* Reports the first of the 64-bit values from first to last that is past its
 * bound.  Returns whether that is an error.
 */
static nir_def *
check(struct nir_gpu_av_pass *pass, nir_def *job, nir_def *const *values,
      enum gpu_av_indirect_value first, enum gpu_av_indirect_value last)
{
   nir_builder *b = &pass->b;
   nir_def *broken = nir_imm_zero(b, 3, 32), *value = nir_imm_int64(b, 0);

   for (int i = last; i >= (int)first; i--) {
      nir_def *bound = nir_gpu_av_load(
         b, job, offsetof(struct gpu_av_indirect, bounds) + i * sizeof(struct gpu_av_bound), 3, 32);
      nir_def *limit = nir_u2u64(b, nir_channel(b, bound, 0));
      nir_def *bad =
         nir_iand(b, nir_ine_imm(b, nir_channel(b, bound, 1), 0), nir_ult(b, limit, values[i]));
      broken = nir_bcsel(b, bad, bound, broken);
      value = nir_bcsel(b, bad, values[i], value);
   }

   nir_def *rule = nir_channel(b, broken, 1), *row = nir_channel(b, broken, 2);
   nir_def *bad = nir_ine_imm(b, rule, GPU_AV_RULE_NONE);

   nir_push_if(b, bad);
   {
      const struct nir_gpu_av_report report = {
         .record = pass->record,
         .identity = nir_gpu_av_identity(pass),
         .mask = nir_imm_int(b, 1),
         .count = 1,
         .words = { { row, rule, nir_unpack_64_2x32_split_x(b, value), nir_channel(b, broken, 0),
                      nir_unpack_64_2x32_split_y(b, value) } },
      };
      nir_gpu_av_build_report(b, &report);
   }
   nir_pop_if(b, NULL);
   return nir_iand(b, bad, nir_ieq_imm(b, row, GPU_AV_INDIRECT_ERROR));
}

static nir_def *
check_draw(struct nir_gpu_av_pass *pass, nir_def *job, nir_def *source)
{
   nir_builder *b = &pass->b;
   nir_def *x = load_word(b, source, FIELD(x_word));
   nir_def *y = load_word(b, source, nir_iadd_imm(b, FIELD(x_word), 1));
   nir_def *z = load_word(b, source, nir_iadd_imm(b, FIELD(x_word), 2));

   nir_def *const values[GPU_AV_INDIRECT_VALUES] = {
      [GPU_AV_INDIRECT_SET_INDEX] = nir_u2u64(b, load_word(b, source, FIELD(set_word))),
      [GPU_AV_INDIRECT_X] = nir_u2u64(b, x),
      [GPU_AV_INDIRECT_Y] = nir_u2u64(b, y),
      [GPU_AV_INDIRECT_Z] = nir_u2u64(b, z),
      [GPU_AV_INDIRECT_PRODUCT] = product(b, x, y, z),
      [GPU_AV_INDIRECT_FIRST_INSTANCE] = nir_u2u64(b, load_word(b, source, FIELD(last_word))),
      [GPU_AV_INDIRECT_INDEX_END] = nir_iadd(b, nir_u2u64(b, x), nir_u2u64(b, z)),
   };
   return check(pass, job, values, GPU_AV_INDIRECT_SET_INDEX, GPU_AV_INDIRECT_INDEX_END);
}

static void
copy_draw(nir_builder *b, nir_def *job, nir_def *source, nir_def *draw, nir_def *bad)
{
   nir_def *stride = FIELD(copy_stride), *copy = nth(b, FIELD(copy), draw, stride);
   nir_def *words =
      nir_gpu_av_zero_if(b, nir_ieq_imm(b, stride, 0), nir_iadd_imm(b, FIELD(last_word), 1));
   nir_variable *next = nir_local_variable_create(b->impl, glsl_uint_type(), "word");
   nir_store_var(b, next, nir_imm_int(b, 0), 1);

   nir_push_loop(b);
   {
      nir_def *word = nir_load_var(b, next);
      nir_break_if(b, nir_uge(b, word, words));

      nir_def *is_judged =
         nir_ior(b, nir_uge(b, word, FIELD(first_word)), nir_ieq(b, word, FIELD(set_word)));
      nir_store_global(
         b, nir_gpu_av_zero_if(b, nir_iand(b, bad, is_judged), load_word(b, source, word)),
         nir_gpu_av_element(b, copy, word, sizeof(uint32_t)), .align_mul = sizeof(uint32_t));
      nir_store_var(b, next, nir_iadd_imm(b, word, 1), 1);
   }
   nir_pop_loop(b, NULL);
}

nir_shader *
nir_gpu_av_build_indirect(struct gpu_av_site_table *table)
{
   const struct nir_gpu_av_options options = { .table = table };
   struct nir_gpu_av_pass pass;
   nir_builder *b = &pass.b;

   nir_def *job =
      nir_gpu_av_begin_own_shader(&pass, &options, "indirect", GPU_AV_INDIRECT_WORKGROUP);
   nir_def *zero = nir_imm_int(b, 0);
   nir_def *id = nir_channel(b, nir_load_global_invocation_id(b, 32), 0);
   nir_def *count = load_word(b, FIELD(count), zero);
   pass.record = FIELD(record);

   nir_push_if(b, nir_ieq_imm(b, id, 0));
   {
      nir_def *const values[GPU_AV_INDIRECT_VALUES] = {
         [GPU_AV_INDIRECT_COUNT] = nir_u2u64(b, count),
         [GPU_AV_INDIRECT_COUNT_IN_BUFFER] = nir_u2u64(b, count),
      };
      pass.invocation = nir_imm_zero(b, 3, 32);
      check(&pass, job, values, GPU_AV_INDIRECT_COUNT, GPU_AV_INDIRECT_COUNT_IN_BUFFER);
   }
   nir_pop_if(b, NULL);

   nir_def *draws = nir_umin(b, count, FIELD(draws));
   nir_variable *next = nir_local_variable_create(b->impl, glsl_uint_type(), "draw");
   nir_store_var(b, next, id, 1);

   nir_push_loop(b);
   {
      nir_def *draw = nir_load_var(b, next);
      nir_break_if(b, nir_uge(b, draw, draws));

      nir_def *source = nth(b, FIELD(source), draw, FIELD(stride));
      pass.invocation = nir_vec3(b, draw, FIELD(form), zero);
      copy_draw(b, job, source, draw, check_draw(&pass, job, source));
      nir_store_var(b, next, nir_uadd_sat(b, draw, FIELD(invocations)), 1);
   }
   nir_pop_loop(b, NULL);

   return b->shader;
}
