# SPDX-License-Identifier: MIT
#
# ./gpu-av configures this file from a staging tree in which Mesa, with our
# hooks applied and our src/ linked in, is subprojects/mesa.  See
# docs/building.md.

project(
  'mesa-gpu-av',
  'c', 'cpp',
  license : 'MIT',
  meson_version : '>= 1.4.0',
  default_options : ['c_std=c11', 'cpp_std=c++17'],
)

# Project arguments reach the tests and examples, and none of Mesa's files.
# Meson's own werror option is not used because a subproject may inherit it.
add_project_arguments('-Werror', get_option('test-c-args'), language : ['c', 'cpp'])
add_project_link_arguments(get_option('test-c-args'), language : ['c', 'cpp'])

mesa = subproject('mesa')

subdir('bench')
subdir('examples/demo')
subdir('tests')
