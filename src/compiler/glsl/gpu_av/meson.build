# SPDX-License-Identifier: MIT

files_libglsl_gpu_av = files(
  'gl_gpu_av_ir.cpp',
  'gl_gpu_av_link.c',
  'gl_gpu_av_positions.cpp',
  'gl_gpu_av_source.c',
)

idep_glsl_gpu_av = idep_nir_gpu_av

if with_gpu_av
  _libglsl_gpu_av = static_library(
    'glsl_gpu_av',
    [files_libglsl_gpu_av, libglsl_headers],
    c_args : gpu_av_c_args,
    cpp_args : gpu_av_c_args,
    include_directories : [
      inc_include, inc_src, inc_mesa, inc_gallium, inc_gallium_aux, include_directories('..'),
    ],
    dependencies : idep_nir_gpu_av,
    gnu_symbol_visibility : 'hidden',
    build_by_default : false,
  )

  idep_glsl_gpu_av = declare_dependency(link_with : _libglsl_gpu_av, dependencies : idep_nir_gpu_av)
endif
