/* SPDX-License-Identifier: MIT */

/* memory-race and uninit-memory for images.
 *
 * A store makes its level of its layer defined.  A read is reported only if every level and
 * layer that it may reach is undefined: the sampler, which the shader does not know, has a say.
 */

#include "nir_builtin_builder.h"
#include "nir_gpu_av_contents.h"

#define FIELD(field) nir_gpu_av_contents_field(b, contents, field)

#define CUBE_FACES 6

/* The word of a layer of the view, or 0 if there is no such layer. */
static nir_def *
layer_address(struct nir_gpu_av_contents *c, nir_def *contents, nir_def *layer)
{
   nir_builder *b = &c->pass->b;
   return nir_bcsel(b, nir_ult(b, layer, FIELD(layer_count)),
                    nir_gpu_av_element(b, FIELD(layers), layer, sizeof(uint32_t)), c->page_table);
}

static nir_def *
load_layer(struct nir_gpu_av_contents *c, nir_def *contents, nir_def *layer)
{
   return nir_gpu_av_load_shared_word(&c->pass->b, layer_address(c, contents, layer), 32);
}

/* The bit of one of the view's levels, or 0 if it has no such level. */
static nir_def *
level_bit(nir_builder *b, nir_def *levels, nir_def *level)
{
   nir_def *first = nir_iand(b, levels, nir_ineg(b, levels));
   return nir_iand(b, levels, nir_ishl(b, first, nir_umin_imm(b, level, GPU_AV_LAYER_LEVELS)));
}

static void
add_read(struct nir_gpu_av_contents *c, const struct nir_gpu_av_contents_access *access,
         nir_def *word, nir_def *reached, nir_def *level, nir_def *layer)
{
   nir_builder *b = &c->pass->b;
   struct nir_gpu_av_read *read = nir_gpu_av_add_read(c, access);
   if (!read)
      return;

   nir_def *bad = nir_iand(b, nir_i2b(b, reached), nir_ieq(b, nir_iand(b, word, reached), reached));
   read->unwritten = nir_b2i32(b, nir_iand(b, bad, nir_inot(b, c->order.has_unseen_writes)));
   read->values =
      nir_vec3(b, nir_ior(b, level, nir_ishl_imm(b, layer, 16)), access->binding.element, word);
   for (unsigned i = 0; i < NIR_MAX_VEC_COMPONENTS; i++)
      read->masks[i] = 1;
}

/* The level that an implicit level of detail picks, or -1 where that does not matter. */
static nir_def *
implicit_level(nir_builder *b, nir_tex_instr *tex, nir_def *undefined, nir_def *levels)
{
   nir_def *unknown = nir_imm_int(b, -1);

   nir_push_if(b, nir_iand(b, nir_i2b(b, undefined), nir_ine(b, undefined, levels)));
   nir_def *lod = nir_build_texture_query(b, tex, nir_texop_lod, 2, nir_type_float32, true, false);
   nir_def *level = nir_f2u32(b, nir_channel(b, lod, 0));
   nir_pop_if(b, NULL);
   return nir_if_phi(b, level, unknown);
}

static void
follow_texture(struct nir_gpu_av_contents *c, const struct nir_gpu_av_contents_access *access,
               nir_def *contents)
{
   nir_builder *b = &c->pass->b;
   nir_tex_instr *tex = nir_instr_as_tex(access->instr);
   const bool fetches = !nir_tex_instr_need_sampler(tex);
   const unsigned faces = tex->sampler_dim == GLSL_SAMPLER_DIM_CUBE ? CUBE_FACES : 1;
   nir_def *coordinates = nir_get_tex_src(tex, nir_tex_src_coord);

   nir_def *layer = nir_imm_int(b, 0);
   if (tex->is_array) {
      layer = nir_channel(b, coordinates, tex->coord_components - 1);
      layer = fetches ? nir_i2i32(b, layer) : nir_f2i32(b, nir_fround_even(b, layer));
      layer = nir_imul_imm(b, layer, faces);
   }

   nir_def *word = load_layer(c, contents, layer);
   for (unsigned face = 1; face < faces; face++) {
      nir_def *other = load_layer(c, contents, nir_iadd_imm(b, layer, face));
      word = nir_iand(b, word, nir_ior_imm(b, other, ~BITFIELD_MASK(GPU_AV_LAYER_LEVELS)));
   }

   /* A negative level stands for any. */
   nir_def *levels = FIELD(levels), *lod = nir_get_tex_src(tex, nir_tex_src_lod);
   nir_def *level = nir_imm_int(b, fetches ? 0 : -1);
   if (fetches && lod)
      level = nir_umin_imm(b, nir_u2u32(b, lod), GPU_AV_LAYER_LEVELS);
   else if (tex->op == nir_texop_tex && b->shader->info.stage == MESA_SHADER_FRAGMENT &&
            !nir_get_tex_src(tex, nir_tex_src_min_lod) &&
            !nir_get_tex_src(tex, nir_tex_src_projector))
      level = implicit_level(b, tex, nir_iand(b, word, levels), levels);

   nir_def *is_any = nir_ilt_imm(b, level, 0);
   add_read(c, access, word, nir_bcsel(b, is_any, levels, level_bit(b, levels, level)),
            nir_gpu_av_zero_if(b, is_any, level), layer);
}

static void
touch_texel(struct nir_gpu_av_contents *c, const struct nir_gpu_av_contents_access *access,
            nir_def *contents, nir_def *const place[3])
{
   nir_builder *b = &c->pass->b;
   nir_intrinsic_instr *intr = nir_instr_as_intrinsic(access->instr);
   nir_def *extent = nir_gpu_av_load(b, contents, offsetof(struct gpu_av_contents, extent), 3, 32);
   nir_def *valid = nir_imm_true(b), *texel = nir_imm_int(b, 0);

   for (unsigned axis = 3; axis--;) {
      valid = nir_iand(b, valid, nir_ult(b, place[axis], nir_channel(b, extent, axis)));
      texel = nir_iadd(b, nir_imul(b, texel, nir_channel(b, extent, axis)), place[axis]);
   }

   struct nir_gpu_av_touch touch = { .in_one_cell = true };
   touch.cells = FIELD(cells);
   touch.offset = nir_imul_imm(b, texel, GPU_AV_CELL_SPAN);
   touch.size = nir_imm_int(b, GPU_AV_CELL_SPAN);
   nir_gpu_av_touch_cells(
      c, access, touch, valid, access->kind == GPU_AV_ACCESS_STORE ? intr->src[3].ssa : NULL,
      nir_ior(b, place[0], nir_ishl_imm(b, place[1], 16)), access->binding.element);
}

static void
follow_storage_image(struct nir_gpu_av_contents *c, const struct nir_gpu_av_contents_access *access,
                     nir_def *contents)
{
   nir_builder *b = &c->pass->b;
   nir_intrinsic_instr *intr = nir_instr_as_intrinsic(access->instr);
   const glsl_type *type = access->deref->type;
   const bool is_cube = glsl_get_sampler_dim(type) == GLSL_SAMPLER_DIM_CUBE;
   const int dimensions = is_cube ? 3 : CLAMP(glsl_get_sampler_coordinate_components(type), 1, 3);

   nir_def *zero = nir_imm_int(b, 0), *place[3] = { zero, zero, zero };
   for (int axis = 0; axis < dimensions; axis++)
      place[axis] = nir_i2i32(b, nir_channel(b, intr->src[1].ssa, axis));

   /* Only AMD's extension gives a level other than the view's first. */
   nir_def *level = access->kind == GPU_AV_ACCESS_ATOMIC
                       ? zero
                       : nir_u2u32(b, intr->src[access->kind == GPU_AV_ACCESS_LOAD ? 3 : 4].ssa);
   if (nir_gpu_av_checks(c->pass, GPU_AV_MEMORY_RACE) && nir_gpu_av_same_value(level, zero))
      touch_texel(c, access, contents, place);
   if (!nir_gpu_av_checks(c->pass, GPU_AV_UNINIT_MEMORY))
      return;

   nir_def *layer = is_cube || glsl_sampler_type_is_array(type) ? place[dimensions - 1] : zero;
   nir_def *address = layer_address(c, contents, layer);
   nir_def *word = nir_gpu_av_load_shared_word(b, address, 32);
   nir_def *bit = level_bit(b, FIELD(levels), level);
   add_read(c, access, word, bit, level, layer);

   if (access->kind != GPU_AV_ACCESS_LOAD) {
      nir_push_if(b, nir_i2b(b, nir_iand(b, word, bit)));
      nir_global_atomic(b, 32, address, nir_inot(b, bit), .atomic_op = nir_atomic_op_iand);
      nir_pop_if(b, NULL);
   }
}

void
nir_gpu_av_follow_image(struct nir_gpu_av_contents *c,
                        const struct nir_gpu_av_contents_access *access, nir_def *contents)
{
   if (access->instr->type != nir_instr_type_tex)
      follow_storage_image(c, access, contents);
   else if (nir_gpu_av_checks(c->pass, GPU_AV_UNINIT_MEMORY))
      follow_texture(c, access, contents);
}
