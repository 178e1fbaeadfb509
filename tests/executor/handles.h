/* SPDX-License-Identifier: MIT */

/* A table of the kernel's objects of one kind.  No object has the handle 0. */

#ifndef EMU_HANDLES_H
#define EMU_HANDLES_H

#include "gpu.h"

struct handles {
   void **objects;
   uint32_t *unused;
   uint32_t highest, unused_count, capacity;
};

static inline uint32_t
handles_add(struct handles *h, void *object)
{
   if (h->highest + 1 >= h->capacity) {
      h->capacity = MAX2(2 * h->capacity, 64);
      h->objects = reallocate(h->objects, h->capacity * sizeof(*h->objects));
      h->unused = reallocate(h->unused, h->capacity * sizeof(*h->unused));
   }
   const uint32_t handle = h->unused_count ? h->unused[--h->unused_count] : ++h->highest;
   h->objects[handle] = object;
   return handle;
}

static inline void *
handles_get(const struct handles *h, uint32_t handle)
{
   return handle && handle <= h->highest ? h->objects[handle] : NULL;
}

static inline void *
handles_remove(struct handles *h, uint32_t handle)
{
   void *object = handles_get(h, handle);
   if (object) {
      h->objects[handle] = NULL;
      h->unused[h->unused_count++] = handle;
   }
   return object;
}

#endif
