# add_program_test(<name> PROGRAMS ... TARGETS ...): every case of each program, on each target.
function(add_program_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PROGRAMS;TARGETS")
  list(JOIN arg_PROGRAMS : programs)
  list(JOIN arg_TARGETS , targets)
  andesite_add_pytest(${name} PATHS test_programs.py ENVIRONMENT
    "ANDESITE_TEST_SIMULATOR=$<TARGET_FILE:andesite-sim>"
    "ANDESITE_TEST_PROGRAMS=${programs}" "ANDESITE_TEST_TARGETS=${targets}")
endfunction()

if(ANDESITE_OUTSIDE_TESTS)
  add_hipcc_program(hip5_device_code SOURCES device_code.hip FLAGS -O2 -Wno-format)
  add_program_test(hip5_device_code PROGRAMS "${hip5_device_code}" TARGETS ${hipcc_targets})

  add_hipcc_program(hip5_calls SOURCES calls.hip TARGETS gfx90a FLAGS -O1 LINK_FLAGS -Wl,-z,now)
  add_hipcc_program(hip5_graphs SOURCES graphs.hip TARGETS gfx90a FLAGS -O1)
  add_program_test(hip5_calls PROGRAMS "${hip5_calls}" "${hip5_graphs}" TARGETS gfx90a)
endif()

if(NOT ANDESITE_TEST_ROCM6_DIR)
  message(STATUS "Left out of the simulator's tests: a program for HIP 6. `forge test` has it.")
  return()
endif()
set(targets gfx90a gfx942 gfx1100 gfx1201)
list(JOIN targets , list)
set(source "${CMAKE_CURRENT_SOURCE_DIR}/rocm6.hip")
set(object "${CMAKE_CURRENT_BINARY_DIR}/rocm6.o")
andesite_device_command(command gfx942)
list(REMOVE_ITEM command --offload-device-only --no-gpu-bundle-output -nogpulib)
add_custom_command(OUTPUT "${object}"
  COMMAND ${ANDESITE_COMPILER_LAUNCHER} ${command} -O2 -fPIC -Wno-format --offload-arch=${list}
    --offload-compress -mcode-object-version=6 -fgpu-allow-device-init
    "--rocm-device-lib-path=${ANDESITE_TEST_ROCM6_DIR}/lib/amdgcn/bitcode"
    -c "${source}" -o "${object}"
  DEPENDS "${source}" cases.hpp
  JOB_POOL ${CMAKE_JOB_POOL_COMPILE} COMMENT "Building rocm6.o" VERBATIM COMMAND_EXPAND_LISTS)
_andesite_add_test_program(simulator_hip6 SOURCES "${object}"
  LIBRARIES "${ANDESITE_TEST_ROCM6_DIR}/lib/libamdhip64.so.6")
# The real runtime is never loaded, so what it needs itself does not matter.
target_link_options(simulator_hip6 PRIVATE LINKER:-z,now,--allow-shlib-undefined)
set_target_properties(simulator_hip6 PROPERTIES LINKER_LANGUAGE CXX SKIP_BUILD_RPATH ON)
add_program_test(hip6 PROGRAMS $<TARGET_FILE:simulator_hip6> TARGETS ${targets})
