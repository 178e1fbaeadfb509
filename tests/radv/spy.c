/* SPDX-License-Identifier: MIT */

/* Preloaded in front of the no-op amdgpu shim, so that a test can read the GPU's memory.
 *
 * It maps each buffer that gets a GPU address, and appends to the file "memory":
 *
 *    GPU-ADDRESS SIZE HOST-ADDRESS
 */

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "drm-uapi/amdgpu_drm.h"

static int
pass_on(int fd, unsigned long request, void *argument)
{
   int (*next)(int, unsigned long, ...);
   *(void **)&next = dlsym(RTLD_NEXT, "ioctl");
   return next(fd, request, argument);
}

static void
note_mapping(int fd, const struct drm_amdgpu_gem_va *va)
{
   union drm_amdgpu_gem_mmap where = { .in.handle = va->handle };
   if (va->operation != AMDGPU_VA_OP_MAP || !va->handle ||
       pass_on(fd, DRM_IOCTL_AMDGPU_GEM_MMAP, &where))
      return;

   /* The buffer may end inside its last page, and the shim maps nothing beyond its end. */
   const size_t length = va->map_size - sysconf(_SC_PAGESIZE) + 1;
   void *host = mmap(NULL, length, PROT_READ, MAP_SHARED, fd, (off_t)where.out.addr_ptr);
   if (host == MAP_FAILED)
      return;

   FILE *file = fopen("memory", "a");
   if (!file || fprintf(file, "%llx %llx %p\n", va->va_address, va->map_size, host) < 0 ||
       fclose(file))
      abort();
}

int
ioctl(int fd, unsigned long request, ...)
{
   va_list args;
   va_start(args, request);
   void *argument = va_arg(args, void *);
   va_end(args);

   /* Callers differ in the direction that they give a request. */
   const long command =
      _IOC_TYPE(request) == DRM_IOCTL_BASE ? (long)_IOC_NR(request) - DRM_COMMAND_BASE : -1;

   if (command == DRM_AMDGPU_GEM_VA)
      note_mapping(fd, argument);
   return pass_on(fd, request, argument);
}
