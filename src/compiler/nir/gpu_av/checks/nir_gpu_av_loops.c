/* SPDX-License-Identifier: MIT */

/* hang.
 *
 *    while (condition) { body }
 *
 * becomes
 *
 *    for (n = 0; condition; n++) { if (n >= budget) { report; break; } body }
 *
 * This is done before optimization, which would delete the code after a loop that
 * cannot end.  Loop analysis removes the test from a loop that is known to be shorter.
 */

#include "nir_control_flow.h"
#include "nir_gpu_av_checks.h"

static bool
has_continue(nir_cf_node *node)
{
   nir_foreach_block_in_cf_node(block, node) {
      nir_instr *last = nir_block_last_instr(block);
      if (last && last->type == nir_instr_type_jump &&
          nir_instr_as_jump(last)->type == nir_jump_continue)
         return true;
   }
   return false;
}

/* The first branch that can leave the loop, if every iteration gets to it. */
static nir_if *
find_condition(nir_loop *loop)
{
   foreach_list_typed(nir_cf_node, node, node, &loop->body) {
      if (node->type != nir_cf_node_if)
         continue;

      nir_if *nif = nir_cf_node_as_if(node);
      if (nir_block_ends_in_break(nir_if_last_then_block(nif)) !=
          nir_block_ends_in_break(nir_if_last_else_block(nif))) {
         const bool stays_in_then = nir_block_ends_in_break(nir_if_last_else_block(nif));
         return exec_list_is_singular(stays_in_then ? &nif->else_list : &nif->then_list) ? nif
                                                                                         : NULL;
      }
      if (has_continue(node))
         break;
   }
   return NULL;
}

/* As in do-while: the iteration is over when the condition is tested. */
static bool
is_tested_last(nir_if *condition, struct exec_list *stays)
{
   nir_block *inside =
      nir_cf_node_as_block(exec_node_data(nir_cf_node, exec_list_get_head(stays), node));
   nir_block *after = nir_cf_node_cf_tree_next(&condition->cf_node);
   return exec_list_is_singular(stays) && exec_list_is_empty(&inside->instr_list) &&
          nir_cf_node_is_last(&after->cf_node) && exec_list_is_empty(&after->instr_list);
}

static nir_instr *
first_with_offset(nir_loop *loop)
{
   nir_foreach_block_in_cf_node(block, &loop->cf_node) {
      nir_foreach_instr(instr, block) {
         if (nir_gpu_av_spirv_offset(instr))
            return instr;
      }
   }
   return NULL;
}

static void
mark_loop(struct nir_gpu_av_pass *pass, nir_loop *loop)
{
   nir_builder *b = &pass->b;
   const uint32_t budget = pass->options->user->loop_budget;
   nir_instr *position = first_with_offset(loop);

   /* After the condition, all that the loop's own exit hands on is there for ours too. */
   nir_cursor cursor = nir_after_phis(nir_loop_first_block(loop));
   bool is_one_behind = false;
   nir_if *condition = find_condition(loop);
   if (condition) {
      struct exec_list *stays = nir_block_ends_in_break(nir_if_last_else_block(condition))
                                   ? &condition->then_list
                                   : &condition->else_list;
      cursor = nir_before_cf_list(stays);
      is_one_behind = is_tested_last(condition, stays);
   }

   nir_variable *count = nir_local_variable_create(b->impl, glsl_uint_type(), "gpu_av_iterations");
   b->cursor = nir_before_cf_node(&loop->cf_node);
   nir_store_var(b, count, nir_imm_int(b, is_one_behind), 1);

   /* A loop that asks for it would be unrolled as far as a constant budget. */
   nir_def *limit = nir_imm_int(b, (int)budget);
   if (loop->control == nir_loop_control_unroll)
      limit = nir_gpu_av_zero_if(b, nir_ieq_imm(b, pass->record, 0), limit);

   b->cursor = cursor;
   nir_def *done = nir_load_var(b, count);
   nir_if *spent = nir_push_if(b, nir_uge(b, done, limit));
   const struct gpu_av_site site = {
      .facts = { .kind = GPU_AV_SITE_RULE, .rule = GPU_AV_RULE_LOOP_BUDGET },
   };
   if (!nir_gpu_av_add_marker(pass, position, site, nir_imm_int(b, GPU_AV_RULE_LOOP_BUDGET),
                              nir_imm_ivec3(b, (int)budget, (int)budget, 0))) {
      nir_cf_node_remove(&spent->cf_node);
      return;
   }

   nir_jump(b, nir_jump_break);
   nir_pop_if(b, spent);
   nir_store_var(b, count, nir_iadd_imm(b, done, 1), 1);
   nir_insert_phi_undef(nir_cf_node_cf_tree_next(&loop->cf_node), nir_if_last_then_block(spent));
}

static void
mark_entry(struct nir_gpu_av_pass *pass)
{
   if (!nir_gpu_av_checks(pass, GPU_AV_HANG))
      return;

   /* A switch can be a loop too, but it has no way back to its start. */
   struct util_dynarray loops = nir_gpu_av_new_array(pass);
   nir_foreach_block(block, pass->b.impl) {
      nir_loop *loop = nir_block_get_following_loop(block);
      if (loop && nir_block_num_preds(nir_loop_first_block(loop)) > 1)
         util_dynarray_append(&loops, loop);
   }

   const nir_cursor entry = pass->b.cursor;
   util_dynarray_foreach(&loops, nir_loop *, loop)
      mark_loop(pass, *loop);
   pass->b.cursor = entry;

   if (loops.size)
      nir_repair_ssa_impl(pass->b.impl);
}

/* A loop that has hung once gets no second budget, or nested loops would multiply
 * theirs.  Before optimization, this would have kept inner loops from being unrolled.
 */
static void
remember_hang(struct nir_gpu_av_pass *pass, nir_block *block)
{
   nir_builder *b = &pass->b;
   nir_loop *loop = nir_gpu_av_enclosing_loop(&block->cf_node);
   if (!loop || !nir_gpu_av_enclosing_loop(&loop->cf_node) || !nir_block_ends_in_break(block) ||
       block->cf_node.parent->type != nir_cf_node_if)
      return;

   nir_variable *hung = nir_local_variable_create(b->impl, glsl_bool_type(), "gpu_av_hung");
   b->cursor = nir_before_impl(b->impl);
   nir_store_var(b, hung, nir_imm_false(b), 1);
   b->cursor = nir_after_block_before_jump(block);
   nir_store_var(b, hung, nir_imm_true(b), 1);

   nir_if *spent = nir_cf_node_as_if(block->cf_node.parent);
   b->cursor = nir_before_cf_node(&spent->cf_node);
   nir_def *again = nir_load_var(b, hung);
   nir_src_rewrite(&spent->condition, block == nir_if_last_then_block(spent)
                                         ? nir_ior(b, spent->condition.ssa, again)
                                         : nir_iand(b, spent->condition.ssa, nir_inot(b, again)));
}

static void
expand(struct nir_gpu_av_pass *pass, const struct util_dynarray *instrs)
{
   if (!nir_gpu_av_checks(pass, GPU_AV_HANG))
      return;

   util_dynarray_foreach(instrs, nir_instr *, instr) {
      if (nir_gpu_av_as_rule_marker(pass, *instr, GPU_AV_RULE_LOOP_BUDGET))
         remember_hang(pass, (*instr)->block);
   }
}

const struct nir_gpu_av_family nir_gpu_av_loops = { .mark_entry = mark_entry, .expand = expand };
