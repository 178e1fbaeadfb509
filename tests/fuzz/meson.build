# SPDX-License-Identifier: MIT

# Here each target is a unit test.  ./gpu-av fuzz builds the same with libFuzzer.
foreach name : ['binary', 'decode', 'filter', 'options', 'printf', 'spirv', 'suppress']
  program = executable(
    name + '_fuzzer',
    name + '_fuzzer.c',
    c_args : mesa.get_variable('pre_args'),
    dependencies : [mesa.get_variable('idep_gpu_av'), mesa.get_variable('idep_parson')],
    build_by_default : false,
  )
  test_depends += program
  test('fuzz-' + name, program, protocol : 'tap', suite : 'unit')
endforeach
