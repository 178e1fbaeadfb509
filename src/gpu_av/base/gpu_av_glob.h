/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_GLOB_H
#define GPU_AV_GLOB_H

/* The globs of MESA_GPU_AV_FILTER and of suppression files: the shell's *, ? and
 * [...].  A backslash is an ordinary character, as Windows paths need, so [*]
 * is how to write a star.  A name or path that is NULL matches nothing.
 */

#include <stdbool.h>
#include <stdio.h>

/** Text that is copied from a web page can have these in place of spaces. */
#define GPU_AV_NO_BREAK_SPACE "\xc2\xa0"

bool gpu_av_glob_matches(const char *glob, const char *name);

/** Whether it matches the whole path or the base name. */
bool gpu_av_glob_matches_path(const char *glob, const char *path);

/**
 * Writes a glob that matches the name.  It is printable, has no no-break space, and has
 * the characters in reserved bracketed.
 */
void gpu_av_glob_quote(FILE *out, const char *name, const char *reserved);

/**
 * Applies a comma-separated list of globs: none of those that start with a minus
 * may match, and one of the others must, if there are any.
 */
bool gpu_av_glob_list_selects(const char *list, bool (*matches)(const char *glob, void *data),
                              void *data);

#endif
