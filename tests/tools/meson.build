# SPDX-License-Identifier: MIT

foreach name : [
  'bench',
  'launcher',
  'layers',
  'packages',
  'patches',
  'regress',
  'regress_piglit',
  'sources',
  'staging',
  'testing',
]
  test(
    name,
    find_program('python3'),
    args : [files('tap.py'), 'test_' + name],
    protocol : 'tap',
    suite : 'tools',
    timeout : 300,
  )
endforeach
