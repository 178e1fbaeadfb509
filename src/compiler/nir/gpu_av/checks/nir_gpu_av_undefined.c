/* SPDX-License-Identifier: MIT */

/* undefined-op.
 *
 * The operands are marked before optimization, which turns pow(x, 2) into x * x
 * and drops the mask from x >> (n & 31).  The marker goes where the result is used,
 * and holds the conditions of the selects on the way.  Nothing is blocked.
 *
 * The front end has already expanded the functions that NIR lacks.  All their
 * instructions have one offset, and each function is known by a piece of its formula.
 */

#include "compiler/nir/gpu_av/analysis/nir_gpu_av_uses.h"
#include "nir_gpu_av_checks.h"

/* One component of an operation, and the operands that can break a rule. */
struct operation {
   enum gpu_av_rule rule;
   nir_scalar x, y;
   /* Whether the instruction is only a part of a function's formula. */
   bool expanded;
};

static nir_scalar
operand(nir_scalar value, unsigned index)
{
   return nir_scalar_chase_alu_src(value, index);
}

/* Whether an operand was computed by the same formula as its reader. */
static bool
is_inner(nir_scalar reader, unsigned index)
{
   const uint32_t offset = nir_gpu_av_spirv_offset(nir_def_instr(reader.def));
   const nir_scalar value = operand(reader, index);
   return offset && nir_scalar_is_alu(value) &&
          nir_gpu_av_spirv_offset(nir_def_instr(value.def)) == offset;
}

static bool
is_inner_op(nir_scalar reader, unsigned index, nir_op op)
{
   return is_inner(reader, index) && nir_scalar_alu_op(operand(reader, index)) == op;
}

static struct operation
plain(enum gpu_av_rule rule, nir_scalar x, nir_scalar y)
{
   return (struct operation){ rule, x, y, false };
}

static struct operation
expanded(enum gpu_av_rule rule, nir_scalar x, nir_scalar y)
{
   return (struct operation){ rule, x, y, true };
}

static const struct operation harmless = { GPU_AV_RULE_NONE };

static struct operation
as_square_root(nir_scalar root)
{
   const nir_scalar x = operand(root, 0);
   if (!is_inner(root, 0))
      return plain(GPU_AV_RULE_SQUARE_ROOT, x, x);

   /* asin and acos have sqrt(1 - |x|). */
   if (!is_inner_op(root, 0, nir_op_fsub) || !is_inner_op(x, 1, nir_op_fabs))
      return harmless;
   return expanded(GPU_AV_RULE_ARC_SINE, operand(operand(x, 1), 0), operand(operand(x, 1), 0));
}

static struct operation
as_logarithm(nir_scalar log)
{
   const nir_scalar x = operand(log, 0);
   if (!is_inner(log, 0))
      return plain(GPU_AV_RULE_LOGARITHM, x, x);

   /* acosh is log(x + sqrt(...)), where asinh has |x|. */
   if (is_inner_op(log, 0, nir_op_fadd) && !is_inner(x, 0) && is_inner_op(x, 1, nir_op_fsqrt))
      return expanded(GPU_AV_RULE_AREA_COSINE, operand(x, 0), operand(x, 0));

   /* atanh has log((x + 1) / (1 - x)). */
   if (is_inner_op(log, 0, nir_op_fdiv) && is_inner_op(x, 1, nir_op_fsub))
      return expanded(GPU_AV_RULE_AREA_TANGENT, operand(operand(x, 1), 1),
                      operand(operand(x, 1), 1));
   return harmless;
}

/* atan2 has |x| == |y|. */
static struct operation
as_arc_tangent(nir_scalar equal)
{
   if (!is_inner_op(equal, 0, nir_op_fabs) || !is_inner_op(equal, 1, nir_op_fabs))
      return harmless;
   return expanded(GPU_AV_RULE_ARC_TANGENT, operand(operand(equal, 1), 0),
                   operand(operand(equal, 0), 0));
}

/* smoothstep has saturate((x - edge0) / (edge1 - edge0)). */
static struct operation
as_smooth_step(nir_scalar saturate)
{
   const nir_scalar ratio = operand(saturate, 0);
   if (!is_inner_op(saturate, 0, nir_op_fdiv) || !is_inner_op(ratio, 1, nir_op_fsub))
      return harmless;
   return expanded(GPU_AV_RULE_SMOOTH_STEP, operand(operand(ratio, 1), 1),
                   operand(operand(ratio, 1), 0));
}

/* min(max(x, low), high).  A median of three has that form too, but computes its bounds. */
static struct operation
as_clamp(nir_scalar min, nir_op max, enum gpu_av_rule rule)
{
   if (!is_inner_op(min, 0, max) || is_inner(min, 1) || is_inner(operand(min, 0), 1))
      return harmless;
   return plain(rule, operand(operand(min, 0), 1), operand(min, 1));
}

static bool
is_whole_formula(nir_scalar value)
{
   nir_instr *instr = nir_def_instr(value.def);
   return nir_gpu_av_starts_formula(instr) && !nir_gpu_av_next_in_formula(instr);
}

/* NMin and NMax, which are defined for a NaN, are known by their preserving one. */
static struct operation
as_min_or_max(nir_scalar value)
{
   if (!is_whole_formula(value) || nir_alu_instr_is_nan_preserve(nir_def_as_alu(value.def)))
      return harmless;
   return plain(GPU_AV_RULE_MIN_MAX, operand(value, 0), operand(value, 1));
}

static struct operation
as_conversion(nir_scalar value, enum gpu_av_rule rule)
{
   return is_whole_formula(value) ? plain(rule, operand(value, 0), operand(value, 0)) : harmless;
}

static struct operation
as_shift(nir_scalar shift)
{
   /* NIR takes only 32 bits of the count. */
   nir_scalar count = operand(shift, 1);
   if (is_inner_op(shift, 1, nir_op_u2u32))
      count = operand(count, 0);
   return plain(GPU_AV_RULE_SHIFT, count, count);
}

static struct operation
recognize(nir_scalar value)
{
   const bool wide = value.def->bit_size == 64;

   switch (nir_scalar_alu_op(value)) {
   case nir_op_udiv:
   case nir_op_umod:
   case nir_op_idiv:
   case nir_op_imod:
   case nir_op_irem:
      return plain(GPU_AV_RULE_DIVIDE_BY_ZERO, operand(value, 1), operand(value, 1));
   case nir_op_fmod:
   case nir_op_frem:
      return plain(GPU_AV_RULE_MODULO_ZERO, operand(value, 1), operand(value, 1));
   case nir_op_ishl:
   case nir_op_ishr:
   case nir_op_ushr:
      return as_shift(value);
   case nir_op_ubitfield_extract:
   case nir_op_ibitfield_extract:
      return plain(GPU_AV_RULE_BIT_FIELD, operand(value, 1), operand(value, 2));
   case nir_op_bitfield_insert:
      return plain(GPU_AV_RULE_BIT_FIELD, operand(value, 2), operand(value, 3));
   case nir_op_fsqrt:
      return as_square_root(value);
   case nir_op_frsq:
      return is_inner(value, 0)
                ? harmless
                : plain(GPU_AV_RULE_INVERSE_ROOT, operand(value, 0), operand(value, 0));
   case nir_op_flog2:
      return as_logarithm(value);
   case nir_op_fpow:
      return plain(GPU_AV_RULE_POWER, operand(value, 0), operand(value, 1));
   case nir_op_feq:
      return as_arc_tangent(value);
   case nir_op_fsat:
      return as_smooth_step(value);
   case nir_op_fmin:
      return is_whole_formula(value) ? as_min_or_max(value)
                                     : as_clamp(value, nir_op_fmax, GPU_AV_RULE_FLOAT_CLAMP);
   case nir_op_fmax:
      return as_min_or_max(value);
   case nir_op_f2i8:
   case nir_op_f2i16:
   case nir_op_f2i32:
   case nir_op_f2i64:
      return as_conversion(value, GPU_AV_RULE_FLOAT_TO_INT);
   case nir_op_f2u8:
   case nir_op_f2u16:
   case nir_op_f2u32:
   case nir_op_f2u64:
      return as_conversion(value, GPU_AV_RULE_FLOAT_TO_UINT);
   case nir_op_imin:
      return as_clamp(value, nir_op_imax, wide ? GPU_AV_RULE_INT64_CLAMP : GPU_AV_RULE_INT_CLAMP);
   case nir_op_umin:
      return as_clamp(value, nir_op_umax, wide ? GPU_AV_RULE_UINT64_CLAMP : GPU_AV_RULE_UINT_CLAMP);
   default:
      return harmless;
   }
}

/* A signed division has a second rule. */
static struct operation
recognize_overflow(nir_scalar value)
{
   const nir_op op = nir_scalar_alu_op(value);
   if (op != nir_op_idiv && op != nir_op_imod && op != nir_op_irem)
      return harmless;

   const nir_scalar divisor = operand(value, 1);
   if (nir_scalar_is_const(divisor) && nir_scalar_as_int(divisor) != -1)
      return harmless;
   return plain(GPU_AV_RULE_DIVIDE_OVERFLOW, operand(value, 0), divisor);
}

/* Whether x, rounded towards zero, is below the lowest value or not below the end. */
static nir_def *
overflows(nir_builder *b, nir_def *x, double lowest, double end)
{
   nir_def *whole = nir_ftrunc(b, x->bit_size < 32 ? nir_f2f32(b, x) : x);
   return nir_ior(b, nir_flt_imm(b, whole, lowest), nir_fge_imm(b, whole, end));
}

/* No comparison holds for a NaN, which is the fault of what made it.  bits is the result's size. */
static nir_def *
breaks(nir_builder *b, enum gpu_av_rule rule, nir_def *x, nir_def *y, unsigned bits)
{
   switch (rule) {
   case GPU_AV_RULE_DIVIDE_BY_ZERO:
      return nir_ieq_imm(b, x, 0);
   case GPU_AV_RULE_DIVIDE_OVERFLOW:
      return nir_iand(b, nir_ieq_imm(b, x, u_intN_min(bits)), nir_ieq_imm(b, y, -1));
   case GPU_AV_RULE_SHIFT:
      return nir_uge_imm(b, x, bits);
   case GPU_AV_RULE_BIT_FIELD:
      return nir_ugt_imm(b, nir_umax(b, nir_umax(b, x, y), nir_iadd(b, x, y)), bits);
   case GPU_AV_RULE_MODULO_ZERO:
      return nir_feq_imm(b, x, 0);
   case GPU_AV_RULE_SQUARE_ROOT:
      return nir_flt_imm(b, x, 0);
   case GPU_AV_RULE_INVERSE_ROOT:
   case GPU_AV_RULE_LOGARITHM:
      return nir_fle_imm(b, x, 0);
   case GPU_AV_RULE_POWER:
      return nir_ior(b, nir_flt_imm(b, x, 0),
                     nir_iand(b, nir_feq_imm(b, x, 0), nir_fle_imm(b, y, 0)));
   case GPU_AV_RULE_ARC_SINE:
      return nir_fgt_imm(b, nir_fabs(b, x), 1);
   case GPU_AV_RULE_ARC_TANGENT:
      return nir_iand(b, nir_feq_imm(b, x, 0), nir_feq_imm(b, y, 0));
   case GPU_AV_RULE_AREA_COSINE:
      return nir_flt_imm(b, x, 1);
   case GPU_AV_RULE_AREA_TANGENT:
      return nir_fge_imm(b, nir_fabs(b, x), 1);
   case GPU_AV_RULE_FLOAT_TO_INT:
      return overflows(b, x, -ldexp(1, (int)bits - 1), ldexp(1, (int)bits - 1));
   case GPU_AV_RULE_FLOAT_TO_UINT:
      return overflows(b, x, 0, ldexp(1, (int)bits));
   case GPU_AV_RULE_MIN_MAX:
      return nir_ior(b, nir_fneu(b, x, x), nir_fneu(b, y, y));
   case GPU_AV_RULE_SMOOTH_STEP:
      return nir_fge(b, x, y);
   case GPU_AV_RULE_FLOAT_CLAMP:
      return nir_flt(b, y, x);
   case GPU_AV_RULE_INT_CLAMP:
   case GPU_AV_RULE_INT64_CLAMP:
      return nir_ilt(b, y, x);
   case GPU_AV_RULE_UINT_CLAMP:
   case GPU_AV_RULE_UINT64_CLAMP:
      return nir_ult(b, y, x);
   default:
      UNREACHABLE("not a rule of undefined-op");
   }
}

static nir_def *
constant(nir_builder *b, nir_scalar value)
{
   return nir_imm_intN_t(b, nir_scalar_as_uint(value), value.def->bit_size);
}

/* Whether constants prove that the rule holds.  They leave only dead constants behind. */
static bool
is_proved(nir_builder b, struct operation op, unsigned bits)
{
   if (op.rule == GPU_AV_RULE_POWER && nir_scalar_is_const(op.x) && nir_scalar_as_float(op.x) > 0)
      return true;
   if (!nir_scalar_is_const(op.x) || !nir_scalar_is_const(op.y))
      return false;

   b.constant_fold_alu = true;
   nir_def *bad = breaks(&b, op.rule, constant(&b, op.x), constant(&b, op.y), bits);
   return !nir_scalar_as_bool(nir_get_scalar(bad, 0));
}

static nir_scalar
result_of_formula(nir_scalar part)
{
   nir_instr *first = nir_def_instr(part.def);
   nir_scalar result = part;

   for (nir_instr *instr = first; instr; instr = nir_gpu_av_next_in_formula(instr)) {
      nir_alu_instr *alu = nir_instr_as_alu(instr);
      if (alu->def.num_components == part.def->num_components)
         result.def = &alu->def;
   }
   return result;
}

/* First what must be true, then what must be false. */
static nir_def *
pack_conditions(nir_builder *b, const struct nir_gpu_av_consumer *use)
{
   nir_scalar words[2 * NIR_GPU_AV_MAX_CONDITIONS];
   const nir_scalar yes = nir_get_scalar(nir_imm_true(b), 0),
                    no = nir_get_scalar(nir_imm_false(b), 0);

   for (unsigned i = 0; i < NIR_GPU_AV_MAX_CONDITIONS; i++) {
      words[i] = yes;
      words[NIR_GPU_AV_MAX_CONDITIONS + i] = no;
      if (i < use->condition_count)
         words[use->conditions[i].expected ? i : NIR_GPU_AV_MAX_CONDITIONS + i] =
            use->conditions[i].value;
   }
   return nir_vec_scalars(b, words, ARRAY_SIZE(words));
}

/* An operation with the value that it gives. */
struct suspect {
   struct operation operation;
   nir_scalar result;
};

static void
find_suspects(struct nir_gpu_av_pass *pass, nir_alu_instr *alu, struct util_dynarray *suspects)
{
   for (unsigned i = 0; i < alu->def.num_components; i++) {
      const nir_scalar value = nir_get_scalar(&alu->def, i);
      const struct operation operations[] = { recognize(value), recognize_overflow(value) };

      for (unsigned j = 0; j < ARRAY_SIZE(operations); j++) {
         const struct operation op = operations[j];
         if (op.rule && !is_proved(pass->entry, op, alu->def.bit_size)) {
            const struct suspect suspect = { op, op.expanded ? result_of_formula(value) : value };
            util_dynarray_append(suspects, suspect);
         }
      }
   }
}

static void
mark_suspect(struct nir_gpu_av_pass *pass, struct nir_gpu_av_uses *uses,
             const struct suspect *suspect)
{
   nir_builder *b = &pass->b;
   nir_scalar operands[] = { suspect->operation.x, suspect->operation.y };
   const struct gpu_av_site site = {
      .facts = { .kind = GPU_AV_SITE_OPERANDS,
                 .rule = suspect->operation.rule,
                 .size = suspect->result.def->bit_size },
   };

   struct nir_gpu_av_consumer found[NIR_GPU_AV_MAX_CONSUMERS];
   const unsigned count = nir_gpu_av_find_uses(uses, suspect->result, found);

   for (unsigned i = 0; i < count; i++) {
      b->cursor = found[i].cursor;
      nir_def *values = nir_vec_scalars(b, operands, 2);
      nir_gpu_av_add_marker(pass, nir_def_instr(suspect->result.def), site, values,
                            pack_conditions(b, &found[i]));
   }
}

static void
mark_entry(struct nir_gpu_av_pass *pass)
{
   if (!nir_gpu_av_checks(pass, GPU_AV_UNDEFINED_OP))
      return;

   struct util_dynarray suspects = nir_gpu_av_new_array(pass);
   nir_foreach_block(block, pass->b.impl) {
      nir_foreach_instr(instr, block) {
         if (instr->type == nir_instr_type_alu)
            find_suspects(pass, nir_instr_as_alu(instr), &suspects);
      }
   }
   if (!suspects.size)
      return;

   const nir_cursor entry = pass->b.cursor;
   struct nir_gpu_av_uses *uses = nir_gpu_av_analyze_uses(pass, pass->b.impl, true);
   util_dynarray_foreach(&suspects, struct suspect, suspect)
      mark_suspect(pass, uses, suspect);

   ralloc_free(uses);
   pass->b.cursor = entry;
}

/* What a message shows of an operand. */
static nir_def *
shown(nir_builder *b, enum gpu_av_rule rule, nir_def *value)
{
   if (gpu_av_rules[rule].values == GPU_AV_VALUES_FLOAT)
      return nir_gpu_av_float_word(b, value);
   if (value->bit_size == 64)
      return nir_u2u32(b, nir_umin_imm(b, value, UINT32_MAX));
   return rule == GPU_AV_RULE_INT_CLAMP ? nir_i2i32(b, value) : nir_u2u32(b, value);
}

static void
test_site(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *marker,
          const struct gpu_av_site_facts *site, struct nir_gpu_av_fault *fault)
{
   nir_builder b = pass->b;
   b.fp_math_ctrl = nir_fp_no_fast_math;
   b.constant_fold_alu = true;

   const nir_scalar first = nir_scalar_resolved(marker->src[0].ssa, 0);
   if (site->rule == GPU_AV_RULE_SHIFT && first.def->bit_size == 32 &&
       !nir_gpu_av_index_is_bad(pass, first, site->size))
      return;

   /* An unset value is for uninit-local to report. */
   const nir_scalar second = nir_scalar_resolved(marker->src[0].ssa, 1);
   if (nir_scalar_is_undef(first) || nir_scalar_is_undef(second))
      return;

   nir_def *x = nir_mov_scalar(&b, first), *y = nir_mov_scalar(&b, second);
   nir_def *bad = breaks(&b, site->rule, x, y, site->size);
   if (nir_def_is_const(bad) && !nir_scalar_as_bool(nir_get_scalar(bad, 0)))
      return;

   for (unsigned i = 0; i < 2 * NIR_GPU_AV_MAX_CONDITIONS; i++) {
      const nir_scalar condition = nir_scalar_resolved(marker->src[1].ssa, i);
      const bool expected = i < NIR_GPU_AV_MAX_CONDITIONS;
      if (!nir_scalar_is_const(condition) || nir_scalar_as_bool(condition) != expected)
         bad = nir_gpu_av_and_if(&b, bad, condition, expected);
   }

   *fault = (struct nir_gpu_av_fault){
      .bad = bad,
      .detail = nir_imm_int(&b, x->bit_size),
      .values = { shown(&b, site->rule, x),
                  site->rule == GPU_AV_RULE_SHIFT ? nir_imm_int(&b, (int)site->size)
                                                  : shown(&b, site->rule, y),
                  nir_imm_int(&b, (int)site->size) },
   };
}

const struct nir_gpu_av_family nir_gpu_av_undefined = {
   .mark_entry = mark_entry,
   .test = test_site,
   .site_kind = GPU_AV_SITE_OPERANDS,
};
