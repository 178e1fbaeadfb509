/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_OPAQUE_H
#define GPU_AV_OPAQUE_H

/* Descriptors in descriptor buffers and heaps.
 *
 * The application copies them as bytes, so they have no shadow of their own.  But the driver has
 * made every valid one, and that fills in an entry of the device's table, by the hash of its first
 * words.  An entry allows all that any of its descriptors does.  So a collision can hide a fault,
 * but not invent one.
 */

#include "gpu_av_layout.h"

#define GPU_AV_OPAQUE_WORDS 4

/** The table is so many struct gpu_av_descriptor.  The first is for the hash 0, which zeros have.
 */
#define GPU_AV_OPAQUE_INDEX_BITS 20

/** For each word: hash = (hash ^ hash >> 15 ^ word) * this.  Its highest bits are the index. */
#define GPU_AV_OPAQUE_MULTIPLIER 0x9e3779b1u
#define GPU_AV_OPAQUE_SHIFT      15

/** What a set in a descriptor buffer has in place of struct gpu_av_set's descriptors. */
struct gpu_av_opaque_set {
   /** They answer for an element that does not exist, and for one that is not judged. */
   struct gpu_av_descriptor outside, unchecked;
   uint64_t table;
   /** Where the set starts, and how much of the buffer follows, or 0 if that is unknown. */
   uint64_t address;
   uint32_t size;
   uint32_t unused;
};

/*
 * gpu_av_binding::first is [ offset 24 | stride 8 ], both in these units.  A stride of 0 means
 * that the binding's descriptors are not judged.
 */
#define GPU_AV_OPAQUE_UNIT        (GPU_AV_OPAQUE_WORDS * sizeof(uint32_t))
#define GPU_AV_OPAQUE_STRIDE_BITS 8

enum gpu_av_heap_type {
   GPU_AV_RESOURCE_HEAP,
   GPU_AV_SAMPLER_HEAP,
   GPU_AV_HEAP_TYPES,
};

/** What a shader with descriptor heaps has in place of its set 0. */
struct gpu_av_heaps {
   /** 0 if descriptors' words are not judged. */
   uint64_t table;
   /** 0 if nothing is judged, as in the struct gpu_av_set that stands in for an unknown one. */
   uint32_t is_known;
   uint32_t unused;

   struct gpu_av_bound_heap {
      uint64_t address;
      uint32_t size, reserved_start, reserved_end;
      uint32_t unused;
   } bound[GPU_AV_HEAP_TYPES];
};

#endif
