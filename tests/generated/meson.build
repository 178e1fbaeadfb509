# SPDX-License-Identifier: MIT

test(
  'generated',
  find_program('python3'),
  args : ['-B', files('run.py'), '--build', meson.project_build_root()],
  protocol : 'tap',
  suite : 'generated',
  timeout : 900,
)
