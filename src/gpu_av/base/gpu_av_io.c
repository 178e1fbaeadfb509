/* SPDX-License-Identifier: MIT */

#include "gpu_av_io.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>
#include <sys/stat.h>

#include "util/os_file.h"

struct gpu_av_file
gpu_av_file_of(int fd)
{
   struct stat status;
   if (fd < 0 || fstat(fd, &status))
      return (struct gpu_av_file){ .fd = -1 };
   return (struct gpu_av_file){ fd, status.st_dev, status.st_ino };
}

struct gpu_av_file
gpu_av_file_open(const char *path, int flags)
{
   int fd = open(path, flags | O_CLOEXEC | O_NOCTTY, 0666);
   if (fd >= 0 && fd <= STDERR_FILENO) {
      const int low = fd;
      fd = os_dupfd_cloexec(low);
      close(low);
   }
   return gpu_av_file_of(fd);
}

bool
gpu_av_file_is_open(const struct gpu_av_file *file)
{
   const struct gpu_av_file now = gpu_av_file_of(file->fd);
   return now.fd >= 0 && now.device == file->device && now.inode == file->inode;
}

void
gpu_av_file_close(struct gpu_av_file *file)
{
   if (gpu_av_file_is_open(file))
      close(file->fd);
   file->fd = -1;
}

static int
write_all(int fd, const char *data, size_t size)
{
   while (size) {
      const ssize_t written = write(fd, data, size);
      if (written >= 0) {
         data += written;
         size -= written;
      } else if (errno == EAGAIN) {
         poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
      } else if (errno != EINTR) {
         return errno;
      }
   }
   return 0;
}

int
gpu_av_write(int fd, const void *data, size_t size)
{
   sigset_t blocked, previous;
   sigemptyset(&blocked);
   sigaddset(&blocked, SIGPIPE);
   sigaddset(&blocked, SIGXFSZ);
   pthread_sigmask(SIG_BLOCK, &blocked, &previous);

   const int error = write_all(fd, data, size);
   if (error == EPIPE || error == EFBIG) {
      sigdelset(&blocked, error == EPIPE ? SIGXFSZ : SIGPIPE);
      sigtimedwait(&blocked, NULL, &(struct timespec){ 0 });
   }

   pthread_sigmask(SIG_SETMASK, &previous, NULL);
   return error;
}
