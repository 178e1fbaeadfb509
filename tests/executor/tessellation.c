/* SPDX-License-Identifier: MIT */

/* Runs a patch's control shader, in a workgroup of its own, and cuts the patch up with gallium's
 * tessellator.
 */

#include "tessellator/p_tessellator.h"
#include "stages.h"

static struct group hull = { .stage = "control" };

static void
run_control_shader(struct queue *q, const struct vertex_input *vertices, uint32_t patch_id)
{
   const uint32_t config = REG(q, R_028B58_VGT_LS_HS_CONFIG);
   const unsigned inputs = G_028B58_HS_NUM_INPUT_CP(config),
                  outputs = G_028B58_HS_NUM_OUTPUT_CP(config);
   if (outputs > 32)
      fault("a patch of %u control points", outputs);

   struct wave *w = start_merged(q, &hull, true, MAX2(inputs, outputs), inputs, outputs);
   for (unsigned l = 0; l < MAX2(inputs, outputs); l++) {
      w->v[0][l] = patch_id;
      w->v[1][l] = l << 8; /* the control point, above the patch's index in the workgroup */
      w->v[3][l] = l;
      if (l < inputs) {
         w->v[2][l] = vertices[l].vgprs[VGPR_VERTEX_ID];
         w->v[5][l] = vertices[l].vgprs[VGPR_INSTANCE_ID];
      }
   }

   count_statistic(q, VS_INVOCATIONS, inputs);
   count_statistic(q, HS_INVOCATIONS, 1);
   hull.announces_factors = false;
   run_group(&hull);
}

static struct pipe_tessellation_factors
read_factors(struct queue *q, unsigned domain)
{
   const unsigned outer = domain == V_028B6C_TESS_QUAD       ? 4
                          : domain == V_028B6C_TESS_TRIANGLE ? 3
                                                             : 2;
   const unsigned inner = outer - 2;
   float values[6];

   if (hull.announces_factors) {
      for (unsigned i = 0; i < ARRAY_SIZE(values); i++)
         values[i] = hull.announced_factor;
   } else {
      mem_read(PATH_COHERENT,
               address_in(q, R_030940_VGT_TF_MEMORY_BASE, R_030984_VGT_TF_MEMORY_BASE_HI), values,
               (outer + inner) * sizeof(float));
   }

   /* The hardware has the two factors of isolines the other way round. */
   struct pipe_tessellation_factors factors = { 0 };
   for (unsigned i = 0; i < outer; i++)
      factors.outer_tf[i] = values[domain == V_028B6C_TESS_ISOLINE ? 1 - i : i];
   for (unsigned i = 0; i < inner; i++)
      factors.inner_tf[i] = values[outer + i];
   return factors;
}

static struct pipe_tessellator *
get_tessellator(uint32_t parameters)
{
   static struct pipe_tessellator *tessellator;
   static uint32_t made_for;
   if (tessellator && made_for == parameters)
      return tessellator;

   const unsigned domain = G_028B6C_TYPE(parameters), topology = G_028B6C_TOPOLOGY(parameters);
   const unsigned spacing = G_028B6C_PARTITIONING(parameters);
   if (spacing == V_028B6C_PART_POW2)
      unsupported("partitioning by powers of two");

   if (tessellator)
      p_tess_destroy(tessellator);
   made_for = parameters;
   tessellator =
      p_tess_init(domain == V_028B6C_TESS_QUAD       ? MESA_PRIM_QUADS
                  : domain == V_028B6C_TESS_TRIANGLE ? MESA_PRIM_TRIANGLES
                                                     : MESA_PRIM_LINES,
                  spacing == V_028B6C_PART_FRAC_ODD    ? PIPE_TESS_SPACING_FRACTIONAL_ODD
                  : spacing == V_028B6C_PART_FRAC_EVEN ? PIPE_TESS_SPACING_FRACTIONAL_EVEN
                                                       : PIPE_TESS_SPACING_EQUAL,
                  topology == V_028B6C_OUTPUT_TRIANGLE_CW, topology == V_028B6C_OUTPUT_POINT);
   return tessellator;
}

void
tessellate(struct queue *q, const struct vertex_input *vertices, uint32_t patch_id)
{
   const uint32_t parameters = REG(q, R_028B6C_VGT_TF_PARAM),
                  topology = G_028B6C_TOPOLOGY(parameters);
   const unsigned corners = topology == V_028B6C_OUTPUT_POINT  ? 1
                            : topology == V_028B6C_OUTPUT_LINE ? 2
                                                               : 3;

   run_control_shader(q, vertices, patch_id);
   const struct pipe_tessellation_factors factors = read_factors(q, G_028B6C_TYPE(parameters));
   struct pipe_tessellator_data mesh = { 0 };
   p_tessellate(get_tessellator(parameters), &factors, &mesh);

   for (unsigned i = 0; i + corners <= mesh.num_indices; i += corners) {
      struct vertex_input points[3] = { 0 };
      for (unsigned c = 0; c < corners; c++) {
         points[c].vgprs[VGPR_TESS_U] = fui(mesh.domain_points_u[mesh.indices[i + c]]);
         points[c].vgprs[VGPR_TESS_V] = fui(mesh.domain_points_v[mesh.indices[i + c]]);
         points[c].vgprs[VGPR_PATCH_ID] = patch_id;
      }
      add_primitive(q, points, corners, patch_id);
   }

   /* The next patch has the same place in the rings. */
   flush_primitives(q);
}
