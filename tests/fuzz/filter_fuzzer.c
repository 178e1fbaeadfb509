/* SPDX-License-Identifier: MIT */

/* The input is MESA_GPU_AV_FILTER and a file's name. */

#include "gpu_av/base/gpu_av_glob.h"
#include "fuzz.h"

static void
add_seeds(void)
{
   ADD_TEXT_SEED("*.frag, -blur?.[a-f]*,,[!x]\0shaders/blur2.frag");
   ADD_TEXT_SEED("- C:\\a\\[[:digit:]]*\0C:\\a\\lights[0] \xc3\xa9\x1b");
}

static bool
matches(const char *glob, void *path)
{
   return gpu_av_glob_matches_path(glob, path);
}

static void
fuzz(struct blob_reader *input)
{
   const char *list = next_string(input);
   char *path = next_string(input);

   const bool selected = gpu_av_glob_list_selects(list, matches, path);
   const char *spaced = ralloc_asprintf(fixture.memory, " , %s ,", list);
   CHECK_EQ(gpu_av_glob_list_selects(spaced, matches, path), selected);
   CHECK(!gpu_av_glob_list_selects(ralloc_asprintf(fixture.memory, "%s,-*", list), matches, path));

   struct gpu_av_text text;
   gpu_av_glob_quote(gpu_av_text_begin(&text), path, "#:");
   char *quoted = gpu_av_text_end(&text);
   CHECK(gpu_av_glob_matches(quoted, path));
   fputs(quoted, stderr);
   fflush(stderr);
   free(quoted);
}
