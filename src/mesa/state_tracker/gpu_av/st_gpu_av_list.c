/* SPDX-License-Identifier: MIT */

/* The list of the process's contexts, and the lock that guards it and their batches. */

#include "gpu_av/base/gpu_av_lock.h"
#include "st_gpu_av_private.h"

static mtx_t lock;
static once_flag lock_once = ONCE_FLAG_INIT;
struct list_head st_gpu_av_contexts = { &st_gpu_av_contexts, &st_gpu_av_contexts };

static void
init_lock(void)
{
   mtx_init(&lock, mtx_timed | mtx_recursive);
}

void
st_gpu_av_lock(void)
{
   call_once(&lock_once, init_lock);
   mtx_lock(&lock);
}

void
st_gpu_av_unlock(void)
{
   mtx_unlock(&lock);
}

bool
st_gpu_av_lock_within(uint64_t timeout_ns)
{
   call_once(&lock_once, init_lock);
   return gpu_av_lock_within(&lock, timeout_ns);
}

void
st_gpu_av_finish_frames(struct st_gpu_av_group *group)
{
   uint32_t finished = group->frame;

   /* Another context's open batch may stay so for ever, and holds back no frame. */
   list_for_each_entry(struct st_gpu_av_context, av, &st_gpu_av_contexts, link) {
      if (av->group == group && !list_is_empty(&av->sealed))
         finished = MIN2(finished,
                         list_first_entry(&av->sealed, struct st_gpu_av_batch, link)->first_frame);
   }
   gpu_av_frames_finished(group->session, finished);
}
