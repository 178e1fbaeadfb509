/* SPDX-License-Identifier: MIT */

/* Buffer objects and the GPU's page table.  Functions that return int serve an ioctl. */

#ifndef EMU_VM_H
#define EMU_VM_H

#include <sys/types.h>

#include "drm-uapi/amdgpu_drm.h"
#include "gpu.h"

#define PAGE 4096

/** A page of a buffer object. */
struct frame {
   uint8_t *host;
   /** What the caches hold of it, if anything. */
   struct cached_page *cached;
};

void vm_init(void);
int vm_create_buffer(union drm_amdgpu_gem_create *arg);
int vm_wrap_user_memory(struct drm_amdgpu_gem_userptr *arg);
int vm_get_mmap_offset(union drm_amdgpu_gem_mmap *arg);
int vm_close_buffer(const struct drm_gem_close *arg);
int vm_map(const struct drm_amdgpu_gem_va *arg);
int vm_get_last_fault(struct drm_amdgpu_info_gpuvm_fault *arg);
void *vm_mmap(void *address, size_t size, int protection, int flags, int fd, off64_t offset);
/** Does nothing if the handle is 0, or has been closed. */
void vm_write_user_fence(struct drm_amdgpu_cs_chunk_fence fence, uint64_t value);

/** Makes only these buffers resident, beside those that always are. */
void vm_set_resident(const uint32_t *handles, unsigned count);
bool vm_is_mapped(uint64_t address);
/** Faults unless the access is allowed.  Returns NULL for a sparse page that has no memory. */
struct frame *vm_translate(uint64_t address, bool write, bool *uncached);

#endif
