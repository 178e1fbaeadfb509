/* SPDX-License-Identifier: MIT */

/* Decides which checks share a report loop, and where it goes.
 *
 * 1. Every path from a check reaches its group's end, or an exit.  So a group
 *    ends inside control flow only if no break or continue can skip that end.
 * 2. A group ends as soon as it is full, since its values take up registers.
 * 3. Inside control flow a group may end a little early, rather than carry its
 *    values through the phis of a branch or a loop.
 */

#include "nir_gpu_av_groups.h"

#include "util/set.h"

struct planner {
   struct nir_gpu_av_pass *pass;
   const struct nir_gpu_av_check *checks;
   struct util_dynarray *groups;
   unsigned group_size;
};

/* Checks that are in no group yet.  Unrolled copies of a site share registers, and count once. */
struct pending {
   struct util_dynarray checks;
   struct set *sites;
};

static struct pending
no_checks(const struct planner *p)
{
   return (struct pending){ nir_gpu_av_new_array(p->pass),
                            _mesa_pointer_set_create(p->pass->mem_ctx) };
}

/* A key for the set of sites, in which each part of a row counts as one. */
static const void *
site_of(const struct planner *p, const struct nir_gpu_av_check *check)
{
   return (const char *)gpu_av_site_table_get(p->pass->options->table, check->row) + check->part;
}

static void
add_check(const struct planner *p, struct pending *pending, const struct nir_gpu_av_check *check)
{
   util_dynarray_append(&pending->checks, check);
   _mesa_set_add(pending->sites, site_of(p, check));
}

static void
clear(struct pending *pending)
{
   util_dynarray_clear(&pending->checks);
   _mesa_set_clear(pending->sites, NULL);
}

static void
hand_over(const struct planner *p, struct pending *from, struct pending *to)
{
   util_dynarray_foreach(&from->checks, const struct nir_gpu_av_check *, check)
      add_check(p, to, *check);
   clear(from);
}

/* Makes groups of the pending checks, which end at a cursor or, without one, at the exits. */
static void
end_groups(const struct planner *p, struct pending *pending, const nir_cursor *cursor)
{
   struct nir_gpu_av_group *group = NULL;

   util_dynarray_foreach(&pending->checks, const struct nir_gpu_av_check *, check) {
      if (!group || (pending->sites->entries == p->group_size &&
                     !_mesa_set_search(pending->sites, site_of(p, *check)))) {
         _mesa_set_clear(pending->sites, NULL);

         struct nir_gpu_av_group next = { .checks = nir_gpu_av_new_array(p->pass) };
         if (cursor) {
            nir_builder b = nir_builder_at(*cursor);
            next.end = &nir_nop(&b)->instr;
         }
         util_dynarray_append(p->groups, next);
         group = util_dynarray_top_ptr(p->groups, struct nir_gpu_av_group);
      }

      util_dynarray_append(&group->checks, *check);
      _mesa_set_add(pending->sites, site_of(p, *check));
   }
   clear(pending);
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
plan_block(const struct planner *p, nir_block *block, struct pending *pending)
{
   if (pending->sites->entries >= p->group_size) {
      const nir_cursor start = nir_after_phis(block);
      end_groups(p, pending, &start);
   }

   nir_foreach_instr_safe(instr, block) {
      nir_intrinsic_instr *marker = nir_gpu_av_as_intrinsic(instr, nir_intrinsic_gpu_av_pending);
      if (!marker)
         continue;

      const struct nir_gpu_av_check *check = &p->checks[nir_intrinsic_base(marker)];
      add_check(p, pending, check);

      if (nir_gpu_av_reports_at_once(p->pass, &check->fault) ||
          pending->sites->entries >= p->group_size) {
         const nir_cursor after = nir_after_instr(instr);
         end_groups(p, pending, &after);
      }
   }
}

/* Checks that do not end in the list go to outer, which ends after every way out of it. */
static void
plan_list(const struct planner *p, struct exec_list *list, struct pending *outer)
{
   struct pending pending = no_checks(p);

   foreach_list_typed(nir_cf_node, node, node, list) {
      if (node->type == nir_cf_node_block) {
         plan_block(p, nir_cf_node_as_block(node), &pending);
      } else if (node->type == nir_cf_node_loop) {
         assert(!nir_loop_has_continue_construct(nir_cf_node_as_loop(node)));
         plan_list(p, &nir_cf_node_as_loop(node)->body, &pending);
      } else {
         struct pending *target = jumps_out(node) ? outer : &pending;
         if (target == outer)
            hand_over(p, &pending, outer);
         plan_list(p, &nir_cf_node_as_if(node)->then_list, target);
         plan_list(p, &nir_cf_node_as_if(node)->else_list, target);
      }
   }

   if (list != &p->pass->b.impl->body && pending.sites->entries >= p->group_size / 2) {
      nir_cf_node *last = exec_node_data(nir_cf_node, exec_list_get_tail(list), node);
      const nir_cursor end = nir_after_block_before_jump(nir_cf_node_as_block(last));
      end_groups(p, &pending, &end);
   }
   hand_over(p, &pending, outer);
}

void
nir_gpu_av_plan_groups(struct nir_gpu_av_pass *pass, const struct nir_gpu_av_check *checks,
                       struct util_dynarray *groups)
{
   const unsigned size = pass->options->driver->group_size;
   const struct planner p = { pass, checks, groups, size ? size : NIR_GPU_AV_MAX_GROUP_SIZE };
   struct pending pending = no_checks(&p);

   assert(p.group_size <= NIR_GPU_AV_MAX_GROUP_SIZE);
   plan_list(&p, &pass->b.impl->body, &pending);
   end_groups(&p, &pending, NULL);
}
