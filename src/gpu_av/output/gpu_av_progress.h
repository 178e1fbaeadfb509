/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_PROGRESS_H
#define GPU_AV_PROGRESS_H

/* Keeps the profile of a program that is killed.  No signal is caught for it: about once a
 * second, a progress record is written for each record of the profile that has grown.
 */

#include "gpu_av_session.h"

/** Writes the records if they are due.  Returns whether some time is left for later. */
bool gpu_av_write_progress(struct gpu_av_session *session);

#endif
