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

executor = shared_library(
  'amdgpu_emu',
  files('alu.c', 'cp.c', 'decode.c', 'image.c', 'kernel.c', 'launch.c', 'memory.c', 'raster.c', 'ray.c', 'wave.c'),
  c_args : [executor_args, '-D_GNU_SOURCE', '-U_FILE_OFFSET_BITS', '-DLLVM_LIBRARY="@0@"'.format(llvm_library)],
  override_options : ['optimization=2', 'c_std=gnu11'],
  gnu_symbol_visibility : 'hidden',
  include_directories : mesa.get_variable('inc_include'),
  dependencies : [
    dep_llvm.partial_dependency(compile_args : true, includes : true),
    mesa.get_variable('dep_m'),
    dependency('dl'),
    dependency('threads'),
  ],
  build_by_default : false,
)
test_depends += executor
