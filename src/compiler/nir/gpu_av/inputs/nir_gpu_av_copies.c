/* SPDX-License-Identifier: MIT */

/* copy-args: indirect copies, and the depths that are copied to an image. */

#include "nir_gpu_av_inputs.h"

#define FIELD(field) nir_gpu_av_input_field(item, field)

#define COPY_ALIGNMENT 4

/* No buffer is so long.  It bounds a search in a table that passes every address. */
#define MAX_RANGE (UINT64_C(1) << 40)

static nir_def *
read_words(const struct nir_gpu_av_item *item, unsigned first, unsigned count)
{
   return nir_gpu_av_read_input(
      item, item->exists, nir_iadd_imm(item->b, item->address, first * sizeof(uint32_t)), count);
}

/* The subgroup's invocations take steps side by side.  Those overlap by a byte, so that two
 * adjacent buffers do not pass for one.
 */
static void
forbid_overrun(struct nir_gpu_av_item *item, nir_def *address, nir_def *size, enum gpu_av_rule rule)
{
   nir_builder *b = item->b;
   nir_def *step = nir_imm_int(b, GPU_AV_ADDRESS_STEP - 1);
   nir_def *own = nir_umul_2x32_64(b, nir_load_subgroup_invocation(b), step);

   nir_variable *done = nir_local_variable_create(b->impl, glsl_uint64_t_type(), "done");
   nir_variable *bad = nir_local_variable_create(b->impl, glsl_bool_type(), "outside");
   nir_store_var(b, done, nir_imm_int64(b, 0), 1);
   nir_store_var(b, bad, nir_ior(b, item->is_harmful, nir_ugt_imm(b, size, MAX_RANGE)), 1);

   nir_push_loop(b);
   {
      nir_def *start = nir_load_var(b, done), *offset = nir_iadd(b, start, own);
      nir_break_if(b, nir_ior(b, nir_load_var(b, bad), nir_uge(b, start, size)));

      nir_def *left = nir_u2u32(b, nir_umin_imm(b, nir_isub(b, size, offset), GPU_AV_ADDRESS_STEP));
      nir_def *holds = nir_gpu_av_buffer_holds(item, nir_iadd(b, address, offset), left);
      nir_store_var(
         b, bad, nir_vote_any(b, 1, nir_iand(b, nir_ult(b, offset, size), nir_inot(b, holds))), 1);
      nir_store_var(b, done,
                    nir_iadd(b, start, nir_umul_2x32_64(b, nir_load_subgroup_size(b), step)), 1);
   }
   nir_pop_loop(b, NULL);

   nir_gpu_av_forbid(item, nir_load_var(b, bad), rule, address,
                     nir_u2u32(b, nir_umin_imm(b, size, UINT32_MAX)));
}

static void
forbid_misaligned(struct nir_gpu_av_item *item, nir_def *value, enum gpu_av_rule rule)
{
   nir_gpu_av_forbid(item, nir_test_mask(item->b, nir_u2u32(item->b, value), COPY_ALIGNMENT - 1),
                     rule, value, NULL);
}

/* VkCopyMemoryIndirectCommandKHR */
void
nir_gpu_av_check_copy(struct nir_gpu_av_item *item)
{
   nir_builder *b = item->b;
   nir_def *words[] = { read_words(item, 0, 2), read_words(item, 2, 2), read_words(item, 4, 2) };
   nir_def *source = nir_pack_64_2x32(b, words[0]), *target = nir_pack_64_2x32(b, words[1]);
   nir_def *size = nir_pack_64_2x32(b, words[2]);

   forbid_misaligned(item, source, GPU_AV_RULE_COPY_SOURCE_ALIGNMENT);
   forbid_misaligned(item, target, GPU_AV_RULE_COPY_TARGET_ALIGNMENT);
   forbid_misaligned(item, size, GPU_AV_RULE_COPY_SIZE);
   forbid_overrun(item, source, size, GPU_AV_RULE_COPY_SOURCE);
   forbid_overrun(item, target, size, GPU_AV_RULE_COPY_TARGET);

   nir_def *somewhere = nir_unpack_64_2x32(b, item->table);
   nir_gpu_av_copy_item(item, words, (nir_def *[]){ somewhere, somewhere, nir_imm_zero(b, 2, 32) },
                        ARRAY_SIZE(words));
}

static nir_def *
count_blocks(nir_builder *b, nir_def *texels, nir_def *block)
{
   nir_def *before_last = nir_udiv(b, nir_iadd_imm(b, texels, -1), block);
   return nir_u2u64(b, nir_iadd_imm(b, before_last, 1));
}

/* From the first byte that is read to the last: "Buffer and Image Addressing". */
static nir_def *
source_size(const struct nir_gpu_av_item *item, nir_def *lengths, nir_def *extent)
{
   nir_builder *b = item->b;
   nir_def *blocks[2], *pitches[2], *is_empty = nir_imm_false(b);

   for (unsigned i = 0; i < 2; i++) {
      nir_def *texels = nir_channel(b, extent, i), *block = FIELD(image_copy.block[i]);
      blocks[i] = count_blocks(b, texels, block);
      pitches[i] = count_blocks(b, nir_umax(b, nir_channel(b, lengths, i), texels), block);
      is_empty = nir_ior(b, is_empty, nir_ieq_imm(b, texels, 0));
   }

   nir_def *slices = nir_u2u64(b, nir_iadd_imm(b, FIELD(image_copy.slices), -1));
   nir_def *rows = nir_iadd(b, nir_imul(b, slices, pitches[1]), nir_iadd_imm(b, blocks[1], -1));
   nir_def *all = nir_iadd(b, nir_imul(b, nir_umin_imm(b, rows, INT32_MAX), pitches[0]), blocks[0]);
   return nir_gpu_av_zero_if(
      b, is_empty,
      nir_imul(b, nir_umin_imm(b, all, MAX_RANGE + 1), nir_u2u64(b, FIELD(image_copy.block_size))));
}

/* VkCopyMemoryToImageIndirectCommandKHR.  Its slices are those of the subresource. */
void
nir_gpu_av_check_image_copy(struct nir_gpu_av_item *item)
{
   nir_builder *b = item->b;
   nir_def *address = read_words(item, 0, 2), *lengths = read_words(item, 2, 2);
   nir_def *subresource = read_words(item, 4, 4);
   nir_def *offset = read_words(item, 8, 3), *extent = read_words(item, 11, 3);
   nir_def *source = nir_pack_64_2x32(b, address), *alignment = FIELD(image_copy.alignment);
   nir_def *recorded =
      nir_gpu_av_load(b, item->input, offsetof(struct gpu_av_input, image_copy.subresource), 4, 32);

   forbid_misaligned(item, source, GPU_AV_RULE_IMAGE_COPY_ALIGNMENT);
   nir_gpu_av_forbid(item,
                     nir_i2b(b, nir_iand(b, nir_u2u32(b, source), nir_iadd_imm(b, alignment, -1))),
                     GPU_AV_RULE_IMAGE_COPY_BLOCK, source, alignment);

   for (unsigned i = 0; i < 2; i++) {
      nir_def *length = nir_channel(b, lengths, i), *texels = nir_channel(b, extent, i);
      nir_gpu_av_forbid(item, nir_iand(b, nir_i2b(b, length), nir_ult(b, length, texels)),
                        GPU_AV_RULE_IMAGE_COPY_ROW_LENGTH + i, length, texels);
   }
   nir_gpu_av_forbid(item, nir_bany_inequal(b, subresource, recorded),
                     GPU_AV_RULE_IMAGE_COPY_SUBRESOURCE, NULL, NULL);

   for (unsigned i = 0; i < 2; i++) {
      nir_def *end = nir_uadd_sat(b, nir_channel(b, offset, i), nir_channel(b, extent, i));
      nir_def *limit = FIELD(image_copy.level_size[i]);
      nir_def *start = nir_channel(b, offset, i);
      nir_gpu_av_forbid(item, nir_ult(b, limit, end), GPU_AV_RULE_IMAGE_COPY_X + i,
                        nir_pack_64_2x32_split(b, start, nir_channel(b, extent, i)), limit);
   }
   forbid_overrun(item, source, source_size(item, lengths, extent), GPU_AV_RULE_IMAGE_COPY_SOURCE);

   nir_def *good[] = { address, lengths, subresource, offset, extent };
   nir_def *inert[] = { nir_unpack_64_2x32(b, item->table), nir_imm_zero(b, 2, 32), recorded,
                        nir_imm_zero(b, 3, 32), nir_imm_ivec3(b, 0, 0, 1) };
   nir_gpu_av_copy_item(item, good, inert, ARRAY_SIZE(good));
}

void
nir_gpu_av_check_depth(struct nir_gpu_av_item *item)
{
   nir_builder *b = item->b;
   nir_def *width = FIELD(depths.width), *height = FIELD(depths.height);
   nir_def *row = nir_udiv(b, item->index, width);
   nir_def *texel =
      nir_iadd(b, nir_imul(b, nir_u2u64(b, nir_udiv(b, row, height)), FIELD(depths.slice_length)),
               nir_imul(b, nir_u2u64(b, nir_umod(b, row, height)), FIELD(depths.row_length)));
   texel = nir_iadd(b, texel, nir_u2u64(b, nir_umod(b, item->index, width)));

   nir_def *offset = nir_imul_imm(b, texel, sizeof(float));
   nir_def *bits = nir_gpu_av_read_input(item, item->exists, nir_iadd(b, FIELD(source), offset), 1);

   /* As bits, all that is negative or a NaN is above 1.  The sign bit alone is -0. */
   nir_gpu_av_judge_item(
      item, nir_iand(b, nir_ugt_imm(b, bits, fui(1)), nir_ine_imm(b, bits, 0x80000000)),
      GPU_AV_RULE_COPY_DEPTH, bits, NULL);
}
