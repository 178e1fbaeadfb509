/* SPDX-License-Identifier: MIT */

/* Divides shared variables into cells, for each of which a check can keep some words.
 *
 * A variable's cells are the largest of which no access takes only a part: a vec4
 * that is always accessed whole is one cell, and a byte is one where bytes are stored.
 * Without an explicit layout the offsets are our own, as only their equality matters.
 */

#include "nir_deref.h"
#include "nir_gpu_av_workgroup.h"

/* A marker holds its indices and these constants, so that it costs nothing. */
enum constant {
   FIRST_WORD,
   CELL_COUNT,
   /* The region's uses, and this one above them. */
   USES,
   FIRST_CELL,
   CELLS_ACCESSED,
   /* A stride in cells and a length, for each index. */
   LEVELS,
};

static_assert(LEVELS + 2 * NIR_GPU_AV_MAX_LEVELS <= NIR_MAX_VEC_COMPONENTS, "they are a vector");

enum place { ELSEWHERE, KNOWN, UNKNOWN };

static const glsl_type *
laid_out(const nir_shader *shader, const glsl_type *type)
{
   unsigned size, alignment;
   return shader->info.shared_memory_explicit_layout
             ? type
             : glsl_get_explicit_type_for_size_align(type, glsl_get_natural_size_align_bytes, &size,
                                                     &alignment);
}

static uint32_t
element_stride(const glsl_type *type)
{
   if (glsl_type_is_matrix(type) && glsl_matrix_type_is_row_major(type))
      return nir_gpu_av_scalar_size(type);
   return glsl_type_is_vector_or_scalar(type)
             ? MAX2(glsl_get_explicit_stride(type), nir_gpu_av_scalar_size(type))
             : glsl_get_explicit_stride(type);
}

static bool
is_matrix(const struct nir_gpu_av_shared_access *access)
{
   return !access->components;
}

static enum place
add_index(struct nir_gpu_av_shared_access *access, nir_deref_instr *deref, const glsl_type *array)
{
   const uint32_t stride = element_stride(array);
   uint32_t length =
      glsl_type_is_vector(array) ? glsl_get_vector_elements(array) : glsl_get_length(array);
   if (!length && stride && access->offset < access->region->size)
      length = (access->region->size - access->offset) / stride;

   if (nir_src_is_const(deref->arr.index)) {
      if (nir_src_as_uint(deref->arr.index) >= length)
         return ELSEWHERE;
      access->offset += nir_src_as_uint(deref->arr.index) * stride;
      return KNOWN;
   }

   if (!length || access->level_count == NIR_GPU_AV_MAX_LEVELS ||
       deref->arr.index.ssa->bit_size != 32)
      return UNKNOWN;

   access->levels[access->level_count].index = deref->arr.index.ssa;
   access->levels[access->level_count].stride = stride;
   access->levels[access->level_count++].length = length;
   return KNOWN;
}

/* Follows a deref from its variable.  *type is the deref's, with a layout. */
static enum place
follow(struct nir_gpu_av_pass *pass, struct nir_gpu_av_shared_access *access,
       nir_deref_instr *deref, const glsl_type **type)
{
   if (deref->deref_type == nir_deref_type_var) {
      access->region = _mesa_hash_table_search(pass->workgroup->regions, deref->var)->data;
      *type = laid_out(pass->b.shader, deref->type);
      return KNOWN;
   }

   nir_deref_instr *parent = nir_deref_instr_parent(deref);
   const enum place place = parent ? follow(pass, access, parent, type) : UNKNOWN;
   if (place != KNOWN)
      return place;

   const glsl_type *outer = *type;
   switch (deref->deref_type) {
   case nir_deref_type_struct:
      access->offset += glsl_get_struct_field_offset(outer, deref->strct.index);
      *type = glsl_get_struct_field(outer, deref->strct.index);
      return KNOWN;
   case nir_deref_type_array:
      *type = glsl_get_array_element(outer);
      return add_index(access, deref, outer);
   case nir_deref_type_cast:
      *type = laid_out(pass->b.shader, deref->type);
      return KNOWN;
   default:
      return UNKNOWN;
   }
}

static bool
fits_region(const struct nir_gpu_av_shared_access *access)
{
   uint64_t end = access->offset + access->scalar_size +
                  (util_last_bit(access->components) - 1) * access->scalar_stride;
   for (unsigned i = 0; i < access->level_count; i++)
      end += (uint64_t)(access->levels[i].length - 1) * access->levels[i].stride;
   return end <= access->region->size;
}

static enum place
analyze(struct nir_gpu_av_pass *pass, nir_instr *instr, struct nir_gpu_av_shared_access *access)
{
   if (instr->type != nir_instr_type_intrinsic)
      return ELSEWHERE;

   nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
   *access = (struct nir_gpu_av_shared_access){ .intr = intr, .use = NIR_GPU_AV_STORE };
   const bool is_atomic =
      nir_intrinsic_has_access(intr) && (nir_intrinsic_access(intr) & ACCESS_ATOMIC);

   switch (intr->intrinsic) {
   case nir_intrinsic_load_deref:
      access->use = is_atomic ? NIR_GPU_AV_ATOMIC_LOAD : NIR_GPU_AV_LOAD;
      /* Compilers load a whole vector for a swizzle. */
      access->components = nir_def_components_read(&intr->def);
      if (!access->components)
         return ELSEWHERE;
      break;
   case nir_intrinsic_store_deref:
      access->use = is_atomic ? NIR_GPU_AV_ATOMIC_WRITE : NIR_GPU_AV_STORE;
      access->components = nir_intrinsic_write_mask(intr);
      break;
   case nir_intrinsic_deref_atomic:
   case nir_intrinsic_deref_atomic_swap:
      access->use = NIR_GPU_AV_ATOMIC_WRITE;
      access->components = nir_component_mask(intr->def.num_components);
      break;
   case nir_intrinsic_cmat_load:
      access->use = NIR_GPU_AV_LOAD;
      break;
   case nir_intrinsic_cmat_store:
   case nir_intrinsic_copy_deref:
   case nir_intrinsic_memcpy_deref:
      break;
   default:
      return ELSEWHERE;
   }

   access->deref = nir_src_as_deref(intr->src[intr->intrinsic == nir_intrinsic_cmat_load]);
   if (!access->deref || !nir_deref_mode_may_be(access->deref, nir_var_mem_shared))
      return ELSEWHERE;
   if (intr->intrinsic == nir_intrinsic_copy_deref || intr->intrinsic == nir_intrinsic_memcpy_deref)
      return UNKNOWN;

   const glsl_type *type;
   const enum place place = follow(pass, access, access->deref, &type);
   if (place != KNOWN || is_matrix(access))
      return place;

   access->scalar_size = nir_gpu_av_scalar_size(type);
   access->scalar_stride = element_stride(type);
   return fits_region(access) ? KNOWN : UNKNOWN;
}

bool
nir_gpu_av_find_shared_access(struct nir_gpu_av_pass *pass, nir_instr *instr,
                              struct nir_gpu_av_shared_access *access)
{
   return analyze(pass, instr, access) == KNOWN;
}

struct run {
   uint32_t offset, size;
};

/* Takes the first components that touch each other off the mask. */
static struct run
next_run(const struct nir_gpu_av_shared_access *access, unsigned *mask)
{
   int first, count = 1;
   if (access->scalar_stride == access->scalar_size)
      u_bit_scan_consecutive_range(mask, &first, &count);
   else
      first = u_bit_scan(mask);
   return (struct run){ access->offset + first * access->scalar_stride,
                        count * access->scalar_size };
}

/* Makes the cell size the greatest common divisor of itself and a distance. */
static void
divide(struct nir_gpu_av_region *region, uint32_t distance)
{
   while (distance) {
      const uint32_t rest = region->cell_size % distance;
      region->cell_size = distance;
      distance = rest;
   }
}

static void
add_to_region(const struct nir_gpu_av_shared_access *access)
{
   struct nir_gpu_av_region *region = access->region;
   region->uses |= BITFIELD_BIT(access->use);

   for (unsigned i = 0; i < access->level_count; i++)
      divide(region, access->levels[i].stride);

   for (unsigned mask = access->components; mask;) {
      const struct run run = next_run(access, &mask);
      divide(region, run.offset);
      divide(region, run.size);
   }

   if (is_matrix(access)) {
      const struct nir_gpu_av_matrix_shape shape = nir_gpu_av_matrix_shape(access->intr);
      divide(region, access->offset);
      divide(region, shape.unit);
      divide(region, shape.row_size);
   }
}

void
nir_gpu_av_find_regions(struct nir_gpu_av_pass *pass)
{
   nir_shader *shader = pass->b.shader;
   struct nir_gpu_av_workgroup *workgroup = pass->workgroup;
   struct nir_gpu_av_region *aliased = rzalloc(pass->mem_ctx, struct nir_gpu_av_region);
   workgroup->regions = _mesa_pointer_hash_table_create(pass->mem_ctx);

   nir_foreach_variable_with_modes(var, shader, nir_var_mem_shared) {
      struct nir_gpu_av_region *region = var->data.aliased_shared_memory
                                            ? aliased
                                            : rzalloc(pass->mem_ctx, struct nir_gpu_av_region);
      region->size = MAX2(region->size, glsl_get_explicit_size(laid_out(shader, var->type), false));
      region->is_zeroed |= var->constant_initializer != NULL;
      _mesa_hash_table_insert(workgroup->regions, var, region);
   }

   nir_foreach_function_impl(impl, shader) {
      nir_foreach_block(block, impl) {
         nir_foreach_instr(instr, block) {
            struct nir_gpu_av_shared_access access;
            const enum place place = analyze(pass, instr, &access);

            if (place == KNOWN && impl->function->is_entrypoint) {
               add_to_region(&access);
            } else if (place != ELSEWHERE) {
               pass->stats->unchecked++;
               workgroup->has_unknown_write |=
                  access.use == NIR_GPU_AV_STORE || access.use == NIR_GPU_AV_ATOMIC_WRITE;
            }
         }
      }
   }
}

uint32_t
nir_gpu_av_cell_count(const struct nir_gpu_av_region *region)
{
   return DIV_ROUND_UP(region->size, region->cell_size) + 1;
}

static uint32_t
constant(nir_intrinsic_instr *marker, unsigned which)
{
   return which < marker->src[1].ssa->num_components
             ? nir_scalar_as_uint(nir_scalar_resolved(marker->src[1].ssa, which))
             : 0;
}

static bool
continues(nir_intrinsic_instr *marker, nir_intrinsic_instr *previous)
{
   for (unsigned i = 0; i < NIR_MAX_VEC_COMPONENTS; i++) {
      const uint32_t step = i == FIRST_CELL ? constant(previous, CELLS_ACCESSED) : 0;
      if (i != CELLS_ACCESSED && constant(marker, i) != constant(previous, i) + step)
         return false;
   }
   for (unsigned i = 0; constant(marker, LEVELS + 2 * i + 1); i++) {
      if (!nir_scalar_equal(nir_scalar_resolved(marker->src[0].ssa, i),
                            nir_scalar_resolved(previous->src[0].ssa, i)))
         return false;
   }
   return true;
}

static bool
is_same_site(const nir_intrinsic_instr *a, const nir_intrinsic_instr *c)
{
   return a->intrinsic == c->intrinsic && a->const_index[0] == c->const_index[0];
}

/* The copy of an array comes as an access for each element, and one loop can check them all. */
static void
join_previous(nir_builder *b, nir_intrinsic_instr *marker, nir_intrinsic_op access)
{
   if (access != nir_intrinsic_load_deref && access != nir_intrinsic_store_deref)
      return;

   nir_intrinsic_instr *previous = NULL;
   for (nir_instr *instr = nir_instr_prev(&marker->instr); instr && !previous;
        instr = nir_instr_prev(instr)) {
      if (instr->type != nir_instr_type_intrinsic)
         continue;

      nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
      if (nir_gpu_av_is_marker(instr))
         previous = is_same_site(intr, marker) ? intr : NULL;
      else if (intr->intrinsic != access && intr->intrinsic != nir_intrinsic_gpu_av_guard)
         return;
   }
   if (!previous || !continues(marker, previous))
      return;

   nir_const_value *constants = nir_def_as_load_const(previous->src[1].ssa)->value;
   constants[CELLS_ACCESSED].u32 += constant(marker, CELLS_ACCESSED);
   b->cursor = nir_instr_remove(&marker->instr);
}

static void
mark_run(struct nir_gpu_av_pass *pass, const struct nir_gpu_av_shared_access *access,
         enum gpu_av_rule rule, uint32_t first_word, struct run run)
{
   static const enum gpu_av_access accesses[] = {
      [NIR_GPU_AV_STORE] = GPU_AV_ACCESS_STORE,
      [NIR_GPU_AV_LOAD] = GPU_AV_ACCESS_LOAD,
      [NIR_GPU_AV_ATOMIC_WRITE] = GPU_AV_ACCESS_ATOMIC,
      [NIR_GPU_AV_ATOMIC_LOAD] = GPU_AV_ACCESS_ATOMIC,
   };
   nir_builder *b = &pass->b;
   const struct nir_gpu_av_region *region = access->region;

   nir_const_value constants[NIR_MAX_VEC_COMPONENTS] = { 0 };
   constants[FIRST_WORD].u32 = first_word;
   constants[CELL_COUNT].u32 = nir_gpu_av_cell_count(region);
   constants[USES].u32 = access->use << NIR_GPU_AV_ACCESS_KIND_COUNT | region->uses;
   constants[FIRST_CELL].u32 = run.offset / region->cell_size;
   constants[CELLS_ACCESSED].u32 = run.size / region->cell_size;

   /* Not every number of components makes a vector. */
   nir_def *indices[NIR_MAX_VEC_COMPONENTS];
   const unsigned count = nir_round_up_components(MAX2(access->level_count, 1));
   for (unsigned i = 0; i < count; i++)
      indices[i] = i < access->level_count ? access->levels[i].index : nir_imm_int(b, 0);

   for (unsigned i = 0; i < access->level_count; i++) {
      constants[LEVELS + 2 * i].u32 = access->levels[i].stride / region->cell_size;
      constants[LEVELS + 2 * i + 1].u32 = access->levels[i].length;
   }

   nir_def *first = nir_vec(b, indices, count);
   nir_def *second =
      nir_build_imm(b, nir_round_up_components(LEVELS + 2 * access->level_count), 32, constants);
   if (!rule) {
      join_previous(b, nir_gpu_av_note(b, first, second, .note_kind = NIR_GPU_AV_NOTE_WRITE),
                    access->intr->intrinsic);
      return;
   }

   /* The parts of a structure get the same name, and so one row. */
   nir_deref_instr *root = access->deref;
   while (root->deref_type != nir_deref_type_var)
      root = nir_deref_instr_parent(root);
   const char *name = nir_gpu_av_deref_name(pass->mem_ctx, root, NULL);

   const struct gpu_av_site site = {
      .facts = { .kind = GPU_AV_SITE_RULE,
                 .rule = rule,
                 .access = accesses[access->use],
                 .size = region->cell_size },
      .text = name ? name : nir_gpu_av_deref_name(pass->mem_ctx, access->deref, NULL),
   };
   if (nir_gpu_av_add_marker(pass, &access->intr->instr, site, first, second))
      join_previous(b, nir_instr_as_intrinsic(nir_builder_last_instr(b)), access->intr->intrinsic);
}

/* Nothing says which invocation accesses which element, so they take the cells in turn. */
static void
mark_matrix(struct nir_gpu_av_pass *pass, const struct nir_gpu_av_shared_access *access,
            enum gpu_av_rule rule, uint32_t first_word)
{
   nir_builder *b = &pass->b;
   const struct nir_gpu_av_matrix_shape shape = nir_gpu_av_matrix_shape(access->intr);
   const uint32_t cell_size = access->region->cell_size, row_cells = shape.row_size / cell_size;

   nir_def *first = nir_imm_int(b, (int)(access->offset / cell_size));
   for (unsigned i = 0; i < access->level_count; i++) {
      first = nir_iadd(
         b, first, nir_imul_imm(b, access->levels[i].index, access->levels[i].stride / cell_size));
   }
   nir_def *stride =
      nir_imul_imm(b, nir_u2u32(b, access->intr->src[2].ssa), shape.unit / cell_size);

   nir_variable *next = nir_local_variable_create(b->impl, glsl_uint_type(), "gpu_av_next_cell");
   nir_store_var(b, next, nir_load_subgroup_invocation(b), 1);

   nir_push_loop(b)->control = nir_loop_control_dont_unroll;
   {
      nir_def *number = nir_load_var(b, next);
      nir_break_if(b, nir_uge_imm(b, number, (uint64_t)shape.rows * row_cells));

      nir_def *row = nir_imul(b, nir_udiv_imm(b, number, row_cells), stride);
      struct nir_gpu_av_shared_access cell = *access;
      cell.level_count = 1;
      cell.levels[0].index =
         nir_iadd(b, nir_iadd(b, first, row), nir_umod_imm(b, number, row_cells));
      cell.levels[0].stride = cell_size;
      cell.levels[0].length = nir_gpu_av_cell_count(access->region) - 1;
      mark_run(pass, &cell, rule, first_word, (struct run){ 0, cell_size });

      nir_store_var(b, next, nir_iadd(b, number, nir_load_subgroup_size(b)), 1);
   }
   nir_pop_loop(b, NULL);
}

void
nir_gpu_av_mark_cells(struct nir_gpu_av_pass *pass, const struct nir_gpu_av_shared_access *access,
                      enum gpu_av_rule rule, uint32_t first_word)
{
   if (is_matrix(access))
      mark_matrix(pass, access, rule, first_word);

   for (unsigned mask = access->components; mask;)
      mark_run(pass, access, rule, first_word, next_run(access, &mask));
}

struct nir_gpu_av_cell
nir_gpu_av_cell_of_marker(nir_intrinsic_instr *marker)
{
   return (struct nir_gpu_av_cell){
      .first_word = constant(marker, FIRST_WORD),
      .count = constant(marker, CELL_COUNT),
      .region_uses = constant(marker, USES) & BITFIELD_MASK(NIR_GPU_AV_ACCESS_KIND_COUNT),
      .use = constant(marker, USES) >> NIR_GPU_AV_ACCESS_KIND_COUNT,
   };
}

static nir_def *
first_cell(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *marker, nir_def **outside)
{
   nir_builder *b = &pass->b;
   nir_def *number = nir_imm_int(b, (int)constant(marker, FIRST_CELL));
   *outside = nir_imm_false(b);

   for (unsigned i = 0; constant(marker, LEVELS + 2 * i + 1); i++) {
      const nir_scalar index = nir_scalar_resolved(marker->src[0].ssa, i);
      nir_def *bad = nir_gpu_av_index_is_bad(pass, index, constant(marker, LEVELS + 2 * i + 1));
      *outside = nir_gpu_av_or(b, *outside, bad);
      number = nir_iadd(
         b, number, nir_imul_imm(b, nir_mov_scalar(b, index), constant(marker, LEVELS + 2 * i)));
   }
   return number;
}

struct nir_gpu_av_verdict
nir_gpu_av_build_cells(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *marker,
                       nir_gpu_av_cell_builder *build, const void *data)
{
   nir_builder *b = &pass->b;
   b->cursor = nir_before_instr(&marker->instr);

   nir_def *outside, *first = first_cell(pass, marker, &outside);
   nir_def *spare = nir_imm_int(b, (int)constant(marker, CELL_COUNT) - 1);
   const uint32_t count = constant(marker, CELLS_ACCESSED);

   struct nir_gpu_av_verdict verdict = { 0 };
   if (count == 1) {
      verdict.cell = nir_bcsel(b, outside, spare, first);
      build(data, marker, &verdict);
   } else {
      nir_variable *left = nir_local_variable_create(b->impl, glsl_uint_type(), "gpu_av_cells");
      nir_variable *kept = nir_local_variable_create(b->impl, glsl_uvec2_type(), "gpu_av_verdict");
      nir_store_var(b, left, nir_imm_int(b, (int)count), 0x1);
      nir_store_var(b, kept, nir_vec2(b, spare, spare), 0x3);

      nir_push_loop(b)->control = nir_loop_control_dont_unroll;
      {
         nir_def *step = nir_iadd_imm(b, nir_load_var(b, left), -1);
         verdict.cell = nir_bcsel(b, outside, spare, nir_iadd(b, first, step));
         build(data, marker, &verdict);

         if (verdict.bad) {
            nir_def *own = nir_vec2(b, verdict.cell, verdict.value);
            nir_store_var(b, kept, nir_bcsel(b, verdict.bad, own, nir_load_var(b, kept)), 0x3);
         }
         nir_store_var(b, left, step, 0x1);
         nir_break_if(b, nir_ieq_imm(b, step, 0));
      }
      nir_pop_loop(b, NULL);

      verdict.cell = nir_channel(b, nir_load_var(b, kept), 0);
      verdict.value = nir_channel(b, nir_load_var(b, kept), 1);
      verdict.bad = nir_ine(b, verdict.cell, spare);
   }

   if (verdict.bad)
      verdict.bad = nir_iand(b, verdict.bad, nir_inot(b, outside));
   return verdict;
}
