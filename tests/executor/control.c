/* SPDX-License-Identifier: MIT */

/* Branches, barriers, messages, clocks, the mode, and invalidations. */

#include "cache.h"
#include "wave.h"

/* The hardware registers of s_getreg and s_setreg. */
enum {
   HW_MODE = 1,
   HW_FLAT_SCRATCH_LO = 20,
   HW_FLAT_SCRATCH_HI = 21,
   HW_SHADER_CYCLES = 29,
   HW_SHADER_CYCLES_HI = 30,
};
enum { MESSAGE_TESS_FACTORS = 2, MESSAGE_DEALLOC_VGPRS = 3, MESSAGE_GS_ALLOC_REQ = 9 };
/* Before GFX11, with a set of actions above them. */
enum { MESSAGE_GS = 2, MESSAGE_GS_DONE = 3, GS_CUT = 1 << 4, GS_EMIT = 1 << 5 };

static uint16_t
immediate(const struct inst *in)
{
   return in->raw[0];
}

static void
jump_if(struct wave *w, const struct inst *in, bool taken)
{
   w->pc += taken ? 4 * (int16_t)immediate(in) : 0;
}

static uint64_t
vcc_of(const struct wave *w)
{
   return PAIR(&w->s[VCC]) & BITFIELD64_MASK(w->lanes);
}

#define BRANCH(name, condition)                                                                    \
   static void name(struct wave *w, const struct inst *in)                                         \
   {                                                                                               \
      jump_if(w, in, condition);                                                                   \
   }

BRANCH(branch, true)
BRANCH(if_scc0, !w->scc)
BRANCH(if_scc1, w->scc)
BRANCH(if_vccz, !vcc_of(w))
BRANCH(if_vccnz, vcc_of(w))
BRANCH(if_execz, !exec_of(w))
BRANCH(if_execnz, exec_of(w))

static void
nothing(struct wave *w, const struct inst *in)
{
}

static void
end(struct wave *w, const struct inst *in)
{
   w->state = ENDED;
}

static void
get_pc(struct wave *w, const struct inst *in)
{
   write_scalar(w, &in->arg[0], gpu.gfx >= GFX12 ? w->pc : util_sign_extend(w->pc, 48), true);
}

static void
set_pc(struct wave *w, const struct inst *in)
{
   w->pc = read_scalar(w, &in->arg[0], 'U') & ADDRESS_MASK;
}

static void
swap_pc(struct wave *w, const struct inst *in)
{
   const uint64_t target = read_scalar(w, &in->arg[1], 'U');
   get_pc(w, in);
   w->pc = target & ADDRESS_MASK;
}

static void
barrier_signal(struct wave *w, const struct inst *in)
{
   w->barriers++;
}

static void
barrier_wait(struct wave *w, const struct inst *in)
{
   w->state = WAITING;
}

static void
barrier(struct wave *w, const struct inst *in)
{
   barrier_signal(w, in);
   barrier_wait(w, in);
}

static void
read_clock(struct wave *w, const struct inst *in)
{
   write_scalar(w, &in->arg[0], gpu.clock, in->arg[0].count == 2);
}

static void
emit_or_cut(struct group *group, uint8_t message)
{
   if (message & GS_EMIT) {
      if (group->emitted == MOST_THREADS)
         fault("a geometry shader emits too many vertices");
      group->starts_strip[++group->emitted] = false;
   }
   group->starts_strip[group->emitted] |= !!(message & GS_CUT);
}

static void
send_message(struct wave *w, const struct inst *in)
{
   const uint8_t message = immediate(in);
   if (message == MESSAGE_GS_ALLOC_REQ) {
      w->group->primitives = BITS(w->s[M0], 12, 10);
   } else if (message == MESSAGE_TESS_FACTORS && gpu.gfx >= GFX11) {
      w->group->announces_factors = true;
      w->group->announced_factor = w->s[M0] & 1;
   } else if (BITS(message, 0, 4) == MESSAGE_GS && gpu.gfx < GFX11) {
      /* Only the first stream is drawn. */
      if (exec_of(w) & 1 && !BITS(immediate(in), 8, 2))
         emit_or_cut(w->group, message);
   } else if (message != (gpu.gfx < GFX11 ? MESSAGE_GS_DONE : MESSAGE_DEALLOC_VGPRS)) {
      unsupported("this message");
   }
}

static void
ask(struct wave *w, const struct inst *in)
{
   if (!strstr(in->text, "REALTIME"))
      unsupported("this message");
   read_clock(w, in);
}

struct field {
   unsigned id, low, size;
};

static struct field
field_of(const struct inst *in)
{
   return (struct field){ BITS(immediate(in), 0, 6), BITS(immediate(in), 6, 5),
                          BITS(immediate(in), 11, 5) + 1 };
}

static void
get_register(struct wave *w, const struct inst *in)
{
   const struct field field = field_of(in);
   if (field.id != HW_SHADER_CYCLES && field.id != HW_SHADER_CYCLES_HI)
      unsupported("this hardware register");

   const uint64_t value = gpu.gfx < GFX12 ? gpu.clock & BITFIELD64_MASK(20)
                                          : gpu.clock >> 32 * (field.id - HW_SHADER_CYCLES);
   write_scalar(w, &in->arg[0], BITS(value, field.low, field.size), false);
}

static void
set_mode(struct wave *w, unsigned low, unsigned size, uint32_t value)
{
   uint8_t bits;
   memcpy(&bits, &w->mode, sizeof(bits));
   for (unsigned i = 0; i < size; i++)
      bits =
         (bits & ~BITFIELD_BIT(low + i)) | (value & BITFIELD_BIT(i) ? BITFIELD_BIT(low + i) : 0);
   memcpy(&w->mode, &bits, sizeof(bits));
}

static void
set_register(struct wave *w, const struct inst *in)
{
   const struct field field = field_of(in);
   const uint32_t value = in->size == 8 ? in->raw[1] : w->s[BITS(in->raw[0], 16, 7)];

   /* Scratch is the wave's own here, wherever it is said to be. */
   if (field.id == HW_MODE && field.low + field.size <= 8 * sizeof(w->mode))
      set_mode(w, field.low, field.size, value);
   else if (field.id != HW_FLAT_SCRATCH_LO && field.id != HW_FLAT_SCRATCH_HI)
      unsupported("this hardware register");
}

static void
set_rounding(struct wave *w, const struct inst *in)
{
   set_mode(w, 0, 4, immediate(in));
}

static void
set_denormals(struct wave *w, const struct inst *in)
{
   set_mode(w, 4, 4, immediate(in));
}

static void
invalidate_scalar(struct wave *w, const struct inst *in)
{
   cache_act(INVALIDATE_SCALAR, NULL);
}

static void
invalidate_vector(struct wave *w, const struct inst *in)
{
   cache_act(INVALIDATE_VECTOR, NULL);
}

bool
bind_control(struct inst *in)
{
   /* Accesses finish at once and reach L2, so these have nothing to do. */
   static const char *const idle_prefixes[] = {
      "s_nop",       "v_nop",     "ds_nop",         "s_wait",          "s_delay_alu",
      "s_clause",    "s_sleep",   "s_setprio",      "s_inst_prefetch", "s_set_inst_prefetch",
      "s_prefetch_", "s_gl1_inv", "buffer_gl1_inv", "global_wb",
   };
   static const struct handler table[] = {
      { "s_endpgm", end },
      { "s_branch", branch },
      { "s_cbranch_scc0", if_scc0 },
      { "s_cbranch_scc1", if_scc1 },
      { "s_cbranch_vccz", if_vccz },
      { "s_cbranch_vccnz", if_vccnz },
      { "s_cbranch_execz", if_execz },
      { "s_cbranch_execnz", if_execnz },
      { "s_getpc_b64", get_pc },
      { "s_setpc_b64", set_pc },
      { "s_swappc_b64", swap_pc },
      { "s_barrier", barrier },
      { "s_barrier_signal", barrier_signal },
      { "s_barrier_wait", barrier_wait },
      { "s_memtime", read_clock },
      { "s_memrealtime", read_clock },
      { "s_sendmsg", send_message },
      { "s_sendmsg_rtn_b32", ask },
      { "s_sendmsg_rtn_b64", ask },
      { "s_getreg_b32", get_register },
      { "s_setreg_b32", set_register },
      { "s_setreg_imm32_b32", set_register },
      { "s_round_mode", set_rounding },
      { "s_denorm_mode", set_denormals },
      { "s_dcache_inv", invalidate_scalar },
      { "s_dcache_inv_vol", invalidate_scalar },
      { "buffer_gl0_inv", invalidate_vector },
      { "buffer_wbinvl1", invalidate_vector },
      { "buffer_wbinvl1_vol", invalidate_vector },
      { "global_inv", invalidate_vector },
      { NULL },
   };

   bind_by_name(in, table);
   for (unsigned i = 0; i < ARRAY_SIZE(idle_prefixes); i++) {
      if (starts(in->name, idle_prefixes[i]))
         in->run = nothing;
   }
   return in->run;
}
