/* SPDX-License-Identifier: MIT */

/* Adds rows to the site table, and their markers and guards to the shader. */

#include "nir_gpu_av_emit.h"

/* The rows of one SPIR-V instruction, which inlining can give different facts. */
struct row {
   struct row *next;
   int index;
};

static bool
same_site(const struct gpu_av_site *a, const struct gpu_av_site *c)
{
   return !memcmp(&a->facts, &c->facts, sizeof(a->facts)) &&
          (a->text && c->text ? !strcmp(a->text, c->text) : a->text == c->text);
}

static int
find_or_add_row(struct nir_gpu_av_pass *pass, const struct gpu_av_site *site)
{
   struct gpu_av_site_table *table = pass->options->table;
   struct row *first = _mesa_hash_table_u64_search(pass->rows_by_offset, site->facts.spirv_offset);

   bool is_copy = false;
   for (const struct row *row = first; row; row = row->next) {
      const struct gpu_av_site *other = gpu_av_site_table_get(table, row->index);
      if (same_site(other, site))
         return row->index;
      is_copy |= other->facts.kind == site->facts.kind;
   }

   /* Every copy of an instruction is blocked if one is, so each needs its row and its set. */
   if (!is_copy && gpu_av_site_table_checks(table) >= pass->options->user->max_sites)
      return -1;

   struct row *row = ralloc(pass->mem_ctx, struct row);
   const int index = row ? gpu_av_site_table_add(table, site) : -1;
   if (index < 0) {
      pass->stats->out_of_memory = true;
      return -1;
   }

   *row = (struct row){ first, index };
   _mesa_hash_table_u64_insert(pass->rows_by_offset, site->facts.spirv_offset, row);
   return index;
}

int
nir_gpu_av_add_site(struct nir_gpu_av_pass *pass, nir_instr *instr, struct gpu_av_site site)
{
   site.facts.spirv_offset = nir_gpu_av_spirv_offset(instr);

   /* Rows of that kind are found again by position alone, which all inlined copies share. */
   if (site.facts.kind != GPU_AV_SITE_CONTENTS) {
      const unsigned depth = util_dynarray_num_elements(&pass->calls, uint32_t);
      for (unsigned i = 0; i < MIN2(depth, GPU_AV_SITE_CALLS); i++)
         site.facts.calls[i] = *util_dynarray_element(&pass->calls, uint32_t, depth - 1 - i);
   }
   return find_or_add_row(pass, &site);
}

bool
nir_gpu_av_add_marker(struct nir_gpu_av_pass *pass, nir_instr *instr, struct gpu_av_site site,
                      nir_def *first, nir_def *second)
{
   const int row = nir_gpu_av_add_site(pass, instr, site);
   if (row >= 0)
      nir_gpu_av_site(&pass->b, first, second ? second : nir_imm_int(&pass->b, 0), .base = row);
   return row >= 0;
}

bool
nir_gpu_av_mark_rule(struct nir_gpu_av_pass *pass, nir_instr *instr, nir_def *rule, nir_def *first,
                     nir_def *second, nir_def *third)
{
   nir_def *values = nir_gpu_av_rule_values(&pass->b, first, second, third);
   const struct gpu_av_site site = { .facts.kind = GPU_AV_SITE_RULE };
   return nir_gpu_av_add_marker(pass, instr, site, rule, values);
}

nir_intrinsic_instr *
nir_gpu_av_as_rule_marker(const struct nir_gpu_av_pass *pass, nir_instr *instr,
                          enum gpu_av_rule rule)
{
   nir_intrinsic_instr *marker = nir_gpu_av_as_intrinsic(instr, nir_intrinsic_gpu_av_site);
   const struct gpu_av_site *site =
      marker ? gpu_av_site_table_get(pass->options->table, nir_intrinsic_base(marker)) : NULL;
   return site && site->facts.kind == GPU_AV_SITE_RULE && site->facts.rule == rule ? marker : NULL;
}

void
nir_gpu_av_guard_load(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *load, nir_def *where,
                      uint32_t range, unsigned flags)
{
   if (!nir_gpu_av_blocks(pass))
      return;

   const nir_deref_instr *deref = nir_src_as_deref(load->src[0]);
   if (glsl_type_is_float_16_32_64(deref->type) && !nir_deref_mode_is(deref, nir_var_shader_in))
      flags |= NIR_GPU_AV_GUARD_YIELDS;

   nir_builder b = nir_builder_at(nir_after_instr(&load->instr));
   nir_def_rewrite_uses_after(
      &load->def, nir_gpu_av_guard(&b, &load->def, where, .range = range, .flags = flags));
}
