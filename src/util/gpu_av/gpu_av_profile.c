/* SPDX-License-Identifier: MIT */

/* The profile: time by stage, by shader and by line, the costliest first. */

#include "util/set.h"
#include "util/u_dynarray.h"
#include "gpu_av_lines.h"
#include "gpu_av_output.h"
#include "gpu_av_span.h"

/** How many rows the tables have at most.  The log has them all. */
#define SHADER_ROWS 12
#define LINE_ROWS   10

/** The most bytes of a line's text to show. */
#define SOURCE_WIDTH 60

#define ROW_FORMAT "\n  %6s  %10s  %15s  %10s  "

struct row {
   /** NULL in a stage's row. */
   struct gpu_av_shader *shader;
   mesa_shader_stage stage;
   struct gpu_av_time time;
};

struct table {
   FILE *out;
   bool in_ns;
   uint64_t total_cycles;
};

struct cell {
   char text[32];
};

static int
compare_rows(const void *a, const void *b)
{
   const struct row *x = a, *y = b;
   if (x->time.cycles != y->time.cycles)
      return x->time.cycles < y->time.cycles ? 1 : -1;
   if (x->stage != y->stage || !x->shader)
      return x->stage - y->stage;
   return (x->shader->key > y->shader->key) - (x->shader->key < y->shader->key);
}

static int
compare_lines(const void *a, const void *b)
{
   const struct gpu_av_line *x = a, *y = b;
   if (x->cycles != y->cycles)
      return x->cycles < y->cycles ? 1 : -1;
   if (x->shader != y->shader)
      return x->shader->key > y->shader->key ? 1 : -1;
   return (x->spirv_offset > y->spirv_offset) - (x->spirv_offset < y->spirv_offset);
}

static void
add_time(struct gpu_av_time *sum, const struct gpu_av_time *time)
{
   sum->cycles += time->cycles;
   sum->invocations += time->invocations;
   sum->draws += time->draws;
}

/** Three significant digits, in the unit that suits them. */
static struct cell
format_cycles(const struct table *table, double cycles)
{
   static const char *const ns_units[] = { "ns", "us", "ms", "s " };
   static const char *const clock_units[] = { " ", "k", "M", "G" };

   unsigned unit = 0;
   for (; cycles >= 999.5 && unit + 1 < ARRAY_SIZE(ns_units); unit++)
      cycles /= 1000;

   struct cell cell;
   snprintf(cell.text, sizeof(cell.text), "%.*f %s", (cycles < 9.995) + (cycles < 99.95), cycles,
            (table->in_ns ? ns_units : clock_units)[unit]);
   return cell;
}

static void
put_heading(const struct table *table, const char *subject)
{
   fprintf(table->out, ROW_FORMAT "%s", "share", "total", "invocations", "each", subject);
}

static struct cell
format_share(const struct table *table, uint64_t cycles)
{
   struct cell share = { "-" };
   if (table->total_cycles)
      snprintf(share.text, sizeof(share.text), "%.1f%%", 100.0 * cycles / table->total_cycles);
   return share;
}

static void
put_numbers(const struct table *table, const struct gpu_av_time *time)
{
   struct cell share = format_share(table, time->cycles), each = { "-" };
   if (time->invocations)
      each = format_cycles(table, (double)time->cycles / time->invocations);

   fprintf(table->out, ROW_FORMAT, share.text, format_cycles(table, time->cycles).text,
           gpu_av_digits(time->invocations).text, each.text);
}

static void
put_stages(const struct table *table, const struct row *rows, size_t count)
{
   struct row stages[MESA_SHADER_CALLABLE + 1] = { 0 };
   for (size_t i = 0; i < count; i++) {
      stages[rows[i].stage].stage = rows[i].stage;
      add_time(&stages[rows[i].stage].time, &rows[i].time);
   }
   qsort(stages, ARRAY_SIZE(stages), sizeof(*stages), compare_rows);

   put_heading(table, "stage");
   for (unsigned i = 0; i < ARRAY_SIZE(stages); i++) {
      if (stages[i].time.draws) {
         put_numbers(table, &stages[i].time);
         fputs(gpu_av_stage_name(stages[i].stage), table->out);
      }
   }
}

static void
put_shaders(const struct table *table, const struct row *rows, size_t count)
{
   size_t shown = count <= SHADER_ROWS ? count : SHADER_ROWS - 1;

   put_heading(table, "shader");
   for (size_t i = 0; i < shown; i++) {
      put_numbers(table, &rows[i].time);
      gpu_av_put_shader(table->out, rows[i].shader, NULL);
   }

   if (shown < count) {
      struct gpu_av_time tail = { 0 };
      for (size_t i = shown; i < count; i++)
         add_time(&tail, &rows[i].time);
      put_numbers(table, &tail);
      gpu_av_put_count(table->out, count - shown, "other shader");
   }
}

static void
put_line(const struct table *table, const struct gpu_av_line *line)
{
   fprintf(table->out, ROW_FORMAT, format_share(table, line->cycles).text,
           format_cycles(table, line->cycles).text, gpu_av_digits(line->hits).text,
           format_cycles(table, line->uncertainty).text);

   const struct gpu_av_origin origin = { .shader = line->shader,
                                         .spirv_offset = line->spirv_offset };
   gpu_av_put_position(table->out, &origin, &line->location);
   if (!line->location.source)
      return;

   const struct gpu_av_span code =
      gpu_av_trim(line->location.source, strlen(line->location.source));
   size_t length = 0;
   while (length < MIN2(code.length, SOURCE_WIDTH))
      length += MAX2(gpu_av_utf8_length(code.start + length), 1);

   fputs("  ", table->out);
   gpu_av_put_span(table->out, code.start, length);
   fputs(length < code.length ? "..." : "", table->out);
}

static void
put_lines(const struct table *table, const struct gpu_av_line *lines, size_t count)
{
   fprintf(table->out, "\n" ROW_FORMAT "%s", "share", "total", "hits", "+/-", "line");
   for (size_t i = 0; i < MIN2(count, LINE_ROWS); i++)
      put_line(table, &lines[i]);
}

static void
show_table(const struct gpu_av_session_info *info, const struct row *rows, size_t count,
           const struct util_dynarray *lines)
{
   struct gpu_av_text text;
   struct table table = {
      .out = gpu_av_text_begin(&text),
      .in_ns = !strcmp(info->clock_unit, "ns"),
   };
   if (!table.out)
      return;

   for (size_t i = 0; i < count; i++)
      table.total_cycles += rows[i].time.cycles;

   fprintf(table.out, "shader time on %s%s%s", info->driver, table.in_ns ? "" : ", in clocks",
           info->options->checks ? ", checks included (MESA_GPU_AV=time leaves them out)" : "");
   if (info->options->frame_count) {
      fputs(", in at most ", table.out);
      gpu_av_put_count(table.out, info->options->frame_count, "frame");
      fprintf(table.out, " from frame %u on", info->options->first_frame);
   }

   put_stages(&table, rows, count);
   fputc('\n', table.out);
   put_shaders(&table, rows, count);
   if (lines->size)
      put_lines(&table, lines->data, util_dynarray_num_elements(lines, struct gpu_av_line));
   fputs("\n\n", table.out);
   gpu_av_text_log(&text);
}

/** Writes the records, and appends each struct gpu_av_line. */
static void
write_records(const struct gpu_av_session_info *info, const struct row *rows, size_t count,
              struct util_dynarray *lines)
{
   struct set *modules = _mesa_pointer_set_create(NULL);

   for (const struct row *row = rows; row < rows + count; row++) {
      const unsigned size_before = lines->size;
      gpu_av_shader_lines(row->shader, lines);

      bool has_sources = false;
      if (lines->size > size_before && modules)
         _mesa_set_search_or_add(modules, row->shader->module, &has_sources);
      gpu_av_write_time_record(info, row->shader, &row->time,
                               lines->size > size_before && !has_sources);
   }
   ralloc_free(modules);

   if (lines->size) {
      qsort(lines->data, util_dynarray_num_elements(lines, struct gpu_av_line),
            sizeof(struct gpu_av_line), compare_lines);
   }
   util_dynarray_foreach(lines, struct gpu_av_line, line)
      gpu_av_write_line_record(info, line);
}

void
gpu_av_report_profile(const struct gpu_av_session_info *info, struct gpu_av_registry *registry)
{
   if (!(info->options->flags & GPU_AV_TIME))
      return;

   /* A copy, because at exit other threads may still be adding time. */
   struct util_dynarray copy;
   util_dynarray_init(&copy, NULL);
   simple_mtx_lock(&registry->lock);
   list_for_each_entry(struct gpu_av_shader, shader, &registry->shaders, link) {
      struct row *row = shader->time.draws ? util_dynarray_grow(&copy, struct row, 1) : NULL;
      if (row)
         *row = (struct row){ shader, shader->id.stage, shader->time };
   }
   simple_mtx_unlock(&registry->lock);

   struct row *rows = util_dynarray_begin(&copy);
   size_t count = util_dynarray_num_elements(&copy, struct row);
   if (count) {
      qsort(rows, count, sizeof(*rows), compare_rows);

      struct util_dynarray lines = UTIL_DYNARRAY_INIT;
      write_records(info, rows, count, &lines);

      const locale_t locale = gpu_av_use_c_locale();
      show_table(info, rows, count, &lines);
      uselocale(locale);
      util_dynarray_fini(&lines);
   }
   util_dynarray_fini(&copy);
}
