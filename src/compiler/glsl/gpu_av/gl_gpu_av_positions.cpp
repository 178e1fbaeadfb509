/* SPDX-License-Identifier: MIT */

/* Carries source positions from the syntax tree to NIR.
 *
 * In GLSL IR only values and calls have them.  No pass removes or moves a call, so a sign
 * for a branch or a jump travels as one:
 *
 *    sign(which, number, condition)
 */

#include "gl_gpu_av_ir.h"

#include "ast.h"
#include "glsl_parser_extras.h"
#include "ir.h"
#include "ir_builder.h"

namespace {

/* No built-in function is this intrinsic. */
const ir_intrinsic_id SIGN_INTRINSIC = ir_intrinsic_generic_load;

enum sign_argument {
   WHICH,
   NUMBER,
   CONDITION,
};

ir_rvalue *
argument(const ir_call *call, sign_argument index)
{
   const ir_exec_node *node = call->actual_parameters.get_head_raw();
   for (int i = 0; i < index; i++)
      node = node->next;
   return (ir_rvalue *)node;
}

/* condition may be NULL. */
ir_call *
make_sign(linear_ctx *linalloc, const ast_node *origin, nir_gpu_av_note_kind which, unsigned number,
          ir_rvalue *condition)
{
   ir_function_signature *signature = new (linalloc) ir_function_signature(&glsl_type_builtin_void);
   signature->intrinsic_id = SIGN_INTRINSIC;
   (new (linalloc) ir_function("gpu_av_sign"))->add_signature(signature);

   ir_rvalue *const values[] = { new (linalloc) ir_constant((int)which),
                                 new (linalloc) ir_constant(number),
                                 condition ? condition : new (linalloc) ir_constant(true) };
   ir_exec_list arguments;
   for (ir_rvalue *value : values) {
      signature->parameters.push_tail(new (linalloc)
                                         ir_variable(value->type, "argument", ir_var_function_in));
      arguments.push_tail(value);
   }

   ir_call *call = new (linalloc) ir_call(signature, NULL, &arguments);
   call->origin = origin;
   return call;
}

void
adopt(ir_instruction *node, void *origin)
{
   ir_rvalue *value = node->as_rvalue();
   ir_call *call = node->as_call();
   if (value && !value->origin)
      value->origin = (const ast_node *)origin;
   if (call && !call->origin)
      call->origin = (const ast_node *)origin;
}

} /* namespace */

/* The builder copies the position of the instruction before its cursor. */
void
gl_gpu_av_set_position(nir_builder *b, const ast_node *origin)
{
   if (!origin || !origin->location.first_line)
      return;

   nir_instr *before = b->cursor.option == nir_cursor_after_instr ? b->cursor.instr : NULL;
   if (!before || before->type != nir_instr_type_intrinsic ||
       nir_instr_as_intrinsic(before)->intrinsic != nir_intrinsic_nop)
      before = &nir_nop(b)->instr;

   /* Nested expressions may start at one place, but then they end at different ones. */
   nir_instr_debug_info *info = nir_instr_get_debug_info(before);
   const auto &place = origin->location;
   info->line = place.first_line;
   info->column = 1 + place.first_column + (place.last_column << 12) + (place.last_line << 24);
   if (!place.path || !info->filename || strcmp(place.path, info->filename) != 0)
      info->filename = ralloc_strdup(b->shader, place.path);
}

void
gl_gpu_av_adopt(const ast_node *origin, ir_exec_node *first, ir_exec_node *last, ir_rvalue *result)
{
   for (ir_exec_node *node = first->next; node != last; node = node->next)
      visit_tree((ir_instruction *)node, adopt, (void *)origin);
   if (result)
      adopt(result, (void *)origin);
}

void
gl_gpu_av_sign_statement(ir_exec_list *instructions, const ast_node *statement,
                         _mesa_glsl_parse_state *state)
{
   instructions->push_tail(
      make_sign(state->linalloc, statement, NIR_GPU_AV_NOTE_STATEMENT, 0, NULL));
}

void
gl_gpu_av_sign_arms(ir_if *branch, const ast_node *origin, bool negated)
{
   linear_ctx *linalloc = branch->node_linalloc;
   branch->then_instructions.push_head(
      make_sign(linalloc, origin, NIR_GPU_AV_NOTE_ARM, negated, NULL));
   branch->else_instructions.push_head(
      make_sign(linalloc, origin, NIR_GPU_AV_NOTE_ARM, !negated, NULL));
}

/* An invocation takes the arm if its labels are what sets the flag to fall through. */
void
gl_gpu_av_sign_case(ir_exec_list *instructions, ast_case_statement *statement,
                    _mesa_glsl_parse_state *state)
{
   using namespace ir_builder;
   ir_variable *falls = state->switch_state.is_fallthru_var;
   ir_factory body(instructions, state->linalloc);

   ir_variable *fell = body.make_temp(&glsl_type_builtin_bool, "fell_through");
   body.emit(assign(fell, falls));
   statement->labels->hir(instructions, state);

   const ast_node *label = ir_exec_node_data(ast_node, statement->labels->labels.get_head(), link);
   const unsigned order = label->location.first_line << 10 | (label->location.first_column & 1023);
   body.emit(make_sign(state->linalloc, state->switch_state.switch_nesting_ast->test_expression,
                       NIR_GPU_AV_NOTE_ARM, order, logic_and(falls, logic_not(fell))));
}

bool
gl_gpu_av_is_sign(const ir_call *call)
{
   return call->callee->intrinsic_id == SIGN_INTRINSIC;
}

ir_rvalue *
gl_gpu_av_sign_condition(const ir_call *call)
{
   ir_rvalue *condition = argument(call, CONDITION);
   return condition->is_one() ? NULL : condition;
}

void
gl_gpu_av_emit_sign(nir_builder *b, const ir_call *call, nir_def *condition)
{
   nir_gpu_av_sign(b, (nir_gpu_av_note_kind)argument(call, WHICH)->as_constant()->value.i[0],
                   condition, argument(call, NUMBER)->as_constant()->value.u[0]);
}

void
gl_gpu_av_end_shader(nir_shader *shader, const uint8_t *source_hash)
{
   nir_foreach_function_impl(impl, shader) {
      nir_foreach_block(block, impl) {
         nir_foreach_instr_safe(instr, block) {
            nir_instr_get_debug_info(instr)->spirv_offset =
               source_hash ? gl_gpu_av_source_tag(source_hash) : 0;
            if (instr->type == nir_instr_type_intrinsic &&
                nir_instr_as_intrinsic(instr)->intrinsic == nir_intrinsic_nop)
               nir_instr_remove(instr);
         }
      }
   }
}
