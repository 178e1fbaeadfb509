/* SPDX-License-Identifier: MIT */

#include "access.h"

#include <inttypes.h>

enum {
   ADD,
   SUB,
   EXCHANGE,
   CMPSWAP,
   SMIN,
   SMAX,
   UMIN,
   UMAX,
   AND,
   OR,
   XOR,
   INC,
   DEC,
   FMIN,
   FMAX,
   FADD
};

static bool
parse_atomic(struct inst *in, const char *name)
{
   static const struct {
      const char *name;
      uint8_t plain, if_signed, if_float;
   } table[] = {
      { "add", ADD, ADD, FADD },
      { "sub", SUB },
      { "min", UMIN, SMIN, FMIN },
      { "max", UMAX, SMAX, FMAX },
      { "umin", UMIN },
      { "umax", UMAX },
      { "smin", SMIN },
      { "smax", SMAX },
      { "fmin", FMIN },
      { "fmax", FMAX },
      { "and", AND },
      { "or", OR },
      { "xor", XOR },
      { "inc", INC },
      { "dec", DEC },
      { "swap", EXCHANGE },
      { "wrxchg", EXCHANGE },
      { "storexchg", EXCHANGE },
      { "cmpswap", CMPSWAP },
      { "cmpst", CMPSWAP },
      { "cmpstore", CMPSWAP },
   };
   const bool is_float = strstr(name, "_f32") || strstr(name, "_f64"),
              is_signed = strstr(name, "_i");

   for (unsigned i = 0; i < ARRAY_SIZE(table); i++) {
      if (strcspn(name, "_") != strlen(table[i].name) || !starts(name, table[i].name))
         continue;

      const bool has_types = table[i].if_float;
      in->access = ATOMIC;
      in->bytes = strstr(name, "64") || strstr(name, "_x2") ? 8 : 4;
      in->atomic = has_types && is_float    ? table[i].if_float
                   : has_types && is_signed ? table[i].if_signed
                                            : table[i].plain;
      return (has_types || !is_float) && !strstr(name, "_clamp") && !strstr(name, "gs_reg");
   }
   return false;
}

static bool
parse_part(struct inst *in, const char *part)
{
   const unsigned number = *part ? strtoul(part + 1, NULL, 10) : 0;

   if (is(part, "d16")) {
      in->d16 = true;
   } else if (is(part, "hi")) {
      in->high = true;
   } else if (is(part, "addtid")) {
      in->by_lane = true;
   } else if (is(part, "2") || is(part, "2addr")) {
      in->pair_stride = 1;
   } else if (is(part, "2st64") || is(part, "stride64")) {
      in->pair_stride = 64;
   } else if (*part == 'x') {
      in->components = strlen(part);
   } else if (starts(part, "dword")) {
      in->bytes = is(part, "dword") ? 4 : 4 * strtoul(part + strlen("dwordx"), NULL, 10);
   } else if (strstr(part, "byte") || strstr(part, "short")) {
      in->bytes = strstr(part, "byte") ? 1 : 2;
      in->is_signed = is(part, "sbyte") || is(part, "sshort");
   } else if (number && strchr("bui", *part)) {
      in->bytes = number / 8;
      in->is_signed = *part == 'i';
   } else {
      return !*part || is(part, "format");
   }
   return true;
}

/* Reads what follows "load" or "store", in the spelling of any generation. */
static bool
parse_size(struct inst *in, const char *suffix)
{
   char copy[sizeof(in->name)], *rest = copy;
   snprintf(copy, sizeof(copy), "%s", suffix);
   for (char *part; (part = strsep(&rest, "_"));) {
      if (!parse_part(in, part))
         return false;
   }
   return in->components ? !in->d16 || gpu.gfx >= GFX9 : in->bytes;
}

bool
parse_access(struct inst *in, const char *name)
{
   if (starts(name, "load") || starts(name, "read"))
      return parse_size(in, name + strlen("load"));

   if (starts(name, "store_") || starts(name, "write")) {
      in->access = STORE;
      return parse_size(in, name + strlen("store"));
   }
   return parse_atomic(in, name + (starts(name, "atomic_") ? strlen("atomic_") : 0));
}

uint64_t
read_vgprs(const struct wave *w, unsigned reg, unsigned lane, unsigned bytes)
{
   return w->v[reg][lane] | (bytes == 8 ? (uint64_t)w->v[reg + 1][lane] << 32 : 0);
}

void
write_vgprs(struct wave *w, unsigned reg, unsigned lane, unsigned bytes, uint64_t value)
{
   w->v[reg][lane] = value;
   if (bytes == 8)
      w->v[reg + 1][lane] = value >> 32;
}

void
to_registers(struct wave *w, const struct inst *in, unsigned reg, unsigned lane,
             const uint32_t *data)
{
   if (in->bytes >= 4) {
      for (unsigned i = 0; i < in->bytes / 4; i++)
         w->v[reg + i][lane] = data[i];
      return;
   }

   const uint32_t value =
      in->is_signed ? (uint32_t)sign_extend(*data, 8 * in->bytes) : BITS(*data, 0, 8 * in->bytes);
   if (in->d16)
      ((uint16_t *)&w->v[reg][lane])[in->high] = value;
   else
      w->v[reg][lane] = value;
}

void
from_registers(const struct wave *w, const struct inst *in, unsigned reg, unsigned lane,
               uint32_t *data)
{
   for (unsigned i = 0; i < DIV_ROUND_UP(in->bytes, 4); i++)
      data[i] = w->v[reg + i][lane] >> 16 * in->high;
}

void
access_local(struct wave *w, const struct inst *in, unsigned reg, unsigned lane, uint8_t *memory)
{
   uint32_t value[4] = { 0 };
   if (in->access == STORE) {
      from_registers(w, in, reg, lane, value);
      memcpy(memory, value, in->bytes);
   } else {
      memcpy(value, memory, in->bytes);
      to_registers(w, in, reg, lane, value);
   }
}

void
give_texel(struct wave *w, const struct inst *in, unsigned lane, struct format format,
           const uint32_t value[4], unsigned mask)
{
   unsigned i = in->high;
   u_foreach_bit(c, mask) {
      if (in->d16) {
         ((uint16_t *)&w->v[in->arg[0].reg + i / 2][lane])[i % 2] =
            format_is_integer(format) ? value[c] : to_half(uif(value[c]));
      } else {
         w->v[in->arg[0].reg + i][lane] = value[c];
      }
      i++;
   }
}

void
take_texel(const struct wave *w, const struct inst *in, unsigned lane, struct format format,
           uint32_t value[4], unsigned mask)
{
   unsigned i = in->high;
   u_foreach_bit(c, mask) {
      const uint16_t half = w->v[in->arg[0].reg + i / 2][lane] >> i % 2 * 16;
      value[c] = !in->d16              ? w->v[in->arg[0].reg + i][lane]
                 : format.type == UINT ? half
                 : format.type == SINT ? (uint32_t)(int16_t)half
                                       : fui(from_half(half));
      i++;
   }
}

uint64_t
combine(const struct inst *in, uint64_t old, uint64_t data, uint64_t expected)
{
   const bool wide = in->bytes == 8,
              less = wide ? (int64_t)data < (int64_t)old : (int32_t)data < (int32_t)old;

   switch (in->atomic) {
   case ADD:
      return old + data;
   case SUB:
      return old - data;
   case EXCHANGE:
      return data;
   case CMPSWAP:
      return old == expected ? data : old;
   case SMIN:
      return less ? data : old;
   case SMAX:
      return less ? old : data;
   case UMIN:
      return MIN2(old, data);
   case UMAX:
      return MAX2(old, data);
   case AND:
      return old & data;
   case OR:
      return old | data;
   case XOR:
      return old ^ data;
   case INC:
      return old >= data ? 0 : old + 1;
   case DEC:
      return !old || old > data ? data : old - 1;
   case FMIN:
      return wide ? dui(fmin(uid(old), uid(data))) : fui(fminf(uif(old), uif(data)));
   case FMAX:
      return wide ? dui(fmax(uid(old), uid(data))) : fui(fmaxf(uif(old), uif(data)));
   default:
      return wide ? dui(uid(old) + uid(data)) : fui(uif(old) + uif(data));
   }
}

void
atomic_in_memory(struct wave *w, const struct inst *in, unsigned lane, uint64_t address,
                 unsigned data_reg, unsigned result_reg)
{
   if (address % in->bytes)
      fault("an atomic at %#" PRIx64 ", which is not aligned", address);

   const uint64_t data = read_vgprs(w, data_reg, lane, in->bytes);
   const uint64_t expected =
      in->atomic == CMPSWAP ? read_vgprs(w, data_reg + in->bytes / 4, lane, in->bytes) : 0;
   uint64_t old = 0;
   mem_read(PATH_COHERENT, address, &old, in->bytes);
   mem_write(PATH_COHERENT, address, &(uint64_t){ combine(in, old, data, expected) }, in->bytes);
   if (in->returns)
      write_vgprs(w, result_reg, lane, in->bytes, old);
}
