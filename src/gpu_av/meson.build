# SPDX-License-Identifier: MIT

with_gpu_av = get_option('gpu-av') \
  .require(cc.has_function('sigaction') and cc.has_function('open_memstream'),
           error_message : 'gpu-av needs POSIX') \
  .require(dep_zlib.found(), error_message : 'gpu-av needs zlib') \
  .allowed()

# A header, not a global define, so that the option rebuilds only its users.
configure_file(
  output : 'gpu_av_config.h',
  configuration : {'HAVE_GPU_AV' : with_gpu_av.to_int()},
)

inc_gpu_av = [inc_include, include_directories('..')]
# A warning stops our own build, where Mesa is a subproject, but not a build of the fork.
gpu_av_c_args = [
  c_msvc_compat_args,
  meson.is_subproject() ? ['-Werror'] : [],
  get_option('gpu-av-c-args'),
]

files_libgpu_av = files(
  'abi/gpu_av_checks.c',
  'abi/gpu_av_gaps.c',
  'abi/gpu_av_options.c',
  'abi/gpu_av_printf.c',
  'abi/gpu_av_rules.c',
  'abi/gpu_av_sites.c',
  'base/gpu_av_backtrace.c',
  'base/gpu_av_glob.c',
  'base/gpu_av_io.c',
  'base/gpu_av_library.c',
  'base/gpu_av_log.c',
  'base/gpu_av_range_tree.c',
  'base/gpu_av_str_view.c',
  'base/gpu_av_text.c',
  'output/gpu_av_crash.c',
  'output/gpu_av_files.c',
  'output/gpu_av_frames.c',
  'output/gpu_av_heat.c',
  'output/gpu_av_json.c',
  'output/gpu_av_json_lines.c',
  'output/gpu_av_json_log.c',
  'output/gpu_av_names.c',
  'output/gpu_av_passes.c',
  'output/gpu_av_process.c',
  'output/gpu_av_profile.c',
  'output/gpu_av_profiler.c',
  'output/gpu_av_progress.c',
  'output/gpu_av_render.c',
  'output/gpu_av_save.c',
  'output/gpu_av_session.c',
  'output/gpu_av_site_counts.c',
  'output/gpu_av_suppress.c',
  'output/gpu_av_trace.c',
  'output/gpu_av_watcher.c',
  'results/gpu_av_address_map.c',
  'results/gpu_av_address_table.c',
  'results/gpu_av_arithmetic.c',
  'results/gpu_av_decode.c',
  'results/gpu_av_explain.c',
  'results/gpu_av_explain_contents.c',
  'results/gpu_av_result_buffer.c',
  'shader/gpu_av_excerpt.c',
  'shader/gpu_av_glsl.c',
  'shader/gpu_av_line_index.c',
  'shader/gpu_av_lines.c',
  'shader/gpu_av_registry.c',
  'shader/gpu_av_shader.c',
  'shader/gpu_av_spirv.c',
)

idep_gpu_av = declare_dependency(dependencies : idep_mesautil)

if with_gpu_av
  # Mesa's own dependency asks for a later version than showing a few instructions needs.
  _dep_spirv_tools = dependency('SPIRV-Tools', version : '>= 2022.1', required : false)
  _spirv_tools = []
  if _dep_spirv_tools.found()
    _spirv_tools = declare_dependency(
      compile_args : '-DGPU_AV_HAVE_SPIRV_TOOLS',
      dependencies : [_dep_spirv_tools, cc.find_library('stdc++', required : false)],
    )
  endif

  _libgpu_av = static_library(
    'gpu_av',
    files_libgpu_av,
    include_directories : inc_gpu_av,
    c_args : gpu_av_c_args,
    dependencies : [idep_mesautil, dep_dl, dep_zlib, _spirv_tools],
    gnu_symbol_visibility : 'hidden',
    build_by_default : false,
  )

  idep_gpu_av = declare_dependency(
    include_directories : inc_gpu_av,
    link_with : _libgpu_av,
    link_args : get_option('gpu-av-c-args'),
    dependencies : idep_mesautil,
  )

  subdir('tests')
endif
