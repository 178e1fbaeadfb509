/* SPDX-License-Identifier: MIT */

/* Cuts the optimized shader into runs and pieces for nir_gpu_av_lines.c. */

#include "nir_gpu_av_lines.h"

static uint32_t
weight(nir_instr *instr)
{
   /* One step of a ray query may cross a whole scene. */
   if (nir_gpu_av_as_intrinsic(instr, nir_intrinsic_rq_proceed))
      return 4000;
   return instr->type == nir_instr_type_alu ? 1 : 20;
}

static struct nir_gpu_av_piece *
add_piece(struct nir_gpu_av_run *run, const struct nir_gpu_av_step *first)
{
   uint32_t site = 0;
   while (site < run->site_count && (run->sites[site].spirv_offset != first->place->spirv_offset ||
                                     run->sites[site].call != first->place->call))
      site++;
   if (site == run->site_count) {
      run->sites[run->site_count++] = (struct gpu_av_line_site){
         .kind = GPU_AV_LINE_TIME,
         .spirv_offset = first->place->spirv_offset,
         .call = first->place->call,
      };
   }

   run->sites[site].readings++;
   run->pieces[run->piece_count] = (struct nir_gpu_av_piece){ first->instr, site };
   return &run->pieces[run->piece_count++];
}

static void
cut_runs(const struct nir_gpu_av_pass *pass, const struct util_dynarray *steps,
         struct util_dynarray *runs)
{
   /* The last step of the open run, or NULL. */
   const struct nir_gpu_av_step *last = NULL;
   struct nir_gpu_av_run *run = NULL;
   struct nir_gpu_av_piece *piece = NULL;

   util_dynarray_foreach(steps, struct nir_gpu_av_step, step) {
      nir_instr *instr = step->instr;
      if (!step->place || nir_gpu_av_is_exit(instr) || nir_gpu_av_lets_others_run(pass, instr)) {
         last = NULL;
         continue;
      }

      const bool follows = last && last->instr->block == instr->block;
      if (!follows || last->place != step->place) {
         if (!follows || run->piece_count == NIR_GPU_AV_RUN_PIECES) {
            util_dynarray_append(runs, (struct nir_gpu_av_run){ 0 });
            run = util_dynarray_top_ptr(runs, struct nir_gpu_av_run);
         }
         piece = add_piece(run, step);
      }

      piece->weight += weight(instr);
      run->end = nir_after_instr(instr);
      last = step;
   }
}

/* Returns false, with the table as it was, if the counters are too many. */
static bool
add_sites(struct gpu_av_site_table *table, struct util_dynarray *runs)
{
   const unsigned size_before = table->lines.size;
   uint32_t counters = 0;

   util_dynarray_foreach(runs, struct nir_gpu_av_run, run) {
      const uint32_t clock = counters++;
      for (uint32_t i = 0; i < run->site_count; i++) {
         run->sites[i].detail = clock;
         run->sites[i].counter = counters++;
         util_dynarray_append(&table->lines, run->sites[i]);
      }
   }

   if (table->lane_counters + counters > GPU_AV_MAX_LINE_COUNTERS) {
      table->lines.size = size_before;
      return false;
   }
   table->clock_counters = counters;
   return true;
}

void
nir_gpu_av_plan_runs(struct nir_gpu_av_pass *pass, struct nir_gpu_av_plan *plan)
{
   if (!(pass->options->user->flags & GPU_AV_LINES) || pass->stats->too_many_lines)
      return;

   struct util_dynarray steps = nir_gpu_av_new_array(pass);
   nir_foreach_block(block, pass->b.impl) {
      nir_foreach_instr(instr, block) {
         if (!nir_gpu_av_is_free(instr))
            util_dynarray_append(&steps, (struct nir_gpu_av_step){ .instr = instr });
      }
   }

   nir_gpu_av_place_steps(plan->places, &steps);
   cut_runs(pass, &steps, &plan->runs);

   if (!add_sites(pass->options->table, &plan->runs)) {
      pass->stats->too_many_lines = true;
      util_dynarray_clear(&plan->runs);
   }
}
