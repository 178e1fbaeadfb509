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
   /** An acceleration structure's type, and its place once it has one. */
   VkAccelerationStructureTypeKHR level;
   struct vk_gpu_av_place *place;
   struct list_head place_link;
   /** Memory has the places that are in it, by address. */
   struct hash_table_u64 *places;
   /** The entries of gpu_av_opaque.h that it keeps alive, or NULL. */
   struct set *opaque_entries;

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
   /** A buffer's, if it has one. */
   uint64_t address;
   struct gpu_av_address_range *range;
   /** For a view of an image that can be an attachment, one bit, which is the image's. */
   uint64_t attachment_bit;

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

/** The resource may be NULL.  The device's lock must be held. */
void vk_gpu_av_descriptor_ref_set(struct vk_gpu_av_descriptor_ref *use,
                                  struct vk_gpu_av_resource *resource,
                                  struct gpu_av_descriptor *descriptor);

/** The live buffer that reaches furthest from an address, or NULL.  Needs the device's lock. */
struct vk_gpu_av_resource *vk_gpu_av_buffer_at(const struct vk_gpu_av_device *av, uint64_t address,
                                               uint64_t *rest);

/** How far that is: 0 without one, and VK_WHOLE_SIZE if that is unknown.  Takes the lock. */
uint64_t vk_gpu_av_rest_of_buffer(struct vk_gpu_av_device *av, uint64_t address);

/* vk_gpu_av_views.c */

struct vk_image;
struct vk_image_view;

/** Whether the image can be an attachment, but must not be sampled meanwhile. */
bool vk_gpu_av_forbids_feedback(const struct vk_image *image);

struct gpu_av_descriptor vk_gpu_av_buffer_view_descriptor(struct vk_gpu_av_device *av,
                                                          VkFormat format, uint64_t range);
struct gpu_av_descriptor vk_gpu_av_image_view_descriptor(struct vk_gpu_av_device *av,
                                                         const struct vk_image_view *view);
struct gpu_av_descriptor vk_gpu_av_sampler_descriptor(const VkSamplerCreateInfo *info);

#endif
