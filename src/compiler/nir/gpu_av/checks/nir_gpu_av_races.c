/* SPDX-License-Identifier: MIT */

/* shared-race.
 *
 * An access leaves a stamp in its cell, and looks there for the stamps of uses that
 * conflict with its own.  From the highest bit, a stamp is
 *
 *    [ workgroup barriers + 1 | subgroup barriers since | the site's row | local index ]
 *
 * 1. Two stamps are concurrent unless they have one invocation, a workgroup barrier
 *    between them, or one subgroup and a subgroup barrier between them.
 * 2. A cell keeps the last store.  Of each other use it keeps two stamps that are
 *    concurrent if any are, so that no later access can be ordered after both
 *    merely by being in the same invocation or subgroup.
 * 3. An access stamps before it looks, so of two at the same time one sees the other.
 * 4. Where order is not known, there is taken to be order.  An invocation that has
 *    read an atomic and then passed an acquire barrier may follow anything.
 * 5. Before the count of workgroup barriers wraps, all stamps are cleared.
 */

#include "nir_gpu_av_workgroup.h"

/* Leaves four bits for the barriers. */
#define MAX_ROWS (1u << (28 - GPU_AV_RACE_INDEX_BITS))

#define USE(name) BITFIELD_BIT(NIR_GPU_AV_##name)

static const uint8_t conflicts[NIR_GPU_AV_ACCESS_KIND_COUNT] = {
   [NIR_GPU_AV_STORE] = USE(STORE) | USE(LOAD) | USE(ATOMIC_WRITE) | USE(ATOMIC_LOAD),
   [NIR_GPU_AV_LOAD] = USE(STORE) | USE(ATOMIC_WRITE),
   [NIR_GPU_AV_ATOMIC_WRITE] = USE(STORE) | USE(LOAD),
   [NIR_GPU_AV_ATOMIC_LOAD] = USE(STORE),
};

static unsigned
stamps_kept(enum nir_gpu_av_access_kind use, uint32_t region_uses)
{
   if (!(region_uses & BITFIELD_BIT(use)) || !(region_uses & conflicts[use]))
      return 0;
   return use == NIR_GPU_AV_STORE ? 1 : 2;
}

/* How many stamps a cell keeps for the uses before this one. */
static unsigned
stamps_before(enum nir_gpu_av_access_kind use, uint32_t region_uses)
{
   unsigned count = 0;
   for (enum nir_gpu_av_access_kind earlier = 0; earlier < use; earlier++)
      count += stamps_kept(earlier, region_uses);
   return count;
}

static void
mark_access(struct nir_gpu_av_pass *pass, const struct nir_gpu_av_shared_access *access)
{
   struct nir_gpu_av_region *region = access->region;
   if (!stamps_kept(access->use, region->uses))
      return;

   if (gpu_av_site_table_rows(pass->options->table) >= MAX_ROWS) {
      pass->stats->unchecked++;
      return;
   }

   if (!region->race_words) {
      region->race_words = pass->workgroup->race_words + 1;
      pass->workgroup->race_words +=
         nir_gpu_av_cell_count(region) * stamps_before(NIR_GPU_AV_ACCESS_KIND_COUNT, region->uses);
   }
   nir_gpu_av_mark_cells(pass, access, GPU_AV_RULE_SHARED_RACE, region->race_words - 1);
}

static void
mark_barrier(nir_builder *b, nir_intrinsic_instr *barrier)
{
   const mesa_scope waits_for = nir_intrinsic_execution_scope(barrier);
   if (waits_for >= SCOPE_WORKGROUP) {
      nir_gpu_av_add_note(b, NIR_GPU_AV_NOTE_BARRIER);
      return;
   }

   if ((nir_intrinsic_memory_semantics(barrier) & NIR_MEMORY_ACQUIRE) &&
       (nir_intrinsic_memory_modes(barrier) & nir_var_mem_shared) &&
       nir_intrinsic_memory_scope(barrier) > waits_for)
      nir_gpu_av_add_note(b, NIR_GPU_AV_NOTE_ACQUIRE);
   if (waits_for == SCOPE_SUBGROUP)
      nir_gpu_av_add_note(b, NIR_GPU_AV_NOTE_SUBGROUP_BARRIER);
}

static bool
reads_atomically(nir_intrinsic_instr *intr)
{
   return nir_intrinsic_infos[intr->intrinsic].has_dest && !nir_def_is_unused(&intr->def) &&
          (nir_intrinsic_has_atomic_op(intr) ||
           (nir_intrinsic_has_access(intr) && (nir_intrinsic_access(intr) & ACCESS_ATOMIC)));
}

static bool
is_alone(const shader_info *info)
{
   return !info->workgroup_size_variable &&
          info->workgroup_size[0] * info->workgroup_size[1] * info->workgroup_size[2] == 1;
}

static void
mark(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   if (instr->type != nir_instr_type_intrinsic ||
       !nir_gpu_av_checks_workgroup(pass, GPU_AV_SHARED_RACE) ||
       !pass->workgroup->regions->entries || is_alone(&pass->b.shader->info))
      return;

   nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
   struct nir_gpu_av_shared_access access;

   if (nir_gpu_av_find_shared_access(pass, instr, &access))
      mark_access(pass, &access);
   if (intr->intrinsic == nir_intrinsic_barrier)
      mark_barrier(&pass->b, intr);
   if (reads_atomically(intr))
      nir_gpu_av_add_note(&pass->b, NIR_GPU_AV_NOTE_ATOMIC_READ);
}

struct detector {
   struct nir_gpu_av_pass *pass;
   uint32_t first_word, words;

   /* Where the two counts of barriers start.  They are equal without subgroup barriers. */
   unsigned subgroup_shift, workgroup_shift;
   /* The two counts, in their place in a stamp. */
   nir_variable *clock;
   /* Since the last workgroup barrier.  NULL unless the shader can do both. */
   nir_variable *has_read_atomic, *has_acquired;
   nir_def *packed_size;
};

static bool
has_subgroup_barriers(const struct detector *d)
{
   return d->subgroup_shift != d->workgroup_shift;
}

static nir_def *
has_counted_out(const struct detector *d, nir_def *clock)
{
   const uint32_t mask = BITFIELD_RANGE(d->subgroup_shift, d->workgroup_shift - d->subgroup_shift);
   return nir_ieq_imm(&d->pass->b, nir_iand_imm(&d->pass->b, clock, mask), mask);
}

static nir_def *
index_difference(nir_builder *b, nir_def *a, nir_def *c)
{
   return nir_iand_imm(b, nir_ixor(b, a, c), BITFIELD_MASK(GPU_AV_RACE_INDEX_BITS));
}

static nir_def *
in_one_subgroup(const struct detector *d, nir_def *a, nir_def *c)
{
   nir_builder *b = &d->pass->b;

   /* Otherwise a subgroup is an aligned range of local indices. */
   if (b->shader->info.derivative_group == DERIVATIVE_GROUP_QUADS)
      return nir_imm_true(b);
   return nir_ult(b, index_difference(b, a, c), d->pass->workgroup->subgroup_size);
}

static nir_def *
is_concurrent(const struct detector *d, nir_def *other, nir_def *own)
{
   nir_builder *b = &d->pass->b;
   nir_def *concurrent =
      nir_iand(b, nir_ult_imm(b, nir_ixor(b, other, own), BITFIELD_BIT(d->workgroup_shift)),
               nir_ine_imm(b, index_difference(b, other, own), 0));
   if (!has_subgroup_barriers(d))
      return concurrent;

   nir_def *clock = nir_load_var(b, d->clock);
   nir_def *earlier = nir_ior(b, nir_ult(b, other, clock), has_counted_out(d, clock));
   return nir_iand(b, concurrent,
                   nir_inot(b, nir_iand(b, earlier, in_one_subgroup(d, other, own))));
}

static void
store_if(nir_builder *b, nir_def *condition, nir_def *word, nir_def *stamp)
{
   nir_push_if(b, condition);
   nir_gpu_av_store_word(b, word, stamp);
   nir_pop_if(b, NULL);
}

/* Leaves the word alone if another subgroup has stamped it since it was seen.  A native driver's
 * subgroups do not run at the same time.
 */
static void
replace_if(const struct detector *d, nir_def *condition, nir_def *word, nir_def *seen, nir_def *own)
{
   nir_builder *b = &d->pass->b;
   nir_push_if(b, condition);
   if (d->pass->options->driver->native)
      nir_gpu_av_store_word(b, word, own);
   else
      nir_gpu_av_replace_word(b, word, seen, own);
   nir_pop_if(b, NULL);
}

static void
keep_two(const struct detector *d, nir_def *words[2], nir_def *own)
{
   nir_builder *b = &d->pass->b;
   nir_def *second = nir_gpu_av_load_word(b, words[1]);
   nir_def *replaceable = nir_inot(b, is_concurrent(d, second, own));

   /* Most loads of a cell that many invocations load have nothing to add. */
   nir_push_if(b, has_subgroup_barriers(d) ? nir_imm_true(b) : replaceable);
   {
      nir_def *seen = nir_gpu_av_load_word(b, words[0]);
      replace_if(d, nir_inot(b, is_concurrent(d, seen, own)), words[0], seen, own);

      /* Of the invocations that stored at once, only one has succeeded. */
      nir_def *first = nir_gpu_av_load_word(b, words[0]);
      if (has_subgroup_barriers(d))
         replaceable = nir_ior(b, replaceable, in_one_subgroup(d, first, second));
      nir_def *wanted = nir_iand(b, replaceable, is_concurrent(d, first, own));

      /* The first's subgroup gives way to any other, which no subgroup barrier orders with it. */
      if (has_subgroup_barriers(d) && !d->pass->options->driver->native) {
         nir_def *gives_way = in_one_subgroup(d, first, own);
         replace_if(d, nir_iand(b, wanted, gives_way), words[1], second, own);
         wanted = nir_iand(b, wanted, nir_inot(b, gives_way));
      }
      store_if(b, wanted, words[1], own);
   }
   nir_pop_if(b, NULL);
}

static void
build_cell(const void *data, nir_intrinsic_instr *marker, struct nir_gpu_av_verdict *verdict)
{
   const struct detector *d = data;
   nir_builder *b = &d->pass->b;
   const struct nir_gpu_av_cell cell = nir_gpu_av_cell_of_marker(marker);

   nir_def *own = nir_ior_imm(b, nir_ior(b, nir_load_var(b, d->clock), d->pass->workgroup->index),
                              (uint64_t)nir_intrinsic_base(marker) << GPU_AV_RACE_INDEX_BITS);

   nir_def *words[NIR_GPU_AV_ACCESS_KIND_COUNT][2];
   for (enum nir_gpu_av_access_kind use = 0; use < NIR_GPU_AV_ACCESS_KIND_COUNT; use++) {
      for (unsigned i = 0; i < 2; i++) {
         const uint32_t plane = stamps_before(use, cell.region_uses) + i;
         words[use][i] =
            nir_iadd_imm(b, verdict->cell, d->first_word + cell.first_word + plane * cell.count);
      }
   }

   nir_def *replaced = NULL;
   if (cell.use == NIR_GPU_AV_STORE)
      replaced = nir_gpu_av_update_word(b, words[cell.use][0], nir_atomic_op_xchg, own);
   else
      keep_two(d, words[cell.use], own);

   u_foreach_bit(use, conflicts[cell.use]) {
      for (unsigned i = 0; i < stamps_kept(use, cell.region_uses); i++) {
         nir_def *stamp = use == cell.use ? replaced : nir_gpu_av_load_word(b, words[use][i]);
         verdict->value = verdict->bad ? nir_bcsel(b, verdict->bad, verdict->value, stamp) : stamp;
         verdict->bad = nir_gpu_av_or(b, verdict->bad, is_concurrent(d, stamp, own));
      }
   }
}

static void
expand_access(const struct detector *d, nir_intrinsic_instr *marker)
{
   nir_builder *b = &d->pass->b;
   struct nir_gpu_av_verdict verdict = nir_gpu_av_build_cells(d->pass, marker, build_cell, d);
   if (d->has_acquired)
      verdict.bad = nir_iand(b, verdict.bad, nir_inot(b, nir_load_var(b, d->has_acquired)));

   nir_gpu_av_judge(b, marker, verdict.bad, GPU_AV_RULE_SHARED_RACE, verdict.cell,
                    nir_iand_imm(b, verdict.value, BITFIELD_MASK(d->subgroup_shift)),
                    d->packed_size);
}

static void
forget_atomics(const struct detector *d)
{
   nir_builder *b = &d->pass->b;
   if (d->has_acquired) {
      nir_store_var(b, d->has_read_atomic, nir_imm_false(b), 1);
      nir_store_var(b, d->has_acquired, nir_imm_false(b), 1);
   }
}

static void
pass_workgroup_barrier(const struct detector *d, bool can_wrap)
{
   nir_builder *b = &d->pass->b;
   const uint32_t one = BITFIELD_BIT(d->workgroup_shift);
   nir_def *clock = nir_iadd_imm(b, nir_ior_imm(b, nir_load_var(b, d->clock), one - 1), 1);

   if (can_wrap) {
      nir_push_if(b, nir_ieq_imm(b, clock, 0));
      {
         nir_gpu_av_wait_for_workgroup(b);
         nir_gpu_av_clear_words(d->pass, d->first_word, d->words);
         nir_gpu_av_wait_for_workgroup(b);
      }
      nir_pop_if(b, NULL);
      clock = nir_umax_imm(b, clock, one);
   }

   nir_store_var(b, d->clock, clock, 1);
   forget_atomics(d);
}

/* Invocations may have passed different numbers of these, in different branches. */
static void
pass_subgroup_barrier(const struct detector *d)
{
   nir_builder *b = &d->pass->b;
   nir_def *clock = nir_reduce(b, nir_load_var(b, d->clock), .reduction_op = nir_op_umax);
   nir_def *next = nir_iadd_imm(b, clock, BITFIELD_BIT(d->subgroup_shift));
   nir_store_var(b, d->clock, nir_bcsel(b, has_counted_out(d, clock), clock, next), 1);

   if (d->has_acquired) {
      nir_store_var(b, d->has_read_atomic, nir_vote_any(b, 1, nir_load_var(b, d->has_read_atomic)),
                    1);
      nir_store_var(b, d->has_acquired, nir_vote_any(b, 1, nir_load_var(b, d->has_acquired)), 1);
   }
}

/* What the markers that optimization has left call for. */
struct survey {
   uint32_t words, last_row, barriers;
   bool barrier_repeats, has_subgroup_barrier, has_atomic_read, has_acquire;
};

static struct survey
survey(const struct nir_gpu_av_pass *pass, const struct util_dynarray *instrs)
{
   struct survey found = { 0 };

   util_dynarray_foreach(instrs, nir_instr *, instr) {
      nir_intrinsic_instr *marker =
         nir_gpu_av_as_rule_marker(pass, *instr, GPU_AV_RULE_SHARED_RACE);
      if (marker) {
         const struct nir_gpu_av_cell cell = nir_gpu_av_cell_of_marker(marker);
         const unsigned stamps = stamps_before(NIR_GPU_AV_ACCESS_KIND_COUNT, cell.region_uses);
         found.words = MAX2(found.words, cell.first_word + stamps * cell.count);
         found.last_row = MAX2(found.last_row, (uint32_t)nir_intrinsic_base(marker));
      }

      if (nir_gpu_av_as_note(*instr, NIR_GPU_AV_NOTE_BARRIER)) {
         found.barriers++;
         found.barrier_repeats |= nir_gpu_av_enclosing_loop(&(*instr)->block->cf_node) != NULL;
      }
      found.has_subgroup_barrier |= !!nir_gpu_av_as_note(*instr, NIR_GPU_AV_NOTE_SUBGROUP_BARRIER);
      found.has_atomic_read |= !!nir_gpu_av_as_note(*instr, NIR_GPU_AV_NOTE_ATOMIC_READ);
      found.has_acquire |= !!nir_gpu_av_as_note(*instr, NIR_GPU_AV_NOTE_ACQUIRE);
   }
   return found;
}

static struct detector
start_detector(struct nir_gpu_av_pass *pass, const struct survey *found, uint32_t first_word)
{
   nir_builder *b = &pass->b;
   struct detector d = {
      .pass = pass,
      .first_word = first_word,
      .words = found->words,
      .subgroup_shift = GPU_AV_RACE_INDEX_BITS + util_last_bit(found->last_row),
      .clock = nir_local_variable_create(b->impl, glsl_uint_type(), "gpu_av_clock"),
   };

   /* Wrapping costs only time, so the subgroup barriers get more of the bits. */
   d.workgroup_shift = d.subgroup_shift;
   if (found->has_subgroup_barrier)
      d.workgroup_shift += (32 - d.subgroup_shift) * 2 / 3;

   if (found->has_atomic_read && found->has_acquire) {
      d.has_read_atomic = nir_local_variable_create(b->impl, glsl_bool_type(), "gpu_av_has_read");
      d.has_acquired = nir_local_variable_create(b->impl, glsl_bool_type(), "gpu_av_has_acquired");
   }

   b->cursor = nir_before_instr(pass->workgroup->start);
   nir_store_var(b, d.clock, nir_imm_int(b, (int)BITFIELD_BIT(d.workgroup_shift)), 1);
   forget_atomics(&d);

   d.packed_size = nir_imm_int(b, 0);
   for (unsigned axis = 0; axis < 3; axis++) {
      nir_def *last = nir_iadd_imm(b, nir_channel(b, pass->workgroup->size, axis), -1);
      d.packed_size =
         nir_ior(b, d.packed_size, nir_ishl_imm(b, last, axis * GPU_AV_RACE_INDEX_BITS));
   }
   return d;
}

static void
expand_note(const struct detector *d, const struct survey *found, enum nir_gpu_av_note_kind note)
{
   nir_builder *b = &d->pass->b;

   if (note == NIR_GPU_AV_NOTE_BARRIER) {
      pass_workgroup_barrier(d, found->barrier_repeats ||
                                   found->barriers >= BITFIELD_MASK(32 - d->workgroup_shift));
   } else if (note == NIR_GPU_AV_NOTE_SUBGROUP_BARRIER) {
      pass_subgroup_barrier(d);
   } else if (note == NIR_GPU_AV_NOTE_ATOMIC_READ && d->has_acquired) {
      nir_store_var(b, d->has_read_atomic, nir_imm_true(b), 1);
   } else if (note == NIR_GPU_AV_NOTE_ACQUIRE && d->has_acquired) {
      nir_store_var(b, d->has_acquired, nir_load_var(b, d->has_read_atomic), 1);
   }
}

static void
expand(struct nir_gpu_av_pass *pass, const struct util_dynarray *instrs)
{
   if (!nir_gpu_av_checks_workgroup(pass, GPU_AV_SHARED_RACE))
      return;

   const struct survey found = survey(pass, instrs);
   const int first =
      found.words ? nir_gpu_av_reserve_words(pass, GPU_AV_SHARED_RACE, found.words) : -1;
   const struct detector d =
      first >= 0 ? start_detector(pass, &found, first) : (struct detector){ 0 };

   util_dynarray_foreach(instrs, nir_instr *, instr) {
      nir_intrinsic_instr *marker =
         nir_gpu_av_as_rule_marker(pass, *instr, GPU_AV_RULE_SHARED_RACE);
      const nir_intrinsic_instr *note = nir_gpu_av_as_intrinsic(*instr, nir_intrinsic_gpu_av_note);
      const bool is_note = note && nir_intrinsic_note_kind(note) >= NIR_GPU_AV_NOTE_BARRIER &&
                           nir_intrinsic_note_kind(note) <= NIR_GPU_AV_NOTE_ACQUIRE;
      if (!is_note && !marker)
         continue;

      pass->b.cursor = nir_before_instr(*instr);
      if (d.pass && is_note)
         expand_note(&d, &found, nir_intrinsic_note_kind(note));
      else if (d.pass)
         expand_access(&d, marker);

      if (is_note || !d.pass)
         nir_instr_remove(*instr);
   }
}

const struct nir_gpu_av_family nir_gpu_av_races = { .mark = mark, .expand = expand };
