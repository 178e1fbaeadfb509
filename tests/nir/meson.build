# SPDX-License-Identifier: MIT

# Each name is a program, NAME_test.c, written with unit.h and shader_fixture.h.
foreach name : ['expand', 'lines', 'mark', 'rules', 'speed']
  program = executable(
    name + '_test',
    name + '_test.c',
    c_args : [mesa.get_variable('pre_args'), mesa.get_variable('no_override_init_args')],
    include_directories : include_directories('../unit'),
    dependencies : mesa.get_variable('idep_nir_gpu_av'),
    build_by_default : false,
  )
  test_depends += program
  test('nir-' + name, program, protocol : 'tap', suite : 'nir')
endforeach
