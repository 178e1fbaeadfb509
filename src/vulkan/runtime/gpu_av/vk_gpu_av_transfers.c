/* SPDX-License-Identifier: MIT */

/* Commands that write without a shader.  A dispatch of ours does to the cells and layer words
 * what the command does to the contents, at the same place in the queue's order.
 */

#include "gpu_av/base/gpu_av_wrap.h"
#include "vk_gpu_av_contents.h"
#include "vk_gpu_av_meta.h"
#include "vk_image.h"

#define BYTES_PER_WORKGROUP (256 * GPU_AV_TRANSFER_WORKGROUP)
#define MAX_WORKGROUPS      1024

const char *
vk_gpu_av_transfers_init(struct vk_gpu_av_device *av)
{
   if (!gpu_av_tracks_contents(&av->options))
      return NULL;
   if (!av->driver->dispatch)
      return "the driver cannot run the shader that follows transfers";

   struct gpu_av_site site = { .facts = { .kind = GPU_AV_SITE_CONTENTS,
                                          .rule = GPU_AV_RULE_BUFFER_RACE,
                                          .set = GPU_AV_TRANSFER_SET } };
   struct gpu_av_site_table *table = av->transfer.table =
      gpu_av_site_table_create(NULL, VK_GPU_AV_TRANSFER_KEY);
   for (int row = GPU_AV_TRANSFER_READ; row <= GPU_AV_TRANSFER_WRITE; row++) {
      site.facts.access = row == GPU_AV_TRANSFER_READ ? GPU_AV_ACCESS_LOAD : GPU_AV_ACCESS_STORE;
      if (!table || gpu_av_site_table_add(table, &site) != row)
         return "out of memory";
   }

   nir_shader *nir =
      nir_gpu_av_build_transfer(table, gpu_av_check_enabled(&av->options, GPU_AV_MEMORY_RACE));
   return vk_gpu_av_meta_init(av, &av->transfer, nir) ? NULL : "out of memory";
}

static void
full_barrier(const struct vk_gpu_av_device *av, VkCommandBuffer handle)
{
   vk_gpu_av_meta_barrier(av, handle, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                          VK_ACCESS_2_SHADER_READ_BIT | VK_ACCESS_2_SHADER_WRITE_BIT);
}

/* The application's barriers are for its own stages, which need not include compute. */
static void
run_job(struct vk_gpu_av_command_buffer *cmd, VkCommandBuffer handle, struct gpu_av_transfer job,
        struct vk_gpu_av_cells *cells)
{
   struct vk_gpu_av_device *av = cmd->object.device;
   const uint32_t workgroups =
      CLAMP(DIV_ROUND_UP(job.size, BYTES_PER_WORKGROUP), 1, MAX_WORKGROUPS);
   uint64_t address;
   struct gpu_av_transfer *hidden =
      vk_gpu_av_recording_alloc(cmd->recording, sizeof(job), &address);
   if (!hidden || !vk_gpu_av_recording_hold(cmd->recording, cells)) {
      vk_gpu_av_out_of_memory(av, VK_OBJECT_TYPE_COMMAND_BUFFER);
      return;
   }

   job.invocations = workgroups * GPU_AV_TRANSFER_WORKGROUP;
   *hidden = job;
   full_barrier(av, handle);
   vk_gpu_av_meta_dispatch(av, &av->transfer, handle, address, workgroups, false);
   full_barrier(av, handle);
}

static void
update_layers(VkCommandBuffer handle, VkImage image_handle, const VkImageSubresourceRange *range,
              enum gpu_av_loss loss)
{
   VK_GPU_AV_FROM(handle);
   VK_FROM_HANDLE(vk_image, image, image_handle);
   struct vk_gpu_av_command_buffer *cmd = vk_gpu_av_recording_into(av, handle);
   struct vk_gpu_av_resource *resource = vk_gpu_av_get(av, image_handle);
   if (!resource || !p_atomic_read(&resource->contents.layer_count))
      return;

   if (!cmd || !vk_gpu_av_can_dispatch(av, handle)) {
      if (!loss)
         vk_gpu_av_stop_following(resource);
      return;
   }

   /* One word stands for all slices of a level, and for all aspects. */
   const bool is_3d = image->image_type == VK_IMAGE_TYPE_3D;
   const uint32_t first = is_3d ? 0 : MIN2(range->baseArrayLayer, image->array_layers);
   const uint32_t level = MIN2(range->baseMipLevel, image->mip_levels);
   const bool some_slices =
      is_3d && (image->create_flags & VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT) &&
      (range->baseArrayLayer || range->layerCount != VK_REMAINING_ARRAY_LAYERS);
   if (loss && (some_slices || (image->aspects & ~range->aspectMask)))
      return;

   const uint32_t command = MIN2(cmd->recording->actions, GPU_AV_LAYER_MAX_COMMAND);
   const struct gpu_av_transfer job = {
      .record = av->fallback.record,
      .layers = resource->contents.layers + first * sizeof(uint32_t),
      .layer_count = MIN2(range->layerCount, image->array_layers - first),
      .levels = BITFIELD_RANGE(level, MIN2(range->levelCount, image->mip_levels - level)),
      .loss = loss ? command << GPU_AV_LAYER_COMMAND_SHIFT | loss << GPU_AV_LAYER_LEVELS : 0,
   };
   run_job(cmd, handle, job, resource->cells);
}

void
vk_gpu_av_define_layers(VkCommandBuffer handle, VkImage image, const VkImageSubresourceRange *range)
{
   update_layers(handle, image, range, GPU_AV_NEVER_WRITTEN);
}

void
vk_gpu_av_discard_layers(VkCommandBuffer handle, VkImage image,
                         const VkImageSubresourceRange *range, enum gpu_av_loss loss)
{
   assert(loss != GPU_AV_NEVER_WRITTEN);
   update_layers(handle, image, range, loss);
}

void
vk_gpu_av_define_region(VkCommandBuffer handle, VkImage image,
                        const VkImageSubresourceLayers *layers)
{
   const VkImageSubresourceRange range = { layers->aspectMask, layers->mipLevel, 1,
                                           layers->baseArrayLayer, layers->layerCount };
   vk_gpu_av_define_layers(handle, image, &range);
}

/* A command that reads and writes buffers. */
struct transfer {
   VkCommandBuffer handle;
   const char *name;
   /* By enum gpu_av_transfer_row.  Either may be NULL. */
   struct vk_gpu_av_resource *buffers[2];
   /* 0 until it is needed. */
   uint64_t record;
};

static struct transfer
begin_transfer(VkCommandBuffer handle, const char *name, VkBuffer source, VkBuffer destination)
{
   VK_GPU_AV_FROM(handle);
   return (struct transfer){ handle,
                             name,
                             { vk_gpu_av_get(av, source), vk_gpu_av_get(av, destination) } };
}

/* Returns the record's address, or 0 without memory. */
static uint64_t
add_command(struct vk_gpu_av_command_buffer *cmd, const struct transfer *transfer)
{
   struct vk_gpu_av_recording *recording = cmd->recording;
   const uint64_t order = vk_gpu_av_add_order(cmd, NULL, false);
   struct vk_gpu_av_resource **buffers =
      linear_alloc_array(recording->linear, struct vk_gpu_av_resource *, 2);
   const struct vk_gpu_av_command command = { .name = transfer->name,
                                              .table = cmd->object.device->transfer.table,
                                              .buffers = buffers };
   uint64_t address;
   struct gpu_av_record *record =
      order && buffers ? vk_gpu_av_add_own_command(recording, command, &address) : NULL;
   if (!record)
      return 0;

   for (unsigned i = 0; i < ARRAY_SIZE(transfer->buffers); i++)
      buffers[i] = vk_gpu_av_recording_hold(recording, transfer->buffers[i]);
   record->order = order;
   recording->room.faults += ARRAY_SIZE(transfer->buffers);
   recording->room.sites += recording->has_transfers ? 0 : ARRAY_SIZE(transfer->buffers);
   recording->has_transfers = true;
   return address;
}

static void
touch(struct transfer *transfer, enum gpu_av_transfer_row row, uint64_t offset, uint64_t size)
{
   VK_GPU_AV_FROM(transfer->handle);
   struct vk_gpu_av_command_buffer *cmd = vk_gpu_av_recording_into(av, transfer->handle);
   struct vk_gpu_av_resource *buffer = transfer->buffers[row];
   if (!buffer || !buffer->cells || offset >= buffer->size)
      return;

   /* Nothing makes a buffer undefined again, so marking it early can only hide a finding. */
   const bool finds_races = gpu_av_check_enabled(&av->options, GPU_AV_MEMORY_RACE);
   if (row == GPU_AV_TRANSFER_READ ? !finds_races : !finds_races && !buffer->cells->written_from)
      return;

   if (cmd && !transfer->record && vk_gpu_av_can_dispatch(av, transfer->handle))
      transfer->record = add_command(cmd, transfer);
   if (!transfer->record) {
      if (row == GPU_AV_TRANSFER_WRITE)
         vk_gpu_av_assume_written(buffer, offset, size);
      return;
   }

   const struct gpu_av_transfer job = { .record = transfer->record,
                                        .cells = buffer->contents.cells,
                                        .offset = offset,
                                        .size = MIN2(size, buffer->size - offset),
                                        .row = row };
   run_job(cmd, transfer->handle, job, buffer->cells);
}

static void
write_buffer(VkCommandBuffer handle, const char *name, VkBuffer buffer, uint64_t offset,
             uint64_t size)
{
   struct transfer transfer = begin_transfer(handle, name, VK_NULL_HANDLE, buffer);
   touch(&transfer, GPU_AV_TRANSFER_WRITE, offset, size);
}

/* For a command whose writes start here, and whose size is not worked out. */
static void
write_rest(VkCommandBuffer handle, VkBuffer buffer, uint64_t offset)
{
   VK_GPU_AV_FROM(handle);
   vk_gpu_av_assume_written(vk_gpu_av_get(av, buffer), offset, VK_WHOLE_SIZE);
}

#define COPY_BUFFER(name, source, destination, count, regions)                                     \
   struct transfer transfer = begin_transfer(handle, name, source, destination);                   \
   for (uint32_t i = 0; i < (count); i++) {                                                        \
      touch(&transfer, GPU_AV_TRANSFER_READ, (regions)[i].srcOffset, (regions)[i].size);           \
      touch(&transfer, GPU_AV_TRANSFER_WRITE, (regions)[i].dstOffset, (regions)[i].size);          \
   }

#define EACH(count, call)                                                                          \
   for (uint32_t i = 0; i < (count); i++)                                                          \
   (call)

#define DEFINE_REGIONS(field)                                                                      \
   EACH(info->regionCount,                                                                         \
        vk_gpu_av_define_region(handle, info->dstImage, &info->pRegions[i].field))

#define WRAP(name, parameters, arguments, effect)                                                  \
   VKAPI_ATTR void VKAPI_CALL vk_gpu_av_contents_##name parameters                                 \
   {                                                                                               \
      VK_GPU_AV_FROM(handle);                                                                      \
      effect;                                                                                      \
      av->next->name arguments;                                                                    \
   }

WRAP(CmdCopyBuffer,
     (VkCommandBuffer handle, VkBuffer source, VkBuffer buffer, uint32_t count,
      const VkBufferCopy *regions),
     (handle, source, buffer, count, regions),
     COPY_BUFFER("vkCmdCopyBuffer", source, buffer, count, regions))
WRAP(CmdCopyBuffer2, (VkCommandBuffer handle, const VkCopyBufferInfo2 *info), (handle, info),
     COPY_BUFFER("vkCmdCopyBuffer2", info->srcBuffer, info->dstBuffer, info->regionCount,
                 info->pRegions))
WRAP(CmdFillBuffer,
     (VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset, VkDeviceSize size,
      uint32_t data),
     (handle, buffer, offset, size, data),
     write_buffer(handle, "vkCmdFillBuffer", buffer, offset, size))
WRAP(CmdUpdateBuffer,
     (VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset, VkDeviceSize size,
      const void *data),
     (handle, buffer, offset, size, data),
     write_buffer(handle, "vkCmdUpdateBuffer", buffer, offset, size))

WRAP(CmdCopyImageToBuffer,
     (VkCommandBuffer handle, VkImage image, VkImageLayout layout, VkBuffer buffer, uint32_t count,
      const VkBufferImageCopy *regions),
     (handle, image, layout, buffer, count, regions),
     EACH(count, write_rest(handle, buffer, regions[i].bufferOffset)))
WRAP(CmdCopyImageToBuffer2, (VkCommandBuffer handle, const VkCopyImageToBufferInfo2 *info),
     (handle, info),
     EACH(info->regionCount, write_rest(handle, info->dstBuffer, info->pRegions[i].bufferOffset)))
WRAP(CmdCopyQueryPoolResults,
     (VkCommandBuffer handle, VkQueryPool pool, uint32_t first, uint32_t count, VkBuffer buffer,
      VkDeviceSize offset, VkDeviceSize stride, VkQueryResultFlags flags),
     (handle, pool, first, count, buffer, offset, stride, flags),
     write_rest(handle, buffer, offset))
WRAP(CmdWriteBufferMarkerAMD,
     (VkCommandBuffer handle, VkPipelineStageFlagBits stage, VkBuffer buffer, VkDeviceSize offset,
      uint32_t marker),
     (handle, stage, buffer, offset, marker),
     vk_gpu_av_assume_written(vk_gpu_av_get(av, buffer), offset, sizeof(marker)))
WRAP(CmdWriteBufferMarker2AMD,
     (VkCommandBuffer handle, VkPipelineStageFlags2 stage, VkBuffer buffer, VkDeviceSize offset,
      uint32_t marker),
     (handle, stage, buffer, offset, marker),
     vk_gpu_av_assume_written(vk_gpu_av_get(av, buffer), offset, sizeof(marker)))

WRAP(CmdCopyImage,
     (VkCommandBuffer handle, VkImage source, VkImageLayout from, VkImage image, VkImageLayout to,
      uint32_t count, const VkImageCopy *regions),
     (handle, source, from, image, to, count, regions),
     EACH(count, vk_gpu_av_define_region(handle, image, &regions[i].dstSubresource)))
WRAP(CmdBlitImage,
     (VkCommandBuffer handle, VkImage source, VkImageLayout from, VkImage image, VkImageLayout to,
      uint32_t count, const VkImageBlit *regions, VkFilter filter),
     (handle, source, from, image, to, count, regions, filter),
     EACH(count, vk_gpu_av_define_region(handle, image, &regions[i].dstSubresource)))
WRAP(CmdResolveImage,
     (VkCommandBuffer handle, VkImage source, VkImageLayout from, VkImage image, VkImageLayout to,
      uint32_t count, const VkImageResolve *regions),
     (handle, source, from, image, to, count, regions),
     EACH(count, vk_gpu_av_define_region(handle, image, &regions[i].dstSubresource)))
WRAP(CmdCopyImage2, (VkCommandBuffer handle, const VkCopyImageInfo2 *info), (handle, info),
     DEFINE_REGIONS(dstSubresource))
WRAP(CmdBlitImage2, (VkCommandBuffer handle, const VkBlitImageInfo2 *info), (handle, info),
     DEFINE_REGIONS(dstSubresource))
WRAP(CmdResolveImage2, (VkCommandBuffer handle, const VkResolveImageInfo2 *info), (handle, info),
     DEFINE_REGIONS(dstSubresource))
WRAP(CmdClearColorImage,
     (VkCommandBuffer handle, VkImage image, VkImageLayout layout, const VkClearColorValue *value,
      uint32_t count, const VkImageSubresourceRange *ranges),
     (handle, image, layout, value, count, ranges),
     EACH(count, vk_gpu_av_define_layers(handle, image, &ranges[i])))
WRAP(CmdClearDepthStencilImage,
     (VkCommandBuffer handle, VkImage image, VkImageLayout layout,
      const VkClearDepthStencilValue *value, uint32_t count, const VkImageSubresourceRange *ranges),
     (handle, image, layout, value, count, ranges),
     EACH(count, vk_gpu_av_define_layers(handle, image, &ranges[i])))

/* These write to addresses, or where the device's memory says. */
#define UNSEEN(name, count, ...)                                                                   \
   WRAP(name, (VkCommandBuffer handle, GPU_AV_PARAMETERS_##count(__VA_ARGS__)),                    \
        (handle, GPU_AV_ARGUMENTS_##count), vk_gpu_av_miss_writes(av))

UNSEEN(CmdCopyAccelerationStructureToMemoryKHR, 1,
       const VkCopyAccelerationStructureToMemoryInfoKHR *)
UNSEEN(CmdCopyMemoryKHR, 1, const VkCopyDeviceMemoryInfoKHR *)
UNSEEN(CmdCopyImageToMemoryKHR, 1, const VkCopyDeviceMemoryImageInfoKHR *)
UNSEEN(CmdWriteMarkerToMemoryAMD, 1, const VkMemoryMarkerInfoAMD *)
UNSEEN(CmdFillMemoryKHR, 3, const VkDeviceAddressRangeKHR *, VkAddressCommandFlagsKHR, uint32_t)
UNSEEN(CmdUpdateMemoryKHR, 4, const VkDeviceAddressRangeKHR *, VkAddressCommandFlagsKHR,
       VkDeviceSize, const void *)
UNSEEN(CmdCopyQueryPoolResultsToMemoryKHR, 6, VkQueryPool, uint32_t, uint32_t,
       const VkStridedDeviceAddressRangeKHR *, VkAddressCommandFlagsKHR, VkQueryResultFlags)
