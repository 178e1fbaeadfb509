/* SPDX-License-Identifier: MIT */

#ifndef NIR_GPU_AV_EMIT_H
#define NIR_GPU_AV_EMIT_H

/* Builds sites, descriptor look-ups and reports. */

#include "compiler/nir/gpu_av/analysis/nir_gpu_av_analysis.h"

/* nir_gpu_av_sites.c */

/* Returns the site's row, which is new unless an equal one exists, or -1 if there is no room. */
int nir_gpu_av_add_site(struct nir_gpu_av_pass *pass, nir_instr *instr, struct gpu_av_site site);

/* Adds a marker at the cursor, and a row unless an equal one exists.  Returns
 * false if the shader has all the sites that it may have.  instr may be NULL.
 */
bool nir_gpu_av_add_marker(struct nir_gpu_av_pass *pass, nir_instr *instr, struct gpu_av_site site,
                           nir_def *first, nir_def *second);

/* Adds a site that fails if rule, an enum gpu_av_rule, is not 0.  Values may be NULL. */
bool nir_gpu_av_mark_rule(struct nir_gpu_av_pass *pass, nir_instr *instr, nir_def *rule,
                          nir_def *first, nir_def *second, nir_def *third);

/* Returns the instruction if it is the marker of a GPU_AV_SITE_RULE site that names this rule. */
nir_intrinsic_instr *nir_gpu_av_as_rule_marker(const struct nir_gpu_av_pass *pass, nir_instr *instr,
                                               enum gpu_av_rule rule);

/* Makes a load give zero where it is bad, even if the optimizer forwards a store
 * to it.  With a range of 0 or NIR_GPU_AV_GUARD_WHOLE, "where" is a buffer's or
 * pointer's deref, and otherwise it is an index.
 */
void nir_gpu_av_guard_load(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *load, nir_def *where,
                           uint32_t range, unsigned flags);

/* nir_gpu_av_builder.c */

void nir_gpu_av_pass_init(struct nir_gpu_av_pass *pass, nir_function_impl *impl);

/* Starts a compute shader of our own, and returns its one push constant: the address of its job. */
nir_def *nir_gpu_av_begin_own_shader(struct nir_gpu_av_pass *pass,
                                     const struct nir_gpu_av_options *options, const char *name,
                                     unsigned workgroup_size);

/* Loads from the hidden memory that shaders do not write. */
nir_def *nir_gpu_av_load(nir_builder *b, nir_def *address, size_t offset, unsigned components,
                         unsigned bit_size);

#define nir_gpu_av_load_field(b, address, type, field)                                             \
   nir_gpu_av_load(b, address, offsetof(type, field), 1, 8 * sizeof(((type *)0)->field))

/* The address of base[index]. */
nir_def *nir_gpu_av_element(nir_builder *b, nir_def *base, nir_def *index, size_t stride);

nir_def *nir_gpu_av_atomic_add(nir_builder *b, nir_def *address, nir_def *value);

/* Stores 32-bit words at an address that is 8-byte aligned. */
void nir_gpu_av_store_words(nir_builder *b, nir_def *address, nir_def **words, unsigned count);

/* The command's number in a stamp. */
nir_def *nir_gpu_av_command(nir_builder *b, nir_def *record);

/* What all of an invocation's stamps share: the table's key, in halves, and the invocation's id. */
nir_def *nir_gpu_av_identity(struct nir_gpu_av_pass *pass);

/* Fills in the words of a struct gpu_av_stamp, and returns how many they are. */
unsigned nir_gpu_av_stamp(nir_builder *b, nir_def *identity, nir_def *row, nir_def *command,
                          nir_def **words);

/* Whether two 32-bit scalars are one, or equal constants. */
bool nir_gpu_av_same_value(nir_def *a, nir_def *c);

/* Whether the invocation's stores count: it is no fragment shader's helper. */
nir_def *nir_gpu_av_is_real(nir_builder *b);

/* Without their signs, 32-bit floats are in the order of their bits, with NaNs above infinity. */
#define NIR_GPU_AV_INFINITY_BITS 0x7f800000u
nir_def *nir_gpu_av_magnitude(nir_builder *b, nir_def *bits);

/* a || c, where NULL stands for false. */
nir_def *nir_gpu_av_or(nir_builder *b, nir_def *a, nir_def *c);

/* a && condition == expected */
nir_def *nir_gpu_av_and_if(nir_builder *b, nir_def *a, nir_scalar condition, bool expected);

struct nir_gpu_av_consumer;

/* bad, if the conditions of the use hold. */
nir_def *nir_gpu_av_if_used(nir_builder *b, const struct nir_gpu_av_consumer *use, nir_def *bad);

/* A float as a fault's value: its bits, or the high word of a double. */
nir_def *nir_gpu_av_float_word(nir_builder *b, nir_def *value);

nir_def *nir_gpu_av_zero_if(nir_builder *b, nir_def *bad, nir_def *value);

nir_def *nir_gpu_av_set_bit_if(nir_builder *b, nir_def *condition, nir_def *word, unsigned bit);

/* broken ? rule : otherwise, where NULL stands for no rule. */
nir_def *nir_gpu_av_rule_if(nir_builder *b, nir_def *broken, enum gpu_av_rule rule,
                            nir_def *otherwise);

/* Of the rules that something has been tested against, the last that it breaks. */
struct nir_gpu_av_broken_rule {
   /* An enum gpu_av_rule, and the values for its message.  They start as NULL. */
   nir_def *rule, *values[GPU_AV_FAULT_VALUES];
};

/* Tests one more rule.  A value must be NULL for all of the rules or for none. */
void nir_gpu_av_try_rule(nir_builder *b, struct nir_gpu_av_broken_rule *last, nir_def *broken,
                         enum gpu_av_rule rule, nir_def *first, nir_def *second, nir_def *third);

/* The second source of a GPU_AV_SITE_RULE's marker.  NULL stands for 0. */
nir_def *nir_gpu_av_rule_values(nir_builder *b, nir_def *first, nir_def *second, nir_def *third);

/* Runs the instruction only if not bad.  Its result is otherwise zero. */
void nir_gpu_av_skip_if(nir_builder *b, nir_instr *instr, nir_def *bad);

/* nir_gpu_av_overlaps.c */

/* Prepares the parts of one instruction, which has a marker and this size, for the optimizer. */
void nir_gpu_av_keep_apart(struct nir_gpu_av_pass *pass, const struct util_dynarray *parts,
                           uint32_t size);

/* Whether that has made the access volatile. */
bool nir_gpu_av_is_held(const nir_intrinsic_instr *intr);

nir_intrinsic_instr *nir_gpu_av_as_whole_guard(nir_instr *instr);

/* Call before blocking any instruction.  Returns how many loads it has added, at most
 * one for each component.  Each needs a test of its own.
 */
unsigned nir_gpu_av_take_apart(struct nir_gpu_av_pass *pass, nir_instr *instr, nir_instr **repeats);

/* nir_gpu_av_shadow.c */

struct nir_gpu_av_binding {
   uint32_t set, binding;
   nir_def *element;
};

/* What the set's shadow says about a descriptor.  NULL stands for 0 and false. */
struct nir_gpu_av_descriptor {
   nir_def *size;
   /* The detail of a fault. */
   nir_def *missing;
   nir_def *invalid, *past_end;
   /* size, or 0 if it is invalid. */
   nir_def *usable_size;
};

/* Those of the flags that the enabled checks and the kind of descriptors allow testing. */
uint32_t nir_gpu_av_testable(const struct nir_gpu_av_pass *pass, uint32_t needs);

struct nir_gpu_av_descriptor nir_gpu_av_look_up(struct nir_gpu_av_pass *pass,
                                                const struct nir_gpu_av_binding *binding,
                                                uint32_t needs);

/* The address of the entry of gpu_av_opaque.h for the descriptor whose words are at an address. */
nir_def *nir_gpu_av_find_opaque(nir_builder *b, nir_def *table, nir_def *address);

/* The address of the descriptor's struct gpu_av_contents, or none if there is no such descriptor.
 */
nir_def *nir_gpu_av_find_contents(struct nir_gpu_av_pass *pass, nir_builder *b,
                                  const struct nir_gpu_av_binding *binding, nir_def *none);

/* Completes a descriptor without a shadow, from the size that the driver gives. */
void nir_gpu_av_set_queried_size(nir_builder *b, struct nir_gpu_av_descriptor *descriptor,
                                 nir_def *size);

/* The vulkan_resource_index that a descriptor is loaded from directly, or NULL. */
nir_intrinsic_instr *nir_gpu_av_resource_index(nir_def *def);

/* Follows a load_vulkan_descriptor to its binding.  Returns false if it is chosen at run time. */
bool nir_gpu_av_chase_descriptor(nir_builder *b, nir_def *descriptor,
                                 struct nir_gpu_av_binding *binding);

/* Another element of the binding that a descriptor was chased to. */
nir_def *nir_gpu_av_other_descriptor(nir_builder *b, nir_def *descriptor,
                                     const struct nir_gpu_av_binding *binding, nir_def *element);

/* A descriptor that was chased to the binding, or the binding's first if past_end. */
nir_def *nir_gpu_av_existing_descriptor(nir_builder *b, nir_def *descriptor,
                                        const struct nir_gpu_av_binding *binding,
                                        nir_def *past_end);

/* The name of the variable that is declared at a binding, or NULL. */
const char *nir_gpu_av_binding_name(nir_shader *shader, const struct nir_gpu_av_binding *binding);

/* nir_gpu_av_extents.c */

/* Whether the value is a constant, or was computed before the shader's first branch. */
bool nir_gpu_av_lasts(nir_def *value);

/* A constant is built again, since its own instruction may not dominate the cursor. */
nir_def *nir_gpu_av_reuse(nir_builder *b, nir_def *lasting);

/* How many indices keep the extent within its range. */
nir_def *nir_gpu_av_index_limit(nir_builder *b, const struct nir_gpu_av_extent *extent);

nir_def *nir_gpu_av_exceeds(nir_builder *b, const struct nir_gpu_av_extent *extent);

/* Leaves an extent or "steady" only in the checks that can wait for their report.  Those get a part
 * of their row, which they share with the checks that differ from them in nothing but the index.
 */
void nir_gpu_av_defer_checks(struct nir_gpu_av_pass *pass, struct util_dynarray *checks);

static inline bool
nir_gpu_av_is_deferred(const struct nir_gpu_av_fault *fault)
{
   return fault->extent.range || fault->steady;
}

/* nir_gpu_av_defer_faults.c */

/* Replaces each check's gpu_av_pending, and marks the reports. */
void nir_gpu_av_defer_faults(struct nir_gpu_av_pass *pass, struct util_dynarray *checks,
                             const struct util_dynarray *exits);

/* nir_gpu_av_report.c */

enum nir_gpu_av_report_word {
   /* The row less the fault's place in the report, which is the same for neighbours. */
   NIR_GPU_AV_WORD_ROW,
   NIR_GPU_AV_WORD_DETAIL,
   NIR_GPU_AV_WORD_VALUES,
   NIR_GPU_AV_WORD_COUNT = NIR_GPU_AV_WORD_VALUES + GPU_AV_FAULT_VALUES,
};

struct nir_gpu_av_report {
   nir_def *record;
   /* From nir_gpu_av_identity(). */
   nir_def *identity;
   /* Whether to keep the peak in each struct gpu_av_slot. */
   bool with_peak;
   /* The size of a ballot, or 0 if each invocation reports alone. */
   uint8_t ballot_bits;

   /* A bit for each of the faults that has happened.  It must not be 0. */
   nir_def *mask;
   unsigned count;
   /* NULL stands for any value. */
   nir_def *words[NIR_GPU_AV_MAX_GROUP_SIZE][NIR_GPU_AV_WORD_COUNT];
};

/* Counts each fault in the results, and stores it if it is the first of its kind. */
void nir_gpu_av_build_report(nir_builder *b, const struct nir_gpu_av_report *report);

#endif
