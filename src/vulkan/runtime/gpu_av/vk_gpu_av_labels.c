/* SPDX-License-Identifier: MIT */

/* Debug labels.  One may begin in one command buffer and end in a later one, so
 * a command's labels are known in full only when it is submitted.
 */

#include "vk_gpu_av_labels.h"

#include "vk_gpu_av_recording.h"
#include "vk_queue.h"

/* A program that never ends a label would make each submission slower than the last. */
#define MAX_OPEN_LABELS 64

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
   const uint32_t count = kept + label->depth;
   const char **names = count ? ralloc_array(mem_ctx, const char *, count) : NULL;
   if (!names)
      return (struct vk_gpu_av_labels){ 0 };

   for (uint32_t i = count; i--;) {
      names[i] = ralloc_strdup(names, i < kept ? inherited.names[i] : label->name);
      if (!names[i])
         names[i] = "";
      if (i >= kept)
         label = label->parent;
   }
   return (struct vk_gpu_av_labels){ names, count, inherited.queue_count };
}

struct vk_gpu_av_labels
vk_gpu_av_inherit_labels(void *mem_ctx, const struct vk_queue *queue,
                         struct vk_gpu_av_labels left_open)
{
   /* The runtime keeps the last inserted label on top of the open ones. */
   const uint32_t stacked = util_dynarray_num_elements(&queue->labels, VkDebugUtilsLabelEXT);
   const uint32_t own = stacked - (stacked && !queue->region_begin);
   const uint32_t count = own + left_open.count;

   const char **names = count ? ralloc_array(mem_ctx, const char *, count) : NULL;
   if (!names)
      return (struct vk_gpu_av_labels){ 0 };

   for (uint32_t i = 0; i < count; i++) {
      const char *name =
         i < own ? util_dynarray_element(&queue->labels, VkDebugUtilsLabelEXT, i)->pLabelName
                 : left_open.names[i - own];
      names[i] = ralloc_strdup(names, name);
      if (!names[i])
         names[i] = "";
   }
   return (struct vk_gpu_av_labels){ names, count, own };
}

void
vk_gpu_av_carry_labels(struct vk_gpu_av_labels *left_open, const struct vk_gpu_av_label *last)
{
   if (!last->depth && !last->ended)
      return;

   const struct vk_gpu_av_labels old = *left_open;
   *left_open = vk_gpu_av_resolve_labels(NULL, old, last);
   ralloc_free((void *)old.names);

   if (left_open->count > MAX_OPEN_LABELS) {
      memmove((void *)left_open->names,
              (void *)(left_open->names + left_open->count - MAX_OPEN_LABELS),
              MAX_OPEN_LABELS * sizeof(char *));
      left_open->count = MAX_OPEN_LABELS;
   }
}
