/* SPDX-License-Identifier: MIT */

#ifndef NIR_GPU_AV_TAGS_H
#define NIR_GPU_AV_TAGS_H

/* Reads and writes the cells of gpu_av_contents.h. */

#include "gpu_av/abi/gpu_av_contents.h"
#include "nir_gpu_av_emit.h"

/* What all of a command's accesses share. */
struct nir_gpu_av_command_order {
   nir_def *order;
   /* As in struct gpu_av_results.  serial is the command's own, or 0 if it has none. */
   nir_def *first_serial, *serial_count, *serial, *has_unseen_writes;
   nir_def *unordered_from[GPU_AV_HAZARD_COUNT];
};

struct nir_gpu_av_command_order nir_gpu_av_load_order(nir_builder *b, nir_def *record);

struct nir_gpu_av_touch {
   const struct nir_gpu_av_command_order *order;
   /* The bytes, counted from the first that these cells stand for.  size is not 0. */
   nir_def *cells, *offset, *size;
   /* Whether they are known to lie in one cell. */
   bool in_one_cell;

   bool writes, is_image;
   /* Whether to look for races, and whether other invocations of the command can race. */
   bool finds_races, within_command;
   /* Whether the caller needs the unwritten cells, and whether the shader has no barrier(). */
   bool finds_unwritten, has_no_barriers;
   uint32_t site;
   /* The tag's low word, without the bytes. */
   nir_def *who;
};

/* Local variables of 32 bits, which start as 0. */
struct nir_gpu_av_touched {
   /* Not 0 if there is a race: the other tag's high word. */
   nir_variable *other;
   /* A bit for each of the first 32 cells that nothing had written. */
   nir_variable *unwritten;
};

struct nir_gpu_av_touched nir_gpu_av_begin_touch(nir_builder *b);
void nir_gpu_av_touch(nir_builder *b, const struct nir_gpu_av_touch *touch,
                      const struct nir_gpu_av_touched *touched);

/* What a fault has for such a high word. */
nir_def *nir_gpu_av_other_access(nir_builder *b, const struct nir_gpu_av_command_order *order,
                                 nir_def *other);

/* Loads hidden memory that shaders write. */
nir_def *nir_gpu_av_load_shared_word(nir_builder *b, nir_def *address, unsigned bit_size);

#endif
