/* SPDX-License-Identifier: MIT */

/* The chip, the options, the clock, and the three ways in which work can go wrong. */

#ifndef EMU_GPU_H
#define EMU_GPU_H

#include <setjmp.h>

#include "amd_family.h"
#include "common.h"

struct gpu {
   enum amd_gfx_level gfx;
   /** LLVM's name for the chip. */
   const char *processor;
   uint64_t render_backend_mask;
   /** Counts instructions, and is every clock that can be read. */
   uint64_t clock;
   /** Changes whenever code may have been replaced. */
   uint32_t epoch;

   /* docs/executor.md describes the options. */
   uint64_t limit, timeout_ms;
   unsigned slice;
   bool trace, async, races;
   const char *count_file;

   /** Where fault() continues. */
   jmp_buf *on_fault;
   /** What is running, for messages. */
   const char *stage, *instruction;
   uint64_t code_offset;
};

extern struct gpu gpu;

void gpu_init(void);

/** Ends the process, since the model does not know what a card would do. */
_Noreturn void unsupported(const char *format, ...) PRINTFLIKE(1, 2);
/** Ends the process, since a card might read old data here. */
_Noreturn void hazard(const char *format, ...) PRINTFLIKE(1, 2);
/** Halts the running shader or queue for good, which loses the device. */
_Noreturn void fault(const char *format, ...) PRINTFLIKE(1, 2);
void note(const char *kind, const char *format, ...) PRINTFLIKE(2, 3);

/** Return zeroed memory, or grow some.  They do not fail. */
void *allocate(size_t size);
void *reallocate(void *old, size_t size);

#endif
