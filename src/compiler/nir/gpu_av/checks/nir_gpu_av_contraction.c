/* SPDX-License-Identifier: MIT */

/* contraction.  For each a * b + c that a compiler may fuse:
 *
 *    ulps = the distance from round(round(a * b) + c) to round(a * b + c);
 *    bad = ulps > the invocation's largest at this site;
 *
 * It looks at optimized code, where the multiplications and additions that a driver
 * could join are next to each other, and "precise" and "invariant" have reached them.
 */

#include "nir_gpu_av_floats.h"

/* Functions such as asin() have multiply-adds too, but promise no bits even without fusing. */
static void
mark(struct nir_gpu_av_pass *pass, nir_instr *first)
{
   if (!nir_gpu_av_checks(pass, GPU_AV_CONTRACTION) || !nir_gpu_av_starts_formula(first))
      return;

   bool adds = false;
   for (nir_instr *instr = first; instr; instr = nir_gpu_av_next_in_formula(instr)) {
      switch (nir_instr_as_alu(instr)->op) {
      case nir_op_fadd:
      case nir_op_fsub:
      case nir_op_ffma:
      case nir_op_flrp:
      case nir_op_fdot2:
      case nir_op_fdot3:
      case nir_op_fdot4:
         adds = true;
         break;
      case nir_op_fmul:
      case nir_op_fneg:
         break;
      default:
         return;
      }
   }

   const struct gpu_av_site site = { .facts = { .kind = GPU_AV_SITE_RESULT,
                                                .rule = GPU_AV_RULE_CONTRACTION } };
   if (adds)
      nir_gpu_av_add_site(pass, first, site);
}

/* A number that is exactly high + low. */
struct pair {
   nir_def *high, *low;
};

/* Knuth's two-sum. */
static struct pair
exact_sum(nir_builder *b, nir_def *x, nir_def *y)
{
   nir_def *sum = nir_fadd(b, x, y);
   nir_def *y_part = nir_fsub(b, sum, x);
   nir_def *x_part = nir_fsub(b, sum, y_part);
   return (struct pair){ sum, nir_fadd(b, nir_fsub(b, x, x_part), nir_fsub(b, y, y_part)) };
}

/* Veltkamp's split of a double into halves whose products are exact. */
static struct pair
split(nir_builder *b, nir_def *x)
{
   nir_def *scaled = nir_fmul_imm(b, x, (1 << 27) + 1);
   nir_def *high = nir_fsub(b, scaled, nir_fsub(b, scaled, x));
   return (struct pair){ high, nir_fsub(b, x, high) };
}

/* Dekker's product of doubles. */
static struct pair
exact_product(nir_builder *b, nir_def *x, nir_def *y)
{
   const struct pair p = split(b, x), q = split(b, y);
   nir_def *product = nir_fmul(b, x, y);

   nir_def *error = nir_fsub(b, nir_fmul(b, p.high, q.high), product);
   error = nir_fadd(b, error, nir_fmul(b, p.high, q.low));
   error = nir_fadd(b, error, nir_fmul(b, p.low, q.high));
   return (struct pair){ product, nir_fadd(b, error, nir_fmul(b, p.low, q.low)) };
}

/* An inexact sum gets an odd last bit, so that rounding it again gives what rounding once would. */
static nir_def *
add_rounding_to_odd(nir_builder *b, nir_def *x, nir_def *y)
{
   const struct pair sum = exact_sum(b, x, y);
   nir_def *overshot = nir_ilt_imm(b, nir_ixor(b, sum.high, sum.low), 0);
   nir_def *truncated = nir_isub(b, sum.high, nir_b2iN(b, overshot, x->bit_size));
   return nir_bcsel(b, nir_fneu_imm(b, sum.low, 0), nir_ior_imm(b, truncated, 1), sum.high);
}

/* x * y + z, rounded once. */
static nir_def *
fuse(nir_builder *b, nir_def *x, nir_def *y, nir_def *z)
{
   const nir_shader_compiler_options *options = b->shader->options;
   const unsigned bits = x->bit_size;
   if (!(bits == 16   ? options->lower_ffma16
         : bits == 32 ? options->lower_ffma32
                      : options->lower_ffma64))
      return nir_ffma(b, x, y, z);

   /* Twice as many bits hold the product exactly. */
   if (bits < 64) {
      nir_def *product = nir_fmul(b, nir_f2fN(b, x, 2 * bits), nir_f2fN(b, y, 2 * bits));
      nir_def *sum = add_rounding_to_odd(b, product, nir_f2fN(b, z, 2 * bits));
      return bits == 16 ? nir_f2f16_rtne(b, sum) : nir_f2f32(b, sum);
   }

   /* Boldo and Melquiond's emulation.  It fails where the product's error underflows. */
   const struct pair product = exact_product(b, x, y), sum = exact_sum(b, z, product.high);
   nir_def *fused = nir_fadd(b, sum.high, add_rounding_to_odd(b, sum.low, product.low));
   return nir_bcsel(b, nir_flt_imm(b, nir_fabs(b, product.high), 0x1p-900), sum.high, fused);
}

/* How many floats apart two are, up to UINT32_MAX, or 0 unless both are finite. */
static nir_def *
distance(nir_builder *b, nir_def *x, nir_def *y)
{
   const uint64_t magnitude = u_intN_max(x->bit_size);
   nir_def *p = nir_iand_imm(b, x, magnitude), *q = nir_iand_imm(b, y, magnitude);

   nir_def *ulps = nir_bcsel(b, nir_ilt_imm(b, nir_ixor(b, x, y), 0), nir_iadd(b, p, q),
                             nir_iabs(b, nir_isub(b, p, q)));
   if (x->bit_size == 64)
      ulps = nir_umin_imm(b, ulps, UINT32_MAX);

   nir_def *finite = nir_iand(b, nir_gpu_av_is_finite(b, x), nir_gpu_av_is_finite(b, y));
   return nir_bcsel(b, finite, nir_u2u32(b, ulps), nir_imm_int(b, 0));
}

/* The product is an fmul, or the ffma that is also the sum. */
struct multiply_add {
   nir_scalar product, addend;
   bool negate_product, negate_addend;
};

/* Whether one of a sum's two terms is a product that may be fused. */
static bool
as_multiply_add(nir_scalar sum, unsigned term, struct multiply_add *found)
{
   const nir_op op = nir_scalar_alu_op(sum);
   if (op == nir_op_ffma) {
      *found = (struct multiply_add){ sum, nir_scalar_chase_alu_src(sum, 2) };
      return term == 0;
   }
   if (op != nir_op_fadd && op != nir_op_fsub)
      return false;

   *found = (struct multiply_add){
      .product = nir_scalar_chase_movs(nir_scalar_chase_alu_src(sum, term)),
      .addend = nir_scalar_chase_alu_src(sum, !term),
      .negate_product = op == nir_op_fsub && term == 1,
      .negate_addend = op == nir_op_fsub && term == 0,
   };

   while (nir_scalar_is_alu(found->product) && nir_scalar_alu_op(found->product) == nir_op_fneg) {
      found->product = nir_scalar_chase_movs(nir_scalar_chase_alu_src(found->product, 0));
      found->negate_product = !found->negate_product;
   }

   return nir_scalar_is_alu(found->product) && nir_scalar_alu_op(found->product) == nir_op_fmul &&
          !nir_alu_instr_no_contract(nir_def_as_alu(found->product.def));
}

static nir_def *
read_term(nir_builder *b, const struct nir_gpu_av_floats *floats, nir_scalar value, bool negate)
{
   nir_def *def = nir_gpu_av_read_float(b, floats, value);
   return negate ? nir_fneg(b, def) : def;
}

static void
mark_use(const struct nir_gpu_av_floats *floats, int row, nir_variable *largest,
         const struct multiply_add *op, const struct nir_gpu_av_consumer *use)
{
   nir_builder builder = nir_builder_at(use->cursor), *b = &builder;
   b->fp_math_ctrl = nir_fp_no_fast_math;

   nir_def *x = read_term(b, floats, nir_scalar_chase_alu_src(op->product, 0), op->negate_product);
   nir_def *y = read_term(b, floats, nir_scalar_chase_alu_src(op->product, 1), false);
   nir_def *z = read_term(b, floats, op->addend, op->negate_addend);
   nir_def *fused = fuse(b, x, y, z), *unfused = nir_fadd(b, nir_fmul(b, x, y), z);

   nir_def *ulps = distance(b, unfused, fused), *before = nir_load_var(b, largest);
   nir_def *bad = nir_gpu_av_if_used(b, use, nir_ult(b, before, ulps));
   nir_store_var(b, largest, nir_bcsel(b, bad, ulps, before), 1);

   const struct nir_gpu_av_fault fault = {
      .bad = bad,
      .detail = nir_imm_int(b, fused->bit_size),
      .values = { ulps, nir_gpu_av_float_word(b, unfused), nir_gpu_av_float_word(b, fused) },
   };
   nir_gpu_av_mark_result(b, row, &fault);
}

static void
mark_sum(struct nir_gpu_av_pass *pass, struct nir_gpu_av_floats *floats, int row,
         nir_variable **largest, nir_scalar sum)
{
   for (unsigned term = 0; term < 2; term++) {
      struct multiply_add op;
      if (!as_multiply_add(sum, term, &op))
         continue;

      if (!*largest) {
         pass->needs_peaks = true;
         *largest = nir_local_variable_create(pass->b.impl, glsl_uint_type(), "gpu_av_ulps");
         nir_store_var(&pass->entry, *largest, nir_imm_int(&pass->entry, 0), 1);
      }

      struct nir_gpu_av_consumer found[NIR_GPU_AV_MAX_CONSUMERS];
      const unsigned count = nir_gpu_av_find_uses(floats->uses, sum, found);
      for (unsigned i = 0; i < count; i++)
         mark_use(floats, row, *largest, &op, &found[i]);
   }
}

static void
expand(struct nir_gpu_av_pass *pass, const struct util_dynarray *instrs)
{
   if (!nir_gpu_av_checks(pass, GPU_AV_CONTRACTION))
      return;

   struct nir_gpu_av_floats *floats = nir_gpu_av_floats(pass);
   nir_variable **largest =
      rzalloc_array(floats, nir_variable *, gpu_av_site_table_rows(pass->options->table));

   util_dynarray_foreach(&floats->instrs, nir_alu_instr *, item) {
      nir_alu_instr *alu = *item;
      const int row = nir_gpu_av_float_row(floats, &alu->instr, GPU_AV_RULE_CONTRACTION);
      if (row < 0 || nir_alu_instr_no_contract(alu))
         continue;

      for (unsigned i = 0; i < alu->def.num_components; i++)
         mark_sum(pass, floats, row, &largest[row], nir_get_scalar(&alu->def, i));
   }
}

const struct nir_gpu_av_family nir_gpu_av_contraction = {
   .mark = mark,
   .expand = expand,
   .test = nir_gpu_av_test_result,
   .site_kind = GPU_AV_SITE_RESULT,
};
