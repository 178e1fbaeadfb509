/* SPDX-License-Identifier: MIT */

/* vertex-bounds.
 *
 * The host works out how many vertices and instances the bound buffers hold, and
 * each invocation compares its own indices.  No index buffer is scanned, so
 * restarts, offsets and indirect draws need no care.  Drivers already keep a bad
 * fetch inside its buffer, so there is nothing to block.
 */

#include "nir_gpu_av_checks.h"

static nir_def *
instance_limit(struct nir_gpu_av_pass *pass, unsigned index)
{
   nir_builder *b = &pass->b;
   nir_def *limit = nir_iadd_imm(b, pass->record,
                                 offsetof(struct gpu_av_record, instance_limits) +
                                    index * sizeof(struct gpu_av_instance_limit));
   nir_def *elements = nir_gpu_av_load_field(b, limit, struct gpu_av_instance_limit, elements);
   nir_def *divisor = nir_gpu_av_load_field(b, limit, struct gpu_av_instance_limit, divisor);

   /* Instance i fetches element first + (i - first) / divisor. */
   nir_def *first = nir_load_base_instance(b);
   nir_def *instances = nir_umul_2x32_64(b, nir_usub_sat(b, elements, first), divisor);
   nir_def *end = nir_umin_imm(b, nir_iadd(b, instances, nir_u2u64(b, first)), UINT32_MAX);
   return nir_bcsel(b, nir_ieq_imm(b, elements, UINT32_MAX), elements, nir_u2u32(b, end));
}

static nir_def *
reaches(nir_builder *b, nir_def *index, nir_def *limit)
{
   return nir_iand(b, nir_uge(b, index, limit), nir_ine_imm(b, limit, UINT32_MAX));
}

static uint32_t
consumed_inputs(nir_function_impl *impl)
{
   uint32_t locations = 0;

   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block) {
         nir_intrinsic_instr *load = nir_gpu_av_as_access(instr, nir_var_shader_in);
         const nir_variable *var = load ? nir_intrinsic_get_var(load, 0) : NULL;
         if (var && var->data.location >= VERT_ATTRIB_GENERIC0) {
            locations |= (uint32_t)BITFIELD64_RANGE(var->data.location - VERT_ATTRIB_GENERIC0,
                                                    glsl_count_attribute_slots(var->type, false));
         }
      }
   }
   return locations;
}

static void
mark_entry(struct nir_gpu_av_pass *pass)
{
   nir_builder *b = &pass->b;
   if (b->shader->info.stage != MESA_SHADER_VERTEX ||
       !nir_gpu_av_checks(pass, GPU_AV_VERTEX_BOUNDS))
      return;

   pass->options->table->vertex_inputs = consumed_inputs(b->impl);
   if (!pass->options->table->vertex_inputs)
      return;

   nir_def *vertex = nir_channel(b, pass->invocation, 0);
   nir_def *vertices = nir_gpu_av_load_field(b, pass->record, struct gpu_av_record, vertex_limit);
   nir_def *bad_vertex = reaches(b, vertex, vertices);

   nir_def *instance = nir_channel(b, pass->invocation, 1);
   nir_def *instances = instance_limit(pass, 0);
   for (unsigned i = 1; i < GPU_AV_INSTANCE_LIMITS; i++)
      instances = nir_umin(b, instances, instance_limit(pass, i));

   struct nir_gpu_av_broken_rule broken = { 0 };
   nir_gpu_av_try_rule(b, &broken, reaches(b, instance, instances), GPU_AV_RULE_INSTANCE_INDEX,
                       instance, instances, NULL);
   nir_gpu_av_try_rule(b, &broken, bad_vertex, GPU_AV_RULE_VERTEX_INDEX, vertex, vertices, NULL);
   nir_gpu_av_mark_rule(pass, NULL, broken.rule, broken.values[0], broken.values[1], NULL);
}

const struct nir_gpu_av_family nir_gpu_av_vertices = { .mark_entry = mark_entry };
