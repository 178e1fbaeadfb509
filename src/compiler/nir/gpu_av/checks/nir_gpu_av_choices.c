/* SPDX-License-Identifier: MIT */

/* A variable pointer is chosen at run time, and the choice may be OpConstantNull.
 *
 *    value = *p;
 *
 * becomes
 *
 *    value = p == null ? 0 : *(p == null ? something harmless : p);
 *
 * The pointer itself stays, since the shader may compare it.  A storage buffer's is tested
 * along with its range, in nir_gpu_av_buffers.c.
 */

#include "nir_gpu_av_checks.h"

nir_def *
nir_gpu_av_is_null_pointer(nir_builder *b, nir_def *root)
{
   /* As nir_address_format_null_value() has it.  Stepping a buffer's changes only its last word. */
   return nir_ieq_imm(b, nir_channel(b, root, 0), UINT32_MAX);
}

static nir_intrinsic_instr *
find_storage_descriptor(nir_function_impl *impl)
{
   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block) {
         nir_intrinsic_instr *load =
            nir_gpu_av_as_intrinsic(instr, nir_intrinsic_load_vulkan_descriptor);
         if (load && nir_intrinsic_desc_type(load) == nir_descriptor_type_storage_buffer &&
             nir_gpu_av_resource_index(&load->def))
            return load;
      }
   }
   return NULL;
}

/* NULL if the shader uses no storage buffer, so that its pointers are always null. */
static nir_def *
build_stand_in(struct nir_gpu_av_pass *pass)
{
   nir_builder *b = &pass->entry;
   nir_intrinsic_instr *load = find_storage_descriptor(b->impl);
   struct nir_gpu_av_binding binding;
   if (!load || !nir_gpu_av_chase_descriptor(b, &load->def, &binding))
      return NULL;

   nir_def *element = nir_imm_int(b, 0);
   if (pass->options->driver->has_null_element)
      element = nir_gpu_av_null_if(b, element, nir_imm_true(b));
   return nir_gpu_av_other_descriptor(b, &load->def, &binding, element);
}

nir_def *
nir_gpu_av_replace_null_pointer(struct nir_gpu_av_pass *pass, nir_def *root, nir_def *null)
{
   if (!pass->stand_in)
      pass->stand_in = build_stand_in(pass);
   return pass->stand_in ? nir_bcsel(&pass->b, null, pass->stand_in, root) : NULL;
}

/* The cast that a pointer to workgroup memory starts with, if it is no variable's. */
static nir_deref_instr *
shared_root(const struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   nir_intrinsic_instr *intr = nir_gpu_av_as_access(instr, nir_var_mem_shared);
   if (!intr || !nir_gpu_av_checks(pass, GPU_AV_ARRAY_BOUNDS))
      return NULL;

   nir_deref_instr *deref = nir_src_as_deref(intr->src[0]);
   while (nir_deref_instr_parent(deref))
      deref = nir_deref_instr_parent(deref);
   return deref->deref_type == nir_deref_type_cast ? deref : NULL;
}

static void
mark(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   nir_builder *b = &pass->b;
   nir_deref_instr *root = shared_root(pass, instr);
   if (!root)
      return;

   /* As an index into one element. */
   const struct gpu_av_site site = {
      .facts = { .kind = GPU_AV_SITE_ARRAY,
                 .access = nir_gpu_av_deref_access(nir_instr_as_intrinsic(instr)),
                 .rule = GPU_AV_RULE_NULL_SHARED_POINTER },
   };
   nir_def *null = nir_gpu_av_is_null_pointer(b, root->parent.ssa);
   nir_gpu_av_add_marker(pass, instr, site, nir_b2i32(b, null), nir_imm_int(b, 1));
}

static nir_deref_instr *
start_at(nir_builder *b, nir_deref_instr *deref, nir_def *address)
{
   nir_deref_instr *parent = nir_deref_instr_parent(deref);
   nir_def *source = parent ? &start_at(b, parent, address)->def : address;

   nir_deref_instr *copy = nir_instr_as_deref(nir_instr_clone(b->shader, &deref->instr));
   copy->parent = nir_src_for_ssa(source);
   nir_builder_instr_insert(b, &copy->instr);
   return copy;
}

static void
block(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   nir_builder *b = &pass->b;
   nir_deref_instr *root = shared_root(pass, instr);
   if (!root)
      return;

   nir_src *pointer = &nir_instr_as_intrinsic(instr)->src[0];
   nir_def *null = nir_gpu_av_is_null_pointer(b, root->parent.ssa);
   nir_def *start = nir_gpu_av_zero_if(b, null, root->parent.ssa);
   nir_src_rewrite(pointer, &start_at(b, nir_src_as_deref(*pointer), start)->def);
   nir_gpu_av_skip_if(b, instr, null);
}

const struct nir_gpu_av_family nir_gpu_av_choices = { .mark = mark,

                                                      .block = block };
