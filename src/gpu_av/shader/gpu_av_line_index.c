/* SPDX-License-Identifier: MIT */

/* Without running the preprocessor, a line's number is not always known: a
 * #line under an #if may or may not count.  No wrong text is given because:
 *
 * 1. Each line of code claims every position that it could have.
 * 2. A position has text only if all its claims agree.  A text without any
 *    #line is the file itself, and overrules preprocessed copies of it.
 * 3. If a line could have any position, no position has text.
 *
 * Comments and directives compile to nothing, so their claims yield to those of
 * code, and a preamble of them before a "#line 1" claims nothing.
 */

#include "gpu_av_line_index.h"

#include <stdlib.h>
#include <string.h>

#include "util/hash_table.h"
#include "util/ralloc.h"
#include "util/set.h"
#include "util/u_dynarray.h"

#define MAX_NUMBERINGS 32
#define MAX_TEXT_LINES 1000000
#define BLANKS         " \t\v\f"

struct claim {
   const void *key;
   uint32_t line;
   bool is_code, verbatim;
   const char *text;
};

struct gpu_av_line_index {
   struct set *keys;
   /* struct claim; once finished, sorted and one for a position */
   struct util_dynarray claims;
   /* Before desktop GLSL 3.30, "#line N" makes the next line N + 1. */
   bool line_names_itself;
   bool in_doubt;
};

struct numbering {
   const void *key;
   /* What to add to a line's place in the text. */
   uint32_t shift;
   /* How many of the open #ifs must be taken for this numbering to have begun. */
   unsigned depth;
};

struct scanner {
   struct gpu_av_line_index *index;
   /* The current line's place in the text, from 1. */
   uint32_t place;
   unsigned depth;
   bool in_comment, renumbered, has_code;
   /* The size of the index's claims before this text's, and before the current line's. */
   unsigned claims_before, claims_before_line;

   /* Those before first_active are overridden as long as the current branch lasts. */
   struct numbering numberings[MAX_NUMBERINGS];
   unsigned first_active, count;
};

struct gpu_av_line_index *
gpu_av_line_index_create(void *mem_ctx)
{
   struct gpu_av_line_index *index = rzalloc(mem_ctx, struct gpu_av_line_index);
   if (!index)
      return NULL;

   util_dynarray_init(&index->claims, index);
   index->keys = _mesa_set_create(index, _mesa_hash_string, _mesa_key_string_equal);
   if (!index->keys) {
      ralloc_free(index);
      return NULL;
   }
   return index;
}

const void *
gpu_av_line_index_key(struct gpu_av_line_index *index, const char *name, size_t length)
{
   char *key = ralloc_size(index, length + 1);
   if (!key)
      return NULL;

   /* Compilers disagree on whether a #line doubles backslashes, and on a leading "./". */
   size_t used = 0;
   bool after_slash = false;
   for (size_t i = 0; i < length; i++) {
      const bool slash = name[i] == '/' || name[i] == '\\';
      if (!slash)
         key[used++] = name[i];
      else if (used == 1 && key[0] == '.')
         used = 0;
      else if (!after_slash)
         key[used++] = '/';
      after_slash = slash;
   }
   key[used] = '\0';

   bool found = false;
   const struct set_entry *entry = _mesa_set_search_or_add(index->keys, key, &found);
   if (!entry || found)
      ralloc_free(key);
   return entry ? entry->key : NULL;
}

/* Returns the next character that is neither blank nor in a comment, or the line's end. */
static const char *
skip_space(const char *c, bool *in_comment)
{
   while (true) {
      if (*in_comment) {
         const char *end = strstr(c, "*/");
         if (!end)
            return c + strlen(c);
         *in_comment = false;
         c = end + 2;
      }

      c += strspn(c, BLANKS);
      if (c[0] == '/' && c[1] == '/')
         return c + strlen(c);
      if (c[0] != '/' || c[1] != '*')
         return c;
      *in_comment = true;
      c += 2;
   }
}

static bool
ends_in_comment(const char *c, bool in_comment)
{
   while (*(c = skip_space(c, &in_comment))) {
      if (*c++ != '"')
         continue;

      while (*c && *c != '"')
         c += c[0] == '\\' && c[1] ? 2 : 1;
      c += *c == '"';
   }
   return in_comment;
}

static bool
is_digit(char c)
{
   return c >= '0' && c <= '9';
}

static bool
push_numbering(struct scanner *s, struct numbering numbering)
{
   for (unsigned i = s->first_active; i < s->count; i++) {
      if (s->numberings[i].key == numbering.key)
         return true;
   }
   if (s->count == MAX_NUMBERINGS)
      return false;

   s->numberings[s->count++] = numbering;
   return true;
}

/* Makes the next line that one of the file key, or of the current file if key is NULL. */
static bool
renumber(struct scanner *s, const void *key, uint32_t line)
{
   const struct scanner before = *s;

   /* The directive has no place in the text that it has renumbered. */
   s->index->claims.size = !s->has_code && line == 1 ? s->claims_before : s->claims_before_line;

   while (s->count && s->numberings[s->count - 1].depth >= s->depth)
      s->count--;
   s->first_active = s->count;
   s->renumbered = true;

   for (unsigned i = before.first_active; i < before.count; i++) {
      const struct numbering numbering = {
         .key = key ? key : before.numberings[i].key,
         .shift = line - (s->place + 1),
         .depth = s->depth,
      };
      if (!push_numbering(s, numbering))
         return false;
   }
   return true;
}

/* Fails on operands that only the preprocessor could evaluate. */
static bool
scan_line_directive(struct scanner *s, const char *c, bool is_marker)
{
   /* A leading zero is octal to some preprocessors and decimal to others. */
   if (!is_digit(c[0]) || (c[0] == '0' && is_digit(c[1])))
      return false;

   char *number_end;
   const uint32_t line = strtoul(c, &number_end, 10);
   bool in_comment = false;
   c = skip_space(number_end, &in_comment);

   const void *key = NULL;
   if (*c == '"') {
      const char *quote = strchr(c + 1, '"');
      key = quote ? gpu_av_line_index_key(s->index, c + 1, quote - (c + 1)) : NULL;
      if (!key)
         return false;
      c = quote + 1;
   }

   /* GLSL's source string number and a line marker's flags name no file. */
   c = skip_space(c + strspn(c, BLANKS "0123456789"), &in_comment);
   if (*c || in_comment)
      return false;

   return renumber(s, key, line + (s->index->line_names_itself && !is_marker));
}

static void
leave_branch(struct scanner *s)
{
   for (unsigned i = 0; i < s->count; i++) {
      if (s->numberings[i].depth == s->depth) {
         s->numberings[i].depth--;
         s->first_active = 0;
      }
   }
}

static bool
starts_with(const char *text, const char *prefix)
{
   return !strncmp(text, prefix, strlen(prefix));
}

/* c is what follows the '#'. */
static bool
scan_directive(struct scanner *s, const char *c)
{
   bool in_comment = false;
   const char *name = skip_space(c, &in_comment);
   const size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz");
   const char *operands = skip_space(name + length, &in_comment);

   /* A C preprocessor writes its markers without the word "line". */
   if (is_digit(*name) || (length == 4 && starts_with(name, "line")))
      return scan_line_directive(s, operands, length == 0);

   if (starts_with(name, "if")) {
      s->depth++;
   } else if (s->depth && starts_with(name, "el")) {
      leave_branch(s);
   } else if (s->depth && starts_with(name, "endif")) {
      leave_branch(s);
      s->depth--;
   } else if (starts_with(name, "version")) {
      const unsigned long version = strtoul(operands, NULL, 10);
      s->index->line_names_itself = version >= 110 && version <= 150;
   }
   return true;
}

static bool
claim_positions(struct scanner *s, const char *text, bool is_code)
{
   s->has_code |= is_code;
   s->claims_before_line = s->index->claims.size;

   for (unsigned i = s->first_active; i < s->count; i++) {
      struct claim *claim = util_dynarray_grow(&s->index->claims, struct claim, 1);
      if (!claim)
         return false;

      *claim = (struct claim){
         .key = s->numberings[i].key,
         .line = s->place + s->numberings[i].shift,
         .is_code = is_code,
         .text = text,
      };
   }
   return true;
}

static bool
scan_text(struct scanner *s, char *text)
{
   bool continued = false;

   for (s->place = 1; *text; s->place++) {
      char *line = text;
      const size_t length = strcspn(line, "\r\n");
      text += length;
      text += *text == '\r';

      /* Compilers disagree on whether a carriage return alone ends a line. */
      if (*text && *text != '\n')
         return false;
      text += *text == '\n';
      line[length] = '\0';

      const char *code = skip_space(line, &s->in_comment);
      const bool is_directive = *code == '#' && !continued;
      if (!claim_positions(s, line, *code && !is_directive) ||
          (is_directive && !scan_directive(s, code + 1)))
         return false;

      s->in_comment = ends_in_comment(code, s->in_comment);
      continued = length && line[length - 1] == '\\';
   }
   return true;
}

void
gpu_av_line_index_add(struct gpu_av_line_index *index, const void *key, char *text)
{
   const unsigned first = util_dynarray_num_elements(&index->claims, struct claim);
   struct scanner s = { .index = index,
                        .claims_before = index->claims.size,
                        .numberings = { { .key = key } },
                        .count = 1 };

   /* glslang puts its preamble before the byte order mark, so any line may start with one. */
   for (char *c = text; (c = strstr(c, "\xef\xbb\xbf")); c++) {
      if (c == text || c[-1] == '\n') {
         memmove(text + 3, text, c - text);
         text += 3;
         break;
      }
   }

   if (!scan_text(&s, text))
      index->in_doubt = true;

   for (unsigned i = first; i < util_dynarray_num_elements(&index->claims, struct claim); i++)
      util_dynarray_element(&index->claims, struct claim, i)->verbatim = !s.renumbered;
}

static int
compare_positions(const void *left, const void *right)
{
   const struct claim *a = left, *b = right;

   if (a->key != b->key)
      return (uintptr_t)a->key < (uintptr_t)b->key ? -1 : 1;
   return (a->line > b->line) - (a->line < b->line);
}

static unsigned
strength(const struct claim *claim)
{
   return 2 * claim->is_code + claim->verbatim;
}

void
gpu_av_line_index_finish(struct gpu_av_line_index *index)
{
   struct claim *claims = index->claims.data;
   const unsigned count = util_dynarray_num_elements(&index->claims, struct claim);
   if (index->in_doubt || !count) {
      util_dynarray_fini(&index->claims);
      return;
   }

   qsort(claims, count, sizeof(*claims), compare_positions);

   struct claim *kept = claims;
   for (const struct claim *claim = claims + 1; claim < claims + count; claim++) {
      if (compare_positions(kept, claim))
         *++kept = *claim;
      else if (strength(claim) > strength(kept))
         *kept = *claim;
      else if (strength(claim) == strength(kept) && kept->text &&
               strcmp(kept->text, claim->text) != 0)
         kept->text = NULL;
   }
   index->claims.size = (kept + 1 - claims) * sizeof(*claims);
}

const char *
gpu_av_line_index_find(const struct gpu_av_line_index *index, const void *key, uint32_t line)
{
   const struct claim position = { .key = key, .line = line };
   const unsigned count = util_dynarray_num_elements(&index->claims, struct claim);
   if (!count)
      return NULL;

   const struct claim *claim =
      bsearch(&position, index->claims.data, count, sizeof(position), compare_positions);
   return claim && claim->is_code ? claim->text : NULL;
}

char *
gpu_av_line_index_text(const struct gpu_av_line_index *index, const void *key, void *mem_ctx)
{
   size_t size = 1;
   uint32_t lines = 0;
   bool has_code = false;

   util_dynarray_foreach(&index->claims, struct claim, claim) {
      if (claim->key == key && claim->text && claim->line) {
         size += strlen(claim->text);
         lines = claim->line;
         has_code |= claim->is_code;
      }
   }

   char *text = has_code && lines <= MAX_TEXT_LINES ? ralloc_size(mem_ctx, size + lines) : NULL;
   if (!text)
      return NULL;

   char *end = text;
   uint32_t line = 1;
   util_dynarray_foreach(&index->claims, struct claim, claim) {
      if (claim->key == key && claim->text && claim->line) {
         for (; line < claim->line; line++)
            *end++ = '\n';
         end = stpcpy(end, claim->text);
      }
   }
   memcpy(end, "\n", 2);
   return text;
}
