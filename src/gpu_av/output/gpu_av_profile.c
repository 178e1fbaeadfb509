/* SPDX-License-Identifier: MIT */

/* The profile: time and work by stage, by shader and by line, the costliest first. */

#include "gpu_av/base/gpu_av_str_view.h"
#include "gpu_av/shader/gpu_av_lines.h"
#include "util/set.h"
#include "util/u_dynarray.h"
#include "gpu_av_output.h"

/** How many rows the tables have at most.  The log has them all. */
#define SHADER_ROWS 12
#define LINE_ROWS   10

/** The most bytes of a line's text to show. */
#define SOURCE_WIDTH 60

#define ROW_FORMAT  "\n  %6s  %10s  %15s  %10s  "
#define WORK_FORMAT "\n  %6s  %15s  %13s  %13s  %13s  %13s  %6s  "

struct row {
   /** NULL in a stage's row. */
   struct gpu_av_shader *shader;
   mesa_shader_stage stage;
   struct gpu_av_time time;
   struct gpu_av_work work;
};

struct table {
   FILE *out;
   bool in_ns;
   uint64_t total_cycles, total_instructions;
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
compare_amounts(uint64_t x, uint64_t y)
{
   return (x < y) - (x > y);
}

static int
compare_work(const struct gpu_av_work *x, const struct gpu_av_work *y)
{
   return compare_amounts(x->counts[GPU_AV_INSTRUCTIONS], y->counts[GPU_AV_INSTRUCTIONS]);
}

static int
compare_rows_by_work(const void *a, const void *b)
{
   const struct row *x = a, *y = b;
   const int order = compare_work(&x->work, &y->work);
   return order ? order : compare_amounts(y->shader->key, x->shader->key);
}

static int
compare_lines_by_work(const void *a, const void *b)
{
   const struct gpu_av_line *x = a, *y = b;
   int order = compare_work(&x->work, &y->work);
   if (!order)
      order = compare_amounts(y->shader->key, x->shader->key);
   return order ? order : compare_amounts(y->spirv_offset, x->spirv_offset);
}

static int
compare_lines(const void *a, const void *b)
{
   const int order = compare_amounts(gpu_av_line_cycles(a), gpu_av_line_cycles(b));
   return order ? order : compare_lines_by_work(a, b);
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
format_share(uint64_t part, uint64_t whole)
{
   struct cell share = { "-" };
   if (whole)
      snprintf(share.text, sizeof(share.text), "%.1f%%", 100.0 * part / whole);
   return share;
}

static void
put_numbers(const struct table *table, const struct gpu_av_time *time)
{
   struct cell share = format_share(time->cycles, table->total_cycles), each = { "-" };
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
   const struct gpu_av_origin origin = { .shader = line->shader,
                                         .spirv_offset = line->spirv_offset };
   gpu_av_put_position(table->out, &origin, &line->location);
   if (!line->location.source)
      return;

   const struct gpu_av_str_view code =
      gpu_av_trim(line->location.source, strlen(line->location.source));
   size_t length = 0;
   while (length < MIN2(code.length, SOURCE_WIDTH))
      length += MAX2(gpu_av_utf8_length(code.start + length), 1);

   fputs("  ", table->out);
   gpu_av_put_bytes(table->out, code.start, length);
   fputs(length < code.length ? "..." : "", table->out);
}

static void
put_lines(const struct table *table, struct gpu_av_line *lines, size_t count)
{
   qsort(lines, count, sizeof(*lines), compare_lines);

   fprintf(table->out, "\n" ROW_FORMAT "%s", "share", "total", "hits", "+/-", "line");
   for (const struct gpu_av_line *line = lines; line < lines + MIN2(count, LINE_ROWS); line++) {
      const uint64_t cycles = gpu_av_line_cycles(line);
      fprintf(table->out, ROW_FORMAT, format_share(cycles, table->total_cycles).text,
              format_cycles(table, cycles).text, gpu_av_digits(line->hits).text,
              format_cycles(table, gpu_av_line_uncertainty(line)).text);
      put_line(table, line);
   }
}

static void
put_work_heading(const struct table *table, const char *subject)
{
   fprintf(table->out, "\n" WORK_FORMAT "%s", "share", "instructions", "samples", "loads", "stores",
           "atomics", "lanes", subject);
}

static void
put_work(const struct table *table, const struct gpu_av_work *work)
{
   const uint64_t *counts = work->counts, instructions = counts[GPU_AV_INSTRUCTIONS];
   fprintf(table->out, WORK_FORMAT, format_share(instructions, table->total_instructions).text,
           gpu_av_digits(instructions).text, gpu_av_digits(counts[GPU_AV_SAMPLES]).text,
           gpu_av_digits(counts[GPU_AV_LOADS]).text, gpu_av_digits(counts[GPU_AV_STORES]).text,
           gpu_av_digits(counts[GPU_AV_ATOMICS]).text,
           format_share(instructions, work->lanes).text);
}

static void
put_work_of_shaders(const struct table *table, struct row *rows, size_t count)
{
   const size_t shown = count <= SHADER_ROWS ? count : SHADER_ROWS - 1;
   struct gpu_av_work tail = { 0 };
   qsort(rows, count, sizeof(*rows), compare_rows_by_work);

   put_work_heading(table, "shader");
   for (size_t i = 0; i < shown; i++) {
      put_work(table, &rows[i].work);
      gpu_av_put_shader(table->out, rows[i].shader, NULL);
   }

   for (size_t i = shown; i < count; i++)
      gpu_av_work_add(&tail, &rows[i].work);
   if (shown < count) {
      put_work(table, &tail);
      gpu_av_put_count(table->out, count - shown, "other shader");
   }
}

static void
put_work_of_lines(const struct table *table, struct gpu_av_line *lines, size_t count)
{
   qsort(lines, count, sizeof(*lines), compare_lines_by_work);

   put_work_heading(table, "line");
   for (size_t i = 0; i < MIN2(count, LINE_ROWS) && lines[i].work.lanes; i++) {
      put_work(table, &lines[i].work);
      put_line(table, &lines[i]);
   }
}

static void
show_table(const struct gpu_av_session_info *info, struct row *rows, size_t count,
           const struct util_dynarray *lines)
{
   const size_t line_count = util_dynarray_num_elements(lines, struct gpu_av_line);
   const uint32_t flags = info->options->flags;
   struct gpu_av_text text;
   struct table table = {
      .out = gpu_av_text_begin(&text),
      .in_ns = !strcmp(info->clock_unit, "ns"),
   };
   if (!table.out)
      return;

   for (size_t i = 0; i < count; i++) {
      table.total_cycles += rows[i].time.cycles;
      table.total_instructions += rows[i].work.counts[GPU_AV_INSTRUCTIONS];
   }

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
   if (line_count && (flags & GPU_AV_LINES))
      put_lines(&table, lines->data, line_count);
   if (flags & GPU_AV_COUNTS)
      put_work_of_shaders(&table, rows, count);
   if (line_count && (flags & GPU_AV_COUNTS))
      put_work_of_lines(&table, lines->data, line_count);
   fputs("\n\n", table.out);
   gpu_av_text_log(&text);
}

/** Writes the records, fills in the rows' work, and appends each struct gpu_av_line that ran. */
static void
write_records(const struct gpu_av_session_info *info, struct row *rows, size_t count,
              struct util_dynarray *lines)
{
   struct set *modules = _mesa_pointer_set_create(NULL);

   for (struct row *row = rows; row < rows + count; row++) {
      struct gpu_av_breakdown *breakdown = gpu_av_break_down(NULL, row->shader, false);
      bool has_sources = false;
      if (breakdown && modules)
         _mesa_set_search_or_add(modules, row->shader->module, &has_sources);

      gpu_av_write_shader_records((struct gpu_av_record_form){ info }, row->shader, &row->time,
                                  breakdown,
                                  GPU_AV_WITH_UNRUN | (has_sources ? 0 : GPU_AV_WITH_SOURCES));
      if (!breakdown)
         continue;

      row->work = breakdown->work;
      util_dynarray_foreach(&breakdown->lines, struct gpu_av_line *, line) {
         struct gpu_av_line *copy = (*line)->has_code && gpu_av_line_ran(*line)
                                       ? util_dynarray_grow(lines, struct gpu_av_line, 1)
                                       : NULL;
         if (copy)
            *copy = **line;
      }
      ralloc_free(breakdown);
   }
   ralloc_free(modules);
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
      struct row *row =
         shader->time.draws || shader->lines ? util_dynarray_grow(&copy, struct row, 1) : NULL;
      if (row)
         *row = (struct row){ shader, shader->id.stage, shader->time };
   }
   simple_mtx_unlock(&registry->lock);

   struct row *rows = util_dynarray_begin(&copy);
   const size_t count = util_dynarray_num_elements(&copy, struct row);
   struct util_dynarray lines = UTIL_DYNARRAY_INIT;
   if (count)
      qsort(rows, count, sizeof(*rows), compare_rows);
   write_records(info, rows, count, &lines);

   /* The others are there only for the lines that they did not run. */
   size_t drawn = 0;
   for (size_t i = 0; i < count; i++) {
      if (rows[i].time.draws)
         rows[drawn++] = rows[i];
   }

   if (drawn) {
      const locale_t locale = gpu_av_use_c_locale();
      show_table(info, rows, drawn, &lines);
      uselocale(locale);
   }
   util_dynarray_fini(&lines);
   util_dynarray_fini(&copy);
}
