/* SPDX-License-Identifier: MIT */

#ifndef ST_GPU_AV_H
#define ST_GPU_AV_H

/* GPU-assisted validation and timing for every gallium driver.
 *
 * The hidden memory is one buffer for each context, bound to the driver's last storage
 * slot and to no binding point of OpenGL's.  An address is an offset in it.  Each stage
 * gets its record's address, and the sizes of its blocks, as state constants.  llvmpipe
 * needs less: its shaders follow pointers, and it has its own way to pass the record.
 */

#include "compiler/glsl/gpu_av/gl_gpu_av.h"

#ifdef __cplusplus
extern "C" {
#endif

struct blob;
struct blob_reader;
struct gl_context;
struct nir_shader;
struct pipe_screen;
union gl_constant_value;

/** Calls st_gpu_av_NAME(ctx, ...) if the feature is on in the context. */
#define ST_GPU_AV(ctx, name, ...)                                                                  \
   do {                                                                                            \
      if (gl_gpu_av_on(&(ctx)->Const))                                                             \
         st_gpu_av_##name(ctx, ##__VA_ARGS__);                                                     \
   } while (0)

/*
 * Contexts
 */

/** Sets ctx->Const.GpuAv, or says why not.  shared may be NULL. */
void st_gpu_av_create_context(struct gl_context *ctx, struct gl_context *shared);
void st_gpu_av_destroy_context(struct gl_context *ctx);

/** Ends the contexts that are left.  XCloseDisplay() destroys only the current one. */
void st_gpu_av_destroy_screen(const struct pipe_screen *screen);

/*
 * Programs
 */

/** Stands in for gl_nir_lower_buffers(), and completes the stage's instrumentation. */
void st_gpu_av_lower_buffers(struct gl_context *ctx, struct gl_shader_program *shader_program,
                             struct gl_program *program);

/** Comes after a shader is compiled or a program linked. */
void st_gpu_av_note_compile(struct gl_context *ctx, bool succeeded);

/** Times a fixed-function or assembly program. */
void st_gpu_av_instrument_legacy(struct gl_context *ctx, struct gl_program *program);

/** For the disk cache and program binaries. */
void st_gpu_av_serialize(struct blob *blob, const struct gl_program *program);
void st_gpu_av_deserialize(struct gl_context *ctx, struct blob_reader *blob,
                           const struct gl_shader_program *shader_program,
                           struct gl_program *program);

/** Whether the current state can drop a fragment after this program has run. */
bool st_gpu_av_needs_late_tests(const struct gl_context *ctx, const struct gl_program *program);

/** Comes just before the driver gets a variant. */
void st_gpu_av_finish_variant(struct gl_context *ctx, const struct gl_program *program,
                              struct nir_shader *nir, bool late_tests);

/** For a variant that runs where the hidden memory is not: it only blocks bad accesses. */
void st_gpu_av_silence(struct gl_context *ctx, const struct gl_program *program,
                       struct nir_shader *nir);

/*
 * Commands
 */

/** These come before the state is validated. */
void st_gpu_av_begin_draw(struct gl_context *ctx);
void st_gpu_av_begin_dispatch(struct gl_context *ctx);

/** The same for a command that runs, of the application's programs, only the fragment one. */
void st_gpu_av_begin_pixels(struct gl_context *ctx, const char *name);

/** For glBitmap, which validates the state at once and may draw later. */
void st_gpu_av_prepare_graphics(struct gl_context *ctx);

/** Draws the bitmap that has just been held back, if its checks depend on the current bindings. */
void st_gpu_av_hold_bitmap(struct gl_context *ctx);

/** Comes when bitmaps are drawn, with the program that was current for them. */
void st_gpu_av_begin_bitmap(struct gl_context *ctx, const struct gl_program *program);

/** Writes the index'th four of a stage's constants. */
void st_gpu_av_fetch_state(const struct gl_context *ctx, unsigned index, unsigned stage,
                           union gl_constant_value *values);

void st_gpu_av_push_label(struct gl_context *ctx, const char *text, size_t length);
void st_gpu_av_pop_label(struct gl_context *ctx);

/*
 * Results
 */

/** Comes before a fence is made, so that ours has signalled when that one has. */
void st_gpu_av_flush(struct gl_context *ctx, bool ends_frame);

/** Reports the context's faults.  It waits for its commands only if they can have any. */
void st_gpu_av_wait(struct gl_context *ctx);

/** Reports what has finished in any context, and waits for nothing. */
void st_gpu_av_poll(void);

#define st_gpu_av_after_fence()                                                                    \
   do {                                                                                            \
      if (gl_gpu_av_wanted())                                                                      \
         st_gpu_av_poll();                                                                         \
   } while (0)

#ifdef __cplusplus
}
#endif

#endif
