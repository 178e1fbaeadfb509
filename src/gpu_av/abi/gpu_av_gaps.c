/* SPDX-License-Identifier: MIT */

#include "gpu_av_gaps.h"

const char *const gpu_av_gap_names[GPU_AV_GAP_COUNT] = {
   [GPU_AV_GAP_ACCESS_FORM] = "accesses of a form that cannot be instrumented",
   [GPU_AV_GAP_LARGE_LOCALS] = "unset values in local variables of over 1,024 vectors",
   [GPU_AV_GAP_STRUCTURE_ADDRESS] = "acceleration structures that a shader gives by address",
   [GPU_AV_GAP_TRANSFER_QUEUE] = "copies on a queue that cannot dispatch",
   [GPU_AV_GAP_OTHER_BUILDS] = "the inputs of indirect builds, and of builds on the host",
   [GPU_AV_GAP_EXECUTION_GRAPHS] = "the shaders of execution graphs",
   [GPU_AV_GAP_GENERATED_COMMANDS] =
      "the vertex and index buffers that generated commands bind, and their counted draws",
   [GPU_AV_GAP_OPAQUE_DESCRIPTORS] =
      "samplers and acceleration structures in descriptor buffers and heaps",
   [GPU_AV_GAP_HEAP_BUFFERS] = "uniform buffers' ranges in a descriptor heap",
   [GPU_AV_GAP_FEEDBACK] =
      "sampling the current attachment through a set that is large, or updated after binding",
   [GPU_AV_GAP_CONTROL_BARRIERS] = "barriers in tessellation control shaders",
   [GPU_AV_GAP_UNSEEN_WRITES] = "unwritten memory, since not every write can be followed",
   [GPU_AV_GAP_SYNCHRONIZING_SHADERS] =
      "memory races among the invocations of a shader that synchronizes through atomics",
   [GPU_AV_GAP_SIMULTANEOUS_USE] = "races in command buffers for simultaneous use",
   [GPU_AV_GAP_GL_VERTICES] = "vertex fetches in OpenGL",
   [GPU_AV_GAP_GL_INDIRECT] = "indirect arguments in OpenGL",
   [GPU_AV_GAP_GL_COUNTERS] = "the range of an atomic counter buffer",
   [GPU_AV_GAP_GL_BINDLESS] = "bindless handles",
   [GPU_AV_GAP_GL_ASSEMBLY] = "assembly programs",
};
