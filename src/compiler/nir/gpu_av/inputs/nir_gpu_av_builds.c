/* SPDX-License-Identifier: MIT */

/* build-args: the triangles, boxes and instances that an acceleration structure is built from. */

#include "nir_gpu_av_inputs.h"

#define FIELD(field) nir_gpu_av_input_field(item, geometry.field)
#define BUILD(field) nir_gpu_av_load_field(b, FIELD(build), struct gpu_av_build, field)

/* VkTransformMatrixKHR, and VkAccelerationStructureInstanceKHR, which starts with one. */
#define ROWS            3
#define ROW_SIZE        16
#define INSTANCE_SIZE   64
#define INSTANCE_ALIGN  16
#define MASK_SHIFT      24
#define REFERENCE_WORDS 0xc

static nir_def *
is_nan(nir_builder *b, nir_def *bits)
{
   return nir_ugt_imm(b, nir_gpu_av_magnitude(b, bits), NIR_GPU_AV_INFINITY_BITS);
}

static nir_def *
is_misaligned(nir_builder *b, nir_def *address)
{
   return nir_test_mask(b, nir_u2u32(b, address), INSTANCE_ALIGN - 1);
}

/* The word that starts at the address, of which only the low half is known if that is not aligned.
 */
static nir_def *
read_low_bits(const struct nir_gpu_av_item *item, nir_def *valid, nir_def *address)
{
   nir_builder *b = item->b;
   nir_def *word = nir_gpu_av_read_input(item, valid, nir_iand_imm(b, address, ~UINT64_C(3)), 1);
   return nir_ushr(b, word, nir_imul_imm(b, nir_iand_imm(b, nir_u2u32(b, address), 2), 8));
}

/* Compares a primitive with what it was, and keeps it for the next update. */
static void
follow(struct nir_gpu_av_item *item, nir_def *hash, nir_def *active)
{
   nir_builder *b = item->b;
   nir_def *number = nir_iadd(b, FIELD(first_primitive), item->index);
   nir_def *word = nir_ior(b, nir_ishl_imm(b, hash, 1), nir_b2i32(b, active));

   nir_def *updates = nir_iand(b, item->exists, nir_ine_imm(b, BUILD(old_history), 0));
   nir_def *old = nir_gpu_av_read_input(
      item, updates, nir_gpu_av_element(b, BUILD(old_history), number, sizeof(uint32_t)), 1);
   nir_def *change = nir_bcsel(b, updates, nir_ixor(b, old, word), nir_imm_int(b, 0));

   nir_gpu_av_judge_item(item, nir_ugt_imm(b, change, 1), GPU_AV_RULE_UPDATE_INDICES, NULL, NULL);
   nir_gpu_av_judge_item(item, nir_iand(b, nir_i2b(b, change), active),
                         GPU_AV_RULE_UPDATE_ACTIVATES, NULL, NULL);
   nir_gpu_av_judge_item(item, nir_i2b(b, change), GPU_AV_RULE_UPDATE_DEACTIVATES, NULL, NULL);

   nir_push_if(b, nir_iand(b, item->exists, nir_ine_imm(b, FIELD(history), 0)));
   nir_store_global(b, word, nir_gpu_av_element(b, FIELD(history), number, sizeof(uint32_t)));
   nir_pop_if(b, NULL);
}

/* Scaling each row by a power of two keeps a tiny or huge matrix's determinant in range.  One
 * that is no larger than its own rounding error counts as 0.
 */
static nir_def *
is_singular(nir_builder *b, nir_def *const *rows)
{
   nir_def *scaled[ROWS], *not_finite = nir_imm_false(b);
   for (unsigned i = 0; i < ROWS; i++) {
      nir_def *row = nir_trim_vector(b, rows[i], 3), *sizes = nir_gpu_av_magnitude(b, row);
      nir_def *exponent =
         nir_ushr_imm(b,
                      nir_umax(b, nir_umax(b, nir_channel(b, sizes, 0), nir_channel(b, sizes, 1)),
                               nir_channel(b, sizes, 2)),
                      23);
      not_finite = nir_ior(b, not_finite, nir_ieq_imm(b, exponent, 255));
      scaled[i] = nir_fmul(
         b, row, nir_ishl_imm(b, nir_isub_imm(b, 254, nir_umin_imm(b, exponent, 253)), 23));
   }

   nir_def *determinant = nir_imm_float(b, 0), *terms = determinant;
   for (unsigned x = 0; x < ROWS; x++) {
      for (unsigned turn = 1; turn < ROWS; turn++) {
         nir_def *term = nir_fmul(b, nir_channel(b, scaled[1], (x + turn) % ROWS),
                                  nir_channel(b, scaled[2], (x + 2 * turn) % ROWS));
         term = nir_fmul(b, term, nir_channel(b, scaled[0], x));
         determinant = nir_fadd(b, determinant, turn == 1 ? term : nir_fneg(b, term));
         terms = nir_fadd(b, terms, nir_fabs(b, term));
      }
   }
   return nir_ior(b, not_finite,
                  nir_fge(b, nir_fmul_imm(b, terms, 0x1p-22), nir_fabs(b, determinant)));
}

static void
read_rows(const struct nir_gpu_av_item *item, nir_def *valid, nir_def *address, nir_def **rows,
          unsigned count)
{
   for (unsigned i = 0; i < count; i++)
      rows[i] = nir_gpu_av_read_input(item, valid, nir_iadd_imm(item->b, address, i * ROW_SIZE), 4);
}

static void
check_geometry_transform(struct nir_gpu_av_item *item)
{
   nir_builder *b = item->b;
   nir_def *address = FIELD(transform), *size = nir_imm_int(b, ROWS * ROW_SIZE);
   nir_def *rules[2] = { nir_imm_int(b, GPU_AV_RULE_NONE) };

   nir_push_if(b, nir_iand(b, nir_ieq_imm(b, item->index, 0), nir_ine_imm(b, address, 0)));
   {
      nir_def *rows[ROWS], *exists = nir_gpu_av_buffer_holds(item, address, size);
      read_rows(item, exists, address, rows, ROWS);
      rules[1] = nir_gpu_av_rule_if(
         b, nir_inot(b, exists), GPU_AV_RULE_BUILD_TRANSFORM,
         nir_gpu_av_rule_if(b, is_singular(b, rows), GPU_AV_RULE_SINGULAR_GEOMETRY, NULL));
   }
   nir_pop_if(b, NULL);
   nir_gpu_av_judge_item_by(item, nir_if_phi(b, rules[1], rules[0]), address, size);
}

/* A double's low word is not looked at: no NaN that arithmetic makes has only that set. */
static nir_def *
starts_with_nan(const struct nir_gpu_av_item *item, nir_def *valid, nir_def *vertex)
{
   nir_builder *b = item->b;
   nir_def *size = FIELD(float_size);
   nir_def *is_half = nir_ieq_imm(b, size, 2), *is_double = nir_ieq_imm(b, size, 8);

   valid = nir_iand(b, valid, nir_i2b(b, size));
   nir_def *bits =
      read_low_bits(item, valid, nir_gpu_av_element(b, vertex, nir_b2i32(b, is_double), 4));
   nir_def *infinity = nir_bcsel(b, is_half, nir_imm_int(b, 0x7c000000),
                                 nir_bcsel(b, is_double, nir_imm_int(b, 0x7ff00000),
                                           nir_imm_int(b, NIR_GPU_AV_INFINITY_BITS)));
   bits = nir_bcsel(b, is_half, nir_ishl_imm(b, bits, 16), bits);
   return nir_iand(b, valid, nir_ult(b, infinity, nir_gpu_av_magnitude(b, bits)));
}

static nir_def *
vertex_address(const struct nir_gpu_av_item *item, nir_def *index)
{
   return nir_iadd(item->b, FIELD(vertices),
                   nir_umul_2x32_64(item->b, index, FIELD(vertex_stride)));
}

void
nir_gpu_av_check_triangle(struct nir_gpu_av_item *item)
{
   nir_builder *b = item->b;
   nir_def *size = FIELD(index_size), *is_indexed = nir_i2b(b, size);
   nir_def *indices[3], *last = nir_imm_int(b, 0), *hash = last;

   for (unsigned i = 0; i < 3; i++) {
      nir_def *index = read_low_bits(item, nir_iand(b, item->exists, is_indexed),
                                     nir_gpu_av_element(b, item->address, size, i));
      index = nir_bcsel(b, nir_ieq_imm(b, size, 2), nir_iand_imm(b, index, UINT16_MAX), index);
      indices[i] =
         nir_bcsel(b, is_indexed, index, nir_iadd_imm(b, nir_imul_imm(b, item->index, 3), i));
      last = nir_umax(b, last, indices[i]);
      hash = nir_iadd(b, hash, nir_imul_imm(b, indices[i], gpu_av_hash_factors[0][i]));
   }

   nir_def *named = nir_uadd_sat(b, last, FIELD(first_vertex));
   nir_gpu_av_judge_item(item, nir_iand(b, is_indexed, nir_ult(b, FIELD(max_vertex), named)),
                         GPU_AV_RULE_MAX_VERTEX, named, FIELD(max_vertex));
   nir_def *held = nir_iand(b, nir_ult(b, last, FIELD(vertices_held)),
                            nir_gpu_av_buffer_holds(item, FIELD(vertices), nir_imm_int(b, 1)));
   nir_gpu_av_forbid(item, nir_inot(b, held), GPU_AV_RULE_BUILD_VERTICES,
                     vertex_address(item, last), FIELD(vertex_size));

   nir_def *good = nir_vec(b, indices, 3), *inert = nir_imm_zero(b, 3, 32);
   nir_gpu_av_copy_item(item, &good, &inert, 1);

   nir_def *inactive = nir_imm_false(b), *valid = nir_inot(b, item->is_harmful);
   for (unsigned i = 0; i < 3; i++)
      inactive =
         nir_ior(b, inactive, starts_with_nan(item, valid, vertex_address(item, indices[i])));
   follow(item, hash, nir_inot(b, inactive));
   check_geometry_transform(item);
}

void
nir_gpu_av_check_box(struct nir_gpu_av_item *item)
{
   nir_builder *b = item->b;
   nir_def *min = nir_gpu_av_read_input(item, item->exists, item->address, 3);
   nir_def *max = nir_gpu_av_read_input(item, item->exists,
                                        nir_iadd_imm(b, item->address, 3 * sizeof(float)), 3);
   nir_def *active = nir_inot(b, is_nan(b, nir_channel(b, min, 0)));

   for (unsigned i = 0; i < 3; i++) {
      nir_def *low = nir_channel(b, min, i), *high = nir_channel(b, max, i);
      nir_gpu_av_judge_item(item, nir_iand(b, active, nir_flt(b, high, low)), GPU_AV_RULE_BOX_X + i,
                            low, high);
   }
   follow(item, nir_imm_int(b, 0), active);
}

/* Returns the address of the reference's entry, or else of a free one. */
static nir_def *
find_structure(nir_builder *b, nir_def *table, nir_def *reference)
{
   nir_def *shift = nir_gpu_av_load_field(b, table, struct gpu_av_structure_table, shift);
   nir_def *entries = nir_iadd_imm(b, table, sizeof(struct gpu_av_structure_table));
   nir_def *hash = nir_u2u32(b, nir_ushr_imm(b, reference, GPU_AV_STRUCTURE_HASH_SHIFT));

   nir_variable *probe = nir_local_variable_create(b->impl, glsl_uint_type(), "probe");
   nir_store_var(b, probe, nir_ushr(b, nir_imul_imm(b, hash, GPU_AV_STRUCTURE_HASH_FACTOR), shift),
                 1);
   nir_push_loop(b);
   {
      nir_def *index = nir_load_var(b, probe);
      nir_def *found = nir_load_global(
         b, 1, 64, nir_gpu_av_element(b, entries, index, sizeof(struct gpu_av_structure)));
      nir_break_if(b, nir_ior(b, nir_ieq(b, found, reference), nir_ieq_imm(b, found, 0)));
      nir_store_var(b, probe,
                    nir_iand(b, nir_iadd_imm(b, index, 1), nir_ushr(b, nir_imm_int(b, -1), shift)),
                    1);
   }
   nir_pop_loop(b, NULL);
   return nir_gpu_av_element(b, entries, nir_load_var(b, probe), sizeof(struct gpu_av_structure));
}

/* Returns the rule that it breaks.  An instance that rays can meet becomes a user. */
static nir_def *
check_reference(const struct nir_gpu_av_item *item, nir_def *reference, nir_def *is_visible)
{
   nir_builder *b = item->b;
   nir_def *entry = find_structure(b, BUILD(structures), reference);
   nir_def *start = nir_load_global(b, 3, 32, entry);
   nir_def *rule = nir_gpu_av_rule_if(
      b, nir_ine(b, nir_pack_64_2x32(b, nir_trim_vector(b, start, 2)), reference),
      GPU_AV_RULE_REFERENCE_UNKNOWN, nir_channel(b, start, 2));
   rule = nir_gpu_av_rule_if(b, is_misaligned(b, reference), GPU_AV_RULE_REFERENCE_ALIGNMENT, rule);

   nir_def *targets = nir_gpu_av_load_field(b, item->job, struct gpu_av_inputs, targets);
   nir_def *count = nir_gpu_av_load_field(b, item->job, struct gpu_av_inputs, target_count);
   nir_def *target = nir_load_global(
      b, 1, 64,
      nir_gpu_av_element(b, targets, nir_gpu_av_search(b, targets, count, reference),
                         sizeof(uint64_t)));
   rule = nir_gpu_av_rule_if(b, nir_iand(b, nir_ieq(b, target, reference), nir_ieq_imm(b, rule, 0)),
                             GPU_AV_RULE_REFERENCE_IN_SAME_CALL, rule);

   nir_push_if(b, nir_iand(b, is_visible, nir_ieq_imm(b, rule, GPU_AV_RULE_NONE)));
   {
      nir_def *users = nir_iadd_imm(b, entry, offsetof(struct gpu_av_structure, users));
      nir_store_global(b, BUILD(serial),
                       nir_gpu_av_element(b, users, BUILD(user), sizeof(uint32_t)));
   }
   nir_pop_if(b, NULL);
   return rule;
}

/* Returns the instance's address. */
static nir_def *
find_instance(struct nir_gpu_av_item *item)
{
   nir_builder *b = item->b;
   nir_def *follows = nir_iand(b, item->exists, nir_i2b(b, FIELD(has_pointers)));
   nir_def *pointer = nir_pack_64_2x32(b, nir_gpu_av_read_input(item, follows, item->address, 2));
   nir_def *size = nir_imm_int(b, INSTANCE_SIZE);

   nir_gpu_av_forbid(item, nir_iand(b, follows, is_misaligned(b, pointer)),
                     GPU_AV_RULE_INSTANCE_ALIGNMENT, pointer, NULL);
   nir_gpu_av_forbid(
      item, nir_iand(b, follows, nir_inot(b, nir_gpu_av_buffer_holds(item, pointer, size))),
      GPU_AV_RULE_BUILD_INSTANCES, pointer, size);
   return nir_bcsel(b, follows, pointer, item->address);
}

void
nir_gpu_av_check_instance(struct nir_gpu_av_item *item)
{
   nir_builder *b = item->b;
   nir_def *address = find_instance(item), *valid = nir_inot(b, item->is_harmful);
   nir_def *words[ROWS + 1], *zero = nir_imm_zero(b, 4, 32), *rule = nir_imm_int(b, 0);
   read_rows(item, valid, address, words, ARRAY_SIZE(words));

   nir_def *reference = nir_pack_64_2x32(b, nir_channels(b, words[ROWS], REFERENCE_WORDS));
   nir_def *active = nir_iand(b, valid, nir_ine_imm(b, reference, 0));
   nir_def *is_visible =
      nir_iand(b, active, nir_uge_imm(b, nir_channel(b, words[ROWS], 0), 1 << MASK_SHIFT));

   nir_push_if(b, nir_iand(b, active, nir_ine_imm(b, BUILD(structures), 0)))->control =
      nir_selection_control_dont_flatten;
   nir_def *found = check_reference(item, reference, is_visible);
   nir_pop_if(b, NULL);
   rule = nir_if_phi(b, found, rule);

   item->is_harmful =
      nir_ior(b, item->is_harmful, nir_gpu_av_judge_item_by(item, rule, reference, NULL));
   nir_gpu_av_copy_item(item, words, (nir_def *[]){ zero, zero, zero, zero }, ARRAY_SIZE(words));

   follow(item, nir_imm_int(b, 0), active);
   nir_gpu_av_judge_item(item, nir_iand(b, is_visible, is_singular(b, words)),
                         GPU_AV_RULE_SINGULAR_INSTANCE, NULL, NULL);
}
