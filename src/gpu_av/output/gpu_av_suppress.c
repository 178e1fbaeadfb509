/* SPDX-License-Identifier: MIT */

#include "gpu_av_suppress.h"

#include <errno.h>

#include "gpu_av/base/gpu_av_glob.h"
#include "gpu_av/base/gpu_av_log.h"
#include "gpu_av/base/gpu_av_str_view.h"
#include "gpu_av/base/gpu_av_text.h"
#include "gpu_av/shader/gpu_av_registry.h"
#include "util/list.h"
#include "util/ralloc.h"

#define UTF8_BOM "\xef\xbb\xbf"

struct rule {
   struct list_head link;
   /** A bit for each enum gpu_av_check. */
   uint32_t checks;
   /** 0 for any. */
   uint32_t line;
   char glob[];
};

struct gpu_av_suppressions {
   struct list_head rules;
};

static bool
add_rule(struct gpu_av_suppressions *suppressions, uint32_t checks, struct gpu_av_str_view glob,
         uint32_t line)
{
   struct rule *rule = rzalloc_size(suppressions, sizeof(*rule) + glob.length + 1);
   if (!rule)
      return false;

   rule->checks = checks;
   rule->line = line;
   memcpy(rule->glob, glob.start, glob.length);
   list_addtail(&rule->link, &suppressions->rules);
   return true;
}

static uint32_t
checks_named(struct gpu_av_str_view name)
{
   for (unsigned i = 0; i < GPU_AV_CHECK_COUNT; i++) {
      if (gpu_av_str_view_is(name, gpu_av_checks[i].name))
         return BITFIELD_BIT(i);
   }
   return gpu_av_str_view_is(name, "*") ? UINT32_MAX : 0;
}

static struct gpu_av_str_view
between(const char *start, const char *end)
{
   return gpu_av_trim(start, end - start);
}

/** Returns what is wrong with the line, or NULL. */
static const char *
parse_rule(struct gpu_av_suppressions *suppressions, struct gpu_av_str_view text)
{
   if (memmem(text.start, text.length, GPU_AV_NO_BREAK_SPACE, strlen(GPU_AV_NO_BREAK_SPACE)))
      return "it has a no-break space; type a plain one, or * where a name has one";

   const char *end = text.start + text.length;
   const char *first_colon = memchr(text.start, ':', text.length);
   if (!first_colon)
      return "expected check:glob[:line]";

   uint32_t checks = checks_named(between(text.start, first_colon));
   if (!checks)
      return "there is no such check (MESA_GPU_AV=help lists them)";

   /* A glob may hold colons, so only a number after the last one is a line. */
   const char *last_colon = memrchr(text.start, ':', text.length);
   struct gpu_av_str_view tail = between(last_colon + 1, end);
   if (last_colon != first_colon && strspn(tail.start, "+-0123456789") >= tail.length) {
      struct gpu_av_str_view glob = between(first_colon + 1, last_colon);
      uint32_t line;
      if (!glob.length)
         return "the glob is empty (* matches anything)";
      if (!gpu_av_str_view_to_number(tail, UINT32_MAX, &line) || !line)
         return "expected a line number, from 1, after the last colon";
      if (!add_rule(suppressions, checks, glob, line))
         return "out of memory";
   }

   /* Even then it may be the end of a name such as "cascade:2". */
   struct gpu_av_str_view glob = between(first_colon + 1, end);
   if (!glob.length)
      return "the glob is empty (* matches anything)";
   return add_rule(suppressions, checks, glob, 0) ? NULL : "out of memory";
}

static bool
starts_comment(const char *line, const char *c)
{
   if (*c != '#')
      return false;
   if (c == line || strchr(GPU_AV_BLANKS, c[-1]) || strchr(GPU_AV_BLANKS, c[1]))
      return true;

   /* Inside a word it is part of a name, as in "C#/a.hlsl", unless it follows the line number. */
   const char *digits = c;
   while (digits > line && digits[-1] >= '0' && digits[-1] <= '9')
      digits--;
   return digits != c && digits > line && digits[-1] == ':';
}

static struct gpu_av_str_view
without_comment(const char *line, size_t length)
{
   size_t kept = 0;
   while (kept < length && !starts_comment(line, line + kept))
      kept++;
   return gpu_av_trim(line, kept);
}

static void
parse_file(struct gpu_av_suppressions *suppressions, const char *path, const char *line)
{
   for (unsigned number = 1; *line; number++) {
      /* Not only on the first line: files get concatenated. */
      if (!strncmp(line, UTF8_BOM, strlen(UTF8_BOM)))
         line += strlen(UTF8_BOM);

      size_t length = strcspn(line, "\r\n");
      struct gpu_av_str_view text = without_comment(line, length);
      const char *problem = text.length ? parse_rule(suppressions, text) : NULL;
      if (problem) {
         gpu_av_warn("%s:%u: ignoring the suppression \"%.*s\": %s", path, number, (int)text.length,
                     text.start, problem);
      }

      line += length;
      line += *line == '\r';
      line += *line == '\n';
   }
}

struct gpu_av_suppressions *
gpu_av_suppressions_load(const char *path)
{
   /* os_read_file() would take a directory for an empty file. */
   char *contents = NULL;
   size_t capacity;
   FILE *file = fopen(path, "re");
   ssize_t size = file ? getdelim(&contents, &capacity, '\0', file) : -1;

   struct gpu_av_suppressions *suppressions = NULL;
   if (!file || ferror(file)) {
      gpu_av_warn("MESA_GPU_AV_SUPPRESS: cannot read %s: %s", path, strerror(errno));
   } else if (size > 0 && !contents[size - 1]) {
      gpu_av_warn("MESA_GPU_AV_SUPPRESS: cannot read %s: it holds NUL bytes; save it as UTF-8",
                  path);
   } else if (size > 0 && (suppressions = ralloc(NULL, struct gpu_av_suppressions))) {
      list_inithead(&suppressions->rules);
      parse_file(suppressions, path, contents);
   }

   if (file)
      fclose(file);
   free(contents);
   return suppressions;
}

static bool
rule_matches(const struct rule *rule, const struct gpu_av_finding *finding,
             const struct gpu_av_location *location)
{
   if (!(rule->checks & BITFIELD_BIT(finding->check)) ||
       (rule->line && rule->line != location->line))
      return false;

   const char *glob = rule->glob;
   if (gpu_av_glob_matches_path(glob, location->file) ||
       gpu_av_glob_matches(glob, finding->origin.name) ||
       gpu_av_glob_matches(glob, finding->resource.object.name) ||
       gpu_av_glob_matches(glob, finding->command.pipeline.name) ||
       gpu_av_glob_matches(glob, finding->command.command_buffer.name))
      return true;

   struct gpu_av_shader *shader = finding->origin.shader;
   if (!shader)
      return gpu_av_glob_matches(glob, finding->command.name ? finding->command.name : "");

   /* The main file stands for the whole shader, but its line numbers are its own. */
   return gpu_av_shader_id_matches(shader, glob) ||
          (!finding->origin.name && gpu_av_glob_matches(glob, gpu_av_shader_name(shader))) ||
          (!rule->line && gpu_av_glob_matches_path(glob, gpu_av_shader_main_file(shader)));
}

bool
gpu_av_suppressed(const struct gpu_av_suppressions *suppressions,
                  const struct gpu_av_finding *finding, const struct gpu_av_location *location)
{
   if (!suppressions)
      return false;

   list_for_each_entry(struct rule, rule, &suppressions->rules, link) {
      if (rule_matches(rule, finding, location))
         return true;
   }
   return false;
}

/** What best tells a finding that is in no shader from others, or NULL. */
static const char *
narrowest_name(const struct gpu_av_finding *finding)
{
   const char *names[] = {
      finding->resource.object.name,
      finding->command.pipeline.name,
      finding->command.command_buffer.name,
      finding->command.name,
   };
   for (unsigned i = 0; i < ARRAY_SIZE(names); i++) {
      if (gpu_av_named(names[i]))
         return names[i];
   }
   return NULL;
}

char *
gpu_av_suppression_for(const struct gpu_av_finding *finding, const struct gpu_av_location *location)
{
   struct gpu_av_text text;
   FILE *out = gpu_av_text_begin(&text);
   if (!out)
      return NULL;

   const char *name = narrowest_name(finding);
   fprintf(out, "%s:", gpu_av_checks[finding->check].name);
   if (gpu_av_named(location->file) && location->line) {
      gpu_av_glob_quote(out, location->file, "#");
      fprintf(out, ":%u", location->line);
   } else if (finding->origin.shader) {
      fputs(finding->origin.shader->module->hash_text, out);
   } else if (name) {
      gpu_av_glob_quote(out, name, "#:");
   } else {
      fputc('*', out);
   }
   return gpu_av_text_end(&text);
}
