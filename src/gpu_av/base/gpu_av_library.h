/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_LIBRARY_H
#define GPU_AV_LIBRARY_H

/* What the driver's library tells those who have loaded it. */

/** Keeps this library loaded: the Vulkan loader unloads a driver with its last instance. */
void gpu_av_pin_library(void);

/**
 * Appends a byte to the file that GPU_AV_USE_FILE names, if it exists, from which a launcher
 * learns that the program did not run on some other driver.  The first session does this, or
 * with the feature off, reading the options.
 */
void gpu_av_show_use(void);

/** Appends a line to that file. */
void gpu_av_tell_launcher(const char *line);

#endif
