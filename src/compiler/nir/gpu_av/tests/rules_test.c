/* SPDX-License-Identifier: MIT */

/* mesh-output and ray-args at their boundaries. */

#include <float.h>
#include <math.h>

#include "compiler/spirv/spirv.h"
#include "shader_fixture.h"

enum { STRUCTURE_ROW, ARGUMENTS_ROW };

static void
build_query(uint32_t flags)
{
   begin(MESA_SHADER_COMPUTE);
   user.flags = flags;
   query_ray(input(0), input(1), input(2), input(3));
   compile();
}

static bool
query_has_structure(void)
{
   return machine.handed[1] != 0;
}

static enum gpu_av_rule
ray_rule(uint32_t flags, float t_min, float t_max)
{
   const bool bad = run(0, flags, fui(t_min), fui(t_max));
   CHECK_EQ(query_has_structure(), !bad);
   return bad ? fault_in_row(ARGUMENTS_ROW)->detail : GPU_AV_RULE_NONE;
}

TEST(a_range_is_judged_as_float_comparisons_would)
{
   const float values[] = { -NAN,    -INFINITY, -1,         -FLT_MIN, -0.0f,    0,
                            FLT_MIN, 1,         1.0000001f, FLT_MAX,  INFINITY, NAN };
   build_query(0);

   for (unsigned i = 0; i < ARRAY_SIZE(values); i++) {
      for (unsigned j = 0; j < ARRAY_SIZE(values); j++) {
         const float t_min = values[i], t_max = values[j];
         CHECK_EQ(ray_rule(0, t_min, t_max),
                  isnan(t_min) || isnan(t_max) ? GPU_AV_RULE_QUERY_NAN_RANGE
                  : t_min < 0 || t_max < 0     ? GPU_AV_RULE_QUERY_NEGATIVE_RANGE
                  : t_min > t_max              ? GPU_AV_RULE_QUERY_REVERSED_RANGE
                                               : GPU_AV_RULE_NONE);
      }
   }
}

TEST(of_all_pairs_of_flags_only_those_that_conflict_are_refused)
{
   build_query(0);
   unsigned broken[GPU_AV_RULE_COUNT] = { 0 };

   for (unsigned i = 0; i <= SpvRayFlagsSkipAABBsKHRShift; i++) {
      for (unsigned j = 0; j <= i; j++)
         broken[ray_rule(1 << i | 1 << j, 0, 1)]++;
   }
   CHECK_EQ(broken[GPU_AV_RULE_QUERY_SKIP_FLAGS], 1);
   CHECK_EQ(broken[GPU_AV_RULE_QUERY_FACING_FLAGS], 3);
   CHECK_EQ(broken[GPU_AV_RULE_QUERY_OPACITY_FLAGS], 6);
   CHECK_EQ(broken[GPU_AV_RULE_NONE], 55 - 10);
}

TEST(constant_arguments_that_are_good_need_no_code)
{
   begin(MESA_SHADER_COMPUTE);
   query_ray(imm(0), imm(SpvRayFlagsOpaqueKHRMask), nir_imm_float(b, 0), nir_imm_float(b, 9));
   compile();
   CHECK_EQ(stats.proved, 1);
   CHECK_EQ(stats.kept, 1);
}

TEST(an_invalid_structure_becomes_null_unless_fast)
{
   static const uint32_t flags[] = { GPU_AV_DESC_WRITTEN, GPU_AV_DESC_ALIVE, GPU_AV_DESC_BUILT,
                                     GPU_AV_DESC_ACCELERATION_STRUCTURE };

   for (unsigned fast = 0; fast < 2; fast++) {
      build_query(fast ? GPU_AV_FAST : 0);
      CHECK_EQ(run(1), 1);
      CHECK_EQ(fault_in_row(STRUCTURE_ROW)->detail, GPU_AV_DESC_IN_ARRAY);
      CHECK_EQ(fault_in_row(STRUCTURE_ROW)->values[1], 1);
      CHECK_EQ(query_has_structure(), fast);

      for (unsigned i = 0; i < ARRAY_SIZE(flags); i++) {
         descriptor.flags = GPU_AV_DESC_ANY_USE & ~flags[i];
         CHECK_EQ(run(0), 1);
         CHECK_EQ(fault_in_row(STRUCTURE_ROW)->detail, flags[i]);
         CHECK_EQ(query_has_structure(), fast);
      }

      descriptor.flags = GPU_AV_DESC_ANY_USE | GPU_AV_DESC_NULL;
      CHECK_EQ(run(0), 0);
   }
}

TEST(a_bad_announcement_empties_the_mesh_unless_fast)
{
   for (unsigned fast = 0; fast < 2; fast++) {
      begin(MESA_SHADER_MESH);
      user.flags = fast ? GPU_AV_FAST : 0;
      b->shader->info.mesh.max_vertices_out = 4;
      b->shader->info.mesh.max_primitives_out = 2;
      nir_set_vertex_and_primitive_count(b, input(0), input(1), imm(0));
      end_instruction();
      compile();

      CHECK_EQ(run(4, 2), 0);
      CHECK(machine.handed[0] == 4 && machine.handed[1] == 2);
      CHECK_EQ(run(4, 3), 1);
      CHECK_EQ(fault_in_row(0)->detail, GPU_AV_RULE_MESH_PRIMITIVE_COUNT);
      CHECK(machine.handed[0] == 4 * fast && machine.handed[1] == 3 * fast);
   }
}

static enum gpu_av_rule
launch_rule(uint32_t x, uint32_t y, uint32_t z)
{
   const bool bad = run(x, y, z);
   CHECK_EQ(machine.handed[0], bad ? 0 : x);
   return bad ? fault_in_row(0)->detail : GPU_AV_RULE_NONE;
}

TEST(a_launch_is_dropped_past_each_limit_even_if_its_product_wraps)
{
   begin(MESA_SHADER_TASK);
   const uint32_t most = 1 << 22;
   for (unsigned axis = 0; axis < 3; axis++)
      options.max_mesh_workgroups[axis] = most + axis;
   options.max_mesh_workgroup_total = 2 * most;
   nir_launch_mesh_workgroups(b, nir_vec3(b, input(0), input(1), input(2)));
   end_instruction();
   compile();

   CHECK_EQ(launch_rule(most, 2, 1), GPU_AV_RULE_NONE);
   CHECK_EQ(launch_rule(most, most + 1, 0), GPU_AV_RULE_NONE);
   CHECK_EQ(launch_rule(1, 1, most + 2), GPU_AV_RULE_NONE);
   CHECK_EQ(launch_rule(most + 1, 1, 1), GPU_AV_RULE_TASK_LAUNCH_X);
   CHECK_EQ(launch_rule(1, most + 2, 1), GPU_AV_RULE_TASK_LAUNCH_Y);
   CHECK_EQ(launch_rule(1, 1, most + 3), GPU_AV_RULE_TASK_LAUNCH_Z);
   CHECK_EQ(launch_rule(3, (2 * most + 1) / 3, 1), GPU_AV_RULE_TASK_LAUNCH_TOTAL);
   CHECK_EQ(launch_rule(1 << 16, 1 << 16, 1), GPU_AV_RULE_TASK_LAUNCH_TOTAL);
   CHECK_EQ(launch_rule(most, most, most), GPU_AV_RULE_TASK_LAUNCH_TOTAL);
}
