/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_JSON_H
#define GPU_AV_JSON_H

/* Writes one record of the log.  parson will not do: its numbers are doubles,
 * which round 64-bit counts, and it refuses a string that is not valid UTF-8.
 *
 * A key is escaped like any string, and is NULL inside an array.
 */

#include "gpu_av/base/gpu_av_text.h"

struct gpu_av_json {
   struct gpu_av_text text;
   FILE *out;
   bool needs_comma, is_detail;
};

/** Returns false if there is no log to write to. */
bool gpu_av_json_begin(struct gpu_av_json *json, const char *type);

/**
 * The same for a type that format 1 lacks.  Readers refuse those, so it goes inside a "start"
 * record, of which they add nothing up.
 */
bool gpu_av_json_begin_detail(struct gpu_av_json *json, const char *type);

/** Appends the record to the log. */
void gpu_av_json_end(struct gpu_av_json *json);

/** Leaves out NULL.  A byte that is not part of a UTF-8 character becomes U+FFFD. */
void gpu_av_json_string(struct gpu_av_json *json, const char *key, const char *value);

void gpu_av_json_uint(struct gpu_av_json *json, const char *key, uint64_t value);
void gpu_av_json_int(struct gpu_av_json *json, const char *key, int64_t value);
void gpu_av_json_hex(struct gpu_av_json *json, const char *key, uint64_t value);
void gpu_av_json_bool(struct gpu_av_json *json, const char *key, bool value);

/** A number from 0 to 1, with six decimals in any locale. */
void gpu_av_json_share(struct gpu_av_json *json, const char *key, uint64_t part, uint64_t whole);

/** Start and end an object or an array. */
void gpu_av_json_open(struct gpu_av_json *json, const char *key, char bracket);
void gpu_av_json_close(struct gpu_av_json *json, char bracket);

#endif
