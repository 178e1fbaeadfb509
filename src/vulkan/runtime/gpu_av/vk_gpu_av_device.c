/* SPDX-License-Identifier: MIT */

/* Starts and ends validation on a device, and puts the wrappers in place. */

#include "vk_gpu_av_device.h"

#include "gpu_av/abi/gpu_av_layering.h"
#include "util/ralloc.h"
#include "vk_gpu_av_commands.h"
#include "vk_gpu_av_contents.h"
#include "vk_gpu_av_frames.h"
#include "vk_gpu_av_indirect.h"
#include "vk_gpu_av_inputs.h"
#include "vk_gpu_av_meta.h"
#include "vk_gpu_av_opaque.h"
#include "vk_gpu_av_programs.h"
#include "vk_gpu_av_queue.h"
#include "vk_gpu_av_report.h"
#include "vk_gpu_av_resources.h"
#include "vk_gpu_av_result_buffers.h"
#include "vk_gpu_av_structures.h"
#include "vk_instance.h"
#include "vk_physical_device.h"

#define ADDRESS_CHECKS                                                                             \
   (BITFIELD_BIT(GPU_AV_ADDRESS_BOUNDS) | BITFIELD_BIT(GPU_AV_ADDRESS_ALIGNMENT))
#define INPUT_CHECKS (BITFIELD_BIT(GPU_AV_BUILD_ARGS) | BITFIELD_BIT(GPU_AV_COPY_ARGS))

/* These look for the buffer at an address that a command or a descriptor names. */
#define FINDS_BUFFERS (INPUT_CHECKS | BITFIELD_BIT(GPU_AV_INDIRECT_ARGS) | VK_GPU_AV_OPAQUE_CHECKS)

/* Returns where size zeroed bytes are in the fallback memory, whose use *used tracks. */
static void *
take(const struct gpu_av_memory *memory, size_t *used, size_t size, uint64_t *address)
{
   void *map = (char *)memory->map + *used;
   *address = memory->address + *used;
   *used += ALIGN_POT(size, 64);
   assert(*used <= memory->size);
   return memset(map, 0, size);
}

/* A set in which every element of every binding is the same descriptor. */
static uint64_t
uniform_set(const struct gpu_av_memory *memory, size_t *used, struct gpu_av_descriptor descriptor)
{
   uint64_t address;
   const uint32_t end = GPU_AV_HEAD(GPU_AV_HEADS);
   struct gpu_av_set *set = take(memory, used, sizeof(*set) + end * sizeof(descriptor), &address);
   struct gpu_av_binding *binding = take(memory, used, sizeof(*binding), &set->bindings);

   binding->count = UINT32_MAX;
   for (uint32_t place = 0; place < end; place++)
      set->descriptors[place] = descriptor;
   return address;
}

static bool
init_fallback(struct vk_gpu_av_device *av)
{
   const struct gpu_av_memory *memory = &av->fallback.memory;
   size_t used = 0;

   if (!gpu_av_backlog_init(&av->fallback.backlog, &av->heap.allocator) ||
       !vk_gpu_av_heap_alloc(&av->heap, 4096, &av->fallback.memory))
      return false;

   av->fallback.unbound_set = uniform_set(memory, &used, VK_GPU_AV_UNWRITTEN_DESCRIPTOR);
   av->fallback.unchecked_set = uniform_set(memory, &used, VK_GPU_AV_UNCHECKED_DESCRIPTOR);

   take(memory, &used, GPU_AV_TIMER_SHARDS * sizeof(struct gpu_av_timer_shard),
        &av->fallback.timer);
   struct gpu_av_timer_entry *timers =
      take(memory, &used, MESA_SHADER_MESH_STAGES * sizeof(*timers), &av->fallback.timer_table);
   for (unsigned i = 0; i < MESA_SHADER_MESH_STAGES; i++)
      timers[i].shards = av->fallback.timer;

   struct gpu_av_record *record = take(
      memory, &used, sizeof(*record) + GPU_AV_MAX_SETS * sizeof(uint64_t), &av->fallback.record);
   vk_gpu_av_record_init(av, record, &av->fallback.backlog);
   for (unsigned i = 0; i < GPU_AV_MAX_SETS; i++)
      record->sets[i] = av->fallback.unchecked_set;
   return true;
}

static void
destroy(struct vk_gpu_av_device *av)
{
   vk_gpu_av_queues_finish(av);
   vk_gpu_av_caches_finish(av);
   if (av->session)
      gpu_av_session_destroy(av->session);
   if (av->addresses)
      gpu_av_address_map_destroy(av->addresses);

   vk_gpu_av_meta_finish(av, &av->indirect);
   vk_gpu_av_meta_finish(av, &av->inputs);
   vk_gpu_av_meta_finish(av, &av->transfer);
   vk_gpu_av_structures_finish(av);
   free(av->opaque.entries);
   vk_gpu_av_result_buffers_finish(av);
   vk_gpu_av_heap_finish(&av->heap);
   vk_gpu_av_heap_finish(&av->results);
   mtx_destroy(&av->queue_lock);
   simple_mtx_destroy(&av->lock);
   av->vk->gpu_av = NULL;
   ralloc_free(av);
}

VKAPI_ATTR void VKAPI_CALL
vk_gpu_av_DestroyDevice(VkDevice device, const VkAllocationCallbacks *allocator)
{
   if (!device)
      return;

   VK_GPU_AV_FROM(device);
   PFN_vkDestroyDevice destroy_device = av->next->DestroyDevice;

   gpu_av_session_stop_draining(av->session);
   vk_gpu_av_drain(av, GPU_AV_DRAIN_EXIT);
   vk_gpu_av_deliver(av);
   destroy(av);
   destroy_device(device, allocator);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL
get_device_proc_addr(VkDevice handle, const char *name)
{
   VK_FROM_HANDLE(vk_device, device, handle);
   if (!device || !name || !device->gpu_av)
      return vk_device_get_proc_addr(device, name);

   const struct vk_instance *instance = device->physical->instance;
   return vk_device_dispatch_table_get_if_supported(
      &device->gpu_av->wrappers, name, instance->app_info.api_version,
      &instance->enabled_extensions, &device->enabled_extensions);
}

static void
wrap(struct vk_gpu_av_device *av)
{
   /* The loader finds every other entry point through this one. */
   av->vk->dispatch_table.GetDeviceProcAddr = get_device_proc_addr;

   struct vk_device_dispatch_table ours = { 0 };
   if (gpu_av_tracks_contents(&av->options))
      vk_device_dispatch_table_from_entrypoints(&ours, &vk_gpu_av_contents_device_entrypoints,
                                                false);
   if (av->options.checks)
      vk_device_dispatch_table_from_entrypoints(&ours, &vk_gpu_av_checks_device_entrypoints, false);
   vk_device_dispatch_table_from_entrypoints(&ours, &vk_gpu_av_device_entrypoints, false);

   /* What the driver lacks stays NULL. */
   const PFN_vkVoidFunction *driver = (const PFN_vkVoidFunction *)&av->vk->dispatch_table;
   const PFN_vkVoidFunction *wrapper = (const PFN_vkVoidFunction *)&ours;
   for (unsigned i = 0; i < sizeof(ours) / sizeof(PFN_vkVoidFunction); i++)
      ((PFN_vkVoidFunction *)&av->wrappers)[i] = driver[i] && wrapper[i] ? wrapper[i] : driver[i];
}

static double
clock_period(const struct vk_gpu_av_device *av)
{
   if (av->driver->clock_period > 0)
      return av->driver->clock_period;
   return av->driver->clock_is_timestamp ? av->vk->physical->properties.timestampPeriod : 1;
}

static bool
init(struct vk_gpu_av_device *av)
{
   if (!av->vk->enabled_features.bufferDeviceAddress &&
       !av->vk->enabled_extensions.EXT_buffer_device_address) {
      av->options.checks &= ~ADDRESS_CHECKS;
   } else if (av->options.checks & (ADDRESS_CHECKS | FINDS_BUFFERS)) {
      av->addresses = gpu_av_address_map_create(&av->heap.allocator, vk_gpu_av_unref);
      if (!av->addresses)
         return false;
   }

   av->listed_options = *gpu_av_options_get();
   const char *no_contents = vk_gpu_av_transfers_init(av);
   if (no_contents) {
      av->options.checks &= ~GPU_AV_CONTENTS_CHECKS;
      av->listed_options.checks &= ~GPU_AV_CONTENTS_CHECKS;
   }

   if (!vk_gpu_av_order_init(av) || !vk_gpu_av_opaque_init(av) || !init_fallback(av) ||
       !vk_gpu_av_caches_init(av) || !vk_gpu_av_queues_init(av))
      return false;

   const char *no_indirect = vk_gpu_av_indirect_init(av);
   if (no_indirect)
      av->listed_options.checks &= ~BITFIELD_BIT(GPU_AV_INDIRECT_ARGS);

   const char *no_inputs = vk_gpu_av_inputs_init(av);
   if (no_inputs)
      av->listed_options.checks &= ~INPUT_CHECKS;

   av->session = gpu_av_session_create(&(struct gpu_av_session_info){
      .options = &av->listed_options,
      .api = "vulkan",
      .driver = av->driver->name,
      .clock_unit = av->driver->clock_unit,
      .clock_period = clock_period(av),
      .shaders_can_crash = av->driver->shaders_can_crash,
      .queue_message = vk_gpu_av_queue_message,
      .drain = vk_gpu_av_drain,
      .data = av,
   });
   if (!av->session)
      return false;

   if (no_indirect)
      gpu_av_report_notice(av->session, "indirect-args is off on this device: %s", no_indirect);
   if (no_inputs)
      gpu_av_report_notice(av->session, "build-args and copy-args are off on this device: %s",
                           no_inputs);
   if (no_contents) {
      gpu_av_report_notice(av->session, "memory-race and uninit-memory are off on this device: %s",
                           no_contents);
   }
   if (av->vk->enabled_extensions.AMDX_shader_enqueue)
      gpu_av_report_gaps(av->session, BITFIELD_BIT(GPU_AV_GAP_EXECUTION_GRAPHS));
   return true;
}

void
vk_gpu_av_device_init(struct vk_device *device, const struct vk_gpu_av_driver *driver)
{
   const struct gpu_av_options *options = gpu_av_options_get();
   const struct vk_app_info *app = &device->physical->instance->app_info;
   if (!gpu_av_enabled(options) ||
       gpu_av_is_instrumented_zink(app->engine_name, app->engine_version))
      return;

   struct vk_gpu_av_device *av = rzalloc(NULL, struct vk_gpu_av_device);
   if (av) {
      av->vk = device;
      av->driver = driver;
      av->next = &device->dispatch_table;
      av->options = *options;
      av->time_detail = gpu_av_profile_detail(options);
      av->private_slot = p_atomic_inc_return(&device->private_data_next_index);
      vk_gpu_av_heap_init(&av->heap, device, 0);
      vk_gpu_av_heap_init(&av->results, device, VK_GPU_AV_MEMORY_ALLOCATE_UNCACHED_BIT);
      vk_gpu_av_heat_init(av);
      simple_mtx_init(&av->lock, mtx_plain);
      mtx_init(&av->queue_lock, mtx_timed);
      list_inithead(&av->queues);
      list_inithead(&av->messages);
      list_inithead(&av->result_buffers);

      if (init(av)) {
         device->gpu_av = av;
         wrap(av);
         return;
      }
      destroy(av);
   }
   gpu_av_log("out of memory: this device is neither checked nor timed");
}

void
vk_gpu_av_salt_uuid(uint8_t uuid[VK_UUID_SIZE])
{
   gpu_av_salt_cache_id(gpu_av_options_get(), uuid, VK_UUID_SIZE);
}
