/* SPDX-License-Identifier: MIT */

/* Enters an invocation's faults in the table that gpu_av_layout.h describes under
 * "Results".  One loop goes through the faults and through the probes of each:
 *
 *    do {
 *       fault = faults[find_lsb(mask)];
 *       if (first in the subgroup)
 *          done = try the fault's next slot, for all that have the same fault;
 *       mask &= mask - done;
 *    } while (mask);
 *
 * The array is registers, which a tree of selects on the index's bits reads.
 */

#include "nir_gpu_av_emit.h"

#define FAULT_WORDS (sizeof(struct gpu_av_fault) / sizeof(uint32_t))
#define INDEX_BITS  5

/* Above this there is room for what all of a GPU's lanes add before one of them cuts it back. */
#define MAX_COUNT 0xff000000u

static_assert(NIR_GPU_AV_MAX_GROUP_SIZE == 1 << INDEX_BITS, "a group has one mask");
static_assert(offsetof(struct gpu_av_results, slot_mask) ==
                 offsetof(struct gpu_av_results, reserve_mask) + sizeof(uint32_t),
              "they are loaded together");

/* Reads the faults' words.  No optimizer may follow, so it builds nothing twice. */
struct selector {
   nir_builder *b;
   nir_def *index;
   nir_def *bits[INDEX_BITS];

   struct {
      nir_def *bit, *even, *odd, *result;
   } built[NIR_GPU_AV_WORD_COUNT * NIR_GPU_AV_MAX_GROUP_SIZE];
   unsigned built_count;
};

static nir_def *
select_pair(struct selector *s, unsigned level, nir_def *even, nir_def *odd)
{
   if (!even || !odd || nir_gpu_av_same_value(even, odd))
      return even ? even : odd;

   if (!s->bits[level])
      s->bits[level] = nir_test_mask(s->b, s->index, BITFIELD_BIT(level));

   unsigned i = 0;
   while (i < s->built_count &&
          (s->built[i].bit != s->bits[level] || s->built[i].even != even || s->built[i].odd != odd))
      i++;

   if (i == s->built_count) {
      s->built[i].bit = s->bits[level];
      s->built[i].even = even;
      s->built[i].odd = odd;
      s->built[i].result = nir_bcsel(s->b, s->bits[level], odd, even);
      s->built_count++;
   }
   return s->built[i].result;
}

static nir_def *
select_word(struct selector *s, const struct nir_gpu_av_report *report, unsigned word)
{
   nir_def *values[NIR_GPU_AV_MAX_GROUP_SIZE] = { 0 };
   for (unsigned i = 0; i < report->count; i++)
      values[i] = report->words[i][word];

   for (unsigned count = report->count, level = 0; count > 1; level++) {
      for (unsigned i = 0; i < count; i += 2)
         values[i / 2] = select_pair(s, level, values[i], i + 1 < count ? values[i + 1] : NULL);
      count = DIV_ROUND_UP(count, 2);
   }
   return values[0] ? values[0] : nir_imm_int(s->b, 0);
}

/* What is the same for all of an invocation's faults. */
struct table {
   nir_def *results, *slots, *reserve_mask, *slot_mask;
   nir_def *command;
};

/* Returns the index of the slot for a probe, and the key that the fault has there. */
static nir_def *
find_slot(nir_builder *b, const struct table *table, nir_def *identity, nir_def *const *words,
          nir_def *probe, nir_def **key)
{
   nir_def *in_reserve = nir_uge_imm(b, probe, GPU_AV_PROBES);
   nir_def *const terms[] = {
      words[NIR_GPU_AV_WORD_ROW],
      words[NIR_GPU_AV_WORD_DETAIL],
      nir_gpu_av_zero_if(b, in_reserve, nir_iadd_imm(b, table->command, 1)),
   };

   nir_def *hash[2];
   for (unsigned i = 0; i < ARRAY_SIZE(hash); i++) {
      hash[i] = nir_channel(b, identity, i);
      for (unsigned term = 0; term < ARRAY_SIZE(terms); term++)
         hash[i] = nir_iadd(b, hash[i], nir_imul_imm(b, terms[term], gpu_av_hash_factors[i][term]));
   }
   *key = nir_umax_imm(b, hash[1], 1);

   nir_def *place = nir_iadd(b, nir_ixor(b, hash[0], nir_ushr_imm(b, hash[0], 15)), probe);
   nir_def *index = nir_bcsel(
      b, in_reserve, nir_iand(b, place, table->reserve_mask),
      nir_iadd(b, nir_iand(b, place, table->slot_mask), nir_iadd_imm(b, table->reserve_mask, 1)));
   return nir_iadd_imm(b, index, 1);
}

static void
store_fault(nir_builder *b, const struct nir_gpu_av_report *report, const struct table *table,
            nir_def *const *words, nir_def *index)
{
   nir_def *fault[FAULT_WORDS];
   unsigned count =
      nir_gpu_av_stamp(b, report->identity, words[NIR_GPU_AV_WORD_ROW], table->command, fault);
   for (unsigned i = NIR_GPU_AV_WORD_DETAIL; i < NIR_GPU_AV_WORD_COUNT; i++)
      fault[count++] = words[i];
   fault[count++] = nir_iadd_imm(b, index, 1);
   assert(count == FAULT_WORDS);

   nir_def *log = nir_gpu_av_load_field(b, table->results, struct gpu_av_results, faults);
   nir_def *entry = nir_gpu_av_atomic_add(b, log, nir_imm_int(b, 1));
   nir_def *faults = nir_iadd_imm(b, log, offsetof(struct gpu_av_fault_log, faults));
   nir_gpu_av_store_words(b, nir_gpu_av_element(b, faults, entry, sizeof(struct gpu_av_fault)),
                          fault, count);
}

/* Makes one probe.  Returns 1 if that has counted the failures, and otherwise 0. */
static nir_def *
try_slot(nir_builder *b, const struct nir_gpu_av_report *report, const struct table *table,
         nir_def *const *words, nir_def *probe, nir_def *failures)
{
   nir_def *overflows = nir_uge_imm(b, probe, 2 * GPU_AV_PROBES), *key;
   nir_def *index =
      nir_gpu_av_zero_if(b, overflows, find_slot(b, table, report->identity, words, probe, &key));
   nir_def *slot = nir_gpu_av_element(b, table->slots, index, sizeof(struct gpu_av_slot));

   nir_def *found = nir_global_atomic_swap(b, 32, slot, nir_imm_int(b, 0), key,
                                           .atomic_op = nir_atomic_op_cmpxchg);
   nir_def *claimed = nir_ieq_imm(b, found, 0);
   nir_def *done = nir_ior(b, overflows, nir_ior(b, claimed, nir_ieq(b, found, key)));

   /* Another fault's slot gets zeros, which is less code than a branch. */
   nir_def *counted = nir_b2i32(b, done);
   nir_def *count = nir_iadd_imm(b, slot, offsetof(struct gpu_av_slot, count));
   nir_def *before = nir_gpu_av_atomic_add(b, count, nir_imul(b, failures, counted));
   nir_push_if(b, nir_uge_imm(b, before, MAX_COUNT));
   nir_global_atomic(b, 32, count, nir_imm_int(b, (int)MAX_COUNT), .atomic_op = nir_atomic_op_umin);
   nir_pop_if(b, NULL);

   if (report->with_peak) {
      nir_global_atomic(b, 32, nir_iadd_imm(b, slot, offsetof(struct gpu_av_slot, peak)),
                        nir_imul(b, words[NIR_GPU_AV_WORD_VALUES], counted),
                        .atomic_op = nir_atomic_op_umax);
   }

   nir_push_if(b, claimed);
   store_fault(b, report, table, words, index);
   nir_pop_if(b, NULL);
   return counted;
}

/* The same, once for all invocations whose fault is that of the first.  *same says which. */
static nir_def *
try_slot_together(nir_builder *b, const struct nir_gpu_av_report *report, const struct table *table,
                  nir_def *const *words, nir_def *probe, nir_def **same)
{
   nir_def *row = words[NIR_GPU_AV_WORD_ROW], *detail = words[NIR_GPU_AV_WORD_DETAIL];
   *same = nir_iand(b, nir_ieq(b, row, nir_read_first_invocation(b, row)),
                    nir_ieq(b, detail, nir_read_first_invocation(b, detail)));
   nir_def *lanes = nir_ballot(b, 1, report->ballot_bits, *same);
   nir_def *zero = nir_imm_int(b, 0);

   nir_push_if(b, nir_ieq(b, nir_load_subgroup_invocation(b), nir_find_lsb(b, lanes)));
   nir_def *counted = try_slot(b, report, table, words, probe, nir_bit_count(b, lanes));
   nir_pop_if(b, NULL);
   return nir_read_first_invocation(b, nir_if_phi(b, counted, zero));
}

/* A loop's variable, as a phi: the driver may have lowered its last variable long ago. */
static nir_phi_instr *
start_phi(nir_builder *b, nir_block *before, nir_def *initial)
{
   nir_phi_instr *phi = nir_phi_instr_create(b->shader);
   nir_def_init_for_type(&phi->instr, &phi->def, glsl_uint_type());
   nir_phi_instr_add_src(phi, before, initial);
   return phi;
}

static void
end_phi(nir_loop *loop, nir_phi_instr *phi, nir_def *next)
{
   nir_phi_instr_add_src(phi, nir_loop_last_block(loop), next);
   nir_instr_insert(nir_before_block(nir_loop_first_block(loop)), &phi->instr);
}

void
nir_gpu_av_build_report(nir_builder *b, const struct nir_gpu_av_report *report)
{
   nir_def *results = nir_gpu_av_load_field(b, report->record, struct gpu_av_record, results);
   nir_def *masks =
      nir_gpu_av_load(b, results, offsetof(struct gpu_av_results, reserve_mask), 2, 32);
   const struct table table = {
      .results = results,
      .slots = nir_gpu_av_load_field(b, results, struct gpu_av_results, slots),
      .reserve_mask = nir_channel(b, masks, 0),
      .slot_mask = nir_channel(b, masks, 1),
      .command = nir_gpu_av_command(b, report->record),
   };
   nir_def *zero = nir_imm_int(b, 0);

   nir_loop *loop = nir_push_loop(b);
   loop->control = nir_loop_control_dont_unroll;
   nir_block *before = nir_cf_node_as_block(nir_cf_node_prev(&loop->cf_node));
   nir_phi_instr *mask = start_phi(b, before, report->mask), *probe = start_phi(b, before, zero);

   struct selector selector = { b, report->count > 1 ? nir_find_lsb(b, &mask->def) : zero };
   nir_def *words[NIR_GPU_AV_WORD_COUNT];
   for (unsigned i = 0; i < NIR_GPU_AV_WORD_COUNT; i++)
      words[i] = select_word(&selector, report, i);
   if (report->count > 1)
      words[NIR_GPU_AV_WORD_ROW] = nir_iadd(b, words[NIR_GPU_AV_WORD_ROW], selector.index);

   /* Each invocation has a peak of its own to add. */
   nir_def *same = nir_imm_true(b);
   nir_def *counted = report->ballot_bits && !report->with_peak
                         ? try_slot_together(b, report, &table, words, &probe->def, &same)
                         : try_slot(b, report, &table, words, &probe->def, nir_imm_int(b, 1));
   nir_def *done = nir_bcsel(b, same, counted, zero);
   nir_def *next_mask = nir_iand(b, &mask->def, nir_isub(b, &mask->def, done));
   nir_def *next_probe =
      nir_gpu_av_zero_if(b, nir_i2b(b, counted), nir_iadd_imm(b, &probe->def, 1));
   nir_break_if(b, nir_ieq_imm(b, next_mask, 0));
   nir_pop_loop(b, loop);

   end_phi(loop, mask, next_mask);
   end_phi(loop, probe, next_probe);
}
