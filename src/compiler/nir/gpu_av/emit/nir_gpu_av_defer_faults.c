/* SPDX-License-Identifier: MIT */

/* Shares one report loop among many sites.  With a report at each site, compiling
 * takes 13 to 92 times as long.  A site only notes that it failed:
 *
 *    mask |= bad << k;  values[k] = bad ? its values : values[k];
 *
 * and at its group's end, and at each exit before that:
 *
 *    if (mask) report(mask, rows, values);
 *    mask = 0;
 *
 * A check that nir_gpu_av_defer_checks() has picked is tested only there.  In its place is
 *
 *    ran |= 1 << k;  peak[k] = max(peak[k], index);
 *
 * The report is left to nir_gpu_av_lower(), as a gpu_av_fault for each member and then a
 * gpu_av_flush.
 */

#include "nir_gpu_av_groups.h"

/* A site's detail and values. */
#define COLUMNS     (1 + GPU_AV_FAULT_VALUES)
#define PEAK_COLUMN 1

/* One word of a site's report.  With neither member, nothing reads it. */
struct word {
   /* A constant, or a value that reaches every report of it. */
   nir_def *def;
   nir_variable *var;
};

/* A site in a group.  Unrolling and inlining give it several checks. */
struct member {
   uint32_t row;
   uint8_t part;
   /* Whether a good access can follow a bad one, and must not replace its values. */
   bool repeats;
   /* The index of the first instruction that can come after one of its checks. */
   uint32_t start;
   struct word words[COLUMNS];

   /* One of its checks, if they are deferred.  The word of an extent's start is then the peak. */
   const struct nir_gpu_av_fault *deferred;
   /* Whether all of their indices are constant, and the largest of those that are. */
   bool is_constant;
   uint32_t largest;
};

struct layout {
   const struct nir_gpu_av_group *group;
   struct member members[NIR_GPU_AV_MAX_GROUP_SIZE];
   unsigned member_count;
   /* A bit for each member that has failed, and for each deferred one that has run. */
   nir_variable *mask, *ran;
};

/* Returns member_count if the check has none. */
static unsigned
find_member(const struct layout *layout, const struct nir_gpu_av_check *check)
{
   unsigned i = 0;
   while (i < layout->member_count &&
          (layout->members[i].row != check->row || layout->members[i].part != check->part))
      i++;
   return i;
}

/* What the group ends directly inside of. */
static const nir_cf_node *
level_of(const struct nir_gpu_av_group *group, const nir_function_impl *impl)
{
   return group->end ? group->end->block->cf_node.parent : &impl->cf_node;
}

/* The outermost loop that repeats the check before its group ends, or NULL. */
static nir_cf_node *
repeating_loop(const nir_cf_node *level, const struct nir_gpu_av_check *check)
{
   nir_cf_node *loop = NULL;

   for (nir_cf_node *node = check->marker->instr.block->cf_node.parent; node && node != level;
        node = node->parent) {
      if (node->type == nir_cf_node_loop)
         loop = node;
   }
   return loop;
}

static nir_def *
check_word(nir_builder *b, const struct nir_gpu_av_check *check, unsigned column)
{
   if (column == 0)
      return check->fault.detail ? check->fault.detail : nir_imm_int(b, 0);
   if (column == PEAK_COLUMN && check->fault.extent.range)
      return check->fault.extent.index;
   return check->fault.values[column - 1];
}

static nir_variable *
add_variable(nir_builder *b, const char *name)
{
   return nir_local_variable_create(b->impl, glsl_uint_type(), name);
}

static nir_variable *
add_zeroed_variable(nir_builder *entry, const char *name)
{
   nir_variable *var = add_variable(entry, name);
   nir_store_var(entry, var, nir_imm_int(entry, 0), 1);
   return var;
}

static bool
is_peak(const struct member *member, unsigned column)
{
   return column == PEAK_COLUMN && member->deferred && member->deferred->extent.range;
}

static void
add_to_layout(nir_builder *entry, struct layout *layout, const struct nir_gpu_av_check *check)
{
   const unsigned number = find_member(layout, check);
   const bool is_new = number == layout->member_count;
   struct member *member = &layout->members[number];

   if (is_new) {
      *member = (struct member){
         .row = check->row,
         .part = check->part,
         .start = UINT32_MAX,
         .deferred = nir_gpu_av_is_deferred(&check->fault) ? &check->fault : NULL,
         .is_constant = true,
      };
      layout->member_count++;
   }
   if (!layout->mask) {
      layout->mask = add_zeroed_variable(entry, "gpu_av_mask");
      layout->ran = add_zeroed_variable(entry, "gpu_av_ran");
   }

   if (is_peak(member, PEAK_COLUMN)) {
      const nir_src index = nir_src_for_ssa(check->fault.extent.index);
      member->is_constant &= nir_src_is_const(index);
      if (member->is_constant)
         member->largest = MAX2(member->largest, nir_src_as_uint(index));
   }

   const nir_cf_node *level = level_of(layout->group, entry->impl);
   nir_cf_node *loop = repeating_loop(level, check);
   member->repeats |= loop || !is_new;
   member->start = MIN2(member->start, loop ? nir_cf_node_cf_tree_first(loop)->start_ip
                                            : check->marker->instr.index);

   for (unsigned column = 0; column < COLUMNS; column++) {
      struct word *word = &member->words[column];
      nir_def *value = check_word(entry, check, column);
      if (word->var || !value)
         continue;

      const bool lasts = nir_gpu_av_lasts(value);
      if (is_new ? lasts || check->marker->instr.block->cf_node.parent == level
                 : lasts && word->def && nir_gpu_av_same_value(word->def, value))
         word->def = value;
      else if (is_peak(member, column))
         *word = (struct word){ .var = add_zeroed_variable(entry, "gpu_av_peak") };
      else
         *word = (struct word){ .var = add_variable(entry, "gpu_av_value") };
   }
}

/* A peak starts as 0, which fails only if the range is too short for any index. */
static bool
peak_tells_of_run(const struct member *member)
{
   const struct nir_gpu_av_extent *extent = &member->deferred->extent;
   return member->words[PEAK_COLUMN].var && nir_def_is_const(extent->range) &&
          nir_src_as_uint(nir_src_for_ssa(extent->range)) >= extent->start + extent->size;
}

static void
note_run(nir_builder *b, const struct layout *layout, unsigned number,
         const struct nir_gpu_av_check *check)
{
   const struct member *member = &layout->members[number];
   b->cursor = nir_before_instr(&check->marker->instr);
   if (!peak_tells_of_run(member)) {
      nir_def *ran = nir_ior_imm(b, nir_load_var(b, layout->ran), BITFIELD_BIT(number));
      nir_store_var(b, layout->ran, ran, 1);
   }

   nir_variable *peak = member->words[PEAK_COLUMN].var;
   nir_def *index = check->fault.extent.index;
   if (peak)
      nir_store_var(b, peak, member->repeats ? nir_umax(b, nir_load_var(b, peak), index) : index,
                    1);
}

static void
note_failure(nir_builder *b, const struct layout *layout, unsigned number,
             const struct nir_gpu_av_check *check)
{
   const struct member *member = &layout->members[number];
   nir_def *bad = check->fault.bad;

   /* After the select that blocks the access, so that a condition code serves both. */
   nir_instr *last = &check->marker->instr, *next;
   while ((next = nir_instr_next(last)) &&
          (next->type == nir_instr_type_alu || next->type == nir_instr_type_load_const))
      last = next;
   b->cursor = nir_after_instr(last);

   nir_def *mask = nir_gpu_av_set_bit(b, nir_load_var(b, layout->mask), bad, .base = (int)number);
   nir_store_var(b, layout->mask, mask, 1);

   for (unsigned column = 0; column < COLUMNS; column++) {
      nir_variable *var = member->words[column].var;
      nir_def *value = var ? check_word(b, check, column) : NULL;
      if (value)
         nir_store_var(b, var,
                       member->repeats ? nir_bcsel(b, bad, value, nir_load_var(b, var)) : value, 1);
   }
}

static nir_def *
load_word(nir_builder *b, const struct word *word)
{
   return word->var   ? nir_load_var(b, word->var)
          : word->def ? nir_gpu_av_reuse(b, word->def)
                      : nir_undef(b, 1, 32);
}

/* Whether a deferred member has failed, if it has run. */
static nir_def *
test_member(nir_builder *b, const struct member *member)
{
   if (!is_peak(member, PEAK_COLUMN))
      return nir_uge_imm(b, member->deferred->detail, GPU_AV_DESC_WRITTEN);

   struct nir_gpu_av_extent extent = member->deferred->extent;
   extent.index = load_word(b, &member->words[PEAK_COLUMN]);
   return nir_gpu_av_exceeds(b, &extent);
}

static bool
is_due(const struct member *member, uint32_t now)
{
   return member->deferred && member->start <= now;
}

/* The end of the furthest bytes that a member with constant indices may touch, or else 0. */
static uint64_t
constant_end(const struct member *member)
{
   const struct nir_gpu_av_extent *extent = &member->deferred->extent;
   return extent->range && member->is_constant
             ? (uint64_t)member->largest * extent->stride + extent->start + extent->size
             : 0;
}

/* Whether another member's test in suspect() fails wherever this one's does. */
static bool
is_outdone(const struct layout *layout, const struct member *member, uint32_t now)
{
   const uint64_t end = constant_end(member);

   for (const struct member *other = layout->members;
        end && other < layout->members + layout->member_count; other++) {
      if (is_due(other, now) && other->deferred->extent.range == member->deferred->extent.range &&
          (constant_end(other) > end || (constant_end(other) == end && other < member)))
         return true;
   }
   return false;
}

/* Whether a deferred member may have failed, or NULL if none is due.  A correct program pays for
 * this, so it asks nothing of which have run, and tests a buffer once for all constant offsets.
 */
static nir_def *
suspect(struct nir_gpu_av_pass *pass, const struct layout *layout, uint32_t now)
{
   nir_builder *b = &pass->b;
   nir_def *any = NULL, *invalid = NULL;

   for (const struct member *member = layout->members;
        member < layout->members + layout->member_count; member++) {
      if (!is_due(member, now) || is_outdone(layout, member, now))
         continue;

      /* One condition then lives through the shader, and not each. */
      if (!member->deferred->extent.range) {
         invalid = nir_gpu_av_or(&pass->entry, invalid, member->deferred->bad);
         continue;
      }

      struct nir_gpu_av_extent furthest = member->deferred->extent;
      furthest.index = constant_end(member) ? nir_imm_int(b, (int)member->largest) : NULL;
      any = nir_gpu_av_or(
         b, any, furthest.index ? nir_gpu_av_exceeds(b, &furthest) : test_member(b, member));
   }
   return nir_gpu_av_or(b, any, invalid);
}

static nir_def *
deferred_failures(nir_builder *b, const struct layout *layout, uint32_t now)
{
   nir_def *mask = nir_imm_int(b, 0);
   uint32_t sure = 0;

   for (unsigned i = 0; i < layout->member_count; i++) {
      const struct member *member = &layout->members[i];
      if (is_due(member, now)) {
         mask = nir_gpu_av_set_bit(b, mask, test_member(b, member), .base = (int)i);
         sure |= (uint32_t)peak_tells_of_run(member) << i;
      }
   }
   return nir_iand(b, mask, nir_ior_imm(b, nir_load_var(b, layout->ran), sure));
}

/* Only a member that has started by "now" can have failed. */
static void
mark_member(nir_builder *b, const struct member *member, uint32_t now, nir_def *mask)
{
   nir_def *words[COLUMNS];

   for (unsigned column = 0; column < COLUMNS; column++)
      words[column] =
         member->start > now ? nir_undef(b, 1, 32) : load_word(b, &member->words[column]);

   if (is_peak(member, PEAK_COLUMN) && member->start <= now) {
      const struct nir_gpu_av_extent *extent = &member->deferred->extent;
      words[PEAK_COLUMN] =
         nir_iadd_imm(b, nir_imul_imm(b, words[PEAK_COLUMN], extent->stride), extent->start);
   }
   nir_gpu_av_fault(b, nir_vec(b, words, COLUMNS), mask, .base = (int)member->row);
}

static void
start_afresh(nir_builder *b, const struct layout *layout)
{
   nir_def *zero = nir_imm_int(b, 0);
   nir_store_var(b, layout->mask, zero, 1);
   nir_store_var(b, layout->ran, zero, 1);

   for (unsigned i = 0; i < layout->member_count; i++) {
      const struct member *member = &layout->members[i];
      if (is_peak(member, PEAK_COLUMN) && member->words[PEAK_COLUMN].var)
         nir_store_var(b, member->words[PEAK_COLUMN].var, zero, 1);
   }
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
   nir_def *mask = nir_load_var(b, layout->mask);
   nir_def *suspected = suspect(pass, layout, before->index);
   if (suspected) {
      nir_push_if(b, nir_ior(b, suspected, nir_i2b(b, mask)))->control =
         nir_selection_control_dont_flatten;
      mask = nir_ior(b, mask, deferred_failures(b, layout, before->index));
   }

   nir_def *failed = nir_i2b(b, mask);
   if (b->shader->info.stage == MESA_SHADER_FRAGMENT)
      failed = nir_iand(b, failed, nir_gpu_av_is_real(b));

   nir_push_if(b, condition ? nir_iand(b, failed, condition) : failed);
   {
      for (unsigned i = 0; i < count; i++)
         mark_member(b, &layout->members[i], before->index, mask);

      nir_gpu_av_flush(b, nir_gpu_av_identity(pass), pass->record,
                       .flags = pass->needs_peaks ? NIR_GPU_AV_REPORT_PEAK : 0);
   }
   nir_pop_if(b, NULL);
   if (suspected)
      nir_pop_if(b, NULL);

   if (!condition)
      start_afresh(b, layout);

   pass->stats->report_loops++;
}

void
nir_gpu_av_defer_faults(struct nir_gpu_av_pass *pass, struct util_dynarray *checks,
                        const struct util_dynarray *exits)
{
   struct util_dynarray groups = nir_gpu_av_new_array(pass);
   nir_gpu_av_defer_checks(pass, checks);
   nir_gpu_av_split_checks(pass, checks);
   nir_gpu_av_plan_groups(pass, checks->data, &groups);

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

      util_dynarray_foreach(&layout->group->checks, const struct nir_gpu_av_check *, check) {
         const unsigned number = find_member(layout, *check);
         if (layout->members[number].deferred)
            note_run(&pass->b, layout, number, *check);
         else
            note_failure(&pass->b, layout, number, *check);
         nir_instr_remove(&(*check)->marker->instr);
      }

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
