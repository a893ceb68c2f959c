# These tests choose their own devices, so their kernels are the same in every build.
set(folder "${CMAKE_CURRENT_BINARY_DIR}")

# compile_bundle(<output> <flag>...): kernels.hip for gfx942, and for the targets that the flags add.
function(compile_bundle output)
  andesite_device_command(command gfx942)
  list(REMOVE_ITEM command --offload-device-only --no-gpu-bundle-output)
  set(source "${CMAKE_CURRENT_SOURCE_DIR}/kernels.hip")
  add_custom_command(OUTPUT "${folder}/${output}"
    COMMAND ${ANDESITE_COMPILER_LAUNCHER} ${command} -O1 -gline-tables-only ${ARGN}
      -c "${source}" -o "${folder}/${output}"
    DEPENDS "${source}" kernels.hpp ../kernels/device.hpp
    JOB_POOL ${CMAKE_JOB_POOL_COMPILE} COMMENT "Building ${output}" VERBATIM COMMAND_EXPAND_LISTS)
endfunction()

compile_bundle(kernels.o -fPIC -mcode-object-version=6
  --offload-arch=gfx1201,gfx11-generic,gfx1100,gfx90a:xnack+,gfx90a:xnack-)
compile_bundle(plain.bundle --offload-device-only --offload-arch=gfx1201)
compile_bundle(compressed.bundle --offload-device-only --offload-arch=gfx1201 --offload-compress)
add_custom_target(simulator_bundles ALL
  DEPENDS "${folder}/kernels.o" "${folder}/plain.bundle" "${folder}/compressed.bundle")

# It leaves HIP's functions undefined.
add_library(simulator_kernel_library MODULE "${folder}/kernels.o")
set_target_properties(simulator_kernel_library PROPERTIES
  LINKER_LANGUAGE CXX LIBRARY_OUTPUT_DIRECTORY "${folder}")
_andesite_add_test_program(simulator_run_kernel SOURCES run_kernel.cpp "${folder}/kernels.o"
  LIBRARIES andesite-sim-hip andesite-sim-settings)
_andesite_add_test_program(simulator_devices_test
  SOURCES compiled_test.cpp damage_test.cpp "${folder}/kernels.o"
  LIBRARIES simulator_test_support ${CMAKE_DL_LIBS})
target_compile_options(simulator_devices_test PRIVATE -O0)
foreach(user simulator_kernel_library simulator_run_kernel simulator_devices_test)
  add_dependencies(${user} simulator_bundles)
endforeach()

set(environment "ANDESITE_TEST_LIBRARY=$<TARGET_FILE:simulator_kernel_library>"
  "ANDESITE_TEST_BUNDLE=${folder}/plain.bundle"
  "ANDESITE_TEST_COMPRESSED_BUNDLE=${folder}/compressed.bundle")
andesite_add_test(compiled ENVIRONMENT ${environment}
  COMMAND $<TARGET_FILE:andesite-sim>
    --target gfx942,gfx1201,gfx1100,gfx1101,gfx90a:xnack+,gfx90a:xnack-,gfx900 --
    $<TARGET_FILE:simulator_devices_test> --gtest_filter=Compiled.*)
andesite_add_test(damage ENVIRONMENT ${environment}
  COMMAND $<TARGET_FILE:andesite-sim> --target gfx942,gfx1201 --threads 1 --instruction-limit 20000 --
    $<TARGET_FILE:simulator_devices_test> --gtest_filter=Damage.*)
andesite_add_pytest(bundles PATHS test_bundles.py ENVIRONMENT ${environment}
  "ANDESITE_TEST_SIMULATOR=$<TARGET_FILE:andesite-sim>")
andesite_add_pytest(options PATHS test_options.py ENVIRONMENT
  "ANDESITE_TEST_SIMULATOR=$<TARGET_FILE:andesite-sim>"
  "ANDESITE_TEST_PROGRAM=$<TARGET_FILE:simulator_run_kernel>")
