/* SPDX-License-Identifier: MIT */

#ifndef SHADER_FIXTURE_H
#define SHADER_FIXTURE_H

/* Builds a shader as spirv_to_nir would, takes it through the passes as a driver
 * would, and runs it.  A test that fails shows the shader as it then is.
 */

#include "compiler/nir/gpu_av/nir_gpu_av.h"
#include "gpu_av/abi/gpu_av_options.h"
#include "gpu_av/abi/gpu_av_sites.h"
#include "gpu_av/tests/result_buffer_fixture.h"
#include "machine.h"
#include "nir_builder.h"

/** The words of the storage buffer that are in its bound range. */
#define BOUND_WORDS 4
/** What each word of the buffer holds before a run. */
#define UNTOUCHED 99

static nir_builder builder, *const b = &builder;
static struct gpu_av_options user;
static struct nir_gpu_av_driver driver;
static struct nir_gpu_av_options options;
static struct nir_gpu_av_stats stats;
static uint32_t last_offset;

/** The only descriptor of every binding of set 0. */
static struct gpu_av_descriptor descriptor;

/** What each slot has counted before a run. */
static uint32_t earlier_count;

/** Of struct counted_fault: what the last run reported. */
static struct util_dynarray failures;

static char *
shader_text(void)
{
   return nir_shader_as_str(b->shader, b->shader);
}

/** Starts afresh, with every check on and nothing else. */
static inline void
begin(mesa_shader_stage stage)
{
   static const nir_shader_compiler_options compiler = { .max_unroll_iterations = 32 };

   if (!b->shader)
      glsl_type_singleton_init_or_ref();
   ralloc_free(b->shader);
   ralloc_free(options.table);

   builder = nir_builder_init_simple_shader(stage, &compiler, "test");
   b->shader->has_debug_info = true;
   unit_context = shader_text;

   user = (struct gpu_av_options){ .checks = ~(GPU_AV_CONTENTS_CHECKS | BITFIELD_BIT(GPU_AV_HANG) |
                                               BITFIELD_BIT(GPU_AV_NULL_DESCRIPTOR) |
                                               BITFIELD_BIT(GPU_AV_UNINIT_LOCAL)),
                                   .max_sites = UINT32_MAX };
   driver = (struct nir_gpu_av_driver){ .blocked_offset = 0xc0000000, .ballot_bits = 32 };
   options = (struct nir_gpu_av_options){ &user, &driver, gpu_av_site_table_create(NULL, 1) };
   stats = (struct nir_gpu_av_stats){ 0 };
   descriptor = (struct gpu_av_descriptor){ 4 * BOUND_WORDS, GPU_AV_DESC_ANY_USE };
   last_offset = 0;
}

/** Makes one SPIR-V instruction of all that was built since the last.  Returns its offset. */
static inline uint32_t
end_instruction(void)
{
   last_offset += 4;
   nir_foreach_block(block, b->impl) {
      nir_foreach_instr(instr, block) {
         if (!instr->pass_flags)
            nir_instr_get_debug_info(instr)->spirv_offset = last_offset;
         instr->pass_flags = 1;
      }
   }
   return last_offset;
}

static inline nir_def *
imm(int value)
{
   return nir_imm_int(b, value);
}

/** One of the arguments of run(). */
static inline nir_def *
input(int index)
{
   return nir_load_push_constant(b, 1, 32, imm(4 * index), .range = sizeof(machine.push));
}

static inline nir_deref_instr *
buffer_at(uint32_t set, uint32_t binding, nir_def *element, const glsl_type *type)
{
   nir_def *index =
      nir_vulkan_resource_index(b, 3, 32, element, .desc_set = set, .binding = binding,
                                .desc_type = nir_descriptor_type_storage_buffer);
   nir_def *root =
      nir_load_vulkan_descriptor(b, 3, 32, index, .desc_type = nir_descriptor_type_storage_buffer);
   return nir_build_deref_cast(b, root, nir_var_mem_ssbo, type, 0);
}

static inline nir_deref_instr *
buffer_word(nir_def *index)
{
   return nir_build_deref_array(b, buffer_at(0, 0, imm(0), glsl_array_type(glsl_uint_type(), 0, 4)),
                                index);
}

static inline nir_def *
load(nir_deref_instr *deref)
{
   nir_def *value = nir_load_deref(b, deref);
   end_instruction();
   return value;
}

static inline void
store(nir_deref_instr *deref, nir_def *value)
{
   nir_store_deref(b, deref, value, nir_component_mask(value->num_components));
   end_instruction();
}

static inline nir_variable *
local_array(unsigned length)
{
   return nir_local_variable_create(b->impl, glsl_array_type(glsl_uint_type(), length, 0), "local");
}

static inline nir_deref_instr *
element(nir_variable *array, nir_def *index)
{
   return nir_build_deref_array(b, nir_build_deref_var(b, array), index);
}

/** Opens a loop and returns its counter.  nir_pop_loop() closes it. */
static inline nir_def *
count_up_to(nir_def *end)
{
   nir_variable *counter = nir_local_variable_create(b->impl, glsl_uint_type(), "counter");
   nir_store_var(b, counter, imm(0), 1);
   nir_push_loop(b);

   nir_def *i = nir_load_var(b, counter);
   nir_break_if(b, nir_uge(b, i, end));
   nir_store_var(b, counter, nir_iadd_imm(b, i, 1), 1);
   return i;
}

/** Along +z from the origin, in an element of binding 0. */
static inline void
query_ray(nir_def *scene, nir_def *flags, nir_def *t_min, nir_def *t_max)
{
   const nir_descriptor_type type = nir_descriptor_type_acceleration_structure;
   nir_def *structure = nir_load_vulkan_descriptor(
      b, 1, 64, nir_vulkan_resource_index(b, 1, 64, scene, .desc_type = type), .desc_type = type);

   nir_rq_initialize(b, imm(0), structure, flags, imm(0xff), nir_imm_vec3(b, 0, 0, 0), t_min,
                     nir_imm_vec3(b, 0, 0, 1), t_max);
   end_instruction();
}

static inline unsigned
count_intrinsics(nir_intrinsic_op op)
{
   unsigned count = 0;
   nir_foreach_block(block, b->impl) {
      nir_foreach_instr(instr, block)
         count += instr->type == nir_instr_type_intrinsic &&
                  nir_instr_as_intrinsic(instr)->intrinsic == op;
   }
   return count;
}

/* The passes are called without NIR_PASS, which may replace the shader under the builder. */
static inline void
optimize(void)
{
   nir_shader *s = b->shader;
   for (bool progress = true; progress;) {
      progress = nir_opt_copy_prop_vars(s);
      progress |= nir_lower_vars_to_ssa(s);
      progress |= nir_opt_copy_prop(s);
      progress |= nir_opt_remove_phis(s);
      progress |= nir_opt_dce(s);
      progress |= nir_opt_dead_cf(s);
      progress |= nir_opt_cse(s);
      progress |= nir_opt_algebraic(s);
      progress |= nir_opt_constant_folding(s);
      progress |= nir_opt_undef(s);
      progress |= nir_opt_loop_unroll(s);
   }
   nir_validate_shader(s, "after optimization");
}

static inline void
mark(void)
{
   nir_validate_shader(b->shader, "as built");
   nir_gpu_av_mark(b->shader, &options, &stats);
   nir_validate_shader(b->shader, "after marking");
   CHECK(!stats.unchecked && !stats.out_of_memory);
}

static inline void
compile(void)
{
   nir_shader *s = b->shader;
   mark();
   nir_lower_system_values(s);
   optimize();

   nir_gpu_av_expand(s, &options, &stats);
   nir_validate_shader(s, "after expansion");
   if (driver.lowers_late) {
      optimize();
      nir_shader_gather_info(s, b->impl);
      CHECK(!stats.kept || s->info.writes_memory || s->info.writes_are_hidden);
      CHECK_EQ(count_intrinsics(nir_intrinsic_global_atomic_swap), 0);

      nir_gpu_av_lower(s, driver.ballot_bits);
      nir_validate_shader(s, "after lowering");
   }
   if (!driver.native) {
      CHECK_EQ(count_intrinsics(nir_intrinsic_gpu_av_site), 0);
      CHECK_EQ(count_intrinsics(nir_intrinsic_gpu_av_pending), 0);
      CHECK_EQ(count_intrinsics(nir_intrinsic_gpu_av_fault), 0);
      CHECK_EQ(count_intrinsics(nir_intrinsic_gpu_av_note), 0);
      CHECK_EQ(count_intrinsics(nir_intrinsic_gpu_av_guard), 0);
   }
   CHECK_EQ(count_intrinsics(nir_intrinsic_nop), 0);

   nir_lower_vars_to_ssa(s);
   nir_opt_dce(s);
   nir_remove_dead_variables(s, nir_var_function_temp, NULL);
   nir_lower_vars_to_explicit_types(s, nir_var_function_temp, glsl_get_natural_size_align_bytes);
   nir_lower_explicit_io(s, nir_var_function_temp, nir_address_format_32bit_offset);
   nir_lower_explicit_io(s, nir_var_mem_ssbo, nir_address_format_vec2_index_32bit_offset);
   nir_lower_explicit_io(s, nir_var_mem_global, nir_address_format_64bit_global);
}

#define run(...) run_with((uint32_t[ARRAY_SIZE(machine.push)]){ __VA_ARGS__ })

/** Returns how many failures were reported. */
static inline unsigned
run_with(const uint32_t *inputs)
{
   const struct gpu_av_binding binding = { GPU_AV_HEAD(0), 1 };
   struct gpu_av_set *set = malloc(sizeof(*set) + GPU_AV_HEAD(GPU_AV_HEADS) * sizeof(descriptor));
   struct gpu_av_record *record = malloc(sizeof(*record) + sizeof(uint64_t));
   CHECK(set && record);
   open_result_buffer(gpu_av_site_table_rows(options.table), false);
   for (uint32_t i = 0; i <= results()->slot_mask; i++)
      slot_at(main_slot(i))->count = earlier_count;

   *set = (struct gpu_av_set){ .bindings = (uintptr_t)&binding, .end = GPU_AV_HEAD(1) };
   for (unsigned i = 0; i < GPU_AV_HEADS; i++)
      set->descriptors[GPU_AV_HEAD(i)] = descriptor;
   set->descriptors[0] =
      (struct gpu_av_descriptor){ UINT32_MAX, GPU_AV_DESC_ANY_USE & ~GPU_AV_DESC_IN_ARRAY };
   *record = (struct gpu_av_record){ .results = backlog.header.address,
                                     .address_table = machine.address_table };
   record->sets[0] = (uintptr_t)set;

   machine.record = (uintptr_t)record;
   machine.blocked_offset = driver.blocked_offset;
   memcpy(machine.push, inputs, sizeof(machine.push));
   for (unsigned i = 0; i < MACHINE_WORDS; i++)
      machine.buffer[i] = UNTOUCHED;
   run_shader(b->shader);

   util_dynarray_clear(&failures);
   take_faults(&backlog, &failures);
   CHECK_EQ(close_result_buffer().faults, 0);
   free(record);
   free(set);
   return util_dynarray_num_elements(&failures, struct counted_fault);
}

static inline const struct gpu_av_fault *
fault_in_row(uint32_t row)
{
   util_dynarray_foreach(&failures, struct counted_fault, failure) {
      if (failure->fault.stamp.site == row) {
         CHECK_EQ(failure->count, 1);
         return &failure->fault;
      }
   }
   FAIL("row %u reported nothing", row);
}

#endif
