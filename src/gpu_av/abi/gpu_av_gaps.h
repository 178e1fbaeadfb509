/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_GAPS_H
#define GPU_AV_GAPS_H

/* What a program can do that a check does not see.  Each is named once, when it is done. */

enum gpu_av_gap {
   GPU_AV_GAP_ACCESS_FORM,
   GPU_AV_GAP_LARGE_LOCALS,
   GPU_AV_GAP_STRUCTURE_ADDRESS,
   GPU_AV_GAP_TRACE_ADDRESS,
   GPU_AV_GAP_BYTE_COUNT,
   GPU_AV_GAP_GENERATED_COMMANDS,
   GPU_AV_GAP_CONTROL_BARRIERS,
   GPU_AV_GAP_UNSEEN_WRITES,
   GPU_AV_GAP_SYNCHRONIZING_SHADERS,
   GPU_AV_GAP_SIMULTANEOUS_USE,
   GPU_AV_GAP_GL_VERTICES,
   GPU_AV_GAP_GL_INDIRECT,
   GPU_AV_GAP_GL_COUNTERS,
   GPU_AV_GAP_GL_BINDLESS,
   GPU_AV_GAP_GL_ASSEMBLY,
   GPU_AV_GAP_COUNT,
};

extern const char *const gpu_av_gap_names[GPU_AV_GAP_COUNT];

#endif
