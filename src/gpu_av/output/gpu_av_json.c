/* SPDX-License-Identifier: MIT */

#include "gpu_av_json.h"

#include <inttypes.h>
#include <stdlib.h>

#include "gpu_av_files.h"

bool
gpu_av_json_begin(struct gpu_av_json *json, const char *type)
{
   json->out = gpu_av_files_logging() ? gpu_av_text_begin(&json->text) : NULL;
   if (!json->out)
      return false;

   fprintf(json->out, "{\"v\":1,\"type\":\"%s\"", type);
   json->needs_comma = true;
   json->is_detail = false;
   return true;
}

bool
gpu_av_json_begin_detail(struct gpu_av_json *json, const char *type)
{
   if (!gpu_av_json_begin(json, "start"))
      return false;

   gpu_av_json_open(json, "detail", '{');
   gpu_av_json_string(json, "type", type);
   json->is_detail = true;
   return true;
}

void
gpu_av_json_end(struct gpu_av_json *json)
{
   fputs(json->is_detail ? "}}\n" : "}\n", json->out);
   char *record = gpu_av_text_end(&json->text);
   if (record)
      gpu_av_files_log(record, json->text.size);
   free(record);
}

/** Writes the character that starts the string as an escape, and returns its length. */
static unsigned
put_escape(FILE *out, const char *string)
{
   const uint8_t *bytes = (const uint8_t *)string;
   unsigned length = gpu_av_utf8_length(string);

   uint32_t code = length ? bytes[0] & 0xff >> length : 0xfffd;
   for (unsigned i = 1; i < length; i++)
      code = code << 6 | (bytes[i] & 0x3f);

   if (code == '"' || code == '\\')
      fprintf(out, "\\%c", code);
   else if (code == '\n')
      fputs("\\n", out);
   else
      fprintf(out, "\\u%04x", code);
   return MAX2(length, 1);
}

static void
put_string(FILE *out, const char *value)
{
   fputc('"', out);

   /* Escaping more than JSON demands keeps the log fit for a terminal, and for
    * readers that end a line at U+0085 or U+2028.
    */
   const char *unwritten = value;
   while (*value) {
      unsigned length = gpu_av_printable_length(value);
      if (length && *value != '"' && *value != '\\') {
         value += length;
      } else {
         fwrite(unwritten, 1, value - unwritten, out);
         value += put_escape(out, value);
         unwritten = value;
      }
   }
   fputs(unwritten, out);
   fputc('"', out);
}

static FILE *
start_value(struct gpu_av_json *json, const char *key)
{
   if (json->needs_comma)
      fputc(',', json->out);
   if (key) {
      put_string(json->out, key);
      fputc(':', json->out);
   }
   json->needs_comma = true;
   return json->out;
}

void
gpu_av_json_string(struct gpu_av_json *json, const char *key, const char *value)
{
   if (value)
      put_string(start_value(json, key), value);
}

void
gpu_av_json_uint(struct gpu_av_json *json, const char *key, uint64_t value)
{
   fprintf(start_value(json, key), "%" PRIu64, value);
}

void
gpu_av_json_int(struct gpu_av_json *json, const char *key, int64_t value)
{
   fprintf(start_value(json, key), "%" PRId64, value);
}

void
gpu_av_json_hex(struct gpu_av_json *json, const char *key, uint64_t value)
{
   fprintf(start_value(json, key), "\"0x%" PRIx64 "\"", value);
}

void
gpu_av_json_bool(struct gpu_av_json *json, const char *key, bool value)
{
   fputs(value ? "true" : "false", start_value(json, key));
}

void
gpu_av_json_share(struct gpu_av_json *json, const char *key, uint64_t part, uint64_t whole)
{
   const unsigned millionths = part < whole ? (unsigned)(1e6 * part / whole + 0.5) : 1000000;
   fprintf(start_value(json, key), "%u.%06u", millionths / 1000000, millionths % 1000000);
}

void
gpu_av_json_open(struct gpu_av_json *json, const char *key, char bracket)
{
   fputc(bracket, start_value(json, key));
   json->needs_comma = false;
}

void
gpu_av_json_close(struct gpu_av_json *json, char bracket)
{
   fputc(bracket, json->out);
   json->needs_comma = true;
}
