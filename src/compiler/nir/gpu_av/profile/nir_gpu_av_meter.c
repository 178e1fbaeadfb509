/* SPDX-License-Identifier: MIT */

/* Builds the additions to a timer's counters of lanes, in one of three ways:
 *
 *    at once:      if (first in the subgroup) counter += popcount(ballot(condition));
 *    in a loop:    sum += condition;   and after the loop:   counter += sum;
 *    natively:     gpu_av_count(condition), which the driver adds up in its thread's own memory
 */

#include "util/set.h"
#include "nir_gpu_av_lines.h"

/* Each takes a register for as long as a loop runs. */
#define MAX_SUMS 24

/* A demoted invocation goes on, and what it adds is lost. */
static void
stop_counting(const struct nir_gpu_av_meter *m, const struct nir_gpu_av_exit *exit)
{
   nir_builder b = nir_builder_at(nir_before_instr(exit->instr));
   nir_def *stays = exit->condition ? nir_inot(&b, exit->condition) : nir_imm_false(&b);
   nir_store_var(&b, m->counts, nir_iand(&b, nir_load_var(&b, m->counts), stays), 1);
}

static nir_def *
find_shards_at_top(struct nir_gpu_av_pass *pass)
{
   pass->b.cursor = nir_before_impl(pass->b.impl);
   pass->record = nir_load_gpu_av_record(&pass->b);
   return nir_gpu_av_find_shards(pass);
}

struct nir_gpu_av_meter
nir_gpu_av_begin_meter(struct nir_gpu_av_pass *pass, const struct util_dynarray *exits)
{
   nir_builder *b = &pass->b;
   const struct nir_gpu_av_meter m = {
      .pass = pass,
      .shards = find_shards_at_top(pass),
      .counts = nir_local_variable_create(b->impl, glsl_bool_type(), "gpu_av_counts"),
   };
   nir_def *room = nir_gpu_av_load_field(b, m.shards, struct gpu_av_timer_shard, line_counters);
   nir_def *fits = nir_uge_imm(b, room, gpu_av_site_table_line_counters(pass->options->table));
   nir_store_var(b, m.counts, nir_iand(b, fits, nir_gpu_av_is_real(b)), 1);

   util_dynarray_foreach(exits, struct nir_gpu_av_exit, exit) {
      if (b->shader->info.stage == MESA_SHADER_FRAGMENT)
         stop_counting(&m, exit);
   }
   return m;
}

/* Those that count, and for which the condition holds if there is one. */
static nir_def *
ballot(const struct nir_gpu_av_meter *m, nir_def *condition)
{
   nir_builder *b = &m->pass->b;
   nir_def *counts = nir_load_var(b, m->counts);
   return nir_ballot(b, 1, m->pass->options->driver->ballot_bits,
                     condition ? nir_iand(b, counts, condition) : counts);
}

static nir_def *
is_first(nir_builder *b, nir_def *lanes)
{
   return nir_ieq(b, nir_load_subgroup_invocation(b), nir_find_lsb(b, lanes));
}

nir_def *
nir_gpu_av_push_first(const struct nir_gpu_av_meter *m)
{
   nir_def *active = ballot(m, NULL);
   nir_push_if(&m->pass->b, is_first(&m->pass->b, active));
   return nir_bit_count(&m->pass->b, active);
}

void
nir_gpu_av_add_at(nir_builder *b, nir_def *address, size_t offset, nir_def *amount)
{
   nir_gpu_av_atomic_add(b, nir_iadd_imm(b, address, offset), nir_u2u64(b, amount));
}

/* A driver that has chosen the size may have lowered the intrinsic already. */
static nir_def *
subgroup_size(nir_builder *b)
{
   const unsigned most = b->shader->info.max_subgroup_size;
   return most && most <= 64 ? nir_imm_int(b, (int)most) : nir_load_subgroup_size(b);
}

/* Removes the holder, and leaves the cursor in its place. */
static nir_def *
take_condition(nir_builder *b, const struct nir_gpu_av_count *count)
{
   nir_def *both = count->holder->src[0].ssa;
   b->cursor = nir_instr_remove(&count->holder->instr);

   nir_def *second = nir_channel(b, both, 1);
   return nir_iand(b, nir_channel(b, both, 0), count->negated ? nir_inot(b, second) : second);
}

static void
leave_to_driver(struct nir_gpu_av_pass *pass, const struct util_dynarray *counts)
{
   nir_builder *b = &pass->b;
   nir_def *shards = find_shards_at_top(pass);
   nir_gpu_av_begin_counts(b, shards, .range = pass->options->table->lane_counters);

   util_dynarray_foreach(counts, struct nir_gpu_av_count, count) {
      nir_def *condition = take_condition(b, count);
      nir_gpu_av_count(b, condition, .base = (int)count->counter, .range = count->amount);
   }
}

static nir_loop *
outermost_loop(nir_instr *instr)
{
   nir_loop *outermost = NULL;
   for (nir_loop *loop = nir_gpu_av_enclosing_loop(&instr->block->cf_node); loop;
        loop = nir_gpu_av_enclosing_loop(&loop->cf_node))
      outermost = loop;
   return outermost;
}

static size_t
counter_offset(uint32_t counter)
{
   return GPU_AV_FIRST_BANK + (GPU_AV_BANK_HEADER + counter) * sizeof(uint64_t);
}

/* The first bank has the same address in all invocations, so a driver can sum them first. */
static void
count_in_loop(const struct nir_gpu_av_meter *m, nir_loop *loop,
              const struct nir_gpu_av_count *count)
{
   nir_builder *b = &m->pass->b;
   nir_variable *sum = nir_local_variable_create(b->impl, glsl_uint_type(), "gpu_av_sum");

   nir_def *condition = take_condition(b, count);
   nir_def *adds = count->amount ? condition : is_first(b, ballot(m, NULL));
   nir_store_var(b, sum, nir_iadd(b, nir_load_var(b, sum), nir_b2i32(b, adds)), 1);

   b->cursor = nir_before_cf_node(&loop->cf_node);
   nir_store_var(b, sum, nir_imm_int(b, 0), 1);

   b->cursor = nir_after_cf_node_and_phis(&loop->cf_node);
   nir_push_if(b, nir_load_var(b, m->counts));
   {
      nir_def *amount = count->amount ? nir_imm_int(b, (int)count->amount) : subgroup_size(b);
      nir_gpu_av_add_at(b, m->shards, counter_offset(count->counter),
                        nir_umul_2x32_64(b, nir_load_var(b, sum), amount));
   }
   nir_pop_if(b, NULL);
}

static void
count_at_once(const struct nir_gpu_av_meter *m, const struct nir_gpu_av_count *counts,
              unsigned length)
{
   nir_builder *b = &m->pass->b;
   nir_def **amounts = ralloc_array(m->pass->mem_ctx, nir_def *, length);

   for (unsigned i = 0; i < length; i++) {
      nir_def *condition = take_condition(b, &counts[i]);
      amounts[i] = counts[i].amount
                      ? nir_imul_imm(b, nir_bit_count(b, ballot(m, condition)), counts[i].amount)
                      : subgroup_size(b);
   }

   nir_gpu_av_push_first(m);
   {
      const size_t stride = gpu_av_bank_words(m->pass->options->table->lane_counters);
      nir_def *bank = nir_gpu_av_element(b, m->shards, nir_gpu_av_shard_index(m->pass),
                                         stride * sizeof(uint64_t));
      for (unsigned i = 0; i < length; i++)
         nir_gpu_av_add_at(b, bank, counter_offset(counts[i].counter), amounts[i]);
   }
   nir_pop_if(b, NULL);
}

void
nir_gpu_av_add_counts(struct nir_gpu_av_pass *pass, const struct util_dynarray *exits,
                      const struct util_dynarray *counts)
{
   if (!counts->size)
      return;

   /* A CPU driver compiles all of a ray-tracing pipeline's shaders as one. */
   if (pass->options->driver->native && !mesa_shader_stage_is_rt(pass->b.shader->info.stage) &&
       pass->options->table->lane_counters <= NIR_GPU_AV_MAX_NATIVE_COUNTERS) {
      leave_to_driver(pass, counts);
      return;
   }

   const struct nir_gpu_av_meter m = nir_gpu_av_begin_meter(pass, exits);

   /* An invocation that leaves from within a loop would take its sums along. */
   struct set *with_exits = _mesa_pointer_set_create(pass->mem_ctx);
   util_dynarray_foreach(exits, struct nir_gpu_av_exit, exit) {
      if (outermost_loop(exit->instr))
         _mesa_set_add(with_exits, outermost_loop(exit->instr));
   }

   const struct nir_gpu_av_count *first = util_dynarray_begin(counts);
   const nir_loop *last_loop = NULL;
   unsigned sums = 0;

   util_dynarray_foreach(counts, struct nir_gpu_av_count, last) {
      if (!last->is_last)
         continue;

      nir_loop *loop = outermost_loop(&last->holder->instr);
      const unsigned length = last + 1 - first;
      sums = (loop == last_loop ? sums : 0) + length;
      last_loop = loop;

      if (loop && sums <= MAX_SUMS && !_mesa_set_search(with_exits, loop)) {
         for (unsigned i = 0; i < length; i++)
            count_in_loop(&m, loop, &first[i]);
      } else {
         count_at_once(&m, first, length);
      }
      first = last + 1;
   }
}

void
nir_gpu_av_drop_counts(nir_function_impl *impl)
{
   nir_foreach_block(block, impl) {
      nir_foreach_instr_safe(instr, block) {
         if (nir_gpu_av_as_intrinsic(instr, nir_intrinsic_use))
            nir_instr_remove(instr);
      }
   }
}
