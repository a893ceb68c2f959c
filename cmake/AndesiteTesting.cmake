# Registering tests. Each is labelled with its subproject and every tier that includes it; a GPU
# test also with its target's slug, and with `simulated` or `hardware`. GPU tests are installed, and
# the others run only in the build tree.
option(BUILD_TESTING "Build the tests" ON)
set(ANDESITE_HARDWARE_TARGETS "" CACHE STRING "Targets whose tests run on this machine's GPU")
set(ANDESITE_MATRIX_LAYOUTS "$ENV{ANDESITE_MATRIX_LAYOUTS}" CACHE PATH
  "Tables of matrix instruction layouts; adds the tests that compare with them")

if(BUILD_TESTING)
  if(NOT ANDESITE_HOST_PREFIX) # which builds no test program
    enable_testing()
  endif()
  if(NOT ANDESITE_EXTERNAL_ALONE)
    find_package(GTest REQUIRED)
  endif()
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

set(_andesite_failure_patterns "\\[  SKIPPED \\];\\[  PASSED  \\] 0 tests")

if(BUILD_TESTING)
  block()
    set(folder "${CMAKE_BINARY_DIR}/${ANDESITE_TESTDIR}")
    file(REMOVE_RECURSE "${folder}/lists")
    configure_file("${CMAKE_CURRENT_LIST_DIR}/AndesiteGpuTests.cmake" "${folder}/CTestTestfile.cmake" COPYONLY)
    if(NOT ANDESITE_HOST_PREFIX AND NOT ANDESITE_EXTERNAL_ALONE)
      install(FILES "${folder}/CTestTestfile.cmake" DESTINATION "${ANDESITE_TESTDIR}" COMPONENT tests)
    endif()

    set(entry "${CMAKE_BINARY_DIR}/CMakeFiles/andesite-gpu-tests.cmake")
    file(WRITE "${entry}" "set(ANDESITE_HARDWARE_TARGETS \"${ANDESITE_TESTED_ON_HARDWARE}\")\n"
      "include([[${folder}/CTestTestfile.cmake]])\n")
    set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${entry}")
  endblock()
endif()

# andesite_compile_as_test(<target>...)
#
# Optimizing GoogleTest's macros takes longer than it saves. A release's tests are stripped when they
# are packaged, so only a sanitizer, for its reports, has a use for their line tables.
function(andesite_compile_as_test)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release,RelWithDebInfo>:-Og>)
    if(NOT ANDESITE_SANITIZER)
      _andesite_drop_options("TARGET;${target}" COMPILE_OPTIONS -g1)
    endif()
  endforeach()
endfunction()

function(_andesite_add_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/${ANDESITE_TESTDIR}")
  andesite_compile_as_test(${name})
endfunction()

# Sets `labels` and `timeout` for a test of this subproject.
function(_andesite_classify_test name tier)
  set(tiers quick standard comprehensive full)
  set(timeouts 600 1800 7200 7200)
  if(NOT tier)
    set(tier quick)
  endif()
  list(FIND tiers ${tier} first)
  if(first EQUAL -1)
    message(FATAL_ERROR "${name} has the tier ${tier}, which is none of: ${tiers}")
  endif()
  list(SUBLIST tiers ${first} -1 tiers)
  list(GET timeouts ${first} timeout)
  _andesite_subproject_name(subproject)
  set(labels ${tiers} ${subproject} PARENT_SCOPE)
  set(timeout ${timeout} PARENT_SCOPE)
endfunction()

function(_andesite_register_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" TIER "COMMAND;LABELS;ENVIRONMENT")
  _andesite_classify_test(${name} "${arg_TIER}")
  _andesite_subproject_name(subproject)
  add_test(NAME ${subproject}.${name} COMMAND ${arg_COMMAND} COMMAND_EXPAND_LISTS)
  # As for the GPU tests in AndesiteGpuTests.cmake.
  list(PREPEND arg_ENVIRONMENT ANDESITE_TUNING_RECORD=none ANDESITE_CALL_LOG= ANDESITE_PACK_PATH= ANDESITE_EXTERNAL=
    "ANDESITE_CACHE_DIR=${CMAKE_BINARY_DIR}/Testing/andesite-cache")
  # Python would otherwise write beside the sources, or else compile PyTorch again at every start.
  list(PREPEND arg_ENVIRONMENT PYTHONDONTWRITEBYTECODE= "PYTHONPYCACHEPREFIX=${CMAKE_BINARY_DIR}/Testing/bytecode")
  set_tests_properties(${subproject}.${name} PROPERTIES
    LABELS "${labels};${arg_LABELS}" TIMEOUT ${timeout} ENVIRONMENT "${arg_ENVIRONMENT}"
    FAIL_REGULAR_EXPRESSION "${_andesite_failure_patterns}")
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

function(_andesite_refuse_sources word)
  foreach(folder "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}")
    string(FIND "${word}/" "${folder}/" found)
    if(found EQUAL 0 OR (found GREATER 0 AND word MATCHES "=/"))
      message(FATAL_ERROR "A GPU test also runs from its package, where there is no ${word}")
    endif()
  endforeach()
endfunction()

# Adds a line of arguments to <text>, with the paths in them relative to the installation.
function(_andesite_append_arguments text keyword)
  string(REPLACE "," "$<COMMA>" tree "${CMAKE_BINARY_DIR}")
  set(line "\n  ${keyword}")
  foreach(word IN LISTS ARGN)
    string(REPLACE "${CMAKE_BINARY_DIR}/" "@prefix@/" word "${word}")
    string(REGEX REPLACE "([\\\"]|\\$[^<])" "\\\\\\1" word "${word}")
    if(NOT ANDESITE_EXTERNAL_ALONE) # whose tests are not installed
      _andesite_refuse_sources("${word}")
      string(REGEX REPLACE "\\$<TARGET_FILE:[^>]+>" "@prefix@/$<PATH:RELATIVE_PATH,\\0,@tree@>" word "${word}")
    endif()
    string(REPLACE "@prefix@" "\${prefix}" word "${word}")
    string(REPLACE "@tree@" "${tree}" word "${word}")
    string(APPEND line " \"${word}\"")
  endforeach()
  set(${text} "${${text}}${line}" PARENT_SCOPE)
endfunction()

# andesite_add_gpu_test(<name> [REQUIRES <capability>] [TARGETS ...] [SIMULATOR_ONLY]
#                       [UNCHECKED] [SIMULATOR_OPTIONS ...] [JUDGE ...] ...)
#
# Takes the arguments of andesite_add_test(), and runs once for each target that has the capability
# of targets.json. The program goes into the `tests` component whatever the targets are, and each
# target's entry into `tests-SLUG`. A test with the label `pack` launches every kernel of the pack,
# and so runs in a lane whichever subprojects that is for. TARGETS narrows the build's targets.
# A SIMULATOR_ONLY test is left out where its target runs on hardware. The simulator checks for
# races unless the test is UNCHECKED. JUDGE is a command that goes before the simulator's, in which
# @slug@ stands for the target's.
function(andesite_add_gpu_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "SIMULATOR_ONLY;UNCHECKED" "TIER;REQUIRES"
    "SOURCES;LIBRARIES;ARGS;COMMAND;LABELS;ENVIRONMENT;TARGETS;SIMULATOR_OPTIONS;JUDGE")
  if(NOT arg_UNCHECKED)
    list(PREPEND arg_SIMULATOR_OPTIONS --check races)
  endif()
  if(NOT arg_TARGETS AND NOT TARGETS IN_LIST arg_KEYWORDS_MISSING_VALUES)
    set(arg_TARGETS ${ANDESITE_GPU_TARGETS})
  endif()
  if(arg_SOURCES)
    _andesite_add_test_program(${name} SOURCES ${arg_SOURCES}
      LIBRARIES ${arg_LIBRARIES} andesite::detail::testing)
    file(RELATIVE_PATH to_lib "/prefix/${ANDESITE_TESTDIR}" "/prefix/${ANDESITE_LIBDIR}")
    set_property(TARGET ${name} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${to_lib}")
    install(TARGETS ${name} RUNTIME DESTINATION "${ANDESITE_TESTDIR}" COMPONENT tests)
    set(arg_COMMAND $<TARGET_FILE:${name}> ${arg_ARGS})
  endif()
  _andesite_classify_test(${name} "${arg_TIER}")
  _andesite_subproject_name(subproject)

  foreach(target IN LISTS arg_TARGETS)
    if(arg_REQUIRES)
      andesite_target_property(capable ${target} ${arg_REQUIRES})
      if(NOT capable)
        continue()
      endif()
    endif()
    andesite_target_slug(slug ${target})
    andesite_target_device(device ${target})
    andesite_target_property(vendor ${target} vendor)
    set(environment ${arg_ENVIRONMENT})
    if(target MATCHES ":xnack\\+")
      list(PREPEND environment HSA_XNACK=1)
    endif()

    set(entry "andesite_gpu_test(${subproject}.${name}.${slug} TARGET ${target} TIMEOUT ${timeout}")
    if(arg_SIMULATOR_ONLY)
      string(APPEND entry " SIMULATOR_ONLY")
    endif()
    _andesite_append_arguments(entry LABELS ${labels} ${slug} ${arg_LABELS})
    _andesite_append_arguments(entry FAILS_ON ${_andesite_failure_patterns})
    _andesite_append_arguments(entry ENVIRONMENT ${environment})
    if(vendor STREQUAL amd)
      string(REPLACE "@slug@" ${slug} judge "${arg_JUDGE}")
      _andesite_append_arguments(entry SIMULATOR ${judge} $<TARGET_FILE:andesite::sim> --target ${device}
        ${arg_SIMULATOR_OPTIONS} --)
    endif()
    _andesite_append_arguments(entry COMMAND ${arg_COMMAND})

    set(folder "${ANDESITE_TESTDIR}/lists/${slug}")
    set(file "${CMAKE_BINARY_DIR}/${folder}/${subproject}.${name}.cmake")
    file(GENERATE OUTPUT "${file}" CONTENT "${entry})\n")
    if(NOT ANDESITE_EXTERNAL_NAME)
      install(FILES "${file}" DESTINATION "${folder}" COMPONENT tests-${slug})
    elseif(NOT ANDESITE_EXTERNAL_ALONE)
      install(FILES "${file}" DESTINATION "${folder}" COMPONENT external-${subproject}-tests-${slug})
    endif()
  endforeach()
endfunction()

# andesite_add_pytest(<name> PATHS ... [TIMED] [TIER <tier>] [LABELS ...] [ENVIRONMENT ...])
#
# A pytest suite, from files or folders. A TIMED one runs alone: on virtual cores, a test beside it
# adds even to its CPU time.
function(andesite_add_pytest name)
  cmake_parse_arguments(PARSE_ARGV 1 arg TIMED TIER "PATHS;LABELS;ENVIRONMENT")
  find_program(ANDESITE_PYTEST NAMES pytest-3 pytest DOC "pytest, for the tests written in Python")
  if(NOT ANDESITE_PYTEST)
    message(FATAL_ERROR "The tests need pytest. Install python3-pytest, or set BUILD_TESTING=OFF.")
  endif()
  list(TRANSFORM arg_PATHS PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
  _andesite_register_test(${name} TIER "${arg_TIER}" COMMAND "${ANDESITE_PYTEST}" ${arg_PATHS}
    LABELS ${arg_LABELS} ENVIRONMENT ${arg_ENVIRONMENT})
  if(arg_TIMED)
    _andesite_subproject_name(subproject)
    set_tests_properties(${subproject}.${name} PROPERTIES RUN_SERIAL ON)
  endif()
endfunction()

# andesite_declare_device_sources(<name> SOURCES ... [LIBRARIES ...] [FLAGS ...])
#
# For sources that a test compiles itself. The rules tell clang-tidy how they compile for this
# build's first AMD target, and are not part of `all`.
function(andesite_declare_device_sources name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;FLAGS")
  andesite_amd_targets(targets ${ANDESITE_GPU_TARGETS})
  if(NOT targets)
    return()
  endif()
  list(GET targets 0 target)
  set(outputs "")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(GET source STEM stem)
    set(output "${CMAKE_CURRENT_BINARY_DIR}/${name}/${stem}.co")
    andesite_compile_device("${output}" TARGET ${target} SOURCE "${source}"
      LIBRARIES ${arg_LIBRARIES} FLAGS ${arg_FLAGS})
    list(APPEND outputs "${output}")
  endforeach()
  add_custom_target(${name} DEPENDS ${outputs})
endfunction()
