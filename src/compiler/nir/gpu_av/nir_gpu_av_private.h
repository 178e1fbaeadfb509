/* SPDX-License-Identifier: MIT */

#ifndef NIR_GPU_AV_PRIVATE_H
#define NIR_GPU_AV_PRIVATE_H

#include "util/gpu_av/gpu_av_layout.h"
#include "util/gpu_av/gpu_av_options.h"
#include "util/gpu_av/gpu_av_sites.h"
#include "util/hash_table.h"
#include "nir_gpu_av.h"
#include "nir_gpu_av_hooks.h"

/* Some bytes of a buffer: an offset from the last deref that is not constant. */
struct nir_gpu_av_byte_range {
   nir_deref_instr *anchor;
   uint32_t offset, size;
   /* Whether they are a row of a cooperative matrix. */
   bool is_matrix;
};

/* "size" units at index * stride + start, which must end within a range. */
struct nir_gpu_av_extent {
   nir_def *index;
   uint32_t stride, start, size;
   nir_def *range;
};

/* The result of testing a site: when it fails, and what is reported then.  gpu_av_sites.h
 * says what each kind of site puts in the detail and the values.
 */
struct nir_gpu_av_fault {
   nir_def *bad;
   /* 32 bits each, or NULL for 0. */
   nir_def *detail;
   nir_def *values[GPU_AV_FAULT_VALUES];
   /* Whether the access, if it is not blocked, can bring the device down. */
   bool fatal;
   /* Whether the invocation may never get to a later report. */
   bool urgent;
   /* Whether, in a correct program, the test of an earlier marker answers for it. */
   bool merged;
   /* Whether OpenGL's front end can tell before a command whether it may fail. */
   bool foreseen;

   /* The next two let a test wait for its report, if the other words are those of the entry. */

   /* With a range: bad says just that this exceeds it, and the first value is its start. */
   struct nir_gpu_av_extent extent;
   /* Whether bad was built at the entry. */
   bool steady;
};

/* A marker that could not be proved harmless. */
struct nir_gpu_av_check {
   nir_intrinsic_instr *marker;
   uint32_t row;
   /* Which of the row's checks it is, once nir_gpu_av_split_checks() has told them apart. */
   uint8_t part;
   struct nir_gpu_av_fault fault;
};

struct nir_gpu_av_pass {
   nir_builder b;
   const struct nir_gpu_av_options *options;
   struct nir_gpu_av_stats *stats;
   void *mem_ctx;

   /* Builds at the top of the function, for what is the same in all of it. */
   nir_builder entry;
   nir_def *record;
   /* Three 32-bit components. */
   nir_def *invocation;
   /* What nir_gpu_av_look_up() has built there. */
   struct hash_table_u64 *descriptors;
   /* The same for nir_gpu_av_test_traits(). */
   struct hash_table *trait_tests;

   /* NULL unless a check of nir_gpu_av_workgroup.h applies. */
   struct nir_gpu_av_workgroup *workgroup;

   /* While marking */
   struct hash_table_u64 *rows_by_offset;
   bool writes_memory;
   /* The positions that have a storage note. */
   struct hash_table_u64 *noted;
   struct {
      /* The vertices and primitives that this invocation may write. */
      nir_variable *counts;
      struct set *varying;
      /* An access for which the last marker stands too. */
      nir_instr *next_part;
   } mesh;

   /* While expanding */
   struct hash_table *ranges;
   struct nir_gpu_av_floats *floats;
   /* Whether a site needs the peak in its struct gpu_av_slot. */
   bool needs_peaks;
   /* What stands in for a null pointer to a storage buffer, once one has been needed. */
   nir_def *stand_in;
   /* Of struct nir_gpu_av_cover, by marker. */
   struct hash_table *covers;
   /* The last byte range that a marker tested, for the access that follows it. */
   struct {
      struct nir_gpu_av_byte_range bytes;
      uint32_t spirv_offset;
      nir_def *bad;
   } tested;
};

/* Builds the test that a site's marker stands for.  Leaves fault->bad NULL if it cannot fail. */
typedef void nir_gpu_av_tester(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *marker,
                               const struct gpu_av_site_facts *site,
                               struct nir_gpu_av_fault *fault);

/* A family of checks.  Each function is called with the cursor before the instruction. */
struct nir_gpu_av_family {
   /* Adds what belongs at the top of the entry point. */
   void (*mark_entry)(struct nir_gpu_av_pass *pass);

   /* Adds markers for one of the application's instructions. */
   void (*mark)(struct nir_gpu_av_pass *pass, nir_instr *instr);

   /* Builds what the family's markers need after optimization, before any is tested. */
   void (*expand)(struct nir_gpu_av_pass *pass, const struct util_dynarray *instrs);

   /* Tests the sites of one kind, whichever family has marked them. */
   nir_gpu_av_tester *test;
   enum gpu_av_site_kind site_kind;

   /* Keeps an instruction that has survived optimization from doing harm. */
   void (*block)(struct nir_gpu_av_pass *pass, nir_instr *instr);

   /* Whether OpenGL marks it after linking: no optimization speculates what it checks. */
   bool after_linking;
};

#define FAMILY(name) extern const struct nir_gpu_av_family nir_gpu_av_##name;
#include "nir_gpu_av_families.h"
#undef FAMILY

/* In the order in which they see an instruction.  Ends with NULL. */
extern const struct nir_gpu_av_family *const nir_gpu_av_families[];

static inline bool
nir_gpu_av_checks(const struct nir_gpu_av_pass *pass, enum gpu_av_check check)
{
   return gpu_av_check_enabled(pass->options->user, check);
}

static inline bool
nir_gpu_av_blocks(const struct nir_gpu_av_pass *pass)
{
   return !(pass->options->user->flags & GPU_AV_FAST);
}

static inline bool
nir_gpu_av_is_opengl(const struct nir_gpu_av_pass *pass)
{
   return pass->options->phase != NIR_GPU_AV_ALL_AT_ONCE;
}

static inline bool
nir_gpu_av_reports_at_once(const struct nir_gpu_av_pass *pass, const struct nir_gpu_av_fault *fault)
{
   return fault->urgent || (fault->fatal && !nir_gpu_av_blocks(pass));
}

/* Whether to test bounds, given that robustness may make it legal to break them. */
static inline bool
nir_gpu_av_tests_bounds(const struct nir_gpu_av_pass *pass, enum gpu_av_check check,
                        enum gpu_av_excuse excuse)
{
   return nir_gpu_av_checks(pass, check) &&
          (!excuse || (pass->options->user->flags & GPU_AV_STRICT));
}

static inline void
nir_gpu_av_note_gap(const struct nir_gpu_av_pass *pass, enum gpu_av_gap gap)
{
   pass->options->table->gaps |= BITFIELD_BIT(gap);
}

/* Unlike any other marker, these are the application's own work. */
static inline bool
nir_gpu_av_is_print(nir_instr *instr)
{
   return nir_gpu_av_as_intrinsic(instr, nir_intrinsic_gpu_av_print_word) ||
          nir_gpu_av_as_intrinsic(instr, nir_intrinsic_gpu_av_print);
}

static inline uint32_t
nir_gpu_av_spirv_offset(nir_instr *instr)
{
   return instr && instr->has_debug_info ? nir_instr_get_debug_info(instr)->spirv_offset : 0;
}

/* nir_gpu_av_pass.c */

/* An empty array that lasts as long as the pass. */
struct util_dynarray nir_gpu_av_new_array(const struct nir_gpu_av_pass *pass);

/* Appends each nir_instr * but the probes, so that a pass can add control flow as it goes through
 * them. */
void nir_gpu_av_collect_instrs(nir_function_impl *impl, struct util_dynarray *instrs);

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

/* nir_gpu_av_log_stats.c */

/* Prints the shader, if the options ask for that.  when is "before" or "after". */
void nir_gpu_av_dump(nir_shader *shader, const struct nir_gpu_av_options *options,
                     const char *when);

/* nir_gpu_av_builder.c */

void nir_gpu_av_pass_init(struct nir_gpu_av_pass *pass, nir_function_impl *impl);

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

/* nir_gpu_av_access.c */

/* GPU_AV_ACCESS_NONE unless the instruction loads, stores or updates its first source's deref. */
enum gpu_av_access nir_gpu_av_deref_access(const nir_intrinsic_instr *intr);

/* GPU_AV_ACCESS_NONE unless the instruction loads, stores or updates a texel of a storage image. */
enum gpu_av_access nir_gpu_av_image_access(const nir_intrinsic_instr *intr);

/* Returns the instruction if it accesses memory of these modes through a deref. */
nir_intrinsic_instr *nir_gpu_av_as_access(nir_instr *instr, nir_variable_mode modes);

/* What the source calls it, such as "lights[].color", or NULL. */
const char *nir_gpu_av_deref_name(void *mem_ctx, nir_deref_instr *deref, const char *root_name);

/* What one deref adds to its parent's address: offset + index * stride. */
struct nir_gpu_av_term {
   uint32_t offset, stride;
   /* NULL unless it picks an element. */
   nir_def *index;
   /* A pointer may be stepped backwards. */
   bool is_signed;
};

/* Returns the deref's parent, or NULL if it has none.  Only with a parent is *term set. */
nir_deref_instr *nir_gpu_av_deref_term(nir_deref_instr *deref, struct nir_gpu_av_term *term);

#define NIR_GPU_AV_MAX_TERMS 8

/* A deref's distance from its root: constant + the sum of index * stride. */
struct nir_gpu_av_sum {
   nir_deref_instr *root;
   int64_t constant;
   /* Those with an index that is not constant, innermost first. */
   unsigned term_count;
   struct nir_gpu_av_term terms[NIR_GPU_AV_MAX_TERMS];
};

/* Returns false if the deref has too many indices. */
bool nir_gpu_av_split_deref(nir_deref_instr *deref, struct nir_gpu_av_sum *sum);

struct nir_gpu_av_byte_range nir_gpu_av_byte_range(nir_deref_instr *deref, uint32_t offset,
                                                   uint32_t size);

/* The bytes that each component of a scalar or vector takes in memory. */
uint32_t nir_gpu_av_scalar_size(const glsl_type *type);

/* All of a scalar, a vector, or the array that stands for a cooperative matrix's row. */
struct nir_gpu_av_byte_range nir_gpu_av_bytes_of_deref(nir_deref_instr *deref);

/* A deref's 32-bit offset in its block or variable.  An array without a layout is packed. */
nir_def *nir_gpu_av_byte_offset(nir_builder *b, nir_deref_instr *deref);

/* The bytes that an optimized access really touches. */
struct nir_gpu_av_byte_range nir_gpu_av_bytes_of_access(nir_intrinsic_instr *intr);

/* How many of those come before the first component that it uses. */
uint32_t nir_gpu_av_unused_start(nir_intrinsic_instr *intr);

/* spirv_to_nir splits the load or store of a composite.  This returns the byte range of
 * all its parts for the first part, and lists them.  The others get no anchor.
 */
struct nir_gpu_av_byte_range nir_gpu_av_bytes_of_instruction(nir_intrinsic_instr *intr,
                                                             struct util_dynarray *parts);

/* The result of the test that the own marker of an access, or of a guard, made, or NULL. */
nir_def *nir_gpu_av_tested(const struct nir_gpu_av_pass *pass, nir_intrinsic_instr *intr);

/* A deref of the same type and alignment, at another address. */
nir_def *nir_gpu_av_redirect(nir_builder *b, nir_deref_instr *deref, nir_def *address);

/* nir_gpu_av_overlaps.c */

/* Prepares the parts of one instruction, which has a marker and this size, for the optimizer. */
void nir_gpu_av_keep_apart(struct nir_gpu_av_pass *pass, const struct util_dynarray *parts,
                           uint32_t size);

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

/* nir_gpu_av_buffers.c and nir_gpu_av_pointers.c */

bool nir_gpu_av_mark_buffer(struct nir_gpu_av_pass *pass, nir_instr *instr,
                            enum gpu_av_access access, struct nir_gpu_av_byte_range bytes);

/* Whether an access to the byte range must be blocked, or NULL if never. */
nir_def *nir_gpu_av_buffer_is_bad(struct nir_gpu_av_pass *pass, struct nir_gpu_av_byte_range bytes);
nir_def *nir_gpu_av_pointer_is_bad(struct nir_gpu_av_pass *pass,
                                   struct nir_gpu_av_byte_range bytes);

/* Builds what a gpu_av_address_room stands for. */
nir_def *nir_gpu_av_find_room(nir_builder *b, nir_intrinsic_instr *intr);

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

/* nir_gpu_av_choices.c */

/* Whether the root of a variable pointer is OpConstantNull. */
nir_def *nir_gpu_av_is_null_pointer(nir_builder *b, nir_def *root);

/* A storage buffer's root, or where it is null, one whose descriptor the driver can read. */
nir_def *nir_gpu_av_replace_null_pointer(struct nir_gpu_av_pass *pass, nir_def *root,
                                         nir_def *null);

/* nir_gpu_av_merge.c */

/* Bytes that hold the byte ranges of several pointer markers, the first of which dominates the
 * rest. */
struct nir_gpu_av_cover {
   const nir_intrinsic_instr *first;
   /* From the start of the first marker's byte range. */
   int32_t offset;
   uint32_t size;
   /* Whether no one buffer holds them all, once the first marker is tested. */
   nir_def *outside;
};

/* Fills in pass->covers.  A marker that shares with none may have a cover or not. */
void nir_gpu_av_plan_covers(struct nir_gpu_av_pass *pass);

/* nir_gpu_av_bounds.c */

/* Whether the value, taken as unsigned, is known to be below the limit at the cursor. */
bool nir_gpu_av_is_below(struct nir_gpu_av_pass *pass, nir_scalar value, uint32_t limit);

/* nir_gpu_av_arrays.c */

/* Whether an index is not below a length, or NULL if it is known to be. */
nir_def *nir_gpu_av_index_is_bad(struct nir_gpu_av_pass *pass, nir_scalar index, uint32_t length);

/* Marks an access's indices into the sized arrays inside a buffer's block. */
void nir_gpu_av_mark_members(struct nir_gpu_av_pass *pass, nir_intrinsic_instr *intr,
                             enum gpu_av_access access);

/* Blocks the instruction's bad indices into variables of these modes. */
void nir_gpu_av_block_indices(struct nir_gpu_av_pass *pass, nir_instr *instr,
                              nir_variable_mode modes);

/* nir_gpu_av_matrices.c */

/* How a cooperative matrix lies in memory. */
struct nir_gpu_av_matrix_shape {
   /* The stride counts in these, which is the size of what the pointer points to. */
   uint32_t unit;
   uint32_t rows, row_size;
};

struct nir_gpu_av_matrix_shape nir_gpu_av_matrix_shape(nir_intrinsic_instr *load_or_store);

/* nir_gpu_av_images.c */

/* Follows the deref of an image or sampler to its binding.  Returns false if it has none. */
bool nir_gpu_av_chase_image(nir_builder *b, const nir_src *source,
                            struct nir_gpu_av_binding *binding);

/* nir_gpu_av_traits.c */

/* The set of enum gpu_av_image_trait that an access to an image needs, if any can be tested. */
uint32_t nir_gpu_av_needed_traits(const struct nir_gpu_av_pass *pass, nir_instr *instr);

/* The traits that a view has together with a sampler, whose source may be no deref. */
nir_def *nir_gpu_av_read_traits(struct nir_gpu_av_pass *pass, const nir_src *view,
                                const nir_src *sampler);

/* Makes a descriptor's fault happen also where it lacks one of the needed traits. */
void nir_gpu_av_test_traits(struct nir_gpu_av_pass *pass, const nir_src *view,
                            const nir_src *sampler, uint32_t needed,
                            struct nir_gpu_av_fault *fault);

/* nir_gpu_av_formulas.c */

bool nir_gpu_av_starts_formula(nir_instr *instr);

/* An ALU instruction, or NULL at the formula's end. */
nir_instr *nir_gpu_av_next_in_formula(nir_instr *instr);

/* nir_gpu_av_nofma.c */

void nir_gpu_av_forbid_fusing(nir_shader *shader);

/* nir_gpu_av_mesh.c */

/* Whether the deref picks a vertex or primitive, with an index that mesh-output checks. */
bool nir_gpu_av_is_mesh_element(const struct nir_gpu_av_pass *pass, nir_deref_instr *deref);

/* nir_gpu_av_uniformity.c */

/* A set that has each nir_def that may differ between the invocations of a workgroup. */
struct set *nir_gpu_av_find_varying(void *mem_ctx, nir_function_impl *impl);

/* nir_gpu_av_exits.c */

/* A place at which an invocation may stop being able to write memory. */
struct nir_gpu_av_exit {
   nir_instr *instr;
   /* NULL if all that get here leave. */
   nir_def *condition;
   /* Whether those that leave may also come back. */
   bool resumes;
};

bool nir_gpu_av_is_exit(nir_instr *instr);

/* Appends each struct nir_gpu_av_exit, the function's end included. */
void nir_gpu_av_find_exits(nir_function_impl *impl, struct util_dynarray *exits);

/* Removes the nop that stands for the function's end. */
void nir_gpu_av_remove_exits(const struct util_dynarray *exits);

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

/* nir_gpu_av_time.c */

void nir_gpu_av_time(struct nir_gpu_av_pass *pass, const struct util_dynarray *exits);

/* The clock's low word. */
nir_def *nir_gpu_av_read_clock(struct nir_gpu_av_pass *pass);

/* Whether the clock must stop during the instruction. */
bool nir_gpu_av_lets_others_run(const struct nir_gpu_av_pass *pass, nir_instr *instr);

/* The address of the shader's timer. */
nir_def *nir_gpu_av_find_shards(struct nir_gpu_av_pass *pass);

/* nir_gpu_av_probes.c */

/* Reads and removes the front end's signs.  It comes before any other marking. */
void nir_gpu_av_mark_lines(struct nir_gpu_av_pass *pass, nir_shader *shader);

/* nir_gpu_av_prune.c */

/* Stands for the probe with that BASE in a set, which cannot hold NULL. */
static inline const void *
nir_gpu_av_probe_key(uint32_t counter)
{
   return (const void *)(uintptr_t)(counter + 1);
}

/* Removes each probe that alone keeps a load or a loop in use, and adds its key to lost. */
bool nir_gpu_av_prune_probes(nir_function_impl *impl, struct set *lost);

/* Sets the pass_flags of what the shader would need without its markers, and clears the rest. */
void nir_gpu_av_flag_live(nir_function_impl *impl);

/* nir_gpu_av_frames.c */

/* Takes the body of a clone that was made before timing, for the frames that are not profiled. */
void nir_gpu_av_add_untimed_copy(nir_function_impl *impl, nir_function_impl *copy);

#endif
