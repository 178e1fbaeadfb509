/* SPDX-License-Identifier: MIT */

/* Gives a linked stage its identity, and its instructions their positions.
 *
 * A hash is registered once, however many programs have the shader.  So the numbering
 * of positions comes from the shader objects, which linking has not touched.
 */

#include "compiler/nir/gpu_av/nir_gpu_av_probes.h"
#include "gpu_av/output/gpu_av_session.h"
#include "gpu_av/shader/gpu_av_glsl.h"
#include "gpu_av/shader/gpu_av_shader.h"
#include "main/glspirv.h"
#include "main/shader_types.h"
#include "gl_gpu_av_program.h"
#include "nir_deref.h"

struct position {
   uint32_t tag, line, column;
   /* NULL outside an #include. */
   const char *path;

   /* These are no part of the order. */
   uint32_t file, offset;
   const char *function;
};

static struct position
position_of(nir_instr *instr)
{
   const nir_instr_debug_info *info = nir_instr_get_debug_info(instr);
   return (struct position){ info->spirv_offset, info->line, info->column, info->filename };
}

static int
compare_paths(const struct position *a, const struct position *b)
{
   return strcmp(a->path ? a->path : "", b->path ? b->path : "");
}

static int
compare_positions(const void *left, const void *right)
{
   const struct position *a = left, *b = right;
   if (a->tag != b->tag)
      return a->tag < b->tag ? -1 : 1;

   const int order = compare_paths(a, b);
   if (order)
      return order;
   if (a->line != b->line)
      return a->line < b->line ? -1 : 1;
   return (a->column > b->column) - (a->column < b->column);
}

/* The application may have replaced the source since it was compiled. */
static const char *
compiled_text(const struct gl_shader *object)
{
   if (object->FallbackSource &&
       !memcmp(object->fallback_source_blake3, object->compiled_source_blake3, BLAKE3_OUT_LEN))
      return object->FallbackSource;
   return !memcmp(object->source_blake3, object->compiled_source_blake3, BLAKE3_OUT_LEN)
             ? object->Source
             : NULL;
}

static void
collect_positions(const struct gl_shader *object, uint32_t file, struct util_dynarray *positions)
{
   nir_foreach_function_impl(impl, object->nir) {
      /* The linker has main() call the function that initializes global variables. */
      const bool is_global = impl->function->is_tmp_globals_wrapper;
      struct position last = { 0 };

      nir_foreach_block(block, impl) {
         nir_foreach_instr(instr, block) {
            struct position position = position_of(instr);
            position.file = file;
            position.function = is_global ? "main" : impl->function->name;
            if (position.line && compare_positions(&position, &last))
               util_dynarray_append(positions, position);
            last = position;
         }
      }
   }
}

/* A source has no name but its object's label.  Else it has the one that MESA_GPU_AV_SAVE gives. */
static void
add_files(const struct gl_shader_program *shader_program, const nir_shader *nir,
          struct util_dynarray *module, struct util_dynarray *positions)
{
   char hash[BLAKE3_HEX_LEN];
   _mesa_blake3_format(hash, nir->info.source_blake3);

   for (unsigned i = 0, count = 0; i < shader_program->NumShaders; i++) {
      const struct gl_shader *object = shader_program->Shaders[i];
      if (object->Stage != nir->info.stage)
         continue;

      char name[64];
      if (count++)
         snprintf(name, sizeof(name), "%.16s-%u.glsl", hash, count);
      else
         snprintf(name, sizeof(name), "%.16s.glsl", hash);

      const char *label = object->Label && object->Label[0] ? object->Label : name;
      collect_positions(object, gpu_av_glsl_add_file(module, label, compiled_text(object)),
                        positions);
   }
}

/* Sorts the positions and drops repeats.  Returns false without memory. */
static bool
add_positions(struct util_dynarray *module, struct util_dynarray *positions)
{
   struct position *all = positions->data;
   const size_t total = util_dynarray_num_elements(positions, struct position);
   size_t kept = 0;
   if (total)
      qsort(all, total, sizeof(*all), compare_positions);

   for (size_t i = 0; i < total; i++) {
      if (kept && !compare_positions(&all[kept - 1], &all[i]))
         continue;

      struct position position = all[i];
      if (position.path) {
         position.file = kept && !compare_paths(&all[kept - 1], &position)
                            ? all[kept - 1].file
                            : gpu_av_glsl_add_file(module, position.path, NULL);
      }

      if ((!kept || strcmp(all[kept - 1].function, position.function) != 0) &&
          !gpu_av_glsl_add_function(module, position.function))
         return false;

      /* The preprocessor squeezes blanks, so a column only tells sites apart. */
      position.offset = gpu_av_glsl_add_position(module, position.file, position.line);
      if (!position.offset)
         return false;
      all[kept++] = position;
   }

   positions->size = kept * sizeof(*all);
   return true;
}

/* In "a[i] = b[j]" the store comes after b.  An access belongs where its variable is named. */
static nir_instr *
namer(nir_instr *instr)
{
   nir_deref_instr *deref = NULL;
   if (instr->type == nir_instr_type_tex)
      deref = nir_get_tex_deref(nir_instr_as_tex(instr), nir_tex_src_texture_deref);
   else if (instr->type == nir_instr_type_intrinsic &&
            nir_intrinsic_infos[nir_instr_as_intrinsic(instr)->intrinsic].num_srcs)
      deref = nir_src_as_deref(nir_instr_as_intrinsic(instr)->src[0]);
   if (!deref)
      return instr;

   /* A parameter's root is in the caller, so prefer the step after it. */
   if (!nir_deref_instr_parent(deref))
      return nir_deref_mode_is_one_of(deref,
                                      nir_var_function_temp | nir_var_uniform | nir_var_image)
                ? instr
                : &deref->instr;

   while (nir_deref_instr_parent(nir_deref_instr_parent(deref)))
      deref = nir_deref_instr_parent(deref);
   return nir_instr_get_debug_info(&deref->instr)->line ? &deref->instr : instr;
}

static void
number_instrs(nir_shader *nir, const struct util_dynarray *positions)
{
   const size_t count = util_dynarray_num_elements(positions, struct position);
   const struct position *last = positions->data;
   nir_function_impl *impl = nir_shader_get_entrypoint(nir);

   /* The tags are needed until all is found.  What the linker has made follows its neighbour. */
   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block) {
         const struct position key = position_of(namer(instr));
         const struct position *found =
            count ? bsearch(&key, positions->data, count, sizeof(key), compare_positions) : NULL;
         last = found ? found : last;
         instr->index = last ? last->offset : 0;
         instr->pass_flags = found != NULL;
      }
   }

   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block) {
         nir_instr_debug_info *info = nir_instr_get_debug_info(instr);
         info->spirv_offset = instr->index;
         info->column = instr->pass_flags ? 1 : NIR_GPU_AV_BORROWED_POSITION;
      }
   }
   nir_progress(true, impl, nir_metadata_control_flow);
}

static struct gpu_av_shader *
identify_glsl(struct gpu_av_session *session, const struct gl_shader_program *shader_program,
              nir_shader *nir)
{
   struct util_dynarray module = UTIL_DYNARRAY_INIT, positions = UTIL_DYNARRAY_INIT;
   struct gpu_av_shader_id id = { .stage = nir->info.stage, .entry = "main" };
   struct gpu_av_shader *shader = NULL;
   memcpy(id.hash, nir->info.source_blake3, sizeof(id.hash));

   gpu_av_glsl_begin(&module);
   add_files(shader_program, nir, &module, &positions);
   if (add_positions(&module, &positions)) {
      number_instrs(nir, &positions);
      shader = gpu_av_shader_get(session, &id, module.data, module.size);
   }

   util_dynarray_fini(&positions);
   util_dynarray_fini(&module);
   return shader;
}

static struct gpu_av_shader *
identify_spirv(struct gpu_av_session *session, const struct gl_shader_spirv_data *data,
               mesa_shader_stage stage)
{
   const uint32_t count = data->NumSpecializationConstants;
   struct gpu_av_specialization *constants = calloc(MAX2(count, 1), sizeof(*constants));
   if (!constants)
      return NULL;

   for (uint32_t i = 0; i < count; i++) {
      constants[i] =
         (struct gpu_av_specialization){ data->SpecializationConstantsIndex[i], sizeof(uint32_t),
                                         data->SpecializationConstantsValue[i] };
   }

   const struct gl_spirv_module *module = data->SpirVModule;
   struct gpu_av_shader_id id = { .stage = stage,
                                  .entry = data->SpirVEntryPoint,
                                  .specialization = constants,
                                  .specialization_count = count };
   _mesa_blake3_compute(module->Binary, module->Length, id.hash);

   struct gpu_av_shader *shader = gpu_av_shader_get(session, &id, module->Binary, module->Length);
   free(constants);
   return shader;
}

struct gpu_av_shader *
gl_gpu_av_identify(struct gpu_av_session *session, const struct gl_shader_program *shader_program,
                   nir_shader *nir)
{
   const struct gl_shader_spirv_data *spirv =
      shader_program->_LinkedShaders[nir->info.stage]->spirv_data;
   return spirv ? identify_spirv(session, spirv, nir->info.stage)
                : identify_glsl(session, shader_program, nir);
}
