/* SPDX-License-Identifier: MIT */

/* Launches the workgroups of vertex, evaluation, geometry and mesh shaders. */

#include "stages.h"

#define FIRST_USER_SGPR 8
/* The system SGPRs of merged stages. */
enum { SGPR_RINGS = 0, SGPR_GROUP_INFO = 2, SGPR_WAVE_INFO = 3 };
/* A vertex's inputs come after a primitive's. */
#define FIRST_VERTEX_VGPR 5

/* The inputs of the next workgroup. */
static struct {
   unsigned vertex_count, primitive_count;
   struct vertex_input vertices[MOST_THREADS];
   struct {
      uint8_t corners[3];
      uint32_t id;
   } primitives[MOST_THREADS];
} batch;

static struct group geometry;

static uint32_t
stages_of(const struct queue *q)
{
   return REG(q, R_028B54_VGT_SHADER_STAGES_EN);
}

static bool
is_ngg(const struct queue *q)
{
   return G_028B54_PRIMGEN_EN(stages_of(q));
}

static uint32_t
group_info(unsigned vertices, unsigned primitives)
{
   return vertices << 12 | primitives << 22;
}

struct wave *
start_merged(struct queue *q, struct group *group, bool is_hull, unsigned threads, unsigned first,
             unsigned second)
{
   const uint32_t rsrc2 =
      REG(q, is_hull ? R_00B42C_SPI_SHADER_PGM_RSRC2_HS : R_00B22C_SPI_SHADER_PGM_RSRC2_GS);
   const uint32_t tmpring = REG(q, R_0286E8_SPI_TMPRING_SIZE);
   const uint32_t *rings, *user_data;

   /* GFX11 has no use for the second stage's address, and passes the rings in its place. */
   if (is_hull) {
      set_program(group,
                  address_in(q, R_00B520_SPI_SHADER_PGM_LO_LS, R_00B524_SPI_SHADER_PGM_HI_LS),
                  G_028B54_HS_W32_EN(stages_of(q)), REG(q, R_00B428_SPI_SHADER_PGM_RSRC1_HS), rsrc2,
                  tmpring);
      group->lds_size = G_00B42C_LDS_SIZE_GFX10(rsrc2) * LDS_GRANULE;
      rings = &REG(q, gpu.gfx >= GFX11 ? R_00B420_SPI_SHADER_PGM_LO_HS
                                       : R_00B408_SPI_SHADER_USER_DATA_ADDR_LO_HS);
      user_data = &REG(q, R_00B430_SPI_SHADER_USER_DATA_HS_0);
   } else {
      set_program(group,
                  address_in(q, R_00B320_SPI_SHADER_PGM_LO_ES, R_00B324_SPI_SHADER_PGM_HI_ES),
                  G_028B54_GS_W32_EN(stages_of(q)), REG(q, R_00B228_SPI_SHADER_PGM_RSRC1_GS), rsrc2,
                  tmpring);
      group->lds_size = G_00B22C_LDS_SIZE(rsrc2) * LDS_GRANULE;
      rings = &REG(q, gpu.gfx >= GFX11 ? R_00B220_SPI_SHADER_PGM_LO_GS
                                       : R_00B208_SPI_SHADER_USER_DATA_ADDR_LO_GS);
      user_data = &REG(q, R_00B230_SPI_SHADER_USER_DATA_GS_0);
   }
   group->primitives = second;

   queue_access_as_shader(q, UNIT_VERTEX);
   struct wave *waves = start_group(group, align(threads, group->lanes));

   for (struct wave *w = waves; w < waves + group->waves; w++) {
      const unsigned before = w->index * w->lanes;
      memcpy(&w->s[SGPR_RINGS], rings, 8);
      memcpy(&w->s[FIRST_USER_SGPR], user_data, 4 * user_sgprs(rsrc2));
      w->s[SGPR_GROUP_INFO] = is_hull || !is_ngg(q) ? 0 : group_info(first, second);
      w->s[SGPR_WAVE_INFO] = MIN2(first - MIN2(first, before), w->lanes) |
                             MIN2(second - MIN2(second, before), w->lanes) << 8 | w->index << 24 |
                             group->waves << 28;
      /* The offsets into the rings and scratch, and in GFX11's hull shader the wave's index. */
      w->s[4] = 0;
      w->s[5] = is_hull && gpu.gfx >= GFX11 ? w->index : 0;
   }
   return waves;
}

static void
run_and_rasterize(struct queue *q)
{
   const uint32_t type = gpu.gfx >= GFX11
                            ? G_030998_OUTPRIM_TYPE(REG(q, R_030998_VGT_GS_OUT_PRIM_TYPE))
                            : G_028A6C_OUTPRIM_TYPE(REG(q, R_028A6C_VGT_GS_OUT_PRIM_TYPE));
   geometry.emitted = 0;
   run_group(&geometry);

   const struct group *exporter = is_ngg(q) ? &geometry : run_copy_shader(q, &geometry, type);
   if (exporter->primitives > MOST_THREADS)
      fault("a workgroup allocates %u primitives", exporter->primitives);
   for (unsigned i = 0; i < exporter->primitives; i++)
      draw_primitive(q, exporter, i, type);
}

void
begin_geometry(const struct queue *q)
{
   if (gpu.gfx < GFX10_3 || gpu.gfx >= GFX12)
      unsupported("draws on this chip");
   if (!is_ngg(q) && !G_028B54_GS_EN(stages_of(q)))
      unsupported("a vertex shader without NGG");

   /* A fault may have left some. */
   batch.vertex_count = batch.primitive_count = 0;
}

static unsigned
geometry_instances(const struct queue *q)
{
   const uint32_t count = REG(q, R_028B90_VGT_GS_INSTANCE_CNT);
   if (!G_028B54_GS_EN(stages_of(q)) || !G_028B90_ENABLE(count))
      return 1;
   return MAX2(G_028B90_CNT(count), 1);
}

/* Runs some instances of each primitive of the batch. */
static void
run_batch(struct queue *q, unsigned first_instance, unsigned instances)
{
   const uint32_t stages = stages_of(q);
   const bool has_gs = G_028B54_GS_EN(stages), has_tess = G_028B54_HS_EN(stages);
   const unsigned inputs = batch.primitive_count * instances;
   const unsigned outputs = has_gs && is_ngg(q) ? inputs * REG(q, R_028B38_VGT_GS_MAX_VERT_OUT) : 0;
   const unsigned threads = MAX3(batch.vertex_count, inputs, outputs);
   if (threads > MOST_THREADS)
      fault("an NGG workgroup of %u threads", threads);

   geometry.stage = has_gs ? "geometry" : has_tess ? "evaluation" : "vertex";
   struct wave *waves = start_merged(q, &geometry, false, threads, batch.vertex_count, inputs);

   /* A geometry shader is told how many vertices its workgroup may emit. */
   for (struct wave *w = waves; outputs && w < waves + geometry.waves; w++)
      w->s[SGPR_GROUP_INFO] = group_info(outputs, inputs);

   for (unsigned t = 0; t < inputs; t++) {
      struct wave *w = &waves[t / geometry.lanes];
      const unsigned l = t % w->lanes;
      const uint8_t *c = batch.primitives[t / instances].corners;
      w->v[0][l] =
         G_028B54_PRIMGEN_PASSTHRU_EN(stages) ? c[0] | c[1] << 10 | c[2] << 20 : c[0] | c[1] << 16;
      w->v[1][l] = c[2];
      w->v[2][l] = batch.primitives[t / instances].id;
      w->v[3][l] = first_instance + t % instances;
   }
   for (unsigned t = 0; t < batch.vertex_count; t++) {
      struct wave *w = &waves[t / geometry.lanes];
      for (unsigned i = 0; i < ARRAY_SIZE(batch.vertices[t].vgprs); i++)
         w->v[FIRST_VERTEX_VGPR + i][t % w->lanes] = batch.vertices[t].vgprs[i];
   }

   count_statistic(q, has_tess ? DS_INVOCATIONS : VS_INVOCATIONS, batch.vertex_count);
   count_statistic(q, GS_INVOCATIONS, has_gs ? inputs : 0);
   run_and_rasterize(q);
}

void
flush_primitives(struct queue *q)
{
   const unsigned instances = geometry_instances(q);
   const bool one_each =
      !is_ngg(q) || G_028B90_EN_MAX_VERT_OUT_PER_GS_INSTANCE(REG(q, R_028B90_VGT_GS_INSTANCE_CNT));

   for (unsigned i = 0; batch.primitive_count && i < instances; i += one_each ? 1 : instances)
      run_batch(q, i, one_each ? 1 : instances);
   batch.vertex_count = batch.primitive_count = 0;
}

static bool
has_room(const struct queue *q, unsigned corners)
{
   const uint32_t old = REG(q, R_028A44_VGT_GS_ONCHIP_CNTL), new = REG(q, R_03096C_GE_CNTL);
   const unsigned vertices =
      gpu.gfx >= GFX11 ? G_03096C_VERTS_PER_SUBGRP(new) : G_028A44_ES_VERTS_PER_SUBGRP(old);
   const unsigned primitives =
      gpu.gfx >= GFX11 ? G_03096C_PRIMS_PER_SUBGRP(new) : G_028A44_GS_PRIMS_PER_SUBGRP(old);

   return batch.primitive_count < (is_ngg(q) ? MIN2(primitives, MOST_THREADS) : 1) &&
          batch.vertex_count + corners <= MIN2(vertices, MOST_THREADS);
}

/* Vertices are shared within a workgroup, as on a card. */
void
add_primitive(struct queue *q, const struct vertex_input *vertices, unsigned corners, uint32_t id)
{
   if (!has_room(q, corners))
      flush_primitives(q);

   uint8_t *slots = memset(batch.primitives[batch.primitive_count].corners, 0, 3);
   for (unsigned c = 0; c < corners; c++) {
      unsigned i = 0;
      while (i < batch.vertex_count &&
             memcmp(&batch.vertices[i], &vertices[c], sizeof(*vertices)) != 0)
         i++;
      if (i == batch.vertex_count)
         batch.vertices[batch.vertex_count++] = vertices[c];
      slots[c] = i;
   }
   batch.primitives[batch.primitive_count++].id = id;
}

void
draw_meshes(struct queue *q, const uint32_t size[3])
{
   const uint32_t shape = REG(q, R_00B2B0_SPI_SHADER_GS_MESHLET_DIM);
   const unsigned width = G_00B2B0_MESHLET_NUM_THREAD_X(shape) + 1;
   const unsigned height = G_00B2B0_MESHLET_NUM_THREAD_Y(shape) + 1;
   const unsigned depth = G_00B2B0_MESHLET_NUM_THREAD_Z(shape) + 1;
   const unsigned threads = gpu.gfx >= GFX11 ? G_00B2B0_MESHLET_THREADGROUP_SIZE(shape) + 1
                                             : REG(q, R_028B38_VGT_GS_MAX_VERT_OUT);
   begin_geometry(q);
   geometry.stage = "mesh";

   for (uint64_t i = 0; i < (uint64_t)size[0] * size[1] * size[2]; i++) {
      struct wave *waves = start_merged(q, &geometry, false, threads, 1, 1);
      for (unsigned t = 0; t < geometry.waves * geometry.lanes; t++) {
         struct wave *w = &waves[t / geometry.lanes];
         if (gpu.gfx >= GFX11) {
            /* The workgroup's id shares two SGPRs with the offsets into rings. */
            w->s[4] = i % size[0] | i / size[0] % size[1] << 16;
            w->s[5] = i / size[0] / size[1] << 16;
            w->v[0][t % w->lanes] =
               pack_local_id(t % width, t / width % height, t / width / height);
         } else {
            w->v[FIRST_VERTEX_VGPR + VGPR_VERTEX_ID][t % w->lanes] = i;
         }
      }
      run_and_rasterize(q);
      count_statistic(q, MS_INVOCATIONS, width * height * depth);
      count_statistic(q, MS_PRIMITIVES, geometry.primitives);
   }
}
