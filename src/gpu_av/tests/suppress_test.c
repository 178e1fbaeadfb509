/* SPDX-License-Identifier: MIT */

#include "gpu_av/output/gpu_av_suppress.h"
#include "session_fixture.h"

static bool
silences(const char *contents, const struct gpu_av_finding *finding)
{
   const struct gpu_av_origin *origin = &finding->origin;
   struct gpu_av_location location = { 0 };
   if (origin->shader)
      location = gpu_av_shader_locate(origin->shader, origin->spirv_offset);

   write_file("rules", contents);
   struct gpu_av_suppressions *suppressions = gpu_av_suppressions_load("rules");
   bool suppressed = gpu_av_suppressed(suppressions, finding, &location);
   ralloc_free(suppressions);
   return suppressed;
}

static struct gpu_av_finding
start_with_finding(const char *file)
{
   start();
   return finding_at(add_shader(0, MESA_SHADER_COMPUTE, file), 5);
}

static const char *
suggestion(const struct gpu_av_finding *finding)
{
   take("log");
   gpu_av_report_finding(fixture.session, finding);
   take("text");
   return field(take("log"), "suppress");
}

TEST(what_a_glob_matches)
{
   struct gpu_av_finding finding = start_with_finding("src/fx/blur.comp");
   finding.origin.name = "soft blur";
   finding.resource.object.name = "lights[0]";
   finding.command.pipeline.name = "cascade:2";
   finding.command.command_buffer.name = "ns::frame#3";

   const char *matching[] = {
      HASH,     "0123*",         "compute",   "main",       "src/fx/blur.comp", "blur.comp",
      "*/fx/*", "bl?r.[a-c]omp", "soft blur", "lights[0]",  "cascade:2",        "ns::frame#3",
      "*",      "blur.comp:5",   "compute:5", "cascade:2:5"
   };
   for (unsigned i = 0; i < ARRAY_SIZE(matching); i++) {
      if (!silences(ralloc_asprintf(fixture.memory, "buffer-bounds:%s", matching[i]), &finding))
         FAIL("%s does not match", matching[i]);
   }

   const char *others[] = { "0123",        "fragment",     "blur", "lur.comp",
                            "blur.comp:4", "blur.comp:55", "*:6" };
   for (unsigned i = 0; i < ARRAY_SIZE(others); i++) {
      if (silences(ralloc_asprintf(fixture.memory, "buffer-bounds:%s", others[i]), &finding))
         FAIL("%s matches", others[i]);
   }

   CHECK(!silences("array-bounds:*", &finding));
   CHECK(silences("*:blur.comp", &finding));
   CHECK_STR(take("text"), "");
}

TEST(windows_paths)
{
   struct gpu_av_finding finding = start_with_finding("C:\\game\\blur.hlsl");
   CHECK(silences("buffer-bounds:C:\\game\\blur.hlsl:5", &finding));
   CHECK(silences("buffer-bounds:C:\\game\\*", &finding));
   CHECK(silences("buffer-bounds:blur.hlsl", &finding));
   CHECK(!silences("buffer-bounds:D:\\game\\*", &finding));
   CHECK_STR(suggestion(&finding), "buffer-bounds:C:\\game\\blur.hlsl:5");
}

TEST(untidy_files_work_like_clean_ones)
{
   struct gpu_av_finding finding = start_with_finding("blur.comp");
   struct gpu_av_finding next = finding_at(finding.origin.shader, 6);
   const char *files[] = {
      "# why\r\n\r\nbuffer-bounds:blur.comp:5\r\n",
      "# why\rbuffer-bounds:blur.comp:5\r",
      "\357\273\277buffer-bounds:blur.comp:5",
      "\n \t\n  buffer-bounds : blur.comp : 5 \t\n\n",
      "buffer-bounds:blur.comp:5 # see: line 6\n",
      "buffer-bounds:blur.comp:5\t#why\n",
      "buffer-bounds:blur.comp:5#why\n",
      "Buffer-BOUNDS:blur.comp:5\n  #buffer-bounds:*\n",
   };
   for (unsigned i = 0; i < ARRAY_SIZE(files); i++) {
      if (!silences(files[i], &finding) || silences(files[i], &next))
         FAIL("misread: %s", files[i]);
   }
   CHECK(!silences("", &finding));
   CHECK_STR(take("text"), "");
}

TEST(a_bad_line_is_named_and_spoils_no_other)
{
   struct gpu_av_finding finding = start_with_finding("blur.comp");
   const char *bad[] = { "buffer-bounds",
                         "buffer-bounds:",
                         "buffer-bounds::5",
                         ":*",
                         "no-such-check:*",
                         "buffer-bounds:*:",
                         "buffer-bounds:*:0",
                         "buffer-bounds:*:-5",
                         "buffer-bounds:*:4294967301" };

   for (unsigned i = 0; i < ARRAY_SIZE(bad); i++) {
      CHECK(!silences(bad[i], &finding));
      take("text");

      CHECK(silences(ralloc_asprintf(fixture.memory, "#\r\n\r\n%s\r\nbuffer-bounds:*", bad[i]),
                     &finding));
      const char *text = take("text");
      CHECK_CONTAINS(text, "rules:3:");
      CHECK_CONTAINS(text, bad[i]);
      CHECK_EQ(occurrences(text, "\n"), 1);
   }
}

TEST(a_no_break_space_is_named_unless_in_a_comment)
{
   struct gpu_av_finding finding = start_with_finding("blur.comp");
   CHECK(silences("buffer-bounds:blur.comp:5 #\302\240why", &finding));
   CHECK_STR(take("text"), "");

   CHECK(!silences("buffer-bounds:blur.comp:5\302\240#\302\240why", &finding));
   CHECK_CONTAINS(take("text"), "it has a no-break space");
}

TEST(an_unreadable_file_is_explained_once)
{
   start("MESA_GPU_AV_SUPPRESS=missing");
   create_session();
   CHECK_STR(take("text"), ralloc_asprintf(fixture.memory,
                                           "gpu-av: warning: MESA_GPU_AV_SUPPRESS: cannot read "
                                           "%s/missing: No such file or directory\n",
                                           fixture.directory));
   report_at(NULL, 0);
   CHECK_EQ(fixture.delivered, 1);

   take("text");
   CHECK(!gpu_av_suppressions_load("."));
   CHECK_CONTAINS(take("text"), "Is a directory");

   write_file("wide", "\377\376b");
   CHECK(!truncate("wide", 4));
   CHECK(!gpu_av_suppressions_load("wide"));
   CHECK_CONTAINS(take("text"), "save it as UTF-8");
}

TEST(a_suppressed_finding_is_only_counted)
{
   write_file("rules", "buffer-bounds:blur.comp:5\n");
   start("MESA_GPU_AV_SUPPRESS=rules", "MESA_GPU_AV_ON_ERROR=abort", "MESA_GPU_AV_SAVE=.");
   take("log");
   report_at(add_shader(0, MESA_SHADER_COMPUTE, "blur.comp"), 5);
   CHECK_EQ(fixture.delivered, 0);
   CHECK_STR(take("text"), "");
   CHECK_STR(take("log"), "");
   CHECK(access(HASH ".spv", F_OK));

   end();
   CHECK_CONTAINS(take("log"), "\"errors\":0,\"warnings\":0,\"suppressed\":1,");
}

TEST(suggestions_are_narrow)
{
   struct gpu_av_finding finding = start_with_finding("a*b #1.comp");
   const char *line = suggestion(&finding);
   CHECK_STR(line, "buffer-bounds:a[*]b [#]1.comp:5");

   finding = finding_at(add_shader(1, MESA_SHADER_COMPUTE, "aXb #1.comp"), 5);
   CHECK(!silences(line, &finding));

   finding = finding_at(add_shader(0xef, MESA_SHADER_COMPUTE, NULL), 5);
   CHECK_STR(suggestion(&finding), "buffer-bounds:0123456789abcd00");

   finding = finding_at(NULL, 0);
   CHECK_STR(suggestion(&finding), "buffer-bounds:*");
   CHECK(silences("buffer-bounds:*", &finding));
   finding.command.name = "vkCmdDrawIndirect";
   CHECK_STR(suggestion(&finding), "buffer-bounds:vkCmdDrawIndirect");
   CHECK(silences("buffer-bounds:vkCmdDrawIndirect", &finding));
   finding.resource.object.name = "arguments";
   CHECK_STR(suggestion(&finding), "buffer-bounds:arguments");
}

TEST(every_suggestion_silences_its_finding)
{
   start("MESA_GPU_AV_MAX_REPORTS=0");

   for (unsigned i = 0; i < 2000; i++) {
      CHECK(setlocale(LC_ALL, i % 4 < 2 ? "C" : "C.UTF-8"));
      const char *name = random_name(false);
      struct gpu_av_finding finding =
         finding_at(i % 2 ? add_shader(i, MESA_SHADER_MISS, name) : NULL, 5);
      finding.check = unit_random() % GPU_AV_CHECK_COUNT;
      finding.resource.object.name = i % 2 ? NULL : name;

      const char *line = suggestion(&finding);
      if (!silences(line, &finding))
         FAIL("%s does not silence %s", line, name);
      CHECK_STR(take("text"), "");

      if (i % 2) {
         finding.origin.spirv_offset = OFFSET_OF_LINE(6);
         CHECK(!silences(line, &finding));
      }
   }
}
