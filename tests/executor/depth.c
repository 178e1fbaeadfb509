/* SPDX-License-Identifier: MIT */

/* The stencil and depth tests. */

#include "format.h"
#include "stages.h"

/* The fields for back faces follow those for front faces, in the same order. */
#define BACK_FUNC_SHIFT 12
#define BACK_OPS_SHIFT  12

static const struct format stencil_format = { 1, 8, UINT };

/* 0 for a float. */
static unsigned
unorm_bits(const struct queue *q)
{
   const unsigned format = G_028040_FORMAT(REG(q, R_028040_DB_Z_INFO));
   return format == V_028040_Z_16 ? 16 : format == V_028040_Z_24 ? 24 : 0;
}

static struct format
depth_format(const struct queue *q)
{
   return (struct format){ 1, unorm_bits(q) == 16 ? 16 : 32, UINT };
}

static uint64_t
sample_address(const struct queue *q, const struct primitive *p, const struct fragment *f,
               unsigned sample, bool of_stencil)
{
   const uint32_t info = REG(q, R_028040_DB_Z_INFO), view = REG(q, R_028008_DB_DEPTH_VIEW);
   const uint32_t size = REG(q, R_02801C_DB_DEPTH_SIZE_XY);
   if (G_028040_TILE_SURFACE_ENABLE(info))
      unsupported("HTILE");

   struct surface surface = {
      .base = address_in(q, R_028050_DB_Z_WRITE_BASE, R_028070_DB_Z_WRITE_BASE_HI),
      .size = { G_02801C_X_MAX(size) + 1, G_02801C_Y_MAX(size) + 1, 1 },
      .levels = G_028040_MAXMIP(info) + 1,
      .samples = 1 << G_028040_NUM_SAMPLES(info),
      .swizzle_mode = G_028040_SW_MODE(info),
      .format = depth_format(q),
   };
   if (of_stencil) {
      surface.base =
         address_in(q, R_028054_DB_STENCIL_WRITE_BASE, R_028074_DB_STENCIL_WRITE_BASE_HI);
      surface.swizzle_mode = G_028044_SW_MODE(REG(q, R_028044_DB_STENCIL_INFO));
      surface.format = stencil_format;
   }

   const uint32_t at[3] = { f->x, f->y,
                            MIN2(G_028008_SLICE_START(view) + p->layer, G_028008_SLICE_MAX(view)) };
   return texel_address(&surface, G_028008_MIPID_GFX9(view), at, sample);
}

static bool
passes_depth(const struct queue *q, const struct primitive *p, const struct fragment *f,
             unsigned sample, bool write)
{
   const uint32_t control = REG(q, R_028800_DB_DEPTH_CONTROL);
   if (!G_028800_Z_ENABLE(control) ||
       G_028040_FORMAT(REG(q, R_028040_DB_Z_INFO)) == V_028040_Z_INVALID)
      return true;

   const uint32_t *range = &REG(q, R_0282D0_PA_SC_VPORT_ZMIN_0) + 2 * p->viewport;
   const bool clamps = !G_02800C_DISABLE_VIEWPORT_CLAMP(REG(q, R_02800C_DB_RENDER_OVERRIDE));
   const unsigned bits = unorm_bits(q);
   float z = clamps ? CLAMP(f->z[sample], uif(range[0]), uif(range[1])) : f->z[sample];
   if (bits)
      z = rintf(SATURATE(z) * BITFIELD_MASK(bits));

   const uint64_t address = sample_address(q, p, f, sample, false);
   uint32_t old[4];
   load_texel(PATH_COHERENT, address, depth_format(q), old);
   if (!compare_holds(G_028800_ZFUNC(control), z, bits ? old[0] : uif(old[0])))
      return false;

   if (write && G_028800_Z_WRITE_ENABLE(control))
      store_texel(address, depth_format(q), (uint32_t[4]){ bits ? (uint32_t)z : fui(z) }, 1);
   return true;
}

static uint8_t
apply_stencil_op(unsigned op, int old, uint32_t values)
{
   const int operand = G_028430_STENCILOPVAL(values);

   switch (op) {
   case V_02842C_STENCIL_KEEP:
      return old;
   case V_02842C_STENCIL_ZERO:
      return 0;
   case V_02842C_STENCIL_REPLACE_TEST:
      return G_028430_STENCILTESTVAL(values);
   case V_02842C_STENCIL_ADD_CLAMP:
      return MIN2(old + operand, UINT8_MAX);
   case V_02842C_STENCIL_SUB_CLAMP:
      return MAX2(old - operand, 0);
   case V_02842C_STENCIL_INVERT:
      return ~old;
   case V_02842C_STENCIL_ADD_WRAP:
      return old + operand;
   case V_02842C_STENCIL_SUB_WRAP:
      return old - operand;
   default:
      unsupported("the stencil operation %u", op);
   }
}

static bool
passes_both(const struct queue *q, const struct primitive *p, const struct fragment *f,
            unsigned sample)
{
   const uint32_t control = REG(q, R_028800_DB_DEPTH_CONTROL);
   const bool back = !p->is_front && G_028800_BACKFACE_ENABLE(control);
   const uint32_t values = (&REG(q, R_028430_DB_STENCILREFMASK))[back];
   const uint32_t ops = REG(q, R_02842C_DB_STENCIL_CONTROL) >> back * BACK_OPS_SHIFT;
   const unsigned read = G_028430_STENCILMASK(values), written = G_028430_STENCILWRITEMASK(values);

   const uint64_t address = sample_address(q, p, f, sample, true);
   uint32_t old[4];
   load_texel(PATH_COHERENT, address, stencil_format, old);

   const bool stencil = compare_holds(G_028800_STENCILFUNC(control >> back * BACK_FUNC_SHIFT),
                                      G_028430_STENCILTESTVAL(values) & read, old[0] & read);
   const bool both = stencil && passes_depth(q, p, f, sample, true);
   const unsigned op = both      ? G_02842C_STENCILZPASS(ops)
                       : stencil ? G_02842C_STENCILZFAIL(ops)
                                 : G_02842C_STENCILFAIL(ops);

   const uint32_t result = (apply_stencil_op(op, old[0], values) & written) | (old[0] & ~written);
   if (result != old[0])
      store_texel(address, stencil_format, (uint32_t[4]){ result }, 1);
   return both;
}

unsigned
test_depth(struct queue *q, const struct primitive *p, const struct fragment *f, bool write)
{
   const uint32_t control = REG(q, R_028800_DB_DEPTH_CONTROL);
   const bool has_stencil =
      G_028800_STENCIL_ENABLE(control) && G_028044_FORMAT(REG(q, R_028044_DB_STENCIL_INFO));

   if (G_028800_DEPTH_BOUNDS_ENABLE(control))
      unsupported("the depth bounds test");
   if (has_stencil && G_02880C_STENCIL_TEST_VAL_EXPORT_ENABLE(REG(q, R_02880C_DB_SHADER_CONTROL)))
      unsupported("a shader's own stencil reference");

   /* A sample that fails may still change the stencil, so it has to reach the test that writes. */
   if (has_stencil && !write)
      return f->coverage;

   unsigned passed = 0;
   u_foreach_bit(sample, f->coverage) {
      if (has_stencil ? passes_both(q, p, f, sample) : passes_depth(q, p, f, sample, write))
         passed |= BITFIELD_BIT(sample);
   }
   return passed;
}
