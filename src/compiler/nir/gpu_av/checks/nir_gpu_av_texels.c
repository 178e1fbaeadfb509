/* SPDX-License-Identifier: MIT */

/* image-bounds.
 *
 *    texel = texelFetch(image, position, level);
 *
 * becomes
 *
 *    bad = level >= levels || any(position >= max(size >> level, 1));
 *    texel = bad ? 0 : texelFetch(image, position, level);      with a branch
 *
 * The driver gives the sizes, so a view, a descriptor buffer or an OpenGL unit
 * needs no shadow of them.
 */

#include "nir_gpu_av_checks.h"

/* The marker's second source. */
enum word {
   WORD_POSITION,
   /* The sample of a multisampled image, and the level of any other. */
   WORD_PLANE = 3,
   WORD_OFFSET,
   WORD_COUNT = 8,
};

struct texel_access {
   enum gpu_av_access access;
   nir_src *image;
   /* The last two may be NULL. */
   nir_def *position, *plane, *offset;
};

static bool
is_multisampled(const glsl_type *type)
{
   return glsl_get_sampler_dim(type) == GLSL_SAMPLER_DIM_MS;
}

static bool
as_fetch(nir_tex_instr *tex, struct texel_access *found)
{
   const int image = nir_tex_instr_src_index(tex, nir_tex_src_texture_deref);
   if (image < 0 || (tex->op != nir_texop_txf && tex->op != nir_texop_txf_ms &&
                     tex->op != nir_texop_fragment_fetch_amd))
      return false;

   *found = (struct texel_access){
      .access = GPU_AV_ACCESS_LOAD,
      .image = &tex->src[image].src,
      .position = nir_get_tex_src(tex, nir_tex_src_coord),
      .plane =
         nir_get_tex_src(tex, tex->op == nir_texop_txf ? nir_tex_src_lod : nir_tex_src_ms_index),
      .offset = nir_get_tex_src(tex, nir_tex_src_offset),
   };
   return true;
}

static bool
as_texel_access(nir_instr *instr, struct texel_access *found)
{
   if (instr->type == nir_instr_type_tex)
      return as_fetch(nir_instr_as_tex(instr), found);
   if (instr->type != nir_instr_type_intrinsic)
      return false;

   nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
   const enum gpu_av_access access = nir_gpu_av_image_access(intr);
   if (!access)
      return false;

   *found = (struct texel_access){ access, &intr->src[0], intr->src[1].ssa };
   if (nir_intrinsic_image_dim(intr) == GLSL_SAMPLER_DIM_MS)
      found->plane = intr->src[2].ssa;
   else if (access != GPU_AV_ACCESS_ATOMIC)
      found->plane = intr->src[access == GPU_AV_ACCESS_STORE ? 4 : 3].ssa;
   return true;
}

static void
put_words(nir_builder *b, nir_scalar *words, unsigned count, nir_def *value)
{
   nir_def *wide = value ? nir_i2i32(b, value) : NULL;
   for (unsigned i = 0; wide && i < MIN2(count, wide->num_components); i++)
      words[i] = nir_get_scalar(wide, i);
}

static enum gpu_av_excuse
find_excuse(const struct nir_gpu_av_pass *pass, const nir_deref_instr *image,
            enum gpu_av_access access)
{
   if (pass->options->excuses.images)
      return pass->options->excuses.images;
   if (nir_gpu_av_is_opengl(pass))
      return glsl_type_is_image(image->type) ? GPU_AV_EXCUSE_IMAGE_UNIT : GPU_AV_EXCUSE_NONE;
   return access == GPU_AV_ACCESS_STORE ? GPU_AV_EXCUSE_IMAGE_STORE : GPU_AV_EXCUSE_NONE;
}

static void
mark(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   nir_builder *b = &pass->b;
   struct texel_access found;
   if (!nir_gpu_av_tests_bounds(pass, GPU_AV_IMAGE_BOUNDS, pass->options->excuses.images) ||
       !as_texel_access(instr, &found))
      return;

   struct nir_gpu_av_binding binding;
   if (!nir_gpu_av_chase_image(b, found.image, &binding)) {
      pass->stats->unchecked++;
      return;
   }

   /* A texel buffer has a check of its own, and an attachment is read at the fragment's place. */
   nir_deref_instr *deref = nir_src_as_deref(*found.image);
   const enum glsl_sampler_dim dim = glsl_get_sampler_dim(deref->type);
   if (dim == GLSL_SAMPLER_DIM_BUF || dim == GLSL_SAMPLER_DIM_SUBPASS ||
       dim == GLSL_SAMPLER_DIM_SUBPASS_MS)
      return;

   nir_scalar words[WORD_COUNT];
   nir_def *zero = nir_imm_int(b, 0);
   for (unsigned i = 0; i < WORD_COUNT; i++)
      words[i] = nir_get_scalar(zero, 0);
   put_words(b, &words[WORD_POSITION], glsl_get_sampler_coordinate_components(deref->type),
             found.position);
   put_words(b, &words[WORD_PLANE], 1, found.plane);
   put_words(b, &words[WORD_OFFSET], 3, found.offset);

   const struct gpu_av_site site = {
      .facts = { .kind = GPU_AV_SITE_TEXEL,
                 .access = found.access,
                 .excuse = find_excuse(pass, deref, found.access),
                 .set = binding.set,
                 .binding = binding.binding },
      .text = nir_gpu_av_deref_name(pass->mem_ctx, deref, NULL),
   };
   nir_gpu_av_add_marker(pass, instr, site, &deref->def, nir_vec_scalars(b, words, WORD_COUNT));
}

static nir_def *
build_image_query(nir_builder *b, nir_deref_instr *image, nir_texop op)
{
   const enum glsl_sampler_dim dim = glsl_get_sampler_dim(image->type);
   const bool is_array = glsl_sampler_type_is_array(image->type);
   const unsigned sizes = dim == GLSL_SAMPLER_DIM_CUBE
                             ? 2 + is_array
                             : glsl_get_sampler_coordinate_components(image->type);

   nir_def *result = op == nir_texop_txs
                        ? nir_image_deref_size(b, sizes, 32, &image->def, nir_imm_int(b, 0))
                     : op == nir_texop_query_levels ? nir_image_deref_levels(b, 32, &image->def)
                                                    : nir_image_deref_samples(b, 32, &image->def);
   nir_intrinsic_instr *intr = nir_def_as_intrinsic(result);
   nir_intrinsic_set_image_dim(intr, dim);
   nir_intrinsic_set_image_array(intr, is_array);
   nir_intrinsic_set_access(intr, ACCESS_NON_UNIFORM);
   return result;
}

/* A descriptor that is null, or not fit to be asked, gives 0. */
static nir_def *
query(struct nir_gpu_av_pass *pass, nir_deref_instr *image, nir_texop op)
{
   nir_builder *b = &pass->b;
   nir_def *answer;
   if (glsl_type_is_image(image->type)) {
      answer = build_image_query(b, image, op);
   } else {
      answer = nir_build_tex(b, op, .texture_deref = image);
      nir_def_as_tex(answer)->texture_non_uniform = true;
   }

   nir_def *result = nir_mov(b, answer);
   b->cursor = nir_before_instr(nir_def_instr(answer));
   nir_gpu_av_images.block(pass, nir_def_instr(answer));
   b->cursor = nir_after_instr(nir_def_instr(result));
   return result;
}

/* What is tested last is what the message names. */
static void
test_limit(nir_builder *b, struct nir_gpu_av_fault *fault, enum gpu_av_rule rule, nir_def *index,
           nir_def *limit)
{
   nir_def *bad = nir_uge(b, index, limit);

   /* The detail is read only if some rule is broken, so the first needs no select. */
   struct nir_gpu_av_broken_rule broken = { fault->bad ? fault->detail : nir_imm_int(b, rule),
                                            { fault->values[0], fault->values[2] } };
   fault->bad = nir_gpu_av_or(b, fault->bad, bad);
   nir_gpu_av_try_rule(b, &broken, bad, rule, index, limit, NULL);

   fault->detail = broken.rule;
   fault->values[0] = broken.values[0];
   fault->values[2] = broken.values[1];
}

static void
test_texel(struct nir_gpu_av_pass *pass, nir_deref_instr *image, nir_def **words,
           struct nir_gpu_av_fault *fault)
{
   nir_builder *b = &pass->b;
   const bool is_cube = glsl_get_sampler_dim(image->type) == GLSL_SAMPLER_DIM_CUBE;
   const bool is_array = glsl_sampler_type_is_array(image->type);
   nir_def *size = query(pass, image, nir_texop_txs);
   const unsigned axes = size->num_components - is_array;

   const nir_scalar plane = nir_scalar_resolved(words[WORD_PLANE], 0);
   const bool first_plane = nir_scalar_is_const(plane) && !nir_scalar_as_uint(plane);
   const bool has_level = !first_plane && !is_multisampled(image->type);

   if (is_array || is_cube) {
      nir_def *layers = is_array ? nir_channel(b, size, axes) : nir_imm_int(b, 1);
      test_limit(b, fault, GPU_AV_RULE_IMAGE_LAYER, words[WORD_POSITION + axes],
                 nir_imul_imm(b, layers, is_cube ? 6 : 1));
   }

   /* Not every driver can give each invocation the size of its own level. */
   for (unsigned i = axes; i--;) {
      nir_def *limit = nir_channel(b, size, i);
      if (has_level)
         limit = nir_umax_imm(b, nir_ushr(b, limit, words[WORD_PLANE]), 1);
      test_limit(b, fault, GPU_AV_RULE_IMAGE_X + i,
                 nir_iadd(b, words[WORD_POSITION + i], words[WORD_OFFSET + i]), limit);
   }

   if (!first_plane) {
      nir_def *planes =
         query(pass, image, has_level ? nir_texop_query_levels : nir_texop_texture_samples);
      test_limit(b, fault, has_level ? GPU_AV_RULE_IMAGE_LEVEL : GPU_AV_RULE_IMAGE_SAMPLE,
                 words[WORD_PLANE], planes);
   }

   fault->bad = nir_iand(b, fault->bad, nir_i2b(b, nir_channel(b, size, 0)));
}

/* NULL if the optimizer has removed the access, or merged it with an earlier one. */
static nir_instr *
find_access(nir_intrinsic_instr *marker, uint32_t spirv_offset)
{
   struct texel_access found;

   for (nir_instr *instr = nir_instr_next(&marker->instr); instr && !nir_gpu_av_is_marker(instr);
        instr = nir_instr_next(instr)) {
      if (as_texel_access(instr, &found) && nir_gpu_av_spirv_offset(instr) == spirv_offset)
         return instr;
   }
   return NULL;
}

static void
test_site(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *marker,
          const struct gpu_av_site_facts *site, struct nir_gpu_av_fault *fault)
{
   nir_builder *b = &pass->b;
   struct nir_gpu_av_binding binding;
   if (!nir_gpu_av_chase_image(b, &marker->src[0], &binding)) {
      pass->stats->unchecked++;
      return;
   }

   nir_def *words[WORD_COUNT];
   for (unsigned i = 0; i < WORD_COUNT; i++)
      words[i] = nir_channel(b, marker->src[1].ssa, i);

   test_texel(pass, nir_src_as_deref(marker->src[0]), words, fault);
   fault->values[1] = binding.element;

   nir_instr *access = find_access(marker, site->spirv_offset);
   if (access && !site->excuse && nir_gpu_av_blocks(pass))
      nir_gpu_av_skip_if(b, access, fault->bad);
}

const struct nir_gpu_av_family nir_gpu_av_texels = {
   .mark = mark,
   .after_linking = true,
   .test = test_site,
   .site_kind = GPU_AV_SITE_TEXEL,
};
