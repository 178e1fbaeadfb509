/* SPDX-License-Identifier: MIT */

/* Cuts the optimized shader into runs and pieces for nir_gpu_av_lines.c.
 *
 * It goes by the SPIR-V offsets that instructions keep through the optimizer, so
 * "lines" adds nothing that the optimizer could see.  Three rules apply:
 *
 * 1. An instruction without a line belongs to the line before it, or at the start
 *    of a block to the line after it.
 * 2. If none has a line, short stretches of SPIR-V stand in for lines.  One
 *    instruction each would measure only the clock.
 * 3. A line is hit when one chosen instruction of it runs, in any of the copies
 *    that inlining and unrolling have made.  That is the first of those with the
 *    most copies, since the optimizer may have merged the copies of the others.
 */

#include "nir_gpu_av_lines.h"

/* How many NIR instructions fill a stretch that stands in for a line. */
#define STRETCH_LENGTH 32

struct line {
   /* The chosen instruction, and how many copies it has. */
   uint32_t spirv_offset, copies;
   uint32_t length;
};

/* A SPIR-V instruction. */
struct position {
   struct line *line;
   uint32_t copies;
};

struct step {
   nir_instr *instr;
   /* NULL if it has none of its own. */
   struct line *line;
   /* Not 0 if it starts a copy of this SPIR-V instruction. */
   uint32_t starts;
};

struct planner {
   struct nir_gpu_av_pass *pass;
   bool has_lines;
   /* Of struct position by offset, and of struct line by key. */
   struct hash_table_u64 *positions, *lines;
   /* Of struct step */
   struct util_dynarray steps;
};

/* Whether the instruction becomes no code, or is about to be removed. */
static bool
is_free(nir_instr *instr)
{
   switch (instr->type) {
   case nir_instr_type_alu:
      return nir_op_is_vec_or_mov(nir_instr_as_alu(instr)->op);
   case nir_instr_type_intrinsic:
      return nir_gpu_av_as_intrinsic(instr, nir_intrinsic_gpu_av_marker) ||
             nir_gpu_av_as_intrinsic(instr, nir_intrinsic_load_gpu_av_record) ||
             nir_gpu_av_as_intrinsic(instr, nir_intrinsic_nop);
   case nir_instr_type_tex:
   case nir_instr_type_call:
      return false;
   default:
      return true;
   }
}

static uint32_t
weight(nir_instr *instr)
{
   /* One step of a ray query may cross a whole scene. */
   if (nir_gpu_av_as_intrinsic(instr, nir_intrinsic_rq_proceed))
      return 4000;
   return instr->type == nir_instr_type_alu ? 1 : 20;
}

static uint64_t
line_key(const struct planner *p, uint32_t spirv_offset)
{
   return gpu_av_shader_line_key(p->pass->options->table->shader, spirv_offset);
}

/* before is the step before it in the block, or NULL. */
static struct line *
find_line(struct planner *p, nir_instr *instr, const struct step *before)
{
   if (!p->has_lines) {
      const bool continues = before && before->line && before->line->length < STRETCH_LENGTH &&
                             before->instr->type != nir_instr_type_tex &&
                             instr->type != nir_instr_type_tex;
      return continues ? before->line : rzalloc(p->pass->mem_ctx, struct line);
   }

   const uint64_t key = line_key(p, nir_gpu_av_spirv_offset(instr));
   struct line *line = key ? _mesa_hash_table_u64_search(p->lines, key) : NULL;
   if (key && !line) {
      line = rzalloc(p->pass->mem_ctx, struct line);
      _mesa_hash_table_u64_insert(p->lines, key, line);
   }
   return line;
}

static void
find_lines(struct planner *p)
{
   const struct step *before = NULL;
   uint32_t last_offset = 0;

   util_dynarray_foreach(&p->steps, struct step, step) {
      const uint32_t offset = nir_gpu_av_spirv_offset(step->instr);
      if (!offset)
         continue;
      if (before && before->instr->block != step->instr->block)
         before = NULL;

      struct position *position = _mesa_hash_table_u64_search(p->positions, offset);
      if (!position) {
         position = rzalloc(p->pass->mem_ctx, struct position);
         position->line = find_line(p, step->instr, before);
         _mesa_hash_table_u64_insert(p->positions, offset, position);
      }

      struct line *line = step->line = position->line;
      step->starts = offset != last_offset ? offset : 0;
      if (line) {
         line->length++;
         if (step->starts && ++position->copies > line->copies)
            *line = (struct line){ offset, position->copies, line->length };
      }

      before = step;
      last_offset = offset;
   }
}

/* The line of the first step of a block.  previous is that of the block before. */
static const struct line *
first_line(const struct planner *p, const struct step *first, const struct line *previous)
{
   const struct step *end = util_dynarray_end(&p->steps);

   for (const struct step *step = first; step < end && step->instr->block == first->instr->block;
        step++) {
      if (step->line)
         return step->line;
   }
   return previous;
}

static bool
is_exit(const struct util_dynarray *exits, const nir_instr *instr)
{
   if (instr->type == nir_instr_type_intrinsic) {
      util_dynarray_foreach(exits, struct nir_gpu_av_exit, exit) {
         if (exit->instr == instr)
            return true;
      }
   }
   return false;
}

static struct nir_gpu_av_piece *
add_piece(struct nir_gpu_av_run *run, nir_instr *first, const struct line *line)
{
   uint32_t site = 0;
   while (site < run->site_count && run->sites[site].spirv_offset != line->spirv_offset)
      site++;
   if (site == run->site_count)
      run->sites[run->site_count++].spirv_offset = line->spirv_offset;

   run->pieces[run->piece_count] = (struct nir_gpu_av_piece){ first, site };
   return &run->pieces[run->piece_count++];
}

static void
cut_runs(const struct planner *p, const struct util_dynarray *exits, struct util_dynarray *runs)
{
   const nir_block *block = NULL;
   const struct line *line = NULL;
   struct nir_gpu_av_run *run = NULL;
   struct nir_gpu_av_piece *piece = NULL;

   util_dynarray_foreach(&p->steps, struct step, step) {
      nir_instr *instr = step->instr;
      if (instr->block != block) {
         block = instr->block;
         line = first_line(p, step, line);
         run = NULL;
      }

      line = step->line ? step->line : line;
      if (!line)
         continue;

      if (!run || run->sites[piece->site].spirv_offset != line->spirv_offset) {
         if (!run || run->piece_count == NIR_GPU_AV_RUN_PIECES) {
            util_dynarray_append(runs, (struct nir_gpu_av_run){ 0 });
            run = util_dynarray_top_ptr(runs, struct nir_gpu_av_run);
         }
         piece = add_piece(run, instr, line);
      }

      struct gpu_av_line_site *site = &run->sites[piece->site];
      site->hits += step->starts == line->spirv_offset;

      if (is_exit(exits, instr) || nir_gpu_av_lets_others_run(p->pass, instr)) {
         run->end = nir_before_instr(instr);
         run = NULL;
      } else {
         site->readings += !piece->weight;
         piece->weight += weight(instr);
         run->end = nir_after_instr(instr);
      }
   }
}

/* Returns false, with the table as it was, if the counters are too many. */
static bool
add_sites(struct gpu_av_site_table *table, struct util_dynarray *runs)
{
   const unsigned size_before = table->lines.size;

   util_dynarray_foreach(runs, struct nir_gpu_av_run, run) {
      const uint32_t first = gpu_av_site_table_line_counters(table);
      for (uint32_t i = 0; i < run->site_count; i++) {
         run->sites[i].run = first;
         run->sites[i].counter = first + GPU_AV_RUN_LINES + i;
         util_dynarray_append(&table->lines, run->sites[i]);
      }
   }

   if (gpu_av_site_table_line_counters(table) <= GPU_AV_MAX_LINE_COUNTERS)
      return true;
   table->lines.size = size_before;
   return false;
}

void
nir_gpu_av_plan_runs(struct nir_gpu_av_pass *pass, const struct util_dynarray *exits,
                     struct util_dynarray *runs)
{
   struct planner p = {
      .pass = pass,
      .positions = _mesa_hash_table_u64_create(pass->mem_ctx),
      .lines = _mesa_hash_table_u64_create(pass->mem_ctx),
      .steps = nir_gpu_av_new_array(pass),
   };

   nir_foreach_block(block, pass->b.impl) {
      nir_foreach_instr(instr, block) {
         if (!is_free(instr)) {
            util_dynarray_append(&p.steps, (struct step){ .instr = instr });
            p.has_lines = p.has_lines || line_key(&p, nir_gpu_av_spirv_offset(instr));
         }
      }
   }

   find_lines(&p);
   cut_runs(&p, exits, runs);

   if (!add_sites(pass->options->table, runs)) {
      pass->stats->too_many_lines = true;
      util_dynarray_clear(runs);
   }
}
