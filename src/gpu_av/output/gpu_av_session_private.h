/* SPDX-License-Identifier: MIT */

#ifndef GPU_AV_SESSION_PRIVATE_H
#define GPU_AV_SESSION_PRIVATE_H

#include "gpu_av_frames.h"
#include "gpu_av_output.h"
#include "gpu_av_process.h"

/** Where the access of a finding ends, and what else the next part of it would share. */
struct gpu_av_finding_end {
   const struct gpu_av_shader *shader;
   int64_t what[7], end;
};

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
   struct gpu_av_finding_end last_finding;
   /** Strings that have been shown. */
   struct set *notices, *losses;
};

#endif
