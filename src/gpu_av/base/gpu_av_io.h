/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_IO_H
#define GPU_AV_IO_H

/* Output that cannot harm the application.  It may close our descriptors and use
 * their numbers again, and may never write to a pipe or look at its own stderr.
 */

#include <stdbool.h>
#include <sys/types.h>

/** A descriptor, and which file it stood for when we got it. */
struct gpu_av_file {
   /** -1 if there is none. */
   int fd;
   dev_t device;
   ino_t inode;
};

/** Has no descriptor if fd is not open. */
struct gpu_av_file gpu_av_file_of(int fd);

/** As open(), but never on the number of a standard stream that is closed. */
struct gpu_av_file gpu_av_file_open(const char *path, int flags);

/** Whether the descriptor still stands for that file. */
bool gpu_av_file_is_open(const struct gpu_av_file *file);

/** Leaves the descriptor alone if it has become someone else's. */
void gpu_av_file_close(struct gpu_av_file *file);

/** Writes all of the data, and raises no signal.  Returns 0 or an errno. */
int gpu_av_write(int fd, const void *data, size_t size);

#endif
