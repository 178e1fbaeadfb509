/* SPDX-License-Identifier: MIT */

#include "gpu_av/base/gpu_av_text.h"
#include "gpu_av/output/gpu_av_names.h"
#include "main/framebuffer.h"
#include "pipe/p_screen.h"
#include "util/os_time.h"
#include "st_gpu_av_private.h"

uint32_t
st_gpu_av_heat_room(const struct st_gpu_av_context *av, uint32_t other_memory)
{
   const uint32_t room = ALIGN_POT(GPU_AV_HEAT_MAX_SIZE, 4096);
   const uint32_t limit = av->ctx->screen->caps.max_shader_buffer_size;
   return av->base.options->flags & GPU_AV_HEAT ? MIN2(room, limit - MIN2(other_memory, limit)) : 0;
}

/* Without any, it is one that has no renderbuffer. */
static const struct gl_renderbuffer_attachment *
first_attachment(const struct gl_framebuffer *fb)
{
   for (unsigned i = 0; i < fb->_NumColorDrawBuffers; i++) {
      if (fb->_ColorDrawBuffers[i] && fb->_ColorDrawBufferIndexes[i] != BUFFER_NONE)
         return &fb->Attachment[fb->_ColorDrawBufferIndexes[i]];
   }
   return &fb->Attachment[fb->Attachment[BUFFER_DEPTH].Renderbuffer ? BUFFER_DEPTH
                                                                    : BUFFER_STENCIL];
}

static char *
name_pass(struct st_gpu_av_context *av, const struct gl_framebuffer *fb,
          const struct gl_renderbuffer_attachment *first)
{
   const struct gl_renderbuffer *rb = first->Renderbuffer;
   const char *name = fb->Label;
   if (!gpu_av_named(name) && rb)
      name = first->Texture ? first->Texture->Label : rb->Label;

   char made_up[GPU_AV_PASS_NAME_SIZE];
   if (!gpu_av_named(name)) {
      name = gpu_av_pass_name(made_up, _mesa_geometric_width(fb), _mesa_geometric_height(fb),
                              rb ? rb->Format : PIPE_FORMAT_NONE);
   }
   return ralloc_strdup(av, name);
}

void
st_gpu_av_enter_pass(struct st_gpu_av_context *av)
{
   const struct gl_framebuffer *fb = av->ctx->DrawBuffer;
   struct st_gpu_av_pass *pass = &av->pass;
   if (gpu_av_profile_detail(av->base.options) == GPU_AV_BY_PIPELINE)
      return;

   const struct gl_renderbuffer_attachment *first = first_attachment(fb);
   const struct st_gpu_av_target target = {
      .framebuffer = fb,
      .renderbuffer = first->Renderbuffer,
      .texture = first->Texture,
      .level = first->TextureLevel,
      .face = first->CubeMapFace,
      .layer = first->Zoffset,
      .width = _mesa_geometric_width(fb),
      .height = _mesa_geometric_height(fb),
      .frame = p_atomic_read(&av->group->frame),
   };
   if (pass->name && !memcmp(&pass->target, &target, sizeof(target)))
      return;

   st_gpu_av_end_pass(av);
   pass->target = target;
   pass->name = name_pass(av, fb, first);

   if (pass->name && gpu_av_frame_has_heat(av->base.options, target.frame) &&
       st_gpu_av_open_batch(av, 0, 0)) {
      const struct gpu_av_area area = { 0, 0, target.width, target.height, !fb->FlipY };
      st_gpu_av_lock();
      pass->heat =
         gpu_av_heat_create(av->base.session, &av->allocator, target.frame, pass->name, area);
      st_gpu_av_unlock();
   }
}

/* Waiting for each picture lets one at a time fit the hidden memory, which cannot grow. */
static void
finish_picture(struct st_gpu_av_context *av)
{
   st_gpu_av_seal(av);
   st_gpu_av_retire(av, av->ctx->pipe, OS_TIMEOUT_INFINITE);

   /* A lost device leaves batches whose timers point to it. */
   st_gpu_av_lock();
   if (av->pass.heat && list_is_empty(&av->sealed)) {
      gpu_av_heat_write(av->pass.heat);
      gpu_av_heat_destroy(av->pass.heat);
   }
   av->pass.heat = NULL;
   st_gpu_av_unlock();
}

void
st_gpu_av_end_pass(struct st_gpu_av_context *av)
{
   if (av->pass.heat)
      finish_picture(av);

   av->section_is_over |= av->pass.name != NULL;
   ralloc_free(av->pass.name);
   av->pass.name = NULL;
}
