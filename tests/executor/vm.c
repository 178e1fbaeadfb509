/* SPDX-License-Identifier: MIT */

#include "vm.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>
#include <sys/mman.h>

#include "cache.h"
#include "handles.h"

/* All buffers are cut from one sparse file, and no part of it is used twice. */
#define ARENA_SIZE (1ull << 40)
/* Marks the mmap offsets that are ours. */
#define OUR_OFFSET (1ull << 46)
#define TABLE_BITS 14

struct buffer {
   uint8_t *host;
   uint64_t size;
   struct frame *frames;
   /* Its handle and each page that maps it. */
   uint64_t references;
   uint64_t resident_in;
   bool always_resident, is_user_memory, closed;
};

struct page {
   struct buffer *buffer;
   uint32_t index, flags;
};

static struct handles buffers;
static struct page *directory[1 << (48 - 12 - TABLE_BITS)];
static uint64_t residency = 1, last_fault;
static bool has_faulted;

static struct {
   int fd;
   uint8_t *map;
   uint64_t used;
} arena;

void *
vm_mmap(void *address, size_t size, int protection, int flags, int fd, off64_t offset)
{
   static __typeof__(mmap64) *next;
   if (!next)
      next = dlsym(RTLD_NEXT, "mmap64");
   if (fd >= 0 && offset / OUR_OFFSET == 1)
      return next(address, size, protection, flags, arena.fd, offset - OUR_OFFSET);
   return next(address, size, protection, flags, fd, offset);
}

void
vm_init(void)
{
   arena.fd = memfd_create("amdgpu-emu", MFD_CLOEXEC);
   arena.map = MAP_FAILED;
   if (arena.fd >= 0 && ftruncate(arena.fd, ARENA_SIZE) == 0) {
      arena.map =
         vm_mmap(NULL, ARENA_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, arena.fd, 0);
   }
   if (arena.map == MAP_FAILED)
      unsupported("a host that cannot map the GPU's memory (%s)", strerror(errno));
}

static uint32_t
add_buffer(struct buffer init)
{
   struct buffer *buffer = allocate(sizeof(*buffer));
   *buffer = init;
   buffer->frames = allocate(init.size / PAGE * sizeof(struct frame));
   buffer->references = 1;
   return handles_add(&buffers, buffer);
}

static void
release(struct buffer *buffer)
{
   if (buffer && !--buffer->references)
      free(buffer);
}

int
vm_create_buffer(union drm_amdgpu_gem_create *arg)
{
   const uint64_t size = align64(arg->in.bo_size, PAGE);
   if (!size)
      return -EINVAL;
   if (size > ARENA_SIZE - arena.used)
      return -ENOMEM;

   arg->out.handle = add_buffer((struct buffer){
      .host = arena.map + arena.used,
      .size = size,
      .always_resident = arg->in.domain_flags & AMDGPU_GEM_CREATE_VM_ALWAYS_VALID,
   });
   arena.used += size;
   return 0;
}

int
vm_wrap_user_memory(struct drm_amdgpu_gem_userptr *arg)
{
   if ((arg->addr | arg->size) % PAGE)
      return -EINVAL;

   arg->handle = add_buffer(
      (struct buffer){ .host = (uint8_t *)arg->addr, .size = arg->size, .is_user_memory = true });
   return 0;
}

int
vm_get_mmap_offset(union drm_amdgpu_gem_mmap *arg)
{
   const struct buffer *buffer = handles_get(&buffers, arg->in.handle);
   if (!buffer || buffer->is_user_memory)
      return -ENOENT;

   arg->out.addr_ptr = OUR_OFFSET | (buffer->host - arena.map);
   return 0;
}

void
vm_write_user_fence(struct drm_amdgpu_cs_chunk_fence fence, uint64_t value)
{
   const struct buffer *buffer = handles_get(&buffers, fence.handle);
   if (buffer && fence.offset <= buffer->size - sizeof(value))
      __atomic_store_n((uint64_t *)(buffer->host + fence.offset), value, __ATOMIC_RELEASE);
}

int
vm_close_buffer(const struct drm_gem_close *arg)
{
   struct buffer *buffer = handles_remove(&buffers, arg->handle);
   if (!buffer)
      return -EINVAL;

   for (uint64_t i = 0; i < buffer->size / PAGE; i++)
      cache_forget(&buffer->frames[i]);
   free(buffer->frames);
   if (!buffer->is_user_memory)
      madvise(buffer->host, buffer->size, MADV_REMOVE);
   buffer->closed = true;
   release(buffer);
   return 0;
}

static struct page *
find_page(uint64_t address, bool create)
{
   struct page **table = &directory[(address & ADDRESS_MASK) / PAGE >> TABLE_BITS];
   if (!*table && create)
      *table = allocate(sizeof(struct page) << TABLE_BITS);
   return *table ? &(*table)[address / PAGE & BITFIELD64_MASK(TABLE_BITS)] : NULL;
}

int
vm_map(const struct drm_amdgpu_gem_va *arg)
{
   const bool maps = arg->operation == AMDGPU_VA_OP_MAP || arg->operation == AMDGPU_VA_OP_REPLACE;
   const bool has_memory = maps && !(arg->flags & AMDGPU_VM_PAGE_PRT);
   struct buffer *buffer = has_memory ? handles_get(&buffers, arg->handle) : NULL;
   if (has_memory && (!buffer || arg->offset_in_bo + arg->map_size > buffer->size))
      return -EINVAL;

   for (uint64_t offset = 0; offset < arg->map_size; offset += PAGE) {
      struct page *page = find_page(arg->va_address + offset, true);
      if (buffer)
         buffer->references++;
      release(page->buffer);
      *page = (struct page){ buffer, (arg->offset_in_bo + offset) / PAGE, maps ? arg->flags : 0 };
   }
   return 0;
}

int
vm_get_last_fault(struct drm_amdgpu_info_gpuvm_fault *arg)
{
   *arg = (struct drm_amdgpu_info_gpuvm_fault){ .addr = last_fault, .status = has_faulted };
   return 0;
}

void
vm_set_resident(const uint32_t *handles, unsigned count)
{
   residency++;
   for (unsigned i = 0; i < count; i++) {
      struct buffer *buffer = handles_get(&buffers, handles[i]);
      if (buffer)
         buffer->resident_in = residency;
   }
}

bool
vm_is_mapped(uint64_t address)
{
   const struct page *page = find_page(address, false);
   return page && page->flags;
}

static _Noreturn void
page_fault(uint64_t address, bool write, const char *why)
{
   last_fault = address & ADDRESS_MASK & -PAGE;
   has_faulted = true;
   fault("%s %#" PRIx64 ", %s", write ? "write to" : "read of", address, why);
}

struct frame *
vm_translate(uint64_t address, bool write, bool *uncached)
{
   const struct page *page = find_page(address, false);
   if (!page || !page->flags)
      page_fault(address, write, "which is not mapped");

   const struct buffer *buffer = page->buffer;
   if (!buffer)
      return NULL;
   if (buffer->closed)
      page_fault(address, write, "which is freed");
   if (!buffer->always_resident && buffer->resident_in != residency)
      page_fault(address, write, "whose buffer the submission does not list");
   if (write && !(page->flags & AMDGPU_VM_PAGE_WRITEABLE))
      page_fault(address, write, "which is read-only");

   struct frame *frame = &buffer->frames[page->index];
   frame->host = buffer->host + (uint64_t)page->index * PAGE;
   *uncached = (page->flags & AMDGPU_VM_MTYPE_MASK) == AMDGPU_VM_MTYPE_UC;
   return frame;
}
