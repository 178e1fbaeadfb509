/* SPDX-License-Identifier: MIT */

/* Small pieces of NIR that several passes build. */

#include "compiler/nir/gpu_av/analysis/nir_gpu_av_uses.h"
#include "nir_gpu_av_emit.h"

void
nir_gpu_av_pass_init(struct nir_gpu_av_pass *pass, nir_function_impl *impl)
{
   pass->b = nir_builder_create(impl);
   pass->entry = nir_builder_at(nir_before_impl(impl));
   pass->record = nir_load_gpu_av_record(&pass->entry);
   pass->descriptors = _mesa_hash_table_u64_create(pass->mem_ctx);
   pass->trait_tests = _mesa_pointer_hash_table_create(pass->mem_ctx);
}

nir_def *
nir_gpu_av_begin_own_shader(struct nir_gpu_av_pass *pass, const struct nir_gpu_av_options *options,
                            const char *name, unsigned workgroup_size)
{
   *pass = (struct nir_gpu_av_pass){
      .b = nir_builder_init_simple_shader(MESA_SHADER_COMPUTE, NULL, "gpu_av_%s", name),
      .options = options,
   };
   pass->b.shader->info.workgroup_size[0] = workgroup_size;
   return nir_load_push_constant(&pass->b, 1, 64, nir_imm_int(&pass->b, 0),
                                 .range = sizeof(uint64_t));
}

nir_def *
nir_gpu_av_load(nir_builder *b, nir_def *address, size_t offset, unsigned components,
                unsigned bit_size)
{
   return nir_load_global_constant(
      b, components, bit_size, nir_iadd_imm(b, address, offset), .align_mul = bit_size / 8,
      .access = ACCESS_NON_WRITEABLE | ACCESS_CAN_REORDER | ACCESS_CAN_SPECULATE);
}

nir_def *
nir_gpu_av_element(nir_builder *b, nir_def *base, nir_def *index, size_t stride)
{
   return nir_iadd(b, base, nir_u2u64(b, nir_imul_imm(b, index, stride)));
}

nir_def *
nir_gpu_av_atomic_add(nir_builder *b, nir_def *address, nir_def *value)
{
   return nir_global_atomic(b, value->bit_size, address, value, .atomic_op = nir_atomic_op_iadd);
}

void
nir_gpu_av_store_words(nir_builder *b, nir_def *address, nir_def **words, unsigned count)
{
   /* Unlike stores, exchanges bypass a GPU's caches, and a CPU driver compiles
    * each as a short loop, where it unrolls a store for every lane.
    */
   for (unsigned i = 0; i < count; i += 2) {
      nir_def *value = i + 1 < count ? nir_pack_64_2x32_split(b, words[i], words[i + 1]) : words[i];
      nir_global_atomic(b, value->bit_size, nir_iadd_imm(b, address, i * sizeof(uint32_t)), value,
                        .atomic_op = nir_atomic_op_xchg);
   }
}

nir_def *
nir_gpu_av_command(nir_builder *b, nir_def *record)
{
   nir_def *results = nir_gpu_av_load_field(b, record, struct gpu_av_record, results);
   return nir_iadd(b, nir_gpu_av_load_field(b, results, struct gpu_av_results, first_command),
                   nir_gpu_av_load_field(b, record, struct gpu_av_record, command));
}

nir_def *
nir_gpu_av_identity(struct nir_gpu_av_pass *pass)
{
   nir_builder *b = &pass->b;
   const uint64_t key = pass->options->table->key;
   nir_def *words[5] = { nir_imm_int(b, (int)key), nir_imm_int(b, (int)(key >> 32)) };

   for (unsigned i = 0; i < 3; i++)
      words[2 + i] = nir_channel(b, pass->invocation, i);
   return nir_vec(b, words, ARRAY_SIZE(words));
}

unsigned
nir_gpu_av_stamp(nir_builder *b, nir_def *identity, nir_def *row, nir_def *command, nir_def **words)
{
   words[0] = nir_channel(b, identity, 0);
   words[1] = nir_channel(b, identity, 1);
   words[2] = row;
   words[3] = command;
   for (unsigned i = 0; i < 3; i++)
      words[4 + i] = nir_channel(b, identity, 2 + i);

   return sizeof(struct gpu_av_stamp) / sizeof(uint32_t);
}

bool
nir_gpu_av_same_value(nir_def *a, nir_def *c)
{
   return a == c || (nir_def_is_const(a) && nir_def_is_const(c) &&
                     nir_src_as_uint(nir_src_for_ssa(a)) == nir_src_as_uint(nir_src_for_ssa(c)));
}

nir_def *
nir_gpu_av_is_real(nir_builder *b)
{
   if (b->shader->info.stage != MESA_SHADER_FRAGMENT)
      return nir_imm_true(b);
   return nir_inot(b, nir_load_helper_invocation(b, 1));
}

nir_def *
nir_gpu_av_magnitude(nir_builder *b, nir_def *bits)
{
   return nir_iand_imm(b, bits, INT32_MAX);
}

nir_def *
nir_gpu_av_or(nir_builder *b, nir_def *a, nir_def *c)
{
   return a && c ? nir_ior(b, a, c) : a ? a : c;
}

nir_def *
nir_gpu_av_and_if(nir_builder *b, nir_def *a, nir_scalar condition, bool expected)
{
   nir_def *value = nir_mov_scalar(b, condition);
   return nir_iand(b, a, expected ? value : nir_inot(b, value));
}

nir_def *
nir_gpu_av_float_word(nir_builder *b, nir_def *value)
{
   return value->bit_size == 64 ? nir_unpack_64_2x32_split_y(b, value) : nir_u2u32(b, value);
}

nir_def *
nir_gpu_av_zero_if(nir_builder *b, nir_def *bad, nir_def *value)
{
   if (!bad)
      return value;
   return nir_bcsel(b, bad, nir_imm_zero(b, value->num_components, value->bit_size), value);
}

nir_def *
nir_gpu_av_set_bit_if(nir_builder *b, nir_def *condition, nir_def *word, unsigned bit)
{
   nir_def *added =
      nir_bcsel(b, condition, nir_imm_int(b, (int)BITFIELD_BIT(bit)), nir_imm_int(b, 0));
   return nir_def_is_const(word) && !nir_src_as_uint(nir_src_for_ssa(word))
             ? added
             : nir_ior(b, word, added);
}

nir_def *
nir_gpu_av_rule_if(nir_builder *b, nir_def *broken, enum gpu_av_rule rule, nir_def *otherwise)
{
   return nir_bcsel(b, broken, nir_imm_int(b, rule),
                    otherwise ? otherwise : nir_imm_int(b, GPU_AV_RULE_NONE));
}

void
nir_gpu_av_try_rule(nir_builder *b, struct nir_gpu_av_broken_rule *last, nir_def *broken,
                    enum gpu_av_rule rule, nir_def *first, nir_def *second, nir_def *third)
{
   nir_def *values[GPU_AV_FAULT_VALUES] = { first, second, third };

   last->rule = nir_gpu_av_rule_if(b, broken, rule, last->rule);
   for (unsigned i = 0; i < GPU_AV_FAULT_VALUES; i++)
      last->values[i] =
         last->values[i] ? nir_bcsel(b, broken, values[i], last->values[i]) : values[i];
}

nir_def *
nir_gpu_av_rule_values(nir_builder *b, nir_def *first, nir_def *second, nir_def *third)
{
   nir_def *zero = nir_imm_int(b, 0);
   return nir_vec3(b, first ? first : zero, second ? second : zero, third ? third : zero);
}

void
nir_gpu_av_skip_if(nir_builder *b, nir_instr *instr, nir_def *bad)
{
   nir_def *result = nir_instr_def(instr);
   b->cursor = nir_before_instr(instr);
   nir_def *zero = result ? nir_imm_zero(b, result->num_components, result->bit_size) : NULL;

   nir_if *nif = nir_push_if(b, nir_inot(b, bad));
   nif->control = nir_selection_control_dont_flatten;
   nir_instr_move(b->cursor, instr);
   nir_pop_if(b, nif);

   if (!result)
      return;

   nir_def *merged = nir_if_phi(b, result, zero);
   nir_foreach_use_including_if_safe(use, result) {
      if (nir_src_is_if(use) || nir_src_parent_instr(use) != nir_def_instr(merged))
         nir_src_rewrite(use, merged);
   }
}

nir_def *
nir_gpu_av_if_used(nir_builder *b, const struct nir_gpu_av_consumer *use, nir_def *bad)
{
   for (unsigned i = 0; i < use->condition_count; i++)
      bad = nir_gpu_av_and_if(b, bad, use->conditions[i].value, use->conditions[i].expected);
   return bad;
}
