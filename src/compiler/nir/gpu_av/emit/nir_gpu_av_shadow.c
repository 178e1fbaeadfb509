/* SPDX-License-Identifier: MIT */

/* Reads the shadow of a descriptor: struct gpu_av_set in gpu_av_layout.h. */

#include "gpu_av/abi/gpu_av_contents.h"
#include "gpu_av/abi/gpu_av_opaque.h"
#include "nir_gpu_av_emit.h"

struct binding_shadow {
   uint32_t number;
   nir_def *set;
   /* Its place among the set's descriptors, how many the set has of it, and the layout's count.
    * They are NULL until find_elements().
    */
   nir_def *first, *elements, *count;

   /* Of struct nir_gpu_av_descriptor, by constant element and needs. */
   struct hash_table_u64 *constant;
};

uint32_t
nir_gpu_av_testable(const struct nir_gpu_av_pass *pass, uint32_t needs)
{
   uint32_t testable = 0;
   if (nir_gpu_av_is_opengl(pass) || pass->options->heaps)
      return 0;

   if (nir_gpu_av_checks(pass, GPU_AV_DESCRIPTOR_INDEX))
      testable |= GPU_AV_DESC_IN_ARRAY;
   if (nir_gpu_av_checks(pass, GPU_AV_DESCRIPTOR_INVALID))
      testable |= GPU_AV_DESC_VALIDITY;
   if (nir_gpu_av_checks(pass, GPU_AV_DESCRIPTOR_MISMATCH))
      testable |= GPU_AV_DESC_MATCH;
   if (nir_gpu_av_checks(pass, GPU_AV_RAY_ARGS))
      testable |= GPU_AV_DESC_BUILT;
   return needs & testable;
}

static struct binding_shadow *
binding_shadow(struct nir_gpu_av_pass *pass, const struct nir_gpu_av_binding *binding)
{
   const uint64_t key = (uint64_t)binding->set << 32 | binding->binding;
   struct binding_shadow *shadow = _mesa_hash_table_u64_search(pass->descriptors, key);
   if (shadow)
      return shadow;

   const size_t offset = offsetof(struct gpu_av_record, sets) + binding->set * sizeof(uint64_t);
   shadow = ralloc(pass->mem_ctx, struct binding_shadow);
   *shadow = (struct binding_shadow){
      .number = binding->binding,
      .set = nir_gpu_av_load(&pass->entry, pass->record, offset, 1, 64),
      .constant = _mesa_hash_table_u64_create(pass->mem_ctx),
   };
   _mesa_hash_table_u64_insert(pass->descriptors, key, shadow);
   return shadow;
}

static void
find_elements(nir_builder *entry, struct binding_shadow *shadow)
{
   if (shadow->first)
      return;

   nir_def *header = nir_gpu_av_load_field(entry, shadow->set, struct gpu_av_set, bindings);
   if (shadow->number) {
      nir_def *count = nir_gpu_av_load_field(entry, shadow->set, struct gpu_av_set, binding_count);
      header = nir_gpu_av_element(entry, header, nir_umin_imm(entry, count, shadow->number),
                                  sizeof(struct gpu_av_binding));
   }
   shadow->first = nir_gpu_av_load_field(entry, header, struct gpu_av_binding, first);
   shadow->count = nir_gpu_av_load_field(entry, header, struct gpu_av_binding, count);

   nir_def *end = nir_gpu_av_load_field(entry, shadow->set, struct gpu_av_set, end);
   shadow->elements = nir_umin(entry, shadow->count, nir_isub(entry, end, shadow->first));
}

#define OPAQUE_FIELD(field)                                                                        \
   nir_gpu_av_load_field(entry, nir_iadd_imm(entry, shadow->set, sizeof(struct gpu_av_set)),       \
                         struct gpu_av_opaque_set, field)

/* A barrier for descriptor reads need not invalidate the cache of other loads, so this is coherent.
 */
nir_def *
nir_gpu_av_find_opaque(nir_builder *b, nir_def *table, nir_def *address)
{
   nir_def *words = nir_load_global(b, GPU_AV_OPAQUE_WORDS, 32, address,
                                    .align_mul = sizeof(uint32_t), .access = ACCESS_COHERENT);
   nir_def *hash = nir_imm_int(b, 0);
   for (unsigned i = 0; i < GPU_AV_OPAQUE_WORDS; i++) {
      hash = nir_ixor(b, hash, nir_ushr_imm(b, hash, GPU_AV_OPAQUE_SHIFT));
      hash = nir_imul_imm(b, nir_ixor(b, hash, nir_channel(b, words, i)), GPU_AV_OPAQUE_MULTIPLIER);
   }

   nir_def *index =
      nir_umax(b, nir_ushr_imm(b, hash, 32 - GPU_AV_OPAQUE_INDEX_BITS), nir_umin_imm(b, hash, 1));
   return nir_gpu_av_element(b, table, index, sizeof(struct gpu_av_descriptor));
}

/* Returns the address of the element's struct gpu_av_descriptor.  Where it is not judged, the
 * set's own header stands in for its words.
 */
static nir_def *
find_in_buffer(nir_builder *entry, nir_builder *b, const struct binding_shadow *shadow,
               nir_def *element)
{
   nir_def *stride = nir_iand_imm(entry, shadow->first, BITFIELD_MASK(GPU_AV_OPAQUE_STRIDE_BITS));
   nir_def *first = nir_ushr_imm(entry, shadow->first, GPU_AV_OPAQUE_STRIDE_BITS);
   nir_def *units = nir_gpu_av_zero_if(entry, nir_ieq_imm(entry, stride, 0),
                                       nir_udiv_imm(entry, OPAQUE_FIELD(size), GPU_AV_OPAQUE_UNIT));
   nir_def *set = OPAQUE_FIELD(address), *table = OPAQUE_FIELD(table);

   nir_def *unit = nir_iadd(b, first, nir_imul(b, element, stride));
   nir_def *exists = nir_ult(b, element, shadow->count);
   nir_def *judged = nir_iand(b, exists, nir_ult(b, unit, units));
   nir_def *words =
      nir_bcsel(b, judged, nir_gpu_av_element(b, set, unit, GPU_AV_OPAQUE_UNIT), shadow->set);

   nir_def *otherwise =
      nir_gpu_av_element(b, nir_iadd_imm(b, shadow->set, sizeof(struct gpu_av_set)),
                         nir_b2i32(b, exists), sizeof(struct gpu_av_descriptor));
   return nir_bcsel(b, judged, nir_gpu_av_find_opaque(b, table, words), otherwise);
}

static nir_def *
find_in_set(nir_builder *b, const struct binding_shadow *shadow, nir_def *element)
{
   nir_def *place = nir_gpu_av_zero_if(b, nir_uge(b, element, shadow->elements),
                                       nir_iadd(b, shadow->first, element));
   return nir_iadd_imm(b,
                       nir_gpu_av_element(b, shadow->set, place, sizeof(struct gpu_av_descriptor)),
                       sizeof(struct gpu_av_set));
}

/* Returns its size and flags.  A GPU's scheduler would wait for small loads one by one. */
static nir_def *
load_head(struct nir_gpu_av_pass *pass, const struct binding_shadow *shadow)
{
   const unsigned words = sizeof(struct gpu_av_descriptor) / sizeof(uint32_t);
   const unsigned together = pass->options->driver->native ? 1 : NIR_MAX_VEC_COMPONENTS / words;
   const unsigned first = MIN2(shadow->number / together * together, GPU_AV_HEADS - together);

   nir_def *heads = nir_gpu_av_load(&pass->entry, shadow->set,
                                    offsetof(struct gpu_av_set, descriptors) +
                                       GPU_AV_HEAD(first) * words * sizeof(uint32_t),
                                    together * words, 32);
   return nir_channels(&pass->entry, heads,
                       BITFIELD_RANGE((shadow->number - first) * words, words));
}

static struct nir_gpu_av_descriptor
read_shadow(struct nir_gpu_av_pass *pass, nir_builder *b, struct binding_shadow *shadow,
            nir_def *element, uint32_t needs)
{
   nir_def *size, *flags;
   if (nir_def_is_const(element) && !nir_src_as_uint(nir_src_for_ssa(element)) &&
       shadow->number < GPU_AV_HEADS && !pass->options->opaque_descriptors) {
      nir_def *head = load_head(pass, shadow);
      size = nir_channel(b, head, offsetof(struct gpu_av_descriptor, size) / sizeof(uint32_t));
      flags = nir_channel(b, head, offsetof(struct gpu_av_descriptor, flags) / sizeof(uint32_t));
   } else {
      find_elements(&pass->entry, shadow);
      nir_def *address = pass->options->opaque_descriptors
                            ? find_in_buffer(&pass->entry, b, shadow, element)
                            : find_in_set(b, shadow, element);
      size = nir_gpu_av_load_field(b, address, struct gpu_av_descriptor, size);
      flags = nir_gpu_av_load_field(b, address, struct gpu_av_descriptor, flags);
   }

   nir_def *missing =
      nir_ixor(b, nir_iand_imm(b, flags, needs | GPU_AV_DESC_NULL), nir_imm_int(b, (int)needs));

   struct nir_gpu_av_descriptor descriptor = {
      .size = size,
      .missing = missing,
      .invalid = needs ? nir_ugt_imm(b, missing, GPU_AV_DESC_NULL) : NULL,
      .past_end =
         needs & GPU_AV_DESC_IN_ARRAY ? nir_uge_imm(b, missing, GPU_AV_DESC_IN_ARRAY) : NULL,
   };

   /* This leaves "missing" to the report. */
   if (nir_def_is_const(element) && needs)
      descriptor.invalid = nir_test_mask(b, nir_inot(b, flags), needs);

   descriptor.usable_size = nir_gpu_av_zero_if(b, descriptor.invalid, descriptor.size);
   return descriptor;
}

/* Only a block has a size here: a texel buffer's is the driver's to give. */
static struct nir_gpu_av_descriptor
look_up_in_opengl(struct nir_gpu_av_pass *pass, const struct nir_gpu_av_binding *binding)
{
   if (!binding->set)
      return (struct nir_gpu_av_descriptor){ 0 };

   const nir_scalar slot = nir_scalar_resolved(binding->element, 0);
   nir_builder *b = nir_scalar_is_const(slot) ? &pass->entry : &pass->b;
   nir_def *size = pass->options->block_size(
      b, binding->set,
      nir_scalar_is_const(slot) ? nir_imm_int(b, (int)nir_scalar_as_uint(slot)) : binding->element,
      pass->options->data);
   return (struct nir_gpu_av_descriptor){ .size = size, .usable_size = size };
}

struct nir_gpu_av_descriptor
nir_gpu_av_look_up(struct nir_gpu_av_pass *pass, const struct nir_gpu_av_binding *binding,
                   uint32_t needs)
{
   if (nir_gpu_av_is_opengl(pass))
      return look_up_in_opengl(pass, binding);

   struct binding_shadow *shadow = binding_shadow(pass, binding);

   const nir_scalar element = nir_scalar_resolved(binding->element, 0);
   if (!nir_scalar_is_const(element))
      return read_shadow(pass, &pass->b, shadow, binding->element, needs);

   /* Not every driver hoists invariant loads out of loops. */
   const uint32_t index = nir_scalar_as_uint(element);
   const uint64_t key = (uint64_t)index << 32 | needs;
   struct nir_gpu_av_descriptor *descriptor = _mesa_hash_table_u64_search(shadow->constant, key);
   if (!descriptor) {
      descriptor = ralloc(pass->mem_ctx, struct nir_gpu_av_descriptor);
      *descriptor =
         read_shadow(pass, &pass->entry, shadow, nir_imm_int(&pass->entry, (int)index), needs);
      _mesa_hash_table_u64_insert(shadow->constant, key, descriptor);
   }
   return *descriptor;
}

nir_def *
nir_gpu_av_find_contents(struct nir_gpu_av_pass *pass, nir_builder *b,
                         const struct nir_gpu_av_binding *binding, nir_def *none)
{
   struct binding_shadow *shadow = binding_shadow(pass, binding);
   find_elements(&pass->entry, shadow);

   nir_def *end = nir_gpu_av_load_field(&pass->entry, shadow->set, struct gpu_av_set, end);
   nir_def *first = nir_gpu_av_element(
      &pass->entry, nir_iadd_imm(&pass->entry, shadow->set, sizeof(struct gpu_av_set)), end,
      sizeof(struct gpu_av_descriptor));
   nir_def *element = nir_gpu_av_reuse(b, binding->element);
   return nir_bcsel(b, nir_ult(b, element, shadow->elements),
                    nir_gpu_av_element(b, first, nir_iadd(b, shadow->first, element),
                                       sizeof(struct gpu_av_contents)),
                    none);
}

void
nir_gpu_av_set_queried_size(nir_builder *b, struct nir_gpu_av_descriptor *descriptor, nir_def *size)
{
   descriptor->size = size;
   descriptor->usable_size = nir_gpu_av_zero_if(b, descriptor->invalid, size);

   /* Only a null descriptor has no size. */
   nir_def *null = nir_imul_imm(b, nir_b2i32(b, nir_ieq_imm(b, size, 0)), GPU_AV_DESC_NULL);
   descriptor->missing =
      descriptor->invalid ? nir_bcsel(b, descriptor->invalid, descriptor->missing, null) : null;
}

/* A constant that is only a component of another becomes one of its own. */
static nir_def *
fold(nir_builder *b, nir_def *element)
{
   const nir_scalar scalar = nir_scalar_resolved(element, 0);
   return nir_scalar_is_const(scalar) && !nir_def_is_const(element)
             ? nir_imm_int(b, (int)nir_scalar_as_uint(scalar))
             : element;
}

nir_intrinsic_instr *
nir_gpu_av_resource_index(nir_def *def)
{
   nir_intrinsic_instr *load =
      nir_gpu_av_as_intrinsic(nir_def_instr(def), nir_intrinsic_load_vulkan_descriptor);
   return load ? nir_gpu_av_as_intrinsic(nir_def_instr(load->src[0].ssa),
                                         nir_intrinsic_vulkan_resource_index)
               : NULL;
}

bool
nir_gpu_av_chase_descriptor(nir_builder *b, nir_def *descriptor, struct nir_gpu_av_binding *binding)
{
   nir_intrinsic_instr *intr = nir_src_as_intrinsic(nir_src_for_ssa(descriptor));
   if (!intr)
      return false;

   switch (intr->intrinsic) {
   case nir_intrinsic_load_vulkan_descriptor:
      return nir_gpu_av_chase_descriptor(b, intr->src[0].ssa, binding);

   case nir_intrinsic_vulkan_resource_reindex:
      if (!nir_gpu_av_chase_descriptor(b, intr->src[0].ssa, binding))
         return false;
      binding->element = nir_iadd(b, binding->element, intr->src[1].ssa);
      return true;

   case nir_intrinsic_vulkan_resource_index:
      *binding =
         (struct nir_gpu_av_binding){ nir_intrinsic_desc_set(intr), nir_intrinsic_binding(intr),
                                      fold(b, intr->src[0].ssa) };
      return binding->set < GPU_AV_MAX_SETS;

   default:
      return false;
   }
}

nir_def *
nir_gpu_av_other_descriptor(nir_builder *b, nir_def *descriptor,
                            const struct nir_gpu_av_binding *binding, nir_def *element)
{
   nir_intrinsic_instr *load = nir_def_as_intrinsic(descriptor), *index = load;
   while (index->intrinsic != nir_intrinsic_vulkan_resource_index)
      index = nir_src_as_intrinsic(index->src[0]);

   nir_def *safe = nir_vulkan_resource_index(
      b, index->def.num_components, index->def.bit_size, element, .desc_set = binding->set,
      .binding = binding->binding, .desc_type = nir_intrinsic_desc_type(index),
      .resource_type = nir_intrinsic_resource_type(index));
   return nir_load_vulkan_descriptor(b, load->def.num_components, load->def.bit_size, safe,
                                     .desc_type = nir_intrinsic_desc_type(load));
}

nir_def *
nir_gpu_av_existing_descriptor(nir_builder *b, nir_def *descriptor,
                               const struct nir_gpu_av_binding *binding, nir_def *past_end)
{
   return nir_gpu_av_other_descriptor(b, descriptor, binding,
                                      nir_gpu_av_zero_if(b, past_end, binding->element));
}

const char *
nir_gpu_av_binding_name(nir_shader *shader, const struct nir_gpu_av_binding *binding)
{
   const nir_variable *found = NULL;

   nir_foreach_variable_with_modes(var, shader,
                                   nir_var_mem_ubo | nir_var_mem_ssbo | nir_var_uniform) {
      if (var->data.descriptor_set != binding->set || var->data.binding != binding->binding)
         continue;
      /* Several variables may alias a binding. */
      if (found)
         return NULL;
      found = var;
   }
   return found && found->name && found->name[0] ? found->name : NULL;
}
