/* SPDX-License-Identifier: MIT */

/* An access after a loop may share its descriptor with one in the loop.  Unrolling then leaves
 * a phi of descriptors, in which the access would lose its binding and its index.  So
 *
 *    phi(descriptor(binding, i), descriptor(binding, j))
 *
 * becomes
 *
 *    descriptor(binding, phi(i, j))
 */

#include "util/set.h"
#include "nir_gpu_av_checks.h"

static nir_phi_instr *
as_phi(nir_def *def)
{
   return nir_def_is_phi(def) ? nir_def_as_phi(def) : NULL;
}

/* A driver may have split a descriptor's phi.  Its first component stands for all. */
static nir_def *
origin_of(nir_def *descriptor)
{
   return nir_scalar_resolved(descriptor, 0).def;
}

/* Whether all that reaches def through phis is of one binding.  *sample is one such descriptor. */
static bool
has_one_binding(nir_def *def, struct set *seen, nir_def **sample)
{
   bool found;
   _mesa_set_search_or_add(seen, def, &found);
   if (found)
      return true;

   if (as_phi(def)) {
      nir_foreach_phi_src(source, as_phi(def)) {
         if (!has_one_binding(origin_of(source->src.ssa), seen, sample))
            return false;
      }
      return true;
   }

   const nir_intrinsic_instr *own = nir_gpu_av_resource_index(def);
   const nir_intrinsic_instr *other = *sample ? nir_gpu_av_resource_index(*sample) : own;
   *sample = def;
   return own && nir_intrinsic_desc_set(own) == nir_intrinsic_desc_set(other) &&
          nir_intrinsic_binding(own) == nir_intrinsic_binding(other);
}

/* elements has the phi of elements for each phi of descriptors that has one. */
static nir_def *
element_of(nir_builder *b, nir_def *def, struct hash_table *elements)
{
   nir_phi_instr *phi = as_phi(def);
   if (!phi)
      return nir_gpu_av_resource_index(def)->src[0].ssa;

   const struct hash_entry *entry = _mesa_hash_table_search(elements, phi);
   if (entry)
      return entry->data;

   nir_phi_instr *element = nir_phi_instr_create(b->shader);
   nir_def_init(&element->instr, &element->def, 1, 32);
   _mesa_hash_table_insert(elements, phi, &element->def);
   nir_foreach_phi_src(source, phi)
      nir_phi_instr_add_src(element, source->pred,
                            element_of(b, origin_of(source->src.ssa), elements));
   nir_instr_insert_before(&phi->instr, &element->instr);
   return &element->def;
}

static void
expand(struct nir_gpu_av_pass *pass, const struct util_dynarray *instrs)
{
   nir_builder *b = &pass->b;
   struct hash_table *elements = _mesa_pointer_hash_table_create(pass->mem_ctx);

   util_dynarray_foreach(instrs, nir_instr *, instr) {
      nir_deref_instr *cast =
         (*instr)->type == nir_instr_type_deref ? nir_instr_as_deref(*instr) : NULL;
      if (!cast || cast->deref_type != nir_deref_type_cast ||
          !nir_deref_mode_is_one_of(cast, nir_var_mem_ubo | nir_var_mem_ssbo))
         continue;

      nir_def *choice = origin_of(cast->parent.ssa), *sample = NULL;
      if (!as_phi(choice) ||
          !has_one_binding(choice, _mesa_pointer_set_create(pass->mem_ctx), &sample) || !sample)
         continue;

      b->cursor = nir_before_instr(*instr);
      struct nir_gpu_av_binding binding;
      if (nir_gpu_av_chase_descriptor(b, sample, &binding))
         nir_src_rewrite(&cast->parent, nir_gpu_av_other_descriptor(
                                           b, sample, &binding, element_of(b, choice, elements)));
   }
}

const struct nir_gpu_av_family nir_gpu_av_phis = { .expand = expand };
