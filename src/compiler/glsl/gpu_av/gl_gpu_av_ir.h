/* SPDX-License-Identifier: MIT */

#ifndef GL_GPU_AV_IR_H
#define GL_GPU_AV_IR_H

/* What GLSL's front end does for GPU-assisted validation: it keeps source positions,
 * and evaluates nothing that the source does not.
 */

#include "gl_gpu_av_program.h"

class ir_dereference_array;
class ir_expression;
class ir_rvalue;
class ir_variable;

/** Whether a check that is on could fail if this were evaluated. */
bool gl_gpu_av_can_fault(ir_rvalue *value);

#define gl_gpu_av_must_not_speculate(value) (gl_gpu_av_wanted() && gl_gpu_av_can_fault(value))

/**
 * A store to a control shader's output[index] becomes a branch for each component.  This appends
 * the same store to an unused vector, and that one is marked.
 */
void gl_gpu_av_note_component_store(ir_exec_list *instructions,
                                    const ir_dereference_array *component, ir_variable *index);

/** Gives what the builder emits next the value's position, if it has one. */
void gl_gpu_av_set_position(nir_builder *b, const ir_rvalue *value);

/** The same, once the operands are evaluated.  It marks a vector's variable index too. */
void gl_gpu_av_begin_expression(nir_builder *b, const ir_expression *expression,
                                nir_def **operands);

/** Leaves each instruction with a line, and with the source's tag as its spirv_offset. */
void gl_gpu_av_end_shader(nir_shader *shader, const uint8_t *source_hash);

#endif
