/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_FILES_H
#define GPU_AV_FILES_H

/* The log, the trace and the directory of saved shaders, which all of a process's
 * sessions share.  The first failure of each is explained, and ends its use.
 */

#include "gpu_av/abi/gpu_av_options.h"

/** Opens them on a process's first call.  The caller keeps other callers out. */
void gpu_av_files_open(const struct gpu_av_options *options);

bool gpu_av_files_logging(void);

/** Appends in one write, so that processes which share the log do not mix their lines. */
void gpu_av_files_log(const char *record, size_t size);

/** What ends the trace's array of events. */
#define GPU_AV_TRACE_END "\n]\n"

bool gpu_av_files_tracing(void);

/**
 * Takes events that each start with a comma, followed by GPU_AV_TRACE_END.  They
 * overwrite the previous end, so the file is whole whenever the process is killed.
 */
void gpu_av_files_trace(const char *events, size_t size);

/** Writes a file in the directory of saved shaders.  Returns false if it cannot. */
bool gpu_av_files_save(const char *name, const void *data, size_t size);

#endif
