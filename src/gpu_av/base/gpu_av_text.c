/* SPDX-License-Identifier: MIT */

#include "gpu_av_text.h"

#include <inttypes.h>
#include <stdlib.h>

#include "util/u_call_once.h"

FILE *
gpu_av_text_begin(struct gpu_av_text *text)
{
   text->data = NULL;
   if (!u_memstream_open(&text->stream, &text->data, &text->size))
      return NULL;
   return u_memstream_get(&text->stream);
}

char *
gpu_av_text_end(struct gpu_av_text *text)
{
   bool failed = ferror(u_memstream_get(&text->stream));
   u_memstream_close(&text->stream);
   if (failed) {
      free(text->data);
      return NULL;
   }
   return text->data;
}

unsigned
gpu_av_utf8_length(const char *string)
{
   const uint8_t *bytes = (const uint8_t *)string;
   if (bytes[0] < 0x80)
      return 1;
   if (bytes[0] < 0xc2 || bytes[0] > 0xf4)
      return 0;

   /* The second byte's range rules out overlong forms, surrogates and values past U+10FFFF. */
   uint8_t least = bytes[0] == 0xe0 ? 0xa0 : (bytes[0] == 0xf0 ? 0x90 : 0x80);
   uint8_t most = bytes[0] == 0xed ? 0x9f : (bytes[0] == 0xf4 ? 0x8f : 0xbf);
   if (bytes[1] < least || bytes[1] > most)
      return 0;

   unsigned length = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
   for (unsigned i = 2; i < length; i++) {
      if ((bytes[i] & 0xc0) != 0x80)
         return 0;
   }
   return length;
}

unsigned
gpu_av_printable_length(const char *string)
{
   const uint8_t *bytes = (const uint8_t *)string;
   unsigned length = gpu_av_utf8_length(string);
   if (length == 1)
      return bytes[0] >= 0x20 && bytes[0] != 0x7f;

   /* The C1 controls, of which U+009B starts an escape sequence. */
   if (length == 2 && bytes[0] == 0xc2 && bytes[1] < 0xa0)
      return 0;

   /* U+2028 to U+202E and U+2066 to U+2069 break a line or reorder the rest of it. */
   if (length == 3 && bytes[0] == 0xe2 &&
       ((bytes[1] == 0x80 && bytes[2] >= 0xa8 && bytes[2] <= 0xae) ||
        (bytes[1] == 0x81 && bytes[2] >= 0xa6 && bytes[2] <= 0xa9)))
      return 0;

   return length;
}

static int
put_escape(FILE *out, uint8_t byte)
{
   switch (byte) {
   case '\n':
      return fprintf(out, "\\n");
   case '\r':
      return fprintf(out, "\\r");
   case '\t':
      return fprintf(out, "\\t");
   default:
      return fprintf(out, "\\x%02x", byte);
   }
}

size_t
gpu_av_put_bytes(FILE *out, const char *string, size_t length)
{
   size_t characters = 0, written = 0;
   for (size_t i = 0; i < length;) {
      unsigned step = gpu_av_printable_length(string + i);
      if (step && step <= length - i) {
         i += step;
         characters++;
      } else {
         fwrite(string + written, 1, i - written, out);
         characters += put_escape(out, string[i]);
         written = ++i;
      }
   }
   fwrite(string + written, 1, length - written, out);
   return characters;
}

const char *
gpu_av_base_name(const char *path)
{
   const char *base = path + strlen(path);
   while (base > path && base[-1] != '/' && base[-1] != '\\')
      base--;
   return base;
}

/** Without memory it stays 0, with which uselocale() changes nothing. */
static locale_t c_locale;

static void
create_c_locale(void)
{
   c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

locale_t
gpu_av_use_c_locale(void)
{
   static util_once_flag once = UTIL_ONCE_FLAG_INIT;
   util_call_once(&once, create_c_locale);
   return uselocale(c_locale);
}

struct gpu_av_digits
gpu_av_digits(uint64_t number)
{
   char plain[24];
   int length = snprintf(plain, sizeof(plain), "%" PRIu64, number);

   struct gpu_av_digits digits = { 0 };
   char *next = digits.text;
   for (int i = 0; i < length; i++) {
      if (i && (length - i) % 3 == 0)
         *next++ = ',';
      *next++ = plain[i];
   }
   return digits;
}

void
gpu_av_put_count(FILE *out, uint64_t count, const char *noun)
{
   fprintf(out, "%s %s%s", gpu_av_digits(count).text, noun, count == 1 ? "" : "s");
}
