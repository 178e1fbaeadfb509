/* SPDX-License-Identifier: MIT */

/* After optimization, and before any check is built: plans the counters of lanes.
 *
 * The work of a region is known when it is compiled.  So a shader counts only the
 * invocations that run each region, and the lanes of their subgroups, and the host
 * multiplies.  A probe that has become unconditional shares its region's counter.
 */

#include "nir_gpu_av_lines.h"

#define NO_COUNTER UINT32_MAX

/* What is known of one of a probe's two numbers, over all of its copies. */
struct probe {
   /* How many may be reached, and of those how many always are. */
   uint32_t copies, certain;
   /* The last copy's. */
   uint32_t region;
   /* Its own, or NO_COUNTER. */
   uint32_t counter;
   /* Its last certain addition's place in the plan, plus 1, and that one's region. */
   uint32_t merged, merged_region;
};

struct region {
   uint32_t counter;
   /* Whether the next counter has its subgroups' lanes. */
   bool has_work;
   bool is_counted;
};

struct planner {
   /* The rows, by source_key(), that have lost their probe in some call of their function. */
   struct hash_table_u64 *partial;
   struct nir_gpu_av_pass *pass;
   struct gpu_av_site_table *table;
   struct nir_gpu_av_plan *plan;
   struct probe *probes;
   struct region *regions;
   /* Of struct gpu_av_line_site: what replaces the table's. */
   struct util_dynarray rows;
   uint32_t counters;
};

enum truth {
   NEVER,
   SOMETIMES,
   ALWAYS,
};

static enum truth
truth_of(nir_def *value, bool negated)
{
   if (nir_def_is_const(value))
      return nir_src_as_bool(nir_src_for_ssa(value)) != negated ? ALWAYS : NEVER;
   return SOMETIMES;
}

static enum truth
truth_of_probe(const nir_intrinsic_instr *marker, bool negated)
{
   return MIN2(truth_of(marker->src[0].ssa, false), truth_of(marker->src[1].ssa, negated));
}

static struct probe *
get_probe(const struct planner *p, const nir_intrinsic_instr *marker, bool negated)
{
   return &p->probes[nir_intrinsic_base(marker) + negated];
}

static nir_intrinsic_instr *
as_probe(nir_instr *instr)
{
   return nir_gpu_av_as_intrinsic(instr, nir_intrinsic_gpu_av_probe);
}

static bool
lower_predicate(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   if (intr->intrinsic != nir_intrinsic_gpu_av_predicate)
      return false;

   nir_def *reached = intr->src[0].ssa, *condition = intr->src[1].ssa;
   const bool negated = nir_intrinsic_flags(intr) == NIR_GPU_AV_PREDICATE_NEGATED;
   const enum truth truths[] = { truth_of(reached, false), truth_of(condition, negated) };

   b->cursor = nir_before_instr(&intr->instr);
   if (truths[0] == NEVER || truths[1] == NEVER)
      reached = nir_imm_false(b);
   else if (truths[1] == SOMETIMES)
      reached = nir_iand(b, reached, negated ? nir_inot(b, condition) : condition);
   nir_def_replace(&intr->def, reached);
   return true;
}

/* GPU_AV_INSTRUCTIONS unless it reaches a buffer or an image. */
static enum gpu_av_count
kind_of_access(nir_instr *instr)
{
   if (instr->type == nir_instr_type_tex)
      return nir_tex_instr_is_query(nir_instr_as_tex(instr)) ? GPU_AV_INSTRUCTIONS : GPU_AV_SAMPLES;
   if (instr->type != nir_instr_type_intrinsic)
      return GPU_AV_INSTRUCTIONS;

   nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
   const nir_variable_mode buffers = nir_var_mem_ubo | nir_var_mem_ssbo | nir_var_mem_global;
   switch (nir_gpu_av_as_access(instr, buffers) ? nir_gpu_av_deref_access(intr)
                                                : nir_gpu_av_image_access(intr)) {
   case GPU_AV_ACCESS_LOAD:
      return GPU_AV_LOADS;
   case GPU_AV_ACCESS_STORE:
      return GPU_AV_STORES;
   case GPU_AV_ACCESS_ATOMIC:
      return GPU_AV_ATOMICS;
   default:
      return GPU_AV_INSTRUCTIONS;
   }
}

/* Arithmetic counts for each component, whether or not the driver has split it yet. */
static uint32_t
count_instructions(nir_instr *instr)
{
   if (instr->type != nir_instr_type_alu)
      return 1;

   const nir_alu_instr *alu = nir_instr_as_alu(instr);
   return MAX2(alu->def.num_components, nir_op_infos[alu->op].input_sizes[0]);
}

static bool
is_work(nir_instr *instr)
{
   /* A variable that no index reaches becomes a value. */
   nir_intrinsic_instr *local =
      nir_gpu_av_as_access(instr, nir_var_function_temp | nir_var_shader_temp);
   return instr->pass_flags && !nir_gpu_av_is_free(instr) &&
          (!local || nir_deref_instr_has_indirect(nir_src_as_deref(local->src[0])));
}

static uint32_t
counter_of_region(struct planner *p, uint32_t index, bool has_work)
{
   struct region *region = &p->regions[index];
   if (region->counter == NO_COUNTER) {
      region->counter = p->counters;
      region->has_work = has_work;
      p->counters += 1 + has_work;
   }
   return region->counter;
}

static struct gpu_av_line_site *
add_row(struct planner *p, enum gpu_av_line_kind kind, const struct nir_gpu_av_step *step)
{
   struct gpu_av_line_site row = {
      .kind = kind, .counter = counter_of_region(p, step->region, kind == GPU_AV_LINE_WORK)
   };
   if (step->place) {
      row.spirv_offset = step->place->spirv_offset;
      row.call = step->place->call;
   }
   util_dynarray_append(&p->rows, row);
   return util_dynarray_top_ptr(&p->rows, struct gpu_av_line_site);
}

static void
add_work(struct planner *p, const struct util_dynarray *work)
{
   const struct nir_gpu_av_step *before = NULL;
   struct gpu_av_line_site *row = NULL;

   util_dynarray_foreach(work, struct nir_gpu_av_step, step) {
      if (!before || before->place != step->place || before->region != step->region)
         row = add_row(p, GPU_AV_LINE_WORK, step);

      const enum gpu_av_count kind = kind_of_access(step->instr);
      row->work[GPU_AV_INSTRUCTIONS] += count_instructions(step->instr);
      row->work[kind] += kind != GPU_AV_INSTRUCTIONS;
      before = step;
   }
}

/* A stretch has no probe.  It is hit by each copy of the instruction that names it. */
static void
add_hits_of_stretches(struct planner *p, const struct util_dynarray *work)
{
   const struct nir_gpu_av_step *before = NULL;

   util_dynarray_foreach(work, struct nir_gpu_av_step, step) {
      if (nir_gpu_av_names_place(step->instr, step->place) &&
          (!before || before->region != step->region ||
           !nir_gpu_av_names_place(before->instr, step->place)))
         add_row(p, GPU_AV_LINE_HIT, step);
      before = step;
   }
}

static void
find_copies(struct planner *p, const struct util_dynarray *steps)
{
   util_dynarray_foreach(steps, struct nir_gpu_av_step, step) {
      const nir_intrinsic_instr *marker = as_probe(step->instr);
      for (unsigned negated = 0; marker && negated < 2; negated++) {
         struct probe *probe = get_probe(p, marker, negated);
         const enum truth truth = truth_of_probe(marker, negated);
         if (truth != NEVER) {
            probe->copies++;
            probe->certain += truth == ALWAYS;
            probe->region = step->region;
         }
      }
   }
}

/* Takes over the rows from before optimization, but for those of code that it has removed. */
static uint64_t
source_key(const struct gpu_av_line_site *row)
{
   return (uint64_t)row->spirv_offset << 32 | row->kind;
}

/* The other calls of the function would give such a line only some of its hits. */
static void
find_partial_rows(struct planner *p, const struct set *lost)
{
   p->partial = _mesa_hash_table_u64_create(p->pass->mem_ctx);

   util_dynarray_foreach(&p->table->lines, struct gpu_av_line_site, row) {
      const void *probe = nir_gpu_av_probe_key(row->counter & ~1u);
      if (row->kind != GPU_AV_LINE_CALL && _mesa_set_search(lost, probe))
         _mesa_hash_table_u64_insert(p->partial, source_key(row), p);
   }
}

static void
add_marked_rows(struct planner *p, enum gpu_av_line_kind kind)
{
   util_dynarray_foreach(&p->table->lines, struct gpu_av_line_site, marked) {
      struct gpu_av_line_site row = *marked;
      if (row.kind != kind)
         continue;

      if (kind != GPU_AV_LINE_CALL) {
         struct probe *probe = &p->probes[row.counter];
         if (!probe->copies || _mesa_hash_table_u64_search(p->partial, source_key(&row)))
            continue;

         const bool shares = probe->copies == 1 && probe->certain;
         if (!shares && probe->counter == NO_COUNTER)
            probe->counter = p->counters++;
         row.counter = shares ? counter_of_region(p, probe->region, false) : probe->counter;
      }
      util_dynarray_append(&p->rows, row);
   }
}

/* Without a marker, it is for all invocations. */
static void
add_count(struct planner *p, nir_builder *b, const nir_intrinsic_instr *marker,
          struct nir_gpu_av_count count)
{
   nir_def *both = marker ? nir_vec2(b, marker->src[0].ssa, marker->src[1].ssa)
                          : nir_replicate(b, nir_imm_true(b), 2);
   count.holder = nir_use(b, both);
   util_dynarray_append(&p->plan->counts, count);
}

static void
count_probe(struct planner *p, nir_builder *b, const struct nir_gpu_av_step *step, bool negated)
{
   const nir_intrinsic_instr *marker = as_probe(step->instr);
   struct probe *probe = get_probe(p, marker, negated);
   const enum truth truth = truth_of_probe(marker, negated);
   if (probe->counter == NO_COUNTER || truth == NEVER)
      return;

   if (truth == ALWAYS && probe->merged && probe->merged_region == step->region) {
      util_dynarray_element(&p->plan->counts, struct nir_gpu_av_count, probe->merged - 1)->amount++;
      return;
   }

   add_count(
      p, b, marker,
      (struct nir_gpu_av_count){ .negated = negated, .amount = 1, .counter = probe->counter });
   if (truth == ALWAYS) {
      probe->merged = util_dynarray_num_elements(&p->plan->counts, struct nir_gpu_av_count);
      probe->merged_region = step->region;
   }
}

/* Counts for the steps of one region in one block, at their end, where no line is timed. */
static void
count_steps(struct planner *p, const struct nir_gpu_av_step *first,
            const struct nir_gpu_av_step *last)
{
   const unsigned size_before = p->plan->counts.size;
   nir_builder b = nir_builder_at(nir_gpu_av_counting_cursor(last->instr));

   struct region *region = &p->regions[first->region];
   if (region->counter != NO_COUNTER && !region->is_counted) {
      add_count(p, &b, NULL, (struct nir_gpu_av_count){ .amount = 1, .counter = region->counter });
      if (region->has_work)
         add_count(p, &b, NULL, (struct nir_gpu_av_count){ .counter = region->counter + 1 });
      region->is_counted = true;
   }

   for (const struct nir_gpu_av_step *step = first; step <= last; step++) {
      for (unsigned negated = 0; as_probe(step->instr) && negated < 2; negated++)
         count_probe(p, &b, step, negated);
   }

   if (p->plan->counts.size > size_before)
      util_dynarray_top_ptr(&p->plan->counts, struct nir_gpu_av_count)->is_last = true;
}

static void
count_all(struct planner *p, const struct util_dynarray *steps)
{
   const struct nir_gpu_av_step *first = util_dynarray_begin(steps);
   const struct nir_gpu_av_step *end = util_dynarray_end(steps);

   for (const struct nir_gpu_av_step *last = first; last < end; last++) {
      if (last + 1 == end || last[1].region != last->region ||
          last[1].instr->block != last->instr->block) {
         count_steps(p, first, last);
         first = last + 1;
      }
   }
}

/* A probe may have kept a branch or a loop that the optimizer would have removed. */
static void
remove_dead_code(nir_shader *shader, nir_function_impl *impl, struct set *lost)
{
   for (bool progress = nir_gpu_av_prune_probes(impl, lost); progress;) {
      progress = nir_opt_dce(shader);
      progress |= nir_opt_dead_cf(shader);
   }
   nir_function_intrinsics_pass(impl, lower_predicate, nir_metadata_control_flow, NULL);
   nir_gpu_av_flag_live(impl);
}

static void
add_rows(struct planner *p, const struct util_dynarray *steps)
{
   bool has_lines = false;
   util_dynarray_foreach(&p->table->lines, struct gpu_av_line_site, row)
      has_lines |= row->kind == GPU_AV_LINE_HIT;

   struct util_dynarray work = nir_gpu_av_new_array(p->pass);
   util_dynarray_foreach(steps, struct nir_gpu_av_step, step) {
      if (is_work(step->instr))
         util_dynarray_append(&work, *step);
   }
   p->plan->places = nir_gpu_av_create_places(p->pass, has_lines);
   nir_gpu_av_place_steps(p->plan->places, &work);

   /* The first two counters are always the entry's. */
   counter_of_region(p, 0, true);
   add_marked_rows(p, GPU_AV_LINE_CALL);
   if (p->pass->options->user->flags & GPU_AV_COUNTS)
      add_work(p, &work);
   if (!has_lines)
      add_hits_of_stretches(p, &work);

   find_copies(p, steps);
   add_marked_rows(p, GPU_AV_LINE_HIT);
   add_marked_rows(p, GPU_AV_LINE_ARM);
}

void
nir_gpu_av_plan_counts(struct nir_gpu_av_pass *pass, nir_function_impl *impl,
                       struct nir_gpu_av_plan *plan)
{
   *plan = (struct nir_gpu_av_plan){ .counts = nir_gpu_av_new_array(pass),
                                     .runs = nir_gpu_av_new_array(pass) };
   if (!gpu_av_counts_lines(pass->options->user))
      return;

   struct set *lost = _mesa_pointer_set_create(pass->mem_ctx);
   remove_dead_code(impl->function->shader, impl, lost);

   struct util_dynarray regions = nir_gpu_av_new_array(pass), steps = nir_gpu_av_new_array(pass);
   nir_gpu_av_cut_flow(impl, &regions, &steps);

   struct gpu_av_site_table *table = pass->options->table;
   const uint32_t region_count =
      util_dynarray_num_elements(&regions, struct nir_gpu_av_flow_region);
   struct planner p = {
      .pass = pass,
      .table = table,
      .plan = plan,
      .probes = ralloc_array(pass->mem_ctx, struct probe, table->lane_counters),
      .regions = ralloc_array(pass->mem_ctx, struct region, region_count),
   };
   for (uint32_t i = 0; i < table->lane_counters; i++)
      p.probes[i] = (struct probe){ .counter = NO_COUNTER };
   for (uint32_t i = 0; i < region_count; i++)
      p.regions[i] = (struct region){ .counter = NO_COUNTER };
   util_dynarray_init(&p.rows, table);

   find_partial_rows(&p, lost);
   add_rows(&p, &steps);
   pass->stats->too_many_lines = p.counters > GPU_AV_MAX_LINE_COUNTERS;
   if (pass->stats->too_many_lines)
      util_dynarray_fini(&p.rows);
   else
      count_all(&p, &steps);

   util_dynarray_fini(&table->lines);
   table->lines = p.rows;
   table->lane_counters = pass->stats->too_many_lines ? 0 : p.counters;

   util_dynarray_foreach(&steps, struct nir_gpu_av_step, step) {
      if (as_probe(step->instr))
         nir_instr_remove(step->instr);
   }
}
