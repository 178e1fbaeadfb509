/* SPDX-License-Identifier: MIT */

/* Tells the application's messengers what was found.
 *
 * A messenger may only be called inside one of the application's own calls.  What
 * a queue's thread finds is held back until the next one that looks for results.
 */

#include "util/gpu_av/gpu_av_process.h"
#include "vk_debug_utils.h"
#include "vk_gpu_av_report.h"
#include "vk_physical_device.h"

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

void
vk_gpu_av_deliver(void *device, const struct gpu_av_message *found)
{
   static const VkDebugUtilsMessageSeverityFlagBitsEXT severities[] = {
      [GPU_AV_SEVERITY_PRINT] = VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT,
      [GPU_AV_SEVERITY_WARNING] = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT,
      [GPU_AV_SEVERITY_ERROR] = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
   };
   struct vk_gpu_av_device *av = device;
   const struct gpu_av_command *command = found->command;
   const uint32_t label_count = command ? command->label_count : 0;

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
   vk_gpu_av_deliver_held(av);
}

void
vk_gpu_av_deliver_held(struct vk_gpu_av_device *av)
{
   while (!av->hold_messages && !list_is_empty(&av->messages)) {
      struct message *message = list_first_entry(&av->messages, struct message, link);
      list_del(&message->link);

      if (!gpu_av_process_exiting())
         vk_debug_message(av->vk->physical->instance, message->severity,
                          VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT, &message->data);
      ralloc_free(message);
   }
}
