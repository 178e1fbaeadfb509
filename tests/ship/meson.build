# SPDX-License-Identifier: MIT

foreach name : ['docs', 'export', 'install', 'watch', 'wayland']
  test(
    name,
    find_program('python3'),
    args : ['-B', files('../tools/tap.py'), 'test_' + name],
    env : {'PYTHONPATH' : meson.current_source_dir(), 'BUILD' : meson.project_build_root()},
    protocol : 'tap',
    suite : 'ship',
    timeout : 600,
  )
endforeach
