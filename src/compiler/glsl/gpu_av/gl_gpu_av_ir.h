/* SPDX-License-Identifier: MIT */

#ifndef GL_GPU_AV_IR_H
#define GL_GPU_AV_IR_H

/* What GLSL's front end does for GPU-assisted validation: it keeps source positions,
 * and evaluates nothing that the source does not.
 */

#include "gl_gpu_av_program.h"

class ir_dereference_array;
class ir_expression;
class ir_if;
class ir_rvalue;
struct ir_exec_list;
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

/** Makes the statement's condition "condition && value", with a branch around the value. */
void gl_gpu_av_add_condition(ir_if *stmt, ir_rvalue *value);

/** Lets the loops unroll whose exits have such a value.  It comes before any lowering. */
void gl_gpu_av_split_loop_exits(ir_exec_list *instructions);

/** Gives what the builder emits next the value's position, if it has one. */
void gl_gpu_av_set_position(nir_builder *b, const ir_rvalue *value);

/** The same, once the operands are evaluated.  It marks a vector's variable index too. */
void gl_gpu_av_begin_expression(nir_builder *b, const ir_expression *expression,
                                nir_def **operands);

/** Leaves each instruction with a line, and with the source's tag as its spirv_offset. */
void gl_gpu_av_end_shader(nir_shader *shader, const uint8_t *source_hash);

#endif
