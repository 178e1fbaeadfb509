/* SPDX-License-Identifier: MIT */

/* Before optimization: notes the inlined calls, and places a probe for each line and for
 * each arm of a branch.  Their rows have a probe's number where the counter will be.
 *
 * A line is hit, in each call, as often as its first instruction runs.  A line that
 * begins a loop and also tests its condition is hit as often as its first test.
 */

#include "nir_gpu_av_lines.h"

struct line {
   uint32_t row, region;
   bool has_test;
};

struct prober {
   struct nir_gpu_av_pass *pass;
   struct gpu_av_site_table *table;
   struct nir_gpu_av_places *places;
   /* Of struct nir_gpu_av_flow_region */
   struct util_dynarray regions;
   /* Of a probe's number, by nir_if or by struct nir_gpu_av_flow_region. */
   struct hash_table *probes;
   /* Of struct line, by struct nir_gpu_av_place. */
   struct hash_table *lines;

   uint32_t call, call_count;
   /* Of uint32_t: the calls to which the open ones return. */
   struct util_dynarray callers;
   /* The last instruction that had a line. */
   nir_instr *located;
};

static nir_intrinsic_instr *
as_sign(nir_instr *instr)
{
   nir_intrinsic_instr *note = nir_gpu_av_as_intrinsic(instr, nir_intrinsic_gpu_av_note);
   return note && nir_intrinsic_note_kind(note) >= NIR_GPU_AV_NOTE_ENTER ? note : NULL;
}

static bool
remove_sign(nir_builder *b, nir_instr *instr, void *data)
{
   /* Marking reads those of calls too, for the sites' call stacks. */
   if (!as_sign(instr) || nir_gpu_av_as_note(instr, NIR_GPU_AV_NOTE_ENTER) ||
       nir_gpu_av_as_note(instr, NIR_GPU_AV_NOTE_LEAVE))
      return false;
   nir_instr_remove(instr);
   return true;
}

/* condition may be NULL. */
static uint32_t
add_probe(struct prober *p, nir_cursor cursor, nir_def *condition)
{
   nir_builder b = nir_builder_at(cursor);
   const uint32_t number = p->table->lane_counters;
   nir_def *reached = nir_imm_true(&b);

   nir_gpu_av_probe(&b, reached, condition ? condition : reached, .base = (int)number);
   p->table->lane_counters += 2;
   return number;
}

static uint32_t
shared_probe(struct prober *p, const void *owner, nir_cursor cursor, nir_def *condition)
{
   const struct hash_entry *entry = _mesa_hash_table_search(p->probes, owner);
   if (entry)
      return (uintptr_t)entry->data;

   const uint32_t number = add_probe(p, cursor, condition);
   _mesa_hash_table_insert(p->probes, owner, (void *)(uintptr_t)number);
   return number;
}

static uint32_t
probe_of_if(struct prober *p, nir_if *nif)
{
   return shared_probe(p, nif, nir_before_cf_node(&nif->cf_node), nif->condition.ssa);
}

static const struct nir_gpu_av_flow_region *
get_region(const struct prober *p, uint32_t index)
{
   return util_dynarray_element(&p->regions, struct nir_gpu_av_flow_region, index);
}

/* Whether the region is the first in an arm of an "if", or in a loop. */
static bool
begins(const struct nir_gpu_av_flow_region *region, nir_cf_node_type type)
{
   return !region->after && nir_cf_node_is_first(&region->block->cf_node) &&
          region->block->cf_node.parent->type == type;
}

/* The region has the instruction.  A new probe goes where it parts no others. */
static uint32_t
probe_of_region(struct prober *p, uint32_t index, nir_instr *instr)
{
   const struct nir_gpu_av_flow_region *region = get_region(p, index);
   if (begins(region, nir_cf_node_if)) {
      nir_if *nif = nir_cf_node_as_if(region->block->cf_node.parent);
      return probe_of_if(p, nif) + (region->block != nir_if_first_then_block(nif));
   }

   const struct hash_entry *entry = _mesa_hash_table_search(p->probes, region);
   if (entry)
      return (uintptr_t)entry->data;

   while (!nir_gpu_av_ends_region(instr) && nir_instr_next(instr))
      instr = nir_instr_next(instr);
   return shared_probe(p, region, nir_gpu_av_counting_cursor(instr), NULL);
}

static uint32_t
add_row(struct prober *p, enum gpu_av_line_kind kind, nir_instr *instr, uint32_t probe,
        uint32_t detail)
{
   const struct gpu_av_line_site row = { .kind = kind,
                                         .spirv_offset = nir_gpu_av_spirv_offset(instr),
                                         .call = p->call,
                                         .counter = probe,
                                         .detail = detail };
   util_dynarray_append(&p->table->lines, row);
   return util_dynarray_num_elements(&p->table->lines, struct gpu_av_line_site) - 1;
}

static struct gpu_av_line_site *
get_row(const struct prober *p, const struct line *line)
{
   return util_dynarray_element(&p->table->lines, struct gpu_av_line_site, line->row);
}

/* Returns the instruction's line, or NULL. */
static struct line *
see_line(struct prober *p, const struct nir_gpu_av_step *step)
{
   const struct nir_gpu_av_place *place = nir_gpu_av_line_of(p->places, step->instr);
   if (!place)
      return NULL;

   const struct hash_entry *entry = _mesa_hash_table_search(p->lines, place);
   struct line *line = entry ? entry->data : ralloc(p->lines, struct line);
   if (!entry) {
      const uint32_t probe = probe_of_region(p, step->region, step->instr);
      *line = (struct line){ add_row(p, GPU_AV_LINE_HIT, step->instr, probe, true), step->region };
      _mesa_hash_table_insert(p->lines, place, line);
   }

   const nir_variable_mode registers = nir_var_function_temp | nir_var_shader_temp;
   if (!nir_gpu_av_is_free(step->instr) &&
       !nir_gpu_av_as_intrinsic(step->instr, nir_intrinsic_printf) &&
       !nir_gpu_av_as_access(step->instr, registers | nir_var_shader_out))
      get_row(p, line)->detail = false;

   p->located = step->instr;
   return line;
}

/* The line tests a condition at this instruction of that region. */
static void
see_test(struct prober *p, struct line *line, uint32_t index, nir_instr *instr)
{
   nir_loop *loop = nir_gpu_av_enclosing_loop(&instr->block->cf_node);
   if (!line || line->has_test || !loop)
      return;
   line->has_test = true;

   const struct nir_gpu_av_flow_region *first = get_region(p, line->region);
   if (first->block == nir_loop_first_block(loop) ||
       nir_gpu_av_enclosing_loop(&first->block->cf_node) != loop) {
      const uint32_t probe = probe_of_region(p, index, instr);
      get_row(p, line)->counter = probe;
   }
}

static void
see_branch(struct prober *p, const struct nir_gpu_av_step *step, struct line *line)
{
   nir_intrinsic_instr *sign = as_sign(step->instr);
   nir_def *condition = sign->src[0].ssa;
   const struct nir_gpu_av_flow_region *region = get_region(p, step->region);
   const uint32_t arm = nir_src_as_uint(sign->src[1]);
   const bool wants_arms = p->pass->options->user->flags & GPU_AV_COUNTS;

   if (nir_intrinsic_note_kind(sign) == NIR_GPU_AV_NOTE_TEST) {
      nir_if *nif = nir_block_get_following_if(step->instr->block);
      if (!nif || nif->condition.ssa != condition)
         return;

      see_test(p, line, step->region, step->instr);
      for (uint32_t i = 0; wants_arms && i < 2; i++)
         add_row(p, GPU_AV_LINE_ARM, p->located, probe_of_if(p, nif) + i, i);
   } else if (begins(region, nir_cf_node_if) && nir_src_is_const(sign->src[0]) &&
              nir_src_as_bool(sign->src[0])) {
      nir_if *nif = nir_cf_node_as_if(region->block->cf_node.parent);
      const uint32_t probe = probe_of_region(p, step->region, step->instr);
      if (wants_arms)
         add_row(p, GPU_AV_LINE_ARM, p->located, probe, arm);

      /* The branch has its probe by now, so the block before it is not empty. */
      see_test(p, line, region->parent,
               nir_block_last_instr(nir_cf_node_cf_tree_prev(&nif->cf_node)));
   } else if (wants_arms) {
      add_row(p, GPU_AV_LINE_ARM, p->located,
              add_probe(p, nir_before_instr(step->instr), condition), arm);
   }
}

/* Passes put constants, derefs, phis and loads of their own flags wherever they need them. */
static bool
shows_where_line_runs(nir_instr *instr)
{
   const nir_intrinsic_instr *local = nir_gpu_av_as_access(instr, nir_var_function_temp);
   if (local && local->intrinsic == nir_intrinsic_load_deref &&
       glsl_type_is_boolean(nir_src_as_deref(local->src[0])->type))
      return false;

   return instr->type != nir_instr_type_load_const && instr->type != nir_instr_type_undef &&
          instr->type != nir_instr_type_deref && instr->type != nir_instr_type_phi &&
          nir_instr_get_debug_info(instr)->column != NIR_GPU_AV_BORROWED_POSITION;
}

static void
see_step(struct prober *p, const struct nir_gpu_av_step *step)
{
   nir_instr *instr = step->instr;
   const int sign = as_sign(instr) ? (int)nir_intrinsic_note_kind(as_sign(instr)) : -1;
   if (!instr->has_debug_info)
      return;

   if (sign == NIR_GPU_AV_NOTE_LEAVE && p->callers.size)
      p->call = util_dynarray_pop(&p->callers, uint32_t);

   struct line *line = NULL;
   const bool is_sure = shows_where_line_runs(instr);
   nir_gpu_av_set_call(instr, p->call);
   if (is_sure)
      line = see_line(p, step);

   if (sign == NIR_GPU_AV_NOTE_ENTER) {
      add_row(p, GPU_AV_LINE_CALL, instr, 0, 0);
      util_dynarray_append(&p->callers, p->call);
      p->call = ++p->call_count;
   } else if ((sign == NIR_GPU_AV_NOTE_TEST || sign == NIR_GPU_AV_NOTE_ARM) && p->located) {
      see_branch(p, step, line);
   }
}

void
nir_gpu_av_mark_lines(struct nir_gpu_av_pass *pass, nir_shader *shader)
{
   if (pass->options->phase == NIR_GPU_AV_AFTER_LINKING)
      return;

   if (gpu_av_counts_lines(pass->options->user)) {
      struct prober p = {
         .pass = pass,
         .table = pass->options->table,
         .places = nir_gpu_av_create_places(pass, true),
         .regions = nir_gpu_av_new_array(pass),
         .probes = _mesa_pointer_hash_table_create(pass->mem_ctx),
         .lines = _mesa_pointer_hash_table_create(pass->mem_ctx),
         .callers = nir_gpu_av_new_array(pass),
      };
      struct util_dynarray steps = nir_gpu_av_new_array(pass);
      nir_gpu_av_cut_flow(nir_shader_get_entrypoint(shader), &p.regions, &steps);
      util_dynarray_foreach(&steps, struct nir_gpu_av_step, step)
         see_step(&p, step);
      util_dynarray_fini(&p.callers);
   }

   if (gpu_av_counts_lines(pass->options->user) || nir_gpu_av_is_opengl(pass))
      nir_shader_instructions_pass(shader, remove_sign, nir_metadata_control_flow, NULL);
}
