/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_STR_VIEW_H
#define GPU_AV_STR_VIEW_H

/* For parsing what users write, without copying it. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** Part of a string. */
struct gpu_av_str_view {
   const char *start;
   size_t length;
};

#define GPU_AV_BLANKS " \t\r\n"

/** Leaves out the blanks at both ends. */
struct gpu_av_str_view gpu_av_trim(const char *start, size_t length);

/** Compares with a lower-case word.  Unlike strcasecmp(), it ignores the application's locale. */
bool gpu_av_str_view_is(struct gpu_av_str_view view, const char *word);

/** Accepts decimal digits alone, up to max. */
bool gpu_av_str_view_to_number(struct gpu_av_str_view view, uint32_t max, uint32_t *number);

#endif
