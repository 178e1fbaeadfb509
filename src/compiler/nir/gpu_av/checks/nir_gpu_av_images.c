/* SPDX-License-Identifier: MIT */

/* The descriptor checks for images, samplers and texel buffers, and texel-bounds.
 *
 *    color = texture(textures[i], uv);
 *
 * becomes
 *
 *    bad = flags of descriptor i lack one that the instruction needs;
 *    color = bad ? 0 : texture(textures[i], uv);     with a branch
 *
 * The coordinates stay outside the branch, so derivatives do not change.
 */

#include "nir_gpu_av_checks.h"

#define IMAGE_NEEDS (GPU_AV_DESC_IN_ARRAY | GPU_AV_DESC_WRITTEN | GPU_AV_DESC_ALIVE)
#define SAMPLER_NEEDS                                                                              \
   (GPU_AV_DESC_IN_ARRAY | GPU_AV_DESC_SAMPLER_WRITTEN | GPU_AV_DESC_SAMPLER_ALIVE |               \
    GPU_AV_DESC_SAMPLER)

/* One descriptor that an instruction uses. */
struct image_operand {
   nir_src *source;
   /* The sampler's source too, if it is the same descriptor. */
   nir_src *twin;
   enum gpu_av_access access;
   uint32_t needs;
   enum gpu_av_rule rule;
   /* For a texel buffer. */
   nir_def *coordinates;
};

static uint32_t
numeric_flag(nir_alu_type type)
{
   switch (nir_alu_type_get_base_type(type)) {
   case nir_type_float:
      return GPU_AV_DESC_FLOAT;
   case nir_type_int:
      return GPU_AV_DESC_SINT;
   case nir_type_uint:
      return GPU_AV_DESC_UINT;
   default:
      return 0;
   }
}

/* The variable's type is used, and not the instruction's, which drivers rewrite. */
static uint32_t
view_needs(const glsl_type *type, bool is_storage)
{
   const uint32_t kind = is_storage ? GPU_AV_DESC_STORAGE_IMAGE : GPU_AV_DESC_SAMPLED_IMAGE;
   const uint32_t layers =
      glsl_sampler_type_is_array(type) ? GPU_AV_DESC_ARRAYED : GPU_AV_DESC_NOT_ARRAYED;
   const uint32_t plain = kind | layers | GPU_AV_DESC_ONE_SAMPLE;

   switch (glsl_get_sampler_dim(type)) {
   case GLSL_SAMPLER_DIM_1D:
      return plain | GPU_AV_DESC_1D;
   case GLSL_SAMPLER_DIM_3D:
      return plain | GPU_AV_DESC_3D;
   case GLSL_SAMPLER_DIM_CUBE:
      return plain | GPU_AV_DESC_CUBE;
   case GLSL_SAMPLER_DIM_MS:
      return kind | layers | GPU_AV_DESC_2D | GPU_AV_DESC_MULTISAMPLE;
   case GLSL_SAMPLER_DIM_BUF:
      return is_storage ? GPU_AV_DESC_STORAGE_TEXELS : GPU_AV_DESC_UNIFORM_TEXELS;
   case GLSL_SAMPLER_DIM_SUBPASS:
      return GPU_AV_DESC_INPUT_ATTACHMENT | GPU_AV_DESC_ONE_SAMPLE;
   case GLSL_SAMPLER_DIM_SUBPASS_MS:
      return GPU_AV_DESC_INPUT_ATTACHMENT | GPU_AV_DESC_MULTISAMPLE;
   default:
      return plain | GPU_AV_DESC_2D;
   }
}

static bool
has_source(const nir_tex_instr *tex, nir_tex_src_type type)
{
   return nir_tex_instr_src_index(tex, type) >= 0;
}

static nir_src *
find_source(nir_tex_instr *tex, nir_tex_src_type type)
{
   const int index = nir_tex_instr_src_index(tex, type);
   return index < 0 ? NULL : &tex->src[index].src;
}

/* The rule that this instruction would break with an unnormalized sampler. */
static enum gpu_av_rule
unnormalized_rule(const nir_tex_instr *tex, uint32_t view)
{
   if (view & (GPU_AV_DESC_3D | GPU_AV_DESC_CUBE | GPU_AV_DESC_ARRAYED))
      return GPU_AV_RULE_UNNORMALIZED_VIEW;
   if (tex->op == nir_texop_lod)
      return GPU_AV_RULE_NONE;
   if (tex->op != nir_texop_tg4 && (nir_tex_instr_has_implicit_derivative(tex) || tex->is_shadow ||
                                    has_source(tex, nir_tex_src_projector)))
      return GPU_AV_RULE_UNNORMALIZED_LOD;
   if (has_source(tex, nir_tex_src_offset) ||
       nir_tex_instr_has_explicit_tg4_offsets((nir_tex_instr *)tex))
      return GPU_AV_RULE_UNNORMALIZED_OFFSET;
   return GPU_AV_RULE_NONE;
}

/* Whether the deref is a variable or a part of one.  Only OpenGL has samplers in structures. */
static bool
is_plain(const nir_src *source)
{
   nir_deref_instr *deref = nir_src_as_deref(*source);
   const nir_variable *var = deref ? nir_deref_instr_get_variable(deref) : NULL;
   return var && var->data.descriptor_set < GPU_AV_MAX_SETS;
}

static bool
same_descriptor(nir_deref_instr *a, nir_deref_instr *c)
{
   if (a == c || a->deref_type == nir_deref_type_struct)
      return a == c;
   if (a->deref_type == nir_deref_type_var || c->deref_type == nir_deref_type_var)
      return a->deref_type == c->deref_type && a->var == c->var;
   return a->arr.index.ssa == c->arr.index.ssa &&
          same_descriptor(nir_deref_instr_parent(a), nir_deref_instr_parent(c));
}

/* Returns how many, or -1 if one of them cannot be traced to a binding. */
static int
texture_uses(nir_tex_instr *tex, struct image_operand uses[2])
{
   nir_src *texture = find_source(tex, nir_tex_src_texture_deref);
   nir_src *sampler = find_source(tex, nir_tex_src_sampler_deref);
   if (!texture || !is_plain(texture) || (sampler && !is_plain(sampler)))
      return -1;

   const uint32_t view = view_needs(nir_def_as_deref(texture->ssa)->type, false);
   const bool reads_texels = !nir_tex_instr_is_query(tex) &&
                             tex->op != nir_texop_samples_identical &&
                             tex->op != nir_texop_fragment_mask_fetch_amd;

   uses[0] = (struct image_operand){
      .source = texture,
      .access = !reads_texels ? GPU_AV_ACCESS_NONE
                : sampler     ? GPU_AV_ACCESS_SAMPLE
                              : GPU_AV_ACCESS_LOAD,
      .needs = IMAGE_NEEDS | view,
   };
   if (reads_texels) {
      uses[0].needs |=
         numeric_flag(tex->dest_type) | (tex->is_shadow ? GPU_AV_DESC_DEPTH_COMPARE : 0);
      if (view & GPU_AV_DESC_UNIFORM_TEXELS)
         uses[0].coordinates = find_source(tex, nir_tex_src_coord)->ssa;
   }
   if (!sampler)
      return 1;

   const bool combined =
      same_descriptor(nir_def_as_deref(texture->ssa), nir_def_as_deref(sampler->ssa));
   struct image_operand *use = &uses[!combined];
   if (combined)
      use->twin = sampler;
   else
      *use = (struct image_operand){ .source = sampler, .access = uses[0].access };

   use->rule = unnormalized_rule(tex, view);
   use->needs |= SAMPLER_NEEDS | (use->rule ? GPU_AV_DESC_NORMALIZED : 0);
   return 2 - combined;
}

static int
image_uses(nir_intrinsic_instr *intr, struct image_operand *use)
{
   *use = (struct image_operand){ .source = &intr->src[0],
                                  .access = nir_gpu_av_image_access(intr),
                                  .needs = IMAGE_NEEDS };

   if (use->access == GPU_AV_ACCESS_LOAD)
      use->needs |= numeric_flag(nir_intrinsic_dest_type(intr));
   else if (use->access == GPU_AV_ACCESS_STORE)
      use->needs |= numeric_flag(nir_intrinsic_src_type(intr));
   else if (use->access == GPU_AV_ACCESS_ATOMIC)
      use->needs |= GPU_AV_DESC_ATOMICS;
   else if (intr->intrinsic != nir_intrinsic_image_deref_size &&
            intr->intrinsic != nir_intrinsic_image_deref_samples &&
            intr->intrinsic != nir_intrinsic_image_deref_levels)
      return 0;

   if (!is_plain(use->source))
      return -1;

   use->needs |= view_needs(nir_def_as_deref(intr->src[0].ssa)->type, true);
   if (use->access && (use->needs & GPU_AV_DESC_STORAGE_TEXELS))
      use->coordinates = intr->src[1].ssa;
   return 1;
}

static int
find_uses(nir_instr *instr, struct image_operand uses[2])
{
   if (instr->type == nir_instr_type_tex)
      return texture_uses(nir_instr_as_tex(instr), uses);
   if (instr->type == nir_instr_type_intrinsic)
      return image_uses(nir_instr_as_intrinsic(instr), uses);
   return 0;
}

static struct nir_gpu_av_binding
deref_binding(nir_builder *b, nir_deref_instr *deref)
{
   nir_def *element = NULL;
   for (; deref->deref_type == nir_deref_type_array; deref = nir_deref_instr_parent(deref)) {
      nir_def *term = nir_imul_imm(b, nir_u2u32(b, deref->arr.index.ssa),
                                   MAX2(glsl_get_aoa_size(deref->type), 1));
      element = element ? nir_iadd(b, element, term) : term;
   }

   const nir_variable *var = nir_deref_instr_get_variable(deref);
   return (struct nir_gpu_av_binding){ var->data.descriptor_set, var->data.binding,
                                       element ? element : nir_imm_int(b, 0) };
}

bool
nir_gpu_av_chase_image(nir_builder *b, const nir_src *source, struct nir_gpu_av_binding *binding)
{
   if (!is_plain(source))
      return false;

   *binding = deref_binding(b, nir_src_as_deref(*source));
   return true;
}

/* The deref, or the first element of its array. */
static nir_deref_instr *
first_if(nir_builder *b, nir_def *past_end, nir_deref_instr *deref)
{
   if (!past_end || deref->deref_type == nir_deref_type_var)
      return deref;
   return nir_build_deref_array(b, first_if(b, past_end, nir_deref_instr_parent(deref)),
                                nir_gpu_av_zero_if(b, past_end, deref->arr.index.ssa));
}

static enum gpu_av_excuse
find_excuse(const struct nir_gpu_av_pass *pass, const struct image_operand *use)
{
   if (!(use->needs & GPU_AV_DESC_STORAGE_TEXELS))
      return pass->options->excuses.uniform_buffers;
   return nir_gpu_av_is_opengl(pass) ? GPU_AV_EXCUSE_IMAGE_UNIT
                                     : pass->options->excuses.storage_buffers;
}

static bool
tests_texel(const struct nir_gpu_av_pass *pass, const struct image_operand *use)
{
   return use->coordinates &&
          nir_gpu_av_tests_bounds(pass, GPU_AV_TEXEL_BOUNDS, find_excuse(pass, use));
}

static void
mark(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   struct image_operand uses[2];
   const int count = find_uses(instr, uses);
   pass->stats->unchecked += count < 0 && nir_gpu_av_testable(pass, IMAGE_NEEDS);

   for (int i = 0; i < count; i++) {
      const struct image_operand *use = &uses[i];
      const uint32_t needs = nir_gpu_av_testable(pass, use->needs);
      const bool with_texel = tests_texel(pass, use);
      if (!needs && !with_texel)
         continue;

      nir_deref_instr *deref = nir_def_as_deref(use->source->ssa);
      const nir_variable *var = nir_deref_instr_get_variable(deref);
      const struct gpu_av_site site = {
         .facts = {
            .kind = GPU_AV_SITE_DESCRIPTOR,
            .access = use->access,
            .excuse = with_texel ? find_excuse(pass, use) : GPU_AV_EXCUSE_NONE,
            .rule = use->coordinates ? GPU_AV_RULE_TEXEL_BOUNDS : use->rule,
            .set = var->data.descriptor_set,
            .binding = var->data.binding,
            .needs = needs,
            .traits = i ? 0 : nir_gpu_av_needed_traits(pass, instr),
            .size = with_texel,
         },
         .text = nir_gpu_av_deref_name(pass->mem_ctx, deref, NULL),
      };
      nir_def *texel = with_texel ? nir_channel(&pass->b, use->coordinates, 0) : NULL;
      nir_def *sampler = site.facts.traits && count > 1 ? uses[1].source->ssa : NULL;
      nir_gpu_av_add_marker(pass, instr, site, &deref->def, texel ? texel : sampler);
   }
}

/* Asks the driver, for a descriptor that has no shadow. */
static nir_def *
query_texels(nir_builder *b, nir_deref_instr *deref)
{
   if (glsl_type_is_image(deref->type)) {
      return nir_image_deref_size(b, 1, 32, &deref->def, nir_imm_int(b, 0),
                                  .image_dim = GLSL_SAMPLER_DIM_BUF, .access = ACCESS_NON_UNIFORM);
   }

   nir_def *size = nir_txs(b, .texture_deref = deref);
   nir_def_as_tex(size)->texture_non_uniform = true;
   return size;
}

/* Returns whether the element is past the binding's end. */
static nir_def *
test(struct nir_gpu_av_pass *pass, const struct nir_gpu_av_binding *binding, nir_deref_instr *deref,
     uint32_t needs, nir_def *texel, struct nir_gpu_av_fault *fault)
{
   nir_builder *b = &pass->b;
   struct nir_gpu_av_descriptor descriptor = nir_gpu_av_look_up(pass, binding, needs);

   *fault = (struct nir_gpu_av_fault){
      .bad = descriptor.invalid,
      .values = { NULL, binding->element },
      .fatal = true,
      .steady = !texel && nir_def_is_const(binding->element),
   };

   if (texel) {
      if (pass->options->opaque_descriptors) {
         nir_def *none = nir_imm_int(b, 0);
         nir_push_if(b, descriptor.invalid ? nir_inot(b, descriptor.invalid) : nir_imm_true(b))
            ->control = nir_selection_control_dont_flatten;
         nir_def *texels = query_texels(b, first_if(b, descriptor.past_end, deref));
         nir_pop_if(b, NULL);
         nir_gpu_av_set_queried_size(b, &descriptor, nir_if_phi(b, texels, none));
      }

      fault->values[0] = nir_i2i32(b, texel);
      fault->values[2] = descriptor.size;
      fault->extent = (struct nir_gpu_av_extent){
         .index = fault->values[0], .stride = 1, .size = 1, .range = descriptor.usable_size
      };
      fault->bad = nir_gpu_av_exceeds(b, &fault->extent);
   }

   /* OpenGL has no null descriptors: a buffer texture without a buffer has no texels. */
   fault->detail = nir_gpu_av_is_opengl(pass) ? NULL : descriptor.missing;
   return descriptor.past_end;
}

static void
test_site(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *marker,
          const struct gpu_av_site_facts *site, struct nir_gpu_av_fault *fault)
{
   nir_deref_instr *deref = nir_src_as_deref(marker->src[0]);
   const struct nir_gpu_av_binding binding = deref_binding(&pass->b, deref);

   test(pass, &binding, deref, site->needs, site->size ? marker->src[1].ssa : NULL, fault);
   if (site->traits)
      nir_gpu_av_test_traits(pass, &marker->src[0], &marker->src[1], site->traits, fault);
}

static bool
may_convert(nir_instr *instr, const glsl_type *type)
{
   return instr->type == nir_instr_type_tex && !nir_tex_instr_is_query(nir_instr_as_tex(instr)) &&
          glsl_type_is_sampler(type) && glsl_get_sampler_dim(type) == GLSL_SAMPLER_DIM_2D;
}

/* A driver looks an immutable sampler and its Y'CbCr conversion up while it compiles, and so only
 * by a constant index.  The sampler may be in no memory that a select could read it from.
 */
static bool
must_stay_constant(nir_instr *instr, nir_deref_instr *deref)
{
   return (glsl_type_is_bare_sampler(deref->type) || may_convert(instr, deref->type)) &&
          !nir_deref_instr_has_indirect(deref) &&
          (glsl_type_is_unsized_array(nir_deref_instr_get_variable(deref)->type) ||
           !nir_deref_instr_is_known_out_of_bounds(deref));
}

/* Without a branch, which would make the shader wait for each sample in turn. */
static bool
use_null_descriptor(struct nir_gpu_av_pass *pass, nir_instr *instr, nir_def *bad)
{
   nir_builder *b = &pass->b;
   nir_tex_instr *tex = instr->type == nir_instr_type_tex ? nir_instr_as_tex(instr) : NULL;
   if (!pass->options->driver->has_null_element || !tex || nir_tex_instr_is_query(tex) ||
       tex->is_sparse || tex->sampler_dim >= GLSL_SAMPLER_DIM_BUF)
      return false;

   tex->texture_non_uniform = tex->sampler_non_uniform = false;
   nir_tex_instr_add_src(tex, nir_tex_src_texture_offset,
                         nir_gpu_av_null_if(b, nir_imm_int(b, 0), bad));
   return true;
}

static void
block(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   nir_builder *b = &pass->b;
   struct image_operand uses[2];
   const int count = find_uses(instr, uses);
   nir_def *bad = NULL;
   bool steady = true;

   for (int i = 0; i < count; i++) {
      const struct image_operand *use = &uses[i];

      /* Unnormalized coordinates give a wrong texel at worst, and programs rely on the right one.
       */
      const uint32_t needs = nir_gpu_av_testable(pass, use->needs & ~GPU_AV_DESC_NORMALIZED);
      const bool with_texel = tests_texel(pass, use) && !find_excuse(pass, use);
      nir_deref_instr *deref = nir_def_as_deref(use->source->ssa);
      steady &= !nir_deref_instr_has_indirect(deref);
      if (!needs && !with_texel)
         continue;

      const struct nir_gpu_av_binding binding = deref_binding(b, deref);
      struct nir_gpu_av_fault fault;
      nir_def *past_end = test(pass, &binding, deref, needs,
                               with_texel ? nir_channel(b, use->coordinates, 0) : NULL, &fault);
      bad = nir_gpu_av_or(b, bad, fault.bad);
      if (must_stay_constant(instr, deref))
         continue;

      /* A driver may read the descriptor before it looks at which invocations are active. */
      nir_def *safe = &first_if(b, past_end, deref)->def;
      nir_src_rewrite(use->source, safe);
      if (use->twin)
         nir_src_rewrite(use->twin, safe);
   }

   if (bad && !(steady && use_null_descriptor(pass, instr, bad)))
      nir_gpu_av_skip_if(b, instr, bad);
}

const struct nir_gpu_av_family nir_gpu_av_images = {
   .mark = mark,
   .block = block,
   .after_linking = true,
   .test = test_site,
   .site_kind = GPU_AV_SITE_DESCRIPTOR,
};
