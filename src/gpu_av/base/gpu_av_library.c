/* SPDX-License-Identifier: MIT */

#include "gpu_av_library.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "util/os_misc.h"
#include "gpu_av_io.h"

/** The launcher's file.  Empty if there is none. */
static char use_file[PATH_MAX];

void
gpu_av_pin_library(void)
{
   Dl_info library;
   if (dladdr(use_file, &library))
      dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

void
gpu_av_tell_launcher(const char *line)
{
   struct gpu_av_file file = { .fd = -1 };
   if (use_file[0])
      file = gpu_av_file_open(use_file, O_WRONLY | O_APPEND | O_NONBLOCK);
   if (file.fd >= 0)
      gpu_av_write(file.fd, line, strlen(line));
   gpu_av_file_close(&file);
}

void
gpu_av_show_use(void)
{
   const char *path = os_get_option_secure("GPU_AV_USE_FILE");
   snprintf(use_file, sizeof(use_file), "%s", path ? path : "");
   gpu_av_tell_launcher("\n");
}
