/* SPDX-License-Identifier: MIT */

#include "compiler/spirv/NonSemanticShaderDebugInfo100.h"
#include "compiler/spirv/spirv.h"
#include "gpu_av/shader/gpu_av_spirv.h"
#include "util/ralloc.h"

#include "unit.h"

#define SHADER_SET "NonSemantic.Shader.DebugInfo.100"

/* The module being built, and what was last parsed from it. */
static uint32_t words[1 << 20] = { SpvMagicNumber, 0x10000, 0, UINT32_MAX, 0 };
static unsigned word_count = 5;
static uint32_t last_id, debug_set;
static struct gpu_av_spirv *spirv;

/* Returns the instruction's byte offset. */
static uint32_t
emit(SpvOp op, const uint32_t *operands, unsigned count, const char *text)
{
   const unsigned length = 1 + count + (text ? strlen(text) / 4 + 1 : 0);
   uint32_t *w = words + word_count;

   memset(w, 0, length * sizeof(*w));
   w[0] = length << SpvWordCountShift | op;
   for (unsigned i = 0; i < count; i++)
      w[1 + i] = operands[i];
   if (text)
      memcpy(w + 1 + count, text, strlen(text) + 1);

   word_count += length;
   return (w - words) * sizeof(*w);
}

#define LIST(...)                                                                                  \
   (const uint32_t[]){ __VA_ARGS__ }, sizeof((uint32_t[]){ __VA_ARGS__ }) / sizeof(uint32_t)
#define OP(op, ...)            emit(SpvOp##op, LIST(__VA_ARGS__), NULL)
#define OP_TEXT(op, text, ...) emit(SpvOp##op, LIST(__VA_ARGS__), text)
#define BARE(op)               emit(SpvOp##op, NULL, 0, NULL)
#define DEBUG_OP(name, ...)                                                                        \
   extended(SpvOpExtInst, NonSemanticShaderDebugInfo100Debug##name, LIST(__VA_ARGS__))

static uint32_t
extended(SpvOp op, uint32_t number, const uint32_t *operands, unsigned count)
{
   uint32_t all[16] = { 0, ++last_id, debug_set, number };
   for (unsigned i = 0; i < count; i++)
      all[4 + i] = operands[i];
   emit(op, all, 4 + count, NULL);
   return last_id;
}

static uint32_t
string(const char *text)
{
   const uint32_t id = ++last_id;
   OP_TEXT(String, text, id);
   return id;
}

static uint32_t
constant(uint32_t value)
{
   const uint32_t id = ++last_id;
   OP(Constant, 0, id, value);
   return id;
}

static void
import(const char *name)
{
   debug_set = ++last_id;
   OP_TEXT(ExtInstImport, name, debug_set);
}

static uint32_t
source(const char *name, const char *text)
{
   const uint32_t file = string(name);
   OP_TEXT(Source, text, SpvSourceLanguageGLSL, 450, file);
   return file;
}

static uint32_t
debug_source(const char *name, const char *text)
{
   const uint32_t file = string(name);
   return text ? DEBUG_OP(Source, file, string(text)) : DEBUG_OP(Source, file);
}

static uint32_t
store(void)
{
   return OP(Store, 1, 2);
}

static uint32_t
store_at_line(uint32_t file, uint32_t line, uint32_t column)
{
   OP(Line, file, line, column);
   return store();
}

/* The range ends a line and nine columns later. */
static uint32_t
store_at_debug_line(uint32_t file, uint32_t line, uint32_t column)
{
   DEBUG_OP(Line, file, constant(line), constant(line + 1), constant(column), constant(column + 9));
   return store();
}

static void
free_spirv(void)
{
   ralloc_free(spirv);
}

/* The copy is exactly sized and short-lived, so that a sanitizer sees any stray read. */
static void
parse_words(const uint32_t *module, unsigned count)
{
   if (!spirv)
      atexit(free_spirv);
   free_spirv();

   uint32_t *copy = malloc(MAX2(count * sizeof(*copy), 1));
   memcpy(copy, module, count * sizeof(*copy));
   spirv = gpu_av_spirv_parse(NULL, copy, count);
   memset(copy, 0xff, count * sizeof(*copy));
   free(copy);
   CHECK(spirv);
}

static void
parse(void)
{
   CHECK(gpu_av_spirv_has_debug_info(words, word_count));
   parse_words(words, word_count);
}

/* "file:line:column:source", with "-" for NULL */
static const char *
at(uint32_t offset)
{
   static char text[1024];
   const struct gpu_av_location l = gpu_av_spirv_locate(spirv, offset);
   snprintf(text, sizeof(text), "%s:%u:%u:%s", l.file ? l.file : "-", l.line, l.column,
            l.source ? l.source : "-");
   return text;
}

#define NOWHERE "-:0:0:-"

static const char *
files(void)
{
   unsigned count;
   const char *const *names = gpu_av_spirv_files(spirv, &count);

   char *text = ralloc_strdup(spirv, "");
   for (unsigned i = 0; i < count; i++)
      ralloc_asprintf_append(&text, "%s%s", i ? " " : "", names[i]);
   return text;
}

TEST(a_stripped_module_has_no_locations)
{
   import("NonSemantic.DebugPrintf");
   string("a format");
   OP(Source, SpvSourceLanguageGLSL, 450);
   BARE(Function);
   const uint32_t offset = store();

   CHECK(!gpu_av_spirv_has_debug_info(words, word_count));
   CHECK(!gpu_av_spirv_has_debug_info(NULL, 0));
   parse_words(words, word_count);
   CHECK_STR(at(offset), NOWHERE);
   CHECK_STR(files(), "");
}

TEST(op_line_lasts_until_the_next_or_op_no_line)
{
   const uint32_t file = source("a.comp", "one;\ntwo;\n");
   const uint32_t before = store(), first = store_at_line(file, 1, 4), same = store();
   const uint32_t second = store_at_line(file, 2, 0);
   BARE(NoLine);
   const uint32_t after = store(), past_the_text = store_at_line(file, 3, 0);

   parse();
   CHECK_STR(at(0), NOWHERE);
   CHECK_STR(at(before), NOWHERE);
   CHECK_STR(at(first), "a.comp:1:4:one;");
   CHECK_STR(at(same), "a.comp:1:4:one;");
   CHECK_STR(at(second), "a.comp:2:0:two;");
   CHECK_STR(at(after), NOWHERE);
   CHECK_STR(at(past_the_text), "a.comp:3:0:-");
   CHECK_STR(at(word_count * 4), NOWHERE);
   CHECK_STR(at(UINT32_MAX), NOWHERE);
}

TEST(lines_end_with_the_block)
{
   static const SpvOp ends[] = {
      SpvOpBranch,          SpvOpBranchConditional,   SpvOpSwitch,
      SpvOpReturn,          SpvOpReturnValue,         SpvOpKill,
      SpvOpUnreachable,     SpvOpTerminateInvocation, SpvOpIgnoreIntersectionKHR,
      SpvOpTerminateRayKHR, SpvOpEmitMeshTasksEXT,
   };

   import(SHADER_SET);
   const uint32_t file = string("a"), debug_file = DEBUG_OP(Source, file);

   for (unsigned i = 0; i < 2 * ARRAY_SIZE(ends); i++) {
      const uint32_t start =
         i % 2 ? store_at_line(file, 7, 1) : store_at_debug_line(debug_file, 7, 1);
      const uint32_t end = emit(ends[i / 2], NULL, 0, NULL), next = OP(Label, 1);

      parse();
      CHECK_STR(at(start), "a:7:1:-");
      CHECK_STR(at(end), "a:7:1:-");
      CHECK_STR(at(next), NOWHERE);
   }
}

TEST(glslang_with_a_preamble_and_an_inlined_include)
{
   const uint32_t main_file =
      source("a.comp", "// OpModuleProcessed client vulkan100\n#line 1\n#version 450\r\nf();\r\n");
   const uint32_t include = source("./inc.h", "void f() {\n   x = 1;\n}\n");
   const uint32_t inlined = store_at_line(include, 2, 0), caller = store_at_line(main_file, 2, 0);

   parse();
   CHECK_STR(at(inlined), "./inc.h:2:0:   x = 1;");
   CHECK_STR(at(caller), "a.comp:2:0:f();");
   CHECK_STR(files(), "a.comp ./inc.h");
}

TEST(continued_sources_are_joined_within_a_line)
{
   import(SHADER_SET);
   const uint32_t file = source("a", "one;\r");
   emit(SpvOpSourceContinued, NULL, 0, "\ntw");
   emit(SpvOpSourceContinued, NULL, 0, "o;\n");
   source("b", "three");
   emit(SpvOpSourceContinued, NULL, 0, ";\n");

   const uint32_t debug_file = debug_source("c", "uno;\nd");
   DEBUG_OP(SourceContinued, string("os;"));
   const uint32_t broken = debug_source("d", "half a li");
   DEBUG_OP(SourceContinued, 9999);

   const uint32_t two = store_at_line(file, 2, 0), three = store_at_line(file, 3, 0);
   const uint32_t dos = store_at_debug_line(debug_file, 2, 0),
                  half = store_at_debug_line(broken, 1, 0);

   parse();
   CHECK_STR(at(two), "a:2:0:two;");
   CHECK_STR(at(three), "a:3:0:-");
   CHECK_STR(at(dos), "c:2:0:dos;");
   CHECK_STR(at(half), "d:1:0:-");
}

TEST(debug_info_of_any_version)
{
   static const char *const sets[] = { SHADER_SET, "NonSemantic.Shader.DebugInfo.102",
                                       "NonSemantic.Shader.DebugInfo.2000" };

   for (unsigned i = 0; i < ARRAY_SIZE(sets); i++) {
      word_count = 5;
      import(sets[i]);
      const uint32_t include = debug_source("inc.h", NULL),
                     main_file = debug_source("a.slang", "one;\ntwo;\n");
      DEBUG_OP(CompilationUnit, constant(1), constant(4), main_file, constant(2));

      const uint32_t with_text = store_at_debug_line(main_file, 1, 5),
                     without = store_at_debug_line(include, 1, 3);
      extended(SpvOpExtInst, NonSemanticShaderDebugInfo100DebugNoLine, NULL, 0);
      const uint32_t after = store();

      parse();
      CHECK_STR(at(with_text), "a.slang:1:5:one;");
      CHECK_STR(at(without), "inc.h:1:3:-");
      CHECK_STR(at(after), NOWHERE);
      CHECK_STR(files(), "a.slang inc.h");
   }
}

TEST(other_sets_with_the_same_numbers_are_ignored)
{
   const uint32_t file = source("a", "one;\n");
   import("OpenCL.std");
   store_at_line(file, 1, 0);
   const uint32_t offset = store_at_debug_line(debug_source("b", "other;\n"), 1, 0);

   parse();
   CHECK_STR(at(offset), "a:1:0:one;");
   CHECK_STR(files(), "a");
}

TEST(operands_may_refer_forward)
{
   import(SHADER_SET);
   const uint32_t name = string("a"), text = string("one;\ntwo;\n");
   extended(SpvOpExtInstWithForwardRefsKHR, NonSemanticShaderDebugInfo100DebugLine,
            LIST(last_id + 2, 500, 500, 500, 500));
   const uint32_t offset = store();
   extended(SpvOpExtInstWithForwardRefsKHR, NonSemanticShaderDebugInfo100DebugSource,
            LIST(name, text));
   OP(Constant, 0, 500, 2);

   parse();
   CHECK_STR(at(offset), "a:2:2:two;");
}

TEST(both_kinds_of_line_in_one_block)
{
   import(SHADER_SET);
   const uint32_t file = source("a", "one;\ntwo;\nthree;\n"), debug_file = debug_source("a", NULL);
   const uint32_t one = store_at_line(file, 1, 0), two = store_at_debug_line(debug_file, 2, 0);
   const uint32_t three = store_at_line(file, 3, 0);
   BARE(NoLine);
   const uint32_t two_again = store();

   parse();
   CHECK_STR(at(one), "a:1:0:one;");
   CHECK_STR(at(two), "a:2:0:two;");
   CHECK_STR(at(three), "a:3:0:three;");
   CHECK_STR(at(two_again), "a:2:0:two;");
   CHECK_STR(files(), "a");
}

TEST(dxc_with_preprocessed_text)
{
   const uint32_t main_file =
      source("src\\a.hlsl", "#line 1 \"src\\\\a.hlsl\"\n#line 1 \"src/inc.h\"\ninc;\n"
                            "#line 2 \"src\\\\a.hlsl\"\nmain;\n");
   const uint32_t in_include = store_at_line(string("src/inc.h"), 1, 8),
                  in_main = store_at_line(main_file, 2, 3);

   parse();
   CHECK_STR(at(in_include), "src/inc.h:1:8:inc;");
   CHECK_STR(at(in_main), "src\\a.hlsl:2:3:main;");
   CHECK_STR(files(), "src\\a.hlsl src/inc.h");
}

TEST(dxc_with_opencl_debug_info)
{
   import("OpenCL.DebugInfo.100");
   const uint32_t file = string("a.hlsl");
   DEBUG_OP(CompilationUnit, 1, 4, DEBUG_OP(Source, file, string("one;\ntwo;\n")),
            SpvSourceLanguageHLSL);
   const uint32_t offset = store_at_line(file, 2, 6);

   parse();
   CHECK_STR(at(offset), "a.hlsl:2:6:two;");
}

TEST(the_entry_point_names_the_main_file)
{
   import(SHADER_SET);
   DEBUG_OP(CompilationUnit, 0, 0, debug_source("library", ""), 0);
   DEBUG_OP(EntryPoint, 0, DEBUG_OP(CompilationUnit, 0, 0, debug_source("main", ""), 0), 0, 0);

   parse();
   CHECK_STR(files(), "main library");
}

TEST(a_text_attached_to_every_file_is_the_main_one)
{
   import(SHADER_SET);
   const uint32_t text = string("main;\n");
   const uint32_t include = DEBUG_OP(Source, string("inc.h"), text),
                  main_file = DEBUG_OP(Source, string("a"), text);
   DEBUG_OP(CompilationUnit, 0, 0, main_file, 0);
   const uint32_t in_include = store_at_debug_line(include, 1, 0),
                  in_main = store_at_debug_line(main_file, 1, 0);

   parse();
   CHECK_STR(at(in_include), "inc.h:1:0:-");
   CHECK_STR(at(in_main), "a:1:0:main;");
}

TEST(a_file_without_a_name_still_has_lines)
{
   const uint32_t offset = store_at_line(source("", "one;\n"), 1, 0);

   parse();
   CHECK_STR(at(offset), "-:1:0:one;");
   CHECK_STR(files(), "");
}

/* A linear lookup would run into the time limit. */
TEST(many_lookups_in_a_large_module)
{
   enum { LINES = 100000 };
   static uint32_t offsets[LINES];

   const uint32_t file = source("a", "");
   for (unsigned i = 0; i < LINES; i++)
      emit(SpvOpSourceContinued, NULL, 0, i % 2 ? "b;\n" : "a;\n");
   for (unsigned i = 0; i < LINES; i++)
      offsets[i] = store_at_line(file, i + 1, 0);

   parse();
   for (unsigned i = 0; i < 50 * LINES; i++) {
      const struct gpu_av_location location = gpu_av_spirv_locate(spirv, offsets[i % LINES]);
      CHECK_EQ(location.line, i % LINES + 1);
      CHECK_STR(location.source, i % 2 ? "b;" : "a;");
   }
}

static void
damage(uint32_t *module, unsigned count)
{
   static const char characters[] = "\0\n\r\"\\/*# 019";
   uint32_t *w = &module[unit_random() % count];

   switch (unit_random() % 5) {
   case 0:
      *w = unit_random();
      break;
   case 1:
      *w = unit_random() % (last_id + 2);
      break;
   case 2:
      *w ^= 1u << unit_random() % 32;
      break;
   case 3:
      *w = module[unit_random() % count];
      break;
   default:
      ((char *)w)[unit_random() % 4] = characters[unit_random() % sizeof(characters)];
      break;
   }
}

TEST(damaged_modules_give_well_formed_answers)
{
   import(SHADER_SET);
   const uint32_t file = source(
      "a", "\xef\xbb\xbf#version 450\r\n#if A\n#line 1 \"./b\"\nx(\"\\\"\");\n#else\n/* c */ y;");
   emit(SpvOpSourceContinued, NULL, 0, "\n#endif\n# 5 \"a\" 2\nz; \\\n");
   const uint32_t debug_file = debug_source("c", "one;\nt");
   DEBUG_OP(SourceContinued, string("wo;\n"));
   DEBUG_OP(EntryPoint, 0, DEBUG_OP(CompilationUnit, 0, 0, debug_file, 0), 0, 0);
   store_at_line(file, 5, 1);
   BARE(Return);
   const uint32_t last = store_at_debug_line(debug_file, 2, 1);

   unsigned answers = 0;
   for (unsigned round = 0; round < 30000; round++) {
      uint32_t module[512];
      memcpy(module, words, sizeof(module));
      for (unsigned i = 1 + unit_random() % 4; i--;)
         damage(module, word_count);
      parse_words(module, round % 4 ? word_count : unit_random() % word_count);

      CHECK(strlen(files()) < sizeof(module));
      for (unsigned i = 0; i <= word_count; i++) {
         const struct gpu_av_location location = gpu_av_spirv_locate(spirv, i * 4);
         CHECK(!location.file || *location.file);
         CHECK(!location.source || (location.line && !strpbrk(location.source, "\r\n")));
      }
      answers += !strcmp(at(last), "c:2:1:two;");
   }

   /* The damage must neither always miss nor always end the parse. */
   CHECK(answers > 3000 && answers < 27000);
}
