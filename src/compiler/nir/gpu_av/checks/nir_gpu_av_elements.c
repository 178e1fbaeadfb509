/* SPDX-License-Identifier: MIT */

/* The checks on which descriptor an access uses.  Nothing is blocked.
 *
 *    nonuniform:        bad = element != the element of the subgroup's first active invocation;
 *                             or the one that another invocation of the draw has left;
 *    null-descriptor:   bad = the element is a null descriptor;
 *
 * A driver that takes one descriptor for a whole subgroup takes that of the first invocation.
 */

#include "compiler/nir/gpu_av/emit/nir_gpu_av_tags.h"
#include "nir_gpu_av_checks.h"

/* A site in gpu_av_order::draw_indices is a stage, and this many bits that count its markers. */
#define DRAW_SITE_BITS (GPU_AV_TAG_SITE_BITS - 3)

struct image_operand {
   nir_instr *instr;
   enum gpu_av_access access;
   bool is_non_uniform;
};

static void
mark_element(struct nir_gpu_av_pass *pass, struct image_operand use,
             const struct nir_gpu_av_binding *binding, const char *name)
{
   struct gpu_av_site site = {
      .facts = { .kind = GPU_AV_SITE_ELEMENT,
                 .access = use.access,
                 .set = binding->set,
                 .binding = binding->binding },
      .text = name,
   };

   if (nir_gpu_av_checks(pass, GPU_AV_NONUNIFORM) && !use.is_non_uniform &&
       !nir_def_is_const(binding->element)) {
      site.facts.rule = GPU_AV_RULE_NONUNIFORM;
      nir_gpu_av_add_marker(pass, use.instr, site, binding->element, NULL);

      /* In the other stages an invocation group is no larger than a workgroup. */
      site.facts.rule = GPU_AV_RULE_NONUNIFORM_IN_DRAW;
      if (pass->b.shader->info.stage <= MESA_SHADER_FRAGMENT && !nir_gpu_av_is_opengl(pass))
         nir_gpu_av_add_marker(pass, use.instr, site, binding->element, NULL);
   }

   /* A query is how a shader asks whether a descriptor is null. */
   if (nir_gpu_av_checks(pass, GPU_AV_NULL_DESCRIPTOR) && use.access &&
       !nir_gpu_av_is_opengl(pass) && !pass->options->opaque_descriptors) {
      site.facts.rule = GPU_AV_RULE_NULL_DESCRIPTOR;
      nir_gpu_av_add_marker(pass, use.instr, site, binding->element, NULL);
   }
}

static void
mark_image(struct nir_gpu_av_pass *pass, struct image_operand use, nir_src *source)
{
   struct nir_gpu_av_binding binding;
   if (nir_gpu_av_chase_image(&pass->b, source, &binding))
      mark_element(pass, use, &binding,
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
   mark_image(pass, (struct image_operand){ &tex->instr, access, tex->texture_non_uniform }, image);

   if (sampler >= 0 && !tex->sampler_non_uniform &&
       nir_deref_instr_get_variable(nir_src_as_deref(tex->src[sampler].src)) !=
          nir_deref_instr_get_variable(nir_src_as_deref(*image)))
      mark_image(pass, (struct image_operand){ &tex->instr, access, false },
                 &tex->src[sampler].src);
}

/* A buffer comes from a descriptor, or in OpenGL from a variable that is an array of blocks. */
static void
mark_buffer(struct nir_gpu_av_pass *pass, struct image_operand use, nir_deref_instr *deref)
{
   nir_deref_instr *block = NULL;
   for (nir_deref_instr *parent; (parent = nir_deref_instr_parent(deref)); deref = parent) {
      if (glsl_type_is_interface(deref->type))
         block = deref;
   }

   struct nir_gpu_av_binding binding;
   if (deref->deref_type == nir_deref_type_var) {
      nir_src source = nir_src_for_ssa(block ? &block->def : &deref->def);
      mark_image(pass, use, &source);
   } else if (nir_gpu_av_chase_descriptor(&pass->b, deref->parent.ssa, &binding)) {
      mark_element(pass, use, &binding, nir_gpu_av_binding_name(pass->b.shader, &binding));
   }
}

static void
mark(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   if (!nir_gpu_av_checks(pass, GPU_AV_NONUNIFORM) &&
       !nir_gpu_av_checks(pass, GPU_AV_NULL_DESCRIPTOR))
      return;

   if (instr->type == nir_instr_type_tex)
      mark_texture(pass, nir_instr_as_tex(instr));
   if (instr->type != nir_instr_type_intrinsic)
      return;

   nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
   nir_deref_instr *deref =
      nir_intrinsic_infos[intr->intrinsic].num_srcs ? nir_src_as_deref(intr->src[0]) : NULL;
   if (!deref || !nir_intrinsic_has_access(intr))
      return;

   const bool is_non_uniform = nir_intrinsic_access(intr) & ACCESS_NON_UNIFORM;
   if (glsl_type_is_image(deref->type))
      mark_image(pass,
                 (struct image_operand){ instr, nir_gpu_av_image_access(intr), is_non_uniform },
                 &intr->src[0]);
   else if (nir_deref_mode_must_be(deref, nir_var_mem_ubo | nir_var_mem_ssbo))
      mark_buffer(pass,
                  (struct image_operand){ instr, nir_gpu_av_deref_access(intr), is_non_uniform },
                  deref);
}

static void
test_null(struct nir_gpu_av_pass *pass, nir_def *element, const struct gpu_av_site_facts *site,
          struct nir_gpu_av_fault *fault)
{
   const struct nir_gpu_av_binding binding = { site->set, site->binding, element };
   nir_def *missing = nir_gpu_av_look_up(pass, &binding, 0).missing;

   *fault = (struct nir_gpu_av_fault){ .bad = nir_ine_imm(&pass->b, missing, 0),
                                       .values = { NULL, element } };
}

/* Each turn of a loop may have an index of its own, so only an access outside loops is tested. */
static void
test_draw(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *marker, struct nir_gpu_av_fault *fault)
{
   if (nir_gpu_av_enclosing_loop(&marker->instr.block->cf_node) ||
       pass->draw_sites == BITFIELD_BIT(DRAW_SITE_BITS))
      return;

   nir_builder *b = &pass->entry;
   const struct nir_gpu_av_command_order order = nir_gpu_av_load_order(b, pass->record);
   const uint32_t site = b->shader->info.stage << DRAW_SITE_BITS | pass->draw_sites++;
   nir_def *key = nir_ior_imm(b, nir_ishl_imm(b, order.serial, GPU_AV_TAG_SITE_BITS), site);
   nir_def *slot = nir_gpu_av_element(
      b, nir_gpu_av_load_field(b, order.order, struct gpu_av_order, draw_indices),
      nir_umod_imm(b, nir_iadd_imm(b, nir_imul_imm(b, order.serial, 37), site),
                   GPU_AV_DRAW_INDICES),
      sizeof(uint64_t));
   nir_def *applies = nir_iand(
      b, nir_i2b(b, order.serial),
      nir_i2b(b, nir_gpu_av_load_field(b, order.order, struct gpu_av_order, is_single_draw)));

   b = &pass->b;
   nir_def *element = marker->src[0].ssa;
   nir_def *ours = nir_pack_64_2x32_split(b, element, key);
   nir_def *is_new = nir_ine(b, nir_gpu_av_load_shared_word(b, slot, 64), ours);

   nir_push_if(b, nir_iand(b, nir_iand(b, applies, is_new), nir_gpu_av_is_real(b)));
   nir_def *old = nir_global_atomic(b, 64, slot, ours, .atomic_op = nir_atomic_op_xchg);
   nir_pop_if(b, NULL);
   old = nir_if_phi(b, old, ours);

   fault->values[0] = nir_unpack_64_2x32_split_x(b, old);
   fault->values[1] = element;
   fault->bad = nir_iand(b, nir_ieq(b, nir_unpack_64_2x32_split_y(b, old), key),
                         nir_ine(b, fault->values[0], element));
}

static void
test_site(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *marker,
          const struct gpu_av_site_facts *site, struct nir_gpu_av_fault *fault)
{
   nir_builder *b = &pass->b;
   if (site->rule == GPU_AV_RULE_NULL_DESCRIPTOR) {
      test_null(pass, marker->src[0].ssa, site, fault);
      return;
   }
   if (nir_src_is_const(marker->src[0]))
      return;
   if (site->rule == GPU_AV_RULE_NONUNIFORM_IN_DRAW) {
      test_draw(pass, marker, fault);
      return;
   }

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

const struct nir_gpu_av_family nir_gpu_av_elements = {
   .mark = mark,
   .test = test_site,
   .site_kind = GPU_AV_SITE_ELEMENT,
};
