# SPDX-License-Identifier: MIT

radv_spy = shared_module(
  'spy',
  files('spy.c'),
  c_args : ['-D_GNU_SOURCE'],
  include_directories : mesa.get_variable('inc_include'),
  dependencies : dependency('dl'),
)
test_depends += radv_spy

run_e2e = ['-B', files('../e2e/run.py'), '--build', meson.project_build_root()]

# One chip is enough for these.
long_tests = ['--except', 'load/']

foreach chip : ['polaris10', 'vega10', 'navi21', 'navi31', 'gfx1201']
  foreach name, arguments : {
    'e2e' : chip == 'navi21' ? [] : long_tests,
    'radv' : ['--cases', meson.current_source_dir() / 'cases'],
    'executor' : ['--cases', meson.current_source_dir() / '../executor/cases'],
  }
    test(
      '@0@-@1@'.format(name, chip),
      find_program('python3'),
      args : [run_e2e, '--chip', chip, arguments],
      env : {'GPU_AV_SPY' : radv_spy.full_path()},
      protocol : 'tap',
      suite : 'radv',
      # It runs two tests at a time by itself.
      is_parallel : false,
      timeout : 1800,
    )
  endforeach
endforeach
