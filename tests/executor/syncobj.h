/* SPDX-License-Identifier: MIT */

/* The kernel's sync objects. */

#ifndef EMU_SYNCOBJ_H
#define EMU_SYNCOBJ_H

#include "jobs.h"

/** Returns whether the ioctl of this number is one of theirs, and if so gives its result. */
bool syncobj_serve(unsigned number, void *arg, int *result);

/** Point 0 is the object's latest fence.  Returns false if none has been submitted for it. */
bool syncobj_find_fence(uint32_t handle, uint64_t point, struct fence *fence);
/** Point 0 replaces what the object had. */
void syncobj_add_fence(uint32_t handle, uint64_t point, struct fence fence);
bool syncobj_exists(uint32_t handle);

#endif
