/* SPDX-License-Identifier: MIT */

#ifndef P_GPU_AV_H
#define P_GPU_AV_H

#include "compiler/nir/gpu_av/nir_gpu_av.h"

/**
 * What pipe_screen::get_gpu_av_driver tells a front end.  Only a driver whose shaders run in
 * this process, and report faults themselves, needs to.
 */
struct pipe_gpu_av_driver {
   struct nir_gpu_av_driver compiler;
   /** The constant buffer whose user_buffer is the command's record. */
   unsigned record_slot;
   /** What each record's driver_data must point to. */
   const void *record_data;
   /** The nanoseconds in one tick of the clock, if shaders are timed. */
   double clock_period;
};

#endif
