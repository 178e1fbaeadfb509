/* SPDX-License-Identifier: MIT */

/* The input is a SPIR-V module, of which the debug information is read. */

#include "compiler/spirv/NonSemanticShaderDebugInfo100.h"
#include "fuzz.h"

#define SOURCE                                                                                     \
   "\xef\xbb\xbf#version 150\r\n#if A\n#line 2 \"./b.h\"\nb = \"\\\"\"; /* c\n*/\n#else\n"         \
   "# 3 \"a.comp\" 1\n#endif\nd = \\\n#e; // f\n"

#define WORDS(...) (const uint32_t[]){ __VA_ARGS__ }, sizeof((uint32_t[]){ __VA_ARGS__ }) / 4

enum id { FILE_NAME = 1, TEXT, MORE_TEXT, SET, VOID, THREE, DEBUG_SOURCE, UNIT, OTHER };

static uint32_t *
emit(uint32_t *word, SpvOp op, const uint32_t *operands, unsigned count)
{
   word[0] = (1 + count) << 16 | op;
   memcpy(word + 1, operands, count * sizeof(*word));
   return word + 1 + count;
}

#define DEBUG(id, name, ...)                                                                       \
   SpvOpExtInst, WORDS(VOID, id, SET, NonSemanticShaderDebugInfo100Debug##name, __VA_ARGS__)

static void
add_seed_with(bool extended)
{
   uint32_t words[256] = { SpvMagicNumber, 0x10000, 0, OTHER + 1 };
   uint32_t *w = emit_with_string(words + 5, SpvOpString, WORDS(FILE_NAME), "a.comp");

   if (extended) {
      w = emit_with_string(w, SpvOpExtInstImport, WORDS(SET), "NonSemantic.Shader.DebugInfo.100");
      w = emit_with_string(w, SpvOpString, WORDS(TEXT), SOURCE);
      w = emit_with_string(w, SpvOpString, WORDS(MORE_TEXT), "g;\n");
      w = emit(w, SpvOpConstant, WORDS(VOID, THREE, 3));
      w = emit(w, DEBUG(DEBUG_SOURCE, Source, FILE_NAME, TEXT));
      w = emit(w, DEBUG(OTHER, SourceContinued, MORE_TEXT));
      w = emit(w, DEBUG(UNIT, CompilationUnit, THREE, THREE, DEBUG_SOURCE, THREE));
      w = emit(w, DEBUG(OTHER, EntryPoint, OTHER, UNIT));
      w = emit(w, DEBUG(OTHER, Line, DEBUG_SOURCE, THREE, THREE, THREE, THREE));
   } else {
      w = emit_with_string(w, SpvOpSource, WORDS(SpvSourceLanguageGLSL, 150, FILE_NAME), SOURCE);
      w = emit_with_string(w, SpvOpSourceContinued, words, 0, "g;\n");
      w = emit(w, SpvOpLine, WORDS(FILE_NAME, 5, 1));
   }
   w = emit(w, SpvOpBranch, WORDS(OTHER));
   add_seed(words, (w - words) * sizeof(*w));
}

static void
add_seeds(void)
{
   add_seed_with(false);
   add_seed_with(true);
}

static void
fuzz(struct blob_reader *input)
{
   const size_t count = remaining(input) / sizeof(uint32_t);
   uint32_t *words = next_bytes(input, count * sizeof(*words));
   const bool has_debug_info = gpu_av_spirv_has_debug_info(words, count);
   const struct gpu_av_spirv *spirv = gpu_av_spirv_parse(fixture.memory, words, count);
   CHECK(spirv);

   /* The result must not refer to the module. */
   memset(words, '\n', count * sizeof(*words));

   unsigned file_count;
   const char *const *files = gpu_av_spirv_files(spirv, &file_count);
   CHECK(has_debug_info || !file_count);

   for (uint32_t word = 0; word <= count; word++) {
      const struct gpu_av_location location = gpu_av_spirv_locate(spirv, word * sizeof(*words));
      CHECK(!location.source || (location.line && !strpbrk(location.source, "\r\n")));

      bool is_listed = false;
      for (unsigned i = 0; i < file_count; i++)
         is_listed |= unit_same(files[i], location.file);
      CHECK_EQ(is_listed, location.file != NULL);
   }
}
