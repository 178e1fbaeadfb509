/* SPDX-License-Identifier: MIT */

/* Takes an exported primitive to the screen: culling, clipping and the viewport.  Points and lines
 * become two triangles each.
 */

#include "stages.h"

/* Clipping to the viewport is left to the scissors, as on a card.  This many viewports around it
 * keep the rasterizer's numbers exact.
 */
#define GUARD_BAND 64.0f

#define USER_DISTANCES 8
#define PLANES         (6 + USER_DISTANCES)
/* In a primitive's export. */
#define NULL_PRIMITIVE BITFIELD_BIT(31)

struct clip_vertex {
   float position[4], distances[USER_DISTANCES], i, j;
};

struct polygon {
   unsigned count;
   struct clip_vertex vertices[3 + 2 * PLANES];
};

static void
refuse_unmodelled(const struct queue *q)
{
   const uint32_t mode = REG(q, R_028814_PA_SU_SC_MODE_CNTL);
   const bool has_bias = uif(REG(q, R_028B80_PA_SU_POLY_OFFSET_FRONT_SCALE)) != 0 ||
                         uif(REG(q, R_028B84_PA_SU_POLY_OFFSET_FRONT_OFFSET)) != 0;

   if (G_028814_POLY_MODE(mode))
      unsupported("a polygon mode other than fill");
   if (G_028814_POLY_OFFSET_FRONT_ENABLE(mode) && has_bias)
      unsupported("depth bias");
   if (G_028A48_LINE_STIPPLE_ENABLE(REG(q, R_028A48_PA_SC_MODE_CNTL_0)))
      unsupported("stippled lines");
   if (G_028C4C_OVER_RAST_ENABLE(REG(q, R_028C4C_PA_SC_CONSERVATIVE_RASTERIZATION_CNTL)) ||
       G_028C4C_UNDER_RAST_ENABLE(REG(q, R_028C4C_PA_SC_CONSERVATIVE_RASTERIZATION_CNTL)))
      unsupported("conservative rasterization");
   if (REG(q, R_03098C_GE_VRS_RATE) ||
       G_02881C_USE_VTX_VRS_RATE(REG(q, R_02881C_PA_CL_VS_OUT_CNTL)))
      unsupported("a shading rate");
}

static struct clip_vertex
load_vertex(const struct queue *q, const struct primitive *p, unsigned corner)
{
   const uint32_t outputs = REG(q, R_02881C_PA_CL_VS_OUT_CNTL);
   const bool has_distances[2] = { G_02881C_VS_OUT_CCDIST0_VEC_ENA(outputs),
                                   G_02881C_VS_OUT_CCDIST1_VEC_ENA(outputs) };
   const unsigned thread = p->vertices[corner];
   struct clip_vertex v = { .i = corner == 1, .j = corner == 2 };

   /* The position exports that exist are numbered without gaps. */
   unsigned target = EXPORT_POSITION + G_02881C_VS_OUT_MISC_VEC_ENA(outputs);
   memcpy(v.position, p->geometry->exports[EXPORT_POSITION][thread], sizeof(v.position));
   for (unsigned i = 0; i < 2; i++) {
      if (has_distances[i])
         memcpy(v.distances + 4 * i, p->geometry->exports[++target][thread], 4 * sizeof(float));
   }
   return v;
}

/* Negative outside.  A plane that is off has everything inside. */
static float
distance_to(const struct queue *q, unsigned plane, const struct clip_vertex *v)
{
   const uint32_t clip = REG(q, R_028810_PA_CL_CLIP_CNTL);
   const float z = v->position[2], w = v->position[3];

   if (plane < 4)
      return GUARD_BAND * w + (plane % 2 ? -1 : 1) * v->position[plane / 2];
   if (plane == 4)
      return G_028810_ZCLIP_NEAR_DISABLE(clip) ? 1 : G_028810_DX_CLIP_SPACE_DEF(clip) ? z : w + z;
   if (plane == 5)
      return G_028810_ZCLIP_FAR_DISABLE(clip) ? 1 : w - z;
   return REG(q, R_02881C_PA_CL_VS_OUT_CNTL) & S_02881C_CLIP_DIST_ENA_0(1) << (plane - 6)
             ? v->distances[plane - 6]
             : 1;
}

static struct clip_vertex
between(const struct clip_vertex *a, const struct clip_vertex *b, float t)
{
   struct clip_vertex v = { .i = a->i + t * (b->i - a->i), .j = a->j + t * (b->j - a->j) };
   for (unsigned c = 0; c < 4; c++)
      v.position[c] = a->position[c] + t * (b->position[c] - a->position[c]);
   for (unsigned c = 0; c < USER_DISTANCES; c++)
      v.distances[c] = a->distances[c] + t * (b->distances[c] - a->distances[c]);
   return v;
}

static void
clip_to_plane(const struct queue *q, unsigned plane, struct polygon *polygon, bool is_closed)
{
   const unsigned count = polygon->count;
   float distances[ARRAY_SIZE(polygon->vertices)];
   bool all_inside = true;
   for (unsigned i = 0; i < count; i++) {
      distances[i] = distance_to(q, plane, &polygon->vertices[i]);
      all_inside &= distances[i] >= 0;
   }
   if (all_inside)
      return;

   const struct polygon old = *polygon;
   polygon->count = 0;
   for (unsigned i = 0; i < count && polygon->count + 2 <= ARRAY_SIZE(polygon->vertices); i++) {
      const unsigned next = (i + 1) % count;
      const unsigned in = distances[i] >= 0 ? i : next, out = i + next - in;
      if (distances[i] >= 0)
         polygon->vertices[polygon->count++] = old.vertices[i];
      if ((is_closed || next) && distances[in] >= 0 && distances[out] < 0) {
         polygon->vertices[polygon->count++] =
            between(&old.vertices[in], &old.vertices[out],
                    distances[in] / (distances[in] - distances[out]));
      }
   }
}

static bool
is_culled(const struct queue *q, const struct polygon *polygon)
{
   const uint32_t outputs = REG(q, R_02881C_PA_CL_VS_OUT_CNTL);
   for (unsigned d = 0; d < USER_DISTANCES; d++) {
      bool outside = outputs & S_02881C_CULL_DIST_ENA_0(1) << d;
      for (unsigned i = 0; i < polygon->count; i++)
         outside &= polygon->vertices[i].distances[d] < 0;
      if (outside)
         return true;
   }
   return false;
}

/* Returns false for a vertex that is nowhere, whose primitive a card discards. */
static bool
to_screen(const struct queue *q, const struct primitive *p, const struct clip_vertex *v,
          struct screen_vertex *result)
{
   /* A scale and an offset for each axis. */
   const uint32_t *viewport = &REG(q, R_02843C_PA_CL_VPORT_XSCALE) + 6 * p->viewport;
   const bool in_window_space = G_028818_VTX_XY_FMT(REG(q, R_028818_PA_CL_VTE_CNTL));
   const float inverse_w = in_window_space ? v->position[3] : 1 / v->position[3];
   float at[3];
   for (unsigned axis = 0; axis < 3; axis++) {
      at[axis] = v->position[axis];
      if (!in_window_space)
         at[axis] = at[axis] * inverse_w * uif(viewport[2 * axis]) + uif(viewport[2 * axis + 1]);
   }

   *result = (struct screen_vertex){ at[0], at[1], at[2], inverse_w, v->i, v->j };
   return fabsf(at[0]) < 0x1p21f && fabsf(at[1]) < 0x1p21f && !isnan(at[2]);
}

static struct screen_vertex
moved(struct screen_vertex v, float dx, float dy)
{
   v.x += dx;
   v.y += dy;
   return v;
}

static void
draw_quadrilateral(struct queue *q, const struct primitive *p, const struct screen_vertex v[4])
{
   begin_fragments(q, p);
   rasterize_triangle(q, p, v);
   rasterize_triangle(q, p, (struct screen_vertex[]){ v[0], v[2], v[3] });
}

/* Its weights are its sprite coordinates. */
static void
draw_point(struct queue *q, const struct primitive *p, struct screen_vertex v, float size)
{
   struct screen_vertex corners[3];
   for (unsigned c = 0; c < 3; c++) {
      v.i = c == 1;
      v.j = c == 2;
      corners[c] = moved(v, (v.i - 0.5f) * size, (v.j - 0.5f) * size);
   }
   if (size > 0) {
      begin_fragments(q, p);
      rasterize_rectangle(q, p, corners);
   }
}

/* A rectangle, or the parallelogram that Vulkan allows in place of the diamond rule. */
static void
draw_line(struct queue *q, const struct primitive *p, struct screen_vertex a,
          struct screen_vertex b)
{
   const float half_width = G_028A08_WIDTH(REG(q, R_028A08_PA_SU_LINE_CNTL)) / 16.0f;
   const float dx = b.x - a.x, dy = b.y - a.y, length = hypotf(dx, dy);
   if (length == 0)
      return;

   float x = fabsf(dx) < fabsf(dy) ? half_width : 0, y = half_width - x;
   if (G_028BDC_PERPENDICULAR_ENDCAP_ENA(REG(q, R_028BDC_PA_SC_LINE_CNTL))) {
      x = -dy / length * half_width;
      y = dx / length * half_width;
   }
   draw_quadrilateral(q, p,
                      (struct screen_vertex[]){ moved(a, x, y), moved(b, x, y), moved(b, -x, -y),
                                                moved(a, -x, -y) });
}

static void
draw_polygon(struct queue *q, struct primitive *p, const struct screen_vertex *v, unsigned count)
{
   const uint32_t mode = REG(q, R_028814_PA_SU_SC_MODE_CNTL);
   double area = 0;
   for (unsigned i = 0; i < count; i++)
      area += (double)v[i].x * v[(i + 1) % count].y - (double)v[(i + 1) % count].x * v[i].y;

   p->is_front = (area < 0) != G_028814_FACE(mode);
   if (p->is_front ? G_028814_CULL_FRONT(mode) : G_028814_CULL_BACK(mode))
      return;

   begin_fragments(q, p);
   for (unsigned i = 2; i < count; i++)
      rasterize_triangle(q, p, (struct screen_vertex[]){ v[0], v[i - 1], v[i] });
}

/* The layer and viewport come with the provoking vertex, or with a mesh shader's primitive. */
static void
choose_layer(const struct queue *q, struct primitive *p)
{
   const uint32_t outputs = REG(q, R_02881C_PA_CL_VS_OUT_CNTL);
   const uint32_t payload = REG(q, R_028A98_VGT_DRAW_PAYLOAD_CNTL);
   const uint32_t misc = p->geometry->exports[EXPORT_POSITION + 1][p->vertices[p->provoking]][2];
   const uint32_t own = p->geometry->exports[EXPORT_PRIMITIVE][p->index][1];

   if (G_02881C_USE_VTX_RENDER_TARGET_INDX(outputs))
      p->layer = BITS(misc, 0, 13);
   if (G_02881C_USE_VTX_VIEWPORT_INDX(outputs))
      p->viewport = BITS(misc, 16, 4);
   if (G_028A98_EN_PRIM_PAYLOAD(payload)) {
      p->layer |= gpu.gfx >= GFX11 ? BITS(own, 0, 13) : BITS(own, 17, 3);
      p->viewport |= BITS(own, 20, 4);
   }
}

void
draw_primitive(struct queue *q, const struct group *geometry, unsigned index, unsigned type)
{
   const uint32_t packed = geometry->exports[EXPORT_PRIMITIVE][index][0];
   const uint32_t clip = REG(q, R_028810_PA_CL_CLIP_CNTL);
   if (packed & NULL_PRIMITIVE || G_028810_DX_RASTERIZATION_KILL(clip))
      return;
   refuse_unmodelled(q);

   const unsigned corners = corners_of(type);
   const bool last_provokes = G_028814_PROVOKING_VTX_LAST(REG(q, R_028814_PA_SU_SC_MODE_CNTL));
   struct primitive p = { geometry, index, .provoking = last_provokes ? corners - 1 : 0,
                          .is_front = true };
   struct polygon polygon;
   polygon.count = corners;
   for (unsigned c = 0; c < 3; c++) {
      p.vertices[c] = BITS(packed, c < corners ? 10 * c : 0, 8);
      polygon.vertices[c] = load_vertex(q, &p, c);
      p.inverse_w[c] = 1 / polygon.vertices[c].position[3];
   }
   choose_layer(q, &p);

   count_statistic(q, CLIPPER_INVOCATIONS, 1);
   if (is_culled(q, &polygon))
      return;
   for (unsigned plane = 0;
        plane < PLANES && !G_028810_CLIP_DISABLE(clip) && type <= V_028A6C_TRISTRIP; plane++)
      clip_to_plane(q, plane, &polygon, corners == 3);
   if (polygon.count < corners)
      return;

   struct screen_vertex v[ARRAY_SIZE(polygon.vertices)] = { 0 };
   for (unsigned i = 0; i < polygon.count; i++) {
      if (!to_screen(q, &p, &polygon.vertices[i], &v[i]))
         return;
   }
   count_statistic(q, CLIPPER_PRIMITIVES, 1);
   queue_access_as_shader(q, UNIT_FRAGMENT);

   if (type == V_028A6C_POINTLIST) {
      const bool has_size = G_02881C_USE_VTX_POINT_SIZE(REG(q, R_02881C_PA_CL_VS_OUT_CNTL));
      const float size = uif(geometry->exports[EXPORT_POSITION + 1][p.vertices[0]][0]);
      const float most = G_028A04_MAX_SIZE(REG(q, R_028A04_PA_SU_POINT_MINMAX)) / 8.0f;
      draw_point(q, &p, v[0],
                 has_size ? MIN2(size, most)
                          : G_028A00_WIDTH(REG(q, R_028A00_PA_SU_POINT_SIZE)) / 8.0f);
   } else if (type == V_028A6C_LINESTRIP) {
      draw_line(q, &p, v[0], v[1]);
   } else if (type == V_028A6C_TRISTRIP) {
      draw_polygon(q, &p, v, polygon.count);
   } else {
      begin_fragments(q, &p);
      rasterize_rectangle(q, &p, v);
   }
   flush_fragments(q);
}
