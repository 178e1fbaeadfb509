/* SPDX-License-Identifier: MIT */

#include <iconv.h>
#include <sys/stat.h>

#include "c11/threads.h"
#include "session_fixture.h"

static struct gpu_av_finding
full_finding(void)
{
   static const char *const labels[] = { "frame", "scatter" };
   return (struct gpu_av_finding){
      .check = GPU_AV_BUFFER_BOUNDS,
      .message = "a store is 4 bytes past the end",
      .vuid = "VUID-vkCmdDispatch-storageBuffers-06936",
      .access = GPU_AV_ACCESS_STORE,
      .offset = gpu_av_number(16),
      .size = gpu_av_number(4),
      .limit = gpu_av_number(16),
      .index = gpu_av_number(-1),
      .address = gpu_av_number(-16),
      .set = gpu_av_number(0),
      .binding = gpu_av_number(3),
      .count = 1200,
      .variable = "data",
      .origin = { .shader = add_shader(0, MESA_SHADER_COMPUTE, "fx/blur.comp"),
                  .name = "blur",
                  .spirv_offset = OFFSET_OF_LINE(2),
                  .invocation = { 4, 0, 0 },
                  .invocation_count = 3 },
      .resource = { { "buffer", "pixels", 0xb0 }, gpu_av_number(4096), true },
      .command = { "vkCmdDispatch",
                   gpu_av_number(0),
                   { "command buffer", NULL, 0xc0 },
                   { "pipeline", "post", 0xd0 },
                   labels,
                   2,
                   gpu_av_number(9) },
   };
}

TEST(a_finding_as_text_record_and_message)
{
   start("MESA_LOG_LEVEL=error");
   take("log");
   struct gpu_av_finding finding = full_finding();
   gpu_av_report_finding(fixture.session, &finding);

   CHECK_STR(fixture.message.text,
             "error: buffer-bounds: a store is 4 bytes past the end\n"
             "  at fx/blur.comp:2:9\n"
             "          2 | data[n] = 7;\n"
             "            |      ^\n"
             "  shader      compute shader " HASH " (blur)\n"
             "  invocation  (4, 0, 0), one of 1,200 failures\n"
             "  variable    data\n"
             "  array index -1\n"
             "  resource    freed buffer \"pixels\" of 4,096 bytes, at set 0, binding 3\n"
             "  command     vkCmdDispatch, #0 in command buffer 0xc0, frame 9\n"
             "  pipeline    \"post\"\n"
             "  labels      frame > scatter\n"
             "  rule        VUID-vkCmdDispatch-storageBuffers-06936\n"
             "  suppress    buffer-bounds:fx/blur.comp:2");
   CHECK_STR(take("text"), ralloc_asprintf(fixture.memory, "gpu-av: %s\n\n", fixture.message.text));
   CHECK_STR(fixture.message.id, finding.vuid);
   CHECK_EQ(fixture.message.severity, GPU_AV_SEVERITY_ERROR);
   CHECK(fixture.message.command == &finding.command &&
         fixture.message.resource == &finding.resource.object);

   CHECK_STR(
      take("log"),
      "{\"v\":1,\"type\":\"error\",\"check\":\"buffer-bounds\",\"message\":\"a store is 4 bytes "
      "past the end\","
      "\"vuid\":\"VUID-vkCmdDispatch-storageBuffers-06936\",\"access\":\"store\",\"offset\":16,"
      "\"size\":4,"
      "\"limit\":16,\"index\":-1,\"address\":\"0xfffffffffffffff0\",\"count\":1200,"
      "\"suppress\":\"buffer-bounds:fx/blur.comp:2\",\"api\":\"vulkan\",\"stage\":\"compute\","
      "\"shader\":\"" HASH
      "\",\"entry\":\"main\",\"name\":\"blur\",\"file\":\"fx/blur.comp\",\"line\":2,"
      "\"column\":9,\"source\":\"   data[n] = 7;\",\"spirv_offset\":3636,\"variable\":\"data\","
      "\"invocation\":[4,0,0],\"set\":0,\"binding\":3,"
      "\"resource\":{\"name\":\"pixels\",\"handle\":\"0xb0\",\"size\":4096,\"freed\":true},"
      "\"command\":\"vkCmdDispatch\",\"command_index\":0,\"command_buffer\":\"0xc0\",\"pipeline\":"
      "\"post\","
      "\"labels\":[\"frame\",\"scatter\"],\"frame\":9}\n");
}

TEST(what_does_not_apply_is_left_out)
{
   start("MESA_GPU_AV=ray-args,array-bounds,strict");
   CHECK_CONTAINS(take("log"),
                  "{\"v\":1,\"type\":\"start\",\"api\":\"vulkan\",\"driver\":\"lavapipe\","
                  "\"checks\":[\"array-bounds\",\"ray-args\"],\"run\":\"0x");

   struct gpu_av_finding finding = {
      .check = GPU_AV_RAY_ARGS, .warning = true, .message = "odd", .count = UINT64_MAX
   };
   gpu_av_report_finding(fixture.session, &finding);
   CHECK_STR(take("log"),
             "{\"v\":1,\"type\":\"warning\",\"check\":\"ray-args\",\"message\":\"odd\","
             "\"vuid\":\"MESA-GPU-AV-ray-args\",\"count\":18446744073709551615,"
             "\"suppress\":\"ray-args:*\",\"api\":\"vulkan\"}\n");
   CHECK_STR(fixture.message.id, "MESA-GPU-AV-ray-args");
   CHECK_EQ(fixture.message.severity, GPU_AV_SEVERITY_WARNING);
   CHECK(!fixture.message.resource);

   report_at(add_shader(0, MESA_SHADER_VERTEX, NULL), 1);
   CHECK_STR(fixture.message.text, "error: buffer-bounds: too far\n"
                                   "  at SPIR-V offset 0x00000e20 of shader " HASH "\n"
                                   "  shader      vertex shader " HASH "\n"
                                   "  suppress    buffer-bounds:" HASH);
}

static const char *
text_for_source(const char *source, uint32_t column)
{
   static unsigned number;
   struct module module = make_module("a.comp", source, column);
   report_at(add_module(number++, MESA_SHADER_COMPUTE, &module), 1);
   return fixture.message.text;
}

TEST(the_caret_is_under_its_column)
{
   start();
   CHECK_CONTAINS(text_for_source("\t\t\xc3\xa9\t= b;", 8),
                  "| \xc3\xa9 = b;\n            |     ^\n");
   CHECK_CONTAINS(text_for_source("a;", 2), "| a;\n            |  ^\n");
   CHECK_CONTAINS(text_for_source("a;", 3), "| a;\n  shader");
   CHECK_CONTAINS(text_for_source("  a;", 2), "| a;\n  shader");
   CHECK_CONTAINS(text_for_source("a;", 0), "at a.comp:1\n");

   char line[1001] = { 0 };
   memset(line, 'x', 1000);
   line[499] = 'Y';
   CHECK_CONTAINS(
      text_for_source(line, 500),
      ralloc_asprintf(fixture.memory, "| ...%.120s...\n            | %63s^\n", line + 439, ""));
   CHECK_CONTAINS(
      text_for_source(line, 1000),
      ralloc_asprintf(fixture.memory, "| ...%s\n            | %122s^\n", line + 880, ""));
}

TEST(a_site_shows_once_and_is_recorded_up_to_the_limit)
{
   start("MESA_GPU_AV_MAX_REPORTS=3");
   struct gpu_av_shader *shader = add_shader(0, MESA_SHADER_COMPUTE, "a.comp");
   gpu_av_shader_instrumented(shader, 2);
   for (unsigned i = 0; i < 1500; i++)
      report_at(shader, 2);
   report_at(shader, 3);
   CHECK_EQ(fixture.delivered, 4);
   CHECK_EQ(occurrences(take("log"), "\"type\":\"error\""), 4);
   CHECK_EQ(occurrences(take("text"), "gpu-av: error"), 2);

   end();
   CHECK_CONTAINS(take("log"),
                  "{\"v\":1,\"type\":\"summary\",\"errors\":1501,\"warnings\":0,\"suppressed\":0,"
                  "\"dropped\":0,\"shaders\":1,\"sites\":2,\"skipped\":0,\"run\":\"0x");
   CHECK_STR(take("text"),
             "gpu-av: findings that were shown once but happened again\n"
             "      1,500 times  buffer-bounds at a.comp:2:9\n"
             "gpu-av: summary: 1,501 errors, 0 warnings; 2 sites checked in 1 shader\n");
}

TEST(what_tells_sites_apart)
{
   start("MESA_GPU_AV_MAX_REPORTS=1");
   struct gpu_av_finding first = finding_at(add_shader(0, MESA_SHADER_COMPUTE, NULL), 1);
   struct gpu_av_finding findings[] = {
      first, first, first, first, first, finding_at(NULL, 0), finding_at(NULL, 0)
   };
   findings[1].check = GPU_AV_ARRAY_BOUNDS;
   findings[2].warning = true;
   findings[3].origin.spirv_offset += 4;
   findings[4].origin.shader = add_shader(0, MESA_SHADER_VERTEX, NULL);
   findings[6].vuid = "VUID-other";
   for (unsigned i = 0; i < 2 * ARRAY_SIZE(findings); i++)
      gpu_av_report_finding(fixture.session, &findings[i % ARRAY_SIZE(findings)]);
   CHECK_EQ(fixture.delivered, ARRAY_SIZE(findings));

   /* The same instruction, reached through another kind of draw. */
   first.vuid = "VUID-other";
   gpu_av_report_finding(fixture.session, &first);
   CHECK_EQ(fixture.delivered, ARRAY_SIZE(findings));
}

TEST(prints)
{
   start("MESA_GPU_AV_MAX_REPORTS=1");
   take("log");
   struct gpu_av_finding finding = full_finding();
   gpu_av_report_print(fixture.session, &finding.origin, &finding.command, "a\nb\t100%\n");
   CHECK_STR(take("text"), "gpu-av: printf blur.comp:2 (4, 0, 0): a\\nb 100%\n");
   CHECK_STR(take("log"),
             "{\"v\":1,\"type\":\"printf\",\"stage\":\"compute\",\"shader\":\"" HASH "\","
             "\"file\":\"fx/"
             "blur.comp\",\"line\":2,\"invocation\":[4,0,0],\"text\":\"a\\nb\\u0009100%\\n\","
             "\"command\":\"vkCmdDispatch\",\"command_index\":0,\"command_buffer\":\"0xc0\","
             "\"pipeline\":\"post\",\"labels\":[\"frame\",\"scatter\"],\"frame\":9}\n");
   CHECK_STR(fixture.message.id, "MESA-GPU-AV-DEBUG-PRINTF");
   CHECK_STR(fixture.message.text, "a\nb\t100%\n");
   CHECK_EQ(fixture.message.severity, GPU_AV_SEVERITY_PRINT);

   char text[20001] = { 0 };
   memset(text, 'x', 20000);
   gpu_av_report_print(fixture.session, &finding.origin, NULL, text);
   CHECK_CONTAINS(take("text"), text);
   CHECK_STR(field(take("log"), "text"), text);
}

TEST(notices_and_losses_show_once_and_are_not_findings)
{
   start("MESA_GPU_AV_ON_ERROR=abort");
   take("log");
   for (unsigned i = 0; i < 2; i++)
      gpu_av_report_notice(fixture.session, "cannot check %s", "that");
   CHECK_STR(take("text"), "gpu-av: warning: cannot check that\n");
   CHECK_STR(
      take("log"),
      "{\"v\":1,\"type\":\"warning\",\"message\":\"cannot check that\",\"api\":\"vulkan\"}\n");

   gpu_av_report_dropped(fixture.session, 0, "others");
   gpu_av_report_dropped(fixture.session, 1ull << 53, "prints");
   gpu_av_report_dropped(fixture.session, 2, "prints");
   gpu_av_report_dropped(fixture.session, 1, "faults");
   CHECK_EQ(occurrences(take("text"), "\n"), 2);

   end();
   CHECK_CONTAINS(take("log"),
                  "\"errors\":0,\"warnings\":3,\"suppressed\":0,\"dropped\":9007199254740995,");
}

TEST(a_session_without_shaders_shows_nothing)
{
   start();
   end();
   CHECK_STR(take("text"), "");
   CHECK_EQ(occurrences(take("log"), "\"type\":\"summary\""), 1);
}

/** Fails unless the text is UTF-8 with no control character but newlines. */
static void
check_fit_for_a_terminal(char *text)
{
   wchar_t characters[4096], *next = characters;
   size_t left = strlen(text), room = sizeof(characters);
   iconv_t converter = iconv_open("WCHAR_T", "UTF-8");
   CHECK(iconv(converter, &text, &left, (char **)&next, &room) == 0);
   iconv_close(converter);

   for (wchar_t *c = characters; c < next; c++)
      CHECK(*c == '\n' || (*c >= 0x20 && *c < 0x7f) ||
            (*c >= 0xa0 && *c <= 0x10ffff && *c != 0x202e));
}

TEST(any_bytes_in_names_give_valid_json_and_harmless_text)
{
   start();
   for (unsigned i = 0; i < 2000; i++) {
      bool valid = i % 2;
      const char *name = random_name(valid);
      struct module module = make_module(name, random_name(valid), i % 16);
      struct gpu_av_finding finding = finding_at(add_module(i, MESA_SHADER_TASK, &module), 1);
      finding.message = finding.variable = finding.origin.name = finding.resource.object.name =
         name;
      finding.command = (struct gpu_av_command){ "vkCmdDraw", .pipeline.name = name,
                                                 .labels = &name, .label_count = 1 };

      take("log");
      gpu_av_report_finding(fixture.session, &finding);
      char *record = take("log"), *text = take("text");
      check_fit_for_a_terminal(record);
      check_fit_for_a_terminal(text);
      CHECK_EQ(occurrences(record, "\n"), 1);
      CHECK(field(record, "resource.name"));
      if (valid)
         CHECK_STR(field(record, "resource.name"), name);

      /* Only the rows of source vary. */
      CHECK_EQ(occurrences(text, "\n") - occurrences(text, "\n        "), 10);
   }
}

TEST(the_edges_of_utf8)
{
   start();
   const char *valid =
      "\xc2\xa0 \xdf\xbf \xe0\xa0\x80 \xed\x9f\xbf \xee\x80\x80 \xf0\x90\x80\x80 \xf4\x8f\xbf\xbf";
   gpu_av_report_notice(fixture.session, "%s", valid);
   CHECK_CONTAINS(take("log"), valid);

   const char *invalid[] = { "\x80",
                             "\xc1\xbf",
                             "\xe0\x9f\xbf",
                             "\xed\xa0\x80",
                             "\xf0\x8f\xbf\xbf",
                             "\xf4\x90\x80\x80",
                             "\xf5\x80\x80\x80",
                             "\xe2\x82",
                             "\xff" };
   for (unsigned i = 0; i < ARRAY_SIZE(invalid); i++) {
      gpu_av_report_notice(fixture.session, "%s", invalid[i]);
      CHECK_EQ(occurrences(take("log"), "\\ufffd"), strlen(invalid[i]));
   }
}

TEST(the_log_is_appended_to_and_may_be_named_by_process)
{
   enter_scratch();
   const char *path = ralloc_asprintf(fixture.memory, "%d-100%%-%d", getpid(), getpid());
   write_file(path, "earlier\n");
   start("MESA_GPU_AV_LOG=%p-100%-%p");
   create_session();
   CHECK_CONTAINS(peek(path), "earlier\n{\"v\":1,\"type\":\"start\"");
   CHECK_EQ(occurrences(peek(path), "\"start\""), 2);
}

static void
expect_one_complaint(const char *path, const char *complaint)
{
   create_session();
   report_at(NULL, 0);
   end();

   const char *text = take("text");
   CHECK_CONTAINS(text, complaint);
   CHECK_EQ(occurrences(text, path), 1);
   CHECK_CONTAINS(text, "error: buffer-bounds");
}

TEST(a_log_that_cannot_be_opened)
{
   start("MESA_GPU_AV_LOG=missing/log");
   expect_one_complaint("missing/log", "/missing/log: No such file or directory\n");
}

TEST(a_log_on_a_full_disk)
{
   start("MESA_GPU_AV_LOG=/dev/full");
   expect_one_complaint("/dev/full", "No space left on device\n");
}

TEST(a_log_whose_reader_has_gone)
{
   enter_scratch();
   CHECK(!mkfifo("fifo", 0600));
   int reader = open("fifo", O_RDONLY | O_NONBLOCK);
   start("MESA_GPU_AV_LOG=fifo");
   close(reader);
   expect_one_complaint("fifo", "Broken pipe\n");
}

static int
report_a_lot(void *unused)
{
   for (unsigned i = 0; i < 500; i++) {
      struct gpu_av_shader *shader = add_shader(i % 50, MESA_SHADER_COMPUTE, "a.comp");
      gpu_av_shader_set_name(shader, "shared");
      gpu_av_shader_instrumented(shader, 1);
      gpu_av_shader_add_time(shader, 1, 1, 1);
      report_at(shader, 2);
   }
   return 0;
}

TEST(threads_lose_nothing)
{
   prepare();
   fixture.info.queue_message = NULL;
   create_session();

   thrd_t threads[4];
   for (unsigned i = 0; i < ARRAY_SIZE(threads); i++)
      CHECK(thrd_create(&threads[i], report_a_lot, NULL) == thrd_success);
   for (unsigned i = 0; i < ARRAY_SIZE(threads); i++)
      thrd_join(threads[i], NULL);
   end();

   char *log = take("log");
   CHECK_CONTAINS(log,
                  "\"errors\":2000,\"warnings\":0,\"suppressed\":0,\"dropped\":0,\"shaders\":50,");
   unsigned errors = 0, times = 0;
   for (char *line = strtok(log, "\n"); line; line = strtok(NULL, "\n")) {
      errors += unit_same(field(line, "type"), "error");
      times += strstr(line, "\"draws\":40,") != NULL;
   }
   CHECK_EQ(errors, 2000);
   CHECK_EQ(times, 50);
   CHECK_EQ(occurrences(take("text"), "gpu-av: error"), 50);
}
