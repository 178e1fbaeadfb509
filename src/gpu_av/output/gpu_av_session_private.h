/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_SESSION_PRIVATE_H
#define GPU_AV_SESSION_PRIVATE_H

#include "gpu_av_frames.h"
#include "gpu_av_output.h"
#include "gpu_av_process.h"

struct gpu_av_session {
   struct gpu_av_session_info info;
   struct gpu_av_process_member member;
   struct gpu_av_registry *registry;
   struct gpu_av_frames frames;

   /**
    * Guards the rest.  It is held from counting a finding to writing it, so that
    * the summary agrees with the records before it.
    */
   simple_mtx_t lock;
   struct gpu_av_summary summary;
   struct gpu_av_site_counts *site_counts;
   /** Strings that have been shown. */
   struct set *notices, *losses;
};

#endif
