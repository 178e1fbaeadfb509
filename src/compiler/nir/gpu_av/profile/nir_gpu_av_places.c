/* SPDX-License-Identifier: MIT */

/* Says where in the control flow, and where in the source, each instruction is.
 *
 * Instructions keep their SPIR-V offsets through the optimizer, and their columns, which
 * we use for the call that they were inlined at.  Two rules fill the gaps:
 *
 * 1. An instruction without a line belongs to the line before it, or at the start
 *    of a block to the line after it.
 * 2. If none has a line, short stretches of SPIR-V stand in for lines.  One
 *    instruction each would measure only the clock.
 */

#include "gpu_av/shader/gpu_av_shader.h"
#include "nir_gpu_av_lines.h"

/* How many NIR instructions fill a stretch that stands in for a line. */
#define STRETCH_LENGTH 32

/* How invocations may leave a list of control flow before its end. */
enum way_out {
   BY_JUMP = 1 << 0,
   BY_EXIT = 1 << 1,
};

struct walk {
   struct util_dynarray *regions, *steps;
};

static uint32_t
begin_region(const struct walk *w, nir_block *block, nir_instr *after, uint32_t parent)
{
   util_dynarray_append(w->regions, ((struct nir_gpu_av_flow_region){ block, after, parent }));
   return util_dynarray_num_elements(w->regions, struct nir_gpu_av_flow_region) - 1;
}

static unsigned
walk_block(const struct walk *w, nir_block *block, uint32_t parent, uint32_t *region)
{
   unsigned ways = 0;
   if (*region == NIR_GPU_AV_NO_REGION)
      *region = begin_region(w, block, NULL, parent);

   nir_foreach_instr(instr, block) {
      util_dynarray_append(w->steps, ((struct nir_gpu_av_step){ instr, *region }));
      if (instr->type == nir_instr_type_jump) {
         ways |= nir_gpu_av_is_exit(instr) ? BY_EXIT : BY_JUMP;
      } else if (nir_gpu_av_is_exit(instr)) {
         ways |= BY_EXIT;
         *region = begin_region(w, block, instr, parent);
      }
   }
   return ways;
}

static unsigned
walk_list(const struct walk *w, struct exec_list *list, uint32_t parent)
{
   uint32_t region = NIR_GPU_AV_NO_REGION;
   unsigned ways = 0;

   foreach_list_typed(nir_cf_node, node, node, list) {
      unsigned nested = 0;
      if (node->type == nir_cf_node_block) {
         ways |= walk_block(w, nir_cf_node_as_block(node), parent, &region);
      } else if (node->type == nir_cf_node_if) {
         nested = walk_list(w, &nir_cf_node_as_if(node)->then_list, region);
         nested |= walk_list(w, &nir_cf_node_as_if(node)->else_list, region);
      } else {
         assert(!nir_loop_has_continue_construct(nir_cf_node_as_loop(node)));
         nested = walk_list(w, &nir_cf_node_as_loop(node)->body, region) & BY_EXIT;
      }

      ways |= nested;
      region = nested ? NIR_GPU_AV_NO_REGION : region;
   }
   return ways;
}

void
nir_gpu_av_cut_flow(nir_function_impl *impl, struct util_dynarray *regions,
                    struct util_dynarray *steps)
{
   walk_list(&(struct walk){ regions, steps }, &impl->body, NIR_GPU_AV_NO_REGION);
}

bool
nir_gpu_av_is_free(nir_instr *instr)
{
   switch (instr->type) {
   case nir_instr_type_alu:
      return nir_op_is_vec_or_mov(nir_instr_as_alu(instr)->op);
   case nir_instr_type_intrinsic:
      break;
   case nir_instr_type_tex:
   case nir_instr_type_call:
      return false;
   default:
      return true;
   }

   if (nir_gpu_av_is_own(instr))
      return !nir_gpu_av_is_print(instr);

   switch (nir_instr_as_intrinsic(instr)->intrinsic) {
   case nir_intrinsic_load_gpu_av_record:
   case nir_intrinsic_nop:
   case nir_intrinsic_use:
      return true;
   default:
      return false;
   }
}

struct line_key {
   const char *file;
   const struct gpu_av_location *inlined_at;
   uint32_t line, call;
};

DERIVE_HASH_TABLE(line_key)

struct nir_gpu_av_places {
   const struct gpu_av_site_table *table;
   uint32_t calls;
   bool has_lines;
   /* Of struct nir_gpu_av_place, by struct line_key and by position(). */
   struct hash_table *lines;
   struct hash_table_u64 *positions;
};

/* A column of 0 would be filled in from a neighbour. */
void
nir_gpu_av_set_call(nir_instr *instr, uint32_t call)
{
   nir_instr_get_debug_info(instr)->column = call + 1;
}

static uint32_t
get_call(nir_instr *instr)
{
   return nir_instr_get_debug_info(instr)->column - 1;
}

/* 0 if the instruction has none, or comes from another shader. */
static uint64_t
position(const struct nir_gpu_av_places *places, nir_instr *instr)
{
   const uint32_t offset = nir_gpu_av_spirv_offset(instr);
   return offset && get_call(instr) <= places->calls ? (uint64_t)get_call(instr) << 32 | offset : 0;
}

struct nir_gpu_av_places *
nir_gpu_av_create_places(struct nir_gpu_av_pass *pass, bool has_lines)
{
   struct nir_gpu_av_places *places = rzalloc(pass->mem_ctx, struct nir_gpu_av_places);
   places->table = pass->options->table;
   places->has_lines = has_lines;
   places->lines = line_key_table_create(places);
   places->positions = _mesa_hash_table_u64_create(places);

   /* While marking, the calls are yet to be found. */
   places->calls = places->table->lines.size ? 0 : UINT32_MAX - 1;
   util_dynarray_foreach(&places->table->lines, struct gpu_av_line_site, site)
      places->calls += site->kind == GPU_AV_LINE_CALL;
   return places;
}

static struct nir_gpu_av_place *
new_place(struct nir_gpu_av_places *places, nir_instr *instr)
{
   const struct nir_gpu_av_place place = { nir_gpu_av_spirv_offset(instr), get_call(instr) };
   return ralloc_memdup(places, &place, sizeof(place));
}

const struct nir_gpu_av_place *
nir_gpu_av_line_of(struct nir_gpu_av_places *places, nir_instr *instr)
{
   const uint64_t key = position(places, instr);
   struct nir_gpu_av_place *place =
      key ? _mesa_hash_table_u64_search(places->positions, key) : NULL;
   if (place || !key)
      return place;

   const struct gpu_av_location location =
      gpu_av_shader_locate(places->table->shader, nir_gpu_av_spirv_offset(instr));
   if (!location.line)
      return NULL;

   const struct line_key line = { location.file, location.inlined_at, location.line,
                                  get_call(instr) };
   const struct hash_entry *entry = _mesa_hash_table_search(places->lines, &line);
   place = entry ? entry->data : new_place(places, instr);
   if (!entry)
      _mesa_hash_table_insert(places->lines, ralloc_memdup(places, &line, sizeof(line)), place);
   _mesa_hash_table_u64_insert(places->positions, key, place);
   return place;
}

bool
nir_gpu_av_names_place(nir_instr *instr, const struct nir_gpu_av_place *place)
{
   return place && nir_gpu_av_spirv_offset(instr) == place->spirv_offset &&
          get_call(instr) == place->call;
}

/* before is the last step that has a stretch, or NULL. */
static const struct nir_gpu_av_place *
stretch_of(struct nir_gpu_av_places *places, nir_instr *instr, const struct nir_gpu_av_step *before)
{
   const uint64_t key = position(places, instr);
   if (!key)
      return NULL;

   struct nir_gpu_av_place *place = _mesa_hash_table_u64_search(places->positions, key);
   if (!place) {
      const bool continues =
         before && before->instr->block == instr->block && before->place->call == get_call(instr) &&
         before->place->length < STRETCH_LENGTH && before->instr->type != nir_instr_type_tex &&
         instr->type != nir_instr_type_tex;
      place = continues ? (struct nir_gpu_av_place *)before->place : new_place(places, instr);
      _mesa_hash_table_u64_insert(places->positions, key, place);
   }
   place->length++;
   return place;
}

void
nir_gpu_av_place_steps(struct nir_gpu_av_places *places, struct util_dynarray *steps)
{
   struct nir_gpu_av_step *const first = util_dynarray_begin(steps);
   const struct nir_gpu_av_step *before = NULL;

   util_dynarray_foreach(steps, struct nir_gpu_av_step, step) {
      const struct nir_gpu_av_place *own = places->has_lines
                                              ? nir_gpu_av_line_of(places, step->instr)
                                              : stretch_of(places, step->instr, before);
      step->place = own || !before ? own : before->place;
      if (!own)
         continue;

      if (!before || before->instr->block != step->instr->block) {
         for (struct nir_gpu_av_step *earlier = step;
              earlier > first && (!before || earlier[-1].instr->block == step->instr->block);
              earlier--)
            earlier[-1].place = own;
      }
      before = step;
   }
}
