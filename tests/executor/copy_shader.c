/* SPDX-License-Identifier: MIT */

/* Without NGG, a geometry shader writes its vertices to a ring, and a copy shader exports them.
 * RADV has it so on GFX10.3 for shader objects that are not linked.
 */

#include "stages.h"

/* The ring interleaves the words of so many geometry threads.  Only the first is used here. */
#define RING_THREADS 16

static struct group copy = { .stage = "copy" };

static void
launch(struct queue *q, unsigned vertices)
{
   const uint32_t rsrc2 = REG(q, R_00B12C_SPI_SHADER_PGM_RSRC2_VS), users = user_sgprs(rsrc2);
   if (G_00B12C_SO_EN(rsrc2))
      unsupported("transform feedback");

   set_program(&copy, address_in(q, R_00B120_SPI_SHADER_PGM_LO_VS, R_00B124_SPI_SHADER_PGM_HI_VS),
               G_028B54_VS_W32_EN(REG(q, R_028B54_VGT_SHADER_STAGES_EN)),
               REG(q, R_00B128_SPI_SHADER_PGM_RSRC1_VS), rsrc2, REG(q, R_0286E8_SPI_TMPRING_SIZE));

   struct wave *waves = start_group(&copy, vertices);
   for (struct wave *w = waves; w < waves + copy.waves; w++) {
      memcpy(w->s, &REG(q, R_00B130_SPI_SHADER_USER_DATA_VS_0), 4 * users);
      w->s[users] = 0; /* the offset into scratch */
      for (unsigned l = 0; l < w->lanes; l++)
         w->v[0][l] = (w->index * w->lanes + l) * RING_THREADS;
   }
   run_group(&copy);
}

const struct group *
run_copy_shader(struct queue *q, const struct group *geometry, unsigned type)
{
   const bool last_provokes = G_028814_PROVOKING_VTX_LAST(REG(q, R_028814_PA_SU_SC_MODE_CNTL));
   const unsigned corners = corners_of(type);
   launch(q, geometry->emitted);

   /* Cuts the strips into primitives, as an NGG shader would export them. */
   copy.primitives = 0;
   for (unsigned v = 0, in_strip = 0; v < geometry->emitted; v++) {
      in_strip = geometry->starts_strip[v] ? 1 : in_strip + 1;
      if (in_strip < corners)
         continue;

      const unsigned first = v + 1 - corners;
      unsigned c[3] = { first, first + 1, first + 2 };
      if (corners == 3 && in_strip % 2 == 0)
         SWAP(c[1], c[last_provokes ? 0 : 2]);
      copy.exports[EXPORT_PRIMITIVE][copy.primitives++][0] = c[0] | c[1] << 10 | c[2] << 20;
   }
   return &copy;
}
