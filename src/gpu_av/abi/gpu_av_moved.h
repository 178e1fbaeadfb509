/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_MOVED_H
#define GPU_AV_MOVED_H

#include <stdbool.h>
#include <stdint.h>

/** In place of a SPIR-V offset: OpenGL's linker has moved this load here from another stage. */
enum gpu_av_moved {
   /** From the stage before, which ran it. */
   GPU_AV_MOVED_ON = 1,
   /** From the stage after, out of any branch that guarded it. */
   GPU_AV_MOVED_BACK,
};

static inline bool
gpu_av_was_moved(uint32_t spirv_offset)
{
   return spirv_offset == GPU_AV_MOVED_ON || spirv_offset == GPU_AV_MOVED_BACK;
}

#endif
