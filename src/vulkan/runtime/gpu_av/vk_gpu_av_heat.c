/* SPDX-License-Identifier: MIT */

/* A command buffer is recorded without knowing its frame, and a secondary one without knowing its
 * pass.  So pictures are made when it is submitted, and its timers point to them while it runs.
 *
 * A timer has one pointer.  If two passes run with it at once, neither's picture is right, and
 * neither is written.
 */

#include "vk_gpu_av_heat.h"

#include "vk_gpu_av_report.h"

struct vk_gpu_av_picture {
   struct gpu_av_heat *heat;
   /** The execution that has the end of its pass, or NULL once that has finished. */
   const struct vk_gpu_av_execution *execution;
   /** Whether it has another pass's fragments, or lacks some of its own. */
   bool mixed;
};

struct attachment {
   struct gpu_av_timer *timer;
   const struct vk_gpu_av_execution *execution;
};

void
vk_gpu_av_heat_init(struct vk_gpu_av_device *av)
{
   void *mem_ctx = ralloc_context(av);
   util_dynarray_init(&av->heat.pictures, mem_ctx);
   util_dynarray_init(&av->heat.attached, mem_ctx);
}

bool
vk_gpu_av_heat_start(struct vk_gpu_av_device *av, const struct vk_gpu_av_execution *execution)
{
   av->heat.running++;
   av->heat.execution = execution;
   av->heat.pass = NULL;
   return av->heat.attached.size || gpu_av_frame_has_heat(&av->options, execution->frame.value);
}

void
vk_gpu_av_heat_begin_pass(struct vk_gpu_av_device *av, const struct vk_gpu_av_pass *pass)
{
   struct vk_gpu_av_heat *state = &av->heat;

   if (pass->resumes && state->picture) {
      state->picture->execution = state->execution;
   } else {
      state->picture = NULL;
      state->pass = pass;
   }
}

static struct vk_gpu_av_picture *
create_picture(struct vk_gpu_av_device *av)
{
   struct vk_gpu_av_heat *state = &av->heat;
   struct gpu_av_heat *heat =
      gpu_av_heat_create(av->session, &av->heap.allocator, state->execution->frame.value,
                         state->pass->name, state->pass->area);
   if (!heat)
      return NULL;

   struct vk_gpu_av_picture *picture = ralloc(state->pictures.mem_ctx, struct vk_gpu_av_picture);
   struct vk_gpu_av_picture **entry =
      picture ? util_dynarray_grow(&state->pictures, struct vk_gpu_av_picture *, 1) : NULL;
   if (!entry) {
      vk_gpu_av_out_of_memory(av, VK_OBJECT_TYPE_COMMAND_BUFFER);
      gpu_av_heat_destroy(heat);
      ralloc_free(picture);
      return NULL;
   }

   *picture = (struct vk_gpu_av_picture){ .heat = heat, .execution = state->execution };
   return *entry = picture;
}

void
vk_gpu_av_heat_attach(struct vk_gpu_av_device *av, struct gpu_av_timer *timer, bool in_use)
{
   struct vk_gpu_av_heat *state = &av->heat;

   /* A pass without a fragment shader gets no picture. */
   if (state->pass)
      state->picture = create_picture(av);
   state->pass = NULL;

   struct vk_gpu_av_picture *picture = state->picture;
   if (timer->heat == (picture ? picture->heat : NULL))
      return;

   if (timer->heat) {
      util_dynarray_foreach(&state->pictures, struct vk_gpu_av_picture *, other)
         (*other)->mixed |= (*other)->heat == timer->heat;
   }
   if (!picture)
      return;

   struct attachment *attachment =
      timer->heat || in_use ? NULL : util_dynarray_grow(&state->attached, struct attachment, 1);
   if (attachment) {
      *attachment = (struct attachment){ timer, state->execution };
      gpu_av_timer_set_heat(timer, picture->heat);
   }
   picture->mixed |= !attachment;
}

static void
detach_timers(struct vk_gpu_av_heat *state, const struct vk_gpu_av_execution *execution)
{
   struct attachment *kept = util_dynarray_begin(&state->attached);
   unsigned count = 0;

   util_dynarray_foreach(&state->attached, struct attachment, attachment) {
      if (attachment->execution == execution)
         gpu_av_timer_set_heat(attachment->timer, NULL);
      else
         kept[count++] = *attachment;
   }
   state->attached.size = count * sizeof(*kept);
}

static void
finish_picture(struct vk_gpu_av_device *av, struct vk_gpu_av_picture *picture)
{
   picture->execution = NULL;
   if (av->heat.picture == picture)
      av->heat.picture = NULL;

   if (picture->mixed) {
      gpu_av_report_notice(av->session, "heat: some passes have no picture, because one command "
                                        "buffer was running in two of them at once");
   } else {
      gpu_av_heat_write(picture->heat);
   }
}

void
vk_gpu_av_heat_take(struct vk_gpu_av_device *av, const struct vk_gpu_av_execution *execution)
{
   struct vk_gpu_av_heat *state = &av->heat;
   struct vk_gpu_av_picture **kept = util_dynarray_begin(&state->pictures);
   unsigned count = 0;

   state->running--;
   detach_timers(state, execution);

   util_dynarray_foreach(&state->pictures, struct vk_gpu_av_picture *, entry) {
      struct vk_gpu_av_picture *picture = *entry;
      if (picture->execution == execution)
         finish_picture(av, picture);

      /* Another execution's shaders may still be adding to a mixed one. */
      if (picture->execution || (picture->mixed && state->running)) {
         kept[count++] = picture;
      } else {
         gpu_av_heat_destroy(picture->heat);
         ralloc_free(picture);
      }
   }
   state->pictures.size = count * sizeof(struct vk_gpu_av_picture *);
}
