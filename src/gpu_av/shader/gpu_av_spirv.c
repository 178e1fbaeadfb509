/* SPDX-License-Identifier: MIT */

/* Parsing resolves the module into ranges of instructions that share a location,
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
#define OPENCL_SET     "OpenCL.DebugInfo.100"

/* Bounds the work for a module whose scopes or calls form a cycle. */
#define MAX_NESTING 64

/* Lasts until the next range's offset. */
struct line_range {
   uint32_t offset;
   struct gpu_av_location location;
};

struct gpu_av_spirv {
   /* struct line_range, by offset */
   struct util_dynarray ranges;
   /* const char * */
   struct util_dynarray files;
   /* const void *: each file's key in lines */
   struct util_dynarray keys;
   /* That of the file without a name, or NULL. */
   const void *nameless_key;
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
   /* Each OpName by its target, and by their own ids what names and calls have come to. */
   struct hash_table_u64 *names, *function_names, *calls;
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

   return name && (!strncmp(name, prefix, strlen(prefix)) || !strcmp(name, OPENCL_SET));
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
      else if (opcode(w) == SpvOpName)
         _mesa_hash_table_u64_insert(p->names, operand(w, 1), (void *)w);
      else if (opcode(w) == SpvOpConstant || op == DEBUG_OP(Source) ||
               op == DEBUG_OP(CompilationUnit) || op == DEBUG_OP(Function) ||
               op == DEBUG_OP(LexicalBlock) || op == DEBUG_OP(InlinedAt))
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
   if (!*name) {
      p->spirv->nameless_key = key;
      return file;
   }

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

static void
set_line(struct parser *p, struct gpu_av_location *location, uint32_t file_id, uint32_t line)
{
   const struct file *file = get_file(p, file_id);
   location->line = line;
   if (file) {
      location->file = file->name;
      location->source = line ? gpu_av_line_index_find(p->lines, file->key, line) : NULL;
   }
}

static uint32_t
file_of_source(const struct parser *p, uint32_t id)
{
   return operand(debug_definition(p, id, DEBUG_OP(Source)), EXT_OPERANDS);
}

/* name may be NULL.  glslang appends the parameters' types to it. */
static const char *
function_name(struct parser *p, uint32_t id, const char *name)
{
   char *copy = name ? _mesa_hash_table_u64_search(p->function_names, id) : NULL;
   if (copy || !name || !*name || *name == '(')
      return copy;

   copy = ralloc_strndup(p->spirv, name, strcspn(name, "("));
   if (copy)
      _mesa_hash_table_u64_insert(p->function_names, id, copy);
   else
      p->out_of_memory = true;
   return copy;
}

/* The name of the DebugFunction that a scope is, or is in, or NULL. */
static const char *
function_of_scope(struct parser *p, uint32_t id)
{
   for (unsigned depth = 0; depth < MAX_NESTING; depth++) {
      const uint32_t *block = debug_definition(p, id, DEBUG_OP(LexicalBlock));
      if (!block)
         break;
      id = operand(block, EXT_OPERANDS + 3);
   }

   const uint32_t name = operand(debug_definition(p, id, DEBUG_OP(Function)), EXT_OPERANDS);
   return function_name(p, id, string_operand(definition(p, name, SpvOpString), 2));
}

/* Where a DebugInlinedAt says that the call was, or NULL. */
static const struct gpu_av_location *
get_call(struct parser *p, uint32_t id, unsigned depth)
{
   const uint32_t *w = debug_definition(p, id, DEBUG_OP(InlinedAt));
   struct gpu_av_location *call = w ? _mesa_hash_table_u64_search(p->calls, id) : NULL;
   if (call || !w || depth == MAX_NESTING)
      return call;

   const struct gpu_av_location *outer = get_call(p, operand(w, EXT_OPERANDS + 2), depth + 1);
   unsigned callers = 0;
   for (const struct gpu_av_location *each = outer; each; each = each->inlined_at)
      callers++;

   call = rzalloc(p->spirv, struct gpu_av_location);
   if (!call) {
      p->out_of_memory = true;
      return NULL;
   }

   /* OpenCL's set has literals where the other has constants. */
   const char *set = string_operand(definition(p, operand(w, 3), SpvOpExtInstImport), 2);
   const uint32_t line = operand(w, EXT_OPERANDS), scope = operand(w, EXT_OPERANDS + 1);
   const uint32_t *block = debug_definition(p, scope, DEBUG_OP(LexicalBlock));
   const uint32_t source =
      block ? operand(block, EXT_OPERANDS)
            : operand(debug_definition(p, scope, DEBUG_OP(Function)), EXT_OPERANDS + 2);

   set_line(p, call, file_of_source(p, source), strcmp(set, OPENCL_SET) ? constant(p, line) : line);
   call->function = function_of_scope(p, scope);
   call->inlined_at = callers < MAX_NESTING ? outer : NULL;
   _mesa_hash_table_u64_insert(p->calls, id, call);
   return call;
}

/* What is in force at an instruction.  Each may be NULL. */
struct context {
   /* An OpLine or a DebugLine, a DebugScope, and an OpFunction. */
   const uint32_t *line, *scope, *function;
};

static struct gpu_av_location
resolve(struct parser *p, struct context context)
{
   struct gpu_av_location location = { 0 };
   const uint32_t *w = context.line;

   if (w && opcode(w) == SpvOpLine) {
      set_line(p, &location, operand(w, 1), operand(w, 2));
      location.column = operand(w, 3);
   } else if (w) {
      set_line(p, &location, file_of_source(p, operand(w, EXT_OPERANDS)),
               constant(p, operand(w, EXT_OPERANDS + 1)));
      location.column = constant(p, operand(w, EXT_OPERANDS + 3));
   }

   location.inlined_at = get_call(p, operand(context.scope, EXT_OPERANDS + 1), 0);
   location.function = function_of_scope(p, operand(context.scope, EXT_OPERANDS));
   if (!location.function && context.function) {
      const uint32_t id = operand(context.function, 2);
      location.function =
         function_name(p, id, string_operand(_mesa_hash_table_u64_search(p->names, id), 2));
   }
   return location;
}

static void
add_range(struct parser *p, const uint32_t *start, struct context context)
{
   const struct gpu_av_location location = resolve(p, context);
   struct line_range *range = util_dynarray_grow(&p->spirv->ranges, struct line_range, 1);

   if (range)
      *range = (struct line_range){ (start - p->words) * sizeof(*start), location };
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
 * NoLine or the block's end, as a DebugScope does.  Where both apply, the later one is taken.
 */
static void
read_lines(struct parser *p)
{
   const uint32_t *core = NULL, *debug = NULL, *next = NULL;
   struct context context = { 0 }, current = { 0 };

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
      else if (op == DEBUG_OP(Scope) || op == DEBUG_OP(NoScope))
         context.scope = op == DEBUG_OP(Scope) ? w : NULL;
      else if (opcode(w) == SpvOpFunction)
         context.function = w;

      context.line = !debug || (core && core > debug) ? core : debug;
      if (memcmp(&context, &current, sizeof(context)) != 0)
         add_range(p, w, context);
      current = context;
      next = w + length(w);

      if (ends_line_scope(opcode(w)))
         core = debug = context.scope = NULL;
   }

   if (p->spirv->ranges.size)
      add_range(p, next, (struct context){ 0 });
}

static bool
parse(struct parser *p)
{
   p->definitions = _mesa_hash_table_u64_create(p);
   p->files_by_id = _mesa_hash_table_u64_create(p);
   p->used_texts = _mesa_hash_table_u64_create(p);
   p->files_by_key = _mesa_pointer_hash_table_create(p);
   p->lines = p->spirv->lines = gpu_av_line_index_create(p->spirv);
   p->names = _mesa_hash_table_u64_create(p);
   p->function_names = _mesa_hash_table_u64_create(p);
   p->calls = _mesa_hash_table_u64_create(p);
   if (!p->definitions || !p->files_by_id || !p->used_texts || !p->files_by_key || !p->lines ||
       !p->names || !p->function_names || !p->calls)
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
   struct gpu_av_spirv *spirv = rzalloc(mem_ctx, struct gpu_av_spirv);
   if (!spirv)
      return NULL;

   util_dynarray_init(&spirv->ranges, spirv);
   util_dynarray_init(&spirv->files, spirv);
   util_dynarray_init(&spirv->keys, spirv);
   if (!is_module(words, word_count))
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
   const struct line_range *ranges = spirv->ranges.data;
   unsigned low = 0, high = util_dynarray_num_elements(&spirv->ranges, struct line_range);

   while (low < high) {
      const unsigned middle = low + (high - low) / 2;
      if (ranges[middle].offset <= offset)
         low = middle + 1;
      else
         high = middle;
   }
   return low ? ranges[low - 1].location : (struct gpu_av_location){ 0 };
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
   const void *key = file < util_dynarray_num_elements(&spirv->keys, const void *)
                        ? *util_dynarray_element(&spirv->keys, const void *, file)
                        : spirv->nameless_key;
   return key ? gpu_av_line_index_text(spirv->lines, key, mem_ctx) : NULL;
}
