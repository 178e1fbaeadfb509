# SPDX-License-Identifier: MIT

# The executor runs only on the machine that built it, and must be fast in every variant.  It plays
# the hardware, so sanitizers are not to judge its accesses.
executor_args = meson.get_compiler('c').get_supported_arguments(
  '-march=native',
  '-ftree-vectorize',
  '-ffp-contract=off',
  '-fno-math-errno',
  '-fno-strict-aliasing',
  '-fno-sanitize=all',
)

dep_llvm = mesa.get_variable('dep_llvm')
llvm_library = dep_llvm.get_variable(cmake : 'LLVM_LIBRARY_DIR', configtool : 'libdir') / 'libLLVM.so'
amd_includes = []
foreach name : ['inc_include', 'inc_src', 'inc_amd', 'inc_amd_common', 'inc_gallium', 'inc_gallium_aux']
  amd_includes += mesa.get_variable(name)
endforeach

tessellator_files = []
foreach file : mesa.get_variable('files_libgallium')
  if import('fs').name(file).endswith('tessellator.cpp')
    tessellator_files += file
  endif
endforeach

executor = shared_library(
  'amdgpu_emu',
  files(
    'access.c',
    'alu.c',
    'alu_bind.c',
    'alu_ops.c',
    'assembly.c',
    'cache.c',
    'clip.c',
    'compute.c',
    'control.c',
    'copy_shader.c',
    'decode.c',
    'depth.c',
    'disassemble.c',
    'format.c',
    'fragment.c',
    'geometry.c',
    'gpu.c',
    'image.c',
    'ioctl.c',
    'jobs.c',
    'lanes.c',
    'lds.c',
    'memory.c',
    'order.c',
    'output.c',
    'packets_launch.c',
    'packets_memory.c',
    'packets_state.c',
    'packets_sync.c',
    'queue.c',
    'raster.c',
    'ray.c',
    'sample.c',
    'syncobj.c',
    'tessellation.c',
    'varyings.c',
    'vm.c',
    'wave.c',
  ),
  tessellator_files,
  c_args : [mesa.get_variable('pre_args'), executor_args, '-DLLVM_LIBRARY="@0@"'.format(llvm_library)],
  cpp_args : [mesa.get_variable('pre_args'), '-w', '-fno-exceptions', '-fno-sanitize=all'],
  override_options : ['optimization=2'],
  gnu_symbol_visibility : 'hidden',
  include_directories : amd_includes,
  dependencies : [
    dep_llvm.partial_dependency(compile_args : true, includes : true),
    mesa.get_variable('idep_amd_generated_headers'),
    mesa.get_variable('idep_mesautil').partial_dependency(includes : true, sources : true),
    mesa.get_variable('dep_m'),
    dependency('dl'),
    dependency('threads'),
  ],
  build_by_default : false,
)
test_depends += executor
