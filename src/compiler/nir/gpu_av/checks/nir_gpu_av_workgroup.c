/* SPDX-License-Identifier: MIT */

/* Workgroup memory for checks, beside the application's.
 *
 * It is addressed by offset, from shader_info::shared_size.  So it does not matter
 * whether the driver has laid out the application's variables yet.  The limits that
 * the application sees stay as they are: a check that finds no room is left out.
 */

#include "nir_gpu_av_workgroup.h"

#define WORD_SIZE 4

/* No variable needs more. */
#define MAX_ALIGNMENT 32

bool
nir_gpu_av_checks_workgroup(const struct nir_gpu_av_pass *pass, enum gpu_av_check check)
{
   return pass->workgroup && pass->b.impl->function->is_entrypoint &&
          nir_gpu_av_checks(pass, check);
}

void
nir_gpu_av_add_note(nir_builder *b, enum nir_gpu_av_note_kind kind)
{
   nir_def *zero = nir_imm_int(b, 0);
   nir_gpu_av_note(b, zero, zero, .note_kind = kind);
}

nir_intrinsic_instr *
nir_gpu_av_as_workgroup_barrier(nir_instr *instr)
{
   nir_intrinsic_instr *barrier = nir_gpu_av_as_intrinsic(instr, nir_intrinsic_barrier);
   return barrier && nir_intrinsic_execution_scope(barrier) >= SCOPE_WORKGROUP ? barrier : NULL;
}

void
nir_gpu_av_judge(nir_builder *b, nir_intrinsic_instr *marker, nir_def *bad, enum gpu_av_rule rule,
                 nir_def *first, nir_def *second, nir_def *third)
{
   nir_src_rewrite(&marker->src[0], nir_gpu_av_rule_if(b, bad, rule, NULL));
   nir_src_rewrite(&marker->src[1], nir_gpu_av_rule_values(b, first, second, third));
}

nir_def *
nir_gpu_av_load_word(nir_builder *b, nir_def *word)
{
   return nir_load_shared(b, 1, 32, nir_imul_imm(b, word, WORD_SIZE), .align_mul = WORD_SIZE,
                          .access = ACCESS_IN_BOUNDS);
}

void
nir_gpu_av_store_word(nir_builder *b, nir_def *word, nir_def *value)
{
   nir_store_shared(b, value, nir_imul_imm(b, word, WORD_SIZE), .align_mul = WORD_SIZE,
                    .access = ACCESS_IN_BOUNDS);
}

nir_def *
nir_gpu_av_update_word(nir_builder *b, nir_def *word, nir_atomic_op op, nir_def *value)
{
   return nir_shared_atomic(b, 32, nir_imul_imm(b, word, WORD_SIZE), value, .atomic_op = op);
}

void
nir_gpu_av_replace_word(nir_builder *b, nir_def *word, nir_def *expected, nir_def *value)
{
   nir_shared_atomic_swap(b, 32, nir_imul_imm(b, word, WORD_SIZE), expected, value,
                          .atomic_op = nir_atomic_op_cmpxchg);
}

nir_instr *
nir_gpu_av_wait_for_workgroup(nir_builder *b)
{
   return &nir_barrier(b, .execution_scope = SCOPE_WORKGROUP, .memory_scope = SCOPE_WORKGROUP,
                       .memory_semantics = NIR_MEMORY_ACQ_REL, .memory_modes = nir_var_mem_shared)
              ->instr;
}

void
nir_gpu_av_clear_words(struct nir_gpu_av_pass *pass, uint32_t first, uint32_t count)
{
   nir_builder *b = &pass->b;
   nir_variable *next = nir_local_variable_create(b->impl, glsl_uint_type(), "gpu_av_next_word");
   nir_store_var(b, next, nir_iadd_imm(b, pass->workgroup->index, first), 1);

   nir_push_loop(b)->control = nir_loop_control_dont_unroll;
   {
      nir_def *word = nir_load_var(b, next);
      nir_break_if(b, nir_uge_imm(b, word, first + count));
      nir_gpu_av_store_word(b, word, nir_imm_int(b, 0));
      nir_store_var(b, next, nir_iadd(b, word, pass->workgroup->invocations), 1);
   }
   nir_pop_loop(b, NULL);
}

/* At least what the driver will give to the variables. */
static uint64_t
size_of_variables(nir_shader *shader)
{
   uint64_t total = 0;
   unsigned aliased = 0;

   nir_foreach_variable_with_modes(var, shader, nir_var_mem_shared) {
      unsigned size, alignment;
      if (shader->info.shared_memory_explicit_layout)
         size = glsl_get_explicit_size(var->type, false);
      else
         glsl_get_natural_size_align_bytes(var->type, &size, &alignment);

      if (var->data.aliased_shared_memory)
         aliased = MAX2(aliased, size + MAX_ALIGNMENT);
      else
         total += size + MAX_ALIGNMENT;
   }
   return total + aliased;
}

int
nir_gpu_av_reserve_words(struct nir_gpu_av_pass *pass, enum gpu_av_check check, uint32_t count)
{
   nir_shader *shader = pass->b.shader;
   struct nir_gpu_av_workgroup *workgroup = pass->workgroup;
   const struct nir_gpu_av_driver *driver = pass->options->driver;
   const uint32_t limit = shader->info.stage == MESA_SHADER_TASK   ? driver->task_memory
                          : shader->info.stage == MESA_SHADER_MESH ? driver->mesh_memory
                                                                   : driver->compute_memory;

   const uint32_t first = DIV_ROUND_UP(shader->info.shared_size, WORD_SIZE);
   const uint64_t end = ((uint64_t)first + count) * WORD_SIZE;
   if (end + size_of_variables(shader) > limit) {
      pass->stats->without_room |= BITFIELD_BIT(check);
      pass->stats->workgroup_memory = limit;
      return -1;
   }
   shader->info.shared_size = end;

   if (!workgroup->has_memory) {
      pass->b.cursor = nir_after_instr(workgroup->start);
      workgroup->start = nir_gpu_av_wait_for_workgroup(&pass->b);
      workgroup->has_memory = true;
   }

   pass->b.cursor = nir_before_instr(workgroup->start);
   nir_gpu_av_clear_words(pass, first, count);
   return (int)first;
}

static void
mark_entry(struct nir_gpu_av_pass *pass)
{
   nir_builder *b = &pass->b;
   const bool checks_memory =
      nir_gpu_av_checks(pass, GPU_AV_SHARED_RACE) || nir_gpu_av_checks(pass, GPU_AV_UNINIT_SHARED);
   if (!mesa_shader_stage_uses_workgroup(b->shader->info.stage) ||
       !(checks_memory || nir_gpu_av_checks(pass, GPU_AV_BARRIER_DIVERGENCE)))
      return;

   pass->workgroup = rzalloc(pass->mem_ctx, struct nir_gpu_av_workgroup);
   if (checks_memory)
      nir_gpu_av_find_regions(pass);

   nir_def *own = nir_vec2(b, nir_load_local_invocation_index(b), nir_load_subgroup_size(b));
   nir_gpu_av_note(b, own, nir_load_workgroup_size(b), .note_kind = NIR_GPU_AV_NOTE_WORKGROUP);
}

static void
read_note(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *note)
{
   nir_builder *b = &pass->b;
   b->cursor = nir_before_instr(&note->instr);

   struct nir_gpu_av_workgroup *workgroup = rzalloc(pass->mem_ctx, struct nir_gpu_av_workgroup);
   nir_def *size = note->src[1].ssa;
   workgroup->index = nir_channel(b, note->src[0].ssa, 0);
   workgroup->subgroup_size = nir_channel(b, note->src[0].ssa, 1);
   workgroup->size = size;
   workgroup->invocations = nir_imul(
      b, nir_imul(b, nir_channel(b, size, 0), nir_channel(b, size, 1)), nir_channel(b, size, 2));
   workgroup->start = nir_def_instr(nir_imm_int(b, 0));

   pass->workgroup = workgroup;
   nir_instr_remove(&note->instr);
}

static void
expand(struct nir_gpu_av_pass *pass, const struct util_dynarray *instrs)
{
   util_dynarray_foreach(instrs, nir_instr *, instr) {
      nir_intrinsic_instr *note = nir_gpu_av_as_note(*instr, NIR_GPU_AV_NOTE_WORKGROUP);
      if (note)
         read_note(pass, note);

      /* A branch that only some subgroups take would put them out of step at later
       * workgroup barriers, and checks make more branches real.
       */
      nir_intrinsic_instr *barrier = nir_gpu_av_as_intrinsic(*instr, nir_intrinsic_barrier);
      if (barrier && pass->options->driver->subgroup_barriers_yield &&
          nir_intrinsic_execution_scope(barrier) == SCOPE_SUBGROUP)
         nir_intrinsic_set_execution_scope(barrier, SCOPE_NONE);
   }
}

const struct nir_gpu_av_family nir_gpu_av_workgroup = { .mark_entry = mark_entry,
                                                        .expand = expand };
