/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_CONTENTS_H
#define GPU_AV_CONTENTS_H

/* The hidden memory of memory-race and uninit-memory, and of nonuniform across a draw.
 *
 * Each 4 bytes of a buffer that shaders can write, and each texel of a storage image, have a
 * cell.  It holds a tag for the last write, and one for a read.  A tag is
 *
 *    high word:   [ serial 20 | site 12 ]
 *    low word:    [ workgroup 7 | invocation 7 | barriers 7 | value 6 | atomic 1 | bytes 4 ]
 *
 * The serial numbers the device's commands as they are submitted, and is never 0.  The
 * workgroup, the invocation and the value are hashes.  Equal ones never make a race, so a
 * collision can hide one but not invent one.  A write tag of 0 means that nothing has written.
 */

#include <stdint.h>

struct gpu_av_cell {
   uint64_t write, read;
};

/** How many of a buffer's bytes one cell stands for. */
#define GPU_AV_CELL_SPAN  4
#define GPU_AV_CELL_SCALE (sizeof(struct gpu_av_cell) / GPU_AV_CELL_SPAN)

#define GPU_AV_SERIAL_BITS   20
#define GPU_AV_TAG_SITE_BITS 12

enum gpu_av_tag_field {
   GPU_AV_TAG_BYTES = 0,
   GPU_AV_TAG_ATOMIC = 4,
   GPU_AV_TAG_VALUE = 5,
   GPU_AV_TAG_BARRIERS = 11,
   GPU_AV_TAG_INVOCATION = 18,
   GPU_AV_TAG_WORKGROUP = 25,
};

/** A value that equals none, and a count of barriers from which on they are not told apart. */
#define GPU_AV_TAG_NO_VALUE      63
#define GPU_AV_TAG_MANY_BARRIERS 127

/** What a tag has for a row of a site table. */
static inline uint32_t
gpu_av_tag_site(uint64_t table_key, uint32_t row)
{
   return (row + (uint32_t)table_key) % (1u << GPU_AV_TAG_SITE_BITS);
}

/*
 * Each layer of an image has a word:
 *
 *    [ the next command's number 14 | enum gpu_av_loss 2 | a bit for each undefined level 16 ]
 */
#define GPU_AV_LAYER_LEVELS        16
#define GPU_AV_LAYER_COMMAND_SHIFT 18
#define GPU_AV_LAYER_MAX_COMMAND   0x3fff

enum gpu_av_loss {
   GPU_AV_NEVER_WRITTEN,
   GPU_AV_LOST_IN_TRANSITION,
   GPU_AV_LOST_IN_RENDER_PASS,
};

/** What one descriptor leads to.  A set has one for each, after its descriptors. */
struct gpu_av_contents {
   /** The first of a buffer's range, or of the first level of a storage image's view. */
   uint64_t cells;
   /** A buffer's range in bytes, or 0 if it has no cells. */
   uint32_t size;
   /** One more than which of the set's dynamic offsets it takes, or 0. */
   uint32_t dynamic;

   /** The word of a view's first layer. */
   uint64_t layers;
   /** 0 if the image has no words. */
   uint32_t layer_count;
   /** The bits of the view's levels. */
   uint32_t levels;
   /** In texels, or 0 if the image has no cells.  Layers count as the last dimension. */
   uint32_t extent[3];
   /** The bytes from the start of the range to the end of the buffer. */
   uint32_t rest;
};

/*
 * The page table leads from a pointer to its cells:
 *
 *    node = table + ((uint64_t *)(table + GPU_AV_PAGE_ROOT))[address >> 30 & 0x3ffff]
 *    node = table + ((uint64_t *)node)[address >> 16 & 0x3fff]
 *    base = ((uint64_t *)node)[address >> 8 & 0xff]
 *    cell = base ? base + address * GPU_AV_CELL_SCALE : none
 *
 * It begins with zeros, which serve as the empty node and as the contents of no descriptor.
 */
#define GPU_AV_PAGE_SIZE 256
#define GPU_AV_PAGE_ROOT (sizeof(uint64_t) << 14)

static const struct {
   uint8_t shift, bits;
} gpu_av_page_levels[] = { { 30, 18 }, { 16, 14 }, { 8, 8 } };

/** What an earlier command has done, by the kind of barrier that orders it. */
enum gpu_av_hazard {
   GPU_AV_AFTER_READ,
   GPU_AV_AFTER_BUFFER_WRITE,
   GPU_AV_AFTER_IMAGE_WRITE,
   GPU_AV_HAZARD_COUNT,
};

#define GPU_AV_DRAW_INDICES 4096

/** The part of a record that only these checks need. */
struct gpu_av_order {
   uint64_t page_table;
   /** GPU_AV_DRAW_INDICES words of [ serial and site | a descriptor's index ] */
   uint64_t draw_indices;
   /** The first of the command buffer's commands that no barrier orders before this one. */
   uint32_t unordered_from[GPU_AV_HAZARD_COUNT];
   /** Whether all of its invocations are one invocation group. */
   uint32_t is_single_draw;
   /** For each of the record's sets, an array of uint32_t. */
   uint64_t dynamic_offsets[];
};

#define GPU_AV_TRANSFER_WORKGROUP 64

/** The set of a transfer's sites.  Their element is their row. */
#define GPU_AV_TRANSFER_SET (GPU_AV_UNKNOWN_SET - 1)

/** The rows of the site table of the shader that stands in for transfers. */
enum gpu_av_transfer_row {
   GPU_AV_TRANSFER_READ,
   GPU_AV_TRANSFER_WRITE,
};

/** What a command that runs no shader does to some cells, or to the words of some layers. */
struct gpu_av_transfer {
   uint64_t record;

   uint64_t cells;
   uint32_t offset, size;
   /** enum gpu_av_transfer_row */
   uint32_t row;

   uint32_t layer_count;
   uint64_t layers;
   uint32_t levels;
   /** 0 if those levels are written, or else the high bits of the words that lose them. */
   uint32_t loss;

   uint32_t invocations;
};

#endif
