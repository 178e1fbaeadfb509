# SPDX-License-Identifier: MIT

fs = import('fs')

demo_shaders = []
foreach shader : ['update.comp', 'sprite.vert', 'sprite.frag', '../contraction/fit.comp']
  name = fs.name(shader)
  # The debug information names a file as the command line does.  Compiling in
  # the source directory keeps that name short.
  demo_shaders += custom_target(
    input : shader,
    output : name + '.h',
    command : [
      'env', '-C', fs.parent(meson.current_source_dir() / shader),
      mesa.get_variable('prog_glslang').full_path(),
      '--quiet', '-V', '-g', '--variable-name', name.underscorify(), name,
      '-o', meson.current_build_dir() / name + '.h',
    ],
  )
endforeach

demo = executable(
  'demo',
  'demo.c', demo_shaders,
  include_directories : mesa.get_variable('inc_include'),
  dependencies : dependency('vulkan').partial_dependency(link_args : true),
)
