/* SPDX-License-Identifier: MIT */

/* derivative.  For each derivative or implicit level of detail under a branch or loop:
 *
 *    present = all;
 *    outermost branch or loop { ...  present &= ballot(true);  the derivative  ... }
 *    bad = ballot(true) & ~present has one of the invocation's quad;
 *
 * An invocation that has been discarded in between is in neither ballot or in both, whether or
 * not the driver counts helpers.  So a sample after a discard, which drivers support, is silent.
 */

#include "nir_gpu_av_checks.h"

#define QUAD 0xf

static nir_def *
tex_deref(nir_builder *b, nir_tex_instr *tex, nir_tex_src_type type)
{
   nir_deref_instr *deref = nir_get_tex_deref(tex, type);
   return deref ? &deref->def : nir_imm_int(b, 0);
}

static bool
is_derivative(nir_instr *instr)
{
   switch (instr->type == nir_instr_type_intrinsic ? nir_instr_as_intrinsic(instr)->intrinsic
                                                   : nir_num_intrinsics) {
   case nir_intrinsic_ddx:
   case nir_intrinsic_ddx_fine:
   case nir_intrinsic_ddx_coarse:
   case nir_intrinsic_ddy:
   case nir_intrinsic_ddy_fine:
   case nir_intrinsic_ddy_coarse:
      return true;
   default:
      return false;
   }
}

static void
mark(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   nir_builder *b = &pass->b;
   if (!nir_gpu_av_checks(pass, GPU_AV_DERIVATIVE) ||
       !nir_shader_supports_implicit_lod(b->shader) ||
       instr->block->cf_node.parent->type == nir_cf_node_function)
      return;

   struct gpu_av_site site = { .facts = { .kind = GPU_AV_SITE_RULE,
                                          .rule = GPU_AV_RULE_DERIVATIVE } };
   nir_tex_instr *tex = instr->type == nir_instr_type_tex ? nir_instr_as_tex(instr) : NULL;

   if (is_derivative(instr) || (tex && tex->op == nir_texop_lod)) {
      nir_gpu_av_add_marker(pass, instr, site, nir_imm_int(b, 0), NULL);
   } else if (tex && nir_tex_instr_has_implicit_derivative(tex) &&
              nir_get_tex_deref(tex, nir_tex_src_texture_deref) &&
              tex->sampler_dim <= GLSL_SAMPLER_DIM_CUBE) {
      site.facts.rule = GPU_AV_RULE_IMPLICIT_LOD;
      site.facts.access = GPU_AV_ACCESS_SAMPLE;
      site.text = nir_gpu_av_deref_name(pass->mem_ctx,
                                        nir_get_tex_deref(tex, nir_tex_src_texture_deref), NULL);
      nir_gpu_av_add_marker(pass, instr, site, tex_deref(b, tex, nir_tex_src_texture_deref),
                            tex_deref(b, tex, nir_tex_src_sampler_deref));
   }
}

/* Without a shadow the filters are unknown, and are taken to be equal. */
static nir_def *
level_is_moot(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *marker)
{
   nir_builder *b = &pass->b;
   const uint32_t both = GPU_AV_TRAIT_ONE_LEVEL | GPU_AV_TRAIT_ONE_FILTER;

   if (nir_gpu_av_is_opengl(pass) || pass->options->opaque_descriptors) {
      nir_def *levels = nir_build_tex(b, nir_texop_query_levels,
                                      .texture_deref = nir_src_as_deref(marker->src[0]));
      nir_def_as_tex(levels)->texture_non_uniform = true;
      return nir_ult_imm(b, levels, 2);
   }

   nir_def *traits = nir_gpu_av_read_traits(pass, &marker->src[0], &marker->src[1]);
   return traits ? nir_ieq_imm(b, nir_iand_imm(b, traits, both), both) : nir_imm_true(b);
}

/* A bit for each active invocation of this one's quad. */
static nir_def *
quad_ballot(struct nir_gpu_av_pass *pass)
{
   nir_builder *b = &pass->b;
   nir_def *lanes = nir_ballot(b, 1, pass->options->driver->ballot_bits, nir_imm_true(b));
   nir_def *first = nir_iand_imm(b, nir_load_subgroup_invocation(b), ~3u);
   return nir_iand_imm(b, nir_u2u32(b, nir_ushr(b, lanes, first)), QUAD);
}

/* Moves the marker to where the quad is whole again, and gives it a rule's sources. */
static void
expand_marker(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *marker, enum gpu_av_rule rule)
{
   nir_builder *b = &pass->b;
   nir_cf_node *outermost = &marker->instr.block->cf_node;
   while (outermost->parent->type != nir_cf_node_function)
      outermost = outermost->parent;

   if (outermost->type != nir_cf_node_block) {
      nir_variable *present = nir_local_variable_create(b->impl, glsl_uint_type(), "present");
      b->cursor = nir_before_cf_node(outermost);
      nir_store_var(b, present, nir_imm_int(b, QUAD), 1);

      b->cursor = nir_before_instr(&marker->instr);
      nir_def *here = quad_ballot(pass);
      if (rule == GPU_AV_RULE_IMPLICIT_LOD)
         here = nir_bcsel(b, level_is_moot(pass, marker), nir_imm_int(b, QUAD), here);
      nir_store_var(b, present, nir_iand(b, nir_load_var(b, present), here), 1);

      b->cursor = nir_after_cf_node_and_phis(outermost);
      nir_def *absent = nir_iand(b, quad_ballot(pass), nir_inot(b, nir_load_var(b, present)));
      nir_gpu_av_site(b, nir_gpu_av_rule_if(b, nir_ine_imm(b, absent, 0), rule, NULL),
                      nir_imm_zero(b, GPU_AV_FAULT_VALUES, 32), .base = nir_intrinsic_base(marker));
   }
   nir_instr_remove(&marker->instr);
}

static void
expand(struct nir_gpu_av_pass *pass, const struct util_dynarray *instrs)
{
   if (!nir_gpu_av_checks(pass, GPU_AV_DERIVATIVE))
      return;

   nir_gpu_av_pass_init(pass, pass->b.impl);
   util_dynarray_foreach(instrs, nir_instr *, instr) {
      for (enum gpu_av_rule rule = GPU_AV_RULE_DERIVATIVE; rule <= GPU_AV_RULE_IMPLICIT_LOD;
           rule++) {
         nir_intrinsic_instr *marker = nir_gpu_av_as_rule_marker(pass, *instr, rule);
         if (marker)
            expand_marker(pass, marker, rule);
      }
   }
}

const struct nir_gpu_av_family nir_gpu_av_derivatives = { .mark = mark,
                                                          .expand = expand,
                                                          .after_linking = true };
