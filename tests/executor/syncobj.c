/* SPDX-License-Identifier: MIT */

#include "syncobj.h"

#include <errno.h>
#include <sys/ioctl.h>

#include "handles.h"

struct point {
   uint64_t value;
   struct fence fence;
};

/* Its points, in order.  All that have signalled are merged into the first. */
struct syncobj {
   struct point *points;
   unsigned count;
};

static struct handles objects;

bool
syncobj_exists(uint32_t handle)
{
   return handles_get(&objects, handle);
}

static struct syncobj *
get(uint32_t handle)
{
   struct syncobj *object = handles_get(&objects, handle);
   while (object && object->count > 1 && fence_is_signalled(object->points[0].fence) &&
          fence_is_signalled(object->points[1].fence))
      memmove(object->points, object->points + 1, --object->count * sizeof(struct point));
   return object;
}

bool
syncobj_find_fence(uint32_t handle, uint64_t point, struct fence *fence)
{
   const struct syncobj *object = get(handle);
   *fence = (struct fence){ 0 };

   /* A point signals only after those before it. */
   for (unsigned i = 0; object && i < object->count; i++) {
      *fence = fence_merge(*fence, object->points[i].fence);
      if (point ? object->points[i].value >= point : i + 1 == object->count)
         return true;
   }
   return false;
}

void
syncobj_add_fence(uint32_t handle, uint64_t point, struct fence fence)
{
   struct syncobj *object = get(handle);
   if (!point)
      object->count = 0;
   if (object->count)
      point = MAX2(point, object->points[object->count - 1].value);

   object->points = reallocate(object->points, (object->count + 1) * sizeof(struct point));
   object->points[object->count++] = (struct point){ point, fence };
   jobs_announce();
}

static uint64_t
query(uint32_t handle, bool submitted)
{
   const struct syncobj *object = get(handle);
   if (object->count && submitted)
      return object->points[object->count - 1].value;
   return object->count && fence_is_signalled(object->points[0].fence) ? object->points[0].value
                                                                       : 0;
}

static int
wait_for(const uint32_t *handles, const uint64_t *points, uint32_t count, uint32_t flags,
         int64_t until, uint32_t *first)
{
   const bool submission_is_enough = flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE;
   const bool may_be_later = submission_is_enough || flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT;

   do {
      uint32_t done = 0;
      for (uint32_t i = count; i--;) {
         struct fence fence;
         const bool submitted = syncobj_find_fence(handles[i], points ? points[i] : 0, &fence);
         if (!syncobj_exists(handles[i]) || (!submitted && !may_be_later))
            return -EINVAL;
         if (submitted && (submission_is_enough || fence_is_signalled(fence)))
            done++, *first = i;
      }
      if (done == count || (done && !(flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL)))
         return 0;
   } while (jobs_await_news(until));
   return -ETIME;
}

static int
create(struct drm_syncobj_create *arg)
{
   arg->handle = handles_add(&objects, allocate(sizeof(struct syncobj)));
   if (arg->flags & DRM_SYNCOBJ_CREATE_SIGNALED)
      syncobj_add_fence(arg->handle, 0, (struct fence){ 0 });
   return 0;
}

static int
destroy(const struct drm_syncobj_destroy *arg)
{
   struct syncobj *object = handles_remove(&objects, arg->handle);
   if (!object)
      return -EINVAL;

   free(object->points);
   free(object);
   return 0;
}

static int
for_each(unsigned number, const uint32_t *handles, uint64_t *points, uint32_t count, uint32_t flags)
{
   for (uint32_t i = 0; i < count; i++) {
      if (!syncobj_exists(handles[i]))
         return -ENOENT;

      if (number == _IOC_NR(DRM_IOCTL_SYNCOBJ_RESET))
         get(handles[i])->count = 0;
      else if (number == _IOC_NR(DRM_IOCTL_SYNCOBJ_QUERY) && points)
         points[i] = query(handles[i], flags & DRM_SYNCOBJ_QUERY_FLAGS_LAST_SUBMITTED);
      else
         syncobj_add_fence(handles[i], points ? points[i] : 0, (struct fence){ 0 });
   }
   return 0;
}

static int
transfer(const struct drm_syncobj_transfer *arg)
{
   struct fence fence;
   if (!syncobj_exists(arg->dst_handle) ||
       !syncobj_find_fence(arg->src_handle, arg->src_point, &fence))
      return -EINVAL;

   syncobj_add_fence(arg->dst_handle, arg->dst_point, fence);
   return 0;
}

/* The shim's sync files hold nothing, so each stands for all that has been submitted. */
static int
import(const struct drm_syncobj_handle *arg)
{
   if (arg->flags != DRM_SYNCOBJ_FD_TO_HANDLE_FLAGS_IMPORT_SYNC_FILE)
      unsupported("a sync object that is shared through a file");
   if (!syncobj_exists(arg->handle))
      return -ENOENT;

   syncobj_add_fence(arg->handle, 0, fence_of_everything());
   return 0;
}

bool
syncobj_serve(unsigned number, void *arg, int *result)
{
   const struct drm_syncobj_array *array = arg;
   const struct drm_syncobj_timeline_array *timelines = arg;
   struct drm_syncobj_wait *wait = arg;
   struct drm_syncobj_timeline_wait *timeline_wait = arg;

   switch (number) {
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_CREATE):
      *result = create(arg);
      return true;
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_DESTROY):
      *result = destroy(arg);
      return true;
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_RESET):
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_SIGNAL):
      *result = for_each(number, (uint32_t *)array->handles, NULL, array->count_handles, 0);
      return true;
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_TIMELINE_SIGNAL):
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_QUERY):
      *result = for_each(number, (uint32_t *)timelines->handles, (uint64_t *)timelines->points,
                         timelines->count_handles, timelines->flags);
      return true;
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_TRANSFER):
      *result = transfer(arg);
      return true;
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE):
      *result = import(arg);
      return true;
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_WAIT):
      *result = wait_for((uint32_t *)wait->handles, NULL, wait->count_handles, wait->flags,
                         wait->timeout_nsec, &wait->first_signaled);
      return true;
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_TIMELINE_WAIT):
      *result = wait_for((uint32_t *)timeline_wait->handles, (uint64_t *)timeline_wait->points,
                         timeline_wait->count_handles, timeline_wait->flags,
                         timeline_wait->timeout_nsec, &timeline_wait->first_signaled);
      return true;
   default:
      return false;
   }
}
