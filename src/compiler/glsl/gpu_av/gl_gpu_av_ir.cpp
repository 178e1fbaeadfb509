/* SPDX-License-Identifier: MIT */

#include "gl_gpu_av_ir.h"

#include "compiler/nir/nir_builder.h"
#include "ir.h"
#include "ir_builder.h"

namespace {

/* The opt-in checks look at arithmetic too. */
bool
checks_values(const gpu_av_options *options)
{
   for (unsigned check = 0; check < GPU_AV_CHECK_COUNT; check++) {
      if (gpu_av_checks[check].tier != GPU_AV_TIER_DEFAULT &&
          gpu_av_check_enabled(options, (gpu_av_check)check))
         return true;
   }
   return false;
}

void
note_if_risky(ir_instruction *node, void *found)
{
   const ir_dereference_array *element = node->as_dereference_array();
   const ir_dereference_variable *variable = node->as_dereference_variable();

   if ((element && !element->array_index->as_constant()) ||
       (variable && variable->var->is_in_buffer_block()) ||
       (node->as_expression() && checks_values(gpu_av_options_get())))
      *(bool *)found = true;
}

bool
can_fault(ir_rvalue *value)
{
   bool found = false;
   if (gpu_av_options_get()->checks)
      visit_tree(value, note_if_risky, &found);

   /* A constant expression must stay one. */
   return found && !value->constant_expression_value(value->node_linalloc);
}

} /* namespace */

/* In "i < 4 && table[i]" only the right side is replaced:
 *
 *    if (i < 4) right = table[i]; else right = false;
 *    i < 4 && right
 *
 * The variable alone has the same value, but loop analysis would find no bound in it.  A loop that
 * is not unrolled keeps more of an array active.
 */
void
gl_gpu_av_guard_operand(ir_exec_list *instructions, ir_rvalue **left, ir_rvalue **right,
                        bool is_and)
{
   using namespace ir_builder;
   if (!can_fault(*right))
      return;

   linear_ctx *linalloc = (*right)->node_linalloc;
   ir_factory body(instructions, linalloc);

   /* A copy would count each of its faults twice. */
   if (can_fault(*left)) {
      ir_variable *first = body.make_temp(&glsl_type_builtin_bool, "left");
      body.emit(assign(first, *left));
      *left = new (linalloc) ir_dereference_variable(first);
   }

   ir_variable *second = body.make_temp(&glsl_type_builtin_bool, "right");
   ir_assignment *evaluate = assign(second, *right), *skip = assign(second, body.constant(false));
   body.emit(
      if_tree((*left)->clone(linalloc, NULL), is_and ? evaluate : skip, is_and ? skip : evaluate));
   *right = new (linalloc) ir_dereference_variable(second);
}

void
gl_gpu_av_guard_inner_condition(ir_if *outer, ir_if *inner)
{
   ir_exec_list instructions;
   gl_gpu_av_guard_operand(&instructions, &outer->condition, &inner->condition, true);
   outer->insert_before(&instructions);
}

void
gl_gpu_av_note_component_store(ir_exec_list *instructions, const ir_dereference_array *component,
                               ir_variable *index)
{
   linear_ctx *linalloc = component->node_linalloc;
   const glsl_type *type = component->array->type;
   ir_variable *unused =
      new (linalloc) ir_variable(type, component->variable_referenced()->name, ir_var_auto);
   ir_expression *insertion = new (linalloc) ir_expression(
      ir_triop_vector_insert, type, new (linalloc) ir_dereference_variable(unused),
      ir_constant::zero(linalloc, component->type), new (linalloc) ir_dereference_variable(index));
   insertion->origin = component->origin;

   instructions->push_tail(unused);
   instructions->push_tail(ir_builder::assign(unused, insertion));
}

void
gl_gpu_av_begin_expression(nir_builder *b, const ir_expression *expression, nir_def **operands)
{
   if (expression->operation == ir_binop_vector_extract) {
      gl_gpu_av_note_component(b, operands[0], operands[1], false);
   } else if (expression->operation == ir_triop_vector_insert) {
      gl_gpu_av_note_component(b, operands[0], operands[2], true);
   }
}
