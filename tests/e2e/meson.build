# SPDX-License-Identifier: MIT

# The exported fork has this directory too, as src/gpu_av/tests/e2e.
in_fork = meson.project_name() == 'mesa'

e2e_player = executable(
  'e2e-player',
  files(
    'player/addresses.c',
    'player/builds.c',
    'player/commands.c',
    'player/copies.c',
    'player/descriptors.c',
    'player/device.c',
    'player/generated.c',
    'player/heaps.c',
    'player/main.c',
    'player/pipelines.c',
    'player/present.c',
    'player/rays.c',
    'player/resources.c',
    'player/signals.c',
    'player/transfers.c',
  ),
  c_args : ['-D_POSIX_C_SOURCE=200809L'],
  # Mesa's Vulkan headers are newer than the loader's may be.
  include_directories : in_fork ? inc_include : mesa.get_variable('inc_include'),
  dependencies : [dependency('vulkan').partial_dependency(link_args : true), dependency('threads')],
)
if in_fork
  subdir_done()
endif

test_depends += [e2e_player, demo]

test(
  'e2e',
  find_program('python3'),
  args : ['-B', files('run.py'), '--build', meson.project_build_root()],
  protocol : 'tap',
  suite : 'e2e',
  # It runs two tests at a time by itself.
  is_parallel : false,
  timeout : 1800,
)

# lavapipe reports and reads the address table in C.  This has it run the code that GPUs get.
test(
  'e2e-portable',
  find_program('python3'),
  args : ['-B', files('run.py'), '--build', meson.project_build_root()],
  env : {'LVP_GPU_AV_PORTABLE' : '1'},
  protocol : 'tap',
  suite : 'e2e-portable',
  is_parallel : false,
  timeout : 1800,
)
