/* SPDX-License-Identifier: MIT */

/* The profile: time by stage, then by shader, the costliest first. */

#include "util/u_dynarray.h"
#include "gpu_av_output.h"

/** How many rows of shaders the table has at most.  The log has them all. */
#define SHADER_ROWS 12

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

static void
put_numbers(const struct table *table, const struct gpu_av_time *time)
{
   struct cell share = { "-" }, each = { "-" };
   if (table->total_cycles)
      snprintf(share.text, sizeof(share.text), "%.1f%%",
               100.0 * time->cycles / table->total_cycles);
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
show_table(const struct gpu_av_session_info *info, const struct row *rows, size_t count)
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
   put_stages(&table, rows, count);
   fputc('\n', table.out);
   put_shaders(&table, rows, count);
   fputs("\n\n", table.out);
   gpu_av_text_log(&text);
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
      for (size_t i = 0; i < count; i++)
         gpu_av_log_time_record(info, rows[i].shader, &rows[i].time);
      show_table(info, rows, count);
   }
   util_dynarray_fini(&copy);
}
