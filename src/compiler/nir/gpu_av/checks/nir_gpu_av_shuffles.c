/* SPDX-License-Identifier: MIT */

/* undefined-op, for a value that is read from an invocation which is inactive or does not exist.
 *
 * Reductions let shuffles up and down run off the subgroup's end, and then ignore those lanes.
 * A fragment shader may read from helpers, which some drivers leave out of a ballot.  So neither
 * is checked.
 */

#include "compiler/nir/gpu_av/analysis/nir_gpu_av_uses.h"
#include "nir_gpu_av_checks.h"

struct shuffle {
   nir_instr *instr;
   /* What the rest of the shader reads instead, since only ALU results can be followed. */
   nir_def *copy;
   nir_def *source, *bad;
};

static void
find_shuffle(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *intr,
             struct util_dynarray *shuffles)
{
   if (intr->intrinsic != nir_intrinsic_shuffle && intr->intrinsic != nir_intrinsic_shuffle_xor &&
       intr->intrinsic != nir_intrinsic_read_invocation)
      return;

   const unsigned bits = pass->options->driver->ballot_bits;
   nir_builder b = nir_builder_at(nir_after_instr(&intr->instr));
   struct shuffle shuffle = { &intr->instr, nir_build_alu1(&b, nir_op_mov, &intr->def),
                              intr->src[1].ssa };
   nir_def_rewrite_uses_after(&intr->def, shuffle.copy);

   b.cursor = nir_before_instr(&intr->instr);
   if (intr->intrinsic == nir_intrinsic_shuffle_xor)
      shuffle.source = nir_ixor(&b, shuffle.source, nir_load_subgroup_invocation(&b));

   nir_def *lanes = nir_ballot(&b, 1, bits, nir_imm_true(&b));
   shuffle.bad = nir_ior(&b, nir_uge_imm(&b, shuffle.source, bits),
                         nir_inot(&b, nir_test_mask(&b, nir_ushr(&b, lanes, shuffle.source), 1)));
   util_dynarray_append(shuffles, shuffle);
}

static void
mark_shuffle(struct nir_gpu_av_pass *pass, struct nir_gpu_av_uses *uses,
             const struct shuffle *shuffle)
{
   nir_builder *b = &pass->b;

   for (unsigned component = 0; component < shuffle->copy->num_components; component++) {
      struct nir_gpu_av_consumer found[NIR_GPU_AV_MAX_CONSUMERS];
      const unsigned count =
         nir_gpu_av_find_uses(uses, nir_get_scalar(shuffle->copy, component), found);

      for (unsigned i = 0; i < count; i++) {
         b->cursor = found[i].cursor;
         nir_def *rule = nir_gpu_av_rule_if(b, nir_gpu_av_if_used(b, &found[i], shuffle->bad),
                                            GPU_AV_RULE_INACTIVE_INVOCATION, NULL);
         nir_gpu_av_mark_rule(pass, shuffle->instr, rule, shuffle->source, NULL, NULL);
      }
   }
}

static void
mark_entry(struct nir_gpu_av_pass *pass)
{
   if (!nir_gpu_av_checks(pass, GPU_AV_UNDEFINED_OP) ||
       pass->b.shader->info.stage == MESA_SHADER_FRAGMENT)
      return;

   struct util_dynarray shuffles = nir_gpu_av_new_array(pass);
   nir_foreach_block(block, pass->b.impl) {
      nir_foreach_instr_safe(instr, block) {
         if (instr->type == nir_instr_type_intrinsic)
            find_shuffle(pass, nir_instr_as_intrinsic(instr), &shuffles);
      }
   }
   if (!shuffles.size)
      return;

   const nir_cursor entry = pass->b.cursor;
   struct nir_gpu_av_uses *uses = nir_gpu_av_analyze_uses(pass, pass->b.impl, true);
   util_dynarray_foreach(&shuffles, struct shuffle, shuffle)
      mark_shuffle(pass, uses, shuffle);

   ralloc_free(uses);
   pass->b.cursor = entry;
}

const struct nir_gpu_av_family nir_gpu_av_shuffles = { .mark_entry = mark_entry };
