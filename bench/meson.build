# SPDX-License-Identifier: MIT

bench = executable(
  'bench',
  files('device.c', 'main.c', 'workloads.c'),
  c_args : ['-D_POSIX_C_SOURCE=200809L'],
  include_directories : mesa.get_variable('inc_include'),
  dependencies : dependency('vulkan').partial_dependency(link_args : true),
  build_by_default : false,
)
