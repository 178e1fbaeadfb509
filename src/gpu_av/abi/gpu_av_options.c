/* SPDX-License-Identifier: MIT */

#include "gpu_av_options.h"

#include <unistd.h>

#include "c11/threads.h"
#include "gpu_av/base/gpu_av_library.h"
#include "gpu_av/base/gpu_av_log.h"
#include "gpu_av/base/gpu_av_str_view.h"
#include "gpu_av/base/gpu_av_text.h"
#include "util/mesa-blake3.h"
#include "util/os_misc.h"
#include "util/ralloc.h"
#include "gpu_av_layout.h"

#define DEFAULT_MAX_REPORTS 1000
#define DEFAULT_LOOP_BUDGET 1000000
#define SEPARATORS          "," GPU_AV_BLANKS

/** A word that is not a check's name. */
struct word {
   const char *name;
   /** A bit for each enum gpu_av_check_tier whose checks it stands for. */
   uint32_t tiers;
   uint32_t flags;
   const char *help;
};

#define DEFAULT_CHECKS BITFIELD_BIT(GPU_AV_TIER_DEFAULT)
#define OPT_IN_CHECKS  BITFIELD_BIT(GPU_AV_TIER_OPT_IN)
#define DEFAULT_FLAGS  (GPU_AV_STRICT | GPU_AV_TIME | GPU_AV_PRINTF)

/* clang-format off */
static const struct word words[] = {
   { "1",      DEFAULT_CHECKS,                 DEFAULT_FLAGS, "checks,time,printf (also true, on, yes)" },
   { "all",    DEFAULT_CHECKS | OPT_IN_CHECKS, DEFAULT_FLAGS, "1, and every check marked opt-in" },
   { "checks", DEFAULT_CHECKS,                 GPU_AV_STRICT, "every default check, and strict" },
   { "time",   0, GPU_AV_TIME,   "time for each stage and shader (also MESA_SHADER_TIME=1)" },
   { "lines",  0, GPU_AV_LINES,  "time, and time and hits for each source line" },
   { "counts", 0, GPU_AV_COUNTS, "time, and exact counts of work for each shader and line" },
   { "heat",   0, GPU_AV_HEAT,   "time, and in the log each pixel's cost and overdraw" },
   { "printf", 0, GPU_AV_PRINTF, "debugPrintfEXT output" },
   { "fast",   0, GPU_AV_FAST,   "report a bad access, but do not block it" },
   { "strict", 0, GPU_AV_STRICT, "warn of accesses that only a robustness feature makes legal" },
   { "werror", 0, GPU_AV_WERROR, "every check's warnings are errors" },
   { "backtrace", 0, GPU_AV_BACKTRACE, "in each finding, the host's call stack for the command" },
   { "nofma",  0, GPU_AV_NOFMA,  "forbid fusing multiplications with additions" },
   { "stats",  0, GPU_AV_STATS,  "the number of check sites in each shader" },
   { "dump",   0, GPU_AV_DUMP,   "NIR before and after instrumentation" },
   { "help",   0, GPU_AV_HELP,   "this table" },
};

static const char *const tier_help[] = {
   [GPU_AV_TIER_DEFAULT] = "",
   [GPU_AV_TIER_OPT_IN]  = " (opt-in)",
   [GPU_AV_TIER_NAMED]   = " (only by name)",
};

static const char variables_help[] =
   "  MESA_GPU_AV_LOG=FILE        append JSON Lines records; %p is the process id\n"
   "  MESA_GPU_AV_TRACE=FILE      write a timeline for Perfetto; it adds the word time\n"
   "  MESA_GPU_AV_FRAMES=F:N      profile only N frames, from frame F on\n"
   "  MESA_GPU_AV_FILTER=GLOBS    instrument only shaders whose hash, stage, entry point,\n"
   "                              source file or debug name matches; -glob excludes\n"
   "  MESA_GPU_AV_SUPPRESS=FILE   findings to silence, as lines of check:glob[:line]\n"
   "  MESA_GPU_AV_MAX_SITES=N     instrument at most N sites in each shader\n"
   "  MESA_GPU_AV_MAX_REPORTS=N   records and callbacks for each site (1000; 0 for all)\n"
   "  MESA_GPU_AV_LOOP_BUDGET=N   the iterations that hang allows a loop (1000000)\n"
   "  MESA_GPU_AV_SAVE=DIR        write each shader that has a finding or is timed there\n"
   "  MESA_GPU_AV_ON_ERROR=WHAT   continue, abort, or exit:N for the program's final status\n";
/* clang-format on */

static void
print_help(void)
{
   struct gpu_av_text text;
   FILE *out = gpu_av_text_begin(&text);
   if (!out)
      return;

   fputs("MESA_GPU_AV is a comma-separated list of words; -word removes one.\n\n", out);
   for (unsigned i = 0; i < ARRAY_SIZE(words); i++)
      fprintf(out, "  %-21s %s\n", words[i].name, words[i].help);

   fputs("\nEach check is a word too:\n\n", out);
   for (unsigned i = 0; i < GPU_AV_CHECK_COUNT; i++) {
      const struct gpu_av_check_info *check = &gpu_av_checks[i];
      fprintf(out, "  %-21s %s%s\n", check->name, check->finds, tier_help[check->tier]);
   }

   fprintf(out, "\nOther variables:\n\n%s", variables_help);
   gpu_av_text_log(&text);
}

static void
warn_of_unknown_word(struct gpu_av_str_view word)
{
   struct gpu_av_text text;
   FILE *out = gpu_av_text_begin(&text);
   if (!out)
      return;

   fputs("warning: MESA_GPU_AV: ignoring the unknown word \"", out);
   gpu_av_put_bytes(out, word.start, word.length);
   fputs("\"; the words are", out);
   for (unsigned i = 0; i < ARRAY_SIZE(words); i++)
      fprintf(out, "%s %s", i ? "," : "", words[i].name);
   for (unsigned i = 0; i < GPU_AV_CHECK_COUNT; i++)
      fprintf(out, ", %s", gpu_av_checks[i].name);
   gpu_av_text_log(&text);
}

static bool
means_on(struct gpu_av_str_view word)
{
   return gpu_av_str_view_is(word, "1") || gpu_av_str_view_is(word, "true") ||
          gpu_av_str_view_is(word, "on") || gpu_av_str_view_is(word, "yes");
}

static bool
means_off(struct gpu_av_str_view word)
{
   return gpu_av_str_view_is(word, "0") || gpu_av_str_view_is(word, "false") ||
          gpu_av_str_view_is(word, "off") || gpu_av_str_view_is(word, "no");
}

/** Returns false if the word is unknown. */
static bool
apply_word(struct gpu_av_options *options, struct gpu_av_str_view name, bool remove)
{
   if (means_on(name))
      name = (struct gpu_av_str_view){ "1", 1 };

   struct word word = { 0 };
   for (unsigned i = 0; i < ARRAY_SIZE(words); i++) {
      if (gpu_av_str_view_is(name, words[i].name))
         word = words[i];
   }

   uint32_t checks = 0;
   for (unsigned i = 0; i < GPU_AV_CHECK_COUNT; i++) {
      if ((word.tiers & BITFIELD_BIT(gpu_av_checks[i].tier)) ||
          gpu_av_str_view_is(name, gpu_av_checks[i].name))
         checks |= BITFIELD_BIT(i);
   }

   if (word.flags & (remove ? GPU_AV_TIME : GPU_AV_NEED_TIME))
      word.flags |= remove ? GPU_AV_NEED_TIME : GPU_AV_TIME;

   options->checks = remove ? options->checks & ~checks : options->checks | checks;
   options->flags = remove ? options->flags & ~word.flags : options->flags | word.flags;
   return checks || word.flags;
}

/** Takes the next word off the list, without its sign.  Returns false at the end. */
static bool
next_word(const char **list, struct gpu_av_str_view *word, bool *remove)
{
   const char *start = *list + strspn(*list, SEPARATORS);
   if (!*start)
      return false;

   *remove = *start == '-';
   if (*start == '-' || *start == '+') {
      const char *after = start + 1 + strspn(start + 1, GPU_AV_BLANKS);
      if (*after && *after != ',')
         start = after;
   }

   *word = (struct gpu_av_str_view){ start, strcspn(start, SEPARATORS) };
   *list = start + word->length;
   return true;
}

static bool
occurs_earlier(const char *list, struct gpu_av_str_view word)
{
   struct gpu_av_str_view other;
   bool remove;
   while (next_word(&list, &other, &remove) && other.start != word.start) {
      if (other.length == word.length && !memcmp(other.start, word.start, word.length))
         return true;
   }
   return false;
}

/**
 * Applies the words from left to right.  parse_enable_string() would mind their
 * case and pass over unknown ones.  Returns whether the user, having been told
 * nothing else, expects something to be on.
 */
static bool
parse_words(struct gpu_av_options *options, const char *list)
{
   bool expects_on = false, warned = false, remove;
   struct gpu_av_str_view word;

   for (const char *rest = list; next_word(&rest, &word, &remove);) {
      expects_on = remove || !means_off(word);
      if (!expects_on) {
         options->checks = options->flags = 0;
      } else if (!apply_word(options, word, remove) && !occurs_earlier(list, word)) {
         warn_of_unknown_word(word);
         warned = true;
      }
   }
   return expects_on && !warned;
}

/** A variable's value without the blanks around it.  It is empty if unset. */
static struct gpu_av_str_view
get_value(const char *variable)
{
   const char *value = os_get_option(variable);
   return value ? gpu_av_trim(value, strlen(value)) : (struct gpu_av_str_view){ "", 0 };
}

static void
warn_of_value(const char *variable, const char *expected)
{
   gpu_av_warn("ignoring %s=%s: expected %s", variable, os_get_option(variable), expected);
}

static bool
get_bool(const char *variable)
{
   struct gpu_av_str_view value = get_value(variable);
   if (value.length && !means_on(value) && !means_off(value))
      warn_of_value(variable, "1 or 0");
   return means_on(value);
}

static void
get_number(const char *variable, bool allow_zero, uint32_t *number)
{
   struct gpu_av_str_view value = get_value(variable);
   uint32_t given;

   if (gpu_av_str_view_to_number(value, UINT32_MAX, &given) && (given || allow_zero)) {
      *number = given;
   } else if (value.length) {
      warn_of_value(variable, allow_zero ? "a whole number, at least 0 and below 2^32"
                                         : "a whole number, at least 1 and below 2^32");
   }
}

/** A copy without the blanks around it, since the environment may change.  NULL if it is empty. */
static const char *
keep(void *mem_ctx, const char *value)
{
   const struct gpu_av_str_view view = gpu_av_trim(value ? value : "", value ? strlen(value) : 0);
   return view.length ? ralloc_strndup(mem_ctx, view.start, view.length) : NULL;
}

/** So may the working directory.  A %p in its name must not stand for the process id. */
static const char *
get_path(void *mem_ctx, const char *variable, bool is_pattern)
{
   const char *path = keep(mem_ctx, os_get_option_secure(variable));
   char *directory = path && path[0] != '/' ? realpath(".", NULL) : NULL;

   if (directory && !(is_pattern && strstr(directory, "%p")))
      path = ralloc_asprintf(mem_ctx, "%s/%s", directory, path);
   free(directory);
   return path;
}

/** Splits a value at its first colon.  Returns false if it has none. */
static bool
split(struct gpu_av_str_view value, struct gpu_av_str_view *before, struct gpu_av_str_view *after)
{
   const char *colon = memchr(value.start, ':', value.length);
   if (colon) {
      *before = gpu_av_trim(value.start, colon - value.start);
      *after = gpu_av_trim(colon + 1, value.start + value.length - (colon + 1));
   }
   return colon != NULL;
}

static void
get_on_error(struct gpu_av_options *options)
{
   struct gpu_av_str_view value = get_value("MESA_GPU_AV_ON_ERROR"), before, after;
   uint32_t status;

   if (gpu_av_str_view_is(value, "abort")) {
      options->on_error = GPU_AV_ON_ERROR_ABORT;
   } else if (split(value, &before, &after) && gpu_av_str_view_is(before, "exit") &&
              gpu_av_str_view_to_number(after, 255, &status)) {
      options->on_error = GPU_AV_ON_ERROR_EXIT;
      options->exit_status = status;
   } else if (value.length && !gpu_av_str_view_is(value, "continue")) {
      warn_of_value("MESA_GPU_AV_ON_ERROR", "continue, abort, or exit:N with N from 0 to 255");
   }
}

static void
get_frames(struct gpu_av_options *options)
{
   struct gpu_av_str_view value = get_value("MESA_GPU_AV_FRAMES"), before, after;
   uint32_t first, count;

   if (split(value, &before, &after) && gpu_av_str_view_to_number(before, UINT32_MAX, &first) &&
       gpu_av_str_view_to_number(after, UINT32_MAX, &count) && count) {
      options->first_frame = first;
      options->frame_count = count;
   } else if (value.length) {
      warn_of_value("MESA_GPU_AV_FRAMES", "FIRST:COUNT, with FIRST from 0 and COUNT from 1");
   }
}

void
gpu_av_options_parse(void *mem_ctx, struct gpu_av_options *options)
{
   *options = (struct gpu_av_options){
      .max_sites = UINT32_MAX,
      .max_reports = DEFAULT_MAX_REPORTS,
      .loop_budget = DEFAULT_LOOP_BUDGET,
   };

   const char *list = get_value("MESA_GPU_AV").start;
   bool expects_on = parse_words(options, list);
   if (get_bool("MESA_SHADER_TIME"))
      options->flags |= GPU_AV_TIME;

   if (options->flags & GPU_AV_HELP)
      print_help();
   else if (expects_on && !gpu_av_enabled(options))
      gpu_av_warn("MESA_GPU_AV=%s turns nothing on: it needs a word such as 1, checks or time",
                  list);

   if (!gpu_av_enabled(options)) {
      options->flags = 0;
      return;
   }

   get_number("MESA_GPU_AV_MAX_SITES", true, &options->max_sites);
   get_number("MESA_GPU_AV_MAX_REPORTS", true, &options->max_reports);
   if (!options->max_reports)
      options->max_reports = UINT32_MAX;
   get_number("MESA_GPU_AV_LOOP_BUDGET", false, &options->loop_budget);
   get_on_error(options);

   options->filter = keep(mem_ctx, os_get_option("MESA_GPU_AV_FILTER"));
   options->log_path = get_path(mem_ctx, "MESA_GPU_AV_LOG", true);
   options->suppress_path = get_path(mem_ctx, "MESA_GPU_AV_SUPPRESS", false);
   options->save_dir = get_path(mem_ctx, "MESA_GPU_AV_SAVE", false);

   options->trace_path = get_path(mem_ctx, "MESA_GPU_AV_TRACE", true);
   if (options->trace_path)
      options->flags |= GPU_AV_TIME;
   if (options->flags & GPU_AV_TIME)
      get_frames(options);
}

static struct gpu_av_options process_options;

static void
parse_process_options(void)
{
   gpu_av_options_parse(NULL, &process_options);
   if (gpu_av_enabled(&process_options)) {
      gpu_av_pin_library();
      gpu_av_log_init();
   } else {
      gpu_av_show_use();
   }
}

const struct gpu_av_options *
gpu_av_options_get(void)
{
   static once_flag once = ONCE_FLAG_INIT;
   call_once(&once, parse_process_options);
   return &process_options;
}

void
gpu_av_salt_cache_id(const struct gpu_av_options *options, void *id, size_t size)
{
   if (!gpu_av_enabled(options))
      return;

   const uint32_t salt[] = {
      GPU_AV_LAYOUT_VERSION,
      options->checks,
      options->flags &
         ~(GPU_AV_STATS | GPU_AV_DUMP | GPU_AV_HELP | GPU_AV_WERROR | GPU_AV_BACKTRACE),
      options->max_sites,
      options->frame_count != 0,
      gpu_av_check_enabled(options, GPU_AV_HANG) ? options->loop_budget : 0,
      /* It decides whether a shader binary carries stripped SPIR-V. */
      options->save_dir != NULL,
   };

   struct mesa_blake3 hasher;
   _mesa_blake3_init(&hasher);
   _mesa_blake3_update(&hasher, id, size);
   _mesa_blake3_update(&hasher, salt, sizeof(salt));
   if (options->filter)
      _mesa_blake3_update(&hasher, options->filter, strlen(options->filter));
   blake3_hasher_finalize(&hasher, id, size);
}
