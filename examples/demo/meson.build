# SPDX-License-Identifier: MIT

demo_shaders = []
foreach shader : ['update.comp', 'sprite.vert', 'sprite.frag']
  # The debug information names a file as the command line does.  Compiling in
  # the source directory keeps that name short.
  demo_shaders += custom_target(
    input : shader,
    output : shader + '.h',
    command : [
      'env', '-C', meson.current_source_dir(),
      mesa.get_variable('prog_glslang').full_path(),
      '--quiet', '-V', '-g', '--variable-name', shader.underscorify(), shader,
      '-o', meson.current_build_dir() / shader + '.h',
    ],
  )
endforeach

demo = executable(
  'demo',
  'demo.c', demo_shaders,
  include_directories : mesa.get_variable('inc_include'),
  dependencies : dependency('vulkan').partial_dependency(link_args : true),
)
