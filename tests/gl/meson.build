# SPDX-License-Identifier: MIT

# Only through its own loader does zink get the options that its assertions look for.
foreach driver, loader : {'llvmpipe' : {}, 'zink' : {'MESA_LOADER_DRIVER_OVERRIDE' : 'zink'}}
  test(
    'gl-' + driver,
    find_program('python3'),
    args : [
      '-B', files('../e2e/run.py'), '--build', meson.project_build_root(),
      '--cases', meson.current_source_dir() / 'cases',
    ],
    env : {'GALLIUM_DRIVER' : driver} + loader,
    protocol : 'tap',
    suite : 'gl',
    # It runs two tests at a time by itself.
    is_parallel : false,
    timeout : 900,
  )
endforeach
