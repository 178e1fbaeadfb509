# SPDX-License-Identifier: MIT

files_libst_gpu_av = files(
  'st_gpu_av_batch.c',
  'st_gpu_av_blocks.c',
  'st_gpu_av_cache.c',
  'st_gpu_av_command.c',
  'st_gpu_av_context.c',
  'st_gpu_av_entry_points.c',
  'st_gpu_av_hidden.c',
  'st_gpu_av_list.c',
  'st_gpu_av_outputs.c',
  'st_gpu_av_passes.c',
  'st_gpu_av_program.c',
  'st_gpu_av_report.c',
  'st_gpu_av_variant.c',
)

idep_st_gpu_av = idep_glsl_gpu_av

if with_gpu_av
  _libst_gpu_av = static_library(
    'st_gpu_av',
    [files_libst_gpu_av, main_dispatch_h],
    c_args : gpu_av_c_args,
    include_directories : [inc_include, inc_src, inc_mesa, inc_gallium, inc_gallium_aux],
    dependencies : [idep_libglsl, idep_glsl_gpu_av],
    gnu_symbol_visibility : 'hidden',
    build_by_default : false,
  )

  idep_st_gpu_av = declare_dependency(link_with : _libst_gpu_av, dependencies : idep_glsl_gpu_av)
endif
