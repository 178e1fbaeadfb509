/* SPDX-License-Identifier: MIT */

/* Finds an arithmetic instruction's row of alu.def, and completes its operands. */

#include "alu.h"

#define LITERAL 255

static bool
bind_comparison(struct inst *in)
{
   /* Bits for less, equal, greater and unordered. */
   static const char *const tests[] = { "f", "lt",  "eq",  "le",  "gt",  "lg",  "ge",  "o",
                                        "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru" };
   char family[8], test[8], type[8], name[24];
   if (sscanf(in->name + 2, "%7[a-z]_%7[a-z]_%7s", family, test, type) != 3)
      return false;
   snprintf(name, sizeof(name), "%s_%s", is(test, "class") ? "class" : "cmp", type);
   in->param = is(test, "ne") ? 5 : 15;
   for (unsigned i = 0; i < ARRAY_SIZE(tests); i++) {
      if (is(test, tests[i]))
         in->param = i;
   }
   if (!look_up_operation(in, name))
      return false;

   if (in->name[0] == 's')
      in->dst[0] = 'k';
   if (is(family, "cmpk"))
      in->src[1] = *type == 'i' ? 's' : 'w';
   if (is(family, "cmpx") && in->args == 2) {
      memmove(&in->arg[1], &in->arg[0], 2 * sizeof(struct arg));
      in->arg[0] = (struct arg){ SGPR, EXEC };
      in->args++;
   } else {
      in->also_writes_exec = is(family, "cmpx");
   }
   if (is(test, "class"))
      in->denormals = DENORMALS_KEPT;
   return true;
}

static bool
remove_part(char *name, const char *part)
{
   char *at = strstr(name, part);
   if (at)
      memmove(at, at + strlen(part), strlen(at + strlen(part)) + 1);
   return at;
}

/* Additions were renamed in GFX9 and again in GFX10. */
static void
rename_addition(const struct inst *in, char name[sizeof(in->name)])
{
   if (gpu.gfx >= GFX10 || !(starts(name, "v_add") || starts(name, "v_sub")) ||
       !strstr(name, "_u32") || strstr(name, "lshl") || starts(name, "v_add3"))
      return;

   const char *operation = strstr(name, "rev") ? "subrev" : starts(name, "v_add") ? "add" : "sub";
   snprintf(name, sizeof(in->name), "v_%s_%s_u32", operation,
            in->args == 5   ? "co_ci"
            : in->args == 4 ? "co"
                            : "nc");
}

/* LLVM 19 leaves op_sel out of some instructions' text, and cuts v_fma_mix's literal to 16 bits. */
static void
correct_llvm(struct inst *in, unsigned results)
{
   const bool is_vop3 = gpu.gfx >= GFX9 && in->raw[0] >> 26 == (gpu.gfx == GFX9 ? 0x34 : 0x35);
   const bool is_vop3p = gpu.gfx >= GFX10 && in->raw[0] >> 24 == 0xcc;

   if (is_vop3 && results == 1 && in->run != run_packed && !starts(in->name, "v_fma_mix"))
      in->op_sel = BITS(in->raw[0], 11, 4);

   for (unsigned i = 0; is_vop3p && in->src[i]; i++) {
      if (BITS(in->raw[1], 9 * i, 9) == LITERAL) {
         in->arg[results + i].kind = INTEGER;
         in->arg[results + i].value = in->raw[2];
      }
   }
}

static void
add_implicit_sources(struct inst *in, unsigned results)
{
   for (unsigned i = 0; in->src[i]; i++) {
      struct arg *arg = &in->arg[results + i];
      if (in->src[i] == '+') {
         *arg = in->arg[0];
         in->src[i] = in->dst[0];
      } else if (in->src[i] == 'c') {
         *arg = (struct arg){ SCC };
      } else if (in->src[i] == 'm' && results + i == in->args) {
         *arg = (struct arg){ SGPR, VCC };
      } else if (starts(in->name, "v_fma_mix") && BITS(in->op_sel_hi, i, 1)) {
         in->src[i] = 'h';
      }
   }
}

static void
choose_halves(struct inst *in, unsigned results)
{
   for (unsigned i = 0; in->src[i]; i++) {
      if (is_half(in->src[i]) && BITS(in->op_sel, i, 1))
         in->arg[results + i].shift = 16;
   }
   if (is(in->name, "v_fma_mixhi_f16") || (is_half(in->dst[0]) && BITS(in->op_sel, 3, 1)))
      in->arg[0].shift = 16;

   /* In GFX11's short encodings, a 16-bit register's top bit picks the half. */
   const bool is_short = !(in->raw[0] >> 31);
   for (unsigned i = 0; gpu.gfx >= GFX11 && is_short && i < results + strlen(in->src); i++) {
      struct arg *arg = &in->arg[i];
      if (arg->kind == VGPR && arg->reg >= 128 &&
          is_half(i < results ? in->dst[i] : in->src[i - results])) {
         arg->reg -= 128;
         arg->shift = 16;
      }
   }
}

bool
bind_alu(struct inst *in)
{
   char name[sizeof(in->name)];
   memcpy(name, in->name, sizeof(name));
   remove_part(name, "_num");
   rename_addition(in, name);

   const bool saves = remove_part(name, "_saveexec");
   if (saves || remove_part(name, "_wrexec")) {
      in->param = saves;
      in->run = run_on_exec;
      return look_up_operation(in, name);
   }

   const bool packed = starts(name, "v_pk_") && remove_part(name, "_pk");
   in->param = in->clamp;
   if (starts(name + 1, "_cmp") ? !bind_comparison(in) : !look_up_operation(in, name))
      return false;
   in->run = packed ? run_packed : name[0] == 's' ? run_scalar : run_vector;

   if (in->dst[0] == 'f' && (starts(name, "v_mad") || starts(name, "v_mac")))
      in->denormals = DENORMALS_FLUSHED;
   else if (gpu.gfx == GFX8 &&
            (starts(name, "v_min") || starts(name, "v_max") || starts(name, "v_med")))
      in->denormals = DENORMALS_KEPT;

   const unsigned results = strcspn(in->dst, "nk");
   correct_llvm(in, results);
   add_implicit_sources(in, results);
   if (!packed)
      choose_halves(in, results);
   return true;
}
