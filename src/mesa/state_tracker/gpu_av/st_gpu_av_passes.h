/* SPDX-License-Identifier: MIT */

#ifndef ST_GPU_AV_PASSES_H
#define ST_GPU_AV_PASSES_H

/* OpenGL has no render passes.  Here one lasts from a draw until a draw goes to another
 * image, the image is cleared, or the frame ends.
 */

#include "gpu_av/output/gpu_av_heat.h"

struct st_gpu_av_context;

/** A framebuffer and its first attachment.  It has no padding. */
struct st_gpu_av_target {
   const void *framebuffer, *renderbuffer, *texture;
   uint32_t level, face, layer;
   uint32_t width, height;
   uint32_t frame;
};

struct st_gpu_av_pass {
   struct st_gpu_av_target target;
   /** NULL if no pass is open. */
   char *name;
   /** Its picture, or NULL.  It changes under the process's lock. */
   struct gpu_av_heat *heat;
};

/** How much more hidden memory a context needs for a picture. */
uint32_t st_gpu_av_heat_room(const struct st_gpu_av_context *av, uint32_t other_memory);

/* These two may seal the open batch, so the caller holds no lock. */
void st_gpu_av_enter_pass(struct st_gpu_av_context *av);
void st_gpu_av_end_pass(struct st_gpu_av_context *av);

#endif
