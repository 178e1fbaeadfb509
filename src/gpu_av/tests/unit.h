/* SPDX-License-Identifier: MIT */

#ifndef UNIT_H
#define UNIT_H

/* A test program is a list of TEST(name) { ... } blocks.  This header supplies
 * main(), which speaks TAP and runs the tests whose names contain its argument.
 * Each test has a process of its own, so it may set variables, leave state
 * behind or crash.  The first CHECK that fails ends it.
 */

#include <inttypes.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/wait.h>

#include "util/macros.h"

#define UNIT_TIMEOUT_SECONDS 120

struct unit_test {
   const char *name;
   void (*run)(void);
   struct unit_test *next;
};

static struct unit_test *unit_first, **unit_end = &unit_first;

/** If set, returns more to show when a test fails. */
static char *(*unit_context)(void);

#define TEST(name)                                                                                 \
   static void test_##name(void);                                                                  \
   __attribute__((constructor)) static void register_##name(void)                                  \
   {                                                                                               \
      static struct unit_test test = { #name, test_##name };                                       \
      *unit_end = &test;                                                                           \
      unit_end = &test.next;                                                                       \
   }                                                                                               \
   static void test_##name(void)

static inline void
unit_comment(char *text)
{
   for (char *row = strtok(text, "\n"); row; row = strtok(NULL, "\n"))
      printf("#   %s\n", row);
}

PRINTFLIKE(3, 4)
_Noreturn static inline void
unit_fail(const char *file, int line, const char *format, ...)
{
   char text[16384];
   va_list args;
   va_start(args, format);
   vsnprintf(text, sizeof(text), format, args);
   va_end(args);

   printf("# %s:%d:\n", file, line);
   unit_comment(text);
   if (unit_context)
      unit_comment(unit_context());
   fflush(stdout);
   _exit(1);
}

#define FAIL(...) unit_fail(__FILE__, __LINE__, __VA_ARGS__)

#define CHECK(condition)                                                                           \
   do {                                                                                            \
      if (!(condition))                                                                            \
         FAIL("%s is false", #condition);                                                          \
   } while (0)

/** For integers of any type. */
#define CHECK_EQ(actual, expected)                                                                 \
   do {                                                                                            \
      int64_t actual_ = (actual), expected_ = (expected);                                          \
      if (actual_ != expected_)                                                                    \
         FAIL("%s is %" PRId64 ", expected %" PRId64, #actual, actual_, expected_);                \
   } while (0)

static inline const char *
unit_or_null(const char *text)
{
   return text ? text : "(null)";
}

static inline bool
unit_same(const char *a, const char *b)
{
   return a && b ? strcmp(a, b) == 0 : a == b;
}

/** Either may be NULL. */
#define CHECK_STR(actual, expected)                                                                \
   do {                                                                                            \
      const char *actual_ = (actual), *expected_ = (expected);                                     \
      if (!unit_same(actual_, expected_))                                                          \
         FAIL("%s is\n%s\nexpected\n%s", #actual, unit_or_null(actual_), unit_or_null(expected_)); \
   } while (0)

#define CHECK_CONTAINS(text, part)                                                                 \
   do {                                                                                            \
      const char *text_ = unit_or_null(text), *part_ = (part);                                     \
      if (!strstr(text_, part_))                                                                   \
         FAIL("%s is\n%s\nwhich lacks\n%s", #text, text_, part_);                                  \
   } while (0)

/** The same sequence in every run (SplitMix64). */
static inline uint64_t
unit_random(void)
{
   static uint64_t state;
   uint64_t x = state += 0x9e3779b97f4a7c15ull;
   x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9ull;
   x = (x ^ x >> 27) * 0x94d049bb133111ebull;
   return x ^ x >> 31;
}

static bool
unit_run(const struct unit_test *test)
{
   fflush(stdout);
   pid_t child = fork();
   if (child == 0) {
      alarm(UNIT_TIMEOUT_SECONDS);
      test->run();
      exit(0);
   }

   int status;
   if (child < 0 || waitpid(child, &status, 0) != child)
      return false;
   if (WIFSIGNALED(status))
      printf("# %s\n", strsignal(WTERMSIG(status)));
   return status == 0;
}

int
main(int argc, char **argv)
{
   unsigned count = 0, failed = 0;
   for (const struct unit_test *test = unit_first; test; test = test->next) {
      if (argc > 1 && !strstr(test->name, argv[1]))
         continue;
      bool ok = unit_run(test);
      printf("%s %u - %s\n", ok ? "ok" : "not ok", ++count, test->name);
      failed += !ok;
   }
   printf("1..%u\n", count);
   return failed || !count;
}

#endif
