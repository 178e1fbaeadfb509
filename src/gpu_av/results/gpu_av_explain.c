/* SPDX-License-Identifier: MIT */

/* Shaders only compare.  This says which rule a fault broke, and by how much. */

#include "gpu_av_explain.h"

#include <inttypes.h>
#include "gpu_av/abi/gpu_av_contents.h"
#include "gpu_av/abi/gpu_av_inputs.h"

#include "gpu_av/base/gpu_av_text.h"
#include "util/format/u_format.h"
#include "util/ralloc.h"
#include "util/u_math.h"
#include "gpu_av_arithmetic.h"

struct explainer {
   struct gpu_av_decoder *decoder;
   void *mem_ctx;
   const struct gpu_av_site *site;
   const struct gpu_av_fault *fault;
   struct gpu_av_finding *finding;
};

static enum gpu_av_rule
trait_rule(uint32_t lacking)
{
   static const struct {
      uint32_t traits;
      enum gpu_av_rule rule;
   } rules[] = {
      { GPU_AV_TRAIT_NARROW, GPU_AV_RULE_NEEDS_NARROW },
      { GPU_AV_TRAIT_WIDE, GPU_AV_RULE_NEEDS_WIDE },
      { GPU_AV_TRAIT_LINEAR_FILTER, GPU_AV_RULE_LINEAR_FILTER },
      { GPU_AV_TRAIT_LINEAR_MIPMAP, GPU_AV_RULE_LINEAR_MIPMAP },
      { GPU_AV_TRAIT_MINMAX_FILTER, GPU_AV_RULE_MINMAX_FILTER },
      { GPU_AV_TRAIT_MINMAX_MIPMAP, GPU_AV_RULE_MINMAX_MIPMAP },
      { GPU_AV_TRAIT_CUBIC_FILTER, GPU_AV_RULE_CUBIC_FILTER },
      { GPU_AV_TRAIT_READ_WITHOUT_FORMAT, GPU_AV_RULE_READ_WITHOUT_FORMAT },
      { GPU_AV_TRAIT_WRITE_WITHOUT_FORMAT, GPU_AV_RULE_WRITE_WITHOUT_FORMAT },
      { GPU_AV_TRAITS_COMPONENTS, GPU_AV_RULE_TEXEL_COMPONENTS },
   };

   for (unsigned i = 0; i < ARRAY_SIZE(rules); i++) {
      if (lacking & rules[i].traits)
         return rules[i].rule;
   }
   return GPU_AV_RULE_STORAGE_FORMAT;
}

static enum gpu_av_rule
descriptor_rule(const struct gpu_av_site_facts *site, const struct gpu_av_fault *fault)
{
   const uint32_t missing = fault->detail;
   if (!missing && site->traits && !(fault->values[2] & (GPU_AV_TRAIT_NARROW | GPU_AV_TRAIT_WIDE)))
      return GPU_AV_RULE_FEEDBACK;
   if (!missing && site->traits)
      return trait_rule(site->traits & ~fault->values[2]);

   static const struct {
      uint32_t flags;
      enum gpu_av_rule rule;
   } rules[] = {
      { GPU_AV_DESC_NULL, GPU_AV_RULE_NONE },
      { GPU_AV_DESC_POINTS, GPU_AV_RULE_NULL_POINTER },
      { GPU_AV_DESC_IN_ARRAY, GPU_AV_RULE_DESCRIPTOR_INDEX },
      { GPU_AV_DESC_WRITTEN | GPU_AV_DESC_SAMPLER_WRITTEN, GPU_AV_RULE_DESCRIPTOR_UNWRITTEN },
      { GPU_AV_DESC_ALIVE | GPU_AV_DESC_SAMPLER_ALIVE, GPU_AV_RULE_DESCRIPTOR_DESTROYED },
      { GPU_AV_DESC_TYPES, GPU_AV_RULE_DESCRIPTOR_TYPE },
      { GPU_AV_DESC_SHAPES, GPU_AV_RULE_VIEW_TYPE },
      { GPU_AV_DESC_ONE_SAMPLE, GPU_AV_RULE_NEEDS_ONE_SAMPLE },
      { GPU_AV_DESC_MULTISAMPLE, GPU_AV_RULE_NEEDS_MULTISAMPLE },
      { GPU_AV_DESC_NUMERIC, GPU_AV_RULE_NUMERIC_FORMAT },
      { GPU_AV_DESC_DEPTH_COMPARE, GPU_AV_RULE_DEPTH_COMPARE },
   };

   for (unsigned i = 0; i < ARRAY_SIZE(rules); i++) {
      if (missing & rules[i].flags)
         return rules[i].rule;
   }

   if (site->kind == GPU_AV_SITE_STRUCTURE && missing == GPU_AV_DESC_COMPLETE)
      return GPU_AV_RULE_LOST_BOTTOM_LEVEL;
   if (missing & GPU_AV_DESC_ATOMICS) {
      return site->rule == GPU_AV_RULE_TEXEL_BOUNDS ? GPU_AV_RULE_TEXEL_ATOMICS
                                                    : GPU_AV_RULE_IMAGE_ATOMICS;
   }
   return site->rule;
}

unsigned
gpu_av_broken_rules(const struct gpu_av_site *site, const struct gpu_av_fault *fault,
                    enum gpu_av_rule rules[GPU_AV_MAX_RULES_BROKEN])
{
   unsigned count = 0;

   switch (site->facts.kind) {
   case GPU_AV_SITE_BUFFER:
   case GPU_AV_SITE_STRUCTURE:
   case GPU_AV_SITE_DESCRIPTOR:
      rules[0] = descriptor_rule(&site->facts, fault);
      return rules[0] != GPU_AV_RULE_NONE;

   case GPU_AV_SITE_POINTER:
      if (fault->detail & (GPU_AV_POINTER_OUTSIDE | GPU_AV_POINTER_NEGATIVE_INDEX))
         rules[count++] = GPU_AV_RULE_ADDRESS_BOUNDS;
      if (fault->detail & GPU_AV_POINTER_MISALIGNED)
         rules[count++] = site->facts.rule;
      return count;

   case GPU_AV_SITE_ELEMENT:
   case GPU_AV_SITE_CONTENTS:
   case GPU_AV_SITE_OPERANDS:
   case GPU_AV_SITE_RESULT:
      rules[0] = site->facts.rule;
      return 1;

   case GPU_AV_SITE_TEXEL:
      rules[0] = fault->detail;
      return fault->detail >= GPU_AV_RULE_IMAGE_X && fault->detail <= GPU_AV_RULE_IMAGE_SAMPLE;

   case GPU_AV_SITE_ARRAY:
      rules[0] = site->facts.rule ? site->facts.rule : GPU_AV_RULE_ARRAY_BOUNDS;
      return 1;

   /* A damaged fault must not name a rule whose message takes strings. */
   case GPU_AV_SITE_RULE:
      rules[0] = fault->detail;
      return fault->detail < GPU_AV_RULE_COUNT && gpu_av_rules[fault->detail].message &&
             !strstr(gpu_av_rules[fault->detail].message, "%s");

   default:
      return 0;
   }
}

static const char *
access_name(const struct explainer *e)
{
   return e->site->facts.access ? gpu_av_access_name(e->site->facts.access) : "use";
}

/* Such as " of weights", or nothing where the name was stripped. */
static const char *
variable(const struct explainer *e, const char *preposition)
{
   return e->site->text ? ralloc_asprintf(e->mem_ctx, " %s %s", preposition, e->site->text) : "";
}

static const char *
bytes(const struct explainer *e, uint64_t count)
{
   return ralloc_asprintf(e->mem_ctx, "%" PRIu64 " byte%s", count, count == 1 ? "" : "s");
}

/* Where size bytes at an offset lie, if not within limit bytes. */
static const char *
overshoot(const struct explainer *e, int64_t offset, uint32_t size, uint64_t limit)
{
   if (offset < 0)
      return ralloc_asprintf(e->mem_ctx, "starts %s before", bytes(e, -(uint64_t)offset));

   const uint64_t end = (uint64_t)offset + size;
   if (end <= limit)
      return NULL;
   return ralloc_asprintf(e->mem_ctx, "ends %s past", bytes(e, end - limit));
}

static void PRINTFLIKE(2, 3) say(const struct explainer *e, const char *format, ...)
{
   va_list args;
   va_start(args, format);
   e->finding->message = ralloc_vasprintf(e->mem_ctx, format, args);
   va_end(args);
}

static void
explain_buffer_bounds(const struct explainer *e)
{
   const uint32_t size = e->site->facts.size;
   const uint32_t limit = e->fault->values[2];
   const int64_t offset =
      limit <= INT32_MAX ? (int32_t)e->fault->values[0] : (int64_t)e->fault->values[0];
   const char *where = overshoot(e, offset, size, limit);

   e->finding->size = gpu_av_number(size);
   if (e->site->facts.set == GPU_AV_UNKNOWN_SET &&
       e->fault->values[0] >> 24 == GPU_AV_SPOILED_OFFSET >> 24) {
      say(e, "%s of %s goes through a pointer that was made from a bad descriptor or a huge index",
          access_name(e), bytes(e, size));
      return;
   }

   e->finding->offset = gpu_av_number(offset);
   e->finding->limit = gpu_av_number(limit);

   const int64_t stride = e->site->facts.array_stride;
   if (where && stride) {
      const int64_t distance = offset - e->site->facts.array_start;
      e->finding->index = gpu_av_number(distance / stride - (distance % stride < 0));
   }

   if (where) {
      say(e, "%s of %s at offset %" PRId64 "%s %s the bound range of %s", access_name(e),
          bytes(e, size), offset, variable(e, "in"), where, bytes(e, limit));
   } else {
      say(e,
          "%s of %s%s has a negative or huge index, which only seems to give offset %" PRId64
          " of the bound range of %s",
          access_name(e), bytes(e, size), variable(e, "in"), offset, bytes(e, limit));
   }
}

static void
explain_index(const struct explainer *e, uint32_t index, uint32_t limit, const char *whole,
              const char *parts)
{
   e->finding->index = gpu_av_number((int32_t)index);
   e->finding->limit = gpu_av_number(limit);
   say(e, "%s at index %d%s is outside %s of %u %s%s", access_name(e), (int32_t)index,
       variable(e, "of"), whole, limit, parts, limit == 1 ? "" : "s");
}

static const char *
flag_names(const struct explainer *e, uint32_t flags)
{
   static const struct {
      uint32_t flag;
      const char *name;
   } names[] = {
      { GPU_AV_DESC_UNIFORM_BUFFER, "uniform buffer" },
      { GPU_AV_DESC_STORAGE_BUFFER, "storage buffer" },
      { GPU_AV_DESC_UNIFORM_TEXELS, "uniform texel buffer" },
      { GPU_AV_DESC_STORAGE_TEXELS, "storage texel buffer" },
      { GPU_AV_DESC_SAMPLED_IMAGE, "sampled image" },
      { GPU_AV_DESC_STORAGE_IMAGE, "storage image" },
      { GPU_AV_DESC_INPUT_ATTACHMENT, "input attachment" },
      { GPU_AV_DESC_ACCELERATION_STRUCTURE, "acceleration structure" },
      { GPU_AV_DESC_SAMPLER, "sampler" },
      { GPU_AV_DESC_1D, "1D" },
      { GPU_AV_DESC_2D, "2D" },
      { GPU_AV_DESC_3D, "3D" },
      { GPU_AV_DESC_CUBE, "cube" },
      { GPU_AV_DESC_ARRAYED, "array" },
      { GPU_AV_DESC_FLOAT, "float" },
      { GPU_AV_DESC_SINT, "signed integer" },
      { GPU_AV_DESC_UINT, "unsigned integer" },
   };

   char *text = ralloc_strdup(e->mem_ctx, "");
   for (unsigned i = 0; text && i < ARRAY_SIZE(names); i++) {
      if (flags & names[i].flag)
         ralloc_asprintf_append(&text, "%s%s", text[0] ? " " : "", names[i].name);
   }
   return text;
}

static const char *
format_name(uint32_t traits)
{
   const uint32_t format = gpu_av_traits_format(traits);
   return format && format < PIPE_FORMAT_COUNT ? util_format_short_name(format) : "unknown";
}

static const char *
contrast(const struct explainer *e, enum gpu_av_rule rule, uint32_t flags)
{
   if (rule == GPU_AV_RULE_STORAGE_FORMAT) {
      return ralloc_asprintf(e->mem_ctx, ": it is %s, and the shader declares %s",
                             format_name(e->fault->values[2]), format_name(e->site->facts.traits));
   }

   const uint32_t mask = rule == GPU_AV_RULE_DESCRIPTOR_TYPE  ? GPU_AV_DESC_TYPES
                         : rule == GPU_AV_RULE_VIEW_TYPE      ? GPU_AV_DESC_SHAPES
                         : rule == GPU_AV_RULE_NUMERIC_FORMAT ? GPU_AV_DESC_NUMERIC
                                                              : 0;
   if (!(flags & mask))
      return "";

   return ralloc_asprintf(e->mem_ctx, ": it is %s, and the shader expects %s",
                          flag_names(e, flags & mask), flag_names(e, e->site->facts.needs & mask));
}

static void
explain_descriptor(const struct explainer *e, enum gpu_av_rule rule)
{
   const struct gpu_av_site_facts *site = &e->site->facts;
   const uint32_t element = e->fault->values[1];
   const uint32_t sampler_flags = GPU_AV_DESC_SAMPLER_ALIVE | GPU_AV_DESC_NORMALIZED;
   struct gpu_av_descriptor_info info = { 0 };

   if (site->set != GPU_AV_UNKNOWN_SET) {
      const bool sampler = ((site->needs & GPU_AV_DESC_SAMPLER) && e->fault->detail &&
                            !(e->fault->detail & ~sampler_flags)) ||
                           (site->needs & GPU_AV_DESC_TYPES) == GPU_AV_DESC_SAMPLER;
      if (site->set != GPU_AV_TRANSFER_SET) {
         info.set = gpu_av_number(site->set);
         info.binding = gpu_av_number(site->binding);
      }
      e->decoder->descriptor(e->decoder, e->mem_ctx, e->fault->stamp.command, site, element,
                             sampler, &info);
      e->finding->set = info.set;
      e->finding->binding = info.binding;
      e->finding->resource = info.resource;
   }

   switch (gpu_av_rules[rule].check) {
   case GPU_AV_BUFFER_BOUNDS:
      e->finding->excuse = site->excuse;
      explain_buffer_bounds(e);
      break;
   case GPU_AV_TEXEL_BOUNDS:
      e->finding->excuse = site->excuse;
      explain_index(e, e->fault->values[0], e->fault->values[2], "a view", "texel");
      break;
   case GPU_AV_IMAGE_BOUNDS:
      e->finding->excuse = site->excuse;
      e->finding->index = gpu_av_number((int32_t)e->fault->values[0]);
      e->finding->limit = gpu_av_number(e->fault->values[2]);
      say(e, gpu_av_rules[rule].message, access_name(e), e->fault->values[0], variable(e, "of"),
          e->fault->values[2]);
      break;
   case GPU_AV_NONUNIFORM:
      e->finding->index = gpu_av_number((int32_t)element);
      say(e,
          "%s through descriptor %d%s is not marked as non-uniform, but another invocation of the "
          "%s uses descriptor %d",
          access_name(e), (int32_t)element, variable(e, "of"),
          rule == GPU_AV_RULE_NONUNIFORM ? "subgroup"
                                         : "draw, which a GPU may put in the same subgroup,",
          (int32_t)e->fault->values[0]);
      break;
   case GPU_AV_MEMORY_RACE:
   case GPU_AV_UNINIT_MEMORY:
      gpu_av_explain_contents(e->decoder, e->mem_ctx, e->site, e->fault, e->finding);
      break;
   case GPU_AV_DESCRIPTOR_INDEX:
      explain_index(e, element, info.count, "a binding", "descriptor");
      break;
   default:
      e->finding->index = gpu_av_number(element);
      say(e, "%s through descriptor %u%s, which %s%s", access_name(e), element, variable(e, "of"),
          gpu_av_rules[rule].message, contrast(e, rule, info.flags));
      break;
   }
}

static const char *
place_among_buffers(const struct explainer *e, uint64_t address, uint32_t size, uint64_t start)
{
   const struct gpu_av_resource *buffer = &e->finding->resource;

   if (address < 65536)
      return "goes through a null pointer";
   if (!buffer->size.set)
      return "is in no buffer";

   const char *where = overshoot(e, (int64_t)(address - start), size, buffer->size.value);
   return ralloc_asprintf(e->mem_ctx, "%s a %sbuffer of %s%s", where ? where : "is in",
                          buffer->freed ? "freed " : "", bytes(e, buffer->size.value),
                          where || buffer->freed ? "" : " that did not exist then");
}

static void
explain_pointer(const struct explainer *e, enum gpu_av_rule rule)
{
   const uint64_t address = (uint64_t)e->fault->values[1] << 32 | e->fault->values[0];
   const uint32_t size = e->fault->values[2];
   uint64_t start = 0;

   e->finding->address = gpu_av_number((int64_t)address);
   e->finding->size = gpu_av_number(size);
   e->decoder->nearest_buffer(e->decoder, e->mem_ctx, address, &e->finding->resource, &start);

   const char *problem =
      rule != GPU_AV_RULE_ADDRESS_BOUNDS
         ? ralloc_asprintf(e->mem_ctx, "lacks the alignment of %s that it declares",
                           bytes(e, e->site->facts.align))
      : e->fault->detail & GPU_AV_POINTER_OUTSIDE ? place_among_buffers(e, address, size, start)
                                                  : "has a negative index";
   say(e, "%s of %s at 0x%" PRIx64 "%s %s", access_name(e), bytes(e, size), address,
       variable(e, "in"), problem);
}

static void
explain_argument(const struct explainer *e, const struct gpu_av_rule_info *rule)
{
   const uint32_t *values = e->fault->values, *draw = e->fault->stamp.invocation;
   const uint64_t value = (uint64_t)values[2] << 32 | values[0];

   /* That rule's message gives its own reason. */
   if (rule == &gpu_av_rules[GPU_AV_RULE_INDIRECT_CAPPED])
      e->finding->warning = true;
   else
      e->finding->excuse = e->site->facts.excuse;
   e->finding->index = gpu_av_number((int64_t)value);
   e->finding->limit = gpu_av_number(values[1]);

   say(e, rule->message, value, values[1]);
   if (draw[1] && e->finding->message)
      say(e, "in %s %u, %s", draw[1] == GPU_AV_SEQUENCES ? "sequence" : "draw", draw[0],
          e->finding->message);
}

static void
explain_other_access(const struct explainer *e, const struct gpu_av_site_table *table)
{
   const uint32_t mask = BITFIELD_MASK(GPU_AV_RACE_INDEX_BITS), *values = e->fault->values;
   struct explainer theirs = *e;
   theirs.site = gpu_av_site_table_get(table, values[1] >> GPU_AV_RACE_INDEX_BITS);

   /* A wild store that was not blocked can have overwritten the stamp. */
   if (!theirs.site) {
      say(e, "%s an access that is not known", e->finding->message);
      return;
   }

   struct gpu_av_origin *other = &e->finding->other;
   *other = e->finding->origin;
   other->spirv_offset = theirs.site->facts.spirv_offset;
   e->finding->other_access = theirs.site->facts.access;

   for (uint32_t axis = 0, index = values[1] & mask; axis < 3; axis++) {
      const uint32_t size = (values[2] >> (axis * GPU_AV_RACE_INDEX_BITS) & mask) + 1;
      other->invocation[axis] += index % size - other->invocation[axis] % size;
      index /= size;
   }

   say(e, "%s the %s of invocation (%u, %u, %u)", e->finding->message, access_name(&theirs),
       other->invocation[0], other->invocation[1], other->invocation[2]);
}

static void
explain_cell(const struct explainer *e, const struct gpu_av_site_table *table,
             const struct gpu_av_rule_info *rule)
{
   const uint32_t offset = e->fault->values[0] * e->site->facts.size;
   e->finding->offset = gpu_av_number(offset);
   say(e, "%s at offset %u%s %s", access_name(e), offset, variable(e, "in"), rule->message);

   /* An undefined value may be read, as long as nothing depends on it. */
   e->finding->warning = rule->check == GPU_AV_UNINIT_SHARED;
   if (rule->check == GPU_AV_SHARED_RACE && e->finding->message)
      explain_other_access(e, table);
}

static void
explain_origin(const struct explainer *e, const struct gpu_av_site_table *table)
{
   const struct gpu_av_site *origin = gpu_av_site_table_get(table, e->fault->values[0] - 1);
   if (!origin || gpu_av_rules[origin->facts.rule].values != GPU_AV_VALUES_ORIGIN) {
      say(e, "a value is used that nothing has set");
      return;
   }

   struct explainer from = *e;
   from.site = origin;
   e->finding->variable = origin->text;
   say(e, "a value%s is used that %s", variable(&from, "of"),
       gpu_av_rules[origin->facts.rule].message);
}

static void
explain_address(const struct explainer *e, const struct gpu_av_rule_info *rule)
{
   const uint64_t address = (uint64_t)e->fault->values[1] << 32 | e->fault->values[0];
   const uint32_t size = e->fault->values[2];
   uint64_t start = 0;

   e->finding->address = gpu_av_number((int64_t)address);
   e->decoder->nearest_buffer(e->decoder, e->mem_ctx, address, &e->finding->resource, &start);

   if (rule->values == GPU_AV_VALUES_ADDRESS) {
      say(e, rule->message, address);
      return;
   }

   e->finding->size = gpu_av_number(size);
   say(e, "%s, %s%s at 0x%" PRIx64 ", %s", rule->message, size == UINT32_MAX ? "at least " : "",
       bytes(e, size), address, place_among_buffers(e, address, size, start));
}

static void
explain_rule(const struct explainer *e, const struct gpu_av_rule_info *rule)
{
   const uint32_t *values = e->fault->values;

   if (rule->values == GPU_AV_VALUES_ADDRESS || rule->values == GPU_AV_VALUES_RANGE)
      explain_address(e, rule);
   else if (rule->values == GPU_AV_VALUES_FLOAT)
      say(e, rule->message, uif(values[0]), uif(values[1]), uif(values[2]));
   else
      say(e, rule->message, values[0], values[1], values[2]);

   if (rule->values == GPU_AV_VALUES_INDEX_LIMIT) {
      e->finding->index = gpu_av_number(values[0]);
      e->finding->limit = gpu_av_number(values[1]);
   }
}

static void
explain_item(const struct explainer *e, const struct gpu_av_rule_info *rule)
{
   static const char *const places[GPU_AV_INPUT_KINDS] = {
      [GPU_AV_TRIANGLES] = "triangle %u of geometry %u of build %u",
      [GPU_AV_BOXES] = "box %u of geometry %u of build %u",
      [GPU_AV_INSTANCES] = "instance %u of build %u",
      [GPU_AV_COPIES] = "copy %u",
      [GPU_AV_IMAGE_COPIES] = "copy %u",
      [GPU_AV_DEPTHS] = "texel %u of region %u",
   };
   const struct gpu_av_stamp *stamp = &e->fault->stamp;

   explain_rule(e, rule);

   const char *fault = e->finding->message;
   if (fault && stamp->site < GPU_AV_INPUT_KINDS) {
      say(e, places[stamp->site], stamp->invocation[0], stamp->invocation[1], stamp->invocation[2]);
      if (e->finding->message)
         say(e, "in %s, %s", e->finding->message, fault);
   }
}

void
gpu_av_explain(struct gpu_av_decoder *decoder, void *mem_ctx, const struct gpu_av_site_table *table,
               const struct gpu_av_fault *fault, enum gpu_av_rule rule,
               struct gpu_av_finding *finding)
{
   const struct gpu_av_site *site = gpu_av_site_table_get(table, fault->stamp.site);
   const struct explainer e = { decoder, mem_ctx, site, fault, finding };

   finding->check = gpu_av_rules[rule].check;
   finding->warning = gpu_av_rules[rule].warning;
   finding->access = site->facts.access;
   finding->variable = site->text;

   if (rule == GPU_AV_RULE_NULL_POINTER || rule == GPU_AV_RULE_NULL_SHARED_POINTER) {
      say(&e, "%s%s goes through a null pointer", access_name(&e), variable(&e, "of"));
      return;
   }

   const locale_t locale = gpu_av_use_c_locale();
   switch (site->facts.kind) {
   case GPU_AV_SITE_BUFFER:
   case GPU_AV_SITE_STRUCTURE:
   case GPU_AV_SITE_ELEMENT:
   case GPU_AV_SITE_TEXEL:
   case GPU_AV_SITE_CONTENTS:
   case GPU_AV_SITE_DESCRIPTOR:
      explain_descriptor(&e, rule);
      break;
   case GPU_AV_SITE_OPERANDS:
   case GPU_AV_SITE_RESULT:
      gpu_av_explain_arithmetic(mem_ctx, site, fault, finding);
      break;
   case GPU_AV_SITE_POINTER:
      explain_pointer(&e, rule);
      break;
   case GPU_AV_SITE_ARRAY:
      finding->excuse = site->facts.excuse;
      explain_index(&e, fault->values[0], fault->values[1], "an array", "element");
      break;
   default:
      if (gpu_av_rules[rule].values == GPU_AV_VALUES_ARGUMENT)
         explain_argument(&e, &gpu_av_rules[rule]);
      else if (finding->check == GPU_AV_BUILD_ARGS || finding->check == GPU_AV_COPY_ARGS)
         explain_item(&e, &gpu_av_rules[rule]);
      else if (gpu_av_rules[rule].values == GPU_AV_VALUES_CELL)
         explain_cell(&e, table, &gpu_av_rules[rule]);
      else if (gpu_av_rules[rule].values == GPU_AV_VALUES_ORIGIN)
         explain_origin(&e, table);
      else
         explain_rule(&e, &gpu_av_rules[rule]);
      break;
   }
   uselocale(locale);
}
