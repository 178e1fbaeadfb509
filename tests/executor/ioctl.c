/* SPDX-License-Identifier: MIT */

/* The library's entry points.  It is preloaded in front of the no-op shim, which still opens the
 * device and describes the chip.
 */

#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "jobs.h"
#include "syncobj.h"
#include "vm.h"

#define FOR_THE_SHIM 1
#define AMDGPU(name) (DRM_COMMAND_BASE + DRM_AMDGPU_##name)

static int
serve_info(const struct drm_amdgpu_info *info)
{
   if (info->query == AMDGPU_INFO_GPUVM_FAULT)
      return vm_get_last_fault((void *)info->return_pointer);
   if (info->query != AMDGPU_INFO_TIMESTAMP)
      return FOR_THE_SHIM;

   *(uint64_t *)info->return_pointer = gpu.clock;
   return 0;
}

static int
serve(unsigned number, void *arg)
{
   if (!gpu.processor) {
      gpu_init();
      vm_init();
   }

   int result;
   switch (number) {
   case AMDGPU(GEM_CREATE):
      return vm_create_buffer(arg);
   case AMDGPU(GEM_USERPTR):
      return vm_wrap_user_memory(arg);
   case AMDGPU(GEM_MMAP):
      return vm_get_mmap_offset(arg);
   case AMDGPU(GEM_VA):
      return vm_map(arg);
   case _IOC_NR(DRM_IOCTL_GEM_CLOSE):
      return vm_close_buffer(arg);
   case _IOC_NR(DRM_IOCTL_PRIME_HANDLE_TO_FD):
      /* A headless swapchain asks for the file, and never uses it. */
      ((struct drm_prime_handle *)arg)->fd = memfd_create("dma-buf", MFD_CLOEXEC);
      return 0;
   case _IOC_NR(DRM_IOCTL_PRIME_FD_TO_HANDLE):
      unsupported("memory that is imported from a file");
   case AMDGPU(CTX):
      return jobs_serve_context(arg);
   case AMDGPU(CS):
      return jobs_submit(arg);
   case AMDGPU(WAIT_CS):
      return jobs_wait(arg);
   case AMDGPU(INFO):
      return serve_info(arg);
   default:
      return syncobj_serve(number, arg, &result) ? result : FOR_THE_SHIM;
   }
}

static void
overhear(unsigned number, const void *arg)
{
   const struct drm_amdgpu_info *info = arg;
   if (number == AMDGPU(INFO) && info->query == AMDGPU_INFO_DEV_INFO) {
      const struct drm_amdgpu_info_device *device = (void *)info->return_pointer;
      jobs_lock();
      gpu.render_backend_mask = device->enabled_rb_pipes_mask;
      jobs_unlock();
   }
}

PUBLIC int
ioctl(int fd, unsigned long request, ...)
{
   va_list args;
   va_start(args, request);
   void *arg = va_arg(args, void *);
   va_end(args);

   const bool is_drm = _IOC_TYPE(request) == DRM_IOCTL_BASE;
   if (is_drm) {
      jobs_lock();
      const int result = serve(_IOC_NR(request), arg);
      jobs_unlock();
      if (result < 0)
         errno = -result;
      if (result != FOR_THE_SHIM)
         return result < 0 ? -1 : 0;
   }

   __typeof__(ioctl) *next = dlsym(RTLD_NEXT, "ioctl");
   const int result = next(fd, request, arg);
   if (is_drm && result == 0)
      overhear(_IOC_NR(request), arg);
   return result;
}

/* With 64-bit file offsets, the C library's header would turn mmap into mmap64. */
PUBLIC void *emu_mmap(void *, size_t, int, int, int, off64_t) __asm__("mmap");
PUBLIC void *emu_mmap64(void *, size_t, int, int, int, off64_t) __asm__("mmap64");

void *
emu_mmap(void *address, size_t size, int protection, int flags, int fd, off64_t offset)
{
   return vm_mmap(address, size, protection, flags, fd, offset);
}

void *
emu_mmap64(void *address, size_t size, int protection, int flags, int fd, off64_t offset)
{
   return vm_mmap(address, size, protection, flags, fd, offset);
}
