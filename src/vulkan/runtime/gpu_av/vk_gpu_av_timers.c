/* SPDX-License-Identifier: MIT */

#include "vk_gpu_av_timers.h"

#include "gpu_av/output/gpu_av_names.h"
#include "util/hash_table.h"
#include "util/set.h"
#include "vk_gpu_av_report.h"

/** What a section's commands have in common.  It has no padding. */
struct key {
   /** These and the pass are 0 where they do not matter. */
   const char *name;
   const struct vk_gpu_av_label *label;
   uintptr_t pass;
   struct vk_gpu_av_program *programs[MESA_SHADER_MESH_STAGES];
};

/** Either some commands, or the beginning of a pass. */
struct vk_gpu_av_section {
   struct key key;
   const struct vk_gpu_av_pass *begins;
   /** How many secondaries are executed before it. */
   uint32_t calls_before;

   uint32_t first_command;
   bool draws;
   struct gpu_av_timer *timers;
   uint32_t timer_count;
   uint64_t table_address;
   uint32_t table_mask;
};

static uint32_t
hash_key(const void *key)
{
   return _mesa_hash_data(key, sizeof(struct key));
}

static bool
same_key(const void *a, const void *b)
{
   return !memcmp(a, b, sizeof(struct key));
}

void
vk_gpu_av_timers_init(struct vk_gpu_av_timers *timers, void *mem_ctx)
{
   *timers = (struct vk_gpu_av_timers){ 0 };
   util_dynarray_init(&timers->sections, mem_ctx);
}

static struct vk_gpu_av_section *
add_section(struct vk_gpu_av_recording *recording)
{
   struct vk_gpu_av_section *section = linear_zalloc(recording->linear, struct vk_gpu_av_section);
   struct vk_gpu_av_section **entry =
      section ? util_dynarray_grow(&recording->timers.sections, struct vk_gpu_av_section *, 1)
              : NULL;
   if (!entry)
      return NULL;

   section->calls_before = util_dynarray_num_elements(&recording->calls, struct vk_gpu_av_call);
   return *entry = section;
}

bool
vk_gpu_av_begin_pass(struct vk_gpu_av_recording *recording, const struct vk_gpu_av_pass *pass)
{
   struct vk_gpu_av_pass *copy = linear_alloc(recording->linear, struct vk_gpu_av_pass);
   struct vk_gpu_av_section *section = copy ? add_section(recording) : NULL;
   recording->timers.passes++;
   if (!section)
      return false;

   *copy = *pass;
   copy->name = linear_strdup(recording->linear, pass->name);
   section->begins = copy;
   return true;
}

/* Returns the address of the shader's timer in the last section, or 0 without memory.
 * A ray tracing pipeline may have one shader many times.
 */
static uint64_t
get_timer(struct vk_gpu_av_recording *recording, struct vk_gpu_av_section *section,
          const struct gpu_av_site_table *table)
{
   const uint32_t number =
      util_dynarray_num_elements(&recording->timers.sections, struct vk_gpu_av_section *);
   struct vk_gpu_av_timer_slot *slot = _mesa_hash_table_search(recording->tables, table)->data;

   if (slot->section != number) {
      void *map = vk_gpu_av_recording_alloc(recording, gpu_av_timer_size(table), &slot->address);
      if (!map)
         return 0;

      gpu_av_timer_init(&section->timers[section->timer_count++], table, map);
      slot->section = number;
   }
   return slot->address;
}

/* Shaders that look at their stage's entry come first.  If several do, as the libraries in an
 * execution set may, none of them is timed.  A shader from a binary may do either.
 */
static bool
add_entries(struct vk_gpu_av_recording *recording, struct vk_gpu_av_section *section,
            const struct vk_gpu_av_shaders *shaders, struct gpu_av_timer_entry *entries,
            bool by_key)
{
   vk_gpu_av_foreach_table(stage, shaders) {
      const uint64_t key = stage->table->key;
      uint32_t index = gpu_av_shader_id(stage->shader)->stage;
      const bool is_rt = mesa_shader_stage_is_rt(index);
      if (by_key ? !is_rt && !stage->program->is_bindable && !stage->variant.shares_record
                 : is_rt || stage->variant.shares_record)
         continue;

      uint64_t address = get_timer(recording, section, stage->table);
      if (!address)
         return false;

      section->draws = !is_rt && index != MESA_SHADER_COMPUTE;
      if (by_key) {
         index = key & section->table_mask;
         while (entries[index].key && entries[index].key != key)
            index = (index + 1) & section->table_mask;
      } else if (entries[index].key && entries[index].key != key) {
         entries[index] =
            (struct gpu_av_timer_entry){ 1, recording->object.device->fallback.timer };
         continue;
      }
      entries[index] = (struct gpu_av_timer_entry){ key, address };
   }
   return true;
}

static bool
add_timers(struct vk_gpu_av_recording *recording, struct vk_gpu_av_section *section,
           const struct vk_gpu_av_shaders *shaders)
{
   /* A shader may take two entries, and one must stay free. */
   const uint32_t length =
      MAX2(util_next_power_of_two(2 * shaders->table_count + 1), MESA_SHADER_MESH_STAGES);
   const size_t size = length * sizeof(struct gpu_av_timer_entry);

   section->timers =
      linear_alloc_array(recording->linear, struct gpu_av_timer, shaders->table_count);
   struct gpu_av_timer_entry *entries = linear_alloc_child(recording->linear, size);
   void *table = vk_gpu_av_recording_alloc(recording, size, &section->table_address);
   if (!entries || !table || !section->timers)
      return false;

   section->table_mask = length - 1;
   for (uint32_t i = 0; i < length; i++)
      entries[i] =
         (struct gpu_av_timer_entry){ .shards = recording->object.device->fallback.timer };

   if (!add_entries(recording, section, shaders, entries, false) ||
       !add_entries(recording, section, shaders, entries, true))
      return false;

   memcpy(table, entries, size);
   return true;
}

/* Returns NULL without memory. */
static struct vk_gpu_av_section *
get_section(struct vk_gpu_av_recording *recording, const struct vk_gpu_av_shaders *shaders,
            const char *name)
{
   const enum gpu_av_detail detail = recording->object.device->time_detail;
   struct vk_gpu_av_timers *timers = &recording->timers;
   struct vk_gpu_av_section *last = shaders->timers.section;
   if (last && detail == GPU_AV_BY_PIPELINE)
      return last;

   struct key key = { 0 };
   if (detail != GPU_AV_BY_PIPELINE)
      key = (struct key){ .name = name, .label = recording->label, .pass = timers->passes };
   memcpy(key.programs, shaders->programs, sizeof(key.programs));

   if (detail != GPU_AV_BY_COMMAND) {
      if (last && same_key(&last->key, &key))
         return last;
      if (!timers->open)
         timers->open = _mesa_set_create(recording->mem_ctx, hash_key, same_key);
   }

   const struct set_entry *known = timers->open ? _mesa_set_search(timers->open, &key) : NULL;
   if (known)
      return container_of(known->key, struct vk_gpu_av_section, key);

   struct vk_gpu_av_section *section = add_section(recording);
   if (!section)
      return NULL;
   if (!add_timers(recording, section, shaders)) {
      section->timer_count = 0;
      return NULL;
   }

   section->key = key;
   section->first_command =
      util_dynarray_num_elements(&recording->commands, struct vk_gpu_av_command) - 1;
   if (timers->open)
      _mesa_set_add(timers->open, &section->key);
   return section;
}

bool
vk_gpu_av_time_command(struct vk_gpu_av_recording *recording, struct vk_gpu_av_shaders *shaders,
                       const char *name)
{
   if (!(recording->object.device->options.flags & GPU_AV_TIME) || !shaders->table_count)
      return true;

   struct vk_gpu_av_section *section = get_section(recording, shaders, name);
   if (!section)
      return false;

   /* The others are told when they are read. */
   section->timers[0].draws++;
   shaders->timers =
      (struct vk_gpu_av_timer_table){ section->table_address, section->table_mask, section };
   return true;
}

/** Goes through an execution's sections in order, with those of its secondaries. */
struct walk {
   void (*visit)(struct walk *walk, struct vk_gpu_av_recording *recording,
                 const struct vk_gpu_av_section *section,
                 const struct vk_gpu_av_execution *execution);
   /** The last to have begun, or NULL.  A secondary may be inside its primary's. */
   const struct vk_gpu_av_pass *pass;
};

static void
walk_sections(struct walk *walk, struct vk_gpu_av_recording *recording,
              const struct vk_gpu_av_execution *execution)
{
   const struct vk_gpu_av_call *calls = util_dynarray_begin(&recording->calls);
   const uint32_t call_count = util_dynarray_num_elements(&recording->calls, struct vk_gpu_av_call);
   struct vk_gpu_av_section **section = util_dynarray_begin(&recording->timers.sections);
   struct vk_gpu_av_section **end = util_dynarray_end(&recording->timers.sections);

   for (uint32_t i = 0; i <= call_count; i++) {
      for (; section != end && (*section)->calls_before == i; section++) {
         if ((*section)->begins)
            walk->pass = (*section)->begins;
         walk->visit(walk, recording, *section, execution);
      }

      if (i < call_count) {
         struct vk_gpu_av_execution inner = *execution;
         inner.labels = vk_gpu_av_resolve_labels(NULL, execution->labels, calls[i].label);
         walk_sections(walk, calls[i].recording, &inner);
         ralloc_free((void *)inner.labels.names);
      }
   }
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
static void
count_execution(struct vk_gpu_av_recording *recording, bool profiled, int change)
{
   recording->timers.running += change;
   recording->timers.profiled += profiled ? change : 0;
   if (change > 0 && recording->object.device->options.frame_count)
      gpu_av_backlog_set_timed(&recording->backlog, recording->timers.profiled);

   util_dynarray_foreach(&recording->calls, struct vk_gpu_av_call, call)
      count_execution(call->recording, profiled, change);
}

static void
start_section(struct walk *walk, struct vk_gpu_av_recording *recording,
              const struct vk_gpu_av_section *section, const struct vk_gpu_av_execution *execution)
{
   struct vk_gpu_av_device *av = recording->object.device;
   if (section->begins)
      vk_gpu_av_heat_begin_pass(av, section->begins);

   for (uint32_t i = 0; i < section->timer_count; i++) {
      if (gpu_av_shader_id(section->timers[i].table->shader)->stage == MESA_SHADER_FRAGMENT)
         vk_gpu_av_heat_attach(av, &section->timers[i], recording->timers.running);
   }
}

void
vk_gpu_av_start_timers(struct vk_gpu_av_recording *recording,
                       const struct vk_gpu_av_execution *execution)
{
   if (vk_gpu_av_heat_start(recording->object.device, execution))
      walk_sections(&(struct walk){ .visit = start_section }, recording, execution);
   count_execution(recording, is_profiled(recording, execution), 1);
}

/* Without a log or a timeline, a command's description can only give a shader its name. */
static bool
needs_description(const struct vk_gpu_av_device *av, const struct vk_gpu_av_section *section,
                  const struct vk_gpu_av_command *first,
                  const struct vk_gpu_av_execution *execution)
{
   if (av->time_detail != GPU_AV_BY_PIPELINE)
      return true;
   if (!first->shaders || (!first->label->depth && !execution->labels.count))
      return false;

   for (uint32_t i = 0; i < section->timer_count; i++) {
      if (gpu_av_shader_wants_labels(section->timers[i].table->shader))
         return true;
   }
   return false;
}

static void
take_section(struct walk *walk, struct vk_gpu_av_recording *recording,
             const struct vk_gpu_av_section *section, const struct vk_gpu_av_execution *execution)
{
   struct vk_gpu_av_device *av = recording->object.device;
   if (!section->timer_count)
      return;

   const struct vk_gpu_av_command *first =
      util_dynarray_element(&recording->commands, struct vk_gpu_av_command, section->first_command);
   void *mem_ctx = needs_description(av, section, first, execution) ? ralloc_context(NULL) : NULL;

   struct gpu_av_command command = { .frame = execution->frame };
   if (mem_ctx)
      command =
         vk_gpu_av_describe_command(recording, execution, section->first_command, NULL, mem_ctx);
   if (section->draws && walk->pass)
      command.pass = walk->pass->name;

   /* One shader object does not stand for the others. */
   if (command.pipeline.api_type == VK_OBJECT_TYPE_SHADER_EXT)
      command.pipeline = (struct gpu_av_object){ 0 };

   for (uint32_t i = 1; i < section->timer_count; i++)
      section->timers[i].draws = section->timers[0].draws;
   gpu_av_report_time(av->session, &command, section->timers, section->timer_count);
   ralloc_free(mem_ctx);
}

void
vk_gpu_av_take_time(struct vk_gpu_av_recording *recording,
                    const struct vk_gpu_av_execution *execution)
{
   if (is_profiled(recording, execution))
      walk_sections(&(struct walk){ .visit = take_section }, recording, execution);
}

void
vk_gpu_av_stop_timers(struct vk_gpu_av_recording *recording,
                      const struct vk_gpu_av_execution *execution)
{
   count_execution(recording, is_profiled(recording, execution), -1);
   vk_gpu_av_heat_take(recording->object.device, execution);
}
