/* SPDX-License-Identifier: MIT */

/* Enters one fault in the table that gpu_av_layout.h describes under "Results". */

#include "nir_gpu_av_private.h"

#define FAULT_WORDS (sizeof(struct gpu_av_fault) / sizeof(uint32_t))

static nir_def *
hash_site(nir_builder *b, unsigned which, uint64_t table_key, nir_def *row, nir_def *detail)
{
   nir_def *sum = nir_iadd(b, nir_imul_imm(b, row, gpu_av_hash_factors[which][0]),
                           nir_imul_imm(b, detail, gpu_av_hash_factors[which][1]));
   return nir_iadd_imm(b, sum, (uint32_t)(table_key >> (32 * which)));
}

void
nir_gpu_av_report(struct nir_gpu_av_pass *pass, nir_def *row, nir_def *detail,
                  nir_def *values[GPU_AV_FAULT_VALUES])
{
   nir_builder *b = &pass->b;
   nir_def *results = nir_gpu_av_load_field(b, pass->record, struct gpu_av_record, results);
   nir_def *slots = nir_gpu_av_load_field(b, results, struct gpu_av_results, slots);
   nir_def *reserve_mask = nir_gpu_av_load_field(b, results, struct gpu_av_results, reserve_mask);
   nir_def *slot_mask = nir_gpu_av_load_field(b, results, struct gpu_av_results, slot_mask);
   nir_def *command =
      nir_iadd_imm(b, nir_gpu_av_load_field(b, pass->record, struct gpu_av_record, command), 1);

   nir_def *site_hash[2];
   for (unsigned i = 0; i < 2; i++)
      site_hash[i] = hash_site(b, i, pass->options->table->key, row, detail);

   nir_variable *probes = nir_local_variable_create(b->impl, glsl_uint_type(), "gpu_av_probes");
   nir_store_var(b, probes, nir_imm_int(b, 0), 1);
   nir_def *index, *key, *found;

   nir_push_loop(b)->control = nir_loop_control_dont_unroll;
   {
      nir_def *probe = nir_load_var(b, probes);
      nir_def *in_reserve = nir_uge_imm(b, probe, GPU_AV_PROBES);
      nir_def *overflows = nir_uge_imm(b, probe, 2 * GPU_AV_PROBES);

      nir_def *hash[2];
      for (unsigned i = 0; i < 2; i++)
         hash[i] = nir_iadd(
            b, site_hash[i],
            nir_gpu_av_zero_if(b, in_reserve, nir_imul_imm(b, command, gpu_av_hash_factors[i][2])));

      nir_def *place = nir_iadd(b, nir_ixor(b, hash[0], nir_ushr_imm(b, hash[0], 15)), probe);
      index =
         nir_bcsel(b, in_reserve, nir_iand(b, place, reserve_mask),
                   nir_iadd(b, nir_iand(b, place, slot_mask), nir_iadd_imm(b, reserve_mask, 1)));
      index = nir_gpu_av_zero_if(b, overflows, nir_iadd_imm(b, index, 1));
      key = nir_umax_imm(b, hash[1], 1);

      found = nir_global_atomic_swap(
         b, 32, nir_gpu_av_element(b, slots, index, sizeof(struct gpu_av_slot)), nir_imm_int(b, 0),
         key, .atomic_op = nir_atomic_op_cmpxchg);
      nir_break_if(
         b, nir_ior(b, overflows, nir_ior(b, nir_ieq_imm(b, found, 0), nir_ieq(b, found, key))));
      nir_store_var(b, probes, nir_iadd_imm(b, probe, 1), 1);
   }
   nir_pop_loop(b, NULL);

   nir_def *slot = nir_gpu_av_element(b, slots, index, sizeof(struct gpu_av_slot));
   nir_gpu_av_atomic_add(b, nir_iadd_imm(b, slot, offsetof(struct gpu_av_slot, count)),
                         nir_imm_int(b, 1));

   if (pass->needs_peaks)
      nir_global_atomic(b, 32, nir_iadd_imm(b, slot, offsetof(struct gpu_av_slot, peak)), values[0],
                        .atomic_op = nir_atomic_op_umax);

   nir_push_if(b, nir_ieq_imm(b, found, 0));
   {
      nir_def *words[FAULT_WORDS];
      unsigned count = nir_gpu_av_stamp(pass, row, words);
      words[count++] = detail;
      for (unsigned i = 0; i < GPU_AV_FAULT_VALUES; i++)
         words[count++] = values[i];
      words[count++] = key;
      assert(count == FAULT_WORDS);

      nir_def *faults = nir_gpu_av_load_field(b, results, struct gpu_av_results, faults);
      nir_gpu_av_store_words(b, nir_gpu_av_element(b, faults, index, sizeof(struct gpu_av_fault)),
                             words, count);
   }
   nir_pop_if(b, NULL);
}
