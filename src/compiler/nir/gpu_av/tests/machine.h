/* SPDX-License-Identifier: MIT */

#ifndef MACHINE_H
#define MACHINE_H

/* Runs one invocation of a shader, so that tests can ask what the passes' code
 * does and leave open how.  Global addresses are the host's pointers.
 */

#include "compiler/nir/gpu_av/nir_gpu_av.h"
#include "compiler/nir/gpu_av/nir_gpu_av_hooks.h"
#include "gpu_av/abi/gpu_av_native.h"
#include "gpu_av/tests/unit.h"
#include "nir.h"
#include "nir_constant_expressions.h"

#define MACHINE_WORDS 64

static struct {
   uint64_t record, address_table;
   uint32_t push[4];
   /** The memory behind every storage buffer.  It is longer than any bound range. */
   uint32_t buffer[MACHINE_WORDS];
   /** Where an access to the buffer is dropped, or 0 if nowhere. */
   uint32_t blocked_offset;
   bool helper;

   /** The sources of the last intrinsic that hands work to the rest of the pipeline. */
   uint64_t handed[NIR_INTRINSIC_MAX_INPUTS];

   /** For a native driver: the start of every report, and how often the address table was read. */
   struct gpu_av_stamp stamp;
   unsigned look_ups;

   uint32_t scratch[MACHINE_WORDS];
   nir_const_value (*values)[NIR_MAX_VEC_COMPONENTS];
   nir_block *previous;
} machine;

static inline uint64_t
read_source(nir_src src, unsigned component)
{
   return nir_const_value_as_uint(machine.values[src.ssa->index][component], src.ssa->bit_size);
}

static inline void
write_def(nir_def *def, unsigned component, uint64_t value)
{
   machine.values[def->index][component] = nir_const_value_for_raw_uint(value, def->bit_size);
}

static inline void
run_alu(nir_alu_instr *alu)
{
   const nir_op_info *info = &nir_op_infos[alu->op];
   nir_const_value inputs[NIR_ALU_MAX_INPUTS][NIR_MAX_VEC_COMPONENTS], *sources[NIR_ALU_MAX_INPUTS];
   unsigned bit_size = nir_alu_type_get_type_size(info->output_type) ? 0 : alu->def.bit_size;

   for (unsigned i = 0; i < info->num_inputs; i++) {
      if (!bit_size && !nir_alu_type_get_type_size(info->input_types[i]))
         bit_size = nir_src_bit_size(alu->src[i].src);
      for (unsigned c = 0; c < nir_ssa_alu_instr_src_components(alu, i); c++)
         inputs[i][c] = machine.values[alu->src[i].src.ssa->index][alu->src[i].swizzle[c]];
      sources[i] = inputs[i];
   }
   nir_eval_const_opcode(alu->op, machine.values[alu->def.index], NULL, alu->def.num_components,
                         bit_size ? bit_size : 32, sources, 0);
}

/* NULL stands for memory that reads as zero and drops stores. */
static inline void
run_load(nir_def *def, const void *memory)
{
   for (unsigned c = 0, size = def->bit_size / 8; c < def->num_components; c++) {
      uint64_t value = 0;
      if (memory)
         memcpy(&value, (const char *)memory + c * size, size);
      write_def(def, c, value);
   }
}

static inline void
run_store(nir_intrinsic_instr *store, void *memory)
{
   const unsigned size = nir_src_bit_size(store->src[0]) / 8;
   u_foreach_bit(c, memory ? nir_intrinsic_write_mask(store) : 0) {
      const uint64_t value = read_source(store->src[0], c);
      memcpy((char *)memory + c * size, &value, size);
   }
}

static inline void
run_atomic(nir_intrinsic_instr *atomic, void *memory)
{
   run_load(&atomic->def, memory);
   const uint64_t old = read_source(nir_src_for_ssa(&atomic->def), 0);
   uint64_t value = read_source(atomic->src[1], 0);

   if (nir_intrinsic_atomic_op(atomic) == nir_atomic_op_cmpxchg) {
      value = old == value ? read_source(atomic->src[2], 0) : old;
   } else if (nir_intrinsic_atomic_op(atomic) == nir_atomic_op_umin) {
      value = MIN2(value, old);
   } else if (nir_intrinsic_atomic_op(atomic) != nir_atomic_op_xchg) {
      CHECK_EQ(nir_intrinsic_atomic_op(atomic), nir_atomic_op_iadd);
      value += old;
   }
   memcpy(memory, &value, atomic->def.bit_size / 8);
}

static inline void *
in_words(uint32_t *words, nir_src offset)
{
   const uint64_t bytes = read_source(offset, 0);
   if (words == machine.buffer && machine.blocked_offset && bytes == machine.blocked_offset)
      return NULL;
   if (bytes >= MACHINE_WORDS * sizeof(*words))
      FAIL("an access at offset %" PRIu64 " is outside the machine's memory", bytes);
   return (char *)words + bytes;
}

static inline void *
at_address(nir_src address)
{
   CHECK(read_source(address, 0));
   return (void *)(uintptr_t)read_source(address, 0);
}

static inline void
run_marker(nir_intrinsic_instr *marker)
{
   const struct gpu_av_record *record = gpu_av_native_pointer(machine.record);
   const uint64_t second = read_source(marker->src[1], 0);

   if (marker->intrinsic == nir_intrinsic_gpu_av_identify) {
      machine.stamp = (struct gpu_av_stamp){ .table_key = { second, second >> 32 } };
   } else if (second) {
      struct gpu_av_fault fault = { machine.stamp, read_source(marker->src[0], 0) };
      fault.stamp.site = nir_intrinsic_base(marker);
      for (unsigned i = 0; i < GPU_AV_FAULT_VALUES; i++)
         fault.values[i] = read_source(marker->src[0], 1 + i);
      gpu_av_native_report(gpu_av_native_pointer(record->results), &fault, 1);
   }
}

static inline void
run_address_fits(nir_intrinsic_instr *guard)
{
   const uint32_t size = read_source(guard->src[0], 0);
   const bool fits = size && gpu_av_native_has_room(gpu_av_native_pointer(machine.address_table),
                                                    read_source(guard->src[1], 0), size);
   machine.look_ups += size > 0;
   write_def(&guard->def, 0, fits ? size : 0);
}

/* Returns whether the invocation goes on. */
static inline bool
run_intrinsic(nir_intrinsic_instr *intr)
{
   nir_def *def = &intr->def;

   switch (intr->intrinsic) {
   case nir_intrinsic_load_gpu_av_record:
      write_def(def, 0, machine.record);
      break;
   case nir_intrinsic_gpu_av_identify:
   case nir_intrinsic_gpu_av_report:
      run_marker(intr);
      break;
   case nir_intrinsic_gpu_av_address_fits:
      run_address_fits(intr);
      break;
   case nir_intrinsic_load_helper_invocation:
      write_def(def, 0, machine.helper);
      break;
   case nir_intrinsic_ballot:
   case nir_intrinsic_read_first_invocation:
      write_def(def, 0, read_source(intr->src[0], 0));
      break;
   case nir_intrinsic_load_push_constant:
      run_load(def, (char *)machine.push + read_source(intr->src[0], 0));
      break;

   /* A descriptor's first word is its element plus one, so that it is never null. */
   case nir_intrinsic_vulkan_resource_index:
      run_load(def, NULL);
      write_def(def, 0, read_source(intr->src[0], 0) + 1);
      break;
   case nir_intrinsic_load_vulkan_descriptor:
      for (unsigned c = 0; c < def->num_components; c++)
         write_def(def, c, read_source(intr->src[0], c));
      break;

   case nir_intrinsic_load_global_invocation_id:
   case nir_intrinsic_load_local_invocation_index:
   case nir_intrinsic_load_subgroup_invocation:
   case nir_intrinsic_load_ray_launch_id:
   case nir_intrinsic_load_frag_coord:
      run_load(def, NULL);
      break;

   case nir_intrinsic_load_ssbo:
      run_load(def, in_words(machine.buffer, intr->src[1]));
      break;
   case nir_intrinsic_store_ssbo:
      run_store(intr, in_words(machine.buffer, intr->src[2]));
      break;
   case nir_intrinsic_load_scratch:
      run_load(def, in_words(machine.scratch, intr->src[0]));
      break;
   case nir_intrinsic_store_scratch:
      run_store(intr, in_words(machine.scratch, intr->src[1]));
      break;
   case nir_intrinsic_load_global:
   case nir_intrinsic_load_global_constant:
      run_load(def, at_address(intr->src[0]));
      break;
   case nir_intrinsic_store_global:
      run_store(intr, at_address(intr->src[1]));
      break;
   case nir_intrinsic_global_atomic:
   case nir_intrinsic_global_atomic_swap:
      run_atomic(intr, at_address(intr->src[0]));
      break;

   case nir_intrinsic_rq_initialize:
   case nir_intrinsic_set_vertex_and_primitive_count:
   case nir_intrinsic_launch_mesh_workgroups:
      for (unsigned i = 0; i < nir_intrinsic_infos[intr->intrinsic].num_srcs; i++)
         machine.handed[i] = read_source(intr->src[i], 0);
      break;

   /* Nothing that a demoted invocation does can be seen. */
   case nir_intrinsic_demote:
   case nir_intrinsic_terminate:
      return false;
   case nir_intrinsic_demote_if:
   case nir_intrinsic_terminate_if:
      return !read_source(intr->src[0], 0);

   default:
      FAIL("the machine cannot run %s", nir_intrinsic_infos[intr->intrinsic].name);
   }
   return true;
}

/* A block's phis take their values at the same moment. */
static inline void
run_phis(nir_block *block)
{
   struct util_dynarray values = UTIL_DYNARRAY_INIT;
   const size_t size = sizeof(machine.values[0]);

   nir_foreach_phi(phi, block) {
      const nir_def *source = nir_phi_get_src_from_block(phi, machine.previous)->src.ssa;
      void *copy = util_dynarray_grow_bytes(&values, 1, size);
      CHECK(copy);
      memcpy(copy, machine.values[source->index], size);
   }

   size_t offset = 0;
   nir_foreach_phi(phi, block) {
      CHECK(values.data);
      memcpy(machine.values[phi->def.index], (char *)values.data + offset, size);
      offset += size;
   }
   util_dynarray_fini(&values);
}

/* Returns the next block, or NULL. */
static inline nir_block *
run_block(nir_block *block)
{
   run_phis(block);
   machine.previous = block;

   nir_foreach_instr(instr, block) {
      if (instr->type == nir_instr_type_alu) {
         run_alu(nir_instr_as_alu(instr));
      } else if (instr->type == nir_instr_type_load_const) {
         nir_load_const_instr *load = nir_instr_as_load_const(instr);
         memcpy(machine.values[load->def.index], load->value,
                load->def.num_components * sizeof(load->value[0]));
      } else if (instr->type == nir_instr_type_undef) {
         memset(machine.values[nir_instr_def(instr)->index], 0xcd, sizeof(machine.values[0]));
      } else if (instr->type == nir_instr_type_intrinsic &&
                 !run_intrinsic(nir_instr_as_intrinsic(instr))) {
         return NULL;
      }
   }

   const nir_if *nif = nir_block_ends_in_jump(block) ? NULL : nir_block_get_following_if(block);
   return block->successors[nif && !read_source(nif->condition, 0)];
}

/** The shader's variables and derefs must have been lowered. */
static inline void
run_shader(nir_shader *shader)
{
   nir_function_impl *impl = nir_shader_get_entrypoint(shader);
   nir_index_ssa_defs(impl);
   machine.look_ups = 0;
   machine.values = calloc(impl->ssa_alloc + 1, sizeof(machine.values[0]));
   CHECK(machine.values);

   for (nir_block *block = nir_start_block(impl); block;)
      block = run_block(block);
   free(machine.values);
}

#endif
