/* SPDX-License-Identifier: MIT */

/* Makes a function of each row of alu.def, and finds it by name. */

#include <search.h>

#include "alu.h"

#define ORDER(a, b) ((a) < (b) ? 0 : (a) == (b) ? 1 : (a) > (b) ? 2 : 3)

static float
least(float x, float y)
{
   return isnan(x) ? y : x == y ? uif(fui(x) | fui(y)) : y < x ? y : x;
}

static float
most(float x, float y)
{
   return isnan(x) ? y : x == y ? uif(fui(x) & fui(y)) : y > x ? y : x;
}

static int64_t
saturate(double x, double low, double high)
{
   return isnan(x) ? 0 : x < low ? low : x > high ? high : x;
}

static int64_t
signed_field(int64_t value, unsigned low, unsigned bits)
{
   bits = MIN2(bits, 64);
   return bits ? (int64_t)((uint64_t)(value >> low) << (64 - bits)) >> (64 - bits) : 0;
}

static uint64_t
reverse(uint64_t value)
{
   uint64_t result = 0;
   u_foreach_bit64(i, value)
      result |= 1ull << (63 - i);
   return result;
}

static uint64_t
replicate(uint32_t value)
{
   uint64_t result = 0;
   u_foreach_bit64(i, value)
      result |= 3ull << 2 * i;
   return result;
}

static uint32_t
dot_bytes(uint32_t a, uint32_t b)
{
   uint32_t sum = 0;
   for (unsigned i = 0; i < 32; i += 8)
      sum += BITS(a, i, 8) * BITS(b, i, 8);
   return sum;
}

/* The face that a direction points at, the two coordinates on it, and twice the major axis. */
static float
cube(unsigned which, float x, float y, float z)
{
   if (fabsf(z) >= fabsf(x) && fabsf(z) >= fabsf(y))
      return (float[]){ z < 0 ? 5 : 4, z < 0 ? -x : x, -y, 2 * z }[which];
   if (fabsf(y) >= fabsf(x))
      return (float[]){ y < 0 ? 3 : 2, x, y < 0 ? -z : z, 2 * y }[which];
   return (float[]){ x < 0 ? 1 : 0, x < 0 ? z : -z, -y, 2 * x }[which];
}

static uint32_t
permute(uint64_t bytes, uint32_t selectors)
{
   uint32_t result = 0;
   for (unsigned i = 0; i < 32; i += 8) {
      const unsigned s = BITS(selectors, i, 8);
      result |= (s < 8    ? BITS(bytes, 8 * s, 8)
                 : s < 12 ? BITS(bytes, 16 * (s - 8) + 15, 1) * 255
                 : s > 12 ? 255
                          : 0)
                << i;
   }
   return result;
}

static uint32_t
half_toward_zero(float x)
{
   const uint16_t nearest = to_half(x);
   return nearest - (fabsf(from_half(nearest)) > fabsf(x));
}

static unsigned
class_of(uint64_t value, unsigned exponent_bits, unsigned mantissa_bits)
{
   const uint64_t most_exponent = (1ull << exponent_bits) - 1,
                  exponent = value >> mantissa_bits & most_exponent,
                  mantissa = value & ((1ull << mantissa_bits) - 1);
   if (exponent == most_exponent && mantissa)
      return mantissa >> (mantissa_bits - 1);
   const unsigned size = exponent == most_exponent ? 3 : exponent ? 2 : mantissa != 0;
   return BITS(value, exponent_bits + mantissa_bits, 1) ? 5 - size : 6 + size;
}

#define JOIN_(a, b) a##b
#define JOIN(a, b)  JOIN_(a, b)
#define OP(names, result)                                                                          \
   static void JOIN(op, __LINE__)(unsigned lanes, uint32_t p, uint64_t *restrict results,          \
                                  uint8_t *restrict flags, const uint64_t *as, const uint64_t *bs, \
                                  const uint64_t *cs)                                              \
   {                                                                                               \
      for (unsigned l = 0; l < lanes; l++) {                                                       \
         const uint64_t A = as[l], B = bs[l], C = cs[l];                                           \
         const uint32_t a = A, b = B, c = C;                                                       \
         UNUSED const int32_t ia = a, ib = b, ic = c;                                              \
         UNUSED const float x = uif(a), y = uif(b), z = uif(c);                                    \
         UNUSED const double X = uid(A), Y = uid(B), Z = uid(C);                                   \
         bool k = false;                                                                           \
         results[l] = (result);                                                                    \
         flags[l] = k;                                                                             \
      }                                                                                            \
   }
#include "alu.def"
#undef OP

static const struct {
   char *names;
   alu_fn *function;
} table[] = {
#define OP(names, result) { (char[]){ names }, JOIN(op, __LINE__) },
#include "alu.def"
};

bool
look_up_operation(struct inst *in, const char *name)
{
   static struct hsearch_data index;
   static struct row {
      const char *types;
      alu_fn *function;
   } rows[1024];
   ENTRY *found;

   if (!index.size) {
      struct row *row = rows;
      hcreate_r(2 * ARRAY_SIZE(rows), &index);
      for (unsigned i = 0; i < ARRAY_SIZE(table); i++) {
         const char *types = NULL;
         for (char *rest = table[i].names, *word; (word = strsep(&rest, " ")); row++) {
            char *key = strsep(&word, ":");
            types = word ? word : types;
            assert(row < rows + ARRAY_SIZE(rows));
            *row = (struct row){ types, table[i].function };
            hsearch_r((ENTRY){ key, row }, ENTER, &found, &index);
         }
      }
   }

   if (!hsearch_r((ENTRY){ (char *)name }, FIND, &found, &index))
      return false;

   const struct row *row = found->data;
   in->alu = row->function;
   return sscanf(row->types, "%2[^=]=%3s", in->dst, in->src) == 2;
}
