/* SPDX-License-Identifier: MIT */

/* Parsing resolves the module into spans of instructions that share a location,
 * so that a lookup is one binary search.
 */

#include "gpu_av_spirv.h"

#include <string.h>

#include "compiler/spirv/NonSemanticShaderDebugInfo100.h"
#include "compiler/spirv/spirv.h"
#include "util/hash_table.h"
#include "util/ralloc.h"
#include "util/u_dynarray.h"

#include "gpu_av_line_index.h"

#define HEADER_WORDS 5
/* An extended instruction's first operand, after its type, result, set and number. */
#define EXT_OPERANDS 5

#define DEBUG_OP(name) NonSemanticShaderDebugInfo100Debug##name
#define NOT_DEBUG_OP   UINT32_MAX

/* Lasts until the next span's offset. */
struct span {
   uint32_t offset;
   struct gpu_av_location location;
};

struct gpu_av_spirv {
   /* struct span, by offset */
   struct util_dynarray spans;
   /* const char * */
   struct util_dynarray files;
   /* const void *: each file's key in lines */
   struct util_dynarray keys;
   struct gpu_av_line_index *lines;
};

struct file {
   /* NULL if the compiler was given no name. */
   const char *name;
   const void *key;
};

/* Everything but spirv is freed with the parser. */
struct parser {
   struct gpu_av_spirv *spirv;
   const uint32_t *words, *end;

   /* Ids are hashed, since the bound of a damaged module can be anything. */
   struct hash_table_u64 *definitions;
   struct hash_table_u64 *files_by_id;
   struct hash_table_u64 *used_texts;
   struct hash_table *files_by_key;
   struct gpu_av_line_index *lines;
   bool out_of_memory;
};

static SpvOp
opcode(const uint32_t *w)
{
   return w[0] & SpvOpCodeMask;
}

static unsigned
length(const uint32_t *w)
{
   return w[0] >> SpvWordCountShift;
}

/* A missing operand reads as 0, which is no id. */
static uint32_t
operand(const uint32_t *w, unsigned i)
{
   return w && i < length(w) ? w[i] : 0;
}

/* NULL if the string is missing or does not end within the instruction. */
static const char *
string_operand(const uint32_t *w, unsigned i)
{
   return w && i < length(w) && memchr(w + i, 0, (length(w) - i) * sizeof(*w))
             ? (const char *)(w + i)
             : NULL;
}

/* Every walk stops at the first instruction that does not fit. */
static bool
fits(const uint32_t *w, const uint32_t *end)
{
   return w < end && length(w) && length(w) <= end - w;
}

static bool
is_module(const uint32_t *words, size_t word_count)
{
   return word_count > HEADER_WORDS && word_count <= UINT32_MAX / sizeof(*words) &&
          words[0] == SpvMagicNumber;
}

/* The two sets agree on the numbers and operands of all that is read here. */
static bool
imports_debug_info(const uint32_t *w)
{
   static const char prefix[] = "NonSemantic.Shader.DebugInfo.";
   const char *name = string_operand(w, 2);

   return name && (!strncmp(name, prefix, strlen(prefix)) || !strcmp(name, "OpenCL.DebugInfo.100"));
}

static bool
is_extended(const uint32_t *w)
{
   return opcode(w) == SpvOpExtInst || opcode(w) == SpvOpExtInstWithForwardRefsKHR;
}

bool
gpu_av_spirv_has_debug_info(const uint32_t *words, size_t word_count)
{
   if (!is_module(words, word_count))
      return false;

   bool has_strings = false;
   for (const uint32_t *w = words + HEADER_WORDS; fits(w, words + word_count); w += length(w)) {
      if (opcode(w) == SpvOpLine || (opcode(w) == SpvOpSource && operand(w, 3)) ||
          (opcode(w) == SpvOpExtInstImport && imports_debug_info(w)))
         return true;

      /* A line needs a string to name its file, and strings come before functions. */
      has_strings |= opcode(w) == SpvOpString;
      if (opcode(w) == SpvOpFunction && !has_strings)
         break;
   }
   return false;
}

static const uint32_t *
definition(const struct parser *p, uint32_t id, SpvOp expected)
{
   const uint32_t *w = id ? _mesa_hash_table_u64_search(p->definitions, id) : NULL;
   return w && opcode(w) == expected ? w : NULL;
}

static uint32_t
debug_op(const struct parser *p, const uint32_t *w)
{
   return is_extended(w) && definition(p, operand(w, 3), SpvOpExtInstImport) ? operand(w, 4)
                                                                             : NOT_DEBUG_OP;
}

static const uint32_t *
debug_definition(const struct parser *p, uint32_t id, uint32_t expected)
{
   const uint32_t *w = id ? _mesa_hash_table_u64_search(p->definitions, id) : NULL;
   return w && debug_op(p, w) == expected ? w : NULL;
}

static uint32_t
constant(const struct parser *p, uint32_t id)
{
   return operand(definition(p, id, SpvOpConstant), 3);
}

/* A pass of its own, since operands may refer forward. */
static void
read_definitions(struct parser *p)
{
   for (const uint32_t *w = p->words + HEADER_WORDS; fits(w, p->end); w += length(w)) {
      const uint32_t op = debug_op(p, w);

      if (opcode(w) == SpvOpString || (opcode(w) == SpvOpExtInstImport && imports_debug_info(w)))
         _mesa_hash_table_u64_insert(p->definitions, operand(w, 1), (void *)w);
      else if (opcode(w) == SpvOpConstant || op == DEBUG_OP(Source) ||
               op == DEBUG_OP(CompilationUnit))
         _mesa_hash_table_u64_insert(p->definitions, operand(w, 2), (void *)w);
   }
}

static struct file *
add_file(struct parser *p, const char *name, const void *key)
{
   struct file *file = rzalloc(p, struct file);
   if (!file || !_mesa_hash_table_insert(p->files_by_key, key, file))
      return NULL;

   file->key = key;
   if (!*name)
      return file;

   file->name = ralloc_strdup(p->spirv, name);
   const char **slot = file->name ? util_dynarray_grow(&p->spirv->files, const char *, 1) : NULL;
   const void **key_slot = slot ? util_dynarray_grow(&p->spirv->keys, const void *, 1) : NULL;
   if (!key_slot)
      return NULL;

   *slot = file->name;
   *key_slot = key;
   return file;
}

/* The file that an OpString names, or NULL. */
static const struct file *
get_file(struct parser *p, uint32_t id)
{
   struct file *file = _mesa_hash_table_u64_search(p->files_by_id, id);
   if (file)
      return file;

   const char *name = string_operand(definition(p, id, SpvOpString), 2);
   if (!name)
      return NULL;

   const void *key = gpu_av_line_index_key(p->lines, name, strlen(name));
   if (key) {
      const struct hash_entry *entry = _mesa_hash_table_search(p->files_by_key, key);
      file = entry ? entry->data : add_file(p, name, key);
   }

   if (file)
      _mesa_hash_table_u64_insert(p->files_by_id, id, file);
   else
      p->out_of_memory = true;
   return file;
}

/* The id of the file's name if w is an OpSource or a DebugSource, else 0. */
static uint32_t
source_name(const struct parser *p, const uint32_t *w)
{
   if (opcode(w) == SpvOpSource)
      return operand(w, 3);
   return debug_op(p, w) == DEBUG_OP(Source) ? operand(w, EXT_OPERANDS) : 0;
}

static const uint32_t *
unit_source(const struct parser *p, const uint32_t *unit)
{
   return debug_definition(p, operand(unit, EXT_OPERANDS + 2), DEBUG_OP(Source));
}

/* An included file's DebugSource may come first, and may have a compilation unit of its own. */
static uint32_t
find_main_name(const struct parser *p)
{
   const uint32_t *first_source = NULL, *first_unit = NULL, *entry_unit = NULL;

   for (const uint32_t *w = p->words + HEADER_WORDS; fits(w, p->end); w += length(w)) {
      const uint32_t op = debug_op(p, w);

      if (!first_source && opcode(w) == SpvOpSource && source_name(p, w))
         first_source = w;
      else if (!first_unit && op == DEBUG_OP(CompilationUnit))
         first_unit = w;
      else if (!entry_unit && op == DEBUG_OP(EntryPoint))
         entry_unit = debug_definition(p, operand(w, EXT_OPERANDS + 1), DEBUG_OP(CompilationUnit));
   }

   const uint32_t *source = unit_source(p, entry_unit);
   if (!source)
      source = first_source ? first_source : unit_source(p, first_unit);
   return source ? source_name(p, source) : 0;
}

/* A string is the text of one file only: some compilers attach the main file's to every file. */
static const char *
take_text(struct parser *p, uint32_t id)
{
   const char *text = string_operand(definition(p, id, SpvOpString), 2);
   if (!text || (*text && _mesa_hash_table_u64_search(p->used_texts, id)))
      return NULL;

   _mesa_hash_table_u64_insert(p->used_texts, id, (void *)text);
   return text;
}

static bool
append_text(struct util_dynarray *text, const char *piece, size_t size)
{
   char *room = size ? util_dynarray_grow(text, char, size) : NULL;
   if (room)
      memcpy(room, piece, size);
   return room || !size;
}

/* Joins the pieces of an OpSource or a DebugSource.  Fails if one is missing. */
static bool
join_text(struct parser *p, const uint32_t *source, struct util_dynarray *text)
{
   const bool core = opcode(source) == SpvOpSource;

   for (const uint32_t *w = source; fits(w, p->end); w += length(w)) {
      const uint32_t op = core ? opcode(w) : debug_op(p, w);
      const char *piece;

      if (w == source)
         piece = core ? string_operand(w, 4) : take_text(p, operand(w, EXT_OPERANDS + 1));
      else if (op == (core ? SpvOpSourceContinued : DEBUG_OP(SourceContinued)))
         piece = core ? string_operand(w, 1) : take_text(p, operand(w, EXT_OPERANDS));
      else if (op == (core ? SpvOpSource : DEBUG_OP(Source)))
         break;
      else
         continue;

      if (!piece || !append_text(text, piece, strlen(piece)))
         return false;
   }
   return append_text(text, "", 1);
}

/* Reads the texts of the main file, or those of all the others. */
static void
read_texts(struct parser *p, const struct file *main_file, bool of_main)
{
   for (const uint32_t *w = p->words + HEADER_WORDS; fits(w, p->end); w += length(w)) {
      const uint32_t name = source_name(p, w);
      const struct file *file = name ? get_file(p, name) : NULL;
      if (!file || (file == main_file) != of_main)
         continue;

      struct util_dynarray text;
      util_dynarray_init(&text, p->spirv);
      if (join_text(p, w, &text))
         gpu_av_line_index_add(p->lines, file->key, text.data);
      else
         util_dynarray_fini(&text);
   }
}

static struct gpu_av_location
resolve(struct parser *p, const uint32_t *w)
{
   struct gpu_av_location location = { 0 };
   const struct file *file = NULL;

   if (w && opcode(w) == SpvOpLine) {
      file = get_file(p, operand(w, 1));
      location.line = operand(w, 2);
      location.column = operand(w, 3);
   } else if (w) {
      const uint32_t *source = debug_definition(p, operand(w, EXT_OPERANDS), DEBUG_OP(Source));
      file = get_file(p, operand(source, EXT_OPERANDS));
      location.line = constant(p, operand(w, EXT_OPERANDS + 1));
      location.column = constant(p, operand(w, EXT_OPERANDS + 3));
   }

   if (file) {
      location.file = file->name;
      location.source =
         location.line ? gpu_av_line_index_find(p->lines, file->key, location.line) : NULL;
   }
   return location;
}

/* From start on, instructions come from where line, an OpLine, a DebugLine or NULL, says. */
static void
add_span(struct parser *p, const uint32_t *start, const uint32_t *line)
{
   const struct gpu_av_location location = resolve(p, line);
   struct span *span = util_dynarray_grow(&p->spirv->spans, struct span, 1);

   if (span)
      *span = (struct span){ (start - p->words) * sizeof(*start), location };
   else
      p->out_of_memory = true;
}

static bool
ends_line_scope(SpvOp op)
{
   switch (op) {
   case SpvOpBranch:
   case SpvOpBranchConditional:
   case SpvOpSwitch:
   case SpvOpReturn:
   case SpvOpReturnValue:
   case SpvOpKill:
   case SpvOpUnreachable:
   case SpvOpTerminateInvocation:
   case SpvOpIgnoreIntersectionKHR:
   case SpvOpTerminateRayKHR:
   case SpvOpEmitMeshTasksEXT:
   case SpvOpFunctionEnd:
      return true;
   default:
      return false;
   }
}

/* An OpLine and a DebugLine each last until the next of their kind, their kind's
 * NoLine or the block's end.  Where both apply, the later one is taken.
 */
static void
read_lines(struct parser *p)
{
   const uint32_t *core = NULL, *debug = NULL, *current = NULL, *next = NULL;

   for (const uint32_t *w = p->words + HEADER_WORDS; fits(w, p->end); w += length(w)) {
      const uint32_t op = debug_op(p, w);

      if (opcode(w) == SpvOpLine)
         core = w;
      else if (op == DEBUG_OP(Line))
         debug = w;
      else if (opcode(w) == SpvOpNoLine)
         core = NULL;
      else if (op == DEBUG_OP(NoLine))
         debug = NULL;

      const uint32_t *line = !debug || (core && core > debug) ? core : debug;
      if (line != current)
         add_span(p, w, line);
      current = line;
      next = w + length(w);

      if (ends_line_scope(opcode(w)))
         core = debug = NULL;
   }

   if (current)
      add_span(p, next, NULL);
}

static bool
parse(struct parser *p)
{
   p->definitions = _mesa_hash_table_u64_create(p);
   p->files_by_id = _mesa_hash_table_u64_create(p);
   p->used_texts = _mesa_hash_table_u64_create(p);
   p->files_by_key = _mesa_pointer_hash_table_create(p);
   p->lines = p->spirv->lines = gpu_av_line_index_create(p->spirv);
   if (!p->definitions || !p->files_by_id || !p->used_texts || !p->files_by_key || !p->lines)
      return false;

   read_definitions(p);

   const struct file *main_file = get_file(p, find_main_name(p));
   read_texts(p, main_file, true);
   read_texts(p, main_file, false);
   gpu_av_line_index_finish(p->lines);

   read_lines(p);
   return !p->out_of_memory;
}

struct gpu_av_spirv *
gpu_av_spirv_parse(void *mem_ctx, const uint32_t *words, size_t word_count)
{
   struct gpu_av_spirv *spirv = ralloc(mem_ctx, struct gpu_av_spirv);
   if (!spirv)
      return NULL;

   util_dynarray_init(&spirv->spans, spirv);
   util_dynarray_init(&spirv->files, spirv);
   util_dynarray_init(&spirv->keys, spirv);
   if (!gpu_av_spirv_has_debug_info(words, word_count))
      return spirv;

   struct parser *p = ralloc(spirv, struct parser);
   if (p)
      *p = (struct parser){ .spirv = spirv, .words = words, .end = words + word_count };

   if (!p || !parse(p)) {
      ralloc_free(spirv);
      return NULL;
   }

   ralloc_free(p);
   return spirv;
}

struct gpu_av_location
gpu_av_spirv_locate(const struct gpu_av_spirv *spirv, uint32_t offset)
{
   const struct span *spans = spirv->spans.data;
   unsigned low = 0, high = util_dynarray_num_elements(&spirv->spans, struct span);

   while (low < high) {
      const unsigned middle = low + (high - low) / 2;
      if (spans[middle].offset <= offset)
         low = middle + 1;
      else
         high = middle;
   }
   return low ? spans[low - 1].location : (struct gpu_av_location){ 0 };
}

const char *const *
gpu_av_spirv_files(const struct gpu_av_spirv *spirv, unsigned *count)
{
   *count = util_dynarray_num_elements(&spirv->files, const char *);
   return spirv->files.data;
}

char *
gpu_av_spirv_file_text(const struct gpu_av_spirv *spirv, unsigned file, void *mem_ctx)
{
   return gpu_av_line_index_text(spirv->lines,
                                 *util_dynarray_element(&spirv->keys, const void *, file), mem_ctx);
}
