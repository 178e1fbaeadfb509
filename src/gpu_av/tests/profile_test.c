/* SPDX-License-Identifier: MIT */

#include "session_fixture.h"

static void
add_time(unsigned number, mesa_shader_stage stage, const char *file, uint64_t cycles,
         uint64_t invocations)
{
   struct gpu_av_shader *shader = add_shader(number, stage, file);
   gpu_av_shader_instrumented(shader, 0);
   gpu_av_shader_add_time(shader, cycles, invocations, 1);
}

TEST(the_table)
{
   start("MESA_GPU_AV=time");
   add_time(0, MESA_SHADER_VERTEX, "src/full.vert", 4000000, 3);
   add_time(1, MESA_SHADER_FRAGMENT, "blur.frag", 3000000, 1000000);
   add_time(2, MESA_SHADER_FRAGMENT, NULL, 1999500, 2000);
   add_time(2, MESA_SHADER_FRAGMENT, NULL, 1000000, 0);
   add_time(3, MESA_SHADER_GEOMETRY, NULL, 500, 0);
   gpu_av_shader_set_name(add_shader(2, MESA_SHADER_FRAGMENT, NULL), "tonemap");
   gpu_av_shader_instrumented(add_shader(4, MESA_SHADER_COMPUTE, "never_used.comp"), 0);
   end();

   CHECK_STR(take("text"),
             "gpu-av: shader time on lavapipe\n"
             "   share       total      invocations        each  stage\n"
             "   60.0%     6.00 ms        1,002,000     5.99 ns  fragment\n"
             "   40.0%     4.00 ms                3     1.33 ms  vertex\n"
             "    0.0%      500 ns                0           -  geometry\n"
             "\n"
             "   share       total      invocations        each  shader\n"
             "   40.0%     4.00 ms                3     1.33 ms  vertex shader 0123456789abcdef "
             "(full.vert)\n"
             "   30.0%     3.00 ms        1,000,000     3.00 ns  fragment shader 0123456789abcdee "
             "(blur.frag)\n"
             "   30.0%     3.00 ms            2,000     1.50 us  fragment shader 0123456789abcded "
             "(tonemap)\n"
             "    0.0%      500 ns                0           -  geometry shader 0123456789abcdec\n"
             "\n"
             "gpu-av: summary: checks are off; 5 shaders instrumented\n");

   const char *log = take("log");
   CHECK_EQ(occurrences(log, "\"type\":\"time\""), 4);
   CHECK_CONTAINS(log,
                  "\"name\":\"tonemap\",\"cycles\":2999500,\"unit\":\"ns\",\"invocations\":2000,"
                  "\"draws\":2,\"with_checks\":false}\n");
}

TEST(a_record_is_exact)
{
   prepare();
   fixture.info.clock_unit = "clocks";
   create_session();

   struct gpu_av_shader_id id = make_id(0, MESA_SHADER_TESS_CTRL);
   id.specialization = (struct gpu_av_specialization[]){ { 9, 8, UINT64_MAX }, { 1, 4, 64 } };
   id.specialization_count = 2;
   gpu_av_shader_add_time(gpu_av_shader_get(fixture.session, &id, NULL, 0), (1ull << 53) + 1,
                          1ull << 42, 1);
   end();

   CHECK_CONTAINS(take("log"),
                  "\",\"api\":\"vulkan\",\"stage\":\"tess_ctrl\",\"shader\":\"" HASH "\","
                  "\"entry\":\"main\",\"specialization\":{\"1\":64,\"9\":18446744073709551615},"
                  "\"cycles\":9007199254740993,\"unit\":\"clocks\",\"invocations\":4398046511104,"
                  "\"draws\":1,\"with_checks\":true}\n");
   const char *text = take("text");
   CHECK_CONTAINS(text, "in clocks, checks included");
   CHECK_CONTAINS(text, " 2.05 k  tess_ctrl\n");
}

static const char *
table_of(unsigned shaders)
{
   start();
   for (unsigned i = 0; i < shaders; i++)
      add_time(i, MESA_SHADER_COMPUTE, NULL, 100 * (i + 1), 10);
   end();
   CHECK_EQ(occurrences(take("log"), "\"type\":\"time\""), shaders);
   return take("text");
}

TEST(the_long_tail_is_summed_up)
{
   CHECK_EQ(occurrences(table_of(12), "compute shader"), 12);

   const char *text = table_of(13);
   CHECK_EQ(occurrences(text, "compute shader"), 11);
   CHECK_CONTAINS(text, "    3.3%      300 ns               20     15.0 ns  2 other shaders\n");
}

TEST(no_cycles_give_no_shares)
{
   start();
   add_time(0, MESA_SHADER_VERTEX, NULL, 0, 0);
   end();
   CHECK_CONTAINS(take("text"), "       -     0.00 ns                0           -  vertex\n");
}

TEST(the_applications_locale_changes_no_number)
{
   start();
   use_decimal_comma();
   add_time(0, MESA_SHADER_VERTEX, NULL, 1500, 1000);
   end();
   CHECK_CONTAINS(take("text"), "100.0%     1.50 us            1,000     1.50 ns  vertex\n");
}

TEST(no_profile_without_time)
{
   start("MESA_GPU_AV=checks");
   add_time(0, MESA_SHADER_VERTEX, NULL, 0, 0);
   end();
   CHECK_EQ(occurrences(take("log"), "\"type\":\"time\""), 0);
   CHECK_STR(take("text"), "gpu-av: summary: 0 errors, 0 warnings; 0 sites checked in 1 shader\n");
}
