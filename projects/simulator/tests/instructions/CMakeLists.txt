if(ANDESITE_HOST_PREFIX)
  return()
endif()

_andesite_llvm_config(assembler --link-static --libfiles amdgpuasmparser)
separate_arguments(assembler)
andesite_add_test(simulator_instructions_test
  SOURCES answers_test.cpp census_test.cpp machine.cpp machine_code.cpp rounding_test.cpp
  LIBRARIES andesite-sim-engine ${assembler} andesite-sim-llvm
  ENVIRONMENT "ANDESITE_TEST_PAGE=${PROJECT_SOURCE_DIR}/../../docs/instructions.md")
target_compile_options(simulator_instructions_test PRIVATE -O0)
