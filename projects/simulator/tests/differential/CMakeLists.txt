# These tests write their own programs, and so need the compilers. See docs/instructions.md.
andesite_compile_device_as("")
set(script "${Python3_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/differential.py")
set(first TRUE)
andesite_amd_targets(amd_targets ${ANDESITE_GPU_TARGETS})
foreach(target IN LISTS amd_targets)
  andesite_target_device(device ${target})
  andesite_target_property(architecture ${device} architecture)
  andesite_target_slug(slug ${target})
  string(REGEX REPLACE ":.*" "" processor ${device})
  andesite_device_command(command ${processor})
  set(setup "${CMAKE_CURRENT_BINARY_DIR}/${slug}.setup")
  file(GENERATE OUTPUT "${setup}" CONTENT "processor=${processor}
architecture=${architecture}
launcher=${ANDESITE_COMPILER_LAUNCHER}
compile=${command}
link=${CMAKE_CXX_COMPILER}
simulator=$<TARGET_FILE:andesite-sim>
folder=${CMAKE_CURRENT_BINARY_DIR}/programs
")

  andesite_add_test(differential.${slug} COMMAND ${script} "${setup}" --seeds 0-3)
  andesite_add_test(differential_more.${slug} TIER standard COMMAND ${script} "${setup}" --seeds 4-19)
  # Debian's hipcc cannot build for these, so they get the most programs. Clang 22.1 crashes on
  # those of the seeds 21 and 45.
  if(processor MATCHES "^gfx(950|1100|1201|1250)$")
    andesite_add_test(differential_levels.${slug} TIER standard
      COMMAND ${script} "${setup}" --seeds 20 --levels O0 O1 O2 O3 Os)
    andesite_add_test(differential_most.${slug} TIER comprehensive
      COMMAND ${script} "${setup}" --seeds 22-44 46-59)
  endif()
  if(first)
    andesite_add_pytest(differential_reports PATHS test_reports.py
      ENVIRONMENT "ANDESITE_TEST_SETUP=${setup}")
    set(first FALSE)
  endif()
endforeach()
