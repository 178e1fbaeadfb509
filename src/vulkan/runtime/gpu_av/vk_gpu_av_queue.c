/* SPDX-License-Identifier: MIT */

/* Finds out when submissions finish, and has them reported before any call that could
 * tell the application so returns.  A tick only reads: it frees nothing, since that
 * would call the application's allocator on a thread of ours.
 *
 * Each batch that reaches the driver signals a sync object of ours.  Ours comes
 * first, and drivers signal in order or all at once, so it is never later than
 * the application's fence or semaphores.
 */

#include "vk_gpu_av_queue.h"

#include "gpu_av/base/gpu_av_lock.h"
#include "util/os_time.h"
#include "vk_command_buffer.h"
#include "vk_gpu_av_commands.h"
#include "vk_gpu_av_frames.h"
#include "vk_gpu_av_progress.h"
#include "vk_gpu_av_report.h"
#include "vk_gpu_av_result_buffers.h"
#include "vk_gpu_av_structures.h"
#include "vk_physical_device.h"
#include "vk_queue.h"
#include "vk_sync.h"
#include "vk_util.h"

/* How long the end of the process waits for a lock, and then for the device. */
#define PATIENCE_NS 2000000000ull
#define NAP_US      500

struct queue {
   struct vk_gpu_av_object object;
   struct list_head link;
   VkResult (*driver_submit)(struct vk_queue *queue, struct vk_queue_submit *submit);
   /* Makes the driver get submissions in our order, where threads may submit at once. */
   simple_mtx_t submit_lock;
   /* How many submissions the call that holds it has added. */
   uint32_t added;

   /* Of struct submission, in order.  Those that have started come first. */
   struct list_head submissions;
   struct list_head *last_started;
   /* Of struct vk_sync *, ready for reuse. */
   struct util_dynarray syncs;
   /* What the command buffers submitted so far have left open. */
   struct vk_gpu_av_labels labels;
   struct vk_gpu_av_progress progress;
};

/* One execution of a primary command buffer.  It is a ralloc context. */
struct submission {
   struct list_head link;
   struct vk_gpu_av_recording *recording;
   struct vk_gpu_av_execution execution;
   bool started;
   /* Whether it is known to have finished, and whether its results have been reported since. */
   bool finished, reported;
   /* The last of a batch has one. */
   struct vk_sync *sync;
};

static struct vk_queue *
driver_queue(const struct queue *queue)
{
   return container_of(vk_gpu_av_base(queue->object.handle), struct vk_queue, base);
}

static struct vk_sync *
get_sync(struct vk_gpu_av_device *av, struct queue *queue)
{
   if (queue->syncs.size)
      return util_dynarray_pop(&queue->syncs, struct vk_sync *);

   const enum vk_sync_features needed =
      VK_SYNC_FEATURE_BINARY | VK_SYNC_FEATURE_CPU_WAIT | VK_SYNC_FEATURE_CPU_RESET;
   const struct vk_sync_type *const *type = av->vk->physical->supported_sync_types;
   while (*type && (needed & ~(*type)->features))
      type++;

   struct vk_sync *sync;
   return *type && vk_sync_create(av->vk, *type, 0, 0, &sync) == VK_SUCCESS ? sync : NULL;
}

/* Returns the sync object that the batch must signal, or NULL if it has nothing of ours. */
static struct vk_sync *
start_batch(struct vk_gpu_av_device *av, struct queue *queue, const struct vk_queue_submit *submit)
{
   struct submission *last = NULL;

   for (uint32_t i = 0;
        i < submit->command_buffer_count && queue->last_started->next != &queue->submissions; i++) {
      struct submission *next = list_entry(queue->last_started->next, struct submission, link);
      if (next->recording->command_buffer->handle != (uintptr_t)submit->command_buffers[i])
         continue;

      next->started = true;
      vk_gpu_av_fill_structures(next->recording);
      vk_gpu_av_start_execution(next->recording);
      vk_gpu_av_start_timers(next->recording, &next->execution);
      queue->last_started = &next->link;
      last = next;
   }
   if (last)
      gpu_av_session_note_work(av->session);

   /* Without one, the batch is reported with a later one, or when the queue is idle. */
   return last ? last->sync = get_sync(av, queue) : NULL;
}

static void
remove_submission(struct vk_gpu_av_device *av, struct queue *queue, struct submission *submission)
{
   if (queue->last_started == &submission->link)
      queue->last_started = submission->link.prev;
   list_del(&submission->link);

   if (submission->sync) {
      struct vk_sync **entry = vk_sync_reset(av->vk, submission->sync) == VK_SUCCESS
                                  ? util_dynarray_grow(&queue->syncs, struct vk_sync *, 1)
                                  : NULL;
      if (entry)
         *entry = submission->sync;
      else
         vk_sync_destroy(av->vk, submission->sync);
   }

   if (submission->started)
      vk_gpu_av_end_execution(submission->recording);
   vk_gpu_av_unref(submission->recording);
   ralloc_free(submission);
   p_atomic_dec(&av->pending);
}

/* A frame is finished once it has been presented and none of its submissions is left. */
static void
finish_frames(struct vk_gpu_av_device *av)
{
   uint32_t count = av->frame;

   list_for_each_entry(struct queue, queue, &av->queues, link) {
      if (!list_is_empty(&queue->submissions)) {
         const struct submission *oldest =
            list_first_entry(&queue->submissions, struct submission, link);
         count = MIN2(count, oldest->execution.frame.value);
      }
   }

   if (count > av->frames_finished)
      gpu_av_frames_finished(av->session, av->frames_finished = count);
}

/* idle promises that all that has started has finished. */
static void
find_finished(struct vk_gpu_av_device *av, struct queue *queue, bool idle)
{
   struct list_head *unknown = queue->submissions.next;

   list_for_each_entry(struct submission, submission, &queue->submissions, link) {
      if (!submission->started)
         break;
      if (!submission->finished && !idle && !submission->sync)
         continue;
      if (!submission->finished && !idle &&
          vk_sync_wait(av->vk, submission->sync, 0, VK_SYNC_WAIT_COMPLETE, 0) != VK_SUCCESS)
         break;

      for (; unknown != submission->link.next; unknown = unknown->next)
         list_entry(unknown, struct submission, link)->finished = true;
   }
}

static void
report(struct submission *submission, enum gpu_av_decoding decoding)
{
   if (!submission->reported && decoding == GPU_AV_DECODE_FINISHED)
      vk_gpu_av_take_time(submission->recording, &submission->execution);
   if (!submission->reported && vk_gpu_av_has_results(submission->recording->object.device))
      vk_gpu_av_report(submission->recording, &submission->execution, decoding);
   submission->reported |= decoding == GPU_AV_DECODE_FINISHED;
}

/* idle is as in vk_gpu_av_after_wait(). */
static void
retire(struct vk_gpu_av_device *av, const void *idle)
{
   list_for_each_entry(struct queue, queue, &av->queues, link) {
      /* Another thread may have submitted to such a queue since. */
      const bool shared =
         driver_queue(queue)->flags & VK_DEVICE_QUEUE_CREATE_INTERNALLY_SYNCHRONIZED_BIT_KHR;
      find_finished(av, queue, !shared && (idle == av || idle == queue));

      list_for_each_entry_safe(struct submission, submission, &queue->submissions, link) {
         if (!submission->finished)
            break;

         vk_gpu_av_progress_update(&queue->progress, submission->recording);
         report(submission, GPU_AV_DECODE_FINISHED);
         vk_gpu_av_stop_timers(submission->recording, &submission->execution);
         remove_submission(av, queue, submission);
      }
   }
   finish_frames(av);
}

/* Leaves every submission where it is.  Returns whether any is running. */
static bool
look_in(struct vk_gpu_av_device *av, enum gpu_av_decoding unfinished)
{
   const bool only_explains = unfinished == GPU_AV_DECODE_EXPLAIN;
   bool any = false;

   list_for_each_entry(struct queue, queue, &av->queues, link) {
      if (!only_explains)
         find_finished(av, queue, false);

      list_for_each_entry(struct submission, submission, &queue->submissions, link) {
         if (!submission->started)
            break;

         any |= !submission->finished;
         report(submission,
                submission->finished && !only_explains ? GPU_AV_DECODE_FINISHED : unfinished);
      }
   }
   return any;
}

static void
report_loss(struct vk_gpu_av_device *av)
{
   look_in(av, GPU_AV_DECODE_SO_FAR);

   list_for_each_entry(struct queue, queue, &av->queues, link) {
      list_for_each_entry(struct submission, submission, &queue->submissions, link) {
         if (submission->started)
            vk_gpu_av_progress_update(&queue->progress, submission->recording);
      }
      vk_gpu_av_progress_report(&queue->progress);
   }
}

static void
poll_queues(struct vk_gpu_av_device *av, VkResult result, const void *idle)
{
   if (!p_atomic_read(&av->pending) && result != VK_ERROR_DEVICE_LOST)
      return;

   mtx_lock(&av->queue_lock);
   retire(av, result == VK_SUCCESS ? idle : NULL);
   if (result == VK_ERROR_DEVICE_LOST)
      report_loss(av);
   mtx_unlock(&av->queue_lock);
}

VkResult
vk_gpu_av_after_wait(struct vk_gpu_av_device *av, VkResult result, const void *idle)
{
   poll_queues(av, result, idle);
   vk_gpu_av_deliver(av);
   return result;
}

void
vk_gpu_av_report_so_far(struct vk_gpu_av_device *av)
{
   if (!p_atomic_read(&av->pending))
      return;

   mtx_lock(&av->queue_lock);
   if (vk_gpu_av_has_results(av))
      look_in(av, GPU_AV_DECODE_SO_FAR);
   mtx_unlock(&av->queue_lock);
}

void
vk_gpu_av_explain_faults(struct vk_gpu_av_device *av)
{
   if (likely(!p_atomic_read(&av->pending) || !vk_gpu_av_has_unexplained_faults(av)))
      return;

   mtx_lock(&av->queue_lock);
   vk_gpu_av_read_result_buffers(av);
   look_in(av, GPU_AV_DECODE_EXPLAIN);
   mtx_unlock(&av->queue_lock);
}

bool
vk_gpu_av_drain(void *data, enum gpu_av_drain why)
{
   struct vk_gpu_av_device *av = data;
   const int64_t deadline = os_time_get_absolute_timeout(PATIENCE_NS);

   if (!p_atomic_read(&av->pending))
      return false;
   if (!gpu_av_lock_within(&av->queue_lock, PATIENCE_NS))
      return true;

   while (why == GPU_AV_DRAIN_EXIT) {
      retire(av, NULL);
      if (!p_atomic_read(&av->pending) || os_time_get_nano() >= deadline)
         break;

      mtx_unlock(&av->queue_lock);
      os_time_sleep(NAP_US);
      if (!gpu_av_lock_within(&av->queue_lock, PATIENCE_NS))
         return true;
   }

   const bool unfinished =
      look_in(av, why == GPU_AV_DRAIN_TICK ? GPU_AV_DECODE_OVERDUE : GPU_AV_DECODE_SO_FAR);
   mtx_unlock(&av->queue_lock);

   if (why == GPU_AV_DRAIN_EXIT && p_atomic_read(&av->pending))
      gpu_av_report_notice(
         av->session, "some submissions have not finished: their later faults are not reported");
   return unfinished;
}

/* Executions of one recording share their slots.  If an earlier one has finished, it is
 * retired now, so that its faults are not mixed with the next one's.
 */
static void
make_way(struct vk_gpu_av_device *av, const struct queue *queue, uint32_t count)
{
   for (const struct list_head *link = queue->last_started->next;
        count-- && link != &queue->submissions; link = link->next) {
      if (vk_gpu_av_is_running(list_entry(link, struct submission, link)->recording)) {
         retire(av, NULL);
         return;
      }
   }
}

/* Takes the place of the driver's function, and may run on the queue's own thread. */
static VkResult
submit_batch(struct vk_queue *vk_queue, struct vk_queue_submit *submit)
{
   struct vk_gpu_av_device *av = vk_queue->base.device->gpu_av;
   struct queue *queue = vk_gpu_av_state(av, &vk_queue->base);
   struct vk_queue_submit ours = *submit;
   STACK_ARRAY(struct vk_sync_signal, signals, submit->signal_count + 1);

   mtx_lock(&av->queue_lock);
   make_way(av, queue, submit->command_buffer_count);
   struct vk_sync *sync = start_batch(av, queue, submit);
   mtx_unlock(&av->queue_lock);

   if (sync && signals) {
      signals[0] = (struct vk_sync_signal){ .sync = sync,
                                            .stage_mask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT };
      typed_memcpy(signals + 1, submit->signals, submit->signal_count);
      ours.signals = signals;
      ours.signal_count++;
   }

   const VkResult result = queue->driver_submit(vk_queue, &ours);
   STACK_ARRAY_FINISH(signals);
   return result;
}

static struct queue *
begin_submit(struct vk_gpu_av_device *av, VkQueue handle)
{
   struct queue *queue = vk_gpu_av_get(av, handle);
   vk_gpu_av_after_wait(av, VK_SUCCESS, NULL);
   simple_mtx_lock(&queue->submit_lock);
   queue->added = 0;
   return queue;
}

static void
add_submission(struct vk_gpu_av_device *av, struct queue *queue, VkCommandBuffer handle)
{
   const struct vk_gpu_av_command_buffer *cmd = vk_gpu_av_recording_into(av, handle);
   if (!cmd)
      return;

   struct vk_gpu_av_recording *recording = cmd->recording;
   const bool matters =
      recording->commands.size || recording->calls.size || recording->fillings.size;
   struct submission *submission = matters ? rzalloc(NULL, struct submission) : NULL;

   if (submission) {
      submission->recording = vk_gpu_av_ref(recording);

      vk_queue_lock(driver_queue(queue));
      submission->execution.labels =
         vk_gpu_av_inherit_labels(submission, driver_queue(queue), queue->labels);
      vk_queue_unlock(driver_queue(queue));

      mtx_lock(&av->queue_lock);
      submission->execution.frame = vk_gpu_av_current_frame(av);
      list_addtail(&submission->link, &queue->submissions);
      queue->added++;
      p_atomic_inc(&av->pending);
      mtx_unlock(&av->queue_lock);
   } else if (matters) {
      vk_gpu_av_out_of_memory(av, VK_OBJECT_TYPE_COMMAND_BUFFER);
   }

   vk_gpu_av_carry_labels(&queue->labels, recording);
}

/* What a failed call did not hand to the driver would hold up all that follows.
 * Earlier calls' work may still be waiting for a semaphore, unless the device is lost.
 */
static VkResult
end_submit(struct vk_gpu_av_device *av, struct queue *queue, VkResult result)
{
   if (result != VK_SUCCESS) {
      poll_queues(av, result, NULL);

      mtx_lock(&av->queue_lock);
      uint32_t count = result == VK_ERROR_DEVICE_LOST ? UINT32_MAX : queue->added;
      while (count-- && queue->last_started != queue->submissions.prev)
         remove_submission(av, queue,
                           list_last_entry(&queue->submissions, struct submission, link));
      mtx_unlock(&av->queue_lock);
   }

   simple_mtx_unlock(&queue->submit_lock);
   vk_gpu_av_deliver(av);
   return result;
}

VKAPI_ATTR VkResult VKAPI_CALL
vk_gpu_av_QueueSubmit(VkQueue handle, uint32_t count, const VkSubmitInfo *submits, VkFence fence)
{
   VK_GPU_AV_FROM(handle);
   struct queue *queue = begin_submit(av, handle);

   for (uint32_t i = 0; i < count; i++) {
      for (uint32_t j = 0; j < submits[i].commandBufferCount; j++)
         add_submission(av, queue, submits[i].pCommandBuffers[j]);
      vk_gpu_av_note_boundary(av, submits[i].pNext);
   }
   return end_submit(av, queue, av->next->QueueSubmit(handle, count, submits, fence));
}

VKAPI_ATTR VkResult VKAPI_CALL
vk_gpu_av_QueueSubmit2(VkQueue handle, uint32_t count, const VkSubmitInfo2 *submits, VkFence fence)
{
   VK_GPU_AV_FROM(handle);
   struct queue *queue = begin_submit(av, handle);

   for (uint32_t i = 0; i < count; i++) {
      for (uint32_t j = 0; j < submits[i].commandBufferInfoCount; j++)
         add_submission(av, queue, submits[i].pCommandBufferInfos[j].commandBuffer);
      vk_gpu_av_note_boundary(av, submits[i].pNext);
   }
   return end_submit(av, queue, av->next->QueueSubmit2(handle, count, submits, fence));
}

void
vk_gpu_av_end_frame(struct vk_gpu_av_device *av)
{
   mtx_lock(&av->queue_lock);
   gpu_av_end_frame(av->session, av->frame++);
   finish_frames(av);
   mtx_unlock(&av->queue_lock);
}

VKAPI_ATTR VkResult VKAPI_CALL
vk_gpu_av_QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info)
{
   VK_GPU_AV_FROM(queue);
   vk_gpu_av_note_present(av, info->pNext);
   return vk_gpu_av_after_wait(av, av->next->QueuePresentKHR(queue, info), NULL);
}

bool
vk_gpu_av_queues_init(struct vk_gpu_av_device *av)
{
   vk_foreach_queue(vk_queue, av->vk) {
      struct queue *queue = vk_gpu_av_object_create(av, sizeof(*queue), VK_OBJECT_TYPE_QUEUE, NULL);
      if (!queue)
         return false;

      simple_mtx_init(&queue->submit_lock, mtx_plain);
      list_inithead(&queue->submissions);
      queue->last_started = &queue->submissions;
      list_addtail(&queue->link, &av->queues);
      vk_gpu_av_attach(queue, &vk_queue->base);

      queue->driver_submit = vk_queue->driver_submit;
      vk_queue->driver_submit = submit_batch;
   }
   return true;
}

void
vk_gpu_av_queues_finish(struct vk_gpu_av_device *av)
{
   list_for_each_entry_safe(struct queue, queue, &av->queues, link) {
      struct vk_queue *vk_queue = driver_queue(queue);
      vk_queue->driver_submit = queue->driver_submit;

      list_for_each_entry_safe(struct submission, submission, &queue->submissions, link)
         remove_submission(av, queue, submission);
      util_dynarray_foreach(&queue->syncs, struct vk_sync *, sync)
         vk_sync_destroy(av->vk, *sync);

      vk_gpu_av_progress_finish(&queue->progress);
      simple_mtx_destroy(&queue->submit_lock);
      util_dynarray_fini(&queue->syncs);
      ralloc_free((void *)queue->labels.names);
      vk_gpu_av_release(av, &vk_queue->base);
   }
}
