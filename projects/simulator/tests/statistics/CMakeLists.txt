# These tests write their own kernels, and so need the device compiler.
andesite_compile_device_as("") # the counts are those of uninstrumented code
andesite_declare_device_sources(statistics_kernels SOURCES kernels.hip)
set(first TRUE)
andesite_amd_targets(amd_targets ${ANDESITE_GPU_TARGETS})
foreach(target IN LISTS amd_targets)
  andesite_target_device(device ${target})
  andesite_target_slug(slug ${target})
  string(REGEX REPLACE ":.*" "" processor ${device})
  andesite_device_command(command ${processor})
  set(command_file "${CMAKE_CURRENT_BINARY_DIR}/${slug}.command")
  file(GENERATE OUTPUT "${command_file}" CONTENT "${command}")
  set(environment ANDESITE_PROCESSOR=${processor} "ANDESITE_DEVICE_COMMAND=${command_file}"
    "ANDESITE_TEST_SIMULATOR=$<TARGET_FILE:andesite-sim>")

  andesite_add_pytest(statistics.${slug} PATHS test_counts.py test_resources.py
    ENVIRONMENT ${environment})
  if(first)
    andesite_add_pytest(statistics_file PATHS test_file.py ENVIRONMENT ${environment})
    set(first FALSE)
  endif()
endforeach()
