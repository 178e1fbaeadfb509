/* SPDX-License-Identifier: MIT */

#include "session_fixture.h"

#define ONE (GPU_AV_STRICT | GPU_AV_TIME | GPU_AV_PRINTF)

static uint32_t
default_checks(void)
{
   uint32_t checks = 0;
   for (unsigned i = 0; i < GPU_AV_CHECK_COUNT; i++)
      checks |= gpu_av_checks[i].tier == GPU_AV_TIER_DEFAULT ? BITFIELD_BIT(i) : 0;
   return checks;
}

static const struct gpu_av_options *
parse_words(const char *words)
{
   enter_scratch();
   return parse_options(ralloc_asprintf(fixture.memory, "MESA_GPU_AV=%s", words));
}

static void
expect_words(const char *words, uint32_t checks, uint32_t flags)
{
   const struct gpu_av_options *options = parse_words(words);
   if (options->checks != checks || options->flags != flags)
      FAIL("\"%s\" gives checks %#x and flags %#x", words, options->checks, options->flags);
   CHECK_STR(take("text"), "");
}

static void
expect_one_line(const char *part)
{
   const char *text = take("text");
   CHECK_CONTAINS(text, part);
   CHECK_EQ(occurrences(text, "\n"), 1);
}

TEST(spellings_of_on_and_off)
{
   const char *on[] = { "1", "true", "ON", " Yes " };
   for (unsigned i = 0; i < ARRAY_SIZE(on); i++)
      expect_words(on[i], default_checks(), ONE);

   const char *off[] = { "", " ", ",", "0", "False", "off", "NO", "1,off" };
   for (unsigned i = 0; i < ARRAY_SIZE(off); i++)
      expect_words(off[i], 0, 0);
}

TEST(words_apply_from_left_to_right)
{
   uint32_t array = BITFIELD_BIT(GPU_AV_ARRAY_BOUNDS);
   expect_words(" Checks , TIME ", default_checks(), GPU_AV_STRICT | GPU_AV_TIME);
   expect_words("checks time,,", default_checks(), GPU_AV_STRICT | GPU_AV_TIME);
   expect_words("checks,-strict,werror", default_checks(), GPU_AV_WERROR);
   expect_words("Array-Bounds", array, 0);
   expect_words("1,-array-bounds, - time", default_checks() & ~array, ONE & ~GPU_AV_TIME);
   expect_words("1,-checks", 0, ONE & ~GPU_AV_STRICT);
   expect_words("1,-checks,+array-bounds", array, ONE & ~GPU_AV_STRICT);
   expect_words("printf,fast,strict,stats,dump", 0,
                GPU_AV_PRINTF | GPU_AV_FAST | GPU_AV_STRICT | GPU_AV_STATS | GPU_AV_DUMP);
   CHECK_EQ(parse_words("all")->checks & default_checks(), default_checks());
   CHECK_EQ(parse_words("all")->flags, ONE);
}

TEST(lines_and_a_trace_need_time)
{
   expect_words("Lines", 0, GPU_AV_TIME | GPU_AV_LINES);
   expect_words("counts,heat", 0, GPU_AV_TIME | GPU_AV_COUNTS | GPU_AV_HEAT);
   expect_words("counts,heat,printf,-time", 0, GPU_AV_PRINTF);
   expect_words("1,lines,-lines", default_checks(), ONE);
   expect_words("checks,lines,-time", default_checks(), GPU_AV_STRICT);
   CHECK_EQ(parse_options("MESA_GPU_AV=checks", "MESA_GPU_AV_TRACE=t")->flags,
            GPU_AV_STRICT | GPU_AV_TIME);
   CHECK(!gpu_av_enabled(parse_options("MESA_GPU_AV_TRACE=t")));
}

TEST(frames_are_a_range)
{
   const struct gpu_av_options *options =
      parse_options("MESA_GPU_AV=time", "MESA_GPU_AV_FRAMES= 3 : 2\r\n");
   for (uint32_t frame = 0; frame < 7; frame++)
      CHECK_EQ(gpu_av_frame_is_profiled(options, frame), frame == 3 || frame == 4);

   parse_options("MESA_GPU_AV=time", "MESA_GPU_AV_FRAMES=3:4294967295");
   CHECK(!gpu_av_frame_is_profiled(options, 0) && gpu_av_frame_is_profiled(options, UINT32_MAX));
   CHECK_STR(take("text"), "");

   const char *bad[] = { "3", "3:", ":2", "3:0", "-1:2", "3-5", "3:2:1", "3:4294967296" };
   for (unsigned i = 0; i < ARRAY_SIZE(bad); i++) {
      parse_options("MESA_GPU_AV=time",
                    ralloc_asprintf(fixture.memory, "MESA_GPU_AV_FRAMES=%s", bad[i]));
      CHECK(gpu_av_frame_is_profiled(options, 0));
      expect_one_line("expected FIRST:COUNT");
   }
}

TEST(shader_time_adds_time_alone)
{
   CHECK_EQ(parse_options("MESA_SHADER_TIME=1")->flags, GPU_AV_TIME);
   CHECK_EQ(fixture.options.checks, 0);
   CHECK_EQ(parse_options("MESA_SHADER_TIME=1", "MESA_GPU_AV=0")->flags, GPU_AV_TIME);
   CHECK_EQ(parse_options("MESA_SHADER_TIME=0", "MESA_GPU_AV=1")->flags, ONE);
   CHECK_STR(take("text"), "");

   CHECK(!gpu_av_enabled(parse_options("MESA_SHADER_TIME=maybe")));
   expect_one_line("MESA_SHADER_TIME=maybe");
}

TEST(unknown_word_is_named_once_and_the_rest_work)
{
   CHECK_EQ(parse_words("tiem,checks,-tiem")->checks, default_checks());
   CHECK_EQ(fixture.options.flags, GPU_AV_STRICT);
   CHECK_CONTAINS(peek("text"), "strict");
   CHECK_CONTAINS(peek("text"), "array-bounds");
   expect_one_line("\"tiem\"");

   /* Not a prefix of "all". */
   CHECK(!gpu_av_enabled(parse_words("a")));
   expect_one_line("\"a\"");

   parse_words("1,\x1b[2J");
   expect_one_line("\"\\x1b[2J\"");
   parse_words("1,-");
   expect_one_line("\"-\"");
}

TEST(modifiers_and_removals_alone_are_explained)
{
   const char *lists[] = { "strict", "fast,dump", "-time", "time,-time" };
   for (unsigned i = 0; i < ARRAY_SIZE(lists); i++) {
      CHECK(!gpu_av_enabled(parse_words(lists[i])));
      CHECK_EQ(fixture.options.flags, 0);
      expect_one_line("turns nothing on");
   }
}

TEST(help_lists_every_check_whatever_the_log_level)
{
   CHECK(!gpu_av_enabled(parse_options("MESA_GPU_AV=help", "MESA_LOG_LEVEL=error")));
   const char *text = take("text");
   for (unsigned i = 0; i < GPU_AV_CHECK_COUNT; i++)
      CHECK_CONTAINS(text, gpu_av_checks[i].finds);
   CHECK_CONTAINS(text, "MESA_GPU_AV_LOG=FILE        append JSON Lines records; %p is");
   CHECK_EQ(occurrences(text, "warning:"), 0);
}

TEST(help_marks_what_all_leaves_out)
{
   const struct gpu_av_options *options = parse_options("MESA_GPU_AV=all,help");
   const char *text = take("text");
   for (unsigned i = 0; i < GPU_AV_CHECK_COUNT; i++) {
      const char *mark =
         ralloc_asprintf(fixture.memory, "%s (only by name)", gpu_av_checks[i].finds);
      CHECK_EQ(occurrences(text, mark), !gpu_av_check_enabled(options, i));
   }
}

TEST(off_reads_no_other_variable)
{
   parse_options("MESA_GPU_AV_MAX_SITES=x", "MESA_GPU_AV_ON_ERROR=x", "MESA_GPU_AV_LOG=log");
   CHECK_STR(fixture.options.log_path, NULL);
   CHECK_STR(take("text"), "");
}

TEST(numbers)
{
   prepare("MESA_GPU_AV_MAX_SITES=", "MESA_GPU_AV_SAVE=");
   CHECK_EQ(fixture.options.max_sites, UINT32_MAX);
   CHECK_EQ(fixture.options.max_reports, 1000);
   CHECK_STR(fixture.options.save_dir, NULL);

   prepare("MESA_GPU_AV_MAX_SITES=0", "MESA_GPU_AV_MAX_REPORTS=0");
   CHECK_EQ(fixture.options.max_sites, 0);
   CHECK_EQ(fixture.options.max_reports, UINT32_MAX);

   prepare("MESA_GPU_AV_MAX_SITES= 010 ", "MESA_GPU_AV_MAX_REPORTS=4294967295");
   CHECK_EQ(fixture.options.max_sites, 10);
   CHECK_STR(take("text"), "");

   const char *bad[] = { "-1",  "ten", "5x",         "1,000",
                         "1 2", "1.5", "4294967296", "99999999999999999999999" };
   for (unsigned i = 0; i < ARRAY_SIZE(bad); i++) {
      const char *variable = ralloc_asprintf(fixture.memory, "MESA_GPU_AV_MAX_REPORTS=%s", bad[i]);
      prepare(variable);
      CHECK_EQ(fixture.options.max_reports, 1000);
      expect_one_line(variable);
   }
}

TEST(on_error)
{
   prepare("MESA_GPU_AV_ON_ERROR=Abort");
   CHECK_EQ(fixture.options.on_error, GPU_AV_ON_ERROR_ABORT);
   prepare("MESA_GPU_AV_ON_ERROR=continue");
   CHECK_EQ(fixture.options.on_error, GPU_AV_ON_ERROR_CONTINUE);
   prepare("MESA_GPU_AV_ON_ERROR= EXIT: 255 ");
   CHECK_EQ(fixture.options.on_error, GPU_AV_ON_ERROR_EXIT);
   CHECK_EQ(fixture.options.exit_status, 255);
   CHECK_STR(take("text"), "");

   const char *bad[] = { "exit:256", "exit:-1", "exit:", "exit", "exit:3x", "abort:3", "stop" };
   for (unsigned i = 0; i < ARRAY_SIZE(bad); i++) {
      const char *variable = ralloc_asprintf(fixture.memory, "MESA_GPU_AV_ON_ERROR=%s", bad[i]);
      prepare(variable);
      CHECK_EQ(fixture.options.on_error, GPU_AV_ON_ERROR_CONTINUE);
      expect_one_line(variable);
   }
}

TEST(process_options_are_parsed_once)
{
   char filter[] = "MESA_GPU_AV_FILTER=blur";
   parse_words("time,tiem");
   take("text");
   putenv(filter);

   CHECK_EQ(gpu_av_options_get()->flags, GPU_AV_TIME);
   filter[strlen(filter) - 1] = 'e';
   clearenv();
   CHECK_STR(gpu_av_options_get()->filter, "blur");
   expect_one_line("tiem");
}

static uint64_t
salted(uint64_t id, const char *variable)
{
   prepare(variable);
   gpu_av_salt_cache_id(&fixture.options, &id, sizeof(id));
   return id;
}

TEST(cache_ids_differ_exactly_where_code_does)
{
   CHECK_EQ(salted(7, "MESA_GPU_AV=0"), 7);

   const uint64_t ids[] = {
      7,
      salted(7, "MESA_GPU_AV=1"),
      salted(8, "MESA_GPU_AV=1"),
      salted(7, "MESA_GPU_AV=1,fast"),
      salted(7, "MESA_GPU_AV=1,-strict"),
      salted(7, "MESA_GPU_AV=1,-time"),
      salted(7, "MESA_GPU_AV=1,-printf"),
      salted(7, "MESA_GPU_AV=1,-ray-args"),
      salted(7, "MESA_GPU_AV_MAX_SITES=3"),
      salted(7, "MESA_GPU_AV_FILTER=a"),
      salted(7, "MESA_GPU_AV_FILTER=b"),
   };
   for (unsigned i = 0; i < ARRAY_SIZE(ids); i++) {
      for (unsigned j = 0; j < i; j++)
         CHECK(ids[i] != ids[j]);
   }

   CHECK_EQ(salted(7, "MESA_GPU_AV=printf,time,checks"), ids[1]);
   CHECK_EQ(salted(7, "MESA_GPU_AV=1,werror"), ids[1]);
   CHECK_EQ(salted(7, "MESA_GPU_AV_LOG=elsewhere"), ids[1]);
   CHECK_EQ(salted(7, "MESA_GPU_AV_ON_ERROR=abort"), ids[1]);
}
