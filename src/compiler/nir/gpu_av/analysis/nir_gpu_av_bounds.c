/* SPDX-License-Identifier: MIT */

/* Adds to NIR's range analysis what the branches around an access tell:
 *
 *    if (i < 8) a[i];        if (i >= 8) break; a[i];        for (int i = 0; i < 8; i++) a[i + 1];
 *
 * It needs no metadata, since blocking changes the control flow between questions.
 */

#include "nir_gpu_av_analysis.h"

/* These keep a question cheap.  Beyond them the check is simply kept. */
#define MAX_DEPTH    4
#define MAX_OPERANDS 7
#define MAX_PAST_PHI 2
#define MAX_USES     32
#define MAX_DISTANCE 256

/* A counter that starts and is tested below the first, and steps by less than the second, cannot
 * wrap. */
#define MAX_COUNT (1 << 30)
#define MAX_STEP  (1 << 16)

static bool
list_has(const struct exec_list *list, const nir_cf_node *node)
{
   const struct exec_node *link = &node->node;
   for (unsigned i = 0; i < MAX_DISTANCE && link->prev; i++)
      link = link->prev;
   return link == &list->head_sentinel;
}

static bool
follows(const nir_cf_node *node, const nir_cf_node *earlier)
{
   const struct exec_node *link = &node->node;
   for (unsigned i = 0; i < MAX_DISTANCE && link && link != &earlier->node; i++)
      link = link->prev;
   return link == &earlier->node;
}

/* Whether the block is reached only if the branch's condition was this. */
static bool
governs(nir_if *nif, bool condition, const nir_block *block)
{
   const bool other_side_leaves =
      nir_block_ends_in_jump(condition ? nir_if_last_else_block(nif) : nir_if_last_then_block(nif));

   for (const nir_cf_node *node = &block->cf_node; node; node = node->parent) {
      if (node->parent == &nif->cf_node)
         return list_has(condition ? &nif->then_list : &nif->else_list, node);
      if (node->parent == nif->cf_node.parent)
         return other_side_leaves && follows(node, &nif->cf_node);
   }
   return false;
}

/* Whether a boolean is known to have this value in the block. */
static bool
is_known(const nir_def *def, bool value, const nir_block *block, unsigned depth)
{
   unsigned uses = 0;

   nir_foreach_use_including_if(use, def) {
      if (++uses > MAX_USES)
         break;
      if (nir_src_is_if(use)) {
         if (governs(nir_src_parent_if(use), value, block))
            return true;
         continue;
      }

      if (!depth || nir_src_parent_instr(use)->type != nir_instr_type_alu)
         continue;

      const nir_alu_instr *alu = nir_instr_as_alu(nir_src_parent_instr(use));
      if ((alu->op == nir_op_inot || alu->op == (value ? nir_op_iand : nir_op_ior)) &&
          is_known(&alu->def, value != (alu->op == nir_op_inot), block, depth - 1))
         return true;
   }
   return false;
}

/* The most that comparisons with constants, all signed or all not, leave a value in the block. */
static int64_t
compared_maximum(nir_scalar value, bool is_signed, const nir_block *block)
{
   int64_t most = UINT32_MAX;
   unsigned uses = 0;

   nir_foreach_use(use, value.def) {
      if (++uses > MAX_USES)
         break;
      if (nir_src_parent_instr(use)->type != nir_instr_type_alu)
         continue;

      nir_alu_instr *alu = nir_instr_as_alu(nir_src_parent_instr(use));
      const bool is_less = alu->op == (is_signed ? nir_op_ilt : nir_op_ult);
      if (alu->def.num_components != 1 ||
          (!is_less && alu->op != (is_signed ? nir_op_ige : nir_op_uge)))
         continue;

      const bool is_left = use == &alu->src[0].src;
      const nir_scalar result = nir_get_scalar(&alu->def, 0);
      const nir_scalar other = nir_scalar_chase_alu_src(result, is_left);
      if (!nir_scalar_is_const(other) || alu->src[!is_left].swizzle[0] != value.comp)
         continue;

      /* On the left it must be less than the constant, and on the right not more. */
      const int64_t limit =
         is_signed ? nir_scalar_as_int(other) : (int64_t)nir_scalar_as_uint(other);
      if (limit - is_left < most && is_known(&alu->def, is_less == is_left, block, MAX_DEPTH))
         most = limit - is_left;
   }
   return most;
}

static bool
is_small(nir_scalar value, uint32_t limit)
{
   return nir_scalar_is_const(value) && nir_scalar_as_uint(value) < limit;
}

/* x, if the value is x plus a small constant, and otherwise the value. */
static nir_scalar
without_step(nir_scalar value)
{
   if (!nir_scalar_is_alu(value) || nir_scalar_alu_op(value) != nir_op_iadd)
      return value;

   for (unsigned i = 0; i < 2; i++) {
      if (is_small(nir_scalar_chase_alu_src(value, i), MAX_STEP))
         return nir_scalar_chase_alu_src(value, !i);
   }
   return value;
}

static nir_phi_instr *
as_phi(nir_scalar value)
{
   return nir_def_is_phi(value.def) ? nir_def_as_phi(value.def) : NULL;
}

/* Whether the value counts up from 0 or more, and is stopped long before it could wrap. */
static bool
is_counter(nir_scalar value)
{
   nir_phi_instr *phi = as_phi(value);
   if (!phi)
      return false;

   nir_foreach_phi_src(source, phi) {
      const nir_scalar next = nir_get_scalar(source->src.ssa, value.comp);
      if (!is_small(next, MAX_COUNT) &&
          (!nir_scalar_equal(without_step(next), value) ||
           MIN2(compared_maximum(value, true, source->pred),
                compared_maximum(next, true, source->pred)) >= MAX_COUNT))
         return false;
   }
   return true;
}

static uint64_t maximum(struct nir_gpu_av_pass *pass, nir_scalar value, const nir_block *block,
                        unsigned depth);

/* More than UINT32_MAX if it may wrap. */
static uint64_t
maximum_from_sources(struct nir_gpu_av_pass *pass, nir_scalar value, const nir_block *block,
                     unsigned depth)
{
   nir_phi_instr *phi = as_phi(value);
   if (phi && exec_list_length(&phi->srcs) == 2) {
      uint64_t most = 0;
      nir_foreach_phi_src(source, phi) {
         const uint64_t own = maximum(pass, nir_get_scalar(source->src.ssa, value.comp),
                                      source->pred, MIN2(depth, MAX_PAST_PHI));
         most = MAX2(most, own);
      }
      return most;
   }

   const nir_op op = nir_scalar_is_alu(value) ? nir_scalar_alu_op(value) : nir_op_mov;
   const bool shrinks = op == nir_op_ushr || op == nir_op_udiv;
   if (op != nir_op_iadd && op != nir_op_imul && op != nir_op_ishl && op != nir_op_iand &&
       op != nir_op_umin && !(shrinks && nir_scalar_is_const(nir_scalar_chase_alu_src(value, 1))))
      return UINT64_MAX;

   const uint64_t left = maximum(pass, nir_scalar_chase_alu_src(value, 0), block, depth);
   const uint64_t right = maximum(pass, nir_scalar_chase_alu_src(value, 1), block, depth);
   switch (op) {
   case nir_op_iadd:
      return left + right;
   case nir_op_imul:
      return left * right;
   case nir_op_ishl:
      return left << MIN2(right, 31);
   case nir_op_ushr:
      return left >> (right % 32);
   case nir_op_udiv:
      return right ? left / right : UINT64_MAX;
   default:
      return MIN2(left, right);
   }
}

static uint64_t
maximum(struct nir_gpu_av_pass *pass, nir_scalar value, const nir_block *block, unsigned depth)
{
   value = nir_scalar_chase_movs(value);
   if (nir_scalar_is_const(value))
      return nir_scalar_as_uint(value);

   int64_t most = nir_unsigned_upper_bound(pass->b.shader, pass->ranges, value);
   if (depth) {
      const uint64_t computed = maximum_from_sources(pass, value, block, depth - 1);
      most = (int64_t)MIN2((uint64_t)most, computed);
   }

   const int64_t if_unsigned = compared_maximum(value, false, block);
   most = MIN2(most, if_unsigned);

   const int64_t if_signed = compared_maximum(value, true, block);
   if (if_signed < most && (most <= INT32_MAX || is_counter(without_step(value))))
      most = if_signed;

   /* Less than 0 means that the block is never reached. */
   return MAX2(most, 0);
}

bool
nir_gpu_av_is_below(struct nir_gpu_av_pass *pass, nir_scalar value, uint32_t limit)
{
   value = nir_scalar_chase_movs(value);
   if (nir_scalar_is_const(value))
      return nir_scalar_as_uint(value) < limit;
   if (value.def->bit_size > 32)
      return false;

   return nir_unsigned_upper_bound(pass->b.shader, pass->ranges, value) < limit ||
          (value.def->bit_size == 32 &&
           maximum(pass, value, nir_cursor_current_block(pass->b.cursor), MAX_OPERANDS) < limit);
}
