# SPDX-License-Identifier: MIT

# Xvfb gives a GPU's driver no screen.
on_executor = ['--except', 'delivery/closed-display', '--chip']
radeonsi = {'GALLIUM_DRIVER' : 'radeonsi', 'LIBGL_ALWAYS_SOFTWARE' : '0'}

# Only through its own loader does zink get the options that its assertions look for.
foreach name, how : {
  'llvmpipe' : {'env' : {'GALLIUM_DRIVER' : 'llvmpipe'}},
  'zink' : {'env' : {'GALLIUM_DRIVER' : 'zink', 'MESA_LOADER_DRIVER_OVERRIDE' : 'zink'}},
  'navi21' : {'env' : radeonsi, 'args' : [on_executor, 'navi21']},
  'navi31' : {'env' : radeonsi, 'args' : [on_executor, 'navi31']},
}
  test(
    'gl-' + name,
    find_program('python3'),
    args : [
      '-B', files('../e2e/run.py'), '--build', meson.project_build_root(),
      '--cases', meson.current_source_dir() / 'cases', how.get('args', []),
    ],
    env : how['env'],
    protocol : 'tap',
    suite : 'gl',
    # It runs two tests at a time by itself.
    is_parallel : false,
    timeout : 900,
  )
endforeach
