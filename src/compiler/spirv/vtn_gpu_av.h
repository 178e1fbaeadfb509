/* SPDX-License-Identifier: MIT */

#ifndef VTN_GPU_AV_H
#define VTN_GPU_AV_H

/* Names the variables that have no OpName from NonSemantic.Shader.DebugInfo.100.  No other
 * part of the compiler reads those instructions, so a malformed one is passed over.
 */

#include "NonSemanticShaderDebugInfo100.h"
#include "vtn_private.h"

static inline const struct vtn_value *
vtn_gpu_av_value(const struct vtn_builder *b, uint32_t id, enum vtn_value_type type)
{
   return id < b->value_id_bound && b->values[id].value_type == type ? &b->values[id] : NULL;
}

static inline void
vtn_gpu_av_name_variable(const struct vtn_builder *b, uint32_t variable, uint32_t string)
{
   const struct vtn_value *name = vtn_gpu_av_value(b, string, vtn_value_type_string);
   const struct vtn_value *value = vtn_gpu_av_value(b, variable, vtn_value_type_pointer);
   nir_variable *var = value && value->pointer->var ? value->pointer->var->var : NULL;

   if (name && var && (!var->name || !var->name[0]))
      nir_variable_set_name(b->shader, var, name->str);
}

/** Call once the functions are emitted. */
static inline void
vtn_gpu_av_name_variables(const struct vtn_builder *b)
{
   /* The header has five words. */
   const uint32_t *w = b->spirv + 5, *end = b->spirv + b->spirv_word_count;
   uint32_t debug_info = 0, *local_names = NULL;

   for (unsigned count; w < end; w += count) {
      const SpvOp opcode = w[0] & SpvOpCodeMask;
      count = w[0] >> SpvWordCountShift;

      if (opcode == SpvOpExtInstImport &&
          !strcmp((const char *)&w[2], "NonSemantic.Shader.DebugInfo.100")) {
         local_names = local_names ? local_names : calloc(b->value_id_bound, sizeof(uint32_t));
         debug_info = w[1];
      }
      if (opcode != SpvOpExtInst || count < 7 || w[3] != debug_info || !local_names)
         continue;

      if (w[4] == NonSemanticShaderDebugInfo100DebugGlobalVariable && count > 12)
         vtn_gpu_av_name_variable(b, w[12], w[5]);
      else if (w[4] == NonSemanticShaderDebugInfo100DebugLocalVariable && w[2] < b->value_id_bound)
         local_names[w[2]] = w[5];
      else if (w[4] == NonSemanticShaderDebugInfo100DebugDeclare && w[5] < b->value_id_bound)
         vtn_gpu_av_name_variable(b, w[6], local_names[w[5]]);
   }
   free(local_names);
}

#endif
