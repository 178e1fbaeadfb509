/* SPDX-License-Identifier: MIT */

/* nonuniform.  For each descriptor that is used without the decoration:
 *
 *    bad = element != the element of the subgroup's first active invocation;
 *
 * A driver that takes one descriptor for a whole subgroup takes that one.
 * Nothing is blocked.
 */

#include "nir_gpu_av_private.h"

static void
mark_element(struct nir_gpu_av_pass *pass, nir_instr *instr, enum gpu_av_access access,
             const struct nir_gpu_av_binding *binding, const char *name)
{
   if (nir_def_is_const(binding->element))
      return;

   const struct gpu_av_site site = {
      .facts = { .kind = GPU_AV_SITE_ELEMENT,
                 .access = access,
                 .rule = GPU_AV_RULE_NONUNIFORM,
                 .set = binding->set,
                 .binding = binding->binding },
      .text = name,
   };
   nir_gpu_av_add_marker(pass, instr, site, binding->element, NULL);
}

static void
mark_image(struct nir_gpu_av_pass *pass, nir_instr *instr, enum gpu_av_access access,
           nir_src *source)
{
   struct nir_gpu_av_binding binding;
   if (nir_gpu_av_chase_image(&pass->b, source, &binding))
      mark_element(pass, instr, access, &binding,
                   nir_gpu_av_deref_name(pass->mem_ctx, nir_src_as_deref(*source), NULL));
}

static void
mark_texture(struct nir_gpu_av_pass *pass, nir_tex_instr *tex)
{
   const int texture = nir_tex_instr_src_index(tex, nir_tex_src_texture_deref);
   const int sampler = nir_tex_instr_src_index(tex, nir_tex_src_sampler_deref);
   const enum gpu_av_access access = nir_tex_instr_is_query(tex) ? GPU_AV_ACCESS_NONE
                                     : sampler >= 0              ? GPU_AV_ACCESS_SAMPLE
                                                                 : GPU_AV_ACCESS_LOAD;
   if (texture < 0)
      return;

   nir_src *image = &tex->src[texture].src;
   if (!tex->texture_non_uniform)
      mark_image(pass, &tex->instr, access, image);

   if (sampler >= 0 && !tex->sampler_non_uniform &&
       nir_deref_instr_get_variable(nir_src_as_deref(tex->src[sampler].src)) !=
          nir_deref_instr_get_variable(nir_src_as_deref(*image)))
      mark_image(pass, &tex->instr, access, &tex->src[sampler].src);
}

/* A buffer comes from a descriptor, or in OpenGL from a variable that is an array of blocks. */
static void
mark_buffer(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *intr, nir_deref_instr *deref)
{
   nir_deref_instr *block = NULL;
   for (nir_deref_instr *parent; (parent = nir_deref_instr_parent(deref)); deref = parent) {
      if (glsl_type_is_interface(deref->type))
         block = deref;
   }

   struct nir_gpu_av_binding binding;
   if (deref->deref_type == nir_deref_type_var) {
      nir_src source = nir_src_for_ssa(block ? &block->def : &deref->def);
      mark_image(pass, &intr->instr, nir_gpu_av_deref_access(intr), &source);
   } else if (nir_gpu_av_chase_descriptor(&pass->b, deref->parent.ssa, &binding)) {
      mark_element(pass, &intr->instr, nir_gpu_av_deref_access(intr), &binding,
                   nir_gpu_av_binding_name(pass->b.shader, &binding));
   }
}

static void
mark(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   if (!nir_gpu_av_checks(pass, GPU_AV_NONUNIFORM))
      return;

   if (instr->type == nir_instr_type_tex)
      mark_texture(pass, nir_instr_as_tex(instr));
   if (instr->type != nir_instr_type_intrinsic)
      return;

   nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
   nir_deref_instr *deref =
      nir_intrinsic_infos[intr->intrinsic].num_srcs ? nir_src_as_deref(intr->src[0]) : NULL;
   if (!deref || !nir_intrinsic_has_access(intr) ||
       (nir_intrinsic_access(intr) & ACCESS_NON_UNIFORM))
      return;

   if (glsl_type_is_image(deref->type))
      mark_image(pass, instr, nir_gpu_av_image_access(intr), &intr->src[0]);
   else if (nir_deref_mode_must_be(deref, nir_var_mem_ubo | nir_var_mem_ssbo))
      mark_buffer(pass, intr, deref);
}

void
nir_gpu_av_test_element(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *marker,
                        const struct gpu_av_site_facts *site, struct nir_gpu_av_fault *fault)
{
   nir_builder *b = &pass->b;
   if (nir_src_is_const(marker->src[0]))
      return;

   nir_def *element = marker->src[0].ssa;
   nir_def *read = nir_read_first_invocation(b, element);
   nir_def *first = nir_mov(b, read);

   /* A helper's index may be anything, and must not be what the others are compared with. */
   if (b->shader->info.stage == MESA_SHADER_FRAGMENT) {
      b->cursor = nir_before_instr(nir_def_instr(read));
      nir_gpu_av_skip_if(b, nir_def_instr(read), nir_inot(b, nir_gpu_av_is_real(b)));
      b->cursor = nir_before_instr(&marker->instr);
   }

   *fault =
      (struct nir_gpu_av_fault){ .bad = nir_ine(b, element, first), .values = { first, element } };
}

const struct nir_gpu_av_family nir_gpu_av_nonuniform = { .mark = mark };
