/* SPDX-License-Identifier: MIT */

/* mesh-output.
 *
 *    SetMeshOutputs(v, p);  vertices[i] = value;
 *
 * becomes
 *
 *    v and p within the maxima ? SetMeshOutputs(v, p) : SetMeshOutputs(0, 0);
 *    if (i < min(v, max_vertices)) vertices[i] = value;
 *
 * SPIR-V takes the operands of OpSetMeshOutputsEXT and OpEmitMeshTasksEXT from
 * the workgroup's first invocation, so only that one reports them.  Another knows
 * the counts only if they are uniform and it makes the call too.  Otherwise it
 * tests indices against the declared maxima: handing it the counts would take a
 * barrier and workgroup memory that the application may have used up.
 */

#include "util/set.h"
#include "nir_gpu_av_checks.h"

enum { VERTICES, PRIMITIVES };

static bool
checks_outputs(const struct nir_gpu_av_pass *pass)
{
   const shader_info *info = &pass->b.shader->info;
   return info->stage == MESA_SHADER_MESH && !info->mesh.nv &&
          pass->b.impl->function->is_entrypoint && nir_gpu_av_checks(pass, GPU_AV_MESH_OUTPUT);
}

bool
nir_gpu_av_is_mesh_element(const struct nir_gpu_av_pass *pass, nir_deref_instr *deref)
{
   return checks_outputs(pass) && deref->deref_type == nir_deref_type_array &&
          nir_deref_mode_is(deref, nir_var_shader_out) &&
          nir_deref_instr_parent(deref)->deref_type == nir_deref_type_var;
}

static nir_def *
declared_counts(nir_builder *b)
{
   return nir_imm_ivec2(b, b->shader->info.mesh.max_vertices_out,
                        b->shader->info.mesh.max_primitives_out);
}

static void
mark_entry(struct nir_gpu_av_pass *pass)
{
   nir_builder *b = &pass->b;
   if (!checks_outputs(pass))
      return;

   pass->mesh.varying = nir_gpu_av_find_varying(pass->mem_ctx, b->impl);
   pass->mesh.counts = nir_local_variable_create(b->impl, glsl_uvec2_type(), "gpu_av_counts");
   nir_store_var(b, pass->mesh.counts, declared_counts(b), 0x3);
}

static void
try_count(nir_builder *b, struct nir_gpu_av_broken_rule *broken, enum gpu_av_rule rule,
          nir_def *count, uint32_t most)
{
   nir_gpu_av_try_rule(b, broken, nir_ugt_imm(b, count, most), rule, count,
                       nir_imm_int(b, (int)most), NULL);
}

static nir_def *
is_first_invocation(nir_builder *b)
{
   return nir_ieq_imm(b, nir_load_local_invocation_index(b), 0);
}

/* Reports the instruction's first sources, and makes them zero if they are bad. */
static void
mark_counts(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *intr, unsigned sources,
            const struct nir_gpu_av_broken_rule *broken)
{
   nir_builder *b = &pass->b;
   nir_def *rule = nir_gpu_av_zero_if(b, nir_inot(b, is_first_invocation(b)), broken->rule);
   if (!nir_gpu_av_mark_rule(pass, &intr->instr, rule, broken->values[0], broken->values[1],
                             NULL) ||
       !nir_gpu_av_blocks(pass))
      return;

   /* Clamping would draw primitives that the shader may not have written. */
   nir_def *bad = nir_ine_imm(b, broken->rule, GPU_AV_RULE_NONE);
   for (unsigned i = 0; i < sources; i++)
      nir_src_rewrite(&intr->src[i], nir_gpu_av_zero_if(b, bad, intr->src[i].ssa));
}

static void
mark_announcement(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *intr)
{
   nir_builder *b = &pass->b;
   nir_def *declared = declared_counts(b), *known[2];

   for (unsigned i = VERTICES; i <= PRIMITIVES; i++) {
      nir_def *most = nir_channel(b, declared, i);
      known[i] = nir_umin(b, intr->src[i].ssa, most);
      if (_mesa_set_search(pass->mesh.varying, intr->src[i].ssa))
         known[i] = nir_bcsel(b, is_first_invocation(b), known[i], most);
   }
   nir_store_var(b, pass->mesh.counts, nir_vec(b, known, 2), 0x3);

   struct nir_gpu_av_broken_rule broken = { 0 };
   try_count(b, &broken, GPU_AV_RULE_MESH_PRIMITIVE_COUNT, intr->src[PRIMITIVES].ssa,
             b->shader->info.mesh.max_primitives_out);
   try_count(b, &broken, GPU_AV_RULE_MESH_VERTEX_COUNT, intr->src[VERTICES].ssa,
             b->shader->info.mesh.max_vertices_out);
   mark_counts(pass, intr, 2, &broken);
}

static nir_def *
multiply_saturated(nir_builder *b, nir_def *x, nir_def *y)
{
   return nir_u2u32(b, nir_umin_imm(b, nir_umul_2x32_64(b, x, y), UINT32_MAX));
}

static void
mark_launch(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *intr)
{
   nir_builder *b = &pass->b;
   nir_def *size[3];
   for (unsigned axis = 0; axis < 3; axis++)
      size[axis] = nir_channel(b, intr->src[0].ssa, axis);

   struct nir_gpu_av_broken_rule broken = { 0 };
   try_count(b, &broken, GPU_AV_RULE_TASK_LAUNCH_TOTAL,
             multiply_saturated(b, multiply_saturated(b, size[0], size[1]), size[2]),
             pass->options->max_mesh_workgroup_total);
   for (unsigned axis = 3; axis--;) {
      try_count(b, &broken, GPU_AV_RULE_TASK_LAUNCH_X + axis, size[axis],
                pass->options->max_mesh_workgroups[axis]);
   }
   mark_counts(pass, intr, 1, &broken);
}

/* The vertex or primitive that the instruction accesses, or NULL. */
static nir_deref_instr *
accessed_element(const struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   nir_intrinsic_instr *intr = nir_gpu_av_as_access(instr, nir_var_shader_out);
   nir_deref_instr *deref = intr ? nir_src_as_deref(intr->src[0]) : NULL;
   while (deref && !nir_gpu_av_is_mesh_element(pass, deref))
      deref = nir_deref_instr_parent(deref);
   return deref;
}

/* spirv_to_nir splits the store of a structure.  Returns the part after this one, or NULL. */
static nir_instr *
next_part(const struct nir_gpu_av_pass *pass, nir_instr *instr, const nir_deref_instr *element)
{
   nir_instr *next = nir_instr_next(instr);
   while (next && next->type != nir_instr_type_intrinsic)
      next = nir_instr_next(next);

   const nir_deref_instr *other = next ? accessed_element(pass, next) : NULL;
   const uint32_t spirv_offset = nir_gpu_av_spirv_offset(instr);
   return other && other->arr.index.ssa == element->arr.index.ssa && spirv_offset &&
                nir_gpu_av_spirv_offset(next) == spirv_offset
             ? next
             : NULL;
}

static nir_def *
highest_stored(nir_builder *b, nir_intrinsic_instr *store)
{
   nir_def *highest = NULL;
   u_foreach_bit(i, nir_intrinsic_write_mask(store)) {
      nir_def *component = nir_channel(b, store->src[1].ssa, i);
      highest = highest ? nir_umax(b, highest, component) : component;
   }
   return highest;
}

static void
mark_output(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *intr, nir_deref_instr *element)
{
   nir_builder *b = &pass->b;
   const nir_variable *var = nir_deref_instr_get_variable(element);
   const bool is_indices = var->data.location == VARYING_SLOT_PRIMITIVE_INDICES;
   const bool per_primitive =
      is_indices || var->data.per_primitive || (var->num_members && var->members[0].per_primitive);
   /* The rules for points, lines and triangles follow each other. */
   const unsigned shape = mesa_vertices_per_prim(b->shader->info.mesh.primitive_type) - 1;

   nir_def *counts = nir_load_var(b, pass->mesh.counts);
   struct nir_gpu_av_broken_rule broken = { 0 };

   nir_def *bad_vertex = NULL;
   if (is_indices && intr->intrinsic == nir_intrinsic_store_deref) {
      nir_def *vertex = highest_stored(b, intr), *vertices = nir_channel(b, counts, VERTICES);
      bad_vertex = nir_uge(b, vertex, vertices);
      nir_gpu_av_try_rule(b, &broken, bad_vertex, GPU_AV_RULE_MESH_POINT_VERTEX + shape, vertex,
                          vertices, NULL);
   }

   nir_def *index = nir_u2u32(b, element->arr.index.ssa);
   nir_def *limit = nir_channel(b, counts, per_primitive ? PRIMITIVES : VERTICES);
   nir_def *outside = nir_uge(b, index, limit);
   nir_gpu_av_try_rule(b, &broken, outside,
                       is_indices      ? GPU_AV_RULE_MESH_POINT_INDEX + shape
                       : per_primitive ? GPU_AV_RULE_MESH_PRIMITIVE_INDEX
                                       : GPU_AV_RULE_MESH_VERTEX_INDEX,
                       index, limit, NULL);

   const struct gpu_av_site site = {
      .facts = { .kind = GPU_AV_SITE_RULE, .access = nir_gpu_av_deref_access(intr) },
      .text = nir_gpu_av_deref_name(pass->mem_ctx, element, NULL),
   };
   if (&intr->instr != pass->mesh.next_part &&
       !nir_gpu_av_add_marker(pass, &intr->instr, site, broken.rule,
                              nir_gpu_av_rule_values(b, broken.values[0], broken.values[1], NULL)))
      return;

   pass->mesh.next_part = next_part(pass, &intr->instr, element);
   if (!nir_gpu_av_blocks(pass))
      return;

   /* Dropping this store would leave the primitive with whatever vertices memory held. */
   if (bad_vertex)
      nir_src_rewrite(&intr->src[1], nir_gpu_av_zero_if(b, bad_vertex, intr->src[1].ssa));
   nir_gpu_av_skip_if(b, &intr->instr, outside);
}

static void
mark_missing_payload(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   nir_builder *b = &pass->b;
   if (nir_gpu_av_mark_rule(pass, instr, nir_imm_int(b, GPU_AV_RULE_MISSING_PAYLOAD), NULL, NULL,
                            NULL) &&
       nir_gpu_av_blocks(pass))
      nir_gpu_av_skip_if(b, instr, nir_imm_true(b));
}

static void
mark(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   if (instr->type != nir_instr_type_intrinsic || !nir_gpu_av_checks(pass, GPU_AV_MESH_OUTPUT))
      return;

   nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
   nir_deref_instr *element = accessed_element(pass, instr);

   if (element)
      mark_output(pass, intr, element);
   else if (intr->intrinsic == nir_intrinsic_set_vertex_and_primitive_count && checks_outputs(pass))
      mark_announcement(pass, intr);
   else if (intr->intrinsic == nir_intrinsic_launch_mesh_workgroups ||
            intr->intrinsic == nir_intrinsic_launch_mesh_workgroups_with_payload_deref)
      mark_launch(pass, intr);
   else if (pass->options->lacks_task && nir_gpu_av_as_access(instr, nir_var_mem_task_payload))
      mark_missing_payload(pass, instr);
}

const struct nir_gpu_av_family nir_gpu_av_mesh = { .mark_entry = mark_entry, .mark = mark };
