/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_LAYOUT_H
#define GPU_AV_LAYOUT_H

/* The hidden memory, as both shaders and the host see it.  A shader is given
 * one address, that of its command's record, and finds the rest from there:
 *
 *    record -+-> results                       one for a command buffer
 *            |      +-> slots, faults, prints  shared by those that are running
 *            +-> timer table -> timers         one for a command buffer and shader
 *            +-> address table                 one for a device
 *            +-> sets
 *
 * Every pointer that a shader can follow is always valid, since a driver may
 * run a load that no invocation asked for.
 */

#include <stdint.h>

/** Part of every cache's identity: raise it with any change to this file or to the passes. */
#define GPU_AV_LAYOUT_VERSION 11

/** The instance-rate vertex buffers that share one divisor. */
struct gpu_av_instance_limit {
   /** How many elements the shortest holds, or UINT32_MAX. */
   uint32_t elements;
   /** UINT32_MAX stands for 0, with which every instance fetches the same. */
   uint32_t divisor;
};

#define GPU_AV_INSTANCE_LIMITS 2

/** A bit for each component of 32 locations takes this many words. */
#define GPU_AV_VARYING_WORDS 4

/** One draw, dispatch or trace.  It never changes once recorded. */
struct gpu_av_record {
   /** struct gpu_av_results */
   uint64_t results;
   /** struct gpu_av_timer_entry[] */
   uint64_t timer_table;
   uint64_t address_table;
   /** For the driver's own use. */
   uint64_t driver_data;
   /** Counts the command buffer's commands from 0. */
   uint32_t command;
   /** One less than the timer table's length. */
   uint32_t timer_mask;

   /** The first vertex index that fetches past a vertex buffer, or UINT32_MAX. */
   uint32_t vertex_limit;
   uint32_t unused;
   struct gpu_av_instance_limit instance_limits[GPU_AV_INSTANCE_LIMITS];

   /** For uninit-local, a bit for each word of push constants and each fragment input component. */
   uint64_t unset_push_constants;
   uint32_t unset_inputs[GPU_AV_VARYING_WORDS];

   /** struct gpu_av_order, if a check of gpu_av_contents.h is on. */
   uint64_t order;

   /** struct gpu_av_set, for each set up to the highest that the shaders use. */
   uint64_t sets[];
};

#define GPU_AV_MAX_SETS 32

/*
 * Indirect arguments
 *
 * A draw, which here also stands for a dispatch or trace, is a few words.  Three
 * in a row are its x, y and z; for an indexed draw those are indexCount,
 * instanceCount and firstIndex.  A draw's last word is its firstInstance.
 */

#define GPU_AV_INDIRECT_WORKGROUP 64

/** What can have a bound.  Only the first that the count breaks is reported, and of each draw. */
enum gpu_av_indirect_value {
   GPU_AV_INDIRECT_COUNT,
   GPU_AV_INDIRECT_COUNT_IN_BUFFER,

   GPU_AV_INDIRECT_SET_INDEX,
   GPU_AV_INDIRECT_X,
   GPU_AV_INDIRECT_Y,
   GPU_AV_INDIRECT_Z,
   GPU_AV_INDIRECT_PRODUCT,
   GPU_AV_INDIRECT_FIRST_INSTANCE,
   /** x + z */
   GPU_AV_INDIRECT_INDEX_END,
   GPU_AV_INDIRECT_VALUES,
};

/** The rows of the shader's site table.  A draw that is legal is not dropped. */
enum gpu_av_indirect_row {
   GPU_AV_INDIRECT_ERROR,
   GPU_AV_INDIRECT_LEGAL,
};

enum gpu_av_indirect_form {
   GPU_AV_ONE_DRAW,
   GPU_AV_MANY_DRAWS,
   GPU_AV_SEQUENCES,
};

struct gpu_av_bound {
   /** The largest value that is allowed. */
   uint32_t limit;
   /** An enum gpu_av_rule, or 0 if there is no bound. */
   uint32_t rule;
   uint32_t row;
};

/** The check of one indirect command.  It never changes once recorded. */
struct gpu_av_indirect {
   /** The command's struct gpu_av_record */
   uint64_t record;
   /** A uint32_t: the application's count, or else fixed_count. */
   uint64_t count;
   uint64_t source, copy;

   uint32_t fixed_count;
   /** The most that are read, whatever the count. */
   uint32_t draws;
   /** An enum gpu_av_indirect_form */
   uint32_t form;
   /** In bytes.  The second is 0 if there is no copy. */
   uint32_t stride, copy_stride;
   /** A sequence has other words before those of its draw.  One may index an execution set. */
   uint32_t first_word, x_word, last_word, set_word;
   uint32_t invocations;
   struct gpu_av_bound bounds[GPU_AV_INDIRECT_VALUES];
};

/*
 * Results
 *
 * A failing invocation claims a slot for its (site, detail, command) by
 * compare-and-swap and counts itself there.  The first one appends a fault to the
 * log, which has room for one for each slot.  After GPU_AV_PROBES taken slots it tries
 * again among the reserve slots without the command, so that a site which fails in
 * very many commands cannot crowd out another.  Failing that too, it is counted in the
 * overflow slot.
 *
 *    slots: [ overflow | reserve_mask + 1 reserve slots | slot_mask + 1 slots ]
 */

#define GPU_AV_PROBES 32

/**
 * For the site, the detail and the command, in two unrelated hashes: one says where
 * to look, and the other, the key, tells apart the few faults that look in the same place.
 */
static const uint32_t gpu_av_hash_factors[2][3] = {
   { 0x9e3779b1, 0x85ebca77, 0xc2b2ae3d },
   { 0x27d4eb2f, 0x165667b1, 0xd3a2646d },
};

struct gpu_av_results {
   /** struct gpu_av_slot[] */
   uint64_t slots;
   /** struct gpu_av_fault_log */
   uint64_t faults;
   uint32_t reserve_mask, slot_mask;

   /** struct gpu_av_print_counts */
   uint64_t print_counts;
   /** uint32_t[print_capacity] */
   uint64_t print_words;
   uint32_t print_counter_mask, print_capacity;

   /** A stamp's command is this plus the record's. */
   uint32_t first_command;
   /** Not 0 in a frame that MESA_GPU_AV_FRAMES leaves out. */
   uint32_t untimed;

   /** For gpu_av_contents.h: the serial of the first command, and how many have one. */
   uint32_t first_serial, serial_count;
   /** Not 0 once some write may have gone unseen, so that nothing can be called unwritten. */
   uint32_t has_unseen_writes;
   uint32_t unused;
};

struct gpu_av_slot {
   /** 0 while free. */
   uint32_t key;
   uint32_t count;
   /** Under contraction, the largest first value of the faults that were counted. */
   uint32_t peak;
};

#define GPU_AV_FAULT_VALUES 3

/** The start of a fault or a print. */
struct gpu_av_stamp {
   /** The key of the site table, and the row in it. */
   uint32_t table_key[2];
   uint32_t site;
   uint32_t command;
   uint32_t invocation[3];
};

struct gpu_av_fault {
   struct gpu_av_stamp stamp;
   /** What they mean depends on the site's kind: see gpu_av_sites.h. */
   uint32_t detail;
   uint32_t values[GPU_AV_FAULT_VALUES];
   /** One more than its slot's index, written last. */
   uint32_t slot;
};

struct gpu_av_fault_log {
   uint32_t used;
   /** Faults are written with 64-bit atomics. */
   uint32_t padding;
   struct gpu_av_fault faults[];
};

/*
 * Prints
 *
 * A print counts itself in the counter that its site hashes to, then takes words
 * from the log.  The more a site has printed, the sooner the log is full for it.
 * An entry is a header, a stamp and the arguments.  The header is written last.
 * Entries start on even words.
 */

struct gpu_av_print_counts {
   /** How many words prints have taken. */
   uint32_t used;
   /** There are print_counter_mask + 1. */
   uint32_t sites[];
};

/** After each of these many prints of a site, another eighth of the log is withheld from it. */
static const uint32_t gpu_av_print_steps[] = { 1, 256 };

/** The most words of arguments that one print may have. */
#define GPU_AV_PRINT_MAX_ARG_WORDS 1024
/** A header is this, plus the entry's length in words. */
#define GPU_AV_PRINT_MAGIC 0x9a7e0000u

/*
 * Timers
 *
 * The timer table is indexed by stage.  A trace or generated commands run many shaders of a
 * stage, so those probe it linearly from the key's low bits.  It has an entry with the
 * key 0, where a search ends.
 *
 * With "lines" or "counts", uint64_t words follow the shards:
 *
 *    a bank for each shard:    [ lock | lanes | lanes | ... ]
 *    with "lines", each run:   [ clock | line | line | ... ]
 *
 * A counter of lanes is the sum of its words in all banks.  Only a CPU driver takes the
 * lock, in place of atomics.  A run is instructions that are executed together or not
 * at all.  Its clock has the ticks between two readings with nothing between them, and
 * the shards then count only invocations.  The shader's table says what each word is for.
 */

#define GPU_AV_TIMER_SHARDS 8

/** A GPU's short subgroups can queue for so few.  A wide timer has the rest in front of those. */
#define GPU_AV_WIDE_SHARDS  64
#define GPU_AV_FRONT_SHARDS (GPU_AV_WIDE_SHARDS - GPU_AV_TIMER_SHARDS)

struct gpu_av_timer_entry {
   /** The site table's key. */
   uint64_t key;
   /** struct gpu_av_timer_shard[GPU_AV_TIMER_SHARDS] */
   uint64_t shards;
};

/** Fills a cache line, so that threads on different shards do not contend. */
struct gpu_av_timer_shard {
   uint64_t cycles, invocations;
   /** In the first shard, how many line counters there is room for. */
   uint32_t line_counters;
   uint32_t unused;
   /** In the first shard, the struct gpu_av_heat_map that a fragment shader adds to, or 0. */
   uint64_t heat_map;
   /** Zeros, as many as the header of a map has. */
   uint64_t no_heat_map[4];
};

#define GPU_AV_FIRST_BANK  (GPU_AV_TIMER_SHARDS * sizeof(struct gpu_av_timer_shard))
#define GPU_AV_BANK_HEADER 1

/** A bank fills whole cache lines. */
static inline uint32_t
gpu_av_bank_words(uint32_t lane_counters)
{
   return lane_counters ? (GPU_AV_BANK_HEADER + lane_counters + 7) / 8 * 8 : 0;
}

/**
 * The pixels of one render pass.  A cell is a square of 1 << shift on a side, and has
 *
 *    [ ticks, with GPU_AV_HEAT_FRACTION_BITS | invocations, in GPU_AV_HEAT_COUNT_BITS ]
 */
struct gpu_av_heat_map {
   uint32_t x, y, width, height;
   uint32_t shift, columns;
   /** Whether the driver's row 0 is the last here.  Shaders see what the API says instead. */
   uint32_t bottom_up;
   uint32_t unused;
   uint64_t cells[];
};

#define GPU_AV_HEAT_COUNT_BITS    24
#define GPU_AV_HEAT_FRACTION_BITS 4

#define GPU_AV_MAX_LINE_COUNTERS 65536

/*
 * Descriptor sets
 *
 *    b          = bindings[MIN2(binding, binding_count)]
 *    descriptor = descriptors[element < MIN2(b.count, end - b.first) ? b.first + element : 0]
 *
 * One more binding than the layout has, and descriptor 0, answer for all that do not exist.
 * The bindings belong to the layout, so a variable count shows only in "end".  For
 * descriptor buffers, see gpu_av_opaque.h.
 *
 * Most accesses are to element 0 of a binding with a low number.  That descriptor is the
 * binding's head, and every set has it at GPU_AV_HEAD(), so that one load can fetch several.
 * A binding of one descriptor has no other place.  An array's head is a copy.
 */

/** So that a set without arrays takes 256 bytes. */
#define GPU_AV_HEADS         29
#define GPU_AV_HEAD(binding) (1 + (binding))

struct gpu_av_binding {
   uint32_t first, count;
};

/**
 * What a descriptor is good for.  An access needs some of these, and is bad if
 * one is missing.  A descriptor lacks only the flags that name its fault: one
 * that was never written has every type and format, and the largest size.
 *
 * The lowest and the highest flag are those that a shader tells from the rest, by a comparison.
 */
enum gpu_av_descriptor_flag {
   /** A null descriptor: it has no end to run past.  No access needs this. */
   GPU_AV_DESC_NULL = 1 << 0,

   GPU_AV_DESC_WRITTEN = 1 << 1,
   GPU_AV_DESC_ALIVE = 1 << 2,
   GPU_AV_DESC_SAMPLER_WRITTEN = 1 << 3,
   GPU_AV_DESC_SAMPLER_ALIVE = 1 << 4,

   GPU_AV_DESC_UNIFORM_BUFFER = 1 << 5,
   GPU_AV_DESC_STORAGE_BUFFER = 1 << 6,
   GPU_AV_DESC_UNIFORM_TEXELS = 1 << 7,
   GPU_AV_DESC_STORAGE_TEXELS = 1 << 8,
   GPU_AV_DESC_SAMPLED_IMAGE = 1 << 9,
   GPU_AV_DESC_STORAGE_IMAGE = 1 << 10,
   GPU_AV_DESC_INPUT_ATTACHMENT = 1 << 11,
   GPU_AV_DESC_ACCELERATION_STRUCTURE = 1 << 12,
   GPU_AV_DESC_SAMPLER = 1 << 13,

   GPU_AV_DESC_1D = 1 << 14,
   GPU_AV_DESC_2D = 1 << 15,
   GPU_AV_DESC_3D = 1 << 16,
   GPU_AV_DESC_CUBE = 1 << 17,
   GPU_AV_DESC_ARRAYED = 1 << 18,
   GPU_AV_DESC_NOT_ARRAYED = 1 << 19,

   GPU_AV_DESC_ONE_SAMPLE = 1 << 20,
   GPU_AV_DESC_MULTISAMPLE = 1 << 21,

   GPU_AV_DESC_FLOAT = 1 << 22,
   GPU_AV_DESC_SINT = 1 << 23,
   GPU_AV_DESC_UINT = 1 << 24,

   GPU_AV_DESC_ATOMICS = 1 << 25,
   GPU_AV_DESC_DEPTH_COMPARE = 1 << 26,
   /** A sampler with normalized coordinates. */
   GPU_AV_DESC_NORMALIZED = 1 << 27,
   /** A top-level acceleration structure that has been built. */
   GPU_AV_DESC_BUILT = 1 << 28,

   GPU_AV_DESC_IN_ARRAY = 1 << 29,

   /** A pointer that is chosen at run time needs this, and lacks it if it is null. */
   GPU_AV_DESC_POINTS = 1 << 30,
};

/** An acceleration structure has no sampler.  With this, none of its bottom levels is gone. */
#define GPU_AV_DESC_COMPLETE GPU_AV_DESC_NORMALIZED

#define GPU_AV_DESC_ANY_USE  (2 * GPU_AV_DESC_IN_ARRAY - GPU_AV_DESC_WRITTEN)
#define GPU_AV_DESC_VALIDITY (GPU_AV_DESC_UNIFORM_BUFFER - GPU_AV_DESC_WRITTEN)
#define GPU_AV_DESC_TYPES    (GPU_AV_DESC_1D - GPU_AV_DESC_UNIFORM_BUFFER)
#define GPU_AV_DESC_BUFFERS  (GPU_AV_DESC_SAMPLED_IMAGE - GPU_AV_DESC_UNIFORM_BUFFER)
#define GPU_AV_DESC_TEXELS   (GPU_AV_DESC_SAMPLED_IMAGE - GPU_AV_DESC_UNIFORM_TEXELS)
#define GPU_AV_DESC_IMAGES   (GPU_AV_DESC_ACCELERATION_STRUCTURE - GPU_AV_DESC_SAMPLED_IMAGE)
#define GPU_AV_DESC_SHAPES   (GPU_AV_DESC_ONE_SAMPLE - GPU_AV_DESC_1D)
#define GPU_AV_DESC_NUMERIC  (GPU_AV_DESC_ATOMICS - GPU_AV_DESC_FLOAT)
#define GPU_AV_DESC_MATCH    (GPU_AV_DESC_BUILT - GPU_AV_DESC_UNIFORM_BUFFER)

/**
 * What an image view and a sampler allow.  A sampler has the traits that it does not need from
 * the view, so a pair has those of either.  Lacking one is reported, but does no harm.
 */
enum gpu_av_image_trait {
   GPU_AV_TRAIT_LINEAR_FILTER = 1 << 0,
   GPU_AV_TRAIT_LINEAR_MIPMAP = 1 << 1,
   GPU_AV_TRAIT_MINMAX_FILTER = 1 << 2,
   GPU_AV_TRAIT_MINMAX_MIPMAP = 1 << 3,
   GPU_AV_TRAIT_CUBIC_FILTER = 1 << 4,

   /** With both of these, the level of detail does not matter. */
   GPU_AV_TRAIT_ONE_LEVEL = 1 << 5,
   GPU_AV_TRAIT_ONE_FILTER = 1 << 6,

   /** Components of at most 32 bits, or of 64. */
   GPU_AV_TRAIT_NARROW = 1 << 7,
   GPU_AV_TRAIT_WIDE = 1 << 8,
   GPU_AV_TRAIT_READ_WITHOUT_FORMAT = 1 << 9,
   GPU_AV_TRAIT_WRITE_WITHOUT_FORMAT = 1 << 10,
   /** A store of one component is enough.  The next two bits are for two and three. */
   GPU_AV_TRAIT_ONE_COMPONENT = 1 << 11,
};

#define GPU_AV_TRAITS_FILTERS      (GPU_AV_TRAIT_ONE_LEVEL - 1)
#define GPU_AV_TRAITS_COMPONENTS   (7 * GPU_AV_TRAIT_ONE_COMPONENT)
#define GPU_AV_TRAITS_FORMAT_SHIFT 14
#define GPU_AV_TRAITS_FORMAT_MAX   511u

/** The remaining traits: an enum pipe_format and its complement, so that none implies another. */
static inline uint32_t
gpu_av_format_traits(uint32_t format)
{
   const uint32_t code = format < GPU_AV_TRAITS_FORMAT_MAX ? format : 0;
   return (code + ~code * (GPU_AV_TRAITS_FORMAT_MAX + 1)) << GPU_AV_TRAITS_FORMAT_SHIFT;
}

static inline uint32_t
gpu_av_traits_format(uint32_t traits)
{
   return traits >> GPU_AV_TRAITS_FORMAT_SHIFT & GPU_AV_TRAITS_FORMAT_MAX;
}

struct gpu_av_descriptor {
   /** A buffer's range in bytes, a buffer view's in texels, or a set of enum gpu_av_image_trait. */
   uint32_t size;
   uint32_t flags;
};

struct gpu_av_set {
   /** struct gpu_av_binding[binding_count + 1] */
   uint64_t bindings;
   uint32_t binding_count;
   uint32_t end;
   struct gpu_av_descriptor descriptors[];
};

/*
 * The address table
 *
 * Three loads, with no branch, tell how many bytes one buffer covers from the
 * start of an address's 16-byte granule:
 *
 *    root = MIN2((address + (1 << 47)) >> 30, GPU_AV_ADDRESS_ROOTS)
 *    a    = ((int32_t *)(base + GPU_AV_ADDRESS_ROOT_OFFSET))[root]
 *    b    = ((int32_t *)(base + a * GPU_AV_ADDRESS_NODE_UNIT))[address >> 12 & 0x3ffff]
 *    room = ((uint16_t *)(base + b * GPU_AV_ADDRESS_NODE_UNIT))[address >> 4 & 0xff]
 *
 * room is that of the buffer that reaches furthest, at most GPU_AV_ADDRESS_ROOM.
 * A buffer is taken to start on a granule.  The table begins with zeros, which
 * serve as the empty node of both levels and as what blocked loads read.
 * Blocked stores go to the sink.
 */

#define GPU_AV_ADDRESS_GRANULE     16
#define GPU_AV_ADDRESS_ROOM        1024
#define GPU_AV_ADDRESS_ROOTS       (1u << 18)
#define GPU_AV_ADDRESS_NODE_UNIT   512
#define GPU_AV_ADDRESS_SINK_OFFSET (1u << 20)
#define GPU_AV_ADDRESS_SINK_SIZE   (1u << 16)
#define GPU_AV_ADDRESS_ROOT_OFFSET (GPU_AV_ADDRESS_SINK_OFFSET + GPU_AV_ADDRESS_SINK_SIZE)

/** The most that one look-up can vouch for, wherever in its granule an address is. */
#define GPU_AV_ADDRESS_STEP (GPU_AV_ADDRESS_ROOM - GPU_AV_ADDRESS_GRANULE)

#endif
