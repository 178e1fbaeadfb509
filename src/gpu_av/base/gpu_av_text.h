/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_TEXT_H
#define GPU_AV_TEXT_H

/* Text for people.  Names, labels, paths and prints may hold any bytes, so they
 * reach a terminal only through the functions here.
 */

#include <locale.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "util/macros.h"
#include "util/memstream.h"

/** A string that is built with stdio, so that one test at the end covers every allocation. */
struct gpu_av_text {
   struct u_memstream stream;
   char *data;
   size_t size;
};

/** Returns NULL without memory. */
FILE *gpu_av_text_begin(struct gpu_av_text *text);

/** Returns a string to free(), or NULL without memory. */
char *gpu_av_text_end(struct gpu_av_text *text);

/** The length of the well-formed UTF-8 character that starts the string, or 0. */
unsigned gpu_av_utf8_length(const char *string);

/** The same, but also 0 for a character that would control a terminal. */
unsigned gpu_av_printable_length(const char *string);

/** Writes users' text, with C escapes for what is not printable.  Returns how many characters. */
size_t gpu_av_put_bytes(FILE *out, const char *string, size_t length);

static inline void
gpu_av_put(FILE *out, const char *string)
{
   gpu_av_put_bytes(out, string, strlen(string));
}

/** What follows the last slash of either kind. */
const char *gpu_av_base_name(const char *path);

/**
 * Has this thread write floats with a point: the application's locale may have a comma,
 * which would read as a separator.  Pass the result to uselocale() afterwards.
 */
locale_t gpu_av_use_c_locale(void);

/** Such as "1,234,567", in .text. */
struct gpu_av_digits {
   char text[32];
} gpu_av_digits(uint64_t number);

/** Such as "1 error" or "1,024 errors". */
void gpu_av_put_count(FILE *out, uint64_t count, const char *noun);

/** An empty name is no name. */
static inline bool
gpu_av_named(const char *name)
{
   return name && name[0];
}

#endif
