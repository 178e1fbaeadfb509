/* SPDX-License-Identifier: MIT */

/* The input is a format, the number of arguments, a byte for each one's shape, and their words. */

#include "gpu_av/abi/gpu_av_printf.h"
#include "fuzz.h"

static void
add_seeds(void)
{
   ADD_TEXT_SEED("%d %-+ #08.3v3f %ul %% %c %p\0\x05\x03\x0d\x04\x01\x04"
                 "\xff\xff\xff\xff\0\0\x80\x7f\0\0\xc0\xff\x01\0\0\0");
   ADD_TEXT_SEED("%256.256lf %*.*v4hx %s %n %\0\x02\x04\x11\xff\xff\xff\xff\xff\xff\xef\x7f");
}

static void
fuzz(struct blob_reader *input)
{
   static const uint8_t bit_sizes[] = { 1, 8, 16, 32, 64 };
   const char *format = next_string(input);
   const unsigned count = next_byte(input) % 16;

   struct gpu_av_printf_arg *args = ralloc_array(fixture.memory, struct gpu_av_printf_arg, count);
   size_t words = 0;
   for (unsigned i = 0; i < count; i++) {
      const unsigned shape = next_byte(input);
      args[i] =
         (struct gpu_av_printf_arg){ bit_sizes[shape % 5], 1 + shape / 5 % 16, shape / 80 % 2 };
      words += gpu_av_printf_arg_words(args[i]);
   }

   const char *problem;
   const uint32_t *values = next_bytes(input, words * sizeof(*values));
   const char *text = gpu_av_printf_format(fixture.memory, format, args, count, values, &problem);
   CHECK(text && !strncmp(text, format, strcspn(format, "%")));
   if (!strchr(format, '%')) {
      CHECK_STR(text, format);
      CHECK_EQ(problem != NULL, count > 0);
   }
}
