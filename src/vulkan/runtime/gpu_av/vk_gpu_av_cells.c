/* SPDX-License-Identifier: MIT */

/* Gives buffers and images their cells and layer words, and marks what the host may write. */

#include "util/bitset.h"
#include "util/u_memset.h"
#include "vk_buffer.h"
#include "vk_format.h"
#include "vk_gpu_av_contents.h"
#include "vk_image.h"
#include "vk_util.h"

/* A buffer's bytes, or a storage image's texels at GPU_AV_CELL_SPAN bytes each. */
#define MAX_FOLLOWED_SIZE (256u << 20)

/* How finely memory remembers where buffers have been. */
#define GRANULE 64

/* A write tag that is older than every command. */
#define WRITTEN 1

#define REACHED_BY_SHADERS                                                                         \
   (VK_BUFFER_USAGE_2_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_2_SHADER_DEVICE_ADDRESS_BIT)

#define WRITTEN_UNSEEN                                                                             \
   (VK_BUFFER_USAGE_2_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT |                                          \
    VK_BUFFER_USAGE_2_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT |                                  \
    VK_BUFFER_USAGE_2_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR |                                     \
    VK_BUFFER_USAGE_2_VIDEO_ENCODE_DST_BIT_KHR)

#define READ_BY_SHADERS (VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT)

#define FOLLOWED_IMAGE_USAGE                                                                       \
   (READ_BY_SHADERS | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |          \
    VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT |            \
    VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT | VK_IMAGE_USAGE_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT |        \
    VK_IMAGE_USAGE_FRAGMENT_SHADING_RATE_ATTACHMENT_BIT_KHR)

static void
finish_cells(struct vk_gpu_av_object *object)
{
   vk_gpu_av_heap_free(&object->device->heap, &((struct vk_gpu_av_cells *)object)->memory);
}

/* The cells start as unwritten, and so do the layers.  The device's lock must be held. */
static struct vk_gpu_av_cells *
create_cells(struct vk_gpu_av_resource *resource, uint64_t count, uint32_t layers)
{
   struct vk_gpu_av_device *av = resource->object.device;
   struct vk_gpu_av_cells *cells =
      vk_gpu_av_object_create(av, sizeof(*cells), resource->object.type, finish_cells);
   const uint64_t size = count * sizeof(struct gpu_av_cell);

   if (!cells ||
       !vk_gpu_av_heap_alloc(&av->heap, size + layers * sizeof(uint32_t), &cells->memory)) {
      vk_gpu_av_out_of_memory(av, resource->object.type);
      vk_gpu_av_unref(cells);
      return NULL;
   }

   memset(cells->memory.map, 0, size);
   util_memset32((char *)cells->memory.map + size, BITFIELD_MASK(GPU_AV_LAYER_LEVELS), layers);
   cells->count = count;
   list_add(&cells->link, &av->contents.cells);
   return resource->cells = cells;
}

static bool
is_too_large(struct vk_gpu_av_device *av, uint64_t size, const char *what)
{
   if (size > MAX_FOLLOWED_SIZE) {
      gpu_av_report_notice(av->session,
                           "%s of %" PRIu64 " MiB is left out of memory-race and uninit-memory, "
                           "whose limit is %u MiB",
                           what, DIV_ROUND_UP(size, 1u << 20), MAX_FOLLOWED_SIZE >> 20);
   }
   return size > MAX_FOLLOWED_SIZE;
}

/* The bytes count from the buffer's first, and may lie in the padding on either side. */
static void
mark_written(const struct vk_gpu_av_resource *buffer, int64_t start, int64_t end)
{
   struct gpu_av_cell *cells = buffer->cells->memory.map;
   const int64_t padding =
      (int64_t)((buffer->contents.cells - buffer->cells->memory.address) / GPU_AV_CELL_SCALE);

   for (int64_t i = (start + padding) / GPU_AV_CELL_SPAN; i * GPU_AV_CELL_SPAN < end + padding;
        i++) {
      if (!cells[i].write)
         cells[i].write = WRITTEN;
   }
}

static void
assume_written(struct vk_gpu_av_resource *buffer, uint64_t start, uint64_t end)
{
   struct vk_gpu_av_cells *cells = buffer->cells;
   if (!cells || buffer->object.type != VK_OBJECT_TYPE_BUFFER)
      return;

   end = MIN2(end, cells->written_from);
   if (start < end)
      mark_written(buffer, (int64_t)start, (int64_t)end);
   if (start < end && end == cells->written_from)
      cells->written_from = start;
}

void
vk_gpu_av_assume_written(struct vk_gpu_av_resource *buffer, uint64_t offset, uint64_t size)
{
   if (!buffer || !buffer->cells)
      return;

   simple_mtx_lock(&buffer->object.device->lock);
   assume_written(buffer, offset, offset + MIN2(size, buffer->size));
   simple_mtx_unlock(&buffer->object.device->lock);
}

/* The same for a range of the memory that the buffer is bound to. */
static void
assume_memory_written(struct vk_gpu_av_resource *buffer, uint64_t start, uint64_t end)
{
   const uint64_t offset = buffer->memory_offset;
   if (end > offset)
      assume_written(buffer, MAX2(start, offset) - offset, end - offset);
}

static void
assume_children_written(struct vk_gpu_av_resource *memory, uint64_t start, uint64_t end)
{
   list_for_each_entry(struct vk_gpu_av_tie, tie, &memory->children, link)
      assume_memory_written(tie->child, start, end);
}

/* From now on the range, and all between it and earlier ones, may be written unseen. */
static void
open_range(struct vk_gpu_av_resource *memory, uint64_t start, uint64_t end)
{
   struct vk_gpu_av_memory_use *use = &memory->use;
   if (use->open_end && start >= use->open_start && end <= use->open_end)
      return;

   use->open_start = use->open_end ? MIN2(use->open_start, start) : start;
   use->open_end = MAX2(use->open_end, end);
   assume_children_written(memory, use->open_start, use->open_end);
}

static void
note_mapping(struct vk_gpu_av_device *av, VkDeviceMemory handle, uint64_t offset, uint64_t size)
{
   struct vk_gpu_av_resource *memory = vk_gpu_av_get(av, handle);
   if (!memory)
      return;

   simple_mtx_lock(&av->lock);
   open_range(memory, offset, offset + MIN2(size, memory->size - offset));
   simple_mtx_unlock(&av->lock);
}

VKAPI_ATTR VkResult VKAPI_CALL
vk_gpu_av_contents_MapMemory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset,
                             VkDeviceSize size, VkMemoryMapFlags flags, void **data)
{
   VK_GPU_AV_FROM(device);
   note_mapping(av, memory, offset, size);
   return av->next->MapMemory(device, memory, offset, size, flags, data);
}

VKAPI_ATTR VkResult VKAPI_CALL
vk_gpu_av_contents_MapMemory2(VkDevice device, const VkMemoryMapInfo *info, void **data)
{
   VK_GPU_AV_FROM(device);
   note_mapping(av, info->memory, info->offset, info->size);
   return av->next->MapMemory2(device, info, data);
}

/* Any other structure in the chain may import, export or fill the memory. */
static bool
starts_undefined(const VkMemoryAllocateInfo *info)
{
   vk_foreach_struct_const(next, info->pNext) {
      if (next->sType == VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO
             ? ((const VkMemoryAllocateFlagsInfo *)next)->flags &
                  VK_MEMORY_ALLOCATE_ZERO_INITIALIZE_BIT_EXT
             : next->sType != VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO &&
                  next->sType != VK_STRUCTURE_TYPE_MEMORY_PRIORITY_ALLOCATE_INFO_EXT)
         return false;
   }
   return true;
}

void
vk_gpu_av_follow_memory(struct vk_gpu_av_resource *memory, const VkMemoryAllocateInfo *info)
{
   if (memory && !starts_undefined(info))
      memory->use.open_end = memory->size;
}

/* Buffers that share bytes, at once or one after the other, see each other's writes. */
static void
note_aliases(struct vk_gpu_av_resource *buffer, struct vk_gpu_av_resource *memory, uint64_t offset)
{
   struct vk_gpu_av_memory_use *use = &memory->use;
   const uint64_t words = BITSET_WORDS(DIV_ROUND_UP(memory->size, GRANULE));
   const uint64_t end = MIN2(offset + buffer->size, memory->size);

   if (!use->once_bound)
      use->once_bound = calloc(2 * words, sizeof(BITSET_WORD));
   if (!use->once_bound) {
      open_range(memory, 0, memory->size);
      return;
   }

   BITSET_WORD *bound = use->bound = use->once_bound + words;
   bool meets_another = false;
   for (uint64_t granule = offset / GRANULE; granule * GRANULE < end; granule++) {
      if (BITSET_TEST(use->once_bound, granule))
         assume_memory_written(buffer, granule * GRANULE, (granule + 1) * GRANULE);
      meets_another |= BITSET_TEST(bound, granule) != 0;
      BITSET_SET(use->once_bound, granule);
      BITSET_SET(bound, granule);
   }

   if (meets_another) {
      list_for_each_entry(struct vk_gpu_av_tie, tie, &memory->children, link) {
         if (tie->child != buffer)
            assume_memory_written(tie->child, offset, end);
      }
   }
}

/* What the page table has for each of a buffer's pages. */
static uint64_t
page_base(const struct vk_gpu_av_resource *buffer)
{
   return buffer->contents.cells - buffer->cells->address * GPU_AV_CELL_SCALE;
}

/* A page that another buffer has keeps its entry, so pointers do not reach our cells there. */
static void
map_pages(struct vk_gpu_av_resource *buffer)
{
   const uint64_t address = buffer->cells->address;

   for (uint64_t page = ROUND_DOWN_TO(address, GPU_AV_PAGE_SIZE); page < address + buffer->size;
        page += GPU_AV_PAGE_SIZE) {
      uint64_t *entry = vk_gpu_av_page_entry(buffer->object.device, page);
      if (entry && !*entry)
         *entry = page_base(buffer);
      else
         assume_written(buffer, MAX2(page, address) - address, page + GPU_AV_PAGE_SIZE - address);
   }
}

static void
unmap_pages(struct vk_gpu_av_resource *buffer)
{
   const uint64_t address = buffer->cells->address;

   for (uint64_t page = ROUND_DOWN_TO(address, GPU_AV_PAGE_SIZE); page < address + buffer->size;
        page += GPU_AV_PAGE_SIZE) {
      uint64_t *entry = vk_gpu_av_page_entry(buffer->object.device, page);
      if (entry && *entry == page_base(buffer))
         *entry = 0;
   }
}

/* A buffer with an address has cells for its whole pages, and for an access that leaves the last.
 */
static void
add_buffer_cells(struct vk_gpu_av_resource *resource, const struct vk_buffer *buffer)
{
   const bool has_address = buffer->usage & VK_BUFFER_USAGE_2_SHADER_DEVICE_ADDRESS_BIT;
   const uint64_t before = has_address ? buffer->device_address % GPU_AV_PAGE_SIZE : 0;
   const uint64_t size = has_address
                            ? align64(before + buffer->size, GPU_AV_PAGE_SIZE) + GPU_AV_PAGE_SIZE
                            : align64(buffer->size, GPU_AV_CELL_SPAN);

   struct vk_gpu_av_cells *cells = create_cells(resource, size / GPU_AV_CELL_SPAN, 0);
   if (!cells)
      return;

   cells->written_from = buffer->size;
   resource->contents.cells = cells->memory.address + before * GPU_AV_CELL_SCALE;
   resource->contents.size = resource->contents.rest = buffer->size;

   if (has_address) {
      cells->address = buffer->device_address;
      mark_written(resource, -(int64_t)before, 0);
      mark_written(resource, (int64_t)align64(buffer->size, GPU_AV_CELL_SPAN),
                   (int64_t)(size - before));
      map_pages(resource);
   }
   if (buffer->usage & WRITTEN_UNSEEN)
      assume_written(resource, 0, buffer->size);
}

void
vk_gpu_av_follow_binding(struct vk_gpu_av_resource *resource, struct vk_gpu_av_resource *memory,
                         uint64_t offset)
{
   if (!resource || !memory || memory->object.type != VK_OBJECT_TYPE_DEVICE_MEMORY)
      return;

   struct vk_gpu_av_device *av = resource->object.device;
   struct vk_object_base *base = vk_gpu_av_base(resource->object.handle);
   const struct vk_buffer *buffer =
      base->type == VK_OBJECT_TYPE_BUFFER ? container_of(base, struct vk_buffer, base) : NULL;
   const bool has_cells =
      buffer && (buffer->usage & REACHED_BY_SHADERS) && !is_too_large(av, buffer->size, "a buffer");

   simple_mtx_lock(&av->lock);
   if (has_cells)
      add_buffer_cells(resource, buffer);

   if (buffer) {
      resource->memory_offset = offset;
      note_aliases(resource, memory, offset);
      assume_memory_written(resource, memory->use.open_start, memory->use.open_end);
   } else if (container_of(base, struct vk_image, base)->tiling == VK_IMAGE_TILING_LINEAR) {
      open_range(memory, 0, memory->size);
   }
   simple_mtx_unlock(&av->lock);
}

static bool
has_layer_words(const struct vk_image *image, const VkImageCreateInfo *info)
{
   const VkImageCreateFlags shared = VK_IMAGE_CREATE_ALIAS_BIT | VK_IMAGE_CREATE_SPARSE_BINDING_BIT;
   const VkImageUsageFlags usage = image->usage | image->stencil_usage;

   return (usage & READ_BY_SHADERS) && !(usage & ~FOLLOWED_IMAGE_USAGE) &&
          !(image->create_flags & shared) && !image->external_handle_types &&
          image->tiling == VK_IMAGE_TILING_OPTIMAL && image->mip_levels <= GPU_AV_LAYER_LEVELS &&
          info->initialLayout == VK_IMAGE_LAYOUT_UNDEFINED &&
          vk_format_get_plane_count(image->format) == 1 &&
          !vk_find_struct_const(info->pNext, IMAGE_SWAPCHAIN_CREATE_INFO_KHR);
}

/* How many texels the levels before this one have, in all layers. */
static uint64_t
texels_before(const struct vk_image *image, uint32_t level)
{
   uint64_t texels = 0;
   while (level--) {
      const VkExtent3D extent = vk_image_mip_level_extent(image, level);
      texels += (uint64_t)extent.width * extent.height * extent.depth * image->array_layers;
   }
   return texels;
}

/* With smaller texels, the cells would take more than four times the image's memory. */
static bool
has_texel_cells(const struct vk_image *image)
{
   return (image->usage & VK_IMAGE_USAGE_STORAGE_BIT) && image->samples == 1 &&
          vk_format_get_plane_count(image->format) == 1 &&
          !vk_format_is_compressed(image->format) &&
          vk_format_get_blocksize(image->format) >= GPU_AV_CELL_SPAN;
}

void
vk_gpu_av_follow_image(struct vk_gpu_av_resource *resource, const VkImageCreateInfo *info)
{
   if (!resource)
      return;

   struct vk_gpu_av_device *av = resource->object.device;
   const struct vk_image *image =
      container_of(vk_gpu_av_base(resource->object.handle), struct vk_image, base);
   const uint32_t layers =
      gpu_av_check_enabled(&av->options, GPU_AV_UNINIT_MEMORY) && has_layer_words(image, info)
         ? image->array_layers
         : 0;
   uint64_t texels =
      gpu_av_check_enabled(&av->options, GPU_AV_MEMORY_RACE) && has_texel_cells(image)
         ? texels_before(image, image->mip_levels)
         : 0;
   if (is_too_large(av, texels * GPU_AV_CELL_SPAN, "a storage image"))
      texels = 0;

   simple_mtx_lock(&av->lock);
   if ((layers || texels) && create_cells(resource, texels, layers)) {
      resource->contents.cells = resource->cells->memory.address;
      resource->contents.layers = resource->contents.cells + texels * sizeof(struct gpu_av_cell);
      resource->contents.layer_count = layers;
   }
   simple_mtx_unlock(&av->lock);
}

static void
follow_texels(struct gpu_av_contents *contents, uint64_t cells, const struct vk_image_view *view)
{
   const struct vk_image *image = view->image;
   const VkExtent3D extent = vk_image_mip_level_extent(image, view->base_mip_level);
   const bool is_3d = image->image_type == VK_IMAGE_TYPE_3D;
   const bool is_whole = view->view_type == VK_IMAGE_VIEW_TYPE_3D;
   const uint32_t first = is_whole ? view->storage.z_slice_offset : view->base_array_layer;
   const uint32_t count = is_whole ? view->storage.z_slice_count : view->layer_count;
   if (is_3d && first + count > extent.depth)
      return;

   const uint64_t texel =
      texels_before(image, view->base_mip_level) + (uint64_t)first * extent.width * extent.height;
   const bool is_1d = image->image_type == VK_IMAGE_TYPE_1D;
   contents->cells = cells + texel * sizeof(struct gpu_av_cell);
   contents->extent[0] = extent.width;
   contents->extent[1] = is_1d ? count : extent.height;
   contents->extent[2] = is_1d ? 1 : count;
}

void
vk_gpu_av_follow_view(struct vk_gpu_av_resource *resource, const struct vk_image_view *view)
{
   if (!resource || !resource->parent)
      return;

   const struct vk_gpu_av_resource *image = resource->parent;
   const bool is_3d = view->image->image_type == VK_IMAGE_TYPE_3D;

   simple_mtx_lock(&resource->object.device->lock);
   if (image->cells && image->cells->count)
      follow_texels(&resource->contents, image->contents.cells, view);
   if (image->contents.layer_count) {
      resource->contents.layers =
         image->contents.layers + (is_3d ? 0 : view->base_array_layer) * sizeof(uint32_t);
      resource->contents.layer_count = is_3d ? 1 : view->layer_count;
      resource->contents.levels = BITFIELD_RANGE(view->base_mip_level, view->level_count);
   }
   simple_mtx_unlock(&resource->object.device->lock);
}

static void
hide_layers(struct vk_gpu_av_resource *resource)
{
   resource->contents.layer_count = 0;
   list_for_each_entry(struct vk_gpu_av_descriptor_ref, use, &resource->uses, link) {
      if (use->contents)
         use->contents->layer_count = 0;
   }
   list_for_each_entry(struct vk_gpu_av_tie, tie, &resource->children, link)
      hide_layers(tie->child);
}

void
vk_gpu_av_stop_following(struct vk_gpu_av_resource *image)
{
   if (!image)
      return;

   simple_mtx_lock(&image->object.device->lock);
   hide_layers(image);
   simple_mtx_unlock(&image->object.device->lock);
}

/* The granules at either end may be another buffer's too. */
static void
leave_memory(const struct vk_gpu_av_resource *buffer, struct vk_gpu_av_resource *memory)
{
   const uint64_t offset = buffer->memory_offset;
   const uint64_t end = MIN2(offset + buffer->size, memory->size) / GRANULE;

   for (uint64_t granule = DIV_ROUND_UP(offset, GRANULE); granule < end; granule++)
      BITSET_CLEAR(memory->use.bound, granule);
}

void
vk_gpu_av_release_contents(struct vk_gpu_av_resource *resource)
{
   list_for_each_entry(struct vk_gpu_av_descriptor_ref, use, &resource->uses, link) {
      if (use->contents)
         use->contents->size = use->contents->layer_count = use->contents->extent[0] = 0;
   }

   if (resource->object.type == VK_OBJECT_TYPE_BUFFER && resource->parent &&
       resource->parent->use.bound)
      leave_memory(resource, resource->parent);
   if (resource->cells && resource->cells->address)
      unmap_pages(resource);
   if (resource->cells)
      list_del(&resource->cells->link);

   vk_gpu_av_unref(resource->cells);
   free(resource->use.once_bound);
   resource->cells = NULL;
   resource->use = (struct vk_gpu_av_memory_use){ 0 };
   resource->contents = (struct gpu_av_contents){ 0 };
}

static void
expire(uint64_t *tag, uint32_t first, uint32_t count)
{
   const uint64_t old = p_atomic_read(tag);
   if ((uint32_t)(old >> (64 - GPU_AV_SERIAL_BITS)) - first < count)
      *tag = (uint32_t)old;
}

void
vk_gpu_av_expire_tags(struct vk_gpu_av_device *av, uint32_t first, uint32_t count)
{
   simple_mtx_lock(&av->lock);
   list_for_each_entry(struct vk_gpu_av_cells, cells, &av->contents.cells, link) {
      struct gpu_av_cell *cell = cells->memory.map;
      for (uint64_t i = 0; i < cells->count; i++) {
         expire(&cell[i].write, first, count);
         expire(&cell[i].read, first, count);
      }
   }
   simple_mtx_unlock(&av->lock);
}
