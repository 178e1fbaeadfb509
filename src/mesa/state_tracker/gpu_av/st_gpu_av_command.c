/* SPDX-License-Identifier: MIT */

/* Gives each stage of a command its record and its constants.  A stage without sites
 * needs no record of its own, so its constants change only with its program.
 */

#include "gpu_av/output/gpu_av_session.h"
#include "pipe/p_context.h"
#include "program/prog_parameter.h"
#include "state_tracker/st_cb_bitmap.h"
#include "state_tracker/st_context.h"
#include "st_gpu_av_private.h"

/* The programs that a command runs. */
struct programs {
   const char *name;
   bool draws;
   unsigned count;
   const struct gl_program *list[MESA_SHADER_MESH_STAGES];
};

/* What a section's commands need of it.  The arrays follow their list of programs. */
struct st_gpu_av_timer_ref {
   /* Another with the same last table. */
   struct st_gpu_av_timer_ref *next;
   /* The command's and the pipeline's, or NULL where they do not matter.  They are only compared.
    */
   const char *name, *label;
   /* NULL for a program that reports nothing. */
   const struct gpu_av_site_table *tables[MESA_SHADER_MESH_STAGES];

   uint32_t first_timer, timer_count;
   uint64_t timer_tables[MESA_SHADER_MESH_STAGES];
   /* Of the record for commands in which it has no sites, or 0 without memory. */
   uint32_t offsets[MESA_SHADER_MESH_STAGES];
   /** Each timer's word in the constants, or 0. */
   uint32_t timers[MESA_SHADER_MESH_STAGES];
};

static void
add_program(struct programs *programs, const struct gl_program *program)
{
   if (program)
      programs->list[programs->count++] = program;
}

/* What st_bind_ssbos() and st_bind_ubos() give the driver. */
static uint32_t
bound_size(const struct gl_buffer_binding *binding)
{
   const struct gl_buffer_object *object = binding->BufferObject;
   const int64_t room = object && object->buffer ? object->Size - binding->Offset : 0;
   return CLAMP(binding->AutomaticSize ? room : MIN2(room, binding->Size), 0, UINT32_MAX);
}

static const struct gl_buffer_binding *
block_binding(const struct gl_context *ctx, const struct gl_program *program, unsigned index,
              uint32_t *point)
{
   if (index < program->info.num_ubos) {
      *point = program->sh.UniformBlocks[index]->Binding;
      return &ctx->UniformBufferBindings[*point];
   }
   *point = program->sh.ShaderStorageBlocks[index - program->info.num_ubos]->Binding;
   return &ctx->ShaderStorageBufferBindings[*point];
}

/* blocks may be NULL.  Returns whether a size has changed. */
static bool
read_blocks(struct st_gpu_av_context *av, const struct gl_program *program,
            struct st_gpu_av_block *blocks)
{
   uint32_t *sizes = &av->stages[program->info.stage].constants[ST_GPU_AV_FIRST_SIZE];
   bool changed = false;

   /* The program may have been linked in a context that is not robust. */
   const bool is_legal = av->ctx->Const.RobustAccess && !(av->base.options->flags & GPU_AV_STRICT);

   for (unsigned i = 0; i < program->info.num_ubos + program->info.num_ssbos; i++) {
      uint32_t point;
      const struct gl_buffer_binding *binding = block_binding(av->ctx, program, i, &point);
      const uint32_t size = is_legal ? UINT32_MAX : bound_size(binding);
      changed |= sizes[i] != size;
      sizes[i] = size;

      const struct gl_buffer_object *object = binding->BufferObject;
      if (blocks && object) {
         blocks[i] = (struct st_gpu_av_block){ point, object->Name, object->Size,
                                               linear_strdup(av->open->linear, object->Label) };
      } else if (blocks) {
         blocks[i] = (struct st_gpu_av_block){ .binding = point };
      }
   }
   return changed;
}

static const char *const *
copy_labels(struct st_gpu_av_context *av)
{
   if (!av->batch_labels && av->label_count) {
      const char **labels = linear_alloc_array(av->open->linear, const char *, av->label_count);
      for (uint32_t i = 0; labels && i < av->label_count; i++)
         labels[i] = linear_strdup(av->open->linear, av->labels[i]);
      av->batch_labels = labels;
      av->open->descriptions++;
   }
   return av->batch_labels;
}

static uint32_t
write_record(struct st_gpu_av_context *av, uint64_t timer_table)
{
   const struct gpu_av_record record = {
      .results = av->open->backlog.header.address,
      .timer_table = timer_table,
      .driver_data = (uintptr_t)av->driver_data,
      .command = util_dynarray_num_elements(&av->open->commands, struct st_gpu_av_command),
   };
   const uint32_t offset = st_gpu_av_allocate(av, sizeof(record), 8);
   if (offset)
      memcpy(av->map + offset, &record, sizeof(record));
   return offset;
}

/* Returns its table's address, or 0 without memory.  A shader reads only its own stage's entry,
 * so the table starts that far before it.
 */
static uint64_t
add_timer(struct st_gpu_av_context *av, const struct gpu_av_site_table *table, uint32_t *word)
{
   const mesa_shader_stage stage = gpu_av_shader_id(table->shader)->stage;
   const uint32_t front = av->buffer && gpu_av_timer_should_be_wide(table) ? GPU_AV_FRONT_SIZE : 0;
   const uint32_t start = st_gpu_av_allocate(av, front + gpu_av_timer_size(table), 64);
   const uint32_t shards = start + front;
   const uint32_t entry = st_gpu_av_allocate(av, sizeof(struct gpu_av_timer_entry), 8);

   struct gpu_av_timer *timer =
      start && entry ? util_dynarray_grow(&av->open->timers, struct gpu_av_timer, 1) : NULL;
   if (!timer)
      return 0;

   gpu_av_timer_init(timer, table, av->map + shards);
   if (front)
      gpu_av_timer_widen(timer);
   if (stage == MESA_SHADER_FRAGMENT)
      gpu_av_timer_set_heat(timer, av->pass.heat);

   *word = shards | (timer->front_shards + GPU_AV_TIMER_SHARDS - 1);
   *(struct gpu_av_timer_entry *)(av->map + entry) =
      (struct gpu_av_timer_entry){ table->key, av->address + shards };
   return av->address + entry - stage * sizeof(struct gpu_av_timer_entry);
}

static void
add_to_section(struct st_gpu_av_context *av, struct st_gpu_av_timer_ref *use, unsigned index)
{
   struct gpu_av_shader **held = util_dynarray_grow(&av->open->shaders, struct gpu_av_shader *, 1);
   if (!held)
      return;
   *held = gpu_av_shader_ref(use->tables[index]->shader);

   if (av->base.options->flags & GPU_AV_TIME) {
      use->timer_tables[index] = add_timer(av, use->tables[index], &use->timers[index]);
      if (!use->timer_tables[index])
         return;
      use->timer_count++;
   }
   use->offsets[index] = write_record(av, use->timer_tables[index]);
}

/* A program may be given its label after it has been linked. */
static const char *
pipeline_label(const struct gl_context *ctx)
{
   if (ctx->_Shader != &ctx->Shader)
      return ctx->_Shader->Label;
   return ctx->Shader.ActiveProgram ? ctx->Shader.ActiveProgram->Label : NULL;
}

/* Returns NULL without memory. */
static struct st_gpu_av_timer_ref *
begin_section(struct st_gpu_av_context *av, const struct st_gpu_av_timer_ref *wanted,
              const struct programs *programs, const struct gpu_av_command *info)
{
   struct st_gpu_av_batch *batch = av->open;
   struct st_gpu_av_timer_ref *use = linear_alloc(batch->linear, struct st_gpu_av_timer_ref);
   struct st_gpu_av_timer_section *section =
      use ? util_dynarray_grow(&batch->sections, struct st_gpu_av_timer_section, 1) : NULL;
   if (!section)
      return NULL;

   *use = *wanted;
   use->first_timer = util_dynarray_num_elements(&batch->timers, struct gpu_av_timer);
   *section = (struct st_gpu_av_timer_section){ *info, use->first_timer };
   section->info.pipeline.name = linear_strdup(batch->linear, pipeline_label(av->ctx));
   section->info.pass = programs->draws ? linear_strdup(batch->linear, av->pass.name) : NULL;
   batch->descriptions++;

   for (unsigned i = 0; i < programs->count; i++) {
      if (use->tables[i])
         add_to_section(av, use, i);
   }
   return use;
}

static bool
same_section(const struct st_gpu_av_timer_ref *a, const struct st_gpu_av_timer_ref *b)
{
   return a->name == b->name && a->label == b->label &&
          !memcmp(a->tables, b->tables, sizeof(a->tables));
}

/* Returns NULL if no program reports anything, or without memory. */
static struct st_gpu_av_timer_ref *
find_section(struct st_gpu_av_context *av, const struct programs *programs,
             const struct gpu_av_command *info)
{
   const enum gpu_av_detail detail = gpu_av_profile_detail(av->base.options);
   struct st_gpu_av_timer_ref wanted = { 0 };
   const struct gpu_av_site_table *last = NULL;
   if (detail != GPU_AV_BY_PIPELINE) {
      wanted.name = info->name;
      wanted.label = pipeline_label(av->ctx);
   }

   for (unsigned i = 0; i < programs->count; i++) {
      const struct gl_gpu_av_program *program = programs->list[i]->gpu_av;
      if (program && !program->skipped)
         last = wanted.tables[i] = program->options.table;
   }
   if (!last)
      return NULL;

   if (av->section_is_over || av->section_frame != info->frame.value) {
      _mesa_hash_table_clear(av->open->uses, NULL);
      av->section_frame = info->frame.value;
      av->section_is_over = detail == GPU_AV_BY_COMMAND;
   } else if (av->use && same_section(av->use, &wanted)) {
      return av->use;
   }

   const struct hash_entry *known = _mesa_hash_table_search(av->open->uses, last);
   wanted.next = known ? known->data : NULL;
   for (av->use = wanted.next; av->use; av->use = av->use->next) {
      if (same_section(av->use, &wanted))
         return av->use;
   }

   av->use = begin_section(av, &wanted, programs, info);
   if (av->use)
      _mesa_hash_table_insert(av->open->uses, last, av->use);
   return av->use;
}

/* It is not called writable: atomics need no order, and a driver would put barriers between draws.
 */
static void
bind_memory(struct st_gpu_av_context *av, mesa_shader_stage stage)
{
   if (!av->buffer || (av->bound_stages & BITFIELD_BIT(stage)))
      return;

   const struct pipe_shader_buffer buffer = { .buffer = av->buffer,
                                              .buffer_size = av->buffer->width0 };
   av->ctx->pipe->set_shader_buffers(av->ctx->pipe, stage, st_gpu_av_slot(av->ctx, stage), 1,
                                     &buffer, 0);
   av->bound_stages |= BITFIELD_BIT(stage);
}

/* Most shaders have only constant offsets.  Where the ranges hold those, a command needs no
 * record of its own, and so no new constants.
 */
static bool
can_fail(const struct gl_context *ctx, const struct gl_program *program)
{
   if (!program->gpu_av || !st_gpu_av_has_sites(program->gpu_av))
      return false;
   if (program->gpu_av->stats.has_unforeseen)
      return true;

   for (unsigned i = 0; i < program->info.num_ubos + program->info.num_ssbos; i++) {
      uint32_t point;
      if (bound_size(block_binding(ctx, program, i, &point)) < program->gpu_av->block_ends[i])
         return true;
   }
   return false;
}

/* The sites of a set of the programs, or of those of them that the open batch has not run yet. */
static uint32_t
count_sites(const struct st_gpu_av_context *av, const struct programs *programs, uint32_t set,
            bool only_new)
{
   uint32_t sites = 0;
   u_foreach_bit(i, set) {
      const struct gl_gpu_av_program *program = programs->list[i]->gpu_av;
      if (!(only_new && av->open && _mesa_set_search(av->open->tables, program->options.table)))
         sites += st_gpu_av_site_count(program);
   }
   return sites;
}

/* Fills in *kept if the stage can have faults.  Returns its record's offset. */
static uint32_t
record_stage(struct st_gpu_av_context *av, const struct gl_program *program,
             const struct st_gpu_av_timer_ref *use, unsigned index, struct st_gpu_av_stage *kept)
{
   struct st_gpu_av_batch *batch = av->open;
   const struct gpu_av_site_table *table = use->tables[index];
   if (!kept || !use->offsets[index])
      return use->offsets[index];

   bool known = false;
   _mesa_set_search_or_add(batch->tables, table, &known);
   batch->sites_left -= known ? 0 : MIN2(st_gpu_av_site_count(program->gpu_av), batch->sites_left);

   *kept = (struct st_gpu_av_stage){ table, linear_strdup(batch->linear, program->gpu_av->name) };
   return write_record(av, use->timer_tables[index]);
}

/* Returns whether the stage's constants have changed. */
static bool
pass_record(struct st_gpu_av_context *av, const struct gl_program *program, uint32_t offset,
            uint32_t timer)
{
   const mesa_shader_stage stage = program->info.stage;
   const uint64_t address = av->address + offset;
   const uint32_t words[ST_GPU_AV_FIRST_SIZE] = { address,
                                                  av->base.driver.native ? address >> 32 : timer };
   const bool changed = memcmp(av->stages[stage].constants, words, sizeof(words)) != 0;
   memcpy(av->stages[stage].constants, words, sizeof(words));

   if (!av->base.driver.native) {
      bind_memory(av, stage);
      return changed;
   }
   if (st_gpu_av_takes_slot(av->ctx, program))
      return changed;

   if (changed || !(av->bound_stages & BITFIELD_BIT(stage))) {
      const struct pipe_constant_buffer record = { .user_buffer = av->map + offset,
                                                   .buffer_size = sizeof(struct gpu_av_record) };
      av->ctx->pipe->set_constant_buffer(av->ctx->pipe, stage, av->record_slot, &record);
      av->bound_stages |= BITFIELD_BIT(stage);
   }
   return false;
}

static uint32_t
find_gaps(const struct gl_context *ctx, const struct shader_info *info)
{
   const bool is_indirect =
      info->stage == MESA_SHADER_COMPUTE ? ctx->DispatchIndirectBuffer : ctx->DrawIndirectBuffer;
   const bool fetches = info->stage == MESA_SHADER_VERTEX && info->inputs_read;

   return is_indirect << GPU_AV_GAP_GL_INDIRECT | fetches << GPU_AV_GAP_GL_VERTICES |
          (info->num_abos > 0) << GPU_AV_GAP_GL_COUNTERS |
          info->uses_bindless << GPU_AV_GAP_GL_BINDLESS;
}

static void
set_up_stage(struct st_gpu_av_context *av, const struct gl_program *program,
             const struct st_gpu_av_timer_ref *use, unsigned index, struct st_gpu_av_stage *kept)
{
   const mesa_shader_stage stage = program->info.stage;
   bool changed = false;

   if (av->base.options->checks)
      gpu_av_report_gaps(av->base.session, find_gaps(av->ctx, &program->info));

   if (unlikely(program->gpu_av->trusts_robustness && !av->ctx->Const.RobustAccess)) {
      gpu_av_report_notice_about(av->base.session, program->gpu_av->options.table->shader,
                                 "a program that was linked in a robust context runs in one that "
                                 "is not, and its buffers' ranges are not checked");
   }

   if (!program->gpu_av->skipped) {
      const uint32_t offset = use ? record_stage(av, program, use, index, kept) : 0;
      if (!offset)
         gpu_av_report_dropped(av->base.session, 1, "commands' results");
      const uint32_t timer = offset ? use->timers[index] : 0;
      changed = pass_record(av, program, offset, timer ? timer : ST_GPU_AV_NULL_TIMER);
   }

   if (program->gpu_av->reads_sizes) {
      const unsigned count = program->info.num_ubos + program->info.num_ssbos;
      struct st_gpu_av_block *blocks =
         kept ? linear_alloc_array(av->open->linear, struct st_gpu_av_block, count) : NULL;
      changed |= read_blocks(av, program, blocks);
      if (blocks) {
         kept->blocks = blocks;
         kept->uniform_blocks = program->info.num_ubos;
         kept->storage_blocks = program->info.num_ssbos;
      }
   }

   if (changed)
      ST_SET_STATES(av->ctx->NewDriverState, av->ctx->DriverFlags.NewShaderConstants[stage]);
}

static struct gpu_av_command
describe_command(struct st_gpu_av_context *av, const char *name)
{
   const char *const *labels = copy_labels(av);
   return (struct gpu_av_command){
      .name = name,
      .index = gpu_av_number(av->commands_in_frame++),
      .labels = labels,
      .label_count = labels ? av->label_count : 0,
      .frame = gpu_av_number(p_atomic_read(&av->group->frame)),
   };
}

static void
begin(struct st_gpu_av_context *av, const struct programs *programs)
{
   if (programs->draws)
      st_gpu_av_enter_pass(av);

   uint32_t fallible = 0;
   for (unsigned i = 0; i < programs->count; i++)
      fallible |= can_fail(av->ctx, programs->list[i]) << i;

   const uint32_t sites = count_sites(av, programs, fallible, false);
   const uint32_t new_sites = count_sites(av, programs, fallible, true);
   struct st_gpu_av_batch *batch = st_gpu_av_open_batch(av, sites, new_sites);

   struct st_gpu_av_command command = { 0 };
   struct st_gpu_av_stage *stages = NULL;

   mtx_lock(&av->open_lock);
   if (batch)
      command.info = describe_command(av, programs->name);
   if (batch && sites)
      stages = linear_zalloc_array(batch->linear, struct st_gpu_av_stage, programs->count);

   const struct st_gpu_av_timer_ref *use = batch ? find_section(av, programs, &command.info) : NULL;
   if (stages && (gpu_av_options_get()->flags & GPU_AV_BACKTRACE))
      command.info.backtrace = gpu_av_linear_backtrace(batch->linear);
   for (uint32_t i = 0; use && i < use->timer_count; i++)
      util_dynarray_element(&batch->timers, struct gpu_av_timer, use->first_timer + i)->draws++;

   for (unsigned i = 0; i < programs->count; i++) {
      const struct gl_program *program = programs->list[i];
      if (program->gpu_av) {
         const bool keeps = stages && (fallible & BITFIELD_BIT(i));
         set_up_stage(av, program, use, i, keeps ? &stages[command.stage_count++] : NULL);
      }
   }

   if (stages) {
      command.stages = stages;
      util_dynarray_append(&batch->commands, command);
      av->may_have_faults = true;
   }
   mtx_unlock(&av->open_lock);
}

/* Validating the state binds a current program's blocks, whether or not the command runs it. */
static void
give_up_slot(struct st_gpu_av_context *av, mesa_shader_stage stage)
{
   const struct gl_program *program = av->ctx->_Shader->CurrentProgram[stage];
   if (program && st_gpu_av_takes_slot(av->ctx, program))
      av->bound_stages &= ~BITFIELD_BIT(stage);
}

void
st_gpu_av_prepare_graphics(struct gl_context *ctx)
{
   struct st_gpu_av_context *av = st_gpu_av_context(ctx);
   u_foreach_bit(stage, av->bound_stages & ~BITFIELD_BIT(MESA_SHADER_COMPUTE))
      give_up_slot(av, stage);

   /* Mesa does not look for another variant when only this state changes. */
   const struct gl_program *fragment = ctx->FragmentProgram._Current;
   const bool late_tests =
      fragment && fragment->gpu_av && st_gpu_av_needs_late_tests(ctx, fragment);
   if (late_tests != av->late_tests)
      ST_SET_STATE(ctx->NewDriverState, ST_NEW_FS_STATE);
   av->late_tests = late_tests;
}

void
st_gpu_av_begin_draw(struct gl_context *ctx)
{
   struct programs programs = { st_gpu_av_draw_name(st_gpu_av_context(ctx)), true };

   if (ctx->MeshProgram._Current) {
      add_program(&programs, ctx->TaskProgram._Current);
      add_program(&programs, ctx->MeshProgram._Current);
   } else {
      add_program(&programs, ctx->VertexProgram._Current);
      add_program(&programs, ctx->TessCtrlProgram._Current);
      add_program(&programs, ctx->TessEvalProgram._Current);
      add_program(&programs, ctx->GeometryProgram._Current);
   }
   add_program(&programs, ctx->FragmentProgram._Current);

   st_gpu_av_prepare_graphics(ctx);
   begin(st_gpu_av_context(ctx), &programs);
}

static void
begin_one_stage(struct gl_context *ctx, const char *name, bool draws,
                const struct gl_program *program)
{
   struct programs programs = { name, draws };
   add_program(&programs, program);
   begin(st_gpu_av_context(ctx), &programs);
}

void
st_gpu_av_begin_dispatch(struct gl_context *ctx)
{
   struct st_gpu_av_context *av = st_gpu_av_context(ctx);
   give_up_slot(av, MESA_SHADER_COMPUTE);
   begin_one_stage(ctx, av->entry_point ? av->entry_point : "glDispatchCompute", false,
                   ctx->ComputeProgram._Current);
}

void
st_gpu_av_begin_pixels(struct gl_context *ctx, const char *name)
{
   st_gpu_av_prepare_graphics(ctx);
   begin_one_stage(ctx, name, true, ctx->FragmentProgram._Current);
}

void
st_gpu_av_hold_bitmap(struct gl_context *ctx)
{
   const struct gl_gpu_av_program *program = ctx->FragmentProgram._Current->gpu_av;
   if (program && program->reads_sizes)
      st_flush_bitmap_cache(ctx->st);
}

void
st_gpu_av_begin_bitmap(struct gl_context *ctx, const struct gl_program *program)
{
   begin_one_stage(ctx, "glBitmap", true, program);
}

void
st_gpu_av_fetch_state(const struct gl_context *ctx, unsigned index, unsigned stage,
                      union gl_constant_value *values)
{
   memcpy(values, &st_gpu_av_context(ctx)->stages[stage].constants[(size_t)index * 4],
          4 * sizeof(uint32_t));
}
