/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_PROGRESS_H
#define GPU_AV_PROGRESS_H

/* Keeps the profile of a program that is killed.  No signal is caught for it: about once a
 * second, a progress record is written for each record of the profile that has grown.
 */

#include "gpu_av_session.h"

struct gpu_av_json;

/** How a profile's records are written: as they are, or as progress records. */
struct gpu_av_record_form {
   const struct gpu_av_session_info *info;
   bool is_progress;
};

/** As gpu_av_json_begin(), and adds the fields that all of them have. */
bool gpu_av_begin_profile_record(struct gpu_av_json *json, struct gpu_av_record_form form,
                                 const char *type);

/** Writes the records if they are due.  Returns whether some time is left for later. */
bool gpu_av_write_progress(struct gpu_av_session *session);

#endif
