/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_SITES_H
#define GPU_AV_SITES_H

/* What the compiler knows about each check, so that a shader need only say which
 * one failed and with which values.
 */

#include "util/u_dynarray.h"
#include "gpu_av_gaps.h"
#include "gpu_av_layout.h"
#include "gpu_av_printf.h"
#include "gpu_av_rules.h"

#ifdef __cplusplus
extern "C" {
#endif

struct blob;
struct blob_reader;
struct gpu_av_shader;

/**
 * Each kind says what a fault's detail and values are.  "Missing" is the flags
 * that the descriptor lacked, or GPU_AV_DESC_NULL.
 */
enum gpu_av_site_kind {
   /** Missing; byte offset, descriptor element, the range's size. */
   GPU_AV_SITE_BUFFER,
   /** An acceleration structure.  Missing; 0, descriptor element. */
   GPU_AV_SITE_STRUCTURE,
   /** The index of a descriptor.  0; another invocation's element, descriptor element. */
   GPU_AV_SITE_ELEMENT,
   /** An image's texel.  An enum gpu_av_rule; the bad coordinate, descriptor element, its limit. */
   GPU_AV_SITE_TEXEL,
   /**
    * The contents of a buffer or image.  0; a byte offset or the texel's x and y in halves,
    * the descriptor element, and what the cell or the layer held.  A pointer has its address
    * in the first two.  A race has the other tag's high word, with its command for its serial.
    * An unwritten image has the level and layer in halves, and the layer's word.
    */
   GPU_AV_SITE_CONTENTS,
   /** Any other descriptor.  Missing; texel, descriptor element, the view's texels or traits. */
   GPU_AV_SITE_DESCRIPTOR,
   /** A set of enum gpu_av_pointer_fault; the address's low and high word, size in bytes. */
   GPU_AV_SITE_POINTER,
   /** 0; index, the array's length.  An array of OpenGL's resources, or a null pointer, has a rule.
    */
   GPU_AV_SITE_ARRAY,
   /** The operands' bit size; what the message of the site's rule takes. */
   GPU_AV_SITE_OPERANDS,
   /**
    * For nan, GPU_AV_INPUTS_*; two inputs, and the result as a 32-bit float.
    * For contraction, the bit size; ULPs, the unfused and the fused result.
    */
   GPU_AV_SITE_RESULT,
   /** An enum gpu_av_rule; what its message takes. */
   GPU_AV_SITE_RULE,
   /** Not a check, but a debugPrintfEXT. */
   GPU_AV_SITE_PRINT,
   GPU_AV_SITE_KIND_COUNT,
};

enum gpu_av_pointer_fault {
   GPU_AV_POINTER_OUTSIDE = 1 << 0,
   GPU_AV_POINTER_MISALIGNED = 1 << 1,
   GPU_AV_POINTER_NEGATIVE_INDEX = 1 << 2,
};

/**
 * The inputs' bit size, whether the fault leaves some out, how many it has, whether
 * one is an infinity, and whether the result has 16 bits.
 */
#define GPU_AV_INPUTS_BITS        0x7f
#define GPU_AV_INPUTS_MORE        0x80
#define GPU_AV_INPUTS_SHOWN_SHIFT 8
#define GPU_AV_INPUTS_INFINITE    0x400
#define GPU_AV_INPUTS_HALF_RESULT 0x800

/** The set of a pointer that is chosen at run time. */
#define GPU_AV_UNKNOWN_SET UINT32_MAX
/** The offset of such a pointer, if it was bad before it was chosen. */
#define GPU_AV_SPOILED_OFFSET 0xf0000000u

#define GPU_AV_SITE_CALLS 8

/** The part of a site that can be compared and stored as bytes. */
struct gpu_av_site_facts {
   /** enum gpu_av_site_kind, enum gpu_av_access */
   uint8_t kind, access;
   /** The enum gpu_av_excuse for going out of bounds here. */
   uint8_t excuse;
   /** The enum gpu_av_rule that a bad offset, alignment, sampler or structure breaks here. */
   uint8_t rule;
   uint32_t spirv_offset;

   uint32_t set, binding;
   /** A set of enum gpu_av_descriptor_flag, and one of enum gpu_av_image_trait. */
   uint32_t needs, traits;

   /** The bytes accessed, counted from the place that the marker names.  A texel has size 1. */
   uint32_t offset, size;
   union {
      /** The first byte's address, modulo align, must be align_offset. */
      struct {
         uint32_t align, align_offset;
      };
      /** In a buffer, the outermost array that holds the bytes.  The stride is 0 without one. */
      struct {
         uint32_t array_stride, array_start;
      };
   };

   /** The SPIR-V offsets of the inlined calls that lead here, innermost first, and then zeros. */
   uint32_t calls[GPU_AV_SITE_CALLS];
};

struct gpu_av_site {
   struct gpu_av_site_facts facts;
   /** The variable's name, or a print's format.  May be NULL. */
   const char *text;
   const struct gpu_av_printf_arg *args;
   uint32_t arg_count;
};

enum gpu_av_count {
   GPU_AV_INSTRUCTIONS,
   GPU_AV_SAMPLES,
   GPU_AV_LOADS,
   GPU_AV_STORES,
   GPU_AV_ATOMICS,
   GPU_AV_COUNT_KINDS,
};

/** Each kind says what the counter and the detail are.  gpu_av_layout.h describes counters. */
enum gpu_av_line_kind {
   /** An inlined call.  These come first, and are numbered from 1. */
   GPU_AV_LINE_CALL,
   /** The line's hits; whether it is so slight that it needs no instruction. */
   GPU_AV_LINE_HIT,
   /** How often a branch took an arm; a number by which its arms are sorted. */
   GPU_AV_LINE_ARM,
   /** The invocations that did the work, followed by their subgroups' lanes. */
   GPU_AV_LINE_WORK,
   /** Among the clock's counters, the line's ticks; its run's own counter. */
   GPU_AV_LINE_TIME,
   GPU_AV_LINE_KIND_COUNT,
};

/** What one counter means for one source line. */
struct gpu_av_line_site {
   /** enum gpu_av_line_kind */
   uint32_t kind;
   /** Of one of the line's instructions. */
   uint32_t spirv_offset;
   /** The call that the line is in, or 0 in the entry point. */
   uint32_t call;
   uint32_t counter, detail;
   /** In one pass through its code: how often it is measured, or what it executes. */
   uint32_t readings, work[GPU_AV_COUNT_KINDS];
};

/**
 * The sites of one shader under one set of pipeline options.  Compiling the same
 * again gives the same table, so the key can be baked into cached code.  A table
 * is a ralloc context, and never changes once its shader is compiled.
 */
struct gpu_av_site_table {
   uint64_t key;
   /** NULL for a shader of our own. */
   struct gpu_av_shader *shader;

   /** struct gpu_av_site */
   struct util_dynarray sites;
   /** How many of the sites are prints. */
   uint32_t print_count;
   /** A bit for each descriptor set that a site reads. */
   uint32_t sets;
   /** A bit for each vertex attribute location that the shader consumes. */
   uint32_t vertex_inputs;
   /** For uninit-local, a bit for each output component that some instruction writes. */
   uint32_t outputs[GPU_AV_VARYING_WORDS];
   /** A bit for each enum gpu_av_gap that the shader runs into. */
   uint32_t gaps;
   /** Whether the shader asks for an array's length.  Only the passes read it, so it is not stored.
    */
   bool asks_length;

   /** struct gpu_av_line_site */
   struct util_dynarray lines;
   uint32_t lane_counters, clock_counters;
};

struct gpu_av_site_table *gpu_av_site_table_create(struct gpu_av_shader *shader, uint64_t key);

/** Copies the site.  Returns its row, or -1 without memory. */
int gpu_av_site_table_add(struct gpu_av_site_table *table, const struct gpu_av_site *site);

static inline uint32_t
gpu_av_site_table_rows(const struct gpu_av_site_table *table)
{
   return util_dynarray_num_elements(&table->sites, struct gpu_av_site);
}

static inline uint32_t
gpu_av_site_table_checks(const struct gpu_av_site_table *table)
{
   return gpu_av_site_table_rows(table) - table->print_count;
}

/** Returns NULL if there is no such row. */
static inline const struct gpu_av_site *
gpu_av_site_table_get(const struct gpu_av_site_table *table, uint32_t row)
{
   return row < gpu_av_site_table_rows(table)
             ? util_dynarray_element(&table->sites, struct gpu_av_site, row)
             : NULL;
}

/** How many 64-bit words follow the shards of the table's timers. */
static inline uint32_t
gpu_av_site_table_line_counters(const struct gpu_av_site_table *table)
{
   return GPU_AV_TIMER_SHARDS * gpu_av_bank_words(table->lane_counters) + table->clock_counters;
}

/** How many words a print's arguments take. */
uint32_t gpu_av_site_arg_words(const struct gpu_av_site *site);

/** Writes the table without its shader. */
void gpu_av_site_table_serialize(const struct gpu_av_site_table *table, struct blob *blob);

/** Returns NULL if the bytes are damaged. */
struct gpu_av_site_table *gpu_av_site_table_deserialize(struct gpu_av_shader *shader,
                                                        struct blob_reader *blob);

#ifdef __cplusplus
}
#endif

#endif
