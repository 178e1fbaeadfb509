/* SPDX-License-Identifier: MIT */

/* bench WORKLOAD [fault]
 *
 * Prints the device's name.  Then, for each line of input, runs one pass and prints
 * its CPU time in nanoseconds, a checksum of its output, and the errors so far.
 * tools/bench/ keeps one such process for each mode, and has them take turns.
 */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "bench.h"

_Noreturn void
fail(const char *what, const char *why)
{
   fprintf(stderr, "bench: %s: %s\n", what, why);
   exit(1);
}

void
check_result(VkResult result, const char *call)
{
   if (result != VK_SUCCESS) {
      fprintf(stderr, "bench: %s returned %d\n", call, result);
      exit(1);
   }
}

uint32_t
next_random(void)
{
   static uint64_t state;
   state = state * 6364136223846793005u + 1442695040888963407u;
   return state >> 32;
}

static int64_t
cpu_time(void)
{
   struct timespec now;
   clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
   return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static uint32_t
checksum(const uint32_t *words)
{
   uint32_t sum = 0;
   for (unsigned i = 0; i < WORDS; i++)
      sum = sum * 16777619 + words[i];
   return sum;
}

int
main(int argc, char **argv)
{
   if (argc < 2)
      fail("usage", "bench WORKLOAD [fault]");

   const struct workload *workload = workloads;
   while (workload->name && strcmp(workload->name, argv[1]) != 0)
      workload++;
   if (!workload->name)
      fail(argv[1], "no such workload");

   static struct bench b;
   open_device(&b, workload->textures, argc > 2);
   workload->prepare(&b);

   VkPhysicalDeviceProperties properties;
   vkGetPhysicalDeviceProperties(b.physical, &properties);
   setvbuf(stdout, NULL, _IOLBF, 0);
   puts(properties.deviceName);

   for (char line[16]; fgets(line, sizeof(line), stdin); b.pass++) {
      const int64_t start = cpu_time();
      begin_commands(&b);
      workload->record(&b);
      run_commands(&b);
      const int64_t time = cpu_time() - start;

      printf("%" PRId64 " %" PRIu32 " %u\n", time, checksum(b.output.map), b.errors);
   }
   return 0;
}
