/* SPDX-License-Identifier: MIT */

/* The input is a source file's name, a buffer's name and a suppression file. */

#include <sys/mman.h>

#include "gpu_av/output/gpu_av_suppress.h"
#include "fuzz.h"

static void
add_seeds(void)
{
   ADD_TEXT_SEED("C#/a.hlsl\0nodes\0\xef\xbb\xbf# known\r\nbuffer-bounds:*.hlsl:12# why\r\n*:x");
   ADD_TEXT_SEED("\0cascade:2\0 Array-Bounds : a[0-9] : +4294967296\nnone:a\n*:\n\rtext");
}

static bool
is_suppressed(int fd, const struct gpu_av_finding *finding, const struct gpu_av_location *location)
{
   const char *path = ralloc_asprintf(fixture.memory, "/proc/self/fd/%d", fd);
   struct gpu_av_suppressions *suppressions = gpu_av_suppressions_load(path);
   const bool suppressed = gpu_av_suppressed(suppressions, finding, location);
   ralloc_free(suppressions);
   return suppressed;
}

static void
fuzz(struct blob_reader *input)
{
   const struct gpu_av_location location = { .file = next_string(input), .line = 12 };
   struct gpu_av_finding finding = finding_at(NULL, 0);
   finding.resource.object.name = next_string(input);

   const size_t size = remaining(input);
   const int fd = memfd_create("suppressions", 0);
   CHECK(fd >= 0 && write(fd, input->current, size) == (ssize_t)size);
   const bool is_text = !memchr(input->current, 0, size);
   CHECK(!is_suppressed(fd, &finding, &location) || is_text);

   /* The line that a finding suggests works at the end of any file. */
   char *line = gpu_av_suppression_for(&finding, &location);
   dprintf(fd, "\n%s\n", line);
   CHECK_EQ(is_suppressed(fd, &finding, &location), is_text);
   free(line);
   close(fd);
}
