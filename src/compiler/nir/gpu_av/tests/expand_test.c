/* SPDX-License-Identifier: MIT */

#include "shader_fixture.h"

/* buffer[0] = local[index], where local[i] is 10 + i. */
static void
read_local(unsigned length, nir_def *index)
{
   user.checks = BITFIELD_BIT(GPU_AV_ARRAY_BOUNDS);
   nir_variable *array = local_array(length);
   for (int i = 0; i < (int)length; i++)
      store(element(array, imm(i)), imm(10 + i));
   store(buffer_word(imm(0)), load(element(array, index)));
   compile();
}

TEST(a_masked_index_is_proved)
{
   begin(MESA_SHADER_COMPUTE);
   read_local(8, nir_iand_imm(b, input(0), 7));
   CHECK_EQ(stats.proved, 1);
   CHECK_EQ(stats.kept + stats.report_loops, 0);
   CHECK_EQ(run(15), 0);
   CHECK_EQ(machine.buffer[0], 17);
}

TEST(a_mask_that_allows_one_more_is_kept)
{
   begin(MESA_SHADER_COMPUTE);
   read_local(7, nir_iand_imm(b, input(0), 7));
   CHECK_EQ(stats.proved, 0);
   CHECK_EQ(stats.kept, 1);

   CHECK_EQ(run(6), 0);
   CHECK_EQ(machine.buffer[0], 16);
   CHECK_EQ(run(7), 1);
   CHECK_EQ(fault_in_row(0)->values[0], 7);
   CHECK_EQ(fault_in_row(0)->values[1], 7);
   CHECK_EQ(machine.buffer[0], 0);
}

TEST(an_index_that_folds_is_proved_or_else_reported)
{
   for (unsigned past = 0; past < 2; past++) {
      begin(MESA_SHADER_COMPUTE);
      read_local(4, nir_iadd(b, imm(3), imm((int)past)));
      CHECK_EQ(stats.proved, !past);
      CHECK_EQ(run(0), past);
      CHECK_EQ(machine.buffer[0], past ? 0 : 13);
   }
}

TEST(a_load_that_is_optimized_away_is_still_reported)
{
   begin(MESA_SHADER_COMPUTE);
   load(buffer_word(input(0)));
   compile();
   CHECK_EQ(count_intrinsics(nir_intrinsic_load_ssbo), 0);
   CHECK_EQ(run(BOUND_WORDS), 1);
}

/* buffer[input 0] = 5;  buffer[0] = buffer[input 0]; */
static void
store_and_load(void)
{
   nir_def *index = input(0);
   store(buffer_word(index), imm(5));
   store(buffer_word(imm(0)), load(buffer_word(index)));
   compile();

   CHECK_EQ(run(BOUND_WORDS - 1), 0);
   CHECK_EQ(machine.buffer[BOUND_WORDS - 1], 5);
   CHECK_EQ(machine.buffer[0], 5);
}

static void
check_blocked(bool blocked)
{
   CHECK_EQ(machine.buffer[BOUND_WORDS], blocked ? UNTOUCHED : 5);
   CHECK_EQ(machine.buffer[0], blocked ? 0 : 5);
}

TEST(a_bad_store_is_dropped_and_not_forwarded_to_its_load)
{
   begin(MESA_SHADER_COMPUTE);
   store_and_load();
   CHECK_EQ(run(BOUND_WORDS), 2);
   check_blocked(true);
   CHECK_EQ(fault_in_row(0)->values[0], 4 * BOUND_WORDS);
   CHECK_EQ(fault_in_row(0)->values[2], 4 * BOUND_WORDS);

   /* Its offset wraps to that of word 1. */
   CHECK_EQ(run(0x40000001), 2);
   CHECK_EQ(machine.buffer[1], UNTOUCHED);
}

TEST(a_driver_without_a_blocked_offset_skips_the_access)
{
   begin(MESA_SHADER_COMPUTE);
   driver.blocked_offset = 0;
   store(buffer_word(imm(1)), load(buffer_word(input(1))));
   store_and_load();
   CHECK_EQ(machine.buffer[1], UNTOUCHED);

   CHECK_EQ(run(BOUND_WORDS, 1000), 3);
   check_blocked(true);
   CHECK_EQ(machine.buffer[1], 0);
}

TEST(fast_reports_and_blocks_nothing)
{
   begin(MESA_SHADER_COMPUTE);
   user.flags = GPU_AV_FAST;
   store_and_load();
   CHECK_EQ(run(BOUND_WORDS), 2);
   check_blocked(false);
}

TEST(robustness_leaves_the_range_to_the_driver_and_strict_only_reports)
{
   for (unsigned strict = 0; strict < 2; strict++) {
      begin(MESA_SHADER_COMPUTE);
      options.excuses.storage_buffers = GPU_AV_EXCUSE_BUFFER_ACCESS;
      user.flags = strict ? GPU_AV_STRICT : 0;
      store_and_load();
      CHECK(gpu_av_site_table_get(options.table, 0)->facts.excuse);
      CHECK_EQ(run(BOUND_WORDS), 2 * strict);
      check_blocked(false);
   }
}

TEST(robustness_excuses_no_descriptor_and_no_array)
{
   begin(MESA_SHADER_COMPUTE);
   options.excuses.storage_buffers = options.excuses.uniform_buffers = GPU_AV_EXCUSE_BUFFER_ACCESS;
   store(buffer_word(imm(0)), imm(5));
   store(element(local_array(2), input(0)), imm(5));
   compile();

   descriptor.flags &= ~GPU_AV_DESC_WRITTEN;
   CHECK_EQ(run(2), 2);
   CHECK_EQ(fault_in_row(0)->detail, GPU_AV_DESC_WRITTEN);
   CHECK_EQ(machine.buffer[0], UNTOUCHED);
}

TEST(accesses_beyond_max_sites_are_left_alone)
{
   begin(MESA_SHADER_COMPUTE);
   user.max_sites = 2;
   for (int i = 0; i < 3; i++)
      store(buffer_word(input(i)), imm(5));
   compile();

   CHECK_EQ(gpu_av_site_table_rows(options.table), 2);
   CHECK_EQ(run(10, 11, 12), 2);
   CHECK_EQ(machine.buffer[11], UNTOUCHED);
   CHECK_EQ(machine.buffer[12], 5);
}

/* Sites of which the first "input 0" fail, each at the word that is 100 past its number. */
static void
add_sites(int first, int count)
{
   for (int i = first; i < first + count; i++)
      load(buffer_word(nir_bcsel(b, nir_ugt_imm(b, input(0), i), imm(100 + i), imm(0))));
}

static void
check_first_sites_failed(unsigned count)
{
   CHECK_EQ(util_dynarray_num_elements(&failures, struct counted_fault), count);
   for (unsigned row = 0; row < count; row++)
      CHECK_EQ(fault_in_row(row)->values[0], 4 * (100 + row));
}

TEST(many_sites_share_few_report_loops_and_keep_their_own_values)
{
   begin(MESA_SHADER_COMPUTE);
   add_sites(0, 100);
   compile();
   CHECK_EQ(stats.kept, 100);
   CHECK(stats.report_loops <= 100 / 8);

   for (unsigned count = 0; count <= 100; count++) {
      run(count);
      check_first_sites_failed(count);
   }
}

TEST(reports_that_are_lowered_late_survive_the_optimizer)
{
   static const uint16_t sizes[] = { 1, 5, 24, NIR_GPU_AV_MAX_GROUP_SIZE };

   for (unsigned i = 0; i < ARRAY_SIZE(sizes); i++) {
      begin(MESA_SHADER_COMPUTE);
      driver.lowers_late = true;
      driver.group_size = sizes[i];
      for (int site = 0; site < 32; site++) {
         nir_def *fails = nir_test_mask(b, input(0), BITFIELD_BIT(site));
         load(buffer_word(nir_bcsel(b, fails, imm(100 + site), imm(0))));
      }
      compile();

      /* None, all, and then any that a linear congruential generator picks. */
      for (uint32_t round = 0, failing = 0; round < 50; round++) {
         CHECK_EQ(run(failing), util_bitcount(failing));
         u_foreach_bit(row, failing)
            CHECK_EQ(fault_in_row(row)->values[0], 4 * (100 + row));
         failing = failing * 1664525 + UINT32_MAX;
      }
   }
}

TEST(faults_are_reported_once_before_any_discard)
{
   for (unsigned form = 0; form < 4; form++) {
      begin(MESA_SHADER_FRAGMENT);
      add_sites(0, 2);
      nir_def *leaves = nir_ine_imm(b, input(1), 0);
      if (form == 0) {
         nir_terminate_if(b, leaves);
      } else if (form == 1) {
         nir_demote_if(b, leaves);
      } else {
         nir_push_if(b, leaves);
         if (form == 2)
            nir_terminate(b);
         else
            nir_jump(b, nir_jump_halt);
         nir_pop_if(b, NULL);
      }
      add_sites(2, 1);
      compile();

      run(3, true);
      check_first_sites_failed(2);
      run(3, false);
      check_first_sites_failed(3);
   }
}

TEST(a_helper_invocation_reports_nothing)
{
   begin(MESA_SHADER_FRAGMENT);
   add_sites(0, 1);
   compile();
   CHECK_EQ(run(1), 1);
   machine.helper = true;
   CHECK_EQ(run(1), 0);
}

TEST(no_break_skips_a_report)
{
   /* The counts straddle those at which a group may end inside the loop. */
   static const int counts[] = { 1, 15, 24, 31, 32, 33, 70 };

   for (unsigned i = 0; i < ARRAY_SIZE(counts); i++) {
      begin(MESA_SHADER_COMPUTE);
      count_up_to(input(2));
      add_sites(0, counts[i]);
      nir_push_if(b, nir_ine_imm(b, input(1), 0));
      {
         add_sites(counts[i], 1);
         nir_jump(b, nir_jump_break);
      }
      nir_pop_if(b, NULL);
      add_sites(counts[i] + 1, 40);
      nir_pop_loop(b, NULL);
      compile();

      run(1000, true, 1);
      check_first_sites_failed(counts[i] + 1);
      CHECK_EQ(run(1000, false, 1), counts[i] + 40);
   }
}

TEST(a_good_iteration_does_not_replace_the_values_of_a_bad_one)
{
   begin(MESA_SHADER_COMPUTE);
   nir_def *i = count_up_to(input(0));
   load(buffer_word(nir_bcsel(b, nir_ieq_imm(b, i, 1), imm(50), i)));
   nir_pop_loop(b, NULL);
   compile();

   CHECK_EQ(run(1), 0);
   CHECK_EQ(run(BOUND_WORDS), 1);
   CHECK_EQ(fault_in_row(0)->values[0], 4 * 50);
}

TEST(a_count_stops_short_of_wrapping)
{
   begin(MESA_SHADER_COMPUTE);
   load(buffer_word(input(0)));
   compile();

   const uint32_t most = 0xff000000;
   for (earlier_count = most - 2; earlier_count <= most + 2; earlier_count++) {
      CHECK_EQ(run(BOUND_WORDS), 1);
      CHECK_EQ((util_dynarray_top(&failures, struct counted_fault)).count,
               MIN2(earlier_count + 1, most));
   }
   earlier_count = 0;
}
