/* SPDX-License-Identifier: MIT */

/* Cooperative matrix loads and stores, over their whole strided extent.
 *
 * Rows only ascend, so a buffer or an array holds them all if it holds the last.
 * A driver splits the instruction before nir_gpu_av_expand(), so the branch that
 * blocks it as a whole is added here.
 */

#include "nir_gpu_av_checks.h"

struct matrix_access {
   nir_intrinsic_instr *intr;
   enum gpu_av_access kind;
   nir_deref_instr *matrix, *memory;

   struct nir_gpu_av_matrix_shape shape;
   /* From the first row to the last, in units, kept so low that no sum wraps. */
   nir_def *last_row;
};

struct nir_gpu_av_matrix_shape
nir_gpu_av_matrix_shape(nir_intrinsic_instr *load_or_store)
{
   const bool is_load = load_or_store->intrinsic == nir_intrinsic_cmat_load;
   const struct glsl_cmat_description *desc =
      glsl_get_cmat_description(nir_src_as_deref(load_or_store->src[!is_load])->type);
   const glsl_type *pointee =
      glsl_without_array(nir_src_as_deref(load_or_store->src[is_load])->type);
   const bool row_major =
      nir_intrinsic_matrix_layout(load_or_store) == GLSL_MATRIX_LAYOUT_ROW_MAJOR;
   const unsigned columns = row_major ? desc->cols : desc->rows;

   return (struct nir_gpu_av_matrix_shape){
      .unit = glsl_get_vector_elements(pointee) * glsl_get_bit_size(pointee) / 8,
      .rows = row_major ? desc->rows : desc->cols,
      .row_size = columns * glsl_base_type_get_bit_size(desc->element_type) / 8,
   };
}

static bool
analyze(nir_builder *b, nir_instr *instr, struct matrix_access *access)
{
   nir_intrinsic_instr *intr =
      instr->type == nir_instr_type_intrinsic ? nir_instr_as_intrinsic(instr) : NULL;
   if (!intr ||
       (intr->intrinsic != nir_intrinsic_cmat_load && intr->intrinsic != nir_intrinsic_cmat_store))
      return false;

   const bool is_load = intr->intrinsic == nir_intrinsic_cmat_load;
   *access = (struct matrix_access){
      .intr = intr,
      .kind = is_load ? GPU_AV_ACCESS_LOAD : GPU_AV_ACCESS_STORE,
      .matrix = nir_def_as_deref(intr->src[!is_load].ssa),
      .memory = nir_def_as_deref(intr->src[is_load].ssa),
      .shape = nir_gpu_av_matrix_shape(intr),
   };

   const uint32_t max_stride = (INT32_MAX / access->shape.unit) / access->shape.rows;
   nir_def *stride = nir_u2u32(b, nir_umin_imm(b, nir_u2u64(b, intr->src[2].ssa), max_stride));
   access->last_row = nir_imul_imm(b, stride, access->shape.rows - 1);
   return true;
}

static nir_deref_instr *
last_row_deref(nir_builder *b, const struct matrix_access *access)
{
   const glsl_type *row = glsl_array_type(glsl_uint8_t_type(), access->shape.row_size, 1);
   nir_deref_instr *first =
      nir_build_deref_cast(b, &access->memory->def, access->memory->modes, row, access->shape.unit);
   return nir_build_deref_ptr_as_array(b, first,
                                       nir_u2uN(b, access->last_row, first->def.bit_size));
}

static nir_def *
guard(nir_builder *b, nir_def *where, uint32_t limit)
{
   return nir_gpu_av_guard(b, nir_imm_true(b), where, .range = limit);
}

/* VUID-RuntimeSpirv-OpCooperativeMatrixLoadKHR-08986 */
static uint32_t
alignment(const struct matrix_access *access)
{
   return MIN2(16, access->shape.row_size & -access->shape.row_size);
}

/* No driver comes to harm by these, so nothing is blocked.  An address has a test of its own. */
static void
mark_alignment(struct nir_gpu_av_pass *pass, const struct matrix_access *access)
{
   nir_builder *b = &pass->b;
   const uint32_t mask = alignment(access) - 1;

   nir_def *stride = nir_imul_imm(b, nir_u2u32(b, access->intr->src[2].ssa), access->shape.unit);
   nir_def *offset = nir_deref_mode_is(access->memory, nir_var_mem_global)
                        ? nir_imm_int(b, 0)
                        : nir_gpu_av_byte_offset(b, access->memory);
   nir_def *bad_offset = nir_test_mask(b, offset, mask);

   nir_def *rule =
      nir_gpu_av_rule_if(b, nir_test_mask(b, stride, mask), GPU_AV_RULE_MATRIX_STRIDE, NULL);
   nir_gpu_av_mark_rule(pass, &access->intr->instr,
                        nir_gpu_av_rule_if(b, bad_offset, GPU_AV_RULE_MATRIX_OFFSET, rule),
                        nir_bcsel(b, bad_offset, offset, stride), nir_imm_int(b, (int)mask + 1),
                        NULL);
}

/* Each of these returns whether the access is good, or NULL if it is not checked. */

static nir_def *
mark_in_buffer(struct nir_gpu_av_pass *pass, const struct matrix_access *access)
{
   nir_deref_instr *last = last_row_deref(&pass->b, access);
   if (!nir_gpu_av_mark_buffer(pass, &access->intr->instr, access->kind,
                               nir_gpu_av_bytes_of_deref(last)))
      return NULL;
   return guard(&pass->b, &last->def, 0);
}

static nir_def *
mark_at_address(struct nir_gpu_av_pass *pass, const struct matrix_access *access)
{
   nir_builder *b = &pass->b;
   if (!nir_gpu_av_checks(pass, GPU_AV_ADDRESS_BOUNDS) &&
       !nir_gpu_av_checks(pass, GPU_AV_ADDRESS_ALIGNMENT))
      return NULL;

   const struct gpu_av_site site = {
      .facts = {
         .kind = GPU_AV_SITE_POINTER,
         .access = access->kind,
         .rule = GPU_AV_RULE_MATRIX_ALIGNMENT,
         .align = alignment(access),
      },
      .text = nir_gpu_av_deref_name(pass->mem_ctx, access->memory, NULL),
   };
   nir_def *extent = nir_iadd_imm(b, nir_imul_imm(b, access->last_row, access->shape.unit),
                                  access->shape.row_size);
   if (!nir_gpu_av_add_marker(pass, &access->intr->instr, site, &access->memory->def, extent))
      return NULL;

   nir_def *good = guard(b, &last_row_deref(b, access)->def, 0);
   if (!nir_gpu_av_checks(pass, GPU_AV_ADDRESS_ALIGNMENT))
      return good;

   nir_def *misaligned = nir_test_mask(b, nir_u2u32(b, &access->memory->def), site.facts.align - 1);
   return nir_iand(b, good, nir_inot(b, misaligned));
}

static nir_def *
mark_in_array(struct nir_gpu_av_pass *pass, const struct matrix_access *access)
{
   nir_builder *b = &pass->b;
   if (!nir_gpu_av_checks(pass, GPU_AV_ARRAY_BOUNDS))
      return NULL;

   nir_deref_instr *element = access->memory;
   while (element && element->deref_type == nir_deref_type_cast)
      element = nir_deref_instr_parent(element);
   if (!element || element->deref_type != nir_deref_type_array) {
      pass->stats->unchecked++;
      return NULL;
   }

   /* Rows may run on through an array of arrays, which is contiguous. */
   nir_deref_instr *array = element;
   nir_def *first = nir_imm_int(b, 0);
   uint32_t length = 1;
   for (; array->deref_type == nir_deref_type_array; array = nir_deref_instr_parent(array)) {
      first = nir_uadd_sat(b, first, nir_imul_imm(b, nir_u2u32(b, array->arr.index.ssa), length));
      length *= glsl_get_length(nir_deref_instr_parent(array)->type);
   }

   nir_def *row_end = nir_iadd_imm(b, access->last_row,
                                   DIV_ROUND_UP(access->shape.row_size, access->shape.unit) - 1);
   nir_def *last = nir_uadd_sat(b, first, row_end);

   const struct gpu_av_site site = {
      .facts = { .kind = GPU_AV_SITE_ARRAY, .access = access->kind },
      .text = nir_gpu_av_deref_name(pass->mem_ctx, array, NULL),
   };
   if (!length ||
       !nir_gpu_av_add_marker(pass, &access->intr->instr, site, last, nir_imm_int(b, (int)length)))
      return NULL;

   /* This covers the deref's own index. */
   access->intr->instr.pass_flags = 1;
   return guard(b, last, length);
}

static void
mark(struct nir_gpu_av_pass *pass, nir_instr *instr)
{
   nir_builder *b = &pass->b;
   struct matrix_access access;
   if (!analyze(b, instr, &access))
      return;

   if (nir_gpu_av_checks(pass, GPU_AV_ADDRESS_ALIGNMENT))
      mark_alignment(pass, &access);

   nir_def *good =
      nir_deref_mode_is(access.memory, nir_var_mem_global)   ? mark_at_address(pass, &access)
      : nir_deref_mode_is(access.memory, nir_var_mem_shared) ? mark_in_array(pass, &access)
                                                             : mark_in_buffer(pass, &access);
   if (!good || !nir_gpu_av_blocks(pass))
      return;

   nir_if *nif = nir_push_if(b, good);
   nir_instr_move(b->cursor, instr);
   if (access.kind == GPU_AV_ACCESS_LOAD) {
      nir_push_else(b, nif);
      const unsigned bit_size = glsl_get_bit_size(glsl_get_cmat_element(access.matrix->type));
      nir_cmat_construct(b, &access.matrix->def, nir_imm_zero(b, 1, bit_size));
   }
   nir_pop_if(b, nif);
}

const struct nir_gpu_av_family nir_gpu_av_matrices = { .mark = mark };
