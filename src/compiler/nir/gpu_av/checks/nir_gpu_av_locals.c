/* SPDX-License-Identifier: MIT */

/* uninit-local.
 *
 * Each component of a value has an origin: 0 if it is set, and otherwise one more than a row that
 * names where it came from.  A variable that may be read unset has a shadow of origins.  Copies
 * and selects pass origins on.  Anything else is a use, whose result counts as set, and
 * arithmetic is one only where its result matters.
 */

#include "nir_gpu_av_unset.h"

/* Each takes a store at the shader's start. */
#define MAX_VECTORS 1024

/* NULL stands for 0. */
struct origins {
   nir_def *of[NIR_MAX_VEC_COMPONENTS];
};

struct locals {
   struct nir_gpu_av_pass *pass;
   struct set *unset_loads;
   /* The nir_variable of origins by variable, and the struct origins by value. */
   struct hash_table *shadows, *origins;
   struct nir_gpu_av_uses *uses;

   /* The instructions of one source operation share a marker. */
   nir_instr *pending_instr;
   nir_def *pending;
};

/* Adds to the count of vectors.  Returns NULL for a type that has no components. */
static const glsl_type *
shadow_type(void *mem_ctx, const glsl_type *type, uint64_t copies, uint64_t *vectors)
{
   if (glsl_type_is_vector_or_scalar(type)) {
      *vectors += copies;
      return glsl_type_is_numeric(type) || glsl_type_is_boolean(type)
                ? glsl_uvec_type(type->vector_elements)
                : NULL;
   }

   const unsigned length = glsl_get_length(type);
   if (glsl_type_is_array_or_matrix(type)) {
      const glsl_type *element =
         shadow_type(mem_ctx, glsl_get_array_element(type), copies * length, vectors);
      return element && length ? glsl_array_type(element, length, 0) : NULL;
   }
   if (!glsl_type_is_struct_or_ifc(type))
      return NULL;

   glsl_struct_field *fields = rzalloc_array(mem_ctx, glsl_struct_field, length);
   for (unsigned i = 0; i < length; i++) {
      fields[i].name = "";
      fields[i].type = shadow_type(mem_ctx, glsl_get_struct_field(type, i), copies, vectors);
      if (!fields[i].type)
         return NULL;
   }
   return glsl_struct_type(fields, length, "origins", false);
}

static nir_def *
new_origin(struct nir_gpu_av_pass *pass, enum gpu_av_rule rule, const char *name)
{
   const struct gpu_av_site site = { .facts = { .kind = GPU_AV_SITE_RULE, .rule = rule },
                                     .text = name && name[0] ? name : NULL };
   return nir_imm_int(&pass->b, nir_gpu_av_add_site(pass, NULL, site) + 1);
}

static void
fill(nir_builder *b, nir_deref_instr *deref, nir_def *origin)
{
   if (glsl_type_is_vector_or_scalar(deref->type)) {
      nir_store_deref(b, deref, nir_replicate(b, origin, deref->type->vector_elements), ~0u);
      return;
   }

   for (unsigned i = 0; i < glsl_get_length(deref->type); i++) {
      fill(b,
           glsl_type_is_array(deref->type) ? nir_build_deref_array_imm(b, deref, i)
                                           : nir_build_deref_struct(b, deref, i),
           origin);
   }
}

/* Whether only loads and stores reach what the deref points to. */
static bool
is_plain(nir_deref_instr *deref)
{
   nir_foreach_use(src, &deref->def) {
      nir_instr *user = nir_src_parent_instr(src);
      nir_deref_instr *child = user->type == nir_instr_type_deref ? nir_instr_as_deref(user) : NULL;
      nir_intrinsic_instr *store = nir_gpu_av_as_intrinsic(user, nir_intrinsic_store_deref);

      const bool plain = child ? (child->deref_type == nir_deref_type_array ||
                                  child->deref_type == nir_deref_type_struct) &&
                                    is_plain(child)
                         : store ? src == &store->src[0]
                                 : nir_gpu_av_as_intrinsic(user, nir_intrinsic_load_deref) ||
                                      nir_gpu_av_is_marker(user);
      if (!plain)
         return false;
   }
   return true;
}

static void
add_shadow(struct locals *locals, nir_variable *var)
{
   struct nir_gpu_av_pass *pass = locals->pass;
   uint64_t vectors = 0;
   const glsl_type *type = shadow_type(pass->mem_ctx, var->type, 1, &vectors);
   if (!type || var->constant_initializer || var->pointer_initializer)
      return;
   if (vectors > MAX_VECTORS) {
      nir_gpu_av_note_gap(pass, GPU_AV_GAP_LARGE_LOCALS);
      return;
   }

   nir_variable *shadow = nir_local_variable_create(pass->b.impl, type, "origins");
   fill(&pass->b, nir_build_deref_var(&pass->b, shadow),
        new_origin(pass, GPU_AV_RULE_UNSET_LOCAL, var->name));
   _mesa_hash_table_insert(locals->shadows, var, shadow);
}

static void
add_shadows(struct locals *locals, const struct util_dynarray *instrs)
{
   struct set *settled = _mesa_pointer_set_create(locals->pass->mem_ctx);

   util_dynarray_foreach(instrs, nir_instr *, instr) {
      nir_deref_instr *deref =
         (*instr)->type == nir_instr_type_deref ? nir_instr_as_deref(*instr) : NULL;
      if (deref && deref->deref_type == nir_deref_type_var && !is_plain(deref))
         _mesa_set_add(settled, deref->var);
   }

   util_dynarray_foreach(instrs, nir_instr *, instr) {
      nir_variable *var = _mesa_set_search(locals->unset_loads, *instr)
                             ? nir_intrinsic_get_var(nir_instr_as_intrinsic(*instr), 0)
                             : NULL;
      if (var && !_mesa_set_search(settled, var)) {
         _mesa_set_add(settled, var);
         add_shadow(locals, var);
      }
   }
}

/* Returns NULL if the variable has no shadow.  Adds to *outside whether an index is bad. */
static nir_deref_instr *
shadow_deref(struct locals *locals, nir_deref_instr *deref, nir_def **outside)
{
   nir_builder *b = &locals->pass->b;
   if (deref->deref_type == nir_deref_type_var) {
      const struct hash_entry *entry = _mesa_hash_table_search(locals->shadows, deref->var);
      return entry ? nir_build_deref_var(b, entry->data) : NULL;
   }

   nir_deref_instr *parent = nir_deref_instr_parent(deref);
   parent = parent ? shadow_deref(locals, parent, outside) : NULL;
   if (!parent)
      return NULL;
   if (deref->deref_type == nir_deref_type_struct)
      return nir_build_deref_struct(b, parent, deref->strct.index);

   nir_def *index = deref->arr.index.ssa;
   const unsigned length = glsl_type_is_vector(parent->type) ? parent->type->vector_elements
                                                             : glsl_get_length(parent->type);
   if (!nir_def_is_const(index) || nir_src_as_uint(deref->arr.index) >= length) {
      *outside = nir_gpu_av_or(b, *outside, nir_uge_imm(b, index, length));
      index = nir_umin_imm(b, index, length - 1);
   }
   return nir_build_deref_array(b, parent, nir_u2uN(b, index, parent->def.bit_size));
}

static nir_def *
origin_of(const struct locals *locals, const nir_def *def, unsigned component)
{
   const struct hash_entry *entry = _mesa_hash_table_search(locals->origins, def);
   return entry ? ((const struct origins *)entry->data)->of[component] : NULL;
}

static void
set_origins(struct locals *locals, nir_def *def, const struct origins *origins)
{
   for (unsigned i = 0; i < def->num_components; i++) {
      if (origins->of[i]) {
         _mesa_hash_table_insert(locals->origins, def,
                                 ralloc_memdup(locals->origins, origins, sizeof(*origins)));
         return;
      }
   }
}

static nir_def *
either(nir_builder *b, nir_def *a, nir_def *c)
{
   return a && c && a != c ? nir_umax(b, a, c) : a ? a : c;
}

static nir_def *
or_zero(nir_builder *b, nir_def *origin)
{
   return origin ? origin : nir_imm_int(b, 0);
}

/* use may be NULL. */
static void
mark_origin(struct nir_gpu_av_pass *pass, nir_instr *instr, nir_def *origin,
            const struct nir_gpu_av_consumer *use)
{
   nir_builder *b = &pass->b;
   nir_def *bad = nir_ine_imm(b, origin, 0);
   if (use)
      bad = nir_gpu_av_if_used(b, use, bad);
   nir_gpu_av_mark_rule(pass, instr, nir_gpu_av_rule_if(b, bad, GPU_AV_RULE_UNSET_LOCAL, NULL),
                        origin, NULL, NULL);
}

static void
flush(struct locals *locals)
{
   if (locals->pending) {
      locals->pass->b.cursor = nir_before_instr(locals->pending_instr);
      mark_origin(locals->pass, locals->pending_instr, locals->pending, NULL);
   }
   locals->pending = NULL;
}

/* The instruction uses a value wherever it runs.  The cursor is before it. */
static void
use_now(struct locals *locals, nir_instr *instr, nir_def *origin)
{
   if (!origin)
      return;

   if (locals->pending &&
       (locals->pending_instr->block != instr->block ||
        nir_gpu_av_spirv_offset(locals->pending_instr) != nir_gpu_av_spirv_offset(instr))) {
      flush(locals);
      locals->pass->b.cursor = nir_before_instr(instr);
   }
   locals->pending = either(&locals->pass->b, locals->pending, origin);
   locals->pending_instr = instr;
}

/* The result's component is made from a value of that origin. */
static void
use_in_result(struct locals *locals, nir_alu_instr *alu, unsigned component, nir_def *origin)
{
   struct nir_gpu_av_consumer found[NIR_GPU_AV_MAX_CONSUMERS];
   const unsigned count =
      nir_gpu_av_find_uses(locals->uses, nir_get_scalar(&alu->def, component), found);

   for (unsigned i = 0; i < count; i++) {
      if (!found[i].condition_count &&
          nir_cursors_equal(found[i].cursor, nir_after_instr(&alu->instr))) {
         use_now(locals, &alu->instr, origin);
      } else {
         locals->pass->b.cursor = found[i].cursor;
         mark_origin(locals->pass, &alu->instr, origin, &found[i]);
         locals->pass->b.cursor = nir_before_instr(&alu->instr);
      }
   }
}

static nir_def *
operand_origin(struct locals *locals, nir_alu_instr *alu, unsigned operand, unsigned component)
{
   nir_builder *b = &locals->pass->b;
   const nir_alu_src *src = &alu->src[operand];
   const unsigned size = nir_op_infos[alu->op].input_sizes[operand];
   nir_def *origin = NULL;

   for (unsigned i = 0; i < MAX2(size, 1); i++)
      origin =
         either(b, origin, origin_of(locals, src->src.ssa, src->swizzle[size ? i : component]));

   /* One side of && or || does not matter if the other is set, and decides. */
   if (origin && alu->def.bit_size == 1 && (alu->op == nir_op_iand || alu->op == nir_op_ior)) {
      const nir_alu_src *other = &alu->src[!operand];
      nir_def *value = nir_channel(b, other->src.ssa, other->swizzle[component]);
      nir_def *is_set = nir_ieq_imm(
         b, or_zero(b, origin_of(locals, other->src.ssa, other->swizzle[component])), 0);
      origin = nir_gpu_av_zero_if(
         b, nir_iand(b, is_set, alu->op == nir_op_ior ? value : nir_inot(b, value)), origin);
   }
   return origin;
}

static nir_def *
copied_origin(struct locals *locals, nir_alu_instr *alu, unsigned component)
{
   nir_builder *b = &locals->pass->b;
   if (nir_op_is_vec_or_mov(alu->op))
      return operand_origin(locals, alu, alu->op == nir_op_mov ? 0 : component, component);
   if (alu->op != nir_op_bcsel)
      return NULL;

   nir_def *first = operand_origin(locals, alu, 1, component),
           *second = operand_origin(locals, alu, 2, component);
   if (!first && !second)
      return NULL;
   nir_def *condition = nir_channel(b, alu->src[0].src.ssa, alu->src[0].swizzle[component]);
   return nir_bcsel(b, condition, or_zero(b, first), or_zero(b, second));
}

static void
visit_alu(struct locals *locals, nir_alu_instr *alu)
{
   struct origins copied = { 0 };

   for (unsigned component = 0; component < alu->def.num_components; component++) {
      nir_def *used = NULL;
      for (unsigned i = 0; i < nir_op_infos[alu->op].num_inputs; i++) {
         if (!nir_gpu_av_copies(alu, i))
            used = either(&locals->pass->b, used, operand_origin(locals, alu, i, component));
      }
      if (used)
         use_in_result(locals, alu, component, used);
      copied.of[component] = copied_origin(locals, alu, component);
   }
   set_origins(locals, &alu->def, &copied);
}

static void
visit_load(struct locals *locals, nir_intrinsic_instr *load)
{
   struct nir_gpu_av_pass *pass = locals->pass;
   nir_builder *b = &pass->b;
   nir_deref_instr *deref = nir_src_as_deref(load->src[0]);
   const enum gpu_av_rule rule = nir_gpu_av_input_rule(pass, load);
   struct origins origins = { 0 };
   nir_def *outside = NULL;

   if (rule) {
      nir_def *origin = new_origin(pass, rule, nir_gpu_av_deref_name(pass->mem_ctx, deref, NULL));
      for (unsigned i = 0; i < load->def.num_components; i++)
         origins.of[i] =
            nir_bcsel(b, nir_gpu_av_input_is_unset(pass, load, i), origin, nir_imm_int(b, 0));
   } else if (_mesa_set_search(locals->unset_loads, &load->instr)) {
      nir_deref_instr *shadow = shadow_deref(locals, deref, &outside);
      nir_def *vector = shadow ? nir_gpu_av_zero_if(b, outside, nir_load_deref(b, shadow)) : NULL;
      for (unsigned i = 0; vector && i < load->def.num_components; i++)
         origins.of[i] = nir_channel(b, vector, i);
   }
   set_origins(locals, &load->def, &origins);
}

/* Whether the value was loaded from a structure's member. */
static bool
is_member(nir_def *value)
{
   nir_intrinsic_instr *load = nir_gpu_av_as_access(
      nir_def_instr(nir_scalar_resolved(value, 0).def), NIR_GPU_AV_LOCAL_MODES);

   for (nir_deref_instr *deref = load ? nir_src_as_deref(load->src[0]) : NULL; deref;
        deref = nir_deref_instr_parent(deref)) {
      if (deref->deref_type == nir_deref_type_struct)
         return true;
   }
   return false;
}

/* Unused members and channels are often stored unset, so only a whole value counts.  An input that
 * is stored as red, green or blue was asked for, and counts alone.
 */
static void
use_in_store(struct locals *locals, nir_instr *store, nir_def *value, nir_component_mask_t mask)
{
   nir_def *origin = NULL;

   u_foreach_bit(i, mask & 0x7) {
      nir_instr *source = nir_def_instr(nir_scalar_resolved(value, i).def);
      if (nir_gpu_av_as_access(source, nir_var_shader_in))
         use_now(locals, store, origin_of(locals, value, i));
   }

   u_foreach_bit(i, mask) {
      nir_def *component = origin_of(locals, value, i);
      if (!component)
         return;
      origin = origin ? nir_umin(&locals->pass->b, origin, component) : component;
   }
   if (origin && !is_member(value))
      use_now(locals, store, origin);
}

/* Whether what is stored there is a result of the command, and not only on its way to a use. */
static bool
is_result(const nir_shader *shader, nir_deref_instr *deref)
{
   if (!nir_deref_mode_is(deref, nir_var_shader_out))
      return nir_deref_mode_must_be(deref, nir_var_mem_ssbo | nir_var_mem_global);

   const nir_variable *var = nir_deref_instr_get_variable(deref);
   return shader->info.stage == MESA_SHADER_FRAGMENT ||
          (var && var->data.location == VARYING_SLOT_POS);
}

static void
visit_store(struct locals *locals, nir_intrinsic_instr *store)
{
   nir_builder *b = &locals->pass->b;
   nir_def *value = store->src[1].ssa, *outside = NULL;
   nir_deref_instr *deref = nir_src_as_deref(store->src[0]);
   nir_deref_instr *shadow = shadow_deref(locals, deref, &outside);

   if (shadow) {
      nir_def *components[NIR_MAX_VEC_COMPONENTS];
      for (unsigned i = 0; i < value->num_components; i++)
         components[i] = nir_gpu_av_zero_if(b, outside, or_zero(b, origin_of(locals, value, i)));
      nir_store_deref(b, shadow, nir_vec(b, components, value->num_components),
                      nir_intrinsic_write_mask(store));
   } else if (is_result(b->shader, deref)) {
      use_in_store(locals, &store->instr, value, nir_intrinsic_write_mask(store));
   }
}

static bool
use_source(nir_src *src, void *data)
{
   struct locals *locals = data;
   nir_instr *instr = nir_src_parent_instr(src);
   nir_intrinsic_instr *store = nir_gpu_av_as_intrinsic(instr, nir_intrinsic_image_deref_store);

   if (store && src == &store->src[3]) {
      use_in_store(locals, instr, src->ssa, nir_component_mask(src->ssa->num_components));
   } else {
      u_foreach_bit(i, nir_src_components_read(src))
         use_now(locals, instr, origin_of(locals, src->ssa, i));
   }
   return true;
}

static void
visit_intrinsic(struct locals *locals, nir_intrinsic_instr *intr)
{
   const struct hash_entry *entry;

   switch (intr->intrinsic) {
   case nir_intrinsic_load_deref:
      visit_load(locals, intr);
      break;
   case nir_intrinsic_store_deref:
      visit_store(locals, intr);
      break;
   case nir_intrinsic_gpu_av_guard:
      entry = _mesa_hash_table_search(locals->origins, intr->src[0].ssa);
      if (entry)
         set_origins(locals, &intr->def, entry->data);
      break;
   case nir_intrinsic_gpu_av_site:
   case nir_intrinsic_gpu_av_note:
   case nir_intrinsic_gpu_av_probe:
      break;
   default:
      /* A subgroup operation may take only another invocation's value. */
      if (!nir_intrinsic_has_semantic(intr, NIR_INTRINSIC_SUBGROUP | NIR_INTRINSIC_QUADGROUP))
         nir_foreach_src(&intr->instr, use_source, locals);
      break;
   }
}

static void
mark_branches(struct locals *locals)
{
   nir_foreach_block(block, locals->pass->b.impl) {
      nir_if *nif = nir_block_get_following_if(block);
      nir_def *origin = nif ? origin_of(locals, nif->condition.ssa, 0) : NULL;
      if (origin) {
         locals->pass->b.cursor = nir_after_block(block);
         mark_origin(locals->pass, nir_def_instr(nif->condition.ssa), origin, NULL);
      }
   }
}

static void
mark_entry(struct nir_gpu_av_pass *pass)
{
   if (!nir_gpu_av_checks(pass, GPU_AV_UNINIT_LOCAL))
      return;

   const nir_cursor entry = pass->b.cursor;
   struct util_dynarray instrs = nir_gpu_av_new_array(pass);
   struct locals locals = {
      .pass = pass,
      .unset_loads = nir_gpu_av_find_unset_loads(pass),
      .shadows = _mesa_pointer_hash_table_create(pass->mem_ctx),
      .origins = _mesa_pointer_hash_table_create(pass->mem_ctx),
      .uses = nir_gpu_av_analyze_uses(pass, pass->b.impl, true),
   };

   nir_gpu_av_note_outputs(pass);
   nir_gpu_av_collect_instrs(pass->b.impl, &instrs);
   add_shadows(&locals, &instrs);

   util_dynarray_foreach(&instrs, nir_instr *, instr) {
      pass->b.cursor = nir_before_instr(*instr);
      if ((*instr)->type == nir_instr_type_alu)
         visit_alu(&locals, nir_instr_as_alu(*instr));
      else if ((*instr)->type == nir_instr_type_intrinsic)
         visit_intrinsic(&locals, nir_instr_as_intrinsic(*instr));
      else if ((*instr)->type != nir_instr_type_phi)
         nir_foreach_src(*instr, use_source, &locals);
   }
   flush(&locals);
   mark_branches(&locals);

   ralloc_free(locals.uses);
   pass->b.cursor = entry;
}

const struct nir_gpu_av_family nir_gpu_av_locals = { .mark_entry = mark_entry };
