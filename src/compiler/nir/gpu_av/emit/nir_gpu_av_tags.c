/* SPDX-License-Identifier: MIT */

/* For each cell of an access:
 *
 *    a write:   old = exchange(cell.write, tag);   it races with old, or with cell.read
 *    a read:    if (cell.read is not concurrent) cell.read = tag;   it races with cell.write
 *
 * Each leaves its tag before it looks at the other's, so of two at once, one sees the other.
 * Of reads that nothing orders, a cell keeps the first.  Most reads then store nothing.
 */

#include "nir_gpu_av_tags.h"

#define RESULT(field) nir_gpu_av_load_field(b, results, struct gpu_av_results, field)

struct nir_gpu_av_command_order
nir_gpu_av_load_order(nir_builder *b, nir_def *record)
{
   nir_def *results = nir_gpu_av_load_field(b, record, struct gpu_av_record, results);
   nir_def *command = nir_gpu_av_load_field(b, record, struct gpu_av_record, command);
   struct nir_gpu_av_command_order order = {
      .order = nir_gpu_av_load_field(b, record, struct gpu_av_record, order),
   };

   order.first_serial = RESULT(first_serial);
   order.serial_count = RESULT(serial_count);
   order.has_unseen_writes = nir_i2b(b, RESULT(has_unseen_writes));
   order.serial = nir_gpu_av_zero_if(b, nir_uge(b, command, order.serial_count),
                                     nir_iadd(b, order.first_serial, command));
   for (unsigned i = 0; i < GPU_AV_HAZARD_COUNT; i++) {
      const size_t offset = offsetof(struct gpu_av_order, unordered_from) + i * sizeof(uint32_t);
      order.unordered_from[i] =
         nir_iadd(b, order.first_serial, nir_gpu_av_load(b, order.order, offset, 1, 32));
   }
   return order;
}

nir_def *
nir_gpu_av_load_shared_word(nir_builder *b, nir_def *address, unsigned bit_size)
{
   return nir_load_global(b, 1, bit_size, address, .align_mul = bit_size / 8,
                          .access = ACCESS_COHERENT | ACCESS_IN_BOUNDS);
}

struct tag {
   nir_def *low, *high;
};

static struct tag
unpack(nir_builder *b, nir_def *tag)
{
   return (struct tag){ nir_unpack_64_2x32_split_x(b, tag), nir_unpack_64_2x32_split_y(b, tag) };
}

static nir_def *
field(nir_builder *b, nir_def *low, enum gpu_av_tag_field first, unsigned end)
{
   return nir_iand_imm(b, low, BITFIELD_RANGE(first, end - first));
}

/* Whether a tag with this high word is this command's, or that of one that no barrier orders. */
static nir_def *
is_unordered(nir_builder *b, const struct nir_gpu_av_command_order *order, nir_def *high,
             enum gpu_av_hazard hazard)
{
   nir_def *serial = nir_ushr_imm(b, high, GPU_AV_TAG_SITE_BITS);
   nir_def *end = nir_iadd(b, order->first_serial, order->serial_count);
   return nir_iand(b, nir_uge(b, serial, order->unordered_from[hazard]), nir_ult(b, serial, end));
}

static enum gpu_av_hazard
after_write(const struct nir_gpu_av_touch *touch)
{
   return touch->is_image ? GPU_AV_AFTER_IMAGE_WRITE : GPU_AV_AFTER_BUFFER_WRITE;
}

/* Whether nothing orders the other access and ours. */
static nir_def *
is_concurrent(nir_builder *b, const struct nir_gpu_av_touch *touch, struct tag other,
              enum gpu_av_hazard hazard)
{
   const struct nir_gpu_av_command_order *order = touch->order;
   nir_def *serial = nir_ushr_imm(b, other.high, GPU_AV_TAG_SITE_BITS);
   nir_def *racing = nir_ine(b, serial, order->serial);
   if (touch->within_command) {
      nir_def *differences = nir_ixor(b, other.low, touch->who);
      nir_def *barriers = field(b, touch->who, GPU_AV_TAG_BARRIERS, GPU_AV_TAG_INVOCATION);
      nir_def *same_phase = nir_iand(
         b, nir_ieq_imm(b, field(b, differences, GPU_AV_TAG_BARRIERS, GPU_AV_TAG_INVOCATION), 0),
         nir_ine_imm(b, barriers, GPU_AV_TAG_MANY_BARRIERS << GPU_AV_TAG_BARRIERS));

      racing = nir_ior(b, racing, nir_uge_imm(b, differences, 1u << GPU_AV_TAG_WORKGROUP));
      racing =
         nir_ior(b, racing,
                 nir_iand(b, same_phase, nir_uge_imm(b, differences, 1u << GPU_AV_TAG_INVOCATION)));
   }
   return nir_iand(b, is_unordered(b, order, other.high, hazard), racing);
}

/* Whether the two have a byte in common, and are not both atomic. */
static nir_def *
conflicts(nir_builder *b, nir_def *low, struct tag other)
{
   nir_def *both = field(b, nir_iand(b, low, other.low), GPU_AV_TAG_BYTES, GPU_AV_TAG_VALUE);
   return nir_ult_imm(b, nir_iadd_imm(b, both, -1), BITFIELD_MASK(GPU_AV_TAG_ATOMIC));
}

/* Two stores of one value leave the same bytes in either order. */
static nir_def *
may_differ(nir_builder *b, nir_def *low, struct tag other)
{
   nir_def *value = field(b, low, GPU_AV_TAG_VALUE, GPU_AV_TAG_BARRIERS);
   return nir_ior(
      b, nir_ieq_imm(b, value, GPU_AV_TAG_NO_VALUE << GPU_AV_TAG_VALUE),
      nir_i2b(b, field(b, nir_ixor(b, low, other.low), GPU_AV_TAG_BYTES, GPU_AV_TAG_BARRIERS)));
}

static void
note_race_if(nir_builder *b, nir_def *race, struct tag other,
             const struct nir_gpu_av_touched *touched)
{
   nir_store_var(b, touched->other, nir_bcsel(b, race, other.high, nir_load_var(b, touched->other)),
                 1);
}

/* number counts the access's cells from 0. */
static void
touch_tags(nir_builder *b, const struct nir_gpu_av_touch *touch, nir_def *cell, nir_def *bytes,
           nir_def *number, const struct nir_gpu_av_touched *touched)
{
   nir_def *low = nir_ior(b, touch->who, bytes);
   nir_def *high =
      nir_ior_imm(b, nir_ishl_imm(b, touch->order->serial, GPU_AV_TAG_SITE_BITS), touch->site);
   nir_def *tag = nir_pack_64_2x32_split(b, low, high);

   nir_def *read_address = nir_iadd_imm(b, cell, offsetof(struct gpu_av_cell, read));

   if (touch->finds_races && !touch->writes) {
      const struct tag read = unpack(b, nir_gpu_av_load_shared_word(b, read_address, 64));
      nir_def *is_ours = nir_iand(b, nir_ieq(b, read.low, low), nir_ieq(b, read.high, high));
      nir_push_if(
         b, nir_inot(b, nir_ior(b, is_concurrent(b, touch, read, GPU_AV_AFTER_READ), is_ours)));
      nir_global_atomic(b, 64, read_address, tag, .atomic_op = nir_atomic_op_xchg);
      nir_pop_if(b, NULL);
   }

   const struct tag write =
      unpack(b, touch->writes ? nir_global_atomic(b, 64, cell, tag, .atomic_op = nir_atomic_op_xchg)
                              : nir_gpu_av_load_shared_word(b, cell, 64));
   nir_def *unwritten = nir_ishl(b, nir_b2i32(b, nir_ieq_imm(b, write.low, 0)), number);
   nir_store_var(b, touched->unwritten, nir_ior(b, nir_load_var(b, touched->unwritten), unwritten),
                 1);
   if (!touch->finds_races)
      return;

   nir_def *race =
      nir_iand(b, is_concurrent(b, touch, write, after_write(touch)), conflicts(b, low, write));
   if (touch->writes) {
      const struct tag read = unpack(b, nir_gpu_av_load_shared_word(b, read_address, 64));
      note_race_if(
         b, nir_iand(b, is_concurrent(b, touch, read, GPU_AV_AFTER_READ), conflicts(b, low, read)),
         read, touched);
      race = nir_iand(b, race, may_differ(b, low, write));
   }
   note_race_if(b, race, write, touched);
}

static nir_def *
load_half(nir_builder *b, nir_def *cell, size_t tag, unsigned half)
{
   return nir_gpu_av_load_shared_word(b, nir_iadd_imm(b, cell, tag + half * sizeof(uint32_t)), 32);
}

/* Most reads find a read that nothing orders and no such write, and have nothing more to do. */
static void
touch_cell(nir_builder *b, const struct nir_gpu_av_touch *touch, nir_def *cell, nir_def *bytes,
           nir_def *number, const struct nir_gpu_av_touched *touched)
{
   if (touch->writes || !touch->finds_races || !touch->has_no_barriers) {
      touch_tags(b, touch, cell, bytes, number, touched);
      return;
   }

   const size_t write = offsetof(struct gpu_av_cell, write),
                read = offsetof(struct gpu_av_cell, read);
   nir_def *has_news = nir_ior(
      b, is_unordered(b, touch->order, load_half(b, cell, write, 1), after_write(touch)),
      nir_inot(b, is_unordered(b, touch->order, load_half(b, cell, read, 1), GPU_AV_AFTER_READ)));
   if (touch->finds_unwritten)
      has_news = nir_ior(b, has_news, nir_ieq_imm(b, load_half(b, cell, write, 0), 0));

   nir_push_if(b, has_news);
   touch_tags(b, touch, cell, bytes, number, touched);
   nir_pop_if(b, NULL);
}

static nir_variable *
zeroed_variable(nir_builder *b, const char *name)
{
   nir_variable *var = nir_local_variable_create(b->impl, glsl_uint_type(), name);
   nir_store_var(b, var, nir_imm_int(b, 0), 1);
   return var;
}

struct nir_gpu_av_touched
nir_gpu_av_begin_touch(nir_builder *b)
{
   struct nir_gpu_av_touched touched;
   touched.other = zeroed_variable(b, "gpu_av_other");
   touched.unwritten = zeroed_variable(b, "gpu_av_unwritten");
   return touched;
}

/* The bits of the bytes from start to end, which count from a cell's first. */
static nir_def *
byte_mask(nir_builder *b, nir_def *start, nir_def *end)
{
   nir_def *all = nir_imm_int(b, BITFIELD_MASK(GPU_AV_CELL_SPAN));
   nir_def *beyond = nir_ishl(b, all, nir_umin_imm(b, end, GPU_AV_CELL_SPAN));
   return nir_iand(b, nir_iand(b, all, nir_ishl(b, all, start)), nir_inot(b, beyond));
}

void
nir_gpu_av_touch(nir_builder *b, const struct nir_gpu_av_touch *touch,
                 const struct nir_gpu_av_touched *touched)
{
   nir_def *start = nir_iand_imm(b, touch->offset, GPU_AV_CELL_SPAN - 1);
   nir_def *end = nir_iadd(b, start, touch->size);
   nir_def *first =
      nir_gpu_av_element(b, touch->cells, nir_isub(b, touch->offset, start), GPU_AV_CELL_SCALE);

   if (touch->in_one_cell) {
      touch_cell(b, touch, first, byte_mask(b, start, end), nir_imm_int(b, 0), touched);
      return;
   }

   nir_variable *next = zeroed_variable(b, "gpu_av_cell");
   nir_push_loop(b)->control = nir_loop_control_dont_unroll;
   {
      nir_def *number = nir_load_var(b, next);
      nir_def *left = nir_isub(b, end, nir_imul_imm(b, number, GPU_AV_CELL_SPAN));
      nir_def *bytes = byte_mask(b, nir_gpu_av_zero_if(b, nir_i2b(b, number), start), left);

      touch_cell(b, touch, nir_gpu_av_element(b, first, number, sizeof(struct gpu_av_cell)), bytes,
                 number, touched);
      nir_store_var(b, next, nir_iadd_imm(b, number, 1), 1);
      nir_break_if(b, nir_ule_imm(b, left, GPU_AV_CELL_SPAN));
   }
   nir_pop_loop(b, NULL);
}

nir_def *
nir_gpu_av_other_access(nir_builder *b, const struct nir_gpu_av_command_order *order,
                        nir_def *other)
{
   return nir_isub(b, other, nir_ishl_imm(b, order->first_serial, GPU_AV_TAG_SITE_BITS));
}
