/* SPDX-License-Identifier: MIT */

#include "gpu_av_heat.h"

#include <zlib.h>

#include "util/ralloc.h"
#include "util/u_math.h"
#include "gpu_av_files.h"
#include "gpu_av_frames.h"
#include "gpu_av_json.h"
#include "gpu_av_profiler.h"
#include "gpu_av_session_private.h"

/* A session's limits: on pictures whose passes have not finished, on the pictures of one frame,
 * and on their records together.
 */
#define MAX_MEMORY_MIB 512
#define MAX_PICTURES   256
#define MAX_LOGGED_MIB 256

/* A cell has at most 1 << this many pixels on a side. */
#define MAX_SHIFT 6

/* A record's costs are multiplied by this, since a pixel often costs less than one clock. */
#define COST_SCALE 16

/** A ralloc context, whose parent the frames' lock guards. */
struct gpu_av_heat {
   struct gpu_av_session *session;
   struct gpu_av_allocator *allocator;
   struct gpu_av_memory memory;
   /** The header as the host wrote it, since a shader in "fast" mode can overwrite the memory. */
   struct gpu_av_heat_map *layout;

   uint32_t frame, index;
   const char *pass;
   /** NULL until the first command's time is reported. */
   const char **labels;
   uint32_t label_count;
   bool written;
};

/* The first frame is all that some programs have, and a loading screen in others. */
bool
gpu_av_frame_has_heat(const struct gpu_av_options *options, uint32_t frame)
{
   if (!(options->flags & GPU_AV_HEAT) || !gpu_av_files_logging())
      return false;
   if (options->frame_count)
      return gpu_av_frame_is_profiled(options, frame);
   return frame == 0 || frame == 10 || frame == 100 || frame == 1000;
}

static uint64_t
cells_along(uint32_t pixels, unsigned shift)
{
   return DIV_ROUND_UP((uint64_t)pixels, BITFIELD_BIT(shift));
}

static uint64_t
cell_count(uint32_t width, uint32_t height, unsigned shift)
{
   return cells_along(width, shift) * cells_along(height, shift);
}

static uint64_t
map_size(const struct gpu_av_heat_map *layout)
{
   return sizeof(*layout) +
          cell_count(layout->width, layout->height, layout->shift) * sizeof(uint64_t);
}

/** The least with which an area has at most that many cells, or more than MAX_SHIFT. */
static unsigned
shift_for(struct gpu_av_area area, uint64_t cells)
{
   unsigned shift = 0;
   while (shift <= MAX_SHIFT && cell_count(area.width, area.height, shift) > cells)
      shift++;
   return shift;
}

enum limit {
   WITHIN_LIMITS,
   /** The only one that still gives a picture. */
   MEMORY_IS_SHORT,
   MEMORY_IS_FULL,
   FRAME_IS_FULL,
   LOG_IS_FULL,
};

/* A picture takes at most a quarter of the memory that is left, so the later ones of a large
 * submission get coarser before any is left out.
 */
static enum limit
find_room(const struct gpu_av_heat_usage *usage, struct gpu_av_area area, unsigned *shift)
{
   const uint64_t limit = (uint64_t)MAX_MEMORY_MIB << 20;
   const uint64_t room = (limit - MIN2(usage->memory, limit)) / 4 / sizeof(uint64_t);
   *shift = shift_for(area, MIN2(room, GPU_AV_HEAT_MAX_CELLS));

   if (usage->logged >= (uint64_t)MAX_LOGGED_MIB << 20)
      return LOG_IS_FULL;
   if (usage->pictures >= MAX_PICTURES)
      return FRAME_IS_FULL;
   if (*shift > MAX_SHIFT)
      return MEMORY_IS_FULL;
   return *shift > shift_for(area, GPU_AV_HEAT_MAX_CELLS) ? MEMORY_IS_SHORT : WITHIN_LIMITS;
}

static void
explain_limit(struct gpu_av_session *session, enum limit limit)
{
   if (limit == MEMORY_IS_SHORT || limit == MEMORY_IS_FULL) {
      gpu_av_report_notice(session, "heat: unfinished passes share %u MiB, so some pictures are %s",
                           MAX_MEMORY_MIB, limit == MEMORY_IS_SHORT ? "coarser" : "left out");
   } else if (limit == FRAME_IS_FULL) {
      gpu_av_report_notice(session, "heat: only the first %u passes of a frame have a picture",
                           MAX_PICTURES);
   } else if (limit == LOG_IS_FULL) {
      gpu_av_report_notice(session,
                           "heat: pictures take %u MiB of the log, and later ones are left out; "
                           "choose fewer frames with MESA_GPU_AV_FRAMES",
                           MAX_LOGGED_MIB);
   }
}

/** Counts a picture that has no hidden memory yet.  The caller locks. */
static struct gpu_av_heat *
add_picture(struct gpu_av_frames *frames, const struct gpu_av_heat_map *layout, const char *pass)
{
   struct gpu_av_heat *heat = rzalloc(frames->mem_ctx, struct gpu_av_heat);
   if (!heat || !(heat->layout = ralloc_memdup(heat, layout, sizeof(*layout))) ||
       !(heat->pass = ralloc_strdup(heat, pass))) {
      ralloc_free(heat);
      return NULL;
   }

   heat->index = frames->heat.pictures++;
   frames->heat.memory += map_size(layout);
   return heat;
}

struct gpu_av_heat *
gpu_av_heat_create(struct gpu_av_session *session, struct gpu_av_allocator *allocator,
                   uint32_t frame, const char *pass, struct gpu_av_area area)
{
   struct gpu_av_frames *frames = &session->frames;
   if (!gpu_av_frame_has_heat(frames->info->options, frame) || !area.width || !area.height)
      return NULL;

   simple_mtx_lock(&frames->lock);
   if (frame > frames->heat.frame) {
      frames->heat.frame = frame;
      frames->heat.pictures = 0;
   }

   unsigned shift;
   const enum limit limit = find_room(&frames->heat, area, &shift);
   const struct gpu_av_heat_map layout = {
      .x = area.x,
      .y = area.y,
      .width = area.width,
      .height = area.height,
      .shift = shift,
      .columns = cells_along(area.width, shift),
      .bottom_up = area.bottom_up,
   };
   struct gpu_av_heat *heat = limit <= MEMORY_IS_SHORT ? add_picture(frames, &layout, pass) : NULL;
   simple_mtx_unlock(&frames->lock);

   explain_limit(session, limit);
   if (heat) {
      heat->session = session;
      heat->allocator = allocator;
      heat->frame = frame;
      if (allocator->alloc(allocator, map_size(&layout), &heat->memory)) {
         memcpy(memset(heat->memory.map, 0, map_size(&layout)), &layout, sizeof(layout));
         return heat;
      }
      gpu_av_heat_destroy(heat);
   }

   if (limit <= MEMORY_IS_SHORT)
      gpu_av_report_notice(session, "out of memory: at least one pass has no picture");
   return NULL;
}

void
gpu_av_timer_set_heat(struct gpu_av_timer *timer, struct gpu_av_heat *heat)
{
   timer->heat = heat;
   timer->shards[0].heat_map = heat ? heat->memory.address : 0;
}

void
gpu_av_heat_add_command(struct gpu_av_heat *heat, const struct gpu_av_command *command)
{
   if (!heat->labels) {
      heat->labels = ralloc_array(heat, const char *, command->label_count);
      for (uint32_t i = 0; heat->labels && i < command->label_count; i++) {
         if ((heat->labels[heat->label_count] = ralloc_strdup(heat, command->labels[i])))
            heat->label_count++;
      }
   }

   uint32_t shared = 0;
   while (shared < MIN2(heat->label_count, command->label_count) &&
          !strcmp(heat->labels[shared], command->labels[shared]))
      shared++;
   heat->label_count = shared;
}

static char *
to_base64(void *mem_ctx, const uint8_t *bytes, size_t size)
{
   static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
   char *text = rzalloc_size(mem_ctx, DIV_ROUND_UP(size, 3) * 4 + 1);

   for (size_t i = 0; text && i < size; i += 3) {
      const size_t length = MIN2(size - i, 3);
      uint32_t group = 0;
      for (unsigned j = 0; j < length; j++)
         group |= (uint32_t)bytes[i + j] << (16 - 8 * j);
      for (unsigned j = 0; j < 4; j++)
         text[i / 3 * 4 + j] = (char)(j <= length ? digits[group >> (18 - 6 * j) & 63] : '=');
   }
   return text;
}

/** Some bits of each cell, times a factor, as a record has them.  Returns NULL without memory. */
static char *
encode_plane(void *mem_ctx, const struct gpu_av_heat *heat, uint64_t mask, double factor)
{
   const struct gpu_av_heat_map *layout = heat->layout, *map = heat->memory.map;
   const size_t count = cell_count(layout->width, layout->height, layout->shift);

   uLongf size = compressBound(count * sizeof(uint32_t));
   uint32_t *plane = malloc(count * sizeof(uint32_t));
   uint8_t *packed = malloc(size);
   char *text = NULL;

   if (plane && packed) {
      for (size_t i = 0; i < count; i++) {
         const double value = (double)(map->cells[i] & mask) * factor + 0.5;
         plane[i] = util_cpu_to_le32((uint32_t)MIN2(value, (double)UINT32_MAX));
      }
      if (compress2(packed, &size, (const Bytef *)plane, count * sizeof(uint32_t), Z_BEST_SPEED) ==
          Z_OK)
         text = to_base64(mem_ctx, packed, size);
   }
   free(plane);
   free(packed);
   return text;
}

static void
write_record(const struct gpu_av_session_info *info, const struct gpu_av_heat *heat,
             const char *cost, const char *overdraw)
{
   struct gpu_av_json json;
   if (!gpu_av_json_begin_detail(&json, "heat"))
      return;

   gpu_av_json_string(&json, "api", info->api);
   gpu_av_json_uint(&json, "frame", heat->frame);
   gpu_av_json_uint(&json, "index", heat->index);
   gpu_av_json_string(&json, "pass", heat->pass);
   gpu_av_json_open(&json, "labels", '[');
   for (uint32_t i = 0; i < heat->label_count; i++)
      gpu_av_json_string(&json, NULL, heat->labels[i]);
   gpu_av_json_close(&json, ']');

   gpu_av_json_uint(&json, "x", heat->layout->x);
   gpu_av_json_uint(&json, "y", heat->layout->y);
   gpu_av_json_uint(&json, "width", heat->layout->width);
   gpu_av_json_uint(&json, "height", heat->layout->height);
   gpu_av_json_uint(&json, "tile", BITFIELD_BIT(heat->layout->shift));
   gpu_av_json_string(&json, "unit", info->clock_unit);
   gpu_av_json_uint(&json, "scale", COST_SCALE);
   gpu_av_json_string(&json, "cost", cost);
   gpu_av_json_string(&json, "overdraw", overdraw);
   gpu_av_json_end(&json);
}

void
gpu_av_heat_write(struct gpu_av_heat *heat)
{
   struct gpu_av_frames *frames = &heat->session->frames;
   if (heat->written)
      return;
   heat->written = true;

   const uint64_t count_mask = BITFIELD64_MASK(GPU_AV_HEAT_COUNT_BITS);
   const uint64_t one_tick = BITFIELD64_BIT(GPU_AV_HEAT_COUNT_BITS + GPU_AV_HEAT_FRACTION_BITS);
   const double period = frames->info->clock_period ? frames->info->clock_period : 1;

   void *mem_ctx = ralloc_context(NULL);
   const char *cost =
      mem_ctx ? encode_plane(mem_ctx, heat, ~count_mask, period * COST_SCALE / (double)one_tick)
              : NULL;
   const char *overdraw = cost ? encode_plane(mem_ctx, heat, count_mask, 1) : NULL;

   if (overdraw) {
      simple_mtx_lock(&frames->lock);
      frames->heat.logged += strlen(cost) + strlen(overdraw);
      write_record(frames->info, heat, cost, overdraw);
      simple_mtx_unlock(&frames->lock);
   } else {
      gpu_av_report_notice(heat->session, "out of memory: at least one pass has no picture");
   }
   ralloc_free(mem_ctx);
}

void
gpu_av_heat_destroy(struct gpu_av_heat *heat)
{
   struct gpu_av_frames *frames = &heat->session->frames;
   heat->allocator->free(heat->allocator, &heat->memory);

   simple_mtx_lock(&frames->lock);
   frames->heat.memory -= map_size(heat->layout);
   ralloc_free(heat);
   simple_mtx_unlock(&frames->lock);
}
