/* SPDX-License-Identifier: MIT */

#include "vk_gpu_av_timers.h"

#include "util/hash_table.h"
#include "vk_gpu_av_report.h"

struct section {
   const struct vk_gpu_av_label *label;
   uint32_t first_command;
   uint32_t first_timer, timer_count;
};

void
vk_gpu_av_timers_init(struct vk_gpu_av_timers *timers, void *mem_ctx)
{
   *timers = (struct vk_gpu_av_timers){ 0 };
   util_dynarray_init(&timers->timers, mem_ctx);
   util_dynarray_init(&timers->sections, mem_ctx);
}

static struct gpu_av_timer *
timer_at(const struct vk_gpu_av_timers *timers, uint32_t index)
{
   return (struct gpu_av_timer *)timers->timers.data + index;
}

static uint32_t
section_count(const struct vk_gpu_av_timers *timers)
{
   return util_dynarray_num_elements(&timers->sections, struct section);
}

static struct section *
last_section(const struct vk_gpu_av_timers *timers)
{
   return util_dynarray_top_ptr(&timers->sections, struct section);
}

static bool
enter_section(struct vk_gpu_av_recording *recording)
{
   const enum gpu_av_detail detail = recording->object.device->time_detail;
   struct vk_gpu_av_timers *timers = &recording->timers;

   if (timers->sections.size &&
       (detail == GPU_AV_BY_SHADER ||
        (detail == GPU_AV_BY_LABEL && last_section(timers)->label == recording->label)))
      return true;

   struct section *section = util_dynarray_grow(&timers->sections, struct section, 1);
   if (section) {
      *section = (struct section){
         .label = recording->label,
         .first_command =
            util_dynarray_num_elements(&recording->commands, struct vk_gpu_av_command) - 1,
         .first_timer = util_dynarray_num_elements(&timers->timers, struct gpu_av_timer),
      };
   }
   return section != NULL;
}

/* The shader's timer in the last section, or NULL without memory. */
static const struct vk_gpu_av_timer_slot *
get_timer(struct vk_gpu_av_recording *recording, const struct gpu_av_site_table *table)
{
   struct vk_gpu_av_timers *timers = &recording->timers;
   struct vk_gpu_av_timer_slot *slot = _mesa_hash_table_search(recording->tables, table)->data;
   if (slot->section == section_count(timers))
      return slot;

   uint64_t address;
   void *map = vk_gpu_av_recording_alloc(recording, gpu_av_timer_size(table), &address);
   struct gpu_av_timer *timer =
      map ? util_dynarray_grow(&timers->timers, struct gpu_av_timer, 1) : NULL;
   if (!timer)
      return NULL;

   gpu_av_timer_init(timer, table, map);
   last_section(timers)->timer_count++;
   *slot =
      (struct vk_gpu_av_timer_slot){ section_count(timers), timer - timer_at(timers, 0), address };
   return slot;
}

static bool
build_table(struct vk_gpu_av_recording *recording, struct vk_gpu_av_shaders *shaders)
{
   struct vk_gpu_av_timer_table *table = &shaders->timers;
   const uint32_t length =
      MAX2(util_next_power_of_two(2 * shaders->table_count), MESA_SHADER_MESH_STAGES);

   if (!table->indices)
      table->indices = linear_alloc_array(recording->linear, uint32_t, shaders->table_count + 1);
   struct gpu_av_timer_entry *entries =
      vk_gpu_av_recording_alloc(recording, length * sizeof(*entries), &table->address);
   if (!entries || !table->indices)
      return false;

   table->mask = length - 1;
   for (uint32_t i = 0; i < length; i++)
      entries[i] =
         (struct gpu_av_timer_entry){ .shards = recording->object.device->fallback.timer };

   uint32_t count = 0;
   vk_gpu_av_foreach_table(stage, shaders) {
      const struct vk_gpu_av_timer_slot *slot = get_timer(recording, stage->table);
      if (!slot)
         return false;

      const uint64_t key = stage->table->key;
      uint32_t index = gpu_av_shader_id(stage->shader)->stage;
      if (mesa_shader_stage_is_rt(index)) {
         index = key & table->mask;
         while (entries[index].key && entries[index].key != key)
            index = (index + 1) & table->mask;
      }

      entries[index] = (struct gpu_av_timer_entry){ key, slot->address };
      table->indices[count++] = slot->index;
   }

   table->section = section_count(&recording->timers);
   return true;
}

void
vk_gpu_av_count_draws(struct vk_gpu_av_recording *recording, struct vk_gpu_av_shaders *shaders)
{
   struct vk_gpu_av_timer_table *table = &shaders->timers;

   for (uint32_t i = 0; table->section && i < shaders->table_count; i++)
      timer_at(&recording->timers, table->indices[i])->draws +=
         shaders->draws - table->draws_counted;
   table->draws_counted = shaders->draws;
}

bool
vk_gpu_av_time_command(struct vk_gpu_av_recording *recording, struct vk_gpu_av_shaders *shaders)
{
   if (!(recording->object.device->options.flags & GPU_AV_TIME))
      return true;
   if (!enter_section(recording))
      return false;
   if (shaders->timers.section == section_count(&recording->timers))
      return true;

   vk_gpu_av_count_draws(recording, shaders);
   return build_table(recording, shaders);
}

static bool
is_profiled(const struct vk_gpu_av_recording *recording,
            const struct vk_gpu_av_execution *execution)
{
   const struct gpu_av_options *options = &recording->object.device->options;
   return (options->flags & GPU_AV_TIME) &&
          gpu_av_frame_is_profiled(options, execution->frame.value);
}

/* Overlapping executions share the switch, and it stays on for one that is profiled. */
void
vk_gpu_av_start_timers(struct vk_gpu_av_recording *recording,
                       const struct vk_gpu_av_execution *execution)
{
   recording->timers.profiled += is_profiled(recording, execution);
   if (recording->object.device->options.frame_count)
      gpu_av_backlog_set_timed(&recording->backlog, recording->timers.profiled);

   util_dynarray_foreach(&recording->calls, struct vk_gpu_av_call, call)
      vk_gpu_av_start_timers(call->recording, execution);
}

static void
take_section(struct vk_gpu_av_recording *recording, const struct section *section,
             const struct vk_gpu_av_execution *execution)
{
   struct vk_gpu_av_device *av = recording->object.device;
   struct gpu_av_command command = { .frame = execution->frame };
   void *mem_ctx = av->time_detail != GPU_AV_BY_SHADER ? ralloc_context(NULL) : NULL;

   if (mem_ctx)
      command =
         vk_gpu_av_describe_command(recording, execution, section->first_command, NULL, mem_ctx);

   gpu_av_report_time(av->session, &command, timer_at(&recording->timers, section->first_timer),
                      section->timer_count);
   ralloc_free(mem_ctx);
}

static void
take_call(const struct vk_gpu_av_call *call, const struct vk_gpu_av_execution *execution)
{
   const struct vk_gpu_av_execution inner = {
      vk_gpu_av_resolve_labels(NULL, execution->labels, call->label), execution->frame
   };
   vk_gpu_av_take_time(call->recording, &inner);
   ralloc_free((void *)inner.labels.names);
}

void
vk_gpu_av_take_time(struct vk_gpu_av_recording *recording,
                    const struct vk_gpu_av_execution *execution)
{
   if (!is_profiled(recording, execution))
      return;
   recording->timers.profiled--;

   const struct vk_gpu_av_call *call = util_dynarray_begin(&recording->calls);
   const struct vk_gpu_av_call *end = util_dynarray_end(&recording->calls);

   util_dynarray_foreach(&recording->timers.sections, struct section, section) {
      for (; call != end && call->commands_before <= section->first_command; call++)
         take_call(call, execution);
      take_section(recording, section, execution);
   }
   for (; call != end; call++)
      take_call(call, execution);
}
