/* SPDX-License-Identifier: MIT */

/* Plays the shaders' part on timers, and reads the lines, frames and trace that result. */

#include <signal.h>
#include <sys/file.h>
#include <sys/resource.h>

#include "gpu_av/output/gpu_av_profiler.h"
#include "session_fixture.h"

static struct gpu_av_timer
make_timer(struct gpu_av_shader *shader, const struct gpu_av_line_site *lines, unsigned count)
{
   struct gpu_av_site_table *table = gpu_av_site_table_create(shader, 1);
   ralloc_steal(fixture.memory, table);
   for (unsigned i = 0; i < count; i++) {
      uint32_t *counters =
         lines[i].kind == GPU_AV_LINE_TIME ? &table->clock_counters : &table->lane_counters;
      *counters = MAX2(*counters, lines[i].counter + 1 + (lines[i].kind == GPU_AV_LINE_WORK));
      util_dynarray_append(&table->lines, lines[i]);
   }

   struct gpu_av_timer timer;
   gpu_av_timer_init(&timer, table, ralloc_size(table, gpu_av_timer_size(table)));
   timer.draws = 1;
   return timer;
}

#define count_lines(timer, ...)                                                                    \
   add_counters(timer, (uint64_t[]){ __VA_ARGS__ }, ARRAY_SIZE(((uint64_t[]){ __VA_ARGS__ })))

/** The counters of lanes, which go to the last bank, and then the clock's. */
static void
add_counters(struct gpu_av_timer *timer, const uint64_t *amounts, unsigned count)
{
   const uint32_t lanes = timer->table->lane_counters, bank = gpu_av_bank_words(lanes);
   uint64_t *end = (uint64_t *)(timer->shards + GPU_AV_TIMER_SHARDS) + GPU_AV_TIMER_SHARDS * bank;

   CHECK_EQ(lanes + timer->table->clock_counters, count);
   for (unsigned i = 0; i < count; i++)
      *(i < lanes ? end - bank + GPU_AV_BANK_HEADER + i : end + i - lanes) += amounts[i];
   gpu_av_report_time(fixture.session, &(struct gpu_av_command){ 0 }, timer, 1);
}

/** Labels end with NULL. */
static void
spend(uint32_t frame, const char *const *labels, mesa_shader_stage stage, uint64_t cycles)
{
   struct gpu_av_timer timer = make_timer(add_shader(stage, stage, NULL), NULL, 0);
   struct gpu_av_command command = { .name = "draw", .labels = labels, .frame = { true, frame } };
   while (labels[command.label_count])
      command.label_count++;

   timer.shards[GPU_AV_TIMER_SHARDS - 1].cycles = cycles;
   gpu_av_report_time(fixture.session, &command, &timer, 1);
   ralloc_free((void *)timer.table);
}

#define LABELS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define NO_LABELS   LABELS(NULL)

TEST(the_clock_is_subtracted_once_for_each_reading)
{
   prepare("MESA_GPU_AV=lines");
   fixture.info.clock_period = 10;
   create_session();

   const struct gpu_av_line_site lines[] = {
      { GPU_AV_LINE_HIT, OFFSET_OF_LINE(1), .counter = 0 },
      { GPU_AV_LINE_HIT, OFFSET_OF_LINE(2), .counter = 1 },
      { GPU_AV_LINE_HIT, OFFSET_OF_LINE(3), .counter = 2 },
      { GPU_AV_LINE_TIME, OFFSET_OF_LINE(1), .counter = 1, .detail = 0, .readings = 1 },
      { GPU_AV_LINE_TIME, OFFSET_OF_LINE(2), .counter = 2, .detail = 0, .readings = 3 },
      { GPU_AV_LINE_TIME, OFFSET_OF_LINE(3), .counter = 4, .detail = 3, .readings = 1 },
   };
   struct gpu_av_timer timer = make_timer(add_shader(0, MESA_SHADER_COMPUTE, "a.comp"), lines, 6);

   /* The first line is 4 below the clock's cost, and then 6 above. */
   count_lines(&timer, 8, 16, 0, 30, 26, 190, 0, 0);
   count_lines(&timer, 5, 10, 0, 30, 36, 110, 0, 0);
   end();

   const char *log = take("log");
   CHECK_CONTAINS(log, "\"cycles\":1220,\"unit\":\"ns\"");
   CHECK_CONTAINS(log, "\"sources\":{\"a.comp\":\"void main() {\\n   data[n] = 7;\\n}\\n\"}}\n");
   CHECK_CONTAINS(log, "\",\"api\":\"vulkan\",\"stage\":\"compute\","
                       "\"shader\":\"" HASH "\",\"entry\":\"main\",\"file\":\"a.comp\",\"line\":2,"
                       "\"source\":\"   data[n] = 7;\",\"cycles\":1200,\"uncertainty\":600,"
                       "\"unit\":\"ns\",\"hits\":26}\n");
   CHECK_CONTAINS(log, "\"cycles\":20,\"uncertainty\":200,\"unit\":\"ns\",\"hits\":13}\n");
   CHECK_EQ(occurrences(log, "\"type\":\"line\""), 2);
   CHECK_CONTAINS(take("text"),
                  "\n   share       total             hits         +/-  line\n"
                  "   98.4%     1.20 us               26      600 ns  a.comp:2  data[n] = 7;\n"
                  "    1.6%     20.0 ns               13      200 ns  a.comp:1  void main() {\n\n");
}

TEST(a_line_is_one_record_however_it_was_compiled_and_a_source_is_written_once)
{
   start("MESA_GPU_AV=lines");
   for (unsigned i = 0; i < 3; i++) {
      const mesa_shader_stage stage = i < 2 ? MESA_SHADER_VERTEX : MESA_SHADER_FRAGMENT;
      const struct gpu_av_line_site lines[] = {
         { GPU_AV_LINE_HIT, OFFSET_OF_LINE(2) - 4 * i },
         { GPU_AV_LINE_TIME, OFFSET_OF_LINE(2) - 4 * i, .counter = 1, .readings = 1 },
      };
      struct gpu_av_timer timer = make_timer(add_shader(0, stage, "a.glsl"), lines, 2);
      count_lines(&timer, 1, 10, i < 2 ? 15 : 5);
   }
   end();

   const char *log = take("log");
   CHECK_EQ(occurrences(log, "\"type\":\"line\""), 2);
   CHECK_EQ(occurrences(log, "\"sources\""), 1);
   CHECK_CONTAINS(log, "\"cycles\":10,\"uncertainty\":7,\"unit\":\"ns\",\"hits\":2}\n");
   CHECK_CONTAINS(log, "\"cycles\":0,\"uncertainty\":3,\"unit\":\"ns\",\"hits\":1}\n");
}

TEST(a_frame_is_written_once_it_has_ended_and_finished)
{
   start("MESA_GPU_AV=time");
   take("log");
   spend(1, NO_LABELS, MESA_SHADER_COMPUTE, 1000);
   spend(0, LABELS("a", "b"), MESA_SHADER_FRAGMENT, 5);
   gpu_av_end_frame(fixture.session, 0);
   gpu_av_end_frame(fixture.session, 1);
   spend(0, LABELS("a"), MESA_SHADER_VERTEX, 20);
   spend(0, LABELS("a", "b"), MESA_SHADER_VERTEX, 300);
   spend(0, NO_LABELS, MESA_SHADER_FRAGMENT, 4000);
   spend(2, NO_LABELS, MESA_SHADER_COMPUTE, 7);
   CHECK_STR(take("log"), "");

   gpu_av_frames_finished(fixture.session, 1);
   CHECK_EQ(occurrences(peek("log"), "\n"), 1);
   CHECK_CONTAINS(take("log"), "{\"v\":1,\"type\":\"frame\",\"api\":\"vulkan\",\"frame\":0,"
                               "\"stages\":{\"vertex\":320,\"fragment\":4005},"
                               "\"labels\":{\"a > b\":305,\"a\":20},\"unit\":\"ns\","
                               "\"with_checks\":false,\"wall_ns\":");
   end();
   CHECK_EQ(occurrences(peek("log"), "\"type\":\"frame\""), 1);
   CHECK_CONTAINS(take("log"), "\"frame\":1,\"stages\":{\"compute\":1000},\"labels\":{}");
}

TEST(labels_beyond_the_limit_are_summed_up)
{
   start();
   for (unsigned i = 0; i < 4096 + 2; i++)
      spend(0, LABELS(ralloc_asprintf(fixture.memory, "%u", i)), MESA_SHADER_VERTEX, 3);
   spend(0, LABELS("4095"), MESA_SHADER_VERTEX, 1);
   gpu_av_end_frame(fixture.session, 0);
   end();
   CHECK_CONTAINS(take("log"), "\"4094\":3,\"4095\":4,\"(other labels)\":6}");
}

/** Checks that the trace is whole and nests.  Returns how many slices are open. */
static unsigned
open_slices(void)
{
   JSON_Value *value = json_parse_file("trace");
   const JSON_Array *events = json_array(value);
   CHECK(events);

   int depth = 0;
   for (size_t i = 0; i < json_array_get_count(events); i++) {
      const char *phase = json_object_get_string(json_array_get_object(events, i), "ph");
      depth += (*phase == 'B') - (*phase == 'E');
      CHECK(depth >= 0);
   }
   json_value_free(value);
   return depth;
}

TEST(the_trace_is_whole_after_each_step_whatever_the_labels)
{
   write_file("trace", "an older and much longer trace, which does not start with a bracket, and "
                       "goes on for longer than the first event does");
   start("MESA_GPU_AV_TRACE=trace");
   CHECK_EQ(open_slices(), 0);
   take("log");

   const char *labels[4] = { 0 };
   for (uint32_t frame = 0; frame < 20; frame++) {
      for (unsigned left = 3; left; left--) {
         unsigned depth = unit_random() % 3;
         labels[depth] = random_name(false);
         labels[depth + 1] = NULL;
         for (depth = 0; labels[depth];)
            depth++;

         spend(frame, labels, MESA_SHADER_VERTEX, unit_random() % 5000);
         CHECK_EQ(open_slices(), 1 + depth);
      }
      gpu_av_end_frame(fixture.session, frame);
      gpu_av_frames_finished(fixture.session, frame + 1);
      CHECK_EQ(open_slices(), 0);
      CHECK_STR(field(take("log"), "type"), "frame");
   }

   spend(20, LABELS("left open"), MESA_SHADER_VERTEX, 1);
   end();
   CHECK_EQ(open_slices(), 0);
}

static void
expect_trace_refused(const char *variable, const char *reason)
{
   start(variable);
   spend(0, NO_LABELS, MESA_SHADER_VERTEX, 9);
   end();
   CHECK_EQ(occurrences(peek("text"), "MESA_GPU_AV_TRACE"), 1);
   CHECK_CONTAINS(take("text"), reason);
   CHECK_CONTAINS(take("log"), "\"cycles\":9,");
}

TEST(a_trace_in_a_missing_directory_is_explained)
{
   expect_trace_refused("MESA_GPU_AV_TRACE=missing/trace", "missing/trace: No such file");
}

TEST(a_trace_that_another_process_writes_is_left_alone)
{
   write_file("trace", "theirs");
   CHECK(!flock(open("trace", O_RDONLY), LOCK_EX));
   expect_trace_refused("MESA_GPU_AV_TRACE=trace", "put %p in the name");
   CHECK_STR(take("trace"), "theirs");
}

TEST(a_trace_that_runs_out_of_room_stays_whole)
{
   start("MESA_GPU_AV_TRACE=trace");
   signal(SIGXFSZ, SIG_IGN);
   struct rlimit limit;
   CHECK(!getrlimit(RLIMIT_FSIZE, &limit));
   CHECK(!setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 4000, limit.rlim_max }));
   for (unsigned i = 0; i < 100; i++)
      spend(0, NO_LABELS, MESA_SHADER_VERTEX, 9);
   CHECK(!setrlimit(RLIMIT_FSIZE, &limit));
   end();

   CHECK_EQ(open_slices(), 1);
   CHECK_EQ(occurrences(take("text"), "/trace, which ends here: File too large"), 1);
}
