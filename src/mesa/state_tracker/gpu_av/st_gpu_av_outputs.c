/* SPDX-License-Identifier: MIT */

/* Keeps the stores of outputs at the shader's end.  Drivers expect them in the last block, where
 * the linker has put them.  A variant may also discard just before them, which must not skip our
 * code.
 */

#include "compiler/nir/nir_builder.h"
#include "st_gpu_av_private.h"

static void
collect_last_stores(nir_shader *nir, struct util_dynarray *stores)
{
   nir_foreach_instr_reverse(instr, nir_impl_last_block(nir_shader_get_entrypoint(nir))) {
      if (instr->type != nir_instr_type_intrinsic)
         continue;

      const nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
      if (intr->intrinsic == nir_intrinsic_store_output)
         util_dynarray_append(stores, instr);
      else if (intr->intrinsic == nir_intrinsic_load_output ||
               intr->intrinsic == nir_intrinsic_barrier ||
               intr->intrinsic == nir_intrinsic_emit_vertex ||
               intr->intrinsic == nir_intrinsic_emit_vertex_with_counter)
         break;
   }
}

/* With MESA_GPU_AV_FRAMES the shader gets two bodies, and either may compute what is stored.
 * This takes the store out, and appends a variable for each source, or NULL for a constant.
 * It is not local, since each body has its own locals.
 */
static void
set_store_aside(nir_instr *store, struct util_dynarray *variables)
{
   nir_builder b = nir_builder_at(nir_before_instr(store));
   const nir_intrinsic_instr *intr = nir_instr_as_intrinsic(store);

   for (unsigned i = 0; i < nir_intrinsic_infos[intr->intrinsic].num_srcs; i++) {
      nir_def *value = intr->src[i].ssa;
      nir_variable *var = NULL;
      if (!nir_def_is_const(value)) {
         const glsl_type *type =
            glsl_vector_type(glsl_uintN_t_type(value->bit_size)->base_type, value->num_components);
         var = nir_variable_create(b.shader, nir_var_shader_temp, type, "gpu_av_output");
         nir_store_var(&b, var, value, nir_component_mask(value->num_components));
      }
      util_dynarray_append(variables, var);
   }
   nir_instr_remove(store);
}

/* Stores come back in the opposite order. */
static void
bring_store_back(nir_function_impl *impl, nir_instr *store, struct util_dynarray *variables)
{
   nir_builder b = nir_builder_at(nir_after_impl(impl));
   nir_intrinsic_instr *intr = nir_instr_as_intrinsic(store);

   for (unsigned i = nir_intrinsic_infos[intr->intrinsic].num_srcs; i--;) {
      nir_variable *var = util_dynarray_pop(variables, nir_variable *);
      const nir_def *old = intr->src[i].ssa;
      intr->src[i] = nir_src_for_ssa(var ? nir_load_var(&b, var)
                                         : nir_build_imm(&b, old->num_components, old->bit_size,
                                                         nir_src_as_const_value(intr->src[i])));
   }
   nir_builder_instr_insert(&b, store);
}

void
st_gpu_av_expand(nir_shader *nir, struct gl_gpu_av_program *av)
{
   struct util_dynarray stores = UTIL_DYNARRAY_INIT, variables = UTIL_DYNARRAY_INIT;
   collect_last_stores(nir, &stores);

   const bool has_two_bodies = av->options.user->frame_count;
   util_dynarray_foreach(&stores, nir_instr *, store) {
      if (has_two_bodies)
         set_store_aside(*store, &variables);
   }

   nir_gpu_av_expand(nir, &av->options, &av->stats);

   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   util_dynarray_foreach_reverse(&stores, nir_instr *, store) {
      if (has_two_bodies)
         bring_store_back(impl, *store, &variables);
      else
         nir_instr_move(nir_after_impl(impl), *store);
   }
   if (has_two_bodies)
      nir_lower_global_vars_to_local(nir);
   util_dynarray_fini(&variables);
   util_dynarray_fini(&stores);
   nir_validate_shader(nir, "after nir_gpu_av_expand");
}
