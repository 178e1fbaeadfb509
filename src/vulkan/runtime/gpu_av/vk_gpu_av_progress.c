/* SPDX-License-Identifier: MIT */

/* Finds the last command that began, for when the device is lost.
 *
 * Before each command the device writes how many of its recording's have begun.
 */

#include "vk_gpu_av_progress.h"

#include "vk_command_buffer.h"

void
vk_gpu_av_mark_progress(struct vk_gpu_av_recording *recording, VkCommandBuffer handle)
{
   struct vk_gpu_av_device *av = recording->object.device;
   if (!av->driver->write_marker)
      return;

   if (recording->begun.map ||
       vk_gpu_av_heap_alloc(&av->results, sizeof(uint32_t), &recording->begun)) {
      av->driver->write_marker(
         vk_command_buffer_from_handle(handle), recording->begun.address,
         util_dynarray_num_elements(&recording->commands, struct vk_gpu_av_command));
   }
}

void
vk_gpu_av_progress_finish(struct vk_gpu_av_progress *progress)
{
   vk_gpu_av_unref(progress->command_buffer);
   vk_gpu_av_unref(progress->program);
}

bool
vk_gpu_av_progress_update(struct vk_gpu_av_progress *progress,
                          const struct vk_gpu_av_recording *recording)
{
   const uint32_t begun =
      recording->begun.map ? p_atomic_read((uint32_t *)recording->begun.map) : 0;

   util_dynarray_foreach_reverse(&recording->calls, struct vk_gpu_av_call, call) {
      if (call->commands_before == begun && vk_gpu_av_progress_update(progress, call->recording))
         return true;
   }

   if (!begun || begun > util_dynarray_num_elements(&recording->commands, struct vk_gpu_av_command))
      return false;

   const struct vk_gpu_av_command *command =
      util_dynarray_element(&recording->commands, struct vk_gpu_av_command, begun - 1);
   if (!command->shaders)
      return false;

   vk_gpu_av_progress_finish(progress);
   *progress = (struct vk_gpu_av_progress){
      .name = command->name,
      .index = command->number,
      .command_buffer = vk_gpu_av_ref(recording->command_buffer),
      .program = vk_gpu_av_ref(command->shaders->programs[0]),
   };
   return true;
}

static const char *
name_object(const struct vk_gpu_av_object *object, void *mem_ctx)
{
   const struct gpu_av_object about = vk_gpu_av_describe(object, mem_ctx);
   return about.name ? ralloc_asprintf(mem_ctx, "%s \"%s\"", about.kind, about.name)
                     : ralloc_asprintf(mem_ctx, "%s #%u", about.kind, about.number);
}

void
vk_gpu_av_progress_report(const struct vk_gpu_av_progress *progress)
{
   if (!progress->name)
      return;

   struct vk_gpu_av_device *av = progress->command_buffer->device;
   void *mem_ctx = ralloc_context(NULL);

   simple_mtx_lock(&av->lock);
   const char *command_buffer = name_object(progress->command_buffer, mem_ctx);
   const char *program = progress->program ? name_object(progress->program, mem_ctx) : "no shader";
   simple_mtx_unlock(&av->lock);

   if (command_buffer && program) {
      gpu_av_report_notice(
         av->session, "the device is lost: the last command that began is %s #%u of %s, with %s",
         progress->name, progress->index, command_buffer, program);
   }
   ralloc_free(mem_ctx);
}
