/* SPDX-License-Identifier: MIT */

/* Preloaded in front of the shim, which still answers what the device is.  This file plays the
 * kernel: buffers, page tables, sync objects, and submissions, which run before the ioctl returns.
 */

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <setjmp.h>
#include <stdarg.h>
#include <unistd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "drm-uapi/amdgpu_drm.h"
#include "emu.h"

#define PUBLIC     __attribute__((visibility("default")))
#define PAGE       4096
#define ARENA_SIZE (1ull << 40)
#define OUR_OFFSET (1ull << 46) /* marks the mmap offsets that we hand out */
#define PASS_ON    1

#define MOST_HANDLES (1 << 20)

struct gpu gpu;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t signalled = PTHREAD_COND_INITIALIZER;
static jmp_buf on_fault;
static bool lost;

static struct buffer {
   u8 *host;
   u64 size;
   u32 listed; /* the last submission that named it */
   bool always_resident, is_ours;
} buffers[MOST_HANDLES];

static struct page {
   u8 *host;
   u32 buffer, flags;
} * directory[1 << 22];

static struct sync {
   u64 point;
   bool has_fence;
} syncs[MOST_HANDLES];

static struct handles {
   u32 highest, free_count, free[MOST_HANDLES];
} buffer_handles, sync_handles;

static int arena_fd;
static u8 *arena;
static u64 arena_used;

static void
say(const char *what, const char *format, va_list args)
{
   fprintf(stderr, "amdgpu-emu: %s: ", what);
   vfprintf(stderr, format, args);
   if (gpu.wave && gpu.inst)
      fprintf(stderr, ", in a %s shader at +%#lx: %s", gpu.wave->group->stage,
              gpu.inst->pc - gpu.wave->group->pc, gpu.inst->text);
   fputc('\n', stderr);
}

void
unsupported(const char *format, ...)
{
   va_list args;
   va_start(args, format);
   say("unsupported", format, args);
   _exit(71);
}

void
fault(const char *format, ...)
{
   va_list args;
   va_start(args, format);
   say("fault", format, args);
   va_end(args);
   if (getenv("AMDGPU_EMU_LOSE_DEVICE"))
      longjmp(on_fault, 1);
   _exit(70);
}

/* Appends each distinct line to a file, for counting what the tests need. */
void
census(const char *kind, const char *name)
{
   static void *seen;
   char line[128];
   if (!gpu.census)
      return;
   snprintf(line, sizeof(line), "%s %s\n", kind, name);
   if (tfind(line, &seen, (__compar_fn_t)strcmp))
      return;
   tsearch(strdup(line), &seen, (__compar_fn_t)strcmp);
   FILE *file = fopen(getenv("AMDGPU_EMU_CENSUS"), "a");
   if (!file || fputs(line, file) < 0 || fclose(file))
      abort();
}

static u64
option(const char *name, u64 otherwise)
{
   return getenv(name) ? strtoull(getenv(name), NULL, 0) : otherwise;
}

static void *
real_mmap(void *address, size_t size, int protection, int flags, int fd, off64_t offset)
{
   static void *(*next)(void *, size_t, int, int, int, off64_t);
   if (!next)
      next = dlsym(RTLD_NEXT, "mmap64");
   return next(address, size, protection, flags, fd, offset);
}

static void
start(void)
{
   static const struct {
      const char *chip, *processor;
      unsigned gfx;
   } chips[] = { { "polaris10", "gfx803", 80 },
                 { "vega10", "gfx900", 90 },
                 { "navi21", "gfx1030", 103 },
                 { "navi31", "gfx1100", 110 },
                 { "gfx1201", "gfx1201", 120 } };
   const char *chip = getenv("AMDGPU_GPU_ID") ?: "";
   for (unsigned i = 0; i < COUNT(chips); i++) {
      if (!strcasecmp(chip, chips[i].chip))
         gpu.processor = chips[i].processor, gpu.gfx = chips[i].gfx;
   }
   if (!gpu.gfx)
      unsupported("AMDGPU_GPU_ID=%s", chip);

   gpu.slice = option("AMDGPU_EMU_SLICE", 1000);
   gpu.trace = option("AMDGPU_EMU_TRACE", 0);
   gpu.strict_lds = option("AMDGPU_EMU_STRICT_LDS", 0);
   gpu.census = getenv("AMDGPU_EMU_CENSUS");
   gpu.clock = option("AMDGPU_EMU_CLOCK", 1);

   arena_fd = memfd_create("amdgpu-emu", MFD_CLOEXEC);
   if (arena_fd < 0 || ftruncate(arena_fd, ARENA_SIZE))
      abort();
   arena =
      real_mmap(NULL, ARENA_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, arena_fd, 0);
   if (arena == MAP_FAILED)
      abort();
}

static struct page *
page_of(u64 address, bool create)
{
   struct page **table = &directory[BITS(address, 26, 22)];
   if (!*table && create)
      *table = calloc(1 << 14, sizeof(struct page));
   return *table ? &(*table)[BITS(address, 12, 14)] : NULL;
}

bool
vm_is_mapped(u64 address)
{
   const struct page *page = page_of(address, false);
   return page && page->flags;
}

/* Returns NULL for a sparse page with no memory. */
static u8 *
translate(u64 address, bool write)
{
   const char *access = write ? "write to" : "read of";
   const struct page *page = page_of(address, false);
   if (!page || !page->flags)
      fault("%s %#lx, which is not mapped", access, address);
   if (page->flags & AMDGPU_VM_PAGE_PRT)
      return NULL;

   const struct buffer *buffer = &buffers[page->buffer];
   if (!buffer->host)
      fault("%s %#lx, which is freed", access, address);
   if (!buffer->always_resident && buffer->listed != gpu.epoch)
      fault("%s %#lx, whose buffer the submission does not list", access, address);
   if (write && !(page->flags & AMDGPU_VM_PAGE_WRITEABLE))
      fault("write to %#lx, which is read-only", address);
   return page->host + address % PAGE;
}

void
vm_read(u64 address, void *data, size_t size)
{
   for (size_t part; size; size -= part, address += part, data += part) {
      const u8 *host = translate(address, false);
      part = MIN(size, PAGE - address % PAGE);
      host ? memcpy(data, host, part) : memset(data, 0, part);
   }
}

void
vm_write(u64 address, const void *data, size_t size)
{
   for (size_t part; size; size -= part, address += part, data += part) {
      u8 *host = translate(address, true);
      part = MIN(size, PAGE - address % PAGE);
      if (host)
         memcpy(host, data, part);
   }
}

static u32
take_handle(struct handles *handles)
{
   if (!handles->free_count && handles->highest == MOST_HANDLES - 1)
      unsupported("so many handles");
   return handles->free_count ? handles->free[--handles->free_count] : ++handles->highest;
}

static void
return_handle(struct handles *handles, u32 handle)
{
   if (handle)
      handles->free[handles->free_count++] = handle;
}

static u32
add_buffer(struct buffer buffer)
{
   const u32 handle = take_handle(&buffer_handles);
   buffers[handle] = buffer;
   return handle;
}

static int
create_buffer(union drm_amdgpu_gem_create *arg)
{
   const u64 size = (arg->in.bo_size + PAGE - 1) / PAGE * PAGE;
   const bool local = arg->in.domain_flags & AMDGPU_GEM_CREATE_VM_ALWAYS_VALID;
   if (size > ARENA_SIZE - arena_used)
      return -ENOMEM;
   arg->out.handle = add_buffer((struct buffer){ arena + arena_used, size, 0, local, true });
   arena_used += size;
   return 0;
}

static int
map_range(const struct drm_amdgpu_gem_va *va)
{
   const bool maps = va->operation == AMDGPU_VA_OP_MAP || va->operation == AMDGPU_VA_OP_REPLACE;
   for (u64 offset = 0; offset < va->map_size; offset += PAGE) {
      u8 *host = va->handle ? buffers[va->handle].host + va->offset_in_bo + offset : NULL;
      *page_of(va->va_address + offset, true) =
         (struct page){ host, va->handle, maps ? va->flags : 0 };
   }
   return 0;
}

static void
signal_sync(u32 handle, u64 point)
{
   syncs[handle] = (struct sync){ MAX(syncs[handle].point, point), true };
   pthread_cond_broadcast(&signalled);
}

static int
wait_for(const u32 *handles, const u64 *points, u32 count, u32 flags, s64 until, u32 *first)
{
   const struct timespec time = { until / 1000000000, until % 1000000000 };
   do {
      u32 done = 0;
      for (u32 i = count; i--;) {
         if (syncs[handles[i]].has_fence && (!points || syncs[handles[i]].point >= points[i]))
            done++, *first = i;
      }
      if (done == count || (done && !(flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL)))
         return 0;
   } while (!pthread_cond_clockwait(&signalled, &lock, CLOCK_MONOTONIC, &time));
   return -ETIME;
}

#define EACH_CHUNK(cs, id, type, item)                                                             \
   for (u32 c_ = 0; c_ < (cs)->in.num_chunks; c_++)                                                \
      for (const struct drm_amdgpu_cs_chunk *k_ = ((void **)(cs)->in.chunks)[c_];                  \
           k_ && k_->chunk_id == AMDGPU_CHUNK_ID_##id; k_ = NULL)                                  \
         for (const struct type *item = (void *)k_->chunk_data;                                    \
              (u64)(item + 1) <= k_->chunk_data + 4 * k_->length_dw; item++)

static int
submit(union drm_amdgpu_cs *cs)
{
   u32 unused;
   EACH_CHUNK(cs, SYNCOBJ_TIMELINE_WAIT, drm_amdgpu_cs_chunk_syncobj, sync)
   wait_for(&sync->handle, &(u64){ sync->point }, 1, 0, INT64_MAX, &unused);
   if (lost)
      return -ECANCELED;

   gpu.epoch++;
   gpu.deadline = gpu.clock + option("AMDGPU_EMU_LIMIT", 4000000000);
   EACH_CHUNK(cs, BO_HANDLES, drm_amdgpu_bo_list_in, list)
   {
      for (u32 i = 0; i < list->bo_number; i++)
         buffers[((struct drm_amdgpu_bo_list_entry *)list->bo_info_ptr)[i].bo_handle].listed =
            gpu.epoch;
   }
   EACH_CHUNK(cs, IB, drm_amdgpu_cs_chunk_ib, ib)
   {
      struct queue *q = &queues[ib->ip_type];
      if (ib->ip_type > AMDGPU_HW_IP_COMPUTE || q->todo_count == COUNT(q->todo))
         unsupported("a submission to engine %u", ib->ip_type);
      q->todo[q->todo_count++] = (struct ib){ ib->va_start, ib->ib_bytes / 4 };
   }

   if (setjmp(on_fault))
      lost = true;
   else
      run_queues();

   EACH_CHUNK(cs, SYNCOBJ_OUT, drm_amdgpu_cs_chunk_sem, sync)
   signal_sync(sync->handle, 0);
   EACH_CHUNK(cs, SYNCOBJ_TIMELINE_SIGNAL, drm_amdgpu_cs_chunk_syncobj, sync)
   signal_sync(sync->handle, sync->point);
   cs->out.handle = gpu.epoch;
   return 0;
}

static int
serve(unsigned number, void *arg)
{
   const struct drm_syncobj_array *array = arg;
   const struct drm_syncobj_timeline_array *timelines = arg;

   switch (number) {
   case DRM_COMMAND_BASE + DRM_AMDGPU_GEM_CREATE:
      return create_buffer(arg);
   case DRM_COMMAND_BASE + DRM_AMDGPU_GEM_USERPTR: {
      struct drm_amdgpu_gem_userptr *user = arg;
      user->handle = add_buffer((struct buffer){ (u8 *)user->addr, user->size });
      return 0;
   }
   case DRM_COMMAND_BASE + DRM_AMDGPU_GEM_MMAP: {
      union drm_amdgpu_gem_mmap *map = arg;
      map->out.addr_ptr = OUR_OFFSET | (buffers[map->in.handle].host - arena);
      return 0;
   }
   case _IOC_NR(DRM_IOCTL_GEM_CLOSE): {
      struct buffer *buffer = &buffers[((struct drm_gem_close *)arg)->handle];
      return_handle(&buffer_handles, buffer - buffers);
      if (buffer->is_ours)
         madvise(buffer->host, buffer->size, MADV_REMOVE);
      *buffer = (struct buffer){ 0 };
      return 0;
   }
   case _IOC_NR(DRM_IOCTL_PRIME_HANDLE_TO_FD): /* enough for a headless swapchain */
      ((struct drm_prime_handle *)arg)->fd = memfd_create("dma-buf", MFD_CLOEXEC);
      return 0;
   case DRM_COMMAND_BASE + DRM_AMDGPU_GEM_VA:
      return map_range(arg);
   case DRM_COMMAND_BASE + DRM_AMDGPU_CS:
      return submit(arg);
   case DRM_COMMAND_BASE + DRM_AMDGPU_WAIT_CS:
      ((union drm_amdgpu_wait_cs *)arg)->out.status = 0;
      return 0;

   case _IOC_NR(DRM_IOCTL_SYNCOBJ_CREATE): {
      struct drm_syncobj_create *create = arg;
      create->handle = take_handle(&sync_handles);
      syncs[create->handle] = (struct sync){ 0, create->flags & DRM_SYNCOBJ_CREATE_SIGNALED };
      return 0;
   }
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_DESTROY):
      return_handle(&sync_handles, ((struct drm_syncobj_destroy *)arg)->handle);
      return 0;
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_RESET):
      for (u32 i = 0; i < array->count_handles; i++)
         syncs[((u32 *)array->handles)[i]] = (struct sync){ 0 };
      return 0;
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_SIGNAL):
      for (u32 i = 0; i < array->count_handles; i++)
         signal_sync(((u32 *)array->handles)[i], 0);
      return 0;
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_TIMELINE_SIGNAL):
      for (u32 i = 0; i < timelines->count_handles; i++)
         signal_sync(((u32 *)timelines->handles)[i], ((u64 *)timelines->points)[i]);
      return 0;
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_QUERY):
      for (u32 i = 0; i < timelines->count_handles; i++)
         ((u64 *)timelines->points)[i] = syncs[((u32 *)timelines->handles)[i]].point;
      return 0;
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_TRANSFER): {
      const struct drm_syncobj_transfer *transfer = arg;
      signal_sync(transfer->dst_handle, transfer->dst_point);
      return 0;
   }
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE): {
      const struct drm_syncobj_handle *import = arg;
      if (import->flags & DRM_SYNCOBJ_FD_TO_HANDLE_FLAGS_IMPORT_SYNC_FILE)
         signal_sync(import->handle, 0);
      return PASS_ON;
   }
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_WAIT): {
      struct drm_syncobj_wait *wait = arg;
      return wait_for((u32 *)wait->handles, NULL, wait->count_handles, wait->flags,
                      wait->timeout_nsec, &wait->first_signaled);
   }
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_TIMELINE_WAIT): {
      struct drm_syncobj_timeline_wait *wait = arg;
      return wait_for((u32 *)wait->handles, (u64 *)wait->points, wait->count_handles, wait->flags,
                      wait->timeout_nsec, &wait->first_signaled);
   }
   case DRM_COMMAND_BASE + DRM_AMDGPU_INFO: {
      const struct drm_amdgpu_info *info = arg;
      if (info->query != AMDGPU_INFO_TIMESTAMP)
         return PASS_ON;
      *(u64 *)info->return_pointer = gpu.clock;
      return 0;
   }
   default:
      return PASS_ON;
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
      pthread_mutex_lock(&lock);
      if (!arena)
         start();
      const int result = serve(_IOC_NR(request), arg);
      pthread_mutex_unlock(&lock);
      if (result < 0)
         errno = -result;
      if (result != PASS_ON)
         return result < 0 ? -1 : 0;
   }

   int (*next)(int, unsigned long, ...) = dlsym(RTLD_NEXT, "ioctl");
   const int result = next(fd, request, arg);
   const struct drm_amdgpu_info *info = arg;
   if (is_drm && _IOC_NR(request) == DRM_COMMAND_BASE + DRM_AMDGPU_INFO &&
       info->query == AMDGPU_INFO_DEV_INFO)
      gpu.render_backends =
         ((struct drm_amdgpu_info_device *)info->return_pointer)->enabled_rb_pipes_mask;
   return result;
}

PUBLIC void *
mmap64(void *address, size_t size, int protection, int flags, int fd, off64_t offset)
{
   if (fd >= 0 && offset / OUR_OFFSET == 1)
      fd = arena_fd, offset -= OUR_OFFSET;
   return real_mmap(address, size, protection, flags, fd, offset);
}

PUBLIC void *
mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
   return mmap64(address, size, protection, flags, fd, offset);
}

__attribute__((destructor)) static void
finish(void)
{
   char line[64];
   snprintf(line, sizeof(line), "%lu", gpu.clock);
   census("instructions", line);
}

static void
add_words(const char *variable, const char *words)
{
   const char *old = getenv(variable) ?: "";
   char *value;
   if (!strstr(old, words) && asprintf(&value, "%s%s%s", old, *old ? "," : "", words) > 0) {
      setenv(variable, value, true);
      free(value);
   }
}

__attribute__((constructor)) static void
configure_radv(void)
{
   const char *chip = getenv("AMDGPU_GPU_ID") ?: "";
   add_words("RADV_DEBUG", "nodcc,nohiz,nofastclears,nofmask");
   if (is(chip, "navi31") || is(chip, "gfx1201"))
      add_words("RADV_EXPERIMENTAL", "emulate_rt");
}
