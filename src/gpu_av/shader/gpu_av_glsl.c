/* SPDX-License-Identifier: MIT */

#include "gpu_av_glsl.h"

#include "compiler/spirv/spirv.h"
#include "util/ralloc.h"

#define HEADER_WORDS 5
/* In the header's place for the generator, where Khronos has given it to nobody. */
#define GENERATOR 0xffff0001u

/* An instruction's length must fit in 16 bits. */
#define MAX_STRING (4 * 0xfff0)

/* Returns the instruction's offset.  A string, if not NULL, is its last operand. */
static uint32_t
append(struct util_dynarray *module, SpvOp op, const uint32_t *operands, unsigned count,
       const char *string, size_t size)
{
   const uint32_t offset = module->size;
   const uint32_t length = 1 + count + (string ? size / 4 + 1 : 0);
   uint32_t *words = offset ? util_dynarray_grow(module, uint32_t, length) : NULL;
   if (!words)
      return 0;

   memset(words, 0, length * sizeof(*words));
   words[0] = length << SpvWordCountShift | op;
   for (unsigned i = 0; i < count; i++)
      words[1 + i] = operands[i];
   if (string)
      memcpy(&words[1 + count], string, size);
   return offset;
}

uint32_t
gpu_av_glsl_begin(struct util_dynarray *module)
{
   const uint32_t header[HEADER_WORDS] = { SpvMagicNumber, 0x10000, GENERATOR, UINT32_MAX };
   uint32_t *words = util_dynarray_grow(module, uint32_t, HEADER_WORDS);
   if (words)
      memcpy(words, header, sizeof(header));
   return module->size;
}

uint32_t
gpu_av_glsl_add_file(struct util_dynarray *module, const char *name, const char *text)
{
   const uint32_t id = module->size;
   const uint32_t source[] = { SpvSourceLanguageGLSL, 0, id };
   size_t left = text ? strlen(text) : 0;

   bool fits = append(module, SpvOpString, &id, 1, name, strnlen(name, MAX_STRING)) &&
               append(module, SpvOpSource, source, 3, text, MIN2(left, MAX_STRING));
   while (fits && left > MAX_STRING) {
      text += MAX_STRING;
      left -= MAX_STRING;
      fits = append(module, SpvOpSourceContinued, NULL, 0, text, MIN2(left, MAX_STRING));
   }
   return fits ? id : 0;
}

uint32_t
gpu_av_glsl_add_function(struct util_dynarray *module, const char *name)
{
   const uint32_t id = module->size;
   const uint32_t function[] = { 0, id, 0, 0 };
   return append(module, SpvOpName, &id, 1, name, strnlen(name, MAX_STRING))
             ? append(module, SpvOpFunction, function, 4, NULL, 0)
             : 0;
}

uint32_t
gpu_av_glsl_add_position(struct util_dynarray *module, uint32_t file, uint32_t line)
{
   const uint32_t operands[] = { file, line, 0 };
   return file ? append(module, SpvOpLine, operands, 3, NULL, 0) : 0;
}

bool
gpu_av_glsl_is_wrapper(const uint32_t *words, size_t word_count)
{
   return word_count >= HEADER_WORDS && words[0] == SpvMagicNumber && words[2] == GENERATOR;
}

char *
gpu_av_glsl_unwrap(void *mem_ctx, const uint32_t *words, size_t word_count)
{
   char *text = ralloc_strdup(mem_ctx, "");

   for (size_t at = HEADER_WORDS; text && at < word_count;) {
      const uint32_t length = words[at] >> SpvWordCountShift, op = words[at] & SpvOpCodeMask;
      if (!length || length > word_count - at)
         break;

      const uint32_t start = op == SpvOpSource ? 4 : op == SpvOpSourceContinued ? 1 : length;
      if (start < length &&
          !ralloc_strncat(&text, (const char *)&words[at + start], (size_t)(length - start) * 4))
         return NULL;
      at += length;
   }
   return text;
}
