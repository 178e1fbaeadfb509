# SPDX-License-Identifier: MIT

files_libnir_gpu_av = files(
  'nir_gpu_av_access.c',
  'nir_gpu_av_account.c',
  'nir_gpu_av_arrays.c',
  'nir_gpu_av_barriers.c',
  'nir_gpu_av_bounds.c',
  'nir_gpu_av_buffers.c',
  'nir_gpu_av_builder.c',
  'nir_gpu_av_cells.c',
  'nir_gpu_av_contraction.c',
  'nir_gpu_av_exits.c',
  'nir_gpu_av_expand.c',
  'nir_gpu_av_floats.c',
  'nir_gpu_av_formulas.c',
  'nir_gpu_av_frames.c',
  'nir_gpu_av_groups.c',
  'nir_gpu_av_images.c',
  'nir_gpu_av_indirect.c',
  'nir_gpu_av_lines.c',
  'nir_gpu_av_loops.c',
  'nir_gpu_av_lower.c',
  'nir_gpu_av_mark.c',
  'nir_gpu_av_matrices.c',
  'nir_gpu_av_merge.c',
  'nir_gpu_av_mesh.c',
  'nir_gpu_av_nan.c',
  'nir_gpu_av_nofma.c',
  'nir_gpu_av_nonuniform.c',
  'nir_gpu_av_overlaps.c',
  'nir_gpu_av_pointers.c',
  'nir_gpu_av_prints.c',
  'nir_gpu_av_prune.c',
  'nir_gpu_av_races.c',
  'nir_gpu_av_rays.c',
  'nir_gpu_av_record.c',
  'nir_gpu_av_report.c',
  'nir_gpu_av_runs.c',
  'nir_gpu_av_shadow.c',
  'nir_gpu_av_split.c',
  'nir_gpu_av_texels.c',
  'nir_gpu_av_time.c',
  'nir_gpu_av_undefined.c',
  'nir_gpu_av_uniformity.c',
  'nir_gpu_av_uninit.c',
  'nir_gpu_av_uses.c',
  'nir_gpu_av_vertices.c',
  'nir_gpu_av_workgroup.c',
)

idep_nir_gpu_av = declare_dependency(dependencies : [idep_gpu_av, idep_nir])

if with_gpu_av
  _libnir_gpu_av = static_library(
    'nir_gpu_av',
    files_libnir_gpu_av,
    c_args : [gpu_av_c_args, no_override_init_args],
    dependencies : idep_nir_gpu_av,
    gnu_symbol_visibility : 'hidden',
    build_by_default : false,
  )

  idep_nir_gpu_av = declare_dependency(link_with : _libnir_gpu_av, dependencies : idep_nir_gpu_av)
endif
