/* SPDX-License-Identifier: MIT */

/* Mesa's draws share their code, and one entry point calls another.  So the application's call
 * is noted by wrappers in the context's dispatch table, which cost nothing where they are not.
 */

#include "gpu_av/base/gpu_av_wrap.h"
#include "main/context.h"
#include "dispatch.h"
#include "st_gpu_av_private.h"

#define POINTER  const GLvoid *
#define POINTERS const GLvoid *const *
#define INTS     const GLint *
#define ELEMENTS GLenum, GLsizei, GLenum, POINTER

/* The entry point, and its parameters' number and types. */
#define COMMANDS(X)                                                                                \
   X(CallList, 1, GLuint)                                                                          \
   X(CallLists, 3, GLsizei, GLenum, POINTER)                                                       \
   X(DispatchCompute, 3, GLuint, GLuint, GLuint)                                                   \
   X(DispatchComputeGroupSizeARB, 6, GLuint, GLuint, GLuint, GLuint, GLuint, GLuint)               \
   X(DispatchComputeIndirect, 1, GLintptr)                                                         \
   X(DrawArrays, 3, GLenum, GLint, GLsizei)                                                        \
   X(DrawArraysIndirect, 2, GLenum, POINTER)                                                       \
   X(DrawArraysInstanced, 4, GLenum, GLint, GLsizei, GLsizei)                                      \
   X(DrawArraysInstancedBaseInstance, 5, GLenum, GLint, GLsizei, GLsizei, GLuint)                  \
   X(DrawElements, 4, ELEMENTS)                                                                    \
   X(DrawElementsBaseVertex, 5, ELEMENTS, GLint)                                                   \
   X(DrawElementsIndirect, 3, GLenum, GLenum, POINTER)                                             \
   X(DrawElementsInstanced, 5, ELEMENTS, GLsizei)                                                  \
   X(DrawElementsInstancedBaseInstance, 6, ELEMENTS, GLsizei, GLuint)                              \
   X(DrawElementsInstancedBaseVertex, 6, ELEMENTS, GLsizei, GLint)                                 \
   X(DrawElementsInstancedBaseVertexBaseInstance, 7, ELEMENTS, GLsizei, GLint, GLuint)             \
   X(DrawMeshTasksEXT, 3, GLuint, GLuint, GLuint)                                                  \
   X(DrawMeshTasksIndirectEXT, 1, GLintptr)                                                        \
   X(DrawRangeElements, 6, GLenum, GLuint, GLuint, GLsizei, GLenum, POINTER)                       \
   X(DrawRangeElementsBaseVertex, 7, GLenum, GLuint, GLuint, GLsizei, GLenum, POINTER, GLint)      \
   X(DrawTransformFeedback, 2, GLenum, GLuint)                                                     \
   X(DrawTransformFeedbackInstanced, 3, GLenum, GLuint, GLsizei)                                   \
   X(DrawTransformFeedbackStream, 3, GLenum, GLuint, GLuint)                                       \
   X(DrawTransformFeedbackStreamInstanced, 4, GLenum, GLuint, GLuint, GLsizei)                     \
   X(MultiDrawArrays, 4, GLenum, INTS, INTS, GLsizei)                                              \
   X(MultiDrawArraysIndirect, 4, GLenum, POINTER, GLsizei, GLsizei)                                \
   X(MultiDrawElements, 5, GLenum, INTS, GLenum, POINTERS, GLsizei)                                \
   X(MultiDrawElementsBaseVertex, 6, GLenum, INTS, GLenum, POINTERS, GLsizei, INTS)                \
   X(MultiDrawElementsIndirect, 5, GLenum, GLenum, POINTER, GLsizei, GLsizei)                      \
   X(MultiDrawMeshTasksIndirectCountEXT, 4, GLintptr, GLintptr, GLsizei, GLsizei)                  \
   X(MultiDrawMeshTasksIndirectEXT, 3, GLintptr, GLsizei, GLsizei)                                 \
   X(MultiModeDrawArraysIBM, 5, const GLenum *, INTS, INTS, GLsizei, GLint)                        \
   X(MultiModeDrawElementsIBM, 6, const GLenum *, INTS, GLenum, POINTERS, GLsizei, GLint)

/* The same after the name that users know.  glthread makes up those with a UserBuf. */
#define ALIASES(X)                                                                                 \
   X(DrawElements, DrawElementsUserBuf, 1, POINTER)                                                \
   X(DrawElements, DrawElementsUserBufPacked, 1, POINTER)                                          \
   X(MultiDrawArraysIndirectCount, MultiDrawArraysIndirectCountARB, 5, GLenum, GLintptr, GLintptr, \
     GLsizei, GLsizei)                                                                             \
   X(MultiDrawElements, MultiDrawElementsUserBuf, 7, GLintptr, GLenum, INTS, GLenum, POINTERS,     \
     GLsizei, INTS)                                                                                \
   X(MultiDrawElementsIndirectCount, MultiDrawElementsIndirectCountARB, 6, GLenum, GLenum,         \
     GLintptr, GLintptr, GLsizei, GLsizei)

#define ALL(X) COMMANDS(X) ALIASES(X##_ALIAS) X(Clear, ) X(ClearBufferfv, )

struct st_gpu_av_entry_points {
#define MEMBER(entry, ...)             _glptr_##entry entry;
#define MEMBER_ALIAS(name, entry, ...) MEMBER(entry, )
   ALL(MEMBER)
};

#define DEFINE_ALIAS(name, entry, count, ...)                                                      \
   static void GLAPIENTRY wrap_##entry(GPU_AV_PARAMETERS_##count(__VA_ARGS__))                     \
   {                                                                                               \
      GET_CURRENT_CONTEXT(ctx);                                                                    \
      struct st_gpu_av_context *av = st_gpu_av_context(ctx);                                       \
      const char *outer = av->entry_point;                                                         \
      av->entry_point = outer ? outer : "gl" #name;                                                \
      av->next->entry(GPU_AV_ARGUMENTS_##count);                                                   \
      av->entry_point = outer;                                                                     \
   }
#define DEFINE(entry, ...) DEFINE_ALIAS(entry, entry, __VA_ARGS__)
COMMANDS(DEFINE)
ALIASES(DEFINE_ALIAS)

/* A clear first draws what is held back, which belongs to the pass that it ends. */
static void
note_clear(struct st_gpu_av_context *av, bool is_color)
{
   if (is_color && !av->ctx->Scissor.EnableFlags)
      st_gpu_av_end_pass(av);
}

static void GLAPIENTRY
wrap_Clear(GLbitfield mask)
{
   GET_CURRENT_CONTEXT(ctx);
   st_gpu_av_context(ctx)->next->Clear(mask);
   note_clear(st_gpu_av_context(ctx), mask & GL_COLOR_BUFFER_BIT);
}

static void GLAPIENTRY
wrap_ClearBufferfv(GLenum buffer, GLint index, const GLfloat *value)
{
   GET_CURRENT_CONTEXT(ctx);
   st_gpu_av_context(ctx)->next->ClearBufferfv(buffer, index, value);
   note_clear(st_gpu_av_context(ctx), buffer == GL_COLOR && index == 0);
}

void
st_gpu_av_wrap_entry_points(struct st_gpu_av_context *av)
{
   struct _glapi_table *table = av->ctx->Dispatch.OutsideBeginEnd;
   av->next = ralloc(av, struct st_gpu_av_entry_points);
   if (!av->next)
      return;

#define WRAP(entry, ...)                                                                           \
   av->next->entry = GET_##entry(table);                                                           \
   SET_##entry(table, wrap_##entry);
#define WRAP_ALIAS(name, entry, ...) WRAP(entry, )
   ALL(WRAP)
}

void
st_gpu_av_unwrap_entry_points(struct st_gpu_av_context *av)
{
   struct _glapi_table *table = av->ctx->Dispatch.OutsideBeginEnd;
   if (!av->next)
      return;

#define UNWRAP(entry, ...)             SET_##entry(table, av->next->entry);
#define UNWRAP_ALIAS(name, entry, ...) UNWRAP(entry, )
   ALL(UNWRAP)
}

/* Vertices between glBegin and glEnd are drawn within some later call. */
const char *
st_gpu_av_draw_name(const struct st_gpu_av_context *av)
{
   const struct gl_context *ctx = av->ctx;

   if (ctx->Array._DrawVAO == ctx->vbo_context.VAO)
      return "glEnd";
   if (av->entry_point)
      return av->entry_point;
   return ctx->ListState.CurrentList ? "glNewList" : "glRasterPos";
}
