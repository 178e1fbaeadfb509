/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_FILES_H
#define GPU_AV_FILES_H

/* The log and the directory of saved shaders, which all of a process's sessions
 * share.  The first failure of each is explained, and ends its use.
 */

#include "gpu_av_options.h"

/** Opens them on a process's first call.  The caller keeps other callers out. */
void gpu_av_files_open(const struct gpu_av_options *options);

bool gpu_av_files_logging(void);

/** Appends in one write, so that processes which share the log do not mix their lines. */
void gpu_av_files_log(const char *record, size_t size);

/** Writes HASH.spv.  Returns false if it cannot. */
bool gpu_av_files_save(const char *hash, const void *spirv, size_t size);

#endif
