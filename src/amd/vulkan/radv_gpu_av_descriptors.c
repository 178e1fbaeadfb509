/* SPDX-License-Identifier: MIT */

/* Gives a blocked access a descriptor with which the hardware drops it. */

#include "gpu_av/abi/gpu_av_options.h"
#include "gpu_av/nir_gpu_av_hooks.h"
#include "ac_nir.h"
#include "nir_builder.h"
#include "radv_constants.h"
#include "radv_device.h"
#include "radv_gpu_av.h"
#include "radv_physical_device.h"

#define SIZE_WORD 2

/* Each keeps four SGPRs for the whole of its loop. */
#define MAX_HOISTED 8

/* In instructions.  radeonsi has the same. */
#define MAX_GROUP_DISTANCE 200

static nir_def *
in_prefix(nir_builder *b, nir_def *dynamic_descriptors, size_t offset)
{
   return nir_iadd_imm(b, dynamic_descriptors, offset - sizeof(struct radv_gpu_av_prefix));
}

nir_def *
radv_gpu_av_load_record(nir_builder *b, nir_def *dynamic_descriptors, uint32_t address32_hi)
{
   nir_def *low = in_prefix(b, dynamic_descriptors, offsetof(struct radv_gpu_av_prefix, record));
   nir_def *address = nir_pack_64_2x32_split(b, low, nir_imm_int(b, (int)address32_hi));
   return nir_pack_64_2x32(b, ac_nir_load_smem(b, 2, address, nir_imm_int(b, 0), sizeof(uint64_t),
                                               ACCESS_CAN_SPECULATE));
}

static nir_intrinsic_instr *
made_by(nir_def *def, nir_intrinsic_op op)
{
   return nir_gpu_av_as_intrinsic(nir_def_instr(def), op);
}

struct radv_gpu_av_verdict
radv_gpu_av_take_verdict(nir_builder *b, nir_def **element)
{
   const nir_intrinsic_instr *null_if = made_by(*element, nir_intrinsic_gpu_av_null_if);
   const nir_intrinsic_instr *clip = made_by(*element, nir_intrinsic_gpu_av_clip);
   struct radv_gpu_av_verdict verdict = { 0 };

   if (null_if) {
      *element = null_if->src[0].ssa;
      verdict.is_null = null_if->src[1].ssa;
   } else if (clip) {
      *element = clip->src[0].ssa;
      verdict.size = clip->src[1].ssa;
      verdict.is_null = nir_ieq_imm(b, verdict.size, 0);
   } else if (!nir_def_is_const(*element)) {
      /* A phi can hide the gpu_av_null_if. */
      verdict.is_null = nir_ieq_imm(b, *element, NIR_GPU_AV_NULL_ELEMENT);
   }
   return verdict;
}

nir_def *
radv_gpu_av_tex_is_null(nir_builder *b, nir_tex_instr *tex)
{
   nir_def *element = nir_steal_tex_src(tex, nir_tex_src_texture_offset);
   return element ? radv_gpu_av_take_verdict(b, &element).is_null : NULL;
}

void
radv_gpu_av_resource(nir_builder *b, nir_def **set, nir_def **offset, bool is_uniform,
                     struct radv_gpu_av_verdict verdict, nir_def *dynamic_descriptors)
{
   nir_def *null =
      in_prefix(b, dynamic_descriptors, offsetof(struct radv_gpu_av_prefix, null_descriptor));
   nir_def *address = nir_bcsel(b, verdict.is_null, null, nir_iadd(b, *set, *offset));
   if (verdict.size)
      address = nir_gpu_av_clip(b, address, verdict.size);

   /* A non-uniform access makes only the offset uniform. */
   *set = is_uniform ? address : nir_imm_int(b, 0);
   *offset = is_uniform ? nir_imm_int(b, 0) : address;
}

/* What radv_gpu_av_resource() has made the start of an address. */
static nir_def *
find_base(nir_scalar address)
{
   address = nir_scalar_chase_movs(address);
   const nir_op op = nir_scalar_is_alu(address) ? nir_scalar_alu_op(address) : nir_op_mov;

   return op == nir_op_iadd || op == nir_op_pack_64_2x32_split
             ? find_base(nir_scalar_chase_alu_src(address, 0))
             : address.def;
}

/* NULL if it is not loaded. */
static nir_def *
address_of(nir_src descriptor)
{
   const nir_intrinsic_instr *load = nir_src_as_intrinsic(descriptor);
   return load && load->intrinsic == nir_intrinsic_load_global ? load->src[0].ssa : NULL;
}

static nir_def *
cut(nir_builder *b, nir_def *descriptor, const nir_intrinsic_instr *clip)
{
   nir_def *size = nir_umin(b, nir_channel(b, descriptor, SIZE_WORD), clip->src[1].ssa);
   return nir_vector_insert_imm(b, descriptor, size, SIZE_WORD);
}

struct clip_state {
   uint32_t address32_hi;
   struct {
      const nir_intrinsic_instr *clip;
      nir_def *descriptor;
   } hoisted[MAX_HOISTED];
};

/* The descriptor, loaded where the clip is.  NULL if too many are. */
static nir_def *
hoist(struct clip_state *state, nir_intrinsic_instr *clip)
{
   unsigned i = 0;
   while (i < MAX_HOISTED && state->hoisted[i].clip && state->hoisted[i].clip != clip)
      i++;
   if (i == MAX_HOISTED)
      return NULL;

   if (!state->hoisted[i].clip) {
      nir_builder b = nir_builder_at(nir_after_instr(&clip->instr));
      nir_def *address =
         nir_pack_64_2x32_split(&b, clip->src[0].ssa, nir_imm_int(&b, (int)state->address32_hi));
      state->hoisted[i].clip = clip;
      state->hoisted[i].descriptor =
         cut(&b, ac_nir_load_smem(&b, 4, address, nir_imm_int(&b, 0), sizeof(uint32_t), 0), clip);
   }
   return state->hoisted[i].descriptor;
}

static bool
is_in_loop(const nir_instr *instr)
{
   return nir_gpu_av_enclosing_loop(&instr->block->cf_node);
}

static bool
clip_access(nir_builder *b, nir_intrinsic_instr *intr, void *state)
{
   if (intr->intrinsic != nir_intrinsic_load_ubo && intr->intrinsic != nir_intrinsic_load_ssbo &&
       intr->intrinsic != nir_intrinsic_store_ssbo)
      return false;

   /* An inline block's descriptor is not loaded, but starts with the address. */
   nir_src *descriptor = nir_get_io_index_src(intr);
   nir_def *address = address_of(*descriptor);
   nir_intrinsic_instr *clip = made_by(
      find_base(nir_get_scalar(address ? address : descriptor->ssa, 0)), nir_intrinsic_gpu_av_clip);
   if (!clip || descriptor->ssa->num_components != 4)
      return false;

   b->cursor = nir_before_instr(&intr->instr);
   nir_def *hoisted =
      address && is_in_loop(&intr->instr) && !is_in_loop(&clip->instr) ? hoist(state, clip) : NULL;
   nir_src_rewrite(descriptor, hoisted ? hoisted : cut(b, descriptor->ssa, clip));
   return true;
}

static bool
remove_clip(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   if (intr->intrinsic != nir_intrinsic_gpu_av_clip)
      return false;

   /* One that a phi hides is still an element, which nir_gpu_av_lower() takes care of. */
   if (nir_src_is_const(intr->src[0]))
      return false;

   nir_def_replace(&intr->def, intr->src[0].ssa);
   return true;
}

static bool
may_sample_null(nir_shader *nir)
{
   nir_foreach_function_impl(impl, nir) {
      nir_foreach_block(block, impl) {
         nir_foreach_instr(instr, block) {
            nir_tex_instr *tex = instr->type == nir_instr_type_tex ? nir_instr_as_tex(instr) : NULL;
            const int handle = tex ? nir_tex_instr_src_index(tex, nir_tex_src_texture_handle) : -1;
            nir_def *address = handle >= 0 ? address_of(tex->src[handle].src) : NULL;
            nir_def *base = address ? find_base(nir_get_scalar(address, 0)) : NULL;
            if (base && nir_def_is_alu(base) && nir_def_as_alu(base)->op == nir_op_bcsel)
               return true;
         }
      }
   }
   return false;
}

void
radv_gpu_av_finish_descriptors(struct radv_device *device, nir_shader *nir)
{
   if (!HAVE_GPU_AV || !device->vk.gpu_av)
      return;

   struct clip_state state = { radv_device_physical(device)->info.address32_hi };
   NIR_PASS(_, nir, nir_shader_intrinsics_pass, clip_access, nir_metadata_control_flow, &state);
   NIR_PASS(_, nir, nir_shader_intrinsics_pass, remove_clip, nir_metadata_control_flow, NULL);

   /* ACO cannot move a descriptor's load in front of the choice of its address, and so would
    * leave a shader waiting for each in turn.  Work must stay with its line where that is timed.
    */
   if (!(gpu_av_options_get()->flags & GPU_AV_LINES) && may_sample_null(nir))
      NIR_PASS(_, nir, nir_opt_group_loads, nir_group_all, MAX_GROUP_DISTANCE);
}

nir_def *
radv_gpu_av_bound_inline_block(nir_builder *b, nir_def *descriptor)
{
   return nir_vector_insert_imm(b, descriptor, nir_imm_int(b, MAX_INLINE_UNIFORM_BLOCK_SIZE),
                                SIZE_WORD);
}
