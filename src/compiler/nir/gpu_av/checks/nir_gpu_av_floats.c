/* SPDX-License-Identifier: MIT */

/* Builds the replica of a shader's float arithmetic.
 *
 *    a = load;  p = a * a;  s = p + 1;
 *
 * gains, with a zero that is loaded, so that the two are never merged:
 *
 *    a' = a ^ zero;  p' = a' * a';  s' = p' + 1;      exact, and keeping NaNs
 *
 * An undefined value is a NaN there, so that nothing that is made from it is judged.
 * What no check reads is dead code.
 */

#include "nir_gpu_av_floats.h"

static nir_def *
find_replica(const struct nir_gpu_av_floats *floats, nir_def *def)
{
   const struct hash_entry *entry = _mesa_hash_table_search(floats->replicas, def);
   return entry ? entry->data : NULL;
}

bool
nir_gpu_av_has_replica(const struct nir_gpu_av_floats *floats, nir_def *def)
{
   return find_replica(floats, def) != NULL;
}

static nir_def *
hide(nir_builder *b, const struct nir_gpu_av_floats *floats, nir_def *def)
{
   return nir_ixor(b, def, nir_u2uN(b, floats->zero, def->bit_size));
}

static nir_def *
readable(nir_builder *b, const struct nir_gpu_av_floats *floats, nir_def *def)
{
   nir_def *replica = find_replica(floats, def);
   if (replica)
      return replica;
   if (nir_def_is_const(def) || def->bit_size == 1)
      return def;

   const struct hash_entry *phi = _mesa_hash_table_search(floats->phis, def);
   if (phi)
      return phi->data;

   /* Every float type takes all ones for a NaN. */
   return hide(
      b, floats,
      nir_def_is_undef(def)
         ? nir_replicate(b, nir_imm_intN_t(b, UINT64_MAX, def->bit_size), def->num_components)
         : def);
}

nir_def *
nir_gpu_av_read_float(nir_builder *b, const struct nir_gpu_av_floats *floats, nir_scalar value)
{
   return nir_channel(b, readable(b, floats, value.def), value.comp);
}

static bool
needs_replica(const struct nir_gpu_av_floats *floats, const nir_alu_instr *alu)
{
   const nir_op_info *info = &nir_op_infos[alu->op];
   if (nir_alu_type_get_base_type(info->output_type) == nir_type_float)
      return nir_src_bit_size(alu->src[0].src) > 1;
   if (!nir_op_is_vec_or_mov(alu->op) && alu->op != nir_op_bcsel)
      return false;

   for (unsigned i = 0; i < info->num_inputs; i++) {
      if (find_replica(floats, alu->src[i].src.ssa))
         return true;
   }
   return false;
}

static void
replicate(nir_builder *b, struct nir_gpu_av_floats *floats, nir_alu_instr *alu)
{
   nir_alu_instr *replica = nir_alu_instr_clone(b->shader, alu);
   replica->fp_math_ctrl = nir_op_valid_fp_math_ctrl(alu->op, nir_fp_no_fast_math);

   b->cursor = nir_before_instr(&alu->instr);
   for (unsigned i = 0; i < nir_op_infos[alu->op].num_inputs; i++)
      replica->src[i].src = nir_src_for_ssa(readable(b, floats, alu->src[i].src.ssa));

   /* gallivm makes an undefined value of a division by a 0 that it can see. */
   if (alu->op == nir_op_fdiv && nir_src_is_const(alu->src[1].src))
      replica->src[1].src = nir_src_for_ssa(hide(b, floats, alu->src[1].src.ssa));
   nir_builder_instr_insert(b, &replica->instr);

   _mesa_hash_table_insert(floats->replicas, &alu->def, &replica->def);
   util_dynarray_append(&floats->instrs, alu);
}

/* Adds a phi without sources beside each one that the value reaches through phis. */
static void
add_phis(nir_builder *b, struct nir_gpu_av_floats *floats, nir_def *def, struct util_dynarray *phis)
{
   nir_foreach_use(src, def) {
      nir_instr *reader = nir_src_parent_instr(src);
      nir_phi_instr *phi = reader->type == nir_instr_type_phi ? nir_instr_as_phi(reader) : NULL;
      if (!phi || def->bit_size == 1 || _mesa_hash_table_search(floats->phis, &phi->def))
         continue;

      nir_phi_instr *twin = nir_phi_instr_create(b->shader);
      nir_def_init(&twin->instr, &twin->def, def->num_components, def->bit_size);
      _mesa_hash_table_insert(floats->phis, &phi->def, &twin->def);
      util_dynarray_append(phis, phi);
      add_phis(b, floats, &phi->def, phis);
   }
}

static void
complete_phi(nir_builder *b, const struct nir_gpu_av_floats *floats, nir_phi_instr *phi)
{
   nir_phi_instr *twin = nir_def_as_phi(readable(b, floats, &phi->def));

   nir_foreach_phi_src(src, phi) {
      b->cursor = nir_after_block_before_jump(src->pred);
      nir_phi_instr_add_src(twin, src->pred, readable(b, floats, src->src.ssa));
   }
   nir_instr_insert_after(&phi->instr, &twin->instr);
}

static uint64_t
row_key(uint32_t spirv_offset, enum gpu_av_rule rule)
{
   return (uint64_t)rule << 32 | spirv_offset;
}

int
nir_gpu_av_float_row(const struct nir_gpu_av_floats *floats, nir_instr *instr,
                     enum gpu_av_rule rule)
{
   const uint64_t key = row_key(nir_gpu_av_spirv_offset(instr), rule);
   const int *row = _mesa_hash_table_u64_search(floats->rows, key);
   return row ? *row : -1;
}

static void
index_rows(struct nir_gpu_av_floats *floats, const struct gpu_av_site_table *table)
{
   floats->rows = _mesa_hash_table_u64_create(floats);

   for (int row = 0; row < (int)gpu_av_site_table_rows(table); row++) {
      const struct gpu_av_site_facts *site = &gpu_av_site_table_get(table, row)->facts;
      if (site->kind == GPU_AV_SITE_RESULT)
         _mesa_hash_table_u64_insert(floats->rows, row_key(site->spirv_offset, site->rule),
                                     ralloc_memdup(floats, &row, sizeof(row)));
   }
}

struct nir_gpu_av_floats *
nir_gpu_av_floats(struct nir_gpu_av_pass *pass)
{
   if (pass->floats)
      return pass->floats;

   struct nir_gpu_av_floats *floats = rzalloc(pass->mem_ctx, struct nir_gpu_av_floats);
   floats->instrs = nir_gpu_av_new_array(pass);
   floats->replicas = _mesa_pointer_hash_table_create(floats);
   floats->phis = _mesa_pointer_hash_table_create(floats);
   floats->uses = nir_gpu_av_analyze_uses(pass, pass->b.impl, false);
   index_rows(floats, pass->options->table);

   nir_gpu_av_pass_init(pass, pass->b.impl);

   /* No command buffer has 2^31 commands. */
   nir_def *command =
      nir_gpu_av_load_field(&pass->entry, pass->record, struct gpu_av_record, command);
   floats->zero = nir_ushr_imm(&pass->entry, command, 31);

   struct util_dynarray phis = nir_gpu_av_new_array(pass);
   nir_foreach_block(block, pass->b.impl) {
      nir_foreach_instr(instr, block) {
         if (instr->type == nir_instr_type_undef)
            add_phis(&pass->b, floats, nir_instr_def(instr), &phis);
         else if (instr->type == nir_instr_type_alu &&
                  needs_replica(floats, nir_instr_as_alu(instr)))
            replicate(&pass->b, floats, nir_instr_as_alu(instr));
      }
   }
   util_dynarray_foreach(&phis, nir_phi_instr *, phi)
      complete_phi(&pass->b, floats, *phi);
   return pass->floats = floats;
}

nir_def *
nir_gpu_av_is_finite(nir_builder *b, nir_def *value)
{
   return nir_flt_imm(b, nir_fabs(b, value), INFINITY);
}

void
nir_gpu_av_mark_result(nir_builder *b, int row, const struct nir_gpu_av_fault *fault)
{
   nir_def *words =
      nir_vec4(b, fault->values[0], fault->values[1], fault->values[2], fault->detail);
   nir_gpu_av_site(b, fault->bad, words, .base = row);
}

void
nir_gpu_av_test_result(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *marker,
                       const struct gpu_av_site_facts *site, struct nir_gpu_av_fault *fault)
{
   fault->bad = marker->src[0].ssa;
   for (unsigned i = 0; i < GPU_AV_FAULT_VALUES; i++)
      fault->values[i] = nir_mov_scalar(&pass->b, nir_scalar_resolved(marker->src[1].ssa, i));
   fault->detail =
      nir_mov_scalar(&pass->b, nir_scalar_resolved(marker->src[1].ssa, GPU_AV_FAULT_VALUES));
}
