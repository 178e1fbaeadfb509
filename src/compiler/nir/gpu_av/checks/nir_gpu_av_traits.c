/* SPDX-License-Identifier: MIT */

/* The part of descriptor-mismatch that concerns an image's format and its sampler's filters.
 * A driver gives some value for such an access, so it is not blocked.
 */

#include "nir_gpu_av_checks.h"

/* spirv_to_nir pads a texel to four components. */
static unsigned
stored_components(const nir_intrinsic_instr *store)
{
   unsigned count = store->src[3].ssa->num_components;

   for (; count > 1; count--) {
      nir_def *last = nir_scalar_resolved(store->src[3].ssa, count - 1).def;
      nir_instr *padding = nir_def_instr(store->src[3].ssa);
      if (!nir_def_is_undef(last) ||
          nir_gpu_av_spirv_offset(padding) != nir_gpu_av_spirv_offset((nir_instr *)&store->instr))
         break;
   }
   return count;
}

static uint32_t
storage_traits(const nir_intrinsic_instr *intr, const nir_variable *var)
{
   const enum gpu_av_access access = nir_gpu_av_image_access(intr);
   const unsigned components = access == GPU_AV_ACCESS_STORE ? stored_components(intr) : 4;
   const uint32_t traits = components < 4 ? GPU_AV_TRAIT_ONE_COMPONENT << (components - 1) : 0;

   if (var->data.image.format)
      return traits | gpu_av_format_traits(var->data.image.format);
   return traits | (access == GPU_AV_ACCESS_LOAD    ? GPU_AV_TRAIT_READ_WITHOUT_FORMAT
                    : access == GPU_AV_ACCESS_STORE ? GPU_AV_TRAIT_WRITE_WITHOUT_FORMAT
                                                    : 0);
}

uint32_t
nir_gpu_av_needed_traits(const struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   if (!nir_gpu_av_testable(pass, GPU_AV_DESC_MATCH))
      return 0;

   nir_tex_instr *tex = instr->type == nir_instr_type_tex ? nir_instr_as_tex(instr) : NULL;
   nir_intrinsic_instr *intr = tex ? NULL : nir_instr_as_intrinsic(instr);
   if (tex ? nir_tex_instr_is_query(tex) : !nir_gpu_av_image_access(intr))
      return 0;

   nir_deref_instr *deref =
      tex ? nir_get_tex_deref(tex, nir_tex_src_texture_deref) : nir_src_as_deref(intr->src[0]);
   const enum glsl_sampler_dim dim = glsl_get_sampler_dim(deref->type);
   if (dim == GLSL_SAMPLER_DIM_BUF || dim == GLSL_SAMPLER_DIM_SUBPASS ||
       dim == GLSL_SAMPLER_DIM_SUBPASS_MS)
      return 0;

   const uint32_t width = glsl_base_type_is_64bit(glsl_get_sampler_result_type(deref->type))
                             ? GPU_AV_TRAIT_WIDE
                             : GPU_AV_TRAIT_NARROW;
   if (!tex)
      return width | storage_traits(intr, nir_deref_instr_get_variable(deref));

   /* A gather does not filter. */
   return width |
          (nir_tex_instr_need_sampler(tex) && tex->op != nir_texop_tg4 ? GPU_AV_TRAITS_FILTERS : 0);
}

/* Returns NULL if the source is no descriptor. */
static nir_def *
look_up(struct nir_gpu_av_pass *pass, const nir_src *source)
{
   struct nir_gpu_av_binding binding;
   if (!nir_gpu_av_chase_image(&pass->b, source, &binding))
      return NULL;

   pass->options->table->sets |= BITFIELD_BIT(binding.set);
   return nir_gpu_av_look_up(pass, &binding, 0).size;
}

nir_def *
nir_gpu_av_read_traits(struct nir_gpu_av_pass *pass, const nir_src *view, const nir_src *sampler)
{
   return nir_gpu_av_or(&pass->b, look_up(pass, view), look_up(pass, sampler));
}

/* Copies of a site must share their test for it to wait until the report. */
struct test {
   struct test *next;
   nir_def *invalid, *sampler;
   uint32_t needed;

   nir_def *traits, *bad;
};

static void
build_test(nir_builder *b, nir_def *view, struct test *test)
{
   test->traits = nir_gpu_av_or(b, view, test->sampler);
   test->bad =
      nir_gpu_av_or(b, test->invalid, nir_test_mask(b, nir_inot(b, test->traits), test->needed));
}

static struct test
steady_test(struct nir_gpu_av_pass *pass, nir_def *view, struct test test)
{
   const struct hash_entry *entry = _mesa_hash_table_search(pass->trait_tests, view);
   test.next = entry ? entry->data : NULL;

   for (const struct test *other = test.next; other; other = other->next) {
      if (other->invalid == test.invalid && other->sampler == test.sampler &&
          other->needed == test.needed)
         return *other;
   }

   build_test(&pass->entry, view, &test);
   _mesa_hash_table_insert(pass->trait_tests, view,
                           ralloc_memdup(pass->mem_ctx, &test, sizeof(test)));
   return test;
}

void
nir_gpu_av_test_traits(struct nir_gpu_av_pass *pass, const nir_src *view, const nir_src *sampler,
                       uint32_t needed, struct nir_gpu_av_fault *fault)
{
   nir_def *view_traits = look_up(pass, view);
   struct test test = { .invalid = fault->bad,
                        .sampler = look_up(pass, sampler),
                        .needed = needed };

   fault->steady &= !nir_deref_instr_has_indirect(nir_src_as_deref(*view)) &&
                    !(test.sampler && nir_deref_instr_has_indirect(nir_src_as_deref(*sampler)));
   if (fault->steady)
      test = steady_test(pass, view_traits, test);
   else
      build_test(&pass->b, view_traits, &test);

   fault->bad = test.bad;
   fault->values[2] = test.traits;
}
