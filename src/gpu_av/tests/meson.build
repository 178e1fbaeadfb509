# SPDX-License-Identifier: MIT

# Each is a program that is written with unit.h.
_sources = [
  'address_map_test.c',
  'decode_test.c',
  'harm_test.c',
  'line_index_test.c',
  'options_test.c',
  'printf_test.c',
  'process_test.c',
  'profile_test.c',
  'profiler_test.c',
  'result_buffer_test.c',
  'session_test.c',
  'shader_test.c',
  'sites_test.c',
  'spirv_test.c',
  'suppress_test.c',
  'thread_clock_test.c',
]

gpu_av_unit_tests = {}
foreach source : _sources
  _name = '' + source.replace('_test.c', '')
  _program = executable(
    source.replace('.c', ''),
    source,
    c_args : [gpu_av_c_args],
    dependencies : [idep_gpu_av, idep_parson],
    build_by_default : with_tests,
  )
  gpu_av_unit_tests += {_name : _program}
  if with_tests
    test('gpu_av-' + _name, _program, protocol : 'tap', suite : 'gpu_av')
  endif
endforeach

if with_tests and import('fs').is_dir('e2e')
  subdir('e2e')
endif
