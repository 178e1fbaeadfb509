/* SPDX-License-Identifier: MIT */

#include "compiler/nir/gpu_av/profile/nir_gpu_av_lines.h"
#include "shader_fixture.h"

/* Plans one block with one stretch of SPIR-V, for a table that has some counters already. */
static unsigned
runs_after(uint32_t lane_counters)
{
   begin(MESA_SHADER_COMPUTE);
   user = (struct gpu_av_options){ .flags = GPU_AV_TIME | GPU_AV_LINES };
   options.table->lane_counters = lane_counters;
   store(buffer_word(imm(0)), input(0));
   nir_foreach_instr(instr, nir_start_block(b->impl))
      nir_gpu_av_set_call(instr, 0);

   struct nir_gpu_av_pass pass = { .options = &options, .stats = &stats, .mem_ctx = b->shader };
   nir_gpu_av_pass_init(&pass, b->impl);
   struct nir_gpu_av_plan plan = { nir_gpu_av_create_places(&pass, false),
                                   .runs = nir_gpu_av_new_array(&pass) };
   nir_gpu_av_plan_runs(&pass, &plan);
   return util_dynarray_num_elements(&plan.runs, struct nir_gpu_av_run);
}

TEST(the_last_counter_can_be_used)
{
   CHECK_EQ(runs_after(GPU_AV_MAX_LINE_COUNTERS - 2), 1);
   CHECK(!stats.too_many_lines);
   CHECK_EQ(options.table->clock_counters, 2);
}

TEST(a_shader_that_needs_one_more_is_timed_as_a_whole)
{
   CHECK_EQ(runs_after(GPU_AV_MAX_LINE_COUNTERS - 1), 0);
   CHECK(stats.too_many_lines);
   CHECK(!options.table->clock_counters && !options.table->lines.size);
}
