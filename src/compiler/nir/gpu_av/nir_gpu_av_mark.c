/* SPDX-License-Identifier: MIT */

/* The first pass: shows each instruction to each family of checks. */

#include "gpu_av/abi/gpu_av_moved.h"
#include "nir_gpu_av_private.h"

const struct nir_gpu_av_family *const nir_gpu_av_families[] = {
#define FAMILY(name) &nir_gpu_av_##name,
#include "compiler/nir/gpu_av/checks/nir_gpu_av_families.h"
   NULL
};

/* As a variable, so that the driver lowers it as it does the application's. */
static nir_def *
load_system_value(nir_builder *b, gl_system_value location, const glsl_type *type)
{
   return nir_load_var(
      b, nir_get_variable_with_location(b->shader, nir_var_system_value, location, type));
}

static nir_def *
load_invocation(nir_builder *b)
{
   const mesa_shader_stage stage = b->shader->info.stage;
   nir_def *id;

   if (mesa_shader_stage_is_rt(stage)) {
      id = nir_load_ray_launch_id(b);
   } else if (mesa_shader_stage_uses_workgroup(stage)) {
      id = nir_load_global_invocation_id(b, 32);
   } else if (stage == MESA_SHADER_VERTEX) {
      id = nir_vec2(b, nir_load_vertex_id(b),
                    nir_iadd(b, nir_load_instance_id(b), nir_load_base_instance(b)));
   } else if (stage == MESA_SHADER_FRAGMENT) {
      id = nir_f2u32(
         b, nir_trim_vector(b, load_system_value(b, SYSTEM_VALUE_FRAG_COORD, glsl_vec4_type()), 2));
   } else if (stage == MESA_SHADER_TESS_EVAL) {
      id = nir_load_primitive_id(b);
   } else {
      id = nir_vec2(b, nir_load_primitive_id(b), nir_load_invocation_id(b));
   }
   return nir_pad_vector_imm_int(b, id, 0, 3);
}

static bool
writes_memory(nir_shader *shader)
{
   nir_foreach_function_impl(impl, shader) {
      nir_foreach_block(block, impl) {
         nir_foreach_instr(instr, block) {
            if (instr->type == nir_instr_type_intrinsic &&
                nir_intrinsic_writes_external_memory(nir_instr_as_intrinsic(instr)))
               return true;
         }
      }
   }
   return false;
}

/* spirv_to_nir cuts a 64-bit index to the width of its deref.  One that loses
 * bits must stay out of range.
 */
static bool
saturate_index(nir_builder *b, nir_instr *instr, void *data)
{
   nir_deref_instr *deref = instr->type == nir_instr_type_deref ? nir_instr_as_deref(instr) : NULL;
   nir_alu_instr *cut =
      deref && nir_deref_instr_is_arr(deref) ? nir_src_as_alu(deref->arr.index) : NULL;
   if (!cut || cut->op != nir_op_i2i32 || nir_src_bit_size(cut->src[0].src) != 64 ||
       nir_gpu_av_spirv_offset(&cut->instr) != nir_gpu_av_spirv_offset(instr))
      return false;

   b->cursor = nir_before_instr(instr);
   nir_def *wide = nir_mov_alu(b, cut->src[0], 1);
   nir_def *fits = nir_ior(b, nir_ieq(b, wide, nir_i2i64(b, &cut->def)),
                           nir_ieq(b, wide, nir_u2u64(b, &cut->def)));
   nir_src_rewrite(&deref->arr.index, nir_bcsel(b, fits, &cut->def, nir_imm_int(b, INT32_MIN)));
   return true;
}

static bool
is_due(const struct nir_gpu_av_pass *pass, const struct nir_gpu_av_family *family, nir_instr *instr)
{
   switch (pass->options->phase) {
   case NIR_GPU_AV_BEFORE_LINKING:
      return !family->after_linking || family->before_linking_too;
   case NIR_GPU_AV_AFTER_LINKING:
      /* A uniform's load may have come from another stage, without its marker. */
      return family->after_linking ||
             (family->marks_moved_uniforms && gpu_av_was_moved(nir_gpu_av_spirv_offset(instr)) &&
              nir_gpu_av_as_access(instr, nir_var_uniform));
   default:
      return true;
   }
}

/* Returns whether the instruction was the sign of a call's start or end. */
static bool
follow_call(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   if (nir_gpu_av_as_note(instr, NIR_GPU_AV_NOTE_ENTER))
      util_dynarray_append(&pass->calls, nir_gpu_av_spirv_offset(instr));
   else if (!nir_gpu_av_as_note(instr, NIR_GPU_AV_NOTE_LEAVE))
      return false;
   else if (pass->calls.size)
      (void)util_dynarray_pop(&pass->calls, uint32_t);

   nir_instr_remove(instr);
   return true;
}

static void
mark_instr(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   nir_intrinsic_instr *intr =
      instr->type == nir_instr_type_intrinsic ? nir_instr_as_intrinsic(instr) : NULL;
   const nir_intrinsic_op op = intr ? intr->intrinsic : nir_num_intrinsics;

   for (unsigned i = 0; nir_gpu_av_families[i]; i++) {
      pass->b.cursor = nir_before_instr(instr);
      if (nir_gpu_av_families[i]->mark && is_due(pass, nir_gpu_av_families[i], instr))
         nir_gpu_av_families[i]->mark(pass, instr);
   }

   if (pass->options->phase == NIR_GPU_AV_AFTER_LINKING) {
      if (nir_gpu_av_as_note(instr, NIR_GPU_AV_NOTE_STORAGE))
         nir_instr_remove(instr);
      return;
   }

   /* This note and this guard come from spirv_to_nir. */
   if (op == nir_intrinsic_gpu_av_note)
      nir_instr_remove(instr);
   else if (op == nir_intrinsic_gpu_av_guard && !nir_gpu_av_blocks(pass))
      nir_def_replace(&intr->def, intr->src[0].ssa);
   else if (op == nir_intrinsic_memcpy_deref || op == nir_intrinsic_copy_deref)
      pass->stats->unchecked++;
}

static void
mark_impl(struct nir_gpu_av_pass *pass, nir_function_impl *impl)
{
   struct util_dynarray instrs = nir_gpu_av_new_array(pass);
   nir_gpu_av_collect_instrs(impl, &instrs);

   nir_gpu_av_pass_init(pass, impl);

   /* The linker would list what this reads among the program's inputs. */
   if (pass->options->phase != NIR_GPU_AV_BEFORE_LINKING)
      pass->invocation = load_invocation(&pass->entry);

   if (impl->function->is_entrypoint) {
      if (pass->invocation)
         nir_gpu_av_note(&pass->entry, pass->invocation, pass->invocation,
                         .note_kind = NIR_GPU_AV_NOTE_INVOCATION);

      pass->b.cursor = pass->entry.cursor;
      for (unsigned i = 0; nir_gpu_av_families[i]; i++) {
         if (nir_gpu_av_families[i]->mark_entry && is_due(pass, nir_gpu_av_families[i], NULL))
            nir_gpu_av_families[i]->mark_entry(pass);
      }
   }

   util_dynarray_foreach(&instrs, nir_instr *, instr) {
      if (!follow_call(pass, *instr))
         mark_instr(pass, *instr);
   }

   nir_progress(true, impl, nir_metadata_none);
   nir_rematerialize_derefs_in_use_blocks_impl(impl);
}

bool
nir_gpu_av_mark(nir_shader *shader, const struct nir_gpu_av_options *options,
                struct nir_gpu_av_stats *stats)
{
   struct nir_gpu_av_pass pass = {
      .options = options,
      .stats = stats,
      .mem_ctx = ralloc_context(NULL),
      .writes_memory = writes_memory(shader),
   };
   pass.rows_by_offset = _mesa_hash_table_u64_create(pass.mem_ctx);
   pass.calls = nir_gpu_av_new_array(&pass);
   pass.noted = _mesa_hash_table_u64_create(pass.mem_ctx);

   if (options->phase != NIR_GPU_AV_AFTER_LINKING)
      nir_gpu_av_dump(shader, options, "before");

   nir_gpu_av_mark_lines(&pass, shader);

   /* Stores in a fragment shader make depth tests late, and hidden fragments run. */
   shader->info.writes_are_hidden =
      shader->info.stage == MESA_SHADER_FRAGMENT && !pass.writes_memory;

   if (options->user->checks)
      nir_shader_instructions_pass(shader, saturate_index, nir_metadata_control_flow, NULL);

   if (options->user->flags & GPU_AV_NOFMA)
      nir_gpu_av_forbid_fusing(shader);

   nir_shader_clear_pass_flags(shader);
   nir_foreach_function_impl(impl, shader)
      mark_impl(&pass, impl);

   if (options->user->flags & GPU_AV_PRINTF) {
      shader->info.uses_printf = false;
      shader->printf_info_count = 0;
   }

   ralloc_free(pass.mem_ctx);
   return true;
}
