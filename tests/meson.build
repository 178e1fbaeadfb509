# SPDX-License-Identifier: MIT

# What must be built before the tests run, apart from the drivers, which
# tools/drivers.py lists.  Each directory appends its own.
test_depends = [mesa.get_variable('libvulkan_lvp')]

# These two suites are in src/, beside what they test.
foreach suite : ['unit', 'nir']
  foreach name, program : mesa.get_variable('gpu_av_@0@_tests'.format(suite), {})
    test_depends += program
    test(name, program, protocol : 'tap', suite : suite)
  endforeach
endforeach

subdir('e2e')
subdir('executor')
subdir('fuzz')
subdir('generated')
subdir('gl')
subdir('radv')
subdir('report')
subdir('ship')
subdir('tools')

alias_target('gpu-av-tests', test_depends)
