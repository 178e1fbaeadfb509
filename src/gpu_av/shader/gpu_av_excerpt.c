/* SPDX-License-Identifier: MIT */

/* What stands in for the source line of a shader that has no debug information.
 *
 * SPIRV-Tools reads and prints only whole modules.  So it reads the module up to the instruction,
 * and then prints one that has only the declarations and the chosen instructions.
 */

#include "gpu_av_excerpt.h"

#ifdef GPU_AV_HAVE_SPIRV_TOOLS

#include <spirv-tools/libspirv.h>

#include "compiler/spirv/spirv.h"
#include "util/ralloc.h"
#include "util/u_dynarray.h"

#define HEADER_WORDS 5
/** SPIR-V's universal limit. */
#define MAX_ID_BOUND 0x400000
#define MAX_INPUTS   6

/** An instruction inside a function. */
struct node {
   uint32_t spirv_offset;
   /** Nodes are numbered from 1. */
   uint32_t inputs[MAX_INPUTS], input_count;
   /** The id of an operand that has a binding, or 0. */
   uint32_t resource;
};

struct definition {
   /** What computed it, or last stored to it. */
   uint32_t node;
   uint32_t set, binding;
   bool has_binding, is_local_variable;
};

struct reader {
   const uint32_t *words;
   /** In words: the module's next instruction, the one to show, and the first function. */
   size_t next, target, code_start;

   struct definition *ids;
   uint32_t id_bound;
   struct util_dynarray nodes;
};

static uint32_t
length(const uint32_t *instruction)
{
   return instruction[0] >> SpvWordCountShift;
}

/* These are where a module is most likely to be newer than SPIRV-Tools. */
static bool
is_left_out(const uint32_t *instruction)
{
   switch (instruction[0] & SpvOpCodeMask) {
   case SpvOpCapability:
   case SpvOpExtension:
   case SpvOpEntryPoint:
   case SpvOpExecutionMode:
   case SpvOpExecutionModeId:
   case SpvOpSource:
   case SpvOpSourceContinued:
   case SpvOpMemberDecorate:
   case SpvOpDecorateId:
      return true;
   case SpvOpDecorate:
      return length(instruction) != 4 || (instruction[2] != SpvDecorationDescriptorSet &&
                                          instruction[2] != SpvDecorationBinding);
   default:
      return false;
   }
}

/* Copies the header, and the whole instructions that start before end. */
static bool
copy_start(struct util_dynarray *module, const uint32_t *words, size_t word_count, size_t end)
{
   util_dynarray_clear(module);
   uint32_t *copy = util_dynarray_grow(module, uint32_t, word_count);
   if (!copy)
      return false;

   size_t at = HEADER_WORDS, count = HEADER_WORDS;
   memcpy(copy, words, HEADER_WORDS * 4);
   for (; at < end; at += length(&words[at])) {
      if (!length(&words[at]) || length(&words[at]) > word_count - at)
         return false;
      if (!is_left_out(&words[at])) {
         memcpy(&copy[count], &words[at], length(&words[at]) * 4);
         count += length(&words[at]);
      }
   }
   module->size = count * 4;
   return true;
}

static struct definition *
find_id(const struct reader *r, uint32_t id)
{
   /* No instruction defines id 0. */
   return &r->ids[id < r->id_bound ? id : 0];
}

static void
add_inputs(struct reader *r, const spv_parsed_instruction_t *instr, struct node *node, bool is_last)
{
   for (unsigned i = 0; i < instr->num_operands; i++) {
      if (instr->operands[i].type != SPV_OPERAND_TYPE_ID)
         continue;

      /* A store goes wrong by its address.  One on the way there passes on its value. */
      if (instr->opcode == SpvOpStore && i != (is_last ? 0 : 1))
         continue;

      const uint32_t id = instr->words[instr->operands[i].offset];
      if (find_id(r, id)->has_binding)
         node->resource = id;
      if (find_id(r, id)->node && node->input_count < MAX_INPUTS)
         node->inputs[node->input_count++] = find_id(r, id)->node;
   }
}

static spv_result_t
read_instruction(void *data, const spv_parsed_instruction_t *instr)
{
   struct reader *r = data;
   while (is_left_out(&r->words[r->next]))
      r->next += length(&r->words[r->next]);
   const size_t at = r->next;
   r->next += instr->num_words;

   if (instr->opcode == SpvOpDecorate) {
      struct definition *variable = find_id(r, instr->words[1]);
      *(instr->words[2] == SpvDecorationBinding ? &variable->binding : &variable->set) =
         instr->words[3];
      variable->has_binding = true;
   } else if (instr->opcode == SpvOpFunction) {
      r->code_start = r->code_start ? r->code_start : at;
   } else if (instr->opcode == SpvOpVariable) {
      find_id(r, instr->result_id)->is_local_variable =
         instr->words[3] == SpvStorageClassFunction || instr->words[3] == SpvStorageClassPrivate;
   } else if (r->code_start && instr->opcode != SpvOpLabel) {
      struct node *node = util_dynarray_grow(&r->nodes, struct node, 1);
      if (!node)
         return SPV_ERROR_OUT_OF_MEMORY;

      *node = (struct node){ .spirv_offset = at * 4 };
      add_inputs(r, instr, node, at == r->target);

      const uint32_t number = util_dynarray_num_elements(&r->nodes, struct node);
      if (instr->result_id)
         find_id(r, instr->result_id)->node = number;
      else if (instr->opcode == SpvOpStore && find_id(r, instr->words[1])->is_local_variable)
         find_id(r, instr->words[1])->node = number;
      if (at == r->target)
         return SPV_REQUESTED_TERMINATION;
   }
   return SPV_SUCCESS;
}

static const struct node *
get_node(const struct reader *r, uint32_t number)
{
   return util_dynarray_element(&r->nodes, struct node, number - 1);
}

static int
compare_numbers(const void *a, const void *b)
{
   return (*(const uint32_t *)a > *(const uint32_t *)b) -
          (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* Breadth first from the last node.  Returns how many there are, in the module's order. */
static unsigned
choose(const struct reader *r, uint32_t chosen[GPU_AV_EXCERPT_LINES])
{
   unsigned count = 0;
   chosen[count++] = util_dynarray_num_elements(&r->nodes, struct node);

   for (unsigned i = 0; i < count; i++) {
      const struct node *node = get_node(r, chosen[i]);
      for (unsigned j = 0; j < node->input_count && count < GPU_AV_EXCERPT_LINES; j++) {
         unsigned known = 0;
         while (known < count && chosen[known] != node->inputs[j])
            known++;
         if (known == count)
            chosen[count++] = node->inputs[j];
      }
   }
   qsort(chosen, count, sizeof(*chosen), compare_numbers);
   return count;
}

static bool
disassemble(struct gpu_av_excerpt *excerpt, spv_context context, const struct reader *r,
            struct util_dynarray *module)
{
   uint32_t chosen[GPU_AV_EXCERPT_LINES];
   excerpt->count = choose(r, chosen);
   for (unsigned i = 0; i < excerpt->count; i++) {
      const uint32_t *instruction = &r->words[get_node(r, chosen[i])->spirv_offset / 4];
      uint32_t *copy = util_dynarray_grow(module, uint32_t, length(instruction));
      if (!copy)
         return false;
      memcpy(copy, instruction, length(instruction) * 4);
   }

   spv_text text;
   if (spvBinaryToText(context, module->data, module->size / 4,
                       SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES, &text, NULL) != SPV_SUCCESS)
      return false;

   /* The header's lines come first, and every line has its end. */
   const char *end = text->str + strlen(text->str) - 1;
   for (unsigned i = excerpt->count; i--;) {
      const char *start = end;
      while (start[-1] != '\n')
         start--;

      const struct node *node = get_node(r, chosen[i]);
      char *line = ralloc_strndup(excerpt, start, end - start);
      if (line && node->resource) {
         ralloc_asprintf_append(&line, " ; set %u, binding %u", find_id(r, node->resource)->set,
                                find_id(r, node->resource)->binding);
      }
      excerpt->lines[i].spirv_offset = node->spirv_offset;
      excerpt->lines[i].text = line ? line : "";
      end = start - 1;
   }
   spvTextDestroy(text);
   return true;
}

struct gpu_av_excerpt *
gpu_av_excerpt_create(const uint32_t *words, size_t word_count, uint32_t offset)
{
   if (offset / 4 < HEADER_WORDS || offset / 4 >= word_count || words[0] != SpvMagicNumber ||
       !words[3] || words[3] > MAX_ID_BOUND)
      return NULL;

   struct reader r = {
      .words = words,
      .next = HEADER_WORDS,
      .target = offset / 4,
      .ids = calloc(words[3], sizeof(*r.ids)),
      .id_bound = words[3],
   };
   struct util_dynarray module = { 0 };
   struct gpu_av_excerpt *excerpt = rzalloc(NULL, struct gpu_av_excerpt);
   spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);

   const bool made =
      r.ids && excerpt && context && copy_start(&module, words, word_count, r.target + 1) &&
      spvBinaryParse(context, &r, module.data, module.size / 4, NULL, read_instruction, NULL) ==
         SPV_REQUESTED_TERMINATION &&
      copy_start(&module, words, word_count, r.code_start) &&
      disassemble(excerpt, context, &r, &module);

   spvContextDestroy(context);
   util_dynarray_fini(&module);
   util_dynarray_fini(&r.nodes);
   free(r.ids);
   if (!made)
      ralloc_free(excerpt);
   return made ? excerpt : NULL;
}

#else

struct gpu_av_excerpt *
gpu_av_excerpt_create(const uint32_t *words, size_t word_count, uint32_t offset)
{
   return NULL;
}

#endif
