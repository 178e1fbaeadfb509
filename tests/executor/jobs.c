/* SPDX-License-Identifier: MIT */

/* A submission runs inside its ioctl as far as it can, which keeps tests repeatable.  A thread
 * carries on with those that have to wait, for the host or for each other.
 */

#include "jobs.h"

#include <errno.h>
#include <fenv.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

#include "util/list.h"
#include "handles.h"
#include "queue.h"
#include "syncobj.h"

#define NS_PER_S 1000000000
#define POLL_NS  1000000
/* A card runs so many instructions in milliseconds, so no other thread is to see them take long. */
#define INSTANT 10000000

struct context {
   /* Its handle and its jobs. */
   unsigned references;
   bool lost;
};

struct job {
   struct list_head link;
   uint64_t number;
   struct context *context;
   struct fence *dependencies;
   uint32_t *buffers;
   unsigned dependency_count, buffer_count;
   /* What it has for each ring.  A gang uses two. */
   struct ib *ibs[RINGS];
   unsigned ib_counts[RINGS], rings;
   /* Gets its number at its end, for a driver that polls without an ioctl. */
   struct drm_amdgpu_cs_chunk_fence user_fence;
   bool started;
   int64_t last_progress_ns;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t news = PTHREAD_COND_INITIALIZER;
static atomic_uint lock_waiters;

static struct handles contexts;
/* Those that have not ended, in order. */
static struct list_head jobs = { &jobs, &jobs };
static uint64_t last_job, running_since;
static unsigned busy_rings;
static bool running, has_thread;
/* The work of the jobs that have ended. */
static struct horizon retired;

void
jobs_lock(void)
{
   lock_waiters++;
   pthread_mutex_lock(&lock);
   lock_waiters--;
}

void
jobs_unlock(void)
{
   pthread_mutex_unlock(&lock);
}

static void
nap(void)
{
   jobs_unlock();
   nanosleep(&(struct timespec){ .tv_nsec = POLL_NS }, NULL);
   jobs_lock();
}

void
jobs_yield(void)
{
   if (lock_waiters && (gpu.async || gpu.clock - running_since > INSTANT))
      nap();
}

void
jobs_announce(void)
{
   pthread_cond_broadcast(&news);
}

static int64_t
now_ns(void)
{
   struct timespec time;
   clock_gettime(CLOCK_MONOTONIC, &time);
   return time.tv_sec * (int64_t)NS_PER_S + time.tv_nsec;
}

bool
jobs_await_news(int64_t until_ns)
{
   const int64_t now = now_ns();
   if (now >= until_ns)
      return false;

   /* Not on the condition while a job runs, which would then not know that the lock is wanted. */
   const struct timespec time = { until_ns / NS_PER_S, until_ns % NS_PER_S };
   if (list_is_empty(&jobs))
      pthread_cond_clockwait(&news, &lock, CLOCK_MONOTONIC, &time);
   else
      nap();
   return true;
}

bool
fence_is_signalled(struct fence fence)
{
   list_for_each_entry(struct job, job, &jobs, link) {
      if (job->number >= fence.job || fence.and_earlier)
         return job->number > fence.job;
   }
   return true;
}

struct fence
fence_merge(struct fence a, struct fence b)
{
   if (fence_is_signalled(a))
      return b;
   return fence_is_signalled(b) ? a : (struct fence){ MAX2(a.job, b.job), true };
}

struct fence
fence_of_everything(void)
{
   return (struct fence){ last_job, true };
}

static void
release_context(struct context *context)
{
   if (!--context->references)
      free(context);
}

int
jobs_serve_context(union drm_amdgpu_ctx *arg)
{
   const struct drm_amdgpu_ctx_in in = arg->in;
   struct context *context = handles_get(&contexts, in.ctx_id);
   memset(&arg->out, 0, sizeof(arg->out));

   if (in.op == AMDGPU_CTX_OP_ALLOC_CTX) {
      context = allocate(sizeof(*context));
      context->references = 1;
      arg->out.alloc.ctx_id = handles_add(&contexts, context);
   } else if (!context) {
      return -EINVAL;
   } else if (in.op == AMDGPU_CTX_OP_FREE_CTX) {
      release_context(handles_remove(&contexts, in.ctx_id));
   } else if (in.op == AMDGPU_CTX_OP_QUERY_STATE2 && context->lost) {
      arg->out.state.flags = AMDGPU_CTX_QUERY2_FLAGS_RESET | AMDGPU_CTX_QUERY2_FLAGS_GUILTY;
   }
   return 0;
}

static void
free_job(struct job *job)
{
   for (unsigned ring = 0; ring < RINGS; ring++)
      free(job->ibs[ring]);
   free(job->dependencies);
   free(job->buffers);
   release_context(job->context);
   free(job);
}

static void
write_count(void)
{
   FILE *file = fopen(gpu.count_file, "w");
   if (!file || fprintf(file, "%" PRIu64 "\n", gpu.clock) < 0 || fclose(file))
      note("error", "cannot write the file that AMDGPU_EMU_COUNT names: %s", strerror(errno));
}

/* The kernel follows a job with an event that waits for the ring, writes L2 back and signals. */
static void
end_job(struct job *job)
{
   if (job->started) {
      u_foreach_bit(ring, job->rings)
         order_wait(&retired, ring, ALL_UNITS);
      cache_act(WRITE_BACK_L2, &retired);
      busy_rings &= ~job->rings;
   }
   vm_write_user_fence(job->user_fence, job->number);
   if (!busy_rings)
      order_retire_all();
   if (gpu.count_file)
      write_count();

   list_del(&job->link);
   free_job(job);
   jobs_announce();
}

static bool
may_start(const struct job *job)
{
   list_for_each_entry(struct job, earlier, &jobs, link) {
      if (earlier == job)
         break;
      if (earlier->context == job->context && earlier->rings & job->rings)
         return false;
   }
   for (unsigned i = 0; i < job->dependency_count; i++) {
      if (!fence_is_signalled(job->dependencies[i]))
         return false;
   }
   return !(busy_rings & job->rings);
}

static void
start_job(struct job *job)
{
   job->started = true;
   busy_rings |= job->rings;
   gpu.epoch++;
   /* si_begin_new_gfx_cs() relies on this. */
   if (gpu.gfx >= GFX10)
      cache_act(INVALIDATE_SCALAR | INVALIDATE_VECTOR, NULL);
   u_foreach_bit(ring, job->rings) {
      const unsigned others = job->rings & ~BITFIELD_BIT(ring);
      queue_start(&queues[ring], ring, job->ibs[ring], job->ib_counts[ring], &retired);
      queues[ring].partner = others ? &queues[ffs(others) - 1] : NULL;
   }
}

static void
reset(struct job *job, const char *why)
{
   note("reset", "%s, so the device is lost", why);
   job->context->lost = true;
   cache_lose();
   end_job(job);
}

/* Returns whether the job got any further. */
static bool
advance_job(struct job *job)
{
   if (!job->started && !may_start(job))
      return false;
   if (!job->started && job->context->lost) {
      end_job(job);
      return true;
   }

   bool moved = !job->started, halted = false, idle = true;
   if (!job->started)
      start_job(job);
   vm_set_resident(job->buffers, job->buffer_count);

   /* Task shaders go first, so that they run too early if nothing holds them back. */
   for (unsigned ring = RINGS; ring--;) {
      if (job->rings & BITFIELD_BIT(ring)) {
         moved |= queue_advance(&queues[ring]);
         halted |= queues[ring].halted_units != 0;
         idle &= queue_is_idle(&queues[ring]);
      }
   }

   if (moved)
      job->last_progress_ns = now_ns();

   if (idle && !halted)
      end_job(job);
   else if (halted && !moved)
      reset(job, "a submission cannot finish");
   else if ((uint64_t)(now_ns() - job->last_progress_ns) / 1000000 > gpu.timeout_ms)
      reset(job, "a queue has waited too long");
   else
      return moved;
   return true;
}

static void
run_jobs(void)
{
   /* Another thread is in here, and has yielded. */
   if (running)
      return;

   fenv_t applications;
   fegetenv(&applications);
   fesetenv(FE_DFL_ENV);
   running = true;
   running_since = gpu.clock;

   for (struct list_head *link = jobs.next; link != &jobs;)
      link = advance_job(list_entry(link, struct job, link)) ? jobs.next : link->next;

   running = false;
   fesetenv(&applications);
}

static void *
carry_on(void *unused)
{
   jobs_lock();
   while (!list_is_empty(&jobs)) {
      nap();
      run_jobs();
   }
   has_thread = false;
   jobs_unlock();
   return NULL;
}

static void
start_thread(void)
{
   /* The application's signals are for its own threads. */
   sigset_t all, before;
   sigfillset(&all);
   pthread_sigmask(SIG_SETMASK, &all, &before);

   pthread_t thread;
   if (pthread_create(&thread, NULL, carry_on, NULL) != 0)
      unsupported("a host that can start no thread");
   pthread_detach(thread);
   pthread_sigmask(SIG_SETMASK, &before, NULL);
   has_thread = true;
}

#define APPEND(array, count, item)                                                                 \
   do {                                                                                            \
      (array) = reallocate(array, ((count) + 1) * sizeof(*(array)));                               \
      (array)[(count)++] = (item);                                                                 \
   } while (0)

static void
add_ib(struct job *job, const struct drm_amdgpu_cs_chunk_ib *ib)
{
   const unsigned ring = ib->ip_type == AMDGPU_HW_IP_GFX ? 0 : 1 + ib->ring % (RINGS - 1);
   if (ib->ip_type != AMDGPU_HW_IP_GFX && ib->ip_type != AMDGPU_HW_IP_COMPUTE)
      unsupported("a submission to engine %u", ib->ip_type);

   APPEND(job->ibs[ring], job->ib_counts[ring], ((struct ib){ ib->va_start, ib->ib_bytes / 4 }));
   job->rings |= BITFIELD_BIT(ring);
}

static void
add_buffers(struct job *job, const struct drm_amdgpu_bo_list_in *list)
{
   const struct drm_amdgpu_bo_list_entry *entries = (void *)list->bo_info_ptr;
   job->buffers =
      reallocate(job->buffers, (job->buffer_count + list->bo_number) * sizeof(uint32_t));
   for (uint32_t i = 0; i < list->bo_number; i++)
      job->buffers[job->buffer_count++] = entries[i].bo_handle;
}

/* Returns false after the chunk's last sync object. */
static bool
get_syncobj(const struct drm_amdgpu_cs_chunk *chunk, unsigned i, uint32_t *handle, uint64_t *point)
{
   const struct drm_amdgpu_cs_chunk_syncobj *timelines = (void *)chunk->chunk_data;
   const struct drm_amdgpu_cs_chunk_sem *binaries = (void *)chunk->chunk_data;
   const bool is_timeline = chunk->chunk_id == AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_WAIT ||
                            chunk->chunk_id == AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_SIGNAL;
   if (i >= chunk->length_dw * 4 / (is_timeline ? sizeof(*timelines) : sizeof(*binaries)))
      return false;

   *handle = is_timeline ? timelines[i].handle : binaries[i].handle;
   *point = is_timeline ? timelines[i].point : 0;
   return true;
}

static bool
signals(const struct drm_amdgpu_cs_chunk *chunk)
{
   return chunk->chunk_id == AMDGPU_CHUNK_ID_SYNCOBJ_OUT ||
          chunk->chunk_id == AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_SIGNAL;
}

static bool
read_chunk(struct job *job, const struct drm_amdgpu_cs_chunk *chunk)
{
   uint32_t handle;
   uint64_t point;

   switch (chunk->chunk_id) {
   case AMDGPU_CHUNK_ID_IB:
      add_ib(job, (void *)chunk->chunk_data);
      return true;
   case AMDGPU_CHUNK_ID_BO_HANDLES:
      add_buffers(job, (void *)chunk->chunk_data);
      return true;
   case AMDGPU_CHUNK_ID_FENCE:
      job->user_fence = *(const struct drm_amdgpu_cs_chunk_fence *)chunk->chunk_data;
      return true;
   case AMDGPU_CHUNK_ID_SYNCOBJ_IN:
   case AMDGPU_CHUNK_ID_SYNCOBJ_OUT:
   case AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_WAIT:
   case AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_SIGNAL:
      for (unsigned i = 0; get_syncobj(chunk, i, &handle, &point); i++) {
         struct fence fence = { 0 };
         while (!signals(chunk) && syncobj_exists(handle) &&
                !syncobj_find_fence(handle, point, &fence))
            jobs_await_news(INT64_MAX);
         if (!syncobj_exists(handle))
            return false;
         APPEND(job->dependencies, job->dependency_count, fence);
      }
      return true;
   default:
      unsupported("a submission with a chunk of kind %u", chunk->chunk_id);
   }
}

int
jobs_submit(union drm_amdgpu_cs *arg)
{
   const struct drm_amdgpu_cs_chunk *const *chunks = (void *)arg->in.chunks;
   struct context *context = handles_get(&contexts, arg->in.ctx_id);
   if (!context || context->lost)
      return context ? -ECANCELED : -EINVAL;

   struct job *job = allocate(sizeof(*job));
   job->context = context;
   context->references++;
   for (uint32_t c = 0; c < arg->in.num_chunks; c++) {
      if (!read_chunk(job, chunks[c])) {
         free_job(job);
         return -ENOENT;
      }
   }

   const struct fence fence = { job->number = ++last_job };
   list_addtail(&job->link, &jobs);

   uint32_t handle;
   uint64_t point;
   for (uint32_t c = 0; c < arg->in.num_chunks; c++) {
      for (unsigned i = 0; signals(chunks[c]) && get_syncobj(chunks[c], i, &handle, &point); i++) {
         if (syncobj_exists(handle))
            syncobj_add_fence(handle, point, fence);
      }
   }
   arg->out.handle = fence.job;

   if (!gpu.async)
      run_jobs();
   if (!list_is_empty(&jobs) && !has_thread)
      start_thread();
   return 0;
}

int
jobs_wait(union drm_amdgpu_wait_cs *arg)
{
   const struct fence fence = { arg->in.handle };
   const int64_t until = MIN2(arg->in.timeout, INT64_MAX);
   while (!fence_is_signalled(fence) && jobs_await_news(until))
      continue;

   arg->out.status = !fence_is_signalled(fence);
   return 0;
}
