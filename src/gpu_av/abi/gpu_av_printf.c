/* SPDX-License-Identifier: MIT */

/* The application's format never reaches the C library.  Each specifier,
 *
 *    % [flags] [width] [.precision] [vN] [length] conversion
 *
 * is parsed, and a safe one is built from it for each component.
 */

#include "gpu_av_printf.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "gpu_av/base/gpu_av_text.h"
#include "util/half_float.h"
#include "util/ralloc.h"
#include "util/string_buffer.h"
#include "util/u_math.h"
#include "gpu_av_layout.h"

#define MAX_FIELD 256
/* The longest component is DBL_MAX under "%f": 309 digits, then the precision. */
#define COMPONENT_SIZE (MAX_FIELD + 384)

#define FLAGS               "-+ #0"
#define INTEGER_CONVERSIONS "diouxX"
#define FLOAT_CONVERSIONS   "aAeEfFgG"

struct specifier {
   /* Each at most once. */
   char flags[sizeof(FLAGS)];
   /* A negative precision is none, as in C. */
   int width, precision;
   unsigned components;
   char conversion;
};

struct printer {
   struct _mesa_string_buffer *text;
   /* The arguments not yet taken. */
   const struct gpu_av_printf_arg *args;
   unsigned arg_count;
   const uint32_t *words;

   const char *problem;
   bool out_of_memory;
};

static bool
is_one_of(char c, const char *set)
{
   return c && strchr(set, c);
}

/* The first problem is kept, since it often causes the others. */
static void
complain(struct printer *p, const char *problem)
{
   if (!p->problem)
      p->problem = problem;
}

static void
append(struct printer *p, const char *text, size_t length)
{
   if (!_mesa_string_buffer_append_len(p->text, text, length))
      p->out_of_memory = true;
}

/* Returns the next argument's words, or NULL if there is none. */
static const uint32_t *
take_argument(struct printer *p, struct gpu_av_printf_arg *arg)
{
   if (!p->arg_count) {
      complain(p, "the format has more specifiers than there are arguments");
      return NULL;
   }

   const uint32_t *words = p->words;
   *arg = *p->args++;
   p->arg_count--;
   p->words += gpu_av_printf_arg_words(*arg);
   return words;
}

static int
parse_number(const char **c)
{
   int value = 0;
   for (; **c >= '0' && **c <= '9'; (*c)++)
      value = MIN2(value * 10 + (**c - '0'), MAX_FIELD + 1);
   return value;
}

static int
parse_field(struct printer *p, const char **c, int absent)
{
   if (**c == '*') {
      complain(p, "a width or precision of * is not supported");
      (*c)++;

      /* Its argument is passed over, so that the later ones meet their specifiers. */
      struct gpu_av_printf_arg arg;
      take_argument(p, &arg);
      return absent;
   }

   const int value = parse_number(c);
   if (value > MAX_FIELD)
      complain(p, "a width or precision is too large");
   return MIN2(value, MAX_FIELD);
}

/* c is what follows the '%'.  Returns what follows the specifier. */
static const char *
parse_specifier(struct printer *p, const char *c, struct specifier *spec)
{
   *spec = (struct specifier){ .precision = -1, .components = 1 };

   for (; is_one_of(*c, FLAGS); c++) {
      if (!strchr(spec->flags, *c))
         spec->flags[strlen(spec->flags)] = *c;
   }

   spec->width = parse_field(p, &c, 0);
   if (*c == '.') {
      c++;
      spec->precision = parse_field(p, &c, -1);
   }

   /* A length says nothing that the argument does not, and is met on both sides of the "vN". */
   c += strspn(c, "hl");
   if (*c == 'v') {
      c++;
      spec->components = parse_number(&c);
      c += strspn(c, "hl");
   }

   spec->conversion = *c;
   if (!*c)
      return c;

   /* "%ul" is the Khronos layer's "%lx".  With a narrower argument the l is text, as in C. */
   if (c[0] == 'u' && c[1] == 'l' && p->arg_count && p->args->bit_size == 64) {
      spec->conversion = 'x';
      c++;
   }
   return c + 1;
}

static double
float_value(uint64_t bits, unsigned bit_size)
{
   double value;

   switch (bit_size) {
   case 16:
      return _mesa_half_to_float(bits);
   case 32:
      return uif(bits);
   case 64:
      memcpy(&value, &bits, sizeof(value));
      return value;
   default:
      return (double)bits;
   }
}

static void
format_number(const struct specifier *spec, uint64_t bits, unsigned bit_size,
              char out[COMPONENT_SIZE])
{
   const bool is_float = is_one_of(spec->conversion, FLOAT_CONVERSIONS);
   char format[sizeof("%" FLAGS "*.*llx")] = "%";

   char *end = format + 1;
   for (const char *flag = spec->flags; *flag; flag++) {
      /* C leaves '#' undefined on decimal integers. */
      if (*flag != '#' || !is_one_of(spec->conversion, "diu"))
         *end++ = *flag;
   }
   snprintf(end, format + sizeof(format) - end, "*.*%s%c", is_float ? "" : "ll", spec->conversion);

   if (is_float) {
      snprintf(out, COMPONENT_SIZE, format, spec->width, spec->precision,
               float_value(bits, bit_size));
   } else if (is_one_of(spec->conversion, "di")) {
      /* True is 1, not -1. */
      const long long value = bit_size == 1 ? (long long)bits : util_sign_extend(bits, bit_size);
      snprintf(out, COMPONENT_SIZE, format, spec->width, spec->precision, value);
   } else {
      snprintf(out, COMPONENT_SIZE, format, spec->width, spec->precision, (unsigned long long)bits);
   }
}

/* For "%p" and "%c".  A character outside printable ASCII is escaped, to keep the log text. */
static void
format_word(const struct specifier *spec, uint64_t bits, char out[COMPONENT_SIZE])
{
   char word[sizeof("0x0123456789abcdef")];

   if (spec->conversion == 'p')
      snprintf(word, sizeof(word), "0x%" PRIx64, bits);
   else if (bits >= ' ' && bits <= '~')
      snprintf(word, sizeof(word), "%c", (int)bits);
   else
      snprintf(word, sizeof(word), "\\x%02" PRIx64, bits);

   snprintf(out, COMPONENT_SIZE, "%*s", strchr(spec->flags, '-') ? -spec->width : spec->width,
            word);
}

/* Returns false if the specifier has nothing to print. */
static bool
print_argument(struct printer *p, const struct specifier *spec)
{
   struct gpu_av_printf_arg arg;

   if (is_one_of(spec->conversion, "sn")) {
      complain(p, spec->conversion == 's' ? "%s is not supported" : "%n is not supported");
      take_argument(p, &arg);
      return false;
   }

   if (!is_one_of(spec->conversion, INTEGER_CONVERSIONS FLOAT_CONVERSIONS "cp")) {
      complain(p, spec->conversion ? "the format has an unknown specifier"
                                   : "the format ends inside a specifier");
      return false;
   }

   const uint32_t *words = take_argument(p, &arg);
   if (!words)
      return false;

   if (arg.components != spec->components)
      complain(p, "a specifier and its argument differ in their number of components");
   if (is_one_of(spec->conversion, FLOAT_CONVERSIONS) != arg.is_float) {
      complain(p, arg.is_float ? "an integer specifier is given a float, and shows its bits"
                               : "a floating-point specifier is given an integer or a boolean");
   }

   for (unsigned i = 0; i < arg.components; i++) {
      uint64_t bits = *words++;
      if (arg.bit_size == 64)
         bits |= (uint64_t)*words++ << 32;
      bits &= BITFIELD64_MASK(arg.bit_size);

      char component[COMPONENT_SIZE];
      if (is_one_of(spec->conversion, "cp"))
         format_word(spec, bits, component);
      else
         format_number(spec, bits, arg.bit_size, component);

      if (i)
         append(p, ", ", 2);
      append(p, component, strlen(component));
   }
   return true;
}

static void
print(struct printer *p, const char *c)
{
   for (const char *percent; (percent = strchr(c, '%'));) {
      append(p, c, percent - c);

      if (percent[1] == '%') {
         append(p, "%", 1);
         c = percent + 2;
         continue;
      }

      struct specifier spec;
      c = parse_specifier(p, percent + 1, &spec);
      if (!print_argument(p, &spec))
         append(p, percent, c - percent);
   }
   append(p, c, strlen(c));

   if (p->arg_count)
      complain(p, "there are more arguments than the format has specifiers");
}

char *
gpu_av_printf_format(void *mem_ctx, const char *format, const struct gpu_av_printf_arg *args,
                     unsigned arg_count, const uint32_t *words, const char **problem)
{
   struct printer p = {
      .text = _mesa_string_buffer_create(NULL, 128),
      .args = args,
      .arg_count = arg_count,
      .words = words,
   };
   char *text = NULL;

   if (p.text) {
      const locale_t locale = gpu_av_use_c_locale();
      print(&p, format);
      uselocale(locale);

      if (!p.out_of_memory) {
         text = p.text->buf;
         ralloc_steal(mem_ctx, text);
      }
      _mesa_string_buffer_destroy(p.text);
   }

   *problem = p.problem;
   return text;
}

const char *
gpu_av_printf_problem(const char *format, const struct gpu_av_printf_arg *args, unsigned arg_count)
{
   static const uint32_t zeros[GPU_AV_PRINT_MAX_ARG_WORDS];
   unsigned words = 0;
   for (unsigned i = 0; i < arg_count; i++)
      words += gpu_av_printf_arg_words(args[i]);
   if (words > ARRAY_SIZE(zeros))
      return "there are too many arguments";

   const char *problem;
   ralloc_free(gpu_av_printf_format(NULL, format, args, arg_count, zeros, &problem));
   return problem;
}
