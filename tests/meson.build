# SPDX-License-Identifier: MIT

# What must be built before the tests run, apart from the drivers, which
# tools/drivers.py lists.  Each directory appends its own.
test_depends = [mesa.get_variable('libvulkan_lvp')]

subdir('unit')
subdir('nir')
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
