# What the simulator counts in the pack's kernels. See docs/statistics.md.
set(baseline "${CMAKE_BINARY_DIR}/${ANDESITE_TESTDIR}/baseline.json")
if(ANDESITE_SANITIZER) # Instrumented kernels spill.
  file(REMOVE "${baseline}")
else()
  configure_file(baseline.json "${baseline}" COPYONLY)
  install(FILES baseline.json DESTINATION "${ANDESITE_TESTDIR}" COMPONENT tests)
endif()

andesite_add_gpu_test(gemm_banks SIMULATOR_ONLY
  SOURCES gemm_banks_test.cpp LIBRARIES andesite-reference nlohmann_json::nlohmann_json)
file(RELATIVE_PATH to_bin "/prefix/${ANDESITE_TESTDIR}" "/prefix/${ANDESITE_BINDIR}")
target_compile_definitions(gemm_banks PRIVATE ANDESITE_TESTS_TO_BIN="${to_bin}"
  ANDESITE_KERNELS_ARE_INSTRUMENTED=$<STREQUAL:${ANDESITE_SANITIZER},ASAN>)
target_compile_options(gemm_banks PRIVATE -O0) # Optimizing the JSON parser would take longer than its run.
