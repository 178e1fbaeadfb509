/* SPDX-License-Identifier: MIT */

/* The second half of a stage's instrumentation, once the linker has laid out what the
 * application can ask about.  Nothing here enters a resource list or changes a count.
 */

#include "compiler/nir/nir_builder.h"
#include "compiler/nir/nir_serialize.h"
#include "gpu_av/output/gpu_av_session.h"
#include "pipe/p_screen.h"
#include "program/prog_parameter.h"
#include "state_tracker/st_context.h"
#include "st_gpu_av_private.h"

/* What variants add, such as clip planes, and the window's transform. */
#define LATER_CONSTANTS 64

unsigned
st_gpu_av_slot(const struct gl_context *ctx, mesa_shader_stage stage)
{
   return ctx->screen->shader_caps[stage].max_shader_buffers - 1;
}

bool
st_gpu_av_takes_slot(const struct gl_context *ctx, const struct gl_program *program)
{
   if (!program->shader_program)
      return false;

   /* A fragment shader's record goes with its primitives.  Slot 0 has the uniforms. */
   if (st_gpu_av_is_native(ctx))
      return program->info.stage != MESA_SHADER_FRAGMENT &&
             program->info.num_ubos >= st_gpu_av_context(ctx)->record_slot;

   /* As st_bind_atomics() does, this counts the counters of all of the program's stages. */
   unsigned counters = 0;
   for (unsigned i = 0; !ctx->st->has_hw_atomics && i < program->sh.data->NumAtomicBuffers; i++)
      counters = MAX2(counters, program->sh.data->AtomicBuffers[i].Binding + 1);

   return program->info.num_ssbos + counters > st_gpu_av_slot(ctx, program->info.stage);
}

struct constants {
   struct gl_program *program;
   nir_variable *var;
};

static nir_def *
load_constant(nir_builder *b, const struct constants *constants, nir_def *index)
{
   nir_def *four = nir_load_array_var(b, constants->var, nir_ushr_imm(b, index, 2));
   return nir_vector_extract(b, four, nir_iand_imm(b, index, 3));
}

static unsigned
first_block(const struct constants *constants, enum nir_gpu_av_block_set set)
{
   return set == NIR_GPU_AV_STORAGE_BLOCKS ? constants->program->info.num_ubos : 0;
}

static nir_def *
block_size(nir_builder *b, enum nir_gpu_av_block_set set, nir_def *slot, void *data)
{
   const struct constants *constants = data;
   constants->program->gpu_av->reads_sizes = true;
   return load_constant(b, constants,
                        nir_iadd_imm(b, slot, ST_GPU_AV_FIRST_SIZE + first_block(constants, set)));
}

static void
note_extent(enum nir_gpu_av_block_set set, uint32_t slot, uint32_t end, void *data)
{
   const struct constants *constants = data;
   uint32_t *most = &constants->program->gpu_av->block_ends[first_block(constants, set) + slot];
   *most = MAX2(*most, end);
}

static nir_def *
find_timer(nir_builder *b, nir_def **shard_mask, void *constants)
{
   nir_def *word = load_constant(b, constants, nir_imm_int(b, 1));
   *shard_mask = nir_iand_imm(b, word, GPU_AV_WIDE_SHARDS - 1);
   return nir_u2u64(b, nir_iand_imm(b, word, ~(GPU_AV_WIDE_SHARDS - 1u)));
}

static unsigned
block_count(const struct gl_program *program)
{
   return program->shader_program ? program->info.num_ubos + program->info.num_ssbos : 0;
}

/* Returns NULL if they do not fit. */
static nir_variable *
add_constants(const struct gl_context *ctx, struct gl_program *program)
{
   const mesa_shader_stage stage = program->info.stage;
   const unsigned count = DIV_ROUND_UP(ST_GPU_AV_FIRST_SIZE + block_count(program), 4);
   const unsigned later = mesa_shader_stage_is_compute(stage) ? 0 : LATER_CONSTANTS;
   if (4 * (ALIGN_POT(program->Parameters->NumParameterValues, 4) + 4 * count + later) >
       ctx->screen->shader_caps[stage].max_const_buffer0_size)
      return NULL;

   nir_variable *var = nir_variable_create(
      program->nir, nir_var_uniform, glsl_array_type(glsl_uvec4_type(), count, 0), "gpu_av_state");
   var->num_state_slots = count;
   var->state_slots = rzalloc_array(program->nir, nir_state_slot, count);

   for (unsigned i = 0; i < count; i++) {
      const gl_state_index16 tokens[STATE_LENGTH] = { STATE_GPU_AV, (gl_state_index16)i,
                                                      (gl_state_index16)stage };
      memcpy(var->state_slots[i].tokens, tokens, sizeof(tokens));
      _mesa_add_state_reference(program->Parameters, tokens);
   }
   return var;
}

static bool
frag_coord_to_input(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   const nir_deref_instr *deref =
      intr->intrinsic == nir_intrinsic_load_deref ? nir_src_as_deref(intr->src[0]) : NULL;
   if (!deref || deref->deref_type != nir_deref_type_var ||
       !nir_deref_mode_is(deref, nir_var_system_value) ||
       deref->var->data.location != SYSTEM_VALUE_FRAG_COORD)
      return false;

   b->cursor = nir_before_instr(&intr->instr);
   nir_def *pixel = nir_load_barycentric_pixel(b, 32, .interp_mode = INTERP_MODE_SMOOTH);
   nir_def_replace(&intr->def,
                   nir_load_interpolated_input(b, 4, 32, pixel, nir_imm_int(b, 0),
                                               .io_semantics.location = VARYING_SLOT_POS));
   return true;
}

/* Where a driver has no subgroups, each invocation is one.  All of these are ours. */
static bool
lower_subgroup(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   b->cursor = nir_before_instr(&intr->instr);
   if (intr->intrinsic == nir_intrinsic_ballot)
      nir_def_replace(&intr->def, nir_b2iN(b, intr->src[0].ssa, intr->def.bit_size));
   else if (intr->intrinsic == nir_intrinsic_load_subgroup_invocation)
      nir_def_replace(&intr->def, nir_imm_int(b, 0));
   else if (intr->intrinsic == nir_intrinsic_load_subgroup_size)
      nir_def_replace(&intr->def, nir_imm_int(b, 1));
   else if (intr->intrinsic == nir_intrinsic_read_first_invocation)
      nir_def_replace(&intr->def, intr->src[0].ssa);
   else
      return false;
   return true;
}

/* One shader has a table for each way in which it is linked. */
static uint64_t
table_key(const struct gpu_av_site_table *table, const nir_shader *nir)
{
   struct blob blob;
   blob_init(&blob);
   blob_write_uint64(&blob, gpu_av_shader_key(table->shader));
   gpu_av_site_table_serialize(table, &blob);
   nir_serialize(&blob, nir, true);

   blake3_hash hash;
   uint64_t key;
   _mesa_blake3_compute(blob.data, blob.size, hash);
   memcpy(&key, hash, sizeof(key));
   blob_finish(&blob);
   return MAX2(key, 1);
}

static void
simplify(nir_shader *nir)
{
   NIR_PASS(_, nir, nir_lower_vars_to_ssa);

   for (bool progress = true; progress;) {
      progress = false;
      NIR_PASS(progress, nir, nir_opt_copy_prop);
      NIR_PASS(progress, nir, nir_opt_constant_folding);
      NIR_PASS(progress, nir, nir_opt_remove_phis);
      NIR_PASS(progress, nir, nir_opt_dce);
      NIR_PASS(progress, nir, nir_opt_dead_cf);
   }
   NIR_PASS(_, nir, nir_opt_cse);
}

static bool
could_test_early(nir_shader *nir)
{
   const uint64_t late_outputs = BITFIELD64_BIT(FRAG_RESULT_DEPTH) |
                                 BITFIELD64_BIT(FRAG_RESULT_STENCIL) |
                                 BITFIELD64_BIT(FRAG_RESULT_SAMPLE_MASK);
   if (nir->info.stage != MESA_SHADER_FRAGMENT || !nir->info.writes_are_hidden)
      return false;

   nir_shader_gather_info(nir, nir_shader_get_entrypoint(nir));
   return !nir->info.fs.early_fragment_tests && !nir->info.fs.uses_discard &&
          !nir->info.fs.uses_fbfetch_output && !(nir->info.outputs_written & late_outputs);
}

static void
pass_address(const struct gl_context *ctx, nir_shader *nir, const struct constants *constants)
{
   nir_builder b = nir_builder_at(nir_before_impl(nir_shader_get_entrypoint(nir)));
   nir_def *low = load_constant(&b, constants, nir_imm_int(&b, 0));

   if (st_gpu_av_is_native(ctx)) {
      nir_def *high = load_constant(&b, constants, nir_imm_int(&b, 1));
      st_gpu_av_lower_record(nir, nir_pack_64_2x32_split(&b, low, high));
   } else {
      st_gpu_av_lower_hidden(nir, st_gpu_av_slot(ctx, nir->info.stage), low,
                             ctx->screen->caps.shader_atomic_int64);
   }
}

/* shader_program is NULL for a legacy program, which has no blocks. */
static void
instrument(struct gl_context *ctx, const struct gl_shader_program *shader_program,
           struct gl_program *program, const char *label)
{
   struct gl_gpu_av_program *av = program->gpu_av;
   nir_shader *nir = program->nir;
   const mesa_shader_stage stage = nir->info.stage;
   const bool is_native = st_gpu_av_is_native(ctx), takes_slot = st_gpu_av_takes_slot(ctx, program);
   const bool needs_address = !is_native || takes_slot;
   const bool needs_constants =
      needs_address ||
      (block_count(program) && gpu_av_check_enabled(av->options.user, GPU_AV_BUFFER_BOUNDS));
   struct constants constants = { program, needs_constants ? add_constants(ctx, program) : NULL };

   av->skipped = needs_constants && !constants.var ? GL_GPU_AV_NO_CONSTANTS
                 : takes_slot && !is_native        ? GL_GPU_AV_NO_SLOT
                                                   : GL_GPU_AV_NOT_SKIPPED;

   struct gpu_av_options user = *av->options.user;
   if (!constants.var)
      user.checks &= ~BITFIELD_BIT(GPU_AV_BUFFER_BOUNDS);

   struct nir_gpu_av_driver driver = *av->options.driver;
   driver.native = !needs_address;

   av->options.driver = &driver;
   av->options.user = &user;
   av->options.phase = NIR_GPU_AV_AFTER_LINKING;
   av->options.block_size = block_size;
   av->options.note_extent = note_extent;
   av->options.find_timer = !is_native && constants.var ? find_timer : NULL;
   av->options.data = &constants;

   if (shader_program) {
      /* What gl_gpu_av_block_missing() has left is no site. */
      NIR_PASS(_, nir, nir_opt_dce);

      /* Range analysis knows the ids in a workgroup only as intrinsics. */
      if (mesa_shader_stage_uses_workgroup(stage))
         NIR_PASS(_, nir, nir_lower_system_values);

      NIR_PASS(_, nir, nir_gpu_av_block_arrays, &av->options,
               nir_var_image | nir_var_mem_ubo | nir_var_mem_ssbo);
      st_gpu_av_raise_blocks(nir, shader_program);
   }

   NIR_PASS(_, nir, nir_gpu_av_mark, &av->options, &av->stats);
   av->could_test_early = !is_native && !av->skipped && could_test_early(nir);
   av->options.table->key = table_key(av->options.table, nir);
   st_gpu_av_expand(nir, av);
   st_gpu_av_lower_blocks(nir);

   if (av->skipped)
      NIR_PASS(_, nir, st_gpu_av_remove_hidden, UINT32_MAX);
   else if (needs_address)
      pass_address(ctx, nir, &constants);

   const struct pipe_caps *caps = &ctx->screen->caps;
   if (!caps->shader_ballot && !(caps->shader_subgroup_supported_stages & BITFIELD_BIT(stage)))
      NIR_PASS(_, nir, nir_shader_intrinsics_pass, lower_subgroup, nir_metadata_control_flow, NULL);

   const bool adds_input = stage == MESA_SHADER_FRAGMENT && !ctx->Const.GLSLFragCoordIsSysVal;
   if (adds_input)
      NIR_PASS(_, nir, nir_shader_intrinsics_pass, frag_coord_to_input, nir_metadata_control_flow,
               NULL);

   simplify(nir);
   if (adds_input)
      NIR_PASS(_, nir, nir_recompute_io_bases, nir_var_shader_in);

   nir_gpu_av_log_stats(nir, &av->options, &av->stats, ctx->Const.GpuAv->session);
   nir->has_debug_info = false;

   av->options = (struct nir_gpu_av_options){ .table = av->options.table };
   st_gpu_av_publish(av, label);
}

void
st_gpu_av_lower_buffers(struct gl_context *ctx, struct gl_shader_program *shader_program,
                        struct gl_program *program)
{
   instrument(ctx, shader_program, program, shader_program->Label);
}

/* Fixed function has no text, but the same state makes the same code. */
static void
hash_legacy(const struct gl_program *program, blake3_hash hash)
{
   if (program->String) {
      _mesa_blake3_compute(program->String, strlen((const char *)program->String), hash);
      return;
   }

   struct blob blob;
   blob_init(&blob);
   nir_serialize(&blob, program->nir, true);
   _mesa_blake3_compute(blob.data, blob.size, hash);
   blob_finish(&blob);
}

void
st_gpu_av_instrument_legacy(struct gl_context *ctx, struct gl_program *program)
{
   struct st_gpu_av_group *group = st_gpu_av_context(ctx)->group;
   const char *label = program->String || program->ati_fs ? "assembly" : "fixed function";

   if (program->String && group->options.checks)
      gpu_av_report_gaps(group->session, BITFIELD_BIT(GPU_AV_GAP_GL_ASSEMBLY));

   ralloc_free(program->gpu_av);
   program->gpu_av = NULL;
   if (!(group->legacy_options.flags & GPU_AV_TIME))
      return;

   struct gpu_av_shader_id id = { .stage = program->info.stage, .entry = "main" };
   hash_legacy(program, id.hash);
   gl_gpu_av_begin_program(&ctx->Const, program, gpu_av_shader_get(group->session, &id, NULL, 0),
                           label);
   if (!program->gpu_av)
      return;

   program->gpu_av->options.user = &group->legacy_options;
   instrument(ctx, NULL, program, label);
   if (program->Parameters->NumParameters)
      ST_SET_STATES(program->affected_states, ctx->DriverFlags.NewShaderConstants[id.stage]);
}
