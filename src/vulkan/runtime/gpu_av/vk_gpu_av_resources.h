/* SPDX-License-Identifier: MIT */

#ifndef VK_GPU_AV_RESOURCES_H
#define VK_GPU_AV_RESOURCES_H

#include "gpu_av/abi/gpu_av_contents.h"
#include "util/bitset.h"
#include "vk_gpu_av_device.h"

/** Makes a resource die with one thing that it is made from. */
struct vk_gpu_av_tie {
   struct list_head link;
   struct vk_gpu_av_resource *child;
   /** A disjoint image has one for each plane. */
   struct vk_gpu_av_tie *next;
};

/** A resource's cells, and after them its layer words.  Recordings that use them hold them too. */
struct vk_gpu_av_cells {
   struct vk_gpu_av_object object;
   struct list_head link;
   struct gpu_av_memory memory;
   uint64_t count;
   /** A buffer's address if it is in the page table, and from where on all of it is written. */
   uint64_t address, written_from;
};

/** What may have written to device memory, other than through one buffer. */
struct vk_gpu_av_memory_use {
   /** The bytes that the host, or another device, can reach. */
   uint64_t open_start, open_end;
   /** The granules that a buffer has ever been bound to, and those that one is bound to now. */
   BITSET_WORD *once_bound, *bound;
};

/** Memory, a swapchain, a buffer, an image, a view, a sampler or an acceleration structure. */
struct vk_gpu_av_resource {
   struct vk_gpu_av_object object;

   /** In bytes, or 0 where that means nothing. */
   uint64_t size;
   /** What it adds to a descriptor: a view's texels, and its shape and format as flags. */
   struct gpu_av_descriptor descriptor;
   /** Whether it is an acceleration structure that can only be a bottom-level one. */
   bool bottom_level;
   /** Memory has, by address, where structures are in it.  Those in one place are linked. */
   struct hash_table_u64 *places;
   struct list_head place_link;

   /** Whether it, or what it is made from, was destroyed. */
   bool dead;
   /** Where, if the user wants backtraces. */
   struct gpu_av_backtrace *died_at;
   struct vk_gpu_av_resource *parent;
   struct vk_gpu_av_tie tie;
   /** Of struct vk_gpu_av_tie */
   struct list_head children;
   /** Of struct vk_gpu_av_descriptor_ref */
   struct list_head uses;
   struct gpu_av_address_range *range;

   /* The rest is for vk_gpu_av_contents.h, and is zero without it. */
   struct gpu_av_contents contents;
   struct vk_gpu_av_cells *cells;
   uint64_t memory_offset;
   struct vk_gpu_av_memory_use use;
};

/** Lets a resource reach a descriptor that refers to it, so that shaders need not look further. */
struct vk_gpu_av_descriptor_ref {
   struct list_head link;
   struct vk_gpu_av_resource *resource;
   struct gpu_av_descriptor *descriptor;
   /** NULL unless the set has contents for this reference. */
   struct gpu_av_contents *contents;
};

/* The device's lock must be held for these two. */

/** The resource may be NULL. */
void vk_gpu_av_descriptor_ref_set(struct vk_gpu_av_descriptor_ref *use,
                                  struct vk_gpu_av_resource *resource,
                                  struct gpu_av_descriptor *descriptor);

/** Call before a descriptor refers to the structure.  It may then be built through an alias. */
void vk_gpu_av_place_structure(struct vk_gpu_av_device *av, VkAccelerationStructureKHR handle);

/* vk_gpu_av_views.c */

struct vk_image_view;

struct gpu_av_descriptor vk_gpu_av_buffer_view_descriptor(struct vk_gpu_av_device *av,
                                                          VkFormat format, uint64_t range);
struct gpu_av_descriptor vk_gpu_av_image_view_descriptor(struct vk_gpu_av_device *av,
                                                         const struct vk_image_view *view);
struct gpu_av_descriptor vk_gpu_av_sampler_descriptor(const VkSamplerCreateInfo *info);

#endif
