/* SPDX-License-Identifier: MIT */

/* Tells the decoder what only OpenGL knows, and the application what was found. */

#include "main/errors.h"
#include "st_gpu_av_private.h"

struct decoder {
   struct gpu_av_decoder base;
   const struct st_gpu_av_batch *batch;
   bool is_robust;
   /* Of the last command that was looked up, which is the one being explained. */
   const struct st_gpu_av_stage *stage;
};

/* A session belongs to a share group, and a debug callback to one context.  Under the lock. */
static struct st_gpu_av_context *reporting_context;

struct message {
   bool is_error;
   char *text;
};

static bool
find_command(struct gpu_av_decoder *base, void *mem_ctx, uint32_t number, uint64_t table_key,
             struct gpu_av_command_info *info)
{
   struct decoder *decoder = container_of(base, struct decoder, base);
   if (number >= util_dynarray_num_elements(&decoder->batch->commands, struct st_gpu_av_command))
      return false;

   const struct st_gpu_av_command *command =
      util_dynarray_element(&decoder->batch->commands, struct st_gpu_av_command, number);

   for (uint32_t i = 0; i < command->stage_count; i++) {
      const struct st_gpu_av_stage *stage = &command->stages[i];
      if (stage->table && stage->table->key == table_key) {
         decoder->stage = stage;
         info->command = command->info;
         info->table = stage->table;
         info->shader_name = stage->name;
         info->buffer_excuse =
            decoder->is_robust ? GPU_AV_EXCUSE_ROBUST_CONTEXT : GPU_AV_EXCUSE_NONE;
         return true;
      }
   }
   return false;
}

static void
describe_block(struct gpu_av_decoder *base, void *mem_ctx, uint32_t command,
               const struct gpu_av_site_facts *site, uint32_t slot, bool sampler,
               struct gpu_av_descriptor_info *info)
{
   const struct st_gpu_av_stage *stage = container_of(base, struct decoder, base)->stage;
   const bool is_uniform = site->set == NIR_GPU_AV_UNIFORM_BLOCKS;
   info->set = info->binding = (struct gpu_av_number){ 0 };

   if (site->kind != GPU_AV_SITE_BUFFER ||
       slot >= (is_uniform ? stage->uniform_blocks : stage->storage_blocks))
      return;

   const struct st_gpu_av_block *block =
      &stage->blocks[is_uniform ? slot : stage->uniform_blocks + slot];
   info->binding = gpu_av_number(block->binding);
   if (block->buffer_name) {
      info->resource = (struct gpu_av_resource){
         .object = { .kind = "buffer", .name = block->label, .handle = block->buffer_name },
         .size = gpu_av_number(block->buffer_size),
      };
   }
}

static bool
no_buffer(struct gpu_av_decoder *base, void *mem_ctx, uint64_t address,
          struct gpu_av_resource *buffer, uint64_t *start)
{
   return false;
}

static const char *
no_message_id(struct gpu_av_decoder *base, void *mem_ctx, uint32_t command, enum gpu_av_rule rule)
{
   return NULL;
}

void
st_gpu_av_report_time(struct st_gpu_av_context *av, struct st_gpu_av_batch *batch)
{
   const struct st_gpu_av_timer_section *end = util_dynarray_end(&batch->sections);
   const uint32_t total = util_dynarray_num_elements(&batch->timers, struct gpu_av_timer);
   struct gpu_av_timer *timers = batch->timers.data;
   if (batch->has_told_time)
      return;

   for (const struct st_gpu_av_timer_section *section = batch->sections.data;
        total && section < end; section++) {
      const uint32_t next = section + 1 < end ? section[1].first_timer : total;
      gpu_av_report_time(av->base.session, &section->info, timers + section->first_timer,
                         next - section->first_timer);
   }

   /* The drain at exit may be followed by another report. */
   for (uint32_t i = 0; i < total; i++)
      timers[i].draws = 0;
}

void
st_gpu_av_report(struct st_gpu_av_context *av, struct st_gpu_av_batch *batch,
                 enum gpu_av_decoding decoding)
{
   struct decoder decoder = {
      .base = { av->base.session, find_command, describe_block, no_buffer, no_message_id },
      .batch = batch,
      .is_robust = av->ctx->Const.RobustAccess,
   };
   reporting_context = av;
   gpu_av_decode(&decoder.base, &batch->backlog, decoding);
   reporting_context = NULL;
}

void
st_gpu_av_queue_message(void *data, const struct gpu_av_message *message)
{
   const struct message copy = { message->severity == GPU_AV_SEVERITY_ERROR,
                                 reporting_context ? strdup(message->text) : NULL };
   if (copy.text)
      util_dynarray_append(&reporting_context->messages, copy);
}

void
st_gpu_av_deliver_messages(struct st_gpu_av_context *av)
{
   static GLuint ids[2];

   st_gpu_av_lock();
   struct util_dynarray messages = av->messages;
   util_dynarray_init(&av->messages, NULL);
   st_gpu_av_unlock();

   util_dynarray_foreach(&messages, struct message, message) {
      _mesa_gl_debug(av->ctx, &ids[message->is_error], MESA_DEBUG_SOURCE_API,
                     message->is_error ? MESA_DEBUG_TYPE_UNDEFINED : MESA_DEBUG_TYPE_PORTABILITY,
                     message->is_error ? MESA_DEBUG_SEVERITY_HIGH : MESA_DEBUG_SEVERITY_MEDIUM,
                     message->text);
      free(message->text);
   }
   util_dynarray_fini(&messages);
   gpu_av_abort_if_asked();
}
