/* SPDX-License-Identifier: MIT */

#include "lp_gpu_av_linear.h"

#include "gallivm/lp_bld_gpu_av_driver.h"
#include "gpu_av/abi/gpu_av_layout.h"
#include "gpu_av/nir_gpu_av_probes.h"
#include "util/u_atomic.h"
#include "lp_rast.h"
#include "lp_state_fs.h"
#include "nir_builder.h"

/* Only the timer's additions are left in a shader without sites whose writes are all hidden. */
static bool
remove_timer(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   const bool counts = intr->intrinsic == nir_intrinsic_gpu_av_begin_counts ||
                       intr->intrinsic == nir_intrinsic_gpu_av_count;
   if (!counts &&
       (intr->intrinsic != nir_intrinsic_global_atomic || !nir_def_is_unused(&intr->def)))
      return false;

   nir_instr_remove(&intr->instr);
   return true;
}

/* Of the two bodies that MESA_GPU_AV_FRAMES gives a shader, the second is the timed one. */
static void
choose_timed_body(nir_function_impl *impl)
{
   nir_if *nif = nir_block_get_following_if(nir_start_block(impl));
   if (nif && nif->control == nir_selection_control_dont_flatten &&
       !exec_list_is_singular(&nif->else_list)) {
      nir_builder b = nir_builder_at(nir_before_cf_node(&nif->cf_node));
      nir_src_rewrite(&nif->condition, nir_imm_false(&b));
   }
}

void
lp_gpu_av_keep_linear(struct lp_fragment_shader *shader)
{
   nir_shader *timed = shader->base.ir.nir;
   if (!timed->info.writes_are_hidden || shader->kind != LP_FS_KIND_GENERAL)
      return;

   nir_shader *plain = nir_shader_clone(NULL, timed);
   choose_timed_body(nir_shader_get_entrypoint(plain));
   bool progress = nir_shader_intrinsics_pass(plain, remove_timer, nir_metadata_control_flow, NULL);
   while (progress) {
      progress = nir_opt_dce(plain);
      progress |= nir_opt_dead_cf(plain);
      progress |= nir_opt_remove_phis(plain);
   }

   shader->base.ir.nir = plain;
   llvmpipe_fs_analyse_nir(shader);
   shader->base.ir.nir = timed;

   if (shader->kind == LP_FS_KIND_GENERAL)
      ralloc_free(plain);
   else
      shader->plain_nir = plain;
}

static void *
pointer(uint64_t address)
{
   return (void *)(uintptr_t)address;
}

/* Each pixel of the rectangle gets the same share.  Tiles, and so threads, share no pixel, but
 * they may share a cell.
 */
static void
add_heat(struct gpu_av_heat_map *map, uint32_t left, uint32_t top, uint32_t width, uint32_t height,
         uint32_t ticks)
{
   const uint64_t share = ((uint64_t)ticks << GPU_AV_HEAT_FRACTION_BITS) / MAX2(width * height, 1);

   for (uint32_t i = 0; i < height; i++) {
      const uint32_t y = map->bottom_up ? map->height - 1 - (top + i) : top + i - map->y;
      for (uint32_t j = 0; j < width; j++) {
         const uint32_t x = left + j - map->x;
         if (x < map->width && y < map->height) {
            p_atomic_add(&map->cells[(y >> map->shift) * map->columns + (x >> map->shift)],
                         share << GPU_AV_HEAT_COUNT_BITS | 1);
         }
      }
   }
}

static bool
run_timed(const struct lp_rast_state *state, uint32_t x, uint32_t y, uint32_t width,
          uint32_t height, const float (*a0)[4], const float (*dadx)[4], const float (*dady)[4],
          uint8_t *color, uint32_t stride)
{
   const struct lp_fragment_shader_variant *variant = state->variant;
   const uint32_t start = lp_gpu_av_read_clock();

   /* If this declines, the general code runs, with its own timer. */
   if (!variant->jit_linear_untimed(state, x, y, width, height, a0, dadx, dady, color, stride))
      return false;

   const uint32_t ticks = lp_gpu_av_read_clock() - start;
   const struct gpu_av_record *record =
      pointer(((const struct lp_rast_shader_inputs *)a0)[-1].gpu_av_record);
   const struct gpu_av_results *results = pointer(record->results);
   const struct gpu_av_timer_entry *timers = pointer(record->timer_table);
   struct gpu_av_timer_shard *shard = pointer(timers[MESA_SHADER_FRAGMENT].shards);

   if (!results->untimed) {
      p_atomic_add(&shard->cycles, ticks);
      p_atomic_add(&shard->invocations, (uint64_t)width * height);
      lp_gpu_av_count_entries(shard, (uint64_t)width * height);
      if (shard->heat_map)
         add_heat(pointer(shard->heat_map), x, y, width, height, ticks);
   }
   return true;
}

void
lp_gpu_av_time_linear(struct lp_fragment_shader_variant *variant)
{
   if (variant->shader->plain_nir && variant->jit_linear) {
      variant->jit_linear_untimed = variant->jit_linear;
      variant->jit_linear = run_timed;
   }
}
