/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_OPAQUE_H
#define GPU_AV_OPAQUE_H

/* Sets in descriptor buffers.
 *
 * The application copies their descriptors as bytes, so they have no shadow.  But every valid one
 * has come from vkGetDescriptorEXT(), which sets a bit for the hash of its first words.  One whose
 * bit is clear was never written.  A collision can hide that, but not invent it.
 */

#include <stdint.h>

#define GPU_AV_OPAQUE_WORDS     4
#define GPU_AV_OPAQUE_HASH_BITS 25

/** For each word: hash = (hash ^ hash >> 15 ^ word) * this.  Its highest bits count. */
#define GPU_AV_OPAQUE_MULTIPLIER 0x9e3779b1u
#define GPU_AV_OPAQUE_SHIFT      15

/** What such a set has in place of struct gpu_av_set's descriptors. */
struct gpu_av_opaque_set {
   uint64_t known_hashes;
   /** Where the set starts, and how much of the buffer follows.  The size is 0 if that is unknown.
    */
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

#endif
