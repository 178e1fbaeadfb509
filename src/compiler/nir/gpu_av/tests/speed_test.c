/* SPDX-License-Identifier: MIT */

/* Each way of making checks cheaper, and the cases in which it must not apply. */

#include "gpu_av/results/gpu_av_address_map.h"
#include "shader_fixture.h"

#define LENGTH 8

static nir_variable *array;

static void
begin_with_array(void)
{
   begin(MESA_SHADER_COMPUTE);
   user.checks = BITFIELD_BIT(GPU_AV_ARRAY_BOUNDS);
   array = local_array(LENGTH);
   store(element(array, imm(0)), imm(1));
}

static void
use(nir_def *index)
{
   store(buffer_word(imm(0)), load(element(array, index)));
}

typedef nir_def *comparison(nir_builder *builder, nir_def *left, nir_def *right);

enum place { IN_THEN, IN_ELSE, AFTER, AFTER_THEN_LEAVES, AFTER_ELSE_LEAVES, BEFORE, PLACES };

static void
use_beside_branch(nir_def *index, nir_def *condition, enum place place)
{
   count_up_to(input(1));
   if (place == BEFORE)
      use(index);

   nir_push_if(b, condition);
   if (place == IN_THEN)
      use(index);
   if (place == AFTER_THEN_LEAVES || place == BEFORE)
      nir_jump(b, nir_jump_break);
   else
      store(buffer_word(imm(1)), imm(1));

   nir_push_else(b, NULL);
   if (place == IN_ELSE)
      use(index);
   if (place == AFTER_ELSE_LEAVES)
      nir_jump(b, nir_jump_break);
   nir_pop_if(b, NULL);

   if (place == AFTER || place == AFTER_THEN_LEAVES || place == AFTER_ELSE_LEAVES)
      use(index);
   nir_pop_loop(b, NULL);
}

static bool
is_reached(enum place place, bool condition)
{
   return place == AFTER || place == BEFORE ||
          condition == (place == IN_THEN || place == AFTER_ELSE_LEAVES);
}

TEST(a_branch_proves_an_index_exactly_if_no_bad_one_gets_past_it)
{
   static comparison *const comparisons[] = { nir_ult, nir_uge, nir_ilt, nir_ige };
   static const int32_t indices[] = { 0, LENGTH - 1, LENGTH, LENGTH + 1, INT32_MAX, INT32_MIN, -1 };
   unsigned proofs = 0;

   for (unsigned form = 0; form < 4 * 2 * 3 * PLACES; form++) {
      const unsigned op = form % 4;
      const bool swapped = form / 4 % 2;
      const int32_t limit = LENGTH - 1 + (int)(form / 8 % 3);
      const enum place place = form / 24;

      begin_with_array();
      nir_def *index = input(0);
      use_beside_branch(index,
                        swapped ? comparisons[op](b, imm(limit), index)
                                : comparisons[op](b, index, imm(limit)),
                        place);
      compile();

      bool can_fail = false;
      for (unsigned i = 0; i < ARRAY_SIZE(indices); i++) {
         const int32_t left = swapped ? limit : indices[i], right = swapped ? indices[i] : limit;
         const bool less = op < 2 ? (uint32_t)left < (uint32_t)right : left < right;
         const bool fails = is_reached(place, less != op % 2) && (uint32_t)indices[i] >= LENGTH;
         CHECK_EQ(run(indices[i], 1), fails);
         can_fail |= fails;
      }
      CHECK_EQ(stats.proved, !can_fail);
      proofs += stats.proved;
   }
   CHECK(proofs > 0);
}

TEST(both_halves_of_a_conjunction_hold_and_neither_of_a_disjunction)
{
   for (unsigned either = 0; either < 2; either++) {
      begin_with_array();
      nir_def *index = input(0), *fits = nir_ult_imm(b, index, LENGTH);
      nir_def *other = nir_ine_imm(b, input(2), 0);
      use_beside_branch(index, either ? nir_ior(b, fits, other) : nir_iand(b, fits, other),
                        IN_THEN);
      compile();
      CHECK_EQ(stats.proved, !either);
      CHECK_EQ(run(LENGTH, 1, true), either);
   }
}

struct counted_loop {
   int first, step, end;
   /* The index is the counter * scale + offset. */
   int scale, offset;
   /* Whether the test is at the bottom. */
   bool rotated;
   bool proved;
};

TEST(a_signed_counter_is_proved_unless_it_starts_or_ends_outside)
{
   static const struct counted_loop loops[] = {
      { 0, 1, LENGTH, 1, 0, false, true },      { 0, 1, LENGTH, 1, 0, true, true },
      { 0, 1, LENGTH + 1, 1, 0, false, false }, { 0, 1, LENGTH + 1, 1, 0, true, false },
      { -1, 1, LENGTH, 1, 0, false, false },    { -1, 1, LENGTH, 1, 0, true, false },
      { 0, 1, LENGTH - 1, 1, 1, false, true },  { 0, 1, LENGTH, 1, 1, false, false },
      { 0, 1, LENGTH, 1, -1, false, false },    { 0, 1, LENGTH / 2, 2, 1, false, true },
      { 0, 1, LENGTH / 2, 2, 2, false, false }, { 0, 1, 3, 3, 1, true, true },
      { 0, 1, 3, 3, 2, true, false },           { 1, INT32_MAX, LENGTH, 1, 0, false, false },
      { 1, -1, LENGTH, 1, 0, false, false },    { LENGTH, 1, LENGTH, 1, 0, true, false },
   };

   for (const struct counted_loop *loop = loops; loop < loops + ARRAY_SIZE(loops); loop++) {
      begin_with_array();
      nir_variable *counter = nir_local_variable_create(b->impl, glsl_int_type(), "i");
      nir_store_var(b, counter, imm(loop->first), 1);

      count_up_to(input(0));
      nir_cf_node_as_loop(nir_cursor_current_block(b->cursor)->cf_node.parent)->control =
         nir_loop_control_dont_unroll;
      nir_def *i = nir_load_var(b, counter), *next = nir_iadd_imm(b, i, loop->step);
      if (!loop->rotated)
         nir_break_if(b, nir_ige_imm(b, i, loop->end));
      use(nir_iadd_imm(b, nir_imul_imm(b, i, loop->scale), loop->offset));
      if (loop->rotated)
         nir_break_if(b, nir_ige_imm(b, next, loop->end));
      nir_store_var(b, counter, next, 1);
      nir_pop_loop(b, NULL);
      compile();

      CHECK_EQ(stats.proved, loop->proved);
      CHECK_EQ(run(2 * LENGTH), !loop->proved);
   }
}

TEST(a_quotient_is_proved_up_to_the_last_element)
{
   for (unsigned most = 3 * LENGTH - 1; most <= 3 * LENGTH; most++) {
      begin_with_array();
      use(nir_udiv_imm(b, nir_umin_imm(b, input(0), most), 3));
      compile();
      CHECK_EQ(stats.proved, most < 3 * LENGTH);
      CHECK_EQ(run(most), most == 3 * LENGTH);
   }
}

TEST(a_loop_reports_its_largest_index_and_nothing_if_it_never_ran)
{
   begin(MESA_SHADER_COMPUTE);
   nir_def *i = count_up_to(input(1));
   store(buffer_word(nir_isub(b, input(0), i)), imm(1));
   nir_pop_loop(b, NULL);
   compile();

   CHECK_EQ(run(BOUND_WORDS - 1, BOUND_WORDS), 0);
   CHECK_EQ(run(BOUND_WORDS + 1, 3), 1);
   CHECK_EQ(fault_in_row(0)->values[0], 4 * (BOUND_WORDS + 1));
   CHECK_EQ(machine.buffer[BOUND_WORDS - 1], 1);
   CHECK_EQ(machine.buffer[BOUND_WORDS], UNTOUCHED);

   descriptor.size = 0;
   CHECK_EQ(run(0, 0), 0);
   CHECK_EQ(run(0, 1), 1);
}

TEST(constant_offsets_share_a_test_and_fail_one_by_one)
{
   begin(MESA_SHADER_COMPUTE);
   for (int word = 0; word < BOUND_WORDS; word++) {
      nir_push_if(b, nir_test_mask(b, input(0), BITFIELD_BIT(word)));
      store(buffer_word(imm(word)), imm(1));
      nir_pop_if(b, NULL);
   }
   compile();

   for (descriptor.size = 0; descriptor.size <= 4 * BOUND_WORDS; descriptor.size++) {
      for (uint32_t made = 0; made < BITFIELD_BIT(BOUND_WORDS); made++)
         CHECK_EQ(run(made), util_bitcount(made >> descriptor.size / 4));
   }
}

/* From word 4 on, BOUND_WORDS of these are a live buffer. */
static alignas(GPU_AV_ADDRESS_GRANULE) uint32_t memory[2 * GPU_AV_ADDRESS_ROOM];

static void
keep(void *data)
{
}

static void
begin_with_pointer(bool native)
{
   static struct gpu_av_address_map *map;
   if (!map) {
      map = gpu_av_address_map_create(&host_allocator, keep);
      CHECK(map && gpu_av_address_map_add(map, (uintptr_t)&memory[4], 4ull * BOUND_WORDS, NULL));
      machine.address_table = gpu_av_address_map_base(map);
   }
   for (unsigned i = 0; i < ARRAY_SIZE(memory); i++)
      memory[i] = 100 + i;

   begin(MESA_SHADER_COMPUTE);
   user.checks = BITFIELD_BIT(GPU_AV_ADDRESS_BOUNDS) | BITFIELD_BIT(GPU_AV_ADDRESS_ALIGNMENT);
   driver.native = native;
}

/* Words from an offset in bytes from the live buffer. */
static nir_deref_instr *
pointer(nir_def *offset)
{
   nir_def *address = nir_iadd_imm(b, nir_i2i64(b, offset), (uintptr_t)&memory[4]);
   return nir_build_deref_cast(b, address, nir_var_mem_global,
                               glsl_array_type(glsl_uint_type(), 0, 4), 0);
}

static void
copy_word(int to, nir_deref_instr *words, nir_def *index)
{
   store(buffer_word(imm(to)), load(nir_build_deref_array(b, words, nir_i2i64(b, index))));
}

TEST(accesses_from_one_pointer_share_a_look_up_and_keep_their_own_verdicts)
{
   static const int words[] = { 1, 0, 3, 2 };

   for (unsigned native = 0; native < 2; native++) {
      begin_with_pointer(native);
      nir_deref_instr *p = pointer(input(0));
      for (int i = 0; i < 4; i++)
         copy_word(i, p, imm(words[i]));
      compile();
      CHECK_EQ(stats.kept, 1);
      CHECK_EQ(stats.merged, 3);

      for (int start = -4; start <= 4; start++) {
         CHECK_EQ(run(4 * start), abs(start));
         CHECK_EQ(machine.look_ups, !native ? 0 : start ? 5 : 1);

         for (int i = 0; i < 4; i++) {
            const int word = start + words[i];
            const bool inside = word >= 0 && word < BOUND_WORDS;
            CHECK_EQ(machine.buffer[i], inside ? memory[4 + word] : 0);
            if (!inside) {
               CHECK_EQ(fault_in_row(i)->detail, GPU_AV_POINTER_OUTSIDE);
               CHECK_EQ(fault_in_row(i)->values[0], (uint32_t)(uintptr_t)&memory[4 + word]);
            }
         }
      }
   }
}

TEST(a_shared_look_up_blames_no_access_that_is_not_made)
{
   for (unsigned native = 0; native < 2; native++) {
      begin_with_pointer(native);
      nir_deref_instr *p = pointer(input(0));
      copy_word(0, p, imm(0));
      nir_push_if(b, nir_ine_imm(b, input(1), 0));
      copy_word(1, p, imm(BOUND_WORDS));
      nir_pop_if(b, NULL);
      compile();
      CHECK_EQ(stats.merged, 1);

      CHECK_EQ(run(0, false), 0);
      CHECK_EQ(machine.buffer[0], memory[4]);
      CHECK_EQ(run(0, true), 1);
      CHECK(fault_in_row(1));
   }
}

TEST(no_look_up_is_shared_across_pointers_indices_branches_or_distances)
{
   enum { POINTERS, INDICES, BRANCHES, TOO_FAR, JUST_NEAR_ENOUGH, FORMS };

   for (unsigned form = 0; form < FORMS; form++) {
      begin_with_pointer(false);
      nir_deref_instr *p = pointer(input(0));
      if (form == BRANCHES)
         nir_push_if(b, nir_ine_imm(b, input(1), 0));
      copy_word(0, p, imm(0));
      if (form == BRANCHES)
         nir_pop_if(b, NULL);

      const int far = GPU_AV_ADDRESS_STEP / 4 - (form == JUST_NEAR_ENOUGH);
      copy_word(1, form == POINTERS ? pointer(input(1)) : p,
                form == INDICES ? input(2) : imm(form >= TOO_FAR ? far : BOUND_WORDS));
      compile();

      CHECK_EQ(stats.merged, form == JUST_NEAR_ENOUGH);
      CHECK_EQ(run(0, 0, BOUND_WORDS), 1);
      CHECK(fault_in_row(1));
   }
}

TEST(alignment_leaves_out_only_an_index_that_cannot_change_it)
{
   for (unsigned align = 4; align <= 8; align *= 2) {
      begin_with_pointer(false);
      nir_deref_instr *word = nir_build_deref_array(b, pointer(input(0)), nir_i2i64(b, input(1)));
      load(nir_build_deref_cast_with_alignment(b, &word->def, nir_var_mem_global, word->type, 0,
                                               align, 0));
      compile();

      for (unsigned offset = 0; offset <= 4; offset++) {
         for (unsigned index = 0; index <= 2; index++)
            CHECK_EQ(run(offset, index), (offset + 4 * index) % align != 0);
      }
   }
}

TEST(copies_of_a_workgroup_load_share_a_test_for_each_index)
{
   for (unsigned indices = 1; indices <= 4; indices++) {
      begin(MESA_SHADER_COMPUTE);
      user.checks = BITFIELD_BIT(GPU_AV_UNINIT_SHARED);
      driver.compute_memory = 1024;
      nir_variable *tile = nir_variable_create(
         b->shader, nir_var_mem_shared, glsl_array_type(glsl_uint_type(), LENGTH, 0), "tile");

      nir_def *turn = count_up_to(imm(12));
      store(buffer_word(turn), load(element(tile, nir_umod_imm(b, turn, indices))));
      nir_pop_loop(b, NULL);
      compile();
      CHECK_EQ(count_intrinsics(nir_intrinsic_load_shared), indices);
   }
}

TEST(a_native_driver_gets_no_report_loop_and_the_same_faults)
{
   for (unsigned native = 0; native < 2; native++) {
      begin(MESA_SHADER_COMPUTE);
      driver.native = native;
      for (int i = 0; i < 40; i++)
         load(buffer_word(nir_iadd_imm(b, input(0), i)));
      compile();
      CHECK_EQ(count_intrinsics(nir_intrinsic_global_atomic_swap) == 0, native);

      CHECK_EQ(run(0), 40 - BOUND_WORDS);
      for (unsigned row = BOUND_WORDS; row < 40; row++) {
         CHECK_EQ(fault_in_row(row)->values[0], 4 * row);
         CHECK_EQ(fault_in_row(row)->values[2], 4 * BOUND_WORDS);
      }
   }
}

TEST(a_native_report_falls_back_to_the_reserve_and_then_counts_as_dropped)
{
   open_result_buffer(1, false);
   const uint32_t main_slots = results()->slot_mask + 1, reserve = results()->reserve_mask + 1;

   /* One site fails in more commands than there are slots, and still leaves room for another. */
   for (uint32_t command = 0; command < 4 * main_slots; command++)
      gpu_av_native_report(results(), &(struct gpu_av_fault){ .stamp.command = command }, 1);
   for (uint32_t site = 1; site < 4 * reserve; site++)
      gpu_av_native_report(results(), &(struct gpu_av_fault){ .stamp.site = site }, 1);
   CHECK_EQ(slot_at(OVERFLOW_SLOT)->count, 3 * reserve);

   util_dynarray_clear(&failures);
   take_faults(&backlog, &failures);
   CHECK_EQ(util_dynarray_num_elements(&failures, struct counted_fault), main_slots + reserve);
   CHECK_EQ(close_result_buffer().faults, 3 * (main_slots + reserve) - 1);
}
