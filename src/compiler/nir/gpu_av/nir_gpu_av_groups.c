/* SPDX-License-Identifier: MIT */

/* Shares one report loop among many sites.  With a report at each site, compiling
 * takes 13 to 92 times as long.  A site only notes that it failed:
 *
 *    mask |= bad << k;  values[k] = bad ? its values : values[k];
 *
 * and later, once for up to GROUP_SIZE sites:
 *
 *    while (mask) { k = lowest bit; mask ^= 1 << k; report(row[k], values[k]); }
 *
 * The invariants:
 *
 * 1. Every path from a site meets one of its group's loops before the invocation
 *    leaves.  So a group ends inside control flow only if no break or continue
 *    can skip that end, and each exit on the way has a loop too.
 * 2. A loop clears the mask, so no failure is counted twice.
 * 3. Groups end early where they can, since values stay in registers until then.
 */

#include "nir_gpu_av_private.h"

#define GROUP_SIZE 32

/* The row's distance from its bit, the detail and the values. */
#define COLUMNS (2 + GPU_AV_FAULT_VALUES)

/* One word of a site's report. */
struct word {
   /* A constant, or a value that reaches the whole function.  Otherwise there is a variable. */
   nir_def *def;
   nir_variable *var;
};

/* A site in a group.  Unrolling and inlining give it several checks. */
struct member {
   uint32_t row;
   unsigned check_count;
   /* The index of the first instruction that can come after one of its checks. */
   uint32_t start;
   struct word words[COLUMNS];
};

struct group {
   /* A nop, or NULL if the group lasts until the invocation leaves. */
   nir_instr *end;
   uint32_t end_index;

   /* Of const struct nir_gpu_av_check *. */
   struct util_dynarray checks;
   struct member members[GROUP_SIZE];
   unsigned member_count;
   nir_variable *mask;
};

struct planner {
   struct nir_gpu_av_pass *pass;
   const struct nir_gpu_av_check *checks;
   /* Of struct group *. */
   struct util_dynarray groups;
};

static struct member *
find_member(struct group *group, uint32_t row)
{
   for (unsigned i = 0; i < group->member_count; i++) {
      if (group->members[i].row == row)
         return &group->members[i];
   }
   return NULL;
}

/* Makes groups of the pending checks, which end at a cursor or, without one, at the exits. */
static void
end_groups(struct planner *p, struct util_dynarray *pending, const nir_cursor *cursor)
{
   struct group *group = NULL;

   util_dynarray_foreach(pending, const struct nir_gpu_av_check *, check) {
      struct member *member = group ? find_member(group, (*check)->row) : NULL;

      if (!member && (!group || group->member_count == GROUP_SIZE)) {
         group = rzalloc(p->pass->mem_ctx, struct group);
         util_dynarray_init(&group->checks, group);
         util_dynarray_append(&p->groups, group);

         if (cursor) {
            nir_builder b = nir_builder_at(*cursor);
            group->end = &nir_nop(&b)->instr;
         }
      }

      if (!member) {
         member = &group->members[group->member_count++];
         *member = (struct member){ .row = (*check)->row, .start = UINT32_MAX };
      }
      member->check_count++;
      util_dynarray_append(&group->checks, *check);
   }
   util_dynarray_clear(pending);
}

/* Unrolled copies of a site share their registers, so they count once. */
static bool
has_sites(const struct util_dynarray *pending, unsigned wanted)
{
   uint32_t rows[GROUP_SIZE];
   unsigned count = 0;

   util_dynarray_foreach(pending, const struct nir_gpu_av_check *, check) {
      unsigned i = 0;
      while (i < count && rows[i] != (*check)->row)
         i++;
      if (i == count)
         rows[count++] = (*check)->row;
      if (count == wanted)
         return true;
   }
   return false;
}

/* Whether a break or continue in the node leaves it. */
static bool
jumps_out(nir_cf_node *node)
{
   if (node->type == nir_cf_node_block) {
      nir_instr *last = nir_block_last_instr(nir_cf_node_as_block(node));
      return last && last->type == nir_instr_type_jump &&
             (nir_instr_as_jump(last)->type == nir_jump_break ||
              nir_instr_as_jump(last)->type == nir_jump_continue);
   }
   if (node->type != nir_cf_node_if)
      return false;

   nir_if *nif = nir_cf_node_as_if(node);
   foreach_list_typed(nir_cf_node, child, node, &nif->then_list) {
      if (jumps_out(child))
         return true;
   }
   foreach_list_typed(nir_cf_node, child, node, &nif->else_list) {
      if (jumps_out(child))
         return true;
   }
   return false;
}

static void
plan_block(struct planner *p, nir_block *block, struct util_dynarray *pending)
{
   if (has_sites(pending, GROUP_SIZE)) {
      const nir_cursor start = nir_after_phis(block);
      end_groups(p, pending, &start);
   }

   nir_foreach_instr_safe(instr, block) {
      if (instr->type != nir_instr_type_intrinsic ||
          nir_instr_as_intrinsic(instr)->intrinsic != nir_intrinsic_gpu_av_marker)
         continue;

      const struct nir_gpu_av_check *check =
         &p->checks[nir_intrinsic_base(nir_instr_as_intrinsic(instr))];
      util_dynarray_append(pending, check);

      if ((check->fault.fatal && !nir_gpu_av_blocks(p->pass)) || has_sites(pending, GROUP_SIZE)) {
         const nir_cursor after = nir_after_instr(instr);
         end_groups(p, pending, &after);
      }
   }
}

/* Checks that do not end in the list go to outer, which ends after every way out of it. */
static void
plan_list(struct planner *p, struct exec_list *list, struct util_dynarray *outer, bool is_function)
{
   struct util_dynarray pending;
   util_dynarray_init(&pending, p->pass->mem_ctx);

   foreach_list_typed(nir_cf_node, node, node, list) {
      if (node->type == nir_cf_node_block) {
         plan_block(p, nir_cf_node_as_block(node), &pending);
      } else if (node->type == nir_cf_node_loop) {
         assert(!nir_loop_has_continue_construct(nir_cf_node_as_loop(node)));
         plan_list(p, &nir_cf_node_as_loop(node)->body, &pending, false);
      } else {
         struct util_dynarray *target = jumps_out(node) ? outer : &pending;
         if (target == outer) {
            util_dynarray_append_dynarray(outer, &pending);
            util_dynarray_clear(&pending);
         }
         plan_list(p, &nir_cf_node_as_if(node)->then_list, target, false);
         plan_list(p, &nir_cf_node_as_if(node)->else_list, target, false);
      }
   }

   if (!is_function && has_sites(&pending, GROUP_SIZE * 3 / 4)) {
      nir_cf_node *last = exec_node_data(nir_cf_node, exec_list_get_tail(list), node);
      const nir_cursor end = nir_after_block_before_jump(nir_cf_node_as_block(last));
      end_groups(p, &pending, &end);
   }
   util_dynarray_append_dynarray(outer, &pending);
}

/* The outermost loop that repeats the check before its group ends, or NULL. */
static nir_cf_node *
repeating_loop(const struct group *group, const struct nir_gpu_av_check *check)
{
   const nir_cf_node *level = group->end ? group->end->block->cf_node.parent : NULL;
   nir_cf_node *loop = NULL;

   for (nir_cf_node *node = check->marker->instr.block->cf_node.parent; node && node != level;
        node = node->parent) {
      if (node->type == nir_cf_node_loop)
         loop = node;
   }
   return loop;
}

static bool
same_word(const struct word *a, const struct word *c)
{
   if (a->var || c->var)
      return a->var == c->var;
   if (nir_def_is_const(a->def) && nir_def_is_const(c->def))
      return nir_src_as_uint(nir_src_for_ssa(a->def)) == nir_src_as_uint(nir_src_for_ssa(c->def));
   return a->def == c->def;
}

static nir_def *
check_word(const struct nir_gpu_av_check *check, unsigned column)
{
   return column == 1 ? check->fault.detail : check->fault.values[column - 2];
}

/* Decides where each word lives, while the indices and blocks are still those of the plan. */
static void
lay_out(struct nir_gpu_av_pass *pass, struct group *group)
{
   nir_function_impl *impl = pass->b.impl;
   group->end_index = group->end ? group->end->index : UINT32_MAX;
   group->mask = nir_local_variable_create(impl, glsl_uint_type(), "gpu_av_mask");
   nir_store_var(&pass->entry, group->mask, nir_imm_int(&pass->entry, 0), 1);

   util_dynarray_foreach(&group->checks, const struct nir_gpu_av_check *, check) {
      struct member *member = find_member(group, (*check)->row);
      nir_cf_node *loop = repeating_loop(group, *check);
      const bool is_first = member->start == UINT32_MAX;

      member->start = MIN2(member->start, loop ? nir_cf_node_cf_tree_first(loop)->start_ip
                                               : (*check)->marker->instr.index);
      member->check_count += loop != NULL;
      member->words[0].def =
         nir_imm_int(&pass->entry, (int)(member->row - (member - group->members)));

      for (unsigned column = 1; column < COLUMNS; column++) {
         struct word *word = &member->words[column];
         const struct word value = { check_word(*check, column) };
         if (word->var || !value.def)
            continue;

         const bool lasts =
            nir_def_is_const(value.def) || nir_def_block(value.def) == nir_start_block(impl);
         if (lasts && (is_first || (word->def && same_word(word, &value))))
            *word = value;
         else
            *word = (struct word){ .var = nir_local_variable_create(impl, glsl_uint_type(),
                                                                    "gpu_av_value") };
      }
   }
}

static void
note_failure(nir_builder *b, struct group *group, const struct nir_gpu_av_check *check)
{
   const struct member *member = find_member(group, check->row);
   nir_def *bad = check->fault.bad;
   b->cursor = nir_before_instr(&check->marker->instr);

   nir_def *bit = nir_bcsel(b, bad, nir_imm_int(b, (int)BITFIELD_BIT(member - group->members)),
                            nir_imm_int(b, 0));
   nir_store_var(b, group->mask, nir_ior(b, nir_load_var(b, group->mask), bit), 1);

   for (unsigned column = 1; column < COLUMNS; column++) {
      nir_variable *var = member->words[column].var;
      if (!var)
         continue;

      nir_def *value = check_word(check, column) ? check_word(check, column) : nir_imm_int(b, 0);
      if (member->check_count > 1)
         value = nir_bcsel(b, bad, value, nir_load_var(b, var));
      nir_store_var(b, var, value, 1);
   }

   nir_instr_remove(&check->marker->instr);
}

static nir_def *
load_word(nir_builder *b, const struct word *word)
{
   if (word->var)
      return nir_load_var(b, word->var);
   return nir_def_is_const(word->def)
             ? nir_imm_int(b, (int)nir_src_as_uint(nir_src_for_ssa(word->def)))
             : word->def;
}

/* The word of the member whose bit is set.  Members that agree share one select. */
static nir_def *
select_word(nir_builder *b, const struct group *group, uint32_t members, unsigned column,
            nir_def *bit)
{
   /* A missing detail means 0, while a missing value is never read. */
   nir_def *result = NULL;
   u_foreach_bit(i, members) {
      const struct word *word = &group->members[i].words[column];
      if (!word->def && !word->var) {
         members &= ~BITFIELD_BIT(i);
         result = column == 1 ? nir_imm_int(b, 0) : NULL;
      }
   }

   while (members) {
      const struct word *word = &group->members[ffs((int)members) - 1].words[column];
      uint32_t alike = 0;
      u_foreach_bit(i, members)
         alike |= (uint32_t)same_word(word, &group->members[i].words[column]) << i;

      result = result ? nir_bcsel(b, nir_test_mask(b, bit, alike), load_word(b, word), result)
                      : load_word(b, word);
      members &= ~alike;
   }
   return result ? result : nir_imm_int(b, 0);
}

static void
build_loop(struct nir_gpu_av_pass *pass, const struct group *group, nir_instr *before,
           uint32_t index, nir_def *condition)
{
   nir_builder *b = &pass->b;
   uint32_t members = 0;
   for (unsigned i = 0; i < group->member_count; i++)
      members |= (uint32_t)(group->members[i].start <= index) << i;
   if (!members)
      return;

   b->cursor = nir_before_instr(before);
   nir_def *failed =
      nir_iand(b, nir_ine_imm(b, nir_load_var(b, group->mask), 0), nir_gpu_av_is_real(b));

   nir_push_if(b, condition ? nir_iand(b, failed, condition) : failed);
   nir_push_loop(b)->control = nir_loop_control_dont_unroll;
   {
      nir_def *mask = nir_load_var(b, group->mask);
      nir_def *bit = nir_iand(b, mask, nir_ineg(b, mask));

      nir_def *words[COLUMNS];
      for (unsigned column = 0; column < COLUMNS; column++)
         words[column] = select_word(b, group, members, column, bit);
      nir_gpu_av_report(pass, nir_iadd(b, words[0], nir_find_lsb(b, bit)), words[1], words + 2);

      nir_store_var(b, group->mask, nir_ixor(b, mask, bit), 1);
      nir_break_if(b, nir_ieq(b, mask, bit));
   }
   nir_pop_loop(b, NULL);
   nir_pop_if(b, NULL);

   /* Saying so lets the optimizer see that a loop around this carries no mask. */
   if (!condition)
      nir_store_var(b, group->mask, nir_imm_int(b, 0), 1);

   pass->stats->report_loops++;
}

void
nir_gpu_av_record_checks(struct nir_gpu_av_pass *pass, const struct nir_gpu_av_check *checks,
                         const struct util_dynarray *exits)
{
   struct planner p = { .pass = pass, .checks = checks };
   struct util_dynarray pending;
   util_dynarray_init(&p.groups, pass->mem_ctx);
   util_dynarray_init(&pending, pass->mem_ctx);

   plan_list(&p, &pass->b.impl->body, &pending, true);
   end_groups(&p, &pending, NULL);

   nir_index_instrs(pass->b.impl);
   util_dynarray_foreach(&p.groups, struct group *, group)
      lay_out(pass, *group);

   util_dynarray_foreach(&p.groups, struct group *, entry) {
      struct group *group = *entry;

      util_dynarray_foreach(&group->checks, const struct nir_gpu_av_check *, check)
         note_failure(&pass->b, group, *check);

      util_dynarray_foreach(exits, struct nir_gpu_av_exit, exit) {
         if (exit->instr->index < group->end_index)
            build_loop(pass, group, exit->instr, exit->instr->index, exit->condition);
      }

      if (group->end) {
         build_loop(pass, group, group->end, group->end_index, NULL);
         nir_instr_remove(group->end);
      }
   }
}
