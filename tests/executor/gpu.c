/* SPDX-License-Identifier: MIT */

#include "gpu.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <unistd.h>

#define EXIT_UNSUPPORTED 71
#define EXIT_HAZARD      72

struct gpu gpu;

static const struct chip {
   const char *name, *processor;
   enum amd_gfx_level gfx;
} chips[] = {
   { "polaris10", "gfx803", GFX8 },  { "vega10", "gfx900", GFX9 },
   { "navi21", "gfx1030", GFX10_3 }, { "navi31", "gfx1100", GFX11 },
   { "gfx1201", "gfx1201", GFX12 },
};

static void
say(const char *kind, const char *format, va_list args)
{
   char text[512];
   vsnprintf(text, sizeof(text), format, args);
   if (gpu.stage) {
      fprintf(stderr, "amdgpu-emu: %s: %s, in a %s shader at +%#" PRIx64 ": %s\n", kind, text,
              gpu.stage, gpu.code_offset, gpu.instruction ? gpu.instruction : "no instruction");
   } else {
      fprintf(stderr, "amdgpu-emu: %s: %s\n", kind, text);
   }
}

#define SAY(kind, format)                                                                          \
   do {                                                                                            \
      va_list args;                                                                                \
      va_start(args, format);                                                                      \
      say(kind, format, args);                                                                     \
      va_end(args);                                                                                \
   } while (0)

void
note(const char *kind, const char *format, ...)
{
   SAY(kind, format);
}

void
unsupported(const char *format, ...)
{
   SAY("unsupported", format);
   _exit(EXIT_UNSUPPORTED);
}

void
hazard(const char *format, ...)
{
   SAY("hazard", format);
   _exit(EXIT_HAZARD);
}

void
fault(const char *format, ...)
{
   SAY("fault", format);
   gpu.stage = NULL;
   longjmp(*gpu.on_fault, 1);
}

static void *
needed(void *memory)
{
   if (!memory)
      unsupported("running out of the host's memory");
   return memory;
}

void *
allocate(size_t size)
{
   return needed(calloc(1, MAX2(size, 1)));
}

void *
reallocate(void *old, size_t size)
{
   return needed(realloc(old, MAX2(size, 1)));
}

static uint64_t
option(const char *name, uint64_t otherwise, uint64_t least)
{
   const char *text = getenv(name);
   if (!text || !*text)
      return otherwise;

   char *end;
   errno = 0;
   const uint64_t value = strtoull(text, &end, 0);
   if (*end || errno || strchr(text, '-') || value < least) {
      note("error", "%s must be a number from %" PRIu64 " up", name, least);
      _exit(EXIT_UNSUPPORTED);
   }
   return value;
}

static const struct chip *
find_chip(void)
{
   const char *name = getenv("AMDGPU_GPU_ID");
   for (unsigned i = 0; name && i < ARRAY_SIZE(chips); i++) {
      if (strcasecmp(name, chips[i].name) == 0)
         return &chips[i];
   }
   return NULL;
}

void
gpu_init(void)
{
   const struct chip *chip = find_chip();
   if (!chip)
      unsupported("the chip that AMDGPU_GPU_ID names");

   const uint64_t slice = option("AMDGPU_EMU_SLICE", 1000, 1);
   const char *count_file = getenv("AMDGPU_EMU_COUNT");
   gpu = (struct gpu){
      .gfx = chip->gfx,
      .processor = chip->processor,
      .clock = option("AMDGPU_EMU_CLOCK", 1, 0),
      .limit = option("AMDGPU_EMU_LIMIT", 500000000, 1),
      .timeout_ms = option("AMDGPU_EMU_TIMEOUT", 60000, 1),
      .slice = MIN2(slice, 1 << 20),
      .trace = option("AMDGPU_EMU_TRACE", 0, 0),
      .async = option("AMDGPU_EMU_ASYNC", 0, 0),
      .races = option("AMDGPU_EMU_RACES", 0, 0),
      .count_file = count_file && *count_file ? needed(strdup(count_file)) : NULL,
   };
}

static void
add_words(const char *variable, const char *words)
{
   const char *old = getenv(variable);
   char *value;
   if (!old || !*old) {
      setenv(variable, words, true);
   } else if (!strstr(old, words) && asprintf(&value, "%s,%s", old, words) > 0) {
      setenv(variable, value, true);
      free(value);
   }
}

/* Keeps the drivers off compression, and RADV off the ray tracing instructions of GFX11 and later.
 * The words are added here so that a program or test may set these variables too.
 */
__attribute__((constructor)) static void
configure_drivers(void)
{
   const struct chip *chip = find_chip();
   add_words("RADV_DEBUG", "nodcc,nohiz,nofastclears,nofmask");
   add_words("AMD_DEBUG", "nodcc,nohyperz,nofmask");
   if (chip && chip->gfx >= GFX11)
      add_words("RADV_EXPERIMENTAL", "emulate_rt");
}
