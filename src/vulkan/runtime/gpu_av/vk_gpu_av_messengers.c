/* SPDX-License-Identifier: MIT */

/* Tells the application's messengers what was found.
 *
 * A messenger may only be called inside one of the application's own calls, so a message
 * waits for the next one that looks for results.  It is called under no lock, neither ours
 * nor the runtime's: it may take one of the application's that another thread holds while
 * it calls Vulkan.
 */

#include "vk_debug_utils.h"
#include "vk_gpu_av_report.h"
#include "vk_physical_device.h"

#define MESSAGE_TYPE VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT

/* A ralloc context, with copies of all its strings. */
struct message {
   struct list_head link;
   VkDebugUtilsMessageSeverityFlagBitsEXT severity;
   VkDebugUtilsMessengerCallbackDataEXT data;
   VkDebugUtilsObjectNameInfoEXT objects[3];
   VkDebugUtilsLabelEXT labels[];
};

static const char *
copy_text(struct message *message, const char *text)
{
   const char *copy = ralloc_strdup(message, text);
   return copy || !text ? copy : "(out of memory)";
}

static void
add_object(struct message *message, const struct gpu_av_object *object)
{
   if (object && object->handle) {
      message->objects[message->data.objectCount++] = (VkDebugUtilsObjectNameInfoEXT){
         .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
         .objectType = object->api_type,
         .objectHandle = object->handle,
         .pObjectName = copy_text(message, object->name),
      };
   }
}

/* Appends copies of the messengers that want the severity, if the array is not NULL.  None
 * may be destroyed during another call on the instance.
 */
static bool
find_messengers(struct vk_gpu_av_device *av, VkDebugUtilsMessageSeverityFlagsEXT severity,
                struct util_dynarray *copies)
{
   struct vk_instance *instance = av->vk->physical->instance;
   bool found = false;

   mtx_lock(&instance->debug_utils.callbacks_mutex);
   list_for_each_entry(struct vk_debug_utils_messenger, messenger, &instance->debug_utils.callbacks,
                       link) {
      if ((messenger->severity & severity) && (messenger->type & MESSAGE_TYPE)) {
         found = true;
         if (copies)
            util_dynarray_append(copies, *messenger);
      }
   }
   mtx_unlock(&instance->debug_utils.callbacks_mutex);
   return found;
}

void
vk_gpu_av_queue_message(void *device, const struct gpu_av_message *found)
{
   static const VkDebugUtilsMessageSeverityFlagBitsEXT severities[] = {
      [GPU_AV_SEVERITY_PRINT] = VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT,
      [GPU_AV_SEVERITY_WARNING] = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT,
      [GPU_AV_SEVERITY_ERROR] = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
   };
   struct vk_gpu_av_device *av = device;
   const struct gpu_av_command *command = found->command;
   const uint32_t label_count = command ? command->label_count : 0;
   if (!find_messengers(av, severities[found->severity], NULL))
      return;

   struct message *message =
      ralloc_size(NULL, sizeof(*message) + label_count * sizeof(message->labels[0]));
   if (!message) {
      gpu_av_report_notice(av->session, "out of memory: messengers miss at least one message");
      return;
   }

   message->severity = severities[found->severity];
   message->data = (VkDebugUtilsMessengerCallbackDataEXT){
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CALLBACK_DATA_EXT,
      .pMessageIdName = copy_text(message, found->id),
      .pMessage = copy_text(message, found->text),
      .cmdBufLabelCount = label_count,
      .pCmdBufLabels = label_count ? message->labels : NULL,
      .pObjects = message->objects,
   };

   for (uint32_t i = 0; i < label_count; i++) {
      message->labels[i] = (VkDebugUtilsLabelEXT){
         .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
         .pLabelName = copy_text(message, command->labels[i]),
      };
   }

   add_object(message, command ? &command->command_buffer : NULL);
   add_object(message, command ? &command->pipeline : NULL);
   add_object(message, found->resource);

   list_addtail(&message->link, &av->messages);
   p_atomic_inc(&av->message_count);
}

static struct message *
take_message(struct vk_gpu_av_device *av)
{
   struct message *message = NULL;

   mtx_lock(&av->queue_lock);
   if (!list_is_empty(&av->messages)) {
      message = list_first_entry(&av->messages, struct message, link);
      list_del(&message->link);
      p_atomic_dec(&av->message_count);
   }
   mtx_unlock(&av->queue_lock);
   return message;
}

void
vk_gpu_av_deliver(struct vk_gpu_av_device *av)
{
   for (struct message *message;
        p_atomic_read(&av->message_count) && (message = take_message(av));) {
      struct util_dynarray messengers = UTIL_DYNARRAY_INIT;
      find_messengers(av, message->severity, &messengers);

      util_dynarray_foreach(&messengers, struct vk_debug_utils_messenger, messenger)
         messenger->callback(message->severity, MESSAGE_TYPE, &message->data, messenger->data);
      util_dynarray_fini(&messengers);
      ralloc_free(message);
   }
   gpu_av_abort_if_asked();
}
