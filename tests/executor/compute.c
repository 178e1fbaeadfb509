/* SPDX-License-Identifier: MIT */

/* Launches the workgroups of compute and task shaders. */

#include "stages.h"

/* GFX12 passes the workgroup's id and the wave's index in trap temporaries. */
enum { TTMP_ID_YZ = TTMP + 7, TTMP_WAVE = TTMP + 8, TTMP_ID_X = TTMP + 9 };

static void
load_sgprs(struct queue *q, struct wave *w, const uint32_t id[3])
{
   const uint32_t rsrc2 = REG(q, R_00B84C_COMPUTE_PGM_RSRC2);
   const bool wants_id[3] = { G_00B84C_TGID_X_EN(rsrc2), G_00B84C_TGID_Y_EN(rsrc2),
                              G_00B84C_TGID_Z_EN(rsrc2) };
   unsigned next = G_00B84C_USER_SGPR(rsrc2);

   memcpy(w->s, &REG(q, R_00B900_COMPUTE_USER_DATA_0), 4 * next);
   for (unsigned axis = 0; axis < 3 && gpu.gfx < GFX12; axis++) {
      if (wants_id[axis])
         w->s[next++] = id[axis];
   }

   /* The number of waves, this one's ordered id and index, and whether it is the first. */
   if (G_00B84C_TG_SIZE_EN(rsrc2))
      w->s[next++] = w->group->waves | w->index << 6 | w->index << 20 | (uint32_t)!w->index << 31;
   if (gpu.gfx < GFX11)
      w->s[next] = w->index * w->group->scratch_size * w->lanes;

   if (gpu.gfx >= GFX12) {
      w->s[TTMP_ID_X] = id[0];
      w->s[TTMP_ID_YZ] = id[1] | id[2] << 16;
      w->s[TTMP_WAVE] = w->index << 25;
   }
}

static void
run_workgroup(struct queue *q, struct group *group, const uint32_t id[3], const uint32_t size[3])
{
   const unsigned last_axis = G_00B84C_TIDIG_COMP_CNT(REG(q, R_00B84C_COMPUTE_PGM_RSRC2));

   queue_access_as_shader(q, UNIT_COMPUTE);
   struct wave *waves = start_group(group, size[0] * size[1] * size[2]);

   for (struct wave *w = waves; w < waves + group->waves; w++) {
      load_sgprs(q, w, id);
      for (unsigned l = 0, t = w->index * w->lanes; l < w->lanes; l++, t++) {
         const uint32_t local[3] = { t % size[0], t / size[0] % size[1], t / size[0] / size[1] };
         if (gpu.gfx >= GFX11)
            w->v[0][l] = pack_local_id(local[0], local[1], local[2]);
         for (unsigned axis = 0; gpu.gfx < GFX11 && axis <= MIN2(last_axis, 2); axis++)
            w->v[axis][l] = local[axis];
      }
   }
   run_group(group);
}

void
dispatch(struct queue *q, const uint32_t size[3], uint32_t initiator,
         void (*after_each)(struct queue *))
{
   static struct group group;
   const uint32_t rsrc2 = REG(q, R_00B84C_COMPUTE_PGM_RSRC2);

   set_program(&group, address_in(q, R_00B830_COMPUTE_PGM_LO, R_00B834_COMPUTE_PGM_HI),
               G_00B800_CS_W32_EN(initiator), REG(q, R_00B848_COMPUTE_PGM_RSRC1), rsrc2,
               REG(q, R_00B860_COMPUTE_TMPRING_SIZE));
   group.stage = after_each ? "task" : "compute";
   group.lds_size = G_00B84C_LDS_SIZE(rsrc2) * LDS_GRANULE;

   /* The workgroups from first to end, and the threads of each and of the last. */
   uint32_t first[3], end[3], full[3], last[3], id[3];
   for (unsigned axis = 0; axis < 3; axis++) {
      const uint32_t threads = (&REG(q, R_00B81C_COMPUTE_NUM_THREAD_X))[axis];
      full[axis] = G_00B81C_NUM_THREAD_FULL_GFX12(threads);
      if (!full[axis])
         fault("a workgroup of no threads");

      first[axis] =
         G_00B800_FORCE_START_AT_000(initiator) ? 0 : (&REG(q, R_00B810_COMPUTE_START_X))[axis];
      end[axis] = size[axis];
      last[axis] = G_00B800_PARTIAL_TG_EN(initiator) ? G_00B81C_NUM_THREAD_PARTIAL(threads) : 0;
      if (G_00B800_USE_THREAD_DIMENSIONS(initiator)) {
         end[axis] = DIV_ROUND_UP((uint64_t)size[axis], full[axis]);
         last[axis] = size[axis] % full[axis];
      }
      if (end[axis] <= first[axis])
         return;
   }

   for (id[2] = first[2]; id[2] < end[2]; id[2]++) {
      for (id[1] = first[1]; id[1] < end[1]; id[1]++) {
         for (id[0] = first[0]; id[0] < end[0]; id[0]++) {
            uint32_t threads[3];
            for (unsigned axis = 0; axis < 3; axis++)
               threads[axis] = id[axis] + 1 == end[axis] && last[axis] ? last[axis] : full[axis];

            count_statistic(q, CS_INVOCATIONS, threads[0] * threads[1] * threads[2]);
            run_workgroup(q, &group, id, threads);
            if (after_each)
               after_each(q);
         }
      }
   }
}
