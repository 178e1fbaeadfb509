/* SPDX-License-Identifier: MIT */

#ifndef GL_GPU_AV_IR_H
#define GL_GPU_AV_IR_H

/* What GLSL's front end does for GPU-assisted validation: it keeps source positions,
 * and evaluates nothing that the source does not.
 */

#include "compiler/nir/gpu_av/nir_gpu_av_probes.h"
#include "gl_gpu_av_program.h"

class ast_case_statement;
class ast_node;
class ir_call;
class ir_dereference_array;
class ir_expression;
class ir_if;
class ir_rvalue;
struct _mesa_glsl_parse_state;
struct ir_exec_list;
struct ir_exec_node;
class ir_variable;

/**
 * For "left && right" or "left || right", of which Mesa evaluates both sides.  If right could
 * fault, this appends a branch that evaluates it, and replaces the operands.
 */
void gl_gpu_av_guard_operand(ir_exec_list *instructions, ir_rvalue **left, ir_rvalue **right,
                             bool is_and);

/** The same for two nested statements whose conditions are about to be joined. */
void gl_gpu_av_guard_inner_condition(ir_if *outer, ir_if *inner);

/**
 * A store to a control shader's output[index] becomes a branch for each component.  This appends
 * the same store to an unused vector, and that one is marked.
 */
void gl_gpu_av_note_component_store(ir_exec_list *instructions,
                                    const ir_dereference_array *component, ir_variable *index);

/** Marks a vector's variable index, once the operands are evaluated. */
void gl_gpu_av_begin_expression(nir_builder *b, const ir_expression *expression,
                                nir_def **operands);

/* gl_gpu_av_positions.cpp */

/**
 * Gives an expression's position to what it has come to: to the result, which may be NULL, and
 * to the values and calls without one in the instructions between first and last.
 */
void gl_gpu_av_adopt(const ast_node *origin, ir_exec_node *first, ir_exec_node *last,
                     ir_rvalue *result);

/** Appends a sign for a statement that has no value. */
void gl_gpu_av_sign_statement(ir_exec_list *instructions, const ast_node *statement,
                              _mesa_glsl_parse_state *state);

/** Puts a sign in each arm.  With negated, the source's condition is the opposite. */
void gl_gpu_av_sign_arms(ir_if *branch, const ast_node *origin, bool negated);

/** Stands for the call that turns a case's labels into instructions, and appends a sign. */
void gl_gpu_av_sign_case(ir_exec_list *instructions, ast_case_statement *statement,
                         _mesa_glsl_parse_state *state);

bool gl_gpu_av_is_sign(const ir_call *call);

/** NULL if the sign has none. */
ir_rvalue *gl_gpu_av_sign_condition(const ir_call *call);

void gl_gpu_av_emit_sign(nir_builder *b, const ir_call *call, nir_def *condition);

/** Gives what the builder emits next that position, unless it is NULL. */
void gl_gpu_av_set_position(nir_builder *b, const ast_node *origin);

/**
 * Lasts while a value or a call is evaluated.  What the builder emits has the position of the
 * innermost that has one, wherever the optimizer has taken its operands from.
 */
class gl_gpu_av_scope {
 public:
   gl_gpu_av_scope(nir_builder *b, const ast_node **innermost, const ast_node *origin)
   {
      if (HAVE_GPU_AV && origin) {
         builder = b;
         current = innermost;
         outer = *innermost;
         gl_gpu_av_set_position(builder, *current = origin);
      }
   }

   ~gl_gpu_av_scope()
   {
      if (HAVE_GPU_AV && builder)
         gl_gpu_av_set_position(builder, *current = outer);
   }

 private:
   nir_builder *builder = NULL;
   const ast_node **current = NULL, *outer = NULL;
};

/** Leaves each instruction with the source's tag as its spirv_offset. */
void gl_gpu_av_end_shader(nir_shader *shader, const uint8_t *source_hash);

#endif
