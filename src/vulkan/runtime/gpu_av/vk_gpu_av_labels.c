/* SPDX-License-Identifier: MIT */

/* Debug labels.  One may begin in one command buffer and end in a later one, so
 * a command's labels are known in full only when it is submitted.
 */

#include "vk_gpu_av_recording.h"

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
