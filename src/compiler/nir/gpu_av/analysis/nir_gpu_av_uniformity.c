/* SPDX-License-Identifier: MIT */

/* Finds the values that may differ within a workgroup.
 *
 * nir_divergence_analysis() cannot serve while marking: it needs variables and
 * system values to be lowered, and lowering them erases bad accesses.  Here a
 * local variable varies everywhere if any store to it does.
 */

#include "util/set.h"
#include "nir_gpu_av_analysis.h"

#define LOCAL_MODES (nir_var_function_temp | nir_var_shader_temp)

/* Without a data race, all invocations read the same from one place in these. */
#define COMMON_MODES                                                                               \
   (nir_var_mem_ubo | nir_var_mem_ssbo | nir_var_mem_global | nir_var_mem_push_const |             \
    nir_var_mem_constant | nir_var_mem_shared | nir_var_mem_task_payload)

static bool
varies(const struct set *varying, const void *item)
{
   return _mesa_set_search(varying, item) != NULL;
}

static bool
source_is_uniform(nir_src *src, void *varying)
{
   return !varies(varying, src->ssa);
}

static bool
loads_uniform(const struct set *varying, nir_intrinsic_instr *load)
{
   nir_deref_instr *deref = nir_src_as_deref(load->src[0]);
   const nir_variable *var = nir_deref_instr_get_variable(deref);

   if (nir_deref_mode_must_be(deref, COMMON_MODES))
      return !(nir_intrinsic_access(load) & (ACCESS_ATOMIC | ACCESS_VOLATILE));
   if (nir_deref_mode_must_be(deref, LOCAL_MODES))
      return var && !varies(varying, var);

   return var && var->data.mode == nir_var_system_value &&
          (var->data.location == SYSTEM_VALUE_WORKGROUP_ID ||
           var->data.location == SYSTEM_VALUE_NUM_WORKGROUPS ||
           var->data.location == SYSTEM_VALUE_DRAW_ID ||
           var->data.location == SYSTEM_VALUE_VIEW_INDEX);
}

/* Whether uniform sources give a uniform result. */
static bool
keeps_uniform(const struct set *varying, nir_instr *instr)
{
   if (instr->type != nir_instr_type_intrinsic)
      return instr->type != nir_instr_type_phi && instr->type != nir_instr_type_undef;

   switch (nir_instr_as_intrinsic(instr)->intrinsic) {
   case nir_intrinsic_load_deref:
      return loads_uniform(varying, nir_instr_as_intrinsic(instr));
   case nir_intrinsic_store_deref:
   case nir_intrinsic_vulkan_resource_index:
   case nir_intrinsic_vulkan_resource_reindex:
   case nir_intrinsic_load_vulkan_descriptor:
   case nir_intrinsic_gpu_av_guard:
      return true;
   default:
      return false;
   }
}

/* The value that the instruction defines or the variable that it writes, or NULL. */
static const void *
result(nir_instr *instr)
{
   nir_intrinsic_instr *intr =
      instr->type == nir_instr_type_intrinsic ? nir_instr_as_intrinsic(instr) : NULL;
   if (intr && (intr->intrinsic == nir_intrinsic_store_deref ||
                intr->intrinsic == nir_intrinsic_copy_deref ||
                intr->intrinsic == nir_intrinsic_memcpy_deref))
      return nir_intrinsic_get_var(intr, 0);
   return nir_instr_def(instr);
}

static bool
may_diverge(const struct set *varying, nir_block *block)
{
   for (nir_cf_node *node = block->cf_node.parent; node; node = node->parent) {
      if (node->type == nir_cf_node_if ? varies(varying, nir_cf_node_as_if(node)->condition.ssa)
                                       : varies(varying, node))
         return true;
   }
   return false;
}

static void
visit_block(struct set *varying, nir_block *block)
{
   const bool diverges = may_diverge(varying, block);

   nir_foreach_instr(instr, block) {
      if (instr->type == nir_instr_type_load_const || !result(instr))
         continue;
      if (diverges || !keeps_uniform(varying, instr) ||
          !nir_foreach_src(instr, source_is_uniform, varying))
         _mesa_set_add(varying, result(instr));
   }

   /* A jump that only some take makes the whole of its loop diverge. */
   if (diverges && nir_block_ends_in_jump(block)) {
      nir_cf_node *node = &block->cf_node;
      while (node->type != nir_cf_node_loop && node->parent)
         node = node->parent;
      _mesa_set_add(varying, node);
   }
}

struct set *
nir_gpu_av_find_varying(void *mem_ctx, nir_function_impl *impl)
{
   struct set *varying = _mesa_pointer_set_create(mem_ctx);
   uint32_t known;

   do {
      known = varying->entries;
      nir_foreach_block(block, impl)
         visit_block(varying, block);
   } while (varying->entries != known);

   return varying;
}
