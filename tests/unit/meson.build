# SPDX-License-Identifier: MIT

# Each name is a program, NAME_test.c, written with unit.h.
unit_tests = [
  'address_map',
  'decode',
  'harm',
  'result_buffer',
  'line_index',
  'options',
  'printf',
  'process',
  'profile',
  'profiler',
  'session',
  'shader',
  'sites',
  'spirv',
  'suppress',
]

foreach name : unit_tests
  program = executable(
    name + '_test',
    name + '_test.c',
    c_args : mesa.get_variable('pre_args'),
    dependencies : [mesa.get_variable('idep_gpu_av'), mesa.get_variable('idep_parson')],
    build_by_default : false,
  )
  test_depends += program
  test(name, program, protocol : 'tap', suite : 'unit')
endforeach
