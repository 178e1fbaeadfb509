/* SPDX-License-Identifier: MIT */

/* Keeps the stores of outputs at the shader's end.  Drivers expect them in the last block, where
 * the linker has put them.  A variant may also discard just before them, which must not skip our
 * code.
 */

#include "compiler/nir/nir_builder.h"
#include "st_gpu_av_private.h"

struct last_store {
   nir_intrinsic_instr *intr;

   /** While it is set aside: where its value and its offset are.  NULL for a constant. */
   nir_variable *sources[2];
};

static void
collect_last_stores(nir_shader *nir, struct util_dynarray *stores)
{
   nir_foreach_instr_reverse(instr, nir_impl_last_block(nir_shader_get_entrypoint(nir))) {
      if (instr->type != nir_instr_type_intrinsic)
         continue;

      nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
      const struct last_store store = { .intr = intr };
      if (intr->intrinsic == nir_intrinsic_store_output)
         util_dynarray_append(stores, store);
      else if (intr->intrinsic == nir_intrinsic_load_output ||
               intr->intrinsic == nir_intrinsic_barrier ||
               intr->intrinsic == nir_intrinsic_emit_vertex ||
               intr->intrinsic == nir_intrinsic_emit_vertex_with_counter)
         break;
   }
}

/* With MESA_GPU_AV_FRAMES the shader gets two bodies, and either may compute what is stored.
 * This takes the store out, and keeps its sources in variables.  They are not local, since each
 * body has its own locals.
 */
static void
set_store_aside(struct last_store *store)
{
   nir_builder b = nir_builder_at(nir_before_instr(&store->intr->instr));

   for (unsigned i = 0; i < ARRAY_SIZE(store->sources); i++) {
      nir_def *value = store->intr->src[i].ssa;
      if (nir_def_is_const(value))
         continue;

      const glsl_type *type =
         glsl_vector_type(glsl_uintN_t_type(value->bit_size)->base_type, value->num_components);
      store->sources[i] = nir_variable_create(b.shader, nir_var_shader_temp, type, "gpu_av_output");
      nir_store_var(&b, store->sources[i], value, nir_component_mask(value->num_components));
   }
   nir_instr_remove(&store->intr->instr);
}

static void
bring_store_back(nir_function_impl *impl, const struct last_store *store)
{
   nir_builder b = nir_builder_at(nir_after_impl(impl));

   for (unsigned i = 0; i < ARRAY_SIZE(store->sources); i++) {
      nir_src *src = &store->intr->src[i];
      if (store->sources[i]) {
         *src = nir_src_for_ssa(nir_load_var(&b, store->sources[i]));
      } else {
         *src = nir_src_for_ssa(nir_build_imm(&b, src->ssa->num_components, src->ssa->bit_size,
                                              nir_src_as_const_value(*src)));
      }
   }
   nir_builder_instr_insert(&b, &store->intr->instr);
}

void
st_gpu_av_expand(nir_shader *nir, struct gl_gpu_av_program *av)
{
   struct util_dynarray stores = UTIL_DYNARRAY_INIT;
   collect_last_stores(nir, &stores);

   const bool has_two_bodies = av->options.user->frame_count;
   util_dynarray_foreach(&stores, struct last_store, store) {
      if (has_two_bodies)
         set_store_aside(store);
   }

   nir_gpu_av_expand(nir, &av->options, &av->stats);

   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   util_dynarray_foreach_reverse(&stores, struct last_store, store) {
      if (has_two_bodies)
         bring_store_back(impl, store);
      else
         nir_instr_move(nir_after_impl(impl), &store->intr->instr);
   }
   if (has_two_bodies)
      nir_lower_global_vars_to_local(nir);
   util_dynarray_fini(&stores);
   nir_validate_shader(nir, "after nir_gpu_av_expand");
}
