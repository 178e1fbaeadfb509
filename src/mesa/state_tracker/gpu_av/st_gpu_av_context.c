/* SPDX-License-Identifier: MIT */

/* Contexts and their share groups, labels and frames, and the points at which results are read. */

#include "gpu_av/base/gpu_av_lock.h"
#include "gpu_av/output/gpu_av_session.h"
#include "main/context.h"
#include "pipe/p_gpu_av.h"
#include "pipe/p_screen.h"
#include "state_tracker/st_cb_bitmap.h"
#include "state_tracker/st_context.h"
#include "util/os_time.h"
#include "st_gpu_av_private.h"

/* These look at descriptors, pointers or commands that only Vulkan has. */
#define VULKAN_CHECKS                                                                              \
   (BITFIELD_BIT(GPU_AV_DESCRIPTOR_INVALID) | BITFIELD_BIT(GPU_AV_DESCRIPTOR_MISMATCH) |           \
    BITFIELD_BIT(GPU_AV_ADDRESS_BOUNDS) | BITFIELD_BIT(GPU_AV_ADDRESS_ALIGNMENT) |                 \
    BITFIELD_BIT(GPU_AV_MESH_OUTPUT) | BITFIELD_BIT(GPU_AV_RAY_ARGS) |                             \
    BITFIELD_BIT(GPU_AV_INDIRECT_ARGS) | BITFIELD_BIT(GPU_AV_VERTEX_BOUNDS) |                      \
    BITFIELD_BIT(GPU_AV_BUILD_ARGS) | BITFIELD_BIT(GPU_AV_COPY_ARGS) | GPU_AV_CONTENTS_CHECKS)

#define DRAIN_WAIT_NS   2000000000
#define COMMAND_WAIT_NS 100000000

/* Only the exiting thread's pipe is flushed, as another thread may be in its own, and only on
 * llvmpipe: NVIDIA's driver below zink crashes if it is given new work at exit.
 */
static void
wait_at_exit(struct st_gpu_av_context *av)
{
   GET_CURRENT_CONTEXT(ctx);
   if (av->base.driver.native && ctx == av->ctx && !ctx->GLThread.enabled && av->open &&
       !av->open->fence) {
      ctx->pipe->flush(ctx->pipe, &av->open->fence, 0);
      if (av->open->fence)
         ctx->screen->fence_finish(ctx->screen, NULL, av->open->fence, DRAIN_WAIT_NS);
   }
   st_gpu_av_retire(av, NULL, DRAIN_WAIT_NS);
}

/* Returns whether the batch may still get results. */
static bool
drain_batch(struct st_gpu_av_context *av, struct st_gpu_av_batch *batch, enum gpu_av_drain why)
{
   struct pipe_screen *screen = av->ctx->screen;
   const bool is_tick = why == GPU_AV_DRAIN_TICK;
   const bool finished = is_tick && batch != av->open &&
                         (!batch->fence || screen->fence_finish(screen, NULL, batch->fence, 0));

   /* A batch may stay open for long, but the timeline needs each command's time in one piece. */
   if (finished || !is_tick || !av->base.options->trace_path)
      st_gpu_av_report_time(av, batch);
   batch->has_told_time |= finished;
   if (!batch->backlog.result_buffer)
      return !finished;

   st_gpu_av_report(av, batch,
                    finished  ? GPU_AV_DECODE_FINISHED
                    : is_tick ? GPU_AV_DECODE_OVERDUE
                              : GPU_AV_DECODE_SO_FAR);
   return !finished;
}

static bool
drain(void *group, enum gpu_av_drain why)
{
   bool has_work = false;
   if (!st_gpu_av_lock_within(DRAIN_WAIT_NS))
      return true;

   list_for_each_entry(struct st_gpu_av_context, av, &st_gpu_av_contexts, link) {
      if (av->group != group)
         continue;

      if (why == GPU_AV_DRAIN_EXIT)
         wait_at_exit(av);
      list_for_each_entry(struct st_gpu_av_batch, batch, &av->sealed, link)
         has_work |= drain_batch(av, batch, why);

      if (av->open && gpu_av_lock_within(&av->open_lock, COMMAND_WAIT_NS)) {
         has_work |= drain_batch(av, av->open, why);
         mtx_unlock(&av->open_lock);
      } else if (av->open) {
         has_work = true;
      }

      if (why != GPU_AV_DRAIN_TICK && av->pass.heat)
         gpu_av_heat_write(av->pass.heat);
   }
   st_gpu_av_unlock();
   return has_work;
}

/* Returns the nanoseconds in a tick of the clock, or 0 if that is not known. */
static double
describe_driver(struct pipe_screen *screen, struct st_gpu_av_context *av)
{
   for (unsigned stage = 0; stage < MESA_SHADER_MESH_STAGES; stage++) {
      if (screen->shader_caps[stage].max_shader_buffers)
         av->base.stages |= BITFIELD_BIT(stage);
   }

   if (screen->get_gpu_av_driver) {
      struct pipe_gpu_av_driver driver;
      screen->get_gpu_av_driver(screen, &driver);
      av->base.driver = driver.compiler;
      av->record_slot = driver.record_slot;
      av->driver_data = driver.record_data;
      return driver.clock_period;
   }

   const unsigned granularity = screen->caps.shader_buffer_bounds_granularity;

   /* ARB_shader_clock and ARB_shader_ballot promise no more. */
   av->base.driver = (struct nir_gpu_av_driver){
      .blocked_offset = granularity ? NIR_GPU_AV_FAR_OFFSET : 0,
      .checks_ranges = granularity != 0,
      .exact_storage_ranges = granularity == 1,
      .clock_scope = SCOPE_SUBGROUP,
      .clock_bits = 32,
      .clock_counts_others = !screen->caps.accelerated,
      .ballot_bits = 64,
      .compute_memory = screen->compute_caps.max_local_size,
   };
   return screen->caps.accelerated ? 0 : 1;
}

static struct st_gpu_av_group *
create_group(struct pipe_screen *screen, double clock_period)
{
   struct st_gpu_av_group *group = rzalloc(NULL, struct st_gpu_av_group);
   if (!group)
      return NULL;

   group->options = *gpu_av_options_get();
   group->options.checks &= ~VULKAN_CHECKS;
   group->options.flags &= ~GPU_AV_PRINTF;

   const bool lacks_clock = (group->options.flags & GPU_AV_TIME) && !screen->caps.shader_clock;
   if (lacks_clock)
      group->options.flags &= ~(GPU_AV_TIME | GPU_AV_NEED_TIME);

   group->legacy_options = group->options;
   group->legacy_options.checks = 0;
   group->legacy_options.flags &= ~GPU_AV_LINES;

   const struct gpu_av_session_info info = {
      .options = &group->options,
      .api = "opengl",
      .driver = ralloc_strdup(group, screen->get_name(screen)),
      .clock_unit = clock_period > 0 ? "ns" : "clocks",
      .clock_period = clock_period,
      .shaders_can_crash = !screen->caps.accelerated,
      .queue_message = st_gpu_av_queue_message,
      .drain = drain,
      .data = group,
   };
   if (info.driver)
      group->session = gpu_av_session_create(&info);

   if (!group->session) {
      ralloc_free(group);
      return NULL;
   }
   if (lacks_clock)
      gpu_av_report_notice(group->session, "this driver has no shader clock, so nothing is timed");
   return group;
}

void
st_gpu_av_create_context(struct gl_context *ctx, struct gl_context *shared)
{
   if (!ctx->screen->caps.buffer_map_persistent_coherent) {
      gpu_av_log("this driver has no coherent mappings, so OpenGL is neither checked nor timed");
      return;
   }
   if (shared && !shared->Const.GpuAv)
      return;

   struct st_gpu_av_context *av = rzalloc(NULL, struct st_gpu_av_context);
   if (av) {
      const double period = describe_driver(ctx->screen, av);
      av->group = shared ? st_gpu_av_context(shared)->group : create_group(ctx->screen, period);
   }
   if (!av || !av->group) {
      ralloc_free(av);
      gpu_av_log("out of memory: this context is neither checked nor timed");
      return;
   }

   av->ctx = ctx;
   av->base.session = av->group->session;
   av->base.options = &av->group->options;
   av->section_is_over = true;
   simple_mtx_init(&av->heap_lock, mtx_plain);
   mtx_init(&av->open_lock, mtx_timed);
   list_inithead(&av->sealed);
   list_inithead(&av->spare);

   st_gpu_av_lock();
   av->group->context_count++;
   list_addtail(&av->link, &st_gpu_av_contexts);
   st_gpu_av_unlock();

   ctx->Const.GpuAv = &av->base;
   st_gpu_av_wrap_entry_points(av);

   /* A shader that follows pointers must never be without a record. */
   if (!av->base.driver.native)
      ctx->st->shader_has_one_variant[MESA_SHADER_FRAGMENT] = false;
   else if (!st_gpu_av_create_memory(av))
      st_gpu_av_destroy_context(ctx);
}

static void
wait_for_all(struct st_gpu_av_context *av)
{
   st_gpu_av_seal(av);
   st_gpu_av_retire(av, av->ctx->pipe, OS_TIMEOUT_INFINITE);
   av->may_have_faults = false;
   st_gpu_av_deliver_messages(av);
}

void
st_gpu_av_destroy_context(struct gl_context *ctx)
{
   struct st_gpu_av_context *av = st_gpu_av_context(ctx);
   struct st_gpu_av_group *group = av->group;

   st_gpu_av_end_pass(av);
   wait_for_all(av);
   st_gpu_av_unwrap_entry_points(av);
   ctx->Const.GpuAv = NULL;

   st_gpu_av_lock();
   list_del(&av->link);
   const bool is_last = !--group->context_count;
   st_gpu_av_unlock();

   st_gpu_av_deliver_messages(av);
   st_gpu_av_destroy_batches(av);
   mtx_destroy(&av->open_lock);
   simple_mtx_destroy(&av->heap_lock);
   ralloc_free(av);

   if (is_last) {
      gpu_av_session_stop_draining(group->session);
      gpu_av_session_destroy(group->session);
      ralloc_free(group);
   }
}

static struct gl_context *
find_context(const struct pipe_screen *screen)
{
   struct gl_context *found = NULL;

   st_gpu_av_lock();
   list_for_each_entry(struct st_gpu_av_context, av, &st_gpu_av_contexts, link) {
      if (av->ctx->screen == screen)
         found = av->ctx;
   }
   st_gpu_av_unlock();
   return found;
}

void
st_gpu_av_destroy_screen(const struct pipe_screen *screen)
{
   for (struct gl_context *ctx; (ctx = find_context(screen));)
      st_gpu_av_destroy_context(ctx);
}

/* Immediate mode and bitmaps are drawn late, but belong to the labels and frame they were in. */
static void
draw_what_is_held_back(struct gl_context *ctx)
{
   st_flush_bitmap_cache(ctx->st);
   FLUSH_VERTICES(ctx, 0, 0);
}

static void
change_labels(struct st_gpu_av_context *av)
{
   draw_what_is_held_back(av->ctx);
   av->batch_labels = NULL;
   av->section_is_over |= gpu_av_profile_detail(av->base.options) != GPU_AV_BY_PIPELINE;
}

void
st_gpu_av_note_compile(struct gl_context *ctx, bool succeeded)
{
   if (!succeeded)
      gpu_av_report_failed_compile(ctx->Const.GpuAv->session);
}

void
st_gpu_av_push_label(struct gl_context *ctx, const char *text, size_t length)
{
   struct st_gpu_av_context *av = st_gpu_av_context(ctx);
   change_labels(av);
   av->labels[av->label_count++] = ralloc_strndup(av, text, length);
}

void
st_gpu_av_pop_label(struct gl_context *ctx)
{
   struct st_gpu_av_context *av = st_gpu_av_context(ctx);
   change_labels(av);
   ralloc_free(av->labels[--av->label_count]);
}

void
st_gpu_av_flush(struct gl_context *ctx, bool ends_frame)
{
   struct st_gpu_av_context *av = st_gpu_av_context(ctx);

   draw_what_is_held_back(ctx);
   st_gpu_av_seal(av);
   if (!ends_frame)
      return;

   st_gpu_av_end_pass(av);
   av->commands_in_frame = 0;
   st_gpu_av_lock();
   gpu_av_end_frame(av->base.session, av->group->frame);
   p_atomic_inc(&av->group->frame);
   st_gpu_av_finish_frames(av->group);
   st_gpu_av_unlock();
}

void
st_gpu_av_wait(struct gl_context *ctx)
{
   if (st_gpu_av_context(ctx)->may_have_faults)
      wait_for_all(st_gpu_av_context(ctx));

   /* What was read may be another context's work. */
   st_gpu_av_poll();
}

void
st_gpu_av_poll(void)
{
   GET_CURRENT_CONTEXT(ctx);

   st_gpu_av_lock();
   list_for_each_entry(struct st_gpu_av_context, av, &st_gpu_av_contexts, link)
      st_gpu_av_retire(av, NULL, 0);
   st_gpu_av_unlock();

   if (ctx && ctx->Const.GpuAv)
      st_gpu_av_deliver_messages(st_gpu_av_context(ctx));
   gpu_av_abort_if_asked();
}
