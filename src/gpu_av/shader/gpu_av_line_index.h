/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_LINE_INDEX_H
#define GPU_AV_LINE_INDEX_H

/* Finds the text that a compiler meant by a file and a line number, in source
 * that #line directives may have renumbered.  Add every text, call
 * gpu_av_line_index_finish(), then look lines up.
 */

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct gpu_av_line_index;

/** Returns a ralloc child of mem_ctx, or NULL without memory. */
struct gpu_av_line_index *gpu_av_line_index_create(void *mem_ctx);

/** One pointer for all spellings of a file's name, or NULL without memory. */
const void *gpu_av_line_index_key(struct gpu_av_line_index *index, const char *name, size_t length);

/**
 * Cuts text into lines, in place.  Add the main file first: its #version
 * decides what a #line means.
 */
void gpu_av_line_index_add(struct gpu_av_line_index *index, const void *key, char *text);

void gpu_av_line_index_finish(struct gpu_av_line_index *index);

/** Points into an added text.  NULL if the line holds no code, or if there is doubt. */
const char *gpu_av_line_index_find(const struct gpu_av_line_index *index, const void *key,
                                   uint32_t line);

/**
 * Puts a file together again, with each line at its number and with its comments.
 * A line that is in doubt is empty.  Returns a ralloc string, or NULL if no code is
 * known or the numbers go beyond a million.
 */
char *gpu_av_line_index_text(const struct gpu_av_line_index *index, const void *key, void *mem_ctx);

#ifdef __cplusplus
}
#endif

#endif
