/* SPDX-License-Identifier: MIT */

/* Makes primitives of a draw's indices. */

#include "stages.h"

#define MOST_CORNERS 32

struct topology {
   /* How many vertices a primitive has, and how many of them the next one has too. */
   unsigned corners, shared;
};

unsigned
index_size(const struct queue *q)
{
   const unsigned type = G_03090C_INDEX_TYPE(REG(q, R_03090C_VGT_INDEX_TYPE));
   return type == V_028A7C_VGT_INDEX_32 ? 4 : type == V_028A7C_VGT_INDEX_16 ? 2 : 1;
}

static struct topology
describe(const struct queue *q, unsigned type)
{
   const unsigned control_points = G_028B58_HS_NUM_INPUT_CP(REG(q, R_028B58_VGT_LS_HS_CONFIG));

   switch (type) {
   case V_008958_DI_PT_POINTLIST:
      return (struct topology){ 1 };
   case V_008958_DI_PT_LINELIST:
      return (struct topology){ 2 };
   case V_008958_DI_PT_LINESTRIP:
      return (struct topology){ 2, 1 };
   case V_008958_DI_PT_TRILIST:
   case V_008958_DI_PT_RECTLIST:
      return (struct topology){ 3 };
   case V_008958_DI_PT_TRIFAN:
   case V_008958_DI_PT_TRISTRIP:
      return (struct topology){ 3, 2 };
   case V_008958_DI_PT_QUADLIST:
      return (struct topology){ 4 };
   case V_008958_DI_PT_PATCH:
      if (!control_points || control_points > MOST_CORNERS)
         fault("a patch of %u control points", control_points);
      return (struct topology){ control_points };
   default:
      unsupported("the primitive type %u", type);
   }
}

/* Keeps a triangle's winding, and puts its provoking vertex first or last. */
static void
add_triangle(struct queue *q, unsigned type, bool is_odd, const struct vertex_input *v, uint32_t id)
{
   const bool last = G_028814_PROVOKING_VTX_LAST(REG(q, R_028814_PA_SU_SC_MODE_CNTL));

   if (type == V_008958_DI_PT_TRIFAN && !last)
      add_primitive(q, (struct vertex_input[]){ v[1], v[2], v[0] }, 3, id);
   else if (type == V_008958_DI_PT_TRISTRIP && is_odd && last)
      add_primitive(q, (struct vertex_input[]){ v[1], v[0], v[2] }, 3, id);
   else if (type == V_008958_DI_PT_TRISTRIP && is_odd)
      add_primitive(q, (struct vertex_input[]){ v[0], v[2], v[1] }, 3, id);
   else
      add_primitive(q, v, 3, id);
}

/* Both halves have its provoking vertex. */
static void
add_quadrilateral(struct queue *q, const struct vertex_input *v, uint32_t id)
{
   const bool last = G_028814_PROVOKING_VTX_LAST(REG(q, R_028814_PA_SU_SC_MODE_CNTL));

   add_primitive(q, (struct vertex_input[]){ v[0], v[1], v[2 + last] }, 3, id);
   add_primitive(q, (struct vertex_input[]){ v[last], v[2], v[3] }, 3, id);
}

static uint32_t
fetch_index(struct queue *q, const struct indices *indices, uint32_t i)
{
   uint32_t index = 0;
   if (i < indices->count) {
      mem_read(queue_access(q, ME, false), indices->address + (uint64_t)i * index_size(q), &index,
               index_size(q));
   }
   return index;
}

static void
draw_instance(struct queue *q, uint32_t count, const struct indices *indices, uint32_t instance)
{
   const unsigned type = G_030908_PRIM_TYPE(REG(q, R_030908_VGT_PRIMITIVE_TYPE));
   const struct topology topology = describe(q, type);
   const bool restarts = indices && G_03092C_RESET_EN(REG(q, R_03092C_GE_MULTI_PRIM_IB_RESET_EN));
   const uint32_t restart =
      REG(q, R_02840C_VGT_MULTI_PRIM_IB_RESET_INDX) & BITFIELD64_MASK(8 * index_size(q));
   struct vertex_input held[MOST_CORNERS];
   uint32_t held_count = 0, id = 0, in_strip = 0;

   for (uint32_t i = 0; i < count; i++) {
      const uint32_t index = indices ? fetch_index(q, indices, i) : i;
      if (restarts && index == restart) {
         held_count = in_strip = 0;
         continue;
      }

      held[held_count++] = (struct vertex_input){ { index, JUNK, JUNK, instance } };
      count_statistic(q, INPUT_VERTICES, 1);
      if (held_count < topology.corners)
         continue;

      count_statistic(q, INPUT_PRIMITIVES, 1);
      if (type == V_008958_DI_PT_PATCH)
         tessellate(q, held, id++);
      else if (topology.corners == 4)
         add_quadrilateral(q, held, id++);
      else if (topology.corners == 3)
         add_triangle(q, type, in_strip++ % 2, held, id++);
      else
         add_primitive(q, held, topology.corners, id++);

      /* A fan keeps its first vertex. */
      held_count = topology.shared;
      for (unsigned c = type == V_008958_DI_PT_TRIFAN; c < held_count; c++)
         held[c] = held[c + 1];
   }
}

void
draw(struct queue *q, uint32_t count, const struct indices *indices)
{
   /* GFX10.3 launches a mesh workgroup for each vertex. */
   if (gpu.gfx >= GFX10 && G_028B54_GS_FAST_LAUNCH(REG(q, R_028B54_VGT_SHADER_STAGES_EN))) {
      draw_meshes(q, (uint32_t[]){ count, 1, 1 });
      return;
   }

   begin_geometry(q);
   for (uint32_t instance = 0; count && instance < q->instances; instance++)
      draw_instance(q, count, indices, instance);
   flush_primitives(q);
}
