/* SPDX-License-Identifier: MIT */

/* Tells the decoder what a recording's numbers stand for. */

#include "vk_gpu_av_report.h"

struct decoder {
   struct gpu_av_decoder base;
   struct vk_gpu_av_device *av;
   const struct vk_gpu_av_recording *recording;
   const struct vk_gpu_av_execution *execution;
};

/* The device's lock must be held. */
static struct gpu_av_resource
describe_resource(const struct vk_gpu_av_resource *resource, void *mem_ctx)
{
   /* Applications often name an image or a buffer, and not its views. */
   const struct vk_gpu_av_resource *named = resource;
   if (!resource->object.name && resource->parent && resource->parent->object.name)
      named = resource->parent;

   return (struct gpu_av_resource){
      .object = vk_gpu_av_describe(&named->object, mem_ctx),
      .size = { named->size != 0, (int64_t)named->size },
      .freed = resource->dead,
      .freed_at = resource->died_at
                     ? ralloc_memdup(mem_ctx, resource->died_at, sizeof(*resource->died_at))
                     : NULL,
   };
}

static const struct vk_gpu_av_command *
get_command(const struct decoder *decoder, uint32_t index)
{
   const struct util_dynarray *commands = &decoder->recording->commands;
   if (index >= util_dynarray_num_elements(commands, struct vk_gpu_av_command))
      return NULL;

   const struct vk_gpu_av_command *command =
      util_dynarray_element(commands, struct vk_gpu_av_command, index);
   return command->shaders || command->table ? command : NULL;
}

static const struct vk_gpu_av_stage *
find_own_stage(const struct vk_gpu_av_program *program, uint64_t key)
{
   util_dynarray_foreach(&program->stages, struct vk_gpu_av_stage, stage) {
      if (stage->table && stage->table->key == key)
         return stage;
   }
   return NULL;
}

/* For a shader that the set was given after the command had been recorded. */
static const struct vk_gpu_av_stage *
find_late_stage(const struct vk_gpu_av_execution_set *set, uint64_t key)
{
   const struct vk_gpu_av_stage *stage = NULL;

   simple_mtx_lock(&set->object.device->lock);
   for (uint32_t i = 0; i < set->count && !stage; i++)
      stage = set->programs[i] ? find_own_stage(set->programs[i], key) : NULL;
   simple_mtx_unlock(&set->object.device->lock);
   return stage;
}

static const struct vk_gpu_av_stage *
find_stage(const struct vk_gpu_av_shaders *shaders, uint64_t key)
{
   const struct vk_gpu_av_stage *stage = NULL;

   for (uint32_t i = 0; i < shaders->program_count && !stage; i++) {
      const struct vk_gpu_av_program *program = shaders->programs[i];
      stage = find_own_stage(program, key);
      if (!stage && program->execution_set)
         stage = find_late_stage(program->execution_set, key);
   }
   return stage;
}

struct gpu_av_command
vk_gpu_av_describe_command(const struct vk_gpu_av_recording *recording,
                           const struct vk_gpu_av_execution *execution, uint32_t index,
                           const struct vk_gpu_av_program *program, void *mem_ctx)
{
   const struct vk_gpu_av_command *command =
      util_dynarray_element(&recording->commands, struct vk_gpu_av_command, index);
   struct gpu_av_command about = {
      .name = command->name,
      .index = { !command->table, command->number },
      .frame = execution->frame,
      .backtrace = command->backtrace,
   };
   if (!command->label)
      return about;

   const struct vk_gpu_av_labels labels =
      vk_gpu_av_resolve_labels(mem_ctx, execution->labels, command->label);
   about.labels = labels.names;
   about.label_count = labels.count;

   if (!program && command->shaders)
      program = command->shaders->programs[0];

   simple_mtx_lock(&recording->object.device->lock);
   about.command_buffer = vk_gpu_av_describe(recording->command_buffer, mem_ctx);
   if (program)
      about.pipeline = vk_gpu_av_describe(&program->object, mem_ctx);
   simple_mtx_unlock(&recording->object.device->lock);
   return about;
}

static bool
describe_command(struct gpu_av_decoder *base, void *mem_ctx, uint32_t index, uint64_t table_key,
                 struct gpu_av_command_info *info)
{
   const struct decoder *decoder = container_of(base, struct decoder, base);
   const struct vk_gpu_av_command *command = get_command(decoder, index);
   if (command && command->table) {
      info->command =
         vk_gpu_av_describe_command(decoder->recording, decoder->execution, index, NULL, mem_ctx);
      info->table = command->table;
      return table_key == info->table->key;
   }
   if (!command || !command->shaders->program_count)
      return false;

   const struct vk_gpu_av_stage arguments = { .table = decoder->av->indirect.table };
   const struct vk_gpu_av_stage *stage = arguments.table && arguments.table->key == table_key
                                            ? &arguments
                                            : find_stage(command->shaders, table_key);
   if (!stage)
      return false;

   info->command = vk_gpu_av_describe_command(decoder->recording, decoder->execution, index,
                                              stage->program, mem_ctx);
   info->table = stage->table;
   info->shader_name = stage->name ? stage->name : info->command.pipeline.name;
   info->vertex_excuse = command->shaders->vertex_excuse;

   const struct nir_gpu_av_excuses excuses = vk_gpu_av_default_excuses(decoder->av);
   info->answers[GPU_AV_EXCUSE_ASK_BUFFERS] = excuses.storage_buffers;
   info->answers[GPU_AV_EXCUSE_ASK_IMAGES] = excuses.images;
   info->answers[GPU_AV_EXCUSE_ASK_MATRICES] = excuses.matrices;
   info->lenient = !(decoder->av->options.flags & GPU_AV_STRICT);
   return true;
}

static void
describe_descriptor(struct gpu_av_decoder *base, void *mem_ctx, uint32_t index,
                    const struct gpu_av_site_facts *site, uint32_t element, bool sampler,
                    struct gpu_av_descriptor_info *info)
{
   const struct decoder *decoder = container_of(base, struct decoder, base);
   const struct vk_gpu_av_command *command = get_command(decoder, index);
   if (command->buffers) {
      simple_mtx_lock(&decoder->av->lock);
      if (element <= GPU_AV_TRANSFER_WRITE && command->buffers[element])
         info->resource = describe_resource(command->buffers[element], mem_ctx);
      simple_mtx_unlock(&decoder->av->lock);
      return;
   }
   if (site->set >= util_last_bit(command->shaders->sets))
      return;

   const struct vk_gpu_av_pipeline_layout *opaque = command->shaders->opaque_layout;
   const struct vk_gpu_av_set *set = opaque ? NULL : command->sets[site->set];
   const struct vk_gpu_av_set_layout *layout = opaque ? opaque->sets[site->set]
                                               : set  ? set->layout
                                                      : NULL;
   const struct vk_gpu_av_binding *binding =
      layout ? vk_gpu_av_find_binding(layout, site->binding) : NULL;
   if (!binding)
      return;

   info->count =
      set ? vk_gpu_av_set_elements(set, binding) : vk_gpu_av_elements(binding, binding->count);
   if (!set || element >= info->count)
      return;

   simple_mtx_lock(&decoder->av->lock);
   const struct vk_gpu_av_slot *slot = &set->slots[binding->first_slot + element];
   const struct vk_gpu_av_resource *resource =
      sampler ? slot->sampler.resource : slot->resource.resource;
   if (resource)
      info->resource = describe_resource(resource, mem_ctx);
   info->flags = vk_gpu_av_set_descriptors(set)[binding->first + element].flags;
   simple_mtx_unlock(&decoder->av->lock);
}

static bool
nearest_buffer(struct gpu_av_decoder *base, void *mem_ctx, uint64_t address,
               struct gpu_av_resource *buffer, uint64_t *start)
{
   struct vk_gpu_av_device *av = container_of(base, struct decoder, base)->av;
   struct gpu_av_nearest_range nearest;

   simple_mtx_lock(&av->lock);
   const bool found =
      av->addresses && gpu_av_address_map_nearest(av->addresses, address, &nearest) && nearest.data;
   if (found) {
      *buffer = describe_resource(nearest.data, mem_ctx);
      *start = nearest.start;
   }
   simple_mtx_unlock(&av->lock);
   return found;
}

static const char *
message_id(struct gpu_av_decoder *base, void *mem_ctx, uint32_t index, enum gpu_av_rule rule)
{
   return vk_gpu_av_message_id(mem_ctx, rule,
                               get_command(container_of(base, struct decoder, base), index));
}

static const struct gpu_av_site *
find_tagged(const struct gpu_av_site_table *table, uint32_t tag_site)
{
   for (uint32_t row = 0; row < gpu_av_site_table_rows(table); row++) {
      const struct gpu_av_site *site = gpu_av_site_table_get(table, row);
      if (gpu_av_tag_site(table->key, row) == tag_site &&
          site->facts.kind == GPU_AV_SITE_CONTENTS &&
          gpu_av_rules[site->facts.rule].check == GPU_AV_MEMORY_RACE)
         return site;
   }
   return NULL;
}

static const struct gpu_av_site *
tagged_site(struct gpu_av_decoder *base, void *mem_ctx, uint32_t index, uint32_t tag_site,
            struct gpu_av_command_info *info)
{
   const struct decoder *decoder = container_of(base, struct decoder, base);
   const struct vk_gpu_av_command *command = get_command(decoder, index);
   if (!command)
      return NULL;

   const struct gpu_av_site_table *table = decoder->av->transfer.table;
   if (command->shaders) {
      vk_gpu_av_foreach_table(stage, command->shaders) {
         if (find_tagged(stage->table, tag_site))
            table = stage->table;
      }
   }
   return describe_command(base, mem_ctx, index, table->key, info) ? find_tagged(table, tag_site)
                                                                   : NULL;
}

void
vk_gpu_av_report(struct vk_gpu_av_recording *recording, const struct vk_gpu_av_execution *execution,
                 enum gpu_av_decoding decoding)
{
   struct vk_gpu_av_device *av = recording->object.device;
   struct decoder decoder = {
      .base = { av->session, describe_command, describe_descriptor, nearest_buffer, message_id,
                tagged_site },
      .av = av,
      .recording = recording,
      .execution = execution,
   };

   gpu_av_decode(&decoder.base, &recording->backlog, decoding);

   util_dynarray_foreach(&recording->calls, struct vk_gpu_av_call, call) {
      const struct vk_gpu_av_execution inner = {
         vk_gpu_av_resolve_labels(NULL, execution->labels, call->label), execution->frame
      };
      vk_gpu_av_report(call->recording, &inner, decoding);
      ralloc_free((void *)inner.labels.names);
   }
}
