/* SPDX-License-Identifier: MIT */

/* Finds the loads that may give an unset value, so that most variables need no shadow.
 *
 * In a copy of the shader, variables become values and the unset ones undefined.  A variable
 * that stays, because of an index that is not constant, may always be unset.
 */

#include "nir_gpu_av_unset.h"

struct probe {
   nir_instr *load;
   /* In the copy, a move of what the load gives. */
   nir_def *value;
};

/* masks has the components of each value that may be unset. */
static nir_component_mask_t
copied_components(const nir_alu_instr *alu, const nir_component_mask_t *masks)
{
   nir_component_mask_t mask = 0;

   for (unsigned i = 0; i < nir_op_infos[alu->op].num_inputs; i++) {
      const nir_alu_src *src = &alu->src[i];
      if (nir_op_is_vec(alu->op)) {
         mask |= (masks[src->src.ssa->index] >> src->swizzle[0] & 1) << i;
      } else if (nir_gpu_av_copies(alu, i)) {
         for (unsigned j = 0; j < alu->def.num_components; j++)
            mask |= (masks[src->src.ssa->index] >> src->swizzle[j] & 1) << j;
      }
   }
   return mask;
}

static nir_component_mask_t
unset_components(const struct nir_gpu_av_pass *pass, nir_instr *instr,
                 const nir_component_mask_t *masks)
{
   nir_intrinsic_instr *load = nir_gpu_av_as_intrinsic(instr, nir_intrinsic_load_deref);
   nir_intrinsic_instr *guard = nir_gpu_av_as_intrinsic(instr, nir_intrinsic_gpu_av_guard);
   nir_component_mask_t mask = 0;

   if (instr->type == nir_instr_type_undef ||
       (load &&
        (nir_gpu_av_as_access(instr, NIR_GPU_AV_LOCAL_MODES) || nir_gpu_av_input_rule(pass, load))))
      return nir_component_mask(nir_instr_def(instr)->num_components);
   if (guard)
      return masks[guard->src[0].ssa->index];
   if (instr->type == nir_instr_type_alu)
      return copied_components(nir_instr_as_alu(instr), masks);

   if (instr->type == nir_instr_type_phi) {
      nir_foreach_phi_src(src, nir_instr_as_phi(instr))
         mask |= masks[src->src.ssa->index];
   }
   return mask;
}

static nir_component_mask_t *
propagate(const struct nir_gpu_av_pass *pass, nir_function_impl *impl)
{
   nir_component_mask_t *masks = rzalloc_array(impl, nir_component_mask_t, impl->ssa_alloc);

   for (bool progress = true; progress;) {
      progress = false;
      nir_foreach_block(block, impl) {
         nir_foreach_instr(instr, block) {
            const nir_component_mask_t mask = unset_components(pass, instr, masks);
            if (mask && mask != masks[nir_instr_def(instr)->index]) {
               masks[nir_instr_def(instr)->index] = mask;
               progress = true;
            }
         }
      }
   }
   return masks;
}

struct set *
nir_gpu_av_find_unset_loads(struct nir_gpu_av_pass *pass)
{
   nir_shader *shader = nir_shader_clone(NULL, pass->b.shader);
   nir_function_impl *copy = nir_shader_get_entrypoint(shader);
   struct util_dynarray originals = nir_gpu_av_new_array(pass), twins = nir_gpu_av_new_array(pass);
   struct util_dynarray probes = nir_gpu_av_new_array(pass);

   nir_gpu_av_collect_instrs(pass->b.impl, &originals);
   nir_gpu_av_collect_instrs(copy, &twins);
   for (size_t i = 0; i < util_dynarray_num_elements(&twins, nir_instr *); i++) {
      nir_instr *twin = *util_dynarray_element(&twins, nir_instr *, i);
      if (nir_gpu_av_as_intrinsic(twin, nir_intrinsic_load_deref) &&
          nir_gpu_av_as_access(twin, NIR_GPU_AV_LOCAL_MODES)) {
         nir_builder b = nir_builder_at(nir_after_instr(twin));
         const struct probe probe = { *util_dynarray_element(&originals, nir_instr *, i),
                                      nir_build_alu1(&b, nir_op_mov, nir_instr_def(twin)) };
         util_dynarray_append(&probes, probe);
      }
   }

   nir_lower_global_vars_to_local(shader);
   nir_lower_vars_to_ssa(shader);

   const nir_component_mask_t *masks = propagate(pass, copy);
   struct set *loads = _mesa_pointer_set_create(pass->mem_ctx);
   util_dynarray_foreach(&probes, struct probe, probe) {
      if (masks[probe->value->index])
         _mesa_set_add(loads, probe->load);
   }

   ralloc_free(shader);
   return loads;
}
