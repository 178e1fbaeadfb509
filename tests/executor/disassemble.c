/* SPDX-License-Identifier: MIT */

/* LLVM's disassembler turns an instruction into text.  So hardly any encoding is written down here,
 * and none is taken from ACO, whose output is what is being tested.
 */

#include <dlfcn.h>
#include <llvm-c/Disassembler.h>

#include "inst.h"

/* The first source of a short encoding says that a word of modifiers follows. */
enum { SOURCE_SDWA = 0xf9, SOURCE_DPP = 0xfa, SOURCE_VGPR = 0x100 };

static void *
find_in_llvm(const char *name)
{
   /* Opened late, since the compilers and shells that a test starts are preloaded too. */
   static void *llvm;
   if (!llvm)
      llvm = dlopen(LLVM_LIBRARY, RTLD_LAZY);

   void *function = llvm ? dlsym(llvm, name) : NULL;
   if (!function)
      unsupported("a host without LLVM's AMDGPU disassembler (%s)", dlerror());
   return function;
}

static size_t
ask_llvm(const uint32_t raw[MOST_INST_WORDS], unsigned lanes, char text[MOST_TEXT])
{
   static LLVMDisasmContextRef contexts[2];
   static __typeof__(LLVMDisasmInstruction) *instruction;
   LLVMDisasmContextRef *context = &contexts[lanes == 64];

   if (!instruction)
      instruction = find_in_llvm("LLVMDisasmInstruction");
   if (!*context) {
      ((void (*)(void))find_in_llvm("LLVMInitializeAMDGPUTargetInfo"))();
      ((void (*)(void))find_in_llvm("LLVMInitializeAMDGPUTargetMC"))();
      ((void (*)(void))find_in_llvm("LLVMInitializeAMDGPUDisassembler"))();
      __typeof__(LLVMCreateDisasmCPUFeatures) *create = find_in_llvm("LLVMCreateDisasmCPUFeatures");
      *context = create("amdgcn-mesa-mesa3d", gpu.processor,
                        lanes == 64 ? "+wavefrontsize64" : "+wavefrontsize32", NULL, 0, NULL, NULL);
   }
   if (!*context)
      unsupported("an LLVM that does not know %s", gpu.processor);
   return instruction(*context, (uint8_t *)raw, 4 * MOST_INST_WORDS, 0, text, MOST_TEXT);
}

/* ACO emits some valid instructions that LLVM refuses.  Each function below shows LLVM a near
 * relative of one kind, by changing raw, and corrects the text.
 */

static size_t
addition_with_clamp(uint32_t *raw, unsigned lanes, char *text)
{
   const uint32_t clamp = BITFIELD_BIT(15);
   char plain[MOST_TEXT];
   if (raw[0] >> 28 != 0xd || !(raw[0] & clamp))
      return 0;

   raw[0] &= ~clamp;
   const size_t size = ask_llvm(raw, lanes, plain);
   if (size)
      snprintf(text, MOST_TEXT, "%.200s clamp", plain);
   return size;
}

static size_t
scalar_load_into_vcc(uint32_t *raw, unsigned lanes, char *text)
{
   const unsigned destination = BITS(raw[0], 6, 7);
   char plain[MOST_TEXT];
   if (raw[0] >> 26 != (gpu.gfx >= GFX10 ? 0x3d : 0x30))
      return 0;

   raw[0] &= ~BITFIELD_RANGE(6, 7);
   const size_t size = ask_llvm(raw, lanes, plain);
   if (size)
      snprintf(text, MOST_TEXT, "%.*s s%u%s", (int)strcspn(plain, " "), plain, destination,
               plain + strcspn(plain, ","));
   return size;
}

/* raw has the descriptor in the first four SGPRs.  A destination may come before it. */
static size_t
with_descriptor_in_vcc(const uint32_t *raw, unsigned lanes, char *text)
{
   char plain[MOST_TEXT];
   const size_t size = disassemble(raw, lanes, plain);
   const char *at = size ? strstr(plain, ", s[0:3]") : NULL;
   if (!at)
      return 0;
   snprintf(text, MOST_TEXT, "%.*s, s[104:107]%s", (int)(at - plain), plain,
            at + strlen(", s[0:3]"));
   return size;
}

static size_t
scalar_descriptor_in_vcc(uint32_t *raw, unsigned lanes, char *text)
{
   if (raw[0] >> 26 != (gpu.gfx >= GFX10 ? 0x3d : 0x30) || BITS(raw[0], 0, 6) != VCC / 4 * 2)
      return 0;

   raw[0] &= ~BITFIELD_MASK(6);
   return with_descriptor_in_vcc(raw, lanes, text);
}

static size_t
descriptor_in_vcc(uint32_t *raw, unsigned lanes, char *text)
{
   const unsigned encoding = gpu.gfx >= GFX12 ? 0x31 : 0x38, field = gpu.gfx >= GFX12 ? 11 : 16;
   if (raw[0] >> 26 != encoding || BITS(raw[1], field, 5) != VCC / 4)
      return 0;

   raw[1] &= ~BITFIELD_RANGE(field, 5);
   return with_descriptor_in_vcc(raw, lanes, text);
}

static size_t
select_that_sign_extends(uint32_t *raw, unsigned lanes, char *text)
{
   const unsigned v_cndmask = gpu.gfx >= GFX10 ? 1 : 0, v_or = gpu.gfx >= GFX10 ? 0x1c : 0x14;
   char as_or[MOST_TEXT];
   if (raw[0] >> 25 != v_cndmask || BITS(raw[0], 0, 9) != SOURCE_SDWA)
      return 0;

   raw[0] = BITS(raw[0], 0, 25) | v_or << 25;
   const size_t size = ask_llvm(raw, lanes, as_or);
   if (size)
      snprintf(text, MOST_TEXT, "\tv_cndmask_b32%.200s", as_or + strcspn(as_or, " "));
   return size;
}

static size_t
swap_of_halves(uint32_t *raw, unsigned lanes, char *text)
{
   if (gpu.gfx < GFX11 || raw[0] >> 25 != 0x3f || BITS(raw[0], 9, 8) != 0x66)
      return 0;

   snprintf(text, MOST_TEXT, "\tv_swap_b16 v%u.%c, v%u.%c", BITS(raw[0], 17, 7),
            BITS(raw[0], 24, 1) ? 'h' : 'l', BITS(raw[0], 0, 7), BITS(raw[0], 7, 1) ? 'h' : 'l');
   return 4;
}

/* The comparison gives the operands, and a move the modifiers. */
static size_t
comparison_with_dpp(uint32_t *raw, unsigned lanes, char *text)
{
   const uint32_t v_mov = 0x7e000200,
                  move[MOST_INST_WORDS] = { v_mov | SOURCE_DPP, raw[1] & ~BITFIELD_RANGE(20, 4) };
   char plain[MOST_TEXT], as_move[MOST_TEXT];
   if (raw[0] >> 25 != 0x3e || BITS(raw[0], 0, 9) != SOURCE_DPP)
      return 0;

   raw[0] = (raw[0] & ~BITFIELD_MASK(9)) | SOURCE_VGPR | (uint8_t)raw[1];
   const size_t size = ask_llvm(raw, lanes, plain) ? ask_llvm(move, lanes, as_move) : 0;
   const char *source = size ? strstr(as_move, ", ") : NULL;
   if (!source)
      return 0;
   snprintf(text, MOST_TEXT, "%.100s%.100s dpp_signs:%u", plain,
            source + 2 + strcspn(source + 2, " "), BITS(raw[1], 20, 4));
   return size;
}

size_t
disassemble(const uint32_t raw[MOST_INST_WORDS], unsigned lanes, char text[MOST_TEXT])
{
   static size_t (*const refused[])(uint32_t *, unsigned, char *) = {
      addition_with_clamp,      scalar_load_into_vcc, scalar_descriptor_in_vcc, descriptor_in_vcc,
      select_that_sign_extends, swap_of_halves,       comparison_with_dpp,
   };

   size_t size = ask_llvm(raw, lanes, text);
   for (unsigned i = 0; !size && i < ARRAY_SIZE(refused); i++) {
      uint32_t copy[MOST_INST_WORDS];
      memcpy(copy, raw, sizeof(copy));
      size = refused[i](copy, lanes, text);
   }
   return size;
}
