/* SPDX-License-Identifier: MIT */

/* The input is MESA_GPU_AV, MESA_SHADER_TIME, then the ends of more MESA_GPU_AV_NAME=VALUE. */

#include <ctype.h>

#include "fuzz.h"

static void
add_seeds(void)
{
   ADD_TEXT_SEED("1\0"
                 "0\0MAX_SITES=4294967295\0MAX_REPORTS=0\0ON_ERROR= exit : 255\0FILTER=*.frag");
   ADD_TEXT_SEED(" all, -time ,Fast,strict,off,buffer-bounds,unknown\0yes\0ON_ERROR=abort");
   ADD_TEXT_SEED("help,checks\0\0FRAMES=3:10\0LOOP_BUDGET=1000\0LOG=%p.json");
}

/* Not setenv(), which keeps every value for ever. */
static void
set(const char *start, const char *rest)
{
   putenv(ralloc_asprintf(fixture.memory, "%s%s", start, rest));
}

static void
fuzz(struct blob_reader *input)
{
   char *words = next_string(input);
   set("MESA_GPU_AV=", words);
   set("MESA_SHADER_TIME=", next_string(input));
   while (remaining(input))
      set("MESA_GPU_AV_", next_string(input));

   struct gpu_av_options options, in_capitals;
   gpu_av_options_parse(fixture.memory, &options);
   CHECK(!(options.checks & ~BITFIELD_MASK(GPU_AV_CHECK_COUNT)));
   CHECK(gpu_av_enabled(&options) || !options.flags);
   CHECK(options.max_reports > 0);
   CHECK(options.exit_status >= 0 && options.exit_status <= 255);

   for (char *c = words; *c; c++)
      *c = (char)toupper((uint8_t)*c);
   set("MESA_GPU_AV=", words);
   gpu_av_options_parse(fixture.memory, &in_capitals);
   CHECK_EQ(in_capitals.checks, options.checks);
   CHECK_EQ(in_capitals.flags, options.flags);
}
