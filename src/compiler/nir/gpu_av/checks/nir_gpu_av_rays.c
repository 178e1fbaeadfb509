/* SPDX-License-Identifier: MIT */

/* ray-args, and the descriptor checks for acceleration structures.
 *
 *    trace(scenes[i], ray);
 *
 * becomes
 *
 *    bad = descriptor i is invalid || ray breaks a rule;
 *    trace(bad ? null : scenes[i], ray);
 *
 * and a ray misses a null structure.  All of it is built while marking, since a
 * driver may lower ray queries before it expands.  Floats are tested by their
 * bits: the optimizer assumes that float comparisons meet no NaN, and lets them
 * change how it treats the arithmetic before them.
 */

#include "compiler/spirv/spirv.h"
#include "nir_gpu_av_checks.h"

#define STRUCTURE_NEEDS                                                                            \
   (GPU_AV_DESC_IN_ARRAY | GPU_AV_DESC_WRITTEN | GPU_AV_DESC_ALIVE |                               \
    GPU_AV_DESC_ACCELERATION_STRUCTURE | GPU_AV_DESC_BUILT)

#define SKIP_FLAGS (SpvRayFlagsSkipTrianglesKHRMask | SpvRayFlagsSkipAABBsKHRMask)
#define FACING_FLAGS                                                                               \
   (SpvRayFlagsSkipTrianglesKHRMask | SpvRayFlagsCullBackFacingTrianglesKHRMask |                  \
    SpvRayFlagsCullFrontFacingTrianglesKHRMask)
#define OPACITY_FLAGS                                                                              \
   (SpvRayFlagsOpaqueKHRMask | SpvRayFlagsNoOpaqueKHRMask | SpvRayFlagsCullOpaqueKHRMask |         \
    SpvRayFlagsCullNoOpaqueKHRMask)

#define MAX_HIT_KIND 127

#define SIGN_BIT 0x80000000u

struct ray {
   nir_src *structure;
   nir_def *flags, *origin, *t_min, *direction, *t_max;
   bool is_trace;

   struct nir_gpu_av_broken_rule broken;
};

/* A rule for queries, or the same for traces. */
static enum gpu_av_rule
own_rule(const struct ray *ray, enum gpu_av_rule rule)
{
   return ray->is_trace ? rule + (GPU_AV_RULE_TRACE_UNBUILT - GPU_AV_RULE_QUERY_UNBUILT) : rule;
}

static void
judge(nir_builder *b, struct ray *ray, nir_def *broken, enum gpu_av_rule rule, nir_def *values)
{
   values = nir_pad_vector_imm_int(b, values, 0, GPU_AV_FAULT_VALUES);
   nir_gpu_av_try_rule(b, &ray->broken, broken, rule, nir_channel(b, values, 0),
                       nir_channel(b, values, 1), nir_channel(b, values, 2));
}

static nir_def *
has_several(nir_builder *b, nir_def *flags, uint32_t mask)
{
   return nir_ugt_imm(b, nir_bit_count(b, nir_iand_imm(b, flags, mask)), 1);
}

static void
judge_flags(struct nir_gpu_av_pass *pass, struct ray *ray)
{
   nir_builder *b = &pass->b;
   nir_def *flags = ray->flags;

   if (ray->is_trace && pass->options->pipeline_skips_boxes) {
      judge(b, ray, nir_test_mask(b, flags, SpvRayFlagsSkipTrianglesKHRMask),
            GPU_AV_RULE_PIPELINE_SKIPS_BOXES, flags);
   }
   if (ray->is_trace && pass->options->pipeline_skips_triangles) {
      judge(b, ray, nir_test_mask(b, flags, SpvRayFlagsSkipAABBsKHRMask),
            GPU_AV_RULE_PIPELINE_SKIPS_TRIANGLES, flags);
   }

   judge(b, ray, has_several(b, flags, OPACITY_FLAGS),
         own_rule(ray, GPU_AV_RULE_QUERY_OPACITY_FLAGS), flags);
   judge(b, ray, has_several(b, flags, FACING_FLAGS), own_rule(ray, GPU_AV_RULE_QUERY_FACING_FLAGS),
         flags);
   judge(b, ray, has_several(b, flags, SKIP_FLAGS), own_rule(ray, GPU_AV_RULE_QUERY_SKIP_FLAGS),
         flags);
}

static nir_def *
largest_magnitude(nir_builder *b, nir_def *vector)
{
   nir_def *largest = nir_gpu_av_magnitude(b, nir_channel(b, vector, 0));
   for (unsigned i = 1; i < vector->num_components; i++)
      largest = nir_umax(b, largest, nir_gpu_av_magnitude(b, nir_channel(b, vector, i)));
   return largest;
}

static void
judge_range(nir_builder *b, struct ray *ray)
{
   nir_def *range = nir_vec2(b, ray->t_min, ray->t_max);

   judge(b, ray,
         nir_ult(b, nir_gpu_av_magnitude(b, ray->t_max), nir_gpu_av_magnitude(b, ray->t_min)),
         own_rule(ray, GPU_AV_RULE_QUERY_REVERSED_RANGE), range);
   /* The sign bit alone is -0, which is not negative. */
   judge(b, ray, nir_ugt_imm(b, nir_umax(b, ray->t_min, ray->t_max), SIGN_BIT),
         own_rule(ray, GPU_AV_RULE_QUERY_NEGATIVE_RANGE), range);
   judge(b, ray, nir_ugt_imm(b, largest_magnitude(b, range), NIR_GPU_AV_INFINITY_BITS),
         own_rule(ray, GPU_AV_RULE_QUERY_NAN_RANGE), range);
}

static void
judge_vector(nir_builder *b, struct ray *ray, nir_def *vector, enum gpu_av_rule infinite,
             enum gpu_av_rule nan)
{
   nir_def *largest = largest_magnitude(b, vector);
   judge(b, ray, nir_ieq_imm(b, largest, NIR_GPU_AV_INFINITY_BITS), own_rule(ray, infinite),
         vector);
   judge(b, ray, nir_ugt_imm(b, largest, NIR_GPU_AV_INFINITY_BITS), own_rule(ray, nan), vector);
}

/* Returns whether the arguments are bad, or NULL if they go unchecked. */
static nir_def *
mark_arguments(struct nir_gpu_av_pass *pass, nir_instr *instr, struct ray *ray)
{
   nir_builder *b = &pass->b;
   if (!nir_gpu_av_checks(pass, GPU_AV_RAY_ARGS))
      return NULL;

   judge_flags(pass, ray);
   judge_range(b, ray);
   judge_vector(b, ray, ray->direction, GPU_AV_RULE_QUERY_INFINITE_DIRECTION,
                GPU_AV_RULE_QUERY_NAN_DIRECTION);
   judge_vector(b, ray, ray->origin, GPU_AV_RULE_QUERY_INFINITE_ORIGIN,
                GPU_AV_RULE_QUERY_NAN_ORIGIN);

   const struct gpu_av_site site = { .facts.kind = GPU_AV_SITE_RULE };
   if (!nir_gpu_av_add_marker(pass, instr, site, ray->broken.rule,
                              nir_vec(b, ray->broken.values, GPU_AV_FAULT_VALUES)))
      return NULL;
   return nir_ine_imm(b, ray->broken.rule, GPU_AV_RULE_NONE);
}

/* The same for the descriptor.  A structure that is made from an address has none. */
static nir_def *
mark_structure(struct nir_gpu_av_pass *pass, nir_instr *instr, const struct ray *ray)
{
   nir_builder *b = &pass->b;
   uint32_t needs = nir_gpu_av_testable(pass, STRUCTURE_NEEDS);
   struct nir_gpu_av_binding binding;
   if (nir_gpu_av_checks(pass, GPU_AV_BUILD_ARGS) && !pass->options->heaps)
      needs |= GPU_AV_DESC_COMPLETE;
   if (!needs)
      return NULL;
   if (!nir_gpu_av_chase_descriptor(b, ray->structure->ssa, &binding)) {
      nir_gpu_av_note_gap(pass, GPU_AV_GAP_STRUCTURE_ADDRESS);
      return NULL;
   }

   const struct nir_gpu_av_descriptor descriptor = nir_gpu_av_look_up(pass, &binding, needs);
   const struct gpu_av_site site = {
      .facts = {
         .kind = GPU_AV_SITE_STRUCTURE,
         .rule = own_rule(ray, GPU_AV_RULE_QUERY_UNBUILT),
         .set = binding.set,
         .binding = binding.binding,
         .needs = needs,
      },
      .text = nir_gpu_av_binding_name(b->shader, &binding),
   };
   if (!nir_gpu_av_add_marker(pass, instr, site, nir_iand_imm(b, descriptor.missing, needs),
                              binding.element))
      return NULL;

   /* The driver reads the descriptor even if the result is not used. */
   if (descriptor.past_end && nir_gpu_av_blocks(pass)) {
      nir_src_rewrite(ray->structure, nir_gpu_av_existing_descriptor(
                                         b, ray->structure->ssa, &binding, descriptor.past_end));
   }
   return descriptor.invalid;
}

static void
test_site(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *marker,
          const struct gpu_av_site_facts *site, struct nir_gpu_av_fault *fault)
{
   *fault = (struct nir_gpu_av_fault){
      .bad = nir_ine_imm(&pass->b, marker->src[0].ssa, 0),
      .detail = marker->src[0].ssa,
      .values = { NULL, marker->src[1].ssa },
      .fatal = true,
   };
}

/* Queries and traces both have the origin, tMin, the direction and tMax in a row. */
static void
mark_ray(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *intr, unsigned structure,
         unsigned origin)
{
   nir_builder *b = &pass->b;
   struct ray ray = {
      .structure = &intr->src[structure],
      .flags = intr->src[structure + 1].ssa,
      .origin = intr->src[origin].ssa,
      .t_min = intr->src[origin + 1].ssa,
      .direction = intr->src[origin + 2].ssa,
      .t_max = intr->src[origin + 3].ssa,
      .is_trace = intr->intrinsic == nir_intrinsic_trace_ray,
   };

   nir_def *invalid = mark_structure(pass, &intr->instr, &ray);
   nir_def *bad = nir_gpu_av_or(b, invalid, mark_arguments(pass, &intr->instr, &ray));
   if (nir_gpu_av_blocks(pass))
      nir_src_rewrite(ray.structure, nir_gpu_av_zero_if(b, bad, ray.structure->ssa));
}

static void
mark_hit(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *intr)
{
   nir_builder *b = &pass->b;
   nir_def *kind = intr->src[1].ssa;
   nir_def *bad = nir_ugt_imm(b, kind, MAX_HIT_KIND);
   nir_def *rule = nir_gpu_av_rule_if(b, bad, GPU_AV_RULE_HIT_KIND, NULL);

   if (nir_gpu_av_mark_rule(pass, &intr->instr, rule, kind, nir_imm_int(b, MAX_HIT_KIND), NULL) &&
       nir_gpu_av_blocks(pass))
      nir_gpu_av_skip_if(b, &intr->instr, bad);
}

static void
mark(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   if (instr->type != nir_instr_type_intrinsic)
      return;

   nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
   if (intr->intrinsic == nir_intrinsic_rq_initialize)
      mark_ray(pass, intr, 1, 4);
   else if (intr->intrinsic == nir_intrinsic_trace_ray)
      mark_ray(pass, intr, 0, 6);
   else if (intr->intrinsic == nir_intrinsic_report_ray_intersection &&
            nir_gpu_av_checks(pass, GPU_AV_RAY_ARGS))
      mark_hit(pass, intr);
}

const struct nir_gpu_av_family nir_gpu_av_rays = {
   .mark = mark,
   .test = test_site,
   .site_kind = GPU_AV_SITE_STRUCTURE,
};
