/* SPDX-License-Identifier: MIT */

/* nan.
 *
 *    bad = (the result is not finite && every input is) || (it is a NaN && no input is);
 *
 * An operation of the source may be many instructions, which share its offset.
 * Only what enters and leaves them counts: pow(0, 2) has log2(0) on the way.
 */

#include "nir_gpu_av_floats.h"

#define DIVISION "a division"

/* What a message calls an operation that can make a NaN or an infinity, or NULL for any other. */
static const char *
operation_name(const nir_alu_instr *alu)
{
   switch (alu->op) {
   case nir_op_fadd:
      return "an addition";
   case nir_op_fsub:
      return "a subtraction";
   case nir_op_fmul:
   case nir_op_fmulz:
      return "a multiplication";
   case nir_op_fdiv:
   case nir_op_frcp:
      return DIVISION;
   case nir_op_fmod:
   case nir_op_frem:
      return "mod";
   case nir_op_ffma:
   case nir_op_ffmaz:
      return "fma";
   case nir_op_flrp:
      return "mix";
   case nir_op_fdot2:
   case nir_op_fdot3:
   case nir_op_fdot4:
      return "dot";
   case nir_op_fsqrt:
      return "sqrt";
   case nir_op_frsq:
      return "inversesqrt";
   case nir_op_fexp2:
      return "exp2";
   case nir_op_flog2:
      return "log2";
   case nir_op_fpow:
      return "pow";
   case nir_op_ldexp:
      return "ldexp";
   case nir_op_f2f32:
      return nir_src_bit_size(alu->src[0].src) == 64 ? "a conversion" : NULL;
   case nir_op_f2f16:
   case nir_op_f2f16_rtne:
   case nir_op_i2f16:
   case nir_op_u2f16:
   case nir_op_fquantize2f16:
      return "a conversion";
   default:
      return NULL;
   }
}

/* The name of a formula that has one more operation.  exp and log only scale their base 2 forms. */
static const char *
extend_name(const char *so_far, const char *next)
{
   if (!so_far || !strcmp(so_far, next))
      return next;
   if (!strcmp(so_far, "a multiplication") && !strcmp(next, "exp2"))
      return "exp";
   if (!strcmp(so_far, "log2") && !strcmp(next, "a multiplication"))
      return "log";
   return "a function or matrix operation";
}

static void
mark(struct nir_gpu_av_pass *pass, nir_instr *first)
{
   if (!nir_gpu_av_checks(pass, GPU_AV_NAN) || !nir_gpu_av_starts_formula(first))
      return;

   struct gpu_av_site site = { .facts = { .kind = GPU_AV_SITE_RESULT, .rule = GPU_AV_RULE_NAN } };
   for (nir_instr *instr = first; instr; instr = nir_gpu_av_next_in_formula(instr)) {
      const char *name = operation_name(nir_instr_as_alu(instr));
      if (name)
         site.text = extend_name(site.text, name);
   }

   if (site.text)
      nir_gpu_av_add_site(pass, first, site);
}

static bool
is_part(const struct nir_gpu_av_floats *floats, nir_def *def, uint32_t offset)
{
   return nir_gpu_av_has_replica(floats, def) &&
          nir_gpu_av_spirv_offset(nir_def_instr(def)) == offset;
}

/* Whether another operation of the application's reads it. */
static bool
is_result(nir_alu_instr *alu)
{
   nir_foreach_use(src, &alu->def) {
      nir_instr *reader = nir_src_parent_instr(src);
      if (reader->type != nir_instr_type_alu ||
          nir_gpu_av_spirv_offset(reader) != nir_gpu_av_spirv_offset(&alu->instr))
         return true;
   }
   return false;
}

/* The optimizer joins the halves of two powers, and then their logarithms seem to be results. */
static bool
is_half_a_power(const struct gpu_av_site *site, const nir_alu_instr *alu)
{
   bool has_logarithm = alu->op == nir_op_flog2;

   for (unsigned i = 0; alu->op != nir_op_fexp2 && i < nir_op_infos[alu->op].num_inputs; i++) {
      const nir_alu_instr *source = nir_src_as_alu(alu->src[i].src);
      has_logarithm |= source && source->op == nir_op_flog2;
   }
   return has_logarithm && alu->op != nir_op_fpow && !strcmp(site->text, "pow");
}

struct inputs {
   uint32_t offset;
   bool is_division;
   /* How many of the instructions on the way can make a NaN or an infinity. */
   unsigned steps;
   /* Of nir_scalar */
   struct util_dynarray values, seen;
};

static bool
is_first_visit(struct inputs *inputs, nir_scalar value)
{
   util_dynarray_foreach(&inputs->seen, nir_scalar, other) {
      if (nir_scalar_equal(*other, value))
         return false;
   }
   util_dynarray_append(&inputs->seen, value);
   return true;
}

static void
find_inputs(const struct nir_gpu_av_floats *floats, nir_scalar value, struct inputs *inputs)
{
   value = nir_scalar_chase_movs(value);
   if (!is_first_visit(inputs, value))
      return;

   if (!is_part(floats, value.def, inputs->offset)) {
      util_dynarray_append(&inputs->values, value);
      return;
   }

   nir_alu_instr *alu = nir_def_as_alu(value.def);
   const nir_op_info *info = &nir_op_infos[alu->op];
   inputs->steps += operation_name(alu) != NULL;

   for (unsigned i = 0; i < info->num_inputs; i++) {
      const bool is_float = alu->op == nir_op_bcsel
                               ? i > 0
                               : nir_alu_type_get_base_type(info->input_types[i]) == nir_type_float;

      for (unsigned j = 0; is_float && j < MAX2(info->input_sizes[i], 1); j++) {
         const unsigned component = alu->src[i].swizzle[info->input_sizes[i] ? j : value.comp];
         find_inputs(floats, nir_get_scalar(alu->src[i].src.ssa, component), inputs);
      }
   }
}

/* A GPU multiplies by the reciprocal, which folds to an infinity if the divisor is a constant 0.
 * Where the dividend is the infinity, the reciprocal is still there as a second step.
 */
static nir_def *
read_input(nir_builder *b, const struct nir_gpu_av_floats *floats, nir_scalar result,
           const struct inputs *inputs, nir_scalar input)
{
   if (inputs->is_division && inputs->steps == 1 && nir_scalar_alu_op(result) == nir_op_fmul &&
       nir_scalar_is_const(input) && isinf(nir_scalar_as_float(input)))
      return nir_imm_floatN_t(b, 1 / nir_scalar_as_float(input), input.def->bit_size);

   return nir_gpu_av_read_float(b, floats, input);
}

static struct nir_gpu_av_fault
test(nir_builder *b, const struct nir_gpu_av_floats *floats, nir_scalar value,
     const struct inputs *inputs)
{
   nir_def *result = nir_gpu_av_read_float(b, floats, value), *zero = nir_imm_int(b, 0);
   struct nir_gpu_av_fault fault = {
      .bad = nir_fneu(b, result, result),
      .values = { zero, zero, nir_f2fN(b, result, 32) },
   };
   nir_def *all_finite = nir_imm_true(b);
   unsigned shown = 0, bits = 0;
   bool more = false;

   util_dynarray_foreach(&inputs->values, nir_scalar, scalar) {
      nir_def *input = read_input(b, floats, value, inputs, *scalar);
      fault.bad = nir_iand(b, fault.bad, nir_feq(b, input, input));
      all_finite = nir_iand(b, all_finite, nir_gpu_av_is_finite(b, input));

      /* The constants in a function's formula mean nothing to the user. */
      if (inputs->steps > 1 && nir_scalar_is_const(*scalar))
         continue;

      if (shown < 2 && (!shown || input->bit_size == bits)) {
         bits = input->bit_size;
         fault.values[shown++] = nir_gpu_av_float_word(b, input);
      } else {
         more = true;
      }
   }

   const uint32_t detail = bits | shown << GPU_AV_INPUTS_SHOWN_SHIFT |
                           (more ? GPU_AV_INPUTS_MORE : 0) |
                           (result->bit_size == 16 ? GPU_AV_INPUTS_HALF_RESULT : 0);
   fault.bad = nir_bcsel(b, all_finite, nir_inot(b, nir_gpu_av_is_finite(b, result)), fault.bad);
   fault.detail = nir_bcsel(b, all_finite, nir_imm_int(b, (int)detail),
                            nir_imm_int(b, (int)(detail | GPU_AV_INPUTS_INFINITE)));
   return fault;
}

static void
mark_component(struct nir_gpu_av_pass *pass, struct nir_gpu_av_floats *floats, int row,
               nir_scalar value)
{
   struct inputs inputs = {
      .offset = nir_gpu_av_spirv_offset(nir_def_instr(value.def)),
      .is_division = !strcmp(gpu_av_site_table_get(pass->options->table, row)->text, DIVISION),
   };
   struct nir_gpu_av_consumer found[NIR_GPU_AV_MAX_CONSUMERS];
   find_inputs(floats, value, &inputs);
   const unsigned count = inputs.steps ? nir_gpu_av_find_uses(floats->uses, value, found) : 0;

   for (unsigned i = 0; i < count; i++) {
      nir_builder b = nir_builder_at(found[i].cursor);
      b.fp_math_ctrl = nir_fp_no_fast_math;

      struct nir_gpu_av_fault fault = test(&b, floats, value, &inputs);
      fault.bad = nir_gpu_av_if_used(&b, &found[i], fault.bad);
      nir_gpu_av_mark_result(&b, row, &fault);
   }

   util_dynarray_fini(&inputs.values);
   util_dynarray_fini(&inputs.seen);
}

static void
expand(struct nir_gpu_av_pass *pass, const struct util_dynarray *instrs)
{
   if (!nir_gpu_av_checks(pass, GPU_AV_NAN))
      return;

   struct nir_gpu_av_floats *floats = nir_gpu_av_floats(pass);
   util_dynarray_foreach(&floats->instrs, nir_alu_instr *, alu) {
      const int row = nir_gpu_av_float_row(floats, &(*alu)->instr, GPU_AV_RULE_NAN);
      if (row < 0 || !is_result(*alu) ||
          is_half_a_power(gpu_av_site_table_get(pass->options->table, row), *alu))
         continue;

      for (unsigned i = 0; i < (*alu)->def.num_components; i++)
         mark_component(pass, floats, row, nir_get_scalar(&(*alu)->def, i));
   }
}

const struct nir_gpu_av_family nir_gpu_av_nan = {
   .mark = mark,
   .expand = expand,
   .test = nir_gpu_av_test_result,
   .site_kind = GPU_AV_SITE_RESULT,
};
