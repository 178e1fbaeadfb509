/* SPDX-License-Identifier: MIT */

#include "util/gpu_av/gpu_av_session.h"
#include "shader_fixture.h"

/* One block with one stretch of SPIR-V, for a table that has used some counters already. */
static void
compile_after(uint32_t used_counters)
{
   begin(MESA_SHADER_COMPUTE);
   user = (struct gpu_av_options){ .flags = GPU_AV_TIME | GPU_AV_LINES };
   driver.clock_scope = SCOPE_SUBGROUP;
   driver.clock_bits = 32;

   struct gpu_av_session *session = gpu_av_session_create(&(struct gpu_av_session_info){
      .options = &user, .api = "vulkan", .driver = "test", .clock_unit = "ns" });
   options.table->shader = gpu_av_shader_get(
      session, &(struct gpu_av_shader_id){ .stage = MESA_SHADER_COMPUTE }, NULL, 0);

   const struct gpu_av_line_site earlier = { .counter = used_counters - 1 };
   util_dynarray_append(&options.table->lines, earlier);
   store(buffer_word(imm(0)), input(0));
   compile();
}

TEST(the_last_counter_can_be_used)
{
   compile_after(GPU_AV_MAX_LINE_COUNTERS - 3);
   CHECK(!stats.too_many_lines);
   CHECK_EQ(gpu_av_site_table_line_counters(options.table), GPU_AV_MAX_LINE_COUNTERS);
   CHECK_EQ(count_intrinsics(nir_intrinsic_shader_clock), 3);
}

TEST(a_shader_that_needs_one_more_is_timed_as_a_whole)
{
   compile_after(GPU_AV_MAX_LINE_COUNTERS - 2);
   CHECK(stats.too_many_lines);
   CHECK_EQ(gpu_av_site_table_line_counters(options.table), GPU_AV_MAX_LINE_COUNTERS - 2);
   CHECK_EQ(count_intrinsics(nir_intrinsic_shader_clock), 2);
}
