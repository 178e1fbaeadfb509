/* SPDX-License-Identifier: MIT */

#include <float.h>
#include <math.h>

#include "gpu_av/abi/gpu_av_printf.h"
#include "util/ralloc.h"
#include "util/u_math.h"

#include "unit.h"

struct value {
   struct gpu_av_printf_arg shape;
   uint64_t bits[4];
};

#define TYPED(size, is_float, bits)                                                                \
   {                                                                                               \
      { size, 1, is_float },                                                                       \
      {                                                                                            \
         bits                                                                                      \
      }                                                                                            \
   }
#define SCALAR(size, bits) TYPED(size, false, bits)
#define I32(x)             SCALAR(32, (uint32_t)(x))
#define I64(x)             SCALAR(64, (uint64_t)(x))
#define F32(x)             TYPED(32, true, fui(x))
#define F64(x)             TYPED(64, true, double_bits(x))
#define NO_ARGUMENTS       SCALAR(0, 0)

static uint64_t
double_bits(double value)
{
   uint64_t bits;
   memcpy(&bits, &value, sizeof(bits));
   return bits;
}

/* values ends with NO_ARGUMENTS. */
static char *
print(const char *format, const struct value *values, const char **problem)
{
   struct gpu_av_printf_arg args[16];
   uint32_t words[128];
   unsigned count = 0, used = 0;

   for (; values[count].shape.bit_size; count++) {
      args[count] = values[count].shape;
      for (unsigned i = 0; i < args[count].components; i++) {
         words[used++] = values[count].bits[i];
         if (args[count].bit_size == 64)
            words[used++] = values[count].bits[i] >> 32;
      }
   }

   /* Exactly sized, so that a sanitizer sees a read past the arguments. */
   uint32_t *exact = ralloc_memdup(NULL, words, used * sizeof(*words));
   char *text = gpu_av_printf_format(NULL, format, args, count, exact, problem);
   ralloc_free(exact);
   return text;
}

static void
check_print(const char *format, const struct value *values, const char *expected,
            const char *problem_part)
{
   const char *problem = "not set";
   char *text = print(format, values, &problem);

   if (!unit_same(text, expected))
      FAIL("\"%s\" gives \"%s\", expected \"%s\"", format, text, expected);
   if (problem_part ? !problem || !strstr(problem, problem_part) : problem != NULL)
      FAIL("\"%s\" has the problem \"%s\", expected \"%s\"", format, unit_or_null(problem),
           unit_or_null(problem_part));
   ralloc_free(text);
}

#define VALUES(...)               ((const struct value[]){ __VA_ARGS__, NO_ARGUMENTS })
#define PRINTS(text, format, ...) check_print(format, VALUES(__VA_ARGS__), text, NULL)
#define COMPLAINS(problem, text, format, ...)                                                      \
   check_print(format, VALUES(__VA_ARGS__), text, problem)

TEST(plain_text)
{
   PRINTS("", "", NO_ARGUMENTS);
   PRINTS("hello\n", "hello\n", NO_ARGUMENTS);
   PRINTS("100% %d", "100%% %%d", NO_ARGUMENTS);
   PRINTS("%7%", "%%%d%%", I32(7));
}

TEST(integers)
{
   PRINTS("-5 -2147483648 4000000000", "%d %i %u", I32(-5), I32(INT32_MIN), I32(4000000000));
   PRINTS("17 beef BEEF", "%o %x %X", I32(15), I32(0xbeef), I32(0xbeef));
}

TEST(floats)
{
   PRINTS("1.500000 1.500000e+00 1.500000E+00", "%f %e %E", F32(1.5), F32(1.5), F32(1.5));
   PRINTS("1e+10 1E+10 0x1.8p+0 0X1.8P+0", "%g %G %a %A", F32(1e10), F32(1e10), F32(1.5), F32(1.5));
   PRINTS("inf -INF nan NAN -0.0", "%f %F %g %G %.1f", F32(INFINITY), F32(-INFINITY), F32(NAN),
          F32(NAN), F32(-0.0));
}

TEST(flags_width_and_precision)
{
   PRINTS("[   42] [42   ] [00042] [+42] [ 42]", "[%5d] [%-5d] [%05d] [%+d] [% d]", I32(42),
          I32(42), I32(42), I32(42), I32(42));
   PRINTS("0x2a 052 42 [  0042]", "%#x %#o %#u [%6.4d]", I32(42), I32(42), I32(42), I32(42));
   PRINTS("3.14 3 3. [-003.1]", "%1.2f %.f %#.0f [%06.1f]", F32(3.1415), F32(3.1415), F32(3.1415),
          F32(-3.1415));
   PRINTS("[+1  ]", "[%-+ #0-+ #0-+ #04d]", I32(1));
}

TEST(narrow_arguments)
{
   PRINTS("-1 255 ff 127", "%d %u %x %d", SCALAR(8, 0xff), SCALAR(8, 0xff), SCALAR(8, 0xff),
          SCALAR(8, 0x7f));
   PRINTS("-32768 32768", "%d %u", SCALAR(16, 0x8000), SCALAR(16, 0x8000));
   PRINTS("-1.5 65504 5.96046e-08", "%g %g %g", TYPED(16, true, 0xbe00), TYPED(16, true, 0x7bff),
          TYPED(16, true, 1));
   PRINTS("1 0 1", "%d %d %u", SCALAR(1, 1), SCALAR(1, 0), SCALAR(1, 1));
}

TEST(wide_arguments)
{
   PRINTS("18446744073709551615 2000000000000001 -8589934592", "%lu %lx %ld", I64(-1),
          I64(0x2000000000000001), I64(-8589934592));
   PRINTS("0.1000000000000000 0.100000", "%.16f %lf", F64(0.1), F64(0.1));
   PRINTS("1 <200000001> 2", "%u <%ul> %u", I32(1), I64(0x200000001), I32(2));
}

TEST(the_argument_decides_the_size)
{
   PRINTS("8589934593 7", "%u %u", I64(0x200000001), I32(7));
   PRINTS("-5 7 1.500000 70000", "%ld %llu %lf %hhd", I32(-5), I32(7), F32(1.5), I32(70000));
   PRINTS("12lights", "%ulights", I32(12));
}

TEST(vectors)
{
   const struct value floats = { { 32, 3, true }, { fui(0.5), fui(1.5), fui(2.5) } };
   const struct value longs = { { 64, 2 }, { 0x100000000, 0xa } };
   const struct value bytes = { { 8, 4 }, { 1, 0xfe, 3, 0x80 } };

   PRINTS("(0.50, 1.50, 2.50) 9", "(%1.2v3f) %d", floats, I32(9));
   PRINTS("4294967296, 10|100000000, a|100000000, a|9", "%v2lu|%lv2x|%v2ul|%d", longs, longs, longs,
          I32(9));
   PRINTS("   1,   -2,    3, -128", "%4v4d", bytes);

   COMPLAINS("components", "0.5, 1.5, 2.5 9", "%v2g %d", floats, I32(9));
   COMPLAINS("components", "0.5, 1.5, 2.5", "%g", floats);
   COMPLAINS("components", "9", "%v99999999999d", I32(9));
}

TEST(pointers_and_characters)
{
   PRINTS("0xffff800100000010 0x0 [  0x10]", "%p %p [%6p]", I64(0xffff800100000010), I64(0),
          I64(16));
   PRINTS("A [B  ] \\x00 \\x1b \\x141", "%c [%-3c] %c %c %c", I32('A'), I32('B'), I32(0), I32(27),
          I32(0x141));
}

TEST(unsupported_specifiers_stay_as_text)
{
   COMPLAINS("%s", "%-10s 2", "%-10s %d", I32(1), I32(2));
   COMPLAINS("%n", "%ln 2", "%ln %d", I64(1), I32(2));
   COMPLAINS("unknown", "%y 1", "%y %d", I32(1));
   COMPLAINS("unknown", "%1$d", "%1$d", I32(1));
   COMPLAINS("ends inside", "50%", "50%", NO_ARGUMENTS);
   COMPLAINS("ends inside", "%-1.2v3l", "%-1.2v3l", NO_ARGUMENTS);
}

TEST(unsuitable_arguments)
{
   COMPLAINS("more specifiers", "1 %d %v3f", "%d %d %v3f", I32(1));
   COMPLAINS("more arguments", "1", "%d", I32(1), I32(2));
   COMPLAINS("floating-point", "1.0", "%.1f", SCALAR(1, 1));
   COMPLAINS("*", "7 1.500000 8", "%*d %.*f %d", I32(INT32_MAX), I32(7), I32(INT32_MAX), F32(1.5),
             I32(8));
}

TEST(huge_fields_are_clamped)
{
   char expected[1024];

   snprintf(expected, sizeof(expected), "%256d", 1);
   PRINTS(expected, "%256d", I32(1));
   COMPLAINS("too large", expected, "%257d", I32(1));
   COMPLAINS("too large", expected, "%99999999999999999999d", I32(1));

   snprintf(expected, sizeof(expected), "%.256f", -DBL_MAX);
   COMPLAINS("too large", expected, "%.2147483647f", F64(-DBL_MAX));
}

TEST(random_formats_stay_bounded)
{
   static const char alphabet[] = "%%%%%%-+ #0129.*vlhdiuoxXaefgGcpsn$ ";
   static const uint8_t sizes[] = { 1, 8, 16, 32, 64 };

   for (unsigned round = 0; round < 50000; round++) {
      char format[16] = { 0 };
      for (unsigned i = unit_random() % sizeof(format); i--;)
         format[i] = alphabet[unit_random() % strlen(alphabet)];

      struct value values[4] = { 0 };
      for (unsigned i = unit_random() % ARRAY_SIZE(values); i--;) {
         values[i].shape.bit_size = sizes[unit_random() % ARRAY_SIZE(sizes)];
         values[i].shape.components = 1 + unit_random() % 4;
         for (unsigned c = 0; c < 4; c++)
            values[i].bits[c] = unit_random() & BITFIELD64_MASK(values[i].shape.bit_size);
      }

      const char *problem;
      char *text = print(format, values, &problem);
      CHECK(text && strlen(text) < 8192);
      CHECK(!strncmp(text, format, strcspn(format, "%")));
      ralloc_free(text);
   }
}
