/* SPDX-License-Identifier: MIT */

#include "util/u_printf.h"
#include "shader_fixture.h"

#define VALID (GPU_AV_DESC_IN_ARRAY | GPU_AV_DESC_WRITTEN | GPU_AV_DESC_ALIVE)

static uint32_t
rows(void)
{
   return gpu_av_site_table_rows(options.table);
}

static const struct gpu_av_site *
site_of_kind(uint32_t row, enum gpu_av_site_kind kind)
{
   const struct gpu_av_site *site = gpu_av_site_table_get(options.table, row);
   CHECK(site);
   CHECK_EQ(site->facts.kind, kind);
   return site;
}

static const struct gpu_av_site *
only_site(enum gpu_av_site_kind kind)
{
   mark();
   CHECK_EQ(rows(), 1);
   return site_of_kind(0, kind);
}

/* 24 bytes, of which the last 4 are padding. */
static const glsl_type *
light_type(void)
{
   const glsl_struct_field fields[] = {
      { .type = glsl_uint_type(), .name = "kind", .offset = 0 },
      { .type = glsl_vec_type(3), .name = "color", .offset = 8 },
   };
   return glsl_struct_type(fields, ARRAY_SIZE(fields), "Light", false);
}

static nir_deref_instr *
light_in_buffer(void)
{
   return nir_build_deref_array(b, buffer_at(2, 5, imm(0), glsl_array_type(light_type(), 0, 24)),
                                input(0));
}

TEST(a_buffer_access)
{
   begin(MESA_SHADER_COMPUTE);
   load(nir_build_deref_struct(b, light_in_buffer(), 1));

   const struct gpu_av_site *site = only_site(GPU_AV_SITE_BUFFER);
   CHECK_EQ(site->facts.spirv_offset, last_offset);
   CHECK_EQ(site->facts.access, GPU_AV_ACCESS_LOAD);
   CHECK_EQ(site->facts.rule, GPU_AV_RULE_STORAGE_BOUNDS);
   CHECK_EQ(site->facts.set, 2);
   CHECK_EQ(site->facts.binding, 5);
   CHECK_EQ(site->facts.needs, VALID | GPU_AV_DESC_STORAGE_BUFFER);
   CHECK_EQ(site->facts.offset, 8);
   CHECK_EQ(site->facts.size, 12);
   CHECK_STR(site->text, "color");
   CHECK_EQ(options.table->sets, 1 << 2);
}

TEST(a_split_structure_is_one_site)
{
   for (unsigned instructions = 1; instructions <= 2; instructions++) {
      begin(MESA_SHADER_COMPUTE);
      nir_deref_instr *light = light_in_buffer();
      nir_load_deref(b, nir_build_deref_struct(b, light, 0));
      if (instructions == 2)
         end_instruction();
      load(nir_build_deref_struct(b, light, 1));

      mark();
      CHECK_EQ(rows(), instructions);
      CHECK_EQ(site_of_kind(0, GPU_AV_SITE_BUFFER)->facts.size, instructions == 1 ? 20 : 4);
   }
}

TEST(inlined_copies_share_a_row)
{
   begin(MESA_SHADER_COMPUTE);
   for (int i = 0; i < 2; i++) {
      nir_push_if(b, nir_ine_imm(b, input(2), i));
      nir_load_deref(b, buffer_word(input(i)));
      nir_pop_if(b, NULL);
   }
   end_instruction();

   compile();
   CHECK_EQ(rows(), 1);
   CHECK_EQ(run(BOUND_WORDS, 0, 2), 1);
   CHECK_EQ(run(0, BOUND_WORDS, 2), 1);
}

TEST(a_pointer_access)
{
   begin(MESA_SHADER_COMPUTE);
   nir_deref_instr *light = nir_build_deref_cast_with_alignment(
      b, nir_u2u64(b, input(0)), nir_var_mem_global, light_type(), 0, 16, 0);
   store(nir_build_deref_struct(b, light, 1), nir_imm_vec3(b, 0, 0, 0));

   const struct gpu_av_site *site = only_site(GPU_AV_SITE_POINTER);
   CHECK_EQ(site->facts.access, GPU_AV_ACCESS_STORE);
   CHECK_EQ(site->facts.offset, 8);
   CHECK_EQ(site->facts.size, 12);
   CHECK_EQ(site->facts.align, 16);
   CHECK_EQ(site->facts.align_offset, 8);
}

TEST(an_array_access_unless_its_index_is_plainly_in_range)
{
   begin(MESA_SHADER_COMPUTE);
   nir_variable *array = local_array(4);
   store(element(array, imm(3)), imm(0));
   load(element(array, input(0)));

   const struct gpu_av_site *site = only_site(GPU_AV_SITE_ARRAY);
   CHECK_EQ(site->facts.access, GPU_AV_ACCESS_LOAD);
   CHECK_STR(site->text, "local");
}

TEST(a_texel_fetch)
{
   begin(MESA_SHADER_COMPUTE);
   nir_variable *texels =
      nir_variable_create(b->shader, nir_var_uniform,
                          glsl_texture_type(GLSL_SAMPLER_DIM_BUF, false, GLSL_TYPE_UINT), "texels");
   texels->data.binding = 3;
   nir_txf(b, input(0), .texture_deref = nir_build_deref_var(b, texels));
   end_instruction();

   const struct gpu_av_site *site = only_site(GPU_AV_SITE_DESCRIPTOR);
   CHECK_EQ(site->facts.needs, VALID | GPU_AV_DESC_UNIFORM_TEXELS | GPU_AV_DESC_UINT);
   CHECK_EQ(site->facts.rule, GPU_AV_RULE_TEXEL_BOUNDS);
   CHECK_EQ(site->facts.binding, 3);
   CHECK_STR(site->text, "texels");
}

TEST(a_cooperative_matrix_load)
{
   begin(MESA_SHADER_COMPUTE);
   const struct glsl_cmat_description shape = { GLSL_TYPE_UINT, SCOPE_SUBGROUP, 8, 8,
                                                GLSL_CMAT_USE_A };
   nir_variable *matrix = nir_local_variable_create(b->impl, glsl_cmat_type(&shape), "matrix");
   nir_cmat_load(b, &nir_build_deref_var(b, matrix)->def, &buffer_word(input(0))->def, imm(8),
                 .matrix_layout = GLSL_MATRIX_LAYOUT_ROW_MAJOR);
   end_instruction();

   mark();
   unsigned loads = 0;
   for (uint32_t row = 0; row < rows(); row++) {
      const struct gpu_av_site_facts *facts = &gpu_av_site_table_get(options.table, row)->facts;
      if (facts->kind == GPU_AV_SITE_RULE)
         continue;
      CHECK_EQ(site_of_kind(row, GPU_AV_SITE_BUFFER)->facts.access, GPU_AV_ACCESS_LOAD);
      loads++;
   }
   CHECK(loads > 0 && loads < rows());
}

TEST(the_vertex_inputs_that_are_read)
{
   begin(MESA_SHADER_VERTEX);
   for (int location = 1; location <= 2; location++) {
      nir_variable *var = nir_create_variable_with_location(
         b->shader, nir_var_shader_in, VERT_ATTRIB_GENERIC(location), glsl_vec4_type());
      if (location == 2)
         load(nir_build_deref_var(b, var));
   }

   only_site(GPU_AV_SITE_RULE);
   CHECK_EQ(options.table->vertex_inputs, 1 << 2);
}

TEST(a_mesh_output_is_an_array_only_without_its_own_check)
{
   for (unsigned off = 0; off < 2; off++) {
      begin(MESA_SHADER_MESH);
      b->shader->info.mesh.primitive_type = MESA_PRIM_TRIANGLES;
      b->shader->info.mesh.max_vertices_out = 4;
      user.checks &= ~(off << GPU_AV_MESH_OUTPUT);

      nir_variable *out = nir_variable_create(b->shader, nir_var_shader_out,
                                              glsl_array_type(glsl_uint_type(), 4, 0), "ids");
      out->data.location = VARYING_SLOT_VAR0;
      store(element(out, input(0)), imm(1));

      CHECK_STR(only_site(off ? GPU_AV_SITE_ARRAY : GPU_AV_SITE_RULE)->text, "ids");
   }
}

TEST(a_ray_has_a_site_for_its_structure_and_one_for_its_arguments)
{
   begin(MESA_SHADER_COMPUTE);
   query_ray(imm(0), imm(0), input(0), input(1));
   mark();

   CHECK_EQ(rows(), 2);
   const struct gpu_av_site *site = site_of_kind(0, GPU_AV_SITE_STRUCTURE);
   CHECK_EQ(site->facts.needs,
            VALID | GPU_AV_DESC_ACCELERATION_STRUCTURE | GPU_AV_DESC_BUILT | GPU_AV_DESC_COMPLETE);
   CHECK_EQ(site->facts.rule, GPU_AV_RULE_QUERY_UNBUILT);
   CHECK_EQ(site_of_kind(1, GPU_AV_SITE_RULE)->facts.spirv_offset, last_offset);
}

TEST(an_opaque_descriptor_needs_to_be_valid_and_of_its_type)
{
   begin(MESA_SHADER_COMPUTE);
   options.opaque_descriptors = true;
   load(buffer_word(input(0)));
   CHECK_EQ(only_site(GPU_AV_SITE_BUFFER)->facts.needs, VALID | GPU_AV_DESC_STORAGE_BUFFER);
}

TEST(a_print_is_a_row_but_no_check)
{
   begin(MESA_SHADER_COMPUTE);
   user.flags = GPU_AV_PRINTF;
   b->shader->printf_info = rzalloc(b->shader, u_printf_info);
   b->shader->printf_info->strings = ralloc_strdup(b->shader, "%u %v3f");
   b->shader->printf_info_count = 1;

   nir_variable *args = nir_local_variable_create(b->impl, light_type(), "args");
   nir_printf(b, &nir_build_deref_var(b, args)->def, .fmt_idx = 1);
   end_instruction();

   const struct gpu_av_site *site = only_site(GPU_AV_SITE_PRINT);
   CHECK_STR(site->text, "%u %v3f");
   CHECK_EQ(gpu_av_site_arg_words(site), 4);
   CHECK_EQ(gpu_av_site_table_checks(options.table), 0);
   CHECK_EQ(count_intrinsics(nir_intrinsic_printf), 0);
}

TEST(without_checks_there_are_no_sites)
{
   begin(MESA_SHADER_COMPUTE);
   user.checks = 0;
   store(buffer_word(input(0)), load(element(local_array(4), input(1))));
   query_ray(input(0), input(1), input(2), input(3));
   mark();
   CHECK_EQ(rows(), 0);
}

static bool
unrolls(unsigned operations, bool marked)
{
   begin(MESA_SHADER_COMPUTE);
   nir_def *i = count_up_to(imm(16));
   nir_def *value = load(buffer_word(i));
   for (unsigned n = 0; n < operations; n++)
      value = nir_fsin(b, value);
   store(buffer_word(i), value);
   nir_pop_loop(b, NULL);

   if (marked)
      mark();
   optimize();
   return count_intrinsics(nir_intrinsic_store_deref) > 1;
}

TEST(markers_do_not_change_which_loops_are_unrolled)
{
   unsigned operations = 1;
   for (; unrolls(operations, false); operations++)
      CHECK(unrolls(operations, true));

   CHECK(operations > 1);
   CHECK(!unrolls(operations, true));
}

TEST(reports_do_not_count_as_a_fragment_shaders_writes)
{
   for (unsigned stores = 0; stores < 2; stores++) {
      begin(MESA_SHADER_FRAGMENT);
      load(buffer_word(input(0)));
      if (stores)
         store(buffer_word(imm(0)), imm(1));

      compile();
      nir_shader_gather_info(b->shader, b->impl);
      CHECK(stats.report_loops > 0);
      CHECK_EQ(b->shader->info.writes_memory, stores);
   }
}
