# SPDX-License-Identifier: MIT

foreach name, arguments : {
  'generated' : [],
  'generated-portable' : ['--first', '60'],
  'generated-navi21' : ['--chip', 'navi21'],
  'generated-navi31' : ['--first', '120', '--chip', 'navi31'],
  'generated-planted' : ['--planted'],
  'generated-planted-navi21' : ['--planted', '--first', '60', '--count', '30', '--chip', 'navi21'],
  'generated-counts' : ['--words', '1,counts', '--count', '40'],
  'generated-opengl' : ['--words', '1,counts', '--count', '40', '--opengl'],
  'generated-counts-portable' : ['--words', '1,counts', '--count', '20', '--first', '40'],
  'generated-counts-navi21' : ['--words', '1,counts', '--count', '20', '--first', '60', '--chip', 'navi21'],
}
  test(
    name,
    find_program('python3'),
    args : ['-B', files('run.py'), '--build', meson.project_build_root(), arguments],
    env : name.endswith('portable') ? {'LVP_GPU_AV_PORTABLE' : '1'} : {},
    protocol : 'tap',
    suite : 'generated',
    timeout : 900,
  )
endforeach
