# SPDX-License-Identifier: MIT

# Each is a program that is written with unit.h and shader_fixture.h.
_sources = [
  'expand_test.c',
  'lines_test.c',
  'mark_test.c',
  'rules_test.c',
  'speed_test.c',
]

gpu_av_nir_tests = {}
foreach source : _sources
  _name = 'nir-' + source.replace('_test.c', '')
  _program = executable(
    source.replace('.c', ''),
    source,
    c_args : [gpu_av_c_args, no_override_init_args],
    dependencies : idep_nir_gpu_av,
    build_by_default : with_tests,
  )
  gpu_av_nir_tests += {_name : _program}
  if with_tests
    test('gpu_av-' + _name, _program, protocol : 'tap', suite : 'gpu_av')
  endif
endforeach
