/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_INPUTS_H
#define GPU_AV_INPUTS_H

/* What a build or a copy reads from device memory.  The device may write it, so one dispatch of
 * ours checks it just before the command.  An input is an array of items, such as the triangles of
 * one geometry.  Where a bad item would do harm, the command reads a copy in which it is inert.
 */

#include <stdint.h>

#define GPU_AV_INPUT_WORKGROUP 64

/** They are also the rows of the shader's site table. */
enum gpu_av_input_kind {
   GPU_AV_TRIANGLES,
   GPU_AV_BOXES,
   GPU_AV_INSTANCES,
   GPU_AV_COPIES,
   GPU_AV_IMAGE_COPIES,
   GPU_AV_DEPTHS,
   GPU_AV_INPUT_KINDS,
};

/*
 * The structure table has an entry for each address at which there is, or lately was, an
 * acceleration structure.  It is probed linearly, and is never more than half full.
 */

#define GPU_AV_STRUCTURE_HASH_SHIFT  6
#define GPU_AV_STRUCTURE_HASH_FACTOR 0x9e3779b1u
#define GPU_AV_STRUCTURE_USERS       4

struct gpu_av_structure {
   /** 0 while free. */
   uint64_t address;
   /** The enum gpu_av_rule that a reference to it breaks, or 0. */
   uint32_t rule;
   uint32_t unused;
   /** The serials of top-level builds that have referred to it.  Shaders write them. */
   uint32_t users[GPU_AV_STRUCTURE_USERS];
};

struct gpu_av_structure_table {
   /** A search starts at (uint32_t)(address >> SHIFT) * FACTOR >> shift. */
   uint32_t shift;
   uint32_t unused[7];
   struct gpu_av_structure entries[];
};

/**
 * What is known of a build only when it is submitted.  A history has a word for each primitive of
 * a structure that may be updated: [ the hash of its indices 31 | whether it is active 1 ].
 */
struct gpu_av_build {
   /** The history of an update's source, or 0. */
   uint64_t old_history;
   /** struct gpu_av_structure_table, or 0 if references cannot be judged. */
   uint64_t structures;
   /** What a top-level build writes to an entry's users, and to which of them. */
   uint32_t serial, user;
};

struct gpu_av_geometry {
   /** struct gpu_av_build */
   uint64_t build;
   /** The history to write, or 0, and this geometry's first word in both. */
   uint64_t history;
   uint32_t first_primitive;
   /** Whether an array of instances holds their addresses. */
   uint32_t has_pointers;

   /** From firstVertex on.  Without indices, a triangle's item is its vertices. */
   uint64_t vertices, transform;
   uint32_t vertex_stride, vertex_size, vertices_held;
   uint32_t first_vertex, max_vertex;
   /** In bytes, or 0: of an index, and of a vertex's x if that can be a NaN. */
   uint32_t index_size, float_size;
};

/** One indirect copy to an image. */
struct gpu_av_image_copy {
   /** The VkImageSubresourceLayers that were recorded, and how many slices or layers that is. */
   uint32_t subresource[4], slices;
   uint32_t level_size[2];
   /** A texel block's width, height and bytes, and what its address must be a multiple of. */
   uint32_t block[2], block_size, alignment;
};

/** The sizes are in texels. */
struct gpu_av_depths {
   uint32_t width, height;
   uint64_t row_length, slice_length;
};

struct gpu_av_input {
   /** An enum gpu_av_input_kind, and how many of the dispatch's workgroups are for it. */
   uint32_t kind, workgroups;
   /** For a fault's stamp, which has the item's index plus the first of these. */
   uint32_t where[3];
   /** The enum gpu_av_rule that an item breaks by lying outside the source's buffer. */
   uint32_t outside;

   uint64_t source;
   uint32_t stride, item_size;
   /** How many items the command names, and how many of those the buffer held when recorded. */
   uint32_t count, held;
   /** Room for the held items, packed, or 0.  An index takes 32 bits there. */
   uint64_t copy;

   union {
      struct gpu_av_geometry geometry;
      struct gpu_av_image_copy image_copy;
      struct gpu_av_depths depths;
   };
};

/** The check of one command. */
struct gpu_av_inputs {
   /** struct gpu_av_record */
   uint64_t record;
   /** struct gpu_av_input[count], and the first workgroup of each as a uint64_t. */
   uint64_t inputs, first_workgroups;
   /** The addresses of the structures that it builds, sorted. */
   uint64_t targets;
   uint32_t count, target_count;
};

#endif
