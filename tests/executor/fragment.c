/* SPDX-License-Identifier: MIT */

/* Gathers one primitive's quads into waves, and launches the fragment shader between the tests. */

#include "stages.h"

/* In the offset of SPI_PS_INPUT_CNTL: the input is a constant. */
#define NO_PARAMETER 0x20
/* GFX11's attribute ring interleaves so many threads' parameters. */
#define RING_THREADS 32

static struct group shader = { .stage = "fragment" };

static struct {
   const struct primitive *primitive;
   bool has_inputs;
   unsigned count;
   struct fragment fragments[64];
} pending;

static void
read_parameter(struct queue *q, unsigned thread, unsigned parameter, uint32_t value[4])
{
   if (gpu.gfx < GFX11) {
      memcpy(value, pending.primitive->geometry->exports[EXPORT_PARAMETER + parameter][thread], 16);
      return;
   }

   const uint32_t config = REG(q, R_0286C4_SPI_VS_OUT_CONFIG);
   const unsigned count = G_0286C4_VS_EXPORT_COUNT(config) + 1 + G_0286C4_PRIM_EXPORT_COUNT(config);
   const unsigned slot =
      (thread / RING_THREADS * count + parameter) * RING_THREADS + thread % RING_THREADS;
   mem_read(PATH_COHERENT, ((uint64_t)REG(q, R_031118_SPI_ATTRIBUTE_RING_BASE) << 16) + slot * 16,
            value, 16);
}

static void
load_input(struct queue *q, unsigned input, bool per_primitive)
{
   const struct primitive *p = pending.primitive;
   const uint32_t control = (&REG(q, R_028644_SPI_PS_INPUT_CNTL_0))[input];
   const unsigned offset = G_028644_OFFSET(control), constant = G_028644_DEFAULT_VAL(control);
   const bool flat = per_primitive || G_028644_FLAT_SHADE(control);
   if (offset & NO_PARAMETER && G_028644_FLAT_SHADE(control) && !G_028644_PT_SPRITE_TEX(control))
      unsupported("a fragment shader that reads each vertex's own value");

   uint32_t values[3][4];
   for (unsigned v = 0; v < 3; v++) {
      if (G_028644_PT_SPRITE_TEX(control)) {
         memcpy(values[v], (float[]){ v == 1, v == 2, 0, 1 }, 16);
      } else if (offset & NO_PARAMETER) {
         const float color = constant >> 1, alpha = constant & 1;
         memcpy(values[v], (float[]){ color, color, color, alpha }, 16);
      } else {
         read_parameter(q, per_primitive ? p->index : p->vertices[flat ? p->provoking : v], offset,
                        values[v]);
      }
   }

   for (unsigned c = 0; c < 4; c++) {
      memcpy(&shader.inputs[input][c][0], &values[0][c], 4);
      for (unsigned v = 1; v < 3; v++)
         shader.inputs[input][c][v] = flat ? 0 : uif(values[v][c]) - uif(values[0][c]);
   }
}

static void
load_inputs(struct queue *q)
{
   const uint32_t counts = REG(q, R_0286D8_SPI_PS_IN_CONTROL);
   const unsigned per_vertex = G_0286D8_NUM_INTERP(counts);

   for (unsigned i = 0;
        i < MIN2(per_vertex + G_0286D8_NUM_PRIM_INTERP(counts), ARRAY_SIZE(shader.inputs)); i++) {
      const uint32_t control = (&REG(q, R_028644_SPI_PS_INPUT_CNTL_0))[i];
      load_input(q, i, gpu.gfx >= GFX11 ? G_028644_PRIM_ATTR(control) : i >= per_vertex);
   }
   pending.has_inputs = true;
}

static void
load_vgprs(struct queue *q, struct wave *w, unsigned lane)
{
   const struct fragment *f = &pending.fragments[lane];
   const struct weights *center = &f->center;
   const bool at_sample = G_0286E0_POS_FLOAT_LOCATION(REG(q, R_0286E0_SPI_BARYC_CNTL)) == 2;
   const struct weights *position = at_sample ? &f->at_sample : center;

   /* In the order of the fields of SPI_PS_INPUT_ADDR. */
   const struct {
      unsigned count;
      uint32_t values[3];
   } inputs[] = {
      { 2, { fui(f->at_sample.perspective[0]), fui(f->at_sample.perspective[1]) } },
      { 2, { fui(center->perspective[0]), fui(center->perspective[1]) } },
      { 2, { fui(f->centroid.perspective[0]), fui(f->centroid.perspective[1]) } },
      { 3,
        { fui(center->perspective[0] * center->inverse_w),
          fui(center->perspective[1] * center->inverse_w), fui(center->inverse_w) } },
      { 2, { fui(f->at_sample.linear[0]), fui(f->at_sample.linear[1]) } },
      { 2, { fui(center->linear[0]), fui(center->linear[1]) } },
      { 2, { fui(f->centroid.linear[0]), fui(f->centroid.linear[1]) } },
      { 1, { JUNK } }, /* the line stipple */
      { 1, { fui(at_sample ? f->sample_x : f->x + 0.5f) } },
      { 1, { fui(at_sample ? f->sample_y : f->y + 0.5f) } },
      { 1, { fui(position->z) } },
      { 1, { fui(1 / position->inverse_w) } },
      { 1, { fui(pending.primitive->is_front ? 1 : -1) } },
      { 1, { pending.primitive->layer << 16 | f->sample << 8 } },
      { 1, { f->coverage } },
      { 1, { f->x | f->y << 16 } },
   };

   unsigned next = 0;
   u_foreach_bit(i, REG(q, R_0286D0_SPI_PS_INPUT_ADDR) & BITFIELD_MASK(ARRAY_SIZE(inputs))) {
      for (unsigned c = 0; c < inputs[i].count; c++)
         w->v[next++][lane] = inputs[i].values[c];
   }
}

/* A card does not run a shader whose results nothing takes, unless it is told to in one of the two
 * ways in si_shader_ps()'s table.
 */
static bool
needs_shader(const struct queue *q)
{
   const uint32_t control = REG(q, R_02880C_DB_SHADER_CONTROL);
   return REG(q, R_028238_CB_TARGET_MASK) & REG(q, R_02823C_CB_SHADER_MASK) ||
          G_02880C_Z_EXPORT_ENABLE(control) || G_02880C_KILL_ENABLE(control) ||
          G_02880C_MASK_EXPORT_ENABLE(control) || G_02880C_EXEC_ON_NOOP(control) ||
          (G_02880C_EXEC_ON_HIER_FAIL(control) && G_02880C_Z_ORDER(control) == V_02880C_LATE_Z);
}

static void
run_shader(struct queue *q)
{
   const uint32_t rsrc2 = REG(q, R_00B02C_SPI_SHADER_PGM_RSRC2_PS), users = user_sgprs(rsrc2);
   uint64_t covered = 0;
   for (unsigned l = 0; l < pending.count; l++)
      covered |= (uint64_t)(pending.fragments[l].coverage != 0) << l;

   if (!pending.has_inputs)
      load_inputs(q);

   /* After the user data come the primitive mask, and the offset into scratch. */
   struct wave *w = start_group(&shader, shader.lanes);
   memcpy(w->s, &REG(q, R_00B030_SPI_SHADER_USER_DATA_PS_0), 4 * users);
   w->s[users] = w->s[users + 1] = 0;
   memcpy(&w->s[EXEC], &covered, sizeof(covered));
   for (unsigned l = 0; l < pending.count; l++)
      load_vgprs(q, w, l);

   shader.alive = covered;
   count_statistic(q, PS_INVOCATIONS, __builtin_popcountll(covered));
   run_group(&shader);
}

static void
apply_exports(const struct queue *q, struct fragment *f, unsigned lane)
{
   const uint32_t control = REG(q, R_02880C_DB_SHADER_CONTROL),
                  *values = shader.exports[EXPORT_Z][lane];
   const unsigned format = G_028710_Z_EXPORT_FORMAT(REG(q, R_028710_SPI_SHADER_Z_FORMAT));

   if (G_02880C_KILL_ENABLE(control) && !(shader.alive >> lane & 1))
      f->coverage = 0;
   if (G_02880C_MASK_EXPORT_ENABLE(control))
      f->coverage &= values[format == V_028710_SPI_SHADER_UINT16_ABGR ? 1 : 2];
   for (unsigned i = 0; G_02880C_Z_EXPORT_ENABLE(control) && i < MOST_SAMPLES; i++)
      f->z[i] = uif(values[0]);
}

void
flush_fragments(struct queue *q)
{
   const bool was_tested = G_02880C_DEPTH_BEFORE_SHADER(REG(q, R_02880C_DB_SHADER_CONTROL));
   if (pending.count && needs_shader(q))
      run_shader(q);

   for (unsigned l = 0; l < pending.count; l++) {
      struct fragment *f = &pending.fragments[l];
      apply_exports(q, f, l);
      if (!was_tested)
         f->coverage = test_depth(q, pending.primitive, f, true);
      q->samples_passed += __builtin_popcount(f->coverage);
      if (f->coverage)
         write_colors(q, pending.primitive, f, &shader, l);
   }
   pending.count = 0;
}

void
begin_fragments(struct queue *q, const struct primitive *p)
{
   if (G_028B70_ALPHA_TO_MASK_ENABLE(REG(q, R_028B70_DB_ALPHA_TO_MASK)))
      unsupported("alpha to coverage");

   set_program(&shader, address_in(q, R_00B020_SPI_SHADER_PGM_LO_PS, R_00B024_SPI_SHADER_PGM_HI_PS),
               G_0286D8_PS_W32_EN(REG(q, R_0286D8_SPI_PS_IN_CONTROL)),
               REG(q, R_00B028_SPI_SHADER_PGM_RSRC1_PS), REG(q, R_00B02C_SPI_SHADER_PGM_RSRC2_PS),
               REG(q, R_0286E8_SPI_TMPRING_SIZE));
   pending.primitive = p;
   pending.has_inputs = false;
   pending.count = 0;
}

void
add_quad(struct queue *q, const struct fragment quad[4])
{
   const uint32_t control = REG(q, R_02880C_DB_SHADER_CONTROL), order = G_02880C_Z_ORDER(control);
   const bool forced = G_02880C_DEPTH_BEFORE_SHADER(control);
   const bool may_be_early =
      order == V_02880C_EARLY_Z_THEN_LATE_Z || order == V_02880C_EARLY_Z_THEN_RE_Z;
   unsigned any = 0;

   for (unsigned l = 0; l < 4; l++) {
      struct fragment *f = &pending.fragments[pending.count + l];
      *f = quad[l];
      if (forced || (may_be_early && !G_02880C_Z_EXPORT_ENABLE(control)))
         f->coverage = test_depth(q, pending.primitive, f, forced);
      any |= f->coverage;
   }

   pending.count += any ? 4 : 0;
   if (pending.count == shader.lanes)
      flush_fragments(q);
}
