/* SPDX-License-Identifier: MIT */

/* The compute shader of build-args and copy-args:
 *
 *    input = the one that this workgroup is for
 *    for (each of its items that is this invocation's) {
 *       report the first rule that the item breaks
 *       copy[item] = it would do harm ? an inert one : source[item]
 *    }
 *
 * As with indirect arguments, executions that overlap store the same.
 */

#include "nir_gpu_av_inputs.h"

#define JOB(field)   nir_gpu_av_load_field(b, item.job, struct gpu_av_inputs, field)
#define FIELD(field) nir_gpu_av_input_field(&item, field)

static void (*const check_item[GPU_AV_INPUT_KINDS])(struct nir_gpu_av_item *item) = {
   [GPU_AV_TRIANGLES] = nir_gpu_av_check_triangle,      [GPU_AV_BOXES] = nir_gpu_av_check_box,
   [GPU_AV_INSTANCES] = nir_gpu_av_check_instance,      [GPU_AV_COPIES] = nir_gpu_av_check_copy,
   [GPU_AV_IMAGE_COPIES] = nir_gpu_av_check_image_copy, [GPU_AV_DEPTHS] = nir_gpu_av_check_depth,
};

/* Returns the rule that the item breaks, and its values. */
static nir_def *
check_as(struct nir_gpu_av_item item, enum gpu_av_input_kind kind)
{
   nir_builder *b = item.b;
   nir_def *zero = nir_imm_int(b, 0);
   item.broken = (struct nir_gpu_av_broken_rule){ zero, { zero, zero, zero } };

   /* Depths are in a VkBuffer.  Any other source may have been freed since it was recorded. */
   if (kind != GPU_AV_DEPTHS) {
      item.exists =
         nir_iand(b, item.exists, nir_gpu_av_buffer_holds(&item, FIELD(source), nir_imm_int(b, 1)));
   }
   item.is_harmful = nir_gpu_av_judge_item_by(
      &item, nir_bcsel(b, item.exists, zero, FIELD(outside)), item.address, FIELD(item_size));

   check_item[kind](&item);
   return nir_vec4(b, item.broken.rule, item.broken.values[0], item.broken.values[1],
                   item.broken.values[2]);
}

static void
report(struct nir_gpu_av_pass *pass, struct nir_gpu_av_item item, nir_def *broken)
{
   nir_builder *b = &pass->b;
   pass->invocation =
      nir_vec3(b, nir_iadd(b, FIELD(where[0]), item.index), FIELD(where[1]), FIELD(where[2]));

   const struct nir_gpu_av_report fault = {
      .record = pass->record,
      .identity = nir_gpu_av_identity(pass),
      .mask = nir_imm_int(b, 1),
      .count = 1,
      .words = { { FIELD(kind), nir_channel(b, broken, 0), nir_channel(b, broken, 1),
                   nir_channel(b, broken, 2), nir_channel(b, broken, 3) } },
   };
   nir_gpu_av_build_report(b, &fault);
}

static void
check(struct nir_gpu_av_pass *pass, struct nir_gpu_av_item item, uint32_t kinds, nir_def *leads)
{
   nir_builder *b = &pass->b;
   item.address = nir_iadd(b, FIELD(source), nir_umul_2x32_64(b, item.index, FIELD(stride)));
   item.exists = nir_ult(b, item.index, FIELD(held));
   item.is_copied = nir_iand(b, nir_iand(b, item.exists, leads), nir_ine_imm(b, FIELD(copy), 0));

   nir_def *broken = nir_imm_zero(b, 4, 32);
   u_foreach_bit(kind, kinds) {
      nir_push_if(b, nir_ieq_imm(b, FIELD(kind), kind))->control =
         nir_selection_control_dont_flatten;
      nir_def *found = check_as(item, kind);
      nir_pop_if(b, NULL);
      broken = nir_if_phi(b, found, broken);
   }

   nir_push_if(b, nir_iand(b, leads, nir_i2b(b, nir_channel(b, broken, 0))));
   report(pass, item, broken);
   nir_pop_if(b, NULL);
}

nir_shader *
nir_gpu_av_build_inputs(struct gpu_av_site_table *table, uint32_t kinds)
{
   const struct nir_gpu_av_options options = { .table = table };
   struct nir_gpu_av_pass pass;
   nir_builder *b = &pass.b;

   struct nir_gpu_av_item item = { .b = b };
   item.job = nir_gpu_av_begin_own_shader(&pass, &options, "inputs", GPU_AV_INPUT_WORKGROUP);
   pass.record = JOB(record);
   item.table = nir_gpu_av_load_field(b, pass.record, struct gpu_av_record, address_table);

   nir_def *workgroup = nir_channel(b, nir_load_workgroup_id(b), 0);
   nir_def *which =
      nir_gpu_av_search(b, JOB(first_workgroups), JOB(count), nir_u2u64(b, workgroup));
   nir_def *first = nir_gpu_av_element(b, JOB(first_workgroups), which, sizeof(uint64_t));
   item.input = nir_gpu_av_element(b, JOB(inputs), which, sizeof(struct gpu_av_input));
   workgroup = nir_isub(b, workgroup, nir_gpu_av_load(b, first, 0, 1, 32));

   /* A whole subgroup works on a copy, whose ranges may be long. */
   nir_def *shares = nir_ior(b, nir_ieq_imm(b, FIELD(kind), GPU_AV_COPIES),
                             nir_ieq_imm(b, FIELD(kind), GPU_AV_IMAGE_COPIES));
   nir_def *leads = nir_ior(b, nir_inot(b, shares), nir_elect(b, 1));
   nir_def *at_once =
      nir_bcsel(b, shares, nir_load_num_subgroups(b), nir_imm_int(b, GPU_AV_INPUT_WORKGROUP));
   nir_def *own = nir_bcsel(b, shares, nir_load_subgroup_id(b), nir_load_local_invocation_index(b));

   /* The first item that is not held speaks for all of those. */
   nir_def *end = nir_umin(b, FIELD(count), nir_uadd_sat(b, FIELD(held), nir_imm_int(b, 1)));
   nir_variable *next = nir_local_variable_create(b->impl, glsl_uint_type(), "item");
   nir_store_var(b, next, nir_iadd(b, nir_imul(b, workgroup, at_once), own), 1);

   nir_push_loop(b);
   {
      item.index = nir_load_var(b, next);
      nir_break_if(b, nir_uge(b, item.index, end));
      check(&pass, item, kinds, leads);
      nir_store_var(b, next, nir_uadd_sat(b, item.index, nir_imul(b, FIELD(workgroups), at_once)),
                    1);
   }
   nir_pop_loop(b, NULL);

   return b->shader;
}
