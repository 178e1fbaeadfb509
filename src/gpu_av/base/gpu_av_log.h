/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_LOG_H
#define GPU_AV_LOG_H

/* Writes lines of text to Mesa's log, whatever MESA_LOG_LEVEL says: the user asked for them. */

#include "util/macros.h"

#ifdef __cplusplus
extern "C" {
#endif

struct gpu_av_text;

/** Looks at where the text would go.  Call it before the driver opens files of its own. */
void gpu_av_log_init(void);

void gpu_av_log(const char *format, ...) PRINTFLIKE(1, 2);

/** Ends the text and logs it, unless it is empty. */
void gpu_av_text_log(struct gpu_av_text *text);

/** One line about a setting or a file that cannot be used.  The arguments may be users' text. */
void gpu_av_warn(const char *format, ...) PRINTFLIKE(1, 2);

#ifdef __cplusplus
}
#endif

#endif
