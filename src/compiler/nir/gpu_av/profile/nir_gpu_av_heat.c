/* SPDX-License-Identifier: MIT */

/* "heat": each fragment adds its share of the subgroup's time to its pixel's cell.
 *
 *    start = clock();
 *    ...
 *    ticks = clock() - start;
 *    (the timer counts)
 *    if (the timer has a map) cells[pixel] += ticks / active << COUNT_BITS | 1;
 *
 * The clock is read before the timer is added and the cell is written after it, so
 * that neither measures the other's atomics.
 */

#include "nir_gpu_av_heat.h"

void
nir_gpu_av_measure_heat(struct nir_gpu_av_pass *pass, const struct util_dynarray *exits,
                        struct nir_gpu_av_heat *heat)
{
   nir_builder *b = &pass->b;
   const struct nir_gpu_av_driver *driver = pass->options->driver;

   *heat = (struct nir_gpu_av_heat){ .ticks = nir_gpu_av_new_array(pass) };
   if (!(pass->options->user->flags & GPU_AV_HEAT) || b->shader->info.stage != MESA_SHADER_FRAGMENT)
      return;

   b->cursor = nir_after_instr_and_phis(nir_def_instr(pass->invocation));
   heat->active = nir_bit_count(b, nir_ballot(b, 1, driver->ballot_bits, nir_gpu_av_is_real(b)));
   nir_def *start = nir_gpu_av_read_clock(pass);

   util_dynarray_foreach(exits, struct nir_gpu_av_exit, exit) {
      b->cursor = nir_before_instr(exit->instr);
      nir_def *ticks = nir_iand_imm(b, nir_isub(b, nir_gpu_av_read_clock(pass), start),
                                    BITFIELD_MASK(driver->clock_bits));
      util_dynarray_append(&heat->ticks, ticks);
   }
}

/* What a fragment adds to its cell. */
static nir_def *
cell_amount(nir_builder *b, nir_def *ticks, nir_def *active)
{
   /* A reciprocal of 16 bits keeps the division small. */
   nir_def *reciprocal = nir_udiv(b, nir_imm_int(b, 1 << 16), nir_umax_imm(b, active, 1));
   nir_def *share = nir_ushr_imm(b, nir_imul(b, nir_u2u64(b, ticks), nir_u2u64(b, reciprocal)),
                                 16 - GPU_AV_HEAT_FRACTION_BITS);
   return nir_ior_imm(b, nir_ishl_imm(b, share, GPU_AV_HEAT_COUNT_BITS), 1);
}

#define load_map(b, map, field) nir_gpu_av_load_field(b, map, struct gpu_av_heat_map, field)

static void
add_to_cell(struct nir_gpu_av_pass *pass, nir_def *condition, nir_def *ticks, nir_def *active)
{
   nir_builder *b = &pass->b;
   nir_def *shards = nir_gpu_av_find_shards(pass);
   nir_def *address = nir_gpu_av_load_field(b, shards, struct gpu_av_timer_shard, heat_map);

   /* A driver may run the loads even without a map, so they get one that has no pixels. */
   nir_def *empty = nir_iadd_imm(b, shards, offsetof(struct gpu_av_timer_shard, no_heat_map));
   nir_def *map = nir_bcsel(b, nir_ine_imm(b, address, 0), address, empty);
   nir_def *height = load_map(b, map, height);
   nir_def *x = nir_isub(b, nir_channel(b, pass->invocation, 0), load_map(b, map, x));
   nir_def *y = nir_isub(b, nir_channel(b, pass->invocation, 1), load_map(b, map, y));
   if (!b->shader->info.fs.origin_upper_left)
      y = nir_isub(b, nir_iadd_imm(b, height, -1), y);

   nir_def *inside = nir_iand(b, nir_ult(b, x, load_map(b, map, width)), nir_ult(b, y, height));
   nir_def *adds = nir_iand(b, inside, nir_gpu_av_is_real(b));

   nir_push_if(b, condition ? nir_iand(b, adds, condition) : adds);
   {
      nir_def *shift = load_map(b, map, shift);
      nir_def *row = nir_imul(b, nir_ushr(b, y, shift), load_map(b, map, columns));
      nir_def *cells = nir_iadd_imm(b, map, offsetof(struct gpu_av_heat_map, cells));
      nir_def *cell =
         nir_gpu_av_element(b, cells, nir_iadd(b, row, nir_ushr(b, x, shift)), sizeof(uint64_t));
      nir_gpu_av_atomic_add(b, cell, cell_amount(b, ticks, active));
   }
   nir_pop_if(b, NULL);
}

void
nir_gpu_av_add_heat(struct nir_gpu_av_pass *pass, const struct util_dynarray *exits,
                    const struct nir_gpu_av_heat *heat)
{
   const struct nir_gpu_av_exit *exit = util_dynarray_begin(exits);

   util_dynarray_foreach(&heat->ticks, nir_def *, ticks) {
      pass->b.cursor = nir_before_instr(exit->instr);
      add_to_cell(pass, exit->condition, *ticks, heat->active);
      exit++;
   }
}
