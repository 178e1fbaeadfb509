# SPDX-License-Identifier: MIT

foreach name : ['reading', 'summing', 'gaps', 'diff', 'outputs']
  test(
    'report-' + name,
    find_program('python3'),
    args : ['-B', files('../tools/tap.py'), 'tests.report.test_' + name],
    protocol : 'tap',
    suite : 'report',
    timeout : 300,
  )
endforeach
