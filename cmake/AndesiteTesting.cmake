# Registering tests. Each is labelled with its subproject and every tier that includes it; a GPU
# test also with its target's slug, and with `simulated` or `hardware`.
option(BUILD_TESTING "Build the tests" ON)
set(ANDESITE_HARDWARE_TARGETS "" CACHE STRING "Targets whose tests run on this machine's GPU")
set(ANDESITE_MATRIX_LAYOUTS "$ENV{ANDESITE_MATRIX_LAYOUTS}" CACHE PATH
  "Tables of matrix instruction layouts; adds the tests that compare with them")

if(BUILD_TESTING)
  if(NOT ANDESITE_HOST_PREFIX) # which builds no test program
    enable_testing()
  endif()
  find_package(GTest REQUIRED)
endif()

set(ANDESITE_TESTED_ON_HARDWARE "")
if(ANDESITE_HARDWARE_TARGETS)
  andesite_parse_targets(ANDESITE_TESTED_ON_HARDWARE ANDESITE_HARDWARE_TARGETS SANITIZED
    "${ANDESITE_HARDWARE_TARGETS}")
  foreach(target IN LISTS ANDESITE_TESTED_ON_HARDWARE)
    if(NOT target IN_LIST ANDESITE_GPU_TARGETS)
      message(FATAL_ERROR
        "ANDESITE_HARDWARE_TARGETS has ${target}, but this build is for ${ANDESITE_GPU_TARGETS}.")
    endif()
  endforeach()
endif()

function(_andesite_add_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/${ANDESITE_TESTDIR}")
  # Optimizing GoogleTest's macros takes longer than it saves.
  target_compile_options(${name} PRIVATE $<$<CONFIG:Release,RelWithDebInfo>:-O1>)
  if(NOT ANDESITE_SANITIZER)
    target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-g0>)
  endif()
endfunction()

function(_andesite_register_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" TIER "COMMAND;LABELS;ENVIRONMENT")
  set(tiers quick standard full)
  set(timeouts 600 1800 7200)
  if(NOT arg_TIER)
    set(arg_TIER quick)
  endif()
  list(FIND tiers ${arg_TIER} first)
  if(first EQUAL -1)
    message(FATAL_ERROR "${name} has the tier ${arg_TIER}, which is none of: ${tiers}")
  endif()
  list(SUBLIST tiers ${first} -1 tiers)
  list(GET timeouts ${first} timeout)

  _andesite_subproject_name(subproject)
  add_test(NAME ${subproject}.${name} COMMAND ${arg_COMMAND} COMMAND_EXPAND_LISTS)
  set_tests_properties(${subproject}.${name} PROPERTIES
    LABELS "${tiers};${subproject};${arg_LABELS}" TIMEOUT ${timeout} ENVIRONMENT "${arg_ENVIRONMENT}"
    FAIL_REGULAR_EXPRESSION "\\[  SKIPPED \\];\\[  PASSED  \\] 0 tests")
endfunction()

# andesite_add_test(<name> [TIER <tier>] [LABELS ...] [ENVIRONMENT ...]
#                   {SOURCES ... [LIBRARIES ...] [ARGS ...] | COMMAND ...})
#
# A test that needs no GPU. SOURCES make a GoogleTest program, whose CMake target is <name>.
function(andesite_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" TIER "SOURCES;LIBRARIES;ARGS;COMMAND;LABELS;ENVIRONMENT")
  if(arg_SOURCES)
    _andesite_add_test_program(${name} SOURCES ${arg_SOURCES}
      LIBRARIES ${arg_LIBRARIES} GTest::gtest_main)
    set(arg_COMMAND $<TARGET_FILE:${name}> ${arg_ARGS})
  endif()
  _andesite_register_test(${name} TIER "${arg_TIER}" COMMAND ${arg_COMMAND}
    LABELS ${arg_LABELS} ENVIRONMENT ${arg_ENVIRONMENT})
endfunction()

# andesite_add_gpu_test(<name> ...)
#
# Takes the arguments of andesite_add_test(), and runs once for each target: on the GPU for those in
# ANDESITE_HARDWARE_TARGETS, and on the simulator for the other AMD targets. Any other target is
# only built, and gets no test that could be taken for a pass.
function(andesite_add_gpu_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" TIER "SOURCES;LIBRARIES;ARGS;COMMAND;LABELS;ENVIRONMENT")
  if(arg_SOURCES)
    _andesite_add_test_program(${name} SOURCES ${arg_SOURCES}
      LIBRARIES ${arg_LIBRARIES} andesite::detail::testing)
    set(arg_COMMAND $<TARGET_FILE:${name}> ${arg_ARGS})
  endif()

  foreach(target IN LISTS ANDESITE_GPU_TARGETS)
    andesite_target_property(vendor ${target} vendor)
    if(target IN_LIST ANDESITE_TESTED_ON_HARDWARE)
      set(origin hardware)
      set(runner "")
    elseif(vendor STREQUAL amd)
      andesite_target_device(device ${target})
      set(origin simulated)
      set(runner $<TARGET_FILE:andesite::sim> --target ${device} --)
    else()
      continue()
    endif()
    andesite_target_slug(slug ${target})
    _andesite_register_test(${name}.${slug} TIER "${arg_TIER}" COMMAND ${runner} ${arg_COMMAND}
      LABELS ${slug} ${origin} ${arg_LABELS}
      ENVIRONMENT ANDESITE_TEST_TARGET=${target} ${arg_ENVIRONMENT})
  endforeach()
endfunction()

# andesite_add_pytest(<name> PATHS ... [TIER <tier>] [LABELS ...] [ENVIRONMENT ...])
#
# A pytest suite, from files or folders.
function(andesite_add_pytest name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" TIER "PATHS;LABELS;ENVIRONMENT")
  find_program(ANDESITE_PYTEST NAMES pytest-3 pytest DOC "pytest, for the tests written in Python")
  if(NOT ANDESITE_PYTEST)
    message(FATAL_ERROR "The tests need pytest. Install python3-pytest, or set BUILD_TESTING=OFF.")
  endif()
  list(TRANSFORM arg_PATHS PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
  _andesite_register_test(${name} TIER "${arg_TIER}" COMMAND "${ANDESITE_PYTEST}" ${arg_PATHS}
    LABELS ${arg_LABELS} ENVIRONMENT PYTHONDONTWRITEBYTECODE=1 ${arg_ENVIRONMENT})
endfunction()
