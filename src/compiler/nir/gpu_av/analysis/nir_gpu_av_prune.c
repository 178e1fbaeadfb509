/* SPDX-License-Identifier: MIT */

/* Keeps markers from keeping anything active that an OpenGL program can ask about.
 *
 *    unread = table[pick];     becomes     marker(pick)     and then nothing
 *
 * An instruction is live if the shader would need it without its markers.  A value is
 * stale if it comes from a load that is not live, through data or through control flow.
 * A marker may not use a stale value, nor depend on a stale branch.  One whose index has
 * become a constant stays, although the optimizer has erased the bad access itself.
 */

#include "compiler/nir/gpu_av/nir_gpu_av_probes.h"
#include "util/set.h"
#include "nir_gpu_av_analysis.h"

enum flag {
   LIVE = 1 << 0,
   STALE = 1 << 1,
};

struct pruner {
   /* Of nir_cf_node: ifs and loops. */
   struct set *live, *stale;
   /* Of nir_instr *: live ones whose sources are yet to be seen. */
   struct util_dynarray pending;
   /* The nir_gpu_av_probe_key() of each probe that has lost a copy. */
   struct set *lost;
};

/* Returns the instruction if it is ours, and passes its first source on where all is well. */
static nir_intrinsic_instr *
as_guard(nir_instr *instr)
{
   return nir_gpu_av_is_own(instr) && !nir_gpu_av_is_marker(instr) && !nir_gpu_av_is_probe(instr)
             ? nir_instr_as_intrinsic(instr)
             : NULL;
}

static void
need_instr(struct pruner *p, nir_instr *instr)
{
   if (!(instr->pass_flags & LIVE)) {
      instr->pass_flags |= LIVE;
      util_dynarray_append(&p->pending, instr);
   }
}

static bool
need_source(nir_src *src, void *p)
{
   need_instr(p, nir_def_instr(src->ssa));
   return true;
}

static nir_cf_node *
innermost_loop(nir_block *block)
{
   nir_loop *loop = nir_gpu_av_enclosing_loop(&block->cf_node);
   return loop ? &loop->cf_node : NULL;
}

/* What decides whether the block runs, and how often. */
static void
need_control(struct pruner *p, nir_block *block)
{
   for (nir_cf_node *node = block->cf_node.parent; node->parent; node = node->parent) {
      bool known = false;
      _mesa_set_search_or_add(p->live, node, &known);
      if (known)
         return;

      if (node->type == nir_cf_node_if) {
         need_source(&nir_cf_node_as_if(node)->condition, p);
         continue;
      }
      nir_foreach_block_in_cf_node(inner, node) {
         if (nir_block_ends_in_jump(inner) && innermost_loop(inner) == node)
            need_instr(p, nir_block_last_instr(inner));
      }
   }
}

static bool
has_effect(nir_instr *instr)
{
   if (instr->type == nir_instr_type_intrinsic)
      return !nir_gpu_av_is_marker(instr) &&
             !(nir_intrinsic_infos[nir_instr_as_intrinsic(instr)->intrinsic].flags &
               NIR_INTRINSIC_CAN_ELIMINATE);
   if (instr->type == nir_instr_type_jump)
      return nir_instr_as_jump(instr)->type != nir_jump_break &&
             nir_instr_as_jump(instr)->type != nir_jump_continue;
   return instr->type == nir_instr_type_call;
}

/* Returns whether there is a marker or a guard. */
static bool
find_live(struct pruner *p, nir_function_impl *impl)
{
   bool any = false;
   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block) {
         any |= nir_gpu_av_is_marker(instr) || as_guard(instr);
         instr->pass_flags = 0;
         if (has_effect(instr))
            need_instr(p, instr);
      }
   }

   while (any && p->pending.size) {
      nir_instr *instr = util_dynarray_pop(&p->pending, nir_instr *);
      need_control(p, instr->block);

      if (as_guard(instr))
         need_source(&as_guard(instr)->src[0], p);
      else
         nir_foreach_src(instr, need_source, p);

      if (instr->type == nir_instr_type_phi) {
         nir_foreach_phi_src(src, nir_instr_as_phi(instr))
            need_control(p, src->pred);
      }
   }
   return any;
}

static bool
is_fresh(nir_src *src, void *data)
{
   return !(nir_def_instr(src->ssa)->pass_flags & STALE);
}

static bool
is_under_stale_control(const struct pruner *p, nir_block *block)
{
   for (nir_cf_node *node = block->cf_node.parent; node; node = node->parent) {
      if (_mesa_set_search(p->stale, node))
         return true;
   }
   return false;
}

static bool
is_stale(const struct pruner *p, nir_instr *instr)
{
   if (instr->type == nir_instr_type_phi) {
      nir_foreach_phi_src(src, nir_instr_as_phi(instr)) {
         if (is_under_stale_control(p, src->pred))
            return true;
      }
   }

   /* Only what is reached through a variable, or has been lowered from one, can be listed. */
   nir_intrinsic_instr *intr =
      instr->type == nir_instr_type_intrinsic ? nir_instr_as_intrinsic(instr) : NULL;
   if (instr->type == nir_instr_type_deref || (intr && nir_intrinsic_has_io_semantics(intr)))
      return true;
   return !nir_foreach_src(instr, is_fresh, NULL);
}

/* Returns whether anything new was found. */
static bool
spread_staleness(struct pruner *p, nir_function_impl *impl)
{
   bool progress = false;

   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block) {
         if (!instr->pass_flags && is_stale(p, instr)) {
            instr->pass_flags = STALE;
            progress = true;
         }
      }

      nir_if *nif = nir_block_get_following_if(block);
      if (!nif || is_fresh(&nif->condition, NULL) || _mesa_set_search(p->stale, &nif->cf_node))
         continue;

      _mesa_set_add(p->stale, &nif->cf_node);
      nir_cf_node *loop = innermost_loop(block);
      if (loop && !_mesa_set_search(p->live, loop))
         _mesa_set_add(p->stale, loop);
      progress = true;
   }
   return progress;
}

static void
remove_marker(struct pruner *p, nir_intrinsic_instr *marker)
{
   if (p->lost && marker->intrinsic == nir_intrinsic_gpu_av_probe)
      _mesa_set_add(p->lost, nir_gpu_av_probe_key(nir_intrinsic_base(marker)));
   nir_instr_remove(&marker->instr);
}

/* The other copies of a probe would count only some of an unrolled loop's turns. */
static bool
remove_if_lost(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   const struct pruner *p = data;
   if (intr->intrinsic != nir_intrinsic_gpu_av_probe ||
       !_mesa_set_search(p->lost, nir_gpu_av_probe_key(nir_intrinsic_base(intr))))
      return false;

   nir_instr_remove(&intr->instr);
   return true;
}

static bool
remove_if_stale(nir_builder *b, nir_intrinsic_instr *intr, void *p)
{
   if (as_guard(&intr->instr) && !is_fresh(&intr->src[1], NULL)) {
      nir_def_replace(&intr->def, intr->src[0].ssa);
      return true;
   }
   if (nir_gpu_av_is_marker(&intr->instr) &&
       ((intr->instr.pass_flags & STALE) || is_under_stale_control(p, intr->instr.block))) {
      remove_marker(p, intr);
      return true;
   }
   return false;
}

static bool
remove_probe_if_stale(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   const struct pruner *p = data;
   if (intr->intrinsic != nir_intrinsic_gpu_av_probe)
      return false;

   const nir_cf_node *loop = innermost_loop(intr->instr.block);
   if (!loop || _mesa_set_search(p->live, loop))
      return remove_if_stale(b, intr, data);

   remove_marker(data, intr);
   return true;
}

/* Without a callback, it only leaves the flags. */
static bool
prune(nir_function_impl *impl, nir_intrinsic_pass_cb remove, struct set *lost)
{
   void *mem_ctx = ralloc_context(NULL);
   struct pruner p = { _mesa_pointer_set_create(mem_ctx), _mesa_pointer_set_create(mem_ctx) };
   util_dynarray_init(&p.pending, mem_ctx);
   p.lost = lost;

   bool progress = false;
   if (find_live(&p, impl) && remove) {
      while (spread_staleness(&p, impl))
         continue;
      progress = nir_function_intrinsics_pass(impl, remove, nir_metadata_control_flow, &p);
      if (lost && lost->entries)
         nir_function_intrinsics_pass(impl, remove_if_lost, nir_metadata_control_flow, &p);
   } else {
      nir_no_progress(impl);
   }
   util_dynarray_fini(&p.pending);
   ralloc_free(mem_ctx);
   return progress;
}

bool
nir_gpu_av_prune(nir_shader *shader)
{
   bool progress = false;
   nir_foreach_function_impl(impl, shader)
      progress |= prune(impl, remove_if_stale, NULL);
   return progress;
}

bool
nir_gpu_av_prune_probes(nir_function_impl *impl, struct set *lost)
{
   return prune(impl, remove_probe_if_stale, lost);
}

void
nir_gpu_av_flag_live(nir_function_impl *impl)
{
   prune(impl, NULL, NULL);
}
