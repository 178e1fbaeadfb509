# SPDX-License-Identifier: MIT

foreach name : ['reading', 'summing', 'costs', 'gaps', 'diff', 'outputs', 'page', 'exports']
  test(
    'report-' + name,
    find_program('python3'),
    args : ['-B', files('../tools/tap.py'), 'tests.report.test_' + name],
    protocol : 'tap',
    suite : 'report',
    timeout : 300,
  )
endforeach
