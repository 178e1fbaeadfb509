# SPDX-License-Identifier: MIT

# What must be built before the tests run, apart from the drivers, which
# tools/drivers.py lists.  Each directory appends its own.
test_depends = [mesa.get_variable('libvulkan_lvp')]

foreach directory : ['unit', 'nir', 'e2e', 'tools']
  if import('fs').exists(directory / 'meson.build')
    subdir(directory)
  endif
endforeach

alias_target('gpu-av-tests', test_depends)
