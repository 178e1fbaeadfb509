/* SPDX-License-Identifier: MIT */

/* Shares one report loop among many sites.  With a report at each site, compiling
 * takes 13 to 92 times as long.  A site only notes that it failed:
 *
 *    mask |= bad << k;  values[k] = bad ? its values : values[k];
 *
 * and at its group's end, and at each exit before that:
 *
 *    if (mask) for (k = 0; k < n; k++) if (mask >> k & 1) report(row[k], values[k]);
 *    mask = 0;
 *
 * The arrays are registers.  k is uniform, so a tree of selects on its bits
 * reads them at the price of one instruction for each value.
 */

#include "nir_gpu_av_groups.h"

#define MAX_MASKS (NIR_GPU_AV_MAX_GROUP_SIZE / 32)

enum column {
   /* The row less the member's number, which is the same for neighbours. */
   COLUMN_ROW,
   COLUMN_DETAIL,
   COLUMN_VALUES,
   COLUMN_COUNT = COLUMN_VALUES + GPU_AV_FAULT_VALUES,
};

/* One word of a site's report.  With neither member, nothing reads it. */
struct word {
   /* A constant, or a value that reaches the whole function. */
   nir_def *def;
   nir_variable *var;
};

/* A site in a group.  Unrolling and inlining give it several checks. */
struct member {
   uint32_t row;
   /* Whether a good access can follow a bad one, and must not replace its values. */
   bool repeats;
   /* The index of the first instruction that can come after one of its checks. */
   uint32_t start;
   struct word words[COLUMN_COUNT];
};

struct layout {
   const struct nir_gpu_av_group *group;
   struct member members[NIR_GPU_AV_MAX_GROUP_SIZE];
   unsigned member_count;
   nir_variable *masks[MAX_MASKS];
};

/* Returns member_count if the row has none. */
static unsigned
find_member(const struct layout *layout, uint32_t row)
{
   unsigned i = 0;
   while (i < layout->member_count && layout->members[i].row != row)
      i++;
   return i;
}

/* The outermost loop that repeats the check before its group ends, or NULL. */
static nir_cf_node *
repeating_loop(const struct nir_gpu_av_group *group, const struct nir_gpu_av_check *check)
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

static uint32_t
constant(nir_def *def)
{
   return nir_src_as_uint(nir_src_for_ssa(def));
}

static bool
same_value(nir_def *a, nir_def *c)
{
   return a == c || (nir_def_is_const(a) && nir_def_is_const(c) && constant(a) == constant(c));
}

static nir_def *
check_word(nir_builder *b, const struct nir_gpu_av_check *check, enum column column)
{
   if (column == COLUMN_DETAIL)
      return check->fault.detail ? check->fault.detail : nir_imm_int(b, 0);
   return check->fault.values[column - COLUMN_VALUES];
}

static nir_variable *
add_variable(nir_builder *b, const char *name)
{
   return nir_local_variable_create(b->impl, glsl_uint_type(), name);
}

static void
add_to_layout(nir_builder *entry, struct layout *layout, const struct nir_gpu_av_check *check)
{
   const unsigned number = find_member(layout, check->row);
   const bool is_new = number == layout->member_count;
   struct member *member = &layout->members[number];

   if (is_new) {
      *member = (struct member){ .row = check->row, .start = UINT32_MAX };
      member->words[COLUMN_ROW].def = nir_imm_int(entry, (int)(check->row - number));
      layout->member_count++;
   }
   if (is_new && number % 32 == 0) {
      layout->masks[number / 32] = add_variable(entry, "gpu_av_mask");
      nir_store_var(entry, layout->masks[number / 32], nir_imm_int(entry, 0), 1);
   }

   nir_cf_node *loop = repeating_loop(layout->group, check);
   member->repeats |= loop || !is_new;
   member->start = MIN2(member->start, loop ? nir_cf_node_cf_tree_first(loop)->start_ip
                                            : check->marker->instr.index);

   for (enum column column = COLUMN_DETAIL; column < COLUMN_COUNT; column++) {
      struct word *word = &member->words[column];
      nir_def *value = check_word(entry, check, column);
      if (word->var || !value)
         continue;

      const bool lasts =
         nir_def_is_const(value) || nir_def_block(value) == nir_start_block(entry->impl);
      if (lasts && (is_new || (word->def && same_value(word->def, value))))
         word->def = value;
      else
         *word = (struct word){ .var = add_variable(entry, "gpu_av_value") };
   }
}

static void
note_failure(nir_builder *b, const struct layout *layout, const struct nir_gpu_av_check *check)
{
   const unsigned number = find_member(layout, check->row);
   const struct member *member = &layout->members[number];
   nir_variable *mask = layout->masks[number / 32];
   nir_def *bad = check->fault.bad;
   b->cursor = nir_before_instr(&check->marker->instr);

   nir_def *bit =
      nir_bcsel(b, bad, nir_imm_int(b, (int)BITFIELD_BIT(number % 32)), nir_imm_int(b, 0));
   nir_store_var(b, mask, nir_ior(b, nir_load_var(b, mask), bit), 1);

   for (enum column column = COLUMN_DETAIL; column < COLUMN_COUNT; column++) {
      nir_variable *var = member->words[column].var;
      nir_def *value = var ? check_word(b, check, column) : NULL;
      if (value)
         nir_store_var(b, var,
                       member->repeats ? nir_bcsel(b, bad, value, nir_load_var(b, var)) : value, 1);
   }

   nir_instr_remove(&check->marker->instr);
}

static nir_def *
load_word(nir_builder *b, const struct word *word)
{
   if (word->var)
      return nir_load_var(b, word->var);
   return word->def && nir_def_is_const(word->def) ? nir_imm_int(b, (int)constant(word->def))
                                                   : word->def;
}

/* values[index >> shift], where NULL stands for any value.  Overwrites the array. */
static nir_def *
select_value(nir_builder *b, nir_def **values, unsigned count, nir_def *index, unsigned shift)
{
   for (; count > 1; count = DIV_ROUND_UP(count, 2), shift++) {
      nir_def *is_odd = nir_test_mask(b, index, BITFIELD_BIT(shift));

      for (unsigned i = 0; i < count; i += 2) {
         nir_def *even = values[i], *odd = i + 1 < count ? values[i + 1] : NULL;
         if (even && odd && !same_value(even, odd))
            values[i / 2] = nir_bcsel(b, is_odd, odd, even);
         else
            values[i / 2] = even ? even : odd;
      }
   }
   return values[0] ? values[0] : nir_imm_int(b, 0);
}

/* Reports one of the first count members, of which only those that started by "now" can have
 * failed. */
static void
report_member(struct nir_gpu_av_pass *pass, const struct layout *layout, unsigned count,
              uint32_t now, nir_def *number)
{
   nir_builder *b = &pass->b;
   nir_def *words[COLUMN_COUNT];

   for (enum column column = 0; column < COLUMN_COUNT; column++) {
      nir_def *values[NIR_GPU_AV_MAX_GROUP_SIZE] = { 0 };
      for (unsigned i = 0; i < count; i++) {
         if (layout->members[i].start <= now)
            values[i] = load_word(b, &layout->members[i].words[column]);
      }
      words[column] = select_value(b, values, count, number, 0);
   }

   nir_gpu_av_report(pass, nir_iadd(b, words[COLUMN_ROW], number), words[COLUMN_DETAIL],
                     &words[COLUMN_VALUES]);
}

static void
report_members(struct nir_gpu_av_pass *pass, const struct layout *layout, unsigned count,
               uint32_t now, nir_def **masks)
{
   nir_builder *b = &pass->b;
   nir_variable *counter = add_variable(b, "gpu_av_member");
   nir_store_var(b, counter, nir_imm_int(b, 0), 1);

   nir_push_loop(b)->control = nir_loop_control_dont_unroll;
   {
      nir_def *number = nir_load_var(b, counter);
      nir_def *mask = select_value(b, masks, DIV_ROUND_UP(count, 32), number, 5);

      nir_push_if(b, nir_i2b(b, nir_iand(b, mask, nir_ishl(b, nir_imm_int(b, 1), number))));
      report_member(pass, layout, count, now, number);
      nir_pop_if(b, NULL);

      nir_store_var(b, counter, nir_iadd_imm(b, number, 1), 1);
      nir_break_if(b, nir_ieq_imm(b, number, count - 1));
   }
   nir_pop_loop(b, NULL);
}

/* With a condition, only those invocations report that then leave for good. */
static void
flush(struct nir_gpu_av_pass *pass, const struct layout *layout, nir_instr *before,
      nir_def *condition)
{
   nir_builder *b = &pass->b;
   unsigned count = layout->member_count;
   while (count && layout->members[count - 1].start > before->index)
      count--;
   if (!count)
      return;

   b->cursor = nir_before_instr(before);
   const unsigned mask_count = DIV_ROUND_UP(count, 32);
   nir_def *masks[MAX_MASKS] = { 0 }, *any = nir_imm_int(b, 0);
   for (unsigned i = 0; i < mask_count; i++) {
      masks[i] = nir_load_var(b, layout->masks[i]);
      any = nir_ior(b, any, masks[i]);
   }

   nir_def *failed = nir_iand(b, nir_i2b(b, any), nir_gpu_av_is_real(b));
   nir_push_if(b, condition ? nir_iand(b, failed, condition) : failed);
   if (count == 1)
      report_member(pass, layout, count, before->index, nir_imm_int(b, 0));
   else
      report_members(pass, layout, count, before->index, masks);
   nir_pop_if(b, NULL);

   for (unsigned i = 0; !condition && i < mask_count; i++)
      nir_store_var(b, layout->masks[i], nir_imm_int(b, 0), 1);

   pass->stats->report_loops++;
}

void
nir_gpu_av_record_checks(struct nir_gpu_av_pass *pass, const struct nir_gpu_av_check *checks,
                         const struct util_dynarray *exits)
{
   struct util_dynarray groups = nir_gpu_av_new_array(pass);
   nir_gpu_av_plan_groups(pass, checks, &groups);

   /* All are laid out first, while the indices and blocks are still those of the plan. */
   const unsigned count = util_dynarray_num_elements(&groups, struct nir_gpu_av_group);
   struct layout *layouts = rzalloc_array(pass->mem_ctx, struct layout, count);
   nir_index_instrs(pass->b.impl);

   for (unsigned i = 0; i < count; i++) {
      layouts[i].group = util_dynarray_element(&groups, struct nir_gpu_av_group, i);
      util_dynarray_foreach(&layouts[i].group->checks, const struct nir_gpu_av_check *, check)
         add_to_layout(&pass->entry, &layouts[i], *check);
   }

   for (const struct layout *layout = layouts; layout < layouts + count; layout++) {
      nir_instr *end = layout->group->end;

      util_dynarray_foreach(&layout->group->checks, const struct nir_gpu_av_check *, check)
         note_failure(&pass->b, layout, *check);

      util_dynarray_foreach(exits, struct nir_gpu_av_exit, exit) {
         if (!end || exit->instr->index < end->index)
            flush(pass, layout, exit->instr, exit->condition);
      }

      if (end) {
         flush(pass, layout, end, NULL);
         nir_instr_remove(end);
      }
   }
}
