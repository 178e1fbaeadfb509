# SPDX-License-Identifier: MIT

files_libvulkan_gpu_av = files(
  'vk_gpu_av_actions.c',
  'vk_gpu_av_addresses.c',
  'vk_gpu_av_attachments.c',
  'vk_gpu_av_barriers.c',
  'vk_gpu_av_binaries.c',
  'vk_gpu_av_builds.c',
  'vk_gpu_av_caches.c',
  'vk_gpu_av_cells.c',
  'vk_gpu_av_command_buffers.c',
  'vk_gpu_av_compile.c',
  'vk_gpu_av_copies.c',
  'vk_gpu_av_descriptor_buffers.c',
  'vk_gpu_av_descriptor_heaps.c',
  'vk_gpu_av_device.c',
  'vk_gpu_av_feedback.c',
  'vk_gpu_av_frames.c',
  'vk_gpu_av_generated.c',
  'vk_gpu_av_heap.c',
  'vk_gpu_av_heat.c',
  'vk_gpu_av_indirect.c',
  'vk_gpu_av_indirect_commands.c',
  'vk_gpu_av_inputs.c',
  'vk_gpu_av_labels.c',
  'vk_gpu_av_layouts.c',
  'vk_gpu_av_message_ids.c',
  'vk_gpu_av_messengers.c',
  'vk_gpu_av_meta.c',
  'vk_gpu_av_objects.c',
  'vk_gpu_av_opaque.c',
  'vk_gpu_av_order.c',
  'vk_gpu_av_pages.c',
  'vk_gpu_av_passes.c',
  'vk_gpu_av_pipelines.c',
  'vk_gpu_av_programs.c',
  'vk_gpu_av_progress.c',
  'vk_gpu_av_queue.c',
  'vk_gpu_av_recording.c',
  'vk_gpu_av_report.c',
  'vk_gpu_av_resources.c',
  'vk_gpu_av_result_buffers.c',
  'vk_gpu_av_set_bindings.c',
  'vk_gpu_av_sets.c',
  'vk_gpu_av_shader_objects.c',
  'vk_gpu_av_structure_table.c',
  'vk_gpu_av_structures.c',
  'vk_gpu_av_timers.c',
  'vk_gpu_av_tool.c',
  'vk_gpu_av_transfers.c',
  'vk_gpu_av_unset.c',
  'vk_gpu_av_vertex_input.c',
  'vk_gpu_av_views.c',
  'vk_gpu_av_waits.c',
  'vk_gpu_av_writes.c',
)

idep_vulkan_gpu_av = idep_nir_gpu_av

if with_gpu_av
  vk_gpu_av_entrypoints = custom_target(
    'vk_gpu_av_entrypoints',
    input : [vk_entrypoints_gen, vk_api_xml],
    output : ['vk_gpu_av_entrypoints.h', 'vk_gpu_av_entrypoints.c'],
    command : [
      prog_python, '@INPUT0@', '--xml', '@INPUT1@', '--proto', '--weak',
      '--out-h', '@OUTPUT0@', '--out-c', '@OUTPUT1@',
      '--beta', with_vulkan_beta.to_string(),
      '--device-prefix', 'vk_gpu_av',
      '--device-prefix', 'vk_gpu_av_checks',
      '--device-prefix', 'vk_gpu_av_contents',
    ],
    depend_files : vk_entrypoints_gen_depend_files,
  )

  _libvulkan_gpu_av = static_library(
    'vulkan_gpu_av',
    [files_libvulkan_gpu_av, vk_gpu_av_entrypoints],
    c_args : gpu_av_c_args,
    dependencies : [vulkan_runtime_deps, idep_vulkan_lite_runtime_headers, idep_nir_gpu_av],
    gnu_symbol_visibility : 'hidden',
    build_by_default : false,
  )

  # The table refers to the wrappers weakly, which would not pull them out of an archive.
  idep_vulkan_gpu_av = declare_dependency(
    link_whole : _libvulkan_gpu_av,
    dependencies : idep_nir_gpu_av,
  )
endif
