/* SPDX-License-Identifier: MIT */

/* The first half of a stage's instrumentation, before the linker optimizes it. */

#include "compiler/nir/gpu_av/nir_gpu_av_hooks.h"
#include "gpu_av/abi/gpu_av_sites.h"
#include "gpu_av/output/gpu_av_session.h"
#include "main/consts_exts.h"
#include "main/shader_types.h"
#include "util/os_time.h"
#include "gl_gpu_av_program.h"

/* The linker rewrites derefs before it marks, so for now the marker has the vector's value. */
void
gl_gpu_av_note_component(nir_builder *b, nir_def *vector, nir_def *index, bool is_store)
{
   nir_gpu_av_note(b, vector, index,
                   .note_kind =
                      is_store ? NIR_GPU_AV_NOTE_COMPONENT_STORE : NIR_GPU_AV_NOTE_COMPONENT_LOAD);
}

nir_def *
gl_gpu_av_guard_component(nir_builder *b, nir_def *value, nir_def *vector, nir_def *index)
{
   return gpu_av_check_enabled(gpu_av_options_get(), GPU_AV_ARRAY_BOUNDS)
             ? nir_gpu_av_guard(b, value, index, .range = vector->num_components)
             : value;
}

/* spirv_to_nir's markers have a deref.  In GLSL the vector's load is a site of its own, if it is
 * loaded at all, so the marker gets a stand-in of the same name and size.
 */
static bool
name_vector(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   if ((!nir_gpu_av_as_note(&intr->instr, NIR_GPU_AV_NOTE_COMPONENT_LOAD) &&
        !nir_gpu_av_as_note(&intr->instr, NIR_GPU_AV_NOTE_COMPONENT_STORE)) ||
       nir_src_as_deref(intr->src[0]))
      return false;

   nir_intrinsic_instr *load = nir_src_as_intrinsic(intr->src[0]);
   const nir_variable *var =
      load && load->intrinsic == nir_intrinsic_load_deref ? nir_intrinsic_get_var(load, 0) : NULL;
   nir_variable *stand_in = nir_local_variable_create(
      b->impl, glsl_uvec_type(intr->src[0].ssa->num_components), var ? var->name : NULL);

   b->cursor = nir_before_instr(&intr->instr);
   nir_src_rewrite(&intr->src[0], &nir_build_deref_var(b, stand_in)->def);
   return true;
}

static bool
remove_marker(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   return nir_gpu_av_strip(intr);
}

static void
release_shader(void *program)
{
   gpu_av_shader_unref(((struct gl_gpu_av_program *)program)->shader);
}

struct gl_gpu_av_program *
gl_gpu_av_create_program(struct gl_program *program, struct gpu_av_shader *shader)
{
   struct gl_gpu_av_program *av = rzalloc(program, struct gl_gpu_av_program);
   if (av) {
      av->shader = gpu_av_shader_ref(shader);
      ralloc_set_destructor(av, release_shader);
   }
   return av;
}

static void
begin_program(const struct gl_constants *consts, struct gl_program *program,
              struct gpu_av_shader *shader, const char *label)
{
   const struct gl_gpu_av_context *context = consts->GpuAv;

   gpu_av_shader_set_name(shader, label);
   if (!gpu_av_shader_selected(shader, label))
      return;
   if (!(context->stages & BITFIELD_BIT(gpu_av_shader_id(shader)->stage))) {
      gpu_av_shader_skipped(shader, "the driver has no storage buffers in this stage");
      return;
   }

   struct gl_gpu_av_program *av = gl_gpu_av_create_program(program, shader);
   struct gpu_av_site_table *table = av ? gpu_av_site_table_create(shader, 0) : NULL;
   if (!table) {
      ralloc_free(av);
      gpu_av_shader_skipped(shader, "out of memory");
      return;
   }

   const uint8_t excuse = consts->RobustAccess ? GPU_AV_EXCUSE_ROBUST_CONTEXT : GPU_AV_EXCUSE_NONE;
   ralloc_steal(av, table);
   av->options = (struct nir_gpu_av_options){
      .user = context->options,
      .driver = &context->driver,
      .table = table,
      .excuses = { .uniform_buffers = excuse, .storage_buffers = excuse, .images = excuse },
      .opaque_descriptors = true,
      .phase = NIR_GPU_AV_BEFORE_LINKING,
   };
   av->trusts_robustness = consts->RobustAccess && !(context->options->flags & GPU_AV_STRICT);
   program->gpu_av = av;
}

void
gl_gpu_av_begin_program(const struct gl_constants *consts, struct gl_program *program,
                        struct gpu_av_shader *shader, const char *label)
{
   if (shader)
      begin_program(consts, program, shader, label);
   else
      gpu_av_report_notice(consts->GpuAv->session, "out of memory: a shader is not instrumented");
   gpu_av_shader_unref(shader);
}

void
gl_gpu_av_unmark(nir_shader *nir)
{
   NIR_PASS(_, nir, nir_shader_intrinsics_pass, remove_marker, nir_metadata_control_flow, NULL);
   nir->has_debug_info = false;
}

void
gl_gpu_av_mark(const struct gl_constants *consts, struct gl_shader_program *shader_program,
               struct gl_program *program)
{
   nir_shader *nir = program->nir;

   if (consts->GpuAv) {
      gl_gpu_av_begin_program(consts, program,
                              gl_gpu_av_identify(consts->GpuAv->session, shader_program, nir),
                              shader_program->Label);
   }

   if (!program->gpu_av) {
      gl_gpu_av_unmark(nir);
      return;
   }

   NIR_PASS(_, nir, nir_shader_intrinsics_pass, name_vector, nir_metadata_control_flow, NULL);
   NIR_PASS(_, nir, nir_gpu_av_mark, &program->gpu_av->options, &program->gpu_av->stats);
}

void
gl_gpu_av_block_arrays(struct gl_program *program, unsigned modes)
{
   NIR_PASS(_, program->nir, nir_gpu_av_block_arrays, &program->gpu_av->options, modes);
}

nir_deref_instr *
gl_gpu_av_accessed_block(const nir_intrinsic_instr *intr)
{
   const unsigned source = intr->intrinsic == nir_intrinsic_gpu_av_guard;
   nir_deref_instr *deref =
      nir_intrinsic_infos[intr->intrinsic].num_srcs ? nir_src_as_deref(intr->src[source]) : NULL;
   return deref && nir_deref_mode_is_one_of(deref, nir_var_mem_ubo | nir_var_mem_ssbo) ? deref
                                                                                       : NULL;
}

static bool
picks_missing_block(nir_deref_instr *deref)
{
   for (nir_deref_instr *parent; (parent = nir_deref_instr_parent(deref)); deref = parent) {
      if (deref->deref_type == nir_deref_type_array &&
          glsl_type_is_interface(glsl_without_array(deref->type)) &&
          nir_src_is_const(deref->arr.index) &&
          nir_src_as_uint(deref->arr.index) >= glsl_get_length(parent->type))
         return true;
   }
   return false;
}

/* The access may never run in a valid program.  So an unused load stays, from which the linker
 * lists the same blocks as it would have.
 */
static bool
skip_missing_block(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   const nir_intrinsic_info *info = &nir_intrinsic_infos[intr->intrinsic];
   nir_deref_instr *deref = gl_gpu_av_accessed_block(intr);
   if (!deref || !picks_missing_block(deref))
      return false;

   b->cursor = nir_before_instr(&intr->instr);
   if (info->has_dest)
      nir_def_rewrite_uses(&intr->def,
                           nir_imm_zero(b, intr->def.num_components, intr->def.bit_size));
   if (intr->intrinsic == nir_intrinsic_store_deref)
      nir_load_deref(b, deref);
   if (!(info->flags & NIR_INTRINSIC_CAN_ELIMINATE))
      nir_instr_remove(&intr->instr);
   return true;
}

void
gl_gpu_av_block_missing(struct gl_program *program)
{
   const struct gpu_av_options *user = program->gpu_av->options.user;
   if (gpu_av_check_enabled(user, GPU_AV_DESCRIPTOR_INDEX) && !(user->flags & GPU_AV_FAST))
      NIR_PASS(_, program->nir, nir_shader_intrinsics_pass, skip_missing_block,
               nir_metadata_control_flow, NULL);
}

void
gl_gpu_av_salt(const struct gl_constants *consts, uint8_t hash[BLAKE3_OUT_LEN])
{
   hash[0] ^= consts->RobustAccess;
   gpu_av_salt_cache_id(consts->GpuAv->options, hash, BLAKE3_OUT_LEN);
}

void
gl_gpu_av_salt_program_key(const struct gl_constants *consts,
                           const struct gl_shader_program *shader_program, char **key)
{
   blake3_hash salt = { 0 };
   char text[BLAKE3_HEX_LEN];
   gl_gpu_av_salt(consts, salt);
   _mesa_blake3_format(text, salt);
   ralloc_asprintf_append(key, "gpu-av: %s\n", text);

   /* A cached program has no NIR to dump, so this key matches none. */
   if (consts->GpuAv->options->flags & GPU_AV_DUMP)
      ralloc_asprintf_append(key, "dump: %" PRId64 "\n", os_time_get_nano());

   /* The filter sees all labels, and a shader object's is its file's name. */
   if (consts->GpuAv->options->filter && shader_program->Label)
      ralloc_asprintf_append(key, "label: %s\n", shader_program->Label);
   for (unsigned i = 0; i < shader_program->NumShaders; i++) {
      if (shader_program->Shaders[i]->Label)
         ralloc_asprintf_append(key, "label %u: %s\n", i, shader_program->Shaders[i]->Label);
   }
}
