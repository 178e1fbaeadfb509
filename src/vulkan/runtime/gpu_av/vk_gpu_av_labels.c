/* SPDX-License-Identifier: MIT */

/* Debug labels.  One may begin in one command buffer and end in a later one, so
 * a command's labels are known in full only when it is submitted.
 */

#include "vk_gpu_av_labels.h"

#include "vk_gpu_av_recording.h"
#include "vk_queue.h"

/* A program that never ends a label would make each command slower than the last. */
#define MAX_LABELS 64

static void
note_limit(struct vk_gpu_av_device *av)
{
   gpu_av_report_notice(av->session, "more than %u debug labels are open: only the innermost show",
                        MAX_LABELS);
}

static void
push(struct vk_gpu_av_recording *recording, struct vk_gpu_av_label label)
{
   struct vk_gpu_av_label *copy = linear_alloc(recording->linear, struct vk_gpu_av_label);
   if (copy) {
      *copy = label;
      recording->label = copy;
   }
}

void
vk_gpu_av_begin_label(struct vk_gpu_av_recording *recording, const char *name)
{
   const struct vk_gpu_av_label *parent = recording->label;
   const char *copy = linear_strdup(recording->linear, name);
   if (parent->depth == MAX_LABELS)
      note_limit(recording->object.device);

   push(recording,
        (struct vk_gpu_av_label){ parent, copy ? copy : "", parent->depth + 1, parent->ended });
}

void
vk_gpu_av_end_label(struct vk_gpu_av_recording *recording)
{
   if (recording->label->depth)
      recording->label = recording->label->parent;
   else
      push(recording, (struct vk_gpu_av_label){ .ended = recording->label->ended + 1 });
}

struct vk_gpu_av_labels
vk_gpu_av_resolve_labels(void *mem_ctx, struct vk_gpu_av_labels inherited,
                         const struct vk_gpu_av_label *label)
{
   const uint32_t kept =
      inherited.count - MIN2(label->ended, inherited.count - inherited.queue_count);
   const uint32_t total = kept + label->depth, count = MIN2(total, MAX_LABELS);
   const uint32_t hidden = total - count;
   const char **names = count ? ralloc_array(mem_ctx, const char *, count) : NULL;
   if (!names)
      return (struct vk_gpu_av_labels){ 0 };

   for (uint32_t i = total; i-- > hidden;) {
      const char *name = ralloc_strdup(names, i < kept ? inherited.names[i] : label->name);
      names[i - hidden] = name ? name : "";
      if (i >= kept)
         label = label->parent;
   }
   return (struct vk_gpu_av_labels){ names, count,
                                     inherited.queue_count - MIN2(inherited.queue_count, hidden) };
}

struct vk_gpu_av_labels
vk_gpu_av_inherit_labels(void *mem_ctx, const struct vk_queue *queue,
                         struct vk_gpu_av_labels left_open)
{
   /* The runtime keeps the last inserted label on top of the open ones. */
   const uint32_t stacked = util_dynarray_num_elements(&queue->labels, VkDebugUtilsLabelEXT);
   const uint32_t own = stacked - (stacked && !queue->region_begin);
   const uint32_t total = own + left_open.count, count = MIN2(total, MAX_LABELS);
   const uint32_t hidden = total - count;
   if (hidden)
      note_limit(queue->base.device->gpu_av);

   const char **names = count ? ralloc_array(mem_ctx, const char *, count) : NULL;
   if (!names)
      return (struct vk_gpu_av_labels){ 0 };

   for (uint32_t i = hidden; i < total; i++) {
      const char *name = ralloc_strdup(
         names, i < own ? util_dynarray_element(&queue->labels, VkDebugUtilsLabelEXT, i)->pLabelName
                        : left_open.names[i - own]);
      names[i - hidden] = name ? name : "";
   }
   return (struct vk_gpu_av_labels){ names, count, own - hidden };
}

void
vk_gpu_av_carry_labels(struct vk_gpu_av_labels *left_open,
                       const struct vk_gpu_av_recording *recording)
{
   const struct vk_gpu_av_label *last = recording->label;
   if (!last->depth && !last->ended)
      return;
   if (left_open->count + last->depth > MAX_LABELS + last->ended)
      note_limit(recording->object.device);

   const struct vk_gpu_av_labels old = *left_open;
   *left_open = vk_gpu_av_resolve_labels(NULL, old, last);
   ralloc_free((void *)old.names);
}
